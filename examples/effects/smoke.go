package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Smoke is a column of incense, which two sizes of eddies fold into veils.
var Smoke = fx.Effect[wisp, smokeParams]{
	Spawn:    spawnWisp,
	Update:   updateWisp,
	Params:   smokeParams{Rise: 0.7, Swirl: 0.3, Life: 5},
	Emission: fx.Emission{Rate: 22000, Shape: fx.Disc, Radius: 0.16, Hollow: 0.85},
	Capacity: 115000,
	Look:     fx.Look{Blend: fx.Alpha, Streak: 0.04},
	View: fx.View{
		Eye: lane.V3(0, 1.5, 4.6), Target: lane.V3(0, 1.5, 0), Prewarm: 6, Glow: 0.2,
		Zenith: lane.V3(0.003, 0.004, 0.009), Horizon: lane.V3(0.014, 0.012, 0.022),
	},
}

type wisp struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	tint               float32
}

type smokeParams struct{ Rise, Swirl, Life float32 }

var smokeColor = fx.Gradient{
	{At: 0, Color: lane.V4(2.6, 1.1, 0.4, 0)},
	{At: 0.05, Color: lane.V4(2.2, 1.3, 0.8, 0.009)},
	{At: 0.2, Color: lane.V4(1.2, 1.3, 1.6, 0.012)},
	{At: 0.55, Color: lane.V4(0.7, 0.95, 1.5, 0.02)},
	{At: 1, Color: lane.V4(0.5, 0.5, 1.1, 0)},
}

// The flow is smooth at first, and then breaks up.
var smokeUnrest = fx.Curve{{At: 0, Value: 0.3}, {At: 0.25, Value: 0.8}, {At: 1, Value: 1.3}}

func spawnWisp(c *fx.Context, p *wisp, in smokeParams) {
	p.tint = lane.Clamp((p.Position.X-c.Emitter.Position.X)*3+0.5, 0, 1)
	p.Position.Y += c.Random() * in.Rise * c.DeltaTime
}

func updateWisp(c *fx.Context, p *wisp, in smokeParams) {
	t := c.Age / in.Life
	at := p.Position.Sub(lane.V3(0.3, c.Time*0.6, 0.6))
	var eddies lane.Vec3
	frequency, strength := float32(1.1), in.Swirl*smokeUnrest.At(t)
	for range 2 {
		eddies = eddies.Add(fx.Curl(at.Scale(frequency)).Scale(strength))
		frequency, strength = frequency*2.7, strength*0.45
	}
	p.Velocity = eddies.Add(lane.V3(0, in.Rise, 0))
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	p.Color = smokeColor.At(t).Mul(lane.V4(0.6, 0.9, 1, 1).Mix(lane.V4(1.3, 0.95, 0.85, 1), p.tint))
	p.Size = lane.Mix(0.03, 0.075, t)
	if t > 1 {
		c.Kill()
	}
}
