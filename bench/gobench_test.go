package bench

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/bench/internal/gokernels"
)

// entrant is one way to run a job, and its least time so far.
type entrant struct {
	run func() error
	ms  float64
}

// race holds the ways to run one job. The arrays go by weft.Math.
type race struct {
	name         string
	job          job
	buffers      []words
	glsl, golang [2]entrant
	uncompiled   entrant
	isLoop       bool
}

func newRace(b *testing.B, name string, j job) *race {
	r := &race{name: name, job: j, buffers: j.copyOfBuffers()}
	twin, args := goTwins[name](b.Context(), j, r.buffers), j.args(r.buffers)
	for _, mode := range []weft.Math{weft.Exact, weft.Fast} {
		k := compile(b, name, weft.Options{Math: mode})
		r.glsl[mode].run = func() error { return k.Run(b.Context(), weft.Launch{Groups: j.groups}, args...) }
		r.golang[mode].run = twin.launcher(weft.Options{Math: mode}, 0)
	}
	r.uncompiled.run, r.isLoop = twin.runUncompiled, twin.loop != nil
	return r
}

func (r *race) time(b *testing.B, e *entrant) {
	for i := range r.buffers {
		copy(r.buffers[i], r.job.buffers[i])
	}
	start := time.Now()
	if err := e.run(); err != nil {
		b.Fatal(err)
	}
	if ms := 1000 * time.Since(start).Seconds(); e.ms == 0 || ms < e.ms {
		e.ms = ms
	}
}

func (r *race) round(b *testing.B) {
	r.time(b, &r.uncompiled)
	for range 5 {
		for mode := range r.glsl {
			r.time(b, &r.glsl[mode])
			r.time(b, &r.golang[mode])
		}
	}
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

// BenchmarkGoKernels runs each Go kernel, its GLSL twin and the uncompiled Go in
// turn, and prints the least time of each. Uncompiled Go has one thread, so give -cpu 1.
// The three kernels with barriers cannot be plain loops, and stay out of that mean.
func BenchmarkGoKernels(b *testing.B) {
	var races []*race
	jobs := fullJobs(b)
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		races = append(races, newRace(b, name, jobs[name].job(b)))
	}
	for b.Loop() {
		for _, r := range races {
			r.round(b)
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "ms\texact GLSL\texact Go\tGo/GLSL\tfast GLSL\tfast Go\tGo/GLSL\tuncompiled\tloop/exact Go\t")
	var behind [2][]float64
	var gains []float64
	for _, r := range races {
		fmt.Fprintf(table, "%s\t", r.name)
		for mode := range behind {
			glsl, golang := r.glsl[mode].ms, r.golang[mode].ms
			behind[mode] = append(behind[mode], golang/glsl)
			fmt.Fprintf(table, "%.2f\t%.2f\t%.2f\t", glsl, golang, golang/glsl)
		}
		gain := "-"
		if r.isLoop {
			gains = append(gains, r.uncompiled.ms/r.golang[weft.Exact].ms)
			gain = fmt.Sprintf("%.1f", gains[len(gains)-1])
		}
		fmt.Fprintf(table, "%.1f\t%s\t\n", r.uncompiled.ms, gain)
	}
	fmt.Fprintf(table, "geometric mean\t\t\t%.2f\t\t\t%.2f\t\t%.1f\t\n",
		geometricMean(behind[weft.Exact]), geometricMean(behind[weft.Fast]), geometricMean(gains))
	if err := table.Flush(); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkSmallLaunch launches a kernel on 64 elements through its launcher.
func BenchmarkSmallLaunch(b *testing.B) {
	x, y := make([]float32, 64), make([]float32, 64)
	if err := gokernels.SaxpyKernel.Compile(); err != nil {
		b.Fatal(err)
	}
	launch := func(ctx context.Context, b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := gokernels.SaxpyKernel.Run(ctx, len(y), 1.5, x, y); err != nil {
				b.Fatal(err)
			}
		}
	}
	never := context.WithoutCancel(b.Context())
	b.Run("uncancellable", func(b *testing.B) { launch(never, b) })
	b.Run("cancellable", func(b *testing.B) { launch(b.Context(), b) })
}
