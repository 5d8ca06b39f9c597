package particle

// Families: the pools of an effect and its sub-emitters, and the emitters that they share.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
)

// family is one effect in a system. An emitter has the same row in each of its pools.
type family struct {
	system   *System
	pools    []*Pool // parallel to the parts of the effect
	capacity int     // that was asked for, or 0
	steps    uint32  // counting the one at hand
	state    any     // the engine's

	emitters   []*Emitter // also those that are removed, while they have particles
	leaving    int        // of those, how many are removed
	population []int32    // by row: the particles in all pools, the unborn too
	freeRows   []uint32
	batches    []batch // of the step at hand, with room for one from each emitter
}

// maxWords bounds the memory of a family to 4 GiB, or 2 where addresses have 32 bits.
const maxWords = min(1<<30, int64(^uint(0)>>3))

var (
	errRemoved  = errors.New("the pool was removed")
	errNoEffect = errors.New("the effect is nil or zero")
)

// Add makes a pool for an effect, and one for each of its sub-emitters. A capacity of 0 means the
// effect's own. Any other also scales those of the sub-emitters. All their memory is allocated now.
func (s *System) Add(effect *Effect, capacity int) (*Pool, error) {
	if s.err != nil {
		return nil, s.err
	}
	if capacity < 0 || capacity > fxsettings.MaxCapacity {
		return nil, fmt.Errorf("the capacity is %d, and must be from 0 to %d", capacity, fxsettings.MaxCapacity)
	}
	f := &family{system: s, capacity: capacity}
	if err := f.makePools(effect, nil); err != nil {
		return nil, err
	}
	if err := s.engine.attach(f); err != nil {
		return nil, err
	}
	s.families = append(s.families, f)
	return f.pools[0], nil
}

// makePools gives the family empty pools, each with room for the particles of the old one that it follows.
func (f *family) makePools(effect *Effect, old []*Pool) error {
	if effect == nil || effect.parts == nil {
		return errNoEffect
	}
	own := func(part *fxfile.Effect) int64 { return int64(cmp.Or(part.Capacity, fxsettings.DefaultCapacity)) }
	first, words := own(&effect.parts[0]), int64(0)
	f.pools = make([]*Pool, len(effect.parts))
	for i := range effect.parts {
		part := &effect.parts[i]
		capacity := min((own(part)*cmp.Or(int64(f.capacity), first)+first-1)/first, fxsettings.MaxCapacity)
		if before := follows(old, i, part); before != nil {
			capacity = max(capacity, int64(before.live+before.unborn))
		}
		const besides = 4 // the age, the id, the row and the flag of death
		if words += capacity * int64(part.Program.NumColumns()+vm.BirthWords+besides); words > maxWords {
			return fmt.Errorf("the pools of effect %s would take more than %d MiB: lower the capacity", effect.parts[0].Program.Name, maxWords>>18)
		}
		f.pools[i] = newPool(f, part, int(capacity))
	}
	return nil
}

// follows returns the old pool that part i of a new effect takes over, or nil.
func follows(old []*Pool, i int, part *fxfile.Effect) *Pool {
	for j, p := range old {
		if i == 0 && j == 0 || i > 0 && j > 0 && p.Name() == part.Program.Name {
			return p
		}
	}
	return nil
}

func (f *family) remove() {
	s := f.system
	s.engine.detach(f)
	// The host may be in a loop over Pools, which goes on through the old list.
	s.families = slices.DeleteFunc(slices.Clone(s.families), func(other *family) bool { return other == f })
	for _, p := range f.pools {
		p.retire()
	}
	for _, e := range f.emitters {
		e.family, e.removed = nil, true
	}
	f.pools = nil
}

// prepare does the emitters' part of a step, which is one of some that are left in this frame.
func (f *family) prepare(seconds float32, stepsLeft int) {
	f.steps++
	f.batches = f.batches[:0]
	for _, e := range f.emitters {
		e.prepare(seconds, stepsLeft)
	}
}

// reclaim frees the rows of removed emitters that have no particles left. An engine calls it when the population is up to date.
func (f *family) reclaim() {
	if f.leaving == 0 {
		return
	}
	f.emitters = slices.DeleteFunc(f.emitters, func(e *Emitter) bool {
		if !e.removed || f.population[e.row] > 0 || e.owed >= 1 {
			return false
		}
		f.freeRows, e.family = append(f.freeRows, e.row), nil
		f.leaving--
		return true
	})
}

// newRow makes all the room that an emitter will need, so that a step need not.
func (f *family) newRow() uint32 {
	if last := len(f.freeRows) - 1; last >= 0 {
		row := f.freeRows[last]
		f.freeRows = f.freeRows[:last]
		return row
	}
	f.population = append(f.population, 0)
	rows := len(f.population)
	f.freeRows, f.batches = slices.Grow(f.freeRows, rows), slices.Grow(f.batches[:0], rows)
	for _, p := range f.pools {
		p.rows = append(p.rows, p.defaults...)
	}
	return uint32(rows - 1)
}
