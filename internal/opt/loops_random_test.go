package opt_test

// Random structured programs, for the loop passes, ranges and lanes. A program
// takes its inputs as parameters, and shows its results as a trace of flat stores.

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

type nestMaker struct {
	ir.Builder
	random  *rand.Rand
	host    *ir.Host
	ssa     *ssa.Builder[ir.Value]
	types   []ir.Type // an integer, a float, and perhaps vectors of both
	vars    []ssa.Var
	outside []ir.Block // where a break or a continue may go
}

func anyOf[T any](random *rand.Rand, list ...T) T { return list[random.IntN(len(list))] }

func randomNest(seed uint64, vectors bool) *ir.Func {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(seed, 7))
	m.Capabilities = []spv.Capability{spv.CapabilityShader, spv.CapabilityInt8, spv.CapabilityInt16, spv.CapabilityInt64, spv.CapabilityFloat16}
	f := m.NewFunc("nest", ir.Void)
	g := &nestMaker{Builder: ir.Builder{Func: f, At: ir.Entry}, random: random, host: &ir.Host{Func: f}}
	g.ssa = ssa.NewBuilder(g.host)
	g.types = []ir.Type{anyOf(random, ir.U32, ir.U32, ir.I32, ir.U8, ir.I64), anyOf(random, ir.F32, ir.F32, ir.F16, ir.F64)}
	for n := 2; vectors && n <= 4; n++ {
		g.types = append(g.types, m.Vector(g.types[0], n), m.Vector(g.types[1], n))
	}
	g.ssa.Seal(ir.Entry)
	for _, t := range slices.Concat(g.types, g.types[:2]) {
		g.vars = append(g.vars, g.host.NewVar(t))
		g.ssa.Write(g.vars[len(g.vars)-1], ir.Entry, f.AddParam(t))
	}
	g.statements(3, 5)
	g.show()
	g.Return()
	g.ssa.Finish()
	f.Sweep()
	return f
}

func (g *nestMaker) enter(b ir.Block) {
	g.At = b
	g.ssa.Seal(b)
}

func (g *nestMaker) show() {
	t := anyOf(g.random, g.types[:2]...)
	v := g.expression(t, 2)
	switch {
	case t.IsFloat() && t != ir.F32:
		v = g.Emit(ir.OpFConvert, ir.F32, v)
	case t.IsInt() && t.Bits() != 32:
		v = g.Emit(ir.OpUConvert, ir.U32, v)
	}
	g.EmitImm(ir.OpStoreAt, ir.Void, g.Module.AddAddress(ir.Address{Scale: 4}), g.Splat(ir.U32, 0), g.Splat(ir.Bool, 1), v)
}

func (g *nestMaker) statements(depth, most int) {
	for range 1 + g.random.IntN(most) {
		switch kind := g.random.IntN(10); {
		case kind < 3 && depth > 0:
			g.loop(depth - 1)
		case kind < 5 && depth > 0:
			g.choice(depth - 1)
		case kind < 6 && len(g.outside) > 0:
			next := g.NewBlock()
			g.Branch(g.condition(1), anyOf(g.random, g.outside...), next)
			g.enter(next)
		case kind < 7:
			g.show()
		default:
			x := anyOf(g.random, g.vars...)
			g.ssa.Write(x, g.At, g.expression(g.host.VarType(x), 3))
		}
	}
}

