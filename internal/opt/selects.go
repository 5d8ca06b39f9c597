// If-conversion: a branch whose two arms are cheap, have no effects and lead to one
// block gives way to both arms and a select for each phi.
//
// It needs the flow pass to have joined blocks. One backward sweep converts inner
// branches first, so nested ifs, chains of && and ||, and early returns all fold up.
// The place where the arms meet need not be the branch's own merge.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// How much work both arms together may do, in the units of [selectsPass.cost]. A CPU
// runs both anyway when lanes disagree, and then pays for masks besides.
const (
	selectsBudgetSPIRV   = 8
	selectsBudgetSize    = 24
	selectsBudgetCPU     = 24
	selectsBudgetFlatten = 512
)

// selectsLongestArm bounds the instructions, free ones too, that each level of nesting moves again.
const selectsLongestArm = 64

type selectsPass struct {
	flowGraph
	changed bool
}

// selectsDiamond is a branch whose arms meet again.
type selectsDiamond struct {
	head, join ir.Block
	arms       [2]ir.Block // 0 where the head leads straight to the join
	slots      [2]int      // of each way, among the predecessors of the join
}

func selects(u *unit) change {
	if len(u.Succs(ir.Entry)) == 0 {
		return unchanged
	}
	p := selectsPass{flowGraph: newFlowGraph(u)}
	for _, b := range slices.Backward(u.Dominators().ReversePostorder()) {
		if p.Block(b) == nil {
			continue
		}
		if d, found := p.diamond(b); found && p.pays(d) {
			p.convert(d)
		}
		p.tidyJump(b)
	}
	if !p.changed {
		return unchanged
	}
	u.Sweep()
	return changedFlow
}

func (p *selectsPass) diamond(head ir.Block) (d selectsDiamond, found bool) {
	info := p.Block(head)
	if p.ending(head) != ir.OpBranch || info.Construct == ir.Loop {
		return d, false
	}
	var ends [2]ir.Block
	for i, s := range info.Succs {
		if ends[i] = s; p.canBeArm(head, s) {
			d.arms[i], ends[i] = s, p.Succs(s)[0]
		}
	}
	d.head, d.join = head, ends[0]
	if ends[0] != ends[1] || !p.isExit(d.join) {
		return d, false
	}
	for i, arm := range d.arms {
		if arm == 0 {
			arm = head
		}
		d.slots[i] = p.slot(arm, d.join)
	}
	return d, true
}

func (p *selectsPass) canBeArm(head, b ir.Block) bool {
	return len(p.Preds(b)) == 1 && (!p.isExit(b) || p.roles[b] == flowRole{mergeOf: head}) &&
		p.ending(b) == ir.OpJump && p.Block(b).Construct == ir.NoConstruct
}

func (p *selectsPass) budget(head *ir.BlockInfo) int {
	var control spv.SelectionControl
	if len(head.Control) > 0 {
		control = spv.SelectionControl(head.Control[0])
	}
	switch {
	case control&spv.SelectionControlDontFlatten != 0:
		return -1
	case control&spv.SelectionControlFlatten != 0:
		return selectsBudgetFlatten
	case p.Target == TargetCPU:
		return selectsBudgetCPU
	case p.Size:
		return selectsBudgetSize
	}
	return selectsBudgetSPIRV
}

func (p *selectsPass) pays(d selectsDiamond) bool {
	budget := p.budget(p.Block(d.head))
	for _, arm := range d.arms {
		if arm == 0 {
			continue
		}
		if len(p.Block(arm).Insts) > selectsLongestArm+4*budget {
			return false
		}
		for _, v := range p.Block(arm).Insts {
			if p.onlyDescribes(v) {
				continue
			}
			if budget -= p.cost(v); budget < 0 || !p.isSafeAnywhere(v) || p.Op(v) == ir.OpForeign {
				return false
			}
		}
	}
	return budget >= 0 && p.canSelectPhis(d)
}

// cost is about the number of simple machine instructions in v, for one lane.
func (p *selectsPass) cost(v ir.Value) int {
	switch op := p.Op(v); {
	case op == ir.OpBitcast, op >= ir.OpCopy && op <= ir.OpShuffle && p.Module.Leaves(p.Type(v)) <= maxRebuiltLanes:
		return 0
	case op.Info().Math != nil && p.Target == TargetCPU, op >= ir.OpVectorTimesMatrix && op <= ir.OpMatrixInverse:
		return 16
	case op.Info().Math != nil, isDivision(op), op >= ir.OpLength && op <= ir.OpRefract:
		return 6
	case op == ir.OpFDiv, op == ir.OpSqrt, op == ir.OpInverseSqrt, op == ir.OpSmoothStep, op == ir.OpFMod:
		return 4
	}
	return 1
}

