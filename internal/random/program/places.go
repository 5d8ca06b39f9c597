package program

// Places in memory, and the indices that lead to them.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

// place is a pointer and the indices that are yet to be applied to it.
type place struct {
	base      ir.Value
	path      []ir.Value
	typ, held ir.Type // plain, and as it lies there
}

func (g *generator) storage(p place) spv.StorageClass { return g.m.Type(g.Type(p.base)).Storage }

func (g *generator) pointer(p place) ir.Value {
	if len(p.path) == 0 {
		return p.base
	}
	return g.Emit(ir.OpAccess, g.m.Pointer(g.storage(p), p.held), append([]ir.Value{p.base}, p.path...)...)
}

// settled returns the same place with its indices applied.
func (g *generator) settled(p place) place {
	return place{base: g.pointer(p), typ: p.typ, held: p.held}
}

func (g *generator) load(p place) ir.Value     { return g.relay(g.Load(g.pointer(p)), p.typ) }
func (g *generator) store(p place, v ir.Value) { g.Store(g.pointer(p), g.relay(v, p.held)) }

func (g *generator) element(r *region, index ir.Value) place {
	p := place{base: g.Global(r.global), path: []ir.Value{index}, typ: r.typ, held: r.held}
	if r.member >= 0 {
		p.path = []ir.Value{g.word(r.member), index}
	}
	return p
}

func (g *generator) partAt(p place, i int, index ir.Value) place {
	return place{p.base, append(slices.Clip(p.path), index), g.m.Part(p.typ, uint32(i)), g.m.Part(p.held, uint32(i))}
}

func (g *generator) part(p place, i int) place { return g.partAt(p, i, g.word(i)) }

// descend goes down to a part that passes a test, which one must, by indices that are as regular as r.
func (g *generator) descend(p place, r regularity, test func(ir.Type) bool) place {
	defer g.Leave(g.Enter("path"))
	for !test(p.typ) {
		if g.OneIn(6) && p.base != 0 {
			p = g.settled(p)
		}
		n := g.numParts(p.typ)
		i := g.Below(n)
		for !g.holds(g.m.Part(p.typ, uint32(i)), test) {
			i = (i + 1) % n
		}
		if kind := g.m.Kind(p.typ); kind == ir.KindStruct || !g.OneIn(2+2*choice.If(kind == ir.KindVector, 1)) {
			p = g.part(p, i)
		} else {
			g.note(DynamicIndices)
			p = g.partAt(p, i, g.index(n, r))
		}
	}
	return p
}

// somePart mostly goes down to a scalar or a vector.
func (g *generator) somePart(p place, r regularity) place {
	return g.descend(p, r, pick(g, ir.Type.IsScalar, g.isSimple, g.isSimple, func(t ir.Type) bool { return g.m.Leaves(t) <= 12 }))
}

// index is below n, except at times in a loose program.
func (g *generator) index(n int, r regularity) ir.Value {
	return g.bounded(g.value(ir.U32, g.atMost(r), g.Weighted(3, 1)), n)
}

func (g *generator) bounded(x ir.Value, n int) ir.Value {
	defer g.Leave(g.Enter("bound"))
	if g.strays(5) {
		if n++; g.OneIn(2) {
			return x
		}
	}
	switch g.Weighted(3, 3, 3, 1, 1) {
	case 0:
		x = g.Emit(ir.OpURem, ir.U32, x, g.word(n))
	case 1:
		x = g.Emit(ir.OpUMin, ir.U32, x, g.word(n-1))
	case 2:
		x = g.Emit(ir.OpAnd, ir.U32, x, g.word(n-1))
	case 3:
		x = g.Emit(ir.OpSClamp, ir.U32, x, g.word(0), g.word(n-1))
	default:
		x = g.Emit(ir.OpSelect, ir.U32, g.Emit(ir.OpULt, ir.Bool, x, g.word(n)), x, g.word(0))
	}
	if t := g.intType(); g.OneIn(4) && n < 128 {
		return g.convert(x, t)
	}
	return x
}

