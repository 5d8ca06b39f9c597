package gokernels

import "github.com/weft/weft/lane"

// Particle is a point in flight.
type Particle struct {
	Pos  lane.Vec3
	Age  float32
	Vel  lane.Vec3
	Life float32
}

// Particles moves an array of structs on by one step, in place.
//
//weft:kernel size=64
func Particles(t lane.Thread, dt, drag float32, pool []Particle) {
	p := pool[t.Global.X]
	spread := 1 + p.Pos.Dot(p.Pos)
	swirl := lane.V3(0, 1, 0).Cross(p.Pos).Div(lane.V3(spread, spread, spread))
	push := lane.V3(0, -9.8, 0).Add(swirl.Scale(4)).Sub(p.Vel.Scale(drag * p.Vel.Length()))
	p.Vel = p.Vel.Add(push.Scale(dt))
	p.Pos = p.Pos.Add(p.Vel.Scale(dt))
	p.bounce()
	p.Age += dt
	pool[t.Global.X] = p
}

func (p *Particle) bounce() {
	if p.Pos.Y < 0 {
		p.Pos.Y = -p.Pos.Y
		p.Vel = p.Vel.Mul(lane.V3(0.8, -0.6, 0.8))
	}
}
