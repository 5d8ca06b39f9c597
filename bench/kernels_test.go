package bench

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft"
)

// smallJob is a job whose edges fall inside a workgroup wherever the kernel
// allows that. Its outputs start as noise and, where the kernel checks its id,
// are longer than needed, so that a stray store shows.
type smallJob struct {
	name string
	job
	reference func(push words, buffers []words)
	tolerance float64 // relative above 1; 0 for integers
	outliers  int     // results that may differ, where a rounding can tip a decision
}

func smallJobs() []smallJob {
	const spare = 9
	s := newSource()
	noisy := func(count int) words { return s.floats(count+spare, 100, 200) }
	return []smallJob{
		{"saxpy", job{[]int{5}, words{301, floatWord(1.5)}, []words{s.floats(301, -1, 1), s.floats(301+spare, -1, 1)}}, saxpy, 1e-6, 0},
		{"mandelbrot", job{[]int{4, 3}, words{29, 21, 40}, []words{noisy(29 * 21)}}, mandelbrot, 0, 3},
		{"options", job{[]int{3}, words{157, floatWord(0.02), floatWord(0.3)},
			[]words{s.floats(157, 5, 30), s.floats(157, 1, 100), s.floats(157, 0.25, 10), noisy(157)}}, options, 1e-4, 0},
		{"nbody", job{[]int{2}, words{75, floatWord(0.01)}, []words{s.floats(4*75, 0, 4), noisy(4 * 75)}}, nbody, 1e-4, 0},
		{"particles", job{[]int{3}, words{141, floatWord(0.016), floatWord(0.1)}, []words{s.floats(8*141+spare, -4, 4)}}, particles, 1e-5, 0},
		{"noise", job{[]int{2, 2}, words{19, 17, floatWord(0.13)}, []words{noisy(19 * 17)}}, noise, 1e-4, 0},
		{"raymarch", job{[]int{3, 2}, words{19, 11}, []words{noisy(19 * 11)}}, raymarch, 1e-3, 2},
		{"blur", job{[]int{3, 2}, words{37, 18}, []words{s.floats(37*18, 0, 1), noisy(37 * 18)}}, blur, 1e-6, 0},
		{"chacha", job{[]int{2}, words{77}, []words{s.uints(16, 0, math.MaxUint32), noisy(16 * 77)}}, chacha, 0, 0},
		{"matmul", job{[]int{2, 2}, words{32}, []words{s.floats(32*32, -1, 1), s.floats(32*32, -1, 1), noisy(32 * 32)}}, matmul, 1e-5, 0},
		{"scan", job{[]int{3}, nil, []words{s.uints(603, 0, 1000), s.uints(603, 0, 1000)}}, scan, 0, 0},
		{"histogram", job{[]int{2}, nil, []words{s.uints(5003, 0, math.MaxUint32), s.uints(256, 0, 1000)}}, histogram, 0, 0},
	}
}

func forEachKernel(t *testing.T, test func(t *testing.T, j smallJob)) {
	jobs := smallJobs()
	if files, _ := filepath.Glob("kernels/*.comp"); len(files) != len(jobs) {
		t.Fatalf("there are %d kernels and %d jobs", len(files), len(jobs))
	}
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			test(t, j)
		})
	}
}

func (j smallJob) wantNearReference(t *testing.T, what string, got []words) {
	t.Helper()
	want := j.copyOfBuffers()
	j.reference(j.push, want)
	var misses []string
	for binding, w := range want {
		for i, g := range got[binding] {
			near := j.tolerance > 0 && math.Abs(got[binding].float(i)-w.float(i)) <= j.tolerance*max(1, math.Abs(w.float(i)))
			if g != w[i] && !near {
				misses = append(misses, difference(got, want, binding, i))
			}
		}
	}
	if len(misses) > j.outliers {
		t.Errorf("%s: %d words differ from plain Go's; the first: %s", what, len(misses), misses[0])
	}
}

func wantSameBits(t *testing.T, what string, got, want []words) {
	t.Helper()
	for binding := range want {
		if slices.Equal(got[binding], want[binding]) {
			continue
		}
		i := 0
		for got[binding][i] == want[binding][i] {
			i++
		}
		t.Errorf("%s differs from the interpreter: %s", what, difference(got, want, binding, i))
	}
}

func difference(got, want []words, binding, i int) string {
	g, w := got[binding], want[binding]
	return fmt.Sprintf("word %d of binding %d is %#x (%g), not %#x (%g)", i, binding, g[i], g.float(i), w[i], w.float(i))
}

func TestKernels(t *testing.T) {
	forEachKernel(t, func(t *testing.T, j smallJob) {
		interpreted := compile(t, j.name, weft.Options{Device: weft.Interpreter})
		want := j.run(t, interpreted, 1)
		j.wantNearReference(t, "the interpreter", want)
		wantSameBits(t, "the interpreter on 2 threads", j.run(t, interpreted, 2), want)

		exact, fast := compile(t, j.name, weft.Options{}), compile(t, j.name, weft.Options{Math: weft.Fast})
		if exact.Device() != weft.CPU {
			t.Skip("there is no machine code to compare:", exact.Fallback())
		}
		for threads := 1; threads <= 2; threads++ {
			wantSameBits(t, fmt.Sprintf("machine code on %d threads", threads), j.run(t, exact, threads), want)
		}
		j.wantNearReference(t, "fast math", j.run(t, fast, 2))
	})
}
