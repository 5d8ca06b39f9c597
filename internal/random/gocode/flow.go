package gocode

// Blocks, and the statements that have them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/random/choice"
)

// scope is what a statement may do where it stands.
type scope struct {
	depth     int // blocks that may still be opened
	weight    int // how often an invocation may come here
	variables []variable
	targets   []*jumpTarget
	leave     func() // returns from the function

	updatable []string // the totals that atomics may change
	ownsWords bool     // the invocation may write its words
	counters  []string // of the loops that a workgroup runs in step
}

// jumpTarget is a loop or a switch.
type jumpTarget struct {
	label          string
	isLoop, isUsed bool
}

// block runs fill in a scope of its own. At the end, most of that one's variables count towards the sum.
func (g *generator) block(fill func()) {
	outer := g.scope
	g.variables = slices.Clip(g.variables)
	fill()
	defer g.Leave(g.Enter("end"))
	for _, v := range g.variables[len(outer.variables):] {
		if g.Weighted(1, 6) == 1 {
			g.mix(v.text, v.typ)
		} else {
			g.line("_ = %s", v.text)
		}
	}
	g.scope = outer
}

func (g *generator) statements(least, most int) {
	g.block(func() { g.List(statementKind, least, most, g.statement) })
}

// open starts a compound statement, and returns what ends it. Go refuses a label that is not used, so that comes last.
func (g *generator) open(target *jumpTarget) (end func()) {
	outer, before := g.scope, g.body
	g.depth, g.fuel, g.body, g.variables = g.depth-1, g.fuel-1, &strings.Builder{}, slices.Clip(g.variables)
	if target != nil {
		target.label, g.targets = g.name("label"), append(slices.Clip(g.targets), target)
	}
	return func() {
		if target != nil && target.isUsed {
			before.WriteString(target.label + ":\n")
		}
		before.WriteString(g.body.String() + "}\n")
		g.scope, g.body = outer, before
	}
}

func (g *generator) selection() {
	defer g.open(nil)()
	if g.OneIn(5) {
		v := variable{text: g.name("v"), typ: g.sizedType()}
		g.line("if %s := %s; %[1]s&2 == 0 {", v.text, g.value(v.typ, 2))
		g.add(v)
	} else {
		g.line("if %s {", g.condition(2))
	}
	g.statements(1, 2)
	if g.OneIn(4) {
		g.line("} else if %s {", g.condition(1))
		g.statements(1, 2)
	}
	if g.OneIn(2) {
		g.line("} else {")
		g.statements(1, 2)
	}
}

func (g *generator) loop() {
	counter := variable{text: g.name("k"), typ: pick(g, intType, intType, g.sizedType()), fixed: true}
	k, t := counter.text, counter.typ
	few := t.name + "(" + fmt.Sprint(1+g.Below(4)) + ")"
	if g.Weighted(1, 2) == 1 {
		few = "(" + g.value(t, 1) + " & 3)"
	}
	sequence, of, found := g.place(len(g.variables), false, func(t *typ) bool { return t.isSequence() && t.name != "[]Item"+suffixMark })
	form := g.Weighted(3, 3, 2, 2, 2, choice.If(found, 6))
	if form == 3 || form == 4 {
		g.line("%s := %s", k, few)
	}
	defer g.open(&jumpTarget{isLoop: true})()
	switch g.weight *= 4; form {
	case 0:
		g.line("for %s := range %s {\n_ = %[1]s", k, few)
	case 1: // the bound is computed in each round
		g.line("for %s := %s(0); %[1]s < %[3]s; %[1]s++ {", k, t.name, few)
	case 2:
		g.line("for %s := %s; %[1]s > 0 && %[3]s; %[1]s-- {", k, few, g.condition(1))
	case 3:
		g.line("for %s > 0 {\n%[1]s--", k)
	case 4:
		g.line("for {\nif %s == 0 {\nbreak\n}\n%[1]s >>= 1", k)
	default:
		element := variable{text: g.name("e"), typ: of.parts[0]}
		g.line("for %s, %s := range %s {\n_, _ = %[1]s, %[2]s", k, element.text, sequence)
		g.add(element)
		counter.typ = intType
	}
	g.add(counter)
	g.statements(1, 3)
}

func (g *generator) cases() {
	defer g.open(&jumpTarget{})()
	hasTag, count := !g.OneIn(3), 1+g.Below(4)
	if hasTag {
		g.line("switch %s %% 6 {", g.value(pick(g, intType, g.sizedType()), 2))
	} else {
		g.line("switch {")
	}
	otherwise := g.Below(count + 1)
	for i := range count {
		switch {
		case i == count-otherwise:
			g.line("default:")
		case !hasTag:
			g.line("case %s:", g.condition(1))
		case g.OneIn(3):
			g.line("case %d, %d:", i, 5-i%2+10*(i/2))
		default:
			g.line("case %d:", i)
		}
		if g.statements(0, 2); g.OneIn(2) && i < count-1 {
			g.line("fallthrough")
		}
	}
}

// escape leaves under a condition, which does not count as opening a block.
func (g *generator) escape() {
	g.line("if %s {", g.condition(1))
	if g.OneIn(3) {
		g.update()
	}
	defer g.line("}")
	n := g.Below(max(2*len(g.targets), 1))
	if g.OneIn(8) || len(g.targets) == 0 {
		if g.risks() {
			g.line(`panic("by chance")`)
		} else {
			g.leave()
		}
		return
	}
	at := len(g.targets) - 1 - n%len(g.targets)
	target, word := g.targets[at], "break"
	if g.OneIn(2) && target.isLoop {
		word = "continue"
	}
	if g.OneIn(4) || at < len(g.targets)-1 {
		target.isUsed, word = true, word+" "+target.label
	}
	g.line("%s", word)
}
