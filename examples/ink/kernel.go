package main

import (
	"image/color"

	"github.com/weft/weft/lane"
)

// Style is how a picture is redrawn.
type Style struct {
	Shades float32 // how many levels of brightness are left
	Edge   float32 // the contrast, from 0 to 1, that earns a line
}

// Ink redraws a picture as a comic would: flat shades, with dark lines on the edges.
//
//weft:kernel size=16,16
func Ink(t lane.Thread, style Style, width, height int, src, dst []color.RGBA) {
	x, y := t.Global.X, t.Global.Y

	// Sobel's operator measures how fast the colour changes across and down.
	var across, down lane.Vec3
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			c := toVec(src[lane.Clamp(y+dy, 0, height-1)*width+lane.Clamp(x+dx, 0, width-1)])
			across = across.Add(c.Scale(float32(dx*(2-dy*dy)) / 4))
			down = down.Add(c.Scale(float32(dy*(2-dx*dx)) / 4))
		}
	}
	line := lane.SmoothStep(style.Edge, 2*style.Edge, lane.Sqrt((across.Dot(across)+down.Dot(down))/3))

	pixel := src[y*width+x]
	c := toVec(pixel)
	brightness := max(c.X, c.Y, c.Z, 1.0/255)
	flat := lane.Ceil(brightness*style.Shades) / style.Shades
	dst[y*width+x] = toColor(c.Scale(flat/brightness*(1-0.9*line)), pixel.A)
}

// Pebbles paints a picture to try the filter on: one pebble in each cell of a grid.
//
//weft:kernel size=16,16
func Pebbles(t lane.Thread, width int, dst []color.RGBA) {
	p := lane.V2(float32(t.Global.X), float32(t.Global.Y)).Scale(6 / float32(width))
	cell := p.Floor()
	random := lane.Rand{Seed: uint32(cell.Y), Stream: uint32(cell.X)}
	paint := lane.V3(random.Float32(), random.Float32(), random.Float32()).Mix(lane.V3(1, 0.9, 0.8), 0.3)
	radius := 0.32 + 0.08*random.Float32() + 0.12*lane.Noise2(p.Scale(1.7))

	c := lane.V3(0.9, 0.82, 0.66).Scale(0.85 + 0.2*lane.Noise2(p))
	if q := p.Sub(cell).Sub(lane.V2(0.5, 0.5)).Scale(1 / radius); q.Dot(q) < 1 {
		normal := lane.V3(q.X, q.Y, lane.Sqrt(1-q.Dot(q)))
		c = paint.Scale(0.3 + 0.75*max(normal.Dot(lane.V3(-0.48, -0.6, 0.64)), 0))
	}
	dst[t.Global.Y*width+t.Global.X] = toColor(c, 255)
}

func toVec(c color.RGBA) lane.Vec3 {
	return lane.V3(float32(c.R), float32(c.G), float32(c.B)).Scale(1.0 / 255)
}

// toColor keeps each channel within alpha, since a color.RGBA is premultiplied.
func toColor(c lane.Vec3, alpha uint8) color.RGBA {
	return color.RGBA{R: toByte(c.X, alpha), G: toByte(c.Y, alpha), B: toByte(c.Z, alpha), A: alpha}
}

func toByte(x float32, limit uint8) uint8 { return uint8(lane.Clamp(255*x+0.5, 0, float32(limit))) }
