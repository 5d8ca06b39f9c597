package effects

// The fountain and the smoke as one would write them without weft: a slice of structs and a loop.
// They spawn from the same shapes and draw the same random numbers, so they can be compared.

import (
	"math"

	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

const step float32 = 1.0 / 60

type plainParticle struct {
	position, velocity lane.Vec3
	color              lane.Vec4
	size, age          float32
	own                float32 // the life of a drop, or the tint of a wisp
	id                 uint32
}

type plainEmitter struct {
	emission      fx.Emission
	particles     []plainParticle
	time, owed    float64
	steps, nextID uint32
}

// spawn starts a step, and returns the new particles.
func (e *plainEmitter) spawn() []plainParticle {
	e.steps, e.time = e.steps+1, e.time+float64(step)
	old := len(e.particles)
	for e.owed += float64(e.emission.Rate) * float64(step); e.owed > 0.9999; e.owed-- {
		p := plainParticle{id: birth.FirstID(0, 0) + e.nextID}
		p.position, p.velocity = birth.Place(&e.emission, &birth.Origin{}, 0, p.id)
		e.particles, e.nextID = append(e.particles, p), e.nextID+1
	}
	return e.particles[old:]
}

func (e *plainEmitter) remove(i int) {
	last := len(e.particles) - 1
	e.particles[i], e.particles = e.particles[last], e.particles[:last]
}

func plainFountain(e *plainEmitter, in fountainParams) {
	born := e.spawn()
	stepKey := vm.StepKey(0, e.steps, vm.Spawn)
	for i := range born {
		p := &born[i]
		key := vm.ParticleKey(stepKey, p.id)
		p.velocity = p.velocity.Scale(in.Pressure)
		p.own = 2 + 0.6*vm.Draw(key, 0)
		if vm.Draw(key, 1) < 0.55 {
			sin, cos := math.Sincos(math.Floor(float64(vm.Draw(key, 2)*in.Jets))/float64(in.Jets)*2*math.Pi + e.time*0.25)
			outward := lane.V3(float32(cos), 0, float32(sin))
			p.position = p.position.Add(outward.Scale(0.3))
			p.velocity = p.velocity.Scale(0.16).Add(lane.V3(0, in.Pressure*0.44, 0)).Add(outward.Scale(2))
			p.own *= 0.72
		}
		p.position = p.position.Sub(p.velocity.Scale(vm.Draw(key, 3) * step))
		size := vm.Draw(key, 4)
		p.size = 0.014 + 0.03*size*size*size
	}
	stepKey = vm.StepKey(0, e.steps, vm.Update)
	for i := 0; i < len(e.particles); i++ {
		p := &e.particles[i]
		if p.age += step; p.age > p.own {
			e.remove(i)
			i--
			continue
		}
		force := in.Wind.Sub(p.velocity).Scale(in.Drag)
		force.Y -= in.Gravity
		p.velocity = p.velocity.Add(force.Scale(step))
		p.position = p.position.Add(p.velocity.Scale(step))
		if fall := p.velocity.Y; p.position.Y < 0 && fall < 0 {
			key := vm.ParticleKey(stepKey, p.id)
			splash := lane.V3(0.4*vm.Draw(key, 0)-0.2, 0.3*vm.Draw(key, 1), 0.4*vm.Draw(key, 2)-0.2)
			p.velocity = lane.V3(p.velocity.X/4, 0, p.velocity.Z/4).Sub(splash.Scale(fall))
			p.position.Y = 0
		}
		p.color = colorAt(waterColor, p.age/p.own)
	}
}

func plainSmoke(e *plainEmitter, in smokeParams) {
	born := e.spawn()
	stepKey := vm.StepKey(0, e.steps, vm.Spawn)
	for i := range born {
		p := &born[i]
		p.own = min(max(p.position.X*3+0.5, 0), 1)
		p.position.Y += vm.Draw(vm.ParticleKey(stepKey, p.id), 0) * in.Rise * step
	}
	drift := lane.V3(0.3, float32(e.time)*0.6, 0.6)
	for i := 0; i < len(e.particles); i++ {
		p := &e.particles[i]
		p.age += step
		t := p.age / in.Life
		if t > 1 {
			e.remove(i)
			i--
			continue
		}
		at, strength := p.position.Sub(drift), in.Swirl*smokeUnrest.At(t)
		p.velocity = fx.Curl(at.Scale(1.1)).Scale(strength).Add(fx.Curl(at.Scale(1.1 * 2.7)).Scale(strength * 0.45))
		p.velocity.Y += in.Rise
		p.position = p.position.Add(p.velocity.Scale(step))
		p.color = colorAt(smokeColor, t).Mul(lane.V4(0.6, 0.9, 1, 1).Mix(lane.V4(1.3, 0.95, 0.85, 1), p.own))
		p.size = lane.Mix(0.03, 0.075, t)
	}
}

// colorAt needs a t from 0 to 1.
func colorAt(g fx.Gradient, t float32) lane.Vec4 {
	i := 1
	for i < len(g)-1 && g[i].At < t {
		i++
	}
	from, to := &g[i-1], &g[i]
	return from.Color.Mix(to.Color, (t-from.At)/(to.At-from.At))
}
