// Package ssa puts variables into SSA form, for any IR whose values are 32-bit
// handles. It follows Braun et al., "Simple and Efficient Construction of Static
// Single Assignment Form" (2013): a read searches backwards for the writes that
// reach it, and places a phi where different ones meet.
//
// # Building
//
// Go through each block from top to bottom with [Builder.Write] and
// [Builder.Read], [Builder.Seal] each block as early as possible, and end with
// [Builder.Finish]. A phi that Read returned may be replaced later, so the host
// must look through its aliases.
//
// # Repairing
//
// When a pass has given a value several definitions in a finished graph, make
// it a variable and visit only its definitions and uses, in any order of blocks:
//
//  1. Write every definition; within a block, from top to bottom.
//  2. Call [Builder.SealAll].
//  3. A use below a definition in the same block takes that definition. Any
//     other takes [Builder.ReadAtStart] of its block, except a phi's argument,
//     which takes Read of the matching predecessor.
//  4. Call Finish.
//
// One builder can repair any number of values at once.
package ssa

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
)

// Var identifies a variable. The caller chooses the numbers; 0 is allowed.
type Var uint32

// Host is the function being built. The zero V is no value. The entry block
// must have no predecessors, and no method may call back into the builder.
type Host[V ~uint32] interface {
	// Preds lists the predecessors of a sealed block.
	Preds(cfg.Block) []cfg.Block
	// NewPhi adds a phi without arguments at the head of a block.
	NewPhi(cfg.Block, Var) V
	// SetPhiArgs gives a phi a copy of args, which is parallel to Preds. A phi
	// may be replaced without ever getting any.
	SetPhiArgs(phi V, args []V)
	// Undefined returns what a read gives where no write reaches. The value must
	// be usable in every block.
	Undefined(Var) V
	// Replace makes a redundant phi an alias of another value, and drops it.
	Replace(phi, with V)
	// Resolve follows aliases to a value that has not been replaced.
	Resolve(V) V
}

// Builder turns the reads and writes of variables into values and phis.
type Builder[V ~uint32] struct {
	host      Host[V]
	values    table[blockValues[V]] // by variable and block
	blocks    []blockState
	allSealed bool
	phis      []phi[V]
	phiArgs   []V

	// The state of a search.
	joins []join
	args  []V         // the values found so far, for all of joins
	trail []cfg.Block // blocks with one predecessor that wait for its value
	walk  uint32      // counts the calls of climb
}

// blockValues holds what is known of one variable in one block.
type blockValues[V ~uint32] struct {
	atStart, written V
}

type blockState struct {
	sealed    bool
	searching bool   // the block is in joins
	walk      uint32 // the last climb that passed through
	// pending heads the list of the phis that wait for the block to be sealed.
	// A link is an index into phis plus one.
	pending uint32
}

type phi[V ~uint32] struct {
	value          V
	variable       Var
	block          cfg.Block
	nextPending    uint32
	argsFrom, args uint32 // the start and length of a range of phiArgs
}

// join is a block whose predecessors are being searched.
type join struct {
	block       cfg.Block
	preds       []cfg.Block
	args, trail int // the lengths of those stacks when the search got here
}

// NewBuilder returns a builder for the function h. Blocks may be added to the
// function while the builder works.
func NewBuilder[V ~uint32](h Host[V]) *Builder[V] {
	return &Builder[V]{host: h}
}

// Write assigns value to x at the current point of block.
func (b *Builder[V]) Write(x Var, block cfg.Block, value V) {
	if value == 0 {
		panic("ssa: a variable is assigned no value")
	}
	b.valuesOf(x, block).written = value
}

// Read returns the value of x at the current point of block, which is its end
// if it has been filled.
func (b *Builder[V]) Read(x Var, block cfg.Block) V {
	if value := b.valuesOf(x, block).written; value != 0 {
		return b.host.Resolve(value)
	}
	return b.ReadAtStart(x, block)
}

// ReadAtStart returns the value of x above all the writes in block.
func (b *Builder[V]) ReadAtStart(x Var, block cfg.Block) V {
	value := b.climb(x, block, true)
	for len(b.joins) > 0 {
		top := &b.joins[len(b.joins)-1]
		if value != 0 {
			b.settleTrail(x, top.trail, value)
			b.args = append(b.args, value)
		}
		if next := len(b.args) - top.args; next < len(top.preds) {
			value = b.climb(x, top.preds[next], false)
		} else {
			value = b.leaveJoin(x)
		}
	}
	b.settleTrail(x, 0, value)
	return value
}

