package opt_test

// Tests the passes that reshape control flow on random structured programs, and on very large ones.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/spv"
)

// flowProgram writes a kernel that reads four numbers and leaves a trace of the way it took in a fifth.
type flowProgram struct {
	ir.Builder
	random *rand.Rand
	simple bool // only exits that SPIR-V can say
	locals []ir.Value
}

// flowExits are where a statement may branch to.
type flowExits struct{ all, ofLoop []ir.Block }

const flowInputs = 4

func newFlowProgram(tb testing.TB, seed uint64) *flowProgram {
	m, err := irtext.Parse("buffer @data: u32\nentry @main [LocalSize 1 1 1]\nfunc @main() {\nreturn\n}\n")
	if err != nil {
		tb.Fatal(err)
	}
	p := &flowProgram{Builder: ir.Builder{Func: m.Func(m.EntryPoints[0].Func), At: ir.Entry}, random: rand.New(rand.NewPCG(seed, 0))}
	for range 3 {
		p.locals = append(p.locals, p.newLocal())
	}
	return p
}

func (p *flowProgram) number(n int) ir.Value { return p.Splat(ir.U32, uint64(n)) }
func (p *flowProgram) local() ir.Value       { return p.locals[p.random.IntN(len(p.locals))] }

func (p *flowProgram) newLocal() ir.Value {
	return p.Append(ir.Entry, p.New(ir.Inst{Op: ir.OpLocal, Type: p.Module.Pointer(spv.StorageClassFunction, ir.U32)}, p.number(0)))
}

func (p *flowProgram) element(i int) ir.Value {
	return p.Emit(ir.OpAccess, p.Module.Pointer(spv.StorageClassStorageBuffer, ir.U32), p.Global(1), p.number(0), p.number(i))
}

func (p *flowProgram) value() ir.Value {
	switch p.random.IntN(6) {
	case 0:
		return p.number(p.random.IntN(3))
	case 1, 2:
		return p.Load(p.element(p.random.IntN(flowInputs)))
	}
	return p.Load(p.local())
}

func (p *flowProgram) condition() ir.Value {
	return p.Emit([]ir.Op{ir.OpIEq, ir.OpINe, ir.OpULt}[p.random.IntN(3)], ir.Bool, p.value(), p.number(p.random.IntN(3)))
}

func (p *flowProgram) trace(x ir.Value) {
	at := p.element(flowInputs)
	p.Store(at, p.Emit(ir.OpIAdd, ir.U32, p.Emit(ir.OpIMul, ir.U32, p.Load(at), p.number(31)), x))
}

func (p *flowProgram) open(construct ir.Construct) (merge ir.Block) {
	header := p.NewBlock()
	p.Jump(header)
	p.At, merge = header, p.NewBlock()
	p.Block(header).Header = ir.Header{Construct: construct, Merge: merge}
	return merge
}

// arm fills a block with statements, then goes to next or to an exit.
func (p *flowProgram) arm(b, next ir.Block, depth int, exits flowExits) {
	p.At = b
	for range p.random.IntN(3) {
		p.statement(depth, exits)
	}
	switch n := p.random.IntN(20); {
	case n == 0:
		p.Return()
	case n < 6 && len(exits.all) > 0:
		p.Jump(exits.all[p.random.IntN(len(exits.all))])
	default:
		p.Jump(next)
	}
}

// inside returns the exits within a construct that a break can leave.
func (p *flowProgram) inside(exits flowExits, merge ir.Block) flowExits {
	if p.simple {
		exits.all = exits.ofLoop
	}
	return flowExits{append(slices.Clip(exits.all), merge), exits.ofLoop}
}

