// The deadloops pass removes loops that do nothing, and makes plain code of those
// that have no back edge.
//
// For a CPU a loop must be known to end before it can go, since an endless one
// runs until it is cancelled. Vulkan lets every loop be taken to end.

package opt

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
)

// maxDeadTrips bounds the rounds that are run to see whether a loop ends.
const maxDeadTrips = 256

func deadLoops(u *unit) (changed change) {
	if !u.hasLoop() {
		return unchanged
	}
	if removeIdleLoops(u) {
		u.Prune()
		u.Sweep()
		u.flowChanged()
		changed = changedFlow
	}
	if openSingleRounds(u) {
		changed = changedFlow
	}
	return changed
}

func removeIdleLoops(u *unit) (changed bool) {
	tree := u.work().loopStructure.Compute(u.Func, u.Dominators())
	busy := findBusyLoops(u, tree)
	var idle []ir.Block
	for _, b := range slices.Backward(u.Dominators().Preorder()) {
		if u.Block(b).Construct != ir.Loop {
			continue
		}
		if busy[b] || !arrivesAlike(u, u.Block(b).Merge, tree, b) || u.Target == TargetCPU && !loopEnds(u, b) {
			busy[tree.Loop(tree.Parent(b))] = true
		} else {
			idle = append(idle, b)
		}
	}
	for _, header := range idle {
		skipLoop(u, header, tree)
	}
	return len(idle) > 0
}

// findBusyLoops marks the innermost loop around each effect, each value that is
// used after that loop, and each way out of it other than to its merge.
func findBusyLoops(u *unit, tree *ir.Structure) []bool {
	busy, uses := make([]bool, u.NumBlocks()), u.furthestUses(tree)
	var memory *analysis.Memory
	// A loop may wait for another invocation to change coherent memory.
	waits := func(v ir.Value) bool {
		if u.Op(v) != ir.OpLoad {
			return false
		}
		if memory == nil {
			memory = &u.work().memory
			memory.Reset(u.Func)
		}
		return !memory.IsPlain(v)
	}
	for b, info := range u.Blocks() {
		loop := tree.Loop(b)
		if loop == 0 || busy[loop] {
			continue
		}
		busy[loop] = len(info.Succs) == 0 ||
			slices.ContainsFunc(info.Succs, func(s ir.Block) bool { return s != u.Block(loop).Merge && !tree.Contains(loop, s) })
		for v := range info.All() {
			busy[loop] = busy[loop] || uses[v] != 0 || !u.Effects(v).Removable() && !u.onlyDescribes(v) || waits(v)
		}
	}
	return busy
}

// arrivesAlike reports whether each phi at the merge of a loop gets one value, from outside it.
func arrivesAlike(u *unit, merge ir.Block, tree *ir.Structure, header ir.Block) bool {
	if merge == 0 {
		return false
	}
	for _, phi := range u.Block(merge).Phis {
		if start := u.startOf(phi, u.backEdge(merge)); start == 0 || tree.Contains(header, u.BlockOf(start)) {
			return false
		}
	}
	return true
}

func skipLoop(u *unit, header ir.Block, tree *ir.Structure) {
	info := u.Block(header)
	merge := u.Block(info.Merge)
	if !slices.Contains(merge.Preds, header) {
		exit := slices.IndexFunc(merge.Preds, func(p ir.Block) bool { return tree.Contains(header, p) })
		for _, phi := range merge.Phis {
			u.SetArgs(phi, append(u.Args(phi), u.Arg(phi, exit))...)
		}
	}
	builder := ir.Builder{Func: u.Func, At: header, Source: u.Inst(info.Term).Source}
	for _, v := range slices.Concat(info.Phis, info.Insts) {
		u.Remove(v)
	}
	builder.Jump(info.Merge)
	info.Header = ir.Header{}
}

func loopEnds(u *unit, header ir.Block) bool {
	back := u.backEdge(header)
	if back < 0 {
		return true
	}
	return slices.ContainsFunc(u.loopTests(nil, header, u.Preds(header)[back]), func(test loopTest) bool {
		if counterMeetsTest(u, header, back, test) {
			return true
		}
		_, known := u.countTrips(header, back, test, maxDeadTrips)
		return known
	})
}

