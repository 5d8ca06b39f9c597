// The rules for integer arithmetic, shifts and conversions.

package opt

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
)

var integerRules = simplifyRules{
	ir.OpIAdd: {
		zeroIsIdentity,
		{"iadd(iadd(x, c), d) = iadd(x, c+d)", func(s *simplifier) bool { return s.reassociate(ir.OpIAdd, ir.OpIAdd) }},
		{"iadd(isub(x, c), d) = isub(x, c-d)", func(s *simplifier) bool { return s.reassociate(ir.OpISub, ir.OpISub) }},
		{"iadd(isub(c, x), d) = isub(c+d, x)", (*simplifier).shiftMinuend},
		{"iadd(x, ineg(y)) = isub(x, y)", func(s *simplifier) bool { return s.rewrite(ir.OpISub, s.x, s.inside(s.y, ir.OpINeg)) }},
		{"iadd(isub(x, y), y) = x", func(s *simplifier) bool { x, y, _ := s.from(s.x, ir.OpISub); return y == s.y && s.become(x) }},
	},
	ir.OpISub: {
		zeroIsIdentity, selfGivesZero,
		{"isub(0, x) = ineg(x)", func(s *simplifier) bool { return s.is(s.x, 0) && s.rewrite(ir.OpINeg, s.y) }},
		{"isub(iadd(x, c), d) = iadd(x, c-d)", func(s *simplifier) bool { return s.reassociate(ir.OpIAdd, ir.OpISub) }},
		{"isub(isub(x, c), d) = isub(x, c+d)", func(s *simplifier) bool { return s.reassociate(ir.OpISub, ir.OpIAdd) }},
		{"isub(isub(c, x), d) = isub(c-d, x)", (*simplifier).shiftMinuend},
		{"isub(x, ineg(y)) = iadd(x, y)", func(s *simplifier) bool { return s.rewrite(ir.OpIAdd, s.x, s.inside(s.y, ir.OpINeg)) }},
		{"isub(iadd(x, y), y) = x", func(s *simplifier) bool { return s.become(s.beside(s.x, ir.OpIAdd, s.y)) }},
		{"isub(x, iadd(x, y)) = ineg(y)", func(s *simplifier) bool { return s.rewrite(ir.OpINeg, s.beside(s.y, ir.OpIAdd, s.x)) }},
		{"isub(x, isub(x, y)) = y", func(s *simplifier) bool { x, y, _ := s.from(s.y, ir.OpISub); return x == s.x && s.become(y) }},
	},
	ir.OpIMul: {
		zeroAbsorbs, oneIsIdentity,
		{"imul(x, -1) = ineg(x)", func(s *simplifier) bool { return s.is(s.y, -1) && s.rewrite(ir.OpINeg, s.x) }},
		{"imul(imul(x, c), d) = imul(x, c*d)", func(s *simplifier) bool { return s.reassociate(ir.OpIMul, ir.OpIMul) }},
		{"imul(shl(x, c), d) = imul(x, d<<c)", func(s *simplifier) bool {
			x, c, found := s.from(s.x, ir.OpShl)
			return found && s.rewrite(ir.OpIMul, x, s.fold(ir.OpShl, s.y, c))
		}},
	},
	ir.OpINeg: {
		undoesItself,
		{"ineg(isub(x, y)) = isub(y, x)", func(s *simplifier) bool {
			x, y, found := s.from(s.x, ir.OpISub)
			return found && s.once(s.x) && s.rewrite(ir.OpISub, y, x)
		}},
	},
	ir.OpUDiv: {
		{"udiv(x, c) = lshr(x, log2 c)", func(s *simplifier) bool {
			n, found := s.log2(s.y)
			return found && s.rewrite(ir.OpLShr, s.x, s.constant(n))
		}},
	},
	ir.OpURem: {
		{"urem(x, c) = and(x, c-1)", func(s *simplifier) bool { n, found := s.log2(s.y); return found && s.keepLowBits(n) }},
	},
	ir.OpSDiv: {oneIsIdentity},
	ir.OpSRem: {{"srem(x, 1) = 0", func(s *simplifier) bool { return s.is(s.y, 1) && s.become(s.constant(0)) }}},
	ir.OpSMod: {
		{"smod(x, c) = and(x, c-1)", func(s *simplifier) bool {
			n, found := s.log2(s.y)
			return found && n < uint64(s.scalar.Bits()-1) && s.keepLowBits(n)
		}},
	},
	ir.OpUMin: {selfIsIdentity, zeroAbsorbs, onesAreIdentity, constantsCombine},
	ir.OpUMax: {selfIsIdentity, zeroIsIdentity, onesAbsorb, constantsCombine},
	ir.OpSMin: {selfIsIdentity, constantsCombine},
	ir.OpSMax: {selfIsIdentity, constantsCombine},
	ir.OpSAbs: {idempotent},

	ir.OpShl: {
		zeroIsIdentity, zeroStaysZero, shiftsCombine,
		{"shl(lshr(x, c), c) = and(x, -1<<c)", func(s *simplifier) bool { return s.shiftsBack(ir.OpLShr) }},
		{"shl(imul(x, c), d) = imul(x, c<<d)", func(s *simplifier) bool { return s.once(s.x) && s.reassociate(ir.OpIMul, ir.OpShl) }},
	},
	ir.OpLShr: {
		zeroIsIdentity, zeroStaysZero, shiftsCombine,
		{"lshr(shl(x, c), c) = and(x, -1>>c)", func(s *simplifier) bool { return s.shiftsBack(ir.OpShl) }},
	},
	ir.OpAShr: {zeroIsIdentity, zeroStaysZero, shiftsCombine},

	ir.OpUConvert: {conversionsCombine},
	ir.OpSConvert: {conversionsCombine},
	ir.OpBitcast: {
		{"bitcast(x) = x", func(s *simplifier) bool { return s.Type(s.x) == s.in.Type && s.become(s.x) }},
		{"bitcast(bitcast(x)) = bitcast(x)", func(s *simplifier) bool {
			x := s.inside(s.x, ir.OpBitcast)
			return x != 0 && s.castsDirectly(s.Type(x), s.in.Type) && s.become(x)
		}},
		{"bitcast(iadd(x, y)) = iadd(x, y) of the other signedness", (*simplifier).retypeOperand},
	},
}

