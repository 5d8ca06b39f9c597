package gokernels

import "github.com/weft/weft/lane"

// Scan makes a prefix sum in each workgroup: little work between many barriers.
//
//weft:kernel size=256
func Scan(t lane.Thread, values, sums []uint32, partial *lane.Shared[[256]uint32]) {
	l, sum := t.Local.X, values[t.Global.X]
	partial.Value[l] = sum
	for reach := 1; reach < 256; reach *= 2 {
		t.Barrier()
		if l >= reach {
			sum += partial.Value[l-reach]
		}
		t.Barrier()
		partial.Value[l] = sum
	}
	sums[t.Global.X] = sum
}
