// Logarithms: write x as 2^e·(1+f) with 1+f in [√½, √2), then use
// ln(1+f) = 2·atanh(s) for s = f/(2+f), whose series is short.

package fmath

import "math"

const sqrtHalfBits = 0x3f3504f3

// Log returns the natural logarithm of x.
func Log(m Machine, x Word) Word {
	exponent, f := splitForLog(m, x)
	result := m.Fma(exponent, unlessSpecial(m, x, math.Ln2), logNearOne(m, f))
	return minusInfinityAtZero(m, x, result)
}

// Log2 returns the base 2 logarithm of x, exactly when x is a power of two.
func Log2(m Machine, x Word) Word {
	exponent, f := splitForLog(m, x)
	whole := m.Mul(exponent, unlessSpecial(m, x, 1))
	return minusInfinityAtZero(m, x, m.Fma(logNearOne(m, f), float(m, math.Log2E), whole))
}

// splitForLog gives the floats e and f for a positive finite x. Both are finite
// for any x, and e is positive for +∞.
func splitForLog(m Machine, x Word) (exponent, f Word) {
	bits := normalizedMinus(m, x, sqrtHalfBits)
	exponent = m.IntToFloat(m.AShr(bits, m.Const(fractionWidth)))
	significand := m.IAdd(m.And(bits, m.Const(fractionMask)), m.Const(sqrtHalfBits))
	return exponent, m.Sub(significand, float(m, 1))
}

// unlessSpecial gives value, but +∞ for x = +∞ and a NaN for a negative x or a
// NaN. The scaled root of any other x is too small to change value.
func unlessSpecial(m Machine, x Word, value float32) Word {
	return m.Fma(m.Sqrt(x), float(m, 0x1p-100), float(m, value))
}

func minusInfinityAtZero(m Machine, x, result Word) Word {
	return m.Select(m.Eq(x, float(m, 0)), m.Const(signBit|infinityBits), result)
}

// logNearOne returns ln(1+f). Since 2s = f - s·f, the leading term can be the
// exact f, and the rounding of s touches only a correction.
func logNearOne(m Machine, f Word) Word {
	s := m.Div(f, m.Add(f, float(m, 2)))
	square := m.Mul(s, s)
	correction := m.Fma(m.Neg(square), horner(m, square, logFit), f)
	return m.Fma(m.Neg(s), correction, f)
}

// logOnePlus returns ln(1+u) + extra·ln 2 for u in [0, 2^125]. It returns u if
// that is +∞ or a NaN.
func logOnePlus(m Machine, u, extra Word) Word {
	one, width := float(m, 1), m.Const(fractionWidth)
	exponent := m.AShr(m.ISub(m.Add(u, one), m.Const(sqrtHalfBits)), width)
	// f comes from u itself, since 1+u has lost the low bits.
	shrink := m.ISub(one, m.Shl(exponent, width))
	f := m.Fma(u, shrink, m.Sub(shrink, one))
	result := m.Fma(m.IntToFloat(m.IAdd(exponent, extra)), float(m, math.Ln2), logNearOne(m, f))
	return m.Select(m.Less(u, m.Const(infinityBits)), result, u)
}