func (p *flowProgram) statement(depth int, exits flowExits) {
	kind := p.random.IntN(4 + 8*min(depth, 1))
	switch depth--; kind {
	case 0, 1:
		p.Store(p.local(), p.number(p.random.IntN(2)))
	case 2:
		p.Store(p.local(), p.Emit(ir.OpXor, ir.U32, p.value(), p.value()))
	case 3:
		p.trace(p.Emit(ir.OpIAdd, ir.U32, p.value(), p.number(p.random.IntN(1000))))
	case 4, 5:
		p.ifElse(p.condition(), depth, exits)
	case 6:
		p.switchOn(p.Emit(ir.OpSelect, ir.U32, p.condition(), p.number(p.random.IntN(3)), p.number(1)), depth, exits)
	case 7:
		p.flagAndTest(depth, exits)
	case 8:
		p.switchOn(p.value(), depth, exits)
	case 9:
		merge, body := p.open(ir.Selection), p.NewBlock()
		p.Jump(body)
		p.arm(body, merge, depth, p.inside(exits, merge))
		p.At = merge
	default:
		p.loop(depth, exits)
	}
}

func (p *flowProgram) ifElse(cond ir.Value, depth int, exits flowExits) {
	merge, yes, no := p.open(ir.Selection), p.NewBlock(), p.NewBlock()
	p.Branch(cond, yes, no)
	p.arm(yes, merge, depth, exits)
	p.arm(no, merge, depth*p.random.IntN(2), exits)
	p.At = merge
}

func (p *flowProgram) flagAndTest(depth int, exits flowExits) {
	flag, cond := p.local(), p.condition()
	merge, early := p.open(ir.Selection), p.random.IntN(4)
	finish := func(arm ir.Block, exits flowExits) {
		p.At = arm
		p.statement(depth*p.random.IntN(2), exits)
		p.Store(flag, p.number(p.random.IntN(2)))
		p.Jump(merge)
	}
	inner := flowExits{exits.ofLoop, exits.ofLoop}
	for range early { // as in an inlined function that returns the flag
		cond = p.condition()
		rest, arm := p.open(ir.Selection), p.NewBlock()
		p.Branch(cond, arm, rest)
		finish(arm, inner)
		p.At = rest
	}
	if early > 0 {
		last := p.NewBlock()
		p.Jump(last)
		finish(last, inner)
	} else {
		yes, no := p.NewBlock(), p.NewBlock()
		p.Branch(cond, yes, no)
		finish(yes, exits)
		finish(no, exits)
	}
	if p.At = merge; p.random.IntN(2) == 0 {
		p.switchOn(p.Load(flag), depth, exits)
	} else {
		p.ifElse(p.Emit(ir.OpIEq, ir.Bool, p.Load(flag), p.number(1)), depth, exits)
	}
}

func (p *flowProgram) switchOn(selector ir.Value, depth int, exits flowExits) {
	merge, otherwise := p.open(ir.Selection), p.NewBlock()
	var cases []ir.Case
	for i := range p.random.IntN(4) {
		cases = append(cases, ir.Case{Value: uint64(i), Target: p.NewBlock()})
	}
	p.Switch(selector, otherwise, cases)
	for i, c := range cases {
		next := merge
		if i+1 < len(cases) && p.random.IntN(4) == 0 {
			next = cases[i+1].Target
		}
		p.arm(c.Target, next, depth, p.inside(exits, merge))
	}
	p.arm(otherwise, merge, depth, p.inside(exits, merge))
	p.At = merge
}

// loop goes round at most three times, with its test at the top, at the bottom, or always failing.
func (p *flowProgram) loop(depth int, exits flowExits) {
	counter, form := p.newLocal(), p.random.IntN(4)
	p.Store(counter, p.number(0))
	merge := p.open(ir.Loop)
	header, body, next := p.At, p.NewBlock(), p.NewBlock()
	p.Block(header).Continue = next
	p.Store(counter, p.Emit(ir.OpIAdd, ir.U32, p.Load(counter), p.number(1)))
	more := p.Emit(ir.OpULt, ir.Bool, p.Load(counter), p.number(3))
	if form < 2 {
		p.Branch(more, body, merge)
	} else {
		p.Jump(body)
	}
	inner := flowExits{append(slices.Clip(exits.all), merge, next), []ir.Block{merge, next}}
	if p.simple {
		inner.all = inner.ofLoop
	}
	p.arm(body, next, depth, inner)
	switch p.At = next; form {
	case 0:
		p.Jump(header)
	case 1:
		p.Branch(p.Emit(ir.OpIEq, ir.Bool, p.Load(p.local()), p.number(1)), header, merge)
	case 2:
		p.Branch(more, header, merge)
	default:
		p.Branch(p.Splat(ir.Bool, 0), header, merge)
	}
	p.At = merge
}

