package particle_test

// A system on a GPU beside one on the CPU. Each gets the same calls.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
	"github.com/weft/weft/vulkan"
)

// spy is a device that counts what it is asked to do.
type spy struct {
	weft.Device
	device.Keeper
	pipelines, submissions, dispatches, downloaded int
	limit                                          uint64 // of a store, in bytes
}

type spyBackend struct {
	device.Backend
	device.Keeper
}

func (s *spy) Backend() device.Backend { return spyBackend{s.Device.Backend(), s} }
func (s *spy) MaxStoreBytes() uint64   { return min(s.limit, s.Keeper.MaxStoreBytes()) }

func (s *spy) Load(shader []byte) (device.Program, error) {
	s.pipelines++
	return s.Keeper.Load(shader)
}

func (s *spy) RunAll(ctx context.Context, runs []device.Run) error {
	s.submissions, s.dispatches = s.submissions+1, s.dispatches+len(runs)
	return s.Keeper.RunAll(ctx, runs)
}

func (s *spy) NewStore(bytes uint64) (device.Store, error) {
	store, err := s.Keeper.NewStore(bytes)
	return spyStore{store, s}, err
}

type spyStore struct {
	device.Store
	spy *spy
}

func (s spyStore) Take(ctx context.Context, from device.Store, moves []device.Move) error {
	return s.Store.Take(ctx, from.(spyStore).Store, moves)
}

func (s spyStore) Download(ctx context.Context, pieces []device.Piece) error {
	for _, piece := range pieces {
		s.spy.downloaded += len(piece.Data)
	}
	return s.Store.Download(ctx, pieces)
}

// twins are the two systems. All tests share them, since a software driver takes seconds to compile the kernels.
type twins struct {
	*testing.T
	*spy
	gpu     *vulkan.Device
	systems [2]*particle.System // on the CPU, and on the GPU
}

type (
	twinPools    [2]*particle.Pool
	twinEmitters [2]*particle.Emitter
)

func (w twins) add(effect *particle.Effect, capacity int) (pools twinPools) {
	for i, s := range w.systems {
		pools[i] = must(s.Add(effect, capacity))
		w.Cleanup(pools[i].Remove)
	}
	return pools
}

// emit starts an emitter, which has the effect's emission if the one given is zero.
func (w twins) emit(pools twinPools, emission fx.Emission, params map[string]float32) (emitters twinEmitters) {
	for i, p := range pools {
		emitters[i] = must(p.NewEmitter(lane.V3(1, 2, 3)))
		if emission != (fx.Emission{}) {
			check(w.T, emitters[i].SetEmission(emission))
		}
		for name, value := range params {
			check(w.T, emitters[i].Set(name, value))
		}
	}
	return emitters
}

func (w twins) run(steps int, seconds float32) {
	for range steps {
		for _, s := range w.systems {
			check(w.T, s.Advance(seconds))
		}
	}
}

// agree wants the same particles in the same order. It returns how many, and the largest difference
// in some attributes: an absolute one up to 1, and a relative one from there on.
func (w twins) agree(attributes ...string) (particles int, worst float64) {
	w.Helper()
	onGPU := slices.Collect(w.systems[1].Pools())
	for i, want := range slices.Collect(w.systems[0].Pools()) {
		got := onGPU[i]
		if want.Dropped() != got.Dropped() || !slices.Equal(want.IDs(), got.IDs()) || !slices.Equal(want.Ages(), got.Ages()) {
			w.Fatalf("%s has %d particles and dropped %d, want %d and %d, with the same ids and ages", got.Name(), got.Len(), got.Dropped(), want.Len(), want.Dropped())
		}
		particles += got.Len()
		for _, name := range attributes {
			for lane, column := range want.Attribute(name) {
				for j, x := range got.Attribute(name)[lane] {
					worst = max(worst, math.Abs(float64(x-column[j]))/max(math.Abs(float64(column[j])), 1))
				}
			}
		}
	}
	return particles, worst
}

