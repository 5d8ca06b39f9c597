package amd64

// Scatters, atomics and narrow gathers, which go one lane at a time.

import (
	"cmp"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
)

// The scratch vectors of an EachLane. The first three are its arguments.
const (
	laneIndices = iota
	laneValues
	laneComparators
	laneResults
	laneSaved

	laneHighs = (frame.HighsAt - frame.ScratchAt) / mir.VectorBytes // of the values, then of the comparators
)

// eachLane goes through memory, because AVX2 has no scatter and no way to read a lane by number.
func (e *emitter) eachLane(v mir.Value, at x86.Mem, mask mir.Value, vectors []mir.Value) {
	in := e.f.Inst(v)
	action := mir.LaneAction(in.Aux)
	at.Index, at.Scale = x86.RDX, uint8(cmp.Or(action.Narrow(), 4))
	lane := laneWriter{e, at, action.Plain(), action.Narrow(), action&mir.Locked != 0, in.Class != mir.NoResult, x86.S32}
	if action&mir.OnPairs != 0 {
		lane.size = x86.S64
	}
	unmasked := action&mir.Unmasked != 0
	if unmasked && !lane.result && lane.size == x86.S32 && (lane.action == mir.LaneStore || inPlace[lane.action] != 0) {
		lane.fromRegisters(vectors[laneIndices], vectors[laneValues])
		return
	}
	for i, x := range vectors {
		e.VecStore(x86.Vmovups, x86.S256, x86.M(scratch(int32(i), 0)), e.reg(x))
	}
	if lane.action == mir.LaneLoad && lane.narrow != 0 {
		lane.gatherNarrow(e.reg(v), mask, e.reg(vectors[laneIndices]), unmasked)
		return
	}
	if unmasked {
		for i := range int32(mir.Lanes) {
			lane.emit(func(vector int32) x86.Operand { return x86.M(scratch(vector, i)) })
		}
	} else {
		e.eachSetLane(lane, mask)
	}
	if lane.result {
		e.Vec2(x86.Vmovups, x86.S256, e.reg(v), x86.M(scratch(laneResults, 0)))
	}
}

// gatherNarrow inserts the bytes or halves straight into a register, since a vector load would wait for
// stores of single words. Lanes that are off repeat the load of one that is on.
func (w laneWriter) gatherNarrow(dst x86.Reg, mask mir.Value, indices x86.Reg, unmasked bool) {
	done, stored, kept := w.NewLabel(), scratch(laneIndices, 0), x86.M(scratch(laneValues, 0))
	if !unmasked {
		on, first := w.inVector(mask), stored
		first.Index, first.Scale = x86.RCX, 4
		w.VecStore(x86.Vmovups, x86.S256, kept, on)
		w.Vec2(x86.Vmovmskps, x86.S256, x86.RCX, x86.R(on))
		w.OpImm(x86.Cmp, x86.S32, rcx, allLanes)
		w.writer.Unless(x86.NotEqual, func() {}, func(x86.Label) {
			w.Op(x86.Test, x86.S32, rcx, rcx)
			w.Jcc(x86.Equal, done)
			w.Op(x86.Tzcnt, x86.S32, rcx, rcx)
			w.Vec2(x86.Vpbroadcastd, x86.S256, spareVec, x86.M(first))
			w.Vec(x86.Vpxor, x86.S256, dst, indices, x86.R(spareVec))
			w.Vec(x86.Vpand, x86.S256, dst, dst, kept)
			w.Vec(x86.Vpxor, x86.S256, dst, dst, x86.R(spareVec))
			w.VecStore(x86.Vmovups, x86.S256, x86.M(stored), dst)
		})
	}
	w.zero(spareVec)
	for i := range int32(mir.Lanes) {
		w.Op(x86.Mov, x86.S32, rdx, x86.M(scratch(laneIndices, i)))
		w.VecImm(narrowInserts[w.narrow], x86.S128, spareVec, spareVec, x86.M(w.at), uint8(i))
	}
	w.Vec2(vectorLoads[w.narrow], x86.S256, dst, x86.R(spareVec))
	if w.Bind(done); !unmasked {
		w.Vec(x86.Vpand, x86.S256, dst, dst, kept)
	}
}

