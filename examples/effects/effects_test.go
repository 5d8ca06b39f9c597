package effects

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

var names = []string{"fountain", "fire", "smoke", "fireworks", "snow", "vortex"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// compile sees one file alone.
func compile(name string, options fxfile.Options) []byte {
	file := gofront.File{Name: name + ".go", Text: must(os.ReadFile(name + ".go"))}
	sources := must(gofront.CompileEffect(&gofront.Source{Package: gofront.Package{Path: "effects", Files: []gofront.File{file}}}, ""))
	return must(fxfile.Compile(sources, options))
}

func start(tb testing.TB, file []byte, executor particle.Executor, capacity int) (*particle.System, *particle.Pool) {
	tb.Helper()
	system := must(particle.NewSystem(particle.Options{Threads: 1, Executor: executor}))
	tb.Cleanup(system.Close)
	return system, must(system.Add(must(particle.Load(file)), capacity))
}

func emit(tb testing.TB, pool *particle.Pool, rate float32) *particle.Emitter {
	tb.Helper()
	emitter := must(pool.NewEmitter(lane.Vec3{}))
	emission := emitter.Emission()
	emission.Rate = rate
	check(tb, emitter.SetEmission(emission))
	return emitter
}

func TestOptimizingRemovesOverAThird(t *testing.T) {
	var direct, optimized int
	for _, name := range names {
		before, after := must(fxfile.Size(compile(name, fxfile.Options{Direct: true}))), must(fxfile.Size(compile(name, fxfile.Options{})))
		t.Logf("%-10s %4d to %3d instructions, %3d to %2d slots", name, before.Instructions, after.Instructions, before.Slots, after.Slots)
		direct, optimized = direct+before.Instructions, optimized+after.Instructions
	}
	removed := 100 * float64(direct-optimized) / float64(direct)
	if t.Logf("%d to %d instructions: %.1f%% fewer", direct, optimized, removed); removed < 35 {
		t.Error("that is less than 35%")
	}
}

func TestExecutorsAgreeOptimizedOrNot(t *testing.T) {
	for _, name := range names {
		var want []uint32
		for _, direct := range []bool{true, false} {
			file := compile(name, fxfile.Options{Direct: direct})
			for _, executor := range []particle.Executor{particle.Portable, particle.Fastest} {
				got := replay(t, file, executor)
				if want == nil {
					want = got
				}
				if len(got) == 0 || !slices.Equal(got, want) {
					t.Errorf("%s, direct %v, executor %d: %d words differ from the %d of the first run", name, direct, executor, len(got), len(want))
				}
			}
		}
	}
}

// replay runs two emitters, of which one moves and turns, until many particles have died. It returns all that can be drawn.
func replay(t *testing.T, file []byte, executor particle.Executor) (bits []uint32) {
	system, pool := start(t, file, executor, 0)
	emit(t, pool, 0.4)
	moving := emit(t, pool, 4)
	for i := range 120 {
		moving.Move(lane.V3(float32(i)/50, 0, 0), fx.AxisAngle(lane.V3(1, 0, 1), float32(i)/400))
		check(t, system.Advance(0.1))
	}
	for p := range system.Pools() {
		for _, x := range must(p.AppendVertices(nil, "Position", "Velocity", "Color", "Size")) {
			if bits = append(bits, math.Float32bits(x)); lane.IsNaN(x) {
				t.Fatalf("%s has a NaN", p.Name())
			}
		}
	}
	return bits
}

// rivals are the effects that have a plain twin, with what makes one emitter keep about a number of particles.
var rivals = []struct {
	name     string
	emission fx.Emission
	life     float32 // on average
	params   map[string]float32
	plain    func(*plainEmitter)
}{
	{"fountain", Fountain.Emission, 1.946, nil, func(e *plainEmitter) { plainFountain(e, Fountain.Params) }},
	{"smoke", Smoke.Emission, 0.51, map[string]float32{"Life": 0.51}, func(e *plainEmitter) {
		in := Smoke.Params
		in.Life = 0.51 // so that it is soon in full flow
		plainSmoke(e, in)
	}},
}

func TestPlainLoopsGiveTheSameParticles(t *testing.T) {
	for _, r := range rivals {
		const rate = 300
		system, pool := start(t, compile(r.name, fxfile.Options{}), particle.Fastest, 0)
		emitter, plain := emit(t, pool, rate), plainEmitter{emission: r.emission}
		plain.emission.Rate = rate
		for name, value := range r.params {
			check(t, emitter.Set(name, value))
		}
		for range int(1.5 * r.life / step) {
			check(t, system.Advance(step))
			r.plain(&plain)
		}
		if pool.Len() != len(plain.particles) || pool.Len() < 100 {
			t.Fatalf("%s: %d particles, and the plain loop has %d", r.name, pool.Len(), len(plain.particles))
		}
		vertices := must(pool.AppendVertices(nil, "Position", "Velocity", "Color", "Size"))
		for _, p := range plain.particles {
			want := []float32{p.position.X, p.position.Y, p.position.Z, p.velocity.X, p.velocity.Y, p.velocity.Z, p.color.X, p.color.Y, p.color.Z, p.color.W, p.size}
			at := slices.Index(pool.IDs(), p.id)
			if at < 0 {
				t.Fatalf("%s: particle %d is missing", r.name, p.id)
			}
			if got := vertices[at*len(want):][:len(want)]; !slices.EqualFunc(got, want, func(x, y float32) bool { return lane.Abs(x-y) < 2e-3 }) {
				t.Fatalf("%s: particle %d is\n%v, and in the plain loop\n%v", r.name, p.id, got, want)
			}
		}
	}
}

// BenchmarkFrame times whole frames on one thread, with as many births as deaths.
func BenchmarkFrame(b *testing.B) {
	const million = 1_000_000
	for _, r := range rivals {
		warm := int(1.4 * r.life / step)
		b.Run(r.name+"/plain/1x1000000", func(b *testing.B) {
			plain := plainEmitter{emission: r.emission, particles: make([]plainParticle, 0, 2*million)}
			plain.emission.Rate = million / r.life
			measure(b, warm, func() int { r.plain(&plain); return len(plain.particles) })
		})
		for _, executor := range []particle.Executor{particle.MachineCode, particle.Portable} {
			label := [...]string{particle.MachineCode: "machine", particle.Portable: "portable"}[executor]
			for _, size := range [][2]int{{1, million}, {2000, 16}} {
				emitters, each := size[0], size[1]
				b.Run(fmt.Sprintf("%s/%s/%dx%d", r.name, label, emitters, each), func(b *testing.B) {
					system, pool := start(b, compile(r.name, fxfile.Options{}), executor, emitters*each*5/4)
					for i := range emitters {
						// Rates differ a little, so that not all spawn in the same frame.
						emitter := emit(b, pool, float32(each)/r.life*(1+0.2*((float32(i)+0.5)/float32(emitters)-0.5)))
						for name, value := range r.params {
							check(b, emitter.Set(name, value))
						}
					}
					measure(b, warm, func() int { check(b, system.Advance(step)); return pool.Len() })
				})
			}
		}
	}
}

func measure(b *testing.B, warm int, frame func() (particles int)) {
	for range warm {
		frame()
	}
	total, before := 0, processorTime()
	for b.Loop() {
		total += frame()
	}
	b.ReportMetric(float64(processorTime()-before)/float64(total), "ns/particle")
	b.ReportMetric(float64(total/b.N), "particles")
}

// These effects draw no number inside a branch, so Go's own compiler is an oracle for them.
func TestUncompiledGoGivesTheSameParticle(t *testing.T) {
	compareUncompiled(t, "vortex", &Vortex, func(p *mote) (_, _ *lane.Vec3, _ *lane.Vec4) { return &p.Position, &p.Velocity, &p.Color })
	compareUncompiled(t, "snow", &Snow, func(p *flake) (_, _ *lane.Vec3, _ *lane.Vec4) { return &p.Position, &p.Velocity, &p.Color })
}

func compareUncompiled[P, Params any](t *testing.T, name string, effect *fx.Effect[P, Params], fields func(*P) (_, _ *lane.Vec3, _ *lane.Vec4)) {
	const seconds = 0.125
	system, pool := start(t, compile(name, fxfile.Options{}), particle.Fastest, 1)
	c := fx.Context{DeltaTime: seconds, Time: seconds, Emitter: fx.Emitter{Position: lane.V3(1, 2, 3), Orientation: fx.AxisAngle(lane.V3(1, 0, 1), 0.1)}}
	emitter := emit(t, pool, 0)
	emitter.Place(c.Emitter.Position, c.Emitter.Orientation)
	emitter.Burst(1)

	var p P
	position, velocity, color := fields(&p)
	id, origin := birth.FirstID(0, 0), birth.Origin{From: c.Emitter.Position, To: c.Emitter.Position, Orientation: c.Emitter.Orientation}
	*position, *velocity = birth.Place(&effect.Emission, &origin, 0, id)
	c.Reset(vm.ParticleKey(vm.StepKey(0, 1, vm.Spawn), id))
	effect.Spawn(&c, &p, effect.Params)
	for !c.Killed() {
		c.Age += seconds
		c.Time = c.Age
		effect.Update(&c, &p, effect.Params)
		want := []float32{position.X, position.Y, position.Z, velocity.X, velocity.Y, velocity.Z, color.X, color.Y, color.Z, color.W}
		if c.Killed() {
			want = nil
		}
		check(t, system.Advance(seconds))
		// Go fuses some products on some processors.
		if got := must(pool.AppendVertices(nil, "Position", "Velocity", "Color")); !slices.EqualFunc(got, want, func(x, y float32) bool { return lane.Abs(x-y) < 1e-3 }) {
			t.Fatalf("%s at age %v is\n%v, and uncompiled\n%v", name, c.Age, got, want)
		}
	}
}
