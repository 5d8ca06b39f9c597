package vmtest

// Random effects as IR: statements over local variables, as a front end writes them, with
// branches, switches, counted loops that break and continue, early returns, an array
// with computed indices, small integers and calls. Each draw has a number of its own
// already, so the interpreter can run the source as it is.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vm"
)

const arrayLength = 3

type writer struct {
	*Generator
	ir.Builder
	program *vm.Program // has only declarations
	callee  ir.FuncID   // a function that this one may call, or 0

	vectors []ir.Value // pointers to four floats
	array   ir.Value
	count   ir.Value // a pointer to a small integer
	loops   []loop
	left    int // statements
}

type loop struct {
	counter     ir.Value // a pointer
	next, after ir.Block
}

// Source returns an effect with about so many statements in each function.
func (g *Generator) Source(statements int) *vm.Source {
	src := &vm.Source{Declarations: g.Declarations(), Module: ir.NewModule()}
	helper := g.function(src, "helper", 0, statements/4)
	for f := range vm.NumFunctions {
		src.Funcs[f] = g.function(src, f.String(), helper, statements)
	}
	return src
}

func (g *Generator) function(src *vm.Source, name string, callee ir.FuncID, statements int) ir.FuncID {
	m := src.Module
	w := &writer{
		Generator: g, Builder: ir.Builder{Func: m.NewFunc(name, ir.Void), At: ir.Entry},
		program: &vm.Program{Declarations: src.Declarations}, callee: callee, left: statements,
	}
	w.array, w.count = w.local(m.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: ir.F32, Length: m.Scalar(ir.U32, arrayLength)})), w.local(ir.I32)
	for range 3 {
		w.vectors = append(w.vectors, w.local(w.floats(vm.MaxLanes)))
	}
	body := w.NewBlock() // more variables may yet be added to the entry block
	w.Jump(body)
	w.At = body
	for _, v := range w.vectors {
		w.Store(v, w.input(vm.MaxLanes))
	}
	for w.left > 0 {
		w.statement(0)
	}
	for range 3 {
		w.storeAttribute()
	}
	w.Return()
	w.Prune()
	return w.ID
}

func (w *writer) local(t ir.Type) ir.Value {
	return w.Append(ir.Entry, w.New(ir.Inst{Op: ir.OpLocal, Type: w.Module.Pointer(spv.StorageClassFunction, t)}))
}

func (w *writer) floats(lanes int) ir.Type {
	if lanes == 1 {
		return ir.F32
	}
	return w.Module.Vector(ir.F32, lanes)
}

func (w *writer) float(x float32) ir.Value { return w.Const(w.Module.Float32(x)) }
func (w *writer) integer(n int) ir.Value   { return w.Splat(ir.I32, uint64(n)) }

func (w *writer) gather(lanes int, lane func(i int) ir.Value) ir.Value {
	parts := make([]ir.Value, lanes)
	for i := range parts {
		parts[i] = lane(i)
	}
	if lanes == 1 {
		return parts[0]
	}
	return w.Emit(ir.OpConstruct, w.floats(lanes), parts...)
}

func (w *writer) part(v ir.Value, lane int) ir.Value {
	if w.Type(v) == ir.F32 {
		return v
	}
	return w.Extract(v, uint32(lane))
}

func (w *writer) input(lanes int) ir.Value {
	op := pick(w.Generator, []vm.Op{vm.OpLoad, vm.OpLoad, vm.OpBuiltIn, vm.OpParameter, vm.OpRandom})
	index, width := w.item(w.program, op.Info().Sources[0])
	return w.gather(lanes, func(i int) ir.Value {
		if op == vm.OpRandom {
			return vm.Intrinsic{Op: op, Index: index + i}.Emit(&w.Builder)
		}
		return vm.Intrinsic{Op: op, Index: index, Lane: i % width}.Emit(&w.Builder)
	})
}

func (w *writer) element() ir.Value {
	return w.Emit(ir.OpAccess, w.Module.Pointer(spv.StorageClassFunction, ir.F32), w.array, w.small(1))
}

