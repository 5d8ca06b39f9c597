// Forward gives a load the value that an earlier store or load of the same place
// left, and removes the stores that change nothing or are overwritten unread.
//
// It walks the dominator tree with a log of what may have written memory on the way
// down: each store with its place, and for a join or a loop the regions written on
// the paths that lead there. A remembered value is good if nothing in the log since
// may alias it. That search has a bound, so the pass is linear. Dead stores are
// found the same way, backwards through one block with a log of reads.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// forwardMaxSearch bounds the entries of the log that one question looks at.
const forwardMaxSearch = 256

// forwardEvent is an entry of the log.
type forwardEvent struct {
	regions analysis.Regions
	place   analysis.Place // or 0 for anywhere in the regions
}

// forwardFact says what a place held at some point.
type forwardFact struct {
	value, cond ir.Value // cond is that of a flat access
	loaded      bool
	block       ir.Block
	logged      int    // the length of the log then
	hidden      uint32 // the fact about the same place that this one hides
}

type forwarder struct {
	*unit
	memory  *analysis.Memory
	written analysis.Regions // anywhere in the function
	log     []forwardEvent
	facts   []forwardFact
	latest  []uint32 // by place: an index into facts
	changed bool
}

func forward(u *unit) change {
	work := u.work()
	work.memory.Reset(u.Func)
	w := &work.forwarder
	*w = forwarder{unit: u, memory: &work.memory, log: w.log[:0], facts: scratch.Zeroed(w.facts, 1), latest: w.latest[:0]}
	onTheWay := w.writesOnTheWay()
	logged, stores := work.words.Make(u.NumBlocks()), work.words.Make(u.NumBlocks())
	for _, b := range u.Dominators().Preorder() {
		w.log = w.log[:logged[u.Dominators().Idom(b)]]
		w.note(onTheWay[b], 0)
		for _, v := range u.Block(b).Insts {
			if op := u.Op(v); op == ir.OpStore || op == ir.OpStoreAt {
				stores[b]++
			}
			w.visit(v)
		}
		logged[b] = uint32(len(w.log))
	}
	clear(w.latest)
	w.facts = w.facts[:1]
	for b, info := range u.Blocks() {
		if w.log = w.log[:0]; stores[b] < 2 {
			continue
		}
		for _, v := range slices.Backward(info.Insts) {
			w.visitBackwards(b, v)
		}
	}
	if !w.changed {
		return unchanged
	}
	u.Sweep()
	return changedValues
}

// writesOnTheWay returns, for each block, the regions that may be written between
// the end of its immediate dominator and its start.
func (w *forwarder) writesOnTheWay() []analysis.Regions {
	dom, loops := w.Dominators(), w.Loops()
	inBlock, inLoop := w.work().regions.Make(w.NumBlocks()), make([]analysis.Regions, loops.Len())
	for b, info := range w.Blocks() {
		for _, v := range info.Insts {
			_, writes := w.memory.Touches(v)
			inBlock[b] |= writes
		}
		inLoop[loops.Of(b)] |= inBlock[b]
	}
	for l := cfg.Loop(loops.Len() - 1); l > 0; l-- {
		inLoop[loops.Parent(l)] |= inLoop[l]
	}
	w.written = inLoop[0]
	onTheWay, climbedFor := w.work().regions.Make(w.NumBlocks()), w.work().blocks.Make(w.NumBlocks())
	for _, b := range dom.ReversePostorder() {
		for _, p := range w.Preds(b) {
			if dom.Dominates(b, p) {
				onTheWay[b] |= inLoop[loops.Of(b)]
				continue
			}
			for ; p != dom.Idom(b) && climbedFor[p] != b; p = dom.Idom(p) {
				onTheWay[b], climbedFor[p] = onTheWay[b]|inBlock[p]|onTheWay[p], b
			}
		}
	}
	return onTheWay
}

