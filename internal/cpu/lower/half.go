package lower

// A float16 is held as its bits, like a 16-bit integer, so moving one changes
// nothing. Each op computes in float32 and rounds again. For + - * / and the square
// root that equals rounding once, as float32 has over twice the digits.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

const (
	halfSignBit = 0x8000
	halfNaN     = 0x7e00
)

func (l *lowering) toHalf(x ir.Value) ir.Value {
	if bits, known := l.ScalarBits(x); known {
		return l.word(uint32(ir.F16.FloatBits(ir.F32.Float(bits))))
	}
	return l.numeric(mir.HalfFromFloat, ir.U32, x)
}

// fromHalf lets fast math keep the float32 of an earlier op, unrounded.
func (l *lowering) fromHalf(x ir.Value) ir.Value {
	if bits, known := l.ScalarBits(x); known {
		return l.constant(ir.F32, ir.F32.FloatBits(ir.F16.Float(bits)))
	}
	if l.FastMath && l.Op(x) == ir.OpNumeric && l.Imm(x) == 2*ir.Imm(mir.HalfFromFloat) && (l.With|l.Flags(x))&ir.NoContraction == 0 {
		return l.Arg(x, 0)
	}
	return l.numeric(mir.HalfToFloat, ir.F32, x)
}

// halfBits is OpToHalf, which has one NaN.
func (l *lowering) halfBits(t ir.Type, a ir.Leaf) ir.Leaf {
	ordered := l.machine().Apply(ir.OpFEq, ir.Bool, a, a, ir.Leaf{})
	bits := l.pick(ir.Value(ordered.Word), ir.Value(l.floatToFloat(ir.F16, a).Word), l.word(halfNaN))
	return l.truncate(t, l.extend(bits, false))
}

// halfOp emits a primitive whose first argument is a float16, and that is no conversion.
func (l *lowering) halfOp(op ir.Op, t ir.Type, args [3]ir.Leaf) ir.Leaf {
	switch x := ir.Value(args[0].Word); op {
	case ir.OpFNeg:
		return leafOf(t, l.withWord(ir.OpXor, x, halfSignBit))
	case ir.OpFAbs:
		return leafOf(t, l.withWord(ir.OpAnd, x, halfSignBit-1))
	}
	for i, a := range args {
		if a.Type == ir.F16 {
			args[i] = l.floatToFloat(ir.F32, a)
		}
	}
	switch {
	case t != ir.F16:
		return l.machine().Apply(op, t, args[0], args[1], args[2])
	case op == ir.OpFma && (!l.FastMath || l.With&ir.NoContraction != 0):
		return leafOf(t, l.toHalf(l.oddFma(ir.Value(args[0].Word), ir.Value(args[1].Word), ir.Value(args[2].Word))))
	}
	return leafOf(t, l.toHalf(ir.Value(l.machine().Apply(op, ir.F32, args[0], args[1], args[2]).Word)))
}

// oddFma is a*b+c rounded to odd, for float32s that came from float16s. The product
// is exact, and Knuth's two-sum gives what the sum lost: a NaN if it is not finite.
func (l *lowering) oddFma(a, b, c ir.Value) ir.Value {
	defer l.exactly()()
	m := mathEmitter{l}
	product, addend := m.Mul(word(a), word(b)), word(c)
	sum := m.Add(product, addend)
	addendPart := m.Sub(sum, product)
	lost := m.Add(m.Sub(product, m.Sub(sum, addendPart)), m.Sub(addend, addendPart))
	odd := m.Or(m.IAdd(sum, m.AShr(m.Xor(sum, lost), m.Const(31))), m.Const(1))
	return ir.Value(m.Select(m.Less(m.Const(0), m.Abs(lost)), odd, sum))
}
