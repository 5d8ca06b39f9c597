package lower

// Conversions in which a float16 or a scalar of 64 bits takes part. Each rounds
// once: where it has to pass through another float, it gets there exactly, or
// rounded to odd, which leaves no false tie.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// convert applies a primitive of one argument.
func (l *lowering) convert(op ir.Op, t ir.Type, a ir.Leaf) ir.Leaf {
	return l.machine().Apply(op, t, a, ir.Leaf{}, ir.Leaf{})
}

// roundToOdd clears the low bits of a word, and sets the next if any was set.
func (l *lowering) roundToOdd(x ir.Value, bits uint) ir.Value {
	lost := uint32(1)<<bits - 1
	return l.withWord(ir.OpAnd, l.integer(ir.OpOr, x, l.withWord(ir.OpIAdd, l.withWord(ir.OpAnd, x, lost), lost)), ^lost)
}

func (l *lowering) floatToFloat(t ir.Type, a ir.Leaf) ir.Leaf {
	x := pairOf(a)
	switch a.Type {
	case t:
		return a
	case ir.F16:
		x.low = l.fromHalf(x.low)
	case ir.F64:
		if t == ir.F16 {
			x.low = l.roundToOdd(x.low, 52-23)
		}
		x.low = l.numeric(mir.DoubleToFloat, ir.F32, x.low, x.high)
	}
	switch t {
	case ir.F16:
		defer l.exactly()() // a conversion that the source asks for rounds in fast math too
		return leafOf(t, l.toHalf(x.low))
	case ir.F64:
		return l.numericPair(mir.DoubleFromFloat, x.low).leaf(t)
	}
	return leafOf(t, x.low)
}

// exactly keeps fast math from what is emitted until its result is called.
func (l *lowering) exactly() (end func()) {
	outer := l.With
	l.With |= ir.NoContraction
	return func() { l.With = outer }
}

func (l *lowering) integerToFloat(op ir.Op, t ir.Type, a ir.Leaf) ir.Leaf {
	x, signed := pairOf(a), op == ir.OpSToF
	switch {
	case t == ir.F16: // a float32 holds every integer that does not overflow a float16
		return leafOf(t, l.toHalf(ir.Value(l.convert(op, ir.F32, a).Word)))
	case !isWide(a.Type):
		if signed {
			x.low = l.signExtend(a.Type, x.low)
		}
		return l.wordToDouble(x.low, signed).leaf(t)
	case t == ir.F64:
		return l.pairToDouble(x, signed).leaf(t)
	}
	const exactHigh = 1 << (53 - 32) // below it, a high word leaves room for all of the low one
	magnitude := x.high
	if signed {
		magnitude = l.integer(ir.OpXor, x.high, l.signOf(x.high))
	}
	x.low = l.pick(l.test(ir.OpULt, magnitude, l.word(exactHigh)), x.low, l.roundToOdd(x.low, 64-53))
	return l.floatToFloat(t, l.pairToDouble(x, signed).leaf(ir.F64))
}

func (l *lowering) floatToInteger(op ir.Op, t ir.Type, a ir.Leaf) ir.Leaf {
	if a.Type == ir.F16 && !isWide(t) {
		return l.convert(op, t, l.floatToFloat(ir.F32, a))
	}
	return l.doubleToInteger(t, pairOf(l.floatToFloat(ir.F64, a)), op == ir.OpFToS)
}
