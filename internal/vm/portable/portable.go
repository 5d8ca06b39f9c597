// Package portable runs bytecode in plain Go, on any platform.
//
// Each instruction works on a batch of particles, so decoding costs little. A program
// is decoded once, into steps that each compute one lane for the whole batch: a column.
// Slots only name columns, so moves and swizzles do nothing at run time. The pool's own
// columns are read and written in place, and what is the same for all particles of a
// job is computed once. A costly side of a choice is computed only for those that take it.
package portable

import (
	"slices"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
)

// batch keeps the columns of a typical effect in the first-level cache.
const batch = 256

var zeros [batch]float32

type executor struct {
	// plans are by function, and by whether the particles have emitters of their own.
	plans             [vm.NumFunctions][2]*plan
	columns, rowWords int
}

// New validates a program, and prepares it to run.
func New(p *vm.Program) (vm.Executor, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	e := &executor{columns: p.NumColumns(), rowWords: p.RowWords()}
	src := lift.Source(p)
	for f := range vm.NumFunctions {
		e.plans[f] = [2]*plan{decode(src, f, false).plan(), decode(src, f, true).plan()}
	}
	return e, nil
}

func (e *executor) Close() {}

type runner struct {
	*executor
	memory []float32
	views  [][]float32 // by column of the plan in hand
	counts []int       // by region: its particles in this batch
}

func (e *executor) NewRunner() vm.Runner {
	views, owned, regions := 0, 0, int32(0)
	for _, p := range slices.Concat(e.plans[vm.Spawn][:], e.plans[vm.Update][:]) {
		views, owned, regions = max(views, p.columns), max(owned, p.owned), max(regions, p.regions)
	}
	return &runner{executor: e, memory: make([]float32, owned*stride), views: make([][]float32, views), counts: make([]int, regions)}
}

// stride keeps the same lane of different columns out of one set of the cache, and leaves room to end a list of lanes.
const stride = batch + 16

func (r *runner) Run(f vm.Function, job *vm.Job) {
	if job.Check(f, r.columns); job.From == job.To {
		return
	}
	p := r.plans[f][0]
	if job.Emitter != nil {
		p = r.plans[f][1]
	}
	for c := range p.owned {
		r.views[c] = r.memory[c*stride:][:stride]
	}
	key := vm.StepKey(job.Seed, job.Step, f)
	r.bind(p.onceInputs, job, key, job.From, job.From+1)
	r.execute(p.once, 1)
	for _, c := range p.spread {
		fill(r.views[c][:min(job.To-job.From, batch)], r.views[c][0])
	}
	for from := job.From; from < job.To; from += batch {
		to := min(from+batch, job.To)
		r.bind(p.inputs, job, key, from, to)
		r.execute(p.steps, to-from)
		storeFlags(job.Killed[from:to], r.views[p.killed])
	}
	clear(r.views) // so as not to keep the pool alive
}

// bind points the columns that come from the job at some particles, or fills them.
func (r *runner) bind(inputs []input, job *vm.Job, key uint32, from, to int) {
	for _, in := range inputs {
		switch view := &r.views[in.column]; in.kind {
		case attributeInput:
			*view = job.Columns[in.word][from:to]
		case ageInput:
			*view = job.Age[from:to]
		case birthInput:
			if *view = zeros[:]; job.Birth[in.word] != nil {
				*view = job.Birth[in.word][from-job.From : to-job.From]
			}
		case literalInput:
			words(*view)[0] = in.word
		case deltaTimeInput:
			(*view)[0] = job.DeltaTime
		case idInput:
			*view = floats(job.ID[from:to])
		case stepKeyInput:
			words(*view)[0] = key
		case rowInput:
			emitters := []uint32{0}
			if job.Emitter != nil {
				emitters = job.Emitter[from:to]
			}
			readRows(*view, job.Rows, r.rowWords, int(in.word), emitters)
		}
	}
}

func (r *runner) execute(steps []step, n int) {
	views, counts := r.views, r.counts
	counts[0] = n
	for i := range steps {
		switch s, n := &steps[i], counts[steps[i].region]; {
		case s.run == nil:
			counts[s.opens] = listLanes(words(views[s.dest]), words(views[s.args[0]][:n]))
		case n > 0:
			s.run(views[s.dest][:n], views[s.args[0]], views[s.args[1]], views[s.args[2]])
		}
	}
}
