package particle

// Systems, and time.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/launch"
)

// Executor is what runs the programs of effects.
type Executor uint8

// The executors.
const (
	Fastest     Executor = iota // MachineCode where it is possible, and otherwise Portable; [Pool.Fallback] then says why
	MachineCode                 // SIMD code that is generated when an effect is added
	Portable                    // the bytecode, interpreted in Go
)

// Options set up a [System].
type Options struct {
	Seed uint32
	// FixedStep is the seconds of each step. If it is 0, each call of [System.Advance] is one step.
	FixedStep float32
	// Threads is the most that a step uses; 0 means all.
	Threads  int
	Executor Executor
	// Device, if it is a *vulkan.Device, keeps the particles and interprets their bytecode. Executor
	// then has to be Fastest. Nil means weft.CPU. Closing the system leaves the device open.
	Device weft.Device
}

// System is the effects that are alive together.
type System struct {
	options  Options
	engine   engine
	families []*family
	emitters uint32  // made so far
	owed     float64 // seconds that have passed, and are less than a fixed step
	err      error   // that ended the system
}

var errClosed = errors.New("the particle system is closed")

// NewSystem returns a system that has no effects yet.
func NewSystem(options Options) (*System, error) {
	switch {
	case options.Threads < 0:
		return nil, fmt.Errorf("the number of threads is %d", options.Threads)
	case options.Executor > Portable:
		return nil, fmt.Errorf("there is no executor %d", options.Executor)
	}
	if err := checkSeconds("the fixed step", options.FixedStep); err != nil {
		return nil, err
	}
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	if options.Device == nil || options.Device == weft.CPU {
		return &System{options: options, engine: newCPUEngine(options)}, nil
	}
	if options.Executor != Fastest {
		return nil, fmt.Errorf("an executor was chosen for the CPU, and the device is %s: leave one of them out", options.Device)
	}
	engine, err := newGPUEngine(options.Device, options.Seed)
	if err != nil {
		return nil, err
	}
	return &System{options: options, engine: engine}, nil
}

func checkSeconds(what string, seconds float32) error {
	if seconds >= 0 && seconds <= math.MaxFloat32 {
		return nil
	}
	return fmt.Errorf("%s is %v seconds, and must be finite and not negative", what, seconds)
}

// Close removes all pools, and frees their code now and not at some later collection.
func (s *System) Close() {
	for len(s.families) > 0 {
		s.families[len(s.families)-1].remove()
	}
	if !errors.Is(s.err, errClosed) {
		s.engine.close()
	}
	s.err = errClosed
}

// Pools visits every pool, those of sub-emitters too, in the order in which they were added.
func (s *System) Pools() iter.Seq[*Pool] {
	return func(yield func(*Pool) bool) {
		for _, f := range s.families {
			for _, p := range f.pools {
				if !yield(p) {
					return
				}
			}
		}
	}
}

const (
	// mostBehind bounds the time that one frame catches up on. Without it a slow frame would make the next one slower.
	mostBehind   = 0.25
	mostSteps    = 1 << 20
	prewarmStep  = 1.0 / 60
	stepRounding = 1e-4 // of a step, so that 0.1 s is six steps of 1/60 however the two were rounded
)

// Advance lets some seconds pass, and allocates nothing. With a fixed step it runs as many steps as
// are due, and keeps the rest for the next call. It then counts at most a quarter of a second, or one
// step if that is longer, so the effects slow down where the machine cannot keep up.
func (s *System) Advance(seconds float32) error {
	if err := cmp.Or(s.err, checkSeconds("the time to advance", seconds)); err != nil || seconds == 0 {
		return err
	}
	fixed := float64(s.options.FixedStep)
	if fixed == 0 {
		return s.run(context.Background(), s.families, 1, seconds)
	}
	s.owed += min(float64(seconds), max(mostBehind, fixed))
	steps := math.Floor(s.owed/fixed + stepRounding)
	s.owed -= float64(steps * fixed)
	return s.run(context.Background(), s.families, steps, s.options.FixedStep)
}

func (s *System) run(ctx context.Context, families []*family, steps float64, seconds float32) error {
	if steps > mostSteps {
		return fmt.Errorf("that takes %.0f steps of %v seconds, and the most at once is %d", steps, seconds, mostSteps)
	}
	for left := int(steps); left > 0 && s.err == nil; left-- {
		if ctx.Done() != nil {
			launch.LetTimersRun()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, f := range families {
			f.prepare(seconds, left)
		}
		s.err = s.engine.step(families, seconds)
	}
	return s.err
}
