// Package collect gathers what all invocations of a run contribute to: reductions
// and append buffers. No result depends on the order in which the contributions
// come, so every device and any number of threads give the same bits.
//
// Appended records are ordered by global id, x fastest, and then as each
// invocation made them. A reduction takes in the value that its buffer held before.
package collect

import "math"

// Reduction is a way to combine 32-bit values. The numbers are part of stored modules.
type Reduction uint32

// The reductions.
const (
	IntSum   Reduction = 1 // wraps
	SMin     Reduction = 2
	SMax     Reduction = 3
	UMin     Reduction = 4
	UMax     Reduction = 5
	FloatSum Reduction = 6 // the exact sum, rounded once; a zero is positive
	FloatMin Reduction = 7 // as Go's min: a NaN wins, and -0 is below 0
	FloatMax Reduction = 8 // likewise
)

// Identity returns the bits that leave any value as it is.
func (r Reduction) Identity() uint32 {
	switch r {
	case SMin:
		return math.MaxInt32
	case SMax:
		return 1 << 31
	case UMin:
		return math.MaxUint32
	case FloatMin:
		return math.Float32bits(float32(math.Inf(1)))
	case FloatMax:
		return math.Float32bits(float32(math.Inf(-1)))
	}
	return 0
}

// Combine joins two values, for any reduction but [FloatSum], which needs a [Sum].
func (r Reduction) Combine(a, b uint32) uint32 {
	switch r {
	case SMin:
		return uint32(min(int32(a), int32(b)))
	case SMax:
		return uint32(max(int32(a), int32(b)))
	case UMin:
		return min(a, b)
	case UMax:
		return max(a, b)
	case FloatMin:
		return math.Float32bits(min(math.Float32frombits(a), math.Float32frombits(b)))
	case FloatMax:
		return math.Float32bits(max(math.Float32frombits(a), math.Float32frombits(b)))
	}
	return a + b
}
