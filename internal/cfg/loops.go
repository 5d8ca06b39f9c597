// Natural loops, found from the inside out: each loop, once found, is collapsed
// into its header with a union-find structure, so a block is visited only for
// its innermost loop (Tarjan 1974).
//
// The block order is a preorder of the dominator tree, with one change: a block
// whose immediate dominator lies in loops that it is not in itself hangs from
// the header of the outermost of them, after that loop's own blocks.

package cfg

import (
	"fmt"
	"slices"
)

// Loop identifies a natural loop. 0 is the function's body, outside all loops.
type Loop uint32

// Loops is the tree of natural loops, one for each header. Loops are numbered
// in the order of their headers in [Loops.Order], so a parent's id is below its
// children's.
type Loops struct {
	loops []loopNode
	of    []Loop  // by block
	index []int32 // by block
	order []Block
}

type loopNode struct {
	header     Block
	parent     Loop
	depth      uint32
	start, end int32 // the loop's range in order
}

// IrreducibleError reports a cycle that can be entered at more than one block.
type IrreducibleError struct {
	// From and To are an edge that closes the cycle. To does not dominate From.
	From, To Block
}

func (e *IrreducibleError) Error() string {
	return fmt.Sprintf("irreducible control flow: the cycle through block %d has more than one entry", e.To)
}

// FindLoops finds the natural loops of g, whose dominator tree is dom. The
// error is an [*IrreducibleError].
func FindLoops(g Graph, dom *DomTree) (*Loops, error) {
	f := loopFinder{g: g, dom: dom, blocks: make([]nesting, len(dom.nodes))}
	order := dom.ReversePostorder()
	for i, b := range order {
		f.blocks[b] = nesting{rank: uint32(i), collapsed: b}
	}
	for _, b := range slices.Backward(order) {
		if err := f.collapse(b); err != nil {
			return nil, err
		}
	}
	for _, b := range order {
		if b != Entry && f.blocks[b].owner == 0 {
			f.blocks[b].anchor = f.find(dom.Idom(b))
		}
	}
	f.linkChildren()
	return f.number(), nil
}

type loopFinder struct {
	g       Graph
	dom     *DomTree
	blocks  []nesting
	members []Block
}

// nesting is what is known of a block while loops are being found.
type nesting struct {
	rank      uint32 // the position in reverse postorder
	collapsed Block  // the union-find parent
	owner     Block  // the header of the innermost loop around the block, other than one it heads
	isHeader  bool
	// The tree whose preorder is the block order.
	anchor, firstChild, nextSibling Block
}

// find returns the header of the outermost loop found so far around b, or b.
func (f *loopFinder) find(b Block) Block {
	for f.blocks[b].collapsed != b {
		node := &f.blocks[b]
		node.collapsed = f.blocks[node.collapsed].collapsed
		b = node.collapsed
	}
	return b
}

// collapse merges into header the loop that it heads, if any.
func (f *loopFinder) collapse(header Block) error {
	f.members = f.members[:0]
	for _, pred := range f.g.Preds(header) {
		if !f.dom.Reachable(pred) || f.blocks[pred].rank < f.blocks[header].rank {
			continue
		}
		if !f.dom.Dominates(header, pred) {
			return &IrreducibleError{From: pred, To: header}
		}
		f.blocks[header].isHeader = true
		f.claim(pred, header)
	}
	for i := 0; i < len(f.members); i++ { //nolint:intrange // claim appends to members
		member := f.members[i]
		f.blocks[member].anchor = f.find(f.dom.Idom(member))
		for _, pred := range f.g.Preds(member) {
			if f.dom.Reachable(pred) {
				f.claim(pred, header)
			}
		}
	}
	for _, member := range f.members {
		f.blocks[member].collapsed = header
	}
	return nil
}

// claim adds b, or the outermost loop found around it, to the loop of header.
func (f *loopFinder) claim(b, header Block) {
	if b = f.find(b); b != header && f.blocks[b].owner == 0 {
		f.blocks[b].owner = header
		f.members = append(f.members, b)
	}
}

