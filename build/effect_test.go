package build_test

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/build"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

// runEffect returns some attributes of all particles after some steps of half a second.
func runEffect(effect *particle.Effect, steps int, attributes ...string) (vertices []float32) {
	fatal := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	system, err := particle.NewSystem(particle.Options{})
	fatal(err)
	defer system.Close()
	pool, err := system.Add(effect, 0)
	fatal(err)
	emitter, err := pool.NewEmitter(lane.Vec3{})
	fatal(err)
	for i := range steps {
		emitter.Move(lane.V3(float32(i), 0, 0), fx.AxisAngle(lane.V3(3, 2, 1), float32(i+1)))
		fatal(system.Advance(0.5))
	}
	for p := range system.Pools() {
		vertices, err = p.AppendVertices(vertices, attributes...)
		fatal(err)
	}
	return vertices
}

func ExampleEffect() {
	rain := build.Effect{
		Name:       "rain",
		Attributes: []build.Attribute{{Name: "Position", Type: build.Vec3}},
		Params:     []build.Param{{Name: "Fall", Default: []float32{1, -4, 0}}},
		Emission:   fx.Emission{Burst: 1},
		Update: func(p *build.Particle) {
			position := p.Attribute("Position")
			p.Set(position, p.Add(p.Get(position), p.Scale(p.Param("Fall"), p.DeltaTime())))
			p.If(p.Gt(p.Age(), p.Const(build.Float32, 5)), p.Kill)
		},
	}
	effect, err := rain.Compile()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(runEffect(effect, 2, "Position"))
	// Output: [1 -4 0]
}

const effectInGo = `package e
import ("github.com/weft/weft/lane"; "github.com/weft/weft/particle/fx")
type P struct{ Position lane.Vec3; Color lane.Vec4; life float32 }
type Q struct{ Axis lane.Vec3 }
var E = fx.Effect[P, Q]{Spawn: spawn, Update: update, Params: Q{lane.V3(1, 2, 3)}, OnDeath: []fx.SubEmitter{{&sub, 2}},
	Emission: fx.Emission{Rate: 20, Shape: fx.Sphere, Radius: 3}}
var sub = fx.Effect[P, struct{}]{Inherit: []string{"Color"}}
func spawn(c *fx.Context, p *P, in Q) { p.life = c.Random() + c.Random() + c.Time }
func update(c *fx.Context, p *P, in Q) {
	for range 2 { p.Position = p.Position.Add(fx.Curl(p.Position).Scale(c.Random())) }
	if c.Age > p.life {
		c.Kill()
		return
	}
	v := c.Emitter.Orientation.Rotate(p.Position.Sub(c.Emitter.Position).Cross(in.Axis).Normalize())
	if lane.Noise2(v.XY()) < 0 { v = v.Abs().Neg() }
	p.Color = fx.Gradient{{0, lane.V4(1, 2, 3, 4)}, {2, lane.V4(0, 7, 0, 1)}}.At(c.Age).Mul(lane.V4(v.X, v.Y, v.Z, lane.Noise1(v.Z)))
	p.Position.Y = fx.Curve{{0, 1}, {3, 5}}.At(max(min(p.Position.Length(), c.Time), 0.75)) / v.Dot(c.Emitter.Velocity.Add(in.Axis))
}`

