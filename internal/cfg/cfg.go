// Package cfg holds the algorithms on control-flow graphs that the IR and the
// machine IR share: orders, dominators and natural loops.
//
// Every algorithm is near linear and uses no recursion. A result describes the
// graph as it was: it knows nothing of blocks or edges that are added later.
// Slices that a result returns are its own, and must not be changed.
package cfg

import "slices"

// Block identifies a basic block. 0 is no block.
type Block uint32

// Entry is the block at which every graph starts.
const Entry Block = 1

// Graph is a control-flow graph. An edge may be listed more than once.
type Graph interface {
	// NumBlocks bounds the ids, 0 included. Ids may be unused or unreachable.
	NumBlocks() int
	// Succs lists the blocks that a block branches to.
	Succs(Block) []Block
	// Preds lists the blocks, reachable or not, that branch to a block.
	Preds(Block) []Block
}

// ReversePostorder lists the reachable blocks so that each comes before its
// successors, except along an edge that closes a cycle. Of two successors that
// could come in either order, the first comes first.
func ReversePostorder(g Graph) []Block {
	return search(g).reversePostorder
}

// depthFirst is the outcome of a depth-first search. Blocks are numbered from
// 1 in the order of their discovery, and 0 stands for an unreachable block.
type depthFirst struct {
	number           []uint32 // by block
	block            []Block  // by number
	parent           []uint32 // by number
	reversePostorder []Block
}

func search(g Graph) depthFirst {
	n := g.NumBlocks()
	s := depthFirst{
		number:           make([]uint32, n),
		block:            make([]Block, 1, n+1),
		parent:           make([]uint32, 1, n+1),
		reversePostorder: make([]Block, 0, n),
	}
	if n <= int(Entry) {
		return s
	}
	// The parent links are the stack. Successors are taken last to first,
	// because reversing the postorder turns them round again.
	remaining := make([]uint32, n+1)
	discover := func(b Block, parent uint32) uint32 {
		v := uint32(len(s.block))
		s.number[b] = v
		s.block = append(s.block, b)
		s.parent = append(s.parent, parent)
		remaining[v] = uint32(len(g.Succs(b)))
		return v
	}
	for v := discover(Entry, 0); v != 0; {
		if remaining[v] == 0 {
			s.reversePostorder = append(s.reversePostorder, s.block[v])
			v = s.parent[v]
			continue
		}
		remaining[v]--
		if next := g.Succs(s.block[v])[remaining[v]]; s.number[next] == 0 {
			v = discover(next, v)
		}
	}
	slices.Reverse(s.reversePostorder)
	return s
}
