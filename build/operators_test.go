package build_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
	"github.com/weft/weft/lane"
)

type binaryMethod = func(b *build.Builder, x, y build.Value) build.Value

// binary compares an operation with Go's on every pair of an x and a y.
func binary[X, Y, R scalar](t *testing.T, name string, xs []X, ys []Y, method binaryMethod, want func(X, Y) R) {
	t.Helper()
	b := build.New("binary")
	x, y := b.Load(b.Input("x", typeOf[X]()), b.GlobalID(0)), b.Load(b.Input("y", typeOf[Y]()), b.GlobalID(1))
	out := b.Output("out", typeOf[R]())
	b.Store(out, b.Add(b.Mul(b.GlobalID(1), b.Const(build.Int32, float64(len(xs)))), b.GlobalID(0)), method(b, x, y))
	onEachDevice(t, b, func(k *weft.Kernel) {
		got := make([]R, len(xs)*len(ys))
		if err := k.Run(t.Context(), weft.Launch{Size: []int{len(xs), len(ys)}}, weft.Bind("x", xs), weft.Bind("y", ys), weft.Bind("out", got)); err != nil {
			t.Fatalf("%v: %s: %v", k.Device(), name, err)
		}
		for i, result := range got {
			if x, y := xs[i%len(xs)], ys[i/len(xs)]; !same(result, want(x, y)) {
				t.Errorf("%v: %s of %T(%v) and %T(%v) is %T(%v), want %v", k.Device(), name, x, x, y, y, result, result, want(x, y))
				return
			}
		}
	})
}

func unary[X, R scalar](t *testing.T, name string, xs []X, method func(*build.Builder, build.Value) build.Value, want func(X) R) {
	t.Helper()
	binary(t, name, xs, []int32{0}, func(b *build.Builder, x, _ build.Value) build.Value { return method(b, x) }, func(x X, _ int32) R { return want(x) })
}

func TestOperators(t *testing.T) {
	t.Run("int8", testIntegers[int8])
	t.Run("int16", testIntegers[int16])
	t.Run("int32", testIntegers[int32])
	t.Run("uint8", testIntegers[uint8])
	t.Run("uint16", testIntegers[uint16])
	t.Run("uint32", testIntegers[uint32])
	t.Run("int64", testIntegers[int64])
	t.Run("uint64", testIntegers[uint64])
	t.Run("float64", testNumbers[float64])
	t.Run("float32", func(t *testing.T) {
		all := samples[float32]()
		testNumbers[float32](t)
		binary(t, "Div", all, all, (*build.Builder).Div, func(x, y float32) float32 { return x / y })
		unary(t, "Bitcast", all, func(b *build.Builder, x build.Value) build.Value { return b.Bitcast(build.Uint32, x) }, math.Float32bits)
	})
	t.Run("bool", func(t *testing.T) {
		both := []bool{false, true}
		binary(t, "And", both, both, (*build.Builder).And, func(x, y bool) bool { return x && y })
		binary(t, "Or", both, both, (*build.Builder).Or, func(x, y bool) bool { return x || y })
		binary(t, "Xor", both, both, (*build.Builder).Xor, func(x, y bool) bool { return x != y })
		binary(t, "Eq", both, both, (*build.Builder).Eq, func(x, y bool) bool { return x == y })
		binary(t, "Ne", both, both, (*build.Builder).Ne, func(x, y bool) bool { return x != y })
		unary(t, "Not", both, (*build.Builder).Not, func(x bool) bool { return !x })
	})
}

