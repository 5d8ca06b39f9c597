package vulkanize

// The primitive ops, in 32 or 64 bits, and without any operand for which SPIR-V or
// Vulkan leaves the result undefined. The optimizer drops the precautions that
// constants or ranges make needless.

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// machine is the [ir.Machine] that emits code. A leaf has the source's type and a new value.
type machine struct{ *translator }

func (m machine) Const(t ir.Type, bits uint64) ir.Leaf {
	return ir.Leaf{Type: t, Word: uint64(m.Splat(widened(t), bits))}
}

func (m machine) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	x, y, z := ir.Value(a.Word), ir.Value(b.Word), ir.Value(c.Word)
	var result ir.Value
	switch {
	case op == ir.OpSelect:
		result = m.pick(x, y, z)
	case op == ir.OpBitcast:
		result = m.as(widened(t), x)
	case a.Type.IsFloat():
		result = m.ofFloats(op, t, x, y, z)
	case a.Type == ir.Bool:
		result = m.plain(op, t, x, y, z)
	case op >= ir.OpBitCount && op <= ir.OpFindSMSB && max(t.Bits(), a.Type.Bits()) == 64:
		m.fail("%s of 64 bits has no translation for a GPU", op)
		result = m.Splat(widened(t), 0)
	default:
		result = m.narrow(t, m.ofIntegers(op, t, a.Type, x, y))
	}
	return ir.Leaf{Type: t, Word: uint64(result)}
}

// plain emits an op as it is, with those arguments that it has.
func (e *emitter) plain(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	for args[len(args)-1] == 0 {
		args = args[:len(args)-1]
	}
	return e.Emit(op, widened(t), args...)
}

func isNarrow(t ir.Type) bool { return t.IsInt() && t.Bits() < 32 }

// narrow clears the bits above an integer of type t.
func (e *emitter) narrow(t ir.Type, x ir.Value) ir.Value {
	if !isNarrow(t) {
		return x
	}
	return e.op(ir.OpAnd, x, e.word(uint32(t.Mask())))
}

// extend repeats the sign of an integer of type t, if there is one, in the bits above it.
func (e *emitter) extend(t ir.Type, x ir.Value) ir.Value {
	if x == 0 || !isNarrow(t) {
		return x
	}
	spare := e.word(uint32(32 - t.Bits()))
	return e.op(ir.OpAShr, e.op(ir.OpShl, x, spare), spare)
}

// ofIntegers may leave anything in the bits above a narrow result.
func (e *emitter) ofIntegers(op ir.Op, t, from ir.Type, x, y ir.Value) ir.Value {
	bits := uint32(from.Bits())
	switch op {
	case ir.OpUConvert:
		return e.resize(op, widened(t), x)
	case ir.OpSConvert:
		return e.resize(op, widened(t), e.extend(from, x))
	case ir.OpAShr:
		return e.op(op, e.extend(from, x), e.op(ir.OpAnd, y, e.like(y, uint64(bits-1))))
	case ir.OpShl, ir.OpLShr:
		return e.op(op, x, e.op(ir.OpAnd, y, e.like(y, uint64(bits-1))))
	case ir.OpSMin, ir.OpSMax, ir.OpSAbs, ir.OpSLt, ir.OpSLe, ir.OpSToF, ir.OpFindSMSB:
		return e.plain(op, t, e.extend(from, x), e.extend(from, y))
	case ir.OpBitReverse:
		return e.op(ir.OpLShr, e.op(op, x), e.word(32-bits))
	case ir.OpUDiv, ir.OpURem:
		return e.divide(ir.OpUDiv, op == ir.OpURem, x, y)
	case ir.OpSDiv, ir.OpSRem:
		return e.divide(ir.OpSDiv, op == ir.OpSRem, e.extend(from, x), e.extend(from, y))
	case ir.OpSMod:
		return e.modulo(e.extend(from, x), e.extend(from, y))
	case ir.OpUMulHi:
		return e.highProduct(ir.OpUMulExtended, from, x, y)
	case ir.OpSMulHi:
		return e.highProduct(ir.OpSMulExtended, from, e.extend(from, x), e.extend(from, y))
	case ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return e.fits(op, from, x, y)
	case ir.OpFromHalf:
		return e.Extract(e.Emit(ir.OpUnpackHalf2x16, e.Module.Vector(ir.F32, 2), x), 0)
	}
	return e.plain(op, t, x, y)
}

