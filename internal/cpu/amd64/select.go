package amd64

// Instruction selection for vectors. Each sequence gives the op table's answer in
// every lane, also where the hardware's own instruction gives another.

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

type selector struct{ *mir.Builder }

func (s selector) emit(form mir.Op, op x86.Op, imm int32, args ...mir.Value) mir.Value {
	return s.Emit(mir.Inst{Op: form, Class: mir.Vector, Imm: imm, Aux: int32(op)}, args...)
}

func (s selector) op1(op x86.Op, x mir.Value) mir.Value    { return s.emit(unary, op, 0, x) }
func (s selector) op2(op x86.Op, x, y mir.Value) mir.Value { return s.emit(binary, op, 0, x, y) }
func (s selector) either(op x86.Op, x, y mir.Value) mir.Value {
	return s.emit(commutative, op, 0, x, y)
}
func (s selector) float(x float32) mir.Value { return s.Splat(int32(math.Float32bits(x))) }
func (s selector) signBits() mir.Value       { return s.Splat(math.MinInt32) }
func (s selector) shift(op x86.Op, x mir.Value, n int32) mir.Value {
	if n == 0 {
		return x
	}
	return s.emit(shiftImm, op, n, x)
}

// is reports whether x is the result of an x86 op.
func (s selector) is(x mir.Value, op x86.Op) bool {
	in := s.Inst(x)
	return in.Op >= unary && in.Op <= fused && in.Aux == int32(op)
}

// direct lists the ops that are one instruction.
var direct = [...]struct {
	form mir.Op
	op   x86.Op
	imm  int32
}{
	ir.OpIAdd: {commutative, x86.Vpaddd, 0}, ir.OpISub: {binary, x86.Vpsubd, 0}, ir.OpIMul: {commutative, x86.Vpmulld, 0},
	ir.OpUMin: {commutative, x86.Vpminud, 0}, ir.OpUMax: {commutative, x86.Vpmaxud, 0},
	ir.OpSMin: {commutative, x86.Vpminsd, 0}, ir.OpSMax: {commutative, x86.Vpmaxsd, 0},
	ir.OpSAbs: {unary, x86.Vpabsd, 0}, ir.OpIEq: {commutative, x86.Vpcmpeqd, 0},
	ir.OpFAdd: {commutative, x86.Vaddps, 0}, ir.OpFSub: {binary, x86.Vsubps, 0},
	ir.OpFMul: {commutative, x86.Vmulps, 0}, ir.OpFDiv: {binary, x86.Vdivps, 0},
	ir.OpSqrt: {unary, x86.Vsqrtps, 0}, ir.OpSToF: {unary, x86.Vcvtdq2ps, 0},
	ir.OpFloor: {unaryImm, x86.Vroundps, x86.RoundDown}, ir.OpCeil: {unaryImm, x86.Vroundps, x86.RoundUp},
	ir.OpTrunc: {unaryImm, x86.Vroundps, x86.RoundToZero}, ir.OpRoundEven: {unaryImm, x86.Vroundps, x86.RoundNearestEven},
}

// predicates gives each float comparison, and the same with its operands exchanged.
var predicates = [...][2]int32{
	ir.OpFEq: {x86.CmpEqual, x86.CmpEqual}, ir.OpFNe: {x86.CmpLessOrGreater, x86.CmpLessOrGreater},
	ir.OpFLt: {x86.CmpLess, x86.CmpGreater}, ir.OpFLe: {x86.CmpLessEqual, x86.CmpGreaterEqual},
	ir.OpFUnordEq: {x86.CmpEqualUnordered, x86.CmpEqualUnordered}, ir.OpFUnordNe: {x86.CmpNotEqual, x86.CmpNotEqual},
	ir.OpFUnordLt: {x86.CmpNotGreaterEqual, x86.CmpNotLessEqual}, ir.OpFUnordLe: {x86.CmpNotGreater, x86.CmpNotLess},
}

// Vector selects instructions for a primitive op.
func (Target) Vector(b *mir.Builder, op ir.Op, args [3]mir.Value, loose bool) mir.Value {
	s, x, y := selector{b}, args[0], args[1]
	if int(op) < len(direct) && direct[op].form != 0 {
		if row := direct[op]; y == 0 {
			return s.emit(row.form, row.op, row.imm, x)
		}
		return s.emit(direct[op].form, direct[op].op, 0, x, y)
	}
	if op >= ir.OpFAdd {
		return s.floatOp(op, x, y, args[2], loose)
	}
	return s.intOp(op, x, y)
}