// same is agree for the probe and its kind, whose random numbers and parameters have to be the same to the bit.
func (w twins) same(emitters ...twinEmitters) (particles int) {
	w.Helper()
	particles, exact := w.agree("Luck", "Tag", "Time", "Home", "Drift", "Turn", "Fresh")
	if _, placed := w.agree("Position", "Velocity"); exact != 0 || !(placed <= 1e-5) {
		w.Fatalf("the attributes differ by %g, and the positions and velocities by %g", exact, placed)
	}
	for i, e := range emitters {
		if e[0].Len() != e[1].Len() {
			w.Fatalf("emitter %d has %d particles, want %d", i, e[1].Len(), e[0].Len())
		}
	}
	return particles
}

func TestOnGPU(t *testing.T) {
	gpu := vulkantest.Open(t)
	w := twins{spy: &spy{Device: gpu, Keeper: gpu.Backend().(device.Keeper), limit: math.MaxUint64}, gpu: gpu}
	for i, on := range []weft.Device{weft.CPU, w.spy} {
		w.systems[i] = must(particle.NewSystem(particle.Options{Seed: 7, Device: on}))
		defer w.systems[i].Close()
	}
	pipelines := w.pipelines
	run := func(name string, test func(twins)) {
		t.Run(name, func(t *testing.T) {
			w.T = t
			test(w)
		})
	}
	run("births and deaths", twins.testBirthsAndDeaths)
	run("sub-emitters", twins.testSubEmitters)
	run("swap and prewarm", twins.testSwapAndPrewarm)
	run("many effects", twins.testManyEffects)
	run("random calls", func(w twins) { w.testRandomCalls(700, 80) })
	run("downloads", twins.testDownloads)
	run("allocation", twins.testAllocation)
	run("memory", twins.testMemory)
	run("a renderer", twins.testRenderer)
	run("examples", twins.testExamples)
	if w.pipelines != pipelines {
		t.Errorf("%d pipelines were made after the system", w.pipelines-pipelines)
	}
	run("a closed device", twins.testClosedDevice)
}

func (w twins) testBirthsAndDeaths() {
	effect := load(probe)
	var all []twinEmitters
	for i, mortality := range []float32{0, 0.02, 0.5, 0.97, 1} {
		pools := w.add(effect, 333+1111*i)
		for shape := range fx.Box + 1 {
			all = append(all, w.emit(pools, fx.Emission{
				Rate: 20 * float32(shape), Burst: int32(170 * i), Shape: shape, Radius: 2, Hollow: 0.3, Angle: 1, Size: lane.V3(1, 2, 3), Speed: 3, Jitter: 0.5, Inherit: 0.25,
			}, map[string]float32{"Tag": float32(shape), "Mortality": mortality, "Stillborn": float32(shape) / 5, "ash.Life": 1 + float32(shape)/4}))
		}
	}
	for step := range 12 {
		for _, e := range all[2*step] {
			e.Move(lane.V3(float32(step), 0, 1), fx.AxisAngle(lane.V3(1, 2, 3), float32(step)))
			e.Burst(step % 4 / 3 << 30)
		}
		for _, e := range all[29-step] {
			e.Remove()
		}
		if w.run(1, 0.75); w.same(all...) == 0 {
			w.Fatal("there are no particles")
		}
	}
}

// The last effect has three ways in, from two parents, and too little room.
const dynasty = `
type P struct{ Position, Velocity lane.Vec3; Luck, Tag float32 }
type Bare struct{ Luck, Tag float32 }
type Q struct{}
var Root = fx.Effect[P, Q]{Spawn: draw, Update: fade, Capacity: 200, OnDeath: []fx.SubEmitter{{&leaf, 3}, {&branch, 2}, {&leaf, 1}}}
var branch = fx.Effect[Bare, Q]{Spawn: risk, Update: wither, Capacity: 500, Inherit: []string{"Luck"}, OnDeath: []fx.SubEmitter{{&leaf, 5}}}
var leaf = fx.Effect[P, Q]{Update: fade, Capacity: 900, Inherit: []string{"Tag", "Luck"}, Emission: fx.Emission{Shape: fx.Sphere, Radius: 1, Speed: 2, Inherit: 1}}
func draw(c *fx.Context, p *P, _ Q) { p.Luck, p.Tag = c.Random(), c.Random() }
func fade(c *fx.Context, p *P, _ Q) { if c.Random() < 0.4 { c.Kill() } }
func risk(c *fx.Context, p *Bare, _ Q) { if p.Tag = c.Random(); p.Tag < 0.3 { c.Kill() } }
func wither(c *fx.Context, p *Bare, _ Q) { if c.Random() < 0.6 { c.Kill() } }
`