// linkChildren lists under each anchor first the blocks of the loop that it
// heads and then the others, each group in reverse postorder.
func (f *loopFinder) linkChildren() {
	for _, inside := range [...]bool{false, true} {
		for _, b := range slices.Backward(f.dom.ReversePostorder()) {
			if node := &f.blocks[b]; b != Entry && (node.anchor == node.owner) == inside {
				anchor := &f.blocks[node.anchor]
				node.nextSibling, anchor.firstChild = anchor.firstChild, b
			}
		}
	}
}

// after returns the block that follows b in the order, or 0.
func (f *loopFinder) after(b Block) Block {
	if child := f.blocks[b].firstChild; child != 0 {
		return child
	}
	for b != 0 && f.blocks[b].nextSibling == 0 {
		b = f.blocks[b].anchor
	}
	return f.blocks[b].nextSibling
}

// number lays out the blocks and gives the loops their ids.
func (f *loopFinder) number() *Loops {
	ls := &Loops{
		loops: make([]loopNode, 1),
		of:    make([]Loop, len(f.blocks)),
		index: slices.Repeat([]int32{-1}, len(f.blocks)),
		order: make([]Block, len(f.dom.ReversePostorder())),
	}
	for i, b := int32(0), Entry; int(i) < len(ls.order); i, b = i+1, f.after(b) {
		l := ls.of[f.blocks[b].owner]
		if f.blocks[b].isHeader {
			ls.loops = append(ls.loops, loopNode{header: b, parent: l, depth: ls.loops[l].depth + 1, start: i})
			l = Loop(len(ls.loops) - 1)
		}
		ls.order[i], ls.index[b], ls.of[b] = b, i, l
		ls.loops[l].end = i + 1
	}
	for _, loop := range slices.Backward(ls.loops[1:]) {
		parent := &ls.loops[loop.parent]
		parent.end = max(parent.end, loop.end)
	}
	return ls
}

// Len bounds the ids of the loops, 0 included.
func (ls *Loops) Len() int { return len(ls.loops) }

// Of returns the innermost loop that contains b. It is 0 for an unreachable block.
func (ls *Loops) Of(b Block) Loop { return ls.of[b] }

// Header returns the one block at which l is entered. Loop 0 has none.
func (ls *Loops) Header(l Loop) Block { return ls.loops[l].header }

// Parent returns the loop directly around l. That of loop 0 is 0.
func (ls *Loops) Parent(l Loop) Loop { return ls.loops[l].parent }

// Depth is 0 for loop 0, 1 for an outermost loop, and so on.
func (ls *Loops) Depth(l Loop) int { return int(ls.loops[l].depth) }

// IsHeader reports whether b is the header of a loop.
func (ls *Loops) IsHeader(b Block) bool { return b != 0 && ls.Header(ls.of[b]) == b }

// Contains reports whether b is in l, or in a loop nested in it. Loop 0
// contains every reachable block.
func (ls *Loops) Contains(l Loop, b Block) bool {
	return ls.loops[l].start <= ls.index[b] && ls.index[b] < ls.loops[l].end
}

// Encloses reports whether inner is outer, or is nested in it.
func (ls *Loops) Encloses(outer, inner Loop) bool {
	return outer == inner || outer < inner && ls.loops[inner].start < ls.loops[outer].end
}

// Order lists the reachable blocks so that only back edges point backwards and
// every loop is contiguous, with its header first. The order is as compact in
// dominance as that allows (Moll and Hack 2018): the blocks that b dominates
// within b's loop directly follow b, and those that a header dominates in the
// loop around its own directly follow its loop. Where the choice is free, a
// block's first successor comes first.
func (ls *Loops) Order() []Block { return ls.order }

// Blocks returns the part of [Loops.Order] that is l, nested loops included.
func (ls *Loops) Blocks(l Loop) []Block {
	return slices.Clip(ls.order[ls.loops[l].start:ls.loops[l].end])
}

// Index returns the position of b in [Loops.Order], or -1 if it is unreachable.
func (ls *Loops) Index(b Block) int { return int(ls.index[b]) }
