// Simplification of control flow. A round folds constant branches, removes the
// constructs that no longer do anything, shortens arms in one backward sweep, joins
// blocks in one forward sweep, and threads branches on flags.
//
// No step moves a convergent instruction across a merge. For SPIR-V, none makes
// an exit that the writer would have to turn into flags.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// flowRounds bounds the rounds. Each sweep follows nesting to any depth by itself.
const flowRounds = 8

type flowRound struct {
	flowGraph
	tree    *cfg.DomTree // as of the start of the round
	changed bool

	// idle holds, for a block, the last of a straight run from there that has no effects.
	idle []ir.Block

	surveyed, usesSubgroups bool
}

func flow(u *unit) change {
	changed := unchanged
	for range flowRounds {
		if info := u.Block(ir.Entry); len(info.Succs) == 0 && info.Construct == ir.NoConstruct {
			break
		}
		r := flowRound{flowGraph: newFlowGraph(u), tree: u.Dominators()}
		if !r.run() {
			break
		}
		changed = changedFlow
		u.Sweep()
		u.flowChanged()
	}
	return changed
}

func (r *flowRound) run() (changed bool) {
	if r.foldBranches() {
		r.prune()
	}
	if r.reduceSwitches() {
		r.prune()
	}
	if r.reduceLoops() {
		r.prune()
	}
	if r.endRegionsWithLoops() {
		r.prune()
	}
	r.reduceRegions()
	order := r.tree.ReversePostorder()
	r.idle = r.work().blocks.Make(r.NumBlocks())
	for _, b := range slices.Backward(order) {
		r.shortenArms(b)
		r.dropNeedlessHeader(b)
		r.findIdleRun(b)
	}
	for _, b := range order {
		for r.Block(b) != nil && (r.joinNext(b) || r.takeOverBackEdge(b)) {
			r.changed = true
		}
	}
	return r.changed || r.threadFlags()
}

// findStructure returns the tree of constructs, in place of the one that it last returned.
func (r *flowRound) findStructure() *ir.Structure {
	return r.work().flowStructure.Compute(r.Func, r.tree)
}

// prune removes what folding has cut off, and starts the round's tables afresh.
func (r *flowRound) prune() {
	r.Prune()
	r.flowChanged()
	r.flowGraph, r.tree, r.changed = newFlowGraph(r.unit), r.Dominators(), true
}

func (r *flowRound) foldBranches() (folded bool) {
	for b, info := range r.Blocks() {
		if taken := r.onlySuccTaken(info); taken != 0 && r.mayFold(b, taken) {
			r.jump(b, taken)
			folded = true
		}
	}
	return folded
}

// onlySuccTaken returns where a branch or a switch always goes, or 0.
func (u *unit) onlySuccTaken(info *ir.BlockInfo) ir.Block {
	op := u.Op(info.Term)
	if op != ir.OpBranch && op != ir.OpSwitch {
		return 0
	}
	if len(info.Succs) == 1 {
		return info.Succs[0]
	}
	c := u.ConstOf(u.Arg(info.Term, 0))
	if c == 0 || !u.Module.Const(c).IsPlain() {
		return 0
	}
	return u.succTaken(info, u.Module.Const(c).Bits)
}

// succTaken returns where a branch or a switch goes for a value of its argument.
func (u *unit) succTaken(info *ir.BlockInfo, value uint64) ir.Block {
	if u.Op(info.Term) == ir.OpBranch {
		return info.Succs[1-value]
	}
	for _, c := range info.Cases {
		if c.Value == value {
			return c.Target
		}
	}
	return info.Succs[0]
}

// mayFold keeps the edges that the structure rests on: a back edge, which only goes
// together with its loop, and the edge to an arm that a branch falls through to.
func (r *flowRound) mayFold(b, taken ir.Block) bool {
	for _, s := range r.Succs(b) {
		switch {
		case s == taken:
		case r.tree.Dominates(s, b):
			return false
		case r.Block(b).Construct == ir.Selection && !r.isExit(s):
			fallsThrough := func(p ir.Block) bool { return p != b && len(r.Succs(p)) > 1 && !r.tree.Dominates(s, p) }
			if slices.ContainsFunc(r.Preds(s), fallsThrough) {
				return false
			}
		}
	}
	return true
}

