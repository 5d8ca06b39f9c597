package spirv_test

// Random structured functions that use all the freedom of the IR's control flow.

import (
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

// randomModule passes each invocation's word of a buffer through random functions.
func randomModule(t *testing.T, seed uint64, funcs int) *ir.Module {
	m := parse(t, `capability Shader
capability GroupNonUniformArithmetic
buffer @data: u32
global @id: ptr<Input, u32> [BuiltIn LocalInvocationIndex]
entry @main(@id) [LocalSize 8 1 1]
func @main() {
  %i = load @id
  %p = access @data, 0, %i
  %x = load %p
  return
}`)
	b := ir.Builder{Func: m.Func(m.EntryPoints[0].Func), At: ir.Entry}
	pointer, x := b.Block(ir.Entry).Insts[1], b.Block(ir.Entry).Insts[2]
	random := rand.New(rand.NewPCG(seed, 0))
	for range funcs {
		x = b.Emit(ir.OpIAdd, ir.U32, b.Emit(ir.OpIMul, ir.U32, x, b.Splat(ir.U32, 0x9e3779b1)),
			b.EmitImm(ir.OpCall, ir.U32, ir.Imm(randomFunc(m, random).ID), x))
	}
	b.Store(pointer, x)
	return m
}

// generator writes statements. Its block is 0 where nothing can reach.
type generator struct {
	ir.Builder
	*rand.Rand
	ssa   *ssa.Builder[ir.Value]
	host  *ir.Host
	exits []ir.Block
}

const variables = 3

func randomFunc(m *ir.Module, random *rand.Rand) *ir.Func {
	f := m.NewFunc("", ir.U32)
	g := generator{Builder: ir.Builder{Func: f, At: ir.Entry}, Rand: random, host: &ir.Host{Func: f}}
	g.ssa = ssa.NewBuilder(g.host)
	g.ssa.Seal(ir.Entry)
	param := f.AddParam(ir.U32)
	for range variables {
		g.ssa.Write(g.host.NewVar(ir.U32), ir.Entry, param)
	}
	if g.statements(2 + g.IntN(4)); g.At != 0 {
		g.finish()
	}
	g.ssa.Finish()
	for b, info := range f.Blocks() {
		if info.Term == 0 {
			g.At = b
			g.Unreachable()
		}
	}
	f.Prune()
	f.Sweep()
	return f
}

func (g *generator) number(n uint64) ir.Value { return g.Splat(ir.U32, n) }

func (g *generator) variable() ir.Value { return g.ssa.Read(ssa.Var(g.IntN(variables)), g.At) }

func (g *generator) bits(mask uint64) ir.Value {
	return g.Emit(ir.OpAnd, ir.U32, g.Emit(ir.OpLShr, ir.U32, g.variable(), g.number(g.Uint64N(28))), g.number(mask))
}

func (g *generator) condition() ir.Value { return g.Emit(ir.OpIEq, ir.Bool, g.bits(1), g.number(0)) }

func (g *generator) finish() {
	sum := g.number(g.Uint64())
	for x := range ssa.Var(variables) {
		sum = g.Emit(ir.OpIAdd, ir.U32, sum, g.ssa.Read(x, g.At))
	}
	g.Return(sum)
	g.At = 0
}

// enter goes on in a block whose predecessors are all known.
func (g *generator) enter(b ir.Block) {
	if g.At = 0; len(g.Preds(b)) > 0 {
		g.At = b
		g.ssa.Seal(b)
	}
}

func (g *generator) leave(to ir.Block) {
	if g.At != 0 {
		g.Jump(to)
		g.At = 0
	}
}

func (g *generator) statements(depth int) {
	for n := g.IntN(4); n > 0 && g.At != 0; n-- {
		switch choice := g.IntN(16); {
		case choice < 2 || depth == 0 && choice < 10:
			g.assign()
		case choice < 6:
			g.choose(depth - 1)
		case choice < 8:
			g.region(depth - 1)
		case choice < 9:
			g.cases(depth - 1)
		case choice < 10:
			g.loop(depth - 1)
		case len(g.exits) == 0:
			g.region(depth)
		case choice < 11:
			g.Branch(g.condition(), g.exit(), g.exit())
			g.At = 0
		case choice < 13:
			g.leave(g.exit())
		case choice < 15:
			next := g.NewBlock()
			g.Branch(g.condition(), g.exit(), next)
			g.enter(next)
		case g.IntN(4) == 0:
			g.finish()
		}
	}
}

func (g *generator) exit() ir.Block { return g.exits[g.IntN(len(g.exits))] }

func (g *generator) assign() {
	x := g.Emit(ir.OpIMul, ir.U32, g.variable(), g.number(g.Uint64()|1))
	together := g.Module.AddForeign(ir.Foreign{Opcode: spv.OpGroupNonUniformIAdd, Effects: ir.Convergent,
		Operands: []ir.Operand{{Kind: ir.OperandArg}, ir.Literal(uint32(spv.GroupOperationReduce)), {Kind: ir.OperandArg}}})
	sum := g.EmitImm(ir.OpForeign, ir.U32, together, g.number(uint64(spv.ScopeSubgroup)), g.variable())
	g.ssa.Write(ssa.Var(g.IntN(variables)), g.At, g.Emit(ir.OpXor, ir.U32, x, sum))
}

// arm fills a block, from which statements may leave for the exits too.
func (g *generator) arm(b ir.Block, depth int, exits ...ir.Block) {
	g.exits = append(g.exits, exits...)
	g.enter(b)
	g.statements(depth)
	g.exits = g.exits[:len(g.exits)-len(exits)]
}

func (g *generator) selection() (merge ir.Block) {
	merge = g.NewBlock()
	g.Block(g.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	return merge
}

func (g *generator) choose(depth int) {
	merge, yes := g.selection(), g.NewBlock()
	arms := []ir.Block{yes, merge}
	if choice := g.IntN(4); choice == 0 && len(g.exits) > 0 {
		arms[1] = g.exit()
	}
	filled := arms[:1]
	if g.IntN(3) == 0 {
		arms[1], filled = g.NewBlock(), arms
	}
	g.Branch(g.condition(), arms[0], arms[1])
	for _, b := range filled {
		g.arm(b, depth, []ir.Block{merge}[:g.IntN(2)]...)
		g.leave(merge)
	}
	g.enter(merge)
}

func (g *generator) region(depth int) {
	merge, body := g.selection(), g.NewBlock()
	g.Jump(body)
	g.arm(body, depth, merge)
	g.leave(merge)
	g.enter(merge)
}

func (g *generator) cases(depth int) {
	merge, first, second := g.selection(), g.NewBlock(), g.NewBlock()
	otherwise := merge
	if len(g.exits) > 0 && g.IntN(2) == 0 {
		otherwise = g.exit()
	}
	g.Switch(g.bits(3), otherwise, []ir.Case{{Value: 0, Target: first}, {Value: 1, Target: second}, {Value: 2, Target: second}})
	g.arm(first, depth, merge)
	g.leave([]ir.Block{merge, second}[g.IntN(2)])
	g.arm(second, depth, merge)
	g.leave(merge)
	g.enter(merge)
}

func (g *generator) loop(depth int) {
	header, body, next, merge := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: merge, Continue: next}
	counter := g.host.NewVar(ir.U32)
	g.ssa.Write(counter, g.At, g.number(0))
	g.Jump(header)
	g.At = header
	count := g.Emit(ir.OpIAdd, ir.U32, g.ssa.Read(counter, header), g.number(1))
	g.ssa.Write(counter, header, count)
	more, end, testsFirst := g.Emit(ir.OpULt, ir.Bool, count, g.number(4)), merge, g.IntN(2) == 0
	if len(g.exits) > 0 && g.IntN(4) == 0 {
		end = g.exit()
	}
	if testsFirst {
		g.Branch(more, body, end)
	} else {
		g.Jump(body)
	}
	g.arm(body, depth, merge, next)
	g.leave(next)
	if g.arm(next, depth/2, merge); !testsFirst && g.At != 0 {
		g.Branch(more, header, end)
	} else {
		g.leave(header)
	}
	g.ssa.Seal(header)
	g.enter(merge)
}
