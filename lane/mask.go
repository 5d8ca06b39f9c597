package lane

import "math/bits"

// Mask is a set of the lanes of a subgroup, as [Thread.Ballot] returns it. Lane i is bit i%32 of word i/32.
type Mask [4]uint32

// Has reports whether a lane is in m.
func (m Mask) Has(lane int) bool {
	i := uint32(lane)
	return (m[0]>>i|m[1]>>(i-32)|m[2]>>(i-64)|m[3]>>(i-96))&1 != 0
}

// Count returns how many lanes m has.
func (m Mask) Count() int {
	return bits.OnesCount32(m[0]) + bits.OnesCount32(m[1]) + bits.OnesCount32(m[2]) + bits.OnesCount32(m[3])
}

// Below returns the lanes of m that are lower than the given one.
func (m Mask) Below(lane int) Mask {
	n := int32(Clamp(lane, 0, 128))
	return Mask{m[0] & lowOnes(n), m[1] & lowOnes(n-32), m[2] & lowOnes(n-64), m[3] & lowOnes(n-96)}
}

func lowOnes(n int32) uint32 { return 1<<uint32(max(n, 0)) - 1 }

// First returns the lowest lane in m, or -1 if there is none.
func (m Mask) First() int {
	for i, word := range m {
		if word != 0 {
			return 32*i + bits.TrailingZeros32(word)
		}
	}
	return -1
}

// Last returns the highest lane in m, or -1 if there is none.
func (m Mask) Last() int {
	last := -1
	for i, word := range m {
		if word != 0 {
			last = 32*i + bits.Len32(word) - 1
		}
	}
	return last
}
