// The ranges pass drops the comparisons, clamps, masks and roundings that value
// ranges show to be needless, and picks the cheaper of two ops that agree on them.
// A branch that it decides is left with a constant condition, for the flow pass.

package opt

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
)

type rangeRewriter struct {
	*unit
	known  *analysis.ValueRanges
	floats floatRules
	// Replacing waits for the end, since what replaces a value may have a wider range.
	replacements [][2]ir.Value
	changed      change
}

func ranges(u *unit) change {
	w := rangeRewriter{unit: u, floats: u.floatRules()}
	u.work().ranges.Compute(u.Func, u.Dominators(), analysis.RangeOptions{Inexact: u.Target == TargetSPIRV || u.FastMath, Visit: w.visit})
	for _, pair := range w.replacements {
		u.Replace(pair[0], pair[1])
	}
	if w.changed != unchanged {
		u.Sweep()
	}
	return w.changed
}

func (w *rangeRewriter) visit(known *analysis.ValueRanges, v ir.Value) {
	w.known = known
	op, t := w.Op(v), w.Type(v)
	if w.Module.Kind(t) == ir.KindVector {
		t = w.Module.Elem(t)
	}
	if t.IsScalar() && (op == ir.OpPhi || op == ir.OpLaunch || op.Computes()) && w.hasValuesOf(t) && !w.isDecorated(w.Inst(v)) {
		if c := w.onlyValue(v, t); c != 0 {
			w.replace(v, c)
			return
		}
		if !t.IsFloat() {
			w.rewriteInt(v, w.Args(v))
		} else if w.floats != floatsUnknown {
			w.rewriteFloat(v, t, w.Args(v))
		}
	}
	if op != ir.OpPhi {
		w.decideConditions(v)
	}
}

// onlyValue returns the constant that v always is, or 0.
func (w *rangeRewriter) onlyValue(v ir.Value, t ir.Type) ir.Value {
	if t.IsFloat() {
		if r := w.known.Float(v); r.Min == r.Max && !r.NaN && r.Min != 0 {
			return w.Splat(w.Type(v), t.FloatBits(r.Min))
		}
	} else if bits, only := w.known.Int(v).Const(); only {
		return w.Splat(w.Type(v), bits)
	}
	return 0
}

// decideConditions replaces the boolean arguments that a branch above v has tested.
func (w *rangeRewriter) decideConditions(v ir.Value) {
	for i, a := range w.Args(v) {
		if w.Type(a) != ir.Bool || w.Op(a) == ir.OpConst {
			continue
		}
		if bits, only := w.known.Int(a).Const(); only {
			w.SetArg(v, i, w.Splat(ir.Bool, bits))
			w.changed = changedValues
		}
	}
}

func (w *rangeRewriter) replace(v, by ir.Value) {
	if w.Type(v) != w.Type(by) { // in signedness
		w.become(v, ir.OpBitcast, by)
		return
	}
	if w.Flags(v)&^w.Flags(by)&ir.NonUniform == 0 || w.Op(by) == ir.OpConst {
		w.replacements, w.changed = append(w.replacements, [2]ir.Value{v, by}), changedValues
	}
}

func (w *rangeRewriter) become(v ir.Value, op ir.Op, args ...ir.Value) {
	in := w.Inst(v)
	in.Op = op
	w.SetInst(v, in)
	w.SetArgs(v, args...)
	w.changed = changedValues
}

// keeps reports whether the minimum or maximum op of a and b is always a.
func (w *rangeRewriter) keeps(op ir.Op, a, b ir.Value) bool {
	switch op {
	case ir.OpUMin:
		return w.known.Int(a).UMax <= w.known.Int(b).UMin
	case ir.OpUMax:
		return w.known.Int(a).UMin >= w.known.Int(b).UMax
	case ir.OpSMin:
		return w.known.Int(a).SMax <= w.known.Int(b).SMin
	case ir.OpSMax:
		return w.known.Int(a).SMin >= w.known.Int(b).SMax
	}
	x, y := w.known.Float(a), w.known.Float(b)
	if x.NaN && (op == ir.OpNMin || op == ir.OpNMax || w.Target == TargetSPIRV) {
		return false // shaders count on a GPU's minimum and maximum to drop a NaN
	}
	if op == ir.OpFMin || op == ir.OpNMin {
		return x.Max <= y.Min
	}
	return x.Min >= y.Max
}

