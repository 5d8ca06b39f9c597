package fmath

import (
	"math"
	"math/big"
	"testing"
)

func call(function func(Machine, Word) Word, x float32) float32 {
	return function(Direct{}, fromFloat(x)).float()
}

func TestResultsWithNoError(t *testing.T) {
	expect := func(name string, x, got, want float32) {
		t.Helper()
		if !same(got, want) {
			t.Errorf("%s at %g gives %g, want %g", name, x, got, want)
		}
	}
	for name, function := range map[string]func(Machine, Word) Word{
		"Exp": Exp, "Cos": Cos, "Cosh": Cosh, "FastExp": FastExp, "FastCos": FastCos,
	} {
		expect(name, 0, call(function, 0), 1)
	}
	expect("Sin", math.Pi/2, call(Sin, math.Pi/2), 1)
	expect("Cos", math.Pi, call(Cos, math.Pi), -1)
	expect("Tanh", 20, call(Tanh, 20), 1)
	expect("Atan", 1, call(Atan, 1), math.Pi/4)
	for n := -149; n < 128; n++ {
		power := float32(math.Ldexp(1, n))
		expect("Exp2", float32(n), call(Exp2, float32(n)), power)
		expect("Log2", power, call(Log2, power), float32(n))
		expect("Pow of 2", float32(n), Pow(Direct{}, fromFloat(2), fromFloat(float32(n))).float(), power)
	}

	infinity := float32(math.Inf(1))
	for _, x := range []float32{200, 1e10, math.MaxFloat32} {
		expect("FastExp", x, call(FastExp, x), infinity)
		expect("FastExp", -x, call(FastExp, -x), 0)
	}
	for _, y := range []float32{1e-6, 0.5, 1, 64} {
		expect("FastPow of 0", y, FastPow(Direct{}, 0, fromFloat(y)).float(), 0)
	}
	expect("FastPow of 0", 0, FastPow(Direct{}, 0, 0).float(), 1)
}

// Callers take acos(sin x) and √(1-cos²x), so an error must not cross 1.
func TestSineStaysWithinOne(t *testing.T) {
	for x := float32(1.565); x < 1.62; x = (fromFloat(x) + 1).float() {
		if got := call(sinNearZero, x); got > 1 {
			t.Fatalf("the polynomial at %g gives %g", x, got)
		}
	}
}

func floatsToTry() []float32 {
	values, random := specialValues(), newRandom()
	for range *samples / 100 {
		values = append(values, anyFloat(random), Word(random.Uint32N(minNormalBits)).float())
	}
	return values
}

func TestLdexp(t *testing.T) {
	counts := []int32{math.MinInt32, math.MaxInt32, -1 << 23, 1 << 23, -512, 512}
	for n := int32(-300); n <= 300; n++ {
		counts = append(counts, n)
	}
	for _, x := range floatsToTry() {
		for _, n := range counts {
			want := float32(math.Ldexp(float64(x), int(min(max(n, -600), 600))))
			if got := Ldexp(Direct{}, fromFloat(x), Word(uint32(n))).float(); !same(got, want) {
				t.Fatalf("Ldexp(%g, %d) = %g, want %g", x, n, got, want)
			}
		}
	}
}

func TestFrexp(t *testing.T) {
	for _, x := range floatsToTry() {
		want, wantExponent := math.Frexp(float64(x))
		got, exponent := Frexp(Direct{}, fromFloat(x))
		if !same(got.float(), float32(want)) || int(int32(exponent)) != wantExponent {
			t.Fatalf("Frexp(%g) = %g, %d, want %g, %d", x, got.float(), int32(exponent), want, wantExponent)
		}
	}
}

// halfValue decodes a positive half, taking infinity for 2^16.
func halfValue(bits uint16) float64 {
	exponent, fraction := int(bits>>10), float64(bits&0x3ff)
	if exponent == 0 {
		return math.Ldexp(fraction, -24)
	}
	return math.Ldexp(1024+fraction, exponent-25)
}

func TestEveryHalf(t *testing.T) {
	for bits := range uint16(halfSignBit) {
		want := float32(halfValue(bits))
		if bits == halfInfinityBits {
			want = float32(math.Inf(1))
		} else if bits > halfInfinityBits {
			want = float32(math.NaN())
		}
		positive := FromHalf(Direct{}, 0xabcd0000|Word(bits)).float()
		if negative := HalfToFloat32(bits | halfSignBit); !same(positive, want) || !same(negative, -want) {
			t.Fatalf("±%#x decodes to %g and %g, want ±%g", bits, positive, negative, want)
		}
	}
}

func TestRoundingToHalf(t *testing.T) {
	expect := func(x float64, want uint16) {
		t.Helper()
		if Float64ToHalf(x) != want || Float64ToHalf(-x) != want|halfSignBit {
			t.Fatalf("±%g gives %#x and %#x, want ±%#x", x, Float64ToHalf(x), Float64ToHalf(-x), want)
		}
	}
	for bits := range uint16(halfInfinityBits) {
		tie := (halfValue(bits) + halfValue(bits+1)) / 2
		expect(halfValue(bits), bits)
		expect(tie, bits+bits&1)
		expect(math.Nextafter(tie, 0), bits)
		expect(math.Nextafter(tie, 1e9), bits+1)
	}
	expect(1e-300, 0)
	for _, x := range []float64{1e5, math.MaxFloat32, 1e300, math.Inf(1)} {
		expect(x, halfInfinityBits)
	}
	for _, nan := range []Word{0x7f800001, nanBits, 0xffc00000, 0xffffffff} {
		if got := ToHalf(Direct{}, nan); got != halfNaNBits {
			t.Errorf("the NaN %#x gives %#x", nan, got)
		}
	}
}

func exactFMA(a, b, c float32) float32 {
	// Where the result is not finite, float64 has no rounding to get wrong.
	if rough := math.FMA(float64(a), float64(b), float64(c)); math.IsNaN(rough) || math.IsInf(rough, 0) {
		return float32(rough)
	}
	sum := new(big.Float).SetPrec(1000).Mul(big.NewFloat(float64(a)), big.NewFloat(float64(b)))
	result, _ := sum.Add(sum, big.NewFloat(float64(c))).Float32()
	return result
}

func TestFMA32(t *testing.T) {
	if got := FMA32(4097, 4097, 0x1p-60); got != 16785410 {
		t.Errorf("FMA32(4097, 4097, 2^-60) = %f, want 16785410", got)
	}
	try := func(a, b, c float32) {
		t.Helper()
		if got, want := FMA32(a, b, c), exactFMA(a, b, c); !same(got, want) {
			t.Fatalf("FMA32(%x, %x, %x) = %x, want %x", a, b, c, got, want)
		}
	}
	random, special := newRandom(), specialValues()
	pick := func() float32 { return special[random.IntN(len(special))] }
	odd := func() float32 { return float32(4097 + 2*random.IntN(800)) }
	for range *samples / 2 {
		a, b := anyFloat(random), anyFloat(random)
		try(a, b, anyFloat(random))
		try(a, b, -float32(a*b))
		try(pick(), pick(), pick())
		// A product of 25 bits is a tie, which the least addend breaks.
		try(odd(), odd(), anyFloat(random))
		// A product a hair short of half a denormal.
		try(0x1.000002p-75, 0x1.fffffcp-76, Word(random.Uint32()&(signBit|fractionMask)).float())
	}
}
