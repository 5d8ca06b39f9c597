package vulkan_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/vulkan"
	"github.com/weft/weft/vulkan/internal/vk"
)

func TestMain(m *testing.M) {
	vulkantest.Selector() // so that every test and example sees the same drivers
	os.Exit(m.Run())
}

// onBothMemories runs a test on a device as it is, and on one that copies as a discrete GPU does.
func onBothMemories(t *testing.T, test func(t *testing.T, gpu *vulkan.Device)) {
	t.Run("as it is", func(t *testing.T) { test(t, vulkantest.Open(t)) })
	t.Run("separate", func(t *testing.T) {
		gpu := vulkantest.Open(t)
		gpu.SeparateMemory()
		test(t, gpu)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// modules is by source, since glslang takes longer than most of the tests.
var modules = map[string]*weft.Module{}

func glsl(t testing.TB, body string) *weft.Module {
	t.Helper()
	if modules[body] == nil {
		modules[body] = must(weft.Load(spirvtest.GLSL(t, "#version 450\n"+body)))
	}
	return modules[body]
}

func goKernel(body string) *weft.Module {
	if modules[body] == nil {
		modules[body] = must(gosource.Load("kernel.go", []byte("package kernels; import \"github.com/weft/weft/lane\"\n"+body)))
	}
	return modules[body]
}

func compile(t testing.TB, m *weft.Module, on weft.Device) *weft.Kernel {
	t.Helper()
	k, err := m.Compile(weft.Options{Device: on})
	check(t, err)
	return k
}

func size(n ...int) weft.Launch   { return weft.Launch{Size: n} }
func groups(n ...int) weft.Launch { return weft.Launch{Groups: n} }

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want) {
		t.Errorf("-got +want:\n%s", cmp.Diff(got, want))
	}
}

// wantError wants an error with the text, which matches the target unless that is nil.
func wantError(t *testing.T, err, target error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || target != nil && !errors.Is(err, target) {
		t.Errorf("the error is %v, and should say %q and match %v", err, text, target)
	}
}

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	wantError(t, err, errors.ErrUnsupported, text)
}

func errorOf[T any](_ T, err error) error { return err }

func counting(n int) []uint32 {
	data := make([]uint32, n)
	for i := range data {
		data[i] = uint32(i)
	}
	return data
}

func upload[T any](t testing.TB, gpu *vulkan.Device, data []T) *vulkan.Buffer[T] {
	t.Helper()
	b, err := vulkan.NewBuffer[T](gpu, len(data))
	check(t, err)
	check(t, b.Upload(t.Context(), 0, data))
	return b
}

func download[T any](t *testing.T, b *vulkan.Buffer[T]) []T {
	t.Helper()
	data := make([]T, b.Len())
	check(t, b.Download(t.Context(), 0, data))
	return data
}

// intercept stands in for the driver until the test ends.
func intercept(t *testing.T, fake vk.Interceptor) {
	vk.Intercept.Store(&fake)
	t.Cleanup(func() { vk.Intercept.Store(nil) })
}

const addShader = `layout(local_size_x = 4) in;
layout(push_constant) uniform P { uint n; };
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
void main() { uint i = gl_GlobalInvocationID.x; b[i] = a[i] + n; }`
