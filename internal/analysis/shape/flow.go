package shape

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// maxRounds bounds the passes over a loop before its phis are given up as varying.
const maxRounds = 8

func (r *Result) findExits() {
	r.Exits = make([][]ir.Block, r.Loops.Len())
	for _, b := range r.Loops.Order() {
		for _, s := range r.Func.Succs(b) {
			for l := r.Loops.Of(b); l != 0 && !r.Loops.Contains(l, s); l = r.Loops.Parent(l) {
				if exits := r.Exits[l]; len(exits) == 0 || exits[len(exits)-1] != s {
					r.Exits[l] = append(exits, s)
				}
			}
		}
	}
}

// findPostdominators works on the graph in which a back edge leads to the exits of
// its loop. So a block postdominates another only if lanes reach it in the same round.
func (r *Result) findPostdominators() {
	order := r.Loops.Order()
	r.postIdom = make([]ir.Block, r.Func.NumBlocks()) // 0 is the end of everything
	for _, b := range slices.Backward(order) {
		first := true
		meet := func(s ir.Block) {
			if first {
				r.postIdom[b], first = s, false
			}
			r.postIdom[b] = r.commonPostdominator(r.postIdom[b], s)
		}
		for _, s := range r.Func.Succs(b) {
			switch exits := r.Exits[r.Loops.Of(s)]; {
			case !r.IsBackEdge(b, s):
				meet(s)
			case len(exits) == 0:
				meet(0)
			default:
				for _, exit := range exits {
					meet(exit)
				}
			}
		}
	}
}

func (r *Result) commonPostdominator(a, b ir.Block) ir.Block {
	for a != b && a != 0 && b != 0 {
		if r.Loops.Index(a) > r.Loops.Index(b) {
			a, b = b, a
		}
		a = r.postIdom[a]
	}
	return min(a, b)
}

// IsBackEdge reports whether the edge from b to s starts another round of a loop.
func (r *Result) IsBackEdge(b, s ir.Block) bool { return r.Loops.Index(s) <= r.Loops.Index(b) }

// Above returns the nearest dominator of b that is in no loop but those around b.
// Between two runs of it, b collects lanes at most once.
func (r *Result) Above(b ir.Block) ir.Block {
	d := r.Dom.Idom(b)
	for r.Loops.Of(d) != 0 && !r.Loops.Contains(r.Loops.Of(d), b) {
		d = r.Dom.Idom(r.Loops.Header(r.Loops.Of(d)))
	}
	return d
}

// findRepeatable goes by the order in which a chunk runs blocks, since one side of
// a branch runs before the other.
func (r *Result) findRepeatable() {
	f, order := r.Func, r.Loops.Order()
	r.repeatable = make([]bool, f.NumValues())
	// Lanes that are bound for an endless loop wait while later chunks run, and would be forgotten.
	if !r.config.Guess || slices.ContainsFunc(r.Exits[1:], func(exits []ir.Block) bool { return len(exits) == 0 }) {
		return
	}
	isEffect := func(v ir.Value) bool {
		return f.Op(v) == ir.OpEmit || (f.Op(v) == ir.OpStoreAt || f.Op(v) == ir.OpAtomicAt) && f.Address(v).Space != ir.SpacePrivate
	}
	start := f.BlockOf(r.chunk)
	order = order[r.Loops.Index(start):]
	if at := slices.IndexFunc(order, func(b ir.Block) bool { return slices.ContainsFunc(f.Block(b).Insts, isEffect) }); at >= 0 {
		end := at + 1
		for l := r.Loops.Of(order[at]); l != 0 && !r.Loops.Contains(l, start); l = r.Loops.Parent(l) {
			end = r.Loops.Index(r.Loops.Header(l)) - r.Loops.Index(start) // a later round follows the effect
		}
		order = order[:end]
	}
	started := false
	for _, b := range order {
		for _, v := range f.Block(b).Insts {
			r.repeatable[v], started = started, started || v == r.chunk
			if isEffect(v) {
				return
			}
		}
	}
}

// solve goes through the blocks in order, and back to a loop's header while a
// round changes what the header assumed.
func (r *Result) solve() {
	order := r.Loops.Order()
	rounds := make([]int, r.Loops.Len())
	entered := make([]bool, r.Loops.Len())
	for i := 0; i < len(order); i++ {
		b := order[i]
		l := r.Loops.Of(b)
		if r.Loops.IsHeader(b) {
			r.enterLoop(l, !entered[l])
			entered[l] = true
		} else {
			r.enterBlock(b)
		}
		for _, v := range r.Func.Block(b).Insts {
			r.shapes[v] = r.transfer(v, b)
		}
		if l == 0 || r.Latch(l) != b {
			continue
		}
		if rounds[l]++; r.closeLoop(l, rounds[l] > maxRounds) {
			i = r.Loops.Index(r.Loops.Header(l)) - 1
		} else {
			rounds[l] = 0
		}
	}
}

