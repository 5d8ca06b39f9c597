package arm64

// The vector instructions, and the few scalar ones that go with them.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// vreg returns the register of a vector that is in one.
func (e *emitter) vreg(v mir.Value) a64.VReg { return a64.VReg(e.f.Places[v].Reg) }

func (e *emitter) isIn(v mir.Value, reg a64.VReg) bool {
	return e.f.Places[v].Where == regalloc.InReg && e.vreg(v) == reg
}

// inVector returns a register that holds v, loading it into spare if it must.
func (e *emitter) inVector(v mir.Value, spare a64.VReg) a64.VReg {
	switch place := e.f.Places[v]; place.Where {
	case regalloc.InReg:
		return e.vreg(v)
	case regalloc.InSlot:
		e.loadOrStoreVector(a64.LoadQ, spare, slotsReg, place.Offset)
	default:
		if word, same := e.f.SplatOf(v); !same || !e.Splat(spare, word) {
			e.loadOrStoreVector(a64.LoadQ, spare, poolReg, e.constant(v))
		}
	}
	return spare
}

func (e *emitter) copyVector(dst a64.VReg, from mir.Value) { e.MoveVector(dst, e.inVector(from, dst)) }

func (e *emitter) moveVector(v, from mir.Value) {
	switch place := e.f.Places[v]; {
	case place == e.f.Places[from]:
	case place.Where == regalloc.InSlot:
		e.loadOrStoreVector(a64.StoreQ, e.inVector(from, spareVec), slotsReg, place.Offset)
	default:
		e.copyVector(e.vreg(v), from)
	}
}

func (e *emitter) vector(v mir.Value, in mir.Inst, args []mir.Value) {
	switch dst := e.vreg(v); in.Op {
	case unary:
		e.Unary(a64.Unary(in.Aux), dst, e.vreg(args[0]))
	case binary, commutative:
		e.Binary(a64.Binary(in.Aux), dst, e.vreg(args[0]), e.vreg(args[1]))
	case accumulate, insert:
		e.overwrite(dst, in, args)
	case mir.VBlend:
		e.blend(dst, args[0], args[1], args[2])
	case mir.Broadcast:
		e.Broadcast(dst, e.reg(args[0]))
	case laneOrder:
		e.AccessElement(a64.LoadD, uint8(dst), e.address(poolReg, e.compressionsAt()), e.reg(args[0]))
	default:
		e.toScalar(e.reg(v), in, args)
	}
}

func (e *emitter) toScalar(dst a64.Reg, in mir.Inst, args []mir.Value) {
	switch in.Op {
	case mir.FirstLane:
		e.Extract(a64.W, dst, e.vreg(args[0]), 0)
	case firstPair:
		e.Extract(a64.X, dst, e.vreg(args[0]), 0)
	case mir.CountBits:
		e.Splat(spareVec, 0)
		e.Insert(a64.W, spareVec, 0, e.reg(args[0]))
		e.Unary(a64.CntB, spareVec, spareVec)
		e.Unary(a64.AddvB, spareVec, spareVec)
		e.Extract(a64.W, dst, spareVec, 0)
	case mir.BitLength:
		e.LeadingZeros(firstReg, e.reg(args[0]))
		e.MoveImm(dst, 32)
		e.Op(a64.Sub, a64.W, dst, dst, firstReg)
	case mir.Fraction:
		e.OpImm(a64.Lsl, a64.X, firstReg, e.inRegister(args[0], firstReg), 32)
		e.Op(a64.Orr, a64.W, secondReg, a64.Zero, e.inRegister(args[1], secondReg))
		e.Op(a64.Udiv, a64.X, dst, firstReg, secondReg)
	default:
		panic("arm64: cannot encode " + e.f.Ops[in.Op].Name)
	}
}

// overwrite emits an instruction whose result starts as its last argument.
func (e *emitter) overwrite(dst a64.VReg, in mir.Inst, args []mir.Value) {
	into, start := dst, args[len(args)-1]
	if !e.isIn(start, dst) && (e.isIn(args[0], dst) || e.isIn(args[1], dst)) {
		into = spareVec
	}
	if e.copyVector(into, start); in.Op == insert {
		e.Unary(a64.Unary(in.Aux), into, e.vreg(args[0]))
	} else {
		e.Binary(a64.Binary(in.Aux), into, e.vreg(args[0]), e.vreg(args[1]))
	}
	e.MoveVector(dst, into)
}

// blend picks the form that overwrites an operand which is already in dst, or else one that has to be loaded.
func (e *emitter) blend(dst a64.VReg, mask, yes, no mir.Value) {
	switch {
	case e.isIn(mask, dst):
		e.Binary(a64.Bsl, dst, e.inVector(yes, spareVec), e.inVector(no, spareVec))
	case e.isIn(no, dst), !e.isIn(yes, dst) && e.f.Places[no].Where != regalloc.InReg:
		e.copyVector(dst, no)
		e.Binary(a64.Bit, dst, e.inVector(yes, spareVec), e.vreg(mask))
	default:
		e.copyVector(dst, yes)
		e.Binary(a64.Bif, dst, e.inVector(no, spareVec), e.vreg(mask))
	}
}
