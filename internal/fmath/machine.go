package fmath

import "math"

// Word is an untyped 32-bit pattern (float or integer), a condition, or a
// machine's handle for one.
type Word uint64

// Machine is what the functions of this package are written against. It either
// computes each operation or emits code for it. Float operations are IEEE 754
// binary32, rounded to nearest even, with denormals. Integers wrap at 32 bits.
// A condition feeds only Select and Rare.
type Machine interface {
	Const(bits uint32) Word

	Add(a, b Word) Word
	Sub(a, b Word) Word
	Mul(a, b Word) Word
	Div(a, b Word) Word
	// Fma is a*b+c rounded once.
	Fma(a, b, c Word) Word
	Sqrt(a Word) Word
	Neg(a Word) Word
	Abs(a Word) Word
	Floor(a Word) Word
	RoundEven(a Word) Word
	// Min is b < a ? b : a, so a NaN in a stays.
	Min(a, b Word) Word
	// Max is a < b ? b : a, so a NaN in a stays.
	Max(a, b Word) Word

	// The float comparisons are ordered: false if either side is a NaN.
	Less(a, b Word) Word
	LessEq(a, b Word) Word
	Eq(a, b Word) Word

	IAdd(a, b Word) Word
	ISub(a, b Word) Word
	IMul(a, b Word) Word
	// UMulHi is the high half of the unsigned 64-bit product.
	UMulHi(a, b Word) Word
	And(a, b Word) Word
	Or(a, b Word) Word
	Xor(a, b Word) Word
	// Shift counts are taken mod 32.
	Shl(a, count Word) Word
	LShr(a, count Word) Word
	AShr(a, count Word) Word
	SMin(a, b Word) Word
	SMax(a, b Word) Word

	IEq(a, b Word) Word
	SLess(a, b Word) Word
	ULess(a, b Word) Word

	// IntToFloat converts a signed integer.
	IntToFloat(a Word) Word
	Select(cond, yes, no Word) Word
	// Rare gives cond ? compute() : usual. An emitting machine puts compute
	// behind a branch that is skipped when no lane needs it.
	Rare(cond, usual Word, compute func() Word) Word
}

const (
	signBit       = 0x80000000
	infinityBits  = 0x7f800000
	nanBits       = 0x7fc00000
	oneBits       = 0x3f800000
	minNormalBits = 0x00800000
	fractionMask  = 0x007fffff
	fractionWidth = 23
	exponentBias  = 127

	// Adding roundingMagic to a float below 2^22 in magnitude rounds it to a
	// whole number, which the low bits of the sum then hold as an integer.
	roundingMagic = 0x1.8p23
)

func float(m Machine, value float32) Word { return m.Const(math.Float32bits(value)) }

func integer(m Machine, value int32) Word { return m.Const(uint32(value)) }

func signOf(m Machine, x Word) Word { return m.And(x, m.Const(signBit)) }

// withSignOf gives the sign of x to a magnitude whose sign bit is clear.
func withSignOf(m Machine, magnitude, x Word) Word { return m.Or(magnitude, signOf(m, x)) }

// clamp lets a NaN through.
func clamp(m Machine, x Word, low, high float32) Word {
	return m.Min(m.Max(x, float(m, low)), float(m, high))
}

// horner evaluates a polynomial whose coefficients start with the constant term.
func horner(m Machine, x Word, coefficients []float32) Word {
	last := len(coefficients) - 1
	sum := float(m, coefficients[last])
	for i := last - 1; i >= 0; i-- {
		sum = m.Fma(sum, x, float(m, coefficients[i]))
	}
	return sum
}

// oddSeries evaluates x + x³·P(x²).
func oddSeries(m Machine, x Word, coefficients []float32) Word {
	square := m.Mul(x, x)
	return m.Fma(m.Mul(x, square), horner(m, square, coefficients), x)
}

// rarely is m.Rare with compute(m, usual, x, y). A closure passed through an
// interface is allocated, which Direct must not pay for on every call.
func rarely(m Machine, cond, usual, x, y Word, compute func(m Machine, usual, x, y Word) Word) Word {
	if _, direct := m.(Direct); !direct {
		return m.Rare(cond, usual, func() Word { return compute(m, usual, x, y) })
	}
	if cond != 0 {
		return compute(m, usual, x, y)
	}
	return usual
}
