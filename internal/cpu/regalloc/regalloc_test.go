package regalloc

import (
	"flag"
	"fmt"
	"slices"
	"strings"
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
	registers File
}

func allocate(t *testing.T, f *mir.Func, registers int) allocated {
	t.Helper()
	return allocateIn(t, f, registersOf(registers))
}

func allocateIn(t *testing.T, f *mir.Func, registers File) allocated {
	t.Helper()
	const limit = 3000
	a := allocated{Func: f, before: snapshot(f), registers: registers}
	m := machine{f: f, offered: a.registers, original: f.NumValues()}
	after := m
	want := m.run(limit)
	var err error
	if a.Allocation, err = Allocate(f, a.registers, true); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	after.places, after.slots = a.Places, make([]uint64, a.SlotBytes/8)
	if !slices.Equal(after.run(limit), want) {
		t.Fatalf("with the registers %v the result changed\n%v", registers, f)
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
		registers := registersOf(4)
		switch more := int(seed / 3); seed % 3 {
		case 1:
			registers = registersOf(4 + more%12)
		case 2:
			registers = likeAVX512(4+more%28, 2+more%5)
		}
		ok := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			allocateIn(t, randomProgram(seed, registers.Classes(), 2+int(seed%23), 1+int(seed%11), 8), registers)
		})
		if !ok {
			break
		}
	}
}

func TestUnfitRegistersAreRefused(t *testing.T) {
	odd, wide := likeAVX512(4, 4), likeAVX512(4, 4)
	odd[mir.Mask].Bytes, wide[mir.Vector].Bytes = 12, 128
	for _, c := range []struct {
		registers File
		want      string
	}{
		{registersOf(4), "no registers for masks"},
		{likeAVX512(0, 4), "has 0 registers"},
		{odd, "of 12 bytes"},
		{wide, "of 128 bytes"},
	} {
		p := newProgram()
		p.vars = p.inputs(mir.Mask, 1)
		if _, err := Allocate(p.finish(), c.registers, true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want %q", err, c.want)
		}
	}
}
