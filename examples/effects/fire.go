package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Fire is a camp fire: tongues of flame, and a few embers that outlive them.
var Fire = fx.Effect[flame, fireParams]{
	Spawn:    spawnFlame,
	Update:   updateFlame,
	Params:   fireParams{Lift: 3.4, Turbulence: 0.55, Embers: 0.004},
	Emission: fx.Emission{Rate: 16000, Shape: fx.Cone, Radius: 0.5, Angle: 0.5, Speed: 0.4, Jitter: 0.8},
	Capacity: 20000,
	Look:     fx.Look{Streak: 0.045},
	View: fx.View{
		Eye: lane.V3(0, 1.3, 4), Target: lane.V3(0, 1.1, 0), Prewarm: 3, Glow: 0.3,
		Zenith: lane.V3(0.001, 0.001, 0.003), Horizon: lane.V3(0.012, 0.004, 0.002),
	},
}

type flame struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	life, ember        float32
}

type fireParams struct {
	Lift, Turbulence float32
	Embers           float32 // the share of the particles
}

var flameColor = fx.Gradient{
	{At: 0, Color: lane.V4(1, 0.2, 0.3, 0)},
	{At: 0.15, Color: lane.V4(2.6, 0.9, 0.16, 0.045)},
	{At: 0.4, Color: lane.V4(2.6, 0.62, 0.06, 0.09)},
	{At: 0.75, Color: lane.V4(1.7, 0.16, 0.01, 0.07)},
	{At: 1, Color: lane.V4(0.5, 0.02, 0, 0)},
}

var flameSize = fx.Curve{{At: 0, Value: 0.07}, {At: 0.25, Value: 0.12}, {At: 1, Value: 0.04}}

func spawnFlame(c *fx.Context, p *flame, in fireParams) {
	// The fuel burns unevenly, and best in the middle.
	fuel := lane.Noise3(p.Position.Scale(4).Add(lane.V3(0, c.Time*2, 0)))
	edge := p.Position.Sub(c.Emitter.Position).Length()
	p.life = (1.15 - edge + 0.8*fuel) * c.Range(0.7, 1.1)
	if c.Random() < in.Embers {
		p.ember, p.life = 1, c.Range(1.2, 2.6)
		p.Velocity = p.Velocity.Add(c.Direction().Scale(1.5))
	}
}

func updateFlame(c *fx.Context, p *flame, in fireParams) {
	t := c.Age / p.life
	eddy := fx.Curl(p.Position.Mul(lane.V3(2.6, 1.7, 2.6)).Sub(lane.V3(0, c.Time*2.6, 0)))
	// Hot air rises, and draws the flames in to the middle.
	inward := c.Emitter.Position.Sub(p.Position).Mul(lane.V3(1, 0, 1)).Scale(0.9 * (1 - p.ember))
	air := eddy.Scale(in.Turbulence * (0.5 + 1.6*t)).Add(inward).Add(lane.V3(0, in.Lift*(0.25+0.45*t), 0))
	p.Velocity = p.Velocity.Mix(air, lane.FMin(lane.Mix(9, 2, p.ember)*c.DeltaTime, 1))
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))

	p.Color, p.Size = flameColor.At(t), flameSize.At(t)
	if p.ember > 0 {
		p.Color, p.Size = lane.V4(9, 2.4, 0.3, 1-t), 0.016
	}
	if c.Age > p.life {
		c.Kill()
	}
}
