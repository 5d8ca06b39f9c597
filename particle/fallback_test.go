package particle_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

func TestFallbackOnlyWithoutABackEnd(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	if got, want := f.pool.Fallback(), cpu.Supported(); (got == nil) != (want == nil) {
		t.Errorf("got %v, want %v", got, want)
	}
	f.system.Close()
	check(t, f.pool.Fallback())
	check(t, start(t, particle.Options{Executor: particle.Portable}, 0).pool.Fallback())
}

func TestFallbackWithoutExecutableMemory(t *testing.T) {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	if !testenv.WithoutExecutableMemory(t) {
		return
	}
	f := start(t, particle.Options{}, 0)
	_, refusal := must(particle.NewSystem(particle.Options{Executor: particle.MachineCode})).Add(load(probe), 0)
	reasons := []error{refusal, f.pool.Fallback(), f.sub().Fallback()}
	check(t, f.pool.Swap(load(probe)))
	for i, why := range append(reasons, f.pool.Fallback(), f.sub().Fallback()) {
		if why == nil || !strings.Contains(why.Error(), "executable") {
			t.Errorf("reason %d is %v", i, why)
		}
	}
	f.emit(fx.Emission{Burst: 2}, map[string]float32{"Tag": 3})
	f.run(1, 1)
	f.want(f.pool, "Tag", 3, 3)
}

// On wasm no timer runs unless the computation yields.
func TestADeadlineEndsPrewarming(t *testing.T) {
	f := start(t, particle.Options{FixedStep: 1}, 0)
	f.emit(fx.Emission{Burst: 1000}, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if err := f.pool.Prewarm(ctx, 1e6); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
