package fmath

import "math"

// Direct is the Machine that computes. A Word holds its 32 bits zero-extended,
// and a condition is 0 or 1.
type Direct struct{}

func (w Word) float() float32 { return math.Float32frombits(uint32(w)) }

func fromFloat(value float32) Word { return Word(math.Float32bits(value)) }

func fromBool(value bool) Word {
	if value {
		return 1
	}
	return 0
}

// Const returns bits.
func (Direct) Const(bits uint32) Word { return Word(bits) }

// Add returns the float a+b.
func (Direct) Add(a, b Word) Word { return fromFloat(a.float() + b.float()) }

// Sub returns the float a-b.
func (Direct) Sub(a, b Word) Word { return fromFloat(a.float() - b.float()) }

// Mul returns the float a*b.
func (Direct) Mul(a, b Word) Word { return fromFloat(a.float() * b.float()) }

// Div returns the float a/b.
func (Direct) Div(a, b Word) Word { return fromFloat(a.float() / b.float()) }

// Fma returns a*b+c rounded once.
func (Direct) Fma(a, b, c Word) Word { return fromFloat(FMA32(a.float(), b.float(), c.float())) }

// Sqrt returns the square root of a.
func (Direct) Sqrt(a Word) Word { return fromFloat(float32(math.Sqrt(float64(a.float())))) }

// Neg flips the sign bit.
func (Direct) Neg(a Word) Word { return a ^ signBit }

// Abs clears the sign bit.
func (Direct) Abs(a Word) Word { return a &^ signBit }

// Floor rounds a down to a whole number.
func (Direct) Floor(a Word) Word { return fromFloat(float32(math.Floor(float64(a.float())))) }

// RoundEven rounds a to the nearest whole number, ties to even.
func (Direct) RoundEven(a Word) Word { return fromFloat(float32(math.RoundToEven(float64(a.float())))) }

// Min returns b < a ? b : a.
func (d Direct) Min(a, b Word) Word { return d.Select(d.Less(b, a), b, a) }

// Max returns a < b ? b : a.
func (d Direct) Max(a, b Word) Word { return d.Select(d.Less(a, b), b, a) }

// Less tests a < b as floats.
func (Direct) Less(a, b Word) Word { return fromBool(a.float() < b.float()) }

// LessEq tests a <= b as floats.
func (Direct) LessEq(a, b Word) Word { return fromBool(a.float() <= b.float()) }

// Eq tests a == b as floats.
func (Direct) Eq(a, b Word) Word { return fromBool(a.float() == b.float()) }

// IAdd returns the integer a+b.
func (Direct) IAdd(a, b Word) Word { return Word(uint32(a) + uint32(b)) }

// ISub returns the integer a-b.
func (Direct) ISub(a, b Word) Word { return Word(uint32(a) - uint32(b)) }

// IMul returns the integer a*b.
func (Direct) IMul(a, b Word) Word { return Word(uint32(a) * uint32(b)) }

// UMulHi returns the high half of the unsigned product.
func (Direct) UMulHi(a, b Word) Word { return a * b >> 32 }

// And returns a&b.
func (Direct) And(a, b Word) Word { return a & b }

// Or returns a|b.
func (Direct) Or(a, b Word) Word { return a | b }

// Xor returns a^b.
func (Direct) Xor(a, b Word) Word { return a ^ b }

// Shl shifts left.
func (Direct) Shl(a, count Word) Word { return Word(uint32(a) << (count % 32)) }

// LShr shifts right, filling with zeros.
func (Direct) LShr(a, count Word) Word { return a >> (count % 32) }

// AShr shifts right, filling with the sign.
func (Direct) AShr(a, count Word) Word { return Word(uint32(int32(a) >> (count % 32))) }

// SMin returns the lesser signed integer.
func (Direct) SMin(a, b Word) Word { return Word(uint32(min(int32(a), int32(b)))) }

// SMax returns the greater signed integer.
func (Direct) SMax(a, b Word) Word { return Word(uint32(max(int32(a), int32(b)))) }

// IEq tests a == b as integers.
func (Direct) IEq(a, b Word) Word { return fromBool(a == b) }

// SLess tests a < b as signed integers.
func (Direct) SLess(a, b Word) Word { return fromBool(int32(a) < int32(b)) }

// ULess tests a < b as unsigned integers.
func (Direct) ULess(a, b Word) Word { return fromBool(a < b) }

// IntToFloat converts a signed integer.
func (Direct) IntToFloat(a Word) Word { return fromFloat(float32(int32(a))) }

// Select returns cond ? yes : no.
func (Direct) Select(cond, yes, no Word) Word {
	if cond != 0 {
		return yes
	}
	return no
}

// Rare returns cond ? compute() : usual.
func (Direct) Rare(cond, usual Word, compute func() Word) Word {
	if cond != 0 {
		return compute()
	}
	return usual
}

// FMA32 returns a*b+c rounded once.
func FMA32(a, b, c float32) float32 {
	// The product is exact in float64, so it does not matter whether Go fuses it.
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	addendPart := sum - product
	lost := (product - (sum - addendPart)) + (addend - addendPart)
	// Round an inexact sum to odd, so that the second rounding cannot meet a
	// false tie. lost is a NaN when the sum is not finite.
	bits := math.Float64bits(sum)
	if math.Abs(lost) > 0 {
		towardZero := (bits ^ math.Float64bits(lost)) >> 63
		bits = (bits - towardZero) | 1
	}
	return float32(math.Float64frombits(bits))
}
