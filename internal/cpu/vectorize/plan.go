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
