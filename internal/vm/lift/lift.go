// Package lift reads bytecode back into the IR, by the table of the instruction set.
// Slots become values, so moves and swizzles vanish.
package lift

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// Source returns a valid program as IR, in which each draw keeps its number.
func Source(p *vm.Program) *vm.Source {
	src := &vm.Source{Declarations: p.Declarations, Module: ir.NewModule()}
	for f, code := range p.Code {
		l := lifter{
			Builder:   ir.Builder{Func: src.Module.NewFunc(vm.Function(f).String(), ir.Void), At: ir.Entry},
			constants: p.Constants, conditions: map[ir.Value]ir.Value{},
		}
		for _, in := range code.Running() {
			var results [vm.MaxLanes]ir.Value
			if in.Op.Info().Form == vm.Reduction {
				results[0] = l.reduce(in)
			} else {
				for lane := range int(in.Width) {
					results[lane] = l.lane(in, lane)
				}
			}
			copy(l.slots[in.Dest:], results[:in.Results()])
		}
		l.Return()
		src.Funcs[f] = l.ID
	}
	return src
}

type lifter struct {
	ir.Builder
	constants  []float32
	conditions map[ir.Value]ir.Value // by float: whether it is not 0
	// slots hold booleans as they are, until something wants the 1 or the 0. One that was never written has no value.
	slots [vm.MaxSlots]ir.Value
}

func (l *lifter) literal(x float32) ir.Value { return l.Const(l.Module.Float32(x)) }

// source returns a lane of a source in slots, as a float or a boolean.
func (l *lifter) source(in vm.Instruction, source, lane int) ir.Value {
	o := in.Sources[source]
	if o.Literal {
		return l.Splat(ir.F32, uint64(o.Bits))
	}
	if v := l.slots[o.At(min(lane, in.SourceWidth(source)-1))]; v != 0 {
		return v
	}
	return l.literal(0)
}

func (l *lifter) float(v ir.Value) ir.Value {
	if l.Type(v) == ir.Bool {
		return l.Emit(ir.OpSelect, ir.F32, v, l.literal(1), l.literal(0))
	}
	return v
}

func (l *lifter) condition(v ir.Value) ir.Value {
	if l.Type(v) == ir.Bool {
		return v
	}
	if l.conditions[v] == 0 {
		l.conditions[v] = l.Emit(ir.OpFUnordNe, ir.Bool, v, l.literal(0))
	}
	return l.conditions[v]
}

func (l *lifter) lane(in vm.Instruction, lane int) ir.Value {
	first := in.Sources[0]
	named := vm.Intrinsic{Op: in.Op, Index: int(first.Index), Lane: first.Swizzle.Lane(lane)}
	switch in.Op {
	case vm.OpMove:
		return l.source(in, 0, lane)
	case vm.OpConstant:
		return l.literal(l.constants[first.At(lane)])
	case vm.OpRandom:
		return vm.Intrinsic{Op: in.Op, Index: first.At(lane)}.Emit(&l.Builder)
	case vm.OpBuiltIn, vm.OpParameter, vm.OpLoad:
		return named.Emit(&l.Builder)
	case vm.OpStore, vm.OpCurve:
		return named.Emit(&l.Builder, l.float(l.source(in, 1, lane)))
	case vm.OpKill:
		vm.Kill(&l.Builder, l.condition(l.source(in, 0, lane)))
		return 0
	}
	args := make([]ir.Value, len(in.Op.Info().Sources))
	for i := range args {
		args[i] = l.source(in, i, lane)
	}
	return l.apply(in.Op.Info().IR, args...)
}

func (l *lifter) apply(op ir.Op, args ...ir.Value) ir.Value {
	if len(args) == 2 && l.Type(args[0]) == ir.Bool {
		switch both := l.Type(args[1]) == ir.Bool; {
		case both && op == ir.OpFMin:
			op = ir.OpAnd
		case both && op == ir.OpFMax:
			op = ir.OpOr
		case op == ir.OpFEq && args[1] == l.literal(0):
			return l.Emit(ir.OpNot, ir.Bool, args[0])
		}
	}
	result := ir.F32
	if op == ir.OpAnd || op == ir.OpOr || op != ir.OpSelect && op.Info().Signature[0] == ir.Bools {
		result = ir.Bool
	}
	for i, a := range args {
		if op == ir.OpAnd || op == ir.OpOr || op == ir.OpSelect && i == 0 {
			args[i] = l.condition(a)
		} else {
			args[i] = l.float(a)
		}
	}
	return l.Emit(op, result, args...)
}

func (l *lifter) reduce(in vm.Instruction) ir.Value {
	terms := make([]ir.Value, in.Width)
	for lane := range terms {
		switch x := l.source(in, 0, lane); in.Op {
		case vm.OpDot:
			terms[lane] = l.apply(ir.OpFMul, x, l.source(in, 1, lane))
		case vm.OpLength:
			terms[lane] = l.apply(ir.OpFMul, x, x)
		case vm.OpAny, vm.OpAll:
			terms[lane] = l.condition(x)
		default:
			terms[lane] = l.float(x)
		}
	}
	if in.Op == vm.OpNoise {
		return vm.Noise(&l.Builder, terms...)
	}
	result := terms[0]
	for _, term := range terms[1:] {
		result = l.apply(in.Op.Info().IR, result, term)
	}
	if in.Op == vm.OpLength {
		return l.apply(ir.OpSqrt, result)
	}
	return result
}
