package gokernels

import "github.com/weft/weft/lane"

// Raymarch shades a field of boxes and rings: nested calls, early returns from
// divergent loops, and a costly branch that few lanes take.
//
//weft:kernel size=8,8
func Raymarch(t lane.Thread, width, height int, shade []float32) {
	x, y := t.Global.X, t.Global.Y
	w, h := float32(width), float32(height)
	u, v := (2*float32(x)-w)/h, (2*float32(y)-h)/h
	eye, dir := lane.V3(0.2, 2, 0), lane.V3(u, -v-0.4, 1.5).Normalize()
	sun := lane.V3(0.48, 0.8, -0.36)
	light := float32(0.8)
	if depth, hit := march(eye, dir, 30); hit {
		p := eye.Add(dir.Scale(depth))
		normal := normalAt(p)
		direct := lane.FMax(normal.Dot(sun), 0)
		if direct > 0 {
			if _, shadowed := march(p.Add(normal.Scale(0.01)), sun, 4); shadowed {
				direct = 0
			}
		}
		light = lane.Mix(0.8, 0.1+float32(0.9*direct), lane.Exp(-0.05*depth))
	}
	shade[y*width+x] = light
}

func scene(p lane.Vec3) float32 {
	q := lane.V3(lane.Mod(p.X, 3)-1.5, p.Y-0.6, lane.Mod(p.Z, 3)-1.5)
	box := q.Abs().Sub(lane.V3(0.45, 0.45, 0.45)).Max(lane.Vec3{}).Length() - 0.08
	ring := lane.V2(lane.V2(q.X, q.Z).Length()-0.9, q.Y).Length() - 0.12
	return lane.FMin(p.Y, lane.FMin(box, ring))
}

func march(origin, dir lane.Vec3, far float32) (depth float32, hit bool) {
	depth = 0.02
	for range 96 {
		d := scene(origin.Add(dir.Scale(depth)))
		if d < 0.002 {
			return depth, true
		}
		if depth += d; depth > far {
			break
		}
	}
	return depth, false
}

func normalAt(p lane.Vec3) lane.Vec3 {
	const e = 0.01
	return lane.V3(rise(p, lane.V3(e, 0, 0)), rise(p, lane.V3(0, e, 0)), rise(p, lane.V3(0, 0, e))).Normalize()
}

func rise(p, step lane.Vec3) float32 { return scene(p.Add(step)) - scene(p.Sub(step)) }
