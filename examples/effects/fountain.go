package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Fountain is a jet in a crown of thinner ones, whose water splashes in a basin.
var Fountain = fx.Effect[drop, fountainParams]{
	Spawn:    spawnDrop,
	Update:   updateDrop,
	Params:   fountainParams{Pressure: 9, Gravity: 9.8, Drag: 0.25, Wind: lane.V3(0.5, 0, 0), Jets: 12},
	Emission: fx.Emission{Rate: 14000, Shape: fx.Cone, Radius: 0.04, Angle: 0.075, Speed: 1, Jitter: 0.12},
	Capacity: 40000,
	Look:     fx.Look{Streak: 0.025},
	View: fx.View{
		Eye: lane.V3(0, 2.6, 7.3), Target: lane.V3(0, 1.4, 0), Prewarm: 3, Glow: 0.35,
		Zenith: lane.V3(0.001, 0.002, 0.008), Horizon: lane.V3(0.004, 0.014, 0.035),
	},
}

type drop struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	life               float32
}

type fountainParams struct {
	Pressure, Gravity, Drag float32
	Wind                    lane.Vec3
	Jets                    float32 // in the crown
}

// Lamps in the basin light the water from below.
var waterColor = fx.Gradient{
	{At: 0, Color: lane.V4(1.6, 1.1, 0.55, 0.3)},
	{At: 0.15, Color: lane.V4(0.45, 1, 1.3, 0.4)},
	{At: 0.55, Color: lane.V4(0.25, 0.7, 1.6, 0.5)},
	{At: 0.8, Color: lane.V4(0.12, 0.4, 1.4, 0.5)},
	{At: 1, Color: lane.V4(0.05, 0.2, 1, 0)},
}

func spawnDrop(c *fx.Context, p *drop, in fountainParams) {
	p.Velocity = p.Velocity.Scale(in.Pressure)
	p.life = c.Range(2, 2.6)
	if c.Random() < 0.55 {
		const turn = 6.2831853
		angle := lane.Floor(c.Random()*in.Jets)/in.Jets*turn + c.Time*0.25
		outward := c.Emitter.Orientation.Rotate(lane.V3(lane.Cos(angle), 0, lane.Sin(angle)))
		up := c.Emitter.Orientation.Rotate(lane.V3(0, in.Pressure*0.44, 0))
		p.Position = p.Position.Add(outward.Scale(0.3))
		p.Velocity = p.Velocity.Scale(0.16).Add(up).Add(outward.Scale(2))
		p.life *= 0.72
	}
	// Start anywhere within the step, or the jets would be strings of beads.
	p.Position = p.Position.Sub(p.Velocity.Scale(c.Random() * c.DeltaTime))
	size := c.Random()
	p.Size = 0.014 + 0.03*size*size*size
}

func updateDrop(c *fx.Context, p *drop, in fountainParams) {
	force := in.Wind.Sub(p.Velocity).Scale(in.Drag).Sub(lane.V3(0, in.Gravity, 0))
	p.Velocity = p.Velocity.Add(force.Scale(c.DeltaTime))
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	if basin := c.Emitter.Position.Y; p.Position.Y < basin && p.Velocity.Y < 0 {
		splash := lane.V3(c.Range(-0.2, 0.2), c.Range(0, 0.3), c.Range(-0.2, 0.2))
		p.Velocity = p.Velocity.Mul(lane.V3(0.25, 0, 0.25)).Sub(splash.Scale(p.Velocity.Y))
		p.Position.Y = basin
	}
	p.Color = waterColor.At(c.Age / p.life)
	if c.Age > p.life {
		c.Kill()
	}
}