func (g *nestMaker) choice(depth int) {
	yes, no, merge := g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Block(g.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	if g.random.IntN(5) == 0 {
		g.Switch(g.expression(g.types[0], 1), yes, []ir.Case{{Value: 1, Target: no}, {Value: 2, Target: merge}})
	} else {
		g.Branch(g.condition(2), yes, no)
	}
	g.enter(yes)
	g.statements(depth, 2)
	switch way := g.random.IntN(8); {
	case way == 0:
		g.Return()
	case way < 3 && len(g.outside) > 0:
		g.Jump(anyOf(g.random, g.outside...))
	default:
		g.Jump(merge)
	}
	g.enter(no)
	g.statements(depth, 1)
	g.Jump(merge)
	g.enter(merge)
}

// loop tests its counter in its header, below that, or at its latch; or it has no back edge.
func (g *nestMaker) loop(depth int) {
	t, form := g.types[0], g.random.IntN(7)/2
	counter, header, continues, merge := g.host.NewVar(t), g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.ssa.Write(counter, g.At, g.often(t))
	if g.random.IntN(4) == 0 { // two ways in, and a header that is a merge too
		arm := g.NewBlock()
		g.Block(g.At).Header = ir.Header{Construct: ir.Selection, Merge: header}
		g.Branch(g.condition(0), arm, header)
		g.enter(arm)
		g.ssa.Write(g.vars[0], arm, g.expression(t, 1))
	}
	g.Jump(header)
	g.At = header
	g.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: merge, Continue: continues, Control: []uint32{uint32(g.random.IntN(2))}}
	rises := g.random.IntN(3) > 0
	test := func(stay ir.Block) {
		a, b := g.ssa.Read(counter, g.At), g.often(t)
		if !rises {
			a, b = b, a
		}
		cond := g.Emit(anyOf(g.random, ir.OpULt, ir.OpSLt, ir.OpSLt, ir.OpULe, ir.OpSLe, ir.OpINe), ir.Bool, a, b)
		if g.random.IntN(6) == 0 {
			cond = g.Emit(ir.OpAnd, ir.Bool, cond, g.condition(0))
		}
		if g.random.IntN(3) == 0 {
			g.Branch(g.Emit(ir.OpNot, ir.Bool, cond), merge, stay)
		} else {
			g.Branch(cond, stay, merge)
		}
	}
	for place := range 2 {
		next := g.NewBlock()
		if place == form {
			test(next)
		} else {
			g.Jump(next)
		}
		g.enter(next)
	}
	g.outside = append(g.outside, merge, continues)
	g.ssa.Write(g.vars[anyOf(g.random, 0, len(g.vars)-2)], g.At, g.ssa.Read(counter, g.At))
	g.statements(depth, 3)
	g.outside = g.outside[:len(g.outside)-2]
	g.Jump(continues)
	g.enter(continues)
	op := anyOf(g.random, ir.OpISub, ir.OpISub, ir.OpLShr)
	if rises {
		op = anyOf(g.random, ir.OpIAdd, ir.OpIAdd, ir.OpIAdd, ir.OpShl)
	}
	g.ssa.Write(counter, g.At, g.Emit(op, t, g.ssa.Read(counter, g.At), g.Splat(t, anyOf[uint64](g.random, 1, 1, 1, 2, 3))))
	switch form {
	case 2:
		test(header)
	case 3:
		g.Jump(merge)
	default:
		g.Jump(header)
	}
	g.ssa.Seal(header)
	g.enter(merge)
}

// often returns an integer that is most often a small constant.
func (g *nestMaker) often(t ir.Type) ir.Value {
	if g.random.IntN(4) == 0 {
		return g.expression(t, 1)
	}
	return g.Splat(t, uint64(g.random.IntN(7)-1))
}

func (g *nestMaker) condition(depth int) ir.Value {
	if depth > 0 && g.random.IntN(3) == 0 {
		return g.Emit(anyOf(g.random, ir.OpAnd, ir.OpOr, ir.OpXor), ir.Bool, g.condition(depth-1), g.condition(depth-1))
	}
	t, op := g.types[0], ir.OpIEq+ir.Op(g.random.IntN(6))
	if g.random.IntN(3) == 0 {
		t, op = g.types[1], ir.OpFEq+ir.Op(g.random.IntN(8))
	}
	return g.Emit(op, ir.Bool, g.expression(t, g.random.IntN(2)), g.expression(t, g.random.IntN(2)))
}

func (g *nestMaker) expression(t ir.Type, depth int) ir.Value {
	m := g.Module
	scalar := m.ScalarOf(t)
	switch kind := g.random.IntN(12); {
	case depth == 0 && kind < 3:
		return g.Splat(t, irtest.RandomBits(g.random, scalar))
	case depth == 0 && kind < 5 && scalar.IsFloat():
		return g.Splat(t, scalar.FloatBits(float64(g.random.IntN(9)-2)))
	case depth == 0 && kind < 5:
		return g.Splat(t, anyOf[uint64](g.random, 1, 2, 3, 7, 8, 15, 100))
	case depth == 0:
		for {
			if x := anyOf(g.random, g.vars...); g.host.VarType(x) == t {
				return g.ssa.Read(x, g.At)
			}
		}
	case kind < 5 && len(g.types) > 2:
		return g.swizzle(t, depth-1)
	case kind == 5:
		return g.Emit(ir.OpSelect, t, g.condition(0), g.expression(t, depth-1), g.expression(t, depth-1))
	case kind < 8 && scalar.IsFloat():
		return g.Emit(anyOf(g.random, ir.OpUToF, ir.OpSToF), t, g.expression(m.Vector(g.types[0], m.Lanes(t)), depth))
	case kind == 6:
		return g.Emit(anyOf(g.random, ir.OpFToU, ir.OpFToS), t, g.expression(m.Vector(g.types[1], m.Lanes(t)), depth-1))
	case kind == 7 && scalar.Bits() != 16:
		narrow := g.Emit(anyOf(g.random, ir.OpUConvert, ir.OpSConvert), m.Vector(ir.U16, m.Lanes(t)), g.expression(t, depth-1))
		return g.Emit(anyOf(g.random, ir.OpUConvert, ir.OpSConvert), t, narrow)
	}
	return g.operation(t, depth-1)
}

