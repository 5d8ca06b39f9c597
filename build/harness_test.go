package build_test

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
	"github.com/weft/weft/internal/cpu"
)

type (
	integer interface {
		int8 | int16 | int32 | uint8 | uint16 | uint32 | int64 | uint64
	}
	number interface{ integer | float32 | float64 }
	scalar interface{ number | bool }
)

func typeOf[T scalar]() build.Type {
	t := build.Bool
	for t.String() != reflect.TypeFor[T]().Name() {
		t++
	}
	return t
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

// onEachDevice finishes and compiles the kernel, and calls test with each device's version.
func onEachDevice(t *testing.T, b *build.Builder, test func(k *weft.Kernel)) {
	t.Helper()
	module, err := b.Module()
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range []weft.Device{weft.Interpreter, weft.CPU} {
		k, err := module.Compile(weft.Options{Device: device})
		if err != nil {
			t.Fatalf("%v: %v", device, err)
		}
		if why := k.Fallback(); why != nil && cpu.Supported() == nil {
			t.Fatal(why)
		}
		test(k)
		k.Close()
	}
}

func run(t *testing.T, k *weft.Kernel, invocations int, args ...weft.Arg) {
	t.Helper()
	if err := k.Run(t.Context(), weft.Launch{Size: []int{invocations}}, args...); err != nil {
		t.Fatalf("%v: %v", k.Device(), err)
	}
}

// same tells the zeros apart, and takes one NaN for another.
func same[T scalar](x, y T) bool { return fmt.Sprint(x) == fmt.Sprint(y) }

// samples returns the values at which operations on T tend to go wrong.
func samples[T number]() []T {
	var list []T
	if isFloat[T]() {
		for _, x := range []float64{0, 1, 0.5, 2.5, 0.1, 7, 200.75, 1e-40, 3e38, math.Inf(1), math.NaN()} {
			list = append(list, T(x), T(-x))
		}
		return list
	}
	for _, x := range []int64{0, 1, 2, 7, 8, 15, 16, 31, 32, 40, 127, 128, 256, 32767, 32768, 1<<31 - 1, 1 << 31, 1<<32 + 1, math.MaxInt64, math.MinInt64} {
		list = append(list, T(x), T(-x))
	}
	return list
}

// nextLine returns the file and line below its call.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}
