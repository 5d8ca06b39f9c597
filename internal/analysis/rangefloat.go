// Sets of floats, and what each primitive op makes of them. Rounding never swaps
// two numbers, so an op that is monotonic is bounded by its results at the ends.

package analysis

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// Float bounds a float. Min, Max and Whole say nothing about a NaN.
type Float struct {
	Min, Max float64 // they may be infinite, and the sign of a zero means nothing
	Whole    bool    // it is its own floor
	NaN      bool    // it may be a NaN
	NegZero  bool    // it may be -0
}

// Contains reports whether the range allows x.
func (r Float) Contains(x float64) bool {
	if math.IsNaN(x) {
		return r.NaN
	}
	return r.Min <= x && x <= r.Max && (!r.Whole || x == math.Floor(x)) && (r.NegZero || x != 0 || !math.Signbit(x))
}

// ExactProduct reports whether multiplying floats of type t never rounds.
func ExactProduct(t ir.Type, a, b Float) bool { return mulFloats(a, b).IsExact(t) }

// IsExact reports whether the numbers in the range are whole, and so small that the float type t holds each.
func (r Float) IsExact(t ir.Type) bool {
	limit := 0x1p24 // for float64 too, in which the ends of ranges are computed
	if t == ir.F16 {
		limit = 0x1p11
	}
	return r.Whole && r.Min >= -limit && r.Max <= limit
}

func anyFloat() Float { return Float{Min: math.Inf(-1), Max: math.Inf(1), NaN: true, NegZero: true} }

func exactFloat(x float64) Float {
	if math.IsNaN(x) {
		return anyFloat()
	}
	return Float{Min: x, Max: x, Whole: x == math.Floor(x), NegZero: x == 0 && math.Signbit(x)}
}

func (r Float) union(s Float) Float {
	return Float{min(r.Min, s.Min), max(r.Max, s.Max), r.Whole && s.Whole, r.NaN || s.NaN, r.NegZero || s.NegZero}
}

func (r Float) hasZero() bool     { return r.Min <= 0 && r.Max >= 0 }
func (r Float) hasInfinity() bool { return math.IsInf(r.Min, 0) || math.IsInf(r.Max, 0) }
func (r Float) hasMinus() bool    { return r.Min < 0 || r.NegZero }

func (r Float) negated() Float { return Float{-r.Max, -r.Min, r.Whole, r.NaN, r.hasZero()} }

func (r Float) abs() Float {
	return Float{Min: max(r.Min, -r.Max, 0), Max: max(-r.Min, r.Max), Whole: r.Whole, NaN: r.NaN}
}

// rounded fits a range of real numbers to t. Where rounding is not to be relied
// on, only the sign of a result that needs it is kept.
func (r Float) rounded(t ir.Type, inexact bool) Float {
	if !inexact {
		r.Min, r.Max = t.Float(t.FloatBits(r.Min)), t.Float(t.FloatBits(r.Max))
		r.NegZero = r.NegZero || !r.Whole && r.Min <= 0 && math.Signbit(r.Min)
		return r
	}
	if r.IsExact(t) {
		return r
	}
	return r.signOnly()
}

func (r Float) signOnly() Float {
	wide := anyFloat()
	if r.Min >= 0 {
		wide.Min, wide.NegZero = 0, r.NegZero
	}
	if r.Max <= 0 {
		wide.Max = 0
	}
	return wide
}

func addFloats(a, b Float) Float {
	r := Float{a.Min + b.Min, a.Max + b.Max, a.Whole && b.Whole, a.NaN || b.NaN, a.NegZero && b.NegZero}
	if math.IsNaN(r.Min) || math.IsNaN(r.Max) {
		return anyFloat()
	}
	r.NaN = r.NaN || math.IsNaN(a.Min+b.Max) || math.IsNaN(a.Max+b.Min)
	return r
}

func signsMayDiffer(a, b Float) bool { return a.hasMinus() && b.Max >= 0 || b.hasMinus() && a.Max >= 0 }

func mulFloats(a, b Float) Float {
	times := func(x, y float64) float64 {
		if x == 0 || y == 0 {
			return 0
		}
		return float64(x * y)
	}
	w, x, y, z := times(a.Min, b.Min), times(a.Min, b.Max), times(a.Max, b.Min), times(a.Max, b.Max)
	return Float{
		Min: min(w, x, y, z), Max: max(w, x, y, z), Whole: a.Whole && b.Whole, NegZero: signsMayDiffer(a, b),
		NaN: a.NaN || b.NaN || a.hasZero() && b.hasInfinity() || b.hasZero() && a.hasInfinity(),
	}
}

func divFloats(a, b Float) Float {
	if b.hasZero() || a.hasInfinity() && b.hasInfinity() {
		return anyFloat()
	}
	w, x, y, z := a.Min/b.Min, a.Min/b.Max, a.Max/b.Min, a.Max/b.Max
	return Float{Min: min(w, x, y, z), Max: max(w, x, y, z), NaN: a.NaN || b.NaN, NegZero: signsMayDiffer(a, b)}
}

