package collect

import (
	"math"
	"math/bits"
)

const (
	digitBits = 16
	// A float32 is a 24-bit integer shifted by up to 253 places. The digits above that take the carries.
	numDigits = 256/digitBits + 6
	// maxPending is how many values fit in a digit before it must carry: each adds less than 2^40.
	maxPending = 1 << 22
)

// Sum adds float32 values exactly, as a fixed-point number whose unit is the least
// denormal. The zero value is zero.
type Sum struct {
	digits  [numDigits]int64
	pending int
	special float32 // the sum of the infinities and NaNs
}

// Add adds values, given as bits.
func (s *Sum) Add(values ...uint32) {
	for len(values) > 0 {
		n := min(len(values), maxPending-s.pending)
		for _, x := range values[:n] {
			exponent := x >> 23 & 0xff
			if exponent == 0xff {
				s.special += math.Float32frombits(x)
				continue
			}
			normal := (exponent + 0xff) >> 8
			shift, sign := exponent-normal, int64(int32(x)>>31)
			s.digits[shift/digitBits%numDigits] += (int64(x&(1<<23-1)|normal<<23) ^ sign - sign) << (shift % digitBits)
		}
		if values, s.pending = values[n:], s.pending+n; s.pending == maxPending {
			s.carry()
		}
	}
}

// Merge adds another sum.
func (s *Sum) Merge(other Sum) {
	other.carry()
	for i, digit := range other.digits {
		s.digits[i] += digit
	}
	s.special += other.special
	s.carry()
}

// carry leaves every digit but the highest in its range.
func (s *Sum) carry() {
	for i := range numDigits - 1 {
		s.digits[i+1] += s.digits[i] >> digitBits
		s.digits[i] &= 1<<digitBits - 1
	}
	s.pending = 0
}

// Bits returns the sum, rounded to nearest even.
func (s Sum) Bits() uint32 {
	if s.special != 0 {
		return math.Float32bits(s.special)
	}
	sign := 1.0
	if s.carry(); s.digits[numDigits-1] < 0 {
		for i := range s.digits {
			s.digits[i] = -s.digits[i]
		}
		sign = -1
		s.carry()
	}
	// Keep enough leading bits to round from, and one that stands for all below them.
	var leading uint64
	next := numDigits - 1
	for ; next >= 0 && bits.Len64(leading) <= 32; next-- {
		leading = leading<<digitBits | uint64(s.digits[next])
	}
	for _, digit := range s.digits[:next+1] {
		if digit != 0 {
			leading |= 1
		}
	}
	return math.Float32bits(float32(sign * math.Ldexp(float64(leading), (next+1)*digitBits-149)))
}
