// Sine, cosine and tangent: subtract a multiple of π or π/2, held in three
// parts (Cody and Waite), then evaluate one polynomial. Arguments too large for
// that go to turns.go.

package fmath

import "math"

const (
	// The parts of π are all positive, which keeps the sign of a zero argument.
	piHigh   = 0x1.921fb4p1
	piMiddle = 0x1.4442dp-23
	piLow    = math.Pi - piHigh - piMiddle
)

// Sin returns the sine of x radians.
func Sin(m Machine, x Word) Word {
	magic := float(m, roundingMagic)
	count := m.Fma(x, float(m, 1/math.Pi), magic)
	angle := negateIfOdd(m, subtractPis(m, x, m.Sub(count, magic), 1), count)
	return sinNearZero(m, rarely(m, isHugeAngle(m, x), angle, x, x, reduceHugeForSin))
}

// Cos returns the cosine of x radians.
func Cos(m Machine, x Word) Word {
	// cos x = (-1)^n · sin(x - (n-½)π)
	magic, half := float(m, roundingMagic), float(m, 0.5)
	count := m.Add(m.Fma(x, float(m, 1/math.Pi), half), magic)
	angle := negateIfOdd(m, subtractPis(m, x, m.Sub(m.Sub(count, magic), half), 1), count)
	return sinNearZero(m, rarely(m, isHugeAngle(m, x), angle, x, x, reduceHugeForCos))
}

// Tan returns the tangent of x radians.
func Tan(m Machine, x Word) Word {
	magic := float(m, roundingMagic)
	count := m.Fma(x, float(m, 2/math.Pi), magic)
	usual := tanInQuadrant(m, subtractPis(m, x, m.Sub(count, magic), 0.5), count)
	return rarely(m, isHugeAngle(m, x), usual, x, x, tanOfHuge)
}

func isHugeAngle(m Machine, x Word) Word {
	return m.Less(m.Const(hugeAngleExponent<<fractionWidth), m.Abs(x))
}

// subtractPis returns x - count·unit·π, where unit is a power of two.
func subtractPis(m Machine, x, count Word, unit float32) Word {
	x = m.Fma(count, float(m, -piHigh*unit), x)
	x = m.Fma(count, float(m, -piMiddle*unit), x)
	return m.Fma(count, float(m, -piLow*unit), x)
}

func negateIfOdd(m Machine, x, count Word) Word { return m.Xor(x, m.Shl(count, m.Const(31))) }

func sinNearZero(m Machine, x Word) Word {
	square := m.Mul(x, x)
	// Adding +0 makes the cube of -0 positive. The polynomial is negative, so
	// the last sum is then -0 + -0.
	cube := m.Fma(x, square, float(m, 0))
	return m.Fma(cube, horner(m, square, sinFit), x)
}

// tanInQuadrant returns tan(angle + quadrant·π/2), reading only the lowest bit of quadrant.
func tanInQuadrant(m Machine, angle, quadrant Word) Word {
	tangent := oddSeries(m, angle, tanFit)
	isEven := m.IEq(m.And(quadrant, m.Const(1)), m.Const(0))
	return m.Select(isEven, tangent, m.Div(float(m, -1), tangent))
}
