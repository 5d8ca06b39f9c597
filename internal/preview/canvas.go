package preview

// A picture in linear light, and how it becomes one for a screen.

import (
	"image"
	"math"

	"github.com/weft/weft/lane"
)

type canvas struct {
	width, height int
	light         []lane.Vec3
}

func newCanvas(width, height int) *canvas {
	return &canvas{width, height, make([]lane.Vec3, width*height)}
}

func (c *canvas) row(y int) []lane.Vec3 { return c.light[y*c.width:][:c.width] }

// at repeats the edges.
func (c *canvas) at(x, y int) lane.Vec3 {
	return c.light[lane.Clamp(y, 0, c.height-1)*c.width+lane.Clamp(x, 0, c.width-1)]
}

func (c *canvas) clear(top, bottom lane.Vec3) {
	for y := range c.height {
		down := float32(y) / float32(c.height)
		colour, row := top.Mix(bottom, down*down), c.row(y)
		for x := range row {
			row[x] = colour
		}
	}
}

// glowLevels is how many blurs, each twice as wide as the last, make up a glow.
const glowLevels = 5

// glow moves a part of the light into a halo with a bright core and a long tail, as a lens does.
func (c *canvas) glow(amount float32) {
	if amount <= 0 {
		return
	}
	levels := []*canvas{c}
	for i := range glowLevels {
		levels = append(levels, levels[i].halved())
	}
	for i := glowLevels - 1; i > 0; i-- {
		below := float32(glowLevels - i)
		levels[i].mixIn(levels[i+1], below/(below+1))
	}
	c.mixIn(levels[1], amount)
}

func (c *canvas) halved() *canvas {
	weights := [...]float32{1.0 / 8, 3.0 / 8, 3.0 / 8, 1.0 / 8}
	half := newCanvas((c.width+1)/2, (c.height+1)/2)
	for y := range half.height {
		for x := range half.width {
			var sum lane.Vec3
			for j, down := range weights {
				for i, across := range weights {
					sum = sum.Add(c.at(2*x+i-1, 2*y+j-1).Scale(down * across))
				}
			}
			half.light[y*half.width+x] = sum
		}
	}
	return half
}

// mixIn blends in a canvas of half the size.
func (c *canvas) mixIn(half *canvas, amount float32) {
	for y := range c.height {
		row, near, far := c.row(y), y/2, y/2+y%2*2-1
		for x := range row {
			other := x/2 + x%2*2 - 1
			wide := half.at(x/2, near).Mix(half.at(other, near), 0.25).Mix(half.at(x/2, far).Mix(half.at(other, far), 0.25), 0.25)
			row[x] = row[x].Mix(wide, amount)
		}
	}
}

// film turns light into sRGB. It saturates gently, so that what is very bright goes to white.
// It is indexed by the square root of the light, which leaves enough steps for the dark.
type film [filmSteps]uint8

const (
	filmSteps = 4096
	filmWhite = 9 // the most light that it tells apart
)

func newFilm() *film {
	var f film
	for i := range f {
		exposed := 1 - math.Exp(-filmWhite*math.Pow(float64(i)/(filmSteps-1), 2))
		encoded := 12.92 * exposed
		if exposed > 0.0031308 {
			encoded = 1.055*math.Pow(exposed, 1/2.4) - 0.055
		}
		f[i] = uint8(math.Round(255 * encoded))
	}
	return &f
}

func (f *film) expose(light float32) uint8 {
	if !(light > 0) {
		return 0
	}
	return f[int(lane.Sqrt(min(light/filmWhite, 1))*(filmSteps-1))]
}

func (f *film) develop(c *canvas) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, c.width, c.height))
	for i, light := range c.light {
		copy(picture.Pix[4*i:], []uint8{f.expose(light.X), f.expose(light.Y), f.expose(light.Z), math.MaxUint8})
	}
	return picture
}
