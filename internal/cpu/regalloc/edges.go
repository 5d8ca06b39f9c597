// Edges. All that an edge does happens at once: it defines phis, reloads and stores.
// That parallel copy is put in sequence at the end of the predecessor, or in a new
// block if the predecessor has another way out.

package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// transfer is one part of a parallel copy.
type transfer struct {
	to   Place
	from mir.Value
	done bool
}

// move is one step of a parallel copy that has been put in sequence.
type move struct {
	to    Place
	from  mir.Value // or 0, for what was last saved
	saves bool      // it breaks a cycle
}

// location is what a parallel copy does with one register or slot.
type location struct {
	readers int32 // the transfers that have yet to read it
	writer  int32 // 1 + the transfer that has yet to write it
}

// split is a new block on an edge.
type split struct {
	block  mir.Block
	before int32 // the position at which it goes into the order
	target int32 // the position of the block that it jumps to
}

type resolver struct {
	*allocator
	transfers []transfer
	locations []location // the registers, then the slots
	moves     []move
	spareSlot Place
	splits    []split
}

func (a *allocator) resolveEdges() {
	r := resolver{allocator: a, locations: make([]location, 1+maxRegisters+a.slotBytes/ScalarBytes)}
	for i := range a.edges {
		e := &a.edges[i]
		r.moves = r.moves[:0]
		for _, class := range a.classes {
			r.collect(e, class)
			r.sequence(class)
		}
		if len(r.moves) > 0 {
			r.emit(int32(i))
		}
	}
	r.reorder()
}

// collect lists what an edge copies in one class.
func (r *resolver) collect(e *edge, class mir.Class) {
	r.transfers = r.transfers[:0]
	for column, source := range e.sources {
		phi := r.blocks[e.to].joined[column]
		if r.values[phi].class != class || r.places[phi].Where == Home {
			continue
		}
		from := source.name
		if r.places[from].Where != InReg {
			from = cmp.Or(r.values[source.value].slot, source.value)
		}
		if r.places[from] != r.places[phi] {
			r.transfers = append(r.transfers, transfer{to: r.places[phi], from: from})
		}
	}
	for s := range r.storesIn(e.stores) {
		if v := &r.values[s.value]; v.class == class {
			r.transfers = append(r.transfers, transfer{to: r.places[v.slot], from: s.name})
		}
	}
}

// at returns the entry for a place. All homes share one, which nothing writes.
func (r *resolver) at(p Place) *location {
	switch p.Where {
	case InReg:
		return &r.locations[1+p.Reg]
	case InSlot:
		return &r.locations[1+maxRegisters+p.Offset/ScalarBytes]
	}
	return &r.locations[0]
}

// sequence adds the transfers to moves, each after those that read its destination.
func (r *resolver) sequence(class mir.Class) {
	for i, t := range r.transfers {
		r.at(r.places[t.from]).readers++
		r.at(t.to).writer = int32(i + 1)
	}
	for i := range r.transfers {
		r.unwind(r.at(r.transfers[i].to))
	}
	for i := range r.transfers {
		if !r.transfers[i].done {
			r.breakCycle(&r.transfers[i], class)
		}
	}
}

// unwind writes a location if nothing has yet to read it, then the one that this frees, and so on.
func (r *resolver) unwind(l *location) {
	for l.readers == 0 && l.writer != 0 {
		t := &r.transfers[l.writer-1]
		r.moves = append(r.moves, move{to: t.to, from: t.from})
		t.done, l.writer = true, 0
		l = r.at(r.places[t.from])
		l.readers--
	}
}

// breakCycle saves the source of one transfer on the cycle through first. A move between
// slots overwrites Scratch, so that is the one to save, and with two a slot must serve.
func (r *resolver) breakCycle(first *transfer, class mir.Class) {
	saved, betweenSlots := first, 0
	for t := first; ; {
		if t.to.Where == InSlot && r.places[t.from].Where == InSlot {
			saved = t
			betweenSlots++
		}
		if t = &r.transfers[r.at(r.places[t.from]).writer-1]; t == first {
			break
		}
	}
	temporary := Place{Where: InReg, Reg: r.registers[class].Scratch}
	if betweenSlots > 1 {
		temporary = r.spare()
	}
	r.moves = append(r.moves, move{to: temporary, from: saved.from, saves: true})
	saved.done, r.at(saved.to).writer = true, 0
	source := r.at(r.places[saved.from])
	source.readers--
	r.unwind(source)
	r.moves = append(r.moves, move{to: saved.to})
}

// spare returns a slot that no value has.
func (r *resolver) spare() Place {
	if r.spareSlot.Where != InSlot {
		r.spareSlot = Place{Where: InSlot, Offset: r.registers.wholeVectors(r.slotBytes)}
		r.slotBytes = r.spareSlot.Offset + r.registers[mir.Vector].Bytes
	}
	return r.spareSlot
}

// emit turns moves into instructions on an edge.
func (r *resolver) emit(index int32) {
	id := r.edges[index].from
	if len(r.f.Succs(id)) > 1 {
		id = r.split(index)
	}
	info := r.f.Block(id)
	insts := r.valueLists.take(len(info.Insts) + len(r.moves))[:0]
	insts = append(insts, info.Insts...)
	var saved mir.Value
	for _, m := range r.moves {
		inst := r.newMove(id, m.to, cmp.Or(m.from, saved))
		if m.saves {
			saved = inst
		}
		insts = append(insts, inst)
	}
	info.Insts = insts
}

// split puts a new block on an edge. It goes just before the successor or, on a
// back edge, just after the latch and any inner loops that the edge leaves.
func (r *resolver) split(index int32) mir.Block {
	e := &r.edges[index]
	from, to := &r.blocks[e.from], &r.blocks[e.to]
	id := r.f.NewBlock()
	ends := []mir.Block{e.from, e.to}
	*r.f.Block(id) = mir.BlockInfo{Term: r.f.New(id, mir.Inst{Op: mir.Jump}), Preds: ends[:1:1], Succs: ends[1:], Cold: e.cold}
	r.places = append(r.places, Place{})
	from.Succs[slices.Index(from.Succs, e.to)], to.Preds[index-to.firstEdge] = id, id

	before := to.start
	if e.back {
		before = from.end
		for l := from.loop; l != e.loop; l = r.loops[l].parent {
			before = r.loops[l].end
		}
	}
	r.splits = append(r.splits, split{id, before, to.start})
	return id
}

// reorder adds the new blocks to the order. Of those at one position, the ones that close loops come first, from the inside out.
func (r *resolver) reorder() {
	if len(r.splits) == 0 {
		return
	}
	slices.SortFunc(r.splits, func(x, y split) int {
		return cmp.Or(cmp.Compare(x.before, y.before), cmp.Compare(x.reach(), y.reach()), cmp.Compare(x.block, y.block))
	})
	order, splits := make([]mir.Block, 0, len(r.f.Order)+len(r.splits)), r.splits
	for _, id := range r.f.Order {
		order = append(order, id)
		for ; len(splits) > 0 && splits[0].before == r.blocks[id].end; splits = splits[1:] {
			order = append(order, splits[0].block)
		}
	}
	r.f.Order = order
}

// reach is how far back the block jumps. For a jump forwards it wraps around to the greatest.
func (s split) reach() uint32 { return uint32(s.before - s.target - 1) }
