package cpu_test

// The statements of a random kernel. Its variables are locals, which the optimizer turns into phis.

import (
	"fmt"
	"slices"
	"strings"
)

// scope is what a statement may do where it stands.
type scope struct {
	depth    int
	lockstep bool // all invocations of the workgroup that have not returned are here
	reading  bool // between two barriers, where shared memory does not change
	alone    bool // it takes no subgroup operation, as under a lock, where who is active depends on timing
	exits    []exit
	counters []counter
}

// exit is a merge or a continue block. If its construct runs in lockstep, all must go there together.
type exit struct {
	label    string
	lockstep bool
}

type counter struct {
	name       string
	regularity regularity
}

// inside returns the scope of a new construct, and how its conditions may vary.
func (g *generator) inside(s scope) (scope, regularity) {
	s.depth--
	s.exits, s.counters = slices.Clip(s.exits), slices.Clip(s.counters)
	if s.lockstep = s.lockstep && g.oneIn(3); s.lockstep {
		return s, uniform
	}
	return s, g.anyRegularity()
}

func (g *generator) statements(s scope, most int) *node {
	list := statement("")
	for range 1 + g.IntN(most) {
		list.children = append(list.children, g.statement(s))
	}
	return list
}

func (g *generator) statement(s scope) *node {
	switch kind := g.IntN(24); {
	case g.subgroups && s.depth >= 0 && g.oneIn(2):
		return g.parting(s)
	case g.checks && g.oneIn(5):
		return g.check(s)
	case g.streams && g.oneIn(6):
		return g.contribution(s)
	case g.oneIn(12):
		return g.probe(s)
	case g.oneIn(50):
		return g.locked(s)
	case g.oneIn(60):
		return statement("memorybarrier 1u, 0x48u")
	case kind < 3 && s.depth > 0:
		return g.choice(s)
	case kind < 6 && s.depth > 0:
		return g.loop(s)
	case kind < 7 && s.depth > 0:
		return g.cases(s)
	case kind < 9 && (len(s.exits) > 0 || g.oneIn(2)):
		return g.leave(s)
	case kind < 13 && g.cooperates && s.lockstep && !s.reading:
		reading := scope{depth: s.depth, lockstep: true, reading: true, counters: s.counters}
		const barrier = "barrier 2u, 2u, 0x108u"
		return statement("$0\n"+barrier+"\n$1\n"+barrier, g.storeOwn(s, g.shared),
			statement("", g.loadFields(reading, g.shared), g.statements(reading, 2)))
	case kind < 11:
		return g.loadFields(s, pick(g, g.inputs[:2]...))
	case kind < 16:
		return g.effect(s)
	}
	return g.assignment(s)
}

func (g *generator) assignment(s scope) *node {
	r := g.anyRegularity()
	switch kind := g.IntN(10); {
	case kind == 0:
		return statement("store %real, $0", g.float(s, r, 3))
	case kind == 1:
		return statement("store %flag, $0", g.condition(s, r, 2))
	case g.oneIn(20):
		return statement("%i# = and $0, 3u\n%p# = access @flags, %i#\nstore %p#, $1", g.leaf(s, r), g.condition(s, r, 0))
	case kind == 2 && s.lockstep:
		r = uniform
	case kind < 5:
		return statement(fmt.Sprintf("%%o# = load %s\n%%n# = iadd %%o#, $0\nstore %[1]s, %%n#", g.variable(r)), g.word(s, g.atMost(r), 1))
	}
	return statement("store "+g.variable(r)+", $0", g.word(s, r, 3))
}

// mixIn makes a value count towards the result.
func (g *generator) mixIn(value *node) *node {
	return statement(fmt.Sprintf("%%o# = load %s\n%%m# = imul %%o#, 3u\n%%n# = iadd %%m#, $0\nstore %[1]s, %%n#", g.variable(varying)), value)
}

// probe has no effect, so that what follows can still guess.
func (g *generator) probe(s scope) *node {
	switch {
	case g.checks && g.oneIn(2):
		return g.check(s)
	case g.oneIn(6):
		return g.loadFields(s, pick(g, g.inputs[:2]...))
	}
	return g.mixIn(g.guessable(s))
}

