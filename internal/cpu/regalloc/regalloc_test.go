package regalloc

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/mir"
)

var programs = flag.Uint64("programs", 1000, "how many random programs to allocate")

// allocated is a function that has passed the checker and the simulator.
type allocated struct {
	*mir.Func
	*Allocation
	before    *original
	registers [mir.NumClasses]Registers
}

func allocate(t *testing.T, f *mir.Func, registers int) allocated {
	t.Helper()
	const limit = 3000
	a := allocated{Func: f, before: snapshot(f), registers: registersOf(registers)}
	m := machine{f: f, offered: a.registers, original: f.NumValues()}
	after := m
	want := m.run(limit)
	var err error
	if a.Allocation, err = Allocate(f, a.registers, true); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	after.places, after.slots = a.Places, make([]uint64, a.SlotBytes/8)
	if !slices.Equal(after.run(limit), want) {
		t.Fatalf("with %d registers the result changed\n%v", registers, f)
	}
	if err := checkOrder(f); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	return a
}

func findLoops(f *mir.Func) *cfg.Loops {
	loops, err := cfg.FindLoops(f, cfg.Dominators(f))
	if err != nil {
		panic(err)
	}
	return loops
}

// checkOrder makes sure that only back edges point backwards, and that loops are contiguous.
func checkOrder(f *mir.Func) error {
	loops, seen := findLoops(f), make([]bool, f.NumBlocks())
	for i, b := range f.Order {
		seen[b] = true
		for _, to := range f.Succs(b) {
			if seen[to] && (!loops.IsHeader(to) || !loops.Contains(loops.Of(to), b)) {
				return fmt.Errorf("the edge from b%d to b%d points backwards", b, to)
			}
		}
		if l := loops.Of(b); loops.IsHeader(b) {
			for _, member := range f.Order[i:][:len(loops.Blocks(l))] {
				if !loops.Contains(l, member) {
					return fmt.Errorf("b%d lies within the loop at b%d", member, b)
				}
			}
		}
	}
	return nil
}

func TestRandomPrograms(t *testing.T) {
	for seed := range *programs {
		registers := 4
		if seed%2 == 1 {
			registers += int(seed / 2 % 12)
		}
		ok := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			allocate(t, randomProgram(seed, 2+int(seed%23), 1+int(seed%11), 8), registers)
		})
		if !ok {
			break
		}
	}
}
