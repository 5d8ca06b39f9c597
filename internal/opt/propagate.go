// Sparse conditional constant propagation (Wegman and Zadeck 1991). It assumes that
// a value is constant, and that an edge is never taken, until it learns otherwise.
// So it finds what folding cannot: constants that go round a loop, and those that
// hang on a branch that they decide themselves.
//
// It replaces values only. The flow pass then removes the branches and blocks.

package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// A value's state is unseen, then perhaps one constant, then varying.
const (
	propagateUnseen  ir.Const = 0
	propagateVarying ir.Const = 1<<32 - 1
)

// propagateUse is operand slot of an instruction, in the list of a value's uses.
type propagateUse struct {
	user       ir.Value
	slot, next uint32
}

// propagateEdge is an edge, in the list of those that leave a block.
type propagateEdge struct {
	to         ir.Block
	slot, next uint32
}

type propagateBlock struct {
	firstEdge uint32 // of those that leave it
	firstIn   uint32 // where those that enter it begin, in the list of all edges
	reached   bool
}

type propagator struct {
	*unit
	floats   floatRules
	states   []ir.Const // by value
	firstUse []uint32   // by value
	uses     []propagateUse
	blocks   []propagateBlock
	edges    []propagateEdge
	taken    []bool // by edge

	changedValues []ir.Value
	newBlocks     []ir.Block
	consts        []ir.Const
}

func propagate(u *unit) change {
	if len(u.Succs(ir.Entry)) == 0 {
		return unchanged // folding finds it all
	}
	p := &u.work().propagator
	p.unit, p.floats, p.changedValues, p.newBlocks = u, u.floatRules(), p.changedValues[:0], p.newBlocks[:0]
	p.link()
	p.reach(ir.Entry)
	p.solve()
	return p.replaceConstants()
}

// link lists the uses of each value and the edges from each block.
func (p *propagator) link() {
	n := p.NumValues()
	p.states, p.firstUse, p.uses = scratch.Zeroed(p.states, n), p.work().words.Make(n), scratch.Zeroed(p.uses, n)[:1]
	p.blocks, p.edges = scratch.Zeroed(p.blocks, p.NumBlocks()), scratch.Zeroed(p.edges, 2*p.NumBlocks())[:1]
	for b, info := range p.Blocks() {
		p.blocks[b].firstIn = uint32(len(p.edges))
		for slot, from := range info.Preds {
			p.edges = append(p.edges, propagateEdge{b, uint32(slot), p.blocks[from].firstEdge})
			p.blocks[from].firstEdge = uint32(len(p.edges) - 1)
		}
		for v := range info.All() {
			for slot, arg := range p.Args(v) {
				if p.BlockOf(arg) != 0 {
					p.uses = append(p.uses, propagateUse{v, uint32(slot), p.firstUse[arg]})
					p.firstUse[arg] = uint32(len(p.uses) - 1)
				}
			}
		}
	}
	p.taken = p.work().bools.Make(len(p.edges))
}

func (p *propagator) solve() {
	for {
		if n := len(p.changedValues) - 1; n >= 0 {
			v := p.changedValues[n]
			p.changedValues = p.changedValues[:n]
			p.visitUses(v)
		} else if n := len(p.newBlocks) - 1; n >= 0 {
			b := p.newBlocks[n]
			p.newBlocks = p.newBlocks[:n]
			p.visitBlock(b)
		} else {
			return
		}
	}
}

func (p *propagator) reach(b ir.Block) {
	if !p.blocks[b].reached {
		p.blocks[b].reached, p.newBlocks = true, append(p.newBlocks, b)
	}
}

func (p *propagator) visitBlock(b ir.Block) {
	for _, v := range p.Block(b).Insts {
		p.visit(v)
	}
	p.visitEnding(b)
}

