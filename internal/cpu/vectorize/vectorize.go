// Package vectorize turns the code of one invocation into machine IR that runs a
// chunk of them at once.
//
// Package shape says how each value varies. Uniform integers stay in scalar
// registers, a strided one is a scalar for each vector, and only what varies freely
// is computed in vectors. A branch on a uniform value stays a branch; any other
// becomes masks (flow.go). An access with a strided address becomes plain vector
// loads and stores (memory.go, fields.go).
//
// A kernel may be vectorized twice. The guessing version assumes what holds for all
// but the chunks at an edge: that bounds tests come out the same in every lane,
// that clamps do nothing, that accesses are in range. Scalar guards check each
// assumption before the chunk has had any effect, and hand it to the other version
// if one fails (guess.go).
package vectorize

import (
	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// Target selects instructions.
type Target interface {
	Ops() []mir.OpInfo
	// VectorRegisters is the number of registers that one vector takes, and so of instructions for each op.
	VectorRegisters() int
	// Vector computes a primitive op on vectors; booleans are masks. Arguments that
	// the op lacks are 0. If loose is set, it may be as inexact as Vulkan allows, and
	// the op may also be OpInverseSqrt.
	Vector(b *mir.Builder, op ir.Op, args [3]mir.Value, loose bool) mir.Value
	// Numeric computes on other numbers than words. It returns one result or two.
	Numeric(b *mir.Builder, op mir.Numeric, args []mir.Value) [2]mir.Value
	// LoadFields loads four adjacent words for each lane, from places stride bytes apart.
	LoadFields(b *mir.Builder, at Location, stride int32) [4]mir.Value
	// StoreFields stores one to four adjacent words for each lane.
	StoreFields(b *mir.Builder, at Location, stride int32, fields []mir.Value)
}

// Location is a pointer and a displacement in bytes.
type Location struct {
	Pointer mir.Value
	Offset  int32
}

// Kernel is a lowered and finished function, with what all its versions share.
type Kernel struct {
	Func     *ir.Func
	Layout   *frame.Layout
	FastMath bool
	Dom      *cfg.DomTree
	Loops    *cfg.Loops
	Notes    *Notes // if not nil, it receives the choices, and each version has a trace
}

// Shapes analyzes the kernel for one geometry.
func (k *Kernel) Shapes(g frame.Geometry) *shape.Result {
	inputs := inputs{k.Layout, g}
	return shape.Analyze(k.Func, k.Dom, k.Loops, shape.Config{
		Lanes: mir.Lanes, OneVector: g.Vectors == 1, Guess: g.Guessing,
		Input: func(v ir.Value) shape.Shape { return inputs.shapeOf(k.Func, v) },
	})
}

// stretch is the instructions of one vector that are kept together. The processor has to see several at once.
const stretch = 16

// parts has one machine value for each vector of the chunk.
type parts = [frame.MaxVectors]mir.Value

type vectorizer struct {
	*mir.Builder
	*Kernel
	inputs
	target Target
	shapes *shape.Result
	f      *ir.Func

	values     []held
	used       []bool
	escapes    map[ir.Value]escape
	prefetched map[mir.Value]bool       // by pointer
	highs      map[ir.Value][]mir.Value // of the results of wide atomics
	choices    *Choices                 // nil, unless notes are taken
	flow
	block ir.Block // the one in hand
	mask  parts    // its lanes
}

// Vectorize makes one version of the kernel.
func (k *Kernel) Vectorize(target Target, g frame.Geometry) *mir.Func {
	f, size := k.Func, 0
	for _, info := range f.Blocks() {
		size += len(info.Insts) + 4
	}
	v := &vectorizer{
		Builder: mir.NewBuilder(target.Ops(), size*(g.Vectors+1)), Kernel: k, inputs: inputs{k.Layout, g},
		target: target, shapes: k.Shapes(g), f: f,
		values: make([]held, f.NumValues()), used: make([]bool, f.NumValues()), escapes: map[ir.Value]escape{},
		prefetched: map[mir.Value]bool{}, highs: map[ir.Value][]mir.Value{},
	}
	v.startNotes()
	v.findUses()
	v.planFlow()
	for _, b := range k.Loops.Order() {
		if v.noteBlock(b, false); v.enter(b) {
			insts := f.Block(b).Insts
			for i := range insts {
				v.instruction(insts[i:])
			}
			v.noteBlock(b, true)
			v.leave(b)
		}
		if l := k.Loops.Of(b); l != 0 && v.shapes.Latch(l) == b && v.headers[l] != 0 {
			v.EndLoop()
		}
	}
	v.Attribute(0)
	v.exit()
	v.Finish()
	v.SinkToCold()
	v.Schedule(g.Vectors, stretch)
	return v.Builder.Func
}

// instruction emits the first of the rest of a block, unless an earlier one has taken it along.
func (v *vectorizer) instruction(rest []ir.Value) {
	x := rest[0]
	if v.values[x].form != pending {
		return
	}
	switch v.Attribute(mir.Origin(x)); v.f.Op(x) {
	case ir.OpLaunch:
		v.define(x, v.input(x))
	case ir.OpChunk:
		v.define(x, v.startChunk(x))
	case ir.OpLoadAt:
		v.load(rest)
	case ir.OpStoreAt:
		v.store(rest)
	case ir.OpAtomicAt:
		v.atomic(x)
		v.acquire(x)
	case ir.OpAtomicHigh:
		v.defineVectors(x, v.highs[v.f.Arg(x, 0)])
	case ir.OpNumeric:
		v.define(x, v.numeric(x))
	case ir.OpCheck:
		v.check(x)
	case ir.OpEmit:
		v.emitRecord(x)
	case ir.OpBallot, ir.OpReadLane, ir.OpCombineLanes:
		v.define(x, v.acrossLanes(x))
	case ir.OpBarrier: // the lanes of a subgroup run in step anyway
		if v.fence(x); v.chunks() > 1 && !v.f.InvolvesSubgroup(x) {
			v.Emit(mir.Inst{Op: mir.Barrier})
		}
	case ir.OpMemoryBarrier:
		v.fence(x)
	default:
		v.define(x, v.compute(x))
	}
}
