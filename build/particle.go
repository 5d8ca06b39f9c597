package build

// What the functions of a particle effect can use.

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/particle/fx"
)

// Particle assembles the spawn or the update function of an [Effect]. It has the operations, variables,
// branches and loops of a [Builder], but no buffers, uniforms or ids. A loop needs a constant count.
// Its own methods give what the fields and methods of [fx.Context] do.
type Particle struct {
	*Builder
	effect     *vm.Declarations
	attributes []Var
}

var errEnded = errors.New("the function of the effect has returned")

func (p *Particle) assemble(f vm.Function, settings *fxsettings.Settings, body func(*Particle)) error {
	p.start(p.module.Code.NewFunc(f.String(), ir.Void))
	for i, a := range p.effect.Attributes {
		initial := p.byLane(ofWidth(a.Width), func(lane int) ir.Value { return settings.Initial(&p.code, p.effect, f, i, lane) })
		p.attributes = append(p.attributes, p.newVar(initial))
	}
	if body != nil {
		first := p.code.NewBlock()
		p.exit = p.code.NewBlock()
		p.code.Block(ir.Entry).Header = ir.Header{Construct: ir.Selection, Merge: p.exit}
		p.jump(first)
		if p.fill(first, func() { body(p) }, p.exit); p.err != nil {
			return p.err
		}
		p.enter(p.exit)
	}
	for i, v := range p.attributes {
		x := p.read(v)
		for lane := range v.typ.width() {
			vm.Store(&p.code, i, lane, x.lane(lane))
		}
	}
	p.end()
	p.err = errEnded // so that a Particle that was kept changes nothing
	return nil
}

// Attribute returns the variable that holds an attribute of the particle.
func (p *Particle) Attribute(name string) Var {
	if !p.begin("Attribute") {
		return Var{}
	}
	i := fxsettings.Find(p.effect, name)
	if i < 0 {
		p.fail("effect %s has no attribute %q", p.effect.Name, name)
		return Var{}
	}
	return p.attributes[i]
}

// Param returns the value that a parameter has for the particle's emitter.
func (p *Particle) Param(name string) Value {
	if !p.begin("Param") {
		return Value{}
	}
	i := slices.IndexFunc(p.effect.Parameters, func(q vm.Parameter) bool { return q.Name == name })
	if i < 0 {
		p.fail("effect %s has no parameter %q", p.effect.Name, name)
		return Value{}
	}
	return p.byLane(ofWidth(p.effect.Parameters[i].Width), func(lane int) ir.Value { return vm.LoadParameter(&p.code, i, lane) })
}

func (p *Particle) builtIn(ok bool, which vm.BuiltIn) Value {
	if !ok {
		return Value{}
	}
	return p.byLane(ofWidth(which.Info().Width), func(lane int) ir.Value { return vm.LoadBuiltIn(&p.code, which, lane) })
}

// DeltaTime returns the seconds of this step.
func (p *Particle) DeltaTime() Value { return p.builtIn(p.begin("DeltaTime"), vm.DeltaTime) }

// Age returns the age of the particle.
func (p *Particle) Age() Value { return p.builtIn(p.begin("Age"), vm.Age) }

// Time returns the age of the emitter.
func (p *Particle) Time() Value { return p.builtIn(p.begin("Time"), vm.EmitterTime) }

// EmitterPosition returns a Vec3.
func (p *Particle) EmitterPosition() Value {
	return p.builtIn(p.begin("EmitterPosition"), vm.EmitterPosition)
}

// EmitterVelocity returns a Vec3.
func (p *Particle) EmitterVelocity() Value {
	return p.builtIn(p.begin("EmitterVelocity"), vm.EmitterVelocity)
}

// EmitterOrientation returns a quaternion as a Vec4, for [Particle.Rotate].
func (p *Particle) EmitterOrientation() Value {
	return p.builtIn(p.begin("EmitterOrientation"), vm.EmitterOrientation)
}

