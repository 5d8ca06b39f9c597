package vulkanize_test

// Kernels that need optional features, through the stored format and then on a driver.

import (
	"context"
	"flag"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gofront"
	language "github.com/weft/weft/internal/gofront/testdata/kernels"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/vulkan"
)

var languageKernels = sync.OnceValues(func() (*gofront.Program, error) {
	source, err := gofront.FromDir(context.Background(), "../gofront/testdata/kernels")
	if err != nil {
		return nil, err
	}
	return gofront.Compile(source)
})

func storedKernel(t *testing.T, name string) *gokernel.Module {
	t.Helper()
	program, err := languageKernels()
	if err != nil {
		t.Fatal(err)
	}
	return throughStorage(t, program.Module, name)
}

func runOn(t *testing.T, device weft.Device, m *gokernel.Module, args []any) []any {
	t.Helper()
	k, err := gokernel.Wrap(m).(*weft.Module).Compile(weft.Options{Device: device})
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	if err := k.Run(t.Context(), weft.Launch{Size: []int{64}}, weft.Args(args...)); err != nil {
		t.Fatal(err)
	}
	return args
}

var featureKernels = map[string]any{
	"WideIntegers": language.WideIntegers, "WideConversions": language.WideConversions, "Doubles": language.Doubles,
	"Exponents": language.Exponents, "WideBits": language.WideBits, "WideMemory": language.WideMemory, "Packing": language.Packing,
	"WideAtomics": language.WideAtomics, "Scans": language.Scans, "Shuffles": language.Shuffles,
}

// The front end's tests hold the interpreter to Go's compiler.
func TestFeaturesAreDefined(t *testing.T) {
	for name, kernel := range featureKernels {
		t.Run(name, func(t *testing.T) {
			m := storedKernel(t, name)
			s, got := build(t, m, name, false), randomArguments(kernel)
			s.validate(t)
			s.mustRun(t, runStrictly, [3]uint32{64, 1, 1}, got)
			if want := runOn(t, weft.Interpreter, m, randomArguments(kernel)); !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, cmpopts.EquateNaNs()) {
				t.Errorf("-kernel +SPIR-V:\n%.2000s", cmp.Diff(want, got, cmpopts.EquateNaNs()))
			}
		})
	}
}

var allOnDriver = flag.Bool("driver", false, "run all kernels that need features on the driver, which takes seconds to compile each")

func TestFeaturesOnADriver(t *testing.T) {
	device := vulkantest.OpenWith(t, vulkan.Options{SubgroupSize: 8})
	kernels := map[string]any{"WideAtomics": language.WideAtomics}
	if *allOnDriver { // but for those in which a driver may flush denormals, or keep more digits
		kernels = maps.Clone(featureKernels)
		kernels["Layers"] = language.Layers
		delete(kernels, "Exponents")
		delete(kernels, "WideConversions")
	}
	for name, kernel := range kernels {
		t.Run(name, func(t *testing.T) {
			m := storedKernel(t, name)
			want, got := runOn(t, weft.Interpreter, m, randomArguments(kernel)), runOn(t, device, m, randomArguments(kernel))
			if !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, cmpopts.EquateNaNs()) {
				t.Errorf("-interpreter +driver:\n%.2000s", cmp.Diff(want, got, cmpopts.EquateNaNs()))
			}
		})
	}
	m, out := storedKernel(t, "Diverging"), make([]uint32, 64*16)
	build(t, m, "Diverging", false).validate(t)
	runOn(t, device, m, []any{out})
	for i := range 64 {
		if got, want := [16]uint32(out[16*i:]), language.DivergingResult(i%8); got != want {
			t.Fatalf("invocation %d: got %x, want %x", i, got, want)
		}
	}
}

func TestOnlyWhatIsUsedIsAskedFor(t *testing.T) {
	for name, want := range map[string][]spv.Capability{
		"Math": nil, "Bits": nil, "Packing": nil, "WideIntegers": {spv.CapabilityInt64}, "Doubles": {spv.CapabilityFloat64, spv.CapabilityInt64},
	} {
		if got := slices.Sorted(slices.Values(build(t, storedKernel(t, name), name, false).code(t).Capabilities))[1:]; !slices.Equal(got, want) {
			t.Errorf("%s needs %v, want %v", name, got, want)
		}
	}
}
