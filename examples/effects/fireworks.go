package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Fireworks launches rockets. Each bursts into stars of its colour, and each star into glitter.
var Fireworks = fx.Effect[rocket, rocketParams]{
	Spawn:    spawnRocket,
	Update:   updateRocket,
	Params:   rocketParams{Gravity: 9.8},
	Emission: fx.Emission{Rate: 2.2, Shape: fx.Cone, Radius: 24, Hollow: 0.4, Angle: 0.16, Speed: 33, Jitter: 0.36},
	Capacity: 64,
	OnDeath:  []fx.SubEmitter{{Effect: &stars, Count: 420}},
	Look:     fx.Look{Streak: 0.3},
	View: fx.View{
		Eye: lane.V3(0, 18, 84), Target: lane.V3(0, 32, 0), Prewarm: 7, Glow: 0.4,
		Zenith: lane.V3(0.001, 0.001, 0.005), Horizon: lane.V3(0.012, 0.008, 0.03),
	},
}

var stars = fx.Effect[star, starParams]{
	Spawn:    spawnStar,
	Update:   updateStar,
	Params:   starParams{Gravity: 4, Drag: 1.5},
	Emission: fx.Emission{Speed: 30, Jitter: 0.1, Inherit: 0.4},
	Capacity: 8000,
	Inherit:  []string{"hue"},
	OnDeath:  []fx.SubEmitter{{Effect: &glitter, Count: 3}},
	Look:     fx.Look{Streak: 0.42},
}

var glitter = fx.Effect[spark, struct{}]{
	Spawn:    spawnSpark,
	Update:   updateSpark,
	Emission: fx.Emission{Speed: 1.6, Jitter: 0.7, Inherit: 0.6},
	Capacity: 16000,
}

type rocket struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	hue                float32
}

type rocketParams struct{ Gravity float32 }

func spawnRocket(c *fx.Context, p *rocket, _ rocketParams) {
	p.hue = c.Random()
	p.Size = 0.45
}

func updateRocket(c *fx.Context, p *rocket, in rocketParams) {
	p.Velocity.Y -= in.Gravity * c.DeltaTime
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	p.Color = lane.V4(4, 2, 0.7, c.Range(0.5, 1))
	if p.Velocity.Y < 5 {
		c.Kill()
	}
}

type star struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	hue, life          float32
}

type starParams struct{ Gravity, Drag float32 }

// Strontium, sodium, barium, copper, and a mixture.
var salts = fx.Gradient{
	{At: 0, Color: lane.V4(5, 0.25, 0.3, 1)},
	{At: 0.25, Color: lane.V4(5, 2, 0.25, 1)},
	{At: 0.5, Color: lane.V4(0.3, 3.5, 0.9, 1)},
	{At: 0.75, Color: lane.V4(0.3, 1.2, 6, 1)},
	{At: 1, Color: lane.V4(4, 0.4, 4.5, 1)},
}

var starBrightness = fx.Curve{{At: 0, Value: 0}, {At: 0.06, Value: 0.12}, {At: 0.22, Value: 1}, {At: 0.6, Value: 0.7}, {At: 1, Value: 0.1}}

func spawnStar(c *fx.Context, p *star, _ starParams) {
	p.life = c.Range(1.3, 1.8)
	if c.Random() < 0.3 { // the heart of the shell has another colour
		p.Velocity = p.Velocity.Scale(0.45)
		p.hue = lane.Fract(p.hue + 0.4)
	}
	p.Size = 0.32
}

func updateStar(c *fx.Context, p *star, in starParams) {
	force := p.Velocity.Scale(-in.Drag).Sub(lane.V3(0, in.Gravity, 0))
	p.Velocity = p.Velocity.Add(force.Scale(c.DeltaTime))
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	t := c.Age / p.life
	p.Color = lane.V4(5, 4, 3, 1).Mix(salts.At(p.hue), lane.SmoothStep(0, 0.15, t))
	p.Color.W = starBrightness.At(t)
	if t > 1 {
		c.Kill()
	}
}

type spark struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	life               float32
}

func spawnSpark(c *fx.Context, p *spark, _ struct{}) {
	p.life = c.Range(0.4, 1.3)
	p.Size = c.Range(0.18, 0.36)
}

func updateSpark(c *fx.Context, p *spark, _ struct{}) {
	p.Velocity = p.Velocity.Mix(lane.V3(0, -3, 0), lane.FMin(2*c.DeltaTime, 1))
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	twinkle := c.Random()
	p.Color = lane.V4(6, 3.6, 1.4, twinkle*twinkle*(1-c.Age/p.life))
	if c.Age > p.life {
		c.Kill()
	}
}
