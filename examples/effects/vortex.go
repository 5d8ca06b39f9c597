package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Vortex is a whirlpool of light, whose arms wind in and fall down a funnel. It turns with its emitter.
var Vortex = fx.Effect[mote, vortexParams]{
	Spawn:    spawnMote,
	Update:   updateMote,
	Params:   vortexParams{Radius: 3, Spin: 2.2, Pull: 0.5, Depth: 0.55, Arms: 3},
	Emission: fx.Emission{Rate: 9000},
	Capacity: 60000,
	Look:     fx.Look{Streak: 0.07},
	View: fx.View{
		Eye: lane.V3(0, 3.9, 6), Target: lane.V3(0, -0.55, 0), Prewarm: 7, Glow: 0.45,
		Zenith: lane.V3(0.001, 0.001, 0.004), Horizon: lane.V3(0.006, 0.002, 0.016),
	},
}

type mote struct {
	Position, Velocity   lane.Vec3
	Color                lane.Vec4
	Size                 float32
	radius, angle, above float32
}

type vortexParams struct{ Radius, Spin, Pull, Depth, Arms float32 }

// From the eye to the rim.
var vortexColor = fx.Gradient{
	{At: 0.04, Color: lane.V4(3, 2.6, 2, 0.1)},
	{At: 0.12, Color: lane.V4(3, 1.5, 0.5, 0.2)},
	{At: 0.3, Color: lane.V4(2.2, 0.3, 0.7, 0.2)},
	{At: 0.55, Color: lane.V4(0.5, 0.25, 2.4, 0.22)},
	{At: 0.8, Color: lane.V4(0.08, 0.8, 1.8, 0.22)},
	{At: 1, Color: lane.V4(0, 0.5, 0.8, 0.1)},
}

func spawnMote(c *fx.Context, p *mote, in vortexParams) {
	const turn = 6.2831853
	stray := c.Range(-1, 1)
	arm := lane.Floor(c.Random()*in.Arms) + 0.5*stray*stray*stray
	p.angle = arm/in.Arms*turn + c.Time*0.3
	p.radius = in.Radius * c.Range(0.9, 1.1)
	p.above = c.Range(-0.04, 0.04)
	p.Size = 0.02
	if c.Random() < 0.015 {
		p.Size = 0.05
	}
}

func updateMote(c *fx.Context, p *mote, in vortexParams) {
	spin := in.Spin / (p.radius + 0.15)
	p.angle += spin * c.DeltaTime
	p.radius -= in.Pull * c.DeltaTime
	outward := lane.V3(lane.Cos(p.angle), 0, lane.Sin(p.angle))
	local := outward.Scale(p.radius)
	ripple := lane.Noise3(local.Scale(1.2).Add(lane.V3(0, c.Time*0.4, 0)))
	local.Y = p.above + 0.08*ripple*p.radius - in.Depth/(p.radius+0.1)
	along := lane.V3(-outward.Z, 0, outward.X).Scale(spin * p.radius).Sub(outward.Scale(in.Pull))

	p.Position = c.Emitter.Position.Add(c.Emitter.Orientation.Rotate(local))
	p.Velocity = c.Emitter.Orientation.Rotate(along)
	p.Color = vortexColor.At(p.radius / in.Radius)
	p.Color.W *= lane.SmoothStep(0, 0.8, c.Age)
	if p.radius < 0.1 {
		c.Kill()
	}
}
