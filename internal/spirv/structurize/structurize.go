// Package structurize narrows a function's control flow to what SPIR-V allows.
//
// In the IR a branch may leave any number of constructs, and a selection may be
// a region: one whose header ends in a jump, and that is only there to be left.
// In SPIR-V a branch may go to the merge of the construct directly around it, to
// the merge or the continue block of the nearest loop, or to the merge of the
// nearest switch within that loop. The difference is made up in steps, each with
// the cheapest means that will do:
//
//  1. Continue constructs that SPIR-V would refuse become part of the loop's body.
//  2. An if or a region that is left from deep inside becomes a nest of ifs where
//     that says the same, and otherwise a switch that has only a default.
//  3. A branch that crosses a loop or a switch goes to that one's merge instead,
//     and a flag sends it on from there.
//  4. Regions go, and so do the merge instructions that SPIR-V can do without.
//  5. Values whose definitions no longer dominate their uses get phis.
//
// Invocations that met at a merge still meet there: a merge is given up only if
// one edge leads to it.
package structurize

import (
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// Func restructures a function that verifies, and leaves one that verifies and
// means the same. A merge or a continue block that nothing reaches is still 0.
func Func(f *ir.Func) {
	if entry := f.Block(ir.Entry); len(entry.Succs) == 0 {
		entry.Header = ir.Header{}
		return
	}
	g := graphs.Get()
	defer graphs.Put(g)
	*g = graph{Func: f, dom: g.dom, tree: g.tree, stale: true, places: map[edge]int{}}
	for _, step := range [...]func(*graph){
		(*graph).separateMerges, (*graph).regularizeLoops, (*graph).separateCases, (*graph).chooseForms,
		(*graph).flagExits, (*graph).nest, (*graph).dropRegions, (*graph).trimMerges, (*graph).repair,
	} {
		g.analyze()
		step(g)
	}
}

// graph is a function with its analyses. Those describe it as it was when the current step began.
type graph struct {
	*ir.Func
	dom   cfg.DomTree
	tree  ir.Structure
	order []ir.Block // reverse postorder, so a construct comes before those inside it
	known ir.Block   // bounds the blocks that the analyses know
	stale bool

	nested   []nestedIf   // from chooseForms, for nest
	detoured bool         // some edges were led through a common block, which may break dominance
	hasGaps  bool         // some lists of predecessors hold a 0
	places   map[edge]int // indices in long lists of predecessors
}

var graphs scratch.Pool[graph]

func (g *graph) analyze() {
	if g.hasGaps {
		g.Prune()
		g.hasGaps = false
		clear(g.places)
	}
	if g.stale {
		g.dom.Compute(g.Func)
		g.tree.Compute(g.Func, &g.dom)
		g.order = g.dom.ReversePostorder()
		g.known, g.stale = ir.Block(g.NumBlocks()), false
	}
}

func (g *graph) ends(b ir.Block, op ir.Op) bool { return g.Op(g.Block(b).Term) == op }

func (g *graph) isLoop(b ir.Block) bool { return g.Block(b).Construct == ir.Loop }

// isBreakable reports whether a header is that of a loop or a switch.
func (g *graph) isBreakable(header ir.Block) bool {
	return g.isLoop(header) || g.ends(header, ir.OpSwitch)
}

// isBackEdge relies on no step adding a block to the end of a back edge after regularizeLoops.
func (g *graph) isBackEdge(from, to ir.Block) bool {
	return from < g.known && g.dom.Dominates(to, from)
}

// exitOf returns the construct whose merge or continue block b is, or 0.
func (g *graph) exitOf(b ir.Block) ir.Block {
	if loop := g.tree.ContinueOf(b); loop != 0 {
		return loop
	}
	return g.tree.MergeOf(b)
}

// entries lists the predecessors of b, without the one that closes a loop.
func (g *graph) entries(b ir.Block) []ir.Block {
	list := make([]ir.Block, 0, len(g.Preds(b)))
	for _, p := range g.Preds(b) {
		if p != 0 && !g.isBackEdge(p, b) {
			list = append(list, p)
		}
	}
	return list
}

// soleEntry returns the one block from which b is entered, or 0 if there are more.
func (g *graph) soleEntry(b ir.Block) ir.Block {
	switch preds := g.Preds(b); {
	case len(preds) == 1, len(preds) == 2 && g.isBackEdge(preds[1], b):
		return preds[0]
	case len(preds) == 2 && g.isBackEdge(preds[0], b):
		return preds[1]
	}
	return 0
}

// armsJoin reports whether the arms of a selection meet before its merge.
func (g *graph) armsJoin(header ir.Block) bool {
	for _, b := range g.dom.Children(header) {
		if g.exitOf(b) == 0 && g.soleEntry(b) == 0 {
			return true
		}
	}
	return false
}

// dropConstruct keeps the control, for a header that becomes one again.
func (g *graph) dropConstruct(header ir.Block) {
	info := g.Block(header)
	info.Construct, info.Merge, info.Continue, g.stale = ir.NoConstruct, 0, 0, true
}
