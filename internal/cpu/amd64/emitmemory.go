package amd64

// The instructions that touch memory.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
)

func (e *emitter) access(v mir.Value, in mir.Inst, args []mir.Value) {
	at := x86.At(e.reg(args[0]), in.Imm)
	switch in.Op {
	case mir.Load, mir.LoadFixed:
		e.Op(x86.Mov, x86.S32, e.operand(v), at)
	case mir.Store:
		e.with(x86.Mov, x86.S32, at, args[1])
	case mir.VLoad:
		e.Vec2(x86.Vmovups, x86.S256, e.reg(v), at)
	case mir.VLoadOne:
		e.Vec2(x86.Vbroadcastss, x86.S256, e.reg(v), at)
	case mir.VLoadMasked:
		e.Vec(x86.Vmaskmovps, x86.S256, e.reg(v), e.reg(args[1]), at)
	case mir.VStore:
		e.VecStore(x86.Vmovups, x86.S256, at, e.reg(args[1]))
	case mir.VStoreMasked:
		e.storeMasked(at, e.reg(args[1]), e.reg(args[2]))
	case mir.Gather:
		e.gather(e.reg(v), at.Mem, args[1], e.reg(args[2]), in.Aux != 0)
	case mir.EachLane:
		e.eachLane(v, at.Mem, args[1], args[2:])
	case mir.Clear:
		e.clear(at.Mem.Base, in.Imm, in.Aux)
	case loadRows:
		e.Vec2(x86.Vmovups, x86.S128, e.reg(v), at)
		e.VecImm(x86.Vinsertf128, x86.S256, e.reg(v), e.reg(v), x86.At(at.Mem.Base, in.Imm+in.Aux), 1)
	case storePiece:
		e.storePiece(at, e.reg(args[1]), piece(in.Aux))
	default:
		panic("amd64: cannot encode " + e.f.Describe(v))
	}
}

func (e *emitter) storePiece(at x86.Operand, from x86.Reg, p piece) {
	switch p {
	case firstWord:
		e.VecStore(x86.Vmovss, x86.S128, at, from)
	case lowPair:
		e.VecStore(x86.Vmovq, x86.S128, at, from)
	case lowHalf:
		e.VecStore(x86.Vmovups, x86.S128, at, from)
	case highHalf:
		e.VecExtract(x86.Vextractf128, x86.S256, at, from, 1)
	default:
		e.VecExtract(x86.Vpextrd, x86.S128, at, from, uint8(p-firstWord))
	}
}

// storeMasked avoids the masked store, which is microcoded on AMD, when all lanes are on or none is.
func (e *emitter) storeMasked(at x86.Operand, mask, value x86.Reg) {
	e.Vec2(x86.Vmovmskps, x86.S256, x86.RAX, x86.R(mask))
	e.OpImm(x86.Cmp, x86.S32, rax, allLanes)
	e.unless(x86.NotEqual, func() { e.VecStore(x86.Vmovups, x86.S256, at, value) }, func(back x86.Label) {
		e.Op(x86.Test, x86.S32, rax, rax)
		e.Jcc(x86.Equal, back)
		e.MaskStore(x86.Vmaskmovps, x86.S256, at.Mem, mask, value)
		e.Jmp(back)
	})
}

func (e *emitter) gather(dst x86.Reg, at x86.Mem, mask mir.Value, indices x86.Reg, likelyConsecutive bool) {
	at.Scale = 4
	general := func() {
		e.moveVector(x86.R(spareVec), mask)
		e.zero(dst)
		at.Index = indices
		e.Gather(x86.Vgatherdps, x86.S256, dst, at, spareVec)
	}
	if !likelyConsecutive {
		general()
		return
	}
	e.Vec2(x86.Vpbroadcastd, x86.S256, dst, x86.R(indices))
	e.Vec(x86.Vpaddd, x86.S256, dst, dst, e.laneNumbers())
	e.Vec(x86.Vpcmpeqd, x86.S256, dst, dst, x86.R(indices))
	e.Vec2(x86.Vmovmskps, x86.S256, x86.RAX, x86.R(dst))
	e.OpImm(x86.Cmp, x86.S32, rax, allLanes)
	e.unless(x86.NotEqual, func() {
		e.VecStore(x86.Vmovd, x86.S128, rax, indices)
		e.Op(x86.Movsxd, x86.S64, rax, rax)
		at.Index = x86.RAX
		e.Vec(x86.Vmaskmovps, x86.S256, dst, e.inVector(mask), x86.M(at))
	}, func(back x86.Label) {
		general()
		e.Jmp(back)
	})
}

func (e *emitter) laneNumbers() x86.Operand {
	numbers := mir.Words{0, 1, 2, 3, 4, 5, 6, 7}
	at := slices.Index(e.constants, numbers)
	if at < 0 {
		at, e.constants = len(e.constants), append(e.constants, numbers)
	}
	return e.inPool(int32(at))
}

