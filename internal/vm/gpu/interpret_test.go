package gpu

// The interpreter beside the portable executor.

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/gpu/kernel"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
	"github.com/weft/weft/internal/vulkantest"
)

var seeds = flag.Uint64("seeds", 15, "how many random programs of each kind to try")

// executor runs one function by itself on a pool between two others, which have to stay zero.
type executor struct {
	*testing.T
	*Machine
	program *vm.Program
}

func (e executor) NewRunner() vm.Runner { return e }
func (executor) Close()                 {}

func (e executor) Run(f vm.Function, job *vm.Job) {
	n, effect := job.To-job.From, &fxfile.Effect{Program: e.program}
	family := must(e.Add([]*fxfile.Effect{effect, effect, effect}, []int{1, n, 1}))
	defer e.Remove(family)
	family.Step, family.Population = job.Step, make([]int32, len(job.Rows)/e.program.RowWords())
	for i := range family.Pools {
		family.Pools[i].Rows = job.Rows
	}
	pool, emitters := &family.Pools[1], make([]uint32, n)
	if job.Emitter != nil {
		copy(emitters, job.Emitter[job.From:])
	}
	outputs := []Column{{kernel.AgeColumn, byteview.Of(job.Age[job.From:job.To])}}
	for i, column := range job.Columns {
		outputs = append(outputs, Column{kernel.AttributesColumn + i, byteview.Of(column[job.From:job.To])})
	}
	id, row := kernel.IDColumn, kernel.RowColumn
	if pool.Live = n; f == vm.Spawn {
		pool.Live, pool.Unborn, id, row = 0, n, kernel.UnbornIDColumn, kernel.UnbornRowColumn
	}
	inputs := append(slices.Clone(outputs), Column{id, byteview.Of(job.ID[job.From:job.To])}, Column{row, byteview.Of(emitters)})
	for i, column := range &job.Birth {
		inputs = append(inputs, Column{kernel.BirthColumn + i, byteview.Of(column)})
	}
	check(e, e.Upload(pool, inputs))

	before := e.words(family)
	e.describe([]*Family{family}, job.Seed)
	check(e, e.run([]stage{{interpret, kernel.Work(f)}}, kernel.Pass{DeltaTime: job.DeltaTime}))
	check(e, e.Download(pool, outputs))
	after, l := e.words(family), &pool.layout
	for i := range n {
		job.Killed[job.From+i] = uint8(after[int(l.Base+l.Marks)+i/32] >> (i % 32) & 1)
	}
	for _, words := range [][]uint32{before, after} {
		clear(words[l.Base+l.Marks : l.Base+l.Ranks])
		for column := uint32(kernel.IDColumn); column < l.Columns; column++ {
			clear(words[l.Base+l.Particles+column*l.Stride:][:n])
		}
	}
	if !slices.Equal(before, after) {
		e.Error("the code wrote outside the records of its particles")
	}
}

func (e executor) words(f *Family) []uint32 {
	words := make([]uint32, f.region.words)
	check(e, e.store.Download(e.Context(), []device.Piece{{Offset: f.region.base * wordBytes, Data: byteview.Of(words)}}))
	return words
}

// compare runs a function on both executors.
func compare(t *testing.T, m *Machine, p *vm.Program, f vm.Function, start vmtest.Result, same func(want, got float32) bool) error {
	t.Helper()
	want, got := vmtest.Run(must(portable.New(p)), &p.Declarations, f, start), vmtest.Run(executor{t, m, p}, &p.Declarations, f, start)
	if err := vmtest.Differ(want, got, same); err != nil {
		return fmt.Errorf("%s: %w\n%s", f, err, vm.Disassemble([]*vm.Program{p}))
	}
	return nil
}

func generator(seed uint64, ops []vm.Op) *vmtest.Generator {
	g := vmtest.New(seed)
	g.Tame, g.Ops = true, ops
	return g
}

func startOf(g *vmtest.Generator, d *vm.Declarations, particles int) vmtest.Result {
	return vmtest.Result{Declarations: d, Job: g.Job(d, particles, g.IntN(2) == 0)}
}

