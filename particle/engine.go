package particle

// The line between what is done for each emitter, always on the host, and what is done for
// each particle, wherever the particles live.

import (
	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/vm"
)

// engine keeps particles, and runs their programs. After an error from step or fetch, the system runs no more.
//
// A step of a pool is this. The family's batches, if it is the first pool, are born as far as there is
// room. Spawn runs on them, and on those that deaths in the last step left unborn; any that it kills just vanish. Update
// runs on all. The dead leave, and each gives unborn particles to the pools of its sub-emitters.
type engine interface {
	// attach takes on a family, with the programs and the particles that its pools have. It may set family.state.
	attach(f *family) error
	// detach frees what attach made.
	detach(f *family)
	// step runs each of the families once. Their batches and their pools' rows are ready. It leaves
	// all counts up to date: the live, the unborn and the dropped of each pool, and the population.
	step(families []*family, seconds float32) error
	// fetch brings a part of the host's view of a pool's particles up to date.
	fetch(p *Pool, what part) error
	close()
}

// part is some columns of attributes, or one of the values below.
type part struct{ first, width int }

var ages, ids, everything = part{first: -1}, part{first: -2}, part{first: -3}

// batch is the particles that one emitter spawns in one step.
type batch struct {
	emitter *Emitter // which has their row, and their fx.Emission
	origin  birth.Origin
	firstID uint32
	count   uint32
}

// particles are those of a pool, each thing about them in a slice as long as the capacity. The first live
// are alive. After them come some that are unborn: they have an id and a row, and spawn has yet to run.
type particles struct {
	live, unborn int
	columns      [][]float32 // of the attributes, as in vm.Job
	age          []float32
	id, row      []uint32
	birth        [vm.BirthWords][]float32 // of the unborn, from the first of them
}

func newParticles(capacity, columns int) particles {
	// With an odd number of cache lines from one column to the next, they do not fight for the same sets.
	const line = 16
	stride := ((capacity+line-1)/line | 1) * line
	slab := make([]float32, (columns+1+vm.BirthWords)*stride)
	next := func() (column []float32) {
		column, slab = slab[:capacity:capacity], slab[stride:]
		return column
	}
	p := particles{columns: make([][]float32, columns), age: next(), id: make([]uint32, capacity), row: make([]uint32, capacity)}
	for i := range p.columns {
		p.columns[i] = next()
	}
	for i := range p.birth {
		p.birth[i] = next()
	}
	return p
}
