package particle_test

import (
	"fmt"
	"log"

	"github.com/weft/weft/gosource"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
)

const bubbles = `package effects

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

type bubble struct{ Position lane.Vec3 }
type params struct{ Rise float32 }

var Bubbles = fx.Effect[bubble, params]{Update: rise, Params: params{Rise: 1}, Emission: fx.Emission{Rate: 2}}

func rise(c *fx.Context, p *bubble, in params) {
	p.Position.Y += in.Rise * c.DeltaTime
	if c.Age > 1.6 {
		c.Kill()
	}
}`

func Example() {
	effect, err := gosource.LoadEffect("bubbles.go", []byte(bubbles)) // or particle.Load, for a file from weft fx build
	if err != nil {
		log.Fatal(err)
	}
	system, err := particle.NewSystem(particle.Options{FixedStep: 0.125})
	if err != nil {
		log.Fatal(err)
	}
	pool, err := system.Add(effect, 100)
	if err != nil {
		log.Fatal(err)
	}
	emitter, err := pool.NewEmitter(lane.V3(0, 10, 0))
	if err != nil {
		log.Fatal(err)
	}
	if err := emitter.Set("Rise", 2); err != nil {
		log.Fatal(err)
	}
	for range 8 {
		if err := system.Advance(0.25); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(pool.Len(), "bubbles, at heights", pool.Attribute("Position")[1])
	system.Close()
	// Output: 3 bubbles, at heights [10.25 12.25 11.25]
}
