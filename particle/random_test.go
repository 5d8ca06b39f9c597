package particle_test

// Random calls, which two systems have to answer alike.

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

func TestRandomCallsOnAnyThreadsAndExecutor(t *testing.T) {
	w := twins{T: t}
	for i, options := range []particle.Options{{Threads: 1}, {Threads: 3, Executor: particle.Portable}} {
		w.systems[i] = must(particle.NewSystem(options))
		t.Cleanup(w.systems[i].Close)
	}
	w.testRandomCalls(20000, 150)
}

// editions of the probe differ in their attributes, parameters and sub-emitters. In the last, two parents fill one pool.
func editions() []*particle.Effect {
	edit := func(pairs ...string) *particle.Effect { return load(strings.NewReplacer(pairs...).Replace(probe)) }
	return []*particle.Effect{
		load(probe),
		edit("{{&ash, 2}}", "{}", "var ash =", "var _, _ = 0,", "P struct{", "P struct{ Fresh lane.Vec2;"),
		edit("{{&ash, 2}}}", `{{&ash, 1}, {&ember, 1}, {&ash, 2}}}
var ember = fx.Effect[A, B]{Update: cool, Params: B{0.5}, Inherit: []string{"Luck"}, Capacity: 900, OnDeath: []fx.SubEmitter{{&ash, 1}}}`,
			"Q struct{", "Q struct{ Other lane.Vec3;", `"Tag", "Luck"`, `"Luck", "Tag"`),
	}
}

func (w twins) testRandomCalls(capacity, calls int) {
	r, effects := rand.New(rand.NewPCG(uint64(capacity), 1)), editions()
	families := []twinPools{w.add(effects[2], capacity), w.add(effects[0], 70)}
	var emitters []twinEmitters
	seen := 0
	for range calls {
		pools, effect, x := families[r.IntN(len(families))], effects[r.IntN(len(effects))], r.Float32()
		call := r.IntN(12)
		if call < 2 || len(emitters) == 0 {
			emission := fx.Emission{Rate: x * 40, Burst: r.Int32N(int32(capacity)), Shape: fx.Shape(r.IntN(6)), Radius: 1, Speed: 1}
			emitters = append(emitters, w.emit(pools, emission, map[string]float32{"Tag": x, "Mortality": x * 0.7, "Stillborn": r.Float32() / 2}))
			continue
		}
		latest := emitters[max(len(emitters)-1-r.IntN(5), 0)]
		for i, p := range pools {
			switch call {
			case 2, 3, 4:
				latest[i].Remove()
			case 5:
				latest[i].Move(lane.V3(x, 1, 0), fx.Quat{Y: 1})
				latest[i].Burst(int(x * 100))
			case 6:
				check(w.T, p.Swap(effect))
			case 7:
				check(w.T, p.Prewarm(w.Context(), x/20))
			default:
				check(w.T, w.systems[i].Advance(2*x))
			}
		}
		seen += w.same(emitters...)
		for p := range w.systems[0].Pools() {
			if tags := p.Attribute("Tag"); p.Attribute("Home") != nil && slices.Contains(tags[0], 7) {
				w.Fatal("a particle has the default of a parameter that each emitter has set")
			}
		}
	}
	if seen < capacity*calls/10 {
		w.Errorf("only %d particles were compared", seen)
	}
}
