package gokernels

import "github.com/weft/weft/lane"

// Noise sums six octaves of gradient noise: long straight-line code and high
// register pressure. It has its twin's noise function, not [lane.Noise3].
//
//weft:kernel size=16,16
func Noise(t lane.Thread, width int, scale float32, field []float32) {
	x, y := t.Global.X, t.Global.Y
	p := lane.V3(float32(x), float32(y), float32(x+y)).Scale(scale)
	sum, weight := float32(0), float32(0.5)
	for range 6 {
		sum += float32(weight * gradientNoise(p))
		p = p.Scale(2)
		weight *= 0.5
	}
	field[y*width+x] = sum
}

// spot is a cell of the lattice and the way into it.
type spot struct {
	x, y, z int32
	within  lane.Vec3
}

func gradientNoise(p lane.Vec3) float32 {
	whole := p.Floor()
	s := spot{int32(whole.X), int32(whole.Y), int32(whole.Z), p.Sub(whole)}
	w := lane.V3(fade(s.within.X), fade(s.within.Y), fade(s.within.Z))
	var planes [2]float32
	for z := range int32(2) {
		planes[z] = lane.Mix(
			lane.Mix(s.corner(0, 0, z), s.corner(1, 0, z), w.X),
			lane.Mix(s.corner(0, 1, z), s.corner(1, 1, z), w.X), w.Y)
	}
	return lane.Mix(planes[0], planes[1], w.Z)
}

func fade(f float32) float32 { return f * f * f * (float32(f*(float32(f*6)-15)) + 10) }

func (s spot) corner(dx, dy, dz int32) float32 {
	h := uint32(s.x+dx)*0x8da6b343 ^ uint32(s.y+dy)*0xd8163841 ^ uint32(s.z+dz)*0xcb1ab31f
	h = (h ^ h>>15) * 0x2c1b3c6d
	gradient := lane.V3(slope(h>>2), slope(h>>12), slope(h>>22))
	return gradient.Dot(s.within.Sub(lane.V3(float32(dx), float32(dy), float32(dz))))
}

func slope(bits uint32) float32 { return float32(float32(int32(bits&1023))*(2.0/1023)) - 1 }
