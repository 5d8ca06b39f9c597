package vectorize

// A table of at most eight constant words fits a vector, so looking into it is a permutation, not a gather.

import (
	"math"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// isLookup reports whether each lane that makes a load reads one of the first words of a table.
func (v *vectorizer) isLookup(a access) bool {
	if a.Space != ir.SpaceConstant || a.Scale != 4 || a.Narrow != 0 || a.shape.Kind != shape.Varying {
		return false
	}
	// The context goes on for a cache line or more after constant space, so a whole vector can be read.
	if int64(v.layout.Constant[a.Buffer])+int64(a.Offset) >= int64(v.layout.ConstantEnd()) {
		return false
	}
	checked := v.f.Op(a.cond) == ir.OpULt && v.f.Arg(a.cond, 0) == a.index && v.atMost(v.f.Arg(a.cond, 1), 0) <= mir.Lanes
	return checked || v.atMost(a.index, mir.Lanes) < mir.Lanes
}

// atMost bounds an unsigned word by the instructions that make it, to some depth.
func (v *vectorizer) atMost(x ir.Value, depth int) uint64 {
	if bits, known := v.f.ScalarBits(x); known {
		return bits
	}
	if depth > 0 {
		switch args := v.f.Args(x); v.f.Op(x) {
		case ir.OpSelect:
			return max(v.atMost(args[1], depth-1), v.atMost(args[2], depth-1))
		case ir.OpAnd, ir.OpUMin:
			return min(v.atMost(args[0], depth-1), v.atMost(args[1], depth-1))
		}
	}
	return math.MaxUint32
}

func (v *vectorizer) lookUp(a access) []mir.Value {
	v.noteAccess(a, Permuted)
	at, _ := v.base(a, 0)
	table := v.loadVector(at)
	return v.eachVector(func(k int) mir.Value {
		return v.VAnd(v.Vector(mir.Permute, table, v.vector(a.index, k)), v.vector(a.cond, k))
	})
}
