package program

// Types, and how they lie in buffers. Values and variables have plain types. In a
// buffer each has a twin with offsets and strides, in which a boolean is a word.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
)

const typeKind choice.Kind = "type"

func (g *generator) scalarType() ir.Type { return pick(g, g.scalars...) }

// scalarWhere returns one of the program's scalar types that passes a test, or Void.
func (g *generator) scalarWhere(test func(ir.Type) bool) ir.Type {
	start := g.Below(len(g.scalars))
	for i := range g.scalars {
		if t := g.scalars[(start+i)%len(g.scalars)]; test(t) {
			return t
		}
	}
	return ir.Void
}

func (g *generator) intType() ir.Type   { return g.scalarWhere(ir.Type.IsInt) }
func (g *generator) floatType() ir.Type { return g.scalarWhere(ir.Type.IsFloat) }
func (g *generator) hasFloats() bool    { return slices.ContainsFunc(g.scalars, ir.Type.IsFloat) }
func (g *generator) someLanes() int     { return 2 + g.Below(3) }

// like returns the type that has the lanes of t, of another scalar.
func (g *generator) like(t, scalar ir.Type) ir.Type { return g.m.Vector(scalar, g.m.Lanes(t)) }

func (g *generator) matrix(scalar ir.Type, columns, rows int) ir.Type {
	g.note(Matrices)
	return g.m.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: g.m.Vector(scalar, rows), Count: uint32(columns)})
}

func (g *generator) array(elem ir.Type, length, stride int) ir.Type {
	return g.m.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: elem, Length: g.m.Scalar(ir.U32, uint64(length)), Stride: uint32(stride)})
}

func (g *generator) structOf(types ...ir.Type) ir.Type {
	members := make([]ir.Member, len(types))
	for i, t := range types {
		members[i].Type = t
	}
	return g.m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members})
}

func (g *generator) numParts(t ir.Type) int {
	n, _ := g.m.NumParts(t)
	return int(n)
}

// isSimple reports whether t is a scalar or a vector.
func (g *generator) isSimple(t ir.Type) bool { return g.m.Kind(t) <= ir.KindVector }

// anyType returns a type of about that many scalars at most.
func (g *generator) anyType(room int) ir.Type {
	defer g.Leave(g.Enter(typeKind))
	nests := g.may(Aggregates) && room >= 4
	var t ir.Type
	switch g.Weighted(10, 1, choice.If(room >= 2, 3), choice.If(nests && g.hasFloats(), 2),
		choice.If(nests && room > 8 && len(g.aggregates) > 0, 4), choice.If(nests, 4), choice.If(nests, 4)) {
	case 0:
		return g.scalarType()
	case 1:
		return g.m.Vector(ir.Bool, pick(g, 1, 1, 1, 2, 3))
	case 2:
		return g.m.Vector(g.scalarType(), g.someLanes())
	case 3:
		t = g.matrix(g.floatType(), pick(g, 2, 2, 3, 4), pick(g, 2, 2, 3, 4))
	case 4:
		return pick(g, g.aggregates...)
	case 5:
		length := min(pick(g, 2, 1, 2, 3, 4, 5, 9, 20), room)
		t = g.array(g.anyType(room/length), length, 0)
	default:
		members := make([]ir.Type, pick(g, 1, 2, 2, 3, 4))
		for i := range members {
			members[i] = g.anyType(room / max(len(members), 2))
		}
		t = g.structOf(members...)
	}
	g.note(Aggregates)
	g.aggregates = append(g.aggregates, t)
	return t
}

// holds reports whether t, or a part of it at any depth, passes a test.
func (g *generator) holds(t ir.Type, test func(ir.Type) bool) bool {
	switch info := g.m.Type(t); {
	case test(t):
		return true
	case info.Kind == ir.KindStruct:
		return slices.ContainsFunc(info.Members, func(m ir.Member) bool { return g.holds(m.Type, test) })
	default:
		return g.m.IsComposite(t) && g.holds(info.Elem, test)
	}
}

func is(want ir.Type) func(ir.Type) bool { return func(t ir.Type) bool { return t == want } }

// layout is how a plain type lies in a buffer, by the rules of std430 with some more padding.
type layout struct {
	laid         ir.Type
	size, align  int
	matrixStride int // for the member that holds it
	rowMajor     bool
	fields       []Field
}

// Field is a scalar in an element of a buffer.
type Field struct {
	Offset int
	Type   ir.Type
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (l *layout) stride() int { return roundUp(l.size, l.align) }

func (l *layout) add(part *layout, at int) {
	for _, f := range part.fields {
		l.fields = append(l.fields, Field{at + f.Offset, f.Type})
	}
	l.size, l.align = at+part.stride(), max(l.align, part.align)
}

func (l *layout) member(t ir.Type, offset int) ir.Member {
	return ir.Member{Type: t, HasOffset: true, Offset: uint32(offset), MatrixStride: uint32(l.matrixStride), RowMajor: l.rowMajor}
}

func (g *generator) layoutOf(t ir.Type) *layout {
	if l := g.layouts[t]; l != nil {
		return l
	}
	l, info := &layout{}, g.m.Type(t)
	switch info.Kind {
	case ir.KindScalar, ir.KindVector:
		l = g.vectorLayout(g.m.ScalarOf(t), g.m.Lanes(t))
	case ir.KindMatrix:
		lines, each := int(info.Count), g.m.Lanes(info.Elem)
		if l.rowMajor = g.OneIn(3); l.rowMajor {
			lines, each = each, lines
		}
		line := g.vectorLayout(g.m.ScalarOf(t), each)
		l.laid, l.matrixStride = t, line.stride()
		for i := range lines {
			l.add(line, i*l.matrixStride)
		}
	case ir.KindArray:
		elem := g.layoutOf(info.Elem)
		l.laid, l.matrixStride, l.rowMajor = g.array(elem.laid, g.numParts(t), elem.stride()), elem.matrixStride, elem.rowMajor
		for i := range g.numParts(t) {
			l.add(elem, i*elem.stride())
		}
	default:
		var members []ir.Member
		for _, m := range info.Members {
			part := g.layoutOf(m.Type)
			at := roundUp(l.size, part.align) + part.align*g.Weighted(7, 1)
			l.add(part, at)
			members = append(members, part.member(part.laid, at))
		}
		l.laid = g.m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members})
	}
	g.layouts[t] = l
	return l
}

func (g *generator) vectorLayout(scalar ir.Type, lanes int) *layout {
	if scalar == ir.Bool {
		scalar = ir.U32
	}
	size := int(scalar.Bits() / 8)
	l := &layout{laid: g.m.Vector(scalar, lanes), size: size * lanes, align: size * [...]int{1: 1, 2, 4, 4}[lanes]}
	for i := range lanes {
		l.fields = append(l.fields, Field{i * size, scalar})
	}
	return l
}

// relay converts between a plain type and its twin in a buffer, either way.
func (g *generator) relay(v ir.Value, to ir.Type) ir.Value {
	from := g.Type(v)
	switch {
	case from == to:
		return v
	case g.isSimple(to):
		return g.convert(v, to)
	case g.m.Version >= 0x10400 && !g.holds(from, is(ir.Bool)) && !g.holds(to, is(ir.Bool)):
		return g.Emit(ir.OpCopyLogical, to, v)
	}
	parts := make([]ir.Value, g.numParts(to))
	for i := range parts {
		parts[i] = g.relay(g.Extract(v, uint32(i)), g.m.Part(to, uint32(i)))
	}
	return g.Emit(ir.OpConstruct, to, parts...)
}
