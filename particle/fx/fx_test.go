package fx_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

type spark struct {
	Position, Velocity lane.Vec3
	Size               float32
}

type params struct{ Gravity float32 }

var Sparks = fx.Effect[spark, params]{
	Update:   update,
	Params:   params{Gravity: 10},
	Emission: fx.Emission{Rate: 500, Shape: fx.Cone, Angle: 0.4, Speed: 6},
}

var shrink = fx.Curve{{At: 0, Value: 1}, {At: 2, Value: 0}}

func update(c *fx.Context, p *spark, in params) {
	p.Velocity.Y -= in.Gravity * c.DeltaTime
	p.Position = p.Position.Add(p.Velocity.Scale(c.DeltaTime))
	p.Size = shrink.At(c.Age)
	if p.Position.Y < 0 {
		c.Kill()
	}
}

// An effect is ordinary Go, so a test can call its functions.
func Example() {
	c, p := fx.Context{DeltaTime: 0.5, Age: 0.5}, spark{Velocity: lane.V3(1, 3, 0)}
	Sparks.Update(&c, &p, Sparks.Params)
	fmt.Println(p.Position, p.Size, c.Killed())
	// Output: {0.5 -1 0} 0.75 true
}

func TestCurvesMeanWhatTheBytecodeDoes(t *testing.T) {
	all := fx.Curve{{-1, 0.3}, {-1, 5}, {0.1, 0.7}, {0.7, -2}, {0.7, 9}, {1.3, 0.1}, {1.3, 4}}
	for from := range all {
		for to := from + 1; to <= len(all); to++ {
			curve, gradient, stored := all[from:to], fx.Gradient{}, vm.Curve{Width: 1}
			for _, key := range curve {
				gradient = append(gradient, fx.Stop{At: key.At, Color: lane.V4(key.Value, key.Value, key.Value, key.Value)})
				stored.Keys = append(stored.Keys, vm.Key{Time: key.At, Value: [4]float32{key.Value}})
			}
			for _, at := range []float32{float32(math.NaN()), float32(math.Inf(-1)), -1, -0.3, 0.1, 0.33, 0.7, 1, 1.3, float32(math.Inf(1))} {
				if want := stored.At(at, 0); curve.At(at) != want || gradient.At(at) != lane.V4(want, want, want, want) {
					t.Errorf("%v at %v is %v, and as a gradient %v; want %v", curve, at, curve.At(at), gradient.At(at), want)
				}
			}
		}
	}
}

func TestCurlHasNoDivergence(t *testing.T) {
	const step = 1.0 / 64
	var c fx.Context
	var divergence, change, speed float32
	for range 500 {
		p := c.Direction().Scale(c.Range(0, 9))
		here := fx.Curl(p)
		x, y, z := fx.Curl(p.Add(lane.V3(step, 0, 0))).X-here.X, fx.Curl(p.Add(lane.V3(0, step, 0))).Y-here.Y, fx.Curl(p.Add(lane.V3(0, 0, step))).Z-here.Z
		divergence, change, speed = divergence+lane.Abs(x+y+z), change+lane.Abs(x), speed+here.Length()/500
	}
	if divergence > change/100 || speed < 0.7 || speed > 1.4 {
		t.Errorf("a divergence of %v for a change of %v, at a speed of %v", divergence, change, speed)
	}
}
