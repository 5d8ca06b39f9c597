// Taking a float apart into significand and exponent, and scaling one.

package fmath

// Ldexp returns x·2^n correctly rounded, for any signed integer n.
func Ldexp(m Machine, x, n Word) Word {
	magnitude := m.Abs(x)
	significand, exponent := splitFinite(m, x, magnitude)
	// The first clamp keeps the sum from wrapping.
	exponent = m.IAdd(exponent, clampInteger(m, n, 400))
	power := m.IAdd(clampInteger(m, exponent, 160), m.Const(2*exponentBias))
	return m.Select(isFiniteNonzero(m, magnitude), scale(m, significand, power), x)
}

// Frexp writes x as significand·2^exponent, with the significand's magnitude in
// [0.5, 1) and the exponent an integer. A zero, an infinity or a NaN gives x and 0.
func Frexp(m Machine, x Word) (significand, exponent Word) {
	magnitude := m.Abs(x)
	significand, exponent = splitFinite(m, x, magnitude)
	ordinary := isFiniteNonzero(m, magnitude)
	return m.Select(ordinary, significand, x), m.Select(ordinary, exponent, m.Const(0))
}

// splitFinite is Frexp without the special cases.
func splitFinite(m Machine, x, magnitude Word) (significand, exponent Word) {
	const halfBits = oneBits - minNormalBits
	bits := normalizedMinus(m, magnitude, halfBits)
	significand = m.Or(m.And(bits, m.Const(fractionMask)), m.Const(halfBits))
	return withSignOf(m, significand, x), m.AShr(bits, m.Const(fractionWidth))
}

// normalizedMinus returns the bits of a positive x less offset, as if the
// exponent field went on below 1 and there were no denormals. Converting the
// bits of a denormal as an integer normalizes them; for each x, one of the two
// terms is a constant.
func normalizedMinus(m Machine, x Word, offset uint32) Word {
	const twoTo23Bits = (exponentBias + 23) << fractionWidth
	boundary := m.Const(minNormalBits)
	sum := m.IAdd(m.IntToFloat(m.SMin(x, boundary)), m.SMax(x, boundary))
	return m.ISub(sum, m.Const(twoTo23Bits+offset))
}

func isFiniteNonzero(m Machine, magnitude Word) Word {
	return m.Less(magnitude, m.Add(magnitude, magnitude))
}

func clampInteger(m Machine, n Word, limit int32) Word {
	return m.SMin(m.SMax(n, integer(m, -limit)), integer(m, limit))
}
