package arm64

// Instruction selection for vectors. Each sequence gives the op table's answer in
// every lane, also where the hardware's own instruction gives another.

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

type selector struct{ *mir.Builder }

// vectorInst describes an instruction that gives a vector.
func vectorInst[Op ~uint32](form mir.Op, op Op) mir.Inst {
	return mir.Inst{Op: form, Class: mir.Vector, Aux: int32(op)}
}

func (s selector) op1(op a64.Unary, x mir.Value) mir.Value { return s.Emit(vectorInst(unary, op), x) }

func (s selector) op2(op a64.Binary, x, y mir.Value) mir.Value {
	return s.Emit(vectorInst(binary, op), x, y)
}

func (s selector) either(op a64.Binary, x, y mir.Value) mir.Value {
	return s.Emit(vectorInst(commutative, op), x, y)
}

func (s selector) shift(op func(int32) a64.Unary, x mir.Value, count int32) mir.Value {
	if count == 0 {
		return x
	}
	in := vectorInst(unary, op(count))
	in.Imm = count
	return s.Emit(in, x)
}

// is reports whether x is the result of an a64 op.
func is[Op ~uint32](f *mir.Func, x mir.Value, op Op) bool {
	in := f.Inst(x)
	return in.Op >= unary && in.Op <= insert && in.Aux == int32(op)
}

// direct lists the ops that are one instruction. Conversions saturate and turn a NaN into 0, as the IR's do.
var direct = [...]struct {
	form mir.Op
	op   uint32
}{
	ir.OpIAdd: {commutative, uint32(a64.VAdd)}, ir.OpISub: {binary, uint32(a64.VSub)}, ir.OpIMul: {commutative, uint32(a64.VMul)},
	ir.OpUMin: {commutative, uint32(a64.Umin)}, ir.OpUMax: {commutative, uint32(a64.Umax)},
	ir.OpSMin: {commutative, uint32(a64.Smin)}, ir.OpSMax: {commutative, uint32(a64.Smax)},
	ir.OpSAbs: {unary, uint32(a64.Abs)}, ir.OpINeg: {unary, uint32(a64.Neg)},
	ir.OpFNeg: {unary, uint32(a64.Fneg)},
	ir.OpFAdd: {commutative, uint32(a64.Fadd)}, ir.OpFSub: {binary, uint32(a64.Fsub)},
	ir.OpFMul: {commutative, uint32(a64.Fmul)}, ir.OpFDiv: {binary, uint32(a64.Fdiv)},
	ir.OpSqrt:  {unary, uint32(a64.Fsqrt)},
	ir.OpFloor: {unary, uint32(a64.Frintm)}, ir.OpCeil: {unary, uint32(a64.Frintp)},
	ir.OpTrunc: {unary, uint32(a64.Frintz)}, ir.OpRoundEven: {unary, uint32(a64.Frintn)},
	ir.OpSToF: {unary, uint32(a64.Scvtf)}, ir.OpUToF: {unary, uint32(a64.Ucvtf)},
	ir.OpFToS: {unary, uint32(a64.Fcvtzs)}, ir.OpFToU: {unary, uint32(a64.Fcvtzu)},
}

// Vector selects instructions for a primitive op.
func (Target) Vector(b *mir.Builder, op ir.Op, args [3]mir.Value, loose bool) mir.Value {
	s, x, y := selector{b}, args[0], args[1]
	if int(op) < len(direct) && direct[op].form == unary {
		return s.op1(a64.Unary(direct[op].op), x)
	} else if int(op) < len(direct) && direct[op].form != 0 {
		return s.Emit(vectorInst(direct[op].form, direct[op].op), x, y)
	}
	if op >= ir.OpFAdd {
		return s.floatOp(op, x, y, args[2], loose)
	}
	return s.intOp(op, x, y)
}