func testNumbers[T number](t *testing.T) {
	all := samples[T]()
	binary(t, "Add", all, all, (*build.Builder).Add, func(x, y T) T { return x + y })
	binary(t, "Sub", all, all, (*build.Builder).Sub, func(x, y T) T { return x - y })
	binary(t, "Mul", all, all, (*build.Builder).Mul, func(x, y T) T { return x * y })
	binary(t, "Min", all, all, (*build.Builder).Min, func(x, y T) T { return min(x, y) })
	binary(t, "Max", all, all, (*build.Builder).Max, func(x, y T) T { return max(x, y) })
	binary(t, "Eq", all, all, (*build.Builder).Eq, func(x, y T) bool { return x == y })
	binary(t, "Ne", all, all, (*build.Builder).Ne, func(x, y T) bool { return x != y })
	binary(t, "Lt", all, all, (*build.Builder).Lt, func(x, y T) bool { return x < y })
	binary(t, "Le", all, all, (*build.Builder).Le, func(x, y T) bool { return x <= y })
	binary(t, "Gt", all, all, (*build.Builder).Gt, func(x, y T) bool { return x > y })
	binary(t, "Ge", all, all, (*build.Builder).Ge, func(x, y T) bool { return x >= y })
	unary(t, "Neg", all, (*build.Builder).Neg, func(x T) T { return -x })
	binary(t, "x*y+x < y", all, all, func(b *build.Builder, x, y build.Value) build.Value { return b.Lt(b.Add(b.Mul(x, y), x), y) },
		func(x, y T) bool { return T(x*y)+x < y }) //nolint:unconvert // it keeps Go from fusing
	binary(t, "Clamp", all, all, func(b *build.Builder, x, y build.Value) build.Value {
		return b.Call("Clamp", x, y, b.Const(x.Type(), 100))
	},
		func(x, y T) T { return lane.Clamp(x, y, 100) })
	binary(t, "Select", all, []bool{false, true}, func(b *build.Builder, x, y build.Value) build.Value { return b.Select(y, x, b.Const(x.Type(), 3)) },
		func(x T, y bool) T { return map[bool]T{true: x, false: 3}[y] })
	testConversion[T, int8](t)
	testConversion[T, int16](t)
	testConversion[T, int32](t)
	testConversion[T, uint8](t)
	testConversion[T, uint16](t)
	testConversion[T, uint32](t)
	testConversion[T, float32](t)
	testConversion[T, float64](t)
	if !isFloat[T]() {
		testConversion[T, int64](t)
	}
}

func testIntegers[T integer](t *testing.T) {
	all := samples[T]()
	divisors := slices.DeleteFunc(samples[T](), func(x T) bool { return x == 0 })
	testNumbers[T](t)
	binary(t, "Div", all, divisors, (*build.Builder).Div, func(x, y T) T { return x / y })
	binary(t, "Rem", all, divisors, (*build.Builder).Rem, func(x, y T) T { return x % y })
	binary(t, "And", all, all, (*build.Builder).And, func(x, y T) T { return x & y })
	binary(t, "Or", all, all, (*build.Builder).Or, func(x, y T) T { return x | y })
	binary(t, "Xor", all, all, (*build.Builder).Xor, func(x, y T) T { return x ^ y })
	unary(t, "Not", all, (*build.Builder).Not, func(x T) T { return ^x })
	testShifts[T, int8](t)
	testShifts[T, uint32](t)
	testShifts[T, int64](t)
}

func testShifts[T, Count integer](t *testing.T) {
	counts := slices.DeleteFunc(samples[Count](), func(n Count) bool { return n < 0 })
	binary(t, "Shl", samples[T](), counts, (*build.Builder).Shl, func(x T, n Count) T { return x << n })
	binary(t, "Shr", samples[T](), counts, (*build.Builder).Shr, func(x T, n Count) T { return x >> n })
}

var limits = map[build.Type][2]float64{
	build.Int8: {math.MinInt8, math.MaxInt8}, build.Int16: {math.MinInt16, math.MaxInt16}, build.Int32: {math.MinInt32, math.MaxInt32},
	build.Uint8: {0, math.MaxUint8}, build.Uint16: {0, math.MaxUint16}, build.Uint32: {0, math.MaxUint32},
}

func testConversion[From, To number](t *testing.T) {
	limit, toInteger := limits[typeOf[To]()]
	unary(t, "Convert", samples[From](), func(b *build.Builder, x build.Value) build.Value { return b.Convert(typeOf[To](), x) }, func(x From) To {
		switch {
		case !isFloat[From]() || !toInteger:
			return To(x)
		case math.IsNaN(float64(x)):
			return 0
		}
		return To(min(max(float64(x), limit[0]), limit[1]))
	})
}