func (p *propagator) visitUses(v ir.Value) {
	for at := p.firstUse[v]; at != 0; at = p.uses[at].next {
		use := p.uses[at]
		switch b := p.BlockOf(use.user); {
		case !p.blocks[b].reached:
		case p.Op(use.user) == ir.OpPhi:
			if p.taken[p.blocks[b].firstIn+use.slot] {
				p.lower(use.user, p.states[v])
			}
		case use.user == p.Block(b).Term:
			p.visitEnding(b)
		default:
			p.visit(use.user)
		}
	}
}

func (p *propagator) state(v ir.Value) ir.Const {
	if p.BlockOf(v) != 0 {
		return p.states[v]
	}
	if c := p.ConstOf(v); c != 0 {
		return c
	}
	return propagateVarying
}

// lower records that v can be in a state, besides those seen before.
func (p *propagator) lower(v ir.Value, state ir.Const) {
	old := p.states[v]
	if state == propagateUnseen || state == old || old == propagateVarying {
		return
	}
	if old != propagateUnseen {
		state = propagateVarying
	}
	p.states[v], p.changedValues = state, append(p.changedValues, v)
}

func (p *propagator) visit(v ir.Value) {
	if p.states[v] != propagateVarying {
		p.lower(v, p.evaluate(v))
	}
}

func (p *propagator) evaluate(v ir.Value) ir.Const {
	in, args := p.Inst(v), p.Args(v)
	if !in.Op.Computes() || p.isDecorated(in) || len(args) == 0 || len(args) > compositeReach {
		return propagateVarying
	}
	if in.Op == ir.OpSelect {
		if cond, known := p.scalar(args[0]); known {
			return p.state(args[2-cond])
		}
	}
	p.consts = p.consts[:0]
	varies := false
	for _, arg := range args {
		state := p.state(arg)
		if state == propagateUnseen {
			return propagateUnseen
		}
		p.consts, varies = append(p.consts, state), varies || state == propagateVarying
	}
	if varies {
		return p.despiteVarying(in, args)
	}
	if c := p.foldConsts(in, p.consts, p.floats); c != 0 {
		return c
	}
	return propagateVarying
}

// despiteVarying returns the state of an instruction of which some operand varies.
func (p *propagator) despiteVarying(in ir.Inst, args []ir.Value) ir.Const {
	switch in.Op {
	case ir.OpSelect:
		if p.state(args[1]) == p.state(args[2]) {
			return p.state(args[1])
		}
	case ir.OpAnd, ir.OpIMul, ir.OpOr:
		for _, arg := range args {
			bits, known := p.scalar(arg)
			if known && (in.Op != ir.OpOr && bits == 0 || in.Op == ir.OpOr && bits == in.Type.Mask()) {
				return p.Module.Scalar(in.Type, bits)
			}
		}
	}
	return propagateVarying
}

func (p *propagator) scalar(v ir.Value) (bits uint64, known bool) {
	if state := p.state(v); state != propagateVarying {
		return p.Module.ScalarBits(state)
	}
	return 0, false
}

func (p *propagator) visitEnding(b ir.Block) {
	info, only := p.Block(b), ir.Block(0)
	if len(info.Succs) > 1 {
		selector := p.Arg(info.Term, 0)
		if p.state(selector) == propagateUnseen {
			return
		}
		if bits, known := p.scalar(selector); known {
			only = p.succTaken(info, bits)
		}
	}
	for at := p.blocks[b].firstEdge; at != 0; at = p.edges[at].next {
		if edge := p.edges[at]; !p.taken[at] && (only == 0 || only == edge.to) {
			p.taken[at] = true
			p.reach(edge.to)
			for _, phi := range p.Block(edge.to).Phis {
				p.lower(phi, p.state(p.Arg(phi, int(edge.slot))))
			}
		}
	}
}

func (p *propagator) replaceConstants() change {
	changed := unchanged
	for v, state := range p.states {
		if state != propagateUnseen && state != propagateVarying {
			p.Replace(ir.Value(v), p.Const(state))
			changed = changedValues
		}
	}
	if changed != unchanged {
		p.Sweep()
	}
	return changed
}
