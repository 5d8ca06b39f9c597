package gocode

// Expressions, which have no effect but a panic. Only an operand may be constant, since
// Go refuses constants that overflow.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/random/choice"
)

// variable is anything that has a name, or that a pointer leads to.
type variable struct {
	text    string
	typ     *typ
	fixed   bool   // nothing assigns to it, or takes its address
	pointer string // that leads to it, if that can be set
	movable bool   // it is a slice that can be set
}

// someVariable returns one among the first count that passes a test, and leans towards the last.
func (g *generator) someVariable(count int, test func(variable) bool) (index int, found bool) {
	var passed []int
	for i, v := range slices.Backward(g.variables[:count]) {
		if test(v) {
			passed = append(passed, i)
		}
	}
	if n := g.Below(12); len(passed) > 0 {
		return passed[n%len(passed)], true
	}
	return 0, false
}

// place returns a part that passes a test, of one of the first count variables.
func (g *generator) place(count int, toWrite bool, test func(*typ) bool) (text string, t *typ, found bool) {
	defer g.Leave(g.Enter("place"))
	at, found := g.someVariable(count, func(v variable) bool { return (!toWrite || !v.fixed) && v.typ.holds(test) })
	if !found {
		return "", nil, false
	}
	text, t = g.variables[at].text, g.variables[at].typ
	for !test(t) || slices.ContainsFunc(t.parts, func(part *typ) bool { return part.holds(test) }) && g.OneIn(2) {
		i := g.Below(len(t.parts))
		for !t.parts[i].holds(test) {
			i = (i + 1) % len(t.parts)
		}
		if t.isSequence() {
			text += "[" + g.index(text, t) + "]"
		} else {
			text += "." + field(i)
		}
		t = t.parts[i]
	}
	return text, t, true
}

// index is into a sequence, which is never empty.
func (g *generator) index(of string, t *typ) string {
	defer g.Leave(g.Enter("index"))
	length := fmt.Sprint(t.length)
	if t.kind == reflect.Slice {
		length = "len(" + of + ")"
	}
	switch open := g.nested < 4; g.Weighted(3, choice.If(open, 3), choice.If(open, 2), choice.If(open && g.mayPanic, 1), choice.If(of == "in", 9)) {
	case 1:
		return fmt.Sprintf("%s %% uint32(%s)", g.value(uint32Type, g.Below(2)), length)
	case 2:
		return fmt.Sprintf("min(max(%s, 0), %s-1)", g.value(intType, g.Below(2)), length)
	case 3:
		return fmt.Sprintf("%s %% %d", g.value(pick(g, intType, g.sizedType()), 1), max(t.length, OwnWords)+1)
	case 4:
		return "i"
	}
	return fmt.Sprint(g.Below(max(t.length, 1)))
}

// value is an expression that is no constant. If it is an int, it is less than 1000 from 0.
func (g *generator) value(t *typ, depth int) string {
	defer g.Leave(g.Enter("value"))
	g.nested++
	defer func() { g.nested-- }()
	deep := depth > 0 && g.nested < 6
	switch g.Weighted(4, choice.If(deep, 16), choice.If(deep && t.isScalar(), 3), choice.If(deep && g.fuel > 0 && g.depth > 0, 1)) {
	case 1:
		return g.compute(t, depth-1)
	case 2:
		from := g.scalarType()
		return g.convert(g.value(from, depth-1), from, t)
	case 3:
		return g.pureCall(t)
	}
	test := t.is
	if g.OneIn(4) && t.isScalar() {
		test = (*typ).isScalar
	}
	if text, from, found := g.place(len(g.variables), false, test); found {
		return g.convert(text, from, t)
	} else if !t.isScalar() {
		return g.constant(t)
	}
	return g.convert("(sum>>9)", uint32Type, t)
}

func (g *generator) operand(t *typ, depth int) string {
	if g.Weighted(1, 2) == 0 {
		return g.constant(t)
	}
	return g.value(t, depth)
}

func (g *generator) convert(x string, from, to *typ) string {
	switch {
	case from.is(to):
		return x
	case from == boolType:
		return g.declare("number", "func NAME[T int | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](b bool) T {\n"+
			"if b {\nreturn 1\n}\nreturn 0\n}") + "[" + to.name + "](" + x + ")"
	case to == boolType && from.isFloat():
		return "(" + x + " < 1)"
	case to == boolType:
		return "(" + x + "&1 != 0)"
	case from.isFloat() && !to.isFloat():
		whole := g.declare("whole", "func NAME[F float32 | float64](x F) int32 {\nif x > -2e9 && x < 2e9 {\nreturn int32(x)\n}\nreturn 3\n}")
		return g.convert(whole+"("+x+")", int32Type, to)
	case to == intType:
		return "int(int8(" + x + "))"
	}
	return to.name + "(" + x + ")"
}

func (g *generator) compute(t *typ, depth int) string {
	switch {
	case t == boolType:
		return g.condition(depth)
	case t == intType:
		return "(" + g.largeInt(depth+1) + " % 1000)"
	case t.isFloat():
		return t.name + "(" + g.float(t, depth) + ")"
	case t.isScalar():
		return "(" + g.integer(t, depth) + ")"
	}
	return g.literal(t, func(part *typ) string { return g.operand(part, depth) })
}

// either puts an operator between two expressions, in either order.
func (g *generator) either(x, op, y string) string {
	if g.OneIn(3) {
		x, y = y, x
	}
	return x + " " + op + " " + y
}

