package bench

// The kernels of package gokernels, bound to the jobs of their GLSL twins.

import (
	"context"
	"iter"
	"math"
	"testing"
	"unsafe"

	"github.com/weft/weft"
	gk "github.com/weft/weft/bench/internal/gokernels"
	"github.com/weft/weft/lane"
)

// goTwin is a Go kernel with its arguments.
type goTwin struct {
	// launcher returns a function that launches the kernel.
	launcher func(options weft.Options, threads int) func() error
	// Uncompiled, a kernel is called in a loop, unless its barriers need lane.Run.
	loop       func()
	coroutines func() error
}

func (g goTwin) runUncompiled() error {
	if g.loop == nil {
		return g.coroutines()
	}
	g.loop()
	return nil
}

func view[T any](w words) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(&w[0])), uintptr(4*len(w))/unsafe.Sizeof(element))
}

// threads is inlined, and leaves a plain loop.
func threads(width, height int) iter.Seq[lane.Thread] {
	return func(yield func(lane.Thread) bool) {
		for y := range height {
			for x := range width {
				if !yield(lane.Thread{Global: lane.ID{X: x, Y: y}}) {
					return
				}
			}
		}
	}
}

// launching joins a launcher to the call that launches it.
func launching[L interface{ With(weft.Options, int) L }](l L, run func(L) error) func(weft.Options, int) func() error {
	return func(options weft.Options, threads int) func() error {
		configured := l.With(options, threads)
		return func() error { return run(configured) }
	}
}

func (j job) integer(i int) int    { return int(j.push[i]) }
func (j job) single(i int) float32 { return math.Float32frombits(j.push[i]) }