func (s selector) intOp(op ir.Op, x, y mir.Value) mir.Value {
	switch op {
	case ir.OpUMulHi:
		return s.multiplyHigh(a64.UmullD, x, y)
	case ir.OpSMulHi:
		return s.multiplyHigh(a64.SmullD, x, y)
	case ir.OpUDiv:
		return s.divide(x, y, a64.UxtlD, a64.Fcvtzu)
	case ir.OpSDiv:
		return s.divide(x, y, a64.SxtlD, a64.Fcvtzs)
	case ir.OpOr:
		return s.or(x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return s.shiftBy(op, x, y)
	case ir.OpIEq:
		return s.compare(equal, x, y)
	case ir.OpINe:
		return s.VNot(s.compare(equal, x, y))
	case ir.OpSLt:
		return s.compare(greater, y, x)
	case ir.OpSLe:
		return s.compare(atLeast, y, x)
	case ir.OpULt:
		return s.op2(a64.Cmhi, y, x)
	case ir.OpULe:
		return s.op2(a64.Cmhs, y, x)
	}
	panic("arm64: no instructions for " + op.String())
}

// comparison is an instruction, and its forms for a zero on either side.
type comparison struct {
	op                    a64.Binary
	zeroSecond, zeroFirst a64.Unary
}

var (
	equal        = comparison{a64.Cmeq, a64.CmeqZero, a64.CmeqZero}
	greater      = comparison{a64.Cmgt, a64.CmgtZero, a64.CmltZero}
	atLeast      = comparison{a64.Cmge, a64.CmgeZero, a64.CmleZero}
	floatEqual   = comparison{a64.Fcmeq, a64.FcmeqZero, a64.FcmeqZero}
	floatGreater = comparison{a64.Fcmgt, a64.FcmgtZero, a64.FcmltZero}
	floatAtLeast = comparison{a64.Fcmge, a64.FcmgeZero, a64.FcmleZero}
)

func (s selector) compare(c comparison, x, y mir.Value) mir.Value {
	switch s.Zero {
	case y:
		return s.op1(c.zeroSecond, x)
	case x:
		return s.op1(c.zeroFirst, y)
	}
	return s.op2(c.op, x, y)
}

func (s selector) multiplyHigh(op a64.Binary, x, y mir.Value) mir.Value {
	return s.Shuffle(mir.OddWords, s.either(op, x, y), s.either(op.Upper(), x, y))
}

// divide works in float64, where a quotient of 32-bit integers never rounds across a whole number.
func (s selector) divide(x, y mir.Value, widen, truncate a64.Unary) mir.Value {
	pair := func(widen a64.Unary) mir.Value {
		float := func(v mir.Value) mir.Value { return s.op1(a64.Scvtf.Double(), s.op1(widen, v)) }
		return s.op1(truncate.Double(), s.op2(a64.Fdiv.Double(), float(x), float(y)))
	}
	return s.VOr(s.Shuffle(mir.EvenWords, pair(widen), pair(widen.Upper())), s.op1(a64.CmeqZero, y))
}

// or finds rotations. One by whole bytes is a shuffle, and any other a shift and an insertion.
func (s selector) or(x, y mir.Value) mir.Value {
	if is(s.Func, y, a64.Shl(s.Inst(y).Imm)) {
		x, y = y, x
	}
	left := s.Inst(x).Imm
	if !is(s.Func, x, a64.Shl(left)) || !is(s.Func, y, a64.Ushr(32-left)) {
		return s.VOr(x, y)
	}
	switch from := s.Args(y)[0]; {
	case from != s.Args(x)[0] || left%8 != 0:
		return s.Emit(vectorInst(insert, a64.Sri(32-left)), from, x)
	case left == 16:
		return s.op1(a64.Rev32H, from)
	default:
		var order mir.Words
		for i := range order {
			order[i] = int32(bits.RotateLeft32(uint32(bytesOfLane(int32(i%halfLanes))), int(left)))
		}
		return s.op2(a64.TblB, from, s.VConst(order))
	}
}

// bytesOfLane returns the indices with which a table lookup takes a lane.
func bytesOfLane(lane int32) int32 { return 0x03020100 + 0x04040404*lane }

func (s selector) shiftBy(op ir.Op, x, count mir.Value) mir.Value {
	byConstant, byLanes := a64.Shl, a64.Ushl
	switch op {
	case ir.OpLShr:
		byConstant = a64.Ushr
	case ir.OpAShr:
		byConstant, byLanes = a64.Sshr, a64.Sshl
	}
	if n, known := s.SplatOf(count); known {
		return s.shift(byConstant, x, n&31)
	}
	if count = s.VAnd(count, s.Splat(31)); op != ir.OpShl {
		count = s.op1(a64.Neg, count)
	}
	return s.op2(byLanes, x, count)
}

func (s selector) floatOp(op ir.Op, x, y, z mir.Value, loose bool) mir.Value {
	switch op {
	case ir.OpFAbs:
		if is(s.Func, x, a64.Fsub) {
			return s.either(a64.Fabd, s.Args(x)[0], s.Args(x)[1])
		}
		return s.op1(a64.Fabs, x)
	case ir.OpFma:
		return s.fma(x, y, z)
	case ir.OpFMin, ir.OpFMax:
		return s.extreme(op == ir.OpFMin, x, y, loose)
	case ir.OpInverseSqrt: // the estimate has 8 bits, so it takes two steps of Newton's
		guess := s.op1(a64.Frsqrte, x)
		for range 2 {
			guess = s.either(a64.Fmul, guess, s.either(a64.Frsqrts, s.either(a64.Fmul, x, guess), guess))
		}
		return guess
	case ir.OpFEq:
		return s.compare(floatEqual, x, y)
	case ir.OpFLt:
		return s.compare(floatGreater, y, x)
	case ir.OpFLe:
		return s.compare(floatAtLeast, y, x)
	case ir.OpFNe:
		return s.VOr(s.compare(floatGreater, x, y), s.compare(floatGreater, y, x))
	case ir.OpFUnordEq:
		return s.VNot(s.floatOp(ir.OpFNe, x, y, 0, loose))
	case ir.OpFUnordNe:
		return s.VNot(s.compare(floatEqual, x, y))
	case ir.OpFUnordLt:
		return s.VNot(s.compare(floatAtLeast, x, y))
	case ir.OpFUnordLe:
		return s.VNot(s.compare(floatGreater, x, y))
	}
	panic("arm64: no instructions for " + op.String())
}

// extreme gives x if either is a NaN or both are zeros. The instruction gives the NaN,
// and puts -0 below +0, which comes to the same if y is a constant that cannot win so.
func (s selector) extreme(least bool, x, y mir.Value, loose bool) mir.Value {
	op, ignoringNaN, winningZero, above, below := a64.Fmax, a64.Fmaxnm, int32(0), y, x
	if least {
		op, ignoringNaN, winningZero, above, below = a64.Fmin, a64.Fminnm, math.MinInt32, x, y
	}
	const infinity = 0x7f800000
	switch c, known := s.SplatOf(y); {
	case loose:
		return s.either(ignoringNaN, x, y)
	case known && c != winningZero && c&math.MaxInt32 <= infinity:
		return s.either(op, x, y)
	}
	return s.VBlend(s.compare(floatGreater, above, below), y, x)
}

// fma takes in the negations of its factors.
func (s selector) fma(x, y, z mir.Value) mir.Value {
	positive := func(v *mir.Value) bool {
		if !is(s.Func, *v, a64.Fneg) {
			return true
		}
		*v = s.Args(*v)[0]
		return false
	}
	op := a64.Fmls
	if positive(&x) == positive(&y) {
		op = a64.Fmla
	}
	return s.Emit(vectorInst(accumulate, op), x, y, z)
}
