package gocode

// Types, and constants of them.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/random/choice"
)

type typ struct {
	name   string
	kind   reflect.Kind
	scalar reflect.Type // or nil
	parts  []*typ       // the fields, or the one element
	length int          // of an array
}

func scalarOf[T any]() *typ {
	t := reflect.TypeFor[T]()
	return &typ{name: t.Name(), kind: t.Kind(), scalar: t}
}

var (
	boolType, intType, uint32Type = scalarOf[bool](), scalarOf[int](), scalarOf[uint32]()
	int32Type, uint64Type         = scalarOf[int32](), scalarOf[uint64]()
	float32Type, float64Type      = scalarOf[float32](), scalarOf[float64]()
	int64Type                     = scalarOf[int64]()

	scalarTypes = []*typ{
		int32Type, intType, intType, float32Type, float32Type, float64Type, boolType, int64Type, uint64Type,
		scalarOf[int8](), scalarOf[uint8](), scalarOf[int16](), scalarOf[uint16](),
	}
)

func arrayOf(elem *typ, length int) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", length, elem.name), kind: reflect.Array, parts: []*typ{elem}, length: length}
}

func sliceOf(elem *typ) *typ {
	return &typ{name: "[]" + elem.name, kind: reflect.Slice, parts: []*typ{elem}}
}

func (t *typ) isScalar() bool   { return t.scalar != nil }
func (t *typ) isFloat() bool    { return t == float32Type || t == float64Type }
func (t *typ) isSigned() bool   { return t.kind >= reflect.Int && t.kind <= reflect.Int64 }
func (t *typ) isSequence() bool { return t.kind == reflect.Array || t.kind == reflect.Slice }
func (t *typ) isValue() bool    { return t.kind != reflect.Slice }

// isSized reports whether t is an integer that wraps.
func (t *typ) isSized() bool { return t.kind > reflect.Int && t.kind <= reflect.Uint64 }

func (t *typ) is(other *typ) bool { return t.name == other.name }

// holds reports whether t, or a part of it at any depth, passes a test.
func (t *typ) holds(test func(*typ) bool) bool {
	return test(t) || slices.ContainsFunc(t.parts, func(part *typ) bool { return part.holds(test) })
}

func field(i int) string { return string(rune('A' + i)) }

func (t *typ) reflect() reflect.Type {
	switch {
	case t.isScalar():
		return t.scalar
	case t.kind == reflect.Array:
		return reflect.ArrayOf(t.length, t.parts[0].reflect())
	}
	fields := make([]reflect.StructField, len(t.parts))
	for i, part := range t.parts {
		fields[i] = reflect.StructField{Name: field(i), Type: part.reflect()}
	}
	return reflect.StructOf(fields)
}

func (g *generator) scalarType() *typ { return pick(g, g.scalars...) }

func (g *generator) sizedType() *typ {
	if t := g.scalarType(); t.isSized() {
		return t
	}
	return uint32Type
}

// anyType is nested at most that deep, unless it was made before.
func (g *generator) anyType(depth int) *typ {
	defer g.Leave(g.Enter("type"))
	switch g.Weighted(7, choice.If(depth > 0, 2), choice.If(depth > 0, 1), choice.If(depth > 1 && len(g.types) > 0, 2)) {
	case 1:
		t := arrayOf(g.anyType(depth-1), pick(g, 2, 1, 3, 4, 5))
		g.types = append(g.types, t)
		return t
	case 2:
		return g.newStruct(g.name("Record"), depth)
	case 3:
		return pick(g, g.types...)
	}
	return g.scalarType()
}

func (g *generator) newStruct(name string, depth int) *typ {
	defer g.Leave(g.Enter("struct"))
	t, fields := &typ{kind: reflect.Struct}, ""
	for i := range 1 + g.Below(4) {
		t.parts = append(t.parts, g.anyType(depth-1))
		fields += field(i) + " " + t.parts[i].name + "\n"
	}
	t.name = g.declare(name, "type NAME struct {\n"+fields+"}")
	g.types = append(g.types, t)
	return t
}

// literal makes a composite of parts, of which it may leave out some.
func (g *generator) literal(t *typ, part func(*typ) string) string {
	var list []string
	for i := range max(t.length, len(t.parts)) {
		switch {
		case g.Weighted(1, 5) == 0:
		case t.kind == reflect.Array:
			list = append(list, fmt.Sprintf("%d: %s", i, part(t.parts[0])))
		default:
			list = append(list, field(i)+": "+part(t.parts[i]))
		}
	}
	return "(" + t.name + "{" + strings.Join(list, ", ") + "})"
}

// constant is never 0 if it is a number, so that it can divide.
func (g *generator) constant(t *typ) string {
	defer g.Leave(g.Enter("constant"))
	switch {
	case !t.isScalar():
		return g.literal(t, g.constant)
	case t == boolType:
		return pick(g, "false", "true")
	case t == intType:
		return pick(g, "1", "2", "3", "4", "7", "(-1)", "(-5)", "100")
	case t.isFloat():
		return t.name + "(" + pick(g, "1", "2", "0.5", "-1", "3", "0.1", "-2.75", "1e30", "1e-40", "16777217") + ")"
	}
	width := t.scalar.Bits()
	small, power := uint64(1+g.Below(9)), uint64(1)<<g.Below(width)
	bits := pick(g, small, small, power, power-1, power+1, -small, 1<<(width-1), 1<<(width-1)-1, g.Bits()) << (64 - width)
	if bits == 0 {
		return t.name + "(1)"
	} else if t.isSigned() {
		return fmt.Sprintf("%s(%d)", t.name, int64(bits)>>(64-width))
	}
	return fmt.Sprintf("%s(%d)", t.name, bits>>(64-width))
}

// digest returns a word that depends on all of a value, less the bits of its NaNs.
func (g *generator) digest(x string, t *typ) string {
	switch {
	case t == float32Type:
		return "math.Float32bits(" + g.withoutNaN(x) + ")"
	case t == float64Type:
		return g.digest("math.Float64bits("+g.withoutNaN(x)+")", uint64Type)
	case t.isSized() && t.scalar.Bits() == 64:
		return g.declare("fold", "func NAME[T int64 | uint64](x T) uint32 { return uint32(x) ^ uint32(x>>32)*3 }") + "(" + x + ")"
	case t.isScalar():
		return g.convert(x, t, uint32Type)
	}
	body := ""
	if t.isSequence() {
		body = "for _, part := range x {\nh = h*31 + " + g.digest("part", t.parts[0]) + "\n}\n"
	} else {
		for i, part := range t.parts {
			body += "h = h*31 + " + g.digest("x."+field(i), part) + "\n"
		}
	}
	name := "digest" + strings.NewReplacer("[", "_", "]", "_", suffixMark, "_").Replace(t.name) + "_"
	return g.declare(name, "func NAME(x "+t.name+") (h uint32) {\n"+body+"return\n}") + "(" + x + ")"
}

func (g *generator) withoutNaN(x string) string {
	return g.declare("plain", "func NAME[F float32 | float64](x F) F {\nif x != x {\nreturn 7\n}\nreturn x\n}") + "(" + x + ")"
}
