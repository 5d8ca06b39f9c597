package program

// Float arithmetic, and linear algebra.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

var (
	basicFloatOps = []ir.Op{ir.OpFAdd, ir.OpFAdd, ir.OpFMul, ir.OpFMul, ir.OpFSub, ir.OpFSub, ir.OpFDiv, ir.OpFNeg, ir.OpFAbs, ir.OpFma, ir.OpFMin, ir.OpFMax}
	otherFloatOps = []ir.Op{
		ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven, ir.OpRound, ir.OpSqrt, ir.OpInverseSqrt, ir.OpFract, ir.OpFSign, ir.OpNMin, ir.OpNMax,
		ir.OpFRem, ir.OpFMod, ir.OpMix, ir.OpStep, ir.OpSmoothStep, ir.OpNormalize, ir.OpReflect, ir.OpFaceForward,
	}
)

// apply emits an op whose arguments all have the type of its result.
func (g *generator) apply(op ir.Op, t ir.Type, r regularity, depth int) ir.Value {
	args := []ir.Value{g.value(t, r, depth)}
	for len(args) < len(op.Info().Signature)-1 {
		args = append(args, g.operand(t, r, depth))
	}
	if last := len(args) - 1; g.OneIn(3) {
		args[0], args[last] = args[last], args[0]
	}
	return g.Emit(op, t, args...)
}

func (g *generator) float(t ir.Type, r regularity, depth int) ir.Value {
	scalar := g.m.ScalarOf(t)
	// The elementary functions are long, so few vectors take them.
	elementary := choice.If(scalar != ir.F64 && (t == scalar || g.OneIn(4)), 4)
	switch g.Weighted(14, 4, elementary, 3, 1, 1, 2, choice.If(t == scalar, 3), choice.If(t != scalar, 4), 1) {
	case 0:
		return g.apply(pick(g, basicFloatOps...), t, r, depth)
	case 1:
		return g.apply(pick(g, otherFloatOps...), t, r, depth)
	case 2:
		op := ir.OpSin + ir.Op(g.Below(int(ir.OpPow-ir.OpSin)+1))
		return g.apply(pick(g, op, op, op, op, ir.OpRadians, ir.OpDegrees), t, r, depth)
	case 3:
		from := g.scalarType()
		x := g.value(g.like(t, from), r, depth)
		if from.IsInt() {
			return g.Emit(pick(g, ir.OpSToF, ir.OpUToF), t, x)
		}
		return g.convert(x, t)
	case 4:
		return g.reinterpret(t, r, depth)
	case 5:
		return g.clamp(pick(g, ir.OpFClamp, ir.OpNClamp), ir.OpNMax, t, r, depth)
	case 6:
		return g.floatIdiom(t, r, depth)
	case 7:
		return g.measure(t, r, depth)
	case 8:
		return g.vectorValue(t, r, depth)
	}
	return g.floatPart(t, r, depth)
}

// floatIdiom is what would be simpler with real numbers, and at times is with floats.
func (g *generator) floatIdiom(t ir.Type, r regularity, depth int) ir.Value {
	x, op := g.value(t, r, depth), pick(g, ir.OpFAdd, ir.OpFMul, ir.OpFSub, ir.OpFDiv, ir.OpFMin, ir.OpFMax)
	scalar := g.m.ScalarOf(t)
	special := g.Splat(t, scalar.FloatBits(pick(g, 0, 1, 2, 0.5, 3))|uint64(g.Below(2))*scalar.SignBit())
	switch g.Weighted(3, 2, 2, 1) {
	case 1:
		return g.eitherOrder(op, t, g.Emit(pick(g, ir.OpFNeg, ir.OpFAbs, ir.OpCopy), t, x), pick(g, x, special))
	case 2:
		y := pick(g, special, g.operand(t, r, 0))
		return g.Emit(ir.OpSelect, t, g.eitherOrder(pick(g, ir.OpFLt, ir.OpFLe, ir.OpFUnordLt, ir.OpFEq), g.like(t, ir.Bool), x, y), x, y)
	case 3:
		return g.eitherOrder(pick(g, ir.OpFAdd, ir.OpFSub), t, g.Emit(ir.OpFMul, t, x, special), g.operand(t, r, depth))
	}
	return g.eitherOrder(op, t, x, special)
}