// Rotate is [fx.Quat.Rotate], for a Vec4 and a Vec3.
func (p *Particle) Rotate(rotation, v Value) Value {
	if !p.begin("Rotate", rotation, v) || !p.checkIs("rotation", rotation, Vec4) || !p.checkIs("vector", v, Vec3) {
		return Value{}
	}
	twice := p.emit(ir.OpFMul, Vec3, p.cross(rotation, v), p.float(2))
	return p.emit(ir.OpFAdd, Vec3, p.emit(ir.OpFAdd, Vec3, v, p.emit(ir.OpFMul, Vec3, twice, p.component(rotation, 3))), p.cross(rotation, twice))
}

// Random draws a Float32 that is at least 0 and below 1.
func (p *Particle) Random() Value {
	if !p.begin("Random") {
		return Value{}
	}
	return p.value(Float32, vm.Random(&p.code))
}

// Kill removes the particle at the end of the step. The function goes on.
func (p *Particle) Kill() {
	if p.begin("Kill") {
		vm.Kill(&p.code, p.integer(Bool, 1).id)
	}
}

// Noise is lane.Noise1, Noise2 or Noise3, for a Float32, a Vec2 or a Vec3.
func (p *Particle) Noise(at Value) Value {
	if !p.begin("Noise", at) || !p.checkOperands(floats|vectors, at) || at.typ == Vec4 && !p.fail("it is not defined on %v", Vec4) {
		return Value{}
	}
	return p.value(Float32, p.noise(at))
}

func (p *Particle) noise(at Value) ir.Value {
	return vm.Noise(&p.code, append([]ir.Value{at.id}, at.rest[:at.typ.width()-1]...)...)
}

// Curl is [fx.Curl], for a Vec3.
func (p *Particle) Curl(at Value) Value {
	if !p.begin("Curl", at) || !p.checkIs("point", at, Vec3) {
		return Value{}
	}
	const step = 1.0 / 64
	fields, here := [3]Value{at}, [3]ir.Value{p.noise(at)}
	for i, offset := range [...][3]float32{{31.4, 17.7, 5.3}, {-11.6, 23.2, 41.7}} {
		fields[i+1] = p.emit(ir.OpFAdd, Vec3, at, p.byLane(Vec3, func(lane int) ir.Value { return p.float(offset[lane]).id }))
		here[i+1] = p.noise(fields[i+1])
	}
	rise := func(field, axis int) ir.Value {
		moved := p.byLane(Vec3, func(lane int) ir.Value {
			if lane != axis {
				return fields[field].lane(lane)
			}
			return p.code.Emit(ir.OpFAdd, ir.F32, fields[field].lane(lane), p.float(step).id)
		})
		return p.code.Emit(ir.OpFSub, ir.F32, p.noise(moved), here[field])
	}
	turn := p.byLane(Vec3, func(i int) ir.Value {
		next, last := (i+1)%3, (i+2)%3
		return p.code.Emit(ir.OpFSub, ir.F32, rise(last, next), rise(next, last))
	})
	return p.emit(ir.OpFMul, Vec3, turn, p.float(1/step))
}

// Curve returns the value of a curve at a Float32.
func (p *Particle) Curve(curve fx.Curve, at Value) Value {
	keys := make([]vm.Key, len(curve))
	for i, key := range curve {
		keys[i] = vm.Key{Time: key.At, Value: [...]float32{key.Value, 0, 0, 0}}
	}
	return p.sample(p.begin("Curve", at), vm.Curve{Width: 1, Keys: keys}, at)
}

// Gradient returns the colour of a gradient at a Float32, as a Vec4.
func (p *Particle) Gradient(gradient fx.Gradient, at Value) Value {
	keys := make([]vm.Key, len(gradient))
	for i, stop := range gradient {
		keys[i] = vm.Key{Time: stop.At, Value: [...]float32{stop.Color.X, stop.Color.Y, stop.Color.Z, stop.Color.W}}
	}
	return p.sample(p.begin("Gradient", at), vm.Curve{Width: 4, Keys: keys}, at)
}

func (p *Particle) sample(ok bool, curve vm.Curve, at Value) Value {
	if !ok || !p.checkIs("place", at, Float32) {
		return Value{}
	}
	index, err := fxsettings.AddCurve(p.effect, curve)
	if err != nil {
		p.fail("%w", err)
		return Value{}
	}
	return p.byLane(ofWidth(curve.Width), func(lane int) ir.Value { return vm.Sample(&p.code, index, lane, at.id) })
}
