//go:build amd64

package cpu_test

// These tests pin the shapes of code that speed depends on, since times cannot be tested.

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64/disasm"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// mainVersion is the first version of a kernel, without the code that seldom runs.
type mainVersion struct {
	frame.Geometry
	lines []string
}

func compileShader(t *testing.T, name string, options cpu.Options) (v mainVersion) {
	t.Helper()
	needBackEnd(t)
	source, err := os.ReadFile("../../bench/" + name + ".comp")
	if err != nil {
		t.Fatal(err)
	}
	m, err := spirv.Read(spirvtest.GLSL(t, string(source)))
	if err == nil {
		err = opt.Specialize(m, nil, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	options.FastMath = true
	options.Observe = func(g frame.Geometry, _ *mir.Func, code []byte) {
		if v.lines == nil {
			hot, _, _ := strings.Cut(disasm.Disassemble(code), "vzeroupper") // cold code follows the exit
			v = mainVersion{g, strings.Split(hot, "\n")}
		}
	}
	kernel, err := cpu.Compile(m, m.EntryPoints[0], options)
	if err != nil {
		t.Fatal(err)
	}
	kernel.Close()
	return v
}

func countLines(lines []string, pattern string) (n int) {
	matcher := regexp.MustCompile(pattern)
	for _, line := range lines {
		if matcher.MatchString(line) {
			n++
		}
	}
	return n
}

// shortestLoop returns the lines from the target of a backward jump to the jump.
func shortestLoop(t *testing.T, lines []string) (loop []string) {
	t.Helper()
	jump := regexp.MustCompile(`^(\w+)  j\w+ 0x(\w+)`)
	address := func(line string) uint64 {
		n, _ := strconv.ParseUint(strings.Fields(line + " 0")[0], 16, 32)
		return n
	}
	for end, line := range lines {
		if m := jump.FindStringSubmatch(line); m != nil {
			start := slices.IndexFunc(lines[:end], func(l string) bool { return address(l) == address(m[2]) })
			if start >= 0 && countLines(lines[start:end], `sub r13d`) > 0 && (loop == nil || end-start < len(loop)) {
				loop = lines[start : end+1]
			}
		}
	}
	if loop == nil {
		t.Fatal("there is no loop")
	}
	return loop
}

func TestCodeShapes(t *testing.T) {
	const (
		irregular = `vgather|vmaskmov`
		spill     = `\[r14`
	)
	type count struct {
		pattern     string
		least, most int
	}
	for _, c := range []struct {
		kernel, claim string
		vectors       int // forced, or 0
		innermost     bool
		counts        []count
	}{
		{"kernels/saxpy", "plain accesses, and no mask for the guard", 4, true, []count{{irregular + `|vpcmp`, 0, 0}, {`vfmadd`, 4, 4}, {spill, 0, 0}}},
		{"kernels/blur", "clamps are guessed away, and each tap has one bounds test", 4, true, []count{{irregular + `|vpm(in|ax)`, 0, 0}, {`vfmadd`, 96, 100}, {` j[a-ln-z]`, 25, 50}}},
		{"kernels/mandelbrot", "what is dead after the loop is not blended, and nothing spills", 2, true, []count{{`vblend|broadcast|vmovups ymmword ptr ` + spill, 0, 0}, {`vmovmskps`, 1, 1}}},
		{"kernels/nbody", "uniform loads are broadcasts that all vectors share", 4, true, []count{{`vbroadcastss`, 4, 4}, {irregular + `|vdivps|vblend`, 0, 0}, {`vrsqrtps`, 4, 4}}},
		{"kernels/particles", "structs are transposed, and the short branch is blended", 2, true, []count{{irregular + `|vpextrd|vmovmskps`, 0, 0}, {`vinsertf128`, 16, 16}}},
		{"kernels/chacha", "the state is in registers, and rotations by bytes are shuffles", 1, true, []count{{irregular, 0, 0}, {`vpshufb`, 16, 16}, {spill, 0, 24}}},
		{"kernels/matmul", "the tiles are read without a test, and each row's broadcast is shared", 4, true, []count{{irregular, 0, 0}, {`vfmadd`, 64, 64}, {`vbroadcastss`, 32, 32}}},
		{"kernels/histogram", "shared atomics take no lock", 1, true, []count{{`lock|` + irregular, 0, 0}, {`add dword ptr \[r15\+4`, 8, 8}}},
		{"kernels/options", "exp and log are inline", 1, true, []count{{`call|` + irregular, 0, 0}, {`vfn?m(add|sub)`, 30, 80}}},
		{"varied/compact", "a constant divisor multiplies, and a chunk makes one atomic for each word", 4, false, []count{{`div`, 0, 0}, {`lock`, 2, 2}}},
		{"varied/boxfilter", "a uniform divisor multiplies, and a row found by division is contiguous", 2, false, []count{{`vdivpd|` + irregular, 0, 0}}},
		{"varied/life", "an odd workgroup and wrapping indices leave plain accesses", 4, false, []count{{irregular + `|vpmuludq`, 0, 0}}},
		{"varied/transform", "a workgroup of one still fills the lanes", 4, false, []count{{irregular, 0, 0}, {`vdivps`, 4, 8}}},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			t.Parallel()
			lines := compileShader(t, c.kernel, cpu.Options{Vectors: c.vectors}).lines
			if c.innermost {
				lines = shortestLoop(t, lines)
			}
			for _, want := range c.counts {
				if n := countLines(lines, want.pattern); n < want.least || n > want.most {
					t.Errorf("%s: %d lines match %q, not %d to %d", c.claim, n, want.pattern, want.least, want.most)
				}
			}
		})
	}
}

func TestGeometries(t *testing.T) {
	for kernel, want := range map[string]frame.Geometry{
		"kernels/options":  {Vectors: 4, Guessing: true},                // long chains of arithmetic
		"kernels/raymarch": {Vectors: 4, Guessing: true, Stacked: true}, // divergent, in two dimensions
		"kernels/chacha":   {Vectors: 2, Guessing: true},                // carries 16 values
		"kernels/noise":    {Vectors: 2, Guessing: true},                // has a long loop
		"kernels/scan":     {Vectors: 8},                                // has barriers
	} {
		if got := compileShader(t, kernel, cpu.Options{}).Geometry; got != want {
			t.Errorf("%s has the geometry %+v, not %+v", kernel, got, want)
		}
	}
}
