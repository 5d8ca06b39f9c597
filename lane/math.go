package lane

// The float32 functions that are single operations of the compiler.

import (
	"math"

	"github.com/weft/weft/internal/fmath"
)

// Abs returns x without its sign.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Floor rounds x down to a whole number.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil rounds x up to a whole number.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc rounds x toward zero to a whole number.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// RoundToEven rounds x to the nearest whole number, and a half to the even one.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Sqrt returns the square root of x, correctly rounded.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// FMA returns x*y+z, rounded once.
func FMA(x, y, z float32) float32 { return fmath.FMA32(x, y, z) }

// FMin returns y if y < x, and otherwise x, as GLSL's min does. It is cheaper than
// Go's min, which also returns a NaN that is in y and puts -0 below 0.
func FMin(x, y float32) float32 {
	if y < x {
		return y
	}
	return x
}

// FMax returns y if x < y, and otherwise x, as GLSL's max does. It is cheaper than
// Go's max, which also returns a NaN that is in y and puts 0 above -0.
func FMax(x, y float32) float32 {
	if x < y {
		return y
	}
	return x
}

// Sin returns the sine of x radians, within 2.5 ulps.
func Sin(x float32) float32 { return fromWord(fmath.Sin(fmath.Direct{}, toWord(x))) }

// Cos returns the cosine of x radians, within 2.5 ulps.
func Cos(x float32) float32 { return fromWord(fmath.Cos(fmath.Direct{}, toWord(x))) }

// Tan returns the tangent of x radians, within 3.5 ulps.
func Tan(x float32) float32 { return fromWord(fmath.Tan(fmath.Direct{}, toWord(x))) }

// Asin returns the arcsine of x, within 2.5 ulps.
func Asin(x float32) float32 { return fromWord(fmath.Asin(fmath.Direct{}, toWord(x))) }

// Acos returns the arccosine of x, within 1.5 ulps.
func Acos(x float32) float32 { return fromWord(fmath.Acos(fmath.Direct{}, toWord(x))) }

// Atan returns the arctangent of x, within 2.5 ulps.
func Atan(x float32) float32 { return fromWord(fmath.Atan(fmath.Direct{}, toWord(x))) }

// Atan2 returns the angle of the point (x, y), from -π to π, within 2.5 ulps.
func Atan2(y, x float32) float32 { return fromWord(fmath.Atan2(fmath.Direct{}, toWord(y), toWord(x))) }

// Sinh returns the hyperbolic sine of x, within 2 ulps.
func Sinh(x float32) float32 { return fromWord(fmath.Sinh(fmath.Direct{}, toWord(x))) }

// Cosh returns the hyperbolic cosine of x, within 2 ulps.
func Cosh(x float32) float32 { return fromWord(fmath.Cosh(fmath.Direct{}, toWord(x))) }

// Tanh returns the hyperbolic tangent of x, within 3 ulps.
func Tanh(x float32) float32 { return fromWord(fmath.Tanh(fmath.Direct{}, toWord(x))) }

// Asinh returns the inverse hyperbolic sine of x, within 2.5 ulps.
func Asinh(x float32) float32 { return fromWord(fmath.Asinh(fmath.Direct{}, toWord(x))) }

// Acosh returns the inverse hyperbolic cosine of x, within 2.5 ulps.
func Acosh(x float32) float32 { return fromWord(fmath.Acosh(fmath.Direct{}, toWord(x))) }

// Atanh returns the inverse hyperbolic tangent of x, within 2.5 ulps.
func Atanh(x float32) float32 { return fromWord(fmath.Atanh(fmath.Direct{}, toWord(x))) }

// Exp returns e to the power x, within 1.1 ulps.
func Exp(x float32) float32 { return fmath.Exp32(x) }

// Exp2 returns 2 to the power x, within 1.1 ulps.
func Exp2(x float32) float32 { return fmath.Exp2Of32(x) }

// Log returns the natural logarithm of x, within 1.1 ulps.
func Log(x float32) float32 { return fmath.Log32(x) }

// Log2 returns the base 2 logarithm of x, within 2 ulps.
func Log2(x float32) float32 { return fmath.Log2Of32(x) }

// Pow returns x to the power y, within 3 ulps.
func Pow(x, y float32) float32 { return fromWord(fmath.Pow(fmath.Direct{}, toWord(x), toWord(y))) }

func toHalf(x float32) uint32      { return uint32(fmath.ToHalf(fmath.Direct{}, toWord(x))) }
func fromHalf(bits uint32) float32 { return fmath.HalfToFloat32(uint16(bits)) }

func toWord(x float32) fmath.Word   { return fmath.Word(math.Float32bits(x)) }
func fromWord(w fmath.Word) float32 { return math.Float32frombits(uint32(w)) }
