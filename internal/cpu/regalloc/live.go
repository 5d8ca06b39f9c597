// Liveness, with the distance to each next use.
//
// A reducible graph needs no fixed point (Boissinot et al. 2011). One backward walk
// ignores the back edges. What it misses is exactly that whatever is live at a
// loop's header is live in all of the loop, so only the headers' lists are
// completed, and a reader adds the list of the loop that it is in.

package regalloc

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// Distances count instructions.
const (
	far      = 1 << 20   // beyond a loop's exit or a barrier
	veryFar  = 1 << 24   // in a cold block
	furthest = 1<<28 - 1 // no distance is greater
	unused   = -1        // the distance of a phi that is not live
)

// moment is when a value is next used: twice the position, plus one if that use is flexible.
type moment int32

const never moment = math.MaxInt32

func momentAt(position int32, flexible bool) moment {
	if flexible {
		return moment(2*position + 1)
	}
	return moment(2 * position)
}

func (m moment) position() int32 { return int32(m >> 1) }

// use says how far from the start of a block a value is next used.
type use struct {
	value    mir.Value
	distance int32
}

// invariant is a value that a loop uses and does not define.
type invariant struct {
	value mir.Value
	gain  int32 // from keeping it in a register
}

// nextUse returns the next use of v in the block at hand.
func (a *allocator) nextUse(v *value) moment {
	if v.stamp != a.epoch {
		return never
	}
	return v.next
}

// startEpoch makes every value dead.
func (a *allocator) startEpoch() {
	a.epoch++
	a.touched = a.touched[:0]
}

// noteUse records a use of id, unless an earlier one is known.
func (a *allocator) noteUse(id mir.Value, when moment) {
	if v := &a.values[id]; v.stamp != a.epoch {
		v.stamp, v.next = a.epoch, when
		a.touched = append(a.touched, id)
	} else {
		v.next = min(v.next, when)
	}
}

// noteUses records the uses in list, whose distances count from gap beyond a position.
func (a *allocator) noteUses(list []use, position, gap int32) {
	for _, u := range list {
		a.noteUse(u.value, momentAt(position+min(gap+u.distance, furthest), false))
	}
}

// liveOut starts an epoch with the values that are live at the end of b. Until
// liveness is complete, it leaves out those that are so only by way of a back edge.
func (a *allocator) liveOut(b *block, complete bool) {
	a.startEpoch()
	for _, index := range a.outgoing(b) {
		e := &a.edges[index]
		to := &a.blocks[e.to]
		var gap int32
		if e.loop != b.loop {
			gap = far
		}
		if to.Cold && !b.Cold {
			gap = veryFar
		}
		if complete || !e.back {
			a.noteUses(to.live, b.end, gap)
		}
		if l := &a.loops[to.loop]; complete && to.loop != 0 && l.header != e.to {
			a.noteUses(a.blocks[l.header].live, b.end, gap+l.end-to.start)
		}
		for i, phi := range to.Phis {
			arg, distance := a.f.Args(phi)[index-to.firstEdge], int32(0)
			if a.values[phi].is(slotPhi) {
				distance = far
			} else if to.phiUses != nil {
				distance = max(to.phiUses[i].distance, 0)
			}
			if !a.values[arg].is(floating) {
				a.noteUse(arg, momentAt(b.end+min(gap+distance, furthest), false))
			}
		}
	}
}

// liveness is the state of the backward walk.
type liveness struct {
	*allocator
	uses       []use
	invariants []invariant // of the leaf at hand
}

func (a *allocator) findLiveness() {
	w := liveness{allocator: a}
	for _, id := range slices.Backward(a.f.Order) {
		b := &a.blocks[id]
		a.liveOut(b, false)
		w.list(b, w.scan(b))
		if a.isHeader(id) {
			w.closeLoop(&a.loops[b.loop])
		}
	}
	for _, l := range a.loops[1:] {
		if l.parent != 0 {
			header := &a.blocks[l.header]
			a.startEpoch()
			a.noteUses(header.live, header.start, 0)
			a.noteUses(a.blocks[a.loops[l.parent].header].live, header.start, far)
			header.live = w.gather(header, never)
		}
	}
	for i := len(a.loops) - 1; i > 0; i-- {
		a.addToParent(&a.loops[i])
	}
}

