// Powers: 2^(y·log2 x). The product reaches 150, which magnifies the error of
// the logarithm as much, so the logarithm is kept as a sum of two floats.

package fmath

import "math"

// Pow returns x^y with all the special cases of C: a negative x has a result
// only for a whole y.
func Pow(m Machine, x, y Word) Word {
	high, low := wideLog2(m, m.Abs(x))
	magic := float(m, scaleMagic)
	power := m.Add(clamp(m, m.Mul(y, high), -152, 130), magic)
	rest := m.Fma(y, low, m.Fma(y, high, m.Sub(magic, power)))
	// Only a clamped product leaves a large rest, and then its value is of no account.
	usual := scale(m, horner(m, clamp(m, rest, -1, 1), exp2Fit), power)
	return rarely(m, isSpecialPower(m, x, y), usual, x, y, specialPower)
}

// wideLog2 returns log2 x as high+low, good to about 30 bits, for a positive finite x.
func wideLog2(m Machine, x Word) (high, low Word) {
	const (
		slopeHigh = 0x1.715476p1 // 2/ln 2 as a float32
		slopeLow  = 2*math.Log2E - slopeHigh
	)
	exponent, f := splitForLog(m, x)
	s := m.Div(f, m.Add(f, float(m, 2)))
	// What rounding s costs the logarithm: the division's remainder times the derivative.
	remainder := m.Fma(m.Neg(s), f, m.Fma(s, float(m, -2), f))
	ln2 := float(m, math.Ln2)
	lostInDivision := m.Div(remainder, m.Fma(s, ln2, ln2))

	slope := float(m, slopeHigh)
	head := m.Fma(s, slope, exponent)
	lostInHead := m.Fma(s, slope, m.Sub(exponent, head))

	square := m.Mul(s, s)
	series := m.Fma(square, horner(m, square, wideLog2Fit), float(m, slopeLow))
	tail := m.Fma(s, series, m.Add(lostInDivision, lostInHead))
	high = m.Add(head, tail)
	return high, m.Add(m.Sub(head, high), tail)
}

// isSpecialPower is false just when x is positive and both x and y are finite.
func isSpecialPower(m Machine, x, y Word) Word {
	probe := m.Fma(y, float(m, 0), x) // x, or a NaN if y is not finite
	// The addition carries +∞ and positive NaNs into the sign bit.
	return m.SLess(m.IAdd(probe, m.Const(minNormalBits)), m.Const(minNormalBits+1))
}

// specialPower corrects usual, which is |x|^y if x is not zero and both are finite.
func specialPower(m Machine, usual, x, y Word) Word {
	zero, one, infinity := float(m, 0), float(m, 1), m.Const(infinityBits)
	base := m.Abs(x)
	// A limit is 0 or ∞ by the sign of y·log|x|, but (±1)^±∞ is 1.
	limit := m.Max(m.Mul(m.Mul(m.Sub(base, one), y), infinity), zero)
	limit = m.Select(m.Eq(base, one), m.Min(m.Abs(y), one), limit)

	isWhole := m.Eq(m.Floor(y), y)
	ordinary := m.Select(isWhole, usual, m.Const(nanBits))
	magnitude := m.Select(isSpecialPower(m, base, y), limit, ordinary)

	half := m.Mul(y, float(m, 0.5))
	isOdd := m.Eq(m.Sub(half, m.Floor(half)), float(m, 0.5))
	result := m.Select(isWhole, m.Select(isOdd, withSignOf(m, magnitude, x), magnitude), magnitude)
	return m.Select(m.Eq(y, zero), one, m.Select(m.Eq(x, one), one, result))
}
