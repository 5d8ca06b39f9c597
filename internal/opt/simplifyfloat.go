// The rules for floats. The exact ones keep every bit but the sign and payload of a NaN.

package opt

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

var exactFloatRules = simplifyRules{
	ir.OpFAdd: {
		{"fadd(x, -0) = x", func(s *simplifier) bool { return s.isNegativeZero(s.y) && s.become(s.x) }},
		{"fadd(x, fneg(y)) = fsub(x, y)", func(s *simplifier) bool { return s.rewrite(ir.OpFSub, s.x, s.inside(s.y, ir.OpFNeg)) }},
	},
	ir.OpFSub: {
		zeroIsIdentity,
		{"fsub(-0, x) = fneg(x)", func(s *simplifier) bool { return s.isNegativeZero(s.x) && s.rewrite(ir.OpFNeg, s.y) }},
		{"fsub(x, fneg(y)) = fadd(x, y)", func(s *simplifier) bool { return s.rewrite(ir.OpFAdd, s.x, s.inside(s.y, ir.OpFNeg)) }},
		{"fsub(fneg(x), c) = fsub(-c, x)", func(s *simplifier) bool {
			x := s.inside(s.x, ir.OpFNeg)
			return x != 0 && s.rewrite(ir.OpFSub, s.negated(s.y), x)
		}},
	},
	ir.OpFMul: {
		floatOneIsIdentity, floatMinusOneNegates, negationsCancel,
		{"fmul(x, splat(y)) = scale(x, y)", func(s *simplifier) bool {
			return s.Target == TargetSPIRV && s.rewrite(ir.OpScale, s.x, s.repeatedScalar(s.y))
		}},
	},
	ir.OpScale: {floatOneIsIdentity, negationsCancel},
	ir.OpFDiv: {
		floatOneIsIdentity, floatMinusOneNegates, negationsCancel,
		{"fdiv(x, c) = fmul(x, 1/c), for a power of two", func(s *simplifier) bool {
			c, known := s.splat(s.y)
			if !known {
				return false
			}
			fraction, _ := math.Frexp(s.scalar.Float(c))
			return math.Abs(fraction) == 0.5 && s.multiplyByInverse()
		}},
	},
	ir.OpFma: {
		{"fma(x, 1, y) = fadd(x, y)", func(s *simplifier) bool { return s.isFloat(s.y, 1) && s.rewrite(ir.OpFAdd, s.x, s.z) }},
		{"fma(x, y, -0) = fmul(x, y)", func(s *simplifier) bool { return s.isNegativeZero(s.z) && s.rewrite(ir.OpFMul, s.x, s.y) }},
	},
	ir.OpFNeg: {
		undoesItself,
		{"fneg(fmul(x, c)) = fmul(x, -c)", func(s *simplifier) bool {
			x, c, found := s.from(s.x, ir.OpFMul)
			if !found || !s.once(s.x) || !s.isPlainConst(c) {
				return false
			}
			s.in.Flags |= s.Flags(s.x) & ir.NoContraction
			return s.rewrite(ir.OpFMul, x, s.negated(c))
		}},
	},
	ir.OpFAbs: {
		idempotent,
		{"fabs(fneg(x)) = fabs(x)", func(s *simplifier) bool { return s.rewrite(ir.OpFAbs, s.inside(s.x, ir.OpFNeg)) }},
	},
	ir.OpFMin:      {selfIsIdentity},
	ir.OpFMax:      {selfIsIdentity},
	ir.OpFClamp:    {clampsAgain},
	ir.OpNClamp:    {clampsAgain},
	ir.OpFloor:     {wholeStaysWhole},
	ir.OpCeil:      {wholeStaysWhole},
	ir.OpTrunc:     {wholeStaysWhole},
	ir.OpRound:     {wholeStaysWhole},
	ir.OpRoundEven: {wholeStaysWhole},
	ir.OpFToS:      {conversionTruncates},
	ir.OpFToU:      {conversionTruncates},
	ir.OpFConvert: {
		{"fconvert(fconvert(x)) = fconvert(x), if the first one widens", func(s *simplifier) bool {
			x := s.inside(s.x, ir.OpFConvert)
			return x != 0 && s.widthOf(x) < s.widthOf(s.x) && (s.Type(x) == s.in.Type && s.become(x) || s.rewrite(ir.OpFConvert, x))
		}},
	},
}

var (
	floatOneIsIdentity   = simplifyRule{"op(x, 1) = x", func(s *simplifier) bool { return s.isFloat(s.y, 1) && s.become(s.x) }}
	floatMinusOneNegates = simplifyRule{"op(x, -1) = fneg(x)", func(s *simplifier) bool { return s.isFloat(s.y, -1) && s.rewrite(ir.OpFNeg, s.x) }}
	negationsCancel      = simplifyRule{"op(fneg(x), fneg(y)) = op(x, y), where a constant counts as negated", func(s *simplifier) bool {
		return (s.Op(s.x) == ir.OpFNeg || s.Op(s.y) == ir.OpFNeg) && s.rewrite(s.in.Op, s.negated(s.x), s.negated(s.y))
	}}
	clampsAgain = simplifyRule{"op(op(x, c, d), c, d) = op(x, c, d)", func(s *simplifier) bool {
		return s.Op(s.x) == s.in.Op && s.Arg(s.x, 1) == s.y && s.Arg(s.x, 2) == s.z && s.become(s.x)
	}}
	wholeStaysWhole = simplifyRule{"op(floor|ceil|trunc|round|roundeven|utof|stof(x)) = the operand", func(s *simplifier) bool {
		switch s.Op(s.x) {
		case ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRound, ir.OpRoundEven, ir.OpUToF, ir.OpSToF:
			return s.become(s.x)
		}
		return false
	}}
	conversionTruncates = simplifyRule{"op(trunc(x)) = op(x)", func(s *simplifier) bool { return s.rewrite(s.in.Op, s.inside(s.x, ir.OpTrunc)) }}
)