// findIdleRun needs the block's successor to have been visited.
func (r *flowRound) findIdleRun(b ir.Block) {
	info := r.Block(b)
	hasEffect := func(v ir.Value) bool { return !r.Effects(v).Removable() && !r.onlyDescribes(v) }
	if r.ending(b) != ir.OpJump || info.Construct != ir.NoConstruct || slices.ContainsFunc(info.Insts, hasEffect) {
		return
	}
	r.idle[b] = b
	if next := info.Succs[0]; r.isPlain(next) && r.idle[next] != 0 {
		r.idle[b] = r.idle[next]
	}
}

// shortenArms lets b skip each arm that does nothing on its way to an exit or a loop.
func (r *flowRound) shortenArms(b ir.Block) {
	info := r.Block(b)
	if r.ending(b) == ir.OpJump {
		return
	}
	// All the arms of a switch that may go lead to its merge, and a branch has two.
	kept, reached := 0, ir.Block(0)
	for i, arm := range info.Succs {
		to := r.endOfIdleArm(b, arm)
		switch {
		case to == 0:
		case to != reached && !slices.Contains(info.Succs, to):
			r.setPred(to, r.slot(r.idle[arm], to), b)
			r.discardRun(arm)
			arm, reached = to, to
		case r.samePhiArgs(to, r.slot(r.idle[arm], to), r.slot(b, to)):
			r.dropPred(to, r.slot(r.idle[arm], to))
			r.discardRun(arm)
			arm, reached = to, to
		default:
			reached = to
		}
		info.Succs[i] = arm
	}
	if reached == 0 {
		return
	}
	seen := false
	for _, s := range info.Succs {
		if s != reached || !seen {
			info.Succs[kept] = s
			kept++
		}
		seen = seen || s == reached
	}
	info.Succs = info.Succs[:kept]
	r.retargetCases(info)
	if kept == 1 {
		r.jump(b, info.Succs[0])
	}
}

// retargetCases sends the cases whose arms are gone to the merge, and drops those that the default covers.
func (r *flowRound) retargetCases(info *ir.BlockInfo) {
	for i, c := range info.Cases {
		if r.Block(c.Target) == nil {
			info.Cases[i].Target = info.Merge
		}
	}
	info.Cases = slices.DeleteFunc(info.Cases, func(c ir.Case) bool { return c.Target == info.Succs[0] })
}

// endOfIdleArm returns where an arm leads, if b may go there directly, or 0.
func (r *flowRound) endOfIdleArm(b, arm ir.Block) ir.Block {
	last := r.idle[arm]
	if last == 0 || !r.isPlain(arm) {
		return 0
	}
	to := r.Succs(last)[0]
	if !r.mayLeadTo(b, to) {
		return 0
	}
	if info := r.Block(arm); arm == last && len(info.Phis)+len(info.Insts) == 0 {
		return to
	}
	// What the arm computes is dead, if the arm dominates nothing else and no phi takes it.
	if len(r.Preds(to)) == 1 || r.Block(to).Construct == ir.Loop && !r.isExit(to) || r.isOnlyWayIn(last, to) {
		return 0
	}
	slot := r.slot(last, to)
	for _, phi := range r.Block(to).Phis {
		if r.tree.Dominates(arm, r.BlockOf(r.Arg(phi, slot))) {
			return 0
		}
	}
	return to
}

// isOnlyWayIn reports whether to heads a loop that only from enters.
func (r *flowRound) isOnlyWayIn(from, to ir.Block) bool {
	preds := r.Preds(to)
	return len(preds) == 2 && r.tree.Dominates(to, preds[0]^preds[1]^from)
}

func (r *flowRound) mayLeadTo(b, to ir.Block) bool {
	switch {
	case r.ending(b) == ir.OpSwitch:
		return to == r.Block(b).Merge
	case r.tree.Dominates(to, b):
		return r.Block(b).Construct == ir.NoConstruct && slices.Contains(r.Succs(b), r.Block(to).Merge)
	case r.isExit(to):
		return true
	}
	// A CPU wants a block before each loop for what is hoisted out of it.
	return r.Target == TargetSPIRV && r.Block(to).Construct == ir.Loop && len(r.Preds(to)) == 2 && !slices.Contains(r.Succs(b), to)
}

func (r *flowRound) samePhiArgs(b ir.Block, i, j int) bool {
	return !slices.ContainsFunc(r.Block(b).Phis, func(phi ir.Value) bool { return r.Arg(phi, i) != r.Arg(phi, j) })
}

func (r *flowRound) discardRun(first ir.Block) {
	for b, last := first, r.idle[first]; r.Block(last) != nil; {
		next := r.Succs(b)[0]
		r.discard(b)
		b = next
	}
	r.changed = true
}