// canSelectPhis reports whether the target has the selects, and for SPIR-V, whether
// they take no more instructions than go.
func (p *selectsPass) canSelectPhis(d selectsDiamond) bool {
	m, join := p.Module, p.Block(d.join)
	saved := 0 // the head's branch becomes a jump, which saves nothing by itself
	for _, arm := range d.arms {
		saved += min(int(arm), 1)
	}
	if p.Block(d.head).Construct == ir.Selection {
		saved++
	}
	alone := len(join.Preds) == 2 // so the phis go, and the head's jump can
	if alone {
		saved += len(join.Phis) + 1
	}
	var splats uint32
	for _, phi := range join.Phis {
		if p.Arg(phi, d.slots[0]) == p.Arg(phi, d.slots[1]) {
			continue
		}
		t := p.Type(phi)
		if !p.canSelect(t) {
			return false
		}
		saved--
		if n := m.Lanes(t); n > 1 && !p.selectsWholes() && splats&(1<<n) == 0 {
			splats |= 1 << n
			saved--
		}
	}
	return p.Target != TargetSPIRV || saved >= 0
}

// canSelect reports whether the target can choose between values of a type, and that is cheap.
func (u *unit) canSelect(t ir.Type) bool {
	m := u.Module
	if t.IsScalar() || m.Kind(t) == ir.KindVector {
		return u.hasValuesOf(t)
	}
	const mostLeaves = 16
	var room [mostLeaves]ir.Type
	return u.selectsWholes() && m.Leaves(t) <= mostLeaves &&
		!slices.ContainsFunc(m.AppendLeafTypes(room[:0], t), func(leaf ir.Type) bool { return !leaf.IsScalar() || !u.hasValuesOf(leaf) })
}

func (p *selectsPass) convert(d selectsDiamond) {
	head := p.Block(d.head)
	for _, arm := range d.arms {
		if arm != 0 {
			p.speculate(arm, d.head)
		}
	}
	p.selectPhis(d)
	p.setPred(d.join, d.slots[0], d.head)
	p.dropPred(d.join, d.slots[1])
	p.jump(d.head, d.join)
	// Every way from the head leads to the join, so its merge was that or an arm.
	if head.Construct == ir.Selection {
		p.dissolve(d.head)
	}
	for _, arm := range d.arms {
		if arm != 0 {
			p.discard(arm)
		}
	}
	p.changed = true
}

func (p *selectsPass) speculate(arm, head ir.Block) {
	p.resolvePhis(arm)
	for _, v := range p.Block(arm).Insts {
		if p.onlyDescribes(v) {
			p.Remove(v) // what it says held only in the arm
		}
		p.dropPromises(v)
	}
	p.moveInsts(arm, head)
}

// selectPhis puts the select for each phi in the first of the diamond's slots.
func (p *selectsPass) selectPhis(d selectsDiamond) {
	m, term := p.Module, p.Block(d.head).Term
	b := ir.Builder{Func: p.Func, At: d.head, Source: p.Inst(term).Source}
	var splats [17]ir.Value // the condition, by number of lanes
	for _, phi := range p.Block(d.join).Phis {
		cond, yes, no := p.Arg(term, 0), p.Arg(phi, d.slots[0]), p.Arg(phi, d.slots[1])
		if yes == no {
			continue
		}
		if n := m.Lanes(p.Type(phi)); n > 1 && !p.selectsWholes() {
			if splats[n] == 0 {
				b.With = 0
				splats[n] = b.Emit(ir.OpConstruct, m.Vector(ir.Bool, n), slices.Repeat([]ir.Value{cond}, n)...)
			}
			cond = splats[n]
		}
		b.With = p.Flags(phi) & (ir.Relaxed | ir.NonUniform)
		p.SetArg(phi, d.slots[0], b.Emit(ir.OpSelect, p.Type(phi), cond, yes, no))
	}
}

// tidyJump joins a block with what follows, so that it can be an arm of the next
// branch out. It leaves a long block alone.
func (p *selectsPass) tidyJump(b ir.Block) {
	for p.changed && p.ending(b) == ir.OpJump {
		info, next := p.Block(b), p.Succs(b)[0]
		if info.Construct == ir.Selection && info.Merge == next && len(p.Preds(next)) == 1 {
			p.dissolve(b)
		}
		after := p.Block(next)
		if info.Construct != ir.NoConstruct || !p.isPlain(next) || after.Construct != ir.NoConstruct ||
			p.ending(next) != ir.OpJump || len(after.Insts) > selectsLongestArm {
			return
		}
		p.absorb(b, next)
	}
}
