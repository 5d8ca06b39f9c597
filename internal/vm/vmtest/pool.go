// Package vmtest makes random effects and pools, and compares executors on them.
package vmtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
	"github.com/weft/weft/internal/vm/machine"
	"github.com/weft/weft/internal/vm/portable"
)

// Generator makes the same things from the same seed.
type Generator struct {
	*rand.Rand
	// Tame leaves out NaNs, infinities, denormals and huge numbers, for an executor that has only a tolerance.
	Tame bool
	// Ops, if set, are the only ops that compute.
	Ops []vm.Op
}

// New returns a generator.
func New(seed uint64) *Generator { return &Generator{Rand: rand.New(rand.NewPCG(seed, 1))} }

func pick[T any](g *Generator, from []T) T { return from[g.IntN(len(from))] }

// Float returns mostly ordinary numbers, often round ones, and now and then an awkward one.
func (g *Generator) Float() float32 {
	switch n := g.IntN(40); {
	case n == 0 && !g.Tame:
		return math.Float32frombits(pick(g, []uint32{1 << 31, 0x7f800000, 0xff800000, 0x7fc00000, 1, 0x7f7fffff, 0x4e000001, 0x4b800000}))
	case n < 14:
		return pick(g, []float32{0, 1, 1, -1, 2, 0.5, 3, -2})
	}
	return float32(float32(g.Float32()-0.5) * 8)
}

func (g *Generator) floats(n int) []float32 {
	floats := make([]float32, n)
	for i := range floats {
		floats[i] = g.Float()
	}
	return floats
}

// Job returns some particles in the middle of a pool, with one emitter or with several.
func (g *Generator) Job(d *vm.Declarations, particles int, mixed bool) *vm.Job {
	const emitters = 3
	from := g.IntN(9)
	size := from + particles + g.IntN(9)
	job := &vm.Job{
		From: from, To: from + particles, Age: g.floats(size), Killed: slices.Repeat([]uint8{7}, size),
		Rows: g.floats(emitters * d.RowWords()), DeltaTime: g.Float32(), Seed: g.Uint32(), Step: g.Uint32(),
	}
	for range d.NumColumns() {
		job.Columns = append(job.Columns, g.floats(size))
	}
	for range size {
		if job.ID = append(job.ID, g.Uint32()); mixed {
			job.Emitter = append(job.Emitter, pick(g, []uint32{0, 0, 1, 1, 2, 2, 2, emitters, 1 << 30, math.MaxUint32}))
		}
	}
	for i := range job.Birth {
		if g.IntN(8) > 0 {
			job.Birth[i] = g.floats(particles)
		}
	}
	return job
}

// Result is a job after a function has run on it, with what names its columns.
type Result struct {
	*vm.Declarations
	*vm.Job
}

// Run runs a function on a copy of a job. The program may have dropped attributes that the job was made with.
func Run(e vm.Executor, d *vm.Declarations, f vm.Function, start Result) Result {
	job := *start.Job
	job.Age, job.Killed, job.Columns = slices.Clone(job.Age), slices.Clone(job.Killed), nil
	for _, a := range d.Attributes {
		for _, column := range start.Attribute(a.Name) {
			job.Columns = append(job.Columns, slices.Clone(column))
		}
	}
	e.NewRunner().Run(f, &job)
	return Result{d, &job}
}

// Attribute returns the columns of an attribute, or nil.
func (r Result) Attribute(name string) [][]float32 {
	for i, a := range r.Attributes {
		if a.Name == name {
			return r.Columns[r.Column(i):][:a.Width]
		}
	}
	return nil
}

// Same reports whether two floats have the same bits, or are both NaNs.
func Same(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

// Differ returns the first difference in the outputs, the ages or the kills, inside the job's range or outside it.
func Differ(want, got Result, same func(a, b float32) bool) error {
	compare := func(name string, want, got []float32) error {
		for i := range want {
			if !same(want[i], got[i]) {
				return fmt.Errorf("%s of particle %d is %v (%#x), want %v (%#x)", name, i, got[i], math.Float32bits(got[i]), want[i], math.Float32bits(want[i]))
			}
		}
		return nil
	}
	for _, a := range want.Attributes {
		for lane := 0; a.Output && lane < a.Width; lane++ {
			if err := compare(fmt.Sprint(a.Name, " lane ", lane), want.Attribute(a.Name)[lane], got.Attribute(a.Name)[lane]); err != nil {
				return err
			}
		}
	}
	if !slices.Equal(want.Killed, got.Killed) {
		return fmt.Errorf("the kills are %v, want %v", got.Killed, want.Killed)
	}
	return compare("the age", want.Age, got.Age)
}

type interpreted struct{ *interp.Program }

func (interpreted) Close() {}

// Interpreter runs an effect on the IR's reference interpreter, with its branches, loops and calls as they are.
func Interpreter(src *vm.Source) (vm.Executor, error) {
	return machine.On(src, func(m *ir.Module, entry *ir.EntryPoint) (machine.Code, error) {
		if err := ir.Verify(m); err != nil {
			return nil, err
		}
		p, err := interp.New(m, entry)
		return interpreted{p}, err
	})
}

// Executors returns all that can run a program on this machine's CPU, by name.
func Executors(t testing.TB, p *vm.Program) map[string]vm.Executor {
	t.Helper()
	all := map[string]vm.Executor{}
	add := func(name string, e vm.Executor, err error) {
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, vm.Disassemble([]*vm.Program{p}))
		}
		all[name] = e
		t.Cleanup(e.Close)
	}
	e, err := portable.New(p)
	add("portable", e, err)
	e, err = Interpreter(lift.Source(p))
	add("interpreter", e, err)
	if cpu.Supported() == nil {
		e, err = machine.New(p)
		add("machine code", e, err)
	}
	return all
}

// Assemble returns the one effect of a listing.
func Assemble(t testing.TB, listing string) *vm.Program {
	t.Helper()
	programs, err := vm.Assemble("listing", []byte(listing))
	if err != nil {
		t.Fatal(err)
	}
	return programs[0]
}