// near is an index at a small distance from the one in %at.
func (g *generator) near() *node {
	return word(fmt.Sprintf("%%a# = load %%at\niadd %%a#, %du", pick[uint32](g, 0, 0, 0, 0, 1, 2, 1<<32-1)))
}

func (g *generator) setIndex(s scope) *node {
	return statement("store %at, $0", pick(g, g.sweep(s), g.word(s, g.anyRegularity(), g.IntN(3))))
}

func (g *generator) loadFields(s scope, a *array) *node {
	list := statement("", g.setIndex(s))
	for range 1 + g.IntN(len(a.fields)+1) {
		list.children = append(list.children, g.mixIn(g.loadFrom(a, g.near(), g.leaf(s, steady))))
	}
	return list
}

// storeOf gives the text that stores a word through %p#.
func storeOf(typ, value string) string {
	return "%c#: " + typ + " = " + conversions[typ] + " " + value + "\nstore %p#, %c#"
}

func (g *generator) storeOwn(s scope, a *array) *node {
	list, simple := statement(""), g.oneIn(2)
	for range 1 + g.IntN(len(a.fields)+1) {
		text, typ := g.pointAtOwn(a)
		value := g.word(s, g.anyRegularity(), g.IntN(3))
		switch kind := g.IntN(6); {
		case simple || typ != "u32" || kind == 0:
			text += storeOf(typ, "$2")
		case kind == 1:
			op := pick(g, "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "exchange")
			text += "%r# = " + pick(g, "atomic"+op+" %p#, 1u, 0u, $2", "atomic"+op+" %p#, 1u, 0u, $2", "atomicload %p#, 1u, 0u",
				"atomiccompareexchange %p#, 1u, 0u, 0u, $2, $1") + pick(g, "", "\nstore "+g.variable(varying)+", %r#")
		default:
			text += "%o# = load %p#\n%m# = imul %o#, 5u\n%n# = iadd %m#, $2\nstore %p#, %n#"
		}
		list.children = append(list.children, statement(text, g.leaf(s, g.anyRegularity()), g.leaf(s, g.anyRegularity()), value))
	}
	return list
}

func (g *generator) effect(s scope) *node {
	index, inner, value := g.word(s, g.anyRegularity(), 2), g.leaf(s, g.anyRegularity()), g.word(s, g.anyRegularity(), 2)
	switch kind := g.IntN(12); {
	case kind < 2:
		list := statement("", g.setIndex(s))
		for range 1 + g.IntN(len(g.marks.fields)+1) {
			text, typ := g.point(g.marks, "$0")
			list.children = append(list.children, statement(text+"%n# = imul $0, 7u\n"+storeOf(typ, "%n#"), g.near(), g.leaf(s, steady)))
		}
		return list
	case kind < 3:
		text, _ := g.point(g.counters, "$0")
		return statement(text+"%r# = atomic"+g.atomic+" %p#, 1u, 0u, $2", index, inner, value)
	case kind < 6:
		a := pick(g, g.locals...)
		text, typ := g.point(a, "$0")
		return statement(text+storeOf(typ, "$2"), pick(g, index, word(fmt.Sprintf("urem $0, %du", a.elements), index)), inner, value)
	case kind < 8 && g.cooperates && !s.reading:
		return statement("%i# = and $0, 31u\n%p# = access @tally, %i#\n%r# = atomic"+g.atomic+" %p#, 2u, 0u, $1", index, value)
	}
	return g.storeOwn(s, pick(g, g.outputs...))
}

// check mostly holds, so that later ones get their turn.
func (g *generator) check(s scope) *node {
	r := g.anyRegularity()
	cond := pick(g, g.fits(s, r, 2), g.fits(s, r, 1), g.condition(s, r, 1), truth("ine $0, $1", g.word(s, r, 2), g.constant()),
		truth(fmt.Sprintf("ult $0, %du", g.invocations()-g.IntN(3)), g.word(s, r, 1)))
	if g.oneIn(3) {
		cond = truth(fmt.Sprintf("ine %%linear, %du", g.IntN(g.invocations())))
	}
	return statement(`check $0, $1, $2, 1 [at "k.go" #]`, cond, g.leaf(s, g.anyRegularity()), g.leaf(s, g.anyRegularity()))
}

func (g *generator) contribution(s scope) *node {
	global := func(a *array) string { return strings.Split(a.path, ",")[0] }
	value := g.word(s, g.anyRegularity(), 2)
	if g.oneIn(2) {
		if g.total.fields[0] == "f32" {
			value = float(plainNaN+"%f#", g.float(s, g.anyRegularity(), 1))
		}
		return statement(fmt.Sprintf("reduce %s, $0, %d", global(g.total), g.reduction), value)
	}
	var text string
	var parts []string
	for i, typ := range g.records.fields {
		text += fmt.Sprintf("%%a#x%d = iadd $0, %[1]du\n%%b#x%[1]d: %s = %s %%a#x%[1]d\n", i, typ, conversions[typ])
		parts = append(parts, fmt.Sprintf("%%b#x%d", i))
	}
	op := map[bool]string{true: "construct", false: "copy"}[len(parts) > 1]
	return statement(fmt.Sprintf("%s%%r#: %s = %s %s\nappend %s, %%r#", text, g.record, op, strings.Join(parts, ", "), global(g.records)), value)
}

func (g *generator) choice(s scope) *node {
	inner, r := g.inside(s)
	merge := g.name("merge")
	if g.oneIn(4) {
		inner.exits = append(inner.exits, exit{merge, inner.lockstep})
	}
	otherwise := statement("")
	if g.oneIn(2) {
		otherwise = g.statements(inner, 2)
	}
	const text = "%c# = copy $0\njump if#\nif#: selection merge MERGE\nbranch %c#, yes#, no#\nyes#:\n$1\njump MERGE\nno#:\n$2\njump MERGE\nMERGE:"
	return statement(strings.ReplaceAll(text, "MERGE", merge), g.condition(s, r, 2), g.statements(inner, 3), otherwise)
}

// leave jumps out of some constructs, or returns, under a condition.
func (g *generator) leave(s scope) *node {
	way, r := "return", g.anyRegularity()
	if len(s.exits) > 0 && !g.oneIn(8) {
		if e := pick(g, s.exits[len(s.exits)-1], pick(g, s.exits...), pick(g, s.exits...)); !e.lockstep {
			way = "jump " + e.label
		} else if s.lockstep {
			way, r = "jump "+e.label, uniform
		}
	}
	last := statement("")
	if s.lockstep = false; g.oneIn(2) {
		last = pick(g, g.assignment(s), g.effect(s))
	}
	if way == "return" {
		last = statement("", last, pick(g, statement(""), g.showVariables()))
	}
	return statement("%c# = copy $0\njump if#\nif#: selection merge stay#\nbranch %c#, "+pick(g, "leave#, stay#", "stay#, leave#")+
		"\nleave#:\n$1\n"+way+"\nstay#:", g.condition(s, r, 2), last)
}

func (g *generator) cases(s scope) *node {
	inner, r := g.inside(s)
	merge, count := g.name("merge"), 2+g.IntN(3)
	inner.exits = append(inner.exits, exit{merge, inner.lockstep})
	n := statement("", g.word(s, r, 2))
	head := "%s# = urem $0, 7u\njump switch#\nswitch#: selection merge " + merge + "\nswitch %s#, " + pick(g, merge, "case#x0", "case#x1")
	for i := range count {
		head += fmt.Sprintf(", %d: case#x%[1]d", i)
		next := merge
		if i+1 < count && g.oneIn(3) {
			next = fmt.Sprintf("case#x%d", i+1)
		}
		n.text += fmt.Sprintf("\ncase#x%d:\n$%d\njump %s", i, i+1, next)
		n.children = append(n.children, g.statements(inner, 2))
	}
	n.text = head + ", 5: case#x1" + n.text + "\n" + merge + ":"
	return n
}

// The ways to build a loop around $2. Its counter starts at $0, and $3 is a further condition.
const (
	loopStart = "store COUNTER, $0\nstore ROUNDS, 0u\n%t# = and $1, MASK\njump head#\nhead#: loop merge BREAK continue NEXT\n"
	loopStep  = "NEXT:\n%i# = load COUNTER\n%j# = iadd %i#, STEP\nstore COUNTER, %j#\n%r# = load ROUNDS\n%s# = iadd %r#, 1u\nstore ROUNDS, %s#\n"
	loopTest  = "%k# = load ROUNDS\n%m# = ult %k#, %t#\n"
)

var loopForms = []string{
	loopTest + "branch %m#, body#, BREAK\nbody#:\n$2\njump NEXT\n" + loopStep + "jump head#",
	"jump test#\ntest#:\n" + loopTest + "%c# = and %m#, $3\nbranch %c#, body#, BREAK\nbody#:\n$2\njump NEXT\n" + loopStep + "jump head#",
	"jump body#\nbody#:\n$2\njump NEXT\n" + loopStep + loopTest + "branch %m#, head#, BREAK",
	loopTest + "branch %m#, body#, BREAK\nbody#:\n$2\n%c# = copy $3\nbranch %c#, NEXT, BREAK\n" + loopStep + "jump head#",
}

func (g *generator) loop(s scope) *node {
	inner, r := g.inside(s)
	c, rounds, merge, next := counter{g.name("%counter"), uniform}, g.name("%rounds"), g.name("break"), g.name("next")
	if !inner.lockstep {
		c.regularity = g.anyRegularity()
	}
	g.start("%s: ptr<Function, u32> = local\n%s: ptr<Function, u32> = local", c.name, rounds)
	inner.counters = append(inner.counters, c)
	more := g.condition(inner, g.atMost(r), 1)
	inner.exits = append(inner.exits, exit{next, inner.lockstep}, exit{merge, inner.lockstep})
	names := strings.NewReplacer("COUNTER", c.name, "ROUNDS", rounds, "BREAK", merge, "NEXT", next,
		"MASK", pick(g, "3u", "3u", "5u"), "STEP", pick(g, "1u", "1u", "8u", "33u", "0xffffffffu", "%nx"))
	return statement(names.Replace(loopStart+pick(g, loopForms...)+"\nBREAK:"),
		g.word(s, c.regularity, 1), g.word(s, r, 1), g.statements(inner, 4), more)
}

const (
	lockStart = "%i# = and $0, 3u\n%lock# = access LOCKS, %i#, 0\n%sum# = access LOCKS, %i#, 1\njump head#\nhead#: loop merge done# continue retry#\n" +
		"%held# = atomiccompareexchange %lock#, 1u, 0x48u, 0x42u, 1u, 0u\n%mine# = ieq %held#, 0u\n"
	lockHeld = "%o# = load %sum#\n$2\n%n# = iadd %o#, $1\nstore %sum#, %n#\n%r# = atomicexchange %lock#, 1u, 0x44u, 0u\n"
	lockTest = "jump if#\nif#: selection merge after#\nbranch %mine#, yes#, after#\nyes#:\n" + lockHeld
)

// lockForms release before a break, before the loop's test, and after the loop.
var lockForms = []string{
	lockTest + "jump done#\nafter#:\njump retry#\nretry#:\njump head#\ndone#:",
	lockTest + "jump after#\nafter#:\njump retry#\nretry#:\nbranch %mine#, done#, head#\ndone#:",
	"branch %mine#, done#, retry#\nretry#:\njump head#\ndone#:\n" + lockHeld,
}

func (g *generator) locked(s scope) *node {
	s.lockstep, s.alone = false, true
	return statement(strings.ReplaceAll(lockStart, "LOCKS", g.locks.path)+pick(g, lockForms...),
		g.word(s, g.anyRegularity(), 1), g.word(s, g.anyRegularity(), 1), pick(g, g.assignment(s), g.effect(s)))
}

// showVariables adds to the invocation's word of the last buffer, so that running twice shows too.
func (g *generator) showVariables() *node {
	sum := word("%f# = load %flag\nselect %f#, 1u, $0", bitsOf(float("load %real")))
	for r := range varying + 1 {
		for i := range variables {
			sum = word("%m# = imul $0, 31u\niadd %m#, $1", sum, word(fmt.Sprintf("load %%v%d%d", r, i)))
		}
	}
	return statement("%p# = access @final, 0, %linear\n%o# = load %p#\n%n# = iadd %o#, $0\nstore %p#, %n#", sum)
}
