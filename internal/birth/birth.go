// Package birth gives a new particle its id, its position and its velocity.
//
// It keeps to the Go that kernels may use, and its types to 32-bit numbers, so that an
// executor on a GPU can compile this very code.
package birth

import (
	"math"

	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Origin is what particles come out of during one step: an emitter, or a particle that died.
type Origin struct {
	From, To    lane.Vec3 // where it was at the start of the step, and is at its end
	Velocity    lane.Vec3
	Orientation fx.Quat
}

// FirstID returns the id of the first particle that comes from a source. Later ones count up
// from it. The source is the number of an emitter with way 0, or the id of a particle that
// died with way 1 for its first sub-emitter, and so on. So no id depends on a place in a pool.
func FirstID(source, way uint32) uint32 { return scramble(scramble(source+golden) + way) }

const golden = 0x9e3779b9

func scramble(h uint32) uint32 {
	h = (h ^ h>>16) * 0x7feb352d
	h = (h ^ h>>15) * 0x846ca68b
	return h ^ h>>16
}

// dice is a stream of random numbers from 0 up to 1.
type dice uint32

func (d *dice) roll() float32 {
	*d += golden
	return float32(float32(int32(scramble(uint32(*d))>>8)) * 0x1p-24)
}

// Place returns the position and the velocity of a particle, in the world.
func Place(e *fx.Emission, o *Origin, seed, id uint32) (position, velocity lane.Vec3) {
	d := dice(scramble(scramble(id) + seed))
	offset, direction := onShape(e, &d)
	speed := float32(e.Speed * (1 - float32(e.Jitter*d.roll())))
	// A fast emitter leaves a line, and not a clump for each step.
	along := o.From.Add(o.To.Sub(o.From).Scale(d.roll()))
	return along.Add(o.Orientation.Rotate(offset)), o.Orientation.Rotate(direction).Scale(speed).Add(o.Velocity.Scale(e.Inherit))
}

func onShape(e *fx.Emission, d *dice) (offset, direction lane.Vec3) {
	switch e.Shape {
	case fx.Sphere:
		direction = inCap(2, d)
		return direction.Scale(ballRadius(e, d)), direction
	case fx.Hemisphere:
		direction = inCap(1, d)
		return direction.Scale(ballRadius(e, d)), direction
	case fx.Cone:
		half := sine(lane.Clamp(e.Angle, 0, math.Pi) / 2)
		direction = inCap(float32(2*float32(half*half)), d)
		return level(d).Scale(discRadius(e, d)), direction
	case fx.Disc:
		direction = level(d)
		return direction.Scale(discRadius(e, d)), direction
	case fx.Box:
		return lane.V3(d.roll()-0.5, d.roll()-0.5, d.roll()-0.5).Mul(e.Size), lane.V3(0, 1, 0)
	}
	return lane.Vec3{}, inCap(2, d)
}

// inCap picks a direction from the top of the unit sphere, down to a depth. Slices of equal height have equal area.
func inCap(depth float32, d *dice) lane.Vec3 {
	down := float32(depth * d.roll())
	v := level(d).Scale(lane.Sqrt(lane.FMax(float32(down*(2-down)), 0)))
	v.Y = 1 - down
	return v
}

// level picks a direction in the plane of x and z.
func level(d *dice) lane.Vec3 {
	half := float32((d.roll() - 0.5) * math.Pi)
	s, c := sine(half), sine(math.Pi/2-lane.Abs(half))
	return lane.V3(float32(c*c)-float32(s*s), 0, float32(2*float32(s*c)))
}

// sine is Taylor's series, which is within 2e-7 for a quarter turn either way. It costs a fraction of
// lane.Sin, and unlike that has the same precision on a GPU.
func sine(x float32) float32 {
	square := float32(x * x)
	sum := float32(square*(-1.0/39916800)) + 1.0/362880
	sum = float32(sum*square) - 1.0/5040
	sum = float32(sum*square) + 1.0/120
	sum = float32(sum*square) - 1.0/6
	return float32(x * (float32(sum*square) + 1))
}

func discRadius(e *fx.Emission, d *dice) float32 {
	return float32(e.Radius * lane.Sqrt(lane.Mix(float32(e.Hollow*e.Hollow), 1, d.roll())))
}

func ballRadius(e *fx.Emission, d *dice) float32 {
	return float32(e.Radius * lane.Pow(lane.Mix(float32(e.Hollow*e.Hollow*e.Hollow), 1, d.roll()), 1.0/3))
}
