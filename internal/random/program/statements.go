package program

// Statements, and those among them that open no construct.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

const statementKind choice.Kind = "statement"

func (g *generator) statement() {
	if g.lines++; g.hasLines {
		g.Source.Pos = g.m.AddPosition(ir.Position{File: "random", Line: g.lines})
	}
	opens, isGo := g.depth > 0 && g.fuel > 0, g.Dialect == Go
	kinds := [...]struct {
		weight int
		add    func()
	}{
		{4, func() { g.mix(g.value(g.anyType(4), g.anyRegularity(), 2)) }},
		{10, g.assignment},
		{6, g.storeOwn},
		{2, g.loadFields},
		{2, g.interleave},
		{1, g.declareVariable},
		{1, g.probe},
		{choice.If(opens, 7), g.selection},
		{choice.If(opens && g.weight < 30, 12), g.loop},
		{choice.If(opens, 3), g.cases},
		{choice.If(opens, 1), g.leftEarly},
		{choice.If(g.depth >= 0, 1+choice.If(len(g.exits) > 1, 8)), g.escape},
		{choice.If(opens && g.may(Calls), 8), g.call},
		{choice.If(g.fuel > 0 && g.may(Barriers) && g.lockstep && !g.reading, 12), g.phase},
		{choice.If(g.may(Barriers) && g.loose() && g.nesting == 0 && len(g.exits) == 1 && g.exits[0].ends, 4), g.quit},
		{choice.If(g.may(Atomics), 6), g.atomic},
		{choice.If(g.may(Atomics) && g.loose() && opens && !g.alone, 2), g.locked},
		{choice.If(g.may(Subgroups) && !g.alone, 2), g.showActive},
		{choice.If(g.loose(), 1), g.mark},
		{choice.If(g.may(Barriers|Subgroups), 1), g.fence},
		{choice.If(isGo, 6), g.check},
		{choice.If(isGo && !g.alone, 6), g.contribute},
	}
	var weights [len(kinds)]int
	for i, k := range kinds {
		weights[i] = k.weight
	}
	kinds[g.Weighted(weights[:]...)].add()
}

func (g *generator) assignment() {
	v, found := someWhere(g, g.variables, g.assignable)
	if !found {
		g.declareVariable()
		return
	}
	if !v.inMemory() {
		g.assign(v, g.updated(v.typ, v.regularity, func() ir.Value { return g.current(v) }))
		return
	}
	alike := func(o *variable) bool { return g.assignable(o) && o.regularity != uniform }
	g.overwrite(g.somePart(g.variablePlace(v, v.regularity, alike), v.regularity), v.regularity)
}

// updated returns a new value, which often builds on the old one.
func (g *generator) updated(t ir.Type, r regularity, old func() ir.Value) ir.Value {
	if !g.OneIn(2) || !g.isSimple(t) {
		return g.value(t, r, pick(g, 0, 1, 2, 2, 3))
	}
	ops := []ir.Op{ir.OpIAdd, ir.OpIAdd, ir.OpIAdd, ir.OpISub, ir.OpXor, ir.OpIMul, ir.OpUMax}
	if scalar := g.m.ScalarOf(t); scalar == ir.Bool {
		ops = []ir.Op{ir.OpINe, ir.OpOr, ir.OpAnd}
	} else if scalar.IsFloat() {
		ops = []ir.Op{ir.OpFAdd, ir.OpFAdd, ir.OpFMul, ir.OpFMax}
	}
	return g.Emit(pick(g, ops...), t, old(), g.value(t, g.atMost(r), g.Below(3)))
}

// overwrite stores a value in a place, or copies a variable to it.
func (g *generator) overwrite(p place, r regularity) {
	p = g.settled(p)
	from, found := someWhere(g, g.variables, func(v *variable) bool { return v.inMemory() && v.regularity <= r && g.holds(v.typ, is(p.held)) })
	if g.OneIn(2+choice.If(g.isSimple(p.typ), 8)) && found && p.held == p.typ {
		g.Emit(ir.OpCopyMemory, ir.Void, p.base, g.pointer(g.descend(g.placeOf(from), r, is(p.held))))
		return
	}
	g.store(p, g.updated(p.typ, r, func() ir.Value { return g.load(p) }))
}

func (g *generator) storeOwn() {
	p := g.writable()
	if g.OneIn(3) && g.m.Kind(p.typ) == ir.KindStruct {
		for i := range g.numParts(p.typ) {
			g.store(g.part(p, i), g.value(g.m.Part(p.typ, uint32(i)), varying, 0))
		}
		return
	}
	g.overwrite(g.somePart(p, varying), g.anyRegularity())
}

