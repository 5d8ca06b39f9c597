package structurize

// SPIR-V's rules for continue constructs and for the targets of a switch.

import "github.com/weft/weft/internal/ir"

// separateMerges gives a construct a merge of its own where it has a loop's continue block.
func (g *graph) separateMerges() {
	for _, b := range g.order {
		header := g.tree.MergeOf(b)
		if header == 0 || g.tree.ContinueOf(b) == 0 {
			continue
		}
		inside := bundle{to: b}
		for _, p := range g.Preds(b) {
			if g.tree.Contains(header, p) {
				inside.from = append(inside.from, p)
			}
		}
		if g.Block(header).Merge, g.stale = 0, true; len(inside.from) > 0 {
			g.Block(header).Merge = g.detour(header, []bundle{inside})
		}
	}
}

// regularizeLoops leaves each continue construct with one way out: its last
// block, which lies directly in the loop and goes back to the header.
func (g *graph) regularizeLoops() {
	irregular := g.irregularLoops()
	latches := make([]ir.Block, len(g.order)) // found first, since the loop below moves terminators
	for i, b := range g.order {
		for _, p := range g.Preds(b) {
			if g.isBackEdge(p, b) {
				latches[i] = p
			}
		}
	}
	for i, loop := range g.order {
		info, latch := g.Block(loop), latches[i]
		if info.Construct != ir.Loop || latch == loop && info.Continue == loop {
			continue
		}
		isLast := latch != 0 && g.tree.Enclosing(latch) == loop
		if info.Continue != 0 && info.Continue != loop && isLast && !irregular[loop] {
			continue
		}
		if info.Continue == loop && isLast && g.exitOf(latch) == 0 {
			info.Continue, g.stale = latch, true
			continue
		}
		old := info.Continue
		if info.Continue, g.stale = 0, true; latch != 0 {
			info.Continue = g.splitEdge(latch, loop)
		}
		if old != 0 && old != loop { // what was a continue is now an exit from a region
			region := g.moveTerminator(loop)
			g.moveTerminator(region)
			g.Block(region).Header = ir.Header{Construct: ir.Selection, Merge: old}
		} else if len(info.Succs) == 0 {
			g.dropConstruct(loop)
		}
	}
}

// irregularLoops marks the loops whose continue construct can be left, or can end, before its back edge.
func (g *graph) irregularLoops() []bool {
	irregular := make([]bool, g.known)
	leave := func(b, to ir.Block) {
		for loop := g.tree.Loop(b); loop != 0 && (to == 0 || !g.tree.Contains(loop, to)); loop = g.tree.Loop(g.tree.Parent(loop)) {
			succs := g.Succs(b)
			if isLatch := len(succs) == 2 && (succs[0] == loop || succs[1] == loop); !isLatch && g.tree.InContinueOf(loop, b) {
				irregular[loop] = true
			}
		}
	}
	for _, b := range g.order {
		info := g.Block(b)
		if len(info.Succs) == 0 || info.Construct != ir.NoConstruct && info.Merge == 0 {
			leave(b, 0)
		}
		for _, to := range info.Succs {
			leave(b, to)
		}
	}
	return irregular
}

// separateCases gives a block of its own to each case that leaves more than its switch.
func (g *graph) separateCases() {
	for _, b := range g.order {
		if !g.ends(b, ir.OpSwitch) {
			continue
		}
		for _, to := range g.Succs(b) {
			if construct := g.exitOf(to); construct != 0 && construct != b {
				g.splitEdge(b, to)
			}
		}
	}
}