// divide works a remainder out from the quotient, since Vulkan leaves that of a negative number undefined.
func (e *emitter) divide(op ir.Op, remainder bool, x, y ir.Value) ir.Value {
	byZero, all := e.test(ir.OpIEq, y, e.like(y, 0)), e.like(y, e.Type(y).Mask())
	undefined := byZero
	if op == ir.OpSDiv {
		undefined = e.op(ir.OpOr, byZero, e.op(ir.OpAnd, e.test(ir.OpIEq, y, all), e.test(ir.OpIEq, x, e.like(x, e.Type(x).SignBit()))))
	}
	quotient := e.op(op, x, e.pick(undefined, e.like(y, 1), y))
	if remainder {
		return e.op(ir.OpISub, x, e.op(ir.OpIMul, quotient, y))
	}
	return e.pick(byZero, all, quotient)
}

// modulo gives the remainder that has the sign of the divisor.
func (e *emitter) modulo(x, y ir.Value) ir.Value {
	rest := e.divide(ir.OpSDiv, true, x, y)
	wrongSign := e.op(ir.OpAnd, e.test(ir.OpINe, rest, e.like(rest, 0)), e.isNegative(e.op(ir.OpXor, rest, y)))
	return e.pick(wrongSign, e.op(ir.OpIAdd, rest, y), rest)
}

func (e *emitter) highProduct(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	if isNarrow(t) {
		return e.op(ir.OpLShr, e.op(ir.OpIMul, x, y), e.word(uint32(t.Bits())))
	}
	pair := e.Module.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: e.Type(x)}, {Type: e.Type(x)}}})
	return e.Extract(e.Emit(op, pair, x, y), 1)
}

// fits moves narrow operands to the top of the word, where they overflow as words do.
func (e *emitter) fits(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	word := widened(t)
	spare, zero := e.word(uint32(word.Bits()-t.Bits())), e.like(x, 0)
	x = e.op(ir.OpShl, x, spare)
	switch op {
	case ir.OpUMulFits:
		return e.test(ir.OpIEq, e.highProduct(ir.OpUMulExtended, word, x, y), zero)
	case ir.OpSMulFits:
		y = e.extend(t, y)
		return e.test(ir.OpIEq, e.highProduct(ir.OpSMulExtended, word, x, y), e.op(ir.OpAShr, e.op(ir.OpIMul, x, y), e.word(uint32(word.Bits()-1))))
	}
	y = e.op(ir.OpShl, y, spare)
	switch op {
	case ir.OpUAddFits:
		return e.test(ir.OpULe, x, e.op(ir.OpIAdd, x, y))
	case ir.OpSAddFits:
		return e.test(ir.OpIEq, e.test(ir.OpSLt, e.op(ir.OpIAdd, x, y), x), e.test(ir.OpSLt, y, zero))
	}
	return e.test(ir.OpIEq, e.test(ir.OpSLt, x, e.op(ir.OpISub, x, y)), e.test(ir.OpSLt, y, zero))
}

func (m machine) ofFloats(op ir.Op, t ir.Type, x, y, z ir.Value) ir.Value {
	switch {
	case op == ir.OpFToS || op == ir.OpFToU:
		return m.narrow(t, m.toInteger(op, t, x))
	case op == ir.OpFMin && !m.fastMath:
		return m.pick(m.test(ir.OpFLt, y, x), y, x)
	case op == ir.OpFMax && !m.fastMath:
		return m.pick(m.test(ir.OpFLt, x, y), y, x)
	case op == ir.OpRoundEven && t == ir.F64:
		return m.roundToEven(x)
	case op == ir.OpPow:
		return m.power(x, y)
	case op == ir.OpAtan2:
		return m.angle(x, y)
	case op == ir.OpToHalf:
		return m.Emit(ir.OpPackHalf2x16, ir.U32, m.Emit(ir.OpConstruct, m.Module.Vector(ir.F32, 2), x, m.float(0)))
	case op == ir.OpSignificand:
		return m.Extract(m.splitFloat(x), 0)
	case op == ir.OpExponent:
		return m.narrow(t, m.as(ir.U32, m.Extract(m.splitFloat(x), 1)))
	}
	return m.plain(op, t, x, y, z)
}

