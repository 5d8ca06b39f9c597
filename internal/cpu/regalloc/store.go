// Where values are stored, and which phis are worth a register after all.
//
// Each eviction of a value that is not yet in its slot asks for a store: at the
// start of its block, on its edge, or on the way into the loops around it. If these
// add up to as much as one store after the definition, that one replaces them.

package regalloc

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// store is an entry in a block's or an edge's list of stores.
type store struct {
	value, name mir.Value
	next        int32 // 1 + the index of the next in the list
}

// memoryOf returns the argument that reads v from its slot or home.
func (a *allocator) memoryOf(id mir.Value) mir.Value {
	v := &a.values[id]
	switch {
	case v.is(floating):
		return id
	case v.slot != 0:
		return v.slot
	}
	slot := a.newName(a.f.BlockOf(id), mir.Move, id, id)
	a.values[id].slot = slot
	return slot
}

func (a *allocator) defineInSlot(phi mir.Value) {
	v := &a.values[phi]
	v.flags |= slotPhi | storedAtDef
	if v.slot == 0 {
		v.slot = phi
	}
}

// storeInBlock asks for a store of a value that has been in its register since the start of b, or is defined in b.
func (a *allocator) storeInBlock(h held, b *block) {
	if !a.storeBeforeLoop(h.value, b.loop, b.Cold) {
		a.addStore(h, &b.stores, b.frequency)
	}
}

func (a *allocator) storeOnEdge(h held, e *edge) {
	if !a.storeBeforeLoop(h.value, e.loop, e.cold) {
		a.addStore(h, &e.stores, e.frequency)
	}
}

// storeBeforeLoop has v stored outside the loops around an eviction that do not
// define it, and reports whether that is enough. A cold store stays cold.
func (a *allocator) storeBeforeLoop(v mir.Value, inner int32, cold bool) bool {
	if a.values[v].is(storedAtDef) {
		return true
	}
	var header *block
	for l := &a.loops[inner]; l.start > a.values[v].def && (!cold || a.blocks[l.header].Cold); l = &a.loops[l.parent] {
		header = &a.blocks[l.header]
	}
	if header == nil {
		return false
	}
	dirty := func(h held) bool { return h.value == v && !h.clean }
	at := slices.IndexFunc(header.entry, dirty)
	if at < 0 {
		return true
	}
	header.entry[at].clean = true
	edges := a.incoming(header)
	for i := range edges {
		e := &edges[i]
		exit := a.blocks[e.from].exit
		if at := slices.IndexFunc(exit, dirty); at >= 0 && !e.back {
			a.addStore(exit[at], &e.stores, e.frequency)
		}
	}
	return true
}

func (a *allocator) addStore(h held, list *int32, frequency float32) {
	a.memoryOf(h.value)
	v := &a.values[h.value]
	if v.cost += frequency; v.cost >= a.frequencyOf(h.value) {
		v.flags |= storedAtDef
		return
	}
	a.stores = append(a.stores, store{h.value, h.name, *list})
	*list = int32(len(a.stores))
}

// storesIn yields the stores of a list that no store after the definition has replaced.
func (a *allocator) storesIn(list int32) iter.Seq[store] {
	return func(yield func(store) bool) {
		for ; list != 0; list = a.stores[list-1].next {
			if s := a.stores[list-1]; !a.values[s.value].is(storedAtDef) && !yield(s) {
				return
			}
		}
	}
}

// demotePhis moves to its slot each phi that would get a register only to be stored from it.
func (a *allocator) demotePhis() {
	var work []mir.Value
	for _, id := range a.f.Order {
		for _, phi := range a.blocks[id].joined {
			if a.values[phi].is(needed) {
				work = append(work, phi)
			}
		}
	}
	a.spreadNeed(work)
	for _, id := range a.f.Order {
		b := &a.blocks[id]
		for _, phi := range b.Phis {
			if v := &a.values[phi]; !v.is(needed) && v.cost >= b.frequency {
				a.defineInSlot(phi)
			}
		}
	}
}

// need marks a name as read from its register, and adds it to work if it is a phi that was not.
func (a *allocator) need(work []mir.Value, name mir.Value) []mir.Value {
	v := &a.values[name]
	if name == 0 || v.is(needed|slotPhi) {
		return work
	}
	if v.flags |= needed; v.is(isPhi) {
		work = append(work, name)
	}
	return work
}

// spreadNeed marks the sources of the needed phis in work, and theirs in turn.
func (a *allocator) spreadNeed(work []mir.Value) {
	for _, id := range a.f.Order {
		for column, phi := range a.blocks[id].joined {
			a.values[phi].index = int32(column)
		}
	}
	for len(work) > 0 {
		phi := work[len(work)-1]
		work = work[:len(work)-1]
		edges := a.incoming(&a.blocks[a.f.BlockOf(phi)])
		for i := range edges {
			work = a.need(work, edges[i].sources[a.values[phi].index].name)
		}
	}
}

// placeStores marks the names that the stores read. A phi that is still not needed then gets no register.
func (a *allocator) placeStores() {
	var work []mir.Value
	for _, s := range a.stores {
		if !a.values[s.value].is(storedAtDef) {
			work = a.need(work, s.name)
		}
	}
	for _, id := range a.f.Order {
		b := &a.blocks[id]
		for column, phi := range b.Phis {
			switch v := &a.values[phi]; {
			case v.is(slotPhi):
				for _, e := range a.incoming(b) {
					work = a.need(work, a.settleSource(phi, &e.sources[column]))
				}
			case v.is(storedAtDef):
				work = a.need(work, phi)
			}
		}
	}
	a.spreadNeed(work)
}

// settleSource returns the register from which a phi in a slot is stored, or 0. None is needed if the slot already holds the value.
func (a *allocator) settleSource(phi mir.Value, source *held) mir.Value {
	if v := &a.values[source.value]; v.slot != 0 && (source.clean || v.is(storedAtDef)) && a.places[v.slot] == a.places[phi] {
		source.name = 0
	}
	return source.name
}
