package launcher_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/launcher"
)

func TestFallbackOnlyWithoutABackEnd(t *testing.T) {
	k := newFilter(t)
	if got, want := k.Fallback(), cpu.Supported(); (got == nil) != (want == nil) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, k := range []*launcher.Kernel{k.With(weft.Options{Device: weft.Interpreter}, 0), launcher.New("not a kernel")} {
		if why := k.Fallback(); why != nil {
			t.Error(why)
		}
	}
}

func TestFallbackWithoutExecutableMemory(t *testing.T) {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	if !testenv.WithoutExecutableMemory(t) {
		return
	}
	k := filterLauncher{Kernel: newFilter(t)}
	if why := k.Fallback(); why == nil || !strings.Contains(why.Error(), "refuses executable memory") || k.Begin().Compiled() {
		t.Errorf("the reason is %v", why)
	}
	hits := lane.NewAppend(make([]float32, 4))
	if err := k.run(t.Context(), 4, 1, 2, input, hits, new(lane.Sum[float32])); err != nil || !slices.Equal(hits.Records(), []float32{5, 7}) {
		t.Errorf("got %v and %v", hits.Records(), err)
	}
}
