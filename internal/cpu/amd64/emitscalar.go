package amd64

// Operands, and the scalar instructions.

import (
	"math/bits"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

var (
	rax = x86.R(x86.RAX)
	rcx = x86.R(x86.RCX)
	rdx = x86.R(x86.RDX)
)

// operand returns the place of a value that is no scalar constant.
func (e *emitter) operand(v mir.Value) x86.Operand {
	if v == e.folded {
		return x86.At(e.reg(e.f.Args(v)[0]), e.f.Inst(v).Imm)
	}
	switch place := e.f.Places[v]; place.Where {
	case regalloc.InReg:
		return x86.R(x86.Reg(place.Reg))
	case regalloc.InSlot:
		return x86.At(frameReg, e.f.Frames.Slots+place.Offset)
	}
	switch in := e.f.Inst(v); in.Op {
	case mir.Context:
		return x86.R(contextReg)
	case mir.Frame:
		return x86.R(frameReg)
	case mir.VConst:
		return e.constant(e.f.Vectors[in.Imm])
	default:
		return inContext(in.Imm)
	}
}

// reg returns the register of a value that is in one.
func (e *emitter) reg(v mir.Value) x86.Reg { return e.operand(v).Reg }

func (e *emitter) isIn(v mir.Value, reg x86.Reg) bool {
	return e.f.Op(v) != mir.Const && e.reg(v) == reg
}

// load puts a scalar in a register, and leaves the flags alone. The upper half
// of a register that holds 32 bits means nothing.
func (e *emitter) load(dst x86.Reg, v mir.Value) {
	switch c, known := e.f.ConstOf(v); {
	case known:
		e.MovImm(dst, uint64(uint32(c)))
	case e.f.Op(v) == mir.Fixed:
		e.Op(x86.Mov, x86.S32, x86.R(dst), e.operand(v))
	case e.reg(v) != dst:
		e.Op(x86.Mov, x86.S64, x86.R(dst), e.operand(v))
	}
}

// notConstant returns a register or memory that holds v, loading it into spare if it must.
func (e *emitter) notConstant(v mir.Value, spare x86.Reg) x86.Operand {
	if e.f.Op(v) == mir.Const {
		e.load(spare, v)
		return x86.R(spare)
	}
	return e.operand(v)
}

// inRegister returns a register that holds v, loading it into spare if it must.
func (e *emitter) inRegister(v mir.Value, spare x86.Reg) x86.Reg {
	if e.f.Op(v) == mir.Const || e.operand(v).IsMem() {
		e.load(spare, v)
		return spare
	}
	return e.reg(v)
}

// with emits op dst, v.
func (e *emitter) with(op x86.Op, size x86.Size, dst x86.Operand, v mir.Value) {
	if c, known := e.f.ConstOf(v); known {
		e.OpImm(op, size, dst, c)
	} else if dst.IsMem() {
		e.Op(op, size, dst, x86.R(e.inRegister(v, x86.RDX)))
	} else {
		e.Op(op, size, dst, e.operand(v))
	}
}

var conditions = [...]x86.Cond{
	mir.Eq: x86.Equal, mir.Ne: x86.NotEqual,
	mir.ULt: x86.Below, mir.UGe: x86.AboveEqual, mir.ULe: x86.BelowEqual, mir.UGt: x86.Above,
	mir.SLt: x86.Less, mir.SGe: x86.GreaterEqual, mir.SLe: x86.LessEqual, mir.SGt: x86.Greater,
	mir.PointerLe: x86.BelowEqual, mir.PointerGt: x86.Above,
}

// Test sets the flags from the first two arguments of v, and returns its condition.
func (e *emitter) Test(v mir.Value) x86.Cond {
	args, cond, size := e.f.Args(v), e.f.Inst(v).Cond, x86.S32
	if cond >= mir.PointerLe {
		size = x86.S64
	}
	e.with(x86.Cmp, size, e.notConstant(args[0], x86.RAX), args[1])
	return conditions[cond]
}

func (e *emitter) moveScalar(v, from mir.Value) {
	if dst := e.operand(v); dst.IsMem() {
		e.Op(x86.Mov, x86.S64, dst, x86.R(e.inRegister(from, x86.RAX)))
	} else {
		e.load(dst.Reg, from)
	}
}

var twoOperand = [...]x86.Op{mir.Add: x86.Add, mir.Sub: x86.Sub, mir.Mul: x86.Imul, mir.And: x86.And, mir.Or: x86.Or, mir.Xor: x86.Xor}

var wideMultiplies = [...]x86.Op{mir.UMulHi: x86.Mul, mir.SMulHi: x86.ImulWide}

var shifts = [...]struct{ byConstant, byRegister x86.Op }{
	mir.Shl: {x86.Shl, x86.Shlx}, mir.LShr: {x86.Shr, x86.Shrx}, mir.AShr: {x86.Sar, x86.Sarx},
}

// scalar emits an op from Add to Index.
func (e *emitter) scalar(v mir.Value, in mir.Inst, args []mir.Value) {
	dst, a, b := e.reg(v), args[0], args[1]
	switch in.Op {
	case mir.Shl, mir.LShr, mir.AShr:
		if count, known := e.f.ConstOf(b); known {
			e.load(dst, a)
			e.OpImm(shifts[in.Op].byConstant, x86.S32, x86.R(dst), count&31)
		} else {
			e.Op3(shifts[in.Op].byRegister, x86.S32, dst, e.notConstant(a, x86.RAX), x86.R(e.inRegister(b, x86.RCX)))
		}
	case mir.UMulHi, mir.SMulHi:
		e.load(x86.RAX, b)
		e.Op1(wideMultiplies[in.Op], x86.S32, e.notConstant(a, x86.RCX))
		e.Op(x86.Mov, x86.S32, x86.R(dst), rdx)
	case mir.UDiv, mir.SDiv:
		e.divide(dst, a, b, in.Op == mir.SDiv)
	case mir.Test:
		e.Set(e.Test(v), rax)
		e.Op(x86.Movzx8, x86.S32, x86.R(dst), rax)
		e.Op1(x86.Neg, x86.S32, x86.R(dst))
	case mir.Choose:
		cond, yes, no := e.Test(v), args[2], args[3]
		if e.isIn(yes, dst) {
			cond, yes, no = cond.Not(), no, yes
		}
		e.load(dst, no)
		e.Cmov(cond, x86.S64, dst, e.notConstant(yes, x86.RAX))
	case mir.Index:
		e.index(dst, a, b, in.Imm)
	default:
		e.arithmetic(in.Op, dst, a, b)
	}
}

func (e *emitter) arithmetic(op mir.Op, dst x86.Reg, a, b mir.Value) {
	if e.f.Ops[op].Commutative && (e.isIn(b, dst) || e.f.Op(a) == mir.Const) {
		a, b = b, a
	}
	c, known := e.f.ConstOf(b)
	switch {
	case op == mir.Mul && known && bits.OnesCount32(uint32(c)) == 1:
		e.load(dst, a)
		e.OpImm(x86.Shl, x86.S32, x86.R(dst), int32(bits.TrailingZeros32(uint32(c))))
	case op == mir.Mul && known:
		e.ImulImm(x86.S32, dst, e.notConstant(a, x86.RAX), c)
	case op == mir.Add && known && !e.isIn(a, dst):
		e.Op(x86.Lea, x86.S32, x86.R(dst), x86.At(e.inRegister(a, dst), c))
	case e.isIn(b, dst) && !e.isIn(a, dst):
		e.load(x86.RAX, a)
		e.with(twoOperand[op], x86.S32, rax, b)
		e.Op(x86.Mov, x86.S32, x86.R(dst), rax)
	default:
		e.load(dst, a)
		e.with(twoOperand[op], x86.S32, x86.R(dst), b)
	}
}

// divide never traps: it passes over a zero divisor, and divides signed numbers in 64 bits.
func (e *emitter) divide(dst x86.Reg, a, b mir.Value, signed bool) {
	done := e.NewLabel()
	e.load(x86.RCX, b)
	e.MovImm(x86.RAX, 1<<32-1)
	e.Op(x86.Test, x86.S32, rcx, rcx)
	e.Jcc(x86.Equal, done)
	if e.load(x86.RAX, a); signed {
		e.Op(x86.Movsxd, x86.S64, rax, rax)
		e.Op(x86.Movsxd, x86.S64, rcx, rcx)
		e.Op0(x86.Cqo)
		e.Op1(x86.Idiv, x86.S64, rcx)
	} else {
		e.Op(x86.Xor, x86.S32, rdx, rdx)
		e.Op1(x86.Div, x86.S32, rcx)
	}
	e.Bind(done)
	e.Op(x86.Mov, x86.S32, x86.R(dst), rax)
}

func (e *emitter) fraction(dst x86.Reg, a, b mir.Value) {
	done := e.NewLabel()
	e.load(x86.RDX, a)
	e.load(x86.RCX, b)
	e.MovImm(x86.RAX, 0)
	e.Op(x86.Cmp, x86.S32, rdx, rcx)
	e.Jcc(x86.AboveEqual, done) // it would trap
	e.Op1(x86.Div, x86.S32, rcx)
	e.Bind(done)
	e.Op(x86.Mov, x86.S32, x86.R(dst), rax)
}

func (e *emitter) index(dst x86.Reg, pointer, index mir.Value, scale int32) {
	address := x86.Mem{Base: e.inRegister(pointer, x86.RDX)}
	if c, known := e.f.ConstOf(index); known && int64(c)*int64(scale) == int64(c*scale) {
		address.Disp = c * scale
	} else {
		e.Op(x86.Movsxd, x86.S64, rax, e.notConstant(index, x86.RAX))
		address.Index = x86.RAX
		switch {
		case bits.OnesCount32(uint32(scale)) != 1:
			e.ImulImm(x86.S64, x86.RAX, rax, scale)
		case scale > 8:
			e.OpImm(x86.Shl, x86.S64, rax, int32(bits.TrailingZeros32(uint32(scale))))
		default:
			address.Scale = uint8(scale)
		}
	}
	e.Op(x86.Lea, x86.S64, x86.R(dst), x86.M(address))
}

// scratch returns the place of word i of a scratch vector.
func scratch(vector, i int32) x86.Mem {
	return x86.Mem{Base: contextReg, Disp: frame.ScratchAt + vector*mir.VectorBytes + 4*i}
}