func (s selector) intOp(op ir.Op, x, y mir.Value) mir.Value {
	switch op {
	case ir.OpINeg:
		return s.op2(x86.Vpsubd, s.Zero, x)
	case ir.OpUMulHi:
		return s.multiplyHigh(x86.Vpmuludq, x, y)
	case ir.OpSMulHi:
		return s.multiplyHigh(x86.Vpmuldq, x, y)
	case ir.OpUDiv, ir.OpSDiv:
		return s.divide(x, y, op == ir.OpSDiv)
	case ir.OpOr:
		return s.or(x, y)
	case ir.OpShl:
		return s.shiftBy(x86.Vpslld, x86.Vpsllvd, x, y)
	case ir.OpLShr:
		return s.shiftBy(x86.Vpsrld, x86.Vpsrlvd, x, y)
	case ir.OpAShr:
		return s.shiftBy(x86.Vpsrad, x86.Vpsravd, x, y)
	case ir.OpINe:
		return s.VNot(s.either(x86.Vpcmpeqd, x, y))
	case ir.OpSLt:
		return s.op2(x86.Vpcmpgtd, y, x)
	case ir.OpSLe:
		return s.VNot(s.op2(x86.Vpcmpgtd, x, y))
	case ir.OpULe:
		return s.either(x86.Vpcmpeqd, s.either(x86.Vpminud, x, y), x)
	case ir.OpULt:
		return s.VNot(s.either(x86.Vpcmpeqd, s.either(x86.Vpmaxud, x, y), x))
	}
	panic("amd64: no instructions for " + op.String())
}

// multiplyHigh multiplies the even lanes, and then the odd ones, to 64 bits.
func (s selector) multiplyHigh(op x86.Op, x, y mir.Value) mir.Value {
	odd := func(v mir.Value) mir.Value {
		if _, same := s.SplatOf(v); same || s.Op(v) == mir.Broadcast {
			return v
		}
		return s.emit(unaryImm, x86.Vpshufd, 0b11_11_01_01, v)
	}
	return s.emit(binaryImm, x86.Vpblendd, 0b10101010, odd(s.either(op, x, y)), s.either(op, odd(x), odd(y)))
}

// divide works in float64, where a quotient of 32-bit integers never rounds across a whole number.
func (s selector) divide(x, y mir.Value, signed bool) mir.Value {
	const high = 0x41e00000 // of 2^31, whose low word is zero
	bias := s.VConst(mir.Words{0, high, 0, high, 0, high, 0, high})
	widen := func(v mir.Value, upper bool) mir.Value {
		if !signed {
			v = s.VXor(v, s.signBits())
		}
		if upper {
			v = s.upperHalf(v)
		}
		if v = s.op1(x86.Vcvtdq2pd, v); !signed {
			v = s.either(x86.Vaddpd, v, bias)
		}
		return v
	}
	half := func(upper bool) mir.Value {
		q := s.op2(x86.Vdivpd, widen(x, upper), widen(y, upper))
		if !signed {
			q = s.op2(x86.Vsubpd, s.emit(unaryImm, x86.Vroundpd, x86.RoundDown, q), bias)
		}
		return s.op1(x86.Vcvttpd2dq, q)
	}
	quotient := s.emit(binaryImm, x86.Vinsertf128, 1, half(false), half(true))
	if !signed {
		quotient = s.VXor(quotient, s.signBits())
	}
	return s.VOr(quotient, s.either(x86.Vpcmpeqd, y, s.Zero))
}

func (s selector) upperHalf(x mir.Value) mir.Value {
	return s.emit(binaryImm, x86.Vperm2f128, 0x11, x, x)
}

// or turns a rotation by whole bytes into one shuffle.
func (s selector) or(x, y mir.Value) mir.Value {
	if s.is(y, x86.Vpslld) {
		x, y = y, x
	}
	left := s.Inst(x).Imm
	if !s.is(x, x86.Vpslld) || !s.is(y, x86.Vpsrld) || s.Args(x)[0] != s.Args(y)[0] || left+s.Inst(y).Imm != 32 || left%8 != 0 {
		return s.VOr(x, y)
	}
	var order mir.Words
	for i := range order {
		order[i] = int32(bits.RotateLeft32(0x03020100+0x04040404*uint32(i%4), int(left)))
	}
	return s.op2(x86.Vpshufb, s.Args(x)[0], s.VConst(order))
}

