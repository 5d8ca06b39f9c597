// Removal of redundant phis. A set of phis is redundant if its members take
// only each other and one outside value (Braun et al. 2013, section 3.2).
//
// The paper finds such sets by splitting strongly connected components again
// and again, which is quadratic in the depth of a loop nest. The same sets fall
// out of one dominator tree: draw an edge from each argument to its phi, and
// from a root to each value that is not one of the phis. Whatever flows into a
// phi has then passed through its dominators, so it equals the topmost of them.

package ssa

import "github.com/weft/weft/internal/cfg"

// PhiGraph is what [RemoveRedundantPhis] needs of a function.
type PhiGraph[V ~uint32] interface {
	// PhiArgs returns the arguments of a phi. They may be aliases.
	PhiArgs(phi V) []V
	// UndefinedLike returns the stand-in for a phi that no value flows into.
	UndefinedLike(phi V) V
	// Replace makes a redundant phi an alias of another value, and drops it.
	Replace(phi, with V)
	// Resolve follows aliases to a value that has not been replaced.
	Resolve(V) V
}

// RemoveRedundantPhis replaces each of phis that can only ever hold one other
// value, alone or in a cycle, whether or not control flow is reducible. It
// takes near linear time. Phis that are not listed count as ordinary values, and
// listed ones that have already been replaced are ignored.
func RemoveRedundantPhis[V ~uint32](g PhiGraph[V], phis []V) {
	if len(phis) == 0 {
		return
	}
	flow := newFlowGraph(g, phis)
	dom := cfg.Dominators(flow)
	if len(dom.Preorder()) < flow.NumBlocks()-1 {
		// Phis that only take each other are undefined, which is a value like
		// any other to the phis that take them.
		for node := firstPhi; node < flow.firstOutside; node++ {
			if !dom.Reachable(node) {
				g.Replace(flow.values[node], g.UndefinedLike(flow.values[node]))
			}
		}
		flow = newFlowGraph(g, phis)
		dom = cfg.Dominators(flow)
	}
	var topmost V
	for _, node := range dom.Preorder()[1:] {
		if dom.Idom(node) == cfg.Entry {
			topmost = flow.values[node]
		} else {
			g.Replace(flow.values[node], topmost)
		}
	}
}

// flowGraph shows how values flow into phis. Its nodes are the root, then the
// phis, then the other values that they take.
type flowGraph[V ~uint32] struct {
	values       []V // by node
	firstOutside cfg.Block
	preds, succs edgeLists
}

const firstPhi = cfg.Entry + 1

// edgeLists holds the neighbours of node n in nodes[start[n]:start[n+1]].
type edgeLists struct {
	start []uint32
	nodes []cfg.Block
}

func newFlowGraph[V ~uint32](g PhiGraph[V], phis []V) *flowGraph[V] {
	f := &flowGraph[V]{values: make([]V, firstPhi, 2*len(phis)+int(firstPhi))}
	var nodes table[cfg.Block]
	nodeOf := func(value V) cfg.Block {
		node := nodes.at(uint64(value) + 1)
		if *node == 0 {
			*node = cfg.Block(len(f.values))
			f.values = append(f.values, value)
		}
		return *node
	}
	for _, phi := range phis {
		if g.Resolve(phi) == phi {
			nodeOf(phi)
		}
	}
	f.firstOutside = cfg.Block(len(f.values))

	f.preds.start = make([]uint32, firstPhi+1, cap(f.values)+1)
	for node := firstPhi; int(node) < len(f.values); node++ {
		if node < f.firstOutside {
			for _, arg := range g.PhiArgs(f.values[node]) {
				f.preds.nodes = append(f.preds.nodes, nodeOf(g.Resolve(arg)))
			}
		} else {
			f.preds.nodes = append(f.preds.nodes, cfg.Entry)
		}
		f.preds.start = append(f.preds.start, uint32(len(f.preds.nodes)))
	}
	f.succs = f.preds.reversed()
	return f
}

func (f *flowGraph[V]) NumBlocks() int                   { return len(f.values) }
func (f *flowGraph[V]) Preds(node cfg.Block) []cfg.Block { return f.preds.of(node) }
func (f *flowGraph[V]) Succs(node cfg.Block) []cfg.Block { return f.succs.of(node) }

func (e *edgeLists) of(node cfg.Block) []cfg.Block {
	return e.nodes[e.start[node]:e.start[node+1]]
}

// reversed returns the same edges, listed by their other ends.
func (e *edgeLists) reversed() edgeLists {
	r := edgeLists{start: make([]uint32, len(e.start)), nodes: make([]cfg.Block, len(e.nodes))}
	for _, node := range e.nodes {
		r.start[node]++
	}
	for i := 1; i < len(r.start); i++ {
		r.start[i] += r.start[i-1]
	}
	// Each start is now the end of its list, and moves back as the list fills.
	for from := range cfg.Block(len(e.start) - 1) {
		for _, to := range e.of(from) {
			r.start[to]--
			r.nodes[r.start[to]] = from
		}
	}
	return r
}
