// The range of one instruction, from those of its arguments. Ranges are an
// ir.Machine, so an op that the table defines by primitives needs no rule here.

package analysis

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

// bound is a range of either kind.
type bound struct {
	Int   Int
	Float Float
}

// rangeMachine computes on ranges. The word of a leaf indexes bounds, which
// begins with the whole range of each scalar type, at that type's handle.
type rangeMachine struct {
	bounds  []bound
	inexact bool
}

func newRangeMachine(inexact bool, room []bound) rangeMachine {
	bounds := scratch.Zeroed(room, int(ir.F64+1))
	for t := ir.Bool; t <= ir.F64; t++ {
		bounds[t] = bound{anyInt(t), anyFloat()}
	}
	return rangeMachine{bounds, inexact}
}

func unknown(t ir.Type) ir.Leaf { return ir.Leaf{Type: t, Word: uint64(t)} }

func (m *rangeMachine) ofInt(t ir.Type, r Int) ir.Leaf {
	if r == m.bounds[t].Int {
		return unknown(t)
	}
	if r = r.tighten(t); r.isEmpty() { // in code that cannot run
		return unknown(t)
	}
	m.bounds = append(m.bounds, bound{Int: r})
	return ir.Leaf{Type: t, Word: uint64(len(m.bounds) - 1)}
}

func (m *rangeMachine) ofFloat(t ir.Type, r Float) ir.Leaf {
	if r == m.bounds[t].Float || r.Min > r.Max {
		return unknown(t)
	}
	r.NegZero = r.NegZero && r.hasZero()
	m.bounds = append(m.bounds, bound{Float: r})
	return ir.Leaf{Type: t, Word: uint64(len(m.bounds) - 1)}
}

func (m *rangeMachine) union(a, b ir.Leaf) ir.Leaf {
	switch x, y := &m.bounds[a.Word], &m.bounds[b.Word]; {
	case a.Word == b.Word:
		return a
	case a.Type.IsFloat():
		return m.ofFloat(a.Type, x.Float.union(y.Float))
	default:
		return m.ofInt(a.Type, x.Int.union(y.Int))
	}
}

// Const returns the range of one number.
func (m *rangeMachine) Const(t ir.Type, bits uint64) ir.Leaf {
	if t.IsFloat() {
		return m.ofFloat(t, exactFloat(t.Float(bits)))
	}
	return m.ofInt(t, exactInt(t, bits))
}

// Apply returns the range of an op's result.
func (m *rangeMachine) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	x, y := &m.bounds[a.Word], &m.bounds[b.Word]
	switch {
	case op == ir.OpSelect && x.Int.UMin == 1:
		return b
	case op == ir.OpSelect && x.Int.UMax == 0:
		return c
	case op == ir.OpSelect:
		return m.union(b, c)
	case op >= ir.OpFAdd && op <= ir.OpFma && (a == unknown(t) || b == unknown(t)): // the common case
		return unknown(t)
	case a.Type.IsFloat() && t.IsFloat():
		return m.ofFloat(t, floatOp(op, t, x.Float, y.Float, m.bounds[c.Word].Float, m.inexact))
	case isFloatComparison(op):
		return m.ofInt(t, compareFloats(op, x.Float, y.Float))
	case op == ir.OpUToF || op == ir.OpSToF:
		return m.ofFloat(t, intToFloat(op, t, a.Type, x.Int, m.inexact))
	case (op == ir.OpFToU || op == ir.OpFToS) && !m.inexact:
		return m.ofInt(t, floatToInt(op, t, x.Float))
	case a.Type.IsFloat() || t.IsFloat() || m.inexact && isUndefined(op, t, x.Int, y.Int):
		return unknown(t)
	case x.Int.UMin == x.Int.UMax && y.Int.UMin == y.Int.UMax:
		return m.Const(t, op.Eval(t, a.Type, x.Int.UMin, y.Int.UMin, 0))
	}
	return m.ofInt(t, intOp(op, t, a.Type, x.Int, y.Int))
}