// keepsSecond reports whether the minimum or maximum op of a and b is always b.
func (w *rangeRewriter) keepsSecond(op ir.Op, a, b ir.Value) bool {
	if op.Is(ir.Commutative) {
		return w.keeps(op, b, a)
	}
	// A tie gives a, which differs from b if they are the two zeros.
	x, y := w.known.Float(a), w.known.Float(b)
	return !x.NaN && !y.NaN && w.keeps(op, b, a) && (x.Max < y.Min || y.Max < x.Min || !x.NegZero && !y.NegZero)
}

func (w *rangeRewriter) rewritePick(v ir.Value, args []ir.Value) {
	if op := w.Op(v); w.keeps(op, args[0], args[1]) {
		w.replace(v, args[0])
	} else if w.keepsSecond(op, args[0], args[1]) {
		w.replace(v, args[1])
	}
}

// rewriteClamp drops either end of a clamp, which is lower(raise(x, low), high).
func (w *rangeRewriter) rewriteClamp(v ir.Value, lower, raise ir.Op, x, low, high ir.Value) {
	switch aboveLow, belowHigh := w.keeps(raise, x, low), w.keeps(lower, x, high); {
	case aboveLow && belowHigh:
		w.replace(v, x)
	case aboveLow:
		w.become(v, lower, x, high)
	case belowHigh && w.keeps(lower, low, high):
		w.become(v, raise, x, low)
	}
}

func (w *rangeRewriter) rewriteInt(v ir.Value, args []ir.Value) {
	switch op := w.Op(v); op {
	case ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		w.rewritePick(v, args)
	case ir.OpUClamp:
		w.rewriteClamp(v, ir.OpUMin, ir.OpUMax, args[0], args[1], args[2])
	case ir.OpSClamp:
		w.rewriteClamp(v, ir.OpSMin, ir.OpSMax, args[0], args[1], args[2])
	case ir.OpSAbs:
		if w.known.Int(args[0]).SMin >= 0 {
			w.replace(v, args[0])
		}
	case ir.OpAnd:
		for i, a := range args {
			if mask, only := w.known.Int(args[1-i]).Const(); only && w.known.Int(a).Bits&^mask == 0 {
				w.replace(v, a)
				return
			}
		}
	case ir.OpURem:
		if w.known.Int(args[0]).UMax < w.known.Int(args[1]).UMin {
			w.replace(v, args[0])
		}
	case ir.OpULt: // AVX2 has only the signed comparison
		if w.Target == TargetCPU && w.known.Int(args[0]).SMin >= 0 && w.known.Int(args[1]).SMin >= 0 {
			w.become(v, ir.OpSLt, args...)
		}
	case ir.OpSDiv, ir.OpSRem, ir.OpSMod:
		w.rewriteSignedDivision(v, args[0], args[1])
	case ir.OpFToU, ir.OpFToS:
		w.rewriteToInt(v, args[0])
	}
}

func (w *rangeRewriter) rewriteSignedDivision(v, a, b ir.Value) {
	switch x, y := w.known.Int(a), w.known.Int(b); {
	case x.SMin < 0 || y.SMin < 0:
	case w.Op(v) != ir.OpSDiv && x.SMax < y.SMin:
		w.replace(v, a)
	case w.Target == TargetSPIRV: // its unsigned division would need casts
	case w.Op(v) == ir.OpSDiv:
		w.become(v, ir.OpUDiv, a, b)
	default:
		w.become(v, ir.OpURem, a, b)
	}
}

