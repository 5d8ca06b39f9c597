package program

// Expressions of any type: their leaves, and what works on composites.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

const valueKind choice.Kind = "value"

// known is a value that dominates the place where code is being added.
type known struct {
	value      ir.Value
	typ        ir.Type
	regularity regularity
}

func (g *generator) remember(v ir.Value, r regularity) ir.Value {
	g.known = append(g.known, known{v, g.Type(v), r})
	return v
}

// value returns an expression that is as regular as r, and at most about depth operations deep.
func (g *generator) value(t ir.Type, r regularity, depth int) ir.Value {
	defer g.Leave(g.Enter(valueKind))
	if g.nestedValues++; g.nestedValues > 7 { // a leaf may have an index, and so on
		depth = -1
	}
	defer func() { g.nestedValues-- }()
	deep, simple := depth > 0, g.isSimple(t)
	var v ir.Value
	switch g.Weighted(3, choice.If(deep && simple, 16), choice.If(deep, 1), choice.If(deep && !t.IsScalar(), 6), choice.If(deep && simple, 1),
		choice.If(deep && g.isMatrix(t), 8), choice.If(deep && simple && g.may(Subgroups) && r != uniform && !g.alone, 5)) {
	case 0:
		return g.leaf(t, r, depth)
	case 1:
		v = g.compute(t, r, depth-1)
	case 2:
		v = g.choose(t, r, depth-1)
	case 3:
		v = g.assemble(t, r, depth-1)
	case 4:
		v = g.takeApart(t, r, depth-1)
	case 5:
		v = g.matrixValue(t, r, depth-1)
	default:
		v = g.acrossSubgroup(t, depth-1)
	}
	return g.remember(v, r)
}

// operand is a second one, which is often shallower and more regular than the first.
func (g *generator) operand(t ir.Type, r regularity, depth int) ir.Value {
	return g.value(t, pick(g, r, g.atMost(r), min(r, steady)), max(depth-g.Below(2), 0))
}

func (g *generator) leaf(t ir.Type, r regularity, depth int) ir.Value {
	simple, reaches := g.isSimple(t), depth >= 0
	switch g.Weighted(1+choice.If(r <= steady, 7), 7, choice.If(reaches, 10), choice.If(reaches, 4), choice.If(simple && r > steady, 3)+choice.If(simple, 2),
		choice.If(t.IsScalar() && r <= steady, 1)) {
	case 0:
		return g.Const(g.constant(t))
	case 1:
		if k, found := someWhere(g, g.known, func(k known) bool { return k.typ == t && k.regularity <= r && (k.regularity > steady || r <= steady) }); found {
			return k.value
		}
	case 3:
		if simple {
			return g.remember(g.coerce(g.load(g.descend(g.readable(r), r, g.wanted(t))), t), r)
		}
		if p := g.readable(r); g.holds(p.typ, is(t)) {
			return g.load(g.descend(p, r, is(t)))
		}
	case 4:
		return g.coerce(g.position(r), t)
	case 5:
		if g.strays(6) {
			return g.Const(g.m.Undef(t))
		} else if g.OneIn(2) {
			return g.Const(g.specConstant(t))
		}
		return g.Const(g.constant(t))
	}
	if v := g.fromVariable(t, r, reaches); v != 0 {
		return v
	}
	if simple && r > steady {
		return g.coerce(g.position(r), t)
	}
	return g.Const(g.constant(t))
}

// wanted returns the test for a part that can be made into a scalar or a vector of type t.
func (g *generator) wanted(t ir.Type) func(ir.Type) bool {
	if t.IsScalar() {
		return ir.Type.IsScalar
	}
	return g.isSimple
}

// fromVariable reads a variable or a part of one, or returns 0 if none will do.
func (g *generator) fromVariable(t ir.Type, r regularity, mayIndex bool) ir.Value {
	test := is(t)
	if g.OneIn(3) && g.isSimple(t) {
		test = g.wanted(t)
	}
	suits := func(v *variable) bool { return v.regularity <= r && (test(v.typ) || mayIndex && g.holds(v.typ, test)) }
	v, found := someWhere(g, g.variables, suits)
	if !found {
		return 0
	}
	if v.inMemory() && mayIndex && !g.OneIn(8) {
		return g.coerce(g.load(g.descend(g.variablePlace(v, r, suits), r, test)), t)
	}
	whole := g.current(v)
	if path, _ := g.pathTo(v.typ, test); len(path) > 0 {
		whole = g.Extract(whole, path...)
	}
	return g.coerce(whole, t)
}

