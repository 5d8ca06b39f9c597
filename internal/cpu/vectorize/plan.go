package vectorize

import (
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
)

// Plan chooses the versions of the kernel. The last one never guesses. If vectors
// is not 0, it fixes the width of the first.
func (k *Kernel) Plan(vectors int) []frame.Geometry {
	if vectors == 0 {
		vectors = 2
	}
	if k.Layout.Cooperates {
		for vectors > 1 && k.Layout.Invocations() <= vectors/2*mir.Lanes {
			vectors /= 2
		}
		return []frame.Geometry{{Vectors: vectors}}
	}
	return []frame.Geometry{{Vectors: vectors, Guessing: true}, {Vectors: 1}}
}

// UnitCost guesses the instructions of a workgroup if invocations cooperate, and
// otherwise those of the widest chunk in each row of g. It is 0 if they have loops.
func (k *Kernel) UnitCost(g frame.Geometry) uint64 {
	if k.loops.Len() > 2 {
		return 0
	}
	cost, vectors := 0, frame.MaxVectors*g.Height()
	for _, info := range k.Func.Blocks() {
		cost += len(info.Insts) + 1
	}
	if k.Layout.Cooperates {
		vectors = k.Layout.Chunks(g) * g.Vectors
	}
	return uint64(cost) * uint64(vectors)
}