// The rules that several ops share.
var (
	zeroIsIdentity   = simplifyRule{"op(x, 0) = x", func(s *simplifier) bool { return s.is(s.y, 0) && s.become(s.x) }}
	oneIsIdentity    = simplifyRule{"op(x, 1) = x", func(s *simplifier) bool { return s.is(s.y, 1) && s.become(s.x) }}
	onesAreIdentity  = simplifyRule{"op(x, -1) = x", func(s *simplifier) bool { return s.is(s.y, -1) && s.become(s.x) }}
	zeroAbsorbs      = simplifyRule{"op(x, 0) = 0", func(s *simplifier) bool { return s.is(s.y, 0) && s.become(s.constant(0)) }}
	onesAbsorb       = simplifyRule{"op(x, -1) = -1", func(s *simplifier) bool { return s.is(s.y, -1) && s.become(s.constant(allOnes)) }}
	zeroStaysZero    = simplifyRule{"op(0, x) = 0", func(s *simplifier) bool { return s.is(s.x, 0) && s.become(s.constant(0)) }}
	selfIsIdentity   = simplifyRule{"op(x, x) = x", func(s *simplifier) bool { return s.x == s.y && s.become(s.x) }}
	selfGivesZero    = simplifyRule{"op(x, x) = 0", func(s *simplifier) bool { return s.x == s.y && s.become(s.constant(0)) }}
	selfGivesOnes    = simplifyRule{"op(x, x) = -1", func(s *simplifier) bool { return s.x == s.y && s.become(s.constant(allOnes)) }}
	undoesItself     = simplifyRule{"op(op(x)) = x", func(s *simplifier) bool { return s.become(s.inside(s.x, s.in.Op)) }}
	idempotent       = simplifyRule{"op(op(x)) = op(x)", func(s *simplifier) bool { return s.Op(s.x) == s.in.Op && s.become(s.x) }}
	constantsCombine = simplifyRule{"op(op(x, c), d) = op(x, op(c, d))", func(s *simplifier) bool { return s.reassociate(s.in.Op, s.in.Op) }}

	shiftsCombine = simplifyRule{"op(op(x, c), d) = op(x, c+d)", func(s *simplifier) bool {
		x, c, found := s.withConst(s.x, s.in.Op)
		d, known := s.splat(s.y)
		switch width := uint64(s.scalar.Bits()); {
		case !found || !known || c >= width || d >= width:
			return false
		case c+d < width || s.in.Op == ir.OpAShr:
			return s.rewrite(s.in.Op, x, s.Splat(s.Type(s.y), min(c+d, width-1)))
		}
		return s.become(s.constant(0))
	}}

	// The outer conversion must not need bits that the inner one has dropped, or filled in another way.
	conversionsCombine = simplifyRule{"op(uconvert|sconvert(x)) = convert(x)", func(s *simplifier) bool {
		inner := s.Op(s.x)
		x := cmp.Or(s.inside(s.x, ir.OpUConvert), s.inside(s.x, ir.OpSConvert))
		if x == 0 || !s.hasValuesOf(s.Type(x)) || !s.hasValuesOf(s.in.Type) {
			return false
		}
		switch from, via, to := s.widthOf(x), s.widthOf(s.x), s.widthOf(s.v); {
		case to == from && via >= to:
			return s.become(x)
		case to < from && via >= to, via > from && inner == s.in.Op:
			return s.rewrite(s.in.Op, x)
		}
		return false
	}}
)