func TestConstantsReachTheEndsOfTheirTypes(t *testing.T) {
	for typ, limit := range limits {
		for _, x := range limit {
			unary(t, "Const", []int32{0}, func(b *build.Builder, _ build.Value) build.Value { return b.Convert(build.Float32, b.Const(typ, x)) },
				func(int32) float32 { return float32(x) })
		}
		for _, x := range []float64{limit[0] - 1, limit[1] + 1, 0.5, math.NaN(), math.Inf(1)} {
			if b := build.New("k"); b.Const(typ, x).Type() != 0 || b.Err() == nil {
				t.Errorf("%v was taken as a constant of type %v", x, typ)
			}
		}
	}
}

func TestWideConstantsAndCalls(t *testing.T) {
	unary(t, "ConstBits", []uint64{0}, func(b *build.Builder, _ build.Value) build.Value {
		return b.Add(b.ConstBits(build.Uint64, 1<<53+1), b.Const(build.Uint64, 0x1.8p63))
	}, func(uint64) uint64 { return 1<<53 + 1 + 3<<62 })
	unary(t, "Sqrt", samples[float64](), func(b *build.Builder, x build.Value) build.Value { return b.Call("Sqrt", x) }, math.Sqrt)
	for name, misuse := range map[string]func(b *build.Builder){
		"2^63": func(b *build.Builder) { b.Const(build.Int64, 1<<63) },
		"2^64": func(b *build.Builder) { b.Const(build.Uint64, 1<<64) },
		"Sin":  func(b *build.Builder) { b.Call("Sin", b.Const(build.Float64, 1)) },
		"Bool": func(b *build.Builder) { b.ConstBits(build.Bool, 1) },
	} {
		b := build.New("k")
		if misuse(b); b.Err() == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

func TestCallsMatchPackageLane(t *testing.T) {
	all := samples[float32]()
	one := func(name string) func(*build.Builder, build.Value) build.Value {
		return func(b *build.Builder, x build.Value) build.Value { return b.Call(name, x) }
	}
	for name, f := range map[string]func(float32) float32{
		"Abs": lane.Abs, "Sign": lane.Sign, "Floor": lane.Floor, "Ceil": lane.Ceil, "Trunc": lane.Trunc, "RoundToEven": lane.RoundToEven,
		"Fract": lane.Fract, "Sqrt": lane.Sqrt, "InverseSqrt": lane.InverseSqrt, "Exp": lane.Exp, "Exp2": lane.Exp2, "Log": lane.Log, "Log2": lane.Log2,
		"Sin": lane.Sin, "Cos": lane.Cos, "Tan": lane.Tan, "Asin": lane.Asin, "Acos": lane.Acos, "Atan": lane.Atan,
		"Sinh": lane.Sinh, "Cosh": lane.Cosh, "Tanh": lane.Tanh, "Asinh": lane.Asinh, "Acosh": lane.Acosh, "Atanh": lane.Atanh,
	} {
		unary(t, name, all, one(name), f)
	}
	unary(t, "IsNaN", all, one("IsNaN"), lane.IsNaN)
	unary(t, "IsInf", all, one("IsInf"), lane.IsInf)
	for name, f := range map[string]func(x, y float32) float32{
		"Pow": lane.Pow, "Atan2": lane.Atan2, "Mod": lane.Mod, "Step": lane.Step, "FMin": lane.FMin, "FMax": lane.FMax,
	} {
		binary(t, name, all, all, func(b *build.Builder, x, y build.Value) build.Value { return b.Call(name, x, y) }, f)
	}
	for name, f := range map[string]func(x, y, z float32) float32{"FMA": lane.FMA, "Mix": lane.Mix, "SmoothStep": lane.SmoothStep} {
		binary(t, name, all, all, func(b *build.Builder, x, y build.Value) build.Value {
			return b.Call(name, x, y, b.Const(build.Float32, 0.3))
		},
			func(x, y float32) float32 { return f(x, y, 0.3) })
	}
}
