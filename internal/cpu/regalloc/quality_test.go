package regalloc

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu/mir"
)

// traffic counts what the allocator added to some blocks.
type traffic struct {
	copies, stores, loads int
	operands              int // vectors that an instruction reads from memory
}

func (a allocated) traffic(in func(mir.Block) bool) (sum traffic) {
	for _, b := range a.Order {
		for _, v := range a.Block(b).Insts {
			if in(b) {
				a.count(v, &sum)
			}
		}
	}
	return sum
}

func (a allocated) count(v mir.Value, sum *traffic) {
	if a.Op(v) != mir.Move {
		tied := a.Info(v).Reuse == 0
		for i, arg := range a.Args(v) {
			tied = tied || a.Info(v).Reuse.Has(i) && a.Places[arg] == a.Places[v]
			if a.Class(arg) == mir.Vector && a.Places[arg].Where != InReg {
				sum.operands++
			}
		}
		if !tied {
			sum.copies++
		}
		return
	}
	to, from := a.Places[v], a.Places[a.Args(v)[0]]
	if to.Where == InSlot {
		sum.stores++
	}
	if from.Where != InReg {
		sum.loads++
	} else if to.Where == InReg {
		sum.copies++
	}
}

// hotAt counts the hot blocks that lie in at least depth loops.
func (a allocated) hotAt(depth int) traffic {
	loops := findLoops(a.Func)
	return a.traffic(func(b mir.Block) bool { return !a.Block(b).Cold && loops.Depth(loops.Of(b)) >= depth })
}

func (a allocated) expect(t *testing.T, depth int, want traffic) {
	t.Helper()
	if got := a.hotAt(depth); got != want {
		t.Errorf("hot code at depth %d has %+v, want %+v\n%v", depth, got, want, a.Func)
	}
}

// counted repeats body, with a counter as the last variable.
func (p *program) counted(body func()) {
	counter := len(p.vars)
	p.vars = append(p.vars, p.constant(0))
	p.repeat(func() mir.Value {
		body()
		p.vars[counter] = p.scalar(mir.Add, p.vars[counter], p.constant(1))
		return p.vars[counter]
	})
	p.vars = p.vars[:counter]
}

// crowd needs n vector registers at once.
func (p *program) crowd(n int) {
	p.output(p.inputs(mir.Vector, n)...)
}

func TestLoopThatFitsHasNoMoves(t *testing.T) {
	p := newProgram()
	through, scale, one := p.inputs(mir.Vector, 20), p.input(mir.Vector), p.vconst()
	p.vars = p.inputs(mir.Vector, 4)
	p.counted(func() {
		p.counted(func() {
			for i := range 4 {
				p.vars[i] = p.vector(vfma, scale, one, p.vars[i])
			}
			p.when(p.input(mir.Scalar), false, func() { p.vars[0] = p.vector(vadd, p.vars[0], p.vars[1]) }, nil)
		})
	})
	p.output(through...)
	allocate(t, p.finish(), 6).expect(t, 2, traffic{})
}

func TestChainOfDestructiveOpsEndsInItsPhi(t *testing.T) {
	p := newProgram()
	x, y := p.input(mir.Vector), p.input(mir.Vector)
	p.vars = p.inputs(mir.Vector, 3)
	p.counted(func() {
		p.output(p.vars[:3]...)
		other := p.input(mir.Vector)
		for _, i := range []int{2, 0, 1} {
			p.vars[i] = p.vector(vfma, x, y, p.vector(vfma, y, x, p.vector(vadd, x, y)))
		}
		p.output(other)
	})
	allocate(t, p.finish(), 6).expect(t, 1, traffic{})
}

func TestColdBlocksCostHotCodeNothing(t *testing.T) {
	p := newProgram()
	invariant, one := p.input(mir.Vector), p.vconst()
	p.vars = p.inputs(mir.Vector, 2)
	p.counted(func() {
		for i := range 2 {
			p.when(p.input(mir.Scalar), true, func() {
				p.counted(func() { p.crowd(6) })
				p.vars[i] = p.input(mir.Vector)
			}, func() { p.vars[i] = p.vector(mir.VBlend, one, invariant, p.vars[i]) })
		}
	})
	allocate(t, p.finish(), 4).expect(t, 0, traffic{loads: 2}) // the constant, and the counter's first value
}

func TestValueEvictedAfterItsLoopIsStoredThere(t *testing.T) {
	p := newProgram()
	p.vars = p.inputs(mir.Vector, 2)
	p.counted(func() { p.vars[0], p.vars[1] = p.vector(vadd, p.vars[0], p.vars[1]), p.input(mir.Vector) })
	p.counted(func() { p.crowd(4) })
	allocate(t, p.finish(), 4).expect(t, 1, traffic{})
}