func (p *flowProgram) finish(tb testing.TB) *ir.Module {
	for _, local := range p.locals {
		p.trace(p.Load(local))
	}
	p.Return()
	p.Prune()
	if err := ir.Verify(p.Module); err != nil {
		tb.Fatal(err)
	}
	return p.Module
}

func flowTraces(t *testing.T, m *ir.Module) (traces []byte) {
	program, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 16 {
		data := make([]byte, 4*(flowInputs+1))
		for i := range flowInputs {
			data[4*i] = byte(random.IntN(3))
		}
		if err := program.Run(t.Context(), &launch.Dispatch{Groups: [3]uint32{1, 1, 1}, Buffers: []launch.Buffer{{Data: data}}, Threads: 1}); err != nil {
			t.Fatal(err)
		}
		traces = append(traces, data...)
	}
	return traces
}

func checkRandomFlow(t *testing.T, seed uint64, target opt.Target) {
	p := newFlowProgram(t, seed)
	p.simple = target == opt.TargetSPIRV
	body := p.NewBlock()
	p.Jump(body)
	p.At = body
	for range 2 {
		p.statement(3, flowExits{})
	}
	m := p.finish(t)
	want, last := flowTraces(t, m), m.Clone()
	steps := []opt.Step{{Pass: opt.Promote}}
	for range 2 {
		passes := []*opt.Pass{opt.Simplify, opt.Flow, opt.DeadCode, opt.Number, opt.Propagate, opt.Simplify, opt.Flow, opt.Selects}
		if seed%2 == 0 {
			p.random.Shuffle(len(passes), func(i, j int) { passes[i], passes[j] = passes[j], passes[i] })
		}
		for _, pass := range passes {
			steps = append(steps, opt.Step{Pass: pass})
		}
	}
	check := func(pass string, m *ir.Module) error {
		if err := ir.Verify(m); err != nil {
			return err
		}
		if !bytes.Equal(flowTraces(t, m), want) {
			return errors.New("the results differ")
		}
		if p.simple && pass != opt.Promote.Name && !hasOnlySimpleExits(m) {
			return errors.New("it made an exit that SPIR-V cannot say")
		}
		last = m.Clone()
		return nil
	}
	if err := opt.Run(m, steps, opt.Options{Target: target, AfterPass: check}); err != nil {
		t.Fatalf("seed %d: %v\nbefore:\n%s\nafter:\n%s", seed, err, irtext.Print(last), irtext.Print(m))
	}
	if p.simple && seed%32 == 0 {
		code, err := spirv.Write(m)
		if err != nil {
			t.Fatal(err)
		}
		spirvtest.Validate(t, code)
	}
}

// hasOnlySimpleExits reports whether each exit is to the innermost selection, switch or loop.
func hasOnlySimpleExits(m *ir.Module) bool {
	f := m.Func(m.EntryPoints[0].Func)
	s := f.Structure(cfg.Dominators(f))
	for b, info := range f.Blocks() {
		for _, to := range info.Succs {
			owner, around := cmp.Or(s.ContinueOf(to), s.MergeOf(to)), s.Enclosing(b)
			if owner == 0 || owner == around || owner == s.Loop(b) || s.Contains(to, b) {
				continue
			}
			for f.Block(around).Construct == ir.Selection && f.Op(f.Block(around).Term) == ir.OpBranch && s.Parent(around) != 0 {
				around = s.Parent(around)
			}
			if owner != around || f.Op(f.Block(owner).Term) == ir.OpBranch {
				return false
			}
		}
	}
	return true
}

func TestRandomControlFlow(t *testing.T) {
	for name, target := range map[string]opt.Target{"cpu": opt.TargetCPU, "spirv": opt.TargetSPIRV} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(150) {
				checkRandomFlow(t, seed, target)
			}
		})
	}
}

