// The tables that the steps share, and the shape of the graph.
//
// Every phi list and instruction has a position, counted along Func.Order. Loops
// are contiguous in that order, so a loop is a range of positions.

package regalloc

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

const maxArgs = 8 // as many as an ArgSet holds

type allocator struct {
	f           *mir.Func
	registers   File
	classes     []mir.Class
	values      []value // by value
	blocks      []block // by block
	edges       []edge
	loops       []loop // 0 is the whole function; a parent comes before its children
	stores      []store
	deaths      []death // of phis and their arguments, in order
	edgeReloads []edgeReload
	places      []Place
	slotBytes   int32

	// The values whose next field is valid in the block at hand.
	epoch   int32
	touched []mir.Value

	useLists   arena[use]
	heldLists  arena[held]
	valueLists arena[mir.Value]
}

type flags uint16

const (
	floating    flags = 1 << iota
	pinned            // never needs a register
	immediate         // needs none in a flexible position
	isPhi             // edges define it: it is a phi, old or new, or a reload on an edge
	slotPhi           // a phi that is defined in its slot
	storedAtDef       // its slot is valid wherever it is live
	needed            // of a phi: something reads it from its register
	unread            // the register is free again right after the definition
	meetsPhi          // it is a phi, or the argument of one
	reloaded          // it has several definitions until SSA is repaired
	onEdge            // it is a reload on an edge into its block
	inWeb             // it may share a slot with a phi
)

// value is what is known of a value, or of a name that spilling added.
type value struct {
	def       int32     // the position of the definition, or 0 if it floats
	end       int32     // the last position at which it is live; during liveness, that of its first hot use
	next      moment    // its next use
	stamp     int32     // the epoch in which next was set
	index     int32     // its place in whichever list the running step keeps
	slot      mir.Value // the name of its slot, if it needs one
	hint      mir.Value // the phi whose register it should have
	cost      float32   // of storing it wherever it is evicted
	flags     flags
	class     mir.Class
	seat      uint8      // 1 + its index among the spiller's residents
	colour    uint8      // 1 + an index into Free: its register, or the one that a phi hopes for
	kills     mir.ArgSet // the arguments of this instruction whose registers it frees
	inherited mir.ArgSet // those that it reads from registers filled before its block
}

func (v *value) is(f flags) bool { return v.flags&f != 0 }

// staysHome reports whether an argument is none of the allocator's business.
func (v *value) staysHome(flexible bool) bool {
	return v.is(pinned) || flexible && v.is(immediate)
}

// held says that a value is in a register.
type held struct {
	value, name mir.Value
	clean       bool // its slot or home holds it too
	read        bool // of a block's entry: an instruction of the block reads it
	idle        bool // of a block's entry: the block drops it without reading it
}

type block struct {
	*mir.BlockInfo
	start, end int32 // the positions of its phis, and of the next block's
	loop       int32
	firstEdge  int32    // its incoming edges are consecutive, in the order of Preds
	out        [2]int32 // its outgoing edges, in the order of Succs
	stores     int32    // 1 + the index of the first store at its start
	frequency  float32

	live        []use       // at its start, without its phis; see findLiveness
	phiUses     []use       // parallel to Phis
	entry, exit []held      // the registers at its start and end
	joined      []mir.Value // what its incoming edges define: its phis, then the new names
}

type edge struct {
	from, to  mir.Block
	loop      int32 // the innermost that holds both ends
	stores    int32 // 1 + the index of its first store
	frequency float32
	back      bool
	cold      bool
	sources   []held // parallel to joined; one without a name is in no register
}

type loop struct {
	header, last mir.Block
	parent       int32
	depth        int32
	start, end   int32
	// leaf is set if the loop is hot and has no hot loop inside.
	leaf bool
	// peak is how many registers its hot blocks need, besides those for values from outside.
	peak [mir.NumClasses]int32
	// invariants are what the hot blocks of a leaf use from outside, floating values included.
	invariants []invariant
	// carried has the registers of its phis, and around those of all loops around it too.
	carried, around [mir.NumClasses]colours
}

func (l *loop) contains(b *block) bool { return l.start <= b.start && b.start < l.end }

// arena hands out many short lists from a few allocations.
type arena[T any] struct {
	spare []T
	chunk int
}

func (a *arena[T]) take(n int) []T {
	if n > len(a.spare) {
		a.chunk = min(max(2*a.chunk, 128), 2048)
		a.spare = make([]T, max(n, a.chunk))
	}
	list := a.spare[:n:n]
	a.spare = a.spare[n:]
	return list
}

func (a *arena[T]) clone(list []T) []T { return append(a.take(len(list))[:0], list...) }

func newAllocator(f *mir.Func, registers File) (*allocator, error) {
	if err := registers.validate(); err != nil {
		return nil, err
	}
	n := f.NumValues()
	a := &allocator{f: f, registers: registers, classes: registers.Classes(), values: make([]value, n, n+n/4+4*len(f.Order)), blocks: make([]block, f.NumBlocks())}
	for i := range a.values {
		v := &a.values[i]
		if v.class = f.Class(mir.Value(i)); v.class == mir.Mask && len(registers[mir.Mask].Free) == 0 {
			return nil, fmt.Errorf("value %d is a mask, and the target has no registers for masks", i)
		}
		switch op := f.Op(mir.Value(i)); {
		case op.IsPinned():
			v.flags = floating | pinned
		case op == mir.Const:
			v.flags = floating | immediate
		case op.IsFloating():
			v.flags = floating
		case op == mir.Phi:
			v.flags = isPhi
		}
	}
	a.number()
	a.findLoops()
	return a, a.findEdges()
}