func (w *forwarder) note(regions analysis.Regions, place analysis.Place) {
	if regions != 0 {
		w.log = append(w.log, forwardEvent{regions, place})
	}
}

// isUntouched reports whether nothing in the log from since on may alias place.
func (w *forwarder) isUntouched(place analysis.Place, since int) bool {
	regions := w.memory.Regions(place)
	if regions&w.written == 0 {
		return true
	}
	if len(w.log)-since > forwardMaxSearch {
		return false
	}
	for _, e := range w.log[since:] {
		if e.regions&regions != 0 && (e.place == 0 || w.memory.MayAlias(e.place, place)) {
			return false
		}
	}
	return true
}

func (w *forwarder) slot(place analysis.Place) *uint32 {
	if missing := w.memory.NumPlaces() - len(w.latest); missing > 0 {
		w.latest = append(w.latest, make([]uint32, missing)...)
	}
	return &w.latest[place]
}

func (w *forwarder) remember(place analysis.Place, fact forwardFact) {
	at := w.slot(place)
	fact.logged, fact.hidden = len(w.log), *at
	*at, w.facts = uint32(len(w.facts)), append(w.facts, fact)
}

// recall returns the latest fact about whole from a dominator of b, if its part is still as it was.
func (w *forwarder) recall(whole, part analysis.Place, b ir.Block) (fact forwardFact, found bool) {
	at := w.slot(whole)
	for *at != 0 && !w.Dominators().Dominates(w.facts[*at].block, b) {
		*at = w.facts[*at].hidden // the walk never comes back to that block
	}
	return w.facts[*at], *at != 0 && w.isUntouched(part, w.facts[*at].logged)
}

// condOf returns the condition of a flat access, or 0 if the access always happens.
func (w *forwarder) condOf(v ir.Value) ir.Value {
	if op := w.Op(v); op != ir.OpLoadAt && op != ir.OpStoreAt {
		return 0
	}
	if bits, constant := w.ScalarBits(w.Arg(v, 1)); constant && bits != 0 {
		return 0
	}
	return w.Arg(v, 1)
}

// covers reports whether the access of a fact happened whenever v does.
func (w *forwarder) covers(fact forwardFact, v ir.Value) bool {
	return fact.cond == 0 || w.Resolve(fact.cond) == w.condOf(v)
}

func (w *forwarder) visit(v ir.Value) {
	switch op := w.Op(v); {
	case op == ir.OpLocal:
		if len(w.Args(v)) > 0 {
			w.remember(w.memory.Pointee(v), forwardFact{value: w.Arg(v, 0), block: ir.Entry})
		} else if w.Target == TargetCPU {
			w.remember(w.memory.Pointee(v), forwardFact{value: unsetValue(w.Func, w.Options, w.Module.Elem(w.Type(v))), block: ir.Entry})
		}
	case !w.memory.IsPlain(v):
		_, writes := w.memory.Touches(v)
		w.note(writes, 0)
	case op == ir.OpLoad, op == ir.OpLoadAt:
		place := w.memory.Accessed(v)
		fact := forwardFact{value: v, cond: w.condOf(v), loaded: true, block: w.BlockOf(v)}
		if w.reuse(v, place) || w.reusePart(v, place) {
			w.changed = true
		}
		w.remember(place, fact)
	default:
		w.store(v)
	}
}

// stored returns the value that a store writes.
func (w *forwarder) stored(v ir.Value) ir.Value {
	if w.Op(v) == ir.OpStoreAt {
		return w.Arg(v, 2)
	}
	return w.Arg(v, 1)
}

func (w *forwarder) store(v ir.Value) {
	place, value := w.memory.Accessed(v), w.stored(v)
	// A flat store stays even so: a whole struct is stored faster than one with a hole.
	fact, found := w.recall(place, place, w.BlockOf(v))
	if found && w.Op(v) == ir.OpStore && w.Resolve(fact.value) == value && w.covers(fact, v) {
		w.Remove(v)
		w.changed = true
		return
	}
	w.note(w.memory.Regions(place), place)
	w.remember(place, forwardFact{value: value, cond: w.condOf(v), block: w.BlockOf(v)})
}

