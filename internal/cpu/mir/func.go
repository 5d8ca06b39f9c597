// Package mir is the machine IR: SSA over scalar and vector registers, with plain
// branches and unchecked memory. The vectorizer writes it, the allocator gives its
// values places, and a target encodes it.
//
// The graph is reducible, every block in Func.Order is reachable, at most one edge
// joins two blocks, and the entry block has no predecessor.
package mir

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
)

// Lanes is the number of 32-bit lanes in a vector, and VectorBytes its size.
const (
	Lanes       = 8
	VectorBytes = 4 * Lanes
)

// Value names an instruction and its result; 0 is none.
type Value uint32

// Block names a basic block.
type Block = cfg.Block

// Words is the content of a constant vector.
type Words [Lanes]int32

// Inst is an instruction without its arguments. Its op says what the other fields mean.
type Inst struct {
	Op    Op
	Class Class
	Cond  Cond
	Imm   int32
	Aux   int32
}

type node struct {
	Inst
	block        Block
	alias        Value
	part         Part
	first, count uint32
}

// BlockInfo is the content of a block.
type BlockInfo struct {
	Phis  []Value
	Insts []Value
	Term  Value
	Preds []Block
	Succs []Block
	Cold  bool // it seldom runs, so it is laid out last and must not cost the others anything
}

// Func is a kernel.
type Func struct {
	Ops     []OpInfo // by op
	Order   []Block  // topological but for back edges, with each loop contiguous
	Vectors []Words
	Trace   *Trace // nil, unless one is wanted

	nodes  []node
	args   []Value
	uses   []uint32
	blocks []*BlockInfo
	spare  []BlockInfo
}

// NewFunc returns a function with an empty entry block, and room for size instructions.
func NewFunc(ops []OpInfo, size int) *Func {
	f := &Func{Ops: ops, nodes: make([]node, 1, size+1), args: make([]Value, 0, 2*size), blocks: make([]*BlockInfo, 1)}
	f.Order = append(f.Order, f.NewBlock())
	return f
}

// NewBlock adds a block that is not yet in Order.
func (f *Func) NewBlock() Block {
	if len(f.spare) == 0 {
		f.spare = make([]BlockInfo, min(len(f.blocks)+8, 256))
	}
	f.blocks, f.spare = append(f.blocks, &f.spare[0]), f.spare[1:]
	return Block(len(f.blocks) - 1)
}

// Block returns the content of b. The pointer stays good.
func (f *Func) Block(b Block) *BlockInfo { return f.blocks[b] }

// NumBlocks bounds the handles of blocks.
func (f *Func) NumBlocks() int { return len(f.blocks) }

// Succs returns the blocks that b may go to.
func (f *Func) Succs(b Block) []Block { return f.blocks[b].Succs }

// Preds returns the blocks that may go to b.
func (f *Func) Preds(b Block) []Block { return f.blocks[b].Preds }

// NumValues bounds the handles of values.
func (f *Func) NumValues() int { return len(f.nodes) }

// New makes an instruction that belongs to block b, or floats if b is 0. The caller puts it in the block's list.
func (f *Func) New(b Block, in Inst, args ...Value) Value {
	if len(f.nodes) == cap(f.nodes) {
		f.nodes, f.args = slices.Grow(f.nodes, len(f.nodes)), slices.Grow(f.args, len(f.args))
	}
	f.nodes = append(f.nodes, node{Inst: in, block: b, first: uint32(len(f.args)), count: uint32(len(args))})
	f.args = append(f.args, args...)
	return Value(len(f.nodes) - 1)
}

// Inst returns a copy of the instruction.
func (f *Func) Inst(v Value) Inst { return f.nodes[v].Inst }

// SetInst changes all of an instruction but its arguments.
func (f *Func) SetInst(v Value, in Inst) { f.nodes[v].Inst = in }

// Op returns the op of v.
func (f *Func) Op(v Value) Op { return f.nodes[v].Op }

// Info describes the op of v.
func (f *Func) Info(v Value) *OpInfo { return &f.Ops[f.nodes[v].Op] }

// Class returns the class of the result of v.
func (f *Func) Class(v Value) Class { return f.nodes[v].Class }

// BlockOf returns the block that holds v, or 0 if v floats.
func (f *Func) BlockOf(v Value) Block { return f.nodes[v].block }

// Args returns the arguments of v, which the caller may overwrite until it next
// adds an instruction. They may have been replaced, until [Func.Sweep].
func (f *Func) Args(v Value) []Value {
	n := &f.nodes[v]
	return f.args[n.first : n.first+n.count : n.first+n.count]
}

// SetArgs changes all arguments of v.
func (f *Func) SetArgs(v Value, args []Value) {
	n := &f.nodes[v]
	n.first, n.count = uint32(len(f.args)), uint32(len(args))
	f.args = append(f.args, args...)
}

// Replace removes old, and makes every use of it a use of by once [Func.Sweep] has run.
func (f *Func) Replace(old, by Value) {
	f.nodes[old].Op, f.nodes[old].alias = None, by
}

// Resolve returns what stands for v after all replacements so far.
func (f *Func) Resolve(v Value) Value {
	root := v
	for f.nodes[root].alias != 0 {
		root = f.nodes[root].alias
	}
	for v != root {
		v, f.nodes[v].alias = f.nodes[v].alias, root
	}
	return root
}

// Sweep applies all replacements, and drops every instruction that nothing needs.
func (f *Func) Sweep() {
	uses := make([]uint32, len(f.nodes))
	var work []Value
	for _, b := range f.Order {
		info := f.blocks[b]
		work = append(work, info.Term)
		for _, v := range info.Insts {
			if f.Info(v).Effect == Writing {
				work = append(work, v)
			}
		}
	}
	for len(work) > 0 {
		args := f.Args(work[len(work)-1])
		work = work[:len(work)-1]
		for i, a := range args {
			a = f.Resolve(a)
			args[i] = a
			if uses[a]++; uses[a] == 1 && f.Info(a).Effect != Writing {
				work = append(work, a)
			}
		}
	}
	dead := func(v Value) bool { return uses[v] == 0 && f.Info(v).Effect != Writing }
	for _, b := range f.Order {
		info := f.blocks[b]
		info.Phis, info.Insts = slices.DeleteFunc(info.Phis, dead), slices.DeleteFunc(info.Insts, dead)
	}
	f.uses = uses
}

// Uses counts the uses of v as of the last sweep. It is 0 for a value made since.
func (f *Func) Uses(v Value) int {
	if int(v) >= len(f.uses) {
		return 0
	}
	return int(f.uses[v])
}
