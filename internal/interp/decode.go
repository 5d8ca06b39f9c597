package interp

// Decoding lays the functions that an entry point reaches end to end, each in
// structured order, and gives every value its place.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
)

type decoder struct {
	*code
	probing bool  // a World stands in for whatever cannot run
	err     error // the first refusal

	funcs     []*function // by id
	reached   []*function
	constAt   []operand // by constant
	undefAt   []operand // by type
	pointerTo []operand // by global
	laidOut   []bool    // by type: its explicit layout has been checked

	privateBytes, sharedBytes uint64

	fn *function // where decoding stands
	at ir.Value
}

type function struct {
	*ir.Func
	start   int
	places  []operand // by value; the type is Void until it has one
	callers []int     // steps
}

func decode(m *ir.Module, entry *ir.Func, probing bool) (*code, error) {
	d := &decoder{
		code:      &code{module: m, regions: make([]region, firstGlobalRegion)},
		probing:   probing,
		funcs:     make([]*function, m.NumFuncs()),
		constAt:   make([]operand, m.NumConsts()),
		undefAt:   make([]operand, m.NumTypes()),
		pointerTo: make([]operand, m.NumGlobals()),
		laidOut:   make([]bool, m.NumTypes()),
	}
	d.regions[physicalRegion].explicit = true
	d.reach(entry)
	for i := 0; i < len(d.reached) && d.err == nil; i++ {
		d.function(d.reached[i])
	}
	for _, f := range d.reached {
		for _, call := range f.callers {
			d.steps[call].edges[0].target = f.start
		}
	}
	if !probing && d.err == nil {
		d.checkWrites()
		d.surveyPointers()
	}
	return d.code, d.err
}

// refuse records why the instruction at hand cannot run.
func (d *decoder) refuse(format string, args ...any) {
	if d.err == nil {
		d.err = d.fn.Errorf(d.at, "%s", fmt.Sprintf(format, args...))
	}
}

func (d *decoder) reach(f *ir.Func) *function {
	if d.funcs[f.ID] == nil {
		d.funcs[f.ID] = &function{Func: f, places: make([]operand, f.NumValues())}
		d.reached = append(d.reached, d.funcs[f.ID])
	}
	return d.funcs[f.ID]
}

func (d *decoder) function(f *function) {
	d.fn, f.start = f, len(d.steps)
	d.steps = slices.Grow(d.steps, f.NumValues())
	order, loopBlocks := structuredOrder(f.Func)
	starts, loopEnds, terminators := make([]int, f.NumBlocks()), make([]int, f.NumBlocks()), make([]int, f.NumBlocks())
	for _, b := range order {
		starts[b] = len(d.steps)
		for _, v := range f.Block(b).Insts {
			d.instruction(v)
		}
		terminators[b] = len(d.steps)
		d.instruction(f.Block(b).Term)
	}
	for i, b := range order {
		if n := loopBlocks[b]; n != 0 {
			loopEnds[b] = terminators[order[i+n-1]] + 1
		}
	}
	moves := d.phiMoves(order)
	edgeTo := make([]int, f.NumBlocks())
	for _, b := range order {
		s, info := &d.steps[terminators[b]], f.Block(b)
		for i, to := range info.Succs {
			s.edges, edgeTo[to] = append(s.edges, edge{starts[to], loopEnds[to], moves[[2]ir.Block{b, to}]}), i
			for _, phi := range s.edges[i].moves {
				s.cost += int(phi.from.size)
			}
		}
		for _, c := range info.Cases {
			s.cases = append(s.cases, switchCase{c.Value & s.args[0].typ.Mask(), edgeTo[c.Target]})
		}
	}
}

func (d *decoder) phiMoves(order []ir.Block) map[[2]ir.Block][]move {
	moves := map[[2]ir.Block][]move{}
	for _, b := range order {
		info := d.fn.Block(b)
		for _, phi := range info.Phis {
			d.at = phi
			for i, arg := range d.fn.Args(phi) {
				key := [2]ir.Block{info.Preds[i], b}
				moves[key] = append(moves[key], move{d.operand(d.fn, phi).at, d.operand(d.fn, arg)})
			}
		}
	}
	return moves
}

func (d *decoder) instruction(v ir.Value) {
	f := d.fn
	d.at = v
	s := step{Inst: f.Inst(v), fn: f.Func, value: v, effects: f.Effects(v)}
	if s.Op == ir.OpNone {
		return
	}
	if s.Op == ir.OpForeign {
		if s.effects&ir.DebugOnly != 0 {
			d.operand(f, v)
			return
		}
		d.foreign(&s)
	}
	s.out, s.args = d.operand(f, v), make([]operand, len(f.Args(v)))
	s.cost = 1 + int(s.out.size)/4
	for i, arg := range f.Args(v) {
		s.args[i] = d.operand(f, arg)
		s.cost += int(s.args[i].size) / 4
	}
	switch d.checkTexelPointers(&s); s.Op {
	case ir.OpCall:
		d.call(&s)
	case ir.OpLocal:
		d.local(&s)
	case ir.OpCopyMemory: // by way of a value
		s.out = d.allocate(d.module.Elem(s.args[1].typ))
		s.cost += int(s.out.size) / 4
	case ir.OpCheck, ir.OpAppend, ir.OpReduce:
		d.goKernelOp(&s)
	case ir.OpLaunch, ir.OpLoadAt, ir.OpStoreAt, ir.OpAtomicAt, ir.OpChunk, ir.OpEmit, ir.OpBallot, ir.OpReadLane, ir.OpCombineLanes:
		d.refuse("%v belongs to a kernel that is lowered for a CPU", s.Op)
	}
	d.steps = append(d.steps, s)
}