func (w *rangeRewriter) rewriteToInt(v, x ir.Value) {
	op, t := w.Op(v), w.Module.ScalarOf(w.Type(v))
	if from := w.Op(x); (from == ir.OpUToF || from == ir.OpSToF) && w.Flags(x)&ir.Relaxed == 0 {
		source := w.Arg(x, 0)
		r := w.known.Int(source)
		exact := analysis.Float{Min: float64(r.SMin), Max: float64(r.SMax), Whole: true}.IsExact(w.Module.ScalarOf(w.Type(x)))
		if exact && w.Type(source) == w.Type(v) && (r.SMin >= 0 || op == ir.OpFToS && from == ir.OpSToF) {
			w.replace(v, source)
			return
		}
	}
	if w.Op(x) == ir.OpFloor && w.known.Float(w.Arg(x, 0)).Min >= 0 {
		w.become(v, op, w.Arg(x, 0))
	}
	// CPUs convert to signed integers in fewer steps. In fast math the range is not certain.
	if r := w.known.Float(x); op == ir.OpFToU && w.Target == TargetCPU && !w.FastMath && r.Min > -1 && r.Max < float64(t.SignBit()) {
		w.become(v, ir.OpFToS, w.Arg(v, 0))
	}
}

func (w *rangeRewriter) rewriteFloat(v ir.Value, t ir.Type, args []ir.Value) {
	switch w.Op(v) {
	case ir.OpFMin, ir.OpFMax, ir.OpNMin, ir.OpNMax:
		w.rewritePick(v, args)
	case ir.OpFClamp:
		w.rewriteClamp(v, ir.OpFMin, ir.OpFMax, args[0], args[1], args[2])
	case ir.OpNClamp:
		w.rewriteClamp(v, ir.OpNMin, ir.OpNMax, args[0], args[1], args[2])
	case ir.OpFAbs:
		if r := w.known.Float(args[0]); r.Min >= 0 && !r.NegZero && !r.NaN {
			w.replace(v, args[0])
		}
	case ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven, ir.OpRound:
		if w.known.Float(args[0]).Whole {
			w.replace(v, args[0])
		}
	case ir.OpUToF:
		if w.Target == TargetCPU && w.known.Int(args[0]).SMin >= 0 {
			w.become(v, ir.OpSToF, args[0])
		}
	case ir.OpFAdd:
		w.rewriteSum(v, t, args)
	case ir.OpFSub:
		w.fuseDifference(v, t, args[0], args[1])
	}
}

func (w *rangeRewriter) rewriteSum(v ir.Value, t ir.Type, args []ir.Value) {
	for i, a := range args {
		if w.Module.IsZero(w.ConstOf(args[1-i])) && !w.known.Float(a).NegZero {
			w.replace(v, a)
			return
		}
	}
	for i, a := range args {
		if w.canFuse(a, t) {
			w.become(v, ir.OpFma, w.Arg(a, 0), w.Arg(a, 1), args[1-i])
			return
		}
	}
}

// fuseDifference fuses where a constant can take the minus sign.
func (w *rangeRewriter) fuseDifference(v ir.Value, t ir.Type, a, b ir.Value) {
	isPlain := func(x ir.Value) bool { return w.Op(x) == ir.OpConst && w.Module.Const(w.ConstOf(x)).IsPlain() }
	negated := func(x ir.Value) ir.Value {
		return w.Const(w.Module.Fold(ir.Inst{Op: ir.OpFNeg, Type: w.Type(x)}, []ir.Const{w.ConstOf(x)}))
	}
	if w.canFuse(a, t) && isPlain(b) {
		w.become(v, ir.OpFma, w.Arg(a, 0), w.Arg(a, 1), negated(b))
		return
	}
	for i := 0; i < 2 && w.canFuse(b, t); i++ {
		if isPlain(w.Arg(b, i)) {
			w.become(v, ir.OpFma, w.Arg(b, 1-i), negated(w.Arg(b, i)), a)
			return
		}
	}
}

func (w *rangeRewriter) canFuse(product ir.Value, t ir.Type) bool {
	return w.Fuse && w.Op(product) == ir.OpFMul &&
		analysis.ExactProduct(t, w.known.Float(w.Arg(product, 0)), w.known.Float(w.Arg(product, 1)))
}
