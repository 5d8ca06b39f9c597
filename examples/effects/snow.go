package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Snow flutters down in gusts, lies on drifts for a while, and melts.
var Snow = fx.Effect[flake, snowParams]{
	Spawn:    spawnFlake,
	Update:   updateFlake,
	Params:   snowParams{Height: 7, Wind: lane.V3(0.35, 0, 0), Gusts: 1.2, Melting: 9},
	Emission: fx.Emission{Rate: 2600, Shape: fx.Box, Size: lane.V3(22, 0, 16)},
	Capacity: 50000,
	Look:     fx.Look{Blend: fx.Alpha, Hardness: 0.1},
	View: fx.View{
		Eye: lane.V3(2, 1.5, 7.5), Target: lane.V3(2, 2, 0), Prewarm: 17, Glow: 0.3,
		Zenith: lane.V3(0.002, 0.005, 0.022), Horizon: lane.V3(0.04, 0.09, 0.25),
	},
}

type flake struct {
	Position, Velocity lane.Vec3
	Color              lane.Vec4
	Size               float32
	phase, lain        float32
}

type snowParams struct {
	Height         float32 // of the clouds above the emitter
	Wind           lane.Vec3
	Gusts, Melting float32
}

var flakeOpacity = fx.Curve{{At: 0, Value: 0.9}, {At: 0.04, Value: 0.18}, {At: 0.7, Value: 0.16}, {At: 1, Value: 0}}

func spawnFlake(c *fx.Context, p *flake, in snowParams) {
	p.Position.Y += in.Height
	weight := c.Random()
	p.Size = 0.016 + 0.05*weight*weight*weight
	p.phase = c.Range(0, 6.28)
}

func updateFlake(c *fx.Context, p *flake, in snowParams) {
	drift := lane.Noise3(lane.V3(p.Position.X*0.3, 0.5, p.Position.Z*0.4))
	if p.lain == 0 && p.Position.Y > c.Emitter.Position.Y+drift {
		gust := lane.Noise3(p.Position.Scale(0.3).Sub(lane.V3(c.Time*0.4, 0, 0)))
		swing := p.phase + c.Age*2.5
		flutter := lane.V3(lane.Sin(swing), 0, lane.Cos(swing)).Scale(0.25)
		p.Velocity = in.Wind.Add(flutter).Add(lane.V3(gust*in.Gusts, -0.7-12*p.Size, 0))
		p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	} else {
		p.Velocity = lane.Vec3{}
		p.Size = lane.FMin(p.Size+0.5*c.DeltaTime, 0.34)
		p.lain += c.DeltaTime / in.Melting
	}
	// Hollows lie in blue shadow.
	light := lane.V3(0.12, 0.22, 0.6).Mix(lane.V3(2, 2.2, 2.7), lane.SmoothStep(-0.35, 0.6, p.Position.Y-c.Emitter.Position.Y))
	p.Color = lane.V4(light.X, light.Y, light.Z, flakeOpacity.At(p.lain)*lane.FMin(c.Age, 1))
	if p.lain > 1 {
		c.Kill()
	}
}
