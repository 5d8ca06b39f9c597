package particle_test

import (
	"context"
	"errors"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(text string) *particle.Effect {
	return must(gosource.LoadEffect("e.go", []byte(`package e
import ("github.com/weft/weft/lane"; "github.com/weft/weft/particle/fx")
`+text)))
}

// probe shows what its particles see. They die at random, and each leaves two of another effect.
const probe = `
type P struct{ Position, Velocity, Home, Drift lane.Vec3; Turn lane.Vec4; Tag, Time, Luck float32 }
type Q struct{ Tag, Mortality, Stillborn float32 }
var Probe = fx.Effect[P, Q]{Spawn: spawn, Update: update, Params: Q{Tag: 7}, OnDeath: []fx.SubEmitter{{&ash, 2}}}
func spawn(c *fx.Context, p *P, in Q) {
	p.Luck = c.Random()
	if p.Luck < in.Stillborn { c.Kill() }
}
func update(c *fx.Context, p *P, in Q) {
	q := c.Emitter.Orientation
	p.Tag, p.Time, p.Home, p.Drift, p.Turn = in.Tag, c.Time, c.Emitter.Position, c.Emitter.Velocity, lane.V4(q.X, q.Y, q.Z, q.W)
	if c.Random() < in.Mortality { c.Kill() }
}
type A struct{ Position, Velocity lane.Vec3; Luck, Tag float32 }
type B struct{ Life float32 }
var ash = fx.Effect[A, B]{Update: cool, Params: B{2.5}, Inherit: []string{"Tag", "Luck"}, Emission: fx.Emission{Inherit: 0.5}}
func cool(c *fx.Context, p *A, in B) { if c.Age > in.Life { c.Kill() } }
`

type fixture struct {
	*testing.T
	system *particle.System
	pool   *particle.Pool
}

func start(t *testing.T, options particle.Options, capacity int) fixture {
	system := must(particle.NewSystem(options))
	t.Cleanup(system.Close)
	return fixture{t, system, must(system.Add(load(probe), capacity))}
}

func (f fixture) emit(emission fx.Emission, params map[string]float32) *particle.Emitter {
	e := must(f.pool.NewEmitter(lane.Vec3{}))
	check(f.T, e.SetEmission(emission))
	for name, value := range params {
		check(f.T, e.Set(name, value))
	}
	return e
}

func (f fixture) run(steps int, seconds float32) {
	for range steps {
		check(f.T, f.system.Advance(seconds))
	}
}

func (f fixture) sub() *particle.Pool { return slices.Collect(f.system.Pools())[1] }

func (f fixture) want(p *particle.Pool, attributes string, want ...float32) {
	f.Helper()
	if got := must(p.AppendVertices(nil, strings.Fields(attributes)...)); !slices.Equal(got, want) {
		f.Errorf("%s is %v, want %v", attributes, got, want)
	}
}

func TestEmissionTiming(t *testing.T) {
	for _, c := range []struct {
		emission fx.Emission
		want     []int // after each quarter of a second
	}{
		{fx.Emission{Rate: 6}, []int{1, 3, 4, 6}},
		{fx.Emission{Rate: 8, Duration: 0.625}, []int{2, 4, 5, 5}},
		{fx.Emission{Burst: 5}, []int{5, 5, 5, 5}},
		{fx.Emission{Burst: 5, Interval: 0.5, Duration: 1}, []int{5, 5, 10, 10, 10}},
		{fx.Emission{Burst: 1, Interval: 0.125, Rate: 4}, []int{3, 6, 9}},
	} {
		f := start(t, particle.Options{}, 0)
		f.emit(c.emission, nil)
		var got []int
		for range c.want {
			f.run(1, 0.25)
			got = append(got, f.pool.Len())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.emission, got, c.want)
		}
	}
}