func (e *emitter) clear(base x86.Reg, offset, bytes int32) {
	const step = 8 * mir.VectorBytes
	stores := func(at x86.Mem, bytes int32) {
		for end := at.Disp + bytes; at.Disp < end; at.Disp += mir.VectorBytes {
			e.VecStore(x86.Vmovups, x86.S256, x86.M(at), spareVec)
		}
	}
	e.zero(spareVec)
	looped := bytes / step * step
	if looped > 0 {
		again := e.NewLabel()
		e.OpImm(x86.Mov, x86.S64, rax, -looped)
		e.Bind(again)
		stores(x86.Mem{Base: base, Index: x86.RAX, Disp: offset + looped}, step)
		e.OpImm(x86.Add, x86.S64, rax, step)
		e.Jcc(x86.NotEqual, again)
	}
	stores(x86.Mem{Base: base, Disp: offset + looped}, bytes-looped)
}

// The scratch vectors of an EachLane. The first three are its arguments.
const (
	laneIndices = iota
	laneValues
	laneComparators
	laneResults
	laneSaved
)

// eachLane goes through memory, because AVX2 has no scatter and no way to read a lane by number.
func (e *emitter) eachLane(v mir.Value, at x86.Mem, mask mir.Value, vectors []mir.Value) {
	in := e.f.Inst(v)
	for i, x := range vectors {
		e.VecStore(x86.Vmovups, x86.S256, x86.M(scratch(int32(i), 0)), e.reg(x))
	}
	at.Index, at.Scale = x86.RDX, 4
	lane := laneWriter{e, at, mir.LaneAction(in.Aux) &^ mir.Locked, mir.LaneAction(in.Aux)&mir.Locked != 0, in.Class == mir.Vector}
	if word, known := e.constantOf(mask); known && word == -1 {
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
	locked, result bool
}

var inPlace = [...]x86.Op{mir.LaneAdd: x86.Add, mir.LaneAnd: x86.And, mir.LaneOr: x86.Or, mir.LaneXor: x86.Xor, mir.LaneUMax: 0}

// keepsOld is the condition on the old word and the value under which a minimum or maximum changes nothing.
var keepsOld = [...]x86.Cond{
	mir.LaneSMin: x86.LessEqual, mir.LaneSMax: x86.GreaterEqual, mir.LaneUMin: x86.BelowEqual, mir.LaneUMax: x86.AboveEqual,
}

func (w laneWriter) update(op x86.Op, src x86.Reg) {
	if w.locked {
		w.Locked(op, x86.S32, w.at, src)
	} else {
		w.Op(op, x86.S32, x86.M(w.at), x86.R(src))
	}
}

// emit keeps RCX. The argument gives the lane's word of a scratch vector.
func (w laneWriter) emit(word func(vector int32) x86.Operand) {
	w.Op(x86.Mov, x86.S32, rdx, word(laneIndices))
	w.Op(x86.Mov, x86.S32, rax, word(laneValues))
	switch {
	case w.action == mir.LaneStore:
		w.Op(x86.Mov, x86.S32, x86.M(w.at), rax)
	case w.action == mir.LaneExchange && w.locked:
		w.Op(x86.Xchg, x86.S32, x86.M(w.at), rax)
	case inPlace[w.action] != 0 && !w.result:
		w.update(inPlace[w.action], x86.RAX)
	case w.action == mir.LaneAdd:
		w.update(x86.Xadd, x86.RAX)
	default:
		saved := x86.M(scratch(laneSaved, 1))
		w.Op(x86.Mov, x86.S32, saved, rcx)
		w.compareAndSwap(word)
		w.Op(x86.Mov, x86.S32, rcx, saved)
	}
	if w.result {
		w.Op(x86.Mov, x86.S32, word(laneResults), rax)
	}
}

// compareAndSwap leaves the old word in RAX.
func (w laneWriter) compareAndSwap(word func(vector int32) x86.Operand) {
	if w.action == mir.LaneCompareExchange {
		w.Op(x86.Mov, x86.S32, rcx, rax)
		w.Op(x86.Mov, x86.S32, rax, word(laneComparators))
		w.update(x86.Cmpxchg, x86.RCX)
		return
	}
	retry, done := w.NewLabel(), w.NewLabel()
	w.Op(x86.Mov, x86.S32, rax, x86.M(w.at))
	w.Bind(retry)
	w.Op(x86.Mov, x86.S32, rcx, word(laneValues))
	if op := inPlace[w.action]; op != 0 {
		w.Op(op, x86.S32, rcx, rax)
	} else if w.action != mir.LaneExchange {
		w.Op(x86.Cmp, x86.S32, rax, rcx)
		w.Jcc(keepsOld[w.action], done)
	}
	w.update(x86.Cmpxchg, x86.RCX)
	w.Jcc(x86.NotEqual, retry)
	w.Bind(done)
}
