package gokernels

import "github.com/weft/weft/lane"

var taps = [5]float32{0.0625, 0.25, 0.375, 0.25, 0.0625}

// Blur is a 5x5 stencil with clamped edges: addresses are contiguous except at the border.
//
//weft:kernel size=16,16
func Blur(t lane.Thread, width, height int, src, dst []float32) {
	x, y := t.Global.X, t.Global.Y
	var sum float32
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			column, row := lane.Clamp(x+dx, 0, width-1), lane.Clamp(y+dy, 0, height-1)
			sum += float32(taps[dy+2] * taps[dx+2] * src[row*width+column])
		}
	}
	dst[y*width+x] = sum
}
