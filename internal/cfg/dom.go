// Dominators, by Lengauer and Tarjan (1979) with path compression. Semi-NCA is
// shorter, but quadratic when many joins hang off one long chain.

package cfg

import (
	"slices"

	"github.com/weft/weft/internal/scratch"
)

// DomTree is the dominator tree of the reachable blocks. An unreachable block
// has no parent and no children, and is related only to itself.
type DomTree struct {
	nodes            []domNode // by block
	children         []Block
	preorder         []Block
	reversePostorder []Block
}

type domNode struct {
	idom Block
	// skip is an ancestor, spaced as in Myers's random-access stacks (1983) so
	// that any ancestor is a logarithmic number of steps away.
	skip        Block
	depth       uint32
	start, size uint32 // the subtree's range in preorder
	firstChild  uint32 // an index into children
	numChildren uint32
}

// Dominators computes the dominator tree of g.
func Dominators(g Graph) *DomTree {
	t := new(DomTree)
	t.Compute(g)
	return t
}

// Compute is [Dominators] in the memory of t. It overwrites the slices that t has returned.
func (t *DomTree) Compute(g Graph) {
	s := searches.Get()
	defer searches.Put(s)
	t.reversePostorder = s.search(g, t.reversePostorder)
	t.nodes, t.preorder = scratch.Zeroed(t.nodes, len(s.number)), scratch.Zeroed(t.preorder, len(t.reversePostorder))
	if len(t.reversePostorder) == 0 {
		return
	}
	idom := immediateDominators(g, s)
	for v := 2; v < len(s.block); v++ {
		t.nodes[s.block[v]].idom = s.block[idom[v]]
	}
	t.layOut()
}

// immediateDominators returns the immediate dominator of each block, with both
// given by their depth-first numbers.
func immediateDominators(g Graph, s *depthFirst) []uint32 {
	n := uint32(len(s.block))
	f := &s.forest
	f.nodes, s.idom = scratch.Zeroed(f.nodes, int(n)), scratch.Zeroed(s.idom, int(n))
	for v := range n {
		f.nodes[v] = forestNode{semi: v, best: v}
	}
	idom := s.idom
	for w := n - 1; w > 1; w-- {
		node := &f.nodes[w]
		for _, pred := range g.Preds(s.block[w]) {
			if v := s.number[pred]; v != 0 {
				node.semi = min(node.semi, f.nodes[f.eval(v)].semi)
			}
		}
		node.nextInBucket, f.nodes[node.semi].bucket = f.nodes[node.semi].bucket, w
		parent := s.parent[w]
		node.ancestor = parent
		for v := f.nodes[parent].bucket; v != 0; v = f.nodes[v].nextInBucket {
			idom[v] = parent
			if u := f.eval(v); f.nodes[u].semi < f.nodes[v].semi {
				idom[v] = u
			}
		}
		f.nodes[parent].bucket = 0
	}
	for w := uint32(2); w < n; w++ {
		if idom[w] != f.nodes[w].semi {
			idom[w] = idom[idom[w]]
		}
	}
	return idom
}

// forest is the part of the depth-first tree that has been processed.
type forest struct {
	nodes []forestNode
	path  []uint32
}

type forestNode struct {
	semi     uint32 // the semidominator
	ancestor uint32 // 0 for a root
	best     uint32 // the node of least semi from here up to, but not including, ancestor
	// bucket heads the list of the nodes whose semidominator this one is.
	bucket, nextInBucket uint32
}

// eval returns the node of least semidominator on the path from v up to, but
// not including, its root; or v if it is a root.
func (f *forest) eval(v uint32) uint32 {
	f.path = f.path[:0]
	for u := v; f.nodes[f.nodes[u].ancestor].ancestor != 0; u = f.nodes[u].ancestor {
		f.path = append(f.path, u)
	}
	for _, u := range slices.Backward(f.path) {
		node := &f.nodes[u]
		above := &f.nodes[node.ancestor]
		if f.nodes[above.best].semi < f.nodes[node.best].semi {
			node.best = above.best
		}
		node.ancestor = above.ancestor
	}
	return f.nodes[v].best
}

// layOut derives the rest of the tree from idom. It needs no stack, because
// reverse postorder has every block after its dominators.
func (t *DomTree) layOut() {
	order := t.reversePostorder
	for _, b := range slices.Backward(order[1:]) {
		node := &t.nodes[b]
		node.size++
		t.nodes[node.idom].size += node.size
		t.nodes[node.idom].numChildren++
	}
	t.nodes[Entry].size++
	t.nodes[Entry].skip = Entry

	t.children = scratch.Zeroed(t.children, len(order)-1)
	var used uint32
	for _, b := range order {
		node := &t.nodes[b]
		node.firstChild = used
		used += node.numChildren
		node.numChildren = 0
		if b != Entry {
			t.attach(b)
		}
		t.preorder[node.start] = b
	}
}

// attach makes b the last child of its immediate dominator.
func (t *DomTree) attach(b Block) {
	node := &t.nodes[b]
	parent := &t.nodes[node.idom]
	slot := parent.firstChild + parent.numChildren
	node.start = parent.start + 1
	if parent.numChildren > 0 {
		sibling := &t.nodes[t.children[slot-1]]
		node.start = sibling.start + sibling.size
	}
	t.children[slot] = b
	parent.numChildren++

	node.depth = parent.depth + 1
	node.skip = node.idom
	if far := &t.nodes[parent.skip]; parent.depth-far.depth == far.depth-t.nodes[far.skip].depth {
		node.skip = far.skip
	}
}

// Idom returns the immediate dominator of b, or 0 if b is the entry or is unreachable.
func (t *DomTree) Idom(b Block) Block { return t.nodes[b].idom }

// Children lists the blocks that b immediately dominates, in reverse postorder.
func (t *DomTree) Children(b Block) []Block {
	node := &t.nodes[b]
	return slices.Clip(t.children[node.firstChild : node.firstChild+node.numChildren])
}

// Dominates reports, in constant time, whether a is b, or b is reachable and
// every path to it passes through a.
func (t *DomTree) Dominates(a, b Block) bool {
	above, below := &t.nodes[a], &t.nodes[b]
	return a == b || below.size != 0 && below.start-above.start < above.size
}

// Depth counts the strict dominators of b.
func (t *DomTree) Depth(b Block) int { return int(t.nodes[b].depth) }

// Reachable reports whether a path leads from the entry to b.
func (t *DomTree) Reachable(b Block) bool { return t.nodes[b].size != 0 }

// Preorder lists the reachable blocks, each directly followed by those that it
// dominates. In a reducible graph only back edges point backwards in it.
func (t *DomTree) Preorder() []Block { return slices.Clip(t.preorder) }

// ReversePostorder lists the reachable blocks as the function of that name does.
func (t *DomTree) ReversePostorder() []Block { return slices.Clip(t.reversePostorder) }

// Common returns the nearest block that dominates both a and b, in logarithmic
// time. If one of them is 0 or unreachable it returns the other, so a fold over
// a set of blocks can start from 0.
func (t *DomTree) Common(a, b Block) Block {
	if a == 0 {
		return b
	}
	if !t.Reachable(b) {
		return a
	}
	if !t.Reachable(a) {
		return b
	}
	for !t.Dominates(a, b) {
		if node := &t.nodes[a]; t.Dominates(node.skip, b) {
			a = node.idom
		} else {
			a = node.skip
		}
	}
	return a
}
