// Package shape finds how the values of a lowered kernel vary over the lanes of a
// chunk (uniformity and stride), and where its lanes part and meet again.
//
// The two depend on each other: a branch on a varying value parts the lanes, and a
// phi where parted lanes meet is varying. The analysis starts from the hope that
// nothing varies, and goes over each loop until nothing changes.
//
// A chunk is one or more vectors. A shape holds in every lane, also those that are
// switched off.
package shape

import (
	"math/bits"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// Kind is the main distinction between shapes.
type Kind uint8

// The kinds, from the most regular.
const (
	Uniform Kind = iota // the same in all lanes of the chunk
	Strided             // in each vector, a scalar plus the lane's number times a constant; never a float
	Varying
)

// Shape is how a value varies.
type Shape struct {
	Kind Kind
	// Zeros counts low bits that are clear in the first lane of each vector, up to maxZeros.
	Zeros uint8
	// Sweeps says that the value moves with the chunk's place in the grid, so that
	// it passes any fixed bound in few chunks.
	Sweeps bool
	Stride int32
}

const maxZeros = 5

// IsScalar reports whether each vector has one value in all its lanes.
func (s Shape) IsScalar() bool { return s.Kind != Varying && s.Stride == 0 }

// Config describes the chunk.
type Config struct {
	Lanes int32 // of one vector, which is one subgroup
	// OneVector says that the chunk has no other, so that what a subgroup agrees on is uniform.
	OneVector bool
	// Input gives the shape of an OpLaunch or an OpChunk.
	Input func(ir.Value) Shape
	// Guess lets the analysis assume what is nearly always so, for instructions
	// before which a chunk can be abandoned and run again. See [Result.Guessed].
	Guess bool
}

// Result is the analysis of a function that has no switch, and in which each loop is
// entered by one jump and repeated by one jump.
type Result struct {
	Func  *ir.Func
	Dom   *cfg.DomTree
	Loops *cfg.Loops
	// Exits lists, for each loop, the targets of the edges that leave it. One may be there twice.
	Exits [][]ir.Block
	// Divergent tells of each loop whether its lanes may leave it at different times.
	Divergent []bool
	// Class gives for each block the first of those that run with the same lanes as
	// it, whenever it runs at all. That block dominates it.
	Class []ir.Block
	// Collects tells of each block whether lanes reach it in parts. Any other is
	// reached, by one edge, by all the lanes of its class.
	Collects []bool
	// Guessed marks the instructions whose shape holds only after a check: a
	// comparison on which all lanes agree, a minimum or maximum that picks its strided
	// argument in every lane, and a division whose quotient is one for the chunk.
	Guessed []bool
	// Expected marks the conditions of accesses and checks. The guess for one is that it holds.
	Expected []bool

	config     Config
	shapes     []Shape
	postIdom   []ir.Block
	repeatable []bool
	chunk      ir.Value // the OpChunk
}

// Analyze finds the shapes.
func Analyze(f *ir.Func, dom *cfg.DomTree, loops *cfg.Loops, config Config) *Result {
	r := &Result{
		Func: f, Dom: dom, Loops: loops, config: config,
		Divergent: make([]bool, loops.Len()),
		Class:     make([]ir.Block, f.NumBlocks()),
		Collects:  make([]bool, f.NumBlocks()),
		Guessed:   make([]bool, f.NumValues()),
		Expected:  make([]bool, f.NumValues()),
		shapes:    make([]Shape, f.NumValues()),
	}
	for v := range ir.Value(f.NumValues()) {
		if value, known := f.ScalarBits(v); known {
			r.shapes[v].Zeros = uint8(bits.TrailingZeros64(value | 1<<maxZeros))
		} else if f.Op(v) == ir.OpChunk {
			r.chunk = v
		} else if op := f.Op(v); op == ir.OpLoadAt || op == ir.OpStoreAt || op == ir.OpAtomicAt {
			r.expect(f.Arg(v, 1))
		} else if op == ir.OpCheck {
			r.expect(f.Arg(v, 0))
		}
	}
	r.findExits()
	r.findPostdominators()
	r.findRepeatable()
	r.solve()
	return r
}

func (r *Result) expect(cond ir.Value) {
	// Bounds are joined from the left, one for each index.
	for ; r.Func.Op(cond) == ir.OpAnd && !r.Expected[cond]; cond = r.Func.Arg(cond, 0) {
		r.Expected[cond], r.Expected[r.Func.Arg(cond, 1)] = true, true
	}
	r.Expected[cond] = true
}

// Of returns the shape of v where it is defined.
func (r *Result) Of(v ir.Value) Shape { return r.shapes[v] }

// At returns the shape of v as block b sees it. After a divergent loop, each lane
// has the value of the round in which it left.
func (r *Result) At(v ir.Value, b ir.Block) Shape {
	if r.Escapes(r.Func.BlockOf(v), b) != 0 {
		return Shape{Kind: Varying}
	}
	return r.shapes[v]
}

// Escapes returns the outermost divergent loop that holds from and not to, or 0.
func (r *Result) Escapes(from, to ir.Block) (outermost cfg.Loop) {
	if from == 0 || from == to {
		return 0
	}
	for l := r.Loops.Of(from); l != 0 && !r.Loops.Contains(l, to); l = r.Loops.Parent(l) {
		if r.Divergent[l] {
			outermost = l
		}
	}
	return outermost
}

// Parts reports whether the lanes that run b may leave it by different edges.
func (r *Result) Parts(b ir.Block) bool {
	term := r.Func.Block(b).Term
	return r.Func.Op(term) == ir.OpBranch && r.At(r.Func.Arg(term, 0), b).Kind != Uniform
}

// Repeatable reports whether guessing is on, and the running chunk has had no
// effect before the instruction v, so that it can be abandoned there.
func (r *Result) Repeatable(v ir.Value) bool { return r.repeatable[v] }
