package vectorize

import (
	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
)

const (
	// hotCode bounds the instructions of a loop, before spills. A longer one that is wide
	// gains little on a core of its own, and loses much on one that another thread shares.
	hotCode = 750
	// decodedCode is about the instructions that a core keeps decoded. Past it, not even two vectors pay.
	decodedCode = 3000
	// hugeCode is the size from which a second version costs more to compile than it is likely to save.
	hugeCode = 20000
	// manyCarried values around one loop fill the registers with a single vector.
	manyCarried = 12
)

// traits are what the choice of a geometry depends on. Sizes are in instructions for one vector.
type traits struct {
	size     int
	hottest  int  // the size of the largest loop that holds no other
	carried  int  // the most varying values that a loop carries
	diverges bool // an inner loop does
	branchy  bool // such a loop holds more, or regions that are worth skipping
	usesRows bool
}

// Plan chooses the versions of the kernel. The last one never guesses. If vectors
// is not 0, it fixes the width of the first.
//
// More vectors hide the latency of dependent instructions and share the scalar work,
// which mostly outweighs their spills. They lose where the lanes go separate ways,
// and where the code outgrows the core.
func (k *Kernel) Plan(target Target, vectors int) []frame.Geometry {
	g := frame.Geometry{Vectors: frame.MaxRowVectors, Guessing: !k.Layout.Cooperates}
	t := k.measure(k.Shapes(g))
	k.because(Independent, 0, g.Vectors)
	if k.Layout.Cooperates && !t.diverges {
		g.Vectors = frame.MaxVectors
		k.because(Cooperating, 0, g.Vectors)
	}
	if t.branchy {
		g.Vectors = 2
		k.because(Branchy, 0, g.Vectors)
	}
	if t.carried > manyCarried {
		g.Vectors = 2
		k.because(ManyCarried, t.carried, g.Vectors)
	}
	if !k.Layout.Cooperates && g.Vectors*t.hottest > hotCode { // barriers would cut the loop into shorter ones
		g.Vectors = 2
		k.because(LongLoop, t.hottest, g.Vectors)
	}
	split := target.VectorRegisters() // the parts of a vector hide each other's latency too
	g.Vectors, t.hottest = max(g.Vectors/split, 1), t.hottest*split
	k.because(SplitVectors, split, g.Vectors)
	for g.Vectors > 1 && g.Vectors*t.hottest > decodedCode {
		g.Vectors /= 2
	}
	k.because(OutgrowsCore, t.hottest, g.Vectors)
	if t.size > hugeCode/4 {
		g.Vectors = 1
		k.because(LargeKernel, t.size, g.Vectors)
	}
	if vectors != 0 {
		g.Vectors = vectors
		k.because(Forced, 0, g.Vectors)
	}
	if k.Layout.Cooperates {
		if k.subgroupsMayWait() {
			g.Vectors = 1
			k.because(SubgroupsWait, 0, g.Vectors)
		}
		for g.Vectors > 1 && k.Layout.Invocations() <= g.Lanes()/2 {
			g.Vectors /= 2
		}
		k.because(SmallWorkgroup, k.Layout.Invocations(), g.Vectors)
		return []frame.Geometry{g}
	}
	g.Vectors = min(g.Vectors, frame.MaxRowVectors)
	if t.size > hugeCode && vectors == 0 {
		return []frame.Geometry{{Vectors: 1}}
	}
	// Neighbours in a tile go the same way more often than those along a row. Appended records need the row's order.
	g.Stacked = t.diverges && t.usesRows && g.Vectors > 1 && int(k.Layout.LocalSize[1]) >= g.Vectors && len(k.Layout.Streams) == 0
	return []frame.Geometry{g, {Vectors: 1}}
}

func (k *Kernel) measure(shapes *shape.Result) (t traits) {
	f, loops := k.Func, k.Loops
	sizes, outer := make([]int, loops.Len()), make([]bool, loops.Len())
	for _, b := range loops.Order() {
		l, size, carried := loops.Of(b), 0, 0
		for _, x := range f.Block(b).Insts {
			if f.Op(x) == ir.OpLaunch && frame.Input(f.Imm(x)) == frame.VectorY {
				t.usesRows = true
			} else if f.Type(x) == ir.Void || shapes.Of(x).Kind == shape.Varying {
				size += instructions(f, shapes, x)
			}
		}
		sizes[l], t.size = sizes[l]+size, t.size+size
		inDivergent := loops.Depth(l) > 1 && shapes.Divergent[l]
		t.branchy = t.branchy || inDivergent && shapes.Class[b] == b && !loops.IsHeader(b) && size > 4*worthSkipping
		if !loops.IsHeader(b) {
			continue
		}
		for _, phi := range f.Block(b).Phis {
			if shapes.Of(phi).Kind == shape.Varying {
				carried++
			}
		}
		parent := loops.Parent(l)
		outer[parent], t.carried, t.diverges = true, max(t.carried, carried), t.diverges || inDivergent
		t.branchy = t.branchy || loops.Depth(parent) > 1 && shapes.Divergent[parent] && carried > 0 && t.carried > manyCarried/2
	}
	for l, size := range sizes {
		if !outer[l] {
			t.hottest = max(t.hottest, size)
		}
	}
	return t
}

// instructions guesses how many x becomes for each vector.
func instructions(f *ir.Func, shapes *shape.Result, x ir.Value) int {
	switch op := f.Op(x); op {
	case ir.OpLaunch, ir.OpBitcast, ir.OpCheck:
		return 0
	case ir.OpFToS, ir.OpFToU, ir.OpUToF, ir.OpUMulHi, ir.OpSMulHi, ir.OpEmit:
		return 5
	case ir.OpBallot, ir.OpReadLane:
		return 2
	case ir.OpCombineLanes:
		return 8
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSMod:
		return 12
	case ir.OpLoadAt, ir.OpStoreAt, ir.OpAtomicAt:
		switch index := shapes.Of(f.Arg(x, 0)); {
		case op != ir.OpAtomicAt && index.Kind != shape.Varying:
			return 2
		case op == ir.OpLoadAt:
			return 12
		}
		return 30
	}
	return 1
}

// UnitCost guesses the instructions of a workgroup if invocations cooperate, and
// otherwise those of the widest chunk in each row of g. It counts one round of each loop.
func (k *Kernel) UnitCost(g frame.Geometry) uint64 {
	cost, vectors := 0, frame.MaxRowVectors*g.Height()
	for _, info := range k.Func.Blocks() {
		cost += len(info.Insts) + 1
	}
	if k.Layout.Cooperates {
		vectors = k.Layout.Chunks(g) * g.Vectors
	}
	return uint64(cost) * uint64(vectors)
}
