// The part of the flow pass that threads branches on flags: where a block only
// tests a phi, a predecessor that gives it a constant can go straight on. Inlined
// functions that return a bool leave such flags, and so do compilers that had to
// give structure to code that had none.
//
// No code is copied. Either the edges lead to exits further out, or each arm of the
// test has one predecessor that chooses it, and moves into the construct before.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

type flowThreader struct {
	*flowRound
	structure *ir.Structure
	moved     []bool     // by block: its place in the structure has changed
	variable  []ssa.Var  // by phi that is bypassed: its variable, plus one
	targets   []ir.Block // by predecessor of the current test: where it goes on to, or 0
	host      ir.Host
	writes    []flowWrite
}

// flowWrite says that a bypassed phi has a value at the end of a block.
type flowWrite struct {
	x     ssa.Var
	block ir.Block
	value ir.Value
}

// threadFlags needs the round to have changed nothing yet.
func (r *flowRound) threadFlags() (changed bool) {
	t := flowThreader{flowRound: r}
	for _, b := range r.tree.ReversePostorder() {
		if t.structure != nil && (t.moved[t.structure.Parent(b)] || t.moved[t.structure.MergeOf(b)]) {
			t.moved[b] = true
		} else if t.isFlagTest(b) && t.findTargets(b) && !t.threadExits(b) {
			t.fuseConstructs(b)
		}
	}
	if len(t.writes) > 0 {
		r.Prune()
		t.repair()
	}
	return r.changed
}

// isFlagTest reports whether b does nothing but branch on one of its phis, which is constant somewhere.
func (t *flowThreader) isFlagTest(b ir.Block) bool {
	info := t.Block(b)
	if len(info.Phis) == 0 || len(info.Insts) != 0 || info.Construct == ir.Loop || t.roles[b].continueOf != 0 {
		return false
	}
	test := b
	if t.ending(b) == ir.OpJump && info.Construct == ir.NoConstruct && t.isBareLatch(info.Succs[0]) {
		test = info.Succs[0]
	}
	if len(t.Succs(test)) < 2 {
		return false
	}
	flag := t.Arg(t.Block(test).Term, 0)
	if t.BlockOf(flag) != b || !slices.ContainsFunc(t.Args(flag), t.isPlainConst) {
		return false
	}
	if t.structure == nil {
		t.structure = t.findStructure()
		t.moved, t.variable = t.work().bools.Make(t.NumBlocks()), t.work().variables.Make(t.NumValues())
		t.host = ir.Host{Func: t.Func, Undef: t.Target == TargetSPIRV}
	}
	if test != b {
		t.testBeforeLatch(b, test)
	}
	return !t.structure.InContinue(b)
}

// isBareLatch reports whether b is a whole continue construct that only decides whether to go round again.
func (t *flowThreader) isBareLatch(b ir.Block) bool {
	info, loop := t.Block(b), t.roles[b].continueOf
	return loop != 0 && len(info.Preds) == 1 && len(info.Phis)+len(info.Insts) == 0 && t.ending(b) == ir.OpBranch &&
		info.Construct == ir.NoConstruct && slices.Contains(info.Succs, loop) && t.otherSucc(b, loop) == t.Block(loop).Merge
}

// testBeforeLatch moves the branch of a bare latch up into its predecessor, where it can be bypassed.
func (t *flowThreader) testBeforeLatch(b, latch ir.Block) {
	info, after, loop := t.Block(b), t.Block(latch), t.roles[latch].continueOf
	merge := t.Block(loop).Merge
	t.setPred(merge, t.slot(latch, merge), b)
	info.Term, after.Term = after.Term, info.Term
	info.Succs, after.Succs = after.Succs, []ir.Block{loop}
	t.SetBlockOf(info.Term, b)
	t.SetBlockOf(after.Term, latch)
	t.Retarget(b, loop, latch)
	t.changed = true
}

// findTargets fails if the test takes a phi that is itself being bypassed, and has to wait for the next round.
func (t *flowThreader) findTargets(b ir.Block) bool {
	info := t.Block(b)
	for _, phi := range info.Phis {
		if slices.ContainsFunc(t.Args(phi), func(arg ir.Value) bool { return t.variable[arg] != 0 }) {
			return false
		}
	}
	t.targets = t.targets[:0]
	for _, arg := range t.Args(t.Arg(info.Term, 0)) {
		target := ir.Block(0)
		if t.isPlainConst(arg) {
			target = t.succTaken(info, t.Module.Const(t.ConstOf(arg)).Bits)
		}
		t.targets = append(t.targets, target)
	}
	return true
}

// threadExits sends predecessors straight to the exits that the test would take.
func (t *flowThreader) threadExits(b ir.Block) (threaded bool) {
	info := t.Block(b)
	var slots []int
	rest := make(map[ir.Block]bool) // where the other predecessors go on to
	for i, p := range info.Preds {
		if to := t.targets[i]; to != 0 && to != info.Merge && t.mayExit(p, to) {
			slots = append(slots, i)
		} else {
			rest[to] = true
		}
	}
	// Each phi may be needed at the exit as well, which only pays if the phis here or the test go.
	const fewPhis = 3
	shrinks := len(info.Preds)-len(slots) <= 1 || len(rest) == 1 && !rest[0] && len(info.Phis) <= fewPhis
	if len(slots) == 0 || t.Target == TargetSPIRV && !shrinks {
		return false
	}
	t.bypass(b, slots)
	return true
}

