package vectorize

// Integer ops that become several instructions, the same for scalars as for vectors.

import (
	"math/bits"

	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// unit is the scalar or the vector half of the machine.
type unit interface {
	op(op ir.Op, a, b mir.Value) mir.Value
	constant(x int32) mir.Value
	constantOf(x mir.Value) (int32, bool)
}

type scalarUnit struct{ v *vectorizer }

func (u scalarUnit) op(op ir.Op, a, b mir.Value) mir.Value {
	if cond, compares := conditions[op]; compares {
		return u.v.Test(mir.Comparison{Cond: cond, A: a, B: b})
	}
	return u.v.Scalar(scalarOps[op], a, b)
}

func (u scalarUnit) constant(x int32) mir.Value           { return u.v.Const(x) }
func (u scalarUnit) constantOf(x mir.Value) (int32, bool) { return u.v.ConstOf(x) }

type vectorUnit struct{ v *vectorizer }

func (u vectorUnit) op(op ir.Op, a, b mir.Value) mir.Value {
	if (op == ir.OpUDiv || op == ir.OpSDiv) && u.v.Op(b) == mir.Broadcast {
		return u.v.divideByScalar(a, u.v.Args(b)[0], op == ir.OpSDiv)
	}
	return u.v.vectorOp(op, a, b)
}

func (u vectorUnit) constant(x int32) mir.Value           { return u.v.Splat(x) }
func (u vectorUnit) constantOf(x mir.Value) (int32, bool) { return u.v.SplatOf(x) }

// divide emits a quotient or a remainder. A constant divisor becomes a multiply,
// after Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).
func divide(u unit, op ir.Op, x, y mir.Value) mir.Value {
	with := func(op ir.Op, a mir.Value, c uint64) mir.Value { return u.op(op, a, u.constant(int32(c))) }
	divisor, known := u.constantOf(y)
	switch {
	case op == ir.OpURem:
		return u.op(ir.OpISub, x, u.op(ir.OpIMul, divide(u, ir.OpUDiv, x, y), y))
	case op == ir.OpSRem:
		return u.op(ir.OpISub, x, u.op(ir.OpIMul, divide(u, ir.OpSDiv, x, y), y))
	case op == ir.OpSMod: // add the divisor to a remainder of the other sign
		rem := divide(u, ir.OpSRem, x, y)
		addend := u.op(ir.OpAnd, with(ir.OpAShr, u.op(ir.OpXor, rem, y), 31), y)
		return u.op(ir.OpIAdd, rem, u.op(ir.OpAnd, addend, with(ir.OpINe, rem, 0)))
	case !known || divisor == 0:
		return u.op(op, x, y)
	case op == ir.OpSDiv:
		d := uint64(max(int64(divisor), -int64(divisor)))
		log := uint64(max(bits.Len64(d-1), 1))
		floor := with(ir.OpAShr, u.op(ir.OpIAdd, x, with(ir.OpSMulHi, x, 1<<(31+log)/d+1)), log-1)
		sign := with(ir.OpAShr, x, 31)
		if divisor < 0 {
			return u.op(ir.OpISub, sign, floor)
		}
		return u.op(ir.OpISub, floor, sign)
	}
	d := uint64(uint32(divisor))
	log := uint64(bits.Len64(d - 1))
	if d&(d-1) == 0 {
		return with(ir.OpLShr, x, log)
	}
	if magic := 1<<(31+log)/d + 1; magic*d-1<<(31+log) <= 1<<(log-1) {
		return with(ir.OpLShr, with(ir.OpUMulHi, x, magic), log-1)
	}
	high := with(ir.OpUMulHi, x, 1<<32*(1<<log-d)/d+1)
	return with(ir.OpLShr, u.op(ir.OpIAdd, high, with(ir.OpLShr, u.op(ir.OpISub, x, high), 1)), log-1)
}

// divideByScalar works out the multiplier at run time. The builder moves that out of the loops that it can.
func (v *vectorizer) divideByScalar(x, divisor mir.Value, signed bool) mir.Value {
	d, magnitude, one := divisor, x, v.Const(1)
	if signed {
		d, magnitude = v.scalarOp(ir.OpSAbs, d, 0, 0), v.target.Vector(v.Builder, ir.OpSAbs, [3]mir.Value{x}, false)
	}
	log := v.Emit(mir.Inst{Op: mir.BitLength, Class: mir.Scalar}, v.Scalar(mir.Sub, d, one))
	first := v.scalarOp(ir.OpUMin, log, one, 0)
	second := v.Scalar(mir.Sub, log, first)
	excess := v.Scalar(mir.Sub, v.Scalar(mir.Shl, v.Scalar(mir.Shl, one, first), second), d) // 2^log - d, modulo 2^32
	magic := v.Scalar(mir.Add, v.Emit(mir.Inst{Op: mir.Fraction, Class: mir.Scalar}, excess, d), one)

	high := v.vectorOp(ir.OpUMulHi, magnitude, v.Broadcast(magic))
	half := v.vectorOp(ir.OpLShr, v.vectorOp(ir.OpISub, magnitude, high), v.Broadcast(first))
	quotient := v.vectorOp(ir.OpLShr, v.vectorOp(ir.OpIAdd, high, half), v.Broadcast(second))
	if signed {
		sign := v.vectorOp(ir.OpAShr, v.VXor(x, v.Broadcast(divisor)), v.Splat(31))
		quotient = v.vectorOp(ir.OpISub, v.VXor(quotient, sign), sign)
	}
	return v.VOr(quotient, v.Broadcast(v.Test(v.IsSet(divisor).Not())))
}

// fits emits one of the tests for overflow.
func fits(u unit, op ir.Op, x, y mir.Value) mir.Value {
	xor := func(a, b mir.Value) mir.Value { return u.op(ir.OpXor, a, b) }
	signClear := func(a mir.Value) mir.Value { return u.op(ir.OpSLt, u.constant(-1), a) }
	switch op {
	case ir.OpSAddFits:
		sum := u.op(ir.OpIAdd, x, y)
		return signClear(u.op(ir.OpAnd, xor(x, sum), xor(y, sum)))
	case ir.OpSSubFits:
		return signClear(u.op(ir.OpAnd, xor(x, y), xor(x, u.op(ir.OpISub, x, y))))
	case ir.OpSMulFits:
		return u.op(ir.OpIEq, u.op(ir.OpSMulHi, x, y), u.op(ir.OpAShr, u.op(ir.OpIMul, x, y), u.constant(31)))
	case ir.OpUAddFits:
		return u.op(ir.OpULe, x, u.op(ir.OpIAdd, x, y))
	}
	return u.op(ir.OpIEq, u.op(ir.OpUMulHi, x, y), u.constant(0))
}
