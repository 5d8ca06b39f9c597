package fmath

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
)

var samples = flag.Int("samples", 60_000, "random inputs for each function; try 20000000 for a dense sweep")

// A measure gives the error of got in the units of a bound.
type measure func(got float32, want, x, y float64) float64

// ulps also insists on the right NaNs, infinities and signs of zero.
func ulps(got float32, want, _, _ float64) float64 {
	wide := float64(got)
	switch {
	case math.IsNaN(want) || math.IsNaN(wide) || math.IsInf(want, 0) || want == 0:
		if same(got, float32(want)) {
			return 0
		}
		return math.Inf(1)
	case math.Signbit(wide) != math.Signbit(want):
		return math.Inf(1)
	}
	// Overflow counts as the step from the largest float to 2^128.
	saturate := func(v float64) float64 { return min(math.Abs(v), 0x1p128) }
	_, exponent := math.Frexp(want)
	return math.Ldexp(math.Abs(saturate(wide)-saturate(want)), 24-min(max(exponent, -125), 128))
}

func absolute(got float32, want, _, _ float64) float64 { return math.Abs(float64(got) - want) }

// shareOfExpLimit and shareOfLogLimit give the error as a share of what Vulkan allows.
func shareOfExpLimit(got float32, want, x, y float64) float64 {
	return ulps(got, want, x, y) / (3 + 2*math.Abs(x))
}

func shareOfLogLimit(got float32, want, x, y float64) float64 {
	if 0.5 <= x && x <= 2 {
		return absolute(got, want, x, y) / 0x1p-21
	}
	return ulps(got, want, x, y) / 3
}

