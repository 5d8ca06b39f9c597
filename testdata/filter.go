// Package kernels is input for the tests of the API and of the command.
package kernels

import "github.com/weft/weft/lane"

// Filter gathers the numbers that are above a limit.
//
//weft:kernel size=64
func Filter(t lane.Thread, limit float32, in []float32, hits *lane.Append[float32], total *lane.Sum[float32], first *lane.Min[int32]) {
	if x := in[t.Global.X]; x > limit {
		hits.Append(x)
		total.Add(x)
		first.Add(int32(t.Global.X))
	}
}