// divisor is not 0, unless the kernel may panic.
func (g *generator) divisor(t *typ, depth int) string {
	if y := g.operand(t, depth); g.risks() {
		return y
	} else if g.OneIn(2) {
		return "(" + y + " | 1)"
	}
	return g.constant(t)
}

func (g *generator) shiftCount(t *typ) string {
	switch g.Weighted(3, 2, 1) {
	case 1:
		return "(" + g.value(pick(g, intType, g.sizedType()), 1) + " & " + pick(g, "7", "31", "63", "127") + ")"
	case 2:
		if count := g.sizedType(); !count.isSigned() || g.risks() {
			return g.value(count, 0)
		}
	}
	return fmt.Sprint(g.Below(t.scalar.Bits() + 2))
}

var wrappingOperators = []string{"+", "+", "-", "*", "^", "&", "|", "&^"}

func (g *generator) integer(t *typ, depth int) string {
	x := g.value(t, depth)
	switch g.Weighted(10, 3, 4, 2, 2, 1, choice.If(!t.isSigned(), 3)) {
	case 1:
		return x + pick(g, " / ", " % ") + g.divisor(t, depth)
	case 2:
		return x + pick(g, " << ", " >> ") + g.shiftCount(t)
	case 3:
		return pick(g, "-", "^") + x
	case 4:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, g.operand(t, depth))
	case 5:
		return t.name + "(" + g.largeInt(2) + ") + " + x
	case 6:
		if width := t.scalar.Bits(); g.OneIn(3) {
			return fmt.Sprintf("bits.RotateLeft%d(%s, %s)", width, x, g.operand(intType, 0))
		}
		return fmt.Sprintf("%s(bits.%s%d(%s))", t.name, pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse"), t.scalar.Bits(), x)
	}
	return g.either(x, pick(g, wrappingOperators...), g.operand(t, depth))
}

// largeInt stays far from 32 bits, where weft would fault.
func (g *generator) largeInt(depth int) string {
	defer g.Leave(g.Enter("int"))
	if depth <= 0 {
		return g.value(intType, 0)
	}
	switch g.Weighted(4, 2, 2, 1, 1, 1) {
	case 1:
		return "(" + g.value(intType, 0) + " * " + g.operand(intType, depth-1) + ")"
	case 2:
		return "(" + g.largeInt(depth-1) + pick(g, " / ", " % ") + g.divisor(intType, 0) + ")"
	case 3:
		return "(" + g.largeInt(depth-1) + " >> " + g.shiftCount(int32Type) + ")"
	case 4:
		return "(" + g.value(intType, 0) + " << (" + g.operand(intType, 0) + " & 7))"
	case 5:
		return pick(g, "min", "max") + "(-" + g.largeInt(depth-1) + ", " + g.operand(intType, 0) + ")"
	}
	return "(" + g.either(g.largeInt(depth-1), pick(g, "+", "+", "-", "-", "&", "|", "^"), g.operand(intType, depth-1)) + ")"
}

func (g *generator) float(t *typ, depth int) string {
	x := g.value(t, depth)
	switch g.Weighted(10, 1, 2, 3, 1, choice.If(t == float32Type, 3), 1) {
	case 1:
		return "-" + x
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, g.operand(t, depth))
	case 3:
		return fmt.Sprintf("math.%s(float64(%s))", pick(g, "Abs", "Sqrt", "Floor", "Ceil", "Trunc", "Round", "RoundToEven", "Logb"), x)
	case 4:
		return fmt.Sprintf("math.%s(float64(%s), float64(%s))", pick(g, "Copysign", "Dim", "Nextafter", "Mod"), x, g.withoutNaN(g.operand(t, depth)))
	case 5:
		if g.OneIn(3) {
			return fmt.Sprintf("lane.%s(%s, %s, %s)", pick(g, "FMA", "Mix", "SmoothStep"), x, g.operand(t, 0), g.operand(t, 0))
		}
		return fmt.Sprintf("lane.%s(%s)", pick(g, "Abs", "Floor", "Fract", "Sign", "Sqrt", "InverseSqrt", "Sin", "Exp2", "Log"), x)
	case 6: // what is computed in float64 and rounded once may or may not be the same in float32
		return fmt.Sprintf("float64(float64(%s) %s float64(%s)) + float64(%s)", x, pick(g, "*", "+", "/"), g.operand(t, 0), g.operand(t, 0))
	}
	return g.either(x, pick(g, "+", "-", "*", "+", "*", "/"), g.operand(t, depth))
}

var comparisons = strings.Fields("< <= > >= == !=")

func (g *generator) condition(depth int) string {
	defer g.Leave(g.Enter("condition"))
	switch g.Weighted(3, 7, choice.If(depth > 0, 4), choice.If(depth > 0, 1), 1) {
	case 0:
		return fmt.Sprintf("(sum*0x85ebca6b>>%d&3 == 0)", 8+g.Below(20))
	case 2:
		return "(" + g.condition(depth-1) + pick(g, " && ", " || ", " != ") + g.condition(depth-1) + ")"
	case 3:
		return "(!" + g.condition(depth-1) + ")"
	case 4:
		if x, t, found := g.place(len(g.variables), false, (*typ).isValue); found {
			return "(" + x + pick(g, " == ", " != ") + g.value(t, 0) + ")"
		}
	}
	t := g.scalarType()
	if t == boolType {
		return g.value(t, 0)
	}
	return "(" + g.either(g.value(t, depth), pick(g, comparisons...), g.operand(t, depth)) + ")"
}
