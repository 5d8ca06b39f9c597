package launcher_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/stored"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/launcher"
)

func store(t testing.TB, b *build.Builder) *launcher.Kernel {
	t.Helper()
	m, err := b.Module()
	if err != nil {
		t.Fatal(err)
	}
	text, err := stored.Encode(gokernel.Unwrap(m), 0)
	if err != nil {
		t.Fatal(err)
	}
	return launcher.New(text)
}

func filter(t lane.Thread, limit float32, in []float32, hits *lane.Append[float32], total *lane.Sum[float32]) {
	if x := in[t.Global.X]; x > limit {
		hits.Append(x)
		total.Add(x)
	}
}

// filterLauncher is a launcher of filter that can be made to run the Go function on any machine.
type filterLauncher struct {
	*launcher.Kernel
	uncompiled bool
}

func newFilter(t testing.TB) *launcher.Kernel {
	b := build.New("filter")
	limit, in := b.Uniform("limit", build.Float32), b.Input("in", build.Float32)
	hits, total := b.List("hits", build.Float32), b.Reduction("total", build.Float32, build.Sum)
	x := b.Load(in, b.GlobalID(0))
	b.If(b.Gt(x, limit), func() {
		b.Append(hits, x)
		b.Reduce(total, x)
	})
	return store(t, b)
}

func (k filterLauncher) run(ctx context.Context, x, y int, limit float32, in []float32, hits *lane.Append[float32], total *lane.Sum[float32]) error {
	call := k.Begin()
	launcher.Uniform(call, limit)
	launcher.Slice(call, in)
	call.State(hits)
	call.State(total)
	if call.Compiled() && !k.uncompiled {
		return call.Run(ctx, x, y, 1)
	}
	return call.RunGo(ctx, x, y, 1, func(t lane.Thread) { filter(t, limit, in, hits, total) })
}

func eachWay(t *testing.T, test func(t *testing.T, k filterLauncher)) {
	k := newFilter(t)
	for name, way := range map[string]filterLauncher{
		"default": {Kernel: k}, "interpreted": {Kernel: k.With(weft.Options{Device: weft.Interpreter}, 3)}, "Go": {k, true},
	} {
		t.Run(name, func(t *testing.T) { test(t, way) })
	}
}

var input = []float32{1, 5, 2, 7, 9}

func TestLaunchesAtOnce(t *testing.T) {
	eachWay(t, func(t *testing.T, k filterLauncher) {
		var launches sync.WaitGroup
		for range 8 {
			launches.Go(func() {
				hits, total := lane.NewAppend(make([]float32, 4)), new(lane.Sum[float32])
				err := errors.Join(k.run(t.Context(), 4, 1, 2, input, hits, total), k.run(t.Context(), 5, 0, 2, input, hits, total))
				if err != nil || !slices.Equal(hits.Records(), []float32{5, 7}) || total.Value() != 12 {
					t.Errorf("got %v, %v and %v", hits.Records(), total.Value(), err)
				}
			})
		}
		launches.Wait()
	})
}

func TestEveryWayGivesTheSameErrors(t *testing.T) {
	eachWay(t, func(t *testing.T, k filterLauncher) {
		hits, total := lane.NewAppend(make([]float32, 1)), new(lane.Sum[float32])
		full, _ := errors.AsType[*weft.FullError](k.run(t.Context(), 5, 1, 2, input, hits, total))
		if full == nil || *full != (weft.FullError{Param: "hits", Needed: 3, Room: 1}) || total.Value() != 21 {
			t.Errorf("got %v and a total of %v", full, total.Value())
		}
		err := k.run(t.Context(), 99, 1, 2, input, hits, total)
		if f, _ := errors.AsType[*weft.FaultError](err); f == nil || f.Kind != "index" || f.Index != 5 || f.Length != 5 ||
			f.Invocation != [3]int64{5} || !strings.HasSuffix(f.File, "launcher_test.go") {
			t.Errorf("got %#v", err)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := k.run(ended, 5, 1, 2, input, hits, total); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v from a context that has ended", err)
		}
		hits.Reset()
		for _, err := range []error{k.run(t.Context(), -1, 0, 2, input, hits, total), k.run(t.Context(), 1, 1, 2, input, nil, total)} {
			if err == nil || strings.Contains(err.Error(), "bug") {
				t.Errorf("got %v for a bad launch", err)
			}
		}
	})
}

func TestABadKernelFailsEveryLaunch(t *testing.T) {
	for _, k := range []*launcher.Kernel{launcher.New("not a kernel"), newFilter(t).With(weft.Options{}, -1)} {
		want := k.Compile()
		if got := (filterLauncher{Kernel: k}).run(t.Context(), 1, 1, 0, nil, nil, nil); want == nil || !errors.Is(got, want) {
			t.Errorf("the launch gives %v, and Compile %v", got, want)
		}
	}
}

// scaleLaunch returns a launch of out[i] = in[i] * gain for 64 elements.
func scaleLaunch(t testing.TB) func() {
	b := build.New("scale")
	gain, in, out := b.Uniform("gain", build.Float32), b.Input("in", build.Float32), b.Output("out", build.Float32)
	b.Store(out, b.GlobalID(0), b.Mul(b.Load(in, b.GlobalID(0)), gain))
	k, from, to := store(t, b), slices.Repeat([]float32{3}, 64), make([]float32, 64)
	if !k.Begin().Compiled() {
		t.Skip("this machine runs no generated code")
	}
	ctx := t.Context()
	return func() {
		call := k.Begin()
		launcher.Uniform(call, float32(2))
		launcher.Slice(call, from)
		launcher.Slice(call, to)
		if err := call.Run(ctx, len(to), 1, 1); err != nil || to[63] != 6 {
			t.Fatal(err, to)
		}
	}
}

func TestALaunchAllocatesNothing(t *testing.T) {
	testenv.NeedSteadyPools(t)
	if n := testing.AllocsPerRun(100, scaleLaunch(t)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkLaunchOn64Elements(b *testing.B) {
	launch := scaleLaunch(b)
	b.ReportAllocs()
	for b.Loop() {
		launch()
	}
}

func TestAnAppendBufferMustNotOverlap(t *testing.T) {
	eachWay(t, func(t *testing.T, k filterLauncher) {
		in := []float32{1, 2, 3}
		err := k.run(t.Context(), 3, 1, 0, in, lane.NewAppend(in[2:]), new(lane.Sum[float32]))
		if err == nil || !strings.Contains(err.Error(), "hits and in overlap") {
			t.Errorf("got %v", err)
		}
	})
}
