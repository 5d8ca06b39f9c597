package structurize

// Surgery on edges that keeps predecessors and phis in step.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// builder appends to b, at the source position of the terminator of like.
func (g *graph) builder(b, like ir.Block) *ir.Builder {
	g.stale = true
	return &ir.Builder{Func: g.Func, At: b, Source: g.Inst(g.Block(like).Term).Source}
}

// splitEdge puts an empty block on an edge.
func (g *graph) splitEdge(from, to ir.Block) ir.Block {
	middle := g.NewBlock()
	g.Block(middle).Preds, g.Block(middle).Succs = []ir.Block{from}, []ir.Block{to}
	g.builder(middle, from).Jump(to)
	g.Retarget(from, to, middle)
	preds := g.Preds(to)
	preds[slices.Index(preds, from)] = middle
	return middle
}

// moveTerminator hands the terminator of b, and its edges, to a new block to which b then jumps.
func (g *graph) moveTerminator(b ir.Block) ir.Block {
	tail := g.NewBlock()
	from, to := g.Block(b), g.Block(tail)
	to.Term, to.Succs, to.Cases = from.Term, from.Succs, from.Cases
	from.Term, from.Succs = 0, nil
	g.SetBlockOf(to.Term, tail)
	for _, s := range to.Succs {
		preds := g.Preds(s)
		preds[slices.Index(preds, b)] = tail
	}
	g.builder(b, tail).Jump(tail)
	return tail
}

// bundle is some of the edges into one block.
type bundle struct {
	to   ir.Block
	from []ir.Block
	via  ir.Block // the block that leads there after a detour
}

// detour leads all the edges through one new block, which it returns. From there
// a flag for each bundle but the last sends control on to where it was going.
func (g *graph) detour(header ir.Block, bundles []bundle) ir.Block {
	hub := g.NewBlock()
	for _, edges := range bundles {
		for _, from := range edges.from {
			if slices.Contains(g.Succs(from), hub) {
				from = g.splitEdge(from, edges.to)
			}
			g.Retarget(from, edges.to, hub)
			g.Block(hub).Preds = append(g.Preds(hub), from)
		}
	}
	g.place = append(g.place, make([]int, g.NumBlocks()-len(g.place))...)
	for i, from := range g.Preds(hub) {
		g.place[from] = i
	}
	flags, first := make([]ir.Value, len(bundles)-1), 0
	for i, edges := range bundles {
		g.reroutePhis(hub, edges, first)
		if i < len(flags) {
			flags[i] = g.flag(hub, first, len(edges.from))
		}
		first += len(edges.from)
	}
	g.dispatch(g.builder(hub, header), flags, bundles)
	g.detoured = true
	return hub
}

// dispatch tests the flags in turn.
func (g *graph) dispatch(b *ir.Builder, flags []ir.Value, bundles []bundle) {
	last := &bundles[len(flags)]
	last.via = b.At
	if len(flags) == 0 {
		b.Jump(last.to)
	}
	for i, flag := range flags {
		otherwise := last.to
		if i < len(flags)-1 {
			otherwise = g.NewBlock()
		}
		b.Branch(flag, bundles[i].to, otherwise)
		bundles[i].via, last.via, b.At = b.At, b.At, otherwise
	}
}

// flag adds a phi to hub that is true for count of its predecessors, from first.
func (g *graph) flag(hub ir.Block, first, count int) ir.Value {
	args := slices.Repeat([]ir.Value{g.Splat(ir.Bool, 0)}, len(g.Preds(hub)))
	for i := range count {
		args[first+i] = g.Splat(ir.Bool, 1)
	}
	return g.Append(hub, g.New(ir.Inst{Op: ir.OpPhi, Type: ir.Bool}, args...))
}

// reroutePhis takes a bundle's edges, which are hub's from first on, out of their
// target. Each phi there gets a last argument for the edge that is to replace them.
func (g *graph) reroutePhis(hub ir.Block, edges bundle, first int) {
	target, hubPreds := g.Block(edges.to), g.Preds(hub)
	moved := func(p ir.Block) bool {
		i := g.place[p]
		return i >= first && i < first+len(edges.from) && hubPreds[i] == p
	}
	for _, phi := range target.Phis {
		in := g.Inst(phi)
		gathered := slices.Repeat([]ir.Value{g.Const(g.Module.Undef(in.Type))}, len(hubPreds))
		kept := make([]ir.Value, 0, len(target.Preds))
		for i, arg := range g.Args(phi) {
			if p := target.Preds[i]; moved(p) {
				gathered[g.place[p]] = arg
			} else {
				kept = append(kept, arg)
			}
		}
		value := gathered[first]
		if slices.ContainsFunc(gathered[first:first+len(edges.from)], func(v ir.Value) bool { return v != value }) {
			value = g.Append(hub, g.New(in, gathered...))
		}
		g.SetArgs(phi, append(kept, value)...)
	}
	target.Preds = slices.DeleteFunc(target.Preds, moved)
}
