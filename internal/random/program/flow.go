package program

// Selections, switches, and the ways out of constructs.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

// scope is what a statement may do where it stands.
type scope struct {
	depth     int  // constructs that may still be opened
	nesting   int  // constructs of this function that are open
	weight    int  // how often an invocation may come here
	lockstep  bool // all invocations of the workgroup that have not ended are here
	reading   bool // between two barriers, where shared memory does not change
	alone     bool // who is active depends on timing, as under a lock
	exits     []exit
	variables []*variable
	known     []known
}

// exit is a merge block, a continue block, or with neither a return.
type exit struct {
	block    ir.Block
	nesting  int
	lockstep bool // the workgroup must go there together
	ends     bool // it is the return from the entry point
}

// open starts a construct. It returns how regular its conditions must be, and the scope to go back to.
func (g *generator) open() (r regularity, outer scope) {
	outer = g.scope
	g.depth, g.nesting, g.fuel = g.depth-1, g.nesting+1, g.fuel-1
	r = g.anyRegularity()
	if g.lockstep = g.OneIn(3-choice.If(g.may(Barriers), 1)) && g.lockstep; g.lockstep {
		r = uniform
	}
	return r, outer
}

func (g *generator) addExit(to ir.Block) {
	g.exits = append(slices.Clip(g.exits), exit{block: to, nesting: g.nesting, lockstep: g.lockstep})
}