func TestInterpreter(t *testing.T) {
	m := must(New(vulkantest.Open(t).Backend().(device.Keeper)))
	defer m.Close()
	m.maxGroups = 2 // so that a few particles need rows of workgroups, as millions do
	t.Run("every op", func(t *testing.T) { testEveryOp(t, m) })
	t.Run("wide ranges", func(t *testing.T) { testWideRanges(t, m) })
	t.Run("special powers", func(t *testing.T) { testSpecialPowers(t, m) })
	t.Run("exact programs", func(t *testing.T) { testPrograms(t, m, exactOps) })
	t.Run("any programs", func(t *testing.T) { testPrograms(t, m, nil) })
	t.Run("the limits", func(t *testing.T) { testLimits(t, m) })
}

// testEveryOp goes by the table, so an op that the kernel has no case for fails here.
func testEveryOp(t *testing.T, m *Machine) {
	t.Helper()
	const slots = 12 // that the generator uses
	whole := vm.SwizzleOf(0, 1, 2, 3)
	for op := range vm.NumOps {
		g, worst := generator(uint64(op), nil), 0.0
		p := &vm.Program{Declarations: g.Declarations(), Constants: []float32{1, 2, 3, 5, 8, 13}}
		first := len(p.Attributes)
		for i := range slots / 4 {
			p.Attributes = append(p.Attributes, vm.Attribute{Name: fmt.Sprint("slots", i), Width: 4, Output: true})
		}
		for range 3 {
			var code vm.Code
			for i := range uint16(slots / 4) {
				attribute := vm.Operand{Index: uint16(first) + i, Swizzle: whole}
				code = slices.Insert(code, 0, vm.Instruction{Op: vm.OpLoad, Width: 4, Dest: 4 * i, Sources: [3]vm.Operand{attribute}})
				code = append(code, vm.Instruction{Op: vm.OpStore, Width: 4, Sources: [3]vm.Operand{attribute, {Index: 4 * i, Swizzle: whole}}})
			}
			p.Code[vm.Update] = slices.Insert(code, slots/4, g.Instruction(p, op))
			check(t, compare(t, m, p, vm.Update, startOf(g, &p.Declarations, 100), func(want, got float32) bool {
				if isExact(op) {
					return equal(want, got)
				}
				worst = max(worst, difference(want, got))
				return near(want, got)
			}))
		}
		if worst > 0 {
			t.Logf("%s differs by %.2g", op, worst)
		}
	}
}

// onPairs returns a program of one op, and a particle for each pair of the numbers and their negatives.
func onPairs(t *testing.T, op vm.Op, numbers ...float32) (*vm.Program, vmtest.Result) {
	t.Helper()
	var values []float32
	for _, x := range numbers {
		values = append(values, x, -x)
	}
	operands := strings.Join([]string{"r0", "r1", "r0"}[:len(op.Info().Sources)], ", ")
	p := vmtest.Assemble(t, fmt.Sprintf("effect e\nattribute v 3 output\nspawn:\nupdate:\nload.2 r0, v.xy\n%s r0, %s\nstore v.z, r0\n", op, operands))
	start := startOf(generator(1, nil), &p.Declarations, len(values)*len(values))
	for i := range start.To - start.From {
		start.Columns[0][start.From+i], start.Columns[1][start.From+i] = values[i%len(values)], values[i/len(values)]
	}
	return p, start
}

// testWideRanges tries what an effect that has run for hours computes, the edges of domains, and those of the promise.
func testWideRanges(t *testing.T, m *Machine) {
	t.Helper()
	for op := vm.OpSin; op < vm.NumOps; op++ {
		p, start := onPairs(t, op, 0, 1e-6, 0.01, 0.5, 0.999, 1, 1.001, 2, 3, 3*math.Pi/2+0.0011, 10, 50, 88, 100, 1000, 1000.25, 86400.5, 400000, 1e19)
		if err := new(tally).judge(t, m, p, vm.Update, start); err != nil {
			t.Error(err)
		}
	}
}

// testSpecialPowers has the bases that the kernel does not leave to the driver, whose 1 to the power of a NaN is a NaN.
func testSpecialPowers(t *testing.T, m *Machine) {
	t.Helper()
	p, start := onPairs(t, vm.OpPow, 0, 1)
	for _, exponent := range []float64{0, 0.5, 3, 1e30, math.Inf(1), math.Inf(-1), math.NaN()} {
		start.Columns[1] = slices.Repeat([]float32{float32(exponent)}, len(start.Age))
		if err := compare(t, m, p, vm.Update, start, vmtest.Same); err != nil {
			t.Errorf("to the power of %v, %v", exponent, err)
		}
	}
}

