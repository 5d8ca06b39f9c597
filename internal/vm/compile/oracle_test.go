package compile_test

// Go's own compiler as the oracle for every way in which an effect can come to run.

import (
	"math"
	"os"
	"testing"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

func TestUncompiledGoGivesTheSameBits(t *testing.T) {
	file := gofront.File{Name: "awkward.go", Text: must(os.ReadFile("awkward_test.go"))(t)}
	for name, effect := range map[string]*fx.Effect[record, knobs]{
		"exits": &exits, "swizzles": &swizzles, "unequal": &unequal, "zeros": &zeros, "integers": &integers,
		"places": &places, "algebra": &algebra, "curves": &curves, "draws": &draws, "extremes": &extremes,
	} {
		t.Run(name, func(t *testing.T) {
			src := must(gofront.CompileEffect(&gofront.Source{Package: gofront.Package{Path: "awkward", Files: []gofront.File{file}}}, name))(t)[0]
			direct := must(compile.Source(src, compile.Options{Direct: true}))(t)
			start := vmtest.Result{Declarations: &src.Declarations, Job: awkwardJob(&src.Declarations)}
			want := vmtest.Run(uncompiled{effect}, &src.Declarations, vm.Update, start)
			compare := func(way string, p *vm.Program, e vm.Executor) {
				if err := vmtest.Differ(want, vmtest.Run(e, &p.Declarations, vm.Update, start), vmtest.Same); err != nil {
					t.Errorf("%s: %v", way, err)
				}
			}
			compare("direct", direct, must(portable.New(direct))(t))
			again := must(compile.Optimize(vmtest.Assemble(t, string(vm.Disassemble([]*vm.Program{direct}))), compile.Options{}))(t)
			compare("optimized from its listing", again, must(portable.New(again))(t))
			optimized := must(compile.Source(src, compile.Options{}))(t)
			for executor, e := range vmtest.Executors(t, optimized) {
				compare(executor, optimized, e)
			}
		})
	}
}

// awkwardJob has every three of some special numbers in the first lanes of its particles, and then random ones.
func awkwardJob(d *vm.Declarations) *vm.Job {
	special := []float32{0, math.Float32frombits(1 << 31), 1, -1, 0.5, inf, -inf, float32(math.NaN()), math.MaxFloat32, math.SmallestNonzeroFloat32}
	n := len(special)
	job := vmtest.New(7).Job(d, 2*n*n*n, false)
	for i := range n * n * n {
		for column, at := range []int{i % n, i / n % n, i / n / n} {
			job.Columns[column][job.From+i] = special[at]
		}
	}
	return job
}

// uncompiled is an executor of Update, for a job with one emitter.
type uncompiled struct{ *fx.Effect[record, knobs] }

func (u uncompiled) NewRunner() vm.Runner { return u }
func (uncompiled) Close()                 {}

func (u uncompiled) Run(f vm.Function, job *vm.Job) {
	row := func(which vm.BuiltIn) []float32 { return job.Rows[which.Info().Word:] }
	at, q, v, k := row(vm.EmitterPosition), row(vm.EmitterOrientation), row(vm.EmitterVelocity), job.Rows[vm.RowBuiltInWords:]
	emitter := fx.Emitter{Position: lane.V3(at[0], at[1], at[2]), Orientation: fx.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}, Velocity: lane.V3(v[0], v[1], v[2])}
	for i := job.From; i < job.To; i++ {
		var p record
		var lanes []*float32
		for _, a := range []*lane.Vec4{&p.A, &p.B, &p.C, &p.D} {
			lanes = append(lanes, &a.X, &a.Y, &a.Z, &a.W)
		}
		for column, x := range lanes {
			*x = job.Columns[column][i]
		}
		job.Age[i] += job.DeltaTime
		c := fx.Context{DeltaTime: job.DeltaTime, Age: job.Age[i], Time: row(vm.EmitterTime)[0], Emitter: emitter}
		c.Reset(vm.ParticleKey(vm.StepKey(job.Seed, job.Step, f), job.ID[i]))
		u.Update(&c, &p, knobs{lane.V4(k[0], k[1], k[2], k[3])})
		for column, x := range lanes {
			job.Columns[column][i] = *x
		}
		if job.Killed[i] = 0; c.Killed() {
			job.Killed[i] = 1
		}
	}
}