func (w *writer) leaf(lanes int) ir.Value {
	switch w.IntN(10) {
	case 0:
		return w.gather(lanes, func(int) ir.Value { return w.float(w.Float()) })
	case 1:
		x := w.leaf(1)
		return w.gather(lanes, func(int) ir.Value { return x })
	case 2:
		return w.input(lanes)
	case 3:
		return w.gather(lanes, func(int) ir.Value { return w.leaf(1) })
	}
	v, shuffled := w.Load(pick(w.Generator, w.vectors)), w.IntN(3) == 0
	return w.gather(lanes, func(i int) ir.Value {
		if shuffled {
			i = w.IntN(vm.MaxLanes)
		}
		return w.part(v, i)
	})
}

// derived are ops of the IR that the bytecode lacks.
var derived = []ir.Op{ir.OpSmoothStep, ir.OpFMod, ir.OpFSign, ir.OpNMin, ir.OpInverseSqrt, ir.OpNormalize, ir.OpReflect}

func (w *writer) expression(lanes, depth int) ir.Value {
	if depth == 0 {
		return w.leaf(lanes)
	}
	t, operand := w.floats(lanes), func() ir.Value { return w.expression(lanes, w.IntN(depth)) }
	op := w.op()
	meaning := op.Info().IR
	switch n := w.IntN(16); {
	case n == 0:
		return w.gather(lanes, func(int) ir.Value { return w.Emit(ir.OpSToF, ir.F32, w.small(2)) })
	case n == 1:
		return w.gather(lanes, func(int) ir.Value { return w.Load(w.element()) })
	case n == 2 && w.Ops == nil:
		meaning = pick(w.Generator, derived)
	case op == vm.OpCurve:
		time := w.expression(1, depth-1)
		curve, width := w.item(w.program, vm.Curves)
		return w.gather(lanes, func(i int) ir.Value { return vm.Sample(&w.Builder, curve, i%width, time) })
	case op.Info().Form == vm.Reduction:
		x := w.reduction(op, depth)
		return w.gather(lanes, func(int) ir.Value { return x })
	case meaning == ir.OpNone:
		return operand()
	case meaning == ir.OpSelect || meaning.Info().Signature[0] == ir.Bools:
		return w.Emit(ir.OpSelect, t, w.condition(1), operand(), operand())
	}
	args := make([]ir.Value, len(meaning.Info().Signature)-1)
	for i := range args {
		args[i] = operand()
	}
	return w.Emit(meaning, t, args...)
}

func (w *writer) reduction(op vm.Op, depth int) ir.Value {
	lanes := 2 + w.IntN(3)
	switch x := w.expression(lanes, depth-1); op {
	case vm.OpNoise:
		return vm.Noise(&w.Builder, []ir.Value{w.part(x, 0), w.part(x, 1), w.part(x, lanes-1)}[:lanes-1]...)
	case vm.OpLength:
		return w.Emit(ir.OpLength, ir.F32, x)
	default:
		return w.Emit(ir.OpDot, ir.F32, x, w.leaf(lanes))
	}
}

func (w *writer) condition(depth int) ir.Value {
	switch n := w.IntN(8); {
	case n == 0 && depth > 0:
		return w.Emit(ir.OpNot, ir.Bool, w.condition(depth-1))
	case n == 1 && depth > 0:
		return w.Emit(pick(w.Generator, []ir.Op{ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpIEq}), ir.Bool, w.condition(depth-1), w.condition(depth-1))
	case n == 2:
		return w.Emit(pick(w.Generator, []ir.Op{ir.OpSLt, ir.OpSLe, ir.OpIEq, ir.OpINe}), ir.Bool, w.small(1), w.small(0))
	}
	return w.Emit(ir.OpFEq+ir.Op(w.IntN(int(ir.OpFUnordLe-ir.OpFEq)+1)), ir.Bool, w.leaf(1), w.leaf(1))
}

// small returns an integer that ranges can bound.
func (w *writer) small(depth int) ir.Value {
	switch n := w.IntN(8); {
	case n < 2 && depth > 0:
		op := pick(w.Generator, []ir.Op{ir.OpIAdd, ir.OpISub, ir.OpIMul, ir.OpSMin, ir.OpSMax})
		return w.Emit(op, ir.I32, w.small(depth-1), w.small(depth-1))
	case n == 2 && depth > 0:
		op := pick(w.Generator, []ir.Op{ir.OpSDiv, ir.OpSRem, ir.OpAShr, ir.OpShl, ir.OpAnd})
		return w.Emit(op, ir.I32, w.small(depth-1), w.integer(pick(w.Generator, []int{1, 3})))
	case n == 3:
		return w.Emit(ir.OpFToS, ir.I32, w.Emit(ir.OpFClamp, ir.F32, w.leaf(1), w.float(-3), w.float(3)))
	case n == 4:
		return w.Load(w.count)
	case n < 7 && len(w.loops) > 0:
		return w.Load(pick(w.Generator, w.loops).counter)
	}
	return w.integer(w.IntN(5) - 1)
}

