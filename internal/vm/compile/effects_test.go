package compile_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/vmtest"
)

var examples = []string{"fountain", "fire", "smoke", "fireworks", "snow", "vortex"}

func example(t testing.TB, name string) []*vm.Source {
	t.Helper()
	file := must(gofront.FromFile(t.Context(), filepath.Join("..", "..", "..", "examples", "effects", name+".go")))(t)
	return must(gofront.CompileEffect(file, ""))(t)
}

// With -v this prints the sizes of the examples.
func TestExamplesShrink(t *testing.T) {
	var before, after, slotsBefore, slotsAfter int
	for _, name := range examples {
		for _, src := range example(t, name) {
			direct := must(compile.Source(src, compile.Options{Direct: true}))(t)
			exact := must(compile.Source(src, compile.Options{}))(t)
			fast := must(compile.Source(src, compile.Options{FastMath: true}))(t)
			n, slots := direct.Size()
			exactN, exactSlots := exact.Size()
			fastN, fastSlots := fast.Size()
			t.Logf("%-12s instructions and slots: direct %3d %2d, optimized %3d %2d, fast math %3d %2d", src.Name, n, slots, exactN, exactSlots, fastN, fastSlots)
			slotsBefore, slotsAfter = slotsBefore+slots, slotsAfter+exactSlots
			before, after = before+n, after+exactN

			g := vmtest.New(1)
			g.Tame = true
			start := vmtest.Result{Declarations: &src.Declarations, Job: g.Job(&src.Declarations, 40, true)}
			plain := vmtest.Executors(t, direct)["portable"]
			for executor, e := range vmtest.Executors(t, exact) {
				for f := range vm.NumFunctions {
					want, got := vmtest.Run(plain, &direct.Declarations, f, start), vmtest.Run(e, &exact.Declarations, f, start)
					if err := vmtest.Differ(want, got, vmtest.Same); err != nil {
						t.Errorf("%s, %s, %s: %v", src.Name, f, executor, err)
					}
				}
			}
		}
	}
	t.Logf("%d instructions become %d", before, after)
	if slotsAfter >= slotsBefore {
		t.Errorf("the peaks of slots add up to %d, and to %d before optimizing", slotsAfter, slotsBefore)
	}
	if removed := 100 * (before - after) / before; removed < 35 {
		t.Errorf("optimizing removes %d%% of the instructions, want at least 35%%", removed)
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, name := range examples {
		src := example(b, name)[0]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(compile.Source(src, compile.Options{}))(b)
			}
		})
	}
}

// BenchmarkUpdate times the executors alone, without the rest of a frame.
func BenchmarkUpdate(b *testing.B) {
	for _, name := range examples {
		p := must(compile.Source(example(b, name)[0], compile.Options{}))(b)
		for _, executor := range []string{"machine code", "portable"} {
			e := vmtest.Executors(b, p)[executor]
			for _, size := range []struct{ emitters, each int }{{1, 1 << 20}, {2000, 16}} {
				b.Run(fmt.Sprintf("%s/%s/%dx%d", name, executor, size.emitters, size.each), func(b *testing.B) {
					if e == nil {
						b.Skip("there is no back end")
					}
					runner, job := e.NewRunner(), plainJob(p, size.emitters, size.each)
					runner.Run(vm.Spawn, job)
					for b.Loop() {
						job.Step++
						runner.Run(vm.Update, job)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*job.To), "ns/particle")
				})
			}
		}
	}
}

// plainJob has emitters with default parameters, whose particles are mixed.
func plainJob(p *vm.Program, emitters, each int) *vm.Job {
	n := emitters * each
	job := &vm.Job{To: n, Age: make([]float32, n), ID: make([]uint32, n), Killed: make([]uint8, n), DeltaTime: 1e-4}
	for column := range p.NumColumns() {
		job.Columns = append(job.Columns, make([]float32, n+16*column)[16*column:])
	}
	row := make([]float32, p.RowWords())
	row[vm.EmitterOrientation.Info().Word+3] = 1
	for i, parameter := range p.Parameters {
		copy(row[p.RowWord(i):], parameter.Default[:parameter.Width])
	}
	job.Rows = slices.Repeat(row, emitters)
	for i := range job.ID {
		if job.ID[i] = uint32(i); emitters > 1 {
			job.Emitter = append(job.Emitter, vm.Scramble(uint32(i))%uint32(emitters))
		}
	}
	return job
}