// roundToEven does without RoundEven, with which lavapipe takes a float64 of 3.5 to 3.
func (e *emitter) roundToEven(x ir.Value) ir.Value {
	half, whole := e.floatLike(x, 0.5), e.op(ir.OpTrunc, x)
	rest, halved := e.op(ir.OpFAbs, e.op(ir.OpFSub, x, whole)), e.op(ir.OpFMul, whole, half)
	oddTie := e.op(ir.OpAnd, e.test(ir.OpFEq, rest, half), e.test(ir.OpFNe, halved, e.op(ir.OpTrunc, halved)))
	away := e.op(ir.OpFAdd, whole, e.pick(e.isNegative(x), e.floatLike(x, -1), e.floatLike(x, 1)))
	return e.pick(e.op(ir.OpOr, e.test(ir.OpFLt, half, rest), oddTie), away, whole)
}

func (e *emitter) splitFloat(x ir.Value) ir.Value {
	return e.Emit(ir.OpFrexp, e.Module.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: e.Type(x)}, {Type: ir.I32}}}), x)
}

// toInteger saturates, and takes a NaN to zero.
func (e *emitter) toInteger(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	word, zero := widened(t), e.floatLike(x, 0)
	least, most, low, beyond := uint64(0), t.Mask(), 0.0, 2*float64(t.SignBit())
	if op == ir.OpFToS {
		least, most, low, beyond = -t.SignBit()&word.Mask(), t.SignBit()-1, -beyond/2, beyond/2
	}
	none := e.Splat(word, 0)
	fits := e.op(ir.OpAnd, e.test(ir.OpFLe, e.floatLike(x, low), x), e.test(ir.OpFLt, x, e.floatLike(x, beyond)))
	limit := e.pick(e.test(ir.OpFLt, zero, x), e.Splat(word, most), e.pick(e.test(ir.OpFLt, x, zero), e.Splat(word, least), none))
	// A select around the conversion would let the optimizer drop the one inside it.
	return e.op(ir.OpOr, e.Emit(op, word, e.pick(fits, x, zero)), e.pick(fits, none, limit))
}

// isNegative tests the sign bit, and so tells the zeros apart.
func (e *emitter) isNegative(x ir.Value) ir.Value {
	bits := e.as(ir.IntType(e.Type(x).Bits(), false), x)
	return e.test(ir.OpSLt, bits, e.like(bits, 0))
}

// power adds the cases of a base that is zero or negative, for which GLSL's Pow is undefined,
// and of ±1, where exp2(y·log2 x) is neither exact nor a number for every y.
func (e *emitter) power(x, y ir.Value) ir.Value {
	zero, one := e.float(0), e.float(1)
	isWhole := func(v ir.Value) ir.Value { return e.test(ir.OpFEq, e.op(ir.OpFloor, v), v) }
	isZero, whole := e.test(ir.OpFEq, x, zero), isWhole(y)
	ofZero := e.pick(e.test(ir.OpFLt, y, zero), e.float(float32(math.Inf(1))), e.pick(e.test(ir.OpFLt, zero, y), zero, y))
	base := e.op(ir.OpFAbs, x)
	r := e.pick(isZero, ofZero, e.pick(e.test(ir.OpFEq, base, one), one, e.op(ir.OpPow, base, y)))
	odd := e.op(ir.OpAnd, whole, e.op(ir.OpNot, isWhole(e.op(ir.OpFMul, y, e.float(0.5)))))
	r = e.pick(e.op(ir.OpAnd, e.isNegative(x), odd), e.op(ir.OpFNeg, r), r)
	finiteNegative := e.op(ir.OpAnd, e.test(ir.OpFLt, x, zero), e.test(ir.OpFLe, e.float(-math.MaxFloat32), x))
	r = e.pick(e.op(ir.OpAnd, finiteNegative, e.op(ir.OpNot, whole)), e.float(float32(math.NaN())), r)
	return e.pick(e.test(ir.OpFEq, y, zero), one, r)
}

// angle adds the case of the origin, for which GLSL's Atan2 is undefined.
func (e *emitter) angle(y, x ir.Value) ir.Value {
	zero := e.float(0)
	atOrigin := e.op(ir.OpAnd, e.test(ir.OpFEq, x, zero), e.test(ir.OpFEq, y, zero))
	straight := e.pick(e.isNegative(x), e.float(math.Pi), zero)
	straight = e.pick(e.isNegative(y), e.op(ir.OpFNeg, straight), straight)
	return e.pick(atOrigin, straight, e.op(ir.OpAtan2, y, x))
}
