// The unroll pass replaces a loop by one copy of its body for each round. It
// counts the rounds by running an exit test with the op table, so any counter
// that starts from a constant will do. This file chooses the loops; unrollcopy.go
// copies them.
//
// A nest is unrolled in waves, inner loops first, so that an outer loop is judged
// by what its body has become. An inner loop whose bounds are an outer one's
// counter can only be counted after that, and falls to a later wave.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Sizes are scalar operations for a CPU, and instructions for SPIR-V.
const (
	unrollSmall    = 600  // on a CPU, a loop that comes to no more is always unrolled
	unrollGenerous = 4096 // and one that has a hint, or that keeps an array in memory
	unrollHinted   = 1 << 12

	unrollCPUFunction   = 12000 // no function grows beyond these
	unrollSPIRVFunction = 1 << 17

	unrollMaxTrips = 1024
	unrollMaxWaves = 8
)

// unrollPlan is a loop that is to be unrolled.
type unrollPlan struct {
	header ir.Block
	back   int        // the predecessor of header that is its latch
	blocks []ir.Block // of its construct; only back edges point backwards
	test   loopTest
	trips  int
	// continues is the merge of the region that each round is, or 0 if it needs none.
	continues ir.Block
}

type unrollPlanner struct {
	*unit
	tree     *ir.Structure
	room     int        // how much the function may still grow
	folds    []ir.Block // by value: the header of a loop in whose copies it is a constant
	blocked  []bool     // by header: it contains a loop that this wave unrolls
	counted  []bool     // by header
	counters *unrollCounters
	lastUse  []ir.Block // by value
	tests    []loopTest
}

func unroll(u *unit) (changed change) {
	for wave := 0; wave < unrollMaxWaves && u.hasLoop(); wave++ {
		p := unrollPlanner{
			unit: u, tree: u.work().loopStructure.Compute(u.Func, u.Dominators()), room: -1,
			blocked: make([]bool, u.NumBlocks()), counted: make([]bool, u.NumBlocks()),
		}
		if !p.carryOut(p.plans()) {
			break
		}
		changed = changedFlow
	}
	return changed
}

// plans lists loops of which none contains another, later ones first.
func (p *unrollPlanner) plans() (plans []unrollPlan) {
	for _, header := range slices.Backward(p.Dominators().Preorder()) {
		if p.Block(header).Construct != ir.Loop {
			continue
		}
		if !p.blocked[header] {
			plan, worthIt := p.plan(header)
			if !worthIt {
				continue
			}
			plans = append(plans, plan)
		}
		p.blocked[p.tree.Loop(p.tree.Parent(header))] = true
	}
	return plans
}

func (p *unrollPlanner) plan(header ir.Block) (plan unrollPlan, worthIt bool) {
	info := p.Block(header)
	plan = unrollPlan{header: header, back: p.backEdge(header)}
	var hints spv.LoopControl
	if len(info.Control) > 0 {
		hints = spv.LoopControl(info.Control[0])
	}
	if plan.back < 0 || hints&spv.LoopControlDontUnroll != 0 || !p.endsRound(header, info.Preds[plan.back]) || !p.count(&plan) {
		return plan, false
	}
	p.counted[header] = true
	if !p.listBlocks(&plan) {
		return plan, false
	}
	if c := info.Continue; c != header && p.tree.MergeOf(c) == 0 {
		plan.continues = c
	}
	before, after := p.measure(&plan)
	if after > before && !p.mayGrow(&plan, after, hints&spv.LoopControlUnroll != 0) || p.leaksHandle(&plan) {
		return plan, false
	}
	return plan, after <= before || p.spend(after-before)
}

// endsRound reports whether the next round can simply follow the latch.
func (p *unrollPlanner) endsRound(header, latch ir.Block) bool {
	return p.tree.Loop(latch) == header &&
		!slices.ContainsFunc(p.Succs(latch), func(s ir.Block) bool { return s != header && p.tree.Contains(header, s) })
}

// count finds the test that ends the loop first.
func (p *unrollPlanner) count(plan *unrollPlan) (known bool) {
	plan.trips = unrollMaxTrips
	p.tests = p.loopTests(p.tests[:0], plan.header, p.Preds(plan.header)[plan.back])
	for _, test := range p.tests {
		if !p.canDecide(p.tree, test.block, test.exit) {
			continue
		}
		if trips, ends := p.countTrips(plan.header, plan.back, test, plan.trips); ends {
			plan.test, plan.trips, known = test, trips, true
		}
	}
	return known
}

// canDecide reports whether a branch may become a jump to the successor taken. It
// may not if that arm falls through into the other, which only a selection allows.
func (u *unit) canDecide(tree *ir.Structure, b ir.Block, taken int) bool {
	other := u.Succs(b)[1-taken]
	return u.Block(b).Construct != ir.Selection || tree.MergeOf(other) != 0 || tree.ContinueOf(other) != 0 ||
		u.Dominators().Dominates(other, b) || u.onlyWayInto(other) != 0
}

func (p *unrollPlanner) listBlocks(plan *unrollPlan) (fits bool) {
	for stack := []ir.Block{plan.header}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack, plan.blocks = stack[:len(stack)-1], append(plan.blocks, b)
		for _, child := range slices.Backward(p.Dominators().Children(b)) {
			if p.tree.Contains(plan.header, child) {
				stack = append(stack, child)
			}
		}
		// The copies of a latch of some outer loop would be several.
		isOuterHeader := func(s ir.Block) bool { return s != plan.header && p.Dominators().Dominates(s, plan.header) }
		if len(plan.blocks) > unrollGenerous || slices.ContainsFunc(p.Succs(b), isOuterHeader) {
			return false
		}
	}
	return true
}

