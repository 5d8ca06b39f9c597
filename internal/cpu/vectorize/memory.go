package vectorize

// Accesses to memory. The shape of the index picks the instruction:
//
//	one for each vector   a scalar access, or a broadcast
//	consecutive words     a plain vector access; a masked one if a lane may be off
//	a larger stride       whole structs, transposed (fields.go)
//	anything else         a gather, or one lane at a time
//
// An access is known to be in bounds only in the lanes that are on and whose
// condition holds. So each unmasked form is behind scalar tests that all are.

import (
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// maxFolded bounds the constant of an index that moves into a displacement. Valid
// indices stay that far below 2^31, so the register without it does not wrap.
const maxFolded = 1 << 20

// access is a flat load, store or atomic.
type access struct {
	ir.Address
	inst, index, cond ir.Value
	shape             shape.Shape // of the index; varying if the condition or the entry does not follow it
	values            []ir.Value  // of a store or an atomic
	entry             ir.Value    // of the directory, if the buffer is chosen
	agreed            mir.Value   // that entry, while only the lanes that have it are on
}

func (v *vectorizer) accessOf(x ir.Value) access {
	a := access{Address: v.f.Address(x), inst: x, index: v.f.Arg(x, 0), cond: v.f.Arg(x, 1), values: v.f.Args(x)[2:]}
	a.shape = v.shape(a.index)
	if cond := v.shape(a.cond); a.shape.IsScalar() {
		a.shape.Kind = max(a.shape.Kind, cond.Kind)
	}
	if a.entry = v.f.ChosenBuffer(x); a.Chosen {
		a.values = a.values[:len(a.values)-1]
		if entry := v.shape(a.entry); entry.IsScalar() {
			a.shape.Kind = max(a.shape.Kind, entry.Kind)
		} else {
			a.shape = shape.Shape{Kind: shape.Varying}
		}
	}
	return a
}

// byteStride is the distance between the lanes' addresses, if the index is strided.
func (a access) byteStride() int64 { return int64(a.shape.Stride) * int64(a.Scale) }

// base returns where index 0 is for vector k, and the bytes from one index to the next.
func (v *vectorizer) base(a access, k int) (at Location, scale int32) {
	at, scale = Location{v.Floating(mir.Context, 0), int32(a.Offset)}, int32(a.Scale)
	switch a.Space {
	case ir.SpaceBuffer:
		at.Pointer = v.bufferEdge(a, k, false)
	case ir.SpaceConstant:
		at.Offset += v.layout.Constant[a.Buffer]
	case ir.SpaceShared:
		at.Offset += v.layout.Shared
	case ir.SpacePrivate:
		lanes := int32(v.Lanes())
		return Location{v.Floating(mir.Frame, 0), v.layout.PrivateAt() + at.Offset*lanes + int32(k)*mir.VectorBytes}, scale * lanes
	}
	return at, scale
}

// locate returns the address of the first lane of vector k.
func (v *vectorizer) locate(a access, k int) Location {
	at, scale := v.base(a, k)
	index := v.scalar(a.index, k)
	if bytes := int64(index.add) * int64(scale); max(index.add, -index.add) < maxFolded && index.add != -1<<31 && max(bytes, -bytes) < 1<<28 {
		at.Offset, index.add = at.Offset+int32(bytes), 0
	}
	if index != (affine{}) {
		at.Pointer = v.advance(at.Pointer, v.register(index), scale)
	}
	return at
}

func (v *vectorizer) advance(pointer, index mir.Value, scale int32) mir.Value {
	return v.Emit(mir.Inst{Op: mir.Index, Class: mir.Scalar, Imm: scale}, pointer, index)
}

// on emits an access to a location.
func (v *vectorizer) on(at Location, op mir.Op, class mir.Class, args ...mir.Value) mir.Value {
	var room [3]mir.Value
	return v.Emit(mir.Inst{Op: op, Class: class, Imm: at.Offset}, append(append(room[:0], at.Pointer), args...)...)
}

// sized emits a plain load or store of the scalars of an access.
func (v *vectorizer) sized(a access, at Location, op mir.Op, class mir.Class, value ...mir.Value) mir.Value {
	var room [2]mir.Value
	return v.Emit(mir.Inst{Op: op, Class: class, Imm: at.Offset, Aux: int32(a.Narrow)}, append(append(room[:0], at.Pointer), value...)...)
}

func (v *vectorizer) loadVector(at Location) mir.Value { return v.on(at, mir.VLoad, mir.Vector) }

// lanes returns the lanes of vector k that make the access.
func (v *vectorizer) lanes(a access, k int) mir.Value {
	if tests, found := v.everywhere(nil, a.cond); found && len(v.undecided(tests)) == 0 {
		return v.mask[k]
	}
	return v.VAnd(v.mask[k], v.vector(a.cond, k))
}

// undecided drops the tests that are known to hold, and those that are there twice.
func (v *vectorizer) undecided(tests []mir.Comparison) []mir.Comparison {
	kept := tests[:0]
	for _, test := range tests {
		if holds, known := v.Decide(test); (!known || !holds) && !slices.Contains(kept, test) {
			kept = append(kept, test)
		}
	}
	return kept
}

// expectsAll reports whether all lanes of an access are nearly always in bounds.
// Lanes that are off are often out of bounds by design, unless they are so only at
// the edge of the grid.
func (v *vectorizer) expectsAll(a access) bool {
	return v.isFull() || a.Space == ir.SpaceBuffer && a.shape.Sweeps
}

// assume guards the bounds of an access, so that they need no other test.
func (v *vectorizer) assume(a access) {
	if tests, found := v.everywhere(nil, a.cond); found && v.expectsAll(a) {
		for _, test := range tests {
			v.Guard(test)
		}
	}
}

// allLanes returns tests which imply that every lane makes each of the accesses.
func (v *vectorizer) allLanes(accesses ...access) []mir.Comparison {
	var tests []mir.Comparison
	lanes := v.mask
	for _, a := range accesses {
		if more, found := v.everywhere(tests, a.cond); found {
			tests = more
			continue
		}
		for k := range v.Geometry.Vectors {
			lanes[k] = v.VAnd(lanes[k], v.vector(a.cond, k))
		}
	}
	return v.undecided(append(tests, v.allOf(lanes)))
}

// prefetch asks for what a later chunk will want of an array that the chunks stream through. The
// processor's own prefetcher does better only on consecutive words, and only for a few arrays.
func (v *vectorizer) prefetch(a access) {
	const cacheLine, manyArrays = 64, 10
	stride, distance := a.byteStride(), int32(4096)
	if stride == 4 && len(v.layout.Buffers) >= manyArrays {
		distance = 4 * cacheLine
	} else if stride <= 4 {
		return
	}
	if !v.isWhole() || v.Stacked || a.Space != ir.SpaceBuffer || !a.shape.Sweeps || stride > cacheLine ||
		v.Loops.Depth(v.Loops.Of(v.block)) != 1 {
		return
	}
	first := v.locate(a, 0)
	if last := v.locate(a, v.Geometry.Vectors-1); v.prefetched[first.Pointer] || last.Pointer != first.Pointer {
		return
	}
	v.prefetched[first.Pointer] = true
	for offset := int32(0); offset < int32(stride)*int32(v.Lanes()); offset += cacheLine {
		v.on(Location{first.Pointer, first.Offset + distance + offset}, mir.Prefetch, mir.NoResult)
	}
}

func (v *vectorizer) load(rest []ir.Value) {
	a := v.accessOf(rest[0])
	if a.Space == ir.SpaceConstant && a.Buffer == frame.DirectoryPart {
		v.define(a.inst, v.loadDirectory(a))
		return
	}
	if v.shapes.Repeatable(a.inst) {
		v.assume(a)
	}
	v.prefetch(a)
	switch stride := a.byteStride(); {
	case a.shape.IsScalar():
		v.define(a.inst, v.loadScalars(a))
	case v.isLookup(a):
		v.defineVectors(a.inst, v.lookUp(a))
	case a.shape.Kind == shape.Varying || a.Space == ir.SpacePrivate || stride <= 0 || stride > maxFolded:
		v.defineVectors(a.inst, v.gather(a))
	case stride > int64(a.Bytes()):
		v.loadFields(a, rest[1:])
	default:
		v.defineVectors(a.inst, v.loadRun(a))
	}
}

func (v *vectorizer) defineVectors(x ir.Value, vectors []mir.Value) {
	h := held{form: inVectors}
	copy(h.vectors[:], vectors)
	v.define(x, h)
}

// eachVector collects what emit gives for each vector of the chunk.
func (v *vectorizer) eachVector(emit func(k int) mir.Value) []mir.Value {
	results := make([]mir.Value, v.Geometry.Vectors)
	for k := range results {
		results[k] = emit(k)
	}
	return results
}

// diverted returns the location of a scalar access by vector k, or a harmless place
// in the context if the access is not to happen.
func (v *vectorizer) diverted(a access, k int, harmless int32) Location {
	at := v.locate(a, k)
	tests := []mir.Comparison{v.IsSet(v.register(v.scalar(a.cond, k)))}
	if a.shape.Kind != shape.Uniform { // the chunk has a lane, but this vector may have none
		tests = append(tests, v.IsSet(v.MaskBits(v.mask[k])))
	}
	for _, test := range v.undecided(tests) {
		elsewhere := v.advance(v.Floating(mir.Context, 0), v.Const(harmless-at.Offset&^63), 1)
		at.Pointer = v.Choose(test, at.Pointer, elsewhere)
	}
	return at
}

// scalarWay is how an access is made whose index is one for each vector. Each lane has private memory of its own.
func scalarWay(a access) Way {
	if a.Space == ir.SpacePrivate {
		return Contiguous
	}
	return Single
}

func (v *vectorizer) loadScalars(a access) (h held) {
	v.noteAccess(a, scalarWay(a))
	if v.f.Effects(a.inst) == 0 && a.shape.Kind == shape.Uniform {
		return uniform(v.loadFixed(a))
	}
	s := v.shapes.Of(a.inst)
	for k := range v.count(s) {
		switch at := v.diverted(a, k, frame.ZerosAt); {
		case a.Space == ir.SpacePrivate:
			h.form, h.vectors[k] = inVectors, v.loadVector(at)
		case v.f.Type(a.inst) == ir.F32:
			h.form, h.vectors[k] = inVectors, v.on(at, mir.VLoadOne, mir.Vector)
		default:
			h.form, h.scalars[k].reg = inScalars, v.sized(a, at, mir.Load, mir.Scalar)
		}
	}
	return spread(h, s)
}

// loadFixed loads from constant space at a constant index. Such a load may have
// moved above the branches that kept it in bounds, or be in code that no lane reaches.
func (v *vectorizer) loadFixed(a access) affine {
	index, _ := v.f.ScalarBits(a.index)
	offset := uint64(v.layout.Constant[a.Buffer]) + uint64(a.Offset) + index*uint64(a.Scale)
	if offset >= uint64(v.layout.ConstantEnd()) {
		return affine{}
	}
	value := narrowPart(scalarUnit{v}, v.Floating(mir.Fixed, int32(offset&^3)), int32(offset%4), a.Bytes())
	return v.affineOf(v.Choose(v.IsSet(v.register(v.scalar(a.cond, 0))), value, v.Const(0)))
}

// narrowPart returns some bytes of a word.
func narrowPart(u unit, word mir.Value, first int32, bytes uint32) mir.Value {
	if bytes == 4 {
		return word
	}
	if word = u.op(ir.OpLShr, word, u.constant(8*first)); uint32(first)+bytes == 4 {
		return word
	}
	return u.op(ir.OpAnd, word, u.constant(1<<(8*bytes)-1))
}

// loadRun loads consecutive words.
func (v *vectorizer) loadRun(a access) []mir.Value {
	plain := func() []mir.Value {
		v.noteAccess(a, Contiguous)
		return v.eachVector(func(k int) mir.Value { return v.sized(a, v.locate(a, k), mir.VLoad, mir.Vector) })
	}
	if a.Narrow != 0 { // only words have masked accesses
		return v.either(v.allLanes(a), plain, func() []mir.Value { return v.gather(a) })
	}
	masked := func() []mir.Value {
		v.noteAccess(a, Masked)
		return v.eachVector(func(k int) mir.Value { return v.on(v.locate(a, k), mir.VLoadMasked, mir.Vector, v.lanes(a, k)) })
	}
	if tests, found := v.everywhere(nil, a.cond); found && v.isFull() {
		return v.either(v.undecided(tests), plain, masked)
	}
	return masked()
}

// wordIndices returns the base of vector k, and each lane's distance from it in scalars.
func (v *vectorizer) wordIndices(a access, k int) (Location, mir.Value) {
	at, scale := v.base(a, k)
	words := v.vector(a.index, k)
	if size := int32(a.Bytes()); scale != size {
		words = v.vectorOp(ir.OpIMul, words, v.Splat(scale/size))
	}
	if a.Space == ir.SpacePrivate {
		words = v.vectorOp(ir.OpIAdd, words, v.Ramp(0, 1))
	}
	return at, words
}

func (v *vectorizer) gather(a access) []mir.Value {
	if a.Narrow != 0 {
		return v.eachLane(a, mir.LaneLoad, mir.Vector, func(int) []mir.Value { return nil })
	}
	in := mir.Inst{Op: mir.Gather, Class: mir.Vector}
	if a.Scale == 4 && a.Space != ir.SpacePrivate && v.nearlyConsecutive(a.index, 6) {
		in.Aux = 1
		v.noteAccess(a, NearlyAdjacent)
	}
	v.noteAccess(a, Gathered)
	return v.eachVector(func(k int) mir.Value {
		return v.inEachBuffer(a, k, func(a access, lanes mir.Value) [2]mir.Value {
			at, words := v.wordIndices(a, k)
			in.Imm = at.Offset
			return [2]mir.Value{v.Emit(in, at.Pointer, lanes, words)}
		})[0]
	})
}

// nearlyConsecutive reports whether x counts up by one, except where it is clamped or wraps.
func (v *vectorizer) nearlyConsecutive(x ir.Value, depth int) bool {
	f := v.f
	if s := v.shape(x); s.Kind != shape.Varying || depth == 0 {
		return s.Kind == shape.Strided && s.Stride == 1
	}
	switch f.Op(x) {
	case ir.OpIAdd, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		if v.shape(f.Arg(x, 0)).IsScalar() {
			return v.nearlyConsecutive(f.Arg(x, 1), depth-1)
		}
		fallthrough
	case ir.OpISub, ir.OpURem, ir.OpSRem, ir.OpSMod, ir.OpAnd:
		return v.shape(f.Arg(x, 1)).IsScalar() && v.nearlyConsecutive(f.Arg(x, 0), depth-1)
	case ir.OpSelect:
		return v.nearlyConsecutive(f.Arg(x, 1), depth-1) || v.nearlyConsecutive(f.Arg(x, 2), depth-1)
	}
	return false
}

func (v *vectorizer) store(rest []ir.Value) {
	a := v.accessOf(rest[0])
	if v.shapes.Repeatable(a.inst) { // the last chance for the stores that follow, too
		for i := 0; i < len(rest) && v.f.Op(rest[i]) == ir.OpStoreAt && (i == 0 || a.Space != ir.SpacePrivate); i++ {
			v.assume(v.accessOf(rest[i]))
		}
	}
	v.prefetch(a)
	value := v.f.Arg(a.inst, 2)
	switch stride := a.byteStride(); {
	case a.shape.IsScalar() && a.Space == ir.SpacePrivate:
		v.noteAccess(a, Contiguous)
		for k := range v.Geometry.Vectors {
			at := v.diverted(a, k, frame.ScratchAt)
			v.on(at, mir.VStore, mir.NoResult, v.VBlend(v.mask[k], v.vector(value, k), v.loadVector(at)))
		}
	case a.shape.Kind == shape.Uniform && v.shape(value).Kind == shape.Uniform:
		v.noteAccess(a, Single)
		v.sized(a, v.diverted(a, 0, frame.ScratchAt), mir.Store, mir.NoResult, v.register(v.scalar(value, 0)))
	case a.shape.Kind == shape.Varying || a.Space == ir.SpacePrivate || stride <= 0 || stride > maxFolded:
		v.scatter(a)
	case stride > int64(a.Bytes()):
		v.storeFields(a, rest[1:])
	default:
		v.storeRun(a, value)
	}
}

// storeRun stores consecutive words.
func (v *vectorizer) storeRun(a access, value ir.Value) {
	values := v.eachVector(func(k int) mir.Value { return v.vector(value, k) })
	plain := func() []mir.Value {
		v.noteAccess(a, Contiguous)
		for k, x := range values {
			v.sized(a, v.locate(a, k), mir.VStore, mir.NoResult, x)
		}
		return nil
	}
	if a.Narrow != 0 {
		v.either(v.allLanes(a), plain, func() []mir.Value {
			v.scatter(a)
			return nil
		})
		return
	}
	masked := func() []mir.Value {
		v.noteAccess(a, Masked)
		for k, x := range values {
			v.on(v.locate(a, k), mir.VStoreMasked, mir.NoResult, v.lanes(a, k), x)
		}
		return nil
	}
	if tests, found := v.everywhere(nil, a.cond); found && v.isFull() {
		v.either(v.undecided(tests), plain, masked)
	} else {
		masked()
	}
}

func (v *vectorizer) scatter(a access) {
	v.eachLane(a, mir.LaneStore, mir.NoResult, func(k int) []mir.Value { return []mir.Value{v.vector(v.f.Arg(a.inst, 2), k)} })
}

func (v *vectorizer) eachLane(a access, action mir.LaneAction, class mir.Class, values func(k int) []mir.Value) []mir.Value {
	v.noteAccess(a, LaneByLane)
	return v.eachVector(func(k int) mir.Value {
		return v.inEachBuffer(a, k, func(a access, lanes mir.Value) [2]mir.Value {
			at, words := v.wordIndices(a, k)
			args := append([]mir.Value{at.Pointer, lanes, words}, values(k)...)
			full := action + mir.OnBytes*mir.LaneAction(a.Narrow)
			if args[1] == v.Ones {
				full |= mir.Unmasked
			}
			return [2]mir.Value{v.Emit(mir.Inst{Op: mir.EachLane, Class: class, Imm: at.Offset, Aux: int32(full)}, args...)}
		})[0]
	})
}