func (t *flowThreader) mayExit(from, to ir.Block) bool {
	if !t.isExit(to) || t.isSwitchLike(from) || slices.Contains(t.Succs(from), to) || t.structure.InContinue(from) {
		return false
	}
	const mostPhiArgs = 256 // a phi is copied whenever it grows
	role, loop := t.roles[to], t.structure.Loop(from)
	switch {
	case len(t.Block(to).Phis) > 0 && len(t.Preds(to)) >= mostPhiArgs:
		return false
	case t.Target != TargetSPIRV:
		return true
	case loop != 0 && (role.mergeOf == loop || role.continueOf == loop):
		return true
	}
	return role.continueOf == 0 && t.isSwitchLike(role.mergeOf) && t.onlyIfsBetween(t.structure, from, role.mergeOf)
}

// fuseConstructs makes one construct of the selection that ends at the test and the one that begins there.
func (t *flowThreader) fuseConstructs(b ir.Block) {
	info, first := t.Block(b), t.roles[b].mergeOf
	if first == 0 || t.Block(first).Construct != ir.Selection || t.ending(first) == ir.OpSwitch ||
		info.Construct != ir.Selection || !t.armsMoveUp(first, b) || !t.keepsExitsSimple(first, b) {
		return
	}
	slots := make([]int, len(info.Preds))
	for i := range slots {
		slots[i] = i
	}
	t.bypass(b, slots)
	merge := info.Merge
	t.dissolve(b)
	t.roles[b].mergeOf, t.Block(first).Merge, t.moved[b] = 0, merge, true
	if merge != 0 {
		t.roles[merge].mergeOf = first
	}
}

// armsMoveUp reports whether each predecessor of the test can go on to the merge or to an arm of its own.
func (t *flowThreader) armsMoveUp(first, b ir.Block) bool {
	info := t.Block(b)
	if slices.ContainsFunc(info.Succs, func(s ir.Block) bool { return !t.isExit(s) && !t.isPlain(s) }) {
		return false
	}
	taken := map[ir.Block]bool{}
	for i, p := range info.Preds {
		switch to := t.targets[i]; {
		case to == 0, to != info.Merge && t.isExit(to):
			return false
		case to == info.Merge:
		case taken[to] || t.structure.Enclosing(p) != first || p != first && t.ending(p) != ir.OpJump:
			return false
		default:
			taken[to] = true
		}
	}
	return true
}

// keepsExitsSimple reports whether the target can still say the exits from the test's construct, once it is part of first.
func (t *flowThreader) keepsExitsSimple(first, b ir.Block) bool {
	switch s := t.structure; {
	case t.Target != TargetSPIRV:
		return true
	case t.isSwitchLike(first):
		return t.isSwitchLike(b) || t.onlyIfsBetween(s, s.Parent(b), s.Loop(b))
	default:
		return !slices.ContainsFunc(t.Preds(t.Block(b).Merge), func(p ir.Block) bool { return s.Enclosing(p) != b })
	}
}

// bypass moves the edges in the given slots, which ascend, from the test to their targets.
func (t *flowThreader) bypass(b ir.Block, slots []int) {
	info := t.Block(b)
	for _, phi := range info.Phis {
		x := t.host.NewVarLike(t.Inst(phi))
		t.variable[phi] = x + 1
		t.writes = append(t.writes, flowWrite{x, b, phi})
		for _, i := range slots {
			t.writes = append(t.writes, flowWrite{x, info.Preds[i], t.Arg(phi, i)})
		}
	}
	for _, i := range slices.Backward(slots) {
		from, to := info.Preds[i], t.targets[i]
		t.Retarget(from, b, to)
		t.copyPred(to, t.slot(b, to), from)
		t.dropPred(b, i)
	}
	t.changed = true
}

// copyPred adds an edge on which the phis take what they take in a slot.
func (t *flowThreader) copyPred(to ir.Block, slot int, from ir.Block) {
	info := t.Block(to)
	info.Preds = append(info.Preds, from)
	t.setPred(to, len(info.Preds)-1, from)
	for _, phi := range info.Phis {
		t.SetArgs(phi, append(t.Args(phi), t.Arg(phi, slot))...)
	}
}

// repair gives each use of a bypassed phi the value that reaches it now.
func (t *flowThreader) repair() {
	builder := ssa.NewBuilder(&t.host)
	for _, w := range t.writes {
		if t.Block(w.block) != nil {
			builder.Write(w.x, w.block, w.value)
		}
	}
	builder.SealAll()
	for b, info := range t.Blocks() {
		for v := range info.All() {
			if int(v) >= len(t.variable) {
				continue
			}
			for i := range len(t.Args(v)) {
				switch arg := t.Arg(v, i); {
				case int(arg) >= len(t.variable) || t.variable[arg] == 0:
				case t.Op(v) == ir.OpPhi:
					t.SetArg(v, i, builder.Read(t.variable[arg]-1, info.Preds[i]))
				case t.BlockOf(arg) != b:
					t.SetArg(v, i, builder.ReadAtStart(t.variable[arg]-1, b))
				}
			}
		}
	}
	builder.Finish()
}