// floatPart works on the whole part, the significand or the exponent.
func (g *generator) floatPart(t ir.Type, r regularity, depth int) ir.Value {
	x, exponent := g.value(t, r, depth), g.like(t, ir.I32)
	switch g.Weighted(1, 1, 1, choice.If(g.m.ScalarOf(t) == ir.F32, 1)) {
	case 0:
		return g.Extract(g.Emit(ir.OpModf, g.structOf(t, t), x), uint32(g.Below(2)))
	case 1:
		return g.Extract(g.Emit(ir.OpFrexp, g.structOf(t, exponent), x), 0)
	case 2:
		return g.Emit(ir.OpLdexp, t, x, g.operand(exponent, r, 0))
	}
	return g.Emit(ir.OpQuantizeToF16, t, x)
}

// measure makes a scalar of vectors or of a matrix.
func (g *generator) measure(t ir.Type, r regularity, depth int) ir.Value {
	n := g.someLanes()
	vector := g.m.Vector(t, n)
	switch g.Weighted(3, 1, choice.If(g.may(Aggregates), 1), choice.If(t == ir.F32, 3)) {
	case 1:
		return g.Emit(ir.OpLength, t, g.value(vector, r, depth))
	case 2:
		return g.Emit(ir.OpDeterminant, t, g.value(g.matrix(t, n, n), r, depth))
	case 3:
		lanes := pick(g, 2, 4)
		return g.Extract(g.unpack(g.m.Vector(t, lanes), r, depth), uint32(g.Below(lanes)))
	}
	return g.Emit(pick(g, ir.OpDot, ir.OpDot, ir.OpDistance), t, g.value(vector, r, depth), g.operand(vector, r, depth))
}

func (g *generator) vectorValue(t ir.Type, r regularity, depth int) ir.Value {
	scalar, n, k := g.m.Elem(t), g.m.Lanes(t), g.someLanes()
	matrices := choice.If(g.may(Aggregates), 3)
	switch g.Weighted(3, matrices, matrices, choice.If(n == 3, 2), 1, choice.If(scalar == ir.F32 && n != 3, 1)) {
	case 1:
		return g.Emit(ir.OpMatrixTimesVector, t, g.value(g.matrix(scalar, k, n), g.atMost(r), depth), g.value(g.m.Vector(scalar, k), r, depth))
	case 2:
		return g.Emit(ir.OpVectorTimesMatrix, t, g.value(g.m.Vector(scalar, k), r, depth), g.operand(g.matrix(scalar, n, k), r, depth))
	case 3:
		return g.Emit(ir.OpCross, t, g.value(t, r, depth), g.operand(t, r, depth))
	case 4:
		return g.Emit(ir.OpRefract, t, g.value(t, r, depth), g.operand(t, r, 0), g.operand(scalar, r, 0))
	case 5:
		return g.unpack(t, r, depth)
	}
	return g.Emit(ir.OpScale, t, g.value(t, r, depth), g.operand(scalar, r, depth))
}

func (g *generator) unpack(t ir.Type, r regularity, depth int) ir.Value {
	ops := []ir.Op{ir.OpUnpackSnorm4x8, ir.OpUnpackUnorm4x8}
	if g.m.Lanes(t) == 2 {
		ops = []ir.Op{ir.OpUnpackHalf2x16, ir.OpUnpackSnorm2x16, ir.OpUnpackUnorm2x16}
	}
	return g.Emit(pick(g, ops...), t, g.value(ir.U32, r, depth))
}

func (g *generator) matrixValue(t ir.Type, r regularity, depth int) ir.Value {
	scalar, columns, rows := g.m.ScalarOf(t), g.numParts(t), g.m.Lanes(g.m.Elem(t))
	switch g.Weighted(2, 2, 2, 2, choice.If(columns == rows, 2)) {
	case 1:
		return g.Emit(ir.OpTranspose, t, g.value(g.matrix(scalar, rows, columns), r, depth))
	case 2:
		return g.Emit(ir.OpOuterProduct, t, g.value(g.m.Elem(t), r, depth), g.operand(g.m.Vector(scalar, columns), r, depth))
	case 3:
		return g.Emit(ir.OpMatrixTimesMatrix, t, g.value(t, r, depth), g.operand(g.matrix(scalar, columns, columns), r, depth))
	case 4:
		return g.Emit(ir.OpMatrixInverse, t, g.value(t, r, depth))
	}
	return g.Emit(ir.OpScale, t, g.value(t, r, depth), g.operand(scalar, r, depth))
}
