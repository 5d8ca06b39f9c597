package lane

// GLSL's small functions, each by the formula that the compiler uses for GLSL.

// Clamp returns the number from low to high that is nearest to x. A NaN in x stays.
func Clamp[T ~int | ~uint | sizedInteger | ~float32 | ~float64](x, low, high T) T {
	if x < low {
		x = low
	}
	if high < x {
		x = high
	}
	return x
}

// Mix goes from a, where t is 0, to b, where t is 1.
func Mix(a, b, t float32) float32 { return float32(a*(1-t)) + float32(b*t) }

// Step returns 0 if x is below edge, and otherwise 1.
func Step(edge, x float32) float32 {
	if x < edge {
		return 0
	}
	return 1
}

// SmoothStep rises from 0, where x is low, to 1, where x is high, and is flat at both ends.
func SmoothStep(low, high, x float32) float32 {
	t := FMin(FMax((x-low)/(high-low), 0), 1)
	return float32(float32(t*t) * (3 - float32(2*t)))
}

// Fract returns x - Floor(x).
func Fract(x float32) float32 { return x - Floor(x) }

// Mod returns x - y*Floor(x/y), as GLSL's mod does. It has the sign of y, where
// the result of math.Mod has the sign of x.
func Mod(x, y float32) float32 { return x - float32(y*Floor(x/y)) }

// Sign returns 1 for a positive x and -1 for a negative one. A zero or a NaN stays.
func Sign(x float32) float32 {
	if x > 0 {
		return 1
	}
	if x < 0 {
		return -1
	}
	return x
}

// InverseSqrt returns 1 / Sqrt(x).
func InverseSqrt(x float32) float32 { return 1 / Sqrt(x) }

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of either sign.
func IsInf(x float32) bool { return Abs(x) > 0x1.fffffep127 }
