package bench

// Exact math gives the same bits on every processor. These tests run machine code
// and compare digests of its results with one recorded list, which is the same for
// AVX2 and for NEON.

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

var updateBits = flag.Bool("update-bits", false, "record the digests of this machine's results")

func digest(name string, buffers ...words) string {
	hash := sha256.New()
	for _, w := range buffers {
		if err := binary.Write(hash, binary.LittleEndian, []uint32(w)); err != nil {
			panic(err)
		}
	}
	return fmt.Sprintf("%x %s\n", hash.Sum(nil)[:12], name)
}

func wantRecorded(t *testing.T, path string, digests []string) {
	t.Helper()
	if *updateBits {
		if err := os.WriteFile(path, []byte(strings.Join(digests, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := slices.Collect(strings.Lines(string(text)))
	if len(recorded) != len(digests) {
		t.Fatalf("%s has %d digests, not %d", path, len(recorded), len(digests))
	}
	for i, got := range digests {
		if got != recorded[i] {
			t.Errorf("got %sbut %s has %s", got, path, recorded[i])
		}
	}
}

func asMachineCode(t *testing.T, k *weft.Kernel) *weft.Kernel {
	t.Helper()
	if k.Device() != weft.CPU {
		t.Skip("there is no machine code:", k.Fallback())
	}
	return k
}

func TestSameBitsFromKernels(t *testing.T) {
	var digests []string
	for _, j := range smallJobs() {
		digests = append(digests, digest(j.name, j.run(t, asMachineCode(t, compile(t, j.name, weft.Options{})), 2)...))
	}
	wantRecorded(t, "testdata/kernels.digests", digests)
}

var mathFunctions = []string{
	"sin(x)", "cos(x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "atan(x, y)", "sinh(x)", "cosh(x)", "tanh(x)",
	"asinh(x)", "acosh(x)", "atanh(x)", "exp(x)", "exp2(x)", "log(x)", "log2(x)", "pow(x, y)", "sqrt(x)", "inversesqrt(x)",
	"x / y", "mod(x, y)", "fma(x, y, x)", "x * y + x", "min(x, y)", "max(x, y)", "clamp(x, 0.0, 1.0)", "floor(x)", "ceil(x)",
	"trunc(x)", "roundEven(x)", "fract(x)", "smoothstep(-2.0, y, x)", "ldexp(x, int(y))", "float(int(x))", "float(uint(x))",
	"unpackHalf2x16(packHalf2x16(vec2(x, y))).x",
}

// mathInputs has every pair of some awkward floats, then ordinary floats, then any bits.
func mathInputs() (x, y words) {
	var awkward words
	for _, f := range []float64{0, 1e-45, 1e-38, 0.5, 1, 2.5, math.Pi, 88.8, 1 << 31, 1 << 32, math.MaxFloat32, math.Inf(1), math.NaN()} {
		awkward = append(awkward, floatWord(f), floatWord(f)^1<<31)
	}
	for _, a := range awkward {
		x, y = append(x, slices.Repeat(words{a}, len(awkward))...), append(y, awkward...)
	}
	s := newSource()
	fill := func(w words) words {
		w = slices.Concat(w, s.floats(4096, -1, 1), s.floats(4096, -100, 100))
		return append(w, s.uints(1<<14-len(w), 0, math.MaxUint32)...)
	}
	return fill(x), fill(y)
}

func TestSameBitsFromMathFunctions(t *testing.T) {
	x, y := mathInputs()
	source := `#version 450
		layout(local_size_x = 64) in;
		layout(binding = 0) buffer X { float xs[]; };
		layout(binding = 1) buffer Y { float ys[]; };
		layout(binding = 2) buffer Out { float results[]; };
		void main() { uint i = gl_GlobalInvocationID.x; float x = xs[i], y = ys[i];`
	for i, call := range mathFunctions {
		source += fmt.Sprintf("\nresults[%d + i] = %s;", i*len(x), call)
	}
	m, err := weft.Load(spirvtest.GLSL(t, source+"}"))
	if err != nil {
		t.Fatal(err)
	}
	k, err := m.Compile(weft.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	results := make(words, len(mathFunctions)*len(x))
	err = asMachineCode(t, k).Run(t.Context(), weft.Launch{Groups: []int{len(x) / 64}}, weft.Bind(0, x), weft.Bind(1, y), weft.Bind(2, results))
	if err != nil {
		t.Fatal(err)
	}
	for i, w := range results {
		if w<<1 > 0xff000000 { // the sign and payload of a NaN are left open
			results[i] = 0x7fc00000
		}
	}
	var digests []string
	for i, call := range mathFunctions {
		digests = append(digests, digest(call, results[i*len(x):][:len(x)]))
	}
	wantRecorded(t, "testdata/math.digests", digests)
}
