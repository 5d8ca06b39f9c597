// Reduction of huge angles (Payne and Hanek). The angle is an integer times a
// power of two, so only a window of the bits of 1/2π matters to its fraction of
// a turn: earlier bits give whole turns and later ones too little. The fraction
// is kept to 64 bits, of which no float32 cancels more than about 32.

package fmath

import "math"

// hugeAngleExponent is the biased exponent of 2^19, where this reduction takes over.
const hugeAngleExponent = exponentBias + 19

// turnsPerUnit is the binary fraction 2^-4/2π: the turns in one unit in the last
// place of the least huge angle.
var turnsPerUnit = [7]uint32{0x028be60d, 0xb9391054, 0xa7f09d5f, 0x47d4d377, 0x036d8a56, 0x64f10e41, 0x07f9458e}

// turns is a fraction of a full turn, in units of 2^-64.
type turns struct{ high, low Word }

const quarterTurn = 1 << 30 // in turns.high

// reduceHugeForSin returns an angle within ±π/2 that has the sine of x.
func reduceHugeForSin(m Machine, _, x, _ Word) Word {
	angle, halves := splitTurns(m, turnsOf(m, x), 2*quarterTurn)
	return nanUnlessFinite(m, m.Xor(m.Xor(angle, halves), signOf(m, x)), x)
}

// reduceHugeForCos returns an angle within ±π/2 whose sine is the cosine of x.
func reduceHugeForCos(m Machine, _, x, _ Word) Word {
	t := turnsOf(m, x)
	t.high = m.IAdd(t.high, m.Const(quarterTurn))
	angle, halves := splitTurns(m, t, 2*quarterTurn)
	return nanUnlessFinite(m, m.Xor(angle, halves), x)
}

func tanOfHuge(m Machine, _, x, _ Word) Word {
	angle, quarters := splitTurns(m, turnsOf(m, x), quarterTurn)
	angle = nanUnlessFinite(m, m.Xor(angle, signOf(m, x)), x)
	return tanInQuadrant(m, angle, m.LShr(quarters, m.Const(30)))
}

func nanUnlessFinite(m Machine, result, x Word) Word { return m.Fma(x, float(m, 0), result) }

// turnsOf returns the fractional part of |x|/2π.
func turnsOf(m Machine, x Word) turns {
	exponent := m.LShr(m.Abs(x), m.Const(fractionWidth))
	window := turnsWindow(m, m.ISub(exponent, m.Const(hugeAngleExponent)))
	significand := m.Or(m.And(x, m.Const(fractionMask)), m.Const(minNormalBits))

	middle := m.IMul(significand, window[1])
	low := m.IAdd(middle, m.UMulHi(significand, window[2]))
	carry := m.Select(m.ULess(low, middle), m.Const(1), m.Const(0))
	high := m.IAdd(m.IMul(significand, window[0]), m.UMulHi(significand, window[1]))
	return turns{m.IAdd(high, carry), low}
}

// turnsWindow returns the 96 bits of turnsPerUnit that follow the first offset
// bits. It is a barrel shifter, since lanes cannot index a table.
func turnsWindow(m Machine, offset Word) (window [3]Word) {
	var words [len(turnsPerUnit)]Word
	for i, bits := range turnsPerUnit {
		words[i] = m.Const(bits)
	}
	count := len(words)
	for step := 2; step > 0; step-- {
		stay := m.IEq(m.And(offset, m.Const(uint32(32*step))), m.Const(0))
		count -= step
		for i := range count {
			words[i] = m.Select(stay, words[i], words[i+step])
		}
	}
	// A shift right by 32-offset is done in two steps, because it may be by 32.
	complement := m.Xor(offset, m.Const(31))
	for i := range window {
		incoming := m.LShr(m.LShr(words[i+1], m.Const(1)), complement)
		window[i] = m.Or(m.Shl(words[i], offset), incoming)
	}
	return window
}

// splitTurns rounds t to a multiple of step, a power of two, and returns what is
// left in radians. step and multiple are in the units of t.high.
func splitTurns(m Machine, t turns, step uint32) (angle, multiple Word) {
	const (
		radians     = 2 * math.Pi * 0x1p-32
		radiansHigh = 0x1.921fb6p-30
	)
	multiple = m.And(m.IAdd(t.high, m.Const(step/2)), m.Const(-step))
	rest := m.ISub(t.high, multiple)

	// Three pieces, each short enough to convert exactly.
	sixteen := m.Const(16)
	top := m.IntToFloat(m.And(rest, m.Const(0xffffff00)))
	middle := m.IntToFloat(m.Or(m.Shl(m.And(rest, m.Const(0xff)), sixteen), m.LShr(t.low, sixteen)))
	bottom := m.IntToFloat(m.And(t.low, m.Const(0xffff)))

	head := m.Fma(middle, float(m, 0x1p-16), top)
	tail := m.Fma(middle, float(m, 0x1p-16), m.Sub(top, head))
	tail = m.Fma(bottom, float(m, 0x1p-32), tail)
	small := m.Fma(head, float(m, radians-radiansHigh), m.Mul(tail, float(m, radiansHigh)))
	return m.Fma(head, float(m, radiansHigh), small), multiple
}
