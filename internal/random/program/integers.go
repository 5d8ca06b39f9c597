package program

// Integer arithmetic, and conditions.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

// eitherOrder emits a binary op, at times with its arguments exchanged.
func (g *generator) eitherOrder(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	if g.OneIn(3) {
		x, y = y, x
	}
	return g.Emit(op, t, x, y)
}

func (g *generator) integer(t ir.Type, r regularity, depth int) ir.Value {
	scalar := g.m.ScalarOf(t)
	// Vulkan has the ops on single bits only for words.
	bitwise := scalar.Bits() == 32 || g.loose()
	switch g.Weighted(10, 4, 4, 4, 4, 2, 3, 1, 1, choice.If(bitwise, 2), choice.If(g.hasFloats(), 3), 3) {
	case 0:
		op := pick(g, ir.OpIAdd, ir.OpIAdd, ir.OpIAdd, ir.OpISub, ir.OpISub, ir.OpXor, ir.OpXor, ir.OpIMul, ir.OpAnd, ir.OpOr)
		return g.eitherOrder(op, t, g.value(t, r, depth), g.operand(t, r, depth))
	case 1:
		factor := pick[uint64](g, 2, 3, 4, 8, 64, 1<<64-1, 1<<64-2, 0x24924925, 0x40000001, 1<<21)
		return g.Emit(pick(g, ir.OpIMul, ir.OpIMul, ir.OpIAdd, ir.OpAnd), t, g.value(t, r, depth), g.Splat(t, factor))
	case 2:
		return g.eitherOrder(pick(g, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax), t, g.value(t, r, depth), g.operand(t, r, depth))
	case 3:
		return g.divide(g.value(t, r, depth), g.operand(t, r, depth))
	case 4:
		return g.shift(t, r, depth)
	case 5:
		return g.Emit(pick(g, ir.OpNot, ir.OpINeg, ir.OpSAbs, ir.OpNot, ir.OpINeg, ir.OpSSign), t, g.value(t, r, depth))
	case 6:
		if from := g.intType(); from.Bits() != scalar.Bits() {
			return g.Emit(pick(g, ir.OpUConvert, ir.OpSConvert), t, g.value(g.like(t, from), r, depth))
		}
		return g.reinterpret(t, r, depth)
	case 7:
		ops := pick(g, [2]ir.Op{ir.OpUClamp, ir.OpUMax}, [2]ir.Op{ir.OpSClamp, ir.OpSMax})
		return g.clamp(ops[0], ops[1], t, r, depth)
	case 8:
		return g.extended(t, r, depth)
	case 9:
		return g.bitOp(t, r, depth)
	case 10:
		return g.fromFloat(t, r, depth)
	}
	return g.intIdiom(t, r, depth)
}

func (g *generator) clamp(op, greater ir.Op, t ir.Type, r regularity, depth int) ir.Value {
	x, low, high := g.value(t, r, depth), g.operand(t, r, 0), g.operand(t, r, 0)
	if !g.strays(2) {
		high = g.Emit(greater, t, low, high)
	}
	return g.Emit(op, t, x, low, high)
}

func (g *generator) divide(x, y ir.Value) ir.Value {
	t, op := g.Type(x), pick(g, ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem, ir.OpSMod)
	bits, isConstant := g.ScalarBits(y)
	if safe := isConstant && bits != 0 && bits != t.Mask(); !safe && !g.loose() {
		// Neither 0 nor -1.
		bad := g.Emit(ir.OpULe, g.like(t, ir.Bool), g.Emit(ir.OpIAdd, t, y, g.Splat(t, 1)), g.Splat(t, 1))
		y = g.Emit(ir.OpSelect, t, bad, g.Splat(t, 3), y)
	}
	return g.Emit(op, t, x, y)
}

