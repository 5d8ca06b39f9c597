package amd64

// Selection for float64, float16 and dot products of bytes.

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
)

// middleSwaps is the immediate that exchanges the second and the third quarter of a vector.
const middleSwaps = 0b11_01_10_00

var onDoubles = [...]struct {
	form mir.Op
	op   x86.Op
	imm  int32
}{
	mir.DoubleAdd: {commutative, x86.Vaddpd, 0}, mir.DoubleSub: {binary, x86.Vsubpd, 0},
	mir.DoubleMul: {commutative, x86.Vmulpd, 0}, mir.DoubleDiv: {binary, x86.Vdivpd, 0},
	mir.DoubleFma: {fused, x86.Vfmadd132pd, 0}, mir.DoubleSqrt: {unary, x86.Vsqrtpd, 0},
	mir.DoubleFloor: {unaryImm, x86.Vroundpd, x86.RoundDown}, mir.DoubleCeil: {unaryImm, x86.Vroundpd, x86.RoundUp},
	mir.DoubleTrunc: {unaryImm, x86.Vroundpd, x86.RoundToZero}, mir.DoubleRoundEven: {unaryImm, x86.Vroundpd, x86.RoundNearestEven},
	mir.DoubleToFloat: {unary, x86.Vcvtpd2ps, 0}, mir.DoubleEq: {binaryImm, x86.Vcmppd, x86.CmpEqual},
	mir.DoubleLt: {binaryImm, x86.Vcmppd, x86.CmpLess}, mir.DoubleLe: {binaryImm, x86.Vcmppd, x86.CmpLessEqual},
}

// Numeric selects instructions for a computation on other numbers than words.
func (Target) Numeric(b *mir.Builder, op mir.Numeric, args []mir.Value) [2]mir.Value {
	s := selector{b}
	switch op {
	case mir.HalfFromFloat:
		return [2]mir.Value{s.op1(x86.Vpmovzxwd, s.emit(toHalves, x86.Vcvtps2ph, 0, args[0]))}
	case mir.HalfToFloat:
		return [2]mir.Value{s.op1(x86.Vcvtph2ps, s.packHalves(args[0]))}
	case mir.SDotBytes, mir.UDotBytes, mir.SUDotBytes:
		x, y := s.spreadBytes(args[0], op != mir.UDotBytes), s.spreadBytes(args[1], op == mir.SDotBytes)
		return [2]mir.Value{s.either(x86.Vpaddd, s.either(x86.Vpmaddwd, x[0], y[0]), s.either(x86.Vpmaddwd, x[1], y[1]))}
	case mir.DoubleFromFloat:
		floats := s.emit(unaryImm, x86.Vpermq, middleSwaps, args[0])
		return b.Unzip(mir.Pairs{s.op1(x86.Vcvtps2pd, floats), s.op1(x86.Vcvtps2pd, s.upperHalf(floats))})
	}
	row := onDoubles[op]
	result := b.OnDoubles(args, func(doubles []mir.Value) mir.Value { return s.emit(row.form, row.op, row.imm, doubles...) })
	if op == mir.DoubleToFloat {
		return [2]mir.Value{s.emit(unaryImm, x86.Vpermq, middleSwaps, s.emit(binaryImm, x86.Vinsertf128, 1, result[0], result[1]))}
	}
	return b.Unzip(result)
}

// packHalves brings the low 16 bits of each lane together in the lower half of a register.
func (s selector) packHalves(x mir.Value) mir.Value {
	if s.is(x, x86.Vpmovzxwd) {
		return s.Args(x)[0]
	}
	first, second := int32(0x05040100), int32(0x0d0c0908)
	if s.Op(x) == mir.VAnd && s.Args(x)[1] == s.Splat(0xffff) {
		x = s.Args(x)[0]
	} else if s.is(x, x86.Vpsrld) && s.Inst(x).Imm == 16 {
		x, first, second = s.Args(x)[0], first+0x02020202, second+0x02020202
	}
	return s.emit(unaryImm, x86.Vpermq, middleSwaps, s.op2(x86.Vpshufb, x, s.VConst(mir.Words{first, second, 0, 0, first, second})))
}

// spreadBytes extends the even bytes to 16 bits, and the odd ones.
func (s selector) spreadBytes(x mir.Value, signed bool) [2]mir.Value {
	if signed {
		return [2]mir.Value{s.shift(x86.Vpsraw, s.shift(x86.Vpsllw, x, 8), 8), s.shift(x86.Vpsraw, x, 8)}
	}
	return [2]mir.Value{s.VAnd(x, s.Splat(0x00ff00ff)), s.shift(x86.Vpsrlw, x, 8)}
}