// programs returns random bytecode and a random source, each optimized and not, with a job that suits them.
func programs(g *vmtest.Generator, visit func(p *vm.Program, f vm.Function, start vmtest.Result)) {
	assembled, source := g.Program(8+g.IntN(50)), g.Source(4+g.IntN(10))
	for _, pair := range [][2]*vm.Program{
		{assembled, must(compile.Optimize(assembled, compile.Options{}))},
		{must(compile.Source(source, compile.Options{Direct: true})), must(compile.Source(source, compile.Options{}))},
	} {
		start := startOf(g, &pair[0].Declarations, 1+g.IntN(150))
		for _, p := range pair {
			for f := range vm.NumFunctions {
				visit(p, f, start)
			}
		}
	}
}

// These draw random numbers too, which have to be the same to the bit.
func testPrograms(t *testing.T, m *Machine, ops []vm.Op) {
	t.Helper()
	var n tally
	for seed := range *seeds {
		programs(generator(seed, ops), func(p *vm.Program, f vm.Function, start vmtest.Result) {
			var err error
			// Even with exact ops alone, the optimizer may have fused, or the source may divide integers.
			if ops != nil && !slices.ContainsFunc(p.Code[f], func(in vm.Instruction) bool { return !isExact(in.Op) }) {
				err = compare(t, m, p, f, start, equal)
			} else {
				err = n.judge(t, m, p, f, start)
			}
			if err != nil {
				t.Fatalf("seed %d, %v", seed, err)
			}
		})
	}
	t.Logf("of %d lanes that were judged alone, %d are outside the promise", n.lanes, n.unpromised)
}

// testLimits has the most instructions, slots, attributes, constants and keys that a program may.
func testLimits(t *testing.T, m *Machine) {
	t.Helper()
	g, whole := generator(1, nil), vm.SwizzleOf(0, 1, 2, 3)
	p := &vm.Program{Declarations: vm.Declarations{Name: "largest"}}
	for range vm.MaxConstants {
		p.Constants = append(p.Constants, g.Float())
	}
	for i := range vm.MaxAttributes {
		curve := vm.Curve{Name: fmt.Sprint("c", i), Width: 4}
		for key := range vm.MaxKeys {
			curve.Keys = append(curve.Keys, vm.Key{Time: float32(key/2+key/3-13) / 4, Value: [4]float32{g.Float(), g.Float(), g.Float(), g.Float()}})
		}
		p.Attributes, p.Curves = append(p.Attributes, vm.Attribute{Name: fmt.Sprint("a", i), Width: 4, Output: true}), append(p.Curves, curve)
	}
	var code vm.Code
	for i := range uint16(vm.MaxInstructions / 4) {
		named, slot := vm.Operand{Index: i % vm.MaxAttributes, Swizzle: whole}, vm.Operand{Index: 4 * i % vm.MaxSlots, Swizzle: whole}
		other := vm.Operand{Index: (slot.Index + 4) % vm.MaxSlots, Swizzle: whole}
		input := vm.Instruction{Op: vm.OpConstant, Width: 4, Dest: other.Index, Sources: [3]vm.Operand{{Index: 16*i + 12, Swizzle: whole}}}
		if i%2 == 0 {
			input.Op, input.Sources[0].Index = vm.OpRandom, 64*i+60
		}
		code = append(code, input,
			vm.Instruction{Op: vm.OpAdd, Width: 4, Dest: slot.Index, Sources: [3]vm.Operand{slot, other}},
			vm.Instruction{Op: vm.OpCurve, Width: 4, Dest: slot.Index, Sources: [3]vm.Operand{named, {Index: slot.Index}}},
			vm.Instruction{Op: vm.OpStore, Width: 4, Sources: [3]vm.Operand{named, slot}})
	}
	p.Code[vm.Spawn] = code
	if compare(t, m, p, vm.Spawn, startOf(g, &p.Declarations, 9), equal) != nil {
		t.Error("the results differ")
	}
	// A curve takes the most rounds of the kernel's loops, which lavapipe ends after 65,535 in all.
	curve, store := code[2], code[3]
	p.Code[vm.Spawn] = append(slices.Repeat(vm.Code{curve}, vm.MaxInstructions-1), store)
	if compare(t, m, p, vm.Spawn, startOf(g, &p.Declarations, 9), equal) != nil {
		t.Error("the results of the slowest program differ")
	}
}
