package choice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/random/choice"
)

// nest makes lists of numbers and of lists.
func nest(s *choice.Stream, depth int) string {
	var items []string
	s.List("item", 2, 4, func() {
		if s.Weighted(1, choice.If(depth > 0, 2)) == 0 {
			items = append(items, fmt.Sprint(s.Below(100)))
		} else {
			items = append(items, nest(s, depth-1))
		}
	})
	return "(" + strings.Join(items, " ") + ")"
}

func TestShrinkLeavesOnlyTheCause(t *testing.T) {
	generate := func(s *choice.Stream) string { return nest(s, 4) }
	fails := func(text string) bool { return strings.Contains(text, "77") }
	shrunk := 0
	for seed := range uint64(40) {
		stream := choice.New(seed)
		text := generate(stream)
		if again := generate(choice.Replay(stream.Record())); again != text {
			t.Fatalf("seed %d gives %s, and its record %s", seed, text, again)
		}
		if !fails(text) {
			continue
		}
		shrunk++
		shrinker := choice.Shrinker[string]{Generate: generate, Batch: 1 + int(seed%2)*20,
			FirstFailure: func(list []string) int { return slices.IndexFunc(list, fails) }}
		if got := generate(choice.Replay(shrinker.Shrink(stream.Record()))); got != "(77)" {
			t.Errorf("%s shrinks to %s", text, got)
		}
	}
	if shrunk < 5 {
		t.Errorf("only %d cases failed", shrunk)
	}
}
