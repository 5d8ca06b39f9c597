package lane

import "math/bits"

// Rand draws random numbers that depend on nothing but its three fields, so an
// invocation gets the same ones on any device and any number of threads. It is
// Philox-2x32-10 (Salmon et al. 2011), and is not for cryptography.
type Rand struct {
	Seed    uint32 // usually one for the launch
	Stream  uint32 // usually one for each invocation
	Counter uint32 // how many numbers have been drawn
}

// Uint32 draws 32 random bits.
func (r *Rand) Uint32() uint32 {
	a, b, key := r.Counter, r.Stream, r.Seed
	r.Counter++
	for range 10 {
		high, low := bits.Mul32(a, 0xd256d193)
		a, b = high^key^b, low
		key += 0x9e3779b9
	}
	return a
}

// Float32 draws a number that is at least 0 and below 1, uniformly.
func (r *Rand) Float32() float32 { return float32(float32(int32(r.Uint32()>>8)) * 0x1p-24) }
