package structurize

// After a detour, the graph has paths that no run takes, and on those a value may
// be used without having been defined. Such a value becomes a variable that is
// undefined there. What SPIR-V allows in no phi is computed again instead.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

// use is an argument that is needed in a block which its definition does not dominate.
type use struct {
	user  ir.Value
	index int
	block ir.Block
}

func (g *graph) repair() {
	if !g.detoured {
		return
	}
	host := &ir.Host{Func: g.Func, Undef: true}
	host.RemoveRedundantPhis()
	g.Sweep()
	if uses := g.strandedUses(); len(uses) > 0 {
		g.addPhis(host, uses)
	}
	g.Sweep()
}

func (g *graph) isAvailable(v ir.Value, b ir.Block) bool {
	return g.BlockOf(v) == 0 || g.dom.Dominates(g.BlockOf(v), b)
}

// strandedUses lists the uses that need a phi, after recomputing what can have none.
func (g *graph) strandedUses() (uses []use) {
	var check func(u use, before *[]ir.Value)
	check = func(u use, before *[]ir.Value) {
		switch arg := g.Arg(u.user, u.index); {
		case g.isAvailable(arg, u.block):
		case g.mustRecompute(arg):
			again := g.New(g.Inst(arg), g.Args(arg)...)
			for i := range g.Args(again) {
				check(use{again, i, u.block}, before)
			}
			g.SetBlockOf(again, u.block)
			g.SetArg(u.user, u.index, again)
			*before = append(*before, again)
		default:
			uses = append(uses, u)
		}
	}
	for _, b := range g.order {
		info := g.Block(b)
		insts := make([]ir.Value, 0, len(info.Insts)+1)
		for _, v := range append(info.Insts, info.Term) {
			if g.isStrandedDebugValue(v, b) {
				g.Remove(v)
			}
			for i := range g.Args(v) {
				check(use{v, i, b}, &insts)
			}
			insts = append(insts, v)
		}
		info.Insts = insts[:len(insts)-1]
	}
	for _, b := range g.order {
		for _, phi := range g.Block(b).Phis {
			for i, p := range g.Preds(b) {
				check(use{phi, i, p}, &g.Block(p).Insts)
			}
		}
	}
	return uses
}

// isStrandedDebugValue finds debug information that could be kept only by adding code.
func (g *graph) isStrandedDebugValue(v ir.Value, b ir.Block) bool {
	return g.Op(v) == ir.OpForeign && g.Module.Foreign(g.Imm(v)).Set == spv.DebugSet &&
		slices.ContainsFunc(g.Args(v), func(arg ir.Value) bool { return !g.isAvailable(arg, b) })
}

// mustRecompute reports whether v is a pointer or a handle that comes out the same at any later time.
func (g *graph) mustRecompute(v ir.Value) bool {
	m := g.Module
	if kind := m.Kind(g.Type(v)); kind != ir.KindPointer && kind != ir.KindForeign {
		return false
	}
	if g.Op(v) == ir.OpLoad {
		return m.Type(g.Type(g.Arg(v, 0))).Storage == spv.StorageClassUniformConstant
	}
	return g.Op(v) != ir.OpPhi && g.Effects(v) == 0
}

func (g *graph) addPhis(host *ir.Host, uses []use) {
	type variable struct {
		value ir.Value
		top   ir.Block // dominates the definition and the uses
	}
	var variables []variable
	numbers := make([]ssa.Var, g.NumValues()) // one more than that of each value
	for _, u := range uses {
		v := g.Arg(u.user, u.index)
		if numbers[v] == 0 {
			numbers[v], variables = host.NewVarLike(g.Inst(v))+1, append(variables, variable{v, g.BlockOf(v)})
		}
		x := &variables[numbers[v]-1]
		x.top = g.dom.Common(x.top, u.block)
	}
	builder := ssa.NewBuilder(host)
	for i, x := range variables {
		builder.Write(ssa.Var(i), x.top, host.Undefined(ssa.Var(i))) // so that no loop around it carries the value
		builder.Write(ssa.Var(i), g.BlockOf(x.value), x.value)
	}
	builder.SealAll()
	for _, u := range uses {
		g.SetArg(u.user, u.index, builder.Read(numbers[g.Arg(u.user, u.index)]-1, u.block))
	}
	builder.Finish()
}
