// The rules for bitwise and boolean ops, comparisons and branches.

package opt

import "github.com/weft/weft/internal/ir"

var logicRules = simplifyRules{
	ir.OpAnd: {
		zeroAbsorbs, onesAreIdentity, selfIsIdentity, constantsCombine, repeatIsAbsorbed, dualIsAbsorbed, negationIsAbsorbed, deMorgan,
		{"and(x, not(x)) = 0", func(s *simplifier) bool { return s.inside(s.y, ir.OpNot) == s.x && s.become(s.constant(0)) }},
		{"and(lshr|shl|uconvert(x, c), d) = the operand, if d covers its bits", func(s *simplifier) bool {
			d, known := s.splat(s.y)
			return known && s.possibleBits(s.x)&^d == 0 && s.become(s.x)
		}},
	},
	ir.OpOr: {
		zeroIsIdentity, onesAbsorb, selfIsIdentity, constantsCombine, repeatIsAbsorbed, dualIsAbsorbed, negationIsAbsorbed, deMorgan,
		{"or(x, not(x)) = -1", func(s *simplifier) bool { return s.inside(s.y, ir.OpNot) == s.x && s.become(s.constant(allOnes)) }},
	},
	ir.OpXor: {
		zeroIsIdentity, selfGivesZero, constantsCombine,
		{"xor(x, -1) = not(x)", func(s *simplifier) bool { return s.is(s.y, -1) && s.rewrite(ir.OpNot, s.x) }},
		{"xor(xor(x, y), y) = x", func(s *simplifier) bool { return s.become(s.beside(s.x, ir.OpXor, s.y)) }},
	},
	ir.OpNot: {
		undoesItself,
		{"not(ieq|ine|ult|ule|slt|sle|feq|fne|flt|fle|funordeq|funordne|funordlt|funordle(x, y)) = the opposite comparison", func(s *simplifier) bool {
			opposite := oppositeComparison[s.Op(s.x)]
			if opposite == ir.OpNone || !s.once(s.x) {
				return false
			}
			x, y, _ := s.from(s.x, s.Op(s.x))
			return s.rewrite(opposite, y, x)
		}},
	},

	ir.OpIEq: {
		selfGivesOnes, differenceIsZero, offsetMovesAcross,
		{"ieq(x, c) = x or not(x), for booleans", func(s *simplifier) bool { return s.comparesBoolean(1) }},
	},
	ir.OpINe: {
		selfGivesZero, differenceIsZero, offsetMovesAcross,
		{"ine(x, c) = x or not(x), for booleans", func(s *simplifier) bool { return s.comparesBoolean(0) }},
	},
	ir.OpULt: {
		selfGivesZero, zeroAbsorbs,
		{"ult(-1, x) = false", func(s *simplifier) bool { return s.is(s.x, -1) && s.become(s.constant(0)) }},
	},
	ir.OpULe: {
		selfGivesOnes, onesAbsorb,
		{"ule(0, x) = true", func(s *simplifier) bool { return s.is(s.x, 0) && s.become(s.constant(1)) }},
	},
	ir.OpSLt: {selfGivesZero},
	ir.OpSLe: {selfGivesOnes},
	ir.OpAny: {reducesCopies},
	ir.OpAll: {reducesCopies},

	ir.OpBranch: {
		{"a branch on not(p) swaps its arms", func(s *simplifier) bool {
			p, succs := s.inside(s.x, ir.OpNot), s.Succs(s.BlockOf(s.v))
			if p == 0 {
				return false
			}
			succs[0], succs[1] = succs[1], succs[0]
			return s.setOperand(s.v, 0, p)
		}},
	},
}

var (
	repeatIsAbsorbed = simplifyRule{"op(op(x, y), y) = op(x, y)", func(s *simplifier) bool {
		return s.beside(s.x, s.in.Op, s.y) != 0 && s.become(s.x)
	}}
	dualIsAbsorbed = simplifyRule{"op(and|or(x, y), y) = y", func(s *simplifier) bool {
		return s.beside(s.x, s.dual(), s.y) != 0 && s.become(s.y)
	}}
	negationIsAbsorbed = simplifyRule{"op(and|or(not(y), x), y) = op(x, y)", func(s *simplifier) bool {
		a, b, found := s.from(s.x, s.dual())
		return found && (s.inside(a, ir.OpNot) == s.y && s.rewrite(s.in.Op, b, s.y) || s.inside(b, ir.OpNot) == s.y && s.rewrite(s.in.Op, a, s.y))
	}}
	deMorgan = simplifyRule{"op(not(x), not(y)) = not(dual(x, y))", func(s *simplifier) bool {
		x, y := s.inside(s.x, ir.OpNot), s.inside(s.y, ir.OpNot)
		return x != 0 && y != 0 && s.once(s.x) && s.once(s.y) && s.rewrite(ir.OpNot, s.emit(s.dual(), s.in.Type, x, y))
	}}
	differenceIsZero = simplifyRule{"op(isub|xor(x, y), 0) = op(x, y)", func(s *simplifier) bool {
		x, y, found := s.from(s.x, ir.OpISub)
		if !found {
			x, y, found = s.from(s.x, ir.OpXor)
		}
		return found && s.once(s.x) && s.is(s.y, 0) && s.rewrite(s.in.Op, x, y)
	}}
	offsetMovesAcross = simplifyRule{"op(iadd(x, c), d) = op(x, d-c)", func(s *simplifier) bool {
		x, c, found := s.from(s.x, ir.OpIAdd)
		return found && s.once(s.x) && s.rewrite(s.in.Op, x, s.foldValues(ir.Inst{Op: ir.OpISub, Type: s.Type(x)}, s.y, c))
	}}
	reducesCopies = simplifyRule{"op(splat(x)) = x", func(s *simplifier) bool { return s.become(s.repeatedScalar(s.x)) }}
)

// dual returns or for and, and and for or.
func (s *simplifier) dual() ir.Op { return ir.OpAnd ^ ir.OpOr ^ s.in.Op }

// comparesBoolean simplifies a comparison that leaves a boolean as it is when the constant is same.
func (s *simplifier) comparesBoolean(same uint64) bool {
	c, known := s.splat(s.y)
	return known && s.scalar == ir.Bool && (c == same && s.become(s.x) || s.rewrite(ir.OpNot, s.x))
}

// possibleBits returns the bits that may be set in v, judging by its op alone.
func (s *simplifier) possibleBits(v ir.Value) uint64 {
	all := s.scalar.Mask()
	switch op := s.Op(v); op {
	case ir.OpShl, ir.OpLShr:
		if _, c, found := s.withConst(v, op); found && c < uint64(s.scalar.Bits()) {
			return op.Eval(s.scalar, s.scalar, all, c, 0)
		}
	case ir.OpUConvert:
		return all & s.Module.ScalarOf(s.Type(s.Arg(v, 0))).Mask()
	}
	return all
}