// dropNeedlessHeader dissolves a selection that has nothing in it but an exit.
func (r *flowRound) dropNeedlessHeader(b ir.Block) {
	info := r.Block(b)
	if info.Construct != ir.Selection || r.ending(b) == ir.OpSwitch {
		return
	}
	merge := info.Merge
	if merge != 0 && (len(r.Preds(merge)) != 1 || r.Preds(merge)[0] != b) {
		return
	}
	exits := func(s ir.Block) bool { return s != merge && r.isExit(s) }
	if r.ending(b) == ir.OpBranch && !slices.ContainsFunc(info.Succs, exits) {
		return
	}
	if r.dissolve(b); merge != 0 {
		r.resolvePhis(merge)
	}
	r.changed = true
}

// joinNext joins b and the block that only its jump leads to, where the structure allows.
func (r *flowRound) joinNext(b ir.Block) bool {
	if r.ending(b) != ir.OpJump {
		return false
	}
	next := r.Succs(b)[0]
	if len(r.Preds(next)) != 1 || r.Block(next).Construct == ir.Loop || !r.mayJoin(b, next) {
		return false
	}
	r.absorb(b, next)
	return true
}

func (r *flowRound) mayJoin(b, next ir.Block) bool {
	construct := r.Block(b).Construct
	if construct == ir.NoConstruct {
		return !r.isExit(next) || r.mayTakeRoles(b, next)
	}
	if r.Block(next).Construct != ir.NoConstruct || len(r.Succs(next)) == 0 {
		return false
	}
	if construct == ir.Selection {
		return !r.isExit(next) && r.ending(next) == ir.OpJump && !r.isExit(r.Succs(next)[0])
	}
	return !r.isExit(next) || r.roles[next] == flowRole{continueOf: b} && slices.Contains(r.Succs(next), b)
}

// mayTakeRoles reports whether b, the only block that leads to an exit, may be that exit itself.
func (r *flowRound) mayTakeRoles(b, exit ir.Block) bool {
	if !r.isPlain(b) {
		return false
	}
	role, from := r.roles[exit], r.Preds(b)[0]
	if r.Block(from).Construct != ir.NoConstruct && from != role.mergeOf && from != role.continueOf &&
		(r.isSwitchLike(from) || r.Block(from).Construct == ir.Loop) {
		return false
	}
	// An arm of the exit's own header runs with the invocations that meet there, unless
	// they meet after a loop. A continue construct is no place for a call, which may end the invocation.
	together := role == flowRole{continueOf: from} || role == flowRole{mergeOf: from} && r.Block(from).Construct == ir.Selection
	return !slices.ContainsFunc(r.Block(b).Insts, func(v ir.Value) bool {
		return r.Op(v) == ir.OpCall || !together && r.staysInItsRound(v)
	})
}

// staysInItsRound reports whether it matters which invocations run v together. On a CPU,
// a loop that elects one invocation after another gives each the memory to itself.
func (r *flowRound) staysInItsRound(v ir.Value) bool {
	effects := r.Effects(v)
	if effects == 0 || effects&ir.Convergent != 0 || r.Target != TargetCPU {
		return effects&ir.Convergent != 0
	}
	if !r.surveyed {
		r.surveyed = true
		for _, info := range r.Blocks() {
			r.usesSubgroups = r.usesSubgroups || slices.ContainsFunc(info.Insts, r.InvolvesSubgroup)
		}
	}
	return r.usesSubgroups
}

// takeOverBackEdge lets a test at the end of a loop's body skip an empty continue block.
func (r *flowRound) takeOverBackEdge(b ir.Block) bool {
	if r.ending(b) != ir.OpBranch {
		return false
	}
	for _, next := range r.Succs(b) {
		loop, info := r.roles[next].continueOf, r.Block(next)
		if loop == 0 || r.roles[next].mergeOf != 0 || len(info.Preds) != 1 || len(info.Insts) != 0 ||
			info.Construct != ir.NoConstruct || len(info.Succs) != 1 || info.Succs[0] != loop || r.otherSucc(b, next) != r.Block(loop).Merge {
			continue
		}
		if b == loop || r.Block(b).Construct == ir.NoConstruct && r.mayTakeRoles(b, next) {
			r.resolvePhis(next)
			r.Retarget(b, next, loop)
			r.setPred(loop, r.slot(next, loop), b)
			r.moveRoles(next, b)
			r.discard(next)
			return true
		}
	}
	return false
}
