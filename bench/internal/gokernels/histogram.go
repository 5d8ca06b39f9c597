package gokernels

import "github.com/weft/weft/lane"

// Histogram counts the brightness of 16 pixels an invocation: atomics on shared
// memory, merged with atomics on a buffer.
//
//weft:kernel size=256
func Histogram(t lane.Thread, pixels, bins []uint32, counts *lane.Shared[[256]uint32]) {
	l := t.Local.X
	for i := range 16 {
		rgba := pixels[(t.Group.X*16+i)*256+l]
		luma := (77*(rgba&255) + 150*(rgba>>8&255) + 29*(rgba>>16&255)) >> 8
		lane.AtomicAdd(&counts.Value[luma], 1)
	}
	t.Barrier()
	lane.AtomicAdd(&bins[l], counts.Value[l])
}
