package program

// Loops. Each has a counter that no statement assigns to, and whose test ends it in a few rounds.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

// induction is a counter that goes from start by an op with step, while it compares with bound.
type induction struct {
	start, step, bound ir.Value
	advance, compare   ir.Op
	boundFirst         bool // in the comparison
	rounds             int  // at most
}

// constantInduction counts between constants, and may wrap on the way.
func (g *generator) constantInduction(t ir.Type, most int) induction {
	start, step := uint64(0), uint64(1)
	if g.OneIn(2) {
		start, _ = g.m.ScalarBits(g.constant(t))
		step = pick[uint64](g, 1, 2, 3, 1<<64-1, 1<<64-3, 1<<(t.Bits()-2)+1) & t.Mask()
	}
	wanted := 1 + g.Below(most)
	bound := (start + step*uint64(wanted) + pick[uint64](g, 0, 0, 1)) & t.Mask()
	in := induction{advance: ir.OpIAdd, compare: pick(g, comparisons...), boundFirst: step&t.SignBit() != 0}
	// A loop that tests at its end does not test its start, so both ways must end.
	count := func(i uint64) (rounds int) {
		for ; rounds <= most+1; i, rounds = (i+step)&t.Mask(), rounds+1 {
			a, b := i, bound
			if in.boundFirst {
				a, b = b, a
			}
			if in.compare.Eval(ir.Bool, t, a, b, 0) == 0 {
				break
			}
		}
		return rounds
	}
	if in.rounds = max(count(start), 1+count((start+step)&t.Mask())); in.rounds > most+1 {
		in.compare, in.rounds, bound = ir.OpINe, wanted, start+step*uint64(wanted)
	}
	in.start, in.step, in.bound = g.Splat(t, start), g.Splat(t, step), g.Splat(t, bound)
	return in
}

func (g *generator) someInduction(r regularity) induction {
	defer g.Leave(g.Enter("induction"))
	t, most := g.intType(), 3
	if g.weight == 1 && g.OneIn(5) {
		most = 7
	}
	few := func(r regularity) ir.Value {
		return g.Emit(ir.OpAnd, t, g.value(t, r, g.Below(2)), g.Splat(t, uint64(most)))
	}
	one := g.Splat(t, 1)
	switch g.Weighted(3, 4, 2, 2, 1) {
	case 0:
		return g.constantInduction(t, most+choice.If(g.OneIn(20) && g.weight == 1, 30))
	case 1:
		start := g.Splat(t, 0)
		if g.OneIn(4) {
			start = few(g.atMost(r))
		}
		return induction{start, g.Splat(t, pick[uint64](g, 1, 1, 1, 2)), few(r), ir.OpIAdd, pick(g, ir.OpULt, ir.OpSLt, ir.OpULe, ir.OpSLe), false, most}
	case 2:
		return induction{few(r), one, g.Splat(t, 0), ir.OpISub, pick(g, ir.OpSLt, ir.OpSLe), true, most}
	case 3: // from anywhere, as a loop that strides over a grid does
		start, step := g.value(t, pick(g, r, g.atMost(r), min(r, strided)), 1), g.Splat(t, pick[uint64](g, 1, 8, 33, 1<<64-1))
		length := g.Emit(ir.OpIMul, t, g.Emit(ir.OpIAdd, t, few(g.atMost(r)), one), step)
		return induction{start, step, g.Emit(ir.OpIAdd, t, start, length), ir.OpIAdd, ir.OpINe, false, most + 1}
	}
	return induction{g.Emit(ir.OpAnd, t, g.value(t, r, 1), g.Splat(t, 15)), one, g.Splat(t, 0), ir.OpLShr, ir.OpINe, false, 4}
}

// loopForm says where a loop tests its counter.
type loopForm uint8

const (
	inHeader loopForm = iota
	belowHeader
	inMiddle
	atEnd
)

func (g *generator) loop() {
	r, outer := g.open()
	in := g.someInduction(r)
	t := g.Type(in.start)
	counter := g.newVariable(t, r, g.OneIn(2))
	if counter.fixed = true; !g.lockstep {
		counter.regularity = max(r, steady)
	}
	g.assign(counter, in.start)
	g.noteLoop(r)
	g.variables, g.weight = append(g.variables, counter), g.weight*max(in.rounds, 1)
	goesOn := func() ir.Value {
		a, b := g.current(counter), in.bound
		if in.boundFirst {
			a, b = b, a
		}
		more := g.Emit(in.compare, ir.Bool, a, b)
		if before := g.scope; g.OneIn(6) {
			more = g.Emit(ir.OpAnd, ir.Bool, more, g.condition(r))
			g.scope = before
		}
		return more
	}
	header, next, merge := g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Jump(header)
	g.At = header
	g.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: merge, Continue: next, Control: pick(g, nil, nil, nil, nil, []uint32{1}, []uint32{2})}
	form := loopForm(g.Weighted(3, 3, 1, 3))
	g.loopBody(form, goesOn, next, merge)

	g.enter(next)
	if g.exits = nil; g.OneIn(8) {
		g.depth = min(g.depth, 1)
		g.statements(1, 1)
	}
	g.assign(counter, g.Emit(in.advance, t, g.current(counter), in.step))
	if form == atEnd {
		g.Branch(goesOn(), header, merge)
	} else {
		g.Jump(header)
	}
	g.ssa.Seal(header)
	g.enter(merge)
	if g.scope = outer; g.OneIn(3) {
		g.mix(g.remember(g.current(counter), varying))
	}
}

func (g *generator) noteLoop(r regularity) {
	if g.note(Loops); g.weight > 1 {
		g.note(NestedLoops)
	}
	if r >= strided {
		g.note(DivergentLoops)
	}
}

func (g *generator) loopBody(form loopForm, goesOn func() ir.Value, next, merge ir.Block) {
	defer g.Leave(g.Enter("body"))
	defer func(outer scope) { g.scope = outer }(g.scope)
	onward := func(tests bool) {
		b := g.NewBlock()
		if tests {
			g.Branch(goesOn(), b, merge)
		} else {
			g.Jump(b)
		}
		g.enter(b)
	}
	onward(form == inHeader)
	g.addExit(merge)
	if form == inMiddle { // nothing may continue before the test
		g.statements(1, 2)
	}
	if form == belowHeader || form == inMiddle {
		onward(true)
	}
	g.addExit(next)
	g.statements(1, 3)
	if e, found := g.someExit(); g.OneIn(30) && found {
		g.leaveEarly(e)
	} else {
		g.Jump(next)
	}
}
