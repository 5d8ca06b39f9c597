package weft_test

// The modules in testdata are committed beside their sources, so that most
// tests need no glslang.
//
//go:generate glslang -V --quiet --target-env vulkan1.1 -o testdata/invert.spv testdata/invert.comp
//go:generate glslang -V --quiet --target-env vulkan1.1 -o testdata/move.spv testdata/move.comp
//go:generate glslang -V --quiet --target-env vulkan1.1 -o testdata/saxpy.spv testdata/saxpy.comp
//go:generate glslang -V --quiet --target-env vulkan1.1 -o testdata/spin.spv testdata/spin.comp

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

var publicFields = cmpopts.IgnoreUnexported(weft.Type{})

func fixture(t testing.TB, name string) *weft.Module {
	t.Helper()
	m, err := weft.LoadFile("testdata/" + name + ".spv")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func load(t testing.TB, binary []byte) *weft.Module {
	t.Helper()
	m, err := weft.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func glsl(t testing.TB, source string) *weft.Module {
	t.Helper()
	return load(t, spirvtest.GLSL(t, "#version 450\n"+source))
}

func compile(t testing.TB, m *weft.Module, options weft.Options) *weft.Kernel {
	t.Helper()
	k, err := m.Compile(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}

func run(t testing.TB, k *weft.Kernel, launch weft.Launch, args ...weft.Arg) {
	t.Helper()
	if err := k.Run(t.Context(), launch, args...); err != nil {
		t.Fatal(err)
	}
}

func onEachDevice(t *testing.T, test func(t *testing.T, device weft.Device)) {
	for _, device := range []weft.Device{weft.CPU, weft.Interpreter} {
		t.Run(device.String(), func(t *testing.T) { test(t, device) })
	}
}

func size(counts ...int) weft.Launch   { return weft.Launch{Size: counts} }
func groups(counts ...int) weft.Launch { return weft.Launch{Groups: counts} }

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %q, want one line with %q", err, want)
	}
}

func TestFixturesMatchTheirSources(t *testing.T) {
	for name, args := range map[string]func(data []float32) []weft.Arg{
		"invert": func(data []float32) []weft.Arg { return []weft.Arg{weft.Bind(0, data)} },
		"spin":   func(data []float32) []weft.Arg { return []weft.Arg{weft.Bind(0, data)} },
		"saxpy": func(data []float32) []weft.Arg {
			return []weft.Arg{weft.Bind(0, data[16:]), weft.Bind(1, data), weft.Set("n", 3), weft.Set("a", 3)}
		},
		"move": func(data []float32) []weft.Arg {
			return []weft.Arg{weft.Bind(2, data).InSet(1), weft.Bind(0, data[:5]), weft.Set("first", 1)}
		},
	} {
		source, err := os.ReadFile("testdata/" + name + ".comp")
		if err != nil {
			t.Fatal(err)
		}
		var entries [2]weft.EntryPoint
		var results [2][]float32
		for i, m := range []*weft.Module{fixture(t, name), load(t, spirvtest.GLSL(t, string(source)))} {
			for n := range 32 {
				results[i] = append(results[i], float32(n))
			}
			k := compile(t, m, weft.Options{Device: weft.Interpreter})
			run(t, k, groups(1), args(results[i])...)
			entries[i] = k.EntryPoint()
		}
		if !cmp.Equal(entries[0], entries[1], publicFields) || !slices.Equal(results[0], results[1]) {
			t.Errorf("%s.spv does not behave like its source: run go generate", name)
		}
	}
}
