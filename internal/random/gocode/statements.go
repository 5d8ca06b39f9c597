package gocode

// Statements that open no block: declarations, assignments, and the use of pointers and slices.

import (
	"fmt"

	"github.com/weft/weft/internal/random/choice"
)

const statementKind choice.Kind = "statement"

func (g *generator) statement() {
	opens := g.depth > 0 && g.fuel > 0
	kinds := [...]struct {
		weight int
		add    func()
	}{
		{3, g.show},
		{6, g.assign},
		{5, g.update},
		{2, g.assignTogether},
		{2, g.declareVariable},
		{2, g.declarePointer},
		{2, g.declareSlice},
		{3, g.redirect},
		{1, g.copyOrClear},
		{choice.If(opens, 5), g.selection},
		{choice.If(opens && g.weight < 30, 8), g.loop},
		{choice.If(opens, 3), g.cases},
		{1 + choice.If(len(g.targets) > 0, 6), g.escape},
		{choice.If(opens, 4), g.call},
		{choice.If(len(g.updatable) > 0, 3), g.atomic},
		{choice.If(g.ownsWords, 1), g.ownAtomic},
	}
	var weights [len(kinds)]int
	for i, k := range kinds {
		weights[i] = k.weight
	}
	kinds[g.Weighted(weights[:]...)].add()
}

func (g *generator) mix(x string, t *typ) { g.line("sum = sum*31 + %s", g.digest(x, t)) }

func (g *generator) show() {
	t := g.scalarType()
	g.mix(g.value(t, 3), t)
}

func (g *generator) add(v variable) { g.variables = append(g.variables, v) }

func (g *generator) declareVariable() {
	v := variable{text: g.name("v"), typ: g.anyType(2)}
	if g.Weighted(1, 4) == 0 {
		g.line("var %s %s", v.text, v.typ.name)
	} else {
		g.line("%s := %s", v.text, g.operand(v.typ, 2))
	}
	g.add(v)
}

// target is a place to write to. The sum is always one.
func (g *generator) target(test func(*typ) bool) (string, *typ) {
	text, t, _ := g.place(len(g.variables), true, test)
	return text, t
}

func (g *generator) assign() {
	if text, t := g.target((*typ).isValue); text == "sum" {
		g.mix(g.value(t, 2), t)
	} else {
		g.line("%s = %s", text, g.operand(t, 3))
	}
}

func (g *generator) update() {
	text, t := g.target(func(t *typ) bool { return t.isSized() || t.isFloat() })
	switch how := g.Weighted(6, 2, 1, 1); {
	case how == 1:
		g.line("%s%s", text, pick(g, "++", "--"))
	case t.isFloat():
		g.line("%s %s= %s", text, pick(g, "+", "-"), g.operand(t, 2))
	case how == 0 || text == "sum":
		g.line("%s %s= %s", text, pick(g, "+", "-", "^", "+", pick(g, wrappingOperators...)), g.operand(t, 2))
	case how == 2:
		g.line("%s %s= %s", text, pick(g, "/", "%"), g.divisor(t, 1))
	default:
		g.line("%s %s= %s", text, pick(g, "<<", ">>"), g.shiftCount(t))
	}
}

// assignTogether reads all indices and values before it writes any.
func (g *generator) assignTogether() {
	first, t := g.target((*typ).isValue)
	if g.OneIn(2) {
		second, _ := g.target(t.is)
		g.line("%s, %s = %[2]s, %[1]s", first, second)
		return
	}
	second, other := g.target((*typ).isValue)
	g.line("%s, %s = %s, %s", first, second, g.value(t, 1), g.value(other, 1))
}

func (g *generator) declarePointer() {
	text, t := g.target((*typ).isValue)
	name := g.name("q")
	g.line("%s := &%s", name, text)
	g.add(variable{text: "(*" + name + ")", typ: t, pointer: name})
}

// window returns a slice that is not empty, of one of the first count variables. Any element will do if elem is nil.
func (g *generator) window(count int, elem *typ) (text string, t *typ, found bool) {
	defer g.Leave(g.Enter("window"))
	text, t, found = g.place(count, true, func(t *typ) bool { return t.isSequence() && (elem == nil || t.parts[0].is(elem)) })
	if !found {
		return "", nil, false
	}
	var low, high string
	switch g.Weighted(2, 2, 2, choice.If(g.mayPanic, 1)) {
	case 1:
		low = g.index(text, t)
	case 2:
		high = fmt.Sprintf("1 + %s%%uint32(len(%s))", g.value(uint32Type, 0), text)
	case 3:
		low, high = g.index(text, t), fmt.Sprintf("min(%s&7, len(%s))", g.value(intType, 0), text)
	}
	return text + "[" + low + ":" + high + "]", sliceOf(t.parts[0]), true
}

func (g *generator) declareSlice() {
	if text, t, found := g.window(len(g.variables), nil); found {
		name := g.name("s")
		g.line("%s := %s", name, text)
		g.add(variable{text: name, typ: t, movable: true})
	}
}

// redirect points a pointer or a slice at a variable that is no younger than it is.
func (g *generator) redirect() {
	at, found := g.someVariable(len(g.variables), func(v variable) bool { return v.pointer != "" || v.movable })
	if !found {
		g.declarePointer()
		return
	}
	v, assignment := g.variables[at], ""
	if v.movable {
		text, _, _ := g.window(at+1, v.typ.parts[0])
		assignment = v.text + " = " + text
	} else {
		text, _, _ := g.place(at+1, true, v.typ.is)
		assignment = v.pointer + " = &" + text
	}
	if g.Weighted(1, 3) == 1 {
		assignment = "if " + g.condition(1) + " {\n" + assignment + "\n}"
	}
	g.line("%s", assignment)
}

func (g *generator) copyOrClear() {
	to, t, found := g.window(len(g.variables), nil)
	switch {
	case !found:
	case g.OneIn(4):
		g.line("clear(%s)", to)
	default:
		from, _, _ := g.window(len(g.variables), t.parts[0])
		name := g.name("n")
		g.line("%s := copy(%s, %s)", name, to, from)
		g.add(variable{text: name, typ: intType})
	}
}