// scan walks up b, and finds the pressure in it of the values that its loop
// defines. It returns the moment of the first barrier.
func (w *liveness) scan(b *block) moment {
	l, barrier := &w.loops[b.loop], never
	var count, peak [mir.NumClasses]int32
	for _, id := range w.touched {
		if v := &w.values[id]; v.def >= l.start {
			count[v.class]++
		}
	}
	peak = count
	for i := len(b.Insts); i >= 0; i-- {
		id := b.instAt(i)
		result, info := &w.values[id], w.f.Info(id)
		if w.nextUse(result) != never {
			count[result.class]--
			result.next = never
		}
		peak[result.class] = max(peak[result.class], count[result.class]+1)
		if isBarrier(w.f.Op(id)) {
			// No register survives it, so there is no room for anything from outside.
			barrier, peak = momentAt(result.def, false), [...]int32{mir.Scalar: far, mir.Vector: far, mir.Mask: far}
		}
		for j, arg := range w.f.Args(id) {
			v, flexible := &w.values[arg], info.Flexible.Has(j)
			if v.def < l.start && l.leaf && !b.Cold && !v.staysHome(flexible) {
				w.noteInvariant(arg, flexible)
			}
			if v.is(floating) {
				continue
			}
			if v.stamp != w.epoch && v.def >= l.start {
				count[v.class]++
				peak[v.class] = max(peak[v.class], count[v.class])
			}
			if !b.Cold {
				v.end = result.def
			}
			w.noteUse(arg, momentAt(result.def, false))
		}
		if info.Early {
			peak[result.class] = max(peak[result.class], count[result.class]+1)
		}
	}
	if b.loop != 0 && b.Cold == w.blocks[l.header].Cold {
		for _, class := range w.classes {
			l.peak[class] = max(l.peak[class], peak[class])
		}
	}
	return barrier
}

func (w *liveness) noteInvariant(id mir.Value, flexible bool) {
	v := &w.values[id]
	if int(v.index) >= len(w.invariants) || w.invariants[v.index].value != id {
		v.index = int32(len(w.invariants))
		w.invariants = append(w.invariants, invariant{value: id})
	}
	// Outside a register, a flexible use costs an operand in memory, and any other a whole instruction.
	if w.invariants[v.index].gain++; !flexible {
		w.invariants[v.index].gain += 3
	}
}

// list records what is live at the start of b, which has been scanned.
func (w *liveness) list(b *block, barrier moment) {
	b.phiUses = w.useLists.take(len(b.Phis))
	for i, phi := range b.Phis {
		b.phiUses[i] = use{phi, unused}
		if v := &w.values[phi]; w.nextUse(v) != never {
			b.phiUses[i].distance = distance(b, v.next, barrier)
			v.next = never
		}
	}
	b.live = w.gather(b, barrier)
}

func (w *liveness) gather(b *block, barrier moment) []use {
	w.uses = w.uses[:0]
	for _, id := range w.touched {
		if next := w.values[id].next; next != never {
			w.uses = append(w.uses, use{id, distance(b, next, barrier)})
		}
	}
	return w.useLists.clone(w.uses)
}

func distance(b *block, next, barrier moment) int32 {
	d := next.position() - b.start
	if next > barrier {
		d += far
	}
	return min(d, furthest)
}

// closeLoop makes sure that a value which l uses is near at its header, even if the use lies beyond an inner loop.
func (w *liveness) closeLoop(l *loop) {
	if l.leaf {
		l.invariants, w.invariants = slices.Clip(w.invariants), w.invariants[len(w.invariants):]
		return
	}
	live := w.blocks[l.header].live
	for i, u := range live {
		if first := w.values[u.value].end; first != 0 && first < l.end {
			live[i].distance = min(u.distance, far-1)
		}
	}
}

// addToParent counts what l needs towards the peak of the loop around it.
func (a *allocator) addToParent(l *loop) {
	parent := &a.loops[l.parent]
	if l.parent == 0 || a.blocks[l.header].Cold != a.blocks[parent.header].Cold {
		return
	}
	need := l.peak
	for _, u := range a.blocks[l.header].live {
		if v := &a.values[u.value]; v.def >= parent.start {
			need[v.class]++
		}
	}
	for _, u := range l.invariants {
		if v := &a.values[u.value]; v.is(floating) {
			need[v.class]++
		}
	}
	for _, class := range a.classes {
		parent.peak[class] = max(parent.peak[class], need[class])
	}
}