// interleave loads and stores one part of elements that may be the same, by the same way or by another.
func (g *generator) interleave() {
	r := g.region(owned)
	// Without a base, this is only the indices below an element, which are the same for all.
	part := g.somePart(place{typ: r.typ, held: r.held}, varying)
	g.List("access", 3, 4, func() {
		p := g.ownElement(r)
		if p.typ == r.typ && len(part.path) > 0 {
			p.path, p.typ, p.held = append(p.path, part.path...), part.typ, part.held
		}
		if g.OneIn(2) {
			g.store(p, g.value(p.typ, varying, 0))
		} else {
			g.mix(g.load(p))
		}
	})
}

// loadFields reads several parts of one element, and has no effect.
func (g *generator) loadFields() {
	p := g.readable(varying)
	g.List("field", 1, min(int(g.m.Leaves(p.typ)), 4), func() {
		g.mix(g.remember(g.load(g.somePart(p, g.anyRegularity())), varying))
	})
}

// probe has no effect, so that what follows can still guess.
func (g *generator) probe() {
	switch g.Weighted(2, 2, 1, choice.If(g.Dialect == Go, 3)) {
	case 0:
		g.mix(g.remember(g.guessable(), varying))
	case 1:
		in := g.region(input)
		g.mix(g.load(g.somePart(g.element(in, g.bounded(g.guessable(), in.elements)), steady)))
	case 2:
		g.loadFields()
	default:
		g.check()
	}
}

// mark stores what follows from the place, so it does not matter who else does.
func (g *generator) mark() {
	r := g.region(marks)
	index := g.value(ir.U32, g.anyRegularity(), 1)
	if g.OneIn(2) {
		index = g.sweep()
	}
	p := g.descend(g.element(r, index), g.anyRegularity(), ir.Type.IsScalar)
	g.store(p, g.convert(g.times(index, 7), p.typ))
}

const (
	acquire        = int(spv.MemorySemanticsAcquire | spv.MemorySemanticsUniformMemory)
	release        = int(spv.MemorySemanticsRelease | spv.MemorySemanticsUniformMemory)
	orderedBuffers = int(spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsUniformMemory)
	orderedShared  = int(spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsWorkgroupMemory)
)

func (g *generator) scopeOf(s spv.Scope) ir.Value { return g.word(int(s)) }

func (g *generator) barrier() {
	g.Emit(ir.OpBarrier, ir.Void, g.scopeOf(spv.ScopeWorkgroup), g.scopeOf(spv.ScopeWorkgroup), g.word(orderedShared))
}

func (g *generator) fence() {
	if g.OneIn(2) && g.may(Subgroups) && !g.alone {
		g.needSubgroups(spv.CapabilityGroupNonUniform)
		g.Emit(ir.OpBarrier, ir.Void, g.scopeOf(spv.ScopeSubgroup), g.scopeOf(spv.ScopeSubgroup), g.word(orderedShared))
	} else {
		g.Emit(ir.OpMemoryBarrier, ir.Void, g.scopeOf(spv.ScopeDevice), g.word(orderedBuffers))
	}
}

// phase lets invocations read each other's shared memory, between two barriers.
func (g *generator) phase() {
	g.note(Barriers)
	g.fuel--
	if g.OneIn(2) {
		g.overwrite(g.somePart(g.ownElement(g.regions[shared][0]), varying), varying)
	}
	g.barrier()
	exits := g.exits
	g.reading, g.exits = true, nil
	g.loadFields()
	g.statements(0, 1)
	g.reading, g.exits = false, exits
	g.barrier()
}

// check mostly holds, so that later ones get their turn.
func (g *generator) check() {
	g.note(Checks)
	var cond ir.Value
	switch r := g.anyRegularity(); g.Weighted(3, 3, 1, 1) {
	case 0:
		cond = g.Emit(ir.OpINe, ir.Bool, g.value(ir.U32, r, 2), g.word(g.Below(200)))
	case 1:
		cond = g.fits(r, 1)
	case 2:
		cond = g.Emit(ir.OpULt, ir.Bool, g.position(strided), g.word(g.invocations()-g.Below(2)))
	default:
		cond = g.Emit(ir.OpINe, ir.Bool, g.place(), g.word(g.Below(2*g.invocations())))
	}
	g.EmitImm(ir.OpCheck, ir.Void, 1, cond, g.value(ir.U32, g.anyRegularity(), 0), g.value(ir.U32, g.anyRegularity(), 0))
}

func (g *generator) contribute() {
	g.note(Streams)
	if g.OneIn(2) {
		r := g.region(records)
		g.Emit(ir.OpAppend, ir.Void, g.Global(r.global), g.relay(g.value(r.typ, varying, 2), r.held))
		return
	}
	r := g.region(total)
	g.EmitImm(ir.OpReduce, ir.Void, ir.Imm(r.reduction), g.Global(r.global), g.value(r.typ, g.anyRegularity(), 1))
}