// ofConst covers every lane of a constant whose scalars have type t.
func (r *ValueRanges) ofConst(t ir.Type, c ir.Const) ir.Leaf {
	switch info := r.f.Module.Const(c); {
	case info.Kind == ir.ConstScalar, info.Kind == ir.ConstZero, info.Kind == ir.ConstUndef && !r.machine.inexact:
		return r.machine.Const(t, info.Bits)
	case info.Kind == ir.ConstComposite:
		all := r.ofConst(t, info.Parts[0])
		for _, part := range info.Parts[1:] {
			all = r.machine.union(all, r.ofConst(t, part))
		}
		return all
	}
	return unknown(t)
}

// compute covers every lane of an instruction whose scalars have type t.
func (r *ValueRanges) compute(v ir.Value, t ir.Type, args []ir.Value) ir.Leaf {
	m, op := &r.machine, r.f.Op(v)
	switch op {
	case ir.OpLaunch:
		return m.ofInt(t, unsignedInt(t, 0, r.Int(args[0]).UMax))
	case ir.OpArrayLength:
		return m.ofInt(t, unsignedInt(t, 0, min(goLimit(r.f.Module)-1, t.Mask())))
	case ir.OpLoad:
		return r.ofBuiltIn(t, args[0], ir.NoLane)
	case ir.OpExtract:
		if r.f.Op(args[0]) == ir.OpLoad && len(r.f.Path(v)) == 1 {
			return r.ofBuiltIn(t, r.f.Arg(args[0], 0), r.f.Path(v)[0])
		}
		return r.unionOf(t, args)
	case ir.OpCopy, ir.OpConstruct, ir.OpInsert, ir.OpAny, ir.OpAll:
		return r.unionOf(t, args)
	case ir.OpShuffle:
		return r.ofShuffle(v, t, args)
	case ir.OpSelect:
		return r.ofSelect(t, args)
	case ir.OpBitcast:
		if from := r.leaf(args[0]); from.Type.IsInt() && from.Type.Bits() == t.Bits() {
			return m.Apply(op, t, from, ir.Leaf{}, ir.Leaf{})
		}
	case ir.OpIsNaN:
		return m.ofInt(t, verdict(false, !r.Float(args[0]).NaN))
	case ir.OpFMul:
		if args[0] == args[1] {
			size := r.Float(args[0]).abs()
			square := mulFloats(size, size)
			square.NaN = size.NaN
			return m.ofFloat(t, square.rounded(t, m.inexact))
		}
	}
	if !op.Is(ir.Lanewise) || op == ir.OpLdexp || m.inexact && r.isLoose(op, t, args) {
		return unknown(t)
	}
	return r.ofLane(op, t, args)
}

// isLoose reports whether a GPU may give what the formula of a derived op would not.
func (r *ValueRanges) isLoose(op ir.Op, t ir.Type, args []ir.Value) bool {
	switch op {
	case ir.OpBitFieldInsert, ir.OpBitFieldUExtract, ir.OpBitFieldSExtract:
		offset, count := r.Int(args[len(args)-2]).UMax, r.Int(args[len(args)-1]).UMax
		return max(offset, count, offset+count) > uint64(t.Bits())
	case ir.OpUClamp:
		return r.Int(args[1]).UMax > r.Int(args[2]).UMin
	case ir.OpSClamp:
		return r.Int(args[1]).SMax > r.Int(args[2]).SMin
	case ir.OpFClamp, ir.OpNClamp:
		return r.Float(args[1]).Max > r.Float(args[2]).Min
	case ir.OpMix, ir.OpSmoothStep, ir.OpFMod, ir.OpFRem:
		return true
	}
	return false
}