// number gives out the positions, and room for the edges.
func (a *allocator) number() {
	position, edges := int32(1), int32(0)
	for _, id := range a.f.Order {
		b := &a.blocks[id]
		b.BlockInfo, b.start, b.firstEdge = a.f.Block(id), position, edges
		for _, v := range b.Phis {
			a.values[v].def = position
			a.values[v].flags |= meetsPhi
			for _, arg := range a.f.Args(v) {
				a.values[arg].flags |= meetsPhi
			}
		}
		for _, v := range b.Insts {
			position++
			a.values[v].def = position
		}
		a.values[b.Term].def = position + 1
		position += 2
		b.end = position
		edges += int32(len(b.Preds))
	}
	a.edges = make([]edge, edges)
}

// findLoops reads the loops off the order. One ends with the last of its latches and inner loops.
func (a *allocator) findLoops() {
	a.loops = append(a.loops, loop{end: math.MaxInt32})
	current := int32(0)
	for _, id := range a.f.Order {
		b := &a.blocks[id]
		var end int32
		for _, pred := range b.Preds {
			end = max(end, a.blocks[pred].end)
		}
		if end > b.start {
			depth := a.loops[current].depth + 1
			a.loops = append(a.loops, loop{header: id, parent: current, depth: depth, start: b.start, end: end, leaf: !b.Cold})
			current = int32(len(a.loops) - 1)
		}
		b.loop, b.frequency = current, frequency(a.loops[current].depth, b.Cold)
		for a.loops[current].end <= b.end {
			a.loops[current].last, a.loops[current].end = id, b.end
			current = a.loops[current].parent
		}
	}
	hotInside := make([]bool, len(a.loops))
	for i := len(a.loops) - 1; i > 0; i-- {
		l := &a.loops[i]
		hotInside[l.parent] = hotInside[l.parent] || hotInside[i] || l.leaf
		l.leaf = l.leaf && !hotInside[i]
	}
}

func (a *allocator) findEdges() error {
	for _, id := range a.f.Order {
		to := &a.blocks[id]
		for i, pred := range to.Preds {
			from := &a.blocks[pred]
			e := edge{from: pred, to: id, loop: to.loop, back: from.start >= to.start}
			if !e.back && a.isHeader(id) {
				e.loop = a.loops[to.loop].parent
			}
			if from.BlockInfo == nil || !a.loops[e.loop].contains(from) {
				return fmt.Errorf("the order of blocks is wrong at the edge from b%d to b%d", pred, id)
			}
			e.cold = from.Cold || to.Cold
			e.frequency = frequency(a.loops[e.loop].depth, e.cold)
			which := slices.Index(from.Succs, id)
			if which < 0 || which >= len(from.out) {
				return fmt.Errorf("b%d does not branch to b%d", pred, id)
			}
			from.out[which] = to.firstEdge + int32(i)
			a.edges[from.out[which]] = e
		}
	}
	return nil
}

// frequency guesses how often code runs. Any amount of cold code is cheaper than hot code.
func frequency(depth int32, cold bool) float32 {
	often := float32(uint64(1) << (3 * min(depth, 16)))
	if cold {
		return often * 0x1p-80
	}
	return often
}

func (a *allocator) isHeader(b mir.Block) bool { return a.loops[a.blocks[b].loop].header == b }

func (a *allocator) incoming(b *block) []edge {
	return a.edges[b.firstEdge:][:len(b.Preds)]
}

func (a *allocator) outgoing(b *block) []int32 { return b.out[:len(b.Succs)] }

// frequencyOf guesses how often v is defined.
func (a *allocator) frequencyOf(v mir.Value) float32 { return a.blocks[a.f.BlockOf(v)].frequency }

// newName adds an instruction that stands for origin. That invalidates pointers into values, and lists of arguments.
func (a *allocator) newName(b mir.Block, op mir.Op, origin mir.Value, args ...mir.Value) mir.Value {
	class := a.values[origin].class
	if len(a.values) == cap(a.values) {
		a.values = slices.Grow(a.values, len(a.values)/2)
	}
	a.values = append(a.values, value{class: class})
	return a.f.New(b, mir.Inst{Op: op, Class: class}, args...)
}

// newMove adds a copy to a known place. It is for the steps after spilling, which keep no facts about it.
func (a *allocator) newMove(b mir.Block, to Place, from mir.Value) mir.Value {
	a.places = append(a.places, to)
	return a.f.New(b, mir.Inst{Op: mir.Move, Class: a.f.Class(from)}, from)
}

func isBarrier(op mir.Op) bool { return op == mir.Barrier || op == mir.Join }

// instAt returns instruction i of b, of which the terminator is the last.
func (b *block) instAt(i int) mir.Value {
	if i == len(b.Insts) {
		return b.Term
	}
	return b.Insts[i]
}
