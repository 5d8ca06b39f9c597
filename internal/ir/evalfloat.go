package ir

// The float primitives. Each is computed in float64 and rounded to its type. For
// + - * / and the square root that equals rounding once, because float64 has more
// than twice the digits of the narrower types.
//
// Where SPIR-V gives no answer, these do:
//
//   - min(a, b) is b < a ? b : a, and max(a, b) is a < b ? b : a, as in GLSL. So
//     with a NaN, or with both zeros, the result is a.
//   - A conversion to an integer saturates, and takes a NaN to zero.

import (
	"math"

	"github.com/weft/weft/internal/fmath"
)

// Float reads the bits of a float type.
func (t Type) Float(bits uint64) float64 {
	switch t {
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	case F16:
		return float64(fmath.HalfToFloat32(uint16(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits rounds x to a float type.
func (t Type) FloatBits(x float64) uint64 {
	switch t {
	case F32:
		return uint64(math.Float32bits(float32(x)))
	case F16:
		return uint64(fmath.Float64ToHalf(x))
	}
	return math.Float64bits(x)
}

// SignBit is the highest bit of a scalar type.
func (t Type) SignBit() uint64 { return 1 << (t.Bits() - 1) }

func evalFAdd(t, _ Type, a, b, _ uint64) uint64  { return t.FloatBits(t.Float(a) + t.Float(b)) }
func evalFSub(t, _ Type, a, b, _ uint64) uint64  { return t.FloatBits(t.Float(a) - t.Float(b)) }
func evalFMul(t, _ Type, a, b, _ uint64) uint64  { return t.FloatBits(t.Float(a) * t.Float(b)) }
func evalFDiv(t, _ Type, a, b, _ uint64) uint64  { return t.FloatBits(t.Float(a) / t.Float(b)) }
func evalFNeg(t, _ Type, a, _, _ uint64) uint64  { return a ^ t.SignBit() }
func evalFAbs(t, _ Type, a, _, _ uint64) uint64  { return a &^ t.SignBit() }
func evalSqrt(t, _ Type, a, _, _ uint64) uint64  { return t.FloatBits(math.Sqrt(t.Float(a))) }
func evalFloor(t, _ Type, a, _, _ uint64) uint64 { return t.FloatBits(math.Floor(t.Float(a))) }
func evalCeil(t, _ Type, a, _, _ uint64) uint64  { return t.FloatBits(math.Ceil(t.Float(a))) }
func evalTrunc(t, _ Type, a, _, _ uint64) uint64 { return t.FloatBits(math.Trunc(t.Float(a))) }
func evalRoundEven(t, _ Type, a, _, _ uint64) uint64 {
	return t.FloatBits(math.RoundToEven(t.Float(a)))
}
func evalFMin(t, _ Type, a, b, _ uint64) uint64 {
	return evalSelect(t, t, evalFLt(t, t, b, a, 0), b, a)
}
func evalFMax(t, _ Type, a, b, _ uint64) uint64 {
	return evalSelect(t, t, evalFLt(t, t, a, b, 0), b, a)
}
func evalFConvert(to, t Type, a, _, _ uint64) uint64 { return to.FloatBits(t.Float(a)) }

func evalFEq(_, t Type, a, b, _ uint64) uint64 { return truth(t.Float(a) == t.Float(b)) }
func evalFLt(_, t Type, a, b, _ uint64) uint64 { return truth(t.Float(a) < t.Float(b)) }
func evalFLe(_, t Type, a, b, _ uint64) uint64 { return truth(t.Float(a) <= t.Float(b)) }
func evalFNe(_, t Type, a, b, _ uint64) uint64 {
	return evalFLt(t, t, a, b, 0) | evalFLt(t, t, b, a, 0)
}
func evalFUnordEq(_, t Type, a, b, _ uint64) uint64 { return ^evalFNe(t, t, a, b, 0) }
func evalFUnordNe(_, t Type, a, b, _ uint64) uint64 { return ^evalFEq(t, t, a, b, 0) }
func evalFUnordLt(_, t Type, a, b, _ uint64) uint64 { return ^evalFLe(t, t, b, a, 0) }
func evalFUnordLe(_, t Type, a, b, _ uint64) uint64 { return ^evalFLt(t, t, b, a, 0) }

func evalFma(t, _ Type, a, b, c uint64) uint64 {
	if t == F32 {
		return uint64(fmath.Direct{}.Fma(fmath.Word(a), fmath.Word(b), fmath.Word(c)))
	}
	// For float16 the float64 result is exact wherever it is near a tie.
	return t.FloatBits(math.FMA(t.Float(a), t.Float(b), t.Float(c)))
}

func evalUToF(to, _ Type, a, _, _ uint64) uint64 {
	if to == F32 {
		return uint64(math.Float32bits(float32(a))) // by way of float64 it would round twice
	}
	return to.FloatBits(float64(a))
}

func evalSToF(to, from Type, a, _, _ uint64) uint64 {
	if x := from.SignExtend(a); x < 0 {
		return evalUToF(to, from, -uint64(x), 0, 0) | to.SignBit()
	}
	return evalUToF(to, from, a, 0, 0)
}

func evalFToU(to, from Type, a, _, _ uint64) uint64 {
	switch x := from.Float(a); {
	case x >= math.Ldexp(1, int(to.Bits())):
		return to.Mask()
	case x > 0:
		return uint64(x)
	}
	return 0
}

func evalFToS(to, from Type, a, _, _ uint64) uint64 {
	switch x, limit := from.Float(a), float64(to.SignBit()); {
	case math.IsNaN(x):
		return 0
	case x >= limit:
		return to.SignBit() - 1
	case x <= -limit:
		return to.SignBit()
	default:
		return uint64(int64(x))
	}
}

func evalToHalf(_, from Type, a, _, _ uint64) uint64 { return F16.FloatBits(from.Float(a)) }
func evalFromHalf(to, _ Type, a, _, _ uint64) uint64 { return to.FloatBits(F16.Float(a)) }

// evalMath runs a float32 function. SPIR-V has them for float16 too, and not for float64.
func evalMath(f MathFunc) EvalFunc {
	return func(t, _ Type, a, b, _ uint64) uint64 {
		result := f(fmath.Direct{}, fmath.Word(F32.FloatBits(t.Float(a))), fmath.Word(F32.FloatBits(t.Float(b))))
		return t.FloatBits(F32.Float(uint64(result)))
	}
}

func evalSignificand(t, _ Type, a, _, _ uint64) uint64 {
	significand, _ := math.Frexp(t.Float(a))
	return t.FloatBits(significand)
}

func evalExponent(_, t Type, a, _, _ uint64) uint64 {
	_, exponent := math.Frexp(t.Float(a))
	return uint64(exponent)
}

// evalLdexp takes a 32-bit exponent.
func evalLdexp(t, _ Type, a, b, _ uint64) uint64 {
	const beyondAnyRange = 1 << 12
	return t.FloatBits(math.Ldexp(t.Float(a), int(min(max(int32(b), -beyondAnyRange), beyondAnyRange))))
}

func significandOf(m fmath.Machine, a, _ fmath.Word) fmath.Word {
	significand, _ := fmath.Frexp(m, a)
	return significand
}

func exponentOf(m fmath.Machine, a, _ fmath.Word) fmath.Word {
	_, exponent := fmath.Frexp(m, a)
	return exponent
}