func (r *ValueRanges) ofLane(op ir.Op, t ir.Type, args []ir.Value) ir.Leaf {
	x := &r.leaves
	*x = [len(x)]ir.Leaf{}
	for i, a := range args {
		x[i] = r.leaf(a)
	}
	switch op {
	case ir.OpFract, ir.OpRound, ir.OpNMin, ir.OpNMax, ir.OpNClamp: // their formulas lose too much
	default:
		if op.Info().Eval == nil {
			for i := range args {
				r.arguments[i] = ir.Argument{Type: x[i].Type, Leaves: x[i : i+1]}
			}
			return r.evaluator.Run(x[4:4], ir.Inst{Op: op, Type: t}, r.arguments[:len(args)])[0]
		}
	}
	return r.machine.Apply(op, t, x[0], x[1], x[2])
}

func (r *ValueRanges) unionOf(t ir.Type, values []ir.Value) ir.Leaf {
	all := r.leaf(values[0])
	if all.Type != t {
		return unknown(t)
	}
	for _, v := range values[1:] {
		all = r.machine.union(all, r.leaf(v))
	}
	return all
}

func (r *ValueRanges) ofShuffle(v ir.Value, t ir.Type, args []ir.Value) ir.Leaf {
	first, last := 1, 0
	for _, lane := range r.f.Path(v) {
		switch {
		case lane == ir.NoLane:
			return unknown(t)
		case int(lane) < r.f.Module.Lanes(r.f.Type(args[0])):
			first = 0
		default:
			last = 1
		}
	}
	return r.unionOf(t, args[first:last+1])
}

// ofSelect looks at each choice under the condition that chooses it.
func (r *ValueRanges) ofSelect(t ir.Type, args []ir.Value) ir.Leaf {
	var choices [2]ir.Leaf
	for i := range choices {
		mark := len(r.undo)
		r.assume(args[0], i == 0, maxAssumeDepth)
		choices[i] = r.leaf(args[1+i])
		r.retract(mark)
	}
	return r.machine.Apply(ir.OpSelect, t, r.leaf(args[0]), choices[0], choices[1])
}

// ofBuiltIn bounds what a load through pointer gives in one lane, or in all for ir.NoLane.
func (r *ValueRanges) ofBuiltIn(t ir.Type, pointer ir.Value, lane uint32) ir.Leaf {
	f := r.f
	if f.Op(pointer) == ir.OpAccess && len(f.Args(pointer)) == 2 {
		if index, known := f.ScalarBits(f.Arg(pointer, 1)); known && index < 3 {
			lane = uint32(index)
		}
		pointer = f.Arg(pointer, 0)
	}
	g := f.GlobalOf(pointer)
	if g == 0 || !t.IsInt() || t.Bits() != 32 || f.Module.Storage(g) != spv.StorageClassInput {
		return unknown(t)
	}
	var count uint64
	switch which, _ := f.Module.Global(g).Word(spv.DecorationBuiltIn); spv.BuiltIn(which) {
	case spv.BuiltInGlobalInvocationId, spv.BuiltInWorkgroupId:
		count = goLimit(f.Module)
	case spv.BuiltInLocalInvocationId:
		size := largestWorkgroup(f.Module)
		if count = max(size[0], size[1], size[2]); lane < 3 {
			count = size[lane]
		}
	case spv.BuiltInLocalInvocationIndex:
		if size := largestWorkgroup(f.Module); max(size[0], size[1], size[2]) < 1<<20 {
			count = size[0] * size[1] * size[2]
		}
	}
	return r.machine.ofInt(t, unsignedInt(t, 0, min(count-1, t.Mask())))
}

// largestWorkgroup covers all entry points, or is zero if the size of one is open.
func largestWorkgroup(m *ir.Module) (largest [3]uint64) {
	for _, e := range m.EntryPoints {
		size, known := m.LocalSize(e)
		if !known {
			return [3]uint64{}
		}
		for i, n := range size {
			largest[i] = max(largest[i], uint64(n))
		}
	}
	return largest
}