// heads makes the current block head a selection, and returns its merge.
func (g *generator) heads() ir.Block {
	merge := g.NewBlock()
	g.Block(g.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	return merge
}

// statements adds some, whose values and variables end with them.
func (g *generator) statements(least, most int) {
	defer func(outer scope) { g.scope = outer }(g.scope)
	g.List(statementKind, least, most, g.statement)
}

// someExit returns one that the invocations here may take.
func (g *generator) someExit() (e exit, found bool) {
	return someWhere(g, g.exits, func(e exit) bool { return (g.lockstep || !e.lockstep) && (!e.ends || len(g.exits) == 1 || g.OneIn(3)) })
}

func (g *generator) leaveBy(e exit) {
	defer g.Leave(g.Enter("exit"))
	switch {
	case e.block != 0:
		g.Jump(e.block)
	case g.Result != ir.Void:
		outer := g.scope
		g.Return(g.value(g.Result, varying, 2))
		g.scope = outer
	case e.ends:
		g.showSum()
		fallthrough
	default:
		g.Return()
	}
}

// leaveEarly ends the block with an exit. With subgroups, it may show who takes it.
func (g *generator) leaveEarly(e exit) {
	if g.note(EarlyExits); g.nesting > e.nesting+1 {
		g.note(FarExits)
	}
	if g.OneIn(2) && g.may(Subgroups) && !g.alone {
		g.showActive()
	}
	g.leaveBy(e)
}

// arm fills a block, and goes on to next, or at times out.
func (g *generator) arm(b, next ir.Block, least int) {
	defer g.Leave(g.Enter("arm"))
	g.enter(b)
	g.statements(least, 2)
	if e, found := g.someExit(); g.OneIn(8) && found {
		g.leaveEarly(e)
	} else {
		g.Jump(next)
	}
}

func (g *generator) condition(r regularity) ir.Value {
	defer g.Leave(g.Enter("condition"))
	if g.OneIn(3) && r == varying { // lanes part, and differently in each round
		mixed := g.Emit(ir.OpXor, ir.U32, g.Load(g.Global(g.sum)), g.position(r))
		if v, found := someWhere(g, g.variables, func(v *variable) bool { return v.fixed && v.typ.IsInt() }); found {
			mixed = g.Emit(ir.OpIAdd, ir.U32, mixed, g.convert(g.current(v), ir.U32))
		}
		return g.Emit(ir.OpULt, ir.Bool, g.Emit(ir.OpIMul, ir.U32, mixed, g.Splat(ir.U32, 0x85ebca6b)), g.word(0x60000000))
	}
	return g.value(ir.Bool, r, pick(g, 1, 1, 2, 2, 3))
}

func (g *generator) selection() {
	r, outer := g.open()
	cond := g.condition(r)
	merge, yes := g.heads(), g.NewBlock()
	no := merge
	if g.OneIn(2) {
		no = g.NewBlock()
	}
	if g.OneIn(4) {
		g.addExit(merge)
	}
	g.branchEitherWay(cond, yes, no)
	if g.arm(yes, merge, 1); no != merge {
		g.arm(no, merge, 1)
	}
	g.enter(merge)
	g.scope = outer
}

func (g *generator) branchEitherWay(cond ir.Value, a, b ir.Block) {
	if g.OneIn(3) {
		a, b = b, a
	}
	g.Branch(cond, a, b)
}

// leftEarly is a construct that is only there to be left, as the body of an inlined call is.
func (g *generator) leftEarly() {
	_, outer := g.open()
	merge, body := g.heads(), g.NewBlock()
	g.addExit(merge)
	g.Jump(body)
	g.arm(body, merge, 2)
	g.enter(merge)
	g.scope = outer
}

// escape takes an exit under a condition.
func (g *generator) escape() {
	e, found := g.someExit()
	if !found {
		return
	}
	outer, r := g.scope, g.anyRegularity()
	if e.lockstep {
		r = uniform
	}
	cond := g.condition(r)
	g.nesting, g.depth, g.lockstep = g.nesting+1, g.depth-1, g.lockstep && r == uniform
	var stay ir.Block
	if g.OneIn(4) && e.block != 0 {
		g.note(EarlyExits)
		stay = g.NewBlock()
		g.branchEitherWay(cond, e.block, stay)
	} else {
		var leave ir.Block
		stay, leave = g.heads(), g.NewBlock()
		g.branchEitherWay(cond, leave, stay)
		g.enter(leave)
		g.statements(0, 1)
		g.leaveEarly(e)
	}
	g.enter(stay)
	g.scope = outer
}

// quit ends some invocations ahead of barriers. Those do not order what the invocations do on their way out, so that is little.
func (g *generator) quit() {
	g.note(EarlyExits)
	cond := g.condition(g.anyRegularity())
	stay, leave := g.heads(), g.NewBlock()
	g.branchEitherWay(cond, leave, stay)
	g.enter(leave)
	g.leaveBy(g.exits[0])
	g.enter(stay)
}

func (g *generator) cases() {
	g.note(Switches)
	r, outer := g.open()
	t := g.intType()
	selector, first := g.value(t, r, 1), pick[uint64](g, 0, 0, 1, 1<<64-2, 1<<32-2)
	if g.Weighted(1, 3) == 1 {
		selector = g.Emit(ir.OpIAdd, t, g.Emit(ir.OpURem, t, selector, g.Splat(t, 6)), g.Splat(t, first))
	}
	merge := g.heads()
	arms := make([]ir.Block, 1+g.Below(4))
	var cases []ir.Case
	for i := range arms {
		arms[i] = g.NewBlock()
		for range 1 + g.Weighted(3, 1) {
			cases = append(cases, ir.Case{Value: (first + uint64(len(cases))) & t.Mask(), Target: arms[i]})
		}
	}
	arms = append(arms, merge)
	otherwise := arms[len(arms)-1-g.Below(len(arms))]
	if g.OneIn(2) {
		cases = slices.DeleteFunc(cases, func(c ir.Case) bool { return c.Target == otherwise })
	}
	if g.OneIn(6) {
		cases = append(cases, ir.Case{Value: (first + 9) & t.Mask(), Target: merge})
	}
	g.Switch(selector, otherwise, cases)
	g.addExit(merge)
	for i, b := range arms[:len(arms)-1] {
		next := merge
		if g.OneIn(2) && arms[i+1] != merge {
			g.note(FallThrough)
			next = arms[i+1]
		}
		g.arm(b, next, 0)
	}
	g.enter(merge)
	g.scope = outer
}
