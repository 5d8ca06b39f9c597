// Value ranges, by a walk down the dominator tree in which each branch narrows
// the values that it tests, for the blocks that only one of its edges leads to.
//
// Loops need no fixed point. A first walk knows nothing of a loop's phis, and
// notes what comes back to each: the exit test has bounded that on one side. A
// counter that only moves one way, and cannot wrap round, is bounded on the
// other by where it starts. The second walk begins each loop with both.

package analysis

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// RangeOptions steer [Ranges].
type RangeOptions struct {
	// Inexact trusts only what Vulkan promises, as code for a GPU or in fast math
	// must: not the op table's rounding, nor its answers where SPIR-V has none.
	Inexact bool
	// Visit, if set, sees each phi, instruction and terminator, after those that
	// dominate it. During the call, ranges are those at that place. It may add
	// constants, and change the instruction into one that gives the same result.
	Visit func(*ValueRanges, ir.Value)
}

// ValueRanges holds the ranges of a function's scalars and vectors. That of a
// vector covers all its lanes.
//
// A range holds for the invocations that reach the instruction. It may rest on
// the branches above, so it says nothing of a lane that is switched off.
type ValueRanges struct {
	f       *ir.Func
	dom     *cfg.DomTree
	machine rangeMachine
	slots   []uint32 // by value: its bound in the machine, or 0 if not yet known
	undo    []overwritten

	edges     []phiEdge
	firstEdge []uint32 // by block: the last of edges that leaves it, or 0
	counts    []bool   // by value: it may bound a loop's counter
	loopPhis  map[ir.Value]loopPhi

	evaluator ir.Evaluator
	leaves    [5]ir.Leaf
	arguments [4]ir.Argument
}

// phiEdge leads to a block that has phis.
type phiEdge struct {
	to          ir.Block
	index, next uint32 // among the predecessors of to; the next edge from the same block
}

// loopPhi is what the first walk saw on the back edges of an integer phi.
type loopPhi struct {
	back    Int  // what comes back
	before  Int  // the phi itself at that point
	step    Int  // the difference
	stepped bool // whether that is known
	shrinks bool // what comes back is, unsigned, at most the phi
}

// Ranges bounds the values of f, whose dominator tree is dom.
func Ranges(f *ir.Func, dom *cfg.DomTree, options RangeOptions) *ValueRanges {
	r := new(ValueRanges)
	r.Compute(f, dom, options)
	return r
}

// Compute is [Ranges] in the memory of r, which forgets what it held.
func (r *ValueRanges) Compute(f *ir.Func, dom *cfg.DomTree, options RangeOptions) {
	size := 0
	for _, info := range f.Blocks() {
		size += len(info.Insts)
	}
	*r = ValueRanges{
		f: f, dom: dom, machine: newRangeMachine(options.Inexact, slices.Grow(r.machine.bounds[:0], 32+size)),
		slots: scratch.Zeroed(r.slots, f.NumValues()), undo: r.undo[:0], loopPhis: map[ir.Value]loopPhi{},
		edges: scratch.Zeroed(r.edges, 1), firstEdge: scratch.Zeroed(r.firstEdge, f.NumBlocks()),
	}
	r.evaluator = ir.Evaluator{Module: f.Module, Machine: &r.machine}
	if lastLatch := r.findEdges(); lastLatch >= 0 {
		r.counts = r.findCounting()
		r.walk(dom.Preorder()[:lastLatch+1], true, nil)
		r.machine.bounds = r.machine.bounds[:ir.F64+1]
		clear(r.slots)
	}
	r.walk(dom.Preorder(), false, options.Visit)
}

// Int returns the range of a scalar or vector of integers or booleans.
func (r *ValueRanges) Int(v ir.Value) Int {
	leaf := r.leaf(v)
	return r.machine.bounds[leaf.Word].Int
}

// Float returns the range of a scalar or vector of floats.
func (r *ValueRanges) Float(v ir.Value) Float {
	leaf := r.leaf(v)
	return r.machine.bounds[leaf.Word].Float
}

// scalarOf returns the type of the lanes of v, or ir.Void if it has no range.
func (r *ValueRanges) scalarOf(v ir.Value) ir.Type {
	t := r.f.Type(v)
	if t <= ir.F64 {
		return t
	}
	if info := r.f.Module.Type(t); info.Kind == ir.KindVector && info.Elem.IsScalar() {
		return info.Elem
	}
	return ir.Void
}

func (r *ValueRanges) leaf(v ir.Value) ir.Leaf {
	for int(v) >= len(r.slots) {
		r.slots = append(r.slots, 0)
	}
	t, slot := r.scalarOf(v), &r.slots[v]
	if *slot == 0 {
		c := r.f.ConstOf(v)
		if c == 0 || t == ir.Void {
			return unknown(t)
		}
		*slot = uint32(r.ofConst(t, c).Word)
	}
	return ir.Leaf{Type: t, Word: uint64(*slot)}
}

// findEdges lists the edges into phis, and returns the place in the preorder of
// the last block from which one goes back, or -1.
func (r *ValueRanges) findEdges() (lastLatch int) {
	lastLatch = -1
	for at, b := range r.dom.Preorder() {
		if info := r.f.Block(b); len(info.Phis) > 0 {
			for i, p := range info.Preds {
				r.edges = append(r.edges, phiEdge{b, uint32(i), r.firstEdge[p]})
				r.firstEdge[p] = uint32(len(r.edges) - 1)
			}
		}
		for _, s := range r.f.Succs(b) {
			if len(r.f.Block(s).Phis) > 0 && r.dom.Dominates(s, b) {
				lastLatch = at
			}
		}
	}
	return lastLatch
}