func TestReloadInLoopOfValueSpilledBeforeIt(t *testing.T) {
	for registers, want := range map[int]traffic{4: {loads: 6}, 15: {}} {
		p := newProgram()
		invariants := p.inputs(mir.Vector, 6)
		p.counted(func() {
			p.output(invariants...)
			p.crowd(4)
		})
		allocate(t, p.finish(), registers).expect(t, 1, want)
	}
}

func TestFlexibleArgumentsAreReadFromMemory(t *testing.T) {
	p := newProgram()
	invariants := append(p.inputs(mir.Vector, 5), p.vconst(), p.vconst())
	p.vars = p.inputs(mir.Vector, 1)
	p.counted(func() {
		for _, v := range invariants {
			p.vars[0] = p.vector(vadd, p.vars[0], v)
		}
	})
	allocate(t, p.finish(), 4).expect(t, 1, traffic{operands: 4})
}

func TestPhisInSlotsShareThemWithTheirArguments(t *testing.T) {
	p := newProgram()
	p.vars = p.inputs(mir.Vector, 6)
	p.counted(func() {
		for i := range 6 {
			p.vars[i] = p.vector(vadd, p.vars[i], p.input(mir.Vector))
		}
		p.op(mir.Barrier, mir.NoResult)
	})
	a := allocate(t, p.finish(), 4)
	if got := a.hotAt(1); got.stores != 7 || got.loads+got.operands > 7 || a.SlotBytes != 7*mir.VectorBytes {
		t.Errorf("got %+v in %d bytes, want one store and one read for each variable\n%v", got, a.SlotBytes, a.Func)
	}
}

func TestSlotsAreReused(t *testing.T) {
	p := newProgram()
	for range 10 {
		p.crowd(6)
	}
	if a := allocate(t, p.finish(), 4); a.SlotBytes > 3*mir.VectorBytes {
		t.Errorf("the slots take %d bytes", a.SlotBytes)
	}
}

// A rotation is one cycle, which may pass through any number of slots.
func TestRotations(t *testing.T) {
	registers := likeAVX512(4, 4)
	registers[mir.Scalar] = registersOf(4)[mir.Scalar]
	for _, class := range registers.Classes() {
		for n := 2; n < 10; n++ {
			p := newProgram()
			p.vars = p.inputs(class, n)
			p.counted(func() {
				p.output(p.vars[0])
				copy(p.vars, append(slices.Clone(p.vars[1:n]), p.vars[0]))
			})
			allocateIn(t, p.finish(), registers)
		}
	}
}

func TestLostCopy(t *testing.T) {
	p := newProgram()
	p.vars = p.inputs(mir.Vector, 1)
	var previous mir.Value
	p.counted(func() { previous, p.vars[0] = p.vars[0], p.vector(vadd, p.vars[0], p.vars[0]) })
	p.output(previous)
	allocate(t, p.finish(), 4).expect(t, 1, traffic{copies: 1})
}

func TestDeepNest(t *testing.T) {
	p := newProgram()
	invariant := p.input(mir.Vector)
	var nest func(depth int)
	nest = func(depth int) {
		if depth == 0 {
			p.output(invariant)
			return
		}
		p.repeat(func() mir.Value { nest(depth - 1); return p.input(mir.Scalar) })
	}
	nest(200)
	allocate(t, p.finish(), 4).expect(t, 0, traffic{})
}

// manyLoops has n loops with a constant each.
func manyLoops(n int) *mir.Func {
	p := newProgram()
	p.vars = p.inputs(mir.Vector, 1)
	for range n {
		p.counted(func() { p.vars[0] = p.vector(vadd, p.vars[0], p.vconst()) })
	}
	return p.finish()
}

func TestConstantsAreLoadedBeforeTheirLoops(t *testing.T) {
	a := allocate(t, manyLoops(3000), 4)
	a.expect(t, 1, traffic{})
	if a.SlotBytes != 0 {
		t.Errorf("the slots take %d bytes", a.SlotBytes)
	}
}

func TestImpossibleInputIsAnError(t *testing.T) {
	p := newProgram()
	p.output(p.vector(mir.VBlend, p.inputs(mir.Vector, 3)...))
	if _, err := Allocate(p.finish(), registersOf(1), false); err == nil || !strings.Contains(err.Error(), "too few registers") {
		t.Errorf("with one register: %v", err)
	}
	f := manyLoops(2)
	f.Order[1], f.Order[2] = f.Order[2], f.Order[1]
	if _, err := Allocate(f, registersOf(4), false); err == nil || !strings.Contains(err.Error(), "order of blocks") {
		t.Errorf("with blocks out of order: %v", err)
	}
}
