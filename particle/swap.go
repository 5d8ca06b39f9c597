package particle

// Changing an effect while it runs.

import (
	"slices"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
)

// Swap replaces the pool's effect while its particles live. After an error, the old one runs on.
//
// Attributes, parameters and sub-emitters are matched by name, and lanes that are new start as
// zero. Emitters keep what was set on them, and take the rest from the new effect. The pool of a
// sub-emitter that is gone is removed.
func (p *Pool) Swap(effect *Effect) error {
	f, err := p.owner()
	if err != nil {
		return err
	}
	for _, pool := range f.pools {
		if pool.fetch(everything); f.system.err != nil {
			return f.system.err
		}
	}
	// The engine sees the new pools first as another family, since it may refuse them.
	next := *f
	next.population = make([]int32, len(f.population))
	if err := next.makePools(effect, f.pools); err != nil {
		return err
	}
	for i, pool := range next.pools {
		if old := follows(f.pools, i, pool.effect); old != nil {
			pool.takeParticles(old)
		}
	}
	if err := f.system.engine.attach(&next); err != nil {
		return err
	}
	f.system.engine.detach(f)
	for _, e := range f.emitters {
		e.moveOver(&next)
	}
	f.become(&next)
	return nil
}

// become takes all from next, but keeps the Pools that the host may hold.
func (f *family) become(next *family) {
	for i, pool := range next.pools {
		pool.family = f
		if old := follows(f.pools, i, pool.effect); old != nil {
			*old, next.pools[i] = *pool, old
		}
	}
	for _, old := range f.pools {
		if !slices.Contains(next.pools, old) {
			old.retire()
		}
	}
	*f = *next
}

func (p *Pool) takeParticles(old *Pool) {
	p.live, p.unborn, p.dropped = old.live, old.unborn, old.dropped
	copy(p.age, old.age[:p.live])
	copy(p.id, old.id[:p.live+p.unborn])
	copy(p.row, old.row[:p.live+p.unborn])
	for _, row := range p.row[:p.live+p.unborn] {
		p.family.population[row]++
	}
	from, to := &old.effect.Program.Declarations, &p.effect.Program.Declarations
	for i, a := range to.Attributes {
		if j := fxsettings.Find(from, a.Name); j >= 0 {
			for lane := range min(a.Width, from.Attributes[j].Width) {
				copy(p.columns[to.Column(i)+lane], old.columns[from.Column(j)+lane][:p.live])
			}
		}
	}
	first, had := vm.Inherited.Info().Word, old.inheritedLanes()
	for word := range first {
		copy(p.birth[word], old.birth[word][:p.unborn])
	}
	for i, lane := range p.inheritedLanes() {
		if j := slices.Index(had, lane); j >= 0 {
			copy(p.birth[first+i], old.birth[first+j][:p.unborn])
		}
	}
}

type attributeLane struct {
	name string
	lane int
}

// inheritedLanes says what each lane of vm.Inherited means to the pool.
func (p *Pool) inheritedLanes() (lanes []attributeLane) {
	for _, name := range p.effect.Inherit {
		_, width := p.find(name)
		for lane := range width {
			lanes = append(lanes, attributeLane{name, lane})
		}
	}
	return lanes
}

// moveOver gives the new pools what was set on the emitter.
func (e *Emitter) moveOver(next *family) {
	if !e.ownEmission {
		e.emission = next.pools[0].effect.Emission
	}
	e.stale = true
	for name, value := range e.set {
		if words := next.parameter(name, e.row); words != nil {
			copy(words, value.lanes[:value.width])
		}
	}
}