// operation draws from all ops of the table that take and give one type.
func (g *nestMaker) operation(t ir.Type, depth int) ir.Value {
	first, last := ir.OpIAdd, ir.OpBitFieldSExtract
	op := anyOf(g.random, ir.OpIAdd, ir.OpISub, ir.OpIMul, ir.OpAnd, ir.OpAnd, ir.OpLShr)
	if g.Module.ScalarOf(t).IsFloat() {
		first, last = ir.OpFAdd, ir.OpSmoothStep
		op = anyOf(g.random, ir.OpFAdd, ir.OpFSub, ir.OpFMul)
	}
	if g.random.IntN(2) == 0 {
		op = first + ir.Op(g.random.IntN(int(last-first)+1))
	}
	var args []ir.Value
	for _, pattern := range op.Info().Signature[1:] {
		switch {
		case pattern == ir.OneInt:
			args = append(args, g.often(g.types[0]))
		case len(args) > 0 && g.random.IntN(8) == 0:
			args = append(args, args[0])
		default:
			args = append(args, g.expression(t, g.random.IntN(depth+1)))
		}
	}
	if g.random.IntN(4) == 0 { // something for numbering to find
		g.ssa.Write(g.vars[slices.Index(g.types, t)], g.At, g.Emit(op, t, args...))
	}
	return g.Emit(op, t, args...)
}

func (g *nestMaker) swizzle(t ir.Type, depth int) ir.Value {
	m := g.Module
	scalar, n := m.ScalarOf(t), m.Lanes(t)
	vector := func() ir.Value { return g.expression(m.Vector(scalar, 2+g.random.IntN(3)), depth) }
	switch kind := g.random.IntN(3); {
	case n == 1:
		v := vector()
		return g.Extract(v, uint32(g.random.IntN(m.Lanes(g.Type(v)))))
	case kind == 0:
		return g.EmitImm(ir.OpInsert, t, m.AddPath(uint32(g.random.IntN(n))), g.expression(t, depth), g.expression(scalar, depth))
	case kind == 1:
		var parts []ir.Value
		for left := n; left > 0; {
			width := 1 + g.random.IntN(min(left, n-1))
			parts, left = append(parts, g.expression(m.Vector(scalar, width), depth)), left-width
		}
		return g.Emit(ir.OpConstruct, t, parts...)
	}
	a, path := vector(), make([]uint32, n)
	b := anyOf(g.random, a, vector())
	for i := range path {
		path[i] = uint32(g.random.IntN(m.Lanes(g.Type(a)) + m.Lanes(g.Type(b))))
	}
	return g.EmitImm(ir.OpShuffle, t, m.AddPath(path...), a, b)
}

// runNest runs a program for at most the given number of blocks, and shows each value to see.
func runNest(f *ir.Func, seed uint64, blocks int, see func(ir.Value, []ir.Leaf)) (trace []uint64, ended bool) {
	m, random := f.Module, rand.New(rand.NewPCG(seed, 9))
	values, ev := make([][]ir.Leaf, f.NumValues()), ir.Evaluator{Module: m, Machine: ir.Direct{}}
	for _, p := range f.Params {
		for _, t := range m.AppendLeafTypes(nil, f.Type(p)) {
			values[p] = append(values[p], ir.Leaf{Type: t, Word: irtest.RandomBits(random, t)})
		}
	}
	get := func(v ir.Value) []ir.Leaf {
		if values[v] == nil {
			values[v] = m.AppendLeaves(nil, f.ConstOf(v))
		}
		return values[v]
	}
	for from, b := ir.Block(0), ir.Entry; blocks > 0; blocks-- {
		info := f.Block(b)
		var args []ir.Argument
		for _, phi := range info.Phis {
			args = append(args, ir.Argument{Leaves: slices.Clone(get(f.Arg(phi, slices.Index(info.Preds, from))))})
		}
		for i, phi := range info.Phis {
			values[phi] = args[i].Leaves
			see(phi, values[phi])
		}
		for _, v := range info.Insts {
			args = args[:0]
			for _, a := range f.Args(v) {
				args = append(args, ir.Argument{Type: f.Type(a), Leaves: get(a)})
			}
			if f.Op(v) != ir.OpStoreAt {
				values[v] = ev.Run(values[v][:0], f.Inst(v), args)
				see(v, values[v])
			} else if leaf := args[2].Leaves[0]; leaf.Type == ir.F32 && leaf.Word&0x7fffffff > 0x7f800000 {
				trace = append(trace, 1<<32) // all NaNs are alike
			} else {
				trace = append(trace, leaf.Word)
			}
		}
		if len(info.Succs) == 0 {
			return trace, true
		}
		from, b = b, info.Succs[0]
		if f.Op(info.Term) == ir.OpBranch {
			b = info.Succs[1-get(f.Arg(info.Term, 0))[0].Word]
		}
		for _, c := range info.Cases {
			if c.Value == get(f.Arg(info.Term, 0))[0].Word {
				b = c.Target
			}
		}
	}
	return trace, false
}