var narrowInserts = [...]x86.Op{1: x86.Vpinsrb, 2: x86.Vpinsrw}

// eachSetLane keeps the lanes to go in RCX, and borrows the budget's register for the lane in hand.
func (e *emitter) eachSetLane(lane laneWriter, mask mir.Value) {
	again, done, saved := e.NewLabel(), e.NewLabel(), x86.M(scratch(laneSaved, 0))
	e.Vec2(x86.Vmovmskps, x86.S256, x86.RCX, x86.R(e.inVector(mask)))
	if lane.result {
		e.zero(spareVec)
		e.VecStore(x86.Vmovups, x86.S256, x86.M(scratch(laneResults, 0)), spareVec)
	}
	e.Op(x86.Test, x86.S32, rcx, rcx)
	e.Jcc(x86.Equal, done)
	e.Op(x86.Mov, x86.S32, saved, x86.R(budgetReg))
	e.Bind(again)
	e.Op(x86.Tzcnt, x86.S32, x86.R(budgetReg), rcx)
	lane.emit(func(vector int32) x86.Operand {
		word := scratch(vector, 0)
		word.Index, word.Scale = budgetReg, 4
		return x86.M(word)
	})
	e.Op(x86.Blsr, x86.S32, rcx, rcx)
	e.Jcc(x86.NotEqual, again)
	e.Op(x86.Mov, x86.S32, x86.R(budgetReg), saved)
	e.Bind(done)
}

// laneWriter emits the action of an EachLane for one lane.
type laneWriter struct {
	*emitter
	at             x86.Mem // indexed by RDX
	action         mir.LaneAction
	narrow         int32
	locked, result bool
	size           x86.Size
}

var inPlace = [...]x86.Op{mir.LaneAdd: x86.Add, mir.LaneAnd: x86.And, mir.LaneOr: x86.Or, mir.LaneXor: x86.Xor, mir.LaneFAdd: 0}

// keepsOld is the condition on the old word and the value under which a minimum or maximum changes nothing.
var keepsOld = [...]x86.Cond{
	mir.LaneSMin: x86.LessEqual, mir.LaneSMax: x86.GreaterEqual, mir.LaneUMin: x86.BelowEqual, mir.LaneUMax: x86.AboveEqual,
}

func (w laneWriter) update(op x86.Op, src x86.Reg) {
	switch {
	case w.narrow != 0:
		w.LockedCmpxchg16(w.at, src)
	case w.locked:
		w.Locked(op, w.size, w.at, src)
	default:
		w.Op(op, w.size, x86.M(w.at), x86.R(src))
	}
}

// fromRegisters does an action that has no result in every lane. It takes the indices
// straight from their vector, since a load would wait for the stores before it.
func (w laneWriter) fromRegisters(indices, values mir.Value) {
	value, constant := w.constantOf(values)
	if constant {
		w.MovImm(x86.RAX, uint64(uint32(value)))
	} else {
		w.VecStore(x86.Vmovups, x86.S256, x86.M(scratch(laneValues, 0)), w.reg(values))
	}
	from := w.reg(indices)
	for i := range int32(mir.Lanes) {
		switch {
		case i%2 == 1:
			w.OpImm(x86.Shr, x86.S64, rcx, 32)
		case i == 4:
			w.VecExtract(x86.Vextractf128, x86.S256, x86.R(spareVec), from, 1)
			from = spareVec
			fallthrough
		case i == 0:
			w.VecStore(x86.Vmovq, x86.S128, rcx, from)
		default:
			w.Vec(x86.Vunpckhpd, x86.S128, spareVec, from, x86.R(from))
			w.VecStore(x86.Vmovq, x86.S128, rcx, spareVec)
		}
		if w.Op(x86.Mov, x86.S32, rdx, rcx); !constant {
			w.Op(x86.Mov, x86.S32, rax, x86.M(scratch(laneValues, i)))
		}
		if w.action == mir.LaneStore {
			w.storeScalar(x86.M(w.at), x86.RAX, w.narrow)
		} else {
			w.update(inPlace[w.action], x86.RAX)
		}
	}
}

// laneWord gives the word of the lane in hand in a scratch vector.
type laneWord func(vector int32) x86.Operand

