package birth

import (
	"math"
	"testing"

	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Each shape is checked by a bound that all particles keep to, and by a region that should hold half of them.
func TestShapesAreEvenlyFilled(t *testing.T) {
	near := func(a, b lane.Vec3) bool { return a.Sub(b).Length() < 1e-5 }
	outward := func(p, v lane.Vec3, inner float32) bool {
		return p.Length() <= 2.00001 && p.Length() >= inner-1e-5 && near(p, v.Scale(p.Length()))
	}
	for _, c := range []struct {
		emission  fx.Emission
		all, half func(p, v lane.Vec3) bool
	}{
		{fx.Emission{}, func(p, _ lane.Vec3) bool { return p == lane.Vec3{} }, func(_, v lane.Vec3) bool { return lane.Abs(v.X) < 0.5 }},
		{fx.Emission{Shape: fx.Sphere, Radius: 2}, func(p, v lane.Vec3) bool { return outward(p, v, 0) }, func(p, _ lane.Vec3) bool { return p.Length() < 1.5874 }},
		{fx.Emission{Shape: fx.Sphere, Radius: 2, Hollow: 1}, func(p, v lane.Vec3) bool { return outward(p, v, 2) }, func(p, _ lane.Vec3) bool { return p.X+p.Y < p.Z }},
		{fx.Emission{Shape: fx.Hemisphere, Radius: 2}, func(p, v lane.Vec3) bool { return outward(p, v, 0) && p.Y >= 0 }, func(_, v lane.Vec3) bool { return v.Y < 0.5 }},
		{fx.Emission{Shape: fx.Disc, Radius: 2, Hollow: 0.5}, func(p, v lane.Vec3) bool { return outward(p, v, 1) && p.Y == 0 }, func(p, _ lane.Vec3) bool { return p.Dot(p) < 2.5 }},
		{fx.Emission{Shape: fx.Cone, Radius: 2, Angle: math.Pi / 3}, func(p, v lane.Vec3) bool { return p.Length() <= 2.00001 && p.Y == 0 && v.Y > 0.49999 }, func(_, v lane.Vec3) bool { return v.Y < 0.75 }},
		{fx.Emission{Shape: fx.Box, Size: lane.V3(2, 0, 4)}, func(p, v lane.Vec3) bool { return p.Abs().Max(lane.V3(1, 0, 2)) == lane.V3(1, 0, 2) && v.Y == 1 }, func(p, _ lane.Vec3) bool { return lane.Abs(p.Z) < 2*lane.Abs(p.X) }},
	} {
		const count = 10000
		c.emission.Speed = 1
		inHalf := 0
		for id := range uint32(count) {
			p, v := Place(&c.emission, &Origin{}, 1, id)
			if !c.all(p, v) || lane.Abs(v.Length()-1) > 1e-5 {
				t.Fatalf("%+v gives %v, going %v", c.emission, p, v)
			}
			if c.half(p, v) {
				inHalf++
			}
		}
		if inHalf < 4800 || inHalf > 5200 {
			t.Errorf("%+v: one half has %d of %d", c.emission, inHalf, count)
		}
	}
}

func TestOriginMovesAndTurnsTheShape(t *testing.T) {
	emission := fx.Emission{Shape: fx.Box, Speed: 2, Jitter: 0.5, Inherit: 0.5}
	origin := Origin{From: lane.V3(0, 0, 1), To: lane.V3(0, 0, 3), Velocity: lane.V3(0, 0, 8), Orientation: fx.AxisAngle(lane.V3(0, 0, 5), math.Pi/2)}
	var position, velocity lane.Vec3
	for id := range uint32(4000) {
		p, v := Place(&emission, &origin, 0, id)
		position, velocity = position.Add(p.Scale(1.0/4000)), velocity.Add(v.Scale(1.0/4000))
	}
	if position.Sub(lane.V3(0, 0, 2)).Length() > 0.03 || velocity.Sub(lane.V3(-1.5, 0, 4)).Length() > 0.03 {
		t.Errorf("on average particles are at %v, going %v", position, velocity)
	}
}
