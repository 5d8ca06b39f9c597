package program_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/random/program"
)

// TestNothingIsRare logs, with -v, how large programs are and how often they have each feature.
func TestNothingIsRare(t *testing.T) {
	const count = 4000
	var sizes []int
	var ops [ir.NumOps]bool
	seen, total, invocations := map[string]int{}, 0, 0
	for seed := range uint64(count) {
		p := program.Generate(choice.New(seed))
		if err := ir.Verify(p.Module); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, name := range append(p.Features.Names(), p.Dialect.String()) {
			seen[name]++
		}
		for f := range p.Module.Funcs() {
			for v := range ir.Value(f.NumValues()) {
				ops[f.Op(v)] = true
			}
		}
		sizes, total = append(sizes, p.Instructions()), total+p.Instructions()
		invocations += int(p.Dispatch.Size[0] * p.Dispatch.Size[1] * p.Dispatch.Size[2])
	}
	slices.Sort(sizes)
	t.Logf("instructions: mean %d, median %d, 99th percentile %d, most %d; mean invocations %d",
		total/count, sizes[count/2], sizes[count*99/100], sizes[count-1], invocations/count)
	for _, name := range append(program.AllFeatures.Names(), "defined", "loose", "go") {
		if t.Logf("%5.1f%% %s", 100*float64(seen[name])/count, name); seen[name] < count/50 {
			t.Errorf("only %d programs have %s", seen[name], name)
		}
	}
	onlyLowered := []ir.Op{ir.OpSignificand, ir.OpExponent, ir.OpToHalf, ir.OpFromHalf}
	for op := ir.OpCopy; op < ir.OpLaunch; op++ {
		if !ops[op] && !slices.Contains(onlyLowered, op) {
			t.Errorf("no program has %s", op)
		}
	}
}

func TestReplayGivesTheSameProgram(t *testing.T) {
	for seed := range uint64(50) {
		stream := choice.New(seed)
		if want, got := program.Generate(stream).File(""), program.Generate(choice.Replay(stream.Record())).File(""); got != want {
			t.Fatalf("seed %d gives\n%s\nand its record\n%s", seed, want, got)
		}
	}
}

func TestFilesAreTests(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(30) {
		if p := program.Generate(choice.New(seed)); p.Dialect == program.Defined {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(seed, ".ir")), []byte(p.File("A random program.")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	irtest.Run(t, dir+"/*.ir", irtest.Config{Specialize: func(m *ir.Module, values map[uint32]uint64) error { return opt.Specialize(m, values, true) }})
}

// TestAnyRecordIsValid is what shrinking relies on.
func TestAnyRecordIsValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var spoil func(*choice.Tree)
	spoil = func(tree *choice.Tree) {
		for i := range tree.Numbers {
			if random.IntN(10) == 0 {
				tree.Numbers[i] = random.Uint64N(20)
			}
		}
		tree.Parts = slices.DeleteFunc(tree.Parts, func(*choice.Tree) bool { return random.IntN(30) == 0 })
		for _, part := range tree.Parts {
			spoil(part)
		}
	}
	for seed := range uint64(500) {
		stream := choice.New(seed)
		program.Generate(stream)
		spoil(stream.Record())
		if err := ir.Verify(program.Generate(choice.Replay(stream.Record())).Module); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
