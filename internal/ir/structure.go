package ir

import (
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/scratch"
)

// Structure is the tree of a function's constructs, each named by its header. A
// construct contains its header and the blocks that control reaches from there
// before it comes to the merge, or leaves for a construct further out. A loop
// thus contains its continue construct, and the blocks that end in a break.
//
// It describes the function as it was, and knows nothing of later blocks. Every
// query takes constant time, and 0 stands for the function as a whole.
type Structure struct {
	dom   *cfg.DomTree
	nodes []structureNode // by block
}

type structureNode struct {
	outer       Block // the innermost construct around the block, other than its own
	loop        Block
	mergeOf     Block
	continueOf  Block
	continuesAt Block // of a loop header, unless that is the header itself
	isHeader    bool
	start, size uint32 // the range of the construct's blocks in a preorder of the tree
	used        uint32 // how much of that range is given out
}

// Structure computes the tree of constructs from the function's dominators.
func (f *Func) Structure(dom *cfg.DomTree) *Structure {
	return new(Structure).Compute(f, dom)
}

// Compute is [Func.Structure] in the memory of s, which it returns.
func (s *Structure) Compute(f *Func, dom *cfg.DomTree) *Structure {
	s.dom, s.nodes = dom, scratch.Zeroed(s.nodes, len(f.blocks))
	order := dom.ReversePostorder()
	for _, b := range order {
		s.place(b, &f.blocks[b].Header)
	}
	for i := len(order) - 1; i >= 0; i-- {
		node := &s.nodes[order[i]]
		node.size++
		s.nodes[node.outer].size += node.size
	}
	for _, b := range order {
		node := &s.nodes[b]
		outer := &s.nodes[node.outer]
		node.start, node.used = outer.start+outer.used, 1
		outer.used += node.size
	}
	return s
}

// place finds the construct around b, whose dominators are all placed.
func (s *Structure) place(b Block, h *Header) {
	node := &s.nodes[b]
	switch {
	case node.continueOf != 0:
		node.outer = node.continueOf
	case node.mergeOf != 0:
		node.outer = s.Parent(node.mergeOf)
	default:
		node.outer = s.Enclosing(s.dom.Idom(b))
	}
	node.loop, node.isHeader = s.nodes[node.outer].loop, h.Construct != NoConstruct
	if node.isHeader && h.Merge != 0 {
		s.nodes[h.Merge].mergeOf = b
	}
	if h.Construct == Loop {
		node.loop = b
		if h.Continue != 0 && h.Continue != b {
			node.continuesAt, s.nodes[h.Continue].continueOf = h.Continue, b
		}
	}
}

// Enclosing returns the innermost construct that contains b, which for a header is its own.
func (s *Structure) Enclosing(b Block) Block {
	if s.nodes[b].isHeader {
		return b
	}
	return s.nodes[b].outer
}

// Parent returns the innermost construct that contains b, other than the one that b heads.
func (s *Structure) Parent(b Block) Block { return s.nodes[b].outer }

// Loop returns the innermost loop that contains b, which for a loop's header is its own.
func (s *Structure) Loop(b Block) Block { return s.nodes[b].loop }

// MergeOf returns the header whose merge is b, or 0.
func (s *Structure) MergeOf(b Block) Block { return s.nodes[b].mergeOf }

// ContinueOf returns the loop, other than b itself, whose continue block is b, or 0.
func (s *Structure) ContinueOf(b Block) Block { return s.nodes[b].continueOf }

// Contains reports whether b lies in the construct of header, however deeply.
func (s *Structure) Contains(header, b Block) bool {
	h, node := &s.nodes[header], &s.nodes[b]
	return node.size != 0 && node.start-h.start < h.size
}

// InContinue reports whether b lies in the continue construct of its innermost loop.
func (s *Structure) InContinue(b Block) bool { return s.InContinueOf(s.Loop(b), b) }

// InContinueOf reports whether b lies in the continue construct of a loop, however
// deeply. A loop whose continue block is its header counts as having none.
func (s *Structure) InContinueOf(loop, b Block) bool {
	at := s.nodes[loop].continuesAt
	return at != 0 && s.dom.Dominates(at, b) && s.Contains(loop, b)
}
