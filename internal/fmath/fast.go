// Fast math: the fewest instructions that meet Vulkan's precision table. These
// functions may flush denormals and do not honour NaNs or infinities.

package fmath

import "math"

// FastExp returns about e^x.
func FastExp(m Machine, x Word) Word { return FastExp2(m, m.Mul(x, float(m, math.Log2E))) }

// FastExp2 returns about 2^x: 0 up to x = -127 and infinity from 128.
func FastExp2(m Machine, x Word) Word {
	x = clamp(m, x, -127, 128)
	magic := float(m, roundingMagic)
	power := m.Add(x, magic)
	rest := m.Sub(x, m.Sub(power, magic))
	return m.IAdd(horner(m, rest, fastExp2Fit), m.Shl(power, m.Const(fractionWidth)))
}

// FastLog returns about ln x, and -2^127 for any x below the least normal float.
func FastLog(m Machine, x Word) Word { return fastLogarithm(m, x, math.Ln2*0x1p-23, fastLogFit) }

// FastLog2 returns about log2 x, and -2^127 for any x below the least normal float.
func FastLog2(m Machine, x Word) Word { return fastLogarithm(m, x, 0x1p-23, fastLog2Fit) }

// fastLogarithm reduces as Log does but leaves the exponent in its field, where
// each unit is worth perUnit.
func fastLogarithm(m Machine, x Word, perUnit float32, fit []float32) Word {
	exponent := m.And(m.ISub(x, m.Const(sqrtHalfBits)), m.Const(signBit|infinityBits))
	significand, one := m.ISub(x, exponent), float(m, 1)
	s := m.Div(m.Sub(significand, one), m.Add(significand, one))
	result := m.Fma(m.IntToFloat(exponent), float(m, perUnit), m.Mul(s, horner(m, m.Mul(s, s), fit)))
	// A finite value, unlike -∞, makes FastPow(0, 0) equal 1.
	return m.Select(m.Less(x, m.Const(minNormalBits)), float(m, -0x1p127), result)
}

// FastPow returns about x^y for x ≥ 0.
func FastPow(m Machine, x, y Word) Word { return FastExp2(m, m.Mul(y, FastLog2(m, x))) }

// FastSin returns about sin x for |x| up to 10^5.
func FastSin(m Machine, x Word) Word {
	angle := subtractTurns(m, x)
	return m.Mul(angle, horner(m, m.Mul(angle, angle), fastSinFit))
}

// FastCos returns about cos x for |x| up to 10^5.
func FastCos(m Machine, x Word) Word {
	angle := subtractTurns(m, x)
	return horner(m, m.Mul(angle, angle), fastCosFit)
}

// subtractTurns brings x to about [-π, π].
func subtractTurns(m Machine, x Word) Word {
	magic := float(m, roundingMagic)
	count := m.Sub(m.Fma(x, float(m, 0.5/math.Pi), magic), magic)
	return m.Fma(count, float(m, -2*piMiddle), m.Fma(count, float(m, -2*piHigh), x))
}
