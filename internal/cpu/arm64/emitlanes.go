package arm64

// Gathers, scatters and atomics, which go one lane at a time.
//
// Other cores see plain accesses in any order here, unlike on x86. So each atomic
// that they may see acquires and releases, whatever the kernel asked for.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
)

// The registers of the lane in hand, besides addressReg and statusReg.
const (
	valueReg = firstReg
	oldReg   = secondReg
	newReg   = thirdReg // or the comparator
)

// laneWriter emits the action of a gather or an eachLane for one lane.
type laneWriter struct {
	*emitter
	action      mir.LaneAction
	locked      bool
	size        a64.Size
	load, store a64.Access
	shift       int // from an index to bytes
	extend      a64.Extend
	base        a64.Reg
	vectors     []mir.Value // the indices, values and comparators
	result      mir.Value   // or 0
	first, lane int         // the half's first lane in the vector, and the lane in the half
}

func (e *emitter) eachLane(v mir.Value, in mir.Inst, args []mir.Value) {
	action := laneWork(in.Aux).action()
	w := laneWriter{
		emitter: e, action: action.Plain(), locked: action&mir.Locked != 0,
		load: scalarLoads[action.Narrow()], store: scalarStores[action.Narrow()], shift: [...]int{2, 0, 1}[action.Narrow()],
		extend: a64.Unsigned, base: e.reg(args[0]), vectors: args[1:], first: laneWork(in.Aux).firstLane(),
	}
	if action&mir.OnPairs != 0 {
		w.size, w.load, w.store = a64.X, a64.LoadX, a64.StoreX
	}
	if in.Op == gather {
		w.extend = a64.Signed
	}
	if in.Imm != 0 {
		e.AddImm(a64.X, nearReg, w.base, in.Imm, nearReg)
		w.base, e.near = nearReg, near{}
	}
	off := args[len(args)-1]
	masked := e.f.Class(off) == mir.Scalar
	if in.Class == mir.Vector {
		w.result = v
		e.Splat(e.vreg(v), 0)
	}
	for w.lane = range halfLanes {
		skip := e.NewLabel()
		if masked {
			e.SkipIf(a64.IfSet(e.reg(off), w.first+w.lane), skip)
		}
		w.emit()
		e.Bind(skip)
	}
}

// highAt is the offset in the context of the lane's high word of a value (1) or a comparator (2).
func (w laneWriter) highAt(vector int) int32 {
	return frame.HighsAt + int32((vector-1)*mir.VectorBytes+4*(w.first+w.lane))
}

func (w laneWriter) fetch(to a64.Reg, vector int) {
	if w.Extract(a64.W, to, w.vreg(w.vectors[vector]), w.lane); w.size == a64.X {
		w.Access(a64.LoadW, uint8(statusReg), contextReg, w.highAt(vector))
		w.OpImm(a64.Lsl, a64.X, statusReg, statusReg, 32)
		w.Op(a64.Orr, a64.X, to, to, statusReg)
	}
}

func (w laneWriter) emit() {
	w.Extract(a64.W, addressReg, w.vreg(w.vectors[0]), w.lane)
	w.Op(a64.AddIndex(w.extend, w.shift), a64.X, addressReg, w.base, addressReg)
	if plain := !w.locked && w.load == a64.LoadW; plain && w.action == mir.LaneLoad && w.result != 0 {
		w.Structures(a64.StoreLane(1, w.lane).Load(), w.vreg(w.result), addressReg)
		return
	} else if plain && w.action == mir.LaneStore {
		w.Structures(a64.StoreLane(1, w.lane), w.vreg(w.vectors[1]), addressReg)
		return
	}
	if w.action != mir.LaneLoad {
		w.fetch(valueReg, 1)
	}
	if w.action == mir.LaneCompareExchange {
		if w.fetch(newReg, 2); w.load == a64.LoadHalf {
			w.OpImm(a64.And, a64.W, newReg, newReg, 0xffff)
		}
	}
	old := w.act()
	if w.result == 0 {
		return
	}
	if w.Insert(a64.W, w.vreg(w.result), w.lane, old); w.size == a64.X {
		w.OpImm(a64.Lsr, a64.X, old, old, 32)
		w.Access(a64.StoreW, uint8(old), contextReg, w.highAt(1))
	}
}

