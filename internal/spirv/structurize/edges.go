package structurize

// Surgery on edges that keeps predecessors and phis in step. So that a block with
// very many predecessors costs no more than others, one that goes leaves a 0 in
// the list until the step ends.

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
	g.setPred(edge{middle, to}, g.placeOf(edge{from, to}))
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
		g.setPred(edge{tail, s}, g.placeOf(edge{b, s}))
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
	b, first, last := g.builder(hub, header), 0, len(bundles)-1
	for i := range bundles {
		edges := &bundles[i]
		edges.via = b.At
		g.reroute(hub, edges, first)
		info := g.Block(b.At)
		info.Succs = append(info.Succs, edges.to) // so that the builder adds no predecessor
		switch {
		case i < last-1:
			next := g.NewBlock()
			b.Branch(g.flag(hub, first, len(edges.from)), edges.to, next)
			b.At = next
		case last == 0:
			b.Jump(edges.to)
		case i == last:
			before := len(bundles[i-1].from)
			b.Branch(g.flag(hub, first-before, before), bundles[i-1].to, edges.to)
		}
		first += len(edges.from)
	}
	g.detoured = true
	return hub
}

// flag adds a phi to hub that is true for count of its predecessors, from first.
func (g *graph) flag(hub ir.Block, first, count int) ir.Value {
	args := slices.Repeat([]ir.Value{g.Splat(ir.Bool, 0)}, len(g.Preds(hub)))
	for i := range count {
		args[first+i] = g.Splat(ir.Bool, 1)
	}
	return g.Append(hub, g.New(ir.Inst{Op: ir.OpPhi, Type: ir.Bool}, args...))
}

// reroute replaces, in their target, a bundle's edges by the one that takes their
// place. They have become those of hub from first on.
func (g *graph) reroute(hub ir.Block, edges *bundle, first int) {
	sources := g.Preds(hub)[first : first+len(edges.from)]
	places := make([]int, len(sources))
	for i, from := range sources {
		places[i] = g.placeOf(edge{from, edges.to})
	}
	for _, phi := range g.Block(edges.to).Phis {
		value := g.Arg(phi, places[0])
		if !slices.ContainsFunc(places, func(i int) bool { return g.Arg(phi, i) != value }) {
			continue
		}
		args := slices.Repeat([]ir.Value{g.Const(g.Module.Undef(g.Type(phi)))}, len(g.Preds(hub)))
		for i, place := range places {
			args[first+i] = g.Arg(phi, place)
		}
		g.SetArg(phi, places[0], g.Append(hub, g.New(g.Inst(phi), args...)))
	}
	g.setPred(edge{edges.via, edges.to}, places[0])
	for _, place := range places[1:] {
		g.Preds(edges.to)[place], g.hasGaps = 0, true
	}
}

type edge struct{ from, to ir.Block }

// fewPreds is how many predecessors are searched without an index.
const fewPreds = 16

// placeOf returns the index of an edge among the predecessors of its target.
func (g *graph) placeOf(e edge) int {
	preds := g.Preds(e.to)
	if len(preds) <= fewPreds {
		return slices.Index(preds, e.from)
	}
	if _, found := g.places[e]; !found {
		for i, from := range preds {
			g.places[edge{from, e.to}] = i
		}
	}
	return g.places[e]
}

func (g *graph) setPred(e edge, place int) {
	preds := g.Preds(e.to)
	if preds[place] = e.from; len(preds) > fewPreds {
		g.places[e] = place
	}
}
