package particle

// Emitters: where they are, and when they spawn.

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// Emitter is one instance of an effect.
type Emitter struct {
	family *family // nil once it has no row
	row    uint32
	nextID uint32

	removed     bool
	stale       bool // its rows may not say where it is, and that it stands still
	ownEmission bool // it does not follow the effect's

	time      float64
	owed      float64 // particles that are due, of which a fraction stays after a step
	nextBurst float64 // the time of it
	emission  fx.Emission

	position, target lane.Vec3
	orientation      fx.Quat
	set              map[string]parameterValue // for a swap
}

type parameterValue struct {
	lanes [vm.MaxLanes]float32
	width int
}

var errEmitterRemoved = errors.New("the emitter was removed")

// NewEmitter starts an instance of the pool's effect, with the effect's own emission and parameters.
func (p *Pool) NewEmitter(position lane.Vec3) (*Emitter, error) {
	f, err := p.owner()
	if err != nil {
		return nil, err
	}
	e := &Emitter{family: f, row: f.newRow(), nextID: birth.FirstID(f.system.emitters, 0), emission: p.effect.Emission}
	e.Place(position, fx.Quat{})
	for _, pool := range f.pools {
		copy(pool.rowOf(e.row), pool.defaults)
	}
	f.system.emitters++
	f.emitters = append(f.emitters, e)
	return e, nil
}

// Move sends the emitter to a position during the next frame that has a step. So it has a velocity,
// and spawns all along its way. It turns at once.
func (e *Emitter) Move(position lane.Vec3, orientation fx.Quat) {
	if orientation == (fx.Quat{}) {
		orientation.W = 1
	}
	e.target, e.orientation, e.stale = position, orientation, true
}

// Place is like [Emitter.Move] for a jump, which gives no velocity and leaves no trail.
func (e *Emitter) Place(position lane.Vec3, orientation fx.Quat) {
	e.Move(position, orientation)
	e.position = position
}

// Emission returns when and where the emitter spawns.
func (e *Emitter) Emission() fx.Emission { return e.emission }

// SetEmission changes that. The emitter's clock runs on. To pause, set the rate and the burst to 0.
func (e *Emitter) SetEmission(emission fx.Emission) error {
	if e.removed {
		return errEmitterRemoved
	}
	if err := fxsettings.CheckEmission(emission); err != nil {
		return err
	}
	e.emission, e.ownEmission = emission, true
	return nil
}

// Burst spawns some more particles in the next step.
func (e *Emitter) Burst(count int) {
	if !e.removed {
		e.owed += float64(max(count, 0))
	}
}

// Set gives a parameter a value for this emitter, one number for each lane. Particles that are alive
// see it too. A parameter of a sub-emitter is named with its effect, as in "stars.Drag".
func (e *Emitter) Set(name string, value ...float32) error {
	if e.removed {
		return errEmitterRemoved
	}
	switch words := e.family.parameter(name, e.row); {
	case words == nil:
		return fmt.Errorf("effect %s has no parameter %q", e.family.pools[0].Name(), name)
	case len(words) != len(value):
		return fmt.Errorf("parameter %s takes %d numbers, not %d", name, len(words), len(value))
	default:
		copy(words, value)
	}
	if e.set == nil {
		e.set = map[string]parameterValue{}
	}
	kept := parameterValue{width: len(value)}
	copy(kept.lanes[:], value)
	e.set[name] = kept
	return nil
}

// parameter returns the words of a parameter in a row, or nil.
func (f *family) parameter(name string, row uint32) []float32 {
	for i, p := range f.pools {
		own, matches := name, true
		if i > 0 {
			if own, matches = strings.CutPrefix(name, p.Name()); matches {
				own, matches = strings.CutPrefix(own, ".")
			}
		}
		for j, parameter := range p.effect.Program.Parameters {
			if matches && parameter.Name == own {
				return p.rowOf(row)[p.effect.Program.RowWord(j):][:parameter.Width]
			}
		}
	}
	return nil
}

