package mir

// The builder writes a function front to back. Because it knows the dominators of
// the block in hand, it can do three passes' work as it goes: it shares equal
// instructions, puts each pure one in the outermost loop that its arguments allow, and
// repairs uses that their definition no longer dominates.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ssa"
)

// Builder appends instructions to a function. Blocks are started in the order of
// [Func.Order], each after all its predecessors but those of back edges.
type Builder struct {
	*Func
	Zero, Ones Value // vectors

	at        Block
	lastWrite Value // a load is shared within its block, if none came between
	states    []blockState
	chain     []Block // the dominators of at, from the entry down
	loops     []openLoop
	variables *ssa.Builder[Value]
	classes   []Class // of each variable
	repairs   map[Value]ssa.Var
	shared    valueSet
	vectors   map[Words]Value
}

type blockState struct {
	idom     Block
	place    int32 // in Order
	dominant bool  // it is in the chain
}

type openLoop struct{ preheader, header Block }

// NewBuilder starts a function at its entry block. The size is a guess at its instructions.
func NewBuilder(ops []OpInfo, size int) *Builder {
	b := &Builder{Func: NewFunc(ops, size), at: cfg.Entry, chain: []Block{cfg.Entry}, vectors: map[Words]Value{}}
	b.states = []blockState{{}, {dominant: true}}
	b.shared.reset(size)
	b.variables = ssa.NewBuilder[Value](host{b})
	b.variables.Seal(cfg.Entry)
	b.Zero, b.Ones = b.Splat(0), b.Splat(-1)
	return b
}

// Finish completes the function.
func (b *Builder) Finish() {
	b.variables.Finish()
	b.Sweep()
}

// NewBlock adds a block to start later.
func (b *Builder) NewBlock() Block {
	b.states = append(b.states, blockState{})
	return b.Func.NewBlock()
}

// NewColdBlock adds a block that seldom runs.
func (b *Builder) NewColdBlock() Block {
	block := b.NewBlock()
	b.Block(block).Cold = true
	return block
}

// Start goes on in a block whose predecessors have all ended.
func (b *Builder) Start(block Block) {
	b.moveTo(block)
	b.variables.Seal(block)
}

// StartLoop ends the block in hand and goes on in the header of a new loop.
func (b *Builder) StartLoop() (header Block) {
	header = b.NewBlock()
	b.loops = append(b.loops, openLoop{b.at, header})
	b.Jump(header)
	b.moveTo(header)
	return header
}

// EndLoop follows the last block of the innermost open loop.
func (b *Builder) EndLoop() {
	b.variables.Seal(b.loops[len(b.loops)-1].header)
	b.loops = b.loops[:len(b.loops)-1]
}

func (b *Builder) moveTo(block Block) {
	var climbed []Block
	top := b.states[block].idom
	for ; !b.states[top].dominant; top = b.states[top].idom {
		climbed = append(climbed, top)
	}
	for b.chain[len(b.chain)-1] != top {
		b.states[b.chain[len(b.chain)-1]].dominant, b.chain = false, b.chain[:len(b.chain)-1]
	}
	slices.Reverse(climbed)
	for _, next := range append(climbed, block) {
		b.states[next].dominant, b.chain = true, append(b.chain, next)
	}
	b.at, b.states[block].place, b.Order = block, int32(len(b.Order)), append(b.Order, block)
}

func (b *Builder) terminate(in Inst, args []Value, succs ...Block) {
	info := b.Block(b.at)
	info.Term, info.Succs = b.New(b.at, in, args...), slices.Clone(succs)
	for _, s := range succs {
		b.Block(s).Preds = append(b.Block(s).Preds, b.at)
		state := &b.states[s]
		if state.idom == 0 {
			state.idom = b.at
		}
		for !b.states[state.idom].dominant {
			state.idom = b.states[state.idom].idom
		}
	}
}

// Jump ends the block.
func (b *Builder) Jump(target Block) { b.terminate(Inst{Op: Jump}, nil, target) }

// Branch ends the block. The targets differ.
func (b *Builder) Branch(c Comparison, yes, no Block) {
	c = b.simplest(c)
	b.terminate(Inst{Op: Branch, Cond: c.Cond}, []Value{b.use(c.A), b.use(c.B)}, yes, no)
}

