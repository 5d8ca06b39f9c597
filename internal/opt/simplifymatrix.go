// The rules for matrices. Front ends spell a change of layout element by element.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

var matrixRules = simplifyRules{
	ir.OpTranspose: {undoesItself},
	ir.OpVectorTimesMatrix: {
		{"vectortimesmatrix(x, transpose(y)) = matrixtimesvector(y, x)", func(s *simplifier) bool {
			return s.rewrite(ir.OpMatrixTimesVector, s.inside(s.y, ir.OpTranspose), s.x)
		}},
	},
	ir.OpMatrixTimesVector: {
		{"matrixtimesvector(transpose(x), y) = vectortimesmatrix(y, x)", func(s *simplifier) bool {
			return s.rewrite(ir.OpVectorTimesMatrix, s.y, s.inside(s.x, ir.OpTranspose))
		}},
	},
	ir.OpMatrixTimesMatrix: {
		{"matrixtimesmatrix(transpose(x), transpose(y)) = transpose(matrixtimesmatrix(y, x))", func(s *simplifier) bool {
			x, y := s.inside(s.x, ir.OpTranspose), s.inside(s.y, ir.OpTranspose)
			return x != 0 && y != 0 && (s.once(s.x) || s.once(s.y)) &&
				s.rewrite(ir.OpTranspose, s.emit(ir.OpMatrixTimesMatrix, s.transposedType(), y, x))
		}},
	},
	ir.OpConstruct: {
		{"a matrix whose rows are vectors, lane by lane, is their transpose", (*simplifier).transposeOfRows},
		{"lanes of one vector inside a composite are a shuffle of it", (*simplifier).shuffleOfNestedVector},
	},
}

func (s *simplifier) transposedType() ir.Type {
	m, t := s.Module, s.in.Type
	return m.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: m.Vector(m.ScalarOf(t), int(m.Type(t).Count)), Count: uint32(m.Lanes(m.Elem(t)))})
}

// nestedVector is a vector inside a composite, or with no path, the value itself.
type nestedVector struct {
	whole ir.Value
	path  []uint32
	typ   ir.Type
}

// laneOf finds the vector and the lane that an extract with one use takes.
func (s *simplifier) laneOf(v ir.Value) (vector nestedVector, lane uint32, found bool) {
	whole := s.inside(v, ir.OpExtract)
	if whole == 0 || !s.once(v) {
		return vector, 0, false
	}
	path := s.Path(v)
	vector = nestedVector{whole: whole, path: path[:len(path)-1]}
	_, vector.typ = s.Module.LeafOffset(s.Type(whole), vector.path...)
	return vector, path[len(path)-1], s.Module.Kind(vector.typ) == ir.KindVector
}

func (v nestedVector) equals(other nestedVector) bool {
	return v.whole == other.whole && slices.Equal(v.path, other.path)
}

func (s *simplifier) emitNested(v nestedVector) ir.Value {
	if len(v.path) == 0 {
		return v.whole
	}
	return s.emitImm(ir.OpExtract, v.typ, s.Module.AddPath(v.path...), v.whole)
}

func (s *simplifier) transposeOfRows() bool {
	m := s.Module
	if m.Kind(s.in.Type) != ir.KindMatrix || s.Op(s.x) != ir.OpConstruct || m.Lanes(s.Type(s.x)) > maxRebuiltLanes {
		return false
	}
	var room [maxRebuiltLanes]nestedVector
	rows, columns := room[:m.Lanes(s.Type(s.x))], s.Args(s.v)
	for i, column := range columns {
		if s.Op(column) != ir.OpConstruct || !s.once(column) || len(s.Args(column)) != len(rows) {
			return false
		}
		for j, element := range s.Args(column) {
			row, lane, found := s.laneOf(element)
			if !found || lane != uint32(i) || m.Lanes(row.typ) != len(columns) || i > 0 && !row.equals(rows[j]) {
				return false
			}
			rows[j] = row
		}
	}
	var parts [maxRebuiltLanes]ir.Value
	for j, row := range rows {
		parts[j] = s.emitNested(row)
	}
	return s.rewrite(ir.OpTranspose, s.emit(ir.OpConstruct, s.transposedType(), parts[:len(rows)]...))
}

func (s *simplifier) shuffleOfNestedVector() bool {
	first, _, found := s.laneOf(s.x)
	if !found || len(first.path) == 0 || s.Module.Kind(s.in.Type) != ir.KindVector {
		return false
	}
	var room [maxRebuiltLanes]uint32
	lanes := room[:0]
	for _, arg := range s.Args(s.v) {
		vector, lane, found := s.laneOf(arg)
		if !found || !vector.equals(first) {
			return false
		}
		lanes = append(lanes, lane)
	}
	vector := s.emitNested(first)
	return s.rewriteImm(ir.OpShuffle, s.Module.AddPath(lanes...), vector, vector)
}