// Len returns how many particles the emitter has, counting those of its sub-emitters.
func (e *Emitter) Len() int {
	if e.family == nil {
		return 0
	}
	return int(e.family.population[e.row])
}

// Remove ends the emitter. Its particles live out their lives. A call of [Emitter.Burst] before it still counts,
// and so does the burst that the emission starts with: an explosion can be made, removed at once, and forgotten.
func (e *Emitter) Remove() {
	if e.removed {
		return
	}
	if e.time == 0 {
		e.Burst(int(e.emission.Burst))
	}
	e.removed = true
	e.family.leaving++
}

// prepare moves the emitter through one step, and adds its batch.
func (e *Emitter) prepare(seconds float32, stepsLeft int) {
	f, from, start := e.family, e.position, e.time
	e.time += float64(seconds)
	var velocity lane.Vec3
	if e.stale {
		velocity = e.travel(seconds, stepsLeft)
	}
	timeWord := vm.EmitterTime.Info().Word
	for _, p := range f.pools {
		p.rowOf(e.row)[timeWord] = float32(e.time)
	}
	if !e.removed {
		e.owed += e.due(start)
	}
	// Without the slack, 60 a second at steps of 1/60 could miss the first step by a rounding.
	const slack = 1e-4
	if e.owed+slack < 1 {
		return
	}
	count := math.Floor(e.owed + slack)
	e.owed = max(e.owed-count, -slack)
	b := batch{e, birth.Origin{From: from, To: e.position, Velocity: velocity, Orientation: e.orientation}, e.nextID, uint32(min(count, math.MaxInt32))}
	f.batches, e.nextID = append(f.batches, b), e.nextID+b.count
}

// travel covers an equal part of the way in each step of a frame, and writes the rows.
func (e *Emitter) travel(seconds float32, stepsLeft int) (velocity lane.Vec3) {
	way := e.target.Sub(e.position).Scale(1 / float32(stepsLeft))
	if e.position = e.position.Add(way); stepsLeft == 1 {
		e.position = e.target
	}
	if e.stale = way != (lane.Vec3{}); e.stale {
		velocity = way.Scale(1 / seconds)
	}
	at, q := e.position, e.orientation
	for _, p := range e.family.pools {
		row := p.rowOf(e.row)
		*(*[3]float32)(row[vm.EmitterPosition.Info().Word:]) = [...]float32{at.X, at.Y, at.Z}
		*(*[4]float32)(row[vm.EmitterOrientation.Info().Word:]) = [...]float32{q.X, q.Y, q.Z, q.W}
		*(*[3]float32)(row[vm.EmitterVelocity.Info().Word:]) = [...]float32{velocity.X, velocity.Y, velocity.Z}
	}
	return velocity
}

// due returns the particles that the emission asks for from a time until now.
func (e *Emitter) due(start float64) float64 {
	emission, end := &e.emission, e.time
	if limit := float64(emission.Duration); limit > 0 && end > limit {
		end = limit
	}
	if end <= start {
		return 0
	}
	count := float64(float64(emission.Rate) * (end - start))
	if emission.Interval == 0 && start > 0 {
		return count
	}
	// Three intervals of 0.1 reach a duration of 0.3, however the two were rounded.
	if limit := float64(emission.Duration) * (1 - 0x1p-22); limit > 0 && end > limit {
		end = limit
	}
	interval := float64(emission.Interval)
	switch {
	case max(e.nextBurst, start) >= end:
	case interval > 0:
		// The bursts of a time without an interval are not made up for.
		first := max(e.nextBurst, start)
		bursts := math.Ceil((end - first) / interval)
		e.nextBurst = first + float64(bursts*interval)
		count += float64(bursts * float64(emission.Burst))
	case start == 0:
		count += float64(emission.Burst)
	}
	return count
}
