// The narrowing of operations to their live lanes. A narrow copy takes swizzled
// arguments, and the old instruction becomes a swizzle of it; gathering then removes
// those that meet.
//
// In SPIR-V a swizzle is an instruction. So operations that feed each other with the
// same live lanes form a group, which is narrowed only if the swizzles at its edge
// are paid for by those that go.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
)

type laneNarrower struct {
	*laneRewriter
	keep  []analysis.LaneSet // by value: the lanes to narrow it to, or none
	uses  []uint32           // by value
	group []ir.Value         // by value: a union-find parent
}

// narrow needs live to be up to date, and reports whether it narrowed anything.
func (r *laneRewriter) narrow() bool {
	n := laneNarrower{laneRewriter: r, keep: make([]analysis.LaneSet, r.NumValues())}
	var chosen []ir.Value
	for _, info := range r.Blocks() {
		for v := range info.All() {
			if keep := n.lanesToKeep(v); keep != 0 {
				n.keep[v], chosen = keep, append(chosen, v)
			}
		}
	}
	if len(chosen) == 0 {
		return false
	}
	n.countUses()
	if r.Target == TargetSPIRV && !n.keepOnlyPaid(chosen) {
		return false
	}
	n.rewrite()
	r.changed = changedValues
	return true
}

func (n *laneNarrower) lanesToKeep(v ir.Value) analysis.LaneSet {
	width := n.width(v)
	if width == 1 || !analysis.IsLanewise(n.Func, v) || !n.isPlain(v) {
		return 0
	}
	keep := n.live[v]
	for lane := range keep.All() {
		if n.Target == TargetCPU && n.twin(v, lane) != lane {
			keep &^= 1 << lane
		}
	}
	if keep == analysis.AllLanes(width) || keep.Len() > 4 ||
		slices.ContainsFunc(n.Args(v), func(a ir.Value) bool { return !n.hasValuesOf(n.Type(a)) }) {
		return 0
	}
	return keep
}

// twin returns the first live lane of v that computes the same as the given one.
func (n *laneNarrower) twin(v ir.Value, lane int) int {
	if o := n.origin(analysis.Lane{Value: v, Index: uint32(lane)}); o.Value == v && n.live[v].Has(int(o.Index)) {
		return int(o.Index)
	}
	return lane
}

func (n *laneNarrower) countUses() {
	n.uses = n.work().words.Make(n.NumValues())
	for _, info := range n.Blocks() {
		for v := range info.All() {
			for _, a := range n.Args(v) {
				n.uses[a]++
			}
		}
	}
}

func (n *laneNarrower) groupOf(v ir.Value) ir.Value {
	for n.group[v] != v {
		n.group[v] = n.group[n.group[v]]
		v = n.group[v]
	}
	return v
}

// keepOnlyPaid gives up the groups that would add instructions, and reports whether any is left.
func (n *laneNarrower) keepOnlyPaid(chosen []ir.Value) (left bool) {
	n.group = make([]ir.Value, len(n.keep))
	for _, v := range chosen {
		n.group[v] = v
	}
	for _, v := range chosen {
		for _, a := range n.Args(v) {
			if n.keep[a] == n.keep[v] {
				n.group[n.groupOf(a)] = n.groupOf(v)
			}
		}
	}
	cost, widened := make([]int32, len(n.keep)), make([]bool, len(n.keep))
	for _, info := range n.Blocks() {
		for v := range info.All() {
			for i, a := range n.Args(v) {
				if n.keep[a] == n.keep[v] || n.width(a) == 1 {
					continue
				}
				if n.keep[v] != 0 {
					cost[n.groupOf(v)] += n.costOfArgument(a, n.keep[v])
				}
				if n.keep[a] == 0 {
					continue
				}
				if saved, swizzles := n.savedOnUse(v, a); swizzles && i == 0 {
					cost[n.groupOf(a)] -= saved
				} else if !swizzles && !widened[a] {
					widened[a] = true
					cost[n.groupOf(a)]++
				}
			}
		}
	}
	for _, v := range chosen {
		if cost[n.groupOf(v)] > 0 {
			n.keep[v] = 0
		} else {
			left = true
		}
	}
	return left
}

// costOfArgument counts the instructions that taking some lanes of a adds.
func (n *laneNarrower) costOfArgument(a ir.Value, keep analysis.LaneSet) int32 {
	g, replaces := n.swizzle(a, keep)
	cost := int32(1)
	if g.same != 0 && (n.Op(g.same) != ir.OpConst || keep.Len() == 1) {
		cost = 0
	}
	if replaces {
		cost--
	}
	return cost
}

