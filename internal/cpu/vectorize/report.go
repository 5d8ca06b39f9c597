package vectorize

// What a chunk hands to the runtime through its context: checks that failed,
// appended records, and the values of reductions.

import (
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

func (v *vectorizer) inContext(offset int32) Location {
	return Location{v.Floating(mir.Context, 0), offset}
}

// check costs a scalar test where it can. Code that guesses leaves the report to the code that does not.
func (v *vectorizer) check(x ir.Value) {
	cond := v.f.Arg(x, 0)
	failed := func() (lanes parts) {
		for k := range v.Geometry.Vectors {
			lanes[k] = v.VAndNot(v.mask[k], v.vector(cond, k))
		}
		return lanes
	}
	tests, found := v.everywhere(nil, cond)
	if tests = v.undecided(tests); !found || len(tests) > 0 && !v.isFull() && !v.holdsInIdleLanes(cond) {
		tests = v.undecided([]mir.Comparison{v.anyOf(failed()).Not()})
	}
	if v.shapes.Repeatable(x) {
		for _, test := range tests {
			v.Guard(test)
		}
		return
	}
	v.either(tests, func() []mir.Value { return nil }, func() []mir.Value {
		lanes, at := failed(), v.inContext(frame.ReportVectorsAt)
		for k := range v.Geometry.Vectors {
			for _, vector := range [...]mir.Value{lanes[k], v.vector(v.f.Arg(x, 1), k), v.vector(v.f.Arg(x, 2), k)} {
				v.on(at, mir.VStore, mir.NoResult, vector)
				at.Offset += mir.VectorBytes
			}
		}
		if v.layout.Cooperates {
			v.on(v.inContext(frame.ReportFirstAt), mir.Store, mir.NoResult, v.register(v.localID(frame.LocalIndex, 0, affine{})))
		}
		some := v.anyOf(lanes)
		v.on(v.inContext(frame.ReportSiteAt), mir.Store, mir.NoResult, v.Choose(some, v.Const(int32(x)), v.Const(0)))
		v.PauseIf(some)
		return nil
	})
}

// holdsInIdleLanes reports whether a check is likely to hold in the lanes that are off, too.
func (v *vectorizer) holdsInIdleLanes(cond ir.Value) bool {
	if _, compares := conditions[v.f.Op(cond)]; !compares && v.f.Op(cond) != ir.OpAnd {
		return true // overflow is far away
	}
	return v.shape(cond).Kind == shape.Uniform || slices.ContainsFunc(v.f.Args(cond), func(a ir.Value) bool { return v.shape(a).Sweeps })
}

var accumulatingOps = [...]ir.Op{
	collect.IntSum: ir.OpIAdd, collect.SMin: ir.OpSMin, collect.SMax: ir.OpSMax, collect.UMin: ir.OpUMin, collect.UMax: ir.OpUMax,
}

// emitRecord adds the lanes that are on to a stream.
func (v *vectorizer) emitRecord(x ir.Value) {
	index := int(v.f.Imm(x))
	stream, state := v.layout.Streams[index], v.inContext(v.layout.Staged[index])
	if stream.Accumulates() {
		reduction, _ := stream.Accumulator()
		identity := v.Splat(int32(reduction.Identity()))
		joined := v.VBlend(v.mask[0], v.vector(v.f.Arg(x, 0), 0), identity)
		for k := 1; k < v.Geometry.Vectors; k++ {
			joined = v.vectorOp(accumulatingOps[reduction], joined, v.VBlend(v.mask[k], v.vector(v.f.Arg(x, 0), k), identity))
		}
		v.on(state, mir.VStore, mir.NoResult, v.vectorOp(accumulatingOps[reduction], v.loadVector(state), joined))
		return
	}
	count := v.on(state, mir.Load, mir.Scalar)
	for k := range v.Geometry.Vectors {
		bits, next := v.MaskBits(v.mask[k]), v.advance(state.Pointer, count, 4)
		for column, word := range v.f.Args(x) {
			packed := v.vector(word, k)
			if v.mask[k] != v.Ones {
				packed = v.Vector(mir.Compress, bits, packed)
			}
			v.on(Location{next, v.layout.ColumnAt(index, column)}, mir.VStore, mir.NoResult, packed)
		}
		count = v.Scalar(mir.Add, count, v.Emit(mir.Inst{Op: mir.CountBits, Class: mir.Scalar}, bits))
	}
	v.on(state, mir.Store, mir.NoResult, count)
	v.PauseIf(mir.Comparison{Cond: mir.UGe, A: count, B: v.Const(frame.StagedRecords)})
}
