package main

// The scene is a function that gives the distance to the nearest surface. A ray can
// safely go that far, so it steps on until the distance is nearly zero.

import (
	"image/color"

	"github.com/weft/weft/lane"
)

// Camera says where the picture is taken from.
type Camera struct {
	Eye           lane.Vec3
	Axes          lane.Mat3 // right, up and forward
	Width, Height int
}

type ball struct {
	center lane.Vec3
	radius float32
	paint  lane.Vec3
}

var balls = [...]ball{
	{lane.Vec3{Y: 1}, 1, lane.Vec3{X: 0.8, Y: 0.1, Z: 0.05}},
	{lane.Vec3{X: 1.35, Y: 0.55, Z: -0.6}, 0.55, lane.Vec3{X: 0.9, Y: 0.55, Z: 0.05}},
	{lane.Vec3{X: -1.5, Y: 0.7, Z: -0.2}, 0.7, lane.Vec3{X: 0.03, Y: 0.3, Z: 0.6}},
	{lane.Vec3{X: -0.55, Y: 2.15, Z: -0.2}, 0.35, lane.Vec3{X: 0.9, Y: 0.8, Z: 0.7}},
}

const (
	far     = 40
	samples = 4
)

func sun() lane.Vec3 { return lane.V3(0.6, 0.64, -0.48) }

// Render paints one pixel, from a few rays through random points in it.
//
//weft:kernel size=8,8
func Render(t lane.Thread, camera Camera, pixels []color.RGBA) {
	i := t.Global.Y*camera.Width + t.Global.X
	random := lane.Rand{Stream: uint32(i)}
	var light lane.Vec3
	for range samples {
		x := float32(t.Global.X-camera.Width/2) + random.Float32()
		y := float32(camera.Height/2-t.Global.Y) - random.Float32()
		dir := camera.Axes.MulVec(lane.V3(x, y, 1.3*float32(camera.Height))).Normalize()
		light = light.Add(trace(camera.Eye, dir).Scale(1.0 / samples))
	}
	pixels[i] = color.RGBA{R: encode(light.X), G: encode(light.Y), B: encode(light.Z), A: 255}
}

func encode(light float32) uint8 { return uint8(255 * lane.Sqrt(lane.Clamp(light, 0, 1))) }

// trace gathers the light along a ray and one reflection of it.
func trace(from, dir lane.Vec3) lane.Vec3 {
	var light lane.Vec3
	share := float32(1)
	for range 2 {
		depth, hit := march(from, dir)
		if !hit {
			break
		}
		p := from.Add(dir.Scale(depth))
		normal := normalAt(p)
		haze := lane.SmoothStep(6, far, depth)
		gloss := (0.04 + 0.5*lane.Pow(lane.Clamp(1+normal.Dot(dir), 0, 1), 5)) * (1 - haze)
		light = light.Add(shade(p, normal).Mix(sky(dir), haze).Scale(share * (1 - gloss)))
		from, dir, share = p.Add(normal.Scale(0.02)), dir.Reflect(normal), share*gloss
	}
	return light.Add(sky(dir).Scale(share))
}

func march(from, dir lane.Vec3) (depth float32, hit bool) {
	// The floor is flat, so there is no need to creep up on it.
	limit := float32(far)
	if dir.Y < 0 {
		limit = min(limit, -from.Y/dir.Y)
	}
	for range 80 {
		d := blob(from.Add(dir.Scale(depth)))
		if d < 0.001 {
			return depth, true
		}
		if depth += d; depth > limit {
			break
		}
	}
	return limit, limit < far
}

// blob is the distance to the balls, which melt together where they are close.
func blob(p lane.Vec3) float32 {
	const melt = 0.35
	nearest := float32(far)
	for _, b := range balls {
		d := p.Sub(b.center).Length() - b.radius
		overlap := lane.FMax(melt-lane.Abs(nearest-d), 0)
		nearest = lane.FMin(nearest, d) - overlap*overlap*(0.25/melt)
	}
	return nearest
}

func onFloor(p lane.Vec3) bool { return p.Y < 0.001 }

func normalAt(p lane.Vec3) lane.Vec3 {
	if onFloor(p) {
		return lane.V3(0, 1, 0)
	}
	const e = 0.002
	here := blob(p)
	return lane.V3(blob(p.Add(lane.V3(e, 0, 0)))-here, blob(p.Add(lane.V3(0, e, 0)))-here, blob(p.Add(lane.V3(0, 0, e)))-here).Normalize()
}

func paintAt(p lane.Vec3) lane.Vec3 {
	if onFloor(p) {
		tile := lane.Mod(lane.Floor(p.X)+lane.Floor(p.Z), 2)
		vein := lane.SmoothStep(0, 0.08, lane.Abs(lane.Noise3(p.Scale(1.5))+0.3*lane.Noise3(p.Scale(6))))
		return lane.V3(0.22, 0.24, 0.27).Mix(lane.V3(0.7, 0.67, 0.6), tile).Scale(0.85 + 0.15*vein)
	}
	var paint lane.Vec3
	var total float32
	for _, b := range balls {
		weight := lane.Exp(-14 * (p.Sub(b.center).Length() - b.radius))
		paint, total = paint.Add(b.paint.Scale(weight)), total+weight
	}
	return paint.Scale(1 / total)
}

func shade(p, normal lane.Vec3) lane.Vec3 {
	direct := lane.FMax(normal.Dot(sun()), 0)
	if direct > 0 {
		direct *= sunlight(p.Add(normal.Scale(0.02)))
	}
	open := lane.Clamp(blob(p.Add(normal.Scale(0.3)))/0.6+0.4, 0, 1) * (0.7 + 0.3*normal.Y)
	return paintAt(p).Mul(lane.V3(1.05, 0.95, 0.8).Scale(direct).Add(lane.V3(0.25, 0.3, 0.4).Scale(open)))
}

// sunlight is less the closer that a ray to the sun passes the balls, which softens shadows.
func sunlight(p lane.Vec3) float32 {
	light := float32(1)
	for depth := float32(0.05); depth < 6 && light > 0; {
		d := blob(p.Add(sun().Scale(depth)))
		light = lane.FMin(light, 10*d/depth)
		depth += lane.FMax(d, 0.03)
	}
	return lane.SmoothStep(0, 1, light)
}

func sky(dir lane.Vec3) lane.Vec3 {
	glare := 30 * lane.SmoothStep(0.985, 1, dir.Dot(sun()))
	return lane.V3(0.8, 0.8, 0.82).Mix(lane.V3(0.12, 0.3, 0.75), lane.SmoothStep(-0.03, 0.3, dir.Y)).Add(lane.V3(glare, glare, glare))
}