func (s selector) shiftBy(byConstant, byLanes x86.Op, x, count mir.Value) mir.Value {
	if n, known := s.SplatOf(count); known {
		return s.shift(byConstant, x, n&31)
	}
	return s.op2(byLanes, x, s.VAnd(count, s.Splat(31)))
}

func (s selector) floatOp(op ir.Op, x, y, z mir.Value, loose bool) mir.Value {
	switch op {
	case ir.OpFNeg:
		return s.VXor(x, s.signBits())
	case ir.OpFAbs:
		return s.VAnd(x, s.Splat(math.MaxInt32))
	case ir.OpFma:
		return s.fma(x, y, z)
	case ir.OpFMin:
		return s.extreme(x86.Vminps, x, y, loose)
	case ir.OpFMax:
		return s.extreme(x86.Vmaxps, x, y, loose)
	case ir.OpInverseSqrt: // the estimate, and one step of Newton's
		guess := s.op1(x86.Vrsqrtps, x)
		miss := s.fma(s.either(x86.Vmulps, x, guess), guess, s.float(-1))
		return s.fma(s.either(x86.Vmulps, guess, s.float(-0.5)), miss, guess)
	case ir.OpFEq, ir.OpFNe, ir.OpFLt, ir.OpFLe, ir.OpFUnordEq, ir.OpFUnordNe, ir.OpFUnordLt, ir.OpFUnordLe:
		if s.Op(x) == mir.VConst {
			return s.compare(predicates[op][1], y, x)
		}
		return s.compare(predicates[op][0], x, y)
	case ir.OpUToF: // both halves convert exactly, so only their sum rounds
		high := s.op1(x86.Vcvtdq2ps, s.shift(x86.Vpsrld, x, 16))
		return s.fma(high, s.float(1<<16), s.op1(x86.Vcvtdq2ps, s.VAnd(x, s.Splat(1<<16-1))))
	case ir.OpFToS:
		whole := s.op1(x86.Vcvttps2dq, x) // the most negative integer, if x does not fit
		if loose {
			return whole
		}
		return s.VAnd(s.VXor(whole, s.compare(x86.CmpGreaterEqual, x, s.float(1<<31))), s.compare(x86.CmpOrdered, x, x))
	case ir.OpFToU:
		x = s.op2(x86.Vmaxps, x, s.Zero)
		low, high := s.op1(x86.Vcvttps2dq, x), s.op1(x86.Vcvttps2dq, s.op2(x86.Vsubps, x, s.float(1<<31)))
		return s.VOr(s.VOr(low, s.VAnd(high, s.shift(x86.Vpsrad, low, 31))), s.compare(x86.CmpGreaterEqual, x, s.float(1<<32)))
	}
	panic("amd64: no instructions for " + op.String())
}

func (s selector) compare(predicate int32, x, y mir.Value) mir.Value {
	return s.emit(binaryImm, x86.Vcmpps, predicate, x, y)
}

// extreme emits a minimum or maximum. The instruction gives its second operand when
// neither is less, and only that one may be in memory.
func (s selector) extreme(op x86.Op, x, y mir.Value, loose bool) mir.Value {
	if loose && s.Op(y) == mir.VConst {
		return s.op2(op, x, y)
	}
	return s.op2(op, y, x)
}

// fma takes in the negations of its operands.
func (s selector) fma(x, y, z mir.Value) mir.Value {
	positive := func(v *mir.Value) bool {
		if s.Op(*v) != mir.VXor || s.Args(*v)[1] != s.signBits() {
			return true
		}
		*v = s.Args(*v)[0]
		return false
	}
	adds, product := positive(&z), positive(&x) == positive(&y)
	op := x86.Vfnmsub132ps
	switch {
	case product && adds:
		op = x86.Vfmadd132ps
	case product:
		op = x86.Vfmsub132ps
	case adds:
		op = x86.Vfnmadd132ps
	}
	return s.emit(fused, op, 0, x, y, z)
}
