package ir_test

// The primitives against math/big and Go's own arithmetic.

import (
	"math"
	"math/big"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
)

// integers are two arguments, read as unsigned and as signed.
type integers struct {
	a, b, sa, sb *big.Int
	width        uint
}

func z() *big.Int { return new(big.Int) }

func (x integers) count() uint { return uint(x.b.Uint64() % uint64(x.width)) }

func bit(set bool) *big.Int { return either(set, big.NewInt(1), z()) }

func either(cond bool, yes, no *big.Int) *big.Int {
	if cond {
		return yes
	}
	return no
}

// divided gives a quotient and a remainder, and the stated ones for a zero divisor.
func divided(a, b *big.Int) [2]*big.Int {
	if b.Sign() == 0 {
		return [2]*big.Int{big.NewInt(-1), a}
	}
	return [2]*big.Int{z().Quo(a, b), z().Rem(a, b)}
}

var integerOps = map[ir.Op]func(x integers) *big.Int{
	ir.OpIAdd:   func(x integers) *big.Int { return z().Add(x.a, x.b) },
	ir.OpISub:   func(x integers) *big.Int { return z().Sub(x.a, x.b) },
	ir.OpIMul:   func(x integers) *big.Int { return z().Mul(x.a, x.b) },
	ir.OpINeg:   func(x integers) *big.Int { return z().Neg(x.a) },
	ir.OpUMulHi: func(x integers) *big.Int { return z().Rsh(z().Mul(x.a, x.b), x.width) },
	ir.OpSMulHi: func(x integers) *big.Int { return z().Rsh(z().Mul(x.sa, x.sb), x.width) },
	ir.OpUDiv:   func(x integers) *big.Int { return divided(x.a, x.b)[0] },
	ir.OpSDiv:   func(x integers) *big.Int { return divided(x.sa, x.sb)[0] },
	ir.OpURem:   func(x integers) *big.Int { return divided(x.a, x.b)[1] },
	ir.OpSRem:   func(x integers) *big.Int { return divided(x.sa, x.sb)[1] },
	ir.OpUMin:   func(x integers) *big.Int { return either(x.a.Cmp(x.b) < 0, x.a, x.b) },
	ir.OpUMax:   func(x integers) *big.Int { return either(x.a.Cmp(x.b) > 0, x.a, x.b) },
	ir.OpSMin:   func(x integers) *big.Int { return either(x.sa.Cmp(x.sb) < 0, x.a, x.b) },
	ir.OpSMax:   func(x integers) *big.Int { return either(x.sa.Cmp(x.sb) > 0, x.a, x.b) },
	ir.OpSAbs:   func(x integers) *big.Int { return z().Abs(x.sa) },
	ir.OpAnd:    func(x integers) *big.Int { return z().And(x.a, x.b) },
	ir.OpOr:     func(x integers) *big.Int { return z().Or(x.a, x.b) },
	ir.OpXor:    func(x integers) *big.Int { return z().Xor(x.a, x.b) },
	ir.OpNot:    func(x integers) *big.Int { return z().Not(x.a) },
	ir.OpShl:    func(x integers) *big.Int { return z().Lsh(x.a, x.count()) },
	ir.OpLShr:   func(x integers) *big.Int { return z().Rsh(x.a, x.count()) },
	ir.OpAShr:   func(x integers) *big.Int { return z().Rsh(x.sa, x.count()) },
	ir.OpIEq:    func(x integers) *big.Int { return bit(x.a.Cmp(x.b) == 0) },
	ir.OpINe:    func(x integers) *big.Int { return bit(x.a.Cmp(x.b) != 0) },
	ir.OpULt:    func(x integers) *big.Int { return bit(x.a.Cmp(x.b) < 0) },
	ir.OpULe:    func(x integers) *big.Int { return bit(x.a.Cmp(x.b) <= 0) },
	ir.OpSLt:    func(x integers) *big.Int { return bit(x.sa.Cmp(x.sb) < 0) },
	ir.OpSLe:    func(x integers) *big.Int { return bit(x.sa.Cmp(x.sb) <= 0) },
}

func bothWays(bits uint64, width uint) (unsigned, signed *big.Int) {
	unsigned = z().SetUint64(bits)
	return unsigned, either(unsigned.Bit(int(width-1)) == 0, unsigned, z().Sub(unsigned, z().Lsh(big.NewInt(1), width)))
}

func TestIntegerPrimitives(t *testing.T) {
	random := newRandom()
	for from := ir.U8; from.IsInt(); from++ {
		for range 1000 {
			a, b, x := irtest.RandomBits(random, from), irtest.RandomBits(random, from), integers{width: from.Bits()}
			x.a, x.sa = bothWays(a, x.width)
			x.b, x.sb = bothWays(b, x.width)
			for op, exact := range integerOps {
				to := from
				if op.Info().Signature[0] == ir.Bools {
					to = ir.Bool
				}
				want := z().Mod(exact(x), z().Lsh(big.NewInt(1), to.Bits())).Uint64()
				if got := op.Eval(to, from, a, b, 0); got != want {
					t.Fatalf("%s %#x, %#x on %d bits gives %#x, want %#x", op, a, b, x.width, got, want)
				}
			}
		}
	}
}

