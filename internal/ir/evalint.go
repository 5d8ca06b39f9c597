package ir

// The integer primitives. Where SPIR-V gives no answer, these do:
//
//   - x/0 has every bit set and x%0 is x, signed or not, so that x == x/y*y + x%y always holds.
//   - The most negative number divided by -1 is itself.
//   - A shift count is taken modulo the width, as GPUs do.

import "math/bits"

// SignExtend reads the bits of an integer type as a signed number.
func (t Type) SignExtend(x uint64) int64 {
	spare := 64 - t.Bits()
	return int64(x<<spare) >> spare
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func evalSame(_, _ Type, a, _, _ uint64) uint64     { return a }
func evalSConvert(_, t Type, a, _, _ uint64) uint64 { return uint64(t.SignExtend(a)) }
func evalIAdd(_, _ Type, a, b, _ uint64) uint64     { return a + b }
func evalISub(_, _ Type, a, b, _ uint64) uint64     { return a - b }
func evalIMul(_, _ Type, a, b, _ uint64) uint64     { return a * b }
func evalINeg(_, _ Type, a, _, _ uint64) uint64     { return -a }
func evalUMin(_, _ Type, a, b, _ uint64) uint64     { return min(a, b) }
func evalUMax(_, _ Type, a, b, _ uint64) uint64     { return max(a, b) }
func evalSMin(t, _ Type, a, b, _ uint64) uint64     { return uint64(min(t.SignExtend(a), t.SignExtend(b))) }
func evalSMax(t, _ Type, a, b, _ uint64) uint64     { return uint64(max(t.SignExtend(a), t.SignExtend(b))) }
func evalSAbs(t, _ Type, a, _, _ uint64) uint64     { return evalSMax(t, t, a, -a, 0) }
func evalAnd(_, _ Type, a, b, _ uint64) uint64      { return a & b }
func evalOr(_, _ Type, a, b, _ uint64) uint64       { return a | b }
func evalXor(_, _ Type, a, b, _ uint64) uint64      { return a ^ b }
func evalNot(_, _ Type, a, _, _ uint64) uint64      { return ^a }
func evalShl(t, _ Type, a, b, _ uint64) uint64      { return a << (b % uint64(t.Bits())) }
func evalLShr(t, _ Type, a, b, _ uint64) uint64     { return a >> (b % uint64(t.Bits())) }
func evalAShr(t, _ Type, a, b, _ uint64) uint64 {
	return uint64(t.SignExtend(a) >> (b % uint64(t.Bits())))
}
func evalIEq(_, _ Type, a, b, _ uint64) uint64 { return truth(a == b) }
func evalINe(_, _ Type, a, b, _ uint64) uint64 { return truth(a != b) }
func evalULt(_, _ Type, a, b, _ uint64) uint64 { return truth(a < b) }
func evalULe(_, _ Type, a, b, _ uint64) uint64 { return truth(a <= b) }
func evalSLt(_, t Type, a, b, _ uint64) uint64 { return truth(t.SignExtend(a) < t.SignExtend(b)) }
func evalSLe(_, t Type, a, b, _ uint64) uint64 { return truth(t.SignExtend(a) <= t.SignExtend(b)) }

func evalBitCount(_, _ Type, a, _, _ uint64) uint64   { return uint64(bits.OnesCount64(a)) }
func evalBitReverse(t, _ Type, a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - t.Bits()) }
func evalFindUMSB(_, _ Type, a, _, _ uint64) uint64   { return uint64(bits.Len64(a) - 1) }
func evalFindLSB(_, _ Type, a, _, _ uint64) uint64    { return uint64(bits.Len64(a&-a) - 1) }

func evalFindSMSB(_, t Type, a, _, _ uint64) uint64 {
	x := t.SignExtend(a)
	return uint64(bits.Len64(uint64(x^x>>63)) - 1)
}

func evalSelect(_, _ Type, cond, yes, no uint64) uint64 {
	if cond != 0 {
		return yes
	}
	return no
}

func evalUMulHi(t, _ Type, a, b, _ uint64) uint64 {
	high, _ := bits.Mul64(a<<(64-t.Bits()), b)
	return high
}

// evalSMulHi corrects the unsigned product: a negative factor was read as 2^width too large.
func evalSMulHi(t, _ Type, a, b, _ uint64) uint64 {
	return evalUMulHi(t, t, a, b, 0) - uint64(t.SignExtend(a)>>63)&b - uint64(t.SignExtend(b)>>63)&a
}

func evalUDiv(t, _ Type, a, b, _ uint64) uint64 {
	if b == 0 {
		return t.Mask()
	}
	return a / b
}

func evalSDiv(t, _ Type, a, b, _ uint64) uint64 {
	if b == 0 {
		return t.Mask()
	}
	return uint64(t.SignExtend(a) / t.SignExtend(b))
}

func evalURem(t, _ Type, a, b, _ uint64) uint64 { return a - evalUDiv(t, t, a, b, 0)*b }
func evalSRem(t, _ Type, a, b, _ uint64) uint64 { return a - evalSDiv(t, t, a, b, 0)*b }

func evalSMod(t, _ Type, a, b, _ uint64) uint64 {
	rem := evalSRem(t, t, a, b, 0) & t.Mask()
	if rem != 0 && (rem^b)&t.SignBit() != 0 {
		return rem + b
	}
	return rem
}

func evalSAddFits(_, t Type, a, b, _ uint64) uint64 {
	return truth((a^(a+b))&(b^(a+b))&t.SignBit() == 0)
}
func evalSSubFits(_, t Type, a, b, _ uint64) uint64 { return truth((a^b)&(a^(a-b))&t.SignBit() == 0) }
func evalUAddFits(_, t Type, a, b, _ uint64) uint64 { return truth((a+b)&t.Mask() >= a) }
func evalUMulFits(_, t Type, a, b, _ uint64) uint64 { return truth(evalUMulHi(t, t, a, b, 0) == 0) }

func evalSMulFits(_, t Type, a, b, _ uint64) uint64 {
	return truth(t.SignExtend(evalSMulHi(t, t, a, b, 0)) == t.SignExtend(a*b)>>63)
}
