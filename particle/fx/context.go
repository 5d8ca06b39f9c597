package fx

// What spawn and update call. Like lane, this file writes each product as float32(x*y), so that Go does not fuse it.

import "github.com/weft/weft/lane"

// Context is what a particle knows besides its attributes and parameters.
type Context struct {
	DeltaTime float32 // the seconds of this step
	Age       float32 // of the particle, in seconds: 0 in Spawn, and with this step in Update
	Time      float32 // the age of the emitter, likewise with this step
	Emitter   Emitter

	uncompiled uncompiled
}

// Emitter is where the emitter of a particle is now. Particles of a sub-emitter have that of their first ancestor.
type Emitter struct {
	Position    lane.Vec3
	Orientation Quat
	Velocity    lane.Vec3
}

// Range draws a number between two others, uniformly.
func (c *Context) Range(from, to float32) float32 { return from + float32((to-from)*c.Random()) }

// Direction draws a vector of length 1, uniformly.
func (c *Context) Direction() lane.Vec3 {
	y, angle := c.Range(-1, 1), c.Range(-3.14159265, 3.14159265)
	across := lane.Sqrt(1 - float32(y*y))
	return lane.V3(float32(across*lane.Cos(angle)), y, float32(across*lane.Sin(angle)))
}

// Curl returns a flow with eddies about 1 apart, whose speed is about 1. It has neither sources
// nor sinks, so particles that follow it do not clump (Bridson et al. 2007). It costs nine calls of lane.Noise3.
func Curl(p lane.Vec3) lane.Vec3 {
	const step = 1.0 / 64
	q, r := p.Add(lane.V3(31.4, 17.7, 5.3)), p.Add(lane.V3(-11.6, 23.2, 41.7))
	x, y, z := lane.Noise3(p), lane.Noise3(q), lane.Noise3(r)
	return lane.V3(
		(lane.Noise3(lane.V3(r.X, r.Y+step, r.Z))-z)-(lane.Noise3(lane.V3(q.X, q.Y, q.Z+step))-y),
		(lane.Noise3(lane.V3(p.X, p.Y, p.Z+step))-x)-(lane.Noise3(lane.V3(r.X+step, r.Y, r.Z))-z),
		(lane.Noise3(lane.V3(q.X+step, q.Y, q.Z))-y)-(lane.Noise3(lane.V3(p.X, p.Y+step, p.Z))-x),
	).Scale(1 / step)
}

// Curve is a function that is linear between its keys, and constant outside them. It has 1 to 32
// keys, which are constants, and in order. Two at one place make a jump.
type Curve []Key

// Key is a point on a [Curve].
type Key struct{ At, Value float32 }

// Gradient is a [Curve] of colours.
type Gradient []Stop

// Stop is a point on a [Gradient].
type Stop struct {
	At    float32
	Color lane.Vec4
}