func (w twins) testSubEmitters() {
	pools := w.add(load(dynasty), 0)
	all := []twinEmitters{w.emit(pools, fx.Emission{Rate: 70, Speed: 1}, nil), w.emit(pools, fx.Emission{Burst: 40, Interval: 3}, nil)}
	for range 12 {
		w.run(1, 1)
		w.same(all...)
	}
	if leaves := slices.Collect(w.systems[1].Pools())[2]; leaves.Dropped() == 0 || leaves.Len() == 0 {
		w.Errorf("%s has %d particles and dropped %d", leaves.Name(), leaves.Len(), leaves.Dropped())
	}
}

func (w twins) testSwapAndPrewarm() {
	pools, other := w.add(load(probe), 500), w.add(load(dynasty), 0)
	all := []twinEmitters{w.emit(pools, fx.Emission{Rate: 300, Speed: 1}, map[string]float32{"Tag": 3, "Mortality": 0.2}), w.emit(other, fx.Emission{Rate: 90}, nil)}
	for _, p := range pools {
		check(w.T, p.Prewarm(w.Context(), 0.25))
	}
	if w.same(all...) == 0 || other[1].Len() != 0 {
		w.Fatalf("prewarming one effect gave it %d particles, and another %d", pools[1].Len(), other[1].Len())
	}
	edited := load(`
type P struct{ Fresh, Tag, Luck float32; Position lane.Vec3 }
type Q struct{ Other, Tag float32 }
var Edited = fx.Effect[P, Q]{Update: update, OnDeath: []fx.SubEmitter{{&ash, 1}}}
func update(c *fx.Context, p *P, in Q) { if p.Fresh += c.Age*in.Tag; c.Random() < 0.3 { c.Kill() } }
var ash = fx.Effect[P, Q]{Inherit: []string{"Fresh", "Luck"}}`)
	for _, effect := range []*particle.Effect{edited, load(probe), edited, load(dynasty)} {
		w.run(1, 0.5) // and nothing is read, so the swap has to get it all
		for _, p := range pools {
			check(w.T, p.Swap(effect))
		}
		w.same(all...)
		w.run(1, 0.5)
		w.same(all...)
	}
}

func (w twins) testManyEffects() {
	const dispatches = 8 // as docs/particles.md says
	effects := []*particle.Effect{load(probe), load(dynasty)}
	for _, more := range []int{1, 2, 60} {
		for i := range more {
			pools := w.add(effects[i%2], 1+7*i)
			for range 1 + i%5 {
				w.emit(pools, fx.Emission{Rate: float32(1 + i), Speed: 1}, nil)
			}
		}
		w.submissions, w.dispatches = 0, 0
		if w.run(3, 1); w.submissions != 3 || w.dispatches != 3*dispatches {
			w.Errorf("with %d more effects, three steps took %d submissions and %d dispatches", more, w.submissions, w.dispatches)
		}
		w.same()
	}
}

func (w twins) testDownloads() {
	pools := w.add(load(probe), 0)
	e, p := w.emit(pools, fx.Emission{Burst: 100}, nil)[1], pools[1]
	w.downloaded = 0
	if w.run(2, 1); p.Len() != 100 || e.Len() != 100 || p.Dropped() != 0 || w.downloaded != 0 {
		w.Errorf("%d bytes were downloaded to count %d particles", w.downloaded, p.Len())
	}
	must(p.AppendVertices(nil, "Position", "Tag"))
	if p.Attribute("Position"); w.downloaded != 100*4*4 {
		w.Errorf("%d bytes were downloaded for four lanes of 100 particles", w.downloaded)
	}
}

func (w twins) testAllocation() {
	pools := w.add(load(probe), 1000)
	e, vertices := w.emit(pools, fx.Emission{Rate: 200}, map[string]float32{"Mortality": 0.3})[1], make([]float32, 0, 4*1000)
	frame := func() {
		e.Move(lane.V3(1, 0, 0), fx.Quat{})
		check(w.T, w.systems[1].Advance(1))
		for p := range w.systems[1].Pools() {
			must(p.AppendVertices(vertices, "Position", "Tag"))
		}
	}
	if n := testing.AllocsPerRun(5, frame); n != 0 {
		w.Errorf("a frame has %v allocations", n)
	}
}

