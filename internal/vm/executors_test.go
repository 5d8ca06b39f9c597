package vm_test

// Each executor against definitions in plain Go, which share nothing with the way back to the IR.

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/vmtest"
	"github.com/weft/weft/lane"
)

type vector = [vm.MaxLanes]float32

func truth(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

var ofOne = map[vm.Op]func(float32) float32{
	vm.OpMove: func(a float32) float32 { return a }, vm.OpNeg: func(a float32) float32 { return -a },
	vm.OpAbs: lane.Abs, vm.OpFloor: lane.Floor, vm.OpCeil: lane.Ceil, vm.OpTrunc: lane.Trunc, vm.OpRound: lane.RoundToEven,
	vm.OpFract: lane.Fract, vm.OpSqrt: lane.Sqrt, vm.OpSin: lane.Sin, vm.OpCos: lane.Cos, vm.OpTan: lane.Tan,
	vm.OpAsin: lane.Asin, vm.OpAcos: lane.Acos, vm.OpAtan: lane.Atan, vm.OpSinh: lane.Sinh, vm.OpCosh: lane.Cosh, vm.OpTanh: lane.Tanh,
	vm.OpAsinh: lane.Asinh, vm.OpAcosh: lane.Acosh, vm.OpAtanh: lane.Atanh,
	vm.OpExp: lane.Exp, vm.OpExp2: lane.Exp2, vm.OpLog: lane.Log, vm.OpLog2: lane.Log2,
}

var ofTwo = map[vm.Op]func(a, b float32) float32{
	vm.OpMin: lane.FMin, vm.OpMax: lane.FMax, vm.OpStep: lane.Step, vm.OpAtan2: lane.Atan2, vm.OpPow: lane.Pow,

	vm.OpAdd:       func(a, b float32) float32 { return a + b },
	vm.OpSub:       func(a, b float32) float32 { return a - b },
	vm.OpMul:       func(a, b float32) float32 { return a * b },
	vm.OpDiv:       func(a, b float32) float32 { return a / b },
	vm.OpLess:      func(a, b float32) float32 { return truth(a < b) },
	vm.OpLessEqual: func(a, b float32) float32 { return truth(a <= b) },
	vm.OpEqual:     func(a, b float32) float32 { return truth(a == b) },
	vm.OpNotEqual:  func(a, b float32) float32 { return truth(a != b) },
}

// computeLane defines the ops that work lane by lane on slots.
func computeLane(op vm.Op, a, b, c float32) float32 {
	switch op {
	case vm.OpScale:
		return a * b
	case vm.OpFma:
		return lane.FMA(a, b, c)
	case vm.OpClamp:
		return lane.Clamp(a, b, c)
	case vm.OpMix:
		return lane.Mix(a, b, c)
	case vm.OpSelect:
		return map[bool]float32{true: b, false: c}[a != 0]
	}
	if f, found := ofTwo[op]; found {
		return f(a, b)
	}
	return ofOne[op](a)
}

func reduce(op vm.Op, a, b []float32) float32 {
	fold := func(f func(a, b float32) float32, terms []float32) float32 {
		result := terms[0]
		for _, x := range terms[1:] {
			result = f(result, x)
		}
		return result
	}
	switch op {
	case vm.OpDot:
		products := make([]float32, len(a))
		for i := range a {
			products[i] = a[i] * b[i]
		}
		return fold(ofTwo[vm.OpAdd], products)
	case vm.OpLength:
		return lane.Sqrt(reduce(vm.OpDot, a, a))
	case vm.OpAny:
		return truth(slices.ContainsFunc(a, func(x float32) bool { return x != 0 }))
	case vm.OpAll:
		return truth(!slices.Contains(a, 0))
	case vm.OpNoise:
		p := vector(a[:vm.MaxLanes])
		return [...]float32{lane.Noise1(p[0]), lane.Noise2(lane.V2(p[0], p[1])), lane.Noise3(lane.V3(p[0], p[1], p[2]))}[len(a)-1]
	}
	return fold(ofTwo[map[vm.Op]vm.Op{vm.OpSum: vm.OpAdd, vm.OpLeast: vm.OpMin, vm.OpGreatest: vm.OpMax}[op]], a)
}

// plain is the executor that the manual describes: one particle and one instruction at a time.
type plain struct {
	*vm.Program
	*vm.Job
	function vm.Function
	particle int
	slots    [vm.MaxSlots]float32
}

func (p *plain) NewRunner() vm.Runner { return p }
func (p *plain) Close()               {}

func (p *plain) Run(f vm.Function, job *vm.Job) {
	p.Job, p.function = job, f
	for i := job.From; i < job.To; i++ {
		p.particle, p.slots, job.Killed[i] = i, [vm.MaxSlots]float32{}, 0
		if job.Age[i] += job.DeltaTime; f == vm.Spawn {
			job.Age[i] = 0
			for _, column := range job.Columns {
				column[i] = 0
			}
		}
		for _, in := range p.Code[f] {
			if in.Op == vm.OpHalt {
				break
			}
			p.execute(in)
		}
	}
}

func (p *plain) execute(in vm.Instruction) {
	var x [3]vector
	for i, space := range in.Op.Info().Sources {
		for lane := range int(in.Width) {
			x[i][lane] = p.read(in.Sources[i], space, min(lane, in.SourceWidth(i)-1))
		}
	}
	if in.Op.Info().Form == vm.Reduction {
		p.slots[in.Dest] = reduce(in.Op, x[0][:in.Width], x[1][:in.Width])
		return
	}
	for lane := range int(in.Width) {
		first, result := in.Sources[0], &p.slots[int(in.Dest)+lane]
		switch {
		case in.Op == vm.OpStore:
			p.Columns[p.Column(int(first.Index))+first.Swizzle.Lane(lane)][p.particle] = x[1][lane]
		case in.Op == vm.OpKill:
			p.Killed[p.particle] |= uint8(truth(x[0][lane] != 0))
		case in.Op == vm.OpCurve:
			*result = p.Curves[first.Index].At(x[1][0], first.Swizzle.Lane(lane))
		case in.Op.Info().Sources[0] != vm.Slots:
			*result = x[0][lane]
		default:
			*result = computeLane(in.Op, x[0][lane], x[1][lane], x[2][lane])
		}
	}
}

func (p *plain) read(o vm.Operand, space vm.Space, i int) float32 {
	index, lane := int(o.Index), o.Swizzle.Lane(i)
	switch {
	case o.Literal:
		return math.Float32frombits(o.Bits)
	case space == vm.Slots:
		return p.slots[index+lane]
	case space == vm.Constants:
		return p.Constants[index+lane]
	case space == vm.Draws:
		return vm.Draw(vm.ParticleKey(vm.StepKey(p.Seed, p.Step, p.function), p.ID[p.particle]), uint32(index+lane))
	case space == vm.Attributes:
		return p.Columns[p.Column(index)+lane][p.particle]
	case space == vm.Parameters:
		return p.row(p.RowWord(index) + lane)
	case space == vm.BuiltIns:
		return p.builtIn(vm.BuiltIn(index), lane)
	}
	return 0
}

func (p *plain) builtIn(b vm.BuiltIn, lane int) float32 {
	switch word := b.Info().Word + lane; {
	case b == vm.DeltaTime:
		return p.DeltaTime
	case b == vm.Age:
		return p.Age[p.particle]
	case b.InRow():
		return p.row(word)
	case p.function == vm.Spawn && p.Birth[word] != nil:
		return p.Birth[word][p.particle-p.From]
	}
	return 0
}

func (p *plain) row(word int) float32 {
	var start uint64
	if p.Emitter != nil {
		start = uint64(p.Emitter[p.particle]) * uint64(p.RowWords())
	}
	if start+uint64(p.RowWords()) > uint64(len(p.Rows)) {
		return 0
	}
	return p.Rows[int(start)+word]
}

// holdToPlain compares the executors with the plain one. The IR's interpreter is slow, so it gets only small jobs.
func holdToPlain(t *testing.T, p *vm.Program, jobs ...*vm.Job) {
	t.Helper()
	for name, e := range vmtest.Executors(t, p) {
		for _, job := range jobs {
			if name == "interpreter" && job.To-job.From > 100 {
				continue
			}
			start := vmtest.Result{Declarations: &p.Declarations, Job: job}
			for f := range vm.NumFunctions {
				want, got := vmtest.Run(&plain{Program: p}, &p.Declarations, f, start), vmtest.Run(e, &p.Declarations, f, start)
				if err := vmtest.Differ(want, got, vmtest.Same); err != nil {
					t.Fatalf("%s, %s: %v\n%s", name, f, err, vm.Disassemble([]*vm.Program{p}))
				}
			}
		}
	}
}

const threeInputs = `effect test
attribute a 4 output
attribute b 4 output
attribute c 4 output
update:
	load.4 r0, a
	load.4 r4, b
	load.4 r8, c
`

func TestEachOpOnAllKindsOfFloats(t *testing.T) {
	for op := vm.OpNoise; op < vm.NumOps; op++ {
		if op == vm.OpCurve {
			continue
		}
		t.Run(op.String(), func(t *testing.T) {
			g, width := vmtest.New(uint64(op)), op.MaxWidth()
			sources := ", r0, r4, r8"[:4*len(op.Info().Sources)]
			p := vmtest.Assemble(t, threeInputs+fmt.Sprintf("%s.%d r12%s\n%[1]s r16%[3]s\nstore.4 a, r12\nstore b, r16", op, width, sources))
			large := g.Job(&p.Declarations, 3000, false)
			for _, column := range large.Columns {
				for i := range column[:1000] {
					column[i], column[1000+i] = math.Float32frombits(g.Uint32()), 40*column[1000+i]
				}
			}
			holdToPlain(t, p, g.Job(&p.Declarations, 30, false), large)
		})
	}
}

func TestMultiplyAddRoundsOnce(t *testing.T) {
	p := vmtest.Assemble(t, threeInputs+"fma r0, r0, r4, r8\nstore a, r0")
	cases := [][4]float32{
		{4097, 4097, 0x1p-60, 16785410},
		{4097, 4097, 0, 16785408},
		{4097, -4097, -0x1p-60, -16785410},
		{0x1.000002p-75, 0x1.fffffcp-76, 0x1.000004p-127, 0x1.000004p-127}, // just below a tie between denormals
	}
	job := vmtest.New(0).Job(&p.Declarations, len(cases), false)
	for i, c := range cases {
		job.Columns[0][job.From+i], job.Columns[4][job.From+i], job.Columns[8][job.From+i] = c[0], c[1], c[2]
	}
	for name, e := range vmtest.Executors(t, p) {
		got := vmtest.Run(e, &p.Declarations, vm.Update, vmtest.Result{Declarations: &p.Declarations, Job: job})
		for i, c := range cases {
			if x := got.Columns[0][job.From+i]; x != c[3] {
				t.Errorf("%s: fma(%x, %x, %x) = %x, want %x", name, c[0], c[1], c[2], x, c[3])
			}
		}
	}
}

func TestRandomProgramsOnLongAndShortJobs(t *testing.T) {
	for seed := range uint64(30) {
		g := vmtest.New(seed)
		p := g.Program(10 + g.IntN(40))
		d := &p.Declarations
		noRows := g.Job(d, 9, seed%2 == 0)
		noRows.Rows = noRows.Rows[:d.RowWords()-1]
		holdToPlain(t, p, g.Job(d, 0, true), g.Job(d, 1, false), noRows, g.Job(d, 256, true), g.Job(d, 515, false), g.Job(d, 2100, true))
	}
}

const branchy = `effect test
attribute a 4 output
attribute b 2 output
parameter p 1 2
curve long 2
	key -3 1 2
	key -2 0 5
	key -2 7 1
	key -1 1 1
	key 0 2 3
	key 0.001 0 0
	key 0.002 4 -4
	key 1 2 2
	key 2 3 1
	key 2 9 8
update:
	load.4 r0, a
	parameter.2 r4, p
	lt r6, r0, r4
	pow.2 r8, r0.yz, r4     ; for the particles where it holds, with a rare path within
	random.2 r10, d0
	add.2 r8, r8, r10
	curve.2 r10, long, r3
	sin.2 r10, r10          ; for the others
	select.2 r8, r6.xx, r8, r10
	store.2 a.yx, r8
	noise.2 r7, r0
	select r2, r5, r7, r2   ; on a condition that one emitter's particles share
	store a.z, r2
	curve.2 r10, long, r0
	store.2 b, r10
	kill r6
`

func TestCostlySidesOfChoices(t *testing.T) {
	p, g := vmtest.Assemble(t, branchy), vmtest.New(0)
	var jobs []*vm.Job
	for i, threshold := range []float32{-100, -3.9, 0, 100, 1, 1} {
		job := g.Job(&p.Declarations, 700-i/5*650, i%2 == 1)
		job.Rows[p.RowWord(0)], job.Rows[p.RowWord(0)+1] = threshold, float32(i/2)
		jobs = append(jobs, job)
	}
	holdToPlain(t, p, jobs...)
}

func TestConditionThatKillsIsStoredToo(t *testing.T) {
	p := vmtest.Assemble(t, threeInputs+"lt r0, r0, r4\nstore c.x, r0\nkill r0")
	holdToPlain(t, p, vmtest.New(0).Job(&p.Declarations, 300, false))
}

func TestRowsOfEachLength(t *testing.T) {
	listing, code := "effect test\nattribute a 4 output\n", "update:\nbuiltin r0, emitter_time\n"
	for i := range 7 {
		listing += fmt.Sprintf("parameter p%d 1 2 3\n", i)
		code += fmt.Sprintf("parameter.3 r4, p%d\nsub.3 r0, r4, r0\n", i)
		p := vmtest.Assemble(t, listing+code+"store.4 a, r0")
		holdToPlain(t, p, vmtest.New(0).Job(&p.Declarations, 2100, true))
	}
}

func TestRunnersShareAPoolAndAllocateNothing(t *testing.T) {
	p := vmtest.Assemble(t, branchy)
	executors := vmtest.Executors(t, p)
	delete(executors, "interpreter")
	for name, e := range executors {
		job := vmtest.New(0).Job(&p.Declarations, 3000, true)
		want := vmtest.Run(e, &p.Declarations, vm.Update, vmtest.Result{Declarations: &p.Declarations, Job: job})
		var threads sync.WaitGroup
		for from := job.From; from < job.To; from += 333 {
			part := *job
			part.From, part.To = from, min(from+333, job.To)
			threads.Go(func() { e.NewRunner().Run(vm.Update, &part) })
		}
		threads.Wait()
		if err := vmtest.Differ(want, vmtest.Result{Declarations: &p.Declarations, Job: job}, vmtest.Same); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		runner := e.NewRunner()
		if n := testing.AllocsPerRun(20, func() { runner.Run(vm.Spawn, job); runner.Run(vm.Update, job) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func TestShortColumnPanics(t *testing.T) {
	p := vmtest.Assemble(t, branchy)
	for name, e := range vmtest.Executors(t, p) {
		t.Run(name, func(t *testing.T) {
			job := vmtest.New(0).Job(&p.Declarations, 20, false)
			job.Columns[2] = job.Columns[2][:job.To-1]
			defer func() {
				if recover() == nil {
					t.Error("it ran past the end of a column")
				}
			}()
			e.NewRunner().Run(vm.Update, job)
		})
	}
}

// Pairs of draws that differ in one thing must fill a grid evenly.
func TestDrawsAreUniformAndIndependent(t *testing.T) {
	const side, samples = 16, 1 << 16
	draw := func(x [5]uint32) int {
		return int(side * vm.Draw(vm.ParticleKey(vm.StepKey(x[0], x[1], vm.Function(x[2])), x[3]), x[4]))
	}
	for varied, name := range []string{"seed", "step", "function", "particle", "draw"} {
		var grid [side * side]float64
		for i := range uint32(samples) {
			x := [5]uint32{0, i / 256 * 2, 0, i % 256 * 2, 0}
			first := draw(x)
			x[varied]++
			grid[side*first+draw(x)]++
		}
		chiSquared, expected := 0.0, float64(samples/len(grid))
		for _, n := range grid {
			chiSquared += (n - expected) * (n - expected) / expected
		}
		if chiSquared < 165 || chiSquared > 345 { // four standard deviations
			t.Errorf("neighbours by %s: chi squared is %.0f, with 255 degrees of freedom", name, chiSquared)
		}
	}
}