// operand returns where the lane's value or comparator is. It puts a pair together, by way of RAX and RDX.
func (w laneWriter) operand(word laneWord, vector int32) x86.Operand {
	if w.size == x86.S32 {
		return word(vector)
	}
	joined := x86.M(scratch(laneSaved, 2*vector))
	w.Op(x86.Mov, x86.S32, rax, word(vector))
	w.Op(x86.Mov, x86.S32, rdx, word(laneHighs+vector-laneValues))
	w.OpImm(x86.Shl, x86.S64, rdx, 32)
	w.Op(x86.Or, x86.S64, rax, rdx)
	w.Op(x86.Mov, x86.S64, joined, rax)
	return joined
}

// emit keeps RCX.
func (w laneWriter) emit(word laneWord) {
	var value, comparator x86.Operand
	if w.action == mir.LaneCompareExchange {
		comparator = w.operand(word, laneComparators)
	}
	if w.action != mir.LaneLoad {
		value = w.operand(word, laneValues)
		w.Op(x86.Mov, w.size, rax, value)
	}
	w.Op(x86.Mov, x86.S32, rdx, word(laneIndices))
	switch {
	case w.action == mir.LaneLoad:
		w.Op(x86.Mov, w.size, rax, x86.M(w.at))
	case w.action == mir.LaneStore && w.narrow != 0:
		w.storeScalar(x86.M(w.at), x86.RAX, w.narrow)
	case w.action == mir.LaneStore:
		w.Op(x86.Mov, w.size, x86.M(w.at), rax)
	case w.action == mir.LaneExchange && w.locked:
		w.Op(x86.Xchg, w.size, x86.M(w.at), rax)
	case inPlace[w.action] != 0 && !w.result:
		w.update(inPlace[w.action], x86.RAX)
	case w.action == mir.LaneAdd:
		w.update(x86.Xadd, x86.RAX)
	default:
		saved := x86.M(scratch(laneSaved, 1))
		w.Op(x86.Mov, x86.S32, saved, rcx)
		w.compareAndSwap(value, comparator)
		w.Op(x86.Mov, x86.S32, rcx, saved)
	}
	if !w.result {
		return
	}
	if w.Op(x86.Mov, x86.S32, word(laneResults), rax); w.size == x86.S64 {
		w.OpImm(x86.Shr, x86.S64, rax, 32)
		w.Op(x86.Mov, x86.S32, word(laneHighs), rax)
	}
}

// compareAndSwap finds the value in RAX too, and leaves the old word there.
func (w laneWriter) compareAndSwap(value, comparator x86.Operand) {
	if w.action == mir.LaneCompareExchange {
		w.Op(x86.Mov, w.size, rcx, rax)
		w.Op(x86.Mov, w.size, rax, comparator)
		w.update(x86.Cmpxchg, x86.RCX)
		return
	}
	retry, done := w.NewLabel(), w.NewLabel()
	w.Op(x86.Mov, w.size, rax, x86.M(w.at))
	w.Bind(retry)
	w.Op(x86.Mov, w.size, rcx, value)
	switch op := inPlace[w.action]; {
	case op != 0:
		w.Op(op, w.size, rcx, rax)
	case w.action == mir.LaneFAdd:
		w.addFloats()
	case w.action != mir.LaneExchange:
		w.Op(x86.Cmp, w.size, rax, rcx)
		w.Jcc(keepsOld[w.action], done)
	}
	w.update(x86.Cmpxchg, x86.RCX)
	w.Jcc(x86.NotEqual, retry)
	w.Bind(done)
}

// addFloats adds RAX to RCX, within the one spare vector.
func (w laneWriter) addFloats() {
	move, add, addend := x86.Vmovd, x86.Vaddss, x86.M(scratch(laneSaved, 6))
	if w.size == x86.S64 {
		move, add = x86.Vmovq, x86.Vaddsd
	}
	w.Op(x86.Mov, w.size, addend, rcx)
	w.Vec2(move, x86.S128, spareVec, rax)
	w.Vec(add, x86.S128, spareVec, spareVec, addend)
	w.VecStore(move, x86.S128, rcx, spareVec)
}