// countingDepth is how far back from a phi or a branch the first walk looks.
const countingDepth = 6

// findCounting marks the integers that are a few steps from a back edge or a branch.
func (r *ValueRanges) findCounting() []bool {
	var level, next []ir.Value
	for b, info := range r.f.Blocks() {
		level = append(level, r.f.Args(info.Term)...)
		for e := r.firstEdge[b]; e != 0; e = r.edges[e].next {
			if to := r.edges[e].to; r.dom.Dominates(to, b) {
				level = append(level, r.f.Block(to).Phis...)
			}
		}
	}
	counts := make([]bool, r.f.NumValues())
	for range countingDepth {
		for _, v := range level {
			if !counts[v] && !r.scalarOf(v).IsFloat() {
				counts[v], next = true, append(next, r.f.Args(v)...)
			}
		}
		level, next = next, level[:0]
	}
	return counts
}

// walk visits blocks in preorder. The first walk of two skips what does not count.
func (r *ValueRanges) walk(blocks []ir.Block, first bool, visit func(*ValueRanges, ir.Value)) {
	var marks []int // by depth: the length of the undo log above the block there
	for _, b := range blocks {
		if depth := r.dom.Depth(b); depth < len(marks) {
			r.retract(marks[depth])
			marks = marks[:depth]
		}
		marks = append(marks, len(r.undo))
		r.enter(b)
		for v := range r.f.Block(b).All() {
			if t := r.scalarOf(v); t != ir.Void && r.f.Op(v) != ir.OpPhi && (!first || r.counts[v]) {
				r.define(v, t)
			}
			if visit != nil {
				visit(r, v)
			}
		}
		for e := r.firstEdge[b]; e != 0; e = r.edges[e].next {
			r.leave(b, r.edges[e], first)
		}
	}
	r.retract(0)
}

func (r *ValueRanges) define(v ir.Value, t ir.Type) {
	result := r.compute(v, t, r.f.Args(v))
	if r.machine.inexact && r.f.Flags(v)&ir.Relaxed != 0 {
		result = unknown(t)
	}
	r.slots[v] = uint32(result.Word)
}

// enter assumes the edge into b, if there is one only, and widens the phis of a loop.
func (r *ValueRanges) enter(b ir.Block) {
	info, forward := r.f.Block(b), 0
	for _, p := range info.Preds {
		if !r.dom.Dominates(b, p) {
			forward++
		}
	}
	if forward == 1 {
		r.assumeEdge(r.dom.Idom(b), b)
	}
	if forward == len(info.Preds) {
		return
	}
	for _, phi := range info.Phis {
		t := r.scalarOf(phi)
		all := unknown(t)
		if seen, found := r.loopPhis[phi]; found {
			all = r.machine.ofInt(t, seen.widen(t, r.Int(phi)))
		}
		r.slots[phi] = uint32(all.Word)
	}
}

// leave hands the phis at the end of an edge their arguments.
func (r *ValueRanges) leave(from ir.Block, e phiEdge, first bool) {
	back := r.dom.Dominates(e.to, from)
	if back && !first {
		return
	}
	mark := len(r.undo)
	r.assumeEdge(from, e.to)
	for _, phi := range r.f.Block(e.to).Phis {
		switch t, arg := r.scalarOf(phi), r.f.Arg(phi, int(e.index)); {
		case t == ir.Void, back && t.IsFloat():
		case back:
			r.noteBackEdge(phi, arg, t)
		default:
			all := r.leaf(arg)
			if r.slots[phi] != 0 {
				all = r.machine.union(all, r.leaf(phi))
			}
			r.slots[phi] = uint32(all.Word)
		}
	}
	r.retract(mark)
}

func (r *ValueRanges) noteBackEdge(phi, arg ir.Value, t ir.Type) {
	seen := loopPhi{back: r.Int(arg), before: r.Int(phi)}
	if earlier, found := r.loopPhis[phi]; found {
		r.loopPhis[phi] = loopPhi{back: seen.back.union(earlier.back)}
		return
	}
	switch op, args := r.f.Op(arg), r.f.Args(arg); {
	case op == ir.OpIAdd && args[0] == phi:
		seen.step, seen.stepped = r.Int(args[1]), true
	case op == ir.OpIAdd && args[1] == phi:
		seen.step, seen.stepped = r.Int(args[0]), true
	case op == ir.OpISub && args[0] == phi:
		seen.step, seen.stepped = subInts(t, Int{}, r.Int(args[1])).tighten(t), true
	case op == ir.OpLShr && args[0] == phi, op == ir.OpUDiv && args[0] == phi && r.Int(args[1]).UMin > 0:
		seen.shrinks = true
	}
	r.loopPhis[phi] = seen
}

// widen returns the range of a phi that enters its loop within start.
func (p *loopPhi) widen(t ir.Type, start Int) Int {
	r := start.union(p.back)
	if p.shrinks {
		r.UMax = start.UMax
	}
	if !p.stepped {
		return r
	}
	before, all := p.before.intersect(r), anyInt(t)
	switch {
	case p.step.SMin >= 0:
		if before.SMax <= all.SMax-p.step.SMax {
			r.SMin = start.SMin
		}
		if before.UMax <= all.UMax-uint64(p.step.SMax) {
			r.UMin = start.UMin
		}
	case p.step.SMax <= 0:
		if before.SMin >= all.SMin-p.step.SMin {
			r.SMax = start.SMax
		}
		if before.UMin >= magnitude(p.step.SMin) {
			r.UMax = start.UMax
		}
	}
	return r.withBits(t.Mask() << min(start.LowZeros(), p.step.LowZeros()))
}
