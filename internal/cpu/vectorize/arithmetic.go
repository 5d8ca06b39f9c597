package vectorize

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// compute emits an instruction that has no effects.
func (v *vectorizer) compute(x ir.Value) (h held) {
	f, s := v.f, v.shapes.Of(x)
	switch {
	case v.shapes.Guessed[x]:
		return v.guess(x)
	case v.isDeferrable(x):
		return held{form: deferred}
	case f.Op(x) == ir.OpBitcast && s.Kind == shape.Uniform && v.values[f.Arg(x, 0)].form == inScalars:
		return v.values[f.Arg(x, 0)]
	case s.Kind != shape.Varying && shape.OnScalars(f.Op(x)) && f.Type(x) != ir.F32:
		h.form = inScalars
		for k := range v.count(s) {
			h.scalars[k] = v.computeScalar(x, k)
		}
	default:
		h.form = inVectors
		for k := range v.count(s) {
			h.vectors[k] = v.computeVector(x, k)
		}
	}
	return spread(h, s)
}

// isDeferrable reports whether x is a varying condition that scalar tests may settle.
func (v *vectorizer) isDeferrable(x ir.Value) bool {
	f := v.f
	if f.Type(x) != ir.Bool || v.shapes.Of(x).Kind != shape.Varying {
		return false
	}
	regular := func(a ir.Value) bool { return v.shape(a).Kind != shape.Varying }
	// Only two comparisons are joined, since asking for a deferred value computes all of it.
	comparison := func(a ir.Value) bool { return regular(a) || v.values[a].form == deferred && f.Op(a) != ir.OpAnd }
	switch f.Op(x) {
	case ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLe, ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return regular(f.Arg(x, 0)) && regular(f.Arg(x, 1))
	case ir.OpAnd:
		return comparison(f.Arg(x, 0)) && comparison(f.Arg(x, 1))
	}
	return false
}

func (v *vectorizer) computeVector(x ir.Value, k int) mir.Value {
	f, op := v.f, v.f.Op(x)
	operands, loose := f.Args(x), v.FastMath && f.Flags(x)&ir.NoContraction == 0
	if loose && op == ir.OpFDiv && f.Op(operands[1]) == ir.OpSqrt && f.Flags(operands[1])&ir.NoContraction == 0 && f.BlockOf(operands[1]) == v.block {
		if one, known := f.ScalarBits(operands[0]); known && ir.F32.Float(one) == 1 {
			op, operands = ir.OpInverseSqrt, f.Args(operands[1])
		}
	}
	var args [3]mir.Value
	for i, a := range operands {
		args[i] = v.vector(a, k)
	}
	switch op {
	case ir.OpBitcast, ir.OpCopy:
		return args[0]
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSMod:
		return divide(vectorUnit{v}, op, args[0], args[1])
	case ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return fits(vectorUnit{v}, op, args[0], args[1])
	}
	return v.selectVector(op, f.Type(x), args, loose)
}

// selectVector folds what it can, and leaves the rest to the target.
func (v *vectorizer) selectVector(op ir.Op, t ir.Type, args [3]mir.Value, loose bool) mir.Value {
	switch x, y := args[0], args[1]; op {
	case ir.OpAnd:
		if _, constant := v.Fold(op, ir.U32, ir.U32, args); !constant {
			return v.VAnd(x, y)
		}
		t = ir.U32
	case ir.OpOr:
		t = ir.U32
	case ir.OpXor:
		return v.VXor(x, y)
	case ir.OpNot:
		return v.VNot(x)
	case ir.OpSelect:
		return v.VBlend(x, y, args[2])
	}
	if shape.OnScalars(op) {
		if folded, constant := v.Fold(op, t, ir.U32, args); constant {
			return folded
		}
	}
	op, args = v.cheapest(op, args)
	return v.target.Vector(v.Builder, op, args, loose)
}

// cheapest replaces a multiply by what is better on every target: a sum, which needs no constant, or a shift.
func (v *vectorizer) cheapest(op ir.Op, args [3]mir.Value) (ir.Op, [3]mir.Value) {
	x, y := args[0], args[1]
	if op == ir.OpIMul && v.Op(x) == mir.VConst {
		x, y = y, x
	}
	switch c, known := v.SplatOf(y); {
	case known && op == ir.OpFMul && uint32(c) == math.Float32bits(2):
		return ir.OpFAdd, [3]mir.Value{x, x}
	case known && op == ir.OpIMul && bits.OnesCount32(uint32(c)) == 1:
		return ir.OpShl, [3]mir.Value{x, v.Splat(int32(bits.TrailingZeros32(uint32(c))))}
	}
	return op, args
}

