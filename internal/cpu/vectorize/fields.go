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

func (f field) end() int32 { return f.distance + int32(f.Bytes()) }

// fieldOf reports whether x is a field of the same struct as first.
func (v *vectorizer) fieldOf(first access, x ir.Value) (field, bool) {
	a := v.accessOf(x)
	if a.Space != first.Space || a.Buffer != first.Buffer || a.entry != first.entry || a.Scale != first.Scale ||
		a.shape.Kind != shape.Strided || a.shape.Stride != first.shape.Stride {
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

// isPlain reports whether rows pay for a field on its own: it is close to its
// neighbours, or no test and no second way are needed.
func (v *vectorizer) isPlain(a access) bool {
	return a.byteStride() <= rowBytes || v.isFull() && v.shapes.Repeatable(a.inst)
}

// rowWay is how rows are accessed. Those of one word need no transposing.
func rowWay(a access) Way {
	if a.byteStride() == 4 {
		return Contiguous
	}
	return Transposed
}

// loadFields emits a strided load, and the later ones of its block that can join it.
func (v *vectorizer) loadFields(first access, later []ir.Value) {
	fields := v.findLoads(first, later[:min(len(later), lookahead)])
	v.Attribute(mir.Origin(first.inst))
	slices.SortStableFunc(fields, byDistance)
	stride, vectors := int32(first.byteStride()), v.Geometry.Vectors
	if len(fields) == 1 && !v.isPlain(first) {
		v.defineVectors(first.inst, v.gather(first))
		return
	}
	starts, beyond := placeRows(fields, stride)
	tests := v.allLanes(accessesOf(fields)...)
	if beyond != 0 && first.Space == ir.SpaceBuffer { // elsewhere, what a row takes in is still the worker's memory
		tests = v.insideBuffer(tests, first, beyond+(mir.Lanes-1)*stride)
	}
	results := v.either(tests, func() []mir.Value {
		results := make([]mir.Value, len(fields)*vectors)
		for k := range vectors {
			var row [4]mir.Value
			for i, f := range fields {
				if at := v.locate(first, k); i == 0 || starts[i] != starts[i-1] {
					if at.Offset += starts[i]; stride == 4 {
						row[0] = v.loadVector(at)
					} else {
						row = v.target.LoadFields(v.Builder, at, stride)
					}
				}
				v.noteAccess(f.access, rowWay(first))
				within := f.distance - starts[i]
				results[i*vectors+k] = narrowPart(vectorUnit{v}, row[within/4], within%4, f.Bytes())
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

// placeRows returns for each of some sorted fields the start of the row that it is
// taken from. If the rows go past the last field, it returns where they end.
func placeRows(fields []field, stride int32) (starts []int32, beyond int32) {
	size, low, end := int32(rowBytes), fields[0].distance, int32(0)
	if stride == 4 { // the rows of all lanes are one vector
		size = 4
	}
	for _, f := range fields {
		end = max(end, f.end())
	}
	start := low - size
	for _, f := range fields {
		if within := f.distance - start; within < 0 || f.end() > start+size || within%4+int32(f.Bytes()) > 4 {
			start = f.distance
			for start+size > end && start-4 >= low && f.end() <= start-4+size {
				start -= 4
			}
		}
		if starts = append(starts, start); start+size > end {
			beyond = max(beyond, start+size)
		}
	}
	return starts, beyond
}

// insideBuffer adds to tests that each vector's buffer goes on for some bytes from its first lane.
func (v *vectorizer) insideBuffer(tests []mir.Comparison, a access, bytes int32) []mir.Comparison {
	for k := range v.Geometry.Vectors {
		at := v.locate(a, k)
		if k+1 < v.Geometry.Vectors {
			if next := v.locate(a, k+1); next.Pointer == at.Pointer && next.Offset >= at.Offset {
				continue
			}
		}
		test := mir.Comparison{Cond: mir.PointerLe, A: v.advance(at.Pointer, v.Const(at.Offset+bytes), 1), B: v.bufferEdge(a, k, true)}
		if v.shapes.Repeatable(a.inst) && v.expectsAll(a) {
			v.Guard(test)
		}
		tests = append(tests, test)
	}
	return v.undecided(tests)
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
		if !found || slices.ContainsFunc(fields, func(other field) bool { return other.distance < f.end() && f.distance < other.end() }) {
			break
		}
		fields, v.values[x].form = append(fields, f), inVectors
	}
	if len(fields) == 1 && !v.isPlain(first) {
		v.scatter(first)
		return
	}
	slices.SortFunc(fields, byDistance)
	v.either(v.allLanes(accessesOf(fields)...), func() []mir.Value {
		words, rest := wholeWords(fields)
		for k := range v.Geometry.Vectors {
			v.storeWords(first, words, k)
		}
		for _, f := range rest {
			v.scatter(f.access)
		}
		return nil
	}, func() []mir.Value {
		for _, f := range fields {
			v.scatter(f.access)
		}
		return nil
	})
}

// wholeWords groups sorted fields into words that they fill, and returns the others apart.
func wholeWords(fields []field) (words [][]field, rest []field) {
	for len(fields) > 0 {
		n, end := 1, fields[0].distance+4
		for n < len(fields) && fields[n].distance == fields[n-1].end() && fields[n].end() <= end {
			n++
		}
		if fields[n-1].end() == end {
			words, fields = append(words, fields[:n]), fields[n:]
		} else {
			rest, fields = append(rest, fields[0]), fields[1:]
		}
	}
	return words, rest
}

// storeWords stores vector k of each word, as rows of up to four adjacent ones.
func (v *vectorizer) storeWords(first access, words [][]field, k int) {
	var row []mir.Value
	for i, parts := range words {
		word, start := v.Zero, parts[0].distance
		for _, f := range parts {
			v.noteAccess(f.access, rowWay(first))
			word = v.VOr(word, v.vectorOp(ir.OpShl, v.vector(v.f.Arg(f.inst, 2), k), v.Splat(8*(f.distance-start))))
		}
		row = append(row, word)
		if len(row) < rowBytes/4 && i+1 < len(words) && words[i+1][0].distance == start+4 {
			continue
		}
		at := v.locate(first, k)
		if at.Offset += start - 4*int32(len(row)-1); first.byteStride() == 4 && len(row) == 1 {
			v.on(at, mir.VStore, mir.NoResult, word)
		} else {
			v.target.StoreFields(v.Builder, at, int32(first.byteStride()), row)
		}
		row = row[:0]
	}
}
