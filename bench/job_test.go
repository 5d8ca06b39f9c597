package bench

// A kernel with its inputs, and the ways to run one.

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// words are the contents of a buffer or of the push constants.
type words []uint32

type job struct {
	groups  []int
	push    words
	buffers []words
}

func (w words) float(i int) float64 { return float64(math.Float32frombits(w[i])) }

func (w words) setFloat(i int, x float64) { w[i] = floatWord(x) }

func floatWord(x float64) uint32 { return math.Float32bits(float32(x)) }

// source makes the same inputs on every run.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (s source) floats(count int, low, high float64) words {
	w := make(words, count)
	for i := range w {
		w.setFloat(i, low+float64((high-low)*s.Float64()))
	}
	return w
}

func (s source) uints(count int, low, high uint64) words {
	w := make(words, count)
	for i := range w {
		w[i] = uint32(low + s.Uint64N(high-low+1))
	}
	return w
}

func (j job) copyOfBuffers() []words {
	buffers := make([]words, len(j.buffers))
	for i, b := range j.buffers {
		buffers[i] = slices.Clone(b)
	}
	return buffers
}

func (j job) args(buffers []words) []weft.Arg {
	args := []weft.Arg{weft.Push(&j.push)}
	for binding, b := range buffers {
		args = append(args, weft.Bind(binding, b))
	}
	return args
}

// run returns the buffers as the kernel leaves them.
func (j job) run(t testing.TB, k *weft.Kernel, threads int) []words {
	t.Helper()
	buffers := j.copyOfBuffers()
	if err := k.Run(t.Context(), weft.Launch{Groups: j.groups, Threads: threads}, j.args(buffers)...); err != nil {
		t.Fatal(err)
	}
	return buffers
}

// binaries maps a kernel's name to its SPIR-V, since glslang takes longer than most of the tests.
var binaries sync.Map

func binaryOf(t testing.TB, name string) []byte {
	t.Helper()
	if binary, found := binaries.Load(name); found {
		return binary.([]byte)
	}
	text, err := os.ReadFile("kernels/" + name + ".comp")
	if err != nil {
		t.Fatal(err)
	}
	binary := spirvtest.GLSL(t, string(text))
	binaries.Store(name, binary)
	return binary
}

func compile(t testing.TB, name string, options weft.Options) *weft.Kernel {
	t.Helper()
	m, err := weft.Load(binaryOf(t, name))
	if err != nil {
		t.Fatal(err)
	}
	k, err := m.Compile(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}
