// Package cfg holds the algorithms on control-flow graphs that the IR and the
// machine IR share: orders, dominators and natural loops.
//
// Every algorithm is near linear and uses no recursion. A result describes the
// graph as it was: it knows nothing of blocks or edges that are added later.
// Slices that a result returns are its own, and must not be changed.
package cfg

import (
	"slices"

	"github.com/weft/weft/internal/scratch"
)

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
	s := searches.Get()
	defer searches.Put(s)
	return s.search(g, nil)
}

// depthFirst is the outcome of a depth-first search. Blocks are numbered from
// 1 in the order of their discovery, and 0 stands for an unreachable block.
type depthFirst struct {
	number    []uint32 // by block
	block     []Block  // by number
	parent    []uint32 // by number
	remaining []uint32 // by number: how many successors are still to be taken

	// For finding dominators.
	forest forest
	idom   []uint32 // by number
}

var searches scratch.Pool[depthFirst]

// search numbers the blocks of g, and returns them in reverse postorder, in room if they fit.
func (s *depthFirst) search(g Graph, room []Block) []Block {
	n := g.NumBlocks()
	s.number, s.remaining = scratch.Zeroed(s.number, n), scratch.Zeroed(s.remaining, n+1)
	s.block, s.parent = scratch.Zeroed(s.block, n+1)[:1], scratch.Zeroed(s.parent, n+1)[:1]
	if n <= int(Entry) {
		return nil
	}
	// The parent links are the stack. Successors are taken last to first,
	// because reversing the postorder turns them round again.
	remaining, order := s.remaining, slices.Grow(room[:0], n)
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
			order = append(order, s.block[v])
			v = s.parent[v]
			continue
		}
		remaining[v]--
		if next := g.Succs(s.block[v])[remaining[v]]; s.number[next] == 0 {
			v = discover(next, v)
		}
	}
	slices.Reverse(order)
	return order
}