func (g *generator) shift(t ir.Type, r regularity, depth int) ir.Value {
	op, x, width := pick(g, ir.OpShl, ir.OpLShr, ir.OpAShr), g.value(t, r, depth), int(g.m.ScalarOf(t).Bits())
	countType := g.like(t, g.intType())
	if !g.OneIn(2) {
		return g.Emit(op, t, x, g.Splat(countType, uint64(pick(g, 1, 2, 3, width/2, width-1, g.Below(width)))))
	}
	count := g.operand(countType, r, depth)
	if !g.strays(2) {
		count = g.Emit(ir.OpAnd, countType, count, g.Splat(countType, uint64(width-1)))
	}
	return g.Emit(op, t, x, count)
}

// extended takes a half of a result that has twice the width.
func (g *generator) extended(t ir.Type, r regularity, depth int) ir.Value {
	x, y := g.value(t, r, depth), g.operand(t, r, depth)
	if g.Dialect == Go {
		return g.Emit(pick(g, ir.OpUMulHi, ir.OpSMulHi), t, x, y)
	}
	op := pick(g, ir.OpAddCarry, ir.OpSubBorrow, ir.OpUMulExtended, ir.OpSMulExtended)
	return g.Extract(g.Emit(op, g.structOf(t, t), x, y), uint32(g.Weighted(1, 3)))
}

func (g *generator) bitOp(t ir.Type, r regularity, depth int) ir.Value {
	x := g.value(t, r, depth)
	if !g.OneIn(2) {
		return g.Emit(pick(g, ir.OpBitCount, ir.OpBitReverse, ir.OpFindLSB, ir.OpFindUMSB, ir.OpFindSMSB), t, x)
	}
	half := int(g.m.ScalarOf(t).Bits() / 2)
	within := func() ir.Value {
		if !g.OneIn(2) {
			return g.word(g.Below(half + 1))
		}
		return g.Emit(ir.OpURem, ir.U32, g.operand(ir.U32, r, 0), g.word(half+1+choice.If(g.strays(3), 40)))
	}
	if g.OneIn(3) {
		return g.Emit(ir.OpBitFieldInsert, t, x, g.operand(t, r, depth), within(), within())
	}
	return g.Emit(pick(g, ir.OpBitFieldUExtract, ir.OpBitFieldSExtract), t, x, within(), within())
}

func (g *generator) fromFloat(t ir.Type, r regularity, depth int) ir.Value {
	from := g.like(t, g.floatType())
	switch isWord := g.m.ScalarOf(t).Bits() == 32; g.Weighted(5, 3, choice.If(isWord, 1), choice.If(isWord && from == ir.F32, 1)) {
	case 1:
		return g.reinterpret(t, r, depth)
	case 2:
		exponent := g.like(t, ir.I32)
		return g.convert(g.Extract(g.Emit(ir.OpFrexp, g.structOf(from, exponent), g.value(from, r, depth)), 1), t)
	case 3:
		op, lanes := pick(g, ir.OpPackHalf2x16, ir.OpPackSnorm2x16, ir.OpPackUnorm2x16, ir.OpPackSnorm4x8, ir.OpPackUnorm4x8), 2
		if op <= ir.OpPackUnorm4x8 {
			lanes = 4
		}
		return g.Emit(op, t, g.withoutNaN(g.value(g.m.Vector(ir.F32, lanes), r, depth)))
	}
	return g.floatToInt(g.value(from, r, depth), t, g.OneIn(2))
}

// intIdiom uses a value twice, as the rules of the simplifier and of the back ends look for.
func (g *generator) intIdiom(t ir.Type, r regularity, depth int) ir.Value {
	x, width := g.value(t, r, depth), uint64(g.m.ScalarOf(t).Bits())
	switch g.Weighted(4, 2, 2, 2) {
	case 1:
		left := 1 + uint64(g.Below(int(width-1)))
		right := pick(g, width-left, width-left, left)
		shifted := g.Emit(ir.OpShl, t, x, g.Splat(t, left))
		if g.OneIn(2) {
			return g.Emit(pick(g, ir.OpLShr, ir.OpAShr), t, shifted, g.Splat(t, right))
		}
		return g.Emit(ir.OpOr, t, shifted, g.Emit(ir.OpLShr, t, x, g.Splat(t, right)))
	case 2:
		y := g.operand(t, r, 0)
		cond := g.eitherOrder(pick(g, comparisons...), g.like(t, ir.Bool), x, y)
		return g.Emit(ir.OpSelect, t, cond, x, pick(g, y, y, g.Splat(t, 0), g.Splat(t, 1)))
	case 3:
		first, second := pick(g, pairedOps...), pick(g, pairedOps...)
		return g.Emit(pick(g, first, second), t, g.eitherOrder(first, t, x, g.Const(g.constant(t))), g.Const(g.constant(t)))
	}
	y := g.operand(t, r, 0)
	return g.eitherOrder(pick(g, pairedOps...), t, g.eitherOrder(pick(g, pairedOps...), t, x, y), pick(g, x, y))
}