func TestFixedStepsAndPrewarming(t *testing.T) {
	run := func(advance func(f fixture)) []float32 {
		f := start(t, particle.Options{FixedStep: 1.0 / 60}, 0)
		f.emit(fx.Emission{Rate: 60, Speed: 1}, nil)
		advance(f)
		return must(f.pool.AppendVertices(slices.Clone(f.pool.Ages()), "Velocity", "Luck", "Time"))
	}
	want := run(func(f fixture) { f.run(60, 1.0/60) })
	if len(want) != 60*6 {
		t.Errorf("%d particles, want 60", len(want)/6)
	}
	for name, advance := range map[string]func(f fixture){
		"long frames":  func(f fixture) { f.run(10, 0.1) },
		"short frames": func(f fixture) { f.run(144, 1.0/144) },
		"stalls":       func(f fixture) { f.run(4, 1e30) },
		"prewarming":   func(f fixture) { check(t, f.pool.Prewarm(t.Context(), 1)) },
	} {
		if !slices.Equal(run(advance), want) {
			t.Errorf("%s give other particles", name)
		}
	}
}

func TestEmittersShareAPool(t *testing.T) {
	f := start(t, particle.Options{FixedStep: 0.125}, 0)
	first := f.emit(fx.Emission{Burst: 1}, nil)
	f.run(1, 0.125)
	second := f.emit(fx.Emission{Burst: 1, Shape: fx.Box, Speed: 3}, map[string]float32{"Tag": 9})
	second.Place(lane.V3(1, 2, 3), fx.Quat{Z: 1})
	first.Move(lane.V3(4, 0, 0), fx.Quat{})
	f.run(1, 0.25)
	f.want(f.pool, "Tag Time Home Drift Turn", 7, 0.375, 4, 0, 0, 16, 0, 0, 0, 0, 0, 1, 9, 0.25, 1, 2, 3, 0, 0, 0, 0, 0, 1, 0)
	f.want(f.pool, "Position Velocity", 0, 0, 0, 0, 0, 0, 1, 2, 3, 0, -3, 0)
	f.run(1, 0.125)
	f.want(f.pool, "Drift", 0, 0, 0, 0, 0, 0)
}

func TestCompactionKeepsEachSurvivorWhole(t *testing.T) {
	for _, mortality := range []float32{0.01, 0.5, 0.97, 1} {
		f := start(t, particle.Options{}, 14000)
		emitters := map[float32]*particle.Emitter{}
		for _, tag := range []float32{1, 2} {
			emitters[tag] = f.emit(fx.Emission{Burst: 4000}, map[string]float32{"Tag": tag, "Stillborn": 0.2, "ash.Life": 100})
		}
		f.run(1, 1)
		born, luck := f.pool.Len(), map[uint32][2]float32{}
		for i, id := range f.pool.IDs() {
			luck[id] = [2]float32{f.pool.Attribute("Luck")[0][i], f.pool.Attribute("Tag")[0][i]}
		}
		if least := slices.Min(f.pool.Attribute("Luck")[0]); len(luck) != born || born < 6200 || born > 6600 || least < 0.2 {
			t.Fatalf("%d particles were born, with %d ids and a luck from %v", born, len(luck), least)
		}
		for _, e := range emitters {
			check(t, e.Set("Mortality", mortality))
		}
		f.run(1, 1)
		for _, e := range emitters {
			check(t, e.Set("Mortality", 0))
		}
		f.run(1, 1)
		for i, id := range f.pool.IDs() {
			if got := [2]float32{f.pool.Attribute("Luck")[0][i], f.pool.Attribute("Tag")[0][i]}; got != luck[id] || f.pool.Ages()[i] != 3 {
				t.Fatalf("particle %d has %v, want %v", id, got, luck[id])
			}
			delete(luck, id)
		}
		// Each of the dead has handed its luck to two others.
		var want []float32
		for _, dead := range luck {
			want = append(want, dead[0], dead[0])
		}
		if got := f.sub().Attribute("Luck")[0]; !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("the %d particles of the sub-emitter do not match the %d dead", len(got), len(luck))
		}
		if share := float64(len(luck)) / float64(born); math.Abs(share-float64(mortality)) > 0.05 || len(luck) == 0 {
			t.Errorf("%v died, want about %v", share, mortality)
		}
		if got, want := emitters[1].Len()+emitters[2].Len(), f.pool.Len()+f.sub().Len(); got != want {
			t.Errorf("the emitters count %d particles, want %d", got, want)
		}
	}
}

