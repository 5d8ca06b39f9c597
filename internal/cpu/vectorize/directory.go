package vectorize

// Reading the directory of package frame, and accesses to a buffer that an entry of it
// names. While a vector's lanes agree on the entry, such an access differs from any
// other only in its base. Otherwise it is made once for each entry that they name.

import (
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

// directoryWord has no effect, so it leaves every loop that its index does not depend on.
func (v *vectorizer) directoryWord(index mir.Value, add int32) mir.Value {
	index = v.Scalar(mir.And, v.Scalar(mir.Add, index, v.Const(add)), v.Floating(mir.Fixed, frame.DirectoryMaskAt))
	return v.Emit(mir.Inst{Op: mir.LoadFixed, Class: mir.Scalar}, v.advance(v.Floating(mir.FixedPointer, frame.DirectoryAt), index, 4))
}

// loadDirectory takes the loads that lowering makes: of integers, by word, and with no condition.
func (v *vectorizer) loadDirectory(a access) (h held) {
	if s := v.shapes.Of(a.inst); a.shape.IsScalar() {
		v.noteAccess(a, Single)
		for k := range v.count(s) {
			h.form, h.scalars[k].reg = inScalars, v.directoryWord(v.register(v.scalar(a.index, k)), int32(a.Offset/4))
		}
		return spread(h, s)
	}
	v.noteAccess(a, Gathered)
	mask := v.Broadcast(v.Floating(mir.Fixed, frame.DirectoryMaskAt))
	for k := range v.Geometry.Vectors {
		index := v.VAnd(v.vectorOp(ir.OpIAdd, v.vector(a.index, k), v.Splat(int32(a.Offset/4))), mask)
		h.form, h.vectors[k] = inVectors, v.Vector(mir.Gather, v.Floating(mir.FixedPointer, frame.DirectoryAt), v.Ones, index)
	}
	return h
}

// entryPointer follows the [frame.Distance] at some word of an entry.
func (v *vectorizer) entryPointer(entry mir.Value, word int32) mir.Value {
	far := v.advance(v.Floating(mir.Context, 0), v.directoryWord(entry, word), frame.FarBytes)
	return v.advance(far, v.directoryWord(entry, word+1), 1)
}

// bufferEdge returns the start or the end of the buffer that vector k accesses.
func (v *vectorizer) bufferEdge(a access, k int, end bool) mir.Value {
	word, bytes := int32(frame.EntryStart), int32(0)
	if end {
		word, bytes = frame.EntryEnd, 8
	}
	switch {
	case !a.Chosen:
		return v.Floating(mir.FixedPointer, v.layout.SpanAt(a.Buffer)+bytes)
	case a.agreed != 0:
		return v.entryPointer(a.agreed, word)
	case !v.shape(a.entry).IsScalar():
		panic("vectorize: the lanes of an access may be in different buffers")
	}
	return v.entryPointer(v.register(v.scalar(a.entry, k)), word)
}

// inEachBuffer calls emit for those lanes of vector k that are in one buffer, until all
// have had their turn. The one or two vectors that emit may give must be zero in the other lanes.
func (v *vectorizer) inEachBuffer(a access, k int, emit func(a access, lanes mir.Value) [2]mir.Value) [2]mir.Value {
	if !a.Chosen || v.shape(a.entry).IsScalar() {
		return emit(a, v.lanes(a, k))
	}
	entries, waiting, gathered := v.vector(a.entry, k), v.NewVar(mir.Vector), [2]ssa.Var{v.NewVar(mir.Vector), v.NewVar(mir.Vector)}
	v.Write(waiting, v.lanes(a, k))
	v.Write(gathered[0], v.Zero)
	v.Write(gathered[1], v.Zero)
	again := v.StartLoop()
	left := v.Read(waiting)
	bits := v.MaskBits(left)
	below := v.Scalar(mir.And, v.Scalar(mir.Sub, bits, v.Const(1)), v.Scalar(mir.Xor, bits, v.Const(-1)))
	lowest := v.Emit(mir.Inst{Op: mir.CountBits, Class: mir.Scalar}, below)
	entry := v.Vector(mir.Permute, entries, v.Broadcast(lowest))
	lanes := v.VAnd(left, v.vectorOp(ir.OpIEq, entries, entry))
	a.agreed = v.FirstLane(entry)
	results := emit(a, lanes)
	for i, result := range results {
		if result != 0 && v.Class(result) == mir.Vector {
			results[i] = v.VOr(v.Read(gathered[i]), result)
			v.Write(gathered[i], results[i])
		}
	}
	left, done := v.VAndNot(left, lanes), v.NewBlock()
	v.Write(waiting, left)
	v.Branch(v.IsSet(v.MaskBits(left)), again, done)
	v.EndLoop()
	v.Start(done)
	return results
}
