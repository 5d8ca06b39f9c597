package gpu

// Judging a program one instruction at a time.
//
// Whole results cannot be compared: a program may round, compare or take a root of what differs in its
// last bit, or go on from a NaN. So the GPU runs it with a store after each instruction, and the portable
// executor then runs each instruction alone, from the slots as the GPU had them.

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
)

// lanes are the columns of an attribute, or of some slots.
type lanes = [][]float32

// inOrder is the first lanes of an attribute, or so many slots.
func inOrder(index, width int) vm.Operand {
	return vm.Operand{Index: uint16(index), Swizzle: vm.SwizzleOf([]int{0, 1, 2, 3}[:width]...)}
}

func storeResult(in vm.Instruction, attribute int) vm.Instruction {
	n := in.Results()
	return vm.Instruction{Op: vm.OpStore, Width: uint8(n), Sources: [3]vm.Operand{inOrder(attribute, n), inOrder(int(in.Dest), n)}}
}

// widen returns a program and its particles with one more attribute, which has the columns given.
func widen(p vm.Program, start vmtest.Result, columns lanes) (vm.Program, vmtest.Result) {
	attribute := vm.Attribute{Name: fmt.Sprint("extra", len(p.Attributes)), Width: len(columns), Output: true}
	p.Attributes = append(slices.Clip(p.Attributes), attribute)
	declarations, job := *start.Declarations, *start.Job
	declarations.Attributes, job.Columns = append(slices.Clip(declarations.Attributes), attribute), slices.Concat(job.Columns, columns)
	return p, vmtest.Result{Declarations: &declarations, Job: &job}
}

// trace returns the result of each instruction on the GPU. It takes as many runs as the limit on attributes makes it.
func trace(t *testing.T, m *Machine, p *vm.Program, f vm.Function, code vm.Code, start vmtest.Result) (results []lanes) {
	t.Helper()
	for some := range slices.Chunk(code, vm.MaxAttributes-len(p.Attributes)) {
		traced, wider, first := *p, start, len(results)
		traced.Code[f] = slices.Clone(code[:first])
		names := make([]string, len(some))
		for i, in := range some {
			if traced.Code[f] = append(traced.Code[f], in); in.Results() > 0 {
				traced.Code[f] = append(traced.Code[f], storeResult(in, len(traced.Attributes)))
				traced, wider = widen(traced, wider, slices.Repeat(lanes{start.Age}, in.Results()))
				names[i] = traced.Attributes[len(traced.Attributes)-1].Name
			}
		}
		got := vmtest.Run(executor{t, m, &traced}, &traced.Declarations, f, wider)
		for _, name := range names {
			results = append(results, got.Attribute(name))
		}
	}
	return results
}

// replay is the state of a function that the portable executor is taken through.
type replay struct {
	program  *vm.Program
	function vm.Function
	start    vmtest.Result // for its ages
	now      vmtest.Result // with the stores and the kills so far
	slots    lanes
}

func newReplay(p *vm.Program, f vm.Function, start vmtest.Result) *replay {
	empty := *p
	empty.Code = [vm.NumFunctions]vm.Code{}
	return &replay{
		program: &empty, function: f, start: start, now: vmtest.Run(must(portable.New(&empty)), &p.Declarations, f, start),
		slots: slices.Repeat(lanes{make([]float32, len(start.Age))}, vm.MaxSlots),
	}
}

// run carries out an instruction, but leaves the slots. It returns the lanes of its sources among those, and of its result.
func (r *replay) run(in vm.Instruction) (sources []lanes, result lanes) {
	job := *r.now.Job
	job.Age = r.start.Age
	p, state := *r.program, vmtest.Result{Declarations: r.now.Declarations, Job: &job}
	var code vm.Code
	for i, space := range in.Op.Info().Sources {
		if space != vm.Slots {
			continue
		}
		source, slot := r.read(in.Sources[i], in.SourceWidth(i)), i*vm.MaxLanes
		code = append(code, vm.Instruction{Op: vm.OpLoad, Width: uint8(len(source)), Dest: uint16(slot), Sources: [3]vm.Operand{inOrder(len(p.Attributes), len(source))}})
		p, state = widen(p, state, source)
		sources, in.Sources[i] = append(sources, source), inOrder(slot, len(source))
	}
	if code = append(code, in); in.Results() > 0 {
		code = append(code, storeResult(in, len(p.Attributes)))
		p, state = widen(p, state, r.slots[:in.Results()])
	}
	f := vm.Update // spawn would clear the attributes
	if in.Op == vm.OpBuiltIn || in.Op == vm.OpRandom {
		f = r.function
	}
	p.Code[f] = code
	after := vmtest.Run(must(portable.New(&p)), &p.Declarations, f, state)
	if in.Op == vm.OpStore {
		copy(r.now.Columns, after.Columns)
	}
	for i := job.From; i < job.To; i++ {
		r.now.Killed[i] |= after.Killed[i]
	}
	return sources, after.Columns[len(after.Columns)-in.Results():]
}

func (r *replay) read(source vm.Operand, width int) (columns lanes) {
	if source.Literal {
		return slices.Repeat(lanes{slices.Repeat([]float32{math.Float32frombits(source.Bits)}, len(r.start.Age))}, width)
	}
	for i := range width {
		columns = append(columns, r.slots[source.At(i)])
	}
	return columns
}

// tally counts the lanes that were computed, and those of them of which nothing is promised.
type tally struct{ lanes, unpromised int }

// judge holds each instruction to what is promised of it, and the function as it stands to the very bits that follow from them.
func (n *tally) judge(t *testing.T, m *Machine, p *vm.Program, f vm.Function, start vmtest.Result) error {
	t.Helper()
	code := p.Code[f]
	if halt := slices.IndexFunc(code, func(in vm.Instruction) bool { return in.Op == vm.OpHalt }); halt >= 0 {
		code = code[:halt]
	}
	r := newReplay(p, f, start)
	for at, got := range trace(t, m, p, f, code, start) {
		in := code[at]
		sources, want := r.run(in)
		for lane := range want {
			for i := start.From; i < start.To; i++ {
				var buffer [2 * vm.MaxLanes]float32
				operands := operandsOf(buffer[:0], in.Op, sources, lane, i)
				if n.lanes++; !isPromised(in.Op, operands, want[lane][i]) {
					n.unpromised++
				} else if !keepsPromise(in.Op, operands, want[lane][i], got[lane][i]) {
					return fmt.Errorf("%s, instruction %d: %s of %v is %v, want %v\n%s",
						f, at, in.Op, slices.Clone(operands), got[lane][i], want[lane][i], vm.Disassemble([]*vm.Program{p}))
				}
			}
		}
		copy(r.slots[in.Dest:], got)
	}
	return vmtest.Differ(r.now, vmtest.Run(executor{t, m, p}, &p.Declarations, f, start), vmtest.Same)
}

// operandsOf appends what one lane of a particle's result is computed from.
func operandsOf(operands []float32, op vm.Op, sources []lanes, lane, particle int) []float32 {
	for _, source := range sources {
		if op.Info().Form != vm.Reduction {
			source = source[lane%len(source):][:1]
		}
		for _, column := range source {
			operands = append(operands, column[particle])
		}
	}
	return operands
}
