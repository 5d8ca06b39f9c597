package arm64

// Operands, and the scalar instructions. The upper half of a register that holds 32 bits means nothing.

import (
	"math/bits"

	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// reg returns the register of a scalar that is in one.
func (e *emitter) reg(v mir.Value) a64.Reg {
	switch e.f.Op(v) {
	case mir.Context:
		return contextReg
	case mir.Frame:
		return frameReg
	}
	return a64.Reg(e.f.Places[v].Reg)
}

// inRegister returns a register that holds v, loading it into spare if it must. It leaves the flags alone.
func (e *emitter) inRegister(v mir.Value, spare a64.Reg) a64.Reg {
	switch in, place := e.f.Inst(v), e.f.Places[v]; {
	case place.Where == regalloc.InReg || in.Op.IsPinned():
		return e.reg(v)
	case place.Where == regalloc.InSlot:
		e.loadOrStore(a64.LoadX, spare, slotsReg, place.Offset)
	case in.Op == mir.Const:
		e.MoveImm(spare, in.Imm)
	case in.Op == mir.Fixed:
		e.loadOrStore(a64.LoadW, spare, contextReg, in.Imm)
	default:
		e.loadOrStore(a64.LoadX, spare, contextReg, in.Imm)
	}
	return spare
}

// orZero is inRegister for an operand that may be the zero register.
func (e *emitter) orZero(v mir.Value, spare a64.Reg) a64.Reg {
	if c, known := e.f.ConstOf(v); known && c == 0 {
		return a64.Zero
	}
	return e.inRegister(v, spare)
}

// withImm emits d = n op c.
func (e *emitter) withImm(op a64.Op, size a64.Size, d, n a64.Reg, c int32) {
	if !e.OpImm(op, size, d, n, c) {
		e.MoveImm(secondReg, c)
		e.Op(op, size, d, n, secondReg)
	}
}

// with emits d = a op b.
func (e *emitter) with(op a64.Op, size a64.Size, d a64.Reg, a, b mir.Value) {
	if c, known := e.f.ConstOf(b); known {
		e.withImm(op, size, d, e.inRegister(a, firstReg), c)
	} else {
		e.Op(op, size, d, e.orZero(a, firstReg), e.inRegister(b, secondReg))
	}
}

// advance emits d = pointer + bytes.
func (e *emitter) advance(d, pointer a64.Reg, bytes int32) {
	if e.AddImm(a64.X, d, pointer, bytes, thirdReg); d == e.near.base {
		e.near = near{}
	}
}

var conditions = [...]a64.Cond{
	mir.Eq: a64.Equal, mir.Ne: a64.NotEqual,
	mir.ULt: a64.Lower, mir.UGe: a64.HigherSame, mir.ULe: a64.LowerSame, mir.UGt: a64.Higher,
	mir.SLt: a64.Less, mir.SGe: a64.GreaterEqual, mir.SLe: a64.LessEqual, mir.SGt: a64.Greater,
	mir.PointerLe: a64.LowerSame, mir.PointerGt: a64.Higher,
}

func sizeOf(cond mir.Cond) a64.Size {
	if cond >= mir.PointerLe {
		return a64.X
	}
	return a64.W
}

// compare sets the flags from the first two arguments of v, and returns its condition.
func (e *emitter) compare(v mir.Value) a64.Cond {
	args, cond := e.f.Args(v), e.f.Inst(v).Cond
	e.with(a64.Subs, sizeOf(cond), a64.Zero, args[0], args[1])
	return conditions[cond]
}

// Test is compare for a branch, which can look for zero by itself.
func (e *emitter) Test(v mir.Value) a64.Test {
	args, cond := e.f.Args(v), e.f.Inst(v).Cond
	if c, known := e.f.ConstOf(args[1]); known && c == 0 {
		switch conditions[cond] {
		case a64.Equal, a64.LowerSame:
			return a64.IfZero(sizeOf(cond), e.inRegister(args[0], firstReg))
		case a64.NotEqual, a64.Higher:
			return a64.IfZero(sizeOf(cond), e.inRegister(args[0], firstReg)).Not()
		}
	}
	return a64.If(e.compare(v))
}

func (e *emitter) moveScalar(v, from mir.Value) {
	if place := e.f.Places[v]; place.Where == regalloc.InSlot {
		e.loadOrStore(a64.StoreX, e.orZero(from, firstReg), slotsReg, place.Offset)
	} else if reg := e.inRegister(from, e.reg(v)); reg != e.reg(v) {
		e.Move(e.reg(v), reg)
	}
}

var scalarOps = [...]a64.Op{
	mir.Add: a64.Add, mir.Sub: a64.Sub, mir.Mul: a64.Mul, mir.And: a64.And, mir.Or: a64.Orr, mir.Xor: a64.Eor,
	mir.Shl: a64.Lsl, mir.LShr: a64.Lsr, mir.AShr: a64.Asr, mir.UMulHi: a64.Umull, mir.SMulHi: a64.Smull,
	mir.UDiv: a64.Udiv, mir.SDiv: a64.Sdiv,
}

// scalar emits an op from Add to Index.
func (e *emitter) scalar(v mir.Value, in mir.Inst, args []mir.Value) {
	dst, a, b := e.reg(v), args[0], args[1]
	c, known := e.f.ConstOf(b)
	switch op := in.Op; {
	case op == mir.Test:
		e.Op(a64.SelectInverted(e.compare(v).Not()), a64.W, dst, a64.Zero, a64.Zero)
	case op == mir.Choose:
		cond := e.compare(v)
		e.Op(a64.Select(cond), a64.X, dst, e.orZero(args[2], firstReg), e.orZero(args[3], secondReg))
	case op == mir.Index:
		e.index(dst, e.inRegister(a, firstReg), b, in.Imm)
	case op == mir.UMulHi || op == mir.SMulHi:
		e.with(scalarOps[op], a64.X, dst, a, b)
		e.OpImm(a64.Lsr, a64.X, dst, dst, 32)
	case op == mir.UDiv || op == mir.SDiv:
		divisor := e.inRegister(b, secondReg)
		e.Op(a64.Subs, a64.W, a64.Zero, divisor, a64.Zero)
		e.Op(scalarOps[op], a64.W, dst, e.inRegister(a, firstReg), divisor)
		e.Op(a64.SelectInverted(a64.NotEqual), a64.W, dst, dst, a64.Zero)
	case op == mir.Mul && known && bits.OnesCount32(uint32(c)) == 1:
		e.OpImm(a64.Lsl, a64.W, dst, e.inRegister(a, firstReg), int32(bits.TrailingZeros32(uint32(c))))
	default:
		e.with(scalarOps[op], a64.W, dst, a, b)
	}
}

func (e *emitter) index(dst, pointer a64.Reg, index mir.Value, scale int32) {
	switch c, known := e.f.ConstOf(index); {
	case known && int64(c)*int64(scale) == int64(c*scale):
		e.advance(dst, pointer, c*scale)
	case scale > 0 && scale <= 16 && scale&(scale-1) == 0:
		e.Op(a64.AddIndex(a64.Signed, bits.TrailingZeros32(uint32(scale))), a64.X, dst, pointer, e.inRegister(index, secondReg))
	default:
		e.MoveImm(thirdReg, scale)
		e.Op(a64.AddProduct(pointer), a64.X, dst, e.inRegister(index, secondReg), thirdReg)
	}
}
