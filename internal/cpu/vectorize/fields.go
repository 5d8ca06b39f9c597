package vectorize

// Accesses to the fields of an array of structs. Those that differ only by a
// constant are made together, up to four words for each lane, and transposed.

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

const (
	rowBytes = 16
	// lookahead bounds the instructions that are searched for more fields.
	lookahead = 256
	maxFields = 64
)

// field is an access at a constant distance from the first of its group.
type field struct {
	access
	distance int32
}

// fieldOf reports whether x is a field of the same struct as first.
func (v *vectorizer) fieldOf(first access, x ir.Value) (field, bool) {
	a := v.accessOf(x)
	if a.Space != first.Space || a.Buffer != first.Buffer || a.Scale != first.Scale || a.shape.Kind != shape.Strided || a.shape.Stride != first.shape.Stride {
		return field{}, false
	}
	step := v.scalar(a.index, 0).add - v.scalar(first.index, 0).add
	for k := range v.Geometry.Vectors {
		if base := v.scalar(first.index, k); v.scalar(a.index, k) != (affine{base.reg, base.add + step}) {
			return field{}, false
		}
	}
	distance := int64(step)*int64(a.Scale) + int64(a.Offset) - int64(first.Offset)
	return field{a, int32(distance)}, max(distance, -distance) < maxFolded && max(int64(step), -int64(step)) < maxFolded
}

func byDistance(a, b field) int { return cmp.Compare(a.distance, b.distance) }

func accessesOf(fields []field) []access {
	accesses := make([]access, len(fields))
	for i, f := range fields {
		accesses[i] = f.access
	}
	return accesses
}

// loadFields emits a strided load, and the later ones of its block that can join it.
func (v *vectorizer) loadFields(first access, later []ir.Value) {
	fields := v.findLoads(first, later[:min(len(later), lookahead)])
	slices.SortStableFunc(fields, byDistance)
	stride, low, end := int32(first.byteStride()), fields[0].distance, fields[len(fields)-1].distance+4

	tests := v.allLanes(accessesOf(fields)...)
	if end-low < rowBytes && first.Space == ir.SpaceBuffer { // a row takes in more; elsewhere that is still the worker's memory
		bufferEnd := v.Floating(mir.FixedPointer, v.layout.SpanAt(first.Buffer)+8)
		for k := range v.Geometry.Vectors {
			at := v.locate(first, k)
			last := v.advance(at.Pointer, v.Const(at.Offset+low+(mir.Lanes-1)*stride+rowBytes), 1)
			test := mir.Comparison{Cond: mir.PointerLe, A: last, B: bufferEnd}
			if v.shapes.Repeatable(first.inst) && v.expectsAll(first) {
				v.Guard(test)
			}
			tests = v.undecided(append(tests, test))
		}
	}
	vectors := v.Geometry.Vectors
	results := v.either(tests, func() []mir.Value {
		results := make([]mir.Value, len(fields)*vectors)
		for k := range vectors {
			var row [4]mir.Value
			start := low - rowBytes
			for i, f := range fields {
				if f.distance >= start+rowBytes {
					at := v.locate(first, k)
					start = max(low, min(f.distance, end-rowBytes))
					row = v.target.LoadFields(v.Builder, Location{at.Pointer, at.Offset + start}, stride)
				}
				results[i*vectors+k] = row[(f.distance-start)/4]
			}
		}
		return results
	}, func() (results []mir.Value) {
		for _, f := range fields {
			results = append(results, v.gather(f.access)...)
		}
		return results
	})
	for i, f := range fields {
		v.defineVectors(f.inst, results[i*vectors:][:vectors])
	}
}

// findLoads emits early the scalar arithmetic that the addresses of later loads need.
func (v *vectorizer) findLoads(first access, later []ir.Value) []field {
	fields := []field{{access: first}}
	for _, x := range later {
		switch effects := v.f.Effects(x); {
		case effects&ir.Writes != 0 || len(fields) == maxFields:
			return fields
		case v.values[x].form != pending || !v.isReady(x):
		case effects == 0 && (v.shapes.Of(x).Kind != shape.Varying && v.f.Type(x) != ir.F32 || v.isDeferrable(x)):
			v.instruction([]ir.Value{x})
		case v.f.Op(x) == ir.OpLoadAt:
			if f, found := v.fieldOf(first, x); found {
				if fields = append(fields, f); v.shapes.Repeatable(x) {
					v.assume(f.access)
				}
			}
		}
	}
	return fields
}

// storeFields emits a strided store, and those right after it that can join it.
func (v *vectorizer) storeFields(first access, later []ir.Value) {
	fields := []field{{access: first}}
	for _, x := range later {
		if v.f.Op(x) != ir.OpStoreAt || len(fields) == maxFields {
			break
		}
		f, found := v.fieldOf(first, x)
		if !found || slices.ContainsFunc(fields, func(other field) bool { return other.distance == f.distance }) {
			break
		}
		fields, v.values[x].form = append(fields, f), inVectors
	}
	slices.SortFunc(fields, byDistance)
	v.either(v.allLanes(accessesOf(fields)...), func() []mir.Value {
		for k := range v.Geometry.Vectors {
			var row []mir.Value
			for i, f := range fields {
				row = append(row, v.vector(v.f.Arg(f.inst, 2), k))
				if len(row) == rowBytes/4 || i+1 == len(fields) || fields[i+1].distance != f.distance+4 {
					at := v.locate(first, k)
					at.Offset += f.distance - 4*int32(len(row)-1)
					v.target.StoreFields(v.Builder, at, int32(first.byteStride()), row)
					row = row[:0]
				}
			}
		}
		return nil
	}, func() []mir.Value {
		for _, f := range fields {
			v.scatter(f.access)
		}
		return nil
	})
}