// pathTo returns constant indices that lead to a part that passes a test, which one must.
func (g *generator) pathTo(t ir.Type, test func(ir.Type) bool) (path []uint32, part ir.Type) {
	for !test(t) {
		n := g.numParts(t)
		i := g.Below(n)
		for !g.holds(g.m.Part(t, uint32(i)), test) {
			i = (i + 1) % n
		}
		path, t = append(path, uint32(i)), g.m.Part(t, uint32(i))
	}
	return path, t
}

func (g *generator) choose(t ir.Type, r regularity, depth int) ir.Value {
	cond := ir.Bool
	if g.OneIn(2) {
		cond = g.like(t, ir.Bool)
	}
	return g.Emit(ir.OpSelect, t, g.value(cond, g.atMost(r), max(depth, 1)), g.value(t, r, depth), g.operand(t, r, depth))
}

// assemble makes a composite from parts.
func (g *generator) assemble(t ir.Type, r regularity, depth int) ir.Value {
	n, isVector := g.numParts(t), g.m.Kind(t) == ir.KindVector
	switch g.Weighted(3, choice.If(n <= 5, 3), choice.If(isVector, 3), choice.If(isVector, 1), choice.If(isVector && n > 2, 1)) {
	case 0:
		test := pick(g, ir.Type.IsScalar, func(part ir.Type) bool { return part != t })
		path, part := g.pathTo(t, test)
		return g.EmitImm(ir.OpInsert, t, g.m.AddPath(path...), g.value(t, r, depth), g.operand(part, r, depth))
	case 2:
		a, b := g.value(g.m.Vector(g.m.Elem(t), g.someLanes()), r, depth), g.operand(t, r, depth)
		lanes := make([]uint32, n)
		for i := range lanes {
			if lanes[i] = uint32(g.Below(g.m.Lanes(g.Type(a)) + n)); g.strays(20) {
				lanes[i] = ir.NoLane
			}
		}
		return g.EmitImm(ir.OpShuffle, t, g.m.AddPath(lanes...), a, b)
	case 3:
		g.note(DynamicIndices)
		return g.Emit(ir.OpInsertDynamic, t, g.value(t, r, depth), g.operand(g.m.Elem(t), r, depth), g.index(n, r))
	case 4:
		return g.Emit(ir.OpConstruct, t, g.value(g.m.Vector(g.m.Elem(t), n-1), r, depth), g.operand(g.m.Elem(t), r, depth))
	}
	parts := make([]ir.Value, n)
	for i := range parts {
		parts[i] = g.value(g.m.Part(t, uint32(i)), r, max(depth-1, 0))
	}
	return g.Emit(ir.OpConstruct, t, parts...)
}

// takeApart makes a scalar or a vector from a composite.
func (g *generator) takeApart(t ir.Type, r regularity, depth int) ir.Value {
	whole, found := someWhere(g, g.aggregates, func(a ir.Type) bool { return g.holds(a, is(t)) })
	if !found || g.OneIn(2) {
		if !t.IsScalar() {
			return g.Emit(ir.OpCopy, t, g.value(t, r, depth))
		}
		if whole = g.m.Vector(t, g.someLanes()); g.OneIn(3) {
			g.note(DynamicIndices)
			return g.Emit(ir.OpExtractDynamic, t, g.value(whole, r, depth), g.index(g.numParts(whole), r))
		}
	}
	path, _ := g.pathTo(whole, is(t))
	return g.Extract(g.value(whole, r, max(depth, 1)), path...)
}

// coerce makes a scalar or a vector into any other. Any other value must have the type already.
func (g *generator) coerce(v ir.Value, t ir.Type) ir.Value {
	from := g.Type(v)
	switch have, want := g.m.Lanes(from), g.m.Lanes(t); {
	case from == t:
		return v
	case have == want:
	case want == 1:
		v = g.Extract(v, uint32(g.Below(have)))
	case have == 1:
		v = g.convert(v, g.m.Elem(t))
		return g.Emit(ir.OpConstruct, t, []ir.Value{v, v, v, v}[:want]...)
	default:
		lanes := []uint32{0, 1, uint32(2 % have), uint32(3 % have)}[:want]
		v = g.EmitImm(ir.OpShuffle, g.like(t, g.m.Elem(from)), g.m.AddPath(lanes...), v, v)
	}
	return g.convert(v, t)
}