// oneStep gives the instruction of Armv8.1 for an action, if there is one.
var oneStep = [...]a64.Atomic{
	mir.LaneExchange: a64.AtomicSwap, mir.LaneAdd: a64.AtomicAdd, mir.LaneAnd: a64.AtomicClear, mir.LaneOr: a64.AtomicOr, mir.LaneXor: a64.AtomicXor,
	mir.LaneSMin: a64.AtomicSMin, mir.LaneSMax: a64.AtomicSMax, mir.LaneUMin: a64.AtomicUMin, mir.LaneUMax: a64.AtomicUMax, mir.LaneFAdd: 0,
}

// act returns the register that has the old value afterwards.
func (w laneWriter) act() a64.Reg {
	switch {
	case w.action == mir.LaneLoad:
		w.either(a64.LoadAcquire, w.load, oldReg)
	case w.action == mir.LaneStore:
		w.either(a64.StoreRelease, w.store, valueReg)
	case w.locked && w.lse && w.action == mir.LaneCompareExchange:
		w.Atomic(a64.CompareAndSwap, w.load.Bytes(), newReg, valueReg, addressReg)
		return newReg
	case w.locked && w.lse && oneStep[w.action] != 0:
		if w.action == mir.LaneAnd {
			w.Op(a64.Orn, w.size, valueReg, a64.Zero, valueReg)
		}
		w.Atomic(oneStep[w.action], w.load.Bytes(), valueReg, oldReg, addressReg)
	default:
		w.update()
	}
	return oldReg
}

// either emits an atomic access if other threads may touch the word, and otherwise a plain one.
func (w laneWriter) either(atomic a64.Atomic, plain a64.Access, reg a64.Reg) {
	if w.locked {
		w.Atomic(atomic, plain.Bytes(), statusReg, reg, addressReg)
	} else {
		w.Access(plain, uint8(reg), addressReg, 0)
	}
}

var combining = [...]a64.Op{mir.LaneAdd: a64.Add, mir.LaneAnd: a64.And, mir.LaneOr: a64.Orr, mir.LaneXor: a64.Eor}

// keepsOld is the condition on the old word and the value under which a minimum or maximum changes nothing.
var keepsOld = [...]a64.Cond{
	mir.LaneSMin: a64.LessEqual, mir.LaneSMax: a64.GreaterEqual, mir.LaneUMin: a64.LowerSame, mir.LaneUMax: a64.HigherSame,
}

// update loads, computes and stores. Nothing between may touch memory, or an exclusive store might always fail.
func (w laneWriter) update() {
	retry, done, stored := w.NewLabel(), w.NewLabel(), newReg
	w.Bind(retry)
	w.either(a64.LoadExclusive, w.load, oldReg)
	switch w.action {
	case mir.LaneCompareExchange:
		w.Op(a64.Subs, w.size, a64.Zero, oldReg, newReg)
		w.SkipIf(a64.If(a64.NotEqual), done)
		fallthrough
	case mir.LaneExchange:
		stored = valueReg
	case mir.LaneAdd, mir.LaneAnd, mir.LaneOr, mir.LaneXor:
		w.Op(combining[w.action], w.size, newReg, oldReg, valueReg)
	case mir.LaneFAdd:
		w.addFloats()
	default:
		w.Op(a64.Subs, w.size, a64.Zero, oldReg, valueReg)
		w.Op(a64.Select(keepsOld[w.action]), w.size, newReg, oldReg, valueReg)
	}
	if w.either(a64.StoreExclusive, w.store, stored); w.locked {
		w.SkipIf(a64.IfZero(a64.W, statusReg).Not(), retry)
	}
	w.Bind(done)
}

func (w laneWriter) addFloats() {
	add := a64.Faddp
	if w.size == a64.X {
		add = add.Double()
	}
	w.Insert(w.size, spareVec, 0, oldReg)
	w.Insert(w.size, spareVec, 1, valueReg)
	w.Binary(add, spareVec, spareVec, spareVec)
	w.Extract(w.size, newReg, spareVec, 0)
}