func same(a, b float32) bool {
	return fromFloat(a) == fromFloat(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

// A unary function is checked over all floats, and more densely in [low, high].
// A fast one is checked only there.
type unary struct {
	name      string
	function  func(Machine, Word) Word
	reference func(float64) float64
	low, high float64
	measure   measure
	bound     float64
}

var exactFunctions = []unary{
	{"Sin", Sin, math.Sin, -20, 20, ulps, 2.5},
	{"Cos", Cos, math.Cos, -20, 20, ulps, 2.5},
	{"Tan", Tan, math.Tan, -20, 20, ulps, 3.5},
	{"Asin", Asin, math.Asin, -1, 1, ulps, 2.5},
	{"Acos", Acos, math.Acos, -1, 1, ulps, 1.5},
	{"Atan", Atan, math.Atan, -4, 4, ulps, 2.5},
	{"Sinh", Sinh, math.Sinh, -91, 91, ulps, 2},
	{"Cosh", Cosh, math.Cosh, -91, 91, ulps, 2},
	{"Tanh", Tanh, math.Tanh, -2, 2, ulps, 3},
	{"Asinh", Asinh, math.Asinh, -4, 4, ulps, 2.5},
	{"Acosh", Acosh, math.Acosh, 1, 2, ulps, 2.5},
	{"Atanh", Atanh, math.Atanh, -1, 1, ulps, 2.5},
	{"Exp", Exp, math.Exp, -106, 90, ulps, 1.1},
	{"Exp2", Exp2, math.Exp2, -153, 130, ulps, 1.1},
	{"Log", Log, math.Log, 0, 4, ulps, 1.1},
	{"Log2", Log2, math.Log2, 0, 4, ulps, 2},
}

var fastFunctions = []unary{
	{"FastExp", FastExp, math.Exp, -87.3, 88.7, shareOfExpLimit, 1},
	{"FastExp2", FastExp2, math.Exp2, -126, 127.99, shareOfExpLimit, 1},
	{"FastLog", FastLog, math.Log, 0x1p-126, math.MaxFloat32, shareOfLogLimit, 1},
	{"FastLog2", FastLog2, math.Log2, 0x1p-126, math.MaxFloat32, shareOfLogLimit, 1},
	{"FastSin", FastSin, math.Sin, -1e5, 1e5, absolute, 0x1p-11},
	{"FastCos", FastCos, math.Cos, -1e5, 1e5, absolute, 0x1p-11},
}

// specialValues are the edges of the format and of each function's ranges, with
// their neighbours, in both signs.
func specialValues() []float32 {
	var values []float32
	for _, value := range []float32{
		0, 0x1p-126, 0x1p-24, 0x1p-14, 0.25, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, 1.5, 2, 3, 10,
		math.Pi / 4, math.Pi / 2, math.Pi, 2 * math.Pi, 87.33655, 88.72284, 89.41599, 103.97208,
		126, 127, 128, 149, 150, 65504, 65520, 0x1p19, 0x1p23, 0x1p24, 0x1p32, 0x1p64,
		16367173 * 0x1p72, // very near a multiple of π/2
		math.MaxFloat32, Word(infinityBits).float(), Word(nanBits).float(), Word(0x7fffffff).float(),
	} {
		for step := range Word(5) {
			bits := (fromFloat(value) + step - 2) & (signBit - 1)
			values = append(values, bits.float(), (bits | signBit).float())
		}
	}
	return values
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func anyFloat(random *rand.Rand) float32 { return math.Float32frombits(random.Uint32()) }

func between(random *rand.Rand, low, high float64) float32 {
	return float32(low + (high-low)*random.Float64())
}

// worst tracks the largest error seen.
type worst struct {
	err       float64
	x, y, got float32
}

func (w *worst) add(measure measure, got Word, want float64, x, y float32) {
	err := measure(got.float(), want, float64(x), float64(y))
	if err > w.err || math.IsNaN(err) {
		*w = worst{err, x, y, got.float()}
	}
}

func (w *worst) check(t *testing.T, bound float64) {
	t.Helper()
	t.Logf("worst error %.3g at (%g, %g), giving %g", w.err, w.x, w.y, w.got)
	if !(w.err <= bound) {
		t.Errorf("the bound is %g", bound)
	}
}

func (u unary) check(t *testing.T, everywhere bool) {
	var w worst
	try := func(x float32) {
		if everywhere || u.low <= float64(x) && float64(x) <= u.high {
			w.add(u.measure, u.function(Direct{}, fromFloat(x)), u.reference(float64(x)), x, 0)
		}
	}
	for _, x := range specialValues() {
		try(x)
	}
	random := newRandom()
	for range *samples / 4 {
		try(anyFloat(random))
		try(between(random, u.low, u.high))
		try(between(random, -2, 2))
		try(between(random, -0x1p20, 0x1p20))
	}
	w.check(t, u.bound)
}

func TestExactFunctions(t *testing.T) {
	for _, u := range exactFunctions {
		t.Run(u.name, func(t *testing.T) { u.check(t, true) })
	}
}

func TestFastFunctions(t *testing.T) {
	for _, u := range fastFunctions {
		t.Run(u.name, func(t *testing.T) { u.check(t, false) })
	}
}

// Reduction cancels most at the floats nearest to a multiple of π/2.
func TestNearMultiplesOfHalfPi(t *testing.T) {
	for _, u := range exactFunctions[:3] {
		t.Run(u.name, func(t *testing.T) {
			var w worst
			for n := range 400_000 {
				x := float32(float64(n) * (math.Pi / 2))
				w.add(ulps, u.function(Direct{}, fromFloat(x)), u.reference(float64(x)), x, 0)
			}
			w.check(t, u.bound)
		})
	}
}

func checkBinary(t *testing.T, function func(Machine, Word, Word) Word, reference func(a, b float64) float64,
	bound float64, draw func(*rand.Rand) (a, b float32),
) {
	var w worst
	try := func(a, b float32) {
		w.add(ulps, function(Direct{}, fromFloat(a), fromFloat(b)), reference(float64(a), float64(b)), a, b)
	}
	special := specialValues()
	for _, a := range special {
		for _, b := range special {
			try(a, b)
		}
	}
	random := newRandom()
	for range *samples {
		try(anyFloat(random), anyFloat(random))
		try(draw(random))
	}
	w.check(t, bound)
}

func TestAtan2(t *testing.T) {
	checkBinary(t, Atan2, math.Atan2, 2.5, func(random *rand.Rand) (y, x float32) {
		return between(random, -3, 3), between(random, -3, 3)
	})
}

// drawPower picks a positive base, and an exponent that puts the result in 2^[low, high].
func drawPower(random *rand.Rand, low, high float64) (x, y float32) {
	x = between(random, 0.5, 2)
	if random.IntN(3) == 0 {
		x = Word(minNormalBits + random.Uint32N(infinityBits-minNormalBits)).float()
	}
	return x, between(random, low, high) / float32(math.Log2(float64(x)))
}

func TestPow(t *testing.T) {
	checkBinary(t, Pow, math.Pow, 3, func(random *rand.Rand) (x, y float32) {
		x, y = drawPower(random, -153, 131)
		if random.IntN(8) == 0 {
			return -x, float32(math.Round(float64(y)))
		}
		return x, y
	})
}

func TestFastPow(t *testing.T) {
	// The limit is that of exp2, plus those of log2 and the product as exp2 magnifies them.
	shareOfLimit := func(got float32, want, x, y float64) float64 {
		product := math.Abs(y * math.Log2(x))
		limit := (3+2*product)*0x1p-23 + math.Ln2*(max(math.Abs(y)*0x1p-21, product*3*0x1p-23)+product*0x1p-24)
		return math.Abs(float64(got)/want-1) / limit
	}
	var w worst
	random := newRandom()
	for range *samples {
		if x, y := drawPower(random, -125, 127); x != 1 {
			w.add(shareOfLimit, FastPow(Direct{}, fromFloat(x), fromFloat(y)), math.Pow(float64(x), float64(y)), x, y)
		}
	}
	w.check(t, 1)
}