func TestSubEmitterStartsWhereItsParentDied(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	e := f.emit(fx.Emission{Shape: fx.Box, Speed: 4}, map[string]float32{"Mortality": 1})
	e.Place(lane.V3(1, 2, 3), fx.Quat{})
	e.Burst(1)
	e.Remove()
	f.run(2, 1)
	f.want(f.sub(), "Position Velocity Tag", 1, 2, 3, 0, 2, 0, 7, 1, 2, 3, 0, 2, 0, 7)
	if f.run(1, 1); e.Len() != 2 {
		t.Errorf("the emitter has %d particles, want 2", e.Len())
	}
	f.run(1, 1)
	// The next emitter gets the row of the first, but none of its values.
	f.emit(fx.Emission{Burst: 1}, nil)
	f.run(1, 1)
	if f.want(f.pool, "Home Time", 0, 0, 0, 1); e.Len() != 0 || e.Set("Tag", 1) == nil {
		t.Error("the removed emitter still has a row")
	}
}

func TestFullPoolCountsWhatItDrops(t *testing.T) {
	f := start(t, particle.Options{}, 10)
	e := f.emit(fx.Emission{Burst: 25}, nil)
	f.run(1, 1)
	check(t, e.Set("Mortality", 1))
	e.Burst(1 << 30)
	f.run(2, 1)
	got := []uint64{uint64(f.pool.Cap()), f.pool.Dropped(), uint64(f.sub().Len()), f.sub().Dropped()}
	if want := []uint64{10, 15 + 1<<30, 10, 10}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func busy(t *testing.T, options particle.Options) fixture {
	f := start(t, options, 40000)
	for tag := range 3 {
		f.emit(fx.Emission{Rate: 900, Burst: 11000, Shape: fx.Sphere, Radius: 1, Speed: 1}, map[string]float32{"Tag": float32(tag), "Mortality": 0.1})
	}
	f.run(4, 1)
	return f
}

func TestSeedReplaysOnAnyThreadsAndExecutor(t *testing.T) {
	run := func(options particle.Options) []float32 {
		f := busy(t, options)
		return must(f.sub().AppendVertices(must(f.pool.AppendVertices(nil, "Position", "Luck", "Tag")), "Position", "Luck"))
	}
	want := run(particle.Options{Seed: 5, Threads: 1})
	for _, options := range []particle.Options{{Seed: 5, Threads: 2}, {Seed: 5, Threads: 7}, {Seed: 5, Threads: 3, Executor: particle.Portable}, {Seed: 6}} {
		if same := slices.Equal(run(options), want); same != (options.Seed == 5) {
			t.Errorf("%+v: the same particles: %v", options, same)
		}
	}
}

func TestFrameAllocatesNothing(t *testing.T) {
	for _, options := range []particle.Options{{Threads: 1}, {Threads: 3}, {Threads: 3, Executor: particle.Portable}} {
		f := busy(t, options)
		e, vertices := f.emit(fx.Emission{Rate: 1}, map[string]float32{"Tag": 0}), make([]float32, 0, 4*f.pool.Cap())
		// The average is rounded down, which forgives the runtime a goroutine that it had not kept.
		if n := testing.AllocsPerRun(6, func() {
			runtime.GC() // which a frame must not have to make up for
			e.Move(lane.V3(1, 0, 0), fx.Quat{})
			check(t, errors.Join(e.Set("Tag", 1), e.SetEmission(fx.Emission{Rate: 2}), f.system.Advance(1)))
			for p := range f.system.Pools() {
				must(p.AppendVertices(vertices, "Position", "Tag"))
			}
		}); n != 0 {
			t.Errorf("%+v: %v allocations", options, n)
		}
	}
}

func TestSwapMatchesByName(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	own, plain := f.emit(fx.Emission{Burst: 1}, map[string]float32{"Tag": 3}), must(f.pool.NewEmitter(lane.V3(1, 2, 3)))
	plain.Burst(1)
	doomed := f.emit(fx.Emission{Burst: 1}, map[string]float32{"Tag": 4, "Mortality": 1})
	f.run(1, 1)
	luck, ash := slices.Clone(f.pool.Attribute("Luck")[0]), f.sub()
	const edited = `
type P struct{ Fresh, Luck, Tag float32; Home lane.Vec2; Seen lane.Vec3 }
type Q struct{ Other, Tag float32 }
var Edited = fx.Effect[P, Q]{Update: update, Params: Q{Tag: 8}, Emission: fx.Emission{Rate: 0.25}, OnDeath: []fx.SubEmitter{{&ash, 1}}}
func update(c *fx.Context, p *P, in Q) { p.Fresh, p.Tag, p.Seen = p.Fresh+c.Age, in.Tag, c.Emitter.Position }
var ash = fx.Effect[P, Q]{Inherit: []string{"Fresh", "Tag"}}`
	check(t, f.pool.Swap(load(edited)))
	f.run(1, 1)
	f.want(f.pool, "Fresh Luck Tag Home Seen", 2, luck[0], 3, 0, 0, 0, 0, 0, 2, luck[1], 8, 1, 2, 1, 2, 3)
	f.want(ash, "Fresh Tag", 0, 4, 0, 4)
	if own.Emission().Rate != 0 || plain.Emission().Rate != 0.25 || f.pool.Attribute("Velocity") != nil || doomed.Len() != 2 {
		t.Errorf("after the swap: %+v, %+v, %d", own.Emission(), plain.Emission(), doomed.Len())
	}
	check(t, f.pool.Swap(load(`var Bare = fx.Effect[struct{ Home lane.Vec3 }, struct{}]{}`)))
	f.run(1, 1)
	if f.want(f.pool, "Home", 0, 0, 0, 1, 2, 0); ash.Len() != 0 || doomed.Len() != 0 {
		t.Errorf("the pool of a sub-emitter that is gone has %d particles", ash.Len())
	}
}

func TestMisuseIsAnError(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	e, nan := f.emit(fx.Emission{Burst: 1}, nil), float32(math.NaN())
	second := func(_ any, err error) error { return err }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	damaged := load(probe).File()
	damaged[len(damaged)/2]++
	wantErrors(t, map[string]error{
		"threads is -1":                       second(particle.NewSystem(particle.Options{Threads: -1})),
		"no executor 9":                       second(particle.NewSystem(particle.Options{Executor: 9})),
		"fixed step is NaN":                   second(particle.NewSystem(particle.Options{FixedStep: nan})),
		"damaged":                             second(particle.Load(damaged)),
		"capacity is -1":                      second(f.system.Add(load(probe), -1)),
		"effect is nil":                       f.pool.Swap(nil),
		"advance is -1":                       f.system.Advance(-1),
		"most at once":                        f.pool.Prewarm(t.Context(), 1e9),
		"context canceled":                    f.pool.Prewarm(cancelled, 1),
		"that of a sub-emitter":               second(f.sub().NewEmitter(lane.Vec3{})),
		`no exported attribute "Size"`:        second(f.pool.AppendVertices(nil, "Size")),
		`no parameter "Life"`:                 e.Set("Life", 1),
		"takes 1 numbers, not 2":              e.Set("ash.Life", 1, 2),
		"emission.speed is NaN":               e.SetEmission(fx.Emission{Speed: nan}),
		"emission.hollow is 2":                e.SetEmission(fx.Emission{Hollow: 2}),
		"emission.shape is 6, and must be at": e.SetEmission(fx.Emission{Shape: 6}),
		"e.go:4": second(gosource.LoadEffect("e.go", []byte(strings.Join([]string{
			`package e; import "github.com/weft/weft/particle/fx"; type P struct{ X float32 }`,
			`var E = fx.Effect[P, P]{Update: update}`, `func update(c *fx.Context, p *P, in P) {`, `for p.X < in.X { p.X++ } }`,
		}, "\n")))),
	})
	f.run(1, 1)
	f.want(f.pool, "Tag", 7)
	f.pool.Remove()
	f.run(1, 1)
	f.want(f.pool, "Tag")
	f.system.Close()
	wantErrors(t, map[string]error{"pool was removed": f.pool.Swap(load(probe)), "emitter was removed": e.Set("Tag", 1), "closed": f.system.Advance(1)})
}

func wantErrors(t *testing.T, errs map[string]error) {
	t.Helper()
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLinksNeitherGoTypesNorPurego(t *testing.T) {
	deps := strings.Fields(string(must(exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "list", "-deps", ".").Output())))
	if slices.Contains(deps, "go/types") || slices.Contains(deps, "github.com/ebitengine/purego") || !slices.Contains(deps, "sync") {
		t.Errorf("the package links %v", deps)
	}
}
