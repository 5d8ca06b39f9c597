package program

// Where an invocation is, and words that follow from that.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

// regularity is how a value is meant to differ between invocations. Only uniform is a promise.
type regularity uint8

const (
	uniform regularity = iota // within a workgroup
	steady                    // made of uniform values, but perhaps assigned where lanes have parted
	perRow
	strided
	varying
)

func (g *generator) anyRegularity() regularity {
	return pick(g, varying, varying, varying, strided, strided, perRow, steady, uniform)
}

func (g *generator) atMost(r regularity) regularity { return min(r, g.anyRegularity()) }

func (g *generator) word(n int) ir.Value { return g.Splat(ir.U32, uint64(uint32(n))) }

func (g *generator) plus(x ir.Value, n int) ir.Value {
	if n == 0 {
		return x
	}
	return g.Emit(ir.OpIAdd, ir.U32, x, g.word(n))
}

func (g *generator) times(x ir.Value, n int) ir.Value {
	if n == 1 {
		return x
	}
	return g.Emit(ir.OpIMul, ir.U32, x, g.word(n))
}

// id is a component of a built-in.
type id struct {
	builtIn spv.BuiltIn
	axis    int
}

func (g *generator) builtIn(b spv.BuiltIn) place {
	t := ir.U32
	switch b {
	case spv.BuiltInGlobalInvocationId, spv.BuiltInLocalInvocationId, spv.BuiltInWorkgroupId, spv.BuiltInNumWorkgroups:
		t = g.m.Vector(t, 3)
	case spv.BuiltInSubgroupEqMask, spv.BuiltInSubgroupGeMask, spv.BuiltInSubgroupGtMask, spv.BuiltInSubgroupLeMask, spv.BuiltInSubgroupLtMask:
		t = g.m.Vector(t, 4)
	}
	if g.builtIns[b] == 0 {
		g.builtIns[b] = g.addGlobal(b.String(), spv.StorageClassInput, t, 0, ir.Decorate(spv.DecorationBuiltIn, uint32(b)))
	}
	return place{base: g.Global(g.builtIns[b]), typ: t, held: t}
}

func (g *generator) id(b spv.BuiltIn, axis int) ir.Value {
	key := id{b, axis}
	if g.ids[key] == 0 {
		g.ids[key] = g.atEntry(func() ir.Value {
			p := g.builtIn(b)
			if p.typ.IsScalar() {
				return g.load(p)
			}
			return g.Extract(g.load(p), uint32(axis))
		})
	}
	return g.ids[key]
}

// place numbers the invocations of the grid from 0, in the same way in every function.
func (g *generator) place() ir.Value {
	if g.linear == 0 {
		g.linear = g.atEntry(g.numberInvocation)
	}
	return g.linear
}

func (g *generator) numberInvocation() ir.Value {
	// horner numbers the points of a box, along the axes in order of rising speed.
	horner := func(b spv.BuiltIn, extent func(axis int) int, axes ...int) (n ir.Value) {
		for _, axis := range axes {
			if n == 0 && (extent(axis) > 1 || axis == axes[2]) {
				n = g.id(b, axis)
			} else if extent(axis) > 1 {
				n = g.Emit(ir.OpIAdd, ir.U32, g.times(n, extent(axis)), g.id(b, axis))
			}
		}
		return n
	}
	switch g.numbering {
	case byWorkgroup:
		group := horner(spv.BuiltInWorkgroupId, func(axis int) int { return g.groups[axis] }, 2, 1, 0)
		return g.Emit(ir.OpIAdd, ir.U32, g.times(group, g.groupSize()), g.id(spv.BuiltInLocalInvocationIndex, 0))
	case byColumn:
		return horner(spv.BuiltInGlobalInvocationId, g.extent, 0, 2, 1)
	}
	return horner(spv.BuiltInGlobalInvocationId, g.extent, 2, 1, 0)
}

// numbering is the order in which invocations own elements.
type numbering uint8

const (
	byRow numbering = iota
	byWorkgroup
	byColumn
)

// position is a word that tells something of where the invocation is, and is as regular as r.
func (g *generator) position(r regularity) ir.Value {
	switch r {
	case uniform, steady:
		if g.OneIn(3) {
			return g.id(pick(g, spv.BuiltInWorkgroupId, spv.BuiltInNumWorkgroups), g.Weighted(4, 1, 1))
		}
		return g.pushed(g.word(g.Below(pushWords)))
	case perRow:
		return g.id(pick(g, spv.BuiltInGlobalInvocationId, spv.BuiltInLocalInvocationId), 1+g.Weighted(3, 1))
	case strided:
		switch g.Weighted(3, 2, 1, 1) {
		case 0:
			return g.place()
		case 1:
			return g.id(spv.BuiltInGlobalInvocationId, 0)
		}
		return g.id(pick(g, spv.BuiltInLocalInvocationIndex, spv.BuiltInLocalInvocationId), 0)
	}
	switch g.Weighted(12, 1, 1) {
	case 1:
		return g.pushed(g.bounded(g.place(), pushWords))
	case 2:
		ids := g.builtIn(pick(g, spv.BuiltInGlobalInvocationId, spv.BuiltInLocalInvocationId, spv.BuiltInWorkgroupId))
		return g.load(g.partAt(ids, 0, g.bounded(g.place(), 3)))
	}
	hash := g.Emit(ir.OpIMul, ir.U32, g.place(), g.Splat(ir.U32, pick[uint64](g, 0x9e3779b1, 0x85ebca6b, 0x6b43a9b5)))
	return g.Emit(ir.OpLShr, ir.U32, hash, g.word(pick(g, 29, 26, 23, 1)))
}

// sweep moves steadily with the invocation's place in the grid.
func (g *generator) sweep() ir.Value {
	defer g.Leave(g.Enter("sweep"))
	x := g.times(g.position(strided), pick(g, 1, 1, 1, 1, 2, 3, -1, -2))
	switch g.Weighted(2, 3, 1) {
	case 1:
		return g.Emit(ir.OpIAdd, ir.U32, x, g.value(ir.U32, steady, 0))
	case 2:
		return g.Emit(ir.OpIAdd, ir.U32, x, g.Emit(ir.OpIMul, ir.U32, g.position(perRow), g.Const(g.constant(ir.U32))))
	}
	return x
}

// sweepWithin is a sweep that stays below n, by itself if it can, except at times in a loose program.
func (g *generator) sweepWithin(n int) ir.Value {
	step, start := pick(g, 1, 1, 1, 2, 3), pick(g, 0, 0, 1, 2)
	fits := step*(g.invocations()-1)+start < n
	switch how := g.Weighted(6, 1, choice.If(g.loose(), 3)); {
	case how == 0 && fits:
		return g.plus(g.times(g.position(strided), step), start)
	case how == 2:
		return g.sweep()
	}
	return g.bounded(g.sweep(), n)
}
