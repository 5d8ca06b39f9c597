package gokernels

import "github.com/weft/weft/lane"

// Body is a point mass.
type Body struct {
	Pos  lane.Vec3
	Mass float32
}

// NBody sums the pull of all bodies on each: a uniform loop over uniform loads.
//
//weft:kernel size=64
func NBody(t lane.Thread, softening float32, bodies []Body, force []lane.Vec4) {
	here := bodies[t.Global.X].Pos
	var sum lane.Vec3
	for _, other := range bodies {
		d := other.Pos.Sub(here)
		inv := lane.InverseSqrt(d.Dot(d) + softening)
		sum = sum.Add(d.Scale(other.Mass * inv * inv * inv))
	}
	force[t.Global.X] = lane.V4(sum.X, sum.Y, sum.Z, 0)
}
