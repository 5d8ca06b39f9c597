package arm64

// Selection for float64, float16 and dot products of bytes.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

// Numeric selects instructions for a computation on other numbers than words.
func (t Target) Numeric(b *mir.Builder, op mir.Numeric, args []mir.Value) [2]mir.Value {
	s := selector{b}
	switch op {
	case mir.HalfFromFloat:
		return [2]mir.Value{s.op1(a64.Uxtl, s.op1(a64.FcvtnH, args[0]))}
	case mir.HalfToFloat:
		return [2]mir.Value{s.op1(a64.Fcvtl, s.packHalves(args[0]))}
	case mir.SDotBytes, mir.UDotBytes, mir.SUDotBytes:
		if t.DotProduct {
			return [2]mir.Value{s.dot(op, args[0], args[1])}
		}
		return [2]mir.Value{s.op2(a64.Addp, s.pairedProducts(op, args[0], args[1], false), s.pairedProducts(op, args[0], args[1], true))}
	case mir.DoubleFromFloat:
		return b.Unzip(mir.Pairs{s.op1(a64.FcvtlD, args[0]), s.op1(a64.FcvtlD.Upper(), args[0])})
	}
	result := b.OnDoubles(args, func(doubles []mir.Value) mir.Value { return s.onDoubles(op, doubles) })
	if op == mir.DoubleToFloat {
		return [2]mir.Value{b.Shuffle(mir.LowPairs, result[0], result[1])}
	}
	return b.Unzip(result)
}

var (
	binaryDoubles = [...]a64.Binary{
		mir.DoubleAdd: a64.Fadd, mir.DoubleSub: a64.Fsub, mir.DoubleMul: a64.Fmul, mir.DoubleDiv: a64.Fdiv,
		mir.DoubleEq: a64.Fcmeq, mir.DoubleLt: a64.Fcmgt, mir.DoubleLe: a64.Fcmge,
	}
	unaryDoubles = [...]a64.Unary{
		mir.DoubleSqrt: a64.Fsqrt, mir.DoubleFloor: a64.Frintm, mir.DoubleCeil: a64.Frintp, mir.DoubleTrunc: a64.Frintz,
		mir.DoubleRoundEven: a64.Frintn, mir.DoubleToFloat: a64.FcvtnH,
	}
)

func (s selector) onDoubles(op mir.Numeric, args []mir.Value) mir.Value {
	switch {
	case op == mir.DoubleFma:
		return s.Emit(vectorInst(accumulate, a64.Fmla.Double()), args...)
	case op == mir.DoubleLt || op == mir.DoubleLe:
		return s.op2(binaryDoubles[op].Double(), args[1], args[0])
	case len(args) == 2:
		return s.op2(binaryDoubles[op].Double(), args[0], args[1])
	}
	return s.op1(unaryDoubles[op].Double(), args[0])
}

// packHalves brings the low 16 bits of each lane together.
func (s selector) packHalves(x mir.Value) mir.Value {
	if is(s.Func, x, a64.Uxtl) {
		return s.Args(x)[0]
	}
	if s.Op(x) == mir.VAnd && s.Args(x)[1] == s.Splat(0xffff) {
		x = s.Args(x)[0]
	}
	return s.op1(a64.XtnH, x)
}

// dot has no instruction for mixed signs, but an unsigned byte is a signed one with its top bit flipped, less -128.
func (s selector) dot(op mir.Numeric, x, y mir.Value) mir.Value {
	sum := func(op a64.Binary, y mir.Value) mir.Value { return s.Emit(vectorInst(accumulate, op), x, y, s.Zero) }
	switch op {
	case mir.SDotBytes:
		return sum(a64.Sdot, y)
	case mir.UDotBytes:
		return sum(a64.Udot, y)
	}
	topBits := s.Splat(^0x7f7f7f7f)
	return s.op2(a64.VSub, sum(a64.Sdot, s.VXor(y, topBits)), sum(a64.Sdot, topBits))
}

// pairedProducts multiplies the bytes of two lanes in each half, and adds neighbours.
func (s selector) pairedProducts(op mir.Numeric, x, y mir.Value, upper bool) mir.Value {
	signed, unsigned, widenX, widenY := a64.SmullH, a64.UmullH, a64.SxtlH, a64.UxtlH
	if upper {
		signed, unsigned, widenX, widenY = signed.Upper(), unsigned.Upper(), widenX.Upper(), widenY.Upper()
	}
	switch op {
	case mir.SDotBytes:
		return s.op1(a64.Saddlp, s.either(signed, x, y))
	case mir.UDotBytes:
		return s.op1(a64.Uaddlp, s.either(unsigned, x, y))
	}
	return s.op1(a64.Saddlp, s.either(a64.MulH, s.op1(widenX, x), s.op1(widenY, y)))
}
