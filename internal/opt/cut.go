// Cutting blocks, for the passes that put control flow in the middle of one.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// blockCutter refills blocks. What it emits may span more blocks: the last of them
// gets the old terminator, and heads the old selection. A loop keeps its header.
type blockCutter struct {
	ir.Builder
	cuts []blockCut
}

// blockCut says that the edges out of head now leave from tail.
type blockCut struct{ head, tail ir.Block }

// refill empties b and gives each instruction to emit, which appends it or what replaces it.
func (c *blockCutter) refill(b ir.Block, emit func(ir.Value)) {
	info := c.Block(b)
	old := *info
	info.Insts, info.Term, info.Succs, info.Cases = make([]ir.Value, 0, len(old.Insts)), 0, nil, nil
	if old.Construct != ir.Loop {
		info.Header = ir.Header{}
	}
	c.At = b
	var raised []ir.Value
	for _, v := range old.Insts {
		if c.Op(v) != ir.OpLocal || c.At == ir.Entry {
			emit(v)
			continue
		}
		// A local below a cut stays in the entry block, and gets its first value where it stood.
		if args := c.Args(v); len(args) > 0 {
			first := c.New(ir.Inst{Op: ir.OpStore, Source: c.Inst(v).Source}, v, args[0])
			c.SetArgs(v)
			emit(first)
		}
		raised = append(raised, v)
	}
	if len(raised) > 0 {
		declareLocals(c.Func, raised)
	}
	if c.At != b {
		if old.Continue == b && slices.Contains(old.Succs, b) {
			info.Continue = c.step() // a block of its own, since the last one may be a merge
		}
		c.cuts = append(c.cuts, blockCut{b, c.At})
	}
	tail := c.Block(c.At)
	tail.Term, tail.Succs, tail.Cases = old.Term, old.Succs, old.Cases
	c.SetBlockOf(old.Term, c.At)
	if old.Construct != ir.Loop {
		tail.Header = old.Header
	}
}

// step goes on in a new block.
func (c *blockCutter) step() ir.Block {
	next := c.NewBlock()
	c.Jump(next)
	c.At = next
	return next
}

// openSelection makes the current block, or a new one after a loop's header, head a selection.
func (c *blockCutter) openSelection(merge ir.Block) {
	if c.Block(c.At).Construct == ir.Loop {
		c.step()
	}
	c.Block(c.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
}

// renamePreds tells the old successors of the blocks that were cut about their tails.
// Doing so for all at once is linear even where many share a successor.
func (c *blockCutter) renamePreds() {
	tails := make([]ir.Block, c.NumBlocks())
	for _, cut := range c.cuts {
		tails[cut.head] = cut.tail
	}
	for b, info := range c.Blocks() {
		for i, p := range info.Preds {
			if tails[p] != 0 && !slices.Contains(c.Succs(p), b) {
				info.Preds[i] = tails[p]
			}
		}
	}
}
