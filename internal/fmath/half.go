// Conversions to and from IEEE 754 binary16.

package fmath

import "math"

const (
	halfSignBit       = 0x8000
	halfInfinityBits  = 0x7c00
	halfNaNBits       = 0x7e00
	halfMinNormalBits = 0x0400
	halfDroppedBits   = 13 // fraction bits that a float32 has and a half lacks
	halfRebias        = (exponentBias - 15) << fractionWidth
)

// ToHalf returns the binary16 bits nearest to x, ties to even. Every NaN gives
// 0x7e00, so the integer does not reveal a NaN's sign or payload.
func ToHalf(m Machine, x Word) Word {
	magnitude, dropped := m.Abs(x), m.Const(halfDroppedBits)
	odd := m.And(m.LShr(magnitude, dropped), m.Const(1))
	rounded := m.IAdd(m.IAdd(magnitude, odd), integer(m, 1<<(halfDroppedBits-1)-1-halfRebias))
	normal := m.SMin(m.LShr(rounded, dropped), m.Const(halfInfinityBits))
	// Floats just above 0.5 are as far apart as the denormal halves.
	denormal := m.ISub(m.Add(magnitude, float(m, 0.5)), float(m, 0.5))
	bits := m.Select(m.Less(magnitude, float(m, 0x1p-14)), denormal, normal)
	bits = m.Or(bits, m.LShr(signOf(m, x), m.Const(16)))
	return m.Select(m.Eq(x, x), bits, m.Const(halfNaNBits))
}

// FromHalf returns the float32 equal to the binary16 in the low 16 bits.
func FromHalf(m Machine, bits Word) Word {
	magnitude := m.And(bits, m.Const(halfSignBit-1))
	// Rebiasing twice takes the half's top exponent to the float's.
	rebias := m.Select(m.SLess(magnitude, m.Const(halfInfinityBits)), m.Const(halfRebias), m.Const(2*halfRebias))
	normal := m.IAdd(m.Shl(magnitude, m.Const(halfDroppedBits)), rebias)
	denormal := m.Mul(m.IntToFloat(magnitude), float(m, 0x1p-24))
	result := m.Select(m.SLess(magnitude, m.Const(halfMinNormalBits)), denormal, normal)
	return withSignOf(m, result, m.Shl(bits, m.Const(16)))
}

// HalfToFloat32 returns the float32 equal to a binary16.
func HalfToFloat32(bits uint16) float32 { return FromHalf(Direct{}, Word(bits)).float() }

// Float64ToHalf returns the binary16 bits nearest to x, rounded once.
func Float64ToHalf(x float64) uint16 {
	// Round to odd on the way to float32, so that the second rounding cannot
	// meet a false tie.
	narrow := float32(x)
	bits := fromFloat(narrow)
	switch got, want := math.Abs(float64(narrow)), math.Abs(x); {
	case got > want:
		bits = (bits - 1) | 1
	case got < want:
		bits |= 1
	}
	return uint16(ToHalf(Direct{}, bits))
}
