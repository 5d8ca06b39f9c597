package ir

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/cfg"
)

// Block names a basic block of a function.
type Block = cfg.Block

// Entry is the block where a function starts.
const Entry = cfg.Entry

// Construct is the kind of structured region that a block heads.
type Construct uint8

// The constructs.
const (
	NoConstruct Construct = iota
	// Selection is an if or a switch, by its header's terminator. A header that
	// ends in a jump opens a region that is only there to be left early, such as
	// the body of an inlined call.
	Selection
	Loop
)

// Case is one labelled edge of a switch.
type Case struct {
	Value  uint64
	Target Block
}

// BlockInfo is the content of a block. Passes change it directly.
type BlockInfo struct {
	Phis  []Value
	Insts []Value
	Term  Value
	Preds []Block
	Succs []Block // of a branch: true, then false; of a switch: the default first
	Cases []Case  // of a switch; several may share a successor
	Header
}

// Header is what a block says about the construct that it heads.
type Header struct {
	Construct Construct
	Merge     Block
	Continue  Block    // of a loop; it may be the header itself
	Control   []uint32 // SPIR-V's selection or loop control, then its parameters; nil for none
}

func (b *BlockInfo) clone() BlockInfo {
	return BlockInfo{slices.Clone(b.Phis), slices.Clone(b.Insts), b.Term,
		slices.Clone(b.Preds), slices.Clone(b.Succs), slices.Clone(b.Cases), b.Header}
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() Block {
	if len(f.spare) == 0 {
		f.spare = make([]BlockInfo, min(len(f.blocks)+3, 256))
	}
	f.blocks, f.spare = append(f.blocks, &f.spare[0]), f.spare[1:]
	return Block(len(f.blocks) - 1)
}

// Block returns the content of b, or nil if b was removed. The pointer stays good.
func (f *Func) Block(b Block) *BlockInfo { return f.blocks[b] }

// NumBlocks bounds the handles of the function's blocks.
func (f *Func) NumBlocks() int { return len(f.blocks) }

// Blocks yields the blocks that exist now, by handle, which is no order of control flow.
func (f *Func) Blocks() iter.Seq2[Block, *BlockInfo] {
	return func(yield func(Block, *BlockInfo) bool) {
		for b := range Block(len(f.blocks)) {
			if info := f.blocks[b]; info != nil && !yield(b, info) {
				return
			}
		}
	}
}

// All yields the phis, the instructions and the terminator.
func (b *BlockInfo) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, list := range [...][]Value{b.Phis, b.Insts} {
			for _, v := range list {
				if !yield(v) {
					return
				}
			}
		}
		if b.Term != 0 {
			yield(b.Term)
		}
	}
}

// Succs returns the blocks that b may go to.
func (f *Func) Succs(b Block) []Block {
	if info := f.blocks[b]; info != nil {
		return info.Succs
	}
	return nil
}

// Preds returns the blocks that may go to b.
func (f *Func) Preds(b Block) []Block {
	if info := f.blocks[b]; info != nil {
		return info.Preds
	}
	return nil
}

// Append puts v last among the phis, or last among the instructions, of b.
func (f *Func) Append(b Block, v Value) Value {
	f.nodes[v].block = b
	if info := f.blocks[b]; f.Op(v) == OpPhi {
		info.Phis = append(info.Phis, v)
	} else {
		info.Insts = append(info.Insts, v)
	}
	return v
}

// SetBlockOf records that the caller has put v in one of b's lists itself.
func (f *Func) SetBlockOf(v Value, b Block) { f.nodes[v].block = b }

// Terminate ends b with term, and adds b to the predecessors of each successor
// that it did not have before. The caller extends the phis of those. Edges that
// b loses stay in their targets until [Func.Prune].
func (f *Func) Terminate(b Block, term Value, succs ...Block) {
	info := f.blocks[b]
	for _, s := range succs {
		if !slices.Contains(info.Succs, s) {
			f.blocks[s].Preds = append(f.blocks[s].Preds, b)
		}
	}
	if info.Term != 0 && info.Term != term {
		f.Remove(info.Term)
	}
	info.Term, info.Succs, info.Cases, f.nodes[term].block = term, slices.Clone(succs), nil, b
}

// Retarget makes the edge from b to old go to target, which b must not lead to
// already. It changes no list of predecessors.
func (f *Func) Retarget(b, old, target Block) {
	info := f.blocks[b]
	info.Succs[slices.Index(info.Succs, old)] = target
	for i := range info.Cases {
		if info.Cases[i].Target == old {
			info.Cases[i].Target = target
		}
	}
}

// RemoveBlock deletes a block whose content has moved elsewhere, and to which nothing refers.
func (f *Func) RemoveBlock(b Block) { f.blocks[b] = nil }

// Prune removes the blocks that nothing reaches, and from each other block the
// predecessors, with their phi arguments, that no longer lead to it. It reports
// whether it removed anything.
func (f *Func) Prune() bool {
	reached := make([]bool, len(f.blocks))
	reached[Entry] = true
	for stack := []Block{Entry}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, s := range f.blocks[b].Succs {
			if !reached[s] {
				reached[s], stack = true, append(stack, s)
			}
		}
	}
	changed := false
	for b, info := range f.Blocks() {
		if !reached[b] {
			for v := range info.All() {
				f.Remove(v)
			}
			f.blocks[b], changed = nil, true
			continue
		}
		if !reached[info.Merge] {
			info.Merge = 0
		}
		if !reached[info.Continue] {
			info.Continue = 0
		}
		if f.keepPreds(info, func(p Block) bool { return reached[p] && slices.Contains(f.blocks[p].Succs, b) }) {
			changed = true
		}
	}
	return changed
}

func (f *Func) keepPreds(info *BlockInfo, keep func(Block) bool) (changed bool) {
	kept := 0
	for i, p := range info.Preds {
		if !keep(p) {
			continue
		}
		if kept != i {
			info.Preds[kept] = p
			for _, phi := range info.Phis {
				if f.Op(phi) == OpPhi {
					f.SetArg(phi, kept, f.Arg(phi, i))
				}
			}
		}
		kept++
	}
	if kept == len(info.Preds) {
		return false
	}
	info.Preds = info.Preds[:kept]
	for _, phi := range info.Phis {
		if f.Op(phi) == OpPhi {
			f.nodes[phi].count = uint32(kept)
		}
	}
	return true
}