// vectorOp emits a binary op on vectors of integers.
func (v *vectorizer) vectorOp(op ir.Op, x, y mir.Value) mir.Value {
	t := ir.U32
	if _, compares := conditions[op]; compares {
		t = ir.Bool
	}
	return v.selectVector(op, t, [3]mir.Value{x, y}, false)
}

var conditions = map[ir.Op]mir.Cond{
	ir.OpIEq: mir.Eq, ir.OpINe: mir.Ne, ir.OpULt: mir.ULt, ir.OpULe: mir.ULe, ir.OpSLt: mir.SLt, ir.OpSLe: mir.SLe,
}

// picksFirst gives the condition under which a minimum or a maximum is its first argument.
var picksFirst = [...]mir.Cond{ir.OpUMin: mir.ULe, ir.OpUMax: mir.UGe, ir.OpSMin: mir.SLe, ir.OpSMax: mir.SGe}

var scalarOps = [...]mir.Op{
	ir.OpIAdd: mir.Add, ir.OpISub: mir.Sub, ir.OpIMul: mir.Mul, ir.OpUMulHi: mir.UMulHi, ir.OpSMulHi: mir.SMulHi,
	ir.OpUDiv: mir.UDiv, ir.OpSDiv: mir.SDiv, ir.OpAnd: mir.And, ir.OpOr: mir.Or, ir.OpXor: mir.Xor,
	ir.OpShl: mir.Shl, ir.OpLShr: mir.LShr, ir.OpAShr: mir.AShr,
}

func (v *vectorizer) computeScalar(x ir.Value, k int) affine {
	var args [3]affine
	for i, a := range v.f.Args(x) {
		args[i] = v.scalar(a, k)
	}
	a, b, op := args[0], args[1], v.f.Op(x)
	switch {
	case op == ir.OpIAdd:
		return v.sum(a, b)
	case op == ir.OpISub && a.reg != 0 && b.reg != 0:
		difference := v.affineOf(v.Scalar(mir.Sub, a.reg, b.reg))
		return affine{difference.reg, difference.add + a.add - b.add}
	case op == ir.OpISub:
		return v.sum(a, v.times(b, -1))
	case op == ir.OpINeg:
		return v.times(a, -1)
	case op == ir.OpIMul && b.reg == 0:
		return v.times(a, b.add)
	case op == ir.OpIMul && a.reg == 0:
		return v.times(b, a.add)
	case op == ir.OpShl && b.reg == 0:
		return v.times(a, 1<<(b.add&31))
	}
	return v.affineOf(v.scalarOp(op, v.register(a), v.register(b), v.register(args[2])))
}

func (v *vectorizer) scalarOp(op ir.Op, a, b, c mir.Value) mir.Value {
	switch op {
	case ir.OpNot:
		return v.Scalar(mir.Xor, a, v.Const(-1))
	case ir.OpSAbs:
		return v.scalarOp(ir.OpSMax, a, v.Scalar(mir.Sub, v.Const(0), a), 0)
	case ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		return v.Choose(mir.Comparison{Cond: picksFirst[op], A: a, B: b}, a, b)
	case ir.OpSelect:
		return v.Choose(v.IsSet(a), b, c)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSMod:
		return divide(scalarUnit{v}, op, a, b)
	case ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return fits(scalarUnit{v}, op, a, b)
	}
	return scalarUnit{v}.op(op, a, b)
}

func (v *vectorizer) sum(a, b affine) affine {
	if a.reg != 0 && b.reg != 0 {
		return affine{v.Scalar(mir.Add, a.reg, b.reg), a.add + b.add}
	}
	return affine{a.reg | b.reg, a.add + b.add}
}

func (v *vectorizer) times(a affine, factor int32) affine {
	if a.reg == 0 || factor == 0 {
		return affine{add: a.add * factor}
	}
	return affine{v.Scalar(mir.Mul, a.reg, v.Const(factor)), a.add * factor}
}
