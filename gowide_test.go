package weft_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/lane"
)

func compileWide(t *testing.T, device weft.Device, kernel string) *weft.Kernel {
	t.Helper()
	module, err := gosource.Load("k.go", []byte("package k\nimport \"github.com/weft/weft/lane\"\n//weft:kernel\n"+kernel))
	if err != nil {
		t.Fatal(err)
	}
	k, err := module.Compile(weft.Options{Device: device})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { k.Close() })
	return k
}

func TestWideUniformsAreNumbers(t *testing.T) {
	k := compileWide(t, weft.CPU, `func K(t lane.Thread, other struct{ Bits uint16 }, h lane.Float16, big uint64, x float64, out []float64) {
		out[0], out[1], out[2], out[3] = float64(other.Bits), float64(h.Float32()), float64(big%1000), x
	}`)
	type flags struct{ Bits uint16 }
	out, one := make([]float64, 4), weft.Launch{Size: []int{1}}
	for i, args := range [][]weft.Arg{
		{weft.Args(flags{3}, lane.F16(2), uint64(math.MaxUint64), 0.1, out)},
		{weft.Args(flags{3}, 2, uint64(math.MaxUint64), 0.1, out)},
		{weft.Set("other.Bits", 3), weft.Set("h", 2), weft.Set("big", uint64(math.MaxUint64)), weft.Set("x", 0.1), weft.Bind("out", out)},
	} {
		clear(out)
		if err := k.Run(t.Context(), one, args...); err != nil || !slices.Equal(out, []float64{3, 2, 615, 0.1}) {
			t.Errorf("way %d: %v, %v", i, out, err)
		}
	}
	if err := k.Run(t.Context(), one, weft.Args(flags{3}, flags{2}, 1, 0.1, out)); err == nil || !strings.Contains(err.Error(), "is not Float16") {
		t.Errorf("another struct for a Float16: %v", err)
	}
}

func TestArraysOfSlices(t *testing.T) {
	for _, device := range []weft.Device{weft.Interpreter, weft.CPU} {
		k := compileWide(t, device, `func K(t lane.Thread, in [3][]int32, step int32, out [2][]int32) {
			i := t.Global.X
			out[i%2][i/2] = in[i%3][i/3] + step*int32(len(in[i%3]))
		}`)
		in, out := [3][]int32{{1, 4}, {2, 5, 0}, {3, 6}}, [2][]int32{make([]int32, 4), make([]int32, 3)}
		for i, args := range [][]weft.Arg{
			{weft.Args(in, 10, out)},
			{weft.Args(in[:], 10, out[:])},
			{
				weft.Bind("in[0]", in[0]), weft.Bind("in[1]", in[1]), weft.Bind("in[2]", in[2]),
				weft.Set("step", 10), weft.Bind(3, out[0]), weft.Bind(4, out[1]),
			},
		} {
			clear(out[0])
			clear(out[1])
			err := k.Run(t.Context(), weft.Launch{Size: []int{6}}, args...)
			if err != nil || !slices.Equal(slices.Concat(out[:]...), []int32{21, 23, 35, 0, 32, 24, 26}) {
				t.Errorf("%v, way %d: %v, %v", device, i, out, err)
			}
		}
		for want, arg := range map[string]weft.Arg{"index 2 is out of range for length 2": weft.Args(in, 1, out), "an array of 3 slices": weft.Args(out, 1, out)} {
			if err := k.Run(t.Context(), weft.Launch{Size: []int{7}}, arg); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: got %v, want %q", device, err, want)
			}
		}
	}
}
