// Exponentials: split the argument into a whole power of two and a small rest,
// and give the rest to a polynomial.

package fmath

import "math"

const (
	ln2High = 0x1.62e43p-1 // ln 2 as a float32
	ln2Low  = math.Ln2 - ln2High

	// scaleMagic rounds like roundingMagic and leaves in the low bits the sum
	// of two biased exponents, as scale wants it.
	scaleMagic = roundingMagic + 2*exponentBias
)

// Exp returns e^x.
func Exp(m Machine, x Word) Word {
	rest, power := reduceByLn2(m, clamp(m, x, -105, 89), scaleMagic)
	return scale(m, expNearZero(m, rest), power)
}

// Exp2 returns 2^x, exactly when x is whole.
func Exp2(m Machine, x Word) Word {
	x = clamp(m, x, -152, 130)
	magic := float(m, scaleMagic)
	power := m.Add(x, magic)
	rest := m.Sub(x, m.Sub(power, magic))
	return scale(m, horner(m, rest, exp2Fit), power)
}

// reduceByLn2 writes x as n·ln 2 + rest with n whole. power is the float magic+n.
func reduceByLn2(m Machine, x Word, magic float32) (rest, power Word) {
	power = m.Fma(x, float(m, math.Log2E), float(m, magic))
	n := m.Sub(power, float(m, magic))
	rest = m.Fma(n, float(m, -ln2High), x)
	return m.Fma(n, float(m, -ln2Low), rest), power
}

func expNearZero(m Machine, x Word) Word {
	one := float(m, 1)
	return m.Fma(m.Fma(horner(m, x, expFit), x, one), x, one)
}

// scale returns x·2^n rounded once, for x near 1 and |n| up to 200. The low ten
// bits of power hold n+254. Two factors reach the denormals and infinity, which
// one cannot, and the first product is exact.
func scale(m Machine, x, power Word) Word {
	half := m.LShr(power, m.Const(1))
	x = m.Mul(x, powerOfTwo(m, half))
	return m.Mul(x, powerOfTwo(m, m.ISub(power, half)))
}

// powerOfTwo moves a biased exponent from the low nine bits into place.
func powerOfTwo(m Machine, biased Word) Word { return m.Shl(biased, m.Const(fractionWidth)) }
