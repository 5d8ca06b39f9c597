package regalloc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu/mir"
)

func (a allocated) recheck() error { return a.before.check(a.Func, a.registers, a.Allocation) }

func (a allocated) addMove(to Place, from mir.Value) mir.Value {
	a.Places = append(a.Places, to)
	return a.New(1, mir.Inst{Op: mir.Move, Class: a.Class(from)}, from)
}

func (a allocated) insertBefore(v mir.Value, insts ...mir.Value) {
	b := a.Block(a.BlockOf(v))
	b.Insts = slices.Insert(b.Insts, slices.Index(b.Insts, v), insts...)
}

// victim is a small allocation to break.
type victim struct {
	allocated
	x, y, s, one, sum, early, barrier, late, total mir.Value
}

func newVictim(t *testing.T) victim {
	t.Helper()
	p := newProgram()
	v := victim{x: p.input(mir.Vector), y: p.input(mir.Vector), s: p.input(mir.Scalar), one: p.constant(1)}
	v.sum = p.vector(vadd, v.x, v.y)
	v.early = p.vector(vatomic, v.s, v.sum)
	v.barrier = p.op(mir.Barrier, mir.NoResult)
	v.late, v.total = p.vector(vadd, v.x, v.y), p.scalar(mir.Add, v.s, v.one)
	p.output(v.late, v.total)
	v.allocated = allocate(t, p.finish(), 4)
	return v
}

func (v victim) slotOf(value mir.Value) mir.Value {
	insts := v.Block(1).Insts
	return insts[slices.Index(insts, value)+1]
}

func TestCheckerCatchesEachFault(t *testing.T) {
	const missing = "but its place holds"
	scratch := Place{Where: InReg, Reg: registersOf(4)[mir.Vector].Scratch}
	for _, test := range []struct {
		name, want string
		damage     func(v victim)
	}{
		{"shared register", missing, func(v victim) { v.Places[v.y] = v.Places[v.x] }},
		{"swapped arguments", missing, func(v victim) { slices.Reverse(v.Args(v.sum)) }},
		{"register over a barrier", missing, func(v victim) { v.Args(v.total)[0] = v.s }},
		{"shared slot", missing, func(v victim) { v.Places[v.slotOf(v.y)] = v.Places[v.slotOf(v.x)] }},
		{"scalar inside a vector's slot", missing, func(v victim) { v.Places[v.slotOf(v.s)].Offset = 8 }},
		{"scratch over a move between slots", missing, func(v victim) {
			saved, slot := v.addMove(scratch, v.x), v.slotOf(v.y)
			v.insertBefore(v.sum, saved, v.addMove(v.Places[slot], slot), v.addMove(v.Places[v.x], saved))
		}},
		{"scratch over an instruction", missing, func(v victim) {
			saved := v.addMove(scratch, v.x)
			v.insertBefore(v.y, saved)
			v.insertBefore(v.sum, v.addMove(v.Places[v.x], saved))
		}},
		{"result in scratch", "not free", func(v victim) { v.Places[v.sum] = scratch }},
		{"result in a slot", "in no register", func(v victim) { v.Places[v.early] = Place{Where: InSlot} }},
		{"no place", "must be at home", func(v victim) { v.Places[v.early] = Place{} }},
		{"misaligned slot", "misaligned", func(v victim) { v.Places[v.slotOf(v.x)].Offset = 8 }},
		{"slot out of range", "out of range", func(v victim) { v.SlotBytes -= mir.VectorBytes }},
		{"early result", "shares a register", func(v victim) { v.Places[v.early] = v.Places[v.sum] }},
		{"rigid argument in a slot", "needs a register", func(v victim) { v.Args(v.early)[0] = v.slotOf(v.s) }},
		{"two vectors in memory", "more than one vector", func(v victim) { copy(v.Args(v.late), []mir.Value{v.slotOf(v.x), v.slotOf(v.y)}) }},
		{"immediate in a register", "stay at home", func(v victim) { v.Args(v.total)[1] = v.s }},
		{"lost instruction", "instructions have changed", func(v victim) { v.Block(1).Insts = v.Block(1).Insts[1:] }},
		{"new edge", "edges have changed", func(v victim) { v.Block(1).Succs = []mir.Block{1} }},
	} {
		v := newVictim(t)
		test.damage(v)
		if err := v.recheck(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}

// Whatever damage changes the result of a run, the checker must reject.
func TestCheckerCatchesWhatTheSimulatorDoes(t *testing.T) {
	const limit = 500
	caught := 0
	for seed := range uint64(100) {
		registers := [...]File{registersOf(4), likeAVX512(4, 3)}[seed%2]
		a := allocateIn(t, randomProgram(seed, registers.Classes(), 8, 5, 4), registers)
		run := func() []uint64 {
			m := machine{f: a.Func, offered: a.registers, places: a.Places, original: len(a.before.insts), slots: make([]uint64, a.SlotBytes/8)}
			return m.run(limit)
		}
		want, random := run(), rand.New(rand.NewPCG(seed, 2))
		for range 100 {
			v, other := mir.Value(random.IntN(len(a.Places))), mir.Value(random.IntN(len(a.Places)))
			was := a.Places[v]
			if was.Where == Home || a.Places[other].Where == Home || a.Class(v) != a.Class(other) {
				continue
			}
			if a.Places[v] = a.Places[other]; !slices.Equal(run(), want) {
				if caught++; a.recheck() == nil {
					t.Fatalf("program %d: value %d in the place of %d passes the checker", seed, v, other)
				}
			}
			a.Places[v] = was
		}
	}
	if caught < 100 {
		t.Errorf("only %d changes did damage", caught)
	}
}
