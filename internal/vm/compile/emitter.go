package compile

import "github.com/weft/weft/internal/ir"

// emitter appends scalar primitives, and folds those whose arguments are constants.
type emitter struct{ ir.Builder }

func (e *emitter) float(x float32) ir.Value { return e.Const(e.Module.Float32(x)) }

func (e *emitter) truth(holds bool) ir.Value {
	if holds {
		return e.Splat(ir.Bool, 1)
	}
	return e.Splat(ir.Bool, 0)
}

func (e *emitter) op(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	var bits [3]uint64
	for i, a := range args {
		var known bool
		if bits[i], known = e.ScalarBits(a); !known {
			return e.Emit(op, t, args...)
		}
	}
	return e.Splat(t, op.Eval(t, e.Type(args[0]), bits[0], bits[1], bits[2]))
}

func (e *emitter) not(x ir.Value) ir.Value {
	if e.Op(x) == ir.OpNot {
		return e.Arg(x, 0)
	}
	return e.op(ir.OpNot, ir.Bool, x)
}

func (e *emitter) and(a, b ir.Value) ir.Value { return e.logic(ir.OpAnd, e.truth(true), a, b) }
func (e *emitter) or(a, b ir.Value) ir.Value  { return e.logic(ir.OpOr, e.truth(false), a, b) }

func (e *emitter) logic(op ir.Op, identity, a, b ir.Value) ir.Value {
	switch {
	case a == identity, b != identity && e.Op(b) == ir.OpConst:
		return b
	case b == identity, a == b, e.Op(a) == ir.OpConst:
		return a
	}
	return e.Emit(op, ir.Bool, a, b)
}

// pick emits a select. Where the source spelled &&, ||, a minimum or a maximum with a branch, it emits that.
func (e *emitter) pick(cond, yes, no ir.Value) ir.Value {
	t := e.Type(yes)
	switch {
	case cond == e.truth(true), yes == no:
		return yes
	case cond == e.truth(false):
		return no
	case e.Op(cond) == ir.OpNot:
		return e.pick(e.Arg(cond, 0), no, yes)
	case no == e.truth(false), no == cond:
		return e.and(cond, yes)
	case yes == e.truth(true), yes == cond:
		return e.or(cond, no)
	case e.Op(cond) == ir.OpFLt && e.Arg(cond, 0) == yes && e.Arg(cond, 1) == no:
		return e.Emit(ir.OpFMin, t, no, yes)
	case e.Op(cond) == ir.OpFLt && e.Arg(cond, 0) == no && e.Arg(cond, 1) == yes:
		return e.Emit(ir.OpFMax, t, no, yes)
	}
	return e.Emit(ir.OpSelect, t, cond, yes, no)
}

// minimumOfBits recognizes Go's min of two floats as the front ends spell it: the bits of the
// IR's minimum, joined with those of the same the other way round. A slot has no bits to join.
func (e *emitter) minimumOfBits(bits ir.Value) (x, y ir.Value, found bool) {
	if e.Op(bits) != ir.OpOr || e.Op(e.Arg(bits, 0)) != ir.OpBitcast || e.Op(e.Arg(bits, 1)) != ir.OpBitcast {
		return 0, 0, false
	}
	one, other := e.Arg(e.Arg(bits, 0), 0), e.Arg(e.Arg(bits, 1), 0)
	if e.Op(one) != ir.OpFMin || e.Op(other) != ir.OpFMin {
		return 0, 0, false
	}
	x, y = e.Arg(one, 0), e.Arg(one, 1)
	return x, y, x == e.Arg(other, 1) && y == e.Arg(other, 0)
}

// minimum is Go's min, as the negative of a maximum. The two orders of the IR's maximum differ only
// for a NaN or for both zeros. Clamping one to zero keeps just those, and a sum then gives the NaN or the +0.
func (e *emitter) minimum(x, y ir.Value) ir.Value {
	x, y = e.negative(x), e.negative(y)
	one, other, zero := e.op(ir.OpFMax, ir.F32, x, y), e.op(ir.OpFMax, ir.F32, y, x), e.float(0)
	return e.negative(e.op(ir.OpFAdd, ir.F32, one, e.op(ir.OpFMin, ir.F32, e.op(ir.OpFMax, ir.F32, other, zero), zero)))
}

func (e *emitter) negative(x ir.Value) ir.Value {
	if e.Op(x) == ir.OpFNeg {
		return e.Arg(x, 0)
	}
	return e.op(ir.OpFNeg, ir.F32, x)
}