func (w twins) testMemory() {
	effect := load(probe)
	pools := w.add(effect, 1000)
	w.emit(pools, fx.Emission{Rate: 50}, map[string]float32{"Mortality": 0.3})
	w.limit = 16 << 20
	defer func() { w.limit = math.MaxUint64 }()
	for range 8 { // together they are more than the limit
		large := w.add(effect, 30000)
		w.emit(large, fx.Emission{Burst: 100}, map[string]float32{"Mortality": 0.5})
		w.run(1, 1)
		w.same()
		large[0].Remove()
		large[1].Remove()
	}
	_, err := w.systems[1].Add(effect, 100_000)
	if wantErrors(w.T, map[string]error{"the device allows 16 in a buffer": err}); !errors.Is(err, errors.ErrUnsupported) {
		w.Errorf("%v is no refusal", err)
	}
	w.run(1, 1)
	w.same()
}

func (w twins) testRenderer() {
	w.add(load(dynasty), 0)
	pools := w.add(load(probe), 0)
	w.emit(pools, fx.Emission{Burst: 70, Shape: fx.Sphere, Radius: 1}, nil)
	w.run(1, 1)
	kernel := must(must(gosource.Load("k.go", []byte(`package k
import "github.com/weft/weft/lane"
//weft:kernel
func Gather(t lane.Thread, first int, all, out []float32) { out[t.Global.X] = all[first+t.Global.X] }`))).Compile(weft.Options{Device: w.gpu}))
	at, got := must(pools[1].OnDevice("Position")), make([]float32, pools[1].Len())
	check(w.T, kernel.Run(w.Context(), weft.Launch{Size: []int{len(got)}}, weft.Args(at.First+2*at.Stride, at.Buffer.(*vulkan.Buffer[float32]), got)))
	if want := pools[1].Attribute("Position")[2]; at.Lanes != 3 || len(got) != 70 || !slices.Equal(got, want) {
		w.Errorf("a kernel reads %v, want %v", got, want)
	}
	_, unknown := pools[1].OnDevice("Size")
	_, onHost := pools[0].OnDevice("Position")
	wantErrors(w.T, map[string]error{`no exported attribute "Size"`: unknown, "has no GPU": onHost})
}

func (w twins) testExamples() {
	const tolerance = 1e-3 // as docs/particles.md says
	var all []twinEmitters
	for _, name := range []string{"fountain", "fire", "smoke", "fireworks", "snow", "vortex"} {
		pools := w.add(must(gosource.LoadEffect(name+".go", must(os.ReadFile(fmt.Sprintf("../examples/effects/%s.go", name))))), 150)
		all = append(all, w.emit(pools, fx.Emission{}, nil))
	}
	var largest float64
	for frame := range 150 {
		for _, e := range all[frame%len(all)] {
			e.Move(lane.V3(float32(frame)/100, 0, 0), fx.AxisAngle(lane.V3(1, 0, 1), float32(frame)/400))
		}
		if w.run(1, 1.0/30); frame%10 == 9 {
			particles, worst := w.agree("Position", "Velocity", "Color", "Size")
			if largest = max(largest, worst); particles == 0 || !(worst <= tolerance) {
				w.Fatalf("in frame %d, %d particles differ by %g", frame, particles, worst)
			}
		}
	}
	w.Logf("the largest difference is %.2g", largest)
}

func (w twins) testClosedDevice() {
	pools := w.add(load(probe), 0)
	w.emit(pools, fx.Emission{Burst: 1}, nil)
	w.run(1, 1)
	w.gpu.Close()
	_, reading := pools[1].AppendVertices(nil, "Tag")
	_, opening := particle.NewSystem(particle.Options{Device: w.gpu})
	for _, err := range []error{reading, opening, w.systems[1].Advance(1)} {
		wantErrors(w.T, map[string]error{"closed": err})
	}
}

func TestUnfitDeviceIsAnError(t *testing.T) {
	for want, options := range map[string]particle.Options{
		"cannot run on the device interp": {Device: weft.Interpreter},
		"leave one of them out":           {Device: &vulkan.Device{}, Executor: particle.Portable},
		"the particle kernels":            {Device: (*vulkan.Device)(nil)},
	} {
		_, err := particle.NewSystem(options)
		wantErrors(t, map[string]error{want: err})
	}
}
