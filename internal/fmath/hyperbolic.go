// Hyperbolic functions and their inverses, from the exponential and the
// logarithm, in forms that neither cancel near zero nor overflow early.

package fmath

// Sinh returns the hyperbolic sine of x.
func Sinh(m Machine, x Word) Word {
	magnitude := m.Abs(x)
	large := halfExpPair(m, magnitude, -1)
	small := oddSeries(m, magnitude, sinhFit)
	return withSignOf(m, m.Select(m.Less(magnitude, float(m, 1)), small, large), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(m Machine, x Word) Word { return halfExpPair(m, m.Abs(x), 1) }

// halfExpPair returns (e^x + sign·e^-x)/2 for x ≥ 0. It goes through e^x/8,
// which is finite wherever the result is.
func halfExpPair(m Machine, x Word, sign float32) Word {
	rest, power := reduceByLn2(m, m.Min(x, float(m, 90)), roundingMagic+exponentBias-3)
	eighth := m.Mul(expNearZero(m, rest), powerOfTwo(m, power))
	return m.Fma(eighth, float(m, 4), m.Div(float(m, sign/16), eighth))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(m Machine, x Word) Word {
	// tanh x = g/(g+2) for g = e^2x - 1, and rounds to 1 before x reaches 10.
	magnitude := m.Min(m.Abs(x), float(m, 10))
	rest, power := reduceByLn2(m, m.Add(magnitude, magnitude), roundingMagic+exponentBias)
	growth := m.Fma(m.Mul(rest, rest), horner(m, rest, expFit), rest)
	factor := powerOfTwo(m, power)
	growth = m.Fma(growth, factor, m.Sub(factor, float(m, 1)))
	return withSignOf(m, m.Div(growth, m.Add(growth, float(m, 2))), x)
}

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(m Machine, x Word) Word {
	// √(x²+1) - 1 = x²/(√(x²+1) + 1)
	magnitude, one := m.Abs(x), float(m, 1)
	root := m.Sqrt(m.Fma(x, x, one))
	u := m.Fma(magnitude, m.Div(magnitude, m.Add(root, one)), magnitude)
	return withSignOf(m, logOfRootSum(m, magnitude, u), x)
}

// Acosh returns the inverse hyperbolic cosine of x, or a NaN below 1.
func Acosh(m Machine, x Word) Word {
	// (x-1)(|x|+1) is x²-1 in the domain and negative everywhere outside it.
	excess := m.Sub(x, float(m, 1))
	return logOfRootSum(m, x, m.Add(excess, m.Sqrt(m.Fma(excess, m.Abs(x), excess))))
}

// logOfRootSum returns ln(1+u), where 1+u = x + √(x²±1). For a large x, whose
// square may have overflowed, that is ln 2x, taken as ln(x/16) + 5·ln 2.
func logOfRootSum(m Machine, x, u Word) Word {
	isLarge := m.Less(float(m, 0x1p32), x)
	u = m.Select(isLarge, m.Mul(x, float(m, 1.0/16)), u)
	return logOnePlus(m, u, m.Select(isLarge, m.Const(5), m.Const(0)))
}

// Atanh returns the inverse hyperbolic tangent of x, or a NaN outside [-1, 1].
func Atanh(m Machine, x Word) Word {
	magnitude, one := m.Abs(x), float(m, 1)
	u := m.Div(m.Add(magnitude, magnitude), m.Sub(one, magnitude))
	result := withSignOf(m, m.Mul(logOnePlus(m, u, m.Const(0)), float(m, 0.5)), x)
	return m.Select(m.LessEq(magnitude, one), result, m.Const(nanBits))
}