var goTwins = map[string]func(ctx context.Context, j job, b []words) goTwin{
	"saxpy": func(ctx context.Context, j job, b []words) goTwin {
		n, a, x, y := j.integer(0), j.single(1), view[float32](b[0]), view[float32](b[1])
		return goTwin{
			launcher: launching(gk.SaxpyKernel, func(l gk.SaxpyLauncher) error { return l.Run(ctx, n, a, x, y) }),
			loop: func() {
				for t := range threads(n, 1) {
					gk.Saxpy(t, a, x, y)
				}
			},
		}
	},
	"mandelbrot": func(ctx context.Context, j job, b []words) goTwin {
		w, h, limit, steps := j.integer(0), j.integer(1), j.integer(2), b[0]
		return goTwin{
			launcher: launching(gk.MandelbrotKernel, func(l gk.MandelbrotLauncher) error { return l.Run2D(ctx, w, h, w, h, limit, steps) }),
			loop: func() {
				for t := range threads(w, h) {
					gk.Mandelbrot(t, w, h, limit, steps)
				}
			},
		}
	},
	"options": func(ctx context.Context, j job, b []words) goTwin {
		n, rate, vol := j.integer(0), j.single(1), j.single(2)
		spot, strike, years, price := view[float32](b[0]), view[float32](b[1]), view[float32](b[2]), view[float32](b[3])
		return goTwin{
			launcher: launching(gk.OptionsKernel, func(l gk.OptionsLauncher) error { return l.Run(ctx, n, rate, vol, spot, strike, years, price) }),
			loop: func() {
				for t := range threads(n, 1) {
					gk.Options(t, rate, vol, spot, strike, years, price)
				}
			},
		}
	},
	"nbody": func(ctx context.Context, j job, b []words) goTwin {
		n, softening, bodies, force := j.integer(0), j.single(1), view[gk.Body](b[0]), view[lane.Vec4](b[1])
		return goTwin{
			launcher: launching(gk.NBodyKernel, func(l gk.NBodyLauncher) error { return l.Run(ctx, n, softening, bodies, force) }),
			loop: func() {
				for t := range threads(n, 1) {
					gk.NBody(t, softening, bodies, force)
				}
			},
		}
	},
	"particles": func(ctx context.Context, j job, b []words) goTwin {
		n, dt, drag, pool := j.integer(0), j.single(1), j.single(2), view[gk.Particle](b[0])
		return goTwin{
			launcher: launching(gk.ParticlesKernel, func(l gk.ParticlesLauncher) error { return l.Run(ctx, n, dt, drag, pool) }),
			loop: func() {
				for t := range threads(n, 1) {
					gk.Particles(t, dt, drag, pool)
				}
			},
		}
	},
	"noise": func(ctx context.Context, j job, b []words) goTwin {
		w, h, scale, field := j.integer(0), j.integer(1), j.single(2), view[float32](b[0])
		return goTwin{
			launcher: launching(gk.NoiseKernel, func(l gk.NoiseLauncher) error { return l.Run2D(ctx, w, h, w, scale, field) }),
			loop: func() {
				for t := range threads(w, h) {
					gk.Noise(t, w, scale, field)
				}
			},
		}
	},
	"raymarch": func(ctx context.Context, j job, b []words) goTwin {
		w, h, shade := j.integer(0), j.integer(1), view[float32](b[0])
		return goTwin{
			launcher: launching(gk.RaymarchKernel, func(l gk.RaymarchLauncher) error { return l.Run2D(ctx, w, h, w, h, shade) }),
			loop: func() {
				for t := range threads(w, h) {
					gk.Raymarch(t, w, h, shade)
				}
			},
		}
	},
	"blur": func(ctx context.Context, j job, b []words) goTwin {
		w, h, src, dst := j.integer(0), j.integer(1), view[float32](b[0]), view[float32](b[1])
		return goTwin{
			launcher: launching(gk.BlurKernel, func(l gk.BlurLauncher) error { return l.Run2D(ctx, w, h, w, h, src, dst) }),
			loop: func() {
				for t := range threads(w, h) {
					gk.Blur(t, w, h, src, dst)
				}
			},
		}
	},
	"chacha": func(ctx context.Context, j job, b []words) goTwin {
		n, key, stream := j.integer(0), [16]uint32(b[0]), view[[16]uint32](b[1])
		return goTwin{
			launcher: launching(gk.ChaChaKernel, func(l gk.ChaChaLauncher) error { return l.Run(ctx, n, key, stream) }),
			loop: func() {
				for t := range threads(n, 1) {
					gk.ChaCha(t, key, stream)
				}
			},
		}
	},
	"matmul": func(ctx context.Context, j job, b []words) goTwin {
		n, left, right, product := j.integer(0), view[float32](b[0]), view[float32](b[1]), view[float32](b[2])
		return goTwin{
			launcher: launching(gk.MatMulKernel, func(l gk.MatMulLauncher) error { return l.Run2D(ctx, n, n, n, left, right, product) }),
			coroutines: func() error {
				var tileA, tileB lane.Shared[gk.Tile]
				grid := lane.Grid{Size: lane.ID{X: n, Y: n}, Group: lane.ID{X: 16, Y: 16}, Barriers: true}
				return lane.Run(ctx, grid, func(t lane.Thread) { gk.MatMul(t, n, left, right, product, &tileA, &tileB) }, &tileA, &tileB)
			},
		}
	},
	"scan": func(ctx context.Context, j job, b []words) goTwin {
		n := 256 * j.groups[0]
		return goTwin{
			launcher: launching(gk.ScanKernel, func(l gk.ScanLauncher) error { return l.Run(ctx, n, b[0], b[1]) }),
			coroutines: func() error {
				var partial lane.Shared[[256]uint32]
				grid := lane.Grid{Size: lane.ID{X: n}, Group: lane.ID{X: 256}, Barriers: true}
				return lane.Run(ctx, grid, func(t lane.Thread) { gk.Scan(t, b[0], b[1], &partial) }, &partial)
			},
		}
	},
	"histogram": func(ctx context.Context, j job, b []words) goTwin {
		n := 256 * j.groups[0]
		return goTwin{
			launcher: launching(gk.HistogramKernel, func(l gk.HistogramLauncher) error { return l.Run(ctx, n, b[0], b[1]) }),
			coroutines: func() error {
				var counts lane.Shared[[256]uint32]
				grid := lane.Grid{Size: lane.ID{X: n}, Group: lane.ID{X: 256}, Barriers: true}
				return lane.Run(ctx, grid, func(t lane.Thread) { gk.Histogram(t, b[0], b[1], &counts) }, &counts)
			},
		}
	},
}

func TestGoKernels(t *testing.T) {
	forEachKernel(t, func(t *testing.T, j smallJob) {
		// A shader may run off the end of its buffers, and these two do. A Go kernel may not.
		switch s := newSource(); j.name {
		case "scan":
			j.buffers = []words{s.uints(3*256, 0, 1000), s.uints(3*256, 0, 1000)}
		case "histogram":
			j.buffers[0] = s.uints(2*16*256, 0, math.MaxUint32)
		}
		result := func(run func(goTwin) error) []words {
			buffers := j.copyOfBuffers()
			if err := run(goTwins[j.name](t.Context(), j.job, buffers)); err != nil {
				t.Fatal(err)
			}
			return buffers
		}
		launched := func(options weft.Options, threads int) []words {
			return result(func(g goTwin) error { return g.launcher(options, threads)() })
		}
		want := launched(weft.Options{Device: weft.Interpreter}, 1)
		wantSameBits(t, "the uncompiled kernel", result(goTwin.runUncompiled), want)
		wantSameBits(t, "machine code", launched(weft.Options{}, 1), want)
		wantSameBits(t, "machine code on 2 threads", launched(weft.Options{}, 2), want)
		j.wantNearReference(t, "the interpreter", want)
		j.wantNearReference(t, "fast math", launched(weft.Options{Math: weft.Fast}, 2))
		t.Run("twin", func(t *testing.T) {
			wantSameBits(t, "the GLSL twin", j.run(t, compile(t, j.name, weft.Options{}), 1), want)
		})
	})
}