func (w *writer) storeAttribute() {
	attribute, width := w.item(w.program, vm.Attributes)
	first := w.IntN(width) * w.IntN(2)
	value := w.expression(width-first, 1)
	for lane := first; lane < width; lane++ {
		vm.Store(&w.Builder, attribute, lane, w.part(value, lane-first))
	}
}

func (w *writer) statement(depth int) {
	w.left--
	switch n := w.IntN(20); {
	case n < 4 && depth < 3:
		w.choice(depth)
	case n < 6 && depth < 3 && len(w.loops) < 2:
		w.loop(depth)
	case n == 6:
		vm.Kill(&w.Builder, w.condition(1))
	case n == 7:
		w.Store(w.element(), w.expression(1, 1))
	case n == 8:
		w.Store(w.count, w.Emit(ir.OpSClamp, ir.I32, w.small(1), w.integer(-4), w.integer(4)))
	case n == 9 && w.callee != 0 && len(w.loops) < 2:
		w.EmitImm(ir.OpCall, ir.Void, ir.Imm(w.callee))
	case n < 13:
		w.storeAttribute()
	default:
		variable, lanes := pick(w.Generator, w.vectors), 1+w.IntN(vm.MaxLanes)
		value, old := w.expression(lanes, 3), w.Load(variable)
		w.Store(variable, w.gather(vm.MaxLanes, func(i int) ir.Value {
			if i < lanes {
				return w.part(value, i)
			}
			return w.part(old, i)
		}))
	}
}

func (w *writer) statements(depth int) {
	for n := w.IntN(4); n > 0 && w.left > 0; n-- {
		w.statement(depth)
	}
}

// choice writes an if or a switch. Its first arm may leave.
func (w *writer) choice(depth int) {
	arms, after := []ir.Block{w.NewBlock(), w.NewBlock()}, w.NewBlock()
	w.Block(w.At).Header = ir.Header{Construct: ir.Selection, Merge: after}
	if w.IntN(4) == 0 {
		arms = append(arms, w.NewBlock())
		w.Switch(w.small(1), arms[2], []ir.Case{{Value: 0, Target: arms[0]}, {Value: 2, Target: arms[0]}, {Value: 1, Target: arms[1]}})
	} else {
		w.Branch(w.condition(2), arms[0], arms[1])
	}
	for i, arm := range arms {
		w.At = arm
		w.statements(depth + 1)
		switch n := w.IntN(10); {
		case i == 0 && n == 0:
			w.Return()
		case i == 0 && n < 7 && len(w.loops) > 0:
			l := pick(w.Generator, w.loops)
			w.Jump(pick(w.Generator, []ir.Block{l.next, l.after}))
		default:
			w.Jump(after)
		}
	}
	w.At = after
}

func (w *writer) loop(depth int) {
	header, body := w.NewBlock(), w.NewBlock()
	l := loop{w.local(ir.I32), w.NewBlock(), w.NewBlock()}
	w.Store(l.counter, w.integer(0))
	w.Jump(header)
	w.At, w.Block(header).Header = header, ir.Header{Construct: ir.Loop, Merge: l.after, Continue: l.next}
	w.Branch(w.Emit(ir.OpSLt, ir.Bool, w.Load(l.counter), w.integer(w.IntN(4))), body, l.after)
	w.At, w.loops = body, append(w.loops, l)
	w.statement(depth + 1)
	w.statements(depth + 1)
	w.Jump(l.next)
	w.At, w.loops = l.next, w.loops[:len(w.loops)-1]
	w.Store(l.counter, w.Emit(ir.OpIAdd, ir.I32, w.Load(l.counter), w.integer(1)))
	w.Jump(header)
	w.At = l.after
}
