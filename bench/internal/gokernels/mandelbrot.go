package gokernels

import "github.com/weft/weft/lane"

// Mandelbrot counts the steps until each point escapes: a divergent loop whose
// body is one chain of dependent multiplies.
//
//weft:kernel size=8,8
func Mandelbrot(t lane.Thread, width, height, limit int, steps []uint32) {
	x, y := t.Global.X, t.Global.Y
	pixel := lane.V2(3/float32(width), 2.5/float32(height))
	c := lane.V2(-2, -1.25).Add(lane.V2(float32(x), float32(y)).Mul(pixel))
	z, i := c, 0
	for ; i < limit; i++ {
		if z.Dot(z) > 4 {
			break
		}
		z = lane.V2(float32(z.X*z.X)-float32(z.Y*z.Y), float32(2*z.X*z.Y)).Add(c)
	}
	steps[y*width+x] = uint32(i)
}