// needWorld refuses something that only a probe can run.
func (d *decoder) needWorld(what string) {
	if !d.probing {
		d.refuse("%s is not supported%s", what, d.fn.OpaqueContext(d.at))
	}
}

func (d *decoder) call(s *step) {
	callee := d.reach(d.fn.Callee(s.value))
	callee.callers = append(callee.callers, len(d.steps))
	s.edges = []edge{{moves: make([]move, len(s.args))}}
	for i, arg := range s.args {
		s.edges[0].moves[i] = move{d.operand(callee, callee.Params[i]).at, arg}
	}
}

// operand returns the place of a value, and gives it one if it has none.
func (d *decoder) operand(f *function, v ir.Value) operand {
	if f.places[v].typ == ir.Void {
		switch f.Op(v) {
		case ir.OpConst:
			f.places[v] = d.constant(f.ConstOf(v))
		case ir.OpGlobal:
			f.places[v] = d.global(f.GlobalOf(v))
		default:
			f.places[v] = d.allocate(f.Type(v))
		}
	}
	return f.places[v]
}

// fits reports whether a value of type t can join so many leaves, and refuses it if not.
func (d *decoder) fits(t ir.Type, used int) bool {
	switch leaves := d.module.Leaves(t); {
	case leaves == ir.Unsized:
		d.refuse("a value has no fixed size, or too large a one")
	case leaves > uint64(maxValueLeaves-used):
		d.refuse("the kernel's values have more than %d scalars, which is the interpreter's limit", maxValueLeaves)
	}
	return d.err == nil
}

func (d *decoder) allocate(t ir.Type) operand {
	if info := d.module.Type(t); info.Kind == ir.KindForeign && !imageop.IsHandle(d.module, t) {
		d.needWorld("a value of type " + info.Opcode.String())
	} else if info.Kind == ir.KindPointer && !d.probing {
		d.checkStorage(info.Storage)
	}
	if !d.fits(t, int(d.numValues)) {
		return operand{typ: t}
	}
	o := operand{typ: t, at: d.numValues, size: uint32(d.module.Leaves(t))}
	d.numValues += o.size
	return o
}

func (d *decoder) constant(c ir.Const) operand {
	if t := d.module.Const(c).Type; d.constAt[c].typ == ir.Void && d.fits(t, len(d.constants)) {
		d.constAt[c] = operand{t, uint32(len(d.constants)), uint32(d.module.Leaves(t)), true}
		d.appendConstant(c)
	}
	return d.constAt[c]
}

func (d *decoder) appendConstant(c ir.Const) {
	switch info := d.module.Const(c); info.Kind {
	case ir.ConstScalar, ir.ConstZero:
		d.constants = d.module.AppendLeaves(d.constants, c)
	case ir.ConstComposite:
		for _, part := range info.Parts {
			d.appendConstant(part)
		}
	case ir.ConstSpec, ir.ConstSpecOp:
		d.refuse("a specialization constant has not been given its value")
	case ir.ConstUndef:
		d.constants = appendUndefined(d.constants, d.module, info.Type)
	default:
		name := d.module.TypeName(info.Type)
		if d.module.Kind(info.Type) == ir.KindForeign {
			name = d.module.OpaqueName(info.Type)
		}
		d.refuse("a constant of type %s cannot be evaluated", name)
	}
}

// undefined returns what a variable of type t holds before it is written.
func (d *decoder) undefined(t ir.Type) operand {
	if d.undefAt[t].typ == ir.Void && d.fits(t, len(d.constants)) {
		d.undefAt[t] = operand{t, uint32(len(d.constants)), uint32(d.module.Leaves(t)), true}
		d.constants = appendUndefined(d.constants, d.module, t)
	}
	return d.undefAt[t]
}

func appendUndefined(dst []ir.Leaf, m *ir.Module, t ir.Type) []ir.Leaf {
	switch {
	case m.Leaves(t) == 0:
	case m.IsComposite(t):
		n, _ := m.NumParts(t)
		for i := range uint32(n) {
			dst = appendUndefined(dst, m, m.Part(t, i))
		}
	default:
		dst = append(dst, ir.Leaf{Type: t, Undefined: true})
	}
	return dst
}

// structuredOrder lists the blocks so that each construct is contiguous, a loop's
// continue construct follows its body, and only back edges point backwards. For
// each loop header it also counts the blocks of the loop, with those that leave it.
func structuredOrder(f *ir.Func) (order []ir.Block, loopBlocks []int) {
	type visit struct {
		block ir.Block
		next  int // 0 is the merge, 1 the continue block, then the successors from the last
		after int // the blocks that follow the construct
	}
	loopBlocks = make([]int, f.NumBlocks())
	seen := make([]bool, f.NumBlocks())
	seen[0], seen[ir.Entry] = true, true
	for stack := []visit{{block: ir.Entry}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		info := f.Block(top.block)
		var next ir.Block
		switch {
		case top.next == 0:
			next = info.Merge
		case top.next == 1:
			next, top.after = info.Continue, len(order)
		case top.next-2 < len(info.Succs):
			next = info.Succs[len(info.Succs)+1-top.next]
		default:
			if order = append(order, top.block); info.Construct == ir.Loop {
				loopBlocks[top.block] = len(order) - top.after
			}
			stack = stack[:len(stack)-1]
			continue
		}
		if top.next++; !seen[next] {
			seen[next], stack = true, append(stack, visit{block: next})
		}
	}
	slices.Reverse(order)
	return order, loopBlocks
}
