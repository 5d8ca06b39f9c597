// The commonest functions once more, for callers that have a float32 in hand. They take
// the steps of the definitions without a Machine between, and a test holds them to the same bits.

package fmath

import "math"

// fused is FMA32. Rounding twice is harmless unless the first lands on a tie of the second, or that is to a denormal.
func fused(a, b, c float32) float32 {
	const dropped, minNormal = 1<<29 - 1, (1023 - 126) << 52
	sum := float64(a)*float64(b) + float64(c)
	if bits := math.Float64bits(sum); bits&dropped == 1<<28 || bits&^(1<<63) < minNormal {
		return FMA32(a, b, c)
	}
	return float32(sum)
}

func polynomial(x float32, coefficients []float32) float32 {
	last := len(coefficients) - 1
	sum := coefficients[last]
	for i := last - 1; i >= 0; i-- {
		sum = fused(sum, x, coefficients[i])
	}
	return sum
}

func scale32(x, power float32) float32 {
	bits := math.Float32bits(power)
	x = float32(x * math.Float32frombits(bits>>1<<fractionWidth))
	return float32(x * math.Float32frombits((bits-bits>>1)<<fractionWidth))
}

// Exp32 is [Exp].
func Exp32(x float32) float32 {
	x = min(max(x, -105), 89)
	power := fused(x, math.Log2E, scaleMagic)
	n := power - scaleMagic
	rest := fused(n, -ln2Low, fused(n, -ln2High, x))
	return scale32(fused(fused(polynomial(rest, expFit), rest, 1), rest, 1), power)
}

// Exp2Of32 is [Exp2].
func Exp2Of32(x float32) float32 {
	x = min(max(x, -152), 130)
	power := x + scaleMagic
	return scale32(polynomial(x-(power-scaleMagic), exp2Fit), power)
}

// splitLog returns e and ln(1+f) for a normal, positive x of 2^e·(1+f).
func splitLog(x float32) (exponent, log float32, ordinary bool) {
	bits := math.Float32bits(x) - sqrtHalfBits
	f := math.Float32frombits(bits&fractionMask+sqrtHalfBits) - 1
	s := f / (f + 2)
	square := float32(s * s)
	log = fused(-s, fused(-square, polynomial(square, logFit), f), f)
	return float32(int32(bits) >> fractionWidth), log, x >= 0x1p-126 && x <= math.MaxFloat32
}

// Log32 is [Log].
func Log32(x float32) float32 {
	if exponent, log, ordinary := splitLog(x); ordinary {
		return fused(exponent, math.Ln2, log)
	}
	return Log(Direct{}, fromFloat(x)).float()
}

// Log2Of32 is [Log2].
func Log2Of32(x float32) float32 {
	if exponent, log, ordinary := splitLog(x); ordinary {
		return fused(log, math.Log2E, exponent)
	}
	return Log2(Direct{}, fromFloat(x)).float()
}
