// Spill slots. A value owns its slot for all of its life. A phi in a slot forms a web
// with those of its arguments that are never live at the same time as another
// member, so that its edges copy nothing. A linear scan then packs the webs.

package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// maxSpans keeps joining linear: a web whose life is in more pieces than this stops growing.
const maxSpans = 512

// span is the positions from start up to, but not including, end.
type span struct{ start, end int32 }

// death is the last use of a value in a block at whose end it is not live.
type death struct {
	value    mir.Value
	position int32
}

// web is a set of values that share a slot. Each value with a slot starts as one, and index says which.
type web struct {
	value  mir.Value
	parent int32 // in a union-find forest
	hull   span
	offset int32
}

// affinity is a copy that vanishes if two webs are joined.
type affinity struct {
	phi, arg  int32
	frequency float32
}

type slotter struct {
	*allocator
	webs  []web
	spans [][]span // by web, for those that may be joined
}

func (a *allocator) assignSlots() {
	moves := len(a.stores) + len(a.edges)
	for i := range a.edges {
		moves += len(a.edges[i].sources) / 2
	}
	a.places = make([]Place, len(a.values), len(a.values)+moves)
	s := slotter{allocator: a}
	count := 0
	for i := range a.values {
		if a.values[i].slot != 0 {
			count++
		}
	}
	if count == 0 {
		return
	}
	s.webs = make([]web, 0, count)
	for i := range a.values {
		if v := &a.values[i]; v.slot != 0 {
			v.index = int32(len(s.webs))
			s.webs = append(s.webs, web{value: mir.Value(i), parent: v.index, hull: span{v.def, max(v.end, v.def+1)}})
		}
	}
	if affinities := s.affinities(); len(affinities) > 0 {
		s.findSpans()
		for _, pair := range affinities {
			s.join(s.root(pair.phi), s.root(pair.arg))
		}
	}
	for _, class := range a.classes { // the largest first, which keeps all aligned
		s.pack(class, a.registers[class].Bytes)
	}
	for i, w := range s.webs {
		v, place := &a.values[w.value], Place{Where: InSlot, Offset: s.webs[s.root(int32(i))].offset}
		a.places[v.slot] = place
		if v.is(slotPhi) {
			a.places[w.value] = place
		}
	}
}

// affinities lists the copies between slots, the most frequent first.
func (s *slotter) affinities() []affinity {
	var list []affinity
	for i := range s.edges {
		e := &s.edges[i]
		for column, id := range s.blocks[e.to].Phis {
			if phi, arg := &s.values[id], &s.values[e.sources[column].value]; phi.is(slotPhi) && arg.slot != 0 {
				phi.flags |= inWeb
				arg.flags |= inWeb
				list = append(list, affinity{phi.index, arg.index, e.frequency})
			}
		}
	}
	slices.SortStableFunc(list, func(x, y affinity) int { return cmp.Compare(y.frequency, x.frequency) })
	return list
}

// findSpans finds exactly where the values with affinities are live.
func (s *slotter) findSpans() {
	s.spans = make([][]span, len(s.webs))
	var lists arena[span]
	extend := func(id mir.Value, b *block, end int32) {
		v := &s.values[id]
		if !v.is(inWeb) {
			return
		}
		list, start := s.spans[v.index], max(v.def, b.start)
		if list == nil {
			list = lists.take(2)[:0]
		}
		s.spans[v.index] = appendSpan(list, span{start, end})
	}
	deaths := s.deaths
	for _, id := range s.f.Order {
		b := &s.blocks[id]
		for _, phi := range b.Phis {
			extend(phi, b, b.start+1)
		}
		for ; len(deaths) > 0 && deaths[0].position < b.end; deaths = deaths[1:] {
			extend(deaths[0].value, b, deaths[0].position)
		}
		s.liveOut(b, true)
		for _, v := range s.touched {
			extend(v, b, b.end)
		}
	}
}

// appendSpan adds a span that starts no earlier than the last one.
func appendSpan(list []span, next span) []span {
	if last := len(list) - 1; last >= 0 && list[last].end >= next.start {
		list[last].end = max(list[last].end, next.end)
		return list
	}
	return append(list, next)
}

func (s *slotter) root(i int32) int32 {
	for s.webs[i].parent != i {
		s.webs[i].parent = s.webs[s.webs[i].parent].parent
		i = s.webs[i].parent
	}
	return i
}

// join makes one web of two, unless they interfere.
func (s *slotter) join(i, j int32) {
	x, y := s.spans[i], s.spans[j]
	if i == j || len(x)+len(y) > maxSpans {
		return
	}
	both := make([]span, 0, len(x)+len(y))
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].start < x[0].start {
			x, y = y, x
		}
		if len(y) > 0 && y[0].start < x[0].end {
			return
		}
		both, x = appendSpan(both, x[0]), x[1:]
	}
	s.spans[i], s.spans[j], s.webs[j].parent = both, nil, i
	s.webs[i].hull = span{both[0].start, both[len(both)-1].end}
}

// pack gives slots to the webs of a class.
func (s *slotter) pack(class mir.Class, size int32) {
	// An event is a position, a bit that puts starts after ends, and a web.
	const starts = 1 << 32
	var events []uint64
	for i, w := range s.webs {
		if w.parent == int32(i) && s.values[w.value].class == class {
			if events == nil {
				events = make([]uint64, 0, 2*(len(s.webs)-i))
			}
			events = append(events, uint64(w.hull.start)<<33|starts|uint64(i), uint64(w.hull.end)<<33|uint64(i))
		}
	}
	slices.Sort(events)
	var free []int32
	for _, event := range events {
		switch w := &s.webs[uint32(event)]; {
		case event&starts == 0:
			free = append(free, w.offset)
		case len(free) > 0:
			w.offset, free = free[len(free)-1], free[:len(free)-1]
		default:
			w.offset = s.slotBytes
			s.slotBytes += size
		}
	}
}
