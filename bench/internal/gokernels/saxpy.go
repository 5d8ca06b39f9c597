package gokernels

import "github.com/weft/weft/lane"

// Saxpy adds a times x to y. Memory bounds its speed.
//
//weft:kernel size=64
func Saxpy(t lane.Thread, a float32, x, y []float32) {
	i := t.Global.X
	y[i] = float32(a*x[i]) + y[i]
}
