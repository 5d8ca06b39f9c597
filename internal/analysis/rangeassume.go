// What a branch tells the blocks below it about the values that it tests.

package analysis

import "github.com/weft/weft/internal/ir"

// maxAssumeDepth bounds the walk through the parts of a condition.
const maxAssumeDepth = 4

// overwritten is an entry of the undo log.
type overwritten struct {
	value ir.Value
	was   uint32
}

// assumeEdge narrows ranges to what they are when control passes from one block to another.
func (r *ValueRanges) assumeEdge(from, to ir.Block) {
	if info := r.f.Block(from); r.f.Op(info.Term) == ir.OpBranch {
		r.assume(r.f.Arg(info.Term, 0), to == info.Succs[0], maxAssumeDepth)
	}
}

// retract takes back all assumptions but the first mark.
func (r *ValueRanges) retract(mark int) {
	for i := len(r.undo) - 1; i >= mark; i-- {
		r.slots[r.undo[i].value] = r.undo[i].was
	}
	r.undo = r.undo[:mark]
}

func (r *ValueRanges) assume(cond ir.Value, holds bool, depth int) {
	f := r.f
	if depth == 0 || f.Type(cond) != ir.Bool {
		return
	}
	r.narrowInt(cond, verdict(holds, !holds))
	switch op, args := f.Op(cond), f.Args(cond); {
	case op == ir.OpNot:
		r.assume(args[0], !holds, depth-1)
	case op == ir.OpAnd && holds, op == ir.OpOr && !holds:
		r.assume(args[0], holds, depth-1)
		r.assume(args[1], holds, depth-1)
	case op == ir.OpIEq, op == ir.OpINe:
		r.assumeEqual(args[0], args[1], holds == (op == ir.OpIEq))
		r.assumeEqual(args[1], args[0], holds == (op == ir.OpIEq))
	case op == ir.OpULt, op == ir.OpULe, op == ir.OpSLt, op == ir.OpSLe:
		signed, strict := op == ir.OpSLt || op == ir.OpSLe, op == ir.OpULt || op == ir.OpSLt
		if holds {
			r.assumeBelow(args[0], args[1], signed, strict)
		} else {
			r.assumeBelow(args[1], args[0], signed, !strict)
		}
	case r.machine.inexact: // the test and a later use may not even see the same float
	case op == ir.OpFLt, op == ir.OpFLe, op == ir.OpFUnordLt, op == ir.OpFUnordLe:
		if holds {
			r.assumeAtMost(args[0], args[1], !isUnordered(op))
		} else {
			r.assumeAtMost(args[1], args[0], isUnordered(op))
		}
	}
}

func (r *ValueRanges) assumeEqual(v, other ir.Value, equal bool) {
	a, b := r.Int(v), r.Int(other)
	if equal {
		r.narrowInt(v, b)
		return
	}
	if b.UMin != b.UMax || a.UMin == a.UMax {
		return
	}
	switch b.UMin {
	case a.UMin:
		a.UMin++
	case a.UMax:
		a.UMax--
	}
	switch b.SMin {
	case a.SMin:
		a.SMin++
	case a.SMax:
		a.SMax--
	}
	r.narrowInt(v, a)
}

// assumeBelow records low < high, or low <= high. A bound that wraps round says nothing.
func (r *ValueRanges) assumeBelow(low, high ir.Value, signed, strict bool) {
	a, b, gap := r.Int(low), r.Int(high), uint64(0)
	if strict {
		gap = 1
	}
	if signed {
		a.SMax, b.SMin = b.SMax-int64(gap), a.SMin+int64(gap)
	} else {
		a.UMax, b.UMin = b.UMax-gap, a.UMin+gap
	}
	r.narrowInt(low, a)
	r.narrowInt(high, b)
}

// assumeAtMost records that low <= high, or, unless they are numbers, that one is a NaN.
func (r *ValueRanges) assumeAtMost(low, high ir.Value, numbers bool) {
	a, b := r.Float(low), r.Float(high)
	if numbers {
		a.NaN, b.NaN = false, false
	}
	if !b.NaN {
		a.Max = min(a.Max, b.Max)
	}
	if !a.NaN {
		b.Min = max(b.Min, a.Min)
	}
	r.narrow(low, r.machine.ofFloat(r.f.Type(low), a))
	r.narrow(high, r.machine.ofFloat(r.f.Type(high), b))
}

func (r *ValueRanges) narrowInt(v ir.Value, to Int) {
	for range maxAssumeDepth {
		was := r.Int(v)
		if now := was.intersect(to); now != was {
			r.narrow(v, r.machine.ofInt(r.f.Type(v), now))
		}
		if r.f.Op(v) != ir.OpBitcast || !r.f.Type(r.f.Arg(v, 0)).IsInt() {
			return
		}
		v = r.f.Arg(v, 0)
	}
}

func (r *ValueRanges) narrow(v ir.Value, to ir.Leaf) {
	if to != unknown(to.Type) && r.f.Op(v) != ir.OpConst {
		r.undo = append(r.undo, overwritten{v, r.slots[v]})
		r.slots[v] = uint32(to.Word)
	}
}