// flowShapes each write n times something that makes a careless pass quadratic, and that leaves little.
var flowShapes = map[string]func(p *flowProgram, x ir.Value, n int){
	"chain": func(p *flowProgram, x ir.Value, n int) {
		for range n {
			x = p.Emit(ir.OpIAdd, ir.U32, x, p.number(1))
			next := p.NewBlock()
			p.Jump(next)
			p.At = next
		}
		p.trace(x)
	},
	"nested ifs": func(p *flowProgram, x ir.Value, n int) {
		var merges []ir.Block
		for i := range n / 3 {
			merge, arm := p.open(ir.Selection), p.NewBlock()
			p.Branch(p.Emit(ir.OpINe, ir.Bool, x, p.number(i)), arm, merge)
			p.At, merges = arm, append(merges, merge)
		}
		for _, merge := range slices.Backward(merges) {
			p.Jump(merge)
			p.At = merge
		}
	},
	"nested regions": func(p *flowProgram, x ir.Value, n int) {
		var merges []ir.Block
		for range n / 2 {
			merges = append(merges, p.open(ir.Selection))
		}
		for _, merge := range slices.Backward(merges) {
			p.Jump(merge)
			p.At, x = merge, p.Emit(ir.OpXor, ir.U32, x, x)
		}
	},
	"exits": func(p *flowProgram, x ir.Value, n int) {
		done := p.open(ir.Selection)
		var results []ir.Value
		for i := range n / 3 {
			merge, arm := p.open(ir.Selection), p.NewBlock()
			p.Branch(p.Emit(ir.OpIEq, ir.Bool, x, p.number(i)), arm, merge)
			p.At, results = arm, append(results, x)
			p.Jump(done)
			p.At = merge
		}
		p.Jump(done)
		p.At = done
		p.trace(p.Emit(ir.OpPhi, ir.U32, append(results, x)...))
	},
	"constant ifs": func(p *flowProgram, x ir.Value, n int) {
		v := p.number(1)
		for range n / 3 {
			merge, arm := p.open(ir.Selection), p.NewBlock()
			p.Branch(p.Emit(ir.OpIEq, ir.Bool, v, p.number(0)), arm, merge)
			p.At = arm
			p.trace(x)
			p.Jump(merge)
			p.At = merge
			v = p.Emit(ir.OpPhi, ir.U32, v, x)
		}
		p.trace(v)
	},
}

func flowShape(tb testing.TB, name string, blocks int) *ir.Module {
	p := newFlowProgram(tb, 0)
	flowShapes[name](p, p.Load(p.element(0)), blocks)
	return p.finish(tb)
}

func shrinkFlowShape(tb testing.TB, m *ir.Module) {
	var steps []opt.Step
	for _, pass := range []*opt.Pass{opt.Number, opt.Propagate, opt.Flow, opt.Selects, opt.Simplify, opt.DeadCode, opt.Flow} {
		steps = append(steps, opt.Step{Pass: pass})
	}
	if err := opt.Run(m, steps, opt.Options{}); err != nil {
		tb.Fatal(err)
	}
}

func TestLargeControlFlow(t *testing.T) {
	for name := range flowShapes {
		t.Run(name, func(t *testing.T) {
			m := flowShape(t, name, 100_000)
			shrinkFlowShape(t, m)
			if err := ir.Verify(m); err != nil {
				t.Fatal(err)
			}
			if entry := m.Func(m.EntryPoints[0].Func).Block(ir.Entry); len(entry.Succs) > 0 || len(entry.Insts) > 40 {
				t.Errorf("the entry block has %d instructions and %d successors", len(entry.Insts), len(entry.Succs))
			}
		})
	}
}

func BenchmarkLargeControlFlow(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(flowShapes)) {
		for _, blocks := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", blocks), func(b *testing.B) {
				m := flowShape(b, name, blocks)
				for b.Loop() {
					shrinkFlowShape(b, m.Clone())
				}
			})
		}
	}
}
