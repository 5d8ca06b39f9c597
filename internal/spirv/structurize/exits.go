package structurize

// Branches that leave several constructs at once.

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// maxNest bounds the ifs that are nested to save one switch. Each but the
// outermost costs a jump, so beyond this a switch is smaller.
const maxNest = 3

// nestedIf is an if or a region that is to take in all that follows it, up to the merge of an outer one.
type nestedIf struct{ header, until ir.Block }

// chooseForms decides for each if or region, the inner ones first, how the
// branches from deep inside are to reach its merge.
func (g *graph) chooseForms() {
	var wrapped []ir.Block
	breakable, crossedFor := make([]bool, g.known), make([]ir.Block, g.known)
	for _, header := range slices.Backward(g.order) {
		info := g.Block(header)
		if breakable[header] = g.isBreakable(header); breakable[header] || info.Merge == 0 {
			continue
		}
		crossed := g.crossedIfs(header, breakable, crossedFor)
		if len(crossed) > 0 && !g.canNest(header, crossed) {
			breakable[header], wrapped = true, append(wrapped, header)
			continue
		}
		for _, inner := range crossed {
			g.nested = append(g.nested, nestedIf{inner, info.Merge})
		}
	}
	for _, header := range wrapped {
		g.wrap(header)
	}
}

// crossedIfs lists the ifs and regions that branches to a header's merge will
// still leave once flags have brought them out of all loops and switches.
func (g *graph) crossedIfs(header ir.Block, breakable []bool, crossedFor []ir.Block) (crossed []ir.Block) {
	merge := g.Block(header).Merge
	for _, from := range g.Preds(merge) {
		if g.isBackEdge(from, merge) {
			continue
		}
		start := g.tree.Enclosing(from)
		for c := start; c != header; c = g.tree.Parent(c) {
			if breakable[c] {
				start = g.tree.Parent(c)
			}
		}
		for c := start; c != header && crossedFor[c] != header; c = g.tree.Parent(c) {
			crossedFor[c], crossed = header, append(crossed, c)
		}
	}
	return crossed
}

// canNest reports whether each crossed construct can give up its merge, and whether that pays.
func (g *graph) canNest(header ir.Block, crossed []ir.Block) bool {
	until, merges := g.Block(header).Merge, 0
	for _, inner := range crossed {
		if g.needsMerge(inner, until) {
			merges++
		}
		if merge := g.Block(inner).Merge; g.armsJoin(inner) || merge != 0 && !g.onlyFollows(merge, inner, until) {
			return false
		}
	}
	return merges <= maxNest && !g.armsJoin(header)
}

// needsMerge reports whether a nested construct will still be one.
func (g *graph) needsMerge(inner, until ir.Block) bool {
	return g.ends(inner, ir.OpBranch) && !slices.Contains(g.Succs(inner), until)
}

// onlyFollows reports whether a construct's merge could as well be the rest of one of its arms.
func (g *graph) onlyFollows(merge, header, until ir.Block) bool {
	from := g.soleEntry(merge)
	return from == header || from != 0 && g.tree.Enclosing(from) == header &&
		(g.ends(from, ir.OpJump) || slices.Contains(g.Succs(from), until))
}

// wrap turns an if or a region into a switch that has only a default.
func (g *graph) wrap(header ir.Block) {
	info := g.Block(header)
	if g.ends(header, ir.OpBranch) {
		g.Block(g.moveTerminator(header)).Header = ir.Header{Construct: ir.Selection, Control: info.Control}
	}
	info.Control = nil
	g.builder(header, header).Switch(g.Splat(ir.U32, 0), info.Succs[0], nil)
}

