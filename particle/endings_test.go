package particle_test

// The ends of emissions, emitters and pools.

import (
	"slices"
	"testing"

	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

func TestNoBurstAtTheEndOfTheDuration(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	want := map[*particle.Emitter]int{}
	for _, hundredths := range []int{1, 7, 10, 30} {
		for bursts := 1; bursts <= 12; bursts++ {
			want[f.emit(fx.Emission{Burst: 1, Interval: float32(hundredths) / 100, Duration: float32(bursts*hundredths) / 100}, nil)] = bursts
		}
	}
	f.run(240, 1.0/60)
	for e, bursts := range want {
		if e.Len() != bursts {
			t.Errorf("%d bursts at intervals of %v in %v seconds, want %d", e.Len(), e.Emission().Interval, e.Emission().Duration, bursts)
		}
	}
}

func TestRemovedEmitterStillHasItsFirstBurst(t *testing.T) {
	f := start(t, particle.Options{}, 0)
	early, late := f.emit(fx.Emission{Burst: 5, Interval: 1, Rate: 9}, nil), f.emit(fx.Emission{Burst: 3}, nil)
	early.Remove()
	early.Remove()
	f.run(1, 1)
	late.Remove()
	if f.run(2, 1); early.Len() != 5 || late.Len() != 3 {
		t.Errorf("the emitters have %d and %d particles, want 5 and 3", early.Len(), late.Len())
	}
}

func TestPoolsCanBeRemovedInALoopOverThem(t *testing.T) {
	f := start(t, particle.Options{Executor: particle.Portable}, 1)
	effect := load(probe)
	second, third := must(f.system.Add(effect, 2)), must(f.system.Add(effect, 3))
	must(f.system.Add(effect, 4))
	var seen []int
	for p := range f.system.Pools() {
		if p.Cap() > 0 {
			seen = append(seen, p.Cap())
		}
		if p == f.pool || p == second {
			p.Remove()
			third.Remove()
		}
	}
	if want := []int{1, 2, 4, 4}; !slices.Equal(seen, want) || len(slices.Collect(f.system.Pools())) != 2 {
		t.Errorf("the loop saw pools of %v, want %v", seen, want)
	}
}