// serves reports whether a load through a pointer may take its value from a fact about place.
func (w *forwarder) serves(fact forwardFact, place analysis.Place, load ir.Value) bool {
	if fact.loaded {
		return (w.Flags(fact.value)^w.Flags(load))&(ir.Relaxed|ir.NonUniform) == 0
	}
	return w.Target == TargetSPIRV || w.memory.InBounds(place)
}

func (w *forwarder) reuse(v ir.Value, place analysis.Place) bool {
	fact, found := w.recall(place, place, w.BlockOf(v))
	if !found || !w.covers(fact, v) || w.Op(v) == ir.OpLoad && !w.serves(fact, place, v) {
		return false
	}
	value, cond, t := w.Resolve(fact.value), w.condOf(v), w.Type(v)
	// Where its condition fails a load gives zero, as did a load under the same one.
	masked := cond == 0 || fact.loaded && fact.cond != 0
	switch {
	case w.Type(value) == t && masked:
		replaceKeepingNonUniform(w.Func, v, value)
	case w.Type(value) == t:
		w.become(v, ir.OpSelect, 0, cond, value, w.Const(w.Module.Zero(t)))
	case masked && w.Type(value).Bits() == t.Bits():
		w.become(v, ir.OpBitcast, 0, value)
	default:
		return false
	}
	return true
}

// reusePart takes a load from a value that is known for something around its place.
func (w *forwarder) reusePart(v ir.Value, place analysis.Place) bool {
	// A module may be allowed to load and store narrow numbers, and nothing else.
	if scalar := w.Module.ScalarOf(w.Type(v)); isHandle(w.Module, scalar) || scalar.IsScalar() && scalar != ir.Bool && scalar.Bits() < 32 {
		return false
	}
	var room [8]uint32
	path := room[:0]
	for whole, index, constant := w.memory.Whole(place); constant; whole, index, constant = w.memory.Whole(whole) {
		path = slices.Insert(path, 0, index)
		fact, found := w.recall(whole, place, w.BlockOf(v))
		if !found || !w.serves(fact, whole, v) {
			continue
		}
		if part, rest := knownPart(w.Func, w.Resolve(fact.value), path); len(rest) == 0 {
			replaceKeepingNonUniform(w.Func, v, part)
		} else {
			w.become(v, ir.OpExtract, w.Module.AddPath(rest...), part)
		}
		return true
	}
	return false
}

func (w *forwarder) become(v ir.Value, op ir.Op, imm ir.Imm, args ...ir.Value) {
	in := w.Inst(v)
	in.Op, in.Imm = op, imm
	w.SetInst(v, in)
	w.SetArgs(v, args...)
}

// visitBackwards removes v if it is a store that a later one in its block hides.
func (w *forwarder) visitBackwards(b ir.Block, v ir.Value) {
	op := w.Op(v)
	if !w.memory.IsPlain(v) {
		reads, _ := w.memory.Touches(v)
		w.note(reads, 0)
		return
	}
	place := w.memory.Accessed(v)
	if op == ir.OpLoad || op == ir.OpLoadAt {
		w.note(w.memory.Regions(place), place)
		return
	}
	value := w.stored(v)
	for whole := place; whole != 0; whole, _, _ = w.memory.Whole(whole) {
		later := w.facts[*w.slot(whole)]
		// A flat boolean may be narrower than its place.
		fits := op == ir.OpStore || w.Type(later.value) != ir.Bool || w.Type(value) == ir.Bool
		if later.block == b && fits && w.covers(later, v) && w.isUntouched(place, later.logged) {
			w.Remove(v)
			w.changed = true
			return
		}
	}
	w.remember(place, forwardFact{value: value, cond: w.condOf(v), block: b})
}
