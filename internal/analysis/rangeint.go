// Sets of integers, and what each primitive op makes of them.

package analysis

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// Int bounds an integer or a boolean in three ways, all of which hold at once.
// Read as signed, true is -1.
type Int struct {
	UMin, UMax uint64 // with its bits read as unsigned
	SMin, SMax int64  // and as signed
	Bits       uint64 // the bits that may be set
}

// Const returns the only value in the range, if there is just one.
func (r Int) Const() (value uint64, only bool) { return r.UMin, r.UMin == r.UMax }

// LowZeros counts the low bits that are always clear; it is 64 for zero.
func (r Int) LowZeros() int { return bits.TrailingZeros64(r.Bits) }

// Contains reports whether the range allows the bits x of a value of type t.
func (r Int) Contains(t ir.Type, x uint64) bool {
	signed := t.SignExtend(x)
	return r.UMin <= x && x <= r.UMax && r.SMin <= signed && signed <= r.SMax && x&^r.Bits == 0
}

func anyInt(t ir.Type) Int {
	high := int64(t.Mask() >> 1)
	return Int{0, t.Mask(), -high - 1, high, t.Mask()}
}

func exactInt(t ir.Type, x uint64) Int { return Int{x, x, t.SignExtend(x), t.SignExtend(x), x} }

func unsignedInt(t ir.Type, low, high uint64) Int {
	r := anyInt(t)
	r.UMin, r.UMax = low, high
	return r
}

func signedInt(t ir.Type, low, high int64) Int {
	r := anyInt(t)
	r.SMin, r.SMax = low, high
	return r
}

func (r Int) withBits(possible uint64) Int {
	r.Bits &= possible
	return r
}

func (r Int) union(s Int) Int {
	return Int{min(r.UMin, s.UMin), max(r.UMax, s.UMax), min(r.SMin, s.SMin), max(r.SMax, s.SMax), r.Bits | s.Bits}
}

func (r Int) intersect(s Int) Int {
	return Int{max(r.UMin, s.UMin), min(r.UMax, s.UMax), max(r.SMin, s.SMin), min(r.SMax, s.SMax), r.Bits & s.Bits}
}

func (r Int) isEmpty() bool { return r.UMin > r.UMax || r.SMin > r.SMax }

// tighten lets each of the three views sharpen the others.
func (r Int) tighten(t ir.Type) Int {
	if r.SMin >= 0 || r.SMax < 0 {
		r.UMin, r.UMax = max(r.UMin, uint64(r.SMin)&t.Mask()), min(r.UMax, uint64(r.SMax)&t.Mask())
	}
	r.Bits &= 1<<bits.Len64(r.UMax) - 1
	r.UMax = min(r.UMax&^(1<<r.LowZeros()-1), r.Bits)
	if (r.UMin^r.UMax)&t.SignBit() == 0 {
		r.SMin, r.SMax = max(r.SMin, t.SignExtend(r.UMin)), min(r.SMax, t.SignExtend(r.UMax))
	}
	if r.UMin == r.UMax {
		r.Bits &= r.UMin
	}
	return r
}