// convert changes the scalar type of a value. It makes no choice.
func (g *generator) convert(v ir.Value, t ir.Type) ir.Value {
	from, to := g.m.ScalarOf(g.Type(v)), g.m.ScalarOf(t)
	op := ir.OpUConvert
	switch {
	case from == to:
		return v
	case from == ir.Bool:
		return g.Emit(ir.OpSelect, t, v, g.splatOf(t, 1), g.splatOf(t, 0))
	case to == ir.Bool && from.IsFloat():
		return g.Emit(ir.OpFLt, t, v, g.splatOf(g.Type(v), 1))
	case to == ir.Bool:
		odd := g.Emit(ir.OpAnd, g.Type(v), v, g.splatOf(g.Type(v), 1))
		return g.Emit(ir.OpINe, t, odd, g.splatOf(g.Type(v), 0))
	case from.IsFloat() && to.IsFloat():
		op = ir.OpFConvert
	case from.IsFloat():
		return g.floatToInt(v, t, to.IsSigned())
	case to.IsFloat() && from.IsSigned():
		op = ir.OpSToF
	case to.IsFloat():
		op = ir.OpUToF
	case from.Bits() == to.Bits():
		op = ir.OpBitcast
	case from.IsSigned():
		op = ir.OpSConvert
	}
	return g.Emit(op, t, v)
}

// splatOf returns a constant that has the number x in each lane.
func (g *generator) splatOf(t ir.Type, x float64) ir.Value {
	if scalar := g.m.ScalarOf(t); scalar.IsFloat() {
		return g.Splat(t, scalar.FloatBits(x))
	}
	return g.Splat(t, uint64(int64(x)))
}

func (g *generator) floatToInt(v ir.Value, t ir.Type, signed bool) ir.Value {
	from, op, most := g.Type(v), ir.OpFToU, float64(uint64(1)<<(g.m.ScalarOf(t).Bits()-2))
	if g.m.ScalarOf(from) == ir.F16 {
		most = min(most, 1<<15)
	}
	least := 0.0
	if signed {
		op, least = ir.OpFToS, -most
	}
	if !g.loose() {
		v = g.Emit(ir.OpNClamp, from, v, g.splatOf(from, least), g.splatOf(from, most))
	}
	return g.Emit(op, t, v)
}

// withoutNaN hides the bits of a NaN, which are not promised.
func (g *generator) withoutNaN(v ir.Value) ir.Value {
	t := g.Type(v)
	return g.Emit(ir.OpSelect, t, g.Emit(ir.OpIsNaN, g.like(t, ir.Bool), v), g.splatOf(t, 7), v)
}

func (g *generator) bitsOf(v ir.Value, t ir.Type) ir.Value {
	return g.Emit(ir.OpBitcast, t, g.withoutNaN(v))
}

// compute makes a scalar or a vector by arithmetic.
func (g *generator) compute(t ir.Type, r regularity, depth int) ir.Value {
	switch scalar := g.m.ScalarOf(t); {
	case scalar == ir.Bool:
		return g.truth(t, r, depth)
	case scalar.IsFloat():
		return g.float(t, r, depth)
	}
	return g.integer(t, r, depth)
}

// reinterpret makes a scalar or a vector from the bits of another type.
func (g *generator) reinterpret(t ir.Type, r regularity, depth int) ir.Value {
	from, bits := g.scalarType(), g.m.ScalarOf(t).Bits()*uint(g.m.Lanes(t))
	lanes := int(bits / from.Bits())
	if bits%from.Bits() != 0 || lanes > 4 || lanes%g.m.Lanes(t) != 0 && g.m.Lanes(t)%lanes != 0 {
		return g.convert(g.value(g.like(t, from), r, depth), t)
	}
	v := g.value(g.m.Vector(from, lanes), r, depth)
	if from.IsFloat() {
		return g.bitsOf(v, t)
	}
	return g.Emit(ir.OpBitcast, t, v)
}
