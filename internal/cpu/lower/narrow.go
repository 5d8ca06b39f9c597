package lower

// An integer of 8 or 16 bits is held in a word, with zeros above it. Ranges later
// remove most of the masking that keeps it so.

import "github.com/weft/weft/internal/ir"

func isNarrow(t ir.Type) bool { return t.IsInt() && t.Bits() < 32 }

func (l *lowering) signExtend(t ir.Type, x ir.Value) ir.Value {
	if !isNarrow(t) {
		return x
	}
	spare := uint32(32 - t.Bits())
	return l.withWord(ir.OpAShr, l.withWord(ir.OpShl, x, spare), spare)
}

// exactOps gives the op whose result each test for overflow is about.
var exactOps = map[ir.Op]ir.Op{
	ir.OpSAddFits: ir.OpIAdd, ir.OpSSubFits: ir.OpISub, ir.OpSMulFits: ir.OpIMul, ir.OpUAddFits: ir.OpIAdd, ir.OpUMulFits: ir.OpIMul,
}

// narrow emits a primitive whose result, of type to, or whose first argument, of type from, is narrow.
func (l *lowering) narrow(op ir.Op, to, from ir.Type, args []ir.Value) ir.Value {
	width := uint32(from.Bits())
	switch op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if args[1] = l.withWord(ir.OpAnd, args[1], width-1); op == ir.OpAShr {
			args[0] = l.signExtend(from, args[0])
		}
	case ir.OpSDiv, ir.OpSRem, ir.OpSMod, ir.OpSMin, ir.OpSMax, ir.OpSAbs, ir.OpSLt, ir.OpSLe, ir.OpSConvert, ir.OpSToF,
		ir.OpFindSMSB, ir.OpSMulHi, ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits:
		for i, a := range args {
			args[i] = l.signExtend(from, a)
		}
	}
	var wide ir.Value
	switch op {
	case ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits:
		wide = l.op(exactOps[op], ir.U32, args...)
		return l.op(ir.OpIEq, ir.Bool, wide, l.signExtend(from, wide))
	case ir.OpUAddFits, ir.OpUMulFits:
		return l.op(ir.OpULe, ir.Bool, l.op(exactOps[op], ir.U32, args...), l.word(uint32(from.Mask())))
	case ir.OpUMulHi, ir.OpSMulHi:
		wide = l.withWord(ir.OpLShr, l.op(ir.OpIMul, ir.U32, args...), width)
	case ir.OpBitReverse:
		wide = l.withWord(ir.OpLShr, l.bitReverse(args[0]), 32-width)
	case ir.OpFToU:
		wide = l.floatToNarrow(args[0], 0, float64(to.Mask()))
	case ir.OpFToS:
		wide = l.floatToNarrow(args[0], -float64(to.SignBit()), float64(to.SignBit()-1))
	default:
		wide = l.primitive(op, lowered(to), args)
	}
	if !isNarrow(to) {
		return wide
	}
	return l.withWord(ir.OpAnd, wide, uint32(to.Mask()))
}

// floatToNarrow saturates while the value is still a float. A NaN passes the clamp, and converts to zero.
func (l *lowering) floatToNarrow(x ir.Value, low, high float64) ir.Value {
	x = l.op(ir.OpFMax, ir.F32, x, l.constant(ir.F32, ir.F32.FloatBits(low)))
	return l.op(ir.OpFToS, ir.U32, l.op(ir.OpFMin, ir.F32, x, l.constant(ir.F32, ir.F32.FloatBits(high))))
}