func TestEffectMatchesTheSameInGo(t *testing.T) {
	attributes := []build.Attribute{{"Position", build.Vec3}, {"Color", build.Vec4}, {"life", build.Float32}}
	e := build.Effect{
		Name: "E", Attributes: attributes, Params: []build.Param{{"Axis", []float32{1, 2, 3}}},
		Emission: fx.Emission{Rate: 20, Shape: fx.Sphere, Radius: 3},
		OnDeath:  []build.SubEmitter{{&build.Effect{Name: "sub", Attributes: attributes, Inherit: []string{"Color"}}, 2}},
		Spawn:    func(p *build.Particle) { p.Set(p.Attribute("life"), p.Add(p.Add(p.Random(), p.Random()), p.Time())) },
	}
	e.Update = func(p *build.Particle) {
		position := p.Attribute("Position")
		p.Range(p.Const(build.Int32, 2), func(build.Value) {
			p.Set(position, p.Add(p.Get(position), p.Scale(p.Curl(p.Get(position)), p.Random())))
		})
		p.If(p.Gt(p.Age(), p.Get(p.Attribute("life"))), func() {
			p.Kill()
			p.Return()
		})
		at := p.Get(position)
		v := p.Rotate(p.EmitterOrientation(), p.Normalize(p.Cross(p.Sub(at, p.EmitterPosition()), p.Param("Axis"))))
		v = p.Select(p.Lt(p.Noise(p.Vector(p.Component(v, 0), p.Component(v, 1))), p.Const(build.Float32, 0)), p.Neg(p.Call("Abs", v)), v)
		colour := p.Gradient(fx.Gradient{{At: 0, Color: lane.V4(1, 2, 3, 4)}, {At: 2, Color: lane.V4(0, 7, 0, 1)}}, p.Age())
		p.Set(p.Attribute("Color"), p.Mul(colour, p.Vector(v, p.Noise(p.Component(v, 2)))))
		bounded := p.Max(p.Min(p.Length(at), p.Time()), p.Const(build.Float32, 0.75))
		y := p.Div(p.Curve(fx.Curve{{At: 0, Value: 1}, {At: 3, Value: 5}}, bounded), p.Dot(v, p.Add(p.EmitterVelocity(), p.Param("Axis"))))
		p.Set(position, p.Vector(p.Component(at, 0), y, p.Component(at, 2)))
	}
	built, err := e.Compile()
	if err != nil {
		t.Fatal(err)
	}
	written, err := gosource.LoadEffect("e.go", []byte(effectInGo))
	if err != nil {
		t.Fatal(err)
	}
	got, want := runEffect(built, 7, "Position", "Color"), runEffect(written, 7, "Position", "Color")
	if !slices.Equal(got, want) || len(got) <= 70*7 { // more than were emitted, so some have died
		t.Errorf("got %d numbers\n%v\nwant %d\n%v", len(got), got, len(want), want)
	}
}

func TestEffectMisuse(t *testing.T) {
	x := []build.Attribute{{"X", build.Float32}}
	updating := func(update func(p *build.Particle)) *build.Effect {
		return &build.Effect{Name: "e", Attributes: x, Update: update}
	}
	cyclic := &build.Effect{Name: "e"}
	cyclic.OnDeath = []build.SubEmitter{{cyclic, 1}}
	for want, e := range map[string]*build.Effect{
		"an effect is nil":               {Name: "e", OnDeath: []build.SubEmitter{{}}},
		"among its own":                  cyclic,
		`two effects are named "e"`:      {Name: "e", OnDeath: []build.SubEmitter{{&build.Effect{Name: "e"}, 1}}},
		"its sub-emitter s inherits X":   {Name: "e", OnDeath: []build.SubEmitter{{&build.Effect{Name: "s", Attributes: x, Inherit: []string{"X"}}, 1}}},
		"attribute N has type int32":     {Name: "e", Attributes: []build.Attribute{{"N", build.Int32}}},
		"it has 5 lanes":                 {Name: "e", Params: []build.Param{{"P", make([]float32, 5)}}},
		"capacity is -1":                 {Name: "e", Capacity: -1},
		`Attribute: effect e has no`:     updating(func(p *build.Particle) { p.Attribute("Y") }),
		"Input: it is for a kernel":      updating(func(p *build.Particle) { p.Input("in", build.Float32) }),
		"GlobalID: it is for a kernel":   updating(func(p *build.Particle) { p.GlobalID(0) }),
		"Lt: it is not defined on lane.": updating(func(p *build.Particle) { p.Lt(p.EmitterPosition(), p.EmitterPosition()) }),
		"mismatched types lane.Vec3 and": updating(func(p *build.Particle) { p.Mul(p.EmitterPosition(), p.Age()) }),
		"components, not 6":              updating(func(p *build.Particle) { p.Vector(p.EmitterPosition(), p.EmitterPosition()) }),
		"has no component 3":             updating(func(p *build.Particle) { p.Component(p.EmitterPosition(), 3) }),
		"Noise: it is not defined":       updating(func(p *build.Particle) { p.Noise(p.EmitterOrientation()) }),
		"it has 0 keys":                  updating(func(p *build.Particle) { p.Curve(nil, p.Age()) }),
		"bits of a float": updating(func(p *build.Particle) {
			p.Set(p.Attribute("X"), p.Convert(build.Float32, p.Bitcast(build.Int32, p.Age())))
		}),
		"effect_test.go:": updating(func(p *build.Particle) {
			p.Loop(func() {
				p.Set(p.Attribute("X"), p.Add(p.Get(p.Attribute("X")), p.Age()))
				p.If(p.Gt(p.Get(p.Attribute("X")), p.Time()), p.Break)
			})
		}),
	} {
		if _, err := e.Compile(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
