// Edits of single edges that keep predecessors and phis exact, in constant time
// even where thousands of edges meet. The passes that reshape control flow share them.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// flowGraph is a function whose edges are being edited.
type flowGraph struct {
	*unit
	roles []flowRole          // by block
	slots map[[2]ir.Block]int // an edge's index among the predecessors, kept where those are many
}

// flowRole names the headers that refer to a block.
type flowRole struct{ mergeOf, continueOf ir.Block }

const flowFewPreds = 16

func newFlowGraph(u *unit) flowGraph {
	g := flowGraph{unit: u, roles: u.work().roles.Make(u.NumBlocks())}
	for b, info := range u.Blocks() {
		g.roles[info.Merge].mergeOf = b
		if info.Continue != b {
			g.roles[info.Continue].continueOf = b
		}
	}
	g.roles[0] = flowRole{}
	return g
}

// isExit reports whether b is a merge or a continue block, so that an edge to it needs no header.
func (g *flowGraph) isExit(b ir.Block) bool { return g.roles[b] != flowRole{} }

// isPlain reports whether b has one predecessor and is no exit.
func (g *flowGraph) isPlain(b ir.Block) bool { return len(g.Preds(b)) == 1 && !g.isExit(b) }

func (g *flowGraph) ending(b ir.Block) ir.Op { return g.Op(g.Block(b).Term) }

// isSwitchLike reports whether SPIR-V has b as a switch, as it does a region that is only there to be left.
func (g *flowGraph) isSwitchLike(b ir.Block) bool {
	return g.Block(b).Construct == ir.Selection && g.ending(b) != ir.OpBranch
}

// otherSucc returns the successor of a two-way branch that is not one.
func (g *flowGraph) otherSucc(b, one ir.Block) ir.Block { return g.Succs(b)[0] ^ g.Succs(b)[1] ^ one }

// slot returns the index of an edge among the predecessors of its target.
func (g *flowGraph) slot(from, to ir.Block) int {
	preds := g.Preds(to)
	if len(preds) <= flowFewPreds {
		return slices.Index(preds, from)
	}
	if i, found := g.slots[[2]ir.Block{from, to}]; found && i < len(preds) && preds[i] == from {
		return i
	}
	if g.slots == nil {
		g.slots = map[[2]ir.Block]int{}
	}
	for i, p := range preds {
		g.slots[[2]ir.Block{p, to}] = i
	}
	return g.slots[[2]ir.Block{from, to}]
}

func (g *flowGraph) setPred(to ir.Block, slot int, from ir.Block) {
	g.Preds(to)[slot] = from
	if g.slots != nil {
		g.slots[[2]ir.Block{from, to}] = slot
	}
}

// dropPred forgets an edge at its target. The last predecessor takes its slot.
func (g *flowGraph) dropPred(to ir.Block, slot int) {
	info := g.Block(to)
	last := len(info.Preds) - 1
	g.setPred(to, slot, info.Preds[last])
	info.Preds = info.Preds[:last]
	for _, phi := range info.Phis {
		g.DropPhiArg(phi, slot)
	}
}

// jump ends b with a jump to one of its successors. It changes no list of predecessors.
func (g *flowGraph) jump(b, to ir.Block) {
	info := g.Block(b)
	g.SetInst(info.Term, ir.Inst{Op: ir.OpJump, Source: g.Inst(info.Term).Source})
	g.SetArgs(info.Term)
	info.Succs, info.Cases = append(info.Succs[:0], to), nil
	if info.Construct == ir.Selection {
		info.Control = nil
	}
}

// dissolve makes b head no construct.
func (g *flowGraph) dissolve(b ir.Block) {
	info := g.Block(b)
	g.roles[info.Merge].mergeOf = 0
	if info.Continue != b {
		g.roles[info.Continue].continueOf = 0
	}
	info.Header = ir.Header{}
}

// resolvePhis replaces the phis of a block that has one predecessor.
func (g *flowGraph) resolvePhis(b ir.Block) {
	info := g.Block(b)
	for _, phi := range info.Phis {
		g.replaceKeepingNonUniform(phi, g.Arg(phi, 0))
	}
	info.Phis = nil
}

// discard removes a block with all that is in it. It changes no list of predecessors.
func (g *flowGraph) discard(b ir.Block) {
	for v := range g.Block(b).All() {
		g.Remove(v)
	}
	g.RemoveBlock(b)
}

// moveInsts appends the instructions of one block to those of another.
func (g *flowGraph) moveInsts(from, to ir.Block) {
	info := g.Block(from)
	for _, v := range info.Insts {
		g.Append(to, v)
	}
	info.Insts = nil
}

// moveEnding gives a block the terminator and the successors of another.
func (g *flowGraph) moveEnding(from, to ir.Block) {
	source, target := g.Block(from), g.Block(to)
	for _, s := range source.Succs {
		g.setPred(s, g.slot(from, s), to)
	}
	target.Term, target.Succs, target.Cases = source.Term, source.Succs, source.Cases
	source.Term, source.Succs, source.Cases = 0, nil, nil
	g.SetBlockOf(target.Term, to)
}

// absorb joins b and the block that only its jump leads to. That block's construct
// and roles pass to b, which must not have the same already.
func (g *flowGraph) absorb(b, next ir.Block) {
	info := g.Block(b)
	g.resolvePhis(next)
	g.moveInsts(next, b)
	g.Remove(info.Term)
	g.moveEnding(next, b)
	if header := g.Block(next).Header; header.Construct != ir.NoConstruct {
		if info.Header = header; header.Merge != 0 {
			g.roles[header.Merge].mergeOf = b
		}
	}
	g.moveRoles(next, b)
	g.RemoveBlock(next)
}

func (g *flowGraph) moveRoles(from, to ir.Block) {
	if header := g.roles[from].mergeOf; header != 0 {
		g.Block(header).Merge, g.roles[to].mergeOf = to, header
	}
	if header := g.roles[from].continueOf; header != 0 {
		if g.Block(header).Continue = to; header != to {
			g.roles[to].continueOf = header
		}
	}
	g.roles[from] = flowRole{}
}

// replaceKeepingNonUniform replaces a value by an equal one, which becomes NonUniform if it was.
func (u *unit) replaceKeepingNonUniform(old, by ir.Value) {
	if in := u.Inst(by); u.Flags(old)&ir.NonUniform != 0 && u.BlockOf(by) != 0 {
		in.Flags |= ir.NonUniform
		u.SetInst(by, in)
	}
	u.Replace(old, by)
}
