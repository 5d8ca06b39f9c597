// The rules for selects, and for ops on a select or a phi of constants.

package opt

import "github.com/weft/weft/internal/ir"

var selectRules = simplifyRules{
	ir.OpSelect: {
		{"select(-1, x, y) = x", func(s *simplifier) bool { return s.is(s.x, -1) && s.become(s.y) }},
		{"select(0, x, y) = y", func(s *simplifier) bool { return s.is(s.x, 0) && s.become(s.z) }},
		{"select(p, x, x) = x", func(s *simplifier) bool { return s.y == s.z && s.become(s.y) }},
		{"select(p, x, undef) = x", func(s *simplifier) bool {
			return s.mayBeAnything(s.z) && s.become(s.y) || s.mayBeAnything(s.y) && s.become(s.z)
		}},
		{"select(not(p), x, y) = select(p, y, x)", func(s *simplifier) bool { return s.rewrite(ir.OpSelect, s.inside(s.x, ir.OpNot), s.z, s.y) }},
		{"select(splat(p), x, y) = select(p, x, y)", func(s *simplifier) bool {
			return s.selectsWholes() && s.rewrite(ir.OpSelect, s.repeatedScalar(s.x), s.y, s.z)
		}},

		{"select(p, -1, x) = or(p, x)", func(s *simplifier) bool {
			return s.picksBooleans() && (s.y == s.x || s.is(s.y, -1)) && s.rewrite(ir.OpOr, s.x, s.z)
		}},
		{"select(p, x, 0) = and(p, x)", func(s *simplifier) bool {
			return s.picksBooleans() && (s.z == s.x || s.is(s.z, 0)) && s.rewrite(ir.OpAnd, s.x, s.y)
		}},
		{"select(p, 0, -1) = not(p)", func(s *simplifier) bool {
			return s.picksBooleans() && s.is(s.y, 0) && s.is(s.z, -1) && s.rewrite(ir.OpNot, s.x)
		}},
		{"select(p, x, not(p)) = or(not(p), x)", func(s *simplifier) bool { return s.inside(s.z, ir.OpNot) == s.x && s.rewrite(ir.OpOr, s.z, s.y) }},
		{"select(p, not(p), x) = and(not(p), x)", func(s *simplifier) bool { return s.inside(s.y, ir.OpNot) == s.x && s.rewrite(ir.OpAnd, s.y, s.z) }},

		{"select(p, select(p, x, y), z) = select(p, x, z)", func(s *simplifier) bool { return s.decideInner(s.v, 1, 1, 0) }},
		{"select(p, z, select(p, x, y)) = select(p, z, y)", func(s *simplifier) bool { return s.decideInner(s.v, 2, 2, 0) }},
		{"select(p, iadd|fmul|udiv(z, select(p, x, y)), w) = select(p, op(z, x), w)", func(s *simplifier) bool { return s.decideInner(s.v, 1, 1, selectChainDepth) }},
		{"select(p, w, fneg|not(select(p, x, y))) = select(p, w, op(y))", func(s *simplifier) bool { return s.decideInner(s.v, 2, 2, selectChainDepth) }},
		{"select(p, select(q, x, y), y) = select(and(p, q), x, y)", func(s *simplifier) bool {
			return s.isLoneSelect(s.y) && s.Arg(s.y, 2) == s.z && s.rewrite(ir.OpSelect, s.emit(ir.OpAnd, s.Type(s.x), s.x, s.Arg(s.y, 0)), s.Arg(s.y, 1), s.z)
		}},
		{"select(p, x, select(q, x, y)) = select(or(p, q), x, y)", func(s *simplifier) bool {
			return s.isLoneSelect(s.z) && s.Arg(s.z, 1) == s.y && s.rewrite(ir.OpSelect, s.emit(ir.OpOr, s.Type(s.x), s.x, s.Arg(s.z, 0)), s.y, s.Arg(s.z, 2))
		}},

		{"select(ieq(x, y), x, y) = y", func(s *simplifier) bool { return s.beside(s.x, ir.OpIEq, s.y) == s.z && s.become(s.z) }},
		{"select(ine(x, y), x, y) = x", func(s *simplifier) bool { return s.beside(s.x, ir.OpINe, s.y) == s.z && s.become(s.y) }},
		{"select(ult|ule(x, y), x, y) = umin(x, y)", func(s *simplifier) bool {
			return s.orders(ir.OpULt, ir.OpULe, s.y, s.z) && s.rewrite(ir.OpUMin, s.y, s.z)
		}},
		{"select(ult|ule(y, x), x, y) = umax(x, y)", func(s *simplifier) bool {
			return s.orders(ir.OpULt, ir.OpULe, s.z, s.y) && s.rewrite(ir.OpUMax, s.y, s.z)
		}},
		{"select(slt|sle(x, y), x, y) = smin(x, y)", func(s *simplifier) bool {
			return s.orders(ir.OpSLt, ir.OpSLe, s.y, s.z) && s.rewrite(ir.OpSMin, s.y, s.z)
		}},
		{"select(slt|sle(y, x), x, y) = smax(x, y)", func(s *simplifier) bool {
			return s.orders(ir.OpSLt, ir.OpSLe, s.z, s.y) && s.rewrite(ir.OpSMax, s.y, s.z)
		}},
		// Only the op table says what min and max do with a NaN.
		{"select(flt(x, y), x, y) = fmin(y, x)", func(s *simplifier) bool {
			return s.Target == TargetCPU && s.orders(ir.OpFLt, ir.OpFLt, s.y, s.z) && s.rewrite(ir.OpFMin, s.z, s.y)
		}},
		{"select(flt(y, x), x, y) = fmax(y, x)", func(s *simplifier) bool {
			return s.Target == TargetCPU && s.orders(ir.OpFLt, ir.OpFLt, s.z, s.y) && s.rewrite(ir.OpFMax, s.z, s.y)
		}},
	},

	ir.OpIEq: {foldsBothArms}, ir.OpINe: {foldsBothArms},
	ir.OpULt: {foldsBothArms}, ir.OpULe: {foldsBothArms}, ir.OpSLt: {foldsBothArms}, ir.OpSLe: {foldsBothArms},
	ir.OpFEq: {foldsBothArms}, ir.OpFUnordNe: {foldsBothArms}, ir.OpFLt: {foldsBothArms}, ir.OpFLe: {foldsBothArms},
	ir.OpIAdd: {foldsBothArms}, ir.OpISub: {foldsBothArms}, ir.OpIMul: {foldsBothArms},
	ir.OpAnd: {foldsBothArms}, ir.OpOr: {foldsBothArms}, ir.OpXor: {foldsBothArms}, ir.OpShl: {foldsBothArms}, ir.OpLShr: {foldsBothArms},
	ir.OpFAdd: {foldsBothArms}, ir.OpFSub: {foldsBothArms}, ir.OpFMul: {foldsBothArms},
	ir.OpINeg: {foldsBothArmsAlone}, ir.OpFNeg: {foldsBothArmsAlone}, ir.OpUToF: {foldsBothArmsAlone}, ir.OpSToF: {foldsBothArmsAlone},
	ir.OpUConvert: {foldsBothArmsAlone}, ir.OpSConvert: {foldsBothArmsAlone}, ir.OpFConvert: {foldsBothArmsAlone}, ir.OpBitcast: {foldsBothArmsAlone},
}

