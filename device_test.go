package weft_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// fakeDevice compiles and runs by calling its functions.
type fakeDevice struct {
	compile func(*ir.Module, device.Options) error
	run     func(*launch.Dispatch)
}

func (*fakeDevice) String() string            { return "fake" }
func (f *fakeDevice) Backend() device.Backend { return f }
func (*fakeDevice) SubgroupSize() int         { return 32 }
func (*fakeDevice) Close()                    {}

func (f *fakeDevice) Compile(m *ir.Module, _ *ir.EntryPoint, options device.Options) (device.Program, error) {
	if f.compile == nil {
		return f, nil
	}
	return f, f.compile(m, options)
}

func (f *fakeDevice) Run(_ context.Context, d *launch.Dispatch) error {
	f.run(d)
	return nil
}

func TestFallsBackWhenTheDeviceCanRunNothing(t *testing.T) {
	reason := errors.New("no executable memory")
	k := compile(t, fixture(t, "invert"), weft.Options{Device: &fakeDevice{compile: func(m *ir.Module, _ device.Options) error {
		*m = ir.Module{} // it is the device's to spoil
		return &device.UnavailableError{Reason: reason}
	}}})
	if k.Device() != weft.Interpreter || !errors.Is(k.Fallback(), reason) || k.SubgroupSize() != 8 {
		t.Errorf("it runs on %v with subgroups of %d, because of %v", k.Device(), k.SubgroupSize(), k.Fallback())
	}
	pixels := []uint32{0}
	if run(t, k, size(1), weft.Bind(0, pixels)); pixels[0] != 0xffffff {
		t.Errorf("got %#x", pixels)
	}
}

func TestTheDeviceIsToldTheMathMode(t *testing.T) {
	var fast []bool
	fake := &fakeDevice{compile: func(_ *ir.Module, options device.Options) error {
		fast = append(fast, options.FastMath)
		return nil
	}}
	compile(t, fixture(t, "invert"), weft.Options{Device: fake})
	k := compile(t, fixture(t, "invert"), weft.Options{Device: fake, Math: weft.Fast})
	if !slices.Equal(fast, []bool{false, true}) || k.Device() != fake || k.Fallback() != nil || k.SubgroupSize() != 32 {
		t.Errorf("got %v, on %v", fast, k.Device())
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	m := fixture(t, "invert")
	_, err := m.Compile(weft.Options{Device: &fakeDevice{compile: func(*ir.Module, device.Options) error { panic("broken") }}})
	wantError(t, err, "testdata/invert.spv: this is a bug in weft, please report it: broken, at ")
	wantError(t, err, "(device_test.go:")

	k := compile(t, m, weft.Options{Device: &fakeDevice{run: func(d *launch.Dispatch) { d.Buffers[5].Data = nil }}})
	err = k.Run(t.Context(), size(1), weft.Bind(0, []uint32{0}))
	wantError(t, err, "this is a bug in weft, please report it: runtime error: index out of range")
	wantError(t, err, "(device_test.go:")
}

func TestTakingArgumentsAllocatesNothing(t *testing.T) {
	k := compile(t, fixture(t, "saxpy"), weft.Options{Device: &fakeDevice{run: func(*launch.Dispatch) {}}})
	ctx, x, params := t.Context(), make([]float32, 1000), saxpyParams{}
	var err error
	// The least of several, since a pool may drop what it holds, and does so at random under the race detector.
	allocations := 1.0
	for range 20 {
		allocations = min(allocations, testing.AllocsPerRun(1, func() {
			err = errors.Join(err,
				k.Run(ctx, weft.Launch{Size: []int{len(x)}}, weft.Bind(0, x), weft.Bind(1, x), weft.Push(&params)),
				k.Run(ctx, weft.Launch{Size: []int{len(x)}}, weft.Bind("x", x), weft.Bind("y", x), weft.Set("n", len(x)), weft.Set("a", x[0]+1)))
		}))
	}
	if allocations > 0 || err != nil {
		t.Errorf("it allocates, or fails with %v", err)
	}
}
