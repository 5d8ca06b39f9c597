package gokernels

import (
	"math/bits"

	"github.com/weft/weft/lane"
)

// ChaCha makes ChaCha20 blocks: integer work on a local array, and a store with a 64-byte stride.
//
//weft:kernel size=64
func ChaCha(t lane.Thread, key [16]uint32, stream [][16]uint32) {
	block := t.Global.X
	start := key
	start[12] = uint32(block)
	s := start
	for range 10 {
		for i := range 4 {
			quarter(&s[i], &s[4+i], &s[8+i], &s[12+i])
		}
		for i := range 4 {
			quarter(&s[i], &s[4+(i+1)%4], &s[8+(i+2)%4], &s[12+(i+3)%4])
		}
	}
	for i := range s {
		stream[block][i] = s[i] + start[i]
	}
}

func quarter(a, b, c, d *uint32) {
	*a += *b
	*d = bits.RotateLeft32(*d^*a, 16)
	*c += *d
	*b = bits.RotateLeft32(*b^*c, 12)
	*a += *b
	*d = bits.RotateLeft32(*d^*a, 8)
	*c += *d
	*b = bits.RotateLeft32(*b^*c, 7)
}