// climb searches up a chain of blocks with one predecessor each, from the start
// or the end of block. It returns the value of x, or pushes the join at which
// the chain ends and returns 0.
func (b *Builder[V]) climb(x Var, block cfg.Block, fromStart bool) V {
	b.walk++
	for ; ; fromStart = false {
		known, state := b.valuesOf(x, block), b.stateOf(block)
		switch {
		case known.written != 0 && !fromStart:
			return b.host.Resolve(known.written)
		case known.atStart != 0:
			return b.host.Resolve(known.atStart)
		case !state.sealed && !b.allSealed:
			known.atStart = b.host.NewPhi(block, x)
			b.phis = append(b.phis, phi[V]{value: known.atStart, variable: x, block: block, nextPending: state.pending})
			state.pending = uint32(len(b.phis))
			return known.atStart
		case state.searching:
			// Only a cycle needs its phi before the arguments are known.
			known.atStart = b.host.NewPhi(block, x)
			return known.atStart
		}
		preds := b.host.Preds(block)
		switch {
		case len(preds) == 0, state.walk == b.walk: // the latter is a ring that nothing enters
			known.atStart = b.host.Undefined(x)
			return known.atStart
		case len(preds) > 1:
			state.searching = true
			b.joins = append(b.joins, join{block: block, preds: preds, args: len(b.args), trail: len(b.trail)})
			return 0
		}
		state.walk = b.walk
		b.trail = append(b.trail, block)
		block = preds[0]
	}
}

// settleTrail gives value to the blocks of the trail beyond its first keep.
func (b *Builder[V]) settleTrail(x Var, keep int, value V) {
	for _, block := range b.trail[keep:] {
		b.valuesOf(x, block).atStart = value
	}
	b.trail = b.trail[:keep]
}

// leaveJoin pops a join whose predecessors have all been searched, and returns
// the value of x at its start.
func (b *Builder[V]) leaveJoin(x Var) V {
	top := b.joins[len(b.joins)-1]
	b.joins = b.joins[:len(b.joins)-1]
	b.blocks[top.block].searching = false
	known := b.valuesOf(x, top.block)
	p := phi[V]{value: known.atStart, variable: x, block: top.block}
	known.atStart = b.merge(&p, b.args[top.args:])
	if known.atStart == p.value {
		b.phis = append(b.phis, p)
	}
	b.args = b.args[:top.args]
	return known.atStart
}

// merge returns the value in which args meet. If they differ that is the phi p,
// which is created if p.value is 0. If they do not, the phi is dropped.
func (b *Builder[V]) merge(p *phi[V], args []V) V {
	var only V
	trivial := true
	for i, arg := range args {
		arg = b.host.Resolve(arg)
		args[i] = arg
		if arg != p.value && arg != only {
			trivial = trivial && only == 0
			only = arg
		}
	}
	if trivial {
		if only == 0 {
			only = b.host.Undefined(p.variable)
		}
		if p.value != 0 {
			b.host.Replace(p.value, only)
		}
		return only
	}
	if p.value == 0 {
		p.value = b.host.NewPhi(p.block, p.variable)
	}
	p.argsFrom, p.args = uint32(len(b.phiArgs)), uint32(len(args))
	b.phiArgs = append(b.phiArgs, args...)
	b.host.SetPhiArgs(p.value, args)
	return p.value
}

// Seal declares that all the predecessors of block are known and have been
// filled. Sealing a block again does nothing.
func (b *Builder[V]) Seal(block cfg.Block) {
	state := b.stateOf(block)
	state.sealed = true
	link := state.pending
	state.pending = 0
	for link != 0 {
		p := b.phis[link-1] // a copy, since reading may move phis
		for _, pred := range b.host.Preds(block) {
			arg := b.Read(p.variable, pred)
			b.args = append(b.args, arg)
		}
		b.merge(&b.phis[link-1], b.args)
		b.args = b.args[:0]
		link = p.nextPending
	}
}

// SealAll seals every block. No write may follow.
func (b *Builder[V]) SealAll() {
	b.allSealed = true
	for block := range b.blocks {
		b.Seal(cfg.Block(block))
	}
}

// Finish seals the blocks that are left, and removes the redundant phis among
// those that the builder made.
func (b *Builder[V]) Finish() {
	b.SealAll()
	b.phis = slices.DeleteFunc(b.phis, func(p phi[V]) bool { return p.args == 0 })
	made := &madePhis[V]{Host: b.host, builder: b}
	values := make([]V, len(b.phis))
	for i, p := range b.phis {
		values[i] = p.value
		*made.index.at(uint64(p.value)) = uint32(i)
	}
	RemoveRedundantPhis(made, values)
	b.phis, b.phiArgs = b.phis[:0], b.phiArgs[:0]
}

// madePhis is the [PhiGraph] of the phis that a builder made.
type madePhis[V ~uint32] struct {
	Host[V]
	builder *Builder[V]
	index   table[uint32] // from a value to its place in builder.phis
}

func (m *madePhis[V]) record(value V) *phi[V] {
	return &m.builder.phis[*m.index.at(uint64(value))]
}

func (m *madePhis[V]) PhiArgs(value V) []V {
	p := m.record(value)
	return m.builder.phiArgs[p.argsFrom : p.argsFrom+p.args]
}

func (m *madePhis[V]) UndefinedLike(value V) V {
	return m.Undefined(m.record(value).variable)
}

func (b *Builder[V]) valuesOf(x Var, block cfg.Block) *blockValues[V] {
	if block == 0 {
		panic("ssa: a variable is used outside any block")
	}
	return b.values.at(uint64(x)<<32 | uint64(block))
}

func (b *Builder[V]) stateOf(block cfg.Block) *blockState {
	if missing := int(block) + 1 - len(b.blocks); missing > 0 {
		b.blocks = append(b.blocks, make([]blockState, missing)...)
	}
	return &b.blocks[block]
}