// counterMeetsTest reports whether a test compares a counter with a fixed bound
// that it cannot pass by. Wrapping round if it must, a counter whose step is an odd
// multiple of 2^k comes to one of any 2^k numbers in a row.
func counterMeetsTest(u *unit, header ir.Block, back int, test loopTest) bool {
	op, args := u.Op(test.cond), u.Args(test.cond)
	if op < ir.OpIEq || op > ir.OpSLe {
		return false
	}
	for side, counter := range args {
		step, bound, t := counterStep(u, header, back, counter), args[1-side], u.Type(counter)
		if step == 0 || u.Loops().Contains(u.Loops().Of(header), u.BlockOf(bound)) {
			continue
		}
		gap := uint64(1) << bits.TrailingZeros64(step)
		if op == ir.OpIEq || op == ir.OpINe {
			return gap == 1 || test.leaves != (op == ir.OpIEq)
		}
		// The numbers that end the loop are those beyond the bound, and perhaps the bound.
		beyond, known := u.ScalarBits(bound)
		if op == ir.OpSLt || op == ir.OpSLe {
			beyond ^= t.SignBit()
		}
		if upwards := (side == 0) != test.leaves; upwards {
			beyond = t.Mask() - beyond
		}
		if !known {
			beyond = 0
		}
		atBound := test.leaves == (op == ir.OpULe || op == ir.OpSLe)
		return beyond >= gap || atBound && beyond == gap-1
	}
	return false
}

// counterStep returns by how much, up or down, v changes in each round, or 0.
func counterStep(u *unit, header ir.Block, back int, v ir.Value) uint64 {
	stepFrom := func(sum ir.Value) (from ir.Value, by uint64) {
		if op := u.Op(sum); op == ir.OpIAdd || op == ir.OpISub {
			for i, a := range u.Args(sum) {
				if by, known := u.ScalarBits(a); known && (i == 1 || op == ir.OpIAdd) {
					return u.Arg(sum, 1-i), by
				}
			}
		}
		return sum, 0
	}
	phi, _ := stepFrom(v)
	if u.Op(phi) != ir.OpPhi || u.BlockOf(phi) != header {
		return 0
	}
	if from, by := stepFrom(u.Arg(phi, back)); from == phi {
		return by
	}
	return 0
}

// openSingleRounds turns each loop without a back edge into a region that a break
// leaves, around one that a continue leaves.
func openSingleRounds(u *unit) (changed bool) {
	var loops []ir.Block
	for b, info := range u.Blocks() {
		if info.Construct == ir.Loop && u.backEdge(b) < 0 {
			loops = append(loops, b)
		}
	}
	if len(loops) == 0 {
		return false
	}
	r, tree := flowRound{flowGraph: newFlowGraph(u)}, u.work().loopStructure.Compute(u.Func, u.Dominators())
	if r.tree = u.Dominators(); u.Target == TargetSPIRV { // which has to write some regions as such loops
		loops = slices.DeleteFunc(loops, func(b ir.Block) bool { return !r.canBeRegion(tree, b) })
	}
	for _, header := range loops {
		info := u.Block(header)
		splitOffEnding(u, header)
		if c := info.Continue; c != 0 && c != header && tree.MergeOf(c) == 0 {
			u.Block(splitOffEnding(u, header)).Header = ir.Header{Construct: ir.Selection, Merge: c}
		}
		info.Header = ir.Header{Construct: ir.Selection, Merge: info.Merge}
	}
	if len(loops) > 0 {
		u.dropRegions()
	}
	return len(loops) > 0
}

// splitOffEnding moves the jump or the branch of b to a new block, to which b then jumps.
func splitOffEnding(u *unit, b ir.Block) ir.Block {
	info, rest := u.Block(b), u.NewBlock()
	moved := u.Block(rest)
	moved.Term, moved.Succs, info.Term, info.Succs = info.Term, info.Succs, 0, nil
	u.SetBlockOf(moved.Term, rest)
	for _, s := range moved.Succs {
		preds := u.Preds(s)
		preds[slices.Index(preds, b)] = rest
	}
	builder := ir.Builder{Func: u.Func, At: b, Source: u.Inst(moved.Term).Source}
	builder.Jump(rest)
	return rest
}