// anyElement is one that need not be the invocation's own.
func (g *generator) anyElement(in *region, r regularity) place {
	defer g.Leave(g.Enter("element"))
	switch g.Weighted(3, choice.If(r >= strided, 5), choice.If(in.buffer != nil && !in.sized, 1)) {
	case 1:
		return g.element(in, g.sweepWithin(in.elements))
	case 2:
		length := g.EmitImm(ir.OpArrayLength, ir.U32, ir.Imm(in.member), g.Global(in.global))
		return g.element(in, g.Emit(ir.OpUMin, ir.U32, g.value(ir.U32, r, 1), g.plus(length, -1)))
	}
	return g.element(in, g.index(in.elements, r))
}

// ownElement is one of the invocation's own, in a buffer or in shared memory.
func (g *generator) ownElement(r *region) place {
	defer g.Leave(g.Enter("own"))
	index := g.ownIndex(r.owner)
	switch g.Weighted(2, choice.If(r.twin != nil, 2), choice.If(r.words != nil, 2),
		choice.If(g.may(Pointers) && r.buffer != nil && !g.holds(r.typ, g.isMatrix), 2)) {
	case 1:
		g.noteAliasing(r, r.twin)
		return g.element(r.twin, index)
	case 2:
		g.noteAliasing(r, r.words)
		each := r.buffer.stride / 4
		return g.element(r.words, g.plus(g.times(index, each), g.Below(each)))
	case 3:
		g.need(spv.CapabilityVariablePointersStorageBuffer)
		return g.either(g.element(r, index), g.element(r, g.ownIndex(r.owner)))
	}
	return g.element(r, index)
}

func (g *generator) noteAliasing(a, b *region) {
	if a.buffer.SameAs == b.buffer.SameAs {
		g.note(Aliasing)
	}
}

func (g *generator) isMatrix(t ir.Type) bool { return g.m.Kind(t) == ir.KindMatrix }

func (g *generator) ownIndex(o *ownership) ir.Value {
	if slot := g.Below(o.slots); !g.OneIn(4) || o.slots == 1 {
		return g.plus(g.firstOwned(o), slot)
	}
	return g.Emit(ir.OpIAdd, ir.U32, g.firstOwned(o), g.Emit(ir.OpURem, ir.U32, g.value(ir.U32, g.anyRegularity(), 0), g.word(o.slots)))
}

// either chooses at run time between two places of one type.
func (g *generator) either(a, b place) place {
	g.note(Pointers)
	a = g.settled(a)
	a.base = g.Emit(ir.OpSelect, g.Type(a.base), g.value(ir.Bool, g.anyRegularity(), 1), a.base, g.pointer(b))
	return a
}

// variablePlace is v, or at times a choice between it and another local that passes a test.
func (g *generator) variablePlace(v *variable, r regularity, test func(*variable) bool) place {
	if !g.may(Pointers) || r == uniform || v.pointer == 0 || !g.strays(2) {
		return g.placeOf(v)
	}
	other, found := someWhere(g, g.variables, func(o *variable) bool { return o != v && o.pointer != 0 && g.holds(o.typ, is(v.typ)) && test(o) })
	if !found {
		return g.placeOf(v)
	}
	return g.either(g.placeOf(v), g.descend(g.placeOf(other), r, is(v.typ)))
}

// readable is an element that the invocation may read here, and whose value is as regular as r.
func (g *generator) readable(r regularity) place {
	defer g.Leave(g.Enter("readable"))
	differs := r == varying
	switch g.Weighted(4, choice.If(differs && len(g.regions[owned]) > 0, 3), choice.If(differs && g.may(Barriers) && len(g.regions[shared]) > 0, 1),
		choice.If(g.reading && r != uniform, 8), choice.If(g.reading && r != uniform && len(g.regions[tally]) > 0, 4)) {
	case 1:
		return g.ownElement(pick(g, g.regions[owned]...))
	case 2:
		return g.ownElement(g.regions[shared][0])
	case 3:
		return g.anyElement(g.regions[shared][0], r)
	case 4:
		return g.anyElement(g.regions[tally][0], r)
	}
	return g.anyElement(g.region(input), r)
}

// writable is an element that only this invocation can see, here.
func (g *generator) writable() place {
	if g.OneIn(4) && g.may(Barriers) && !g.reading {
		return g.ownElement(g.regions[shared][0])
	}
	return g.ownElement(g.region(owned))
}