// Latch returns the block that has the loop's back edge. It is the loop's last.
func (r *Result) Latch(l cfg.Loop) ir.Block {
	blocks := r.Loops.Blocks(l)
	return blocks[len(blocks)-1]
}

// Preheader returns the block from which a loop is entered.
func (r *Result) Preheader(l cfg.Loop) ir.Block { return r.Dom.Idom(r.Loops.Header(l)) }

func (r *Result) enterLoop(l cfg.Loop, first bool) {
	f, header, before := r.Func, r.Loops.Header(l), r.Preheader(l)
	if r.Class[header] = r.Class[before]; r.Divergent[l] {
		r.Class[header] = header
	}
	for _, phi := range f.Block(header).Phis {
		start := r.At(f.Arg(phi, slices.Index(f.Preds(header), before)), before)
		start.Sweeps = start.Sweeps || r.chunk != 0 && phi == f.Arg(r.chunk, 0)
		if !first {
			start = merge(start, r.shapes[phi])
		}
		r.shapes[phi] = start
	}
}

// closeLoop reports whether the loop needs another pass.
func (r *Result) closeLoop(l cfg.Loop, giveUp bool) (again bool) {
	f, header, latch := r.Func, r.Loops.Header(l), r.Latch(l)
	if !r.Divergent[l] && r.diverges(l) {
		r.Divergent[l], again = true, true
	}
	back := slices.Index(f.Preds(header), latch)
	for _, phi := range f.Block(header).Phis {
		merged := merge(r.shapes[phi], r.At(f.Arg(phi, back), latch))
		if giveUp && (r.chunk == 0 || phi != f.Arg(r.chunk, 0)) {
			merged = Shape{Kind: Varying}
		}
		r.shapes[phi], again = merged, again || merged != r.shapes[phi]
	}
	return again
}

func (r *Result) diverges(l cfg.Loop) bool {
	header := r.Loops.Header(l)
	for _, b := range r.Loops.Blocks(l) {
		for _, s := range r.Func.Succs(b) {
			if (s == header || !r.Loops.Contains(l, s)) && (r.Class[b] != r.Class[header] || r.Parts(b)) {
				return true
			}
		}
	}
	return false
}

func (r *Result) enterBlock(b ir.Block) {
	f, preds := r.Func, r.Func.Preds(b)
	if b == ir.Entry {
		r.Class[b] = b
		return
	}
	r.Class[b] = r.Class[preds[0]]
	r.Collects[b] = slices.ContainsFunc(preds, func(p ir.Block) bool {
		return r.Class[p] != r.Class[b] || r.Parts(p) || r.Escapes(p, b) != 0
	})
	if r.Collects[b] {
		above := r.Above(b)
		if r.Class[b] = b; r.commonPostdominator(above, b) == b {
			r.Class[b] = r.Class[above]
		}
	}
	only := r.onlyWayIn(b)
	for _, phi := range f.Block(b).Phis {
		merged := Shape{Kind: Varying}
		if only >= 0 {
			merged = r.At(f.Arg(phi, only), b)
		} else if !r.Collects[b] {
			merged = r.At(f.Arg(phi, 0), preds[0])
			for i, a := range f.Args(phi) {
				merged = merge(merged, r.At(a, preds[i]))
			}
		}
		r.shapes[phi] = merged
	}
}

// onlyWayIn returns the place of the one predecessor from which lanes come to b, all
// in the same round, or -1. The edges that draw blocks into a loop are never taken,
// and should not make its counters vary.
func (r *Result) onlyWayIn(b ir.Block) int {
	f, only := r.Func, -1
	for i, p := range f.Preds(b) {
		if info := f.Block(p); f.Op(info.Term) == ir.OpBranch {
			if holds, known := f.ScalarBits(f.Arg(info.Term, 0)); known && info.Succs[1-holds] != b {
				continue
			}
		}
		if only >= 0 || r.Escapes(p, b) != 0 {
			return -1
		}
		only = i
	}
	return only
}

// merge gives the shape of a value that is one of two for the whole chunk.
func merge(a, b Shape) Shape {
	kind := max(a.Kind, b.Kind)
	if kind == Varying || a.Stride != b.Stride {
		return Shape{Kind: Varying}
	}
	return Shape{kind, min(a.Zeros, b.Zeros), a.Sweeps || b.Sweeps, a.Stride}
}