var (
	foldsBothArms = simplifyRule{"op(select(p, c, d), e) = select(p, op(c, e), op(d, e))", func(s *simplifier) bool {
		return s.foldArms(s.x, func(arm ir.Value) ir.Value { return s.fold(s.in.Op, arm, s.y) }) ||
			s.foldArms(s.y, func(arm ir.Value) ir.Value { return s.fold(s.in.Op, s.x, arm) })
	}}
	foldsBothArmsAlone = simplifyRule{"op(select(p, c, d)) = select(p, op(c), op(d))", func(s *simplifier) bool {
		return s.foldArms(s.x, func(arm ir.Value) ir.Value { return s.foldValues(s.in, arm) })
	}}
)

// selectChainDepth is how many ops may lie between two selects on one condition.
const selectChainDepth = 3

// selectsWholes reports whether one condition may choose between vectors, or other composites.
func (u *unit) selectsWholes() bool { return u.Target != TargetSPIRV || u.Module.Version >= 0x10400 }

func (s *simplifier) picksBooleans() bool { return s.Type(s.x) == s.in.Type }

func (s *simplifier) isLoneSelect(v ir.Value) bool {
	return s.Op(v) == ir.OpSelect && s.once(v) && s.Type(s.Arg(v, 0)) == s.Type(s.x)
}

// orders reports whether the condition is a comparison, by either op, of low with high.
func (s *simplifier) orders(less, atMost ir.Op, low, high ir.Value) bool {
	op := s.Op(s.x)
	return (op == less || op == atMost) && s.Arg(s.x, 0) == low && s.Arg(s.x, 1) == high
}

func (s *simplifier) foldArms(v ir.Value, fold func(arm ir.Value) ir.Value) bool {
	if s.Op(v) == ir.OpPhi {
		return s.foldPhi(v, fold)
	}
	if s.Op(v) != ir.OpSelect || !s.isPlainConst(s.Arg(v, 1)) || !s.isPlainConst(s.Arg(v, 2)) {
		return false
	}
	return s.Module.Lanes(s.Type(v)) == s.Module.Lanes(s.in.Type) && s.rewrite(ir.OpSelect, s.Arg(v, 0), fold(s.Arg(v, 1)), fold(s.Arg(v, 2)))
}

// decideInner looks at operand i of user, which matters only where the current select
// takes its operand arm. There, a select on the same condition takes that arm too.
func (s *simplifier) decideInner(user ir.Value, i, arm, depth int) bool {
	v := s.Arg(user, i)
	if s.Op(v) == ir.OpSelect && s.Arg(v, 0) == s.x {
		return s.setOperand(user, i, s.Arg(v, arm))
	}
	if depth == 0 || !s.once(v) || !s.Op(v).Is(ir.Lanewise) || !s.isSafeAnywhere(v) || s.Target == TargetSPIRV && isDivision(s.Op(v)) {
		return false
	}
	for j := range s.Args(v) {
		if s.decideInner(v, j, arm, depth-1) {
			s.dropPromises(v)
			return true
		}
	}
	return false
}

func isDivision(op ir.Op) bool { return op >= ir.OpUDiv && op <= ir.OpSMod }

// isSafeAnywhere reports whether v may run where, or on operands for which, the source did not run it.
func (u *unit) isSafeAnywhere(v ir.Value) bool {
	switch op := u.Op(v); {
	case u.Effects(v) != 0:
		return false
	case u.Target != TargetSPIRV:
		return true
	case isDivision(op):
		// SPIR-V leaves undefined not only the result of a bad division or index, but the behavior.
		divisor, known := u.ScalarBits(u.Arg(v, 1))
		return known && divisor != 0 && divisor != u.Type(v).Mask()
	default:
		return op.Computes() && op != ir.OpExtractDynamic && op != ir.OpInsertDynamic
	}
}

// dropPromises removes the flags that held only for the operands that v had, where it was.
func (u *unit) dropPromises(v ir.Value) {
	in := u.Inst(v)
	in.Flags &^= ir.NoSignedWrap | ir.NoUnsignedWrap | ir.InBounds
	u.SetInst(v, in)
}