// intOp bounds a primitive op from integers of type from to an integer of type t.
func intOp(op ir.Op, t, from ir.Type, a, b Int) Int {
	switch op {
	case ir.OpIAdd:
		return addInts(t, a, b)
	case ir.OpISub:
		return subInts(t, a, b)
	case ir.OpINeg:
		return subInts(t, Int{}, a)
	case ir.OpIMul:
		return mulInts(t, a, b)
	case ir.OpUMulHi:
		return unsignedInt(t, op.Eval(t, t, a.UMin, b.UMin, 0), op.Eval(t, t, a.UMax, b.UMax, 0))
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		return divideInts(op, t, a, b)
	case ir.OpUMin:
		return a.union(b).intersect(unsignedInt(t, 0, min(a.UMax, b.UMax)))
	case ir.OpUMax:
		return a.union(b).intersect(unsignedInt(t, max(a.UMin, b.UMin), t.Mask()))
	case ir.OpSMin:
		r := a.union(b)
		r.SMax = min(a.SMax, b.SMax)
		return r
	case ir.OpSMax:
		r := a.union(b)
		r.SMin = max(a.SMin, b.SMin)
		return r
	case ir.OpSAbs:
		return unsignedInt(t, uint64(max(a.SMin, 0)), max(magnitude(a.SMin), magnitude(a.SMax)))
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot:
		return bitwiseInts(op, t, a, b)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return shiftInts(op, t, a, b)
	case ir.OpBitCount:
		return unsignedInt(t, 0, uint64(bits.OnesCount64(a.Bits)))
	case ir.OpFindLSB, ir.OpFindUMSB:
		return signedInt(t, int64(min(a.UMin, 1))-1, int64(bits.Len64(a.UMax))-1)
	case ir.OpFindSMSB:
		return signedInt(t, -1, int64(from.Bits())-2)
	case ir.OpBitcast, ir.OpUConvert, ir.OpSConvert:
		return convertInt(op, t, from, a)
	case ir.OpIEq, ir.OpINe, ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLe:
		return compareInts(op, a, b)
	case ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return fitInts(op, from, a, b)
	}
	return anyInt(t)
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// wrapped returns the ranges that start at the given bits and are as wide as
// those of a and b together, in each view in which they do not wrap round.
func wrapped(t ir.Type, unsignedStart uint64, signedStart int64, a, b Int) Int {
	r := anyInt(t)
	if width, carry := bits.Add64(a.UMax-a.UMin, b.UMax-b.UMin, 0); carry == 0 && width <= t.Mask() {
		if low, high := unsignedStart&t.Mask(), (unsignedStart+width)&t.Mask(); low <= high {
			r.UMin, r.UMax = low, high
		}
	}
	if width, carry := bits.Add64(uint64(a.SMax-a.SMin), uint64(b.SMax-b.SMin), 0); carry == 0 && width <= t.Mask() {
		if low, high := t.SignExtend(uint64(signedStart)), t.SignExtend(uint64(signedStart)+width); low <= high {
			r.SMin, r.SMax = low, high
		}
	}
	return r.withBits(t.Mask() << min(a.LowZeros(), b.LowZeros()))
}

func addInts(t ir.Type, a, b Int) Int { return wrapped(t, a.UMin+b.UMin, a.SMin+b.SMin, a, b) }
func subInts(t ir.Type, a, b Int) Int { return wrapped(t, a.UMin-b.UMax, a.SMin-b.SMax, a, b) }

func mulInts(t ir.Type, a, b Int) Int {
	r := anyInt(t)
	if over, high := bits.Mul64(a.UMax, b.UMax); over == 0 && high <= t.Mask() {
		r.UMin, r.UMax = a.UMin*b.UMin, high
	}
	over, largest := bits.Mul64(max(magnitude(a.SMin), magnitude(a.SMax)), max(magnitude(b.SMin), magnitude(b.SMax)))
	if over == 0 && largest < t.SignBit() {
		w, x, y, z := a.SMin*b.SMin, a.SMin*b.SMax, a.SMax*b.SMin, a.SMax*b.SMax
		r.SMin, r.SMax = min(w, x, y, z), max(w, x, y, z)
	}
	return r.withBits(t.Mask() << (a.LowZeros() + b.LowZeros()))
}

func divideInts(op ir.Op, t ir.Type, a, b Int) Int {
	switch {
	case op == ir.OpUDiv && b.UMin > 0:
		return unsignedInt(t, a.UMin/b.UMax, a.UMax/b.UMin)
	case op == ir.OpURem && b.UMin > 0:
		return unsignedInt(t, 0, min(a.UMax, b.UMax-1))
	case op == ir.OpURem:
		return unsignedInt(t, 0, a.UMax)
	case op == ir.OpSDiv && b.SMin > 0:
		return signedInt(t, min(a.SMin/b.SMin, a.SMin/b.SMax), max(a.SMax/b.SMin, a.SMax/b.SMax))
	case op == ir.OpSRem && b.SMin > 0:
		return signedInt(t, max(min(a.SMin, 0), 1-b.SMax), min(max(a.SMax, 0), b.SMax-1))
	}
	return anyInt(t)
}

func bitwiseInts(op ir.Op, t ir.Type, a, b Int) Int {
	switch op {
	case ir.OpAnd:
		return unsignedInt(t, 0, min(a.UMax, b.UMax)).withBits(a.Bits & b.Bits)
	case ir.OpOr:
		return unsignedInt(t, max(a.UMin, b.UMin), t.Mask()).withBits(a.Bits | b.Bits)
	case ir.OpXor:
		return anyInt(t).withBits(a.Bits | b.Bits)
	}
	return Int{t.Mask() - a.UMax, t.Mask() - a.UMin, ^a.SMax, ^a.SMin, t.Mask()}
}

func shiftInts(op ir.Op, t ir.Type, a, count Int) Int {
	least, most := count.UMin, count.UMax
	if most >= uint64(t.Bits()) {
		least, most = 0, uint64(t.Bits())-1
	}
	if op == ir.OpAShr && a.SMin < 0 {
		return signedInt(t, a.SMin>>least, max(a.SMax>>least, a.SMax>>most))
	}
	r, moved := unsignedInt(t, a.UMin>>most, a.UMax>>least), a.Bits>>least
	if op == ir.OpShl {
		factor := unsignedInt(t, 1<<least, 1<<most).withBits(t.Mask() << least).tighten(t)
		r, moved = mulInts(t, a, factor), a.Bits<<least
	}
	if least == most {
		r.Bits &= moved
	}
	return r
}

func convertInt(op ir.Op, t, from ir.Type, a Int) Int {
	r := anyInt(t)
	if t.Bits() <= from.Bits() || op == ir.OpUConvert {
		if r.Bits &= a.Bits; a.UMax <= t.Mask() {
			r.UMin, r.UMax = a.UMin, a.UMax
		}
	}
	if (t.Bits() <= from.Bits() || op == ir.OpSConvert) && a.SMin >= r.SMin && a.SMax <= r.SMax {
		r.SMin, r.SMax = a.SMin, a.SMax
	}
	return r
}

// verdict is the range of a boolean.
func verdict(always, never bool) Int {
	switch {
	case always:
		return exactInt(ir.Bool, 1)
	case never:
		return Int{}
	}
	return anyInt(ir.Bool)
}

func compareInts(op ir.Op, a, b Int) Int {
	switch op {
	case ir.OpULt:
		return verdict(a.UMax < b.UMin, a.UMin >= b.UMax)
	case ir.OpULe:
		return verdict(a.UMax <= b.UMin, a.UMin > b.UMax)
	case ir.OpSLt:
		return verdict(a.SMax < b.SMin, a.SMin >= b.SMax)
	case ir.OpSLe:
		return verdict(a.SMax <= b.SMin, a.SMin > b.SMax)
	}
	both := a.intersect(b)
	same, apart := a.UMin == b.UMax && a.UMax == b.UMin, both.isEmpty() || both.UMin > both.Bits
	if op == ir.OpIEq {
		return verdict(same, apart)
	}
	return verdict(apart, same)
}

// isUndefined reports whether Vulkan may leave the result of an op open.
func isUndefined(op ir.Op, t ir.Type, a, b Int) bool {
	switch op {
	case ir.OpUDiv, ir.OpURem:
		return b.UMin == 0
	case ir.OpSDiv:
		return b.SMin <= 0
	case ir.OpSRem:
		return a.SMin < 0 || b.SMin <= 0
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return b.UMax >= uint64(t.Bits())
	}
	return false
}