var (
	pairedOps   = []ir.Op{ir.OpIAdd, ir.OpISub, ir.OpIMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpUMin, ir.OpSMax, ir.OpUMax, ir.OpSMin}
	comparisons = []ir.Op{ir.OpULt, ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLt, ir.OpSLe, ir.OpIEq, ir.OpINe}
)

func (g *generator) truth(t ir.Type, r regularity, depth int) ir.Value {
	switch g.Weighted(6, 5, choice.If(depth > 0, 4), choice.If(g.hasFloats(), 4), choice.If(t == ir.Bool && depth > 0, 1), choice.If(g.Dialect == Go && t == ir.Bool, 2)) {
	case 1:
		of := g.like(t, g.intType())
		masked := g.Emit(ir.OpAnd, of, g.value(of, r, depth), g.Splat(of, pick[uint64](g, 1, 1, 2, 3, 4, 8, 16, 32)))
		return g.Emit(pick(g, ir.OpIEq, ir.OpINe), t, masked, g.Splat(of, 0))
	case 2:
		if g.OneIn(4) {
			return g.Emit(ir.OpNot, t, g.value(t, r, depth))
		}
		return g.Emit(pick(g, ir.OpAnd, ir.OpOr, ir.OpAnd, ir.OpOr, ir.OpINe, ir.OpIEq), t, g.value(t, r, depth), g.value(t, g.atMost(r), depth))
	case 3:
		of := g.like(t, g.floatType())
		if g.OneIn(8) {
			return g.Emit(pick(g, ir.OpIsNaN, ir.OpIsInf), t, g.value(of, r, depth))
		}
		op := pick(g, ir.OpFLt, ir.OpFLe, ir.OpFLt, ir.OpFUnordLt, ir.OpFUnordLe, ir.OpFEq, ir.OpFNe, ir.OpFUnordEq, ir.OpFUnordNe)
		return g.eitherOrder(op, t, g.value(of, r, depth), g.operand(of, r, depth))
	case 4:
		return g.Emit(pick(g, ir.OpAny, ir.OpAll), t, g.value(g.m.Vector(t, g.someLanes()), r, depth))
	case 5:
		return g.fits(r, depth)
	}
	of := g.like(t, g.intType())
	return g.eitherOrder(pick(g, comparisons...), t, g.value(of, r, depth), g.operand(of, r, depth))
}

// fits is one of Go's tests for overflow.
func (g *generator) fits(r regularity, depth int) ir.Value {
	var x ir.Value
	if g.OneIn(2) && r >= strided {
		x = g.sweep()
	} else {
		x = g.value(ir.U32, r, depth)
	}
	return g.Emit(pick(g, ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits), ir.Bool, x, g.operand(ir.U32, r, depth))
}

// guessable is a word about which code that guesses makes one assumption.
func (g *generator) guessable() ir.Value {
	x, bound := g.sweep(), g.value(ir.U32, steady, 0)
	switch g.Weighted(3, 2, 1) {
	case 0:
		return g.Emit(ir.OpSelect, ir.U32, g.eitherOrder(pick(g, comparisons...), ir.Bool, x, bound), g.word(1), g.word(2))
	case 1:
		return g.eitherOrder(pick(g, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax), ir.U32, x, bound)
	}
	return g.divide(x, bound)
}
