// Inverse trigonometric functions: fold the argument into a short interval by a
// symmetry, evaluate one polynomial, and unfold.

package fmath

import "math"

// Asin returns the arcsine of x, or a NaN outside [-1, 1].
func Asin(m Machine, x Word) Word {
	angle, isFolded := foldedAsin(m, x)
	unfolded := m.Fma(angle, float(m, -2), float(m, math.Pi/2))
	return withSignOf(m, m.Select(isFolded, unfolded, angle), x)
}

// Acos returns the arccosine of x, or a NaN outside [-1, 1].
func Acos(m Machine, x Word) Word {
	angle, isFolded := foldedAsin(m, x)
	angle = withSignOf(m, angle, x)
	piIfNegative := m.And(m.AShr(x, m.Const(31)), float(m, math.Pi))
	return m.Select(isFolded, m.Fma(angle, float(m, 2), piIfNegative), m.Sub(float(m, math.Pi/2), angle))
}

// foldedAsin returns asin|x| up to |x| = ½. Beyond, it returns
// asin √((1-|x|)/2), which is half of acos|x|.
func foldedAsin(m Machine, x Word) (angle, isFolded Word) {
	magnitude, half := m.Abs(x), float(m, 0.5)
	folded := m.Fma(m.Neg(magnitude), half, half)
	// The two forms of the argument cross at ½, so the lesser is the right one.
	sine := m.Min(m.Sqrt(folded), magnitude)
	square := m.Min(folded, m.Mul(x, x))
	return m.Fma(m.Mul(sine, square), horner(m, square, asinFit), sine), m.Less(half, magnitude)
}

// Atan returns the arctangent of x.
func Atan(m Machine, x Word) Word {
	magnitude, one := m.Abs(x), float(m, 1)
	ratio := m.Min(magnitude, m.Div(one, magnitude))
	return withSignOf(m, atanInQuadrant(m, ratio, m.Less(one, magnitude)), x)
}

// Atan2 returns the angle of the point (x, y), in [-π, π].
func Atan2(m Machine, y, x Word) Word {
	width, height := m.Abs(x), m.Abs(y)
	// The order of operands carries a NaN in either one to the quotient.
	ratio := m.Div(m.Min(height, width), m.Max(width, height))
	// 0/0 counts as 0, and ∞/∞ as 1.
	diagonal := m.Min(m.IntToFloat(width), float(m, 1))
	ratio = m.Select(m.Eq(width, height), diagonal, ratio)
	angle := atanInQuadrant(m, ratio, m.Less(width, height))
	angle = m.Select(m.SLess(x, m.Const(0)), m.Sub(float(m, math.Pi), angle), angle)
	return withSignOf(m, angle, y)
}

// atanInQuadrant returns the arctangent of a ratio in [0, 1], or of its reciprocal if isSteep.
func atanInQuadrant(m Machine, ratio, isSteep Word) Word {
	angle := oddSeries(m, ratio, atanFit)
	return m.Select(isSteep, m.Sub(float(m, math.Pi/2), angle), angle)
}