const nestSeeds = 400

func TestRangesHoldOnRandomPrograms(t *testing.T) {
	bounded := 0
	for seed := range uint64(nestSeeds) {
		f := randomNest(seed, seed%4 == 0)
		known := analysis.Ranges(f, cfg.Dominators(f), analysis.RangeOptions{Inexact: seed%3 == 0})
		for input := range uint64(8) {
			runNest(f, input, 150, func(v ir.Value, leaves []ir.Leaf) {
				for _, x := range leaves {
					if x.Type.IsFloat() && !known.Float(v).Contains(x.Type.Float(x.Word)) || !x.Type.IsFloat() && !known.Int(v).Contains(x.Type, x.Word) {
						t.Fatalf("seed %d: %s of %s gives %#x, outside %+v %+v", seed, f.Op(v), f.Module.TypeName(x.Type), x.Word, known.Int(v), known.Float(v))
					}
					if x.Type.IsInt() && known.Int(v).UMax < x.Type.Mask() {
						bounded++
					}
				}
			})
		}
	}
	if bounded < nestSeeds {
		t.Errorf("only %d values had a bound", bounded)
	}
}

func countNest(f *ir.Func) (n int) {
	for _, info := range f.Blocks() {
		n += len(info.Phis) + len(info.Insts)
	}
	return n
}

func TestLoopPassesKeepRandomPrograms(t *testing.T) {
	for _, pass := range []*opt.Pass{opt.Unroll, opt.Hoist, opt.DeadLoops, opt.Ranges, opt.Lanes} {
		t.Run(pass.Name, func(t *testing.T) {
			changed := 0
			for seed := range uint64(nestSeeds) {
				options := opt.Options{Target: opt.Target(seed % 2), Fuse: true, AfterPass: func(_ string, m *ir.Module) error {
					changed++
					return ir.Verify(m)
				}}
				checkNest(t, seed, pass, options)
			}
			if changed < nestSeeds/10 {
				t.Errorf("only %d programs changed", changed)
			}
		})
	}
}

func checkNest(t *testing.T, seed uint64, pass *opt.Pass, options opt.Options) {
	t.Helper()
	before := randomNest(seed, pass == opt.Lanes || seed%8 < 2)
	if err := ir.Verify(before.Module); err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	var first []opt.Step
	if seed%3 == 0 { // other shapes of flow than the generator's
		first = []opt.Step{{Pass: opt.DeadCode}, {Pass: opt.Flow}}
	}
	if err := opt.Run(before.Module, first, opt.Options{Target: options.Target}); err != nil {
		t.Fatal(err)
	}
	after := before.Module.Clone().Func(before.ID)
	fail := func(why any) {
		t.Fatalf("seed %d: %v\n%s\n%s", seed, why, irtext.Print(before.Module), irtext.Print(after.Module))
	}
	if err := opt.Run(after.Module, []opt.Step{{Pass: pass}}, options); err != nil {
		fail(err)
	}
	if pass == opt.Lanes && options.Target == opt.TargetSPIRV && countNest(after) > countNest(before) {
		fail("it grew")
	}
	for input := range uint64(4) {
		ignore := func(ir.Value, []ir.Leaf) {}
		want, ended := runNest(before, input, 150, ignore)
		got, endedToo := runNest(after, input, 450, ignore)
		if common := min(len(got), len(want)); !slices.Equal(got[:common], want[:common]) || ended && (!endedToo || len(got) != len(want)) {
			fail("the traces differ")
		}
	}
}