func (p *unrollPlanner) mayGrow(plan *unrollPlan, size int, hinted bool) bool {
	switch {
	case p.Size:
		return false
	case p.Target == TargetSPIRV:
		return hinted && size <= unrollHinted
	case size > unrollGenerous:
		return false
	}
	return hinted || size <= unrollSmall && !p.keepsInnerLoop(plan) || p.survey().frees[plan.header]
}

// keepsInnerLoop reports whether the copies would have loops in them for good.
func (p *unrollPlanner) keepsInnerLoop(plan *unrollPlan) bool {
	return slices.ContainsFunc(plan.blocks[1:], func(b ir.Block) bool {
		return p.Block(b).Construct == ir.Loop && p.backEdge(b) >= 0 && (p.counted[b] || p.survey().endless[b])
	})
}

func (p *unrollPlanner) spend(growth int) bool {
	if p.room < 0 {
		p.room = unrollCPUFunction
		if p.Target == TargetSPIRV {
			p.room = unrollSPIRVFunction
		}
		for _, info := range p.Blocks() {
			for _, v := range info.Insts {
				p.room = max(p.room-p.sizeOf(v), 0)
			}
		}
	}
	if growth > p.room {
		return false
	}
	p.room -= growth
	return true
}

// measure estimates the size of the loop, and of its copies once they are tidied.
func (p *unrollPlanner) measure(plan *unrollPlan) (before, after int) {
	p.markFolds(plan)
	folds := func(v ir.Value) bool { return p.folds[v] == plan.header }
	for _, b := range plan.blocks {
		info, kept := p.Block(b), 0
		for v := range info.All() {
			before += p.sizeOf(v)
			if folds(v) || b == plan.header && p.Op(v) == ir.OpPhi || v == info.Term && p.Op(v) == ir.OpJump {
				continue
			}
			if v == info.Term && p.Op(v) == ir.OpBranch {
				if !folds(p.Arg(v, 0)) {
					kept += p.sizeOf(v) * 3 // with the merge and the jumps of its arms
				}
				continue
			}
			if kept += p.sizeOf(v); p.Target == TargetSPIRV && slices.ContainsFunc(p.Args(v), folds) {
				kept++ // a constant, which may be new
			}
		}
		if after += kept * plan.trips; !p.isPast(plan, b) {
			after += kept
		}
	}
	return before, after
}

// isPast reports whether the last round leaves before it comes to b.
func (p *unrollPlanner) isPast(plan *unrollPlan, b ir.Block) bool {
	stay := p.Succs(plan.test.block)[1-plan.test.exit]
	return stay != plan.header && p.Dominators().Dominates(stay, b)
}

func (p *unrollPlanner) markFolds(plan *unrollPlan) {
	if p.folds == nil {
		p.folds = make([]ir.Block, p.NumValues())
	}
	varies := func(v ir.Value) bool { return p.folds[v] != plan.header && !p.isPlainConst(v) }
	phis := p.Block(plan.header).Phis
	for _, phi := range phis {
		if p.isPlainConst(p.startOf(phi, plan.back)) {
			p.folds[phi] = plan.header
		}
	}
	// A longer chain of phis than this only makes the estimate too low.
	for round, again := 0, true; again && round < 4; round++ {
		for _, b := range plan.blocks {
			for _, v := range p.Block(b).Insts {
				if p.folds[v] = 0; p.Op(v).Computes() && !slices.ContainsFunc(p.Args(v), varies) {
					p.folds[v] = plan.header
				}
			}
		}
		again = false
		for _, phi := range phis {
			if !varies(phi) && varies(p.Arg(phi, plan.back)) {
				p.folds[phi], again = 0, true
			}
		}
	}
}

func (u *unit) isPlainConst(v ir.Value) bool {
	c := u.ConstOf(v)
	return c != 0 && u.Module.Const(c).IsPlain() && u.Module.Const(c).Kind != ir.ConstUndef
}

func (p *unrollPlanner) sizeOf(v ir.Value) int {
	op, t := p.Op(v), p.Type(v)
	if p.Target == TargetSPIRV {
		return 1
	}
	switch {
	case op == ir.OpStore:
		t = p.Type(p.Arg(v, 1))
	case op.IsAtomic():
		return 40 // it goes one lane at a time
	case op == ir.OpPhi, op == ir.OpJump, op == ir.OpBitcast, op >= ir.OpCopy && op <= ir.OpShuffle:
		return 0
	case op >= ir.OpDot && op <= ir.OpMatrixInverse:
		return 3 * int(max(p.Module.Leaves(t), p.Module.Leaves(p.Type(p.Arg(v, 0)))))
	}
	size := int(min(max(p.Module.Leaves(t), 1), unrollGenerous))
	if op.Info().Math != nil {
		return 20 * size
	}
	return size
}

// leaksHandle reports whether a pointer or an image outlives the loop. The copies
// might have to merge it in a phi, which SPIR-V forbids.
func (p *unrollPlanner) leaksHandle(plan *unrollPlan) bool {
	for _, b := range plan.blocks {
		for v := range p.Block(b).All() {
			if isHandle(p.Module, p.Type(v)) && p.escapes(v, plan.header) {
				return true
			}
		}
	}
	return false
}

// escapes reports whether v, which lies in the loop of header, is used outside it.
func (p *unrollPlanner) escapes(v ir.Value, header ir.Block) bool {
	if p.lastUse == nil {
		p.lastUse = p.furthestUses(p.tree)
	}
	return p.lastUse[v] != 0 && !p.tree.Contains(header, p.lastUse[v])
}