// pickFloats bounds a minimum or a maximum. Where one argument is a NaN the result may be the other.
func pickFloats(op ir.Op, a, b Float, inexact bool) Float {
	r, skipsNaN := a.union(b), op == ir.OpNMin || op == ir.OpNMax
	if op == ir.OpFMin || op == ir.OpNMin {
		r.Max = min(a.Max, b.Max)
	} else {
		r.Min = max(a.Min, b.Min)
	}
	if b.NaN {
		r = r.union(a)
	}
	if a.NaN && (skipsNaN || inexact) {
		r = r.union(b)
	}
	if skipsNaN {
		r.NaN = a.NaN && b.NaN
	} else if !inexact {
		r.NaN = a.NaN
	}
	return r
}

// floatOp bounds an op from floats to a float of type t.
func floatOp(op ir.Op, t ir.Type, a, b, c Float, inexact bool) Float {
	switch op {
	case ir.OpFAdd:
		return addFloats(a, b).rounded(t, inexact)
	case ir.OpFSub:
		return addFloats(a, b.negated()).rounded(t, inexact)
	case ir.OpFMul:
		return mulFloats(a, b).rounded(t, inexact)
	case ir.OpFma:
		if product := mulFloats(a, b); product.IsExact(t) {
			return addFloats(product, c).rounded(t, inexact)
		}
	case ir.OpFDiv:
		return divFloats(a, b).rounded(t, inexact)
	case ir.OpFNeg:
		return a.negated()
	case ir.OpFAbs:
		return a.abs()
	case ir.OpSqrt:
		r := Float{Min: math.Sqrt(max(a.Min, 0)), Max: math.Sqrt(max(a.Max, 0)), NaN: a.NaN || a.Min < 0, NegZero: a.NegZero}
		if !inexact || a.Min >= 0 {
			return r.rounded(t, inexact)
		}
	case ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven:
		end := func(x float64) float64 { return t.Float(op.Eval(t, t, t.FloatBits(x), 0, 0)) }
		return Float{end(a.Min), end(a.Max), true, a.NaN, a.NegZero || a.Min < 0 && op != ir.OpFloor && !a.Whole}
	case ir.OpRound: // a GPU may take halves either way
		return Float{math.Floor(a.Min), math.Ceil(a.Max), true, a.NaN, a.hasMinus()}
	case ir.OpFract:
		return Float{Max: 1, NaN: a.NaN || a.hasInfinity()}
	case ir.OpFMin, ir.OpFMax, ir.OpNMin, ir.OpNMax:
		return pickFloats(op, a, b, inexact)
	case ir.OpNClamp:
		return pickFloats(ir.OpNMin, pickFloats(ir.OpNMax, a, b, inexact), c, inexact)
	case ir.OpFConvert:
		return a.rounded(t, inexact)
	}
	return anyFloat()
}

// intToFloat bounds a conversion from an integer.
func intToFloat(op ir.Op, t, from ir.Type, a Int, inexact bool) Float {
	low, high := a.UMin, a.UMax
	if op == ir.OpSToF {
		low, high = uint64(a.SMin)&from.Mask(), uint64(a.SMax)&from.Mask()
	}
	if inexact {
		const wide = ir.F64
		r := Float{Min: wide.Float(op.Eval(wide, from, low, 0, 0)), Max: wide.Float(op.Eval(wide, from, high, 0, 0)), Whole: true}
		return r.rounded(t, true)
	}
	return Float{Min: t.Float(op.Eval(t, from, low, 0, 0)), Max: t.Float(op.Eval(t, from, high, 0, 0)), Whole: true}
}

// floatToInt bounds a conversion to an integer, which saturates.
func floatToInt(op ir.Op, t ir.Type, a Float) Int {
	if a.NaN {
		a = a.union(Float{})
	}
	low, high := op.Eval(t, ir.F64, math.Float64bits(a.Min), 0, 0), op.Eval(t, ir.F64, math.Float64bits(a.Max), 0, 0)
	if op == ir.OpFToU {
		return unsignedInt(t, low, high)
	}
	return signedInt(t, t.SignExtend(low), t.SignExtend(high))
}

func compareFloats(op ir.Op, a, b Float) Int {
	var always, never bool // between numbers
	same, apart := a.Min == b.Max && a.Max == b.Min, a.Max < b.Min || b.Max < a.Min
	switch op {
	case ir.OpFLt, ir.OpFUnordLt:
		always, never = a.Max < b.Min, a.Min >= b.Max
	case ir.OpFLe, ir.OpFUnordLe:
		always, never = a.Max <= b.Min, a.Min > b.Max
	case ir.OpFEq, ir.OpFUnordEq:
		always, never = same, apart
	default:
		always, never = apart, same
	}
	numbers := !a.NaN && !b.NaN
	if isUnordered(op) {
		return verdict(always, never && numbers)
	}
	return verdict(always && numbers, never)
}

func isFloatComparison(op ir.Op) bool { return op >= ir.OpFEq && op <= ir.OpFUnordLe }
func isUnordered(op ir.Op) bool       { return op >= ir.OpFUnordEq && op <= ir.OpFUnordLe }