// fastFloatRules may change the last bits, the sign of a zero, and what becomes of infinities and NaNs.
var fastFloatRules = simplifyRules{
	ir.OpFAdd: {
		{"fadd(x, 0) = x", func(s *simplifier) bool { return s.loose(s.v) && s.is(s.y, 0) && s.become(s.x) }},
		{"fadd(fmul(x, fsub(1, z)), fmul(y, z)) = fadd(x, fmul(fsub(y, x), z))", (*simplifier).shortenInterpolation},
		{"fadd(fmul(x, y), z) = fma(x, y, z)", func(s *simplifier) bool { return s.fusable(s.x) && s.fuse(s.x, s.y) }},
	},
	ir.OpFSub: {
		{"fsub(fmul(x, y), c) = fma(x, y, -c)", func(s *simplifier) bool { return s.fusable(s.x) && s.fuse(s.x, s.negated(s.y)) }},
		{"fsub(y, fmul(x, c)) = fma(x, -c, y)", func(s *simplifier) bool {
			return s.fusable(s.y) && s.rewrite(ir.OpFma, s.Arg(s.y, 0), s.negated(s.Arg(s.y, 1)), s.x)
		}},
	},
	ir.OpFMul: {
		{"fmul(x, 0) = 0", func(s *simplifier) bool { return s.loose(s.v) && s.is(s.y, 0) && s.become(s.y) }},
		{"fmul(fmul(x, c), d) = fmul(x, c*d)", func(s *simplifier) bool {
			x, c, found := s.from(s.x, ir.OpFMul)
			return found && s.loose(s.v) && s.loose(s.x) && s.rewrite(ir.OpFMul, x, s.ifNormal(s.fold(ir.OpFMul, c, s.y)))
		}},
	},
	ir.OpFDiv: {
		{"fdiv(x, c) = fmul(x, 1/c)", func(s *simplifier) bool { return s.loose(s.v) && s.isPlainConst(s.y) && s.multiplyByInverse() }},
	},
}

func (s *simplifier) isNegativeZero(v ir.Value) bool { return s.isFloat(v, math.Copysign(0, -1)) }

// loose reports whether fast math may touch v.
func (s *simplifier) loose(v ir.Value) bool { return s.Flags(v)&ir.NoContraction == 0 }

// negated returns the negation of v if that costs no instruction, or 0.
func (s *simplifier) negated(v ir.Value) ir.Value {
	if s.isPlainConst(v) {
		return s.foldValues(ir.Inst{Op: ir.OpFNeg, Type: s.Type(v)}, v)
	}
	return s.inside(v, ir.OpFNeg)
}

// ifNormal returns a constant if each lane is a normal number, which no device flushes; or 0.
func (s *simplifier) ifNormal(v ir.Value) ir.Value {
	if v == 0 {
		return 0
	}
	var room [4]ir.Leaf
	for _, leaf := range s.Module.AppendLeaves(room[:0], s.ConstOf(v)) {
		exponentBits := leaf.Type.FloatBits(math.Inf(1))
		if exponent := leaf.Word & exponentBits; exponent == 0 || exponent == exponentBits {
			return 0
		}
	}
	return v
}

func (s *simplifier) multiplyByInverse() bool {
	return s.rewrite(ir.OpFMul, s.x, s.ifNormal(s.fold(ir.OpFDiv, s.constant(s.scalar.FloatBits(1)), s.ifNormal(s.y))))
}

func (s *simplifier) isLoneProduct(v ir.Value) bool {
	return s.inside(v, ir.OpFMul) != 0 && s.once(v) && s.loose(v) && s.loose(s.v)
}

func (s *simplifier) shortenInterpolation() bool {
	if !s.isLoneProduct(s.x) || !s.isLoneProduct(s.y) {
		return false
	}
	for i := range 2 {
		x, rest := s.Arg(s.x, i), s.Arg(s.x, 1-i)
		one, t, found := s.from(rest, ir.OpFSub)
		if y := s.beside(s.y, ir.OpFMul, t); found && y != 0 && s.isFloat(one, 1) && s.loose(rest) {
			span := s.fold(ir.OpFSub, y, x)
			if span == 0 {
				span = s.emit(ir.OpFSub, s.in.Type, y, x)
			}
			return s.rewrite(ir.OpFAdd, x, s.emit(ir.OpFMul, s.in.Type, t, span))
		}
	}
	return false
}

// fusable reports whether a product may join the current sum. A CPU's back end does that itself.
func (s *simplifier) fusable(v ir.Value) bool {
	return s.Fuse && s.Target == TargetSPIRV && s.isLoneProduct(v) && s.BlockOf(v) == s.BlockOf(s.v)
}

func (s *simplifier) fuse(product, addend ir.Value) bool {
	return s.rewrite(ir.OpFma, s.Arg(product, 0), s.Arg(product, 1), addend)
}
