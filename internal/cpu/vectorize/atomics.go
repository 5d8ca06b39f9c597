package vectorize

// Atomics go one lane at a time, in order. Outside buffers they need no lock,
// because a workgroup stays on one thread.

import (
	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

var laneActions = [...]mir.LaneAction{
	ir.OpAtomicStore: mir.LaneStore, ir.OpAtomicExchange: mir.LaneExchange, ir.OpAtomicCompareExchange: mir.LaneCompareExchange,
	ir.OpAtomicAdd: mir.LaneAdd, ir.OpAtomicSub: mir.LaneAdd, ir.OpAtomicAnd: mir.LaneAnd, ir.OpAtomicOr: mir.LaneOr, ir.OpAtomicXor: mir.LaneXor,
	ir.OpAtomicSMin: mir.LaneSMin, ir.OpAtomicSMax: mir.LaneSMax, ir.OpAtomicUMin: mir.LaneUMin, ir.OpAtomicUMax: mir.LaneUMax,
	ir.OpAtomicLoad: mir.LaneLoad, ir.OpFAdd: mir.LaneFAdd,
}

// identities gives the value that changes nothing, for each op by which atomics combine.
var identities = [...]int32{ir.OpSMin: 1<<31 - 1, ir.OpSMax: -1 << 31, ir.OpUMin: -1, ir.OpAnd: -1, ir.OpXor: 0}

func (v *vectorizer) atomic(x ir.Value) {
	a := v.accessOf(x)
	if v.shapes.Repeatable(x) {
		v.assume(a)
	}
	if a.Atomic == ir.OpAtomicLoad && !a.Wide {
		v.defineVectors(x, v.gather(a))
		return
	}
	action, class := laneActions[a.Atomic], mir.NoResult
	if a.Space == ir.SpaceBuffer {
		action |= mir.Locked
	}
	if v.used[x] {
		class = mir.Vector
	}
	if a.Wide {
		v.atomicOnPairs(a, action, class)
		return
	}
	values := func(k int) (values []mir.Value) {
		for _, operand := range a.values {
			values = append(values, v.vector(operand, k))
		}
		if a.Atomic == ir.OpAtomicSub {
			values[0] = v.vectorOp(ir.OpISub, v.Zero, values[0])
		}
		return values
	}
	if a.shape.Kind == shape.Uniform && a.Atomic.Info().Combine != 0 && a.Space != ir.SpacePrivate {
		v.defineVectors(x, v.atomicOnOneWord(a, action, class, values))
	} else {
		v.defineVectors(x, v.eachLane(a, action, class, values))
	}
}

// atomicOnPairs passes the high words through the context, so that four registers are enough.
func (v *vectorizer) atomicOnPairs(a access, action mir.LaneAction, class mir.Class) {
	v.noteAccess(a, LaneByLane)
	var lows, highs parts
	words := a.values
	passed := func(i int) Location {
		return Location{v.Floating(mir.Context, 0), frame.HighsAt + int32(i)*mir.VectorBytes}
	}
	for k := range v.Geometry.Vectors {
		results := v.inEachBuffer(a, k, func(a access, lanes mir.Value) [2]mir.Value {
			at, indices := v.wordIndices(a, k)
			args := []mir.Value{at.Pointer, lanes, indices}
			for i := range len(words) / 2 {
				low, high := v.vector(words[2*i], k), v.vector(words[2*i+1], k)
				if a.Atomic == ir.OpAtomicSub { // the negation carries only from a low word of zero
					low, high = v.vectorOp(ir.OpISub, v.Zero, low), v.vectorOp(ir.OpISub, v.VNot(high), v.vectorOp(ir.OpIEq, low, v.Zero))
				}
				v.on(passed(i), mir.VStore, mir.NoResult, high)
				args = append(args, low)
			}
			low := v.Emit(mir.Inst{Op: mir.EachLane, Class: class, Imm: at.Offset, Aux: int32(action | mir.OnPairs)}, args...)
			return [2]mir.Value{low, v.VAnd(v.loadVector(passed(0)), lanes)}
		})
		lows[k], highs[k] = results[0], results[1]
	}
	v.highs[a.inst] = highs[:]
	v.defineVectors(a.inst, lows[:])
}

// atomicOnOneWord combines the lanes first, and makes one access for the chunk.
func (v *vectorizer) atomicOnOneWord(a access, action mir.LaneAction, class mir.Class, values func(k int) []mir.Value) []mir.Value {
	v.noteAccess(a, Combined)
	op := a.Atomic.Info().Combine
	if op == ir.OpISub {
		op = ir.OpIAdd
	}
	identity := v.Splat(identities[op])
	// up moves each lane n places up, and fills those below from another vector.
	up := func(x mir.Value, n int32, below mir.Value) mir.Value {
		return v.VBlend(v.vectorOp(ir.OpSLt, v.Ramp(0, 1), v.Splat(n)), below, v.Vector(mir.Permute, x, v.Ramp(-n, 1)))
	}
	scan := func(x mir.Value) mir.Value {
		for n := int32(1); n < mir.Lanes; n *= 2 {
			x = v.vectorOp(op, x, up(x, n, identity))
		}
		return x
	}
	lastLane := func(x mir.Value) mir.Value { return v.Vector(mir.Permute, x, v.Splat(mir.Lanes-1)) }

	var lanes, before parts // before is what the lower lanes come to
	total := identity
	for k := range v.Geometry.Vectors {
		lanes[k] = v.lanes(a, k)
		if x := v.VBlend(lanes[k], values(k)[0], identity); class == mir.NoResult {
			total = v.vectorOp(op, total, x)
		} else {
			through := v.vectorOp(op, total, scan(x))
			before[k], total = up(through, 1, total), lastLane(through)
		}
	}
	if class == mir.NoResult {
		total = lastLane(scan(total))
	}
	at, index := v.wordIndices(a, 0)
	first := v.VAnd(v.Broadcast(v.Test(v.anyOf(lanes))), v.VConst(mir.Words{-1}))
	old := v.Emit(mir.Inst{Op: mir.EachLane, Class: class, Imm: at.Offset, Aux: int32(action)}, at.Pointer, first, index, total)
	if class == mir.NoResult {
		return nil
	}
	old = v.Vector(mir.Permute, old, v.Zero)
	return v.eachVector(func(k int) mir.Value { return v.VAnd(v.vectorOp(op, old, before[k]), lanes[k]) })
}
