package vectorize

// Notes of the choices that are made here, for weft explain. Each is taken where its
// code is emitted, so it cannot disagree with the code.

import (
	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// Notes are the choices for one kernel.
type Notes struct {
	Steps    []Step    // of the plan, in order
	Versions []Choices // in the order in which they were vectorized
}

// Rule is a reason for the width of a chunk.
type Rule uint8

// The rules. The comments say what a step's Measure is.
const (
	Independent    Rule = iota // the width to start from
	Cooperating                // invocations cooperate, and no inner loop diverges
	Branchy                    // a divergent loop holds regions or loops of its own
	ManyCarried                // the varying values that a loop carries
	LongLoop                   // the instructions of the largest innermost loop, for one vector
	SplitVectors               // the registers that one vector takes
	OutgrowsCore               // as for LongLoop
	LargeKernel                // the instructions of the kernel, for one vector
	Forced                     // by the caller
	SubgroupsWait              // one may spin until another goes on
	SmallWorkgroup             // its invocations
)

// Step is a rule that changed the width, and the vectors that it left.
type Step struct {
	Rule             Rule
	Measure, Vectors int
}

// Way is how the lanes of a chunk make an access.
type Way uint8

// The ways, roughly from the cheapest.
const (
	NotEmitted Way = iota
	Single         // one scalar for the chunk, or for each vector
	Contiguous
	Masked // contiguous, under a mask
	Permuted
	Transposed
	Combined       // one atomic for the chunk
	NearlyAdjacent // a gather whose indices are likely to be consecutive
	Gathered
	LaneByLane
)

// Access is what became of a load, a store or an atomic.
type Access struct {
	Way Way
	// Otherwise is its way while some lanes are off, if they may be and that is another.
	Otherwise  Way
	Index      shape.Shape
	ByteStride int64 // if the index is strided
	Scattered  bool  // the lanes may be in different buffers, and it is repeated for each
}

// Choices are those for one version.
type Choices struct {
	Shapes   *shape.Result
	Accesses []Access // by value
	Emitted  []bool   // by block
}

// because notes a rule, if it has changed the width.
func (k *Kernel) because(rule Rule, measure, vectors int) {
	if n := k.Notes; n != nil && (len(n.Steps) == 0 || n.Steps[len(n.Steps)-1].Vectors != vectors) {
		n.Steps = append(n.Steps, Step{rule, measure, vectors})
	}
}

func (v *vectorizer) startNotes() {
	if v.Notes != nil {
		v.Notes.Versions = append(v.Notes.Versions, Choices{v.shapes, make([]Access, v.f.NumValues()), make([]bool, v.f.NumBlocks())})
		v.choices, v.Trace = &v.Notes.Versions[len(v.Notes.Versions)-1], &mir.Trace{}
	}
}

// noteBlock attributes what follows, such as masks and phis, to the terminator of a block.
func (v *vectorizer) noteBlock(b ir.Block, emitted bool) {
	if v.choices != nil {
		v.choices.Emitted[b] = emitted
		v.Attribute(mir.Origin(v.f.Block(b).Term))
	}
}

// noteAccess keeps the first way of an access. A later one is its cold path.
func (v *vectorizer) noteAccess(a access, way Way) {
	if v.choices != nil {
		v.keepAccess(&v.choices.Accesses[a.inst], a, way)
	}
}

func (v *vectorizer) keepAccess(note *Access, a access, way Way) {
	if note.Way == NotEmitted {
		*note = Access{Way: way, Index: a.shape, ByteStride: a.byteStride(), Scattered: a.Chosen && !v.shape(a.entry).IsScalar()}
	} else if way > note.Way && note.Way < Combined && !v.isFull() {
		note.Otherwise = way
	}
}