const allOnes = 1<<64 - 1

func (s *simplifier) widthOf(v ir.Value) uint { return s.Module.ScalarOf(s.Type(v)).Bits() }

// reassociate turns the current op of inner(x, c) and d into inner(x, combine(c, d)).
func (s *simplifier) reassociate(inner, combine ir.Op) bool {
	x, c, found := s.from(s.x, inner)
	return found && s.rewrite(inner, x, s.fold(combine, c, s.y))
}

func (s *simplifier) shiftMinuend() bool {
	c, x, found := s.from(s.x, ir.OpISub)
	return found && s.rewrite(ir.OpISub, s.fold(s.in.Op, c, s.y), x)
}

func (s *simplifier) keepLowBits(n uint64) bool { return s.rewrite(ir.OpAnd, s.x, s.constant(1<<n-1)) }

func (s *simplifier) shiftsBack(inner ir.Op) bool {
	x, c, found := s.from(s.x, inner)
	return found && c == s.y && s.isPlainConst(c) && s.rewrite(ir.OpAnd, x, s.fold(s.in.Op, s.constant(allOnes), c))
}

// castsDirectly reports whether one bitcast joins two types: the lanes of one must divide those of the other.
func (s *simplifier) castsDirectly(from, to ir.Type) bool {
	m := s.Module
	return m.ScalarOf(from).IsScalar() && m.ScalarOf(to).IsScalar() && (m.Lanes(from)%m.Lanes(to) == 0 || m.Lanes(to)%m.Lanes(from) == 0)
}

// isSignCast reports whether v is a bitcast that changes only the signedness of integers.
func (s *simplifier) isSignCast(v ir.Value) bool {
	x := s.inside(v, ir.OpBitcast)
	if x == 0 {
		return false
	}
	from, to := s.Module.ScalarOf(s.Type(x)), s.Module.ScalarOf(s.Type(v))
	// A relaxed integer has only its low bits, and its type says how they are extended.
	return from.IsInt() && to.IsInt() && from.Bits() == to.Bits() && (s.Flags(v)|s.Flags(x))&ir.Relaxed == 0
}

// ignoresSignedness reports whether SPIR-V lets the result and the integer operands of an op have either signedness.
func ignoresSignedness(op ir.Op) bool {
	switch op {
	case ir.OpIAdd, ir.OpISub, ir.OpIMul, ir.OpINeg, ir.OpSDiv, ir.OpSRem, ir.OpSMod,
		ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSConvert, ir.OpFToS, ir.OpBitCount,
		ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax, ir.OpUClamp, ir.OpSClamp, ir.OpSAbs,
		ir.OpIEq, ir.OpINe, ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLe, ir.OpUToF, ir.OpSToF:
		return true
	}
	return false
}

// skipSignCasts lets an op that takes either signedness read past a bitcast.
func (s *simplifier) skipSignCasts() (changed bool) {
	op, first := s.in.Op, 0
	switch {
	case op == ir.OpAccess || op == ir.OpExtractDynamic || op == ir.OpBitFieldUExtract || op == ir.OpBitFieldSExtract:
		first = 1
	case op == ir.OpInsertDynamic || op == ir.OpBitFieldInsert:
		first = 2
	case op != ir.OpUConvert && op != ir.OpSwitch && !ignoresSignedness(op) || s.in.Flags&ir.Relaxed != 0:
		return false
	}
	for i, arg := range s.Args(s.v) {
		if i >= first && s.isSignCast(arg) && (op != ir.OpAccess || !s.indexNeedsSign(arg)) {
			s.in.Flags |= s.Flags(arg) & ir.NonUniform
			s.SetInst(s.v, s.in)
			changed = s.setOperand(s.v, i, s.Arg(arg, 0))
		}
	}
	return changed
}

// indexNeedsSign reports whether the type of an index matters: it says how a narrow one
// is extended, and how a fault on a CPU prints any.
func (s *simplifier) indexNeedsSign(index ir.Value) bool {
	return s.Type(index).Bits() < 32 || s.Target == TargetCPU
}

// retypeOperand lets the instruction under a bitcast give the wanted signedness itself.
func (s *simplifier) retypeOperand() bool {
	if !s.once(s.x) || !s.isSignCast(s.v) || !ignoresSignedness(s.Op(s.x)) {
		return false
	}
	s.retype(s.x, s.in.Type)
	return s.become(s.x)
}
