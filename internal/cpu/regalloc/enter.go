// The spiller between blocks: which values a block starts with in registers, and
// what each edge must store and reload to make that so.

package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// candidate is a value that some predecessors have in a register.
type candidate struct {
	value mir.Value
	votes int
}

// rank packs a tier, an order within the tier, and a value, so that the best sorts first.
type rank uint64

func rankOf(tier int, order int32, v mir.Value) rank {
	return rank(tier)<<60 | rank(min(order, furthest))<<32 | rank(v)
}

func (r rank) value() mir.Value { return mir.Value(r) }

// pick moves the best of the ranking to chosen, for as long as there is room.
func (s *spiller) pick(room *[mir.NumClasses]int32) {
	want := *room
	for _, r := range s.ranking {
		want[s.values[r.value()].class]--
	}
	if slices.Min(want[:]) < 0 {
		slices.Sort(s.ranking)
	}
	for _, r := range s.ranking {
		if class := s.values[r.value()].class; room[class] > 0 {
			room[class]--
			s.chosen = append(s.chosen, r.value())
		}
	}
	s.ranking = s.ranking[:0]
}

func (s *spiller) allRegisters() (counts [mir.NumClasses]int32) {
	for _, class := range s.classes {
		counts[class] = int32(len(s.registers[class].Free))
	}
	return counts
}

// hottest returns the frequency of the forward edges into b that get their way.
func (a *allocator) hottest(b *block) float32 {
	var most float32
	for _, e := range a.incoming(b) {
		if !e.back {
			most = max(most, e.frequency)
		}
	}
	return most
}

// chooseForLoop takes the phis. What the loop's peak leaves goes to the values from
// outside that it uses, and then to those that are in registers and only pass through.
func (s *spiller) chooseForLoop() {
	b, l := s.block, &s.loops[s.block.loop]
	s.chosen = s.chosen[:0]
	for _, u := range b.phiUses {
		if u.distance != unused {
			s.ranking = append(s.ranking, rankOf(0, u.distance, u.value))
		}
	}
	room := s.allRegisters()
	s.pick(&room)
	for class, all := range s.allRegisters() {
		room[class] = min(room[class], all-l.peak[class])
	}

	s.startEpoch()
	for _, u := range l.invariants {
		s.noteUse(u.value, 0)
		s.ranking = append(s.ranking, rankOf(0, furthest-min(u.gain, furthest), u.value))
	}
	hottest := s.hottest(b)
	way := slices.IndexFunc(s.incoming(b), func(e edge) bool { return !e.back && e.frequency == hottest })
	exit := s.view(b.Preds[way])
	for _, u := range b.live {
		if s.nextUse(&s.values[u.value]) == never && (u.distance < far || s.find(exit, u.value).name != 0) {
			s.ranking = append(s.ranking, rankOf(1, u.distance, u.value))
		}
	}
	s.pick(&room)
	if l.leaf {
		s.leaf, s.hoisted = l, s.hoisted[:0]
		for _, id := range s.chosen {
			if s.values[id].is(floating) {
				s.hoisted = append(s.hoisted, id)
			}
		}
	}
}

// chooseForJoin takes what all the hot predecessors have in registers, and then
// what some of them have, if it is used before long.
func (s *spiller) chooseForJoin() {
	b := s.block
	s.chosen, s.candidates = s.chosen[:0], s.candidates[:0]
	if len(b.Preds) == 1 && len(b.Phis) == 0 {
		for _, h := range s.blocks[b.Preds[0]].exit {
			if s.nextUse(&s.values[h.value]) != never {
				s.chosen = append(s.chosen, h.value)
			}
		}
		return
	}
	hottest, voters := s.hottest(b), 0
	for _, phi := range b.Phis {
		s.candidates = append(s.candidates, candidate{value: phi})
	}
	for i, e := range s.incoming(b) {
		if e.frequency != hottest {
			continue
		}
		voters++
		exit := s.view(e.from)
		for j, phi := range b.Phis {
			if arg := s.f.Args(phi)[i]; s.values[arg].is(floating) || s.find(exit, arg).name != 0 {
				s.candidates[j].votes++
			}
		}
	}
	for _, e := range s.incoming(b) {
		if e.frequency == hottest {
			s.vote(s.blocks[e.from].exit)
		}
	}
	for _, c := range s.candidates {
		next := s.nextUse(&s.values[c.value])
		switch distance := next.position() - b.start; {
		case next == never || c.votes == 0:
		case c.votes == voters:
			s.ranking = append(s.ranking, rankOf(0, distance, c.value))
		case distance < far:
			s.ranking = append(s.ranking, rankOf(1, distance, c.value))
		}
	}
	room := s.allRegisters()
	s.pick(&room)
}

