// Package fx is what a particle effect that is written in Go imports.
//
// An effect is a package-level variable of type [Effect]. It is real Go, which vet and
// gopls check and a test can call. weft fx build, or gosource.LoadEffect, compiles it,
// and package particle runs the result. The manual is docs/particles.md in the repository.
package fx

import "github.com/weft/weft/lane"

// Effect describes one kind of particle. Declare it as a package-level variable, with a literal that names its fields.
//
// The fields of Particle are the attributes, and those of Params the parameters, which
// each emitter has its own values of. Both are of type float32, lane.Vec2, Vec3 or Vec4.
// The host can read exported attributes. Others are dropped if the effect does not read them.
//
// A particle starts with all attributes zero, but for two of type lane.Vec3, if it has
// them: Position is on the emitter's shape, and Velocity leads away from it.
type Effect[Particle, Params any] struct {
	// Spawn runs once for each particle, and Update at every step, the one of its birth included. Either may be left out.
	Spawn, Update func(c *Context, p *Particle, in Params)

	Params   Params   // what an emitter starts with
	Emission Emission // likewise
	Capacity int      // of a pool, unless the host says otherwise; 0 means 10,000

	OnDeath []SubEmitter
	// Inherit is for the effect of a sub-emitter. It names attributes, of at most four numbers
	// in all, which start as those of the same names were in the particle that died.
	Inherit []string

	Look Look
	View View
}

// AnyEffect is a pointer to an [Effect], whatever its attributes and parameters.
type AnyEffect interface{ isEffect() }

func (*Effect[Particle, Params]) isEffect() {}

// SubEmitter spawns particles of another effect where one dies, one step later. They
// take their shape and speed from the Emission of their own effect, and ignore its timing.
type SubEmitter struct {
	Effect AnyEffect
	Count  int
}

// Emission says when and where an emitter spawns. Distances are in its own frame, in which y is up.
type Emission struct {
	Rate     float32 // particles a second
	Burst    int32   // particles at once, at the start
	Interval float32 // seconds after which the burst repeats; 0 means never
	Duration float32 // seconds after which the rate and the bursts end; 0 means never

	Shape  Shape
	Radius float32   // of a Sphere, a Hemisphere, a Disc, or the base of a Cone
	Hollow float32   // the part of the radius that stays empty: 1 gives a shell or a ring
	Angle  float32   // between the axis and the side of a Cone, in radians
	Size   lane.Vec3 // of a Box: with sides of 0 it is a rectangle or a line

	Speed   float32 // along the direction that the shape gives
	Jitter  float32 // the part of the speed that a particle may lack, from 0 to 1
	Inherit float32 // the part that is added of the velocity of the emitter, or of the particle that died
}

// Shape is where particles start, evenly spread, and which way they go.
type Shape int32

// The shapes.
const (
	Point      Shape = iota // in all directions
	Sphere                  // outward
	Hemisphere              // outward, from the upper half
	Cone                    // from a level disc, in directions within Angle of up
	Disc                    // level, and outward
	Box                     // up
)

// Look says how the author means the particles to be drawn. weft fx render follows it, and a game may.
//
// A sprite is at the attribute Position, and Size wide. Color is linear red, green and
// blue, which may pass 1, and then opacity.
type Look struct {
	Blend    Blend
	Streak   float32 // stretches a sprite back over this many seconds of its Velocity, or its age if that is less
	Hardness float32 // from 0 for a blur to 1 for a disc with an edge
}

// Blend is how a sprite combines with what is behind it.
type Blend int32

// The ways to blend.
const (
	Additive Blend = iota // it gives light
	Alpha                 // it covers
)

// View is how to show an effect by itself.
type View struct {
	Eye, Target     lane.Vec3 // of the camera, which frames the particles if the two are the same
	Zenith, Horizon lane.Vec3 // linear colours of the background, at the top and at the bottom
	Glow            float32   // how much light bleeds around what is bright, from 0 to 1
	Prewarm         float32   // seconds to run before the first picture
}

// Quat is a rotation, as a quaternion of length 1. The zero value is no rotation too.
type Quat struct{ X, Y, Z, W float32 }

// AxisAngle returns the rotation by an angle in radians, anticlockwise as seen from the tip of the axis.
func AxisAngle(axis lane.Vec3, angle float32) Quat {
	v := axis.Normalize().Scale(lane.Sin(angle / 2))
	return Quat{v.X, v.Y, v.Z, lane.Cos(angle / 2)}
}

// Rotate returns v after the rotation.
func (q Quat) Rotate(v lane.Vec3) lane.Vec3 {
	axis := lane.V3(q.X, q.Y, q.Z)
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}