// savedOnUse reports whether user only swizzles a, and whether it goes once a is narrow.
func (n *laneNarrower) savedOnUse(user, a ir.Value) (saved int32, swizzles bool) {
	op := n.Op(user)
	if op != ir.OpExtract && (op != ir.OpShuffle || n.Arg(user, 0) != n.Arg(user, 1) || slices.Contains(n.Path(user), ir.NoLane)) ||
		!analysis.MovesLanes(n.Func, user) || !n.isPlain(user) {
		return 0, false
	}
	if n.width(user) != n.keep[a].Len() || n.live[user] != analysis.AllLanes(n.width(user)) {
		return 0, true
	}
	for i, lane := range slices.Collect(n.keep[a].All()) {
		if analysis.MovedFrom(n.Func, user, i).Index != uint32(lane) {
			return 0, true
		}
	}
	return 1, true
}

// swizzle plans the given lanes of a, and reports whether a is of no use after that.
func (n *laneNarrower) swizzle(a ir.Value, keep analysis.LaneSet) (g laneGather, replaces bool) {
	var direct, through [4]analysis.Lane
	count, moves := 0, n.uses[a] > 0 && analysis.MovesLanes(n.Func, a) && n.isPlain(a)
	for lane := range keep.All() {
		if direct[count] = (analysis.Lane{Value: a, Index: uint32(lane)}); moves {
			through[count] = analysis.MovedFrom(n.Func, a, lane)
			moves = through[count].Value != 0
		}
		count++
	}
	t := n.Module.Vector(n.Module.Elem(n.Type(a)), count)
	if moves {
		if g = n.gather(t, through[:count]); g.same != 0 || g.op != ir.OpNone && n.uses[a] == 1 {
			return g, n.uses[a] == 1
		}
	}
	return n.gather(t, direct[:count]), false
}

func (n *laneNarrower) rewrite() {
	var phis [][2]ir.Value // old and narrow
	var widenings [][2]ir.Value
	for b, info := range n.Blocks() {
		var placed []ir.Value
		place := func(v ir.Value) {
			n.SetBlockOf(v, b)
			placed = append(placed, v)
		}
		for i, phi := range info.Phis {
			if n.keep[phi] != 0 {
				info.Phis[i] = n.narrowCopy(phi, b)
				phis, widenings = append(phis, [2]ir.Value{phi, info.Phis[i]}), append(widenings, [2]ir.Value{phi, info.Phis[i]})
				placed = append(placed, phi)
			}
		}
		for _, v := range info.Insts {
			if n.keep[v] != 0 {
				narrow := n.narrowCopy(v, b)
				for i, a := range n.Args(narrow) {
					n.SetArg(narrow, i, n.narrowArgument(a, v, place))
				}
				placed, widenings = append(placed, narrow), append(widenings, [2]ir.Value{v, narrow})
			}
			placed = append(placed, v)
		}
		info.Insts = placed
	}
	for _, pair := range phis {
		for i, pred := range n.Preds(n.BlockOf(pair[0])) {
			n.SetArg(pair[1], i, n.narrowArgument(n.Arg(pair[1], i), pair[0], func(s ir.Value) { n.Append(pred, s) }))
		}
	}
	for _, pair := range widenings {
		n.widen(pair[0], pair[1])
	}
}

// narrowCopy returns a copy of v that has its narrow type, and so far its old arguments.
func (n *laneNarrower) narrowCopy(v ir.Value, b ir.Block) ir.Value {
	in := n.Inst(v)
	if in.Type = n.Module.Vector(n.Module.Elem(in.Type), n.keep[v].Len()); in.Op == ir.OpScale && in.Type.IsScalar() {
		in.Op = ir.OpFMul
	}
	narrow := n.New(in, n.Args(v)...)
	n.SetBlockOf(narrow, b)
	return narrow
}

// narrowArgument returns the lanes of a that user keeps, and hands place what it makes for that.
func (n *laneNarrower) narrowArgument(a, user ir.Value, place func(ir.Value)) ir.Value {
	if n.width(a) == 1 {
		return a
	}
	g, _ := n.swizzle(a, n.keep[user])
	if g.same == 0 {
		t := n.Module.Vector(n.Module.Elem(n.Type(a)), n.keep[user].Len())
		g.same = n.New(ir.Inst{Op: g.op, Flags: n.Flags(a) & ir.Relaxed, Type: t, Imm: g.imm, Source: n.Inst(user).Source}, g.arguments()...)
		place(g.same)
	}
	return g.same
}

// widen makes v a swizzle of its narrow copy.
func (n *laneNarrower) widen(v, narrow ir.Value) {
	from, keep := make([]analysis.Lane, n.width(v)), n.keep[v]
	for lane := range n.live[v].All() {
		at := lane
		if !keep.Has(lane) {
			at = n.twin(v, lane)
		}
		from[lane] = analysis.Lane{Value: narrow, Index: uint32((keep & analysis.AllLanes(at)).Len())}
	}
	g, in := n.gather(n.Type(v), from), n.Inst(v)
	n.SetInst(v, ir.Inst{Op: g.op, Flags: in.Flags & ir.Relaxed, Type: in.Type, Imm: g.imm, Source: in.Source})
	n.SetArgs(v, g.arguments()...)
}