func TestIntegersToFloatsRoundOnce(t *testing.T) {
	random := newRandom()
	for range 20000 {
		bits := random.Uint64()>>random.IntN(64)&^(1<<random.IntN(40)-1) | random.Uint64N(2) // often just past a tie
		unsigned, signed := bothWays(bits, 64)
		for op, exact := range map[ir.Op]*big.Int{ir.OpUToF: unsigned, ir.OpSToF: signed} {
			narrow, _ := new(big.Float).SetInt(exact).Float32()
			wide, _ := new(big.Float).SetInt(exact).Float64()
			if op.Eval(ir.F32, ir.U64, bits, 0, 0) != uint64(math.Float32bits(narrow)) || op.Eval(ir.F64, ir.U64, bits, 0, 0) != math.Float64bits(wide) {
				t.Fatalf("%s %#x is not %g and %g", op, bits, narrow, wide)
			}
		}
	}
}

func floatOps[F float32 | float64]() map[ir.Op]func(a, b F) F {
	through := func(f func(float64) float64) func(a, b F) F { return func(a, _ F) F { return F(f(float64(a))) } }
	return map[ir.Op]func(a, b F) F{
		ir.OpFAdd: func(a, b F) F { return a + b },
		ir.OpFSub: func(a, b F) F { return a - b },
		ir.OpFMul: func(a, b F) F { return a * b },
		ir.OpFDiv: func(a, b F) F { return a / b },
		ir.OpFNeg: func(a, _ F) F { return -a },
		ir.OpFAbs: through(math.Abs), ir.OpSqrt: through(math.Sqrt), ir.OpFloor: through(math.Floor),
		ir.OpCeil: through(math.Ceil), ir.OpTrunc: through(math.Trunc), ir.OpRoundEven: through(math.RoundToEven),
	}
}

func unordered(a, b float64) bool { return math.IsNaN(a) || math.IsNaN(b) }

var floatTests = map[ir.Op]func(a, b float64) bool{
	ir.OpFEq:      func(a, b float64) bool { return a == b },
	ir.OpFNe:      func(a, b float64) bool { return a != b && !unordered(a, b) },
	ir.OpFLt:      func(a, b float64) bool { return a < b },
	ir.OpFLe:      func(a, b float64) bool { return a <= b },
	ir.OpFUnordEq: func(a, b float64) bool { return a == b || unordered(a, b) },
	ir.OpFUnordNe: func(a, b float64) bool { return a != b },
	ir.OpFUnordLt: func(a, b float64) bool { return a < b || unordered(a, b) },
	ir.OpFUnordLe: func(a, b float64) bool { return a <= b || unordered(a, b) },
}

func testFloats[F float32 | float64](t *testing.T, typ ir.Type) {
	random, ops := newRandom(), floatOps[F]()
	for range 5000 {
		a, b := irtest.RandomBits(random, typ), irtest.RandomBits(random, typ)
		x, y := typ.Float(a), typ.Float(b)
		for op, native := range ops {
			got, want := op.Eval(typ, typ, a, b, 0), typ.FloatBits(float64(native(F(x), F(y))))
			if !sameLeaf(ir.Leaf{Type: typ, Word: got}, ir.Leaf{Type: typ, Word: want}) {
				t.Fatalf("%s %g, %g gives %#x, want %#x", op, x, y, got, want)
			}
		}
		for op, native := range floatTests {
			if got := op.Eval(ir.Bool, typ, a, b, 0); got != bit(native(x, y)).Uint64() {
				t.Fatalf("%s %g, %g gives %d", op, x, y, got)
			}
		}
	}
}

func TestFloatPrimitives(t *testing.T) {
	testFloats[float32](t, ir.F32)
	testFloats[float64](t, ir.F64)
}

func ofOne(f func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

var mathOps = map[ir.Op]func(a, b float64) float64{
	ir.OpSin: ofOne(math.Sin), ir.OpCos: ofOne(math.Cos), ir.OpTan: ofOne(math.Tan),
	ir.OpAsin: ofOne(math.Asin), ir.OpAcos: ofOne(math.Acos), ir.OpAtan: ofOne(math.Atan), ir.OpAtan2: math.Atan2,
	ir.OpSinh: ofOne(math.Sinh), ir.OpCosh: ofOne(math.Cosh), ir.OpTanh: ofOne(math.Tanh),
	ir.OpAsinh: ofOne(math.Asinh), ir.OpAcosh: ofOne(math.Acosh), ir.OpAtanh: ofOne(math.Atanh),
	ir.OpExp: ofOne(math.Exp), ir.OpExp2: ofOne(math.Exp2), ir.OpLog: ofOne(math.Log), ir.OpLog2: ofOne(math.Log2), ir.OpPow: math.Pow,
}

// Package fmath tests accuracy. This shows that each row names the right function.
func TestMathOpsAreTheirFunctions(t *testing.T) {
	for op, native := range mathOps {
		for typ, tolerance := range map[ir.Type]float64{ir.F32: 1e-6, ir.F16: 1e-3} {
			for _, x := range []float64{-0.75, 0.375, 2.5} {
				got, want := typ.Float(op.Eval(typ, typ, typ.FloatBits(x), typ.FloatBits(1.25), 0)), native(x, 1.25)
				if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > tolerance*math.Abs(want) {
					t.Errorf("%s %g on %d bits gives %g, want %g", op, x, typ.Bits(), got, want)
				}
			}
		}
	}
}