// flagExits makes each branch stop at the merge of a loop or a switch that it may not cross.
func (g *graph) flagExits() {
	stopped := make([][]edge, g.known)
	route := func(e edge, within ir.Block) {
		if stop := g.firstStop(within, g.exitOf(e.to)); stop != 0 {
			stopped[stop] = append(stopped[stop], e)
		}
	}
	for _, b := range g.order {
		for _, to := range g.Succs(b) {
			if g.exitOf(to) != 0 && !g.isBackEdge(b, to) {
				route(edge{b, to}, g.tree.Enclosing(b))
			}
		}
	}
	for _, header := range slices.Backward(g.order) {
		if len(stopped[header]) == 0 {
			continue
		}
		info, bundles := g.Block(header), bundleByTarget(stopped[header])
		onward := len(bundles)
		if info.Merge != 0 {
			bundles = append(bundles, bundle{to: info.Merge, from: g.entries(info.Merge)})
		}
		info.Merge = g.detour(header, bundles)
		for _, edges := range bundles[:onward] {
			route(edge{edges.via, edges.to}, g.tree.Parent(header))
		}
	}
}

// firstStop returns the loop or switch that keeps a branch, from within one
// construct, from an exit of another around it; or 0.
func (g *graph) firstStop(within, left ir.Block) ir.Block {
	if loop := g.tree.Loop(within); loop == left {
		return 0
	} else if loop != 0 && g.tree.Contains(left, loop) {
		return loop
	}
	for c := within; c != left; c = g.tree.Parent(c) {
		if g.isBreakable(c) {
			return c
		}
	}
	return 0
}

func bundleByTarget(edges []edge) (bundles []bundle) {
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.to, b.to) })
	for i, e := range edges {
		if i == 0 || e.to != edges[i-1].to {
			bundles = append(bundles, bundle{to: e.to})
		}
		last := &bundles[len(bundles)-1]
		last.from = append(last.from, e.from)
	}
	return bundles
}

// nest moves the merge of each chosen if to just before the merge that its arms were heading for.
func (g *graph) nest() {
	if len(g.nested) == 0 {
		return
	}
	until := make([]ir.Block, g.known)
	for _, n := range g.nested {
		if g.needsMerge(n.header, n.until) {
			g.Block(n.header).Merge, until[n.header], g.stale = 0, n.until, true
		} else {
			g.dropConstruct(n.header)
		}
	}
	g.analyze()
	var headerOf []ir.Block // of each new merge, which stands where its header does
	for _, header := range slices.Backward(g.order) {
		if until[header] == 0 {
			continue
		}
		inside := bundle{to: until[header]}
		for _, p := range g.Preds(inside.to) {
			stand := p
			if p >= g.known {
				stand = headerOf[p-g.known]
			}
			if p != 0 && g.tree.Contains(header, stand) {
				inside.from = append(inside.from, p)
			}
		}
		g.Block(header).Merge, headerOf = g.detour(header, []bundle{inside}), append(headerOf, header)
	}
}

// dropRegions hands the merge of each region to the first block that may branch
// there. By now all those lie directly in the region, one after another.
func (g *graph) dropRegions() {
	for _, header := range g.order {
		info := g.Block(header)
		if info.Construct != ir.Selection || len(info.Succs) > 1 || g.ends(header, ir.OpSwitch) {
			continue
		}
		merge := info.Merge
		g.dropConstruct(header)
		if first := g.dom.Idom(merge); merge != 0 && g.ends(first, ir.OpBranch) {
			g.Block(first).Construct, g.Block(first).Merge = ir.Selection, merge
		}
	}
}

// trimMerges saves what it can on ifs of which at most one arm goes on.
func (g *graph) trimMerges() {
	for _, header := range g.order {
		info := g.Block(header)
		if info.Construct != ir.Selection || !g.ends(header, ir.OpBranch) {
			continue
		}
		leaves := slices.ContainsFunc(info.Succs, func(to ir.Block) bool { return to != info.Merge && g.exitOf(to) != 0 })
		switch {
		case leaves && (info.Merge == 0 || info.Control == nil && g.soleEntry(info.Merge) == header):
			g.dropConstruct(header)
		case info.Merge == 0 && !g.armsJoin(header):
			info.Merge = info.Succs[1] // in place of a block that holds only OpUnreachable
		}
	}
}