func (s *spiller) vote(exit []held) {
	for _, h := range exit {
		v := &s.values[h.value]
		if int(v.index) >= len(s.candidates) || s.candidates[v.index].value != h.value {
			v.index = int32(len(s.candidates))
			s.candidates = append(s.candidates, candidate{value: h.value})
		}
		s.candidates[v.index].votes++
	}
}

// view returns the exit of b, ready for find.
func (s *spiller) view(b mir.Block) []held {
	exit := s.blocks[b].exit
	for i, h := range exit {
		s.values[h.value].index = int32(i)
	}
	return exit
}

// find says how the exit last viewed holds v.
func (s *spiller) find(exit []held, v mir.Value) held {
	if i := int(s.values[v].index); i < len(exit) && exit[i].value == v {
		return exit[i]
	}
	return held{value: v, clean: true}
}

// enter seats the chosen values, and couples the forward edges to them.
func (s *spiller) enter() {
	b := s.block
	b.entry = s.heldLists.take(len(s.chosen))
	for i, id := range s.chosen {
		v := &s.values[id]
		s.admit(resident{value: id, name: id, next: s.nextUse(v), entry: uint8(i + 1), clean: v.def != b.start})
	}
	s.mergeExits()
	for i, id := range s.chosen {
		v := &s.values[id]
		b.entry[i] = held{value: id, name: id, clean: s.residents[v.class][v.seat-1].clean}
	}
	for _, u := range b.phiUses {
		if u.distance != unused && s.values[u.value].seat == 0 {
			s.defineInSlot(u.value)
		}
	}
	if len(b.Preds) == 1 && len(b.Phis) == 0 {
		return
	}
	for i, e := range s.incoming(b) {
		if !e.back {
			s.couple(b.firstEdge + int32(i))
		}
	}
}

// mergeExits stores what the forward edges leave behind. A resident stays clean only if it is so on all of them.
func (s *spiller) mergeExits() {
	edges := s.incoming(s.block)
	for i := range edges {
		if edges[i].back {
			continue
		}
		for _, h := range s.blocks[edges[i].from].exit {
			switch v := &s.values[h.value]; {
			case h.clean:
			case v.seat != 0:
				s.residents[v.class][v.seat-1].clean = false
			case s.nextUse(v) != never:
				s.storeOnEdge(h, &edges[i])
			}
		}
	}
}

// couple records where an edge finds the argument of each phi, and reloads what its end expects and its start lacks.
func (s *spiller) couple(index int32) {
	e := &s.edges[index]
	to, exit := &s.blocks[e.to], s.view(e.from)
	e.sources = s.heldLists.take(len(to.Phis))
	for i, phi := range to.Phis {
		source := s.find(exit, s.f.Args(phi)[index-to.firstEdge])
		e.sources[i] = source
		if v := &s.values[source.value]; s.values[phi].is(slotPhi) && v.is(isPhi) && !source.clean {
			v.cost += e.frequency
		}
	}
	for _, h := range to.entry {
		if v := &s.values[h.value]; v.def != to.start && s.find(exit, h.value).name == 0 {
			v.flags |= reloaded
			s.edgeReloads = append(s.edgeReloads, edgeReload{index, h.value})
		}
	}
}

// leave records the registers at the end of the block, and couples its back edges.
// Those need no stores: what a header lacks in registers has been in its slot since before the loop.
func (s *spiller) leave() {
	b, count := s.block, 0
	for _, class := range s.classes {
		count += len(s.residents[class])
	}
	b.exit = s.heldLists.take(count)[:0]
	for _, class := range s.classes {
		for _, r := range s.residents[class] {
			b.exit = append(b.exit, held{value: r.value, name: r.name, clean: r.clean})
			s.values[r.value].seat = 0
		}
		s.residents[class] = s.residents[class][:0]
	}
	for _, index := range s.outgoing(b) {
		if s.edges[index].back {
			s.couple(index)
		}
	}
}
