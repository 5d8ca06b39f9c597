package lower

// A float64 is the pair of its words. The target does the arithmetic and the
// comparisons; the rest is made of those and of integer ops on the words.

import (
	"math"

	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// The high word of a float64.
const (
	signBit       = 1 << 31
	exponentShift = 20
	exponentField = 0x7ff << exponentShift
	exponentBias  = 1023
)

var doubleOps = [...]mir.Numeric{
	ir.OpFAdd: mir.DoubleAdd, ir.OpFSub: mir.DoubleSub, ir.OpFMul: mir.DoubleMul, ir.OpFDiv: mir.DoubleDiv,
	ir.OpFma: mir.DoubleFma, ir.OpSqrt: mir.DoubleSqrt, ir.OpFloor: mir.DoubleFloor, ir.OpCeil: mir.DoubleCeil,
	ir.OpTrunc: mir.DoubleTrunc, ir.OpRoundEven: mir.DoubleRoundEven,
}

// numeric emits the first result of a computation that the target selects.
func (l *lowering) numeric(op mir.Numeric, t ir.Type, words ...ir.Value) ir.Value {
	return l.EmitImm(ir.OpNumeric, t, 2*ir.Imm(op), words...)
}

func (l *lowering) numericPair(op mir.Numeric, words ...ir.Value) pair {
	return pair{l.numeric(op, ir.U32, words...), l.EmitImm(ir.OpNumeric, ir.U32, 2*ir.Imm(op)+1, words...)}
}

func (l *lowering) onDoubles(op mir.Numeric, args ...pair) pair {
	words := make([]ir.Value, 0, 6)
	for _, a := range args {
		if a.low != 0 {
			words = append(words, a.low, a.high)
		}
	}
	return l.numericPair(op, words...)
}

func (l *lowering) double(x float64) pair { return l.constantPair(math.Float64bits(x)) }

// doubleOp emits a primitive whose first argument is a float64, and that is no conversion.
func (l *lowering) doubleOp(op ir.Op, t ir.Type, x, y, z pair) ir.Leaf {
	switch op {
	case ir.OpFNeg:
		x.high = l.withWord(ir.OpXor, x.high, signBit)
	case ir.OpFAbs:
		x.high = l.withWord(ir.OpAnd, x.high, signBit-1)
	case ir.OpFMin:
		x = l.pickPair(l.compareDoubles(ir.OpFLt, y, x), y, x)
	case ir.OpFMax:
		x = l.pickPair(l.compareDoubles(ir.OpFLt, x, y), y, x)
	case ir.OpSignificand:
		x, _ = l.splitDouble(x)
	case ir.OpExponent:
		_, exponent := l.splitDouble(x)
		return l.truncate(t, l.extend(exponent, true))
	case ir.OpLdexp:
		x = l.scaleDouble(x, y.low)
	default:
		if t == ir.Bool {
			return leafOf(t, l.compareDoubles(op, x, y))
		}
		x = l.onDoubles(doubleOps[op], x, y, z)
	}
	return x.leaf(t)
}

func (l *lowering) compareDoubles(op ir.Op, x, y pair) ir.Value {
	ordered := func(op mir.Numeric, x, y pair) ir.Value { return l.numeric(op, ir.Bool, x.low, x.high, y.low, y.high) }
	switch op {
	case ir.OpFEq:
		return ordered(mir.DoubleEq, x, y)
	case ir.OpFLt:
		return ordered(mir.DoubleLt, x, y)
	case ir.OpFLe:
		return ordered(mir.DoubleLe, x, y)
	case ir.OpFNe:
		return l.test(ir.OpOr, ordered(mir.DoubleLt, x, y), ordered(mir.DoubleLt, y, x))
	case ir.OpFUnordEq:
		return l.not(l.compareDoubles(ir.OpFNe, x, y))
	case ir.OpFUnordNe:
		return l.not(ordered(mir.DoubleEq, x, y))
	case ir.OpFUnordLt:
		return l.not(ordered(mir.DoubleLe, y, x))
	}
	return l.not(ordered(mir.DoubleLt, y, x))
}

// splitDouble is frexp. A denormal is first scaled to a normal number.
func (l *lowering) splitDouble(x pair) (significand pair, exponent ir.Value) {
	const lift, halfField = 54, (exponentBias - 1) << exponentShift
	field := func(x pair) ir.Value { return l.withWord(ir.OpAnd, x.high, exponentField) }
	tiny := l.test(ir.OpIEq, field(x), l.word(0))
	x = l.pickPair(tiny, l.onDoubles(mir.DoubleMul, x, l.double(1<<lift)), x)
	ordinary := l.both(l.test(ir.OpINe, field(x), l.word(0)), l.test(ir.OpINe, field(x), l.word(exponentField)))
	exponent = l.integer(ir.OpISub, l.withWord(ir.OpLShr, field(x), exponentShift), l.pick(tiny, l.word(exponentBias-1+lift), l.word(exponentBias-1)))
	x.high = l.pick(ordinary, l.withWord(ir.OpOr, l.withWord(ir.OpAnd, x.high, maxUint32^exponentField), halfField), x.high)
	return x, l.pick(ordinary, exponent, l.word(0))
}

// scaleDouble is ldexp. Two factors reach the denormals and infinity, and the first product is exact.
func (l *lowering) scaleDouble(x pair, n ir.Value) pair {
	clamp := func(n ir.Value, limit uint32) ir.Value {
		return l.withWord(ir.OpSMin, l.withWord(ir.OpSMax, n, -limit), limit)
	}
	x, exponent := l.splitDouble(x)
	n = clamp(l.add(exponent, clamp(n, 4096)), 1100)
	half := l.withWord(ir.OpAShr, n, 1)
	for _, power := range [...]ir.Value{half, l.integer(ir.OpISub, n, half)} {
		x = l.onDoubles(mir.DoubleMul, x, pair{l.word(0), l.withWord(ir.OpShl, l.withWord(ir.OpIAdd, power, exponentBias), exponentShift)})
	}
	return x
}

// wordToDouble puts the word in the fraction of 2^52, and takes that away.
func (l *lowering) wordToDouble(x ir.Value, signed bool) pair {
	bias := 0x1p52
	if signed {
		x, bias = l.withWord(ir.OpXor, x, signBit), bias+0x1p31
	}
	return l.onDoubles(mir.DoubleSub, pair{x, l.double(0x1p52).high}, l.double(bias))
}

// pairToDouble does likewise with 2^84 for the high word. Only the last sum rounds.
func (l *lowering) pairToDouble(x pair, signed bool) pair {
	bias := 0x1p84 + 0x1p52
	if signed {
		x.high, bias = l.withWord(ir.OpXor, x.high, signBit), bias+0x1p63
	}
	upper := l.onDoubles(mir.DoubleSub, pair{x.high, l.double(0x1p84).high}, l.double(bias))
	return l.onDoubles(mir.DoubleAdd, upper, pair{x.low, l.double(0x1p52).high})
}

// wholeToWord returns the low 32 bits of a whole number below 2^51 in magnitude.
func (l *lowering) wholeToWord(x pair) ir.Value {
	return l.onDoubles(mir.DoubleAdd, x, l.double(0x1.8p52)).low
}

// wholeToPair converts a whole number that fits 64 bits, signed or not.
func (l *lowering) wholeToPair(x pair) pair {
	upper := l.onDoubles(mir.DoubleFloor, l.onDoubles(mir.DoubleMul, x, l.double(0x1p-32)))
	return pair{l.wholeToWord(l.onDoubles(mir.DoubleFma, upper, l.double(-0x1p32), x)), l.wholeToWord(upper)}
}

// doubleToInteger saturates, and takes a NaN to zero.
func (l *lowering) doubleToInteger(t ir.Type, x pair, signed bool) ir.Leaf {
	whole, zero := l.onDoubles(mir.DoubleTrunc, x), l.constantPair(0)
	result := l.extend(l.wholeToWord(whole), false)
	if isWide(t) {
		result = l.wholeToPair(whole)
	}
	low, high, greatest, otherwise := 0.0, 2*float64(t.SignBit()), t.Mask(), zero
	if signed {
		low, high, greatest = -high/2, high/2, greatest/2
		otherwise = l.pickPair(l.compareDoubles(ir.OpFEq, x, x), l.constantPair(t.SignBit()), zero)
	}
	result = l.pickPair(l.compareDoubles(ir.OpFLt, l.double(low), x), result, otherwise)
	return l.truncate(t, l.pickPair(l.compareDoubles(ir.OpFLe, l.double(high), x), l.constantPair(greatest), result))
}