// Exit ends the block and the call.
func (b *Builder) Exit() { b.terminate(Inst{Op: Exit}, nil) }

// available reports whether the definition of v dominates the block in hand.
func (b *Builder) available(v Value) bool {
	return b.BlockOf(v) == 0 || b.states[b.BlockOf(v)].dominant
}

// use returns what stands for v here. Skipping code can make a way around a
// definition; no lane takes it to a use, so any value serves on that way.
func (b *Builder) use(v Value) Value {
	if v = b.Resolve(v); b.available(v) {
		return v
	}
	x, found := b.repairs[v]
	if !found {
		if x = b.NewVar(b.Class(v)); b.repairs == nil {
			b.repairs = map[Value]ssa.Var{}
		}
		b.repairs[v] = x
		b.variables.Write(x, b.BlockOf(v), v)
	}
	return b.Read(x)
}

// Emit appends an instruction as it is, or returns an equal one.
func (b *Builder) Emit(in Inst, args ...Value) Value {
	var room [5]Value
	used := room[:len(args)]
	for i, a := range args {
		used[i] = b.use(a)
	}
	info, block := &b.Ops[in.Op], b.at
	if info.Effect == Writing && in.Op != Guard {
		b.lastWrite = b.place(block, in, used)
		return b.lastWrite
	}
	if info.Commutative && b.rank(used[0]) > b.rank(used[1]) {
		used[0], used[1] = used[1], used[0]
	}
	entry := b.shared.find(b.Func, in, used)
	if *entry != 0 && b.available(*entry) && (info.Effect != Reading || b.BlockOf(*entry) == block && *entry > b.lastWrite) {
		return *entry
	}
	switch {
	case in.Op.IsFloating():
		block = 0
	case info.Effect == Pure && !b.Block(block).Cold:
		block = b.outermost(used)
	}
	v := b.place(block, in, used)
	b.shared.set(b.Func, entry, v)
	return v
}

// rank orders the arguments of a commutative op, with constants last.
func (b *Builder) rank(v Value) uint64 {
	if op := b.Op(v); op == Const || op == VConst {
		return 1<<32 | uint64(v)
	}
	return uint64(v)
}

func (b *Builder) place(block Block, in Inst, args []Value) Value {
	v := b.New(block, in, args...)
	if block != 0 {
		info := b.Block(block)
		info.Insts = append(info.Insts, v)
	}
	return v
}

// outermost returns the block in hand, or the preheader of the outermost open loop that defines none of args.
func (b *Builder) outermost(args []Value) Block {
	var latest int32
	for _, a := range args {
		latest = max(latest, b.states[b.BlockOf(a)].place)
	}
	block := b.at
	for _, l := range slices.Backward(b.loops) {
		if latest >= b.states[l.header].place {
			break
		}
		block = l.preheader
	}
	return block
}

// NewVar adds a variable. It is zero until written.
func (b *Builder) NewVar(class Class) ssa.Var {
	b.classes = append(b.classes, class)
	return ssa.Var(len(b.classes) - 1)
}

// Write sets a variable.
func (b *Builder) Write(x ssa.Var, v Value) { b.variables.Write(x, b.at, b.use(v)) }

// Read returns the value of a variable.
func (b *Builder) Read(x ssa.Var) Value { return b.Resolve(b.variables.Read(x, b.at)) }

// Phi adds a phi to the block in hand, whose predecessors have all ended.
func (b *Builder) Phi(args ...Value) Value {
	phi := b.New(b.at, Inst{Op: Phi, Class: b.Class(args[0])}, args...)
	b.Block(b.at).Phis = append(b.Block(b.at).Phis, phi)
	return phi
}

// host adapts the builder to package ssa.
type host struct{ *Builder }

func (h host) NewPhi(block Block, x ssa.Var) Value {
	phi := h.New(block, Inst{Op: Phi, Class: h.classes[x]})
	h.Block(block).Phis = append(h.Block(block).Phis, phi)
	return phi
}

func (h host) SetPhiArgs(phi Value, args []Value) { h.SetArgs(phi, args) }

func (h host) Undefined(x ssa.Var) Value {
	if h.classes[x] == Vector {
		return h.Zero
	}
	return h.Const(0)
}
