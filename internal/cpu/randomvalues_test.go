package cpu_test

// The expressions of a random kernel. They lean towards what the analysis of shapes knows about.

import (
	"fmt"
	"strings"
)

// regularity is how an expression is meant to vary. Only uniform is a promise.
type regularity int

const (
	uniform regularity = iota // in a workgroup
	steady                    // made of uniform values, but perhaps assigned where lanes have parted
	perRow
	strided
	varying
)

func (g *generator) constant() *node { return word(fmt.Sprintf("%du", g.number())) }

func (g *generator) variable(r regularity) string {
	return fmt.Sprintf("%%v%d%d", r, g.IntN(variables))
}

func (g *generator) leaf(s scope, r regularity) *node {
	if g.subgroups && !s.alone && r != uniform && g.oneIn(5) {
		return g.acrossSubgroup(s)
	}
	if g.oneIn(3) {
		return word("load " + g.variable(r))
	}
	if len(s.counters) > 0 && g.oneIn(3) {
		if c := pick(g, s.counters...); c.regularity <= r {
			return word("load " + c.name)
		}
	}
	switch r {
	case uniform, steady:
		return pick(g, g.constant(), g.constant(), g.constant(), word(pick(g, "%nx", "%ny", "%nz", "%wx", "%wy", "%wz")),
			word(fmt.Sprintf("%%p# = access @push, 0, %d\nload %%p#", g.IntN(pushWords))),
			word(fmt.Sprintf("%%p# = access @push, 0, %d\nload %%p#", g.IntN(pushWords))))
	case perRow:
		return word(pick(g, "%gy", "%gy", "%gz", "%ly", "%lz", "%row", "%wx"))
	case strided:
		return word(pick(g, "%gx", "%gx", "%gx", "%linear", "%linear", "%lx", "%index"))
	}
	switch {
	case g.cooperates && !g.exact && g.oneIn(3):
		return pick(g, word("load @"+pick(g, scalarBuiltIns...)), word("load @"+pick(g, scalarBuiltIns...)),
			word(fmt.Sprintf("%%m# = load @%s\nextract %%m#, %d", pick(g, maskBuiltIns...), g.IntN(2))))
	case g.oneIn(8):
		return word("%p# = access @"+pick(g, vectorBuiltIns...)+", $0\nload %p#", word("and $0, 3u", g.leaf(s, pick(g, steady, strided))))
	}
	return word("%h# = imul %linear, 0x9e3779b1u\nlshr %h#, " + pick(g, "29u", "26u", "23u"))
}

func (g *generator) anyRegularity() regularity {
	return pick(g, steady, steady, perRow, strided, strided, strided, strided, varying, varying)
}

// atMost is a regularity that keeps the promise of r.
func (g *generator) atMost(r regularity) regularity {
	if r == uniform {
		return r
	}
	return min(r, g.anyRegularity())
}

func (g *generator) word(s scope, r regularity, depth int) *node {
	if depth <= 0 || g.oneIn(4) {
		return g.leaf(s, r)
	}
	x := g.word(s, r, depth-1)
	other := func(r regularity) *node { return g.word(s, r, depth-1-g.IntN(2)) }
	either := func(op string, y *node) *node { return word(op+pick(g, " $0, $1", " $0, $1", " $1, $0"), x, y) }
	switch kind := g.IntN(20); {
	case g.narrow && g.oneIn(10):
		return word(fmt.Sprintf("%%a#: %s = uconvert $0\n%%b#: %[1]s = uconvert $1\n%%c# = %s %%a#, %%b#\n%s %%c#", pick(g, "u8", "u16"),
			pick(g, "iadd", "isub", "imul", "udiv", "srem", "smin", "umax", "ashr", "shl", "and"), pick(g, "uconvert", "sconvert")), x, other(g.atMost(r)))
	case g.oneIn(30):
		left := pick(g, 8, 16, 24, 7)
		return word(fmt.Sprintf("%%l# = shl $0, %du\n%%r# = lshr $0, %du\nor %%l#, %%r#", left, pick(g, 32-left, 32-left, 8)), x)
	case kind < 5:
		return either(pick(g, "iadd", "iadd", "isub"), other(min(r, pick(g, steady, steady, perRow, strided))))
	case kind < 7:
		return word(pick(g, "imul $0, 2u", "imul $0, 3u", "shl $0, 2u", "shl $0, 3u", "imul $0, 64u", "ineg $0", "not $0",
			"imul $0, 0xfffffffeu", "shl $0, 29u", "imul $0, 0x24924925u", "shl $0, 21u", "imul $0, 0x40000001u", "sabs $0"), x)
	case kind < 10:
		return either(pick(g, "umin", "umax", "smin", "smax"), other(min(r, steady)))
	case kind < 12:
		return word(pick(g, "udiv", "urem", "sdiv", "srem", "smod")+" $0, $1", x, other(min(r, steady)))
	case kind < 14:
		return either(pick(g, "and", "and", "or", "xor", "lshr", "ashr", "shl", "imul"), pick(g, g.constant(), other(min(r, perRow))))
	case kind < 15:
		return word("select $0, $1, $2", g.condition(s, g.atMost(r), depth-1), x, other(r))
	case kind < 17 && r != uniform:
		return g.load(s, r, depth-1)
	case kind < 18:
		return g.loadFrom(pick(g, g.inputs...), x, other(min(r, steady)))
	case kind < 19 && r != strided:
		f := g.float(s, r, depth-1)
		return pick(g, bitsOf(f), word("ftos $0", f), word("ftou $0", f))
	}
	return either(pick(g, "iadd", "isub", "xor", "imul", "umulhi", "smulhi", "udiv", "umin", "smax", "and"), other(r))
}

// plainNaN hides the bits of a NaN, which are not defined.
const plainNaN = "%n# = isnan $0\n%f# = select %n#, 7.0, $0\n"

func bitsOf(x *node) *node { return word(plainNaN+"bitcast %f#", x) }

func (g *generator) float(s scope, r regularity, depth int) *node {
	switch kind := g.IntN(8); {
	case kind == 0 && r != uniform:
		return float("load %real")
	case kind == 1:
		return float(pick(g, "0.0", "1.5", "-2.0", "0.1", "1e30"))
	case kind < 4 || depth <= 0:
		return float(pick(g, "utof", "stof", "stof", "bitcast")+" $0", g.word(s, r, depth-1))
	case kind == 4:
		return float("select $0, $1, $2", g.condition(s, g.atMost(r), depth-1), g.float(s, r, depth-1), g.float(s, r, depth-1))
	}
	return float(pick(g, "fadd $0, $1", "fmul $0, $1", "fsub $0, $1", "fdiv $0, $1", "fmin $0, $1", "fma $0, $1, $0", "floor $0", "fneg $0", "sin $0",
		"fabs $0", "fract $0", "fclamp $0, 0.0, 2.0", "fmax $0, 0.0", "inversesqrt $0"),
		g.float(s, r, depth-1), g.float(s, g.atMost(r), depth-1))
}

func (g *generator) condition(s scope, r regularity, depth int) *node {
	switch kind := g.IntN(16); {
	case g.oneIn(24) && r != uniform:
		return truth("%i# = and $0, 3u\n%p# = access @flags, %i#\nload %p#", g.leaf(s, r))
	case g.oneIn(16):
		return g.fits(s, r, depth)
	case kind < 3 && depth > 0:
		return truth(pick(g, "and $0, $1", "and $0, $1", "or $0, $1", "ine $0, $1", "ieq $0, $1", "not $0"),
			g.condition(s, r, depth-1), g.condition(s, g.atMost(r), depth-1))
	case kind < 4 && r != uniform:
		return truth("load %flag")
	case kind < 5:
		return truth(pick(g, "flt", "fle", "funordlt", "fne")+" $0, $1", g.float(s, r, depth-1), g.float(s, g.atMost(r), depth-1))
	case kind < 8:
		return truth(fmt.Sprintf("%%m# = and $0, %du\n%s %%m#, 0u", pick(g, 1, 1, 2, 3, 8, 16, 32), pick(g, "ieq", "ine")), g.word(s, r, depth))
	}
	return truth(pick(g, "ult", "ult", "ule", "slt", "slt", "sle", "ieq", "ine")+pick(g, " $0, $1", " $0, $1", " $1, $0"),
		g.word(s, r, depth), g.word(s, pick(g, min(r, steady), min(r, steady), g.atMost(r)), depth-1))
}

// sweep moves steadily with the invocation's place in the grid.
func (g *generator) sweep(s scope) *node {
	offset := pick(g, word("0u"), g.leaf(s, steady), g.leaf(s, steady), word("imul %gy, $0", g.constant()))
	return word(fmt.Sprintf("%%m# = imul %s, %du\niadd %%m#, $0", pick(g, "%gx", "%gx", "%gx", "%linear", "%gy"),
		pick[uint32](g, 1, 1, 1, 1, 2, 3, 1<<32-1, 1<<32-2)), offset)
}

// guessable is an expression about which guessing code makes one assumption.
func (g *generator) guessable(s scope) *node {
	x, bound, order := g.sweep(s), g.leaf(s, steady), pick(g, " $0, $1", " $0, $1", " $1, $0")
	switch kind := g.IntN(8); {
	case kind < 3:
		return word("%c# = "+pick(g, "ult", "ule", "slt", "sle", "ieq", "ine")+order+"\nselect %c#, 1u, 2u", x, bound)
	case kind < 5:
		x = word(pick(g, "umin", "umax", "smin", "smax")+order, x, bound)
	case kind < 6:
		x = word(pick(g, "udiv", "urem", "sdiv", "srem")+" $0, $1", x, bound)
	default:
		return g.loadFrom(pick(g, g.inputs[:2]...), x, bound)
	}
	return pick(g, x, g.loadFrom(pick(g, g.inputs[:2]...), x, bound))
}

func (g *generator) fits(s scope, r regularity, depth int) *node {
	first := g.word(s, r, depth)
	if r >= strided && g.oneIn(2) {
		first = g.sweep(s)
	}
	return truth(pick(g, "saddfits", "ssubfits", "smulfits", "uaddfits", "umulfits")+" $0, $1",
		first, pick(g, g.constant(), g.word(s, g.atMost(r), depth-1)))
}

// point gives the text that sets %p# to a field of an element, and the field's type.
// A nested array is indexed by the child $1, or by a constant.
func (g *generator) point(a *array, index string) (text, typ string) {
	field := g.IntN(len(a.fields))
	switch {
	case a.nested && g.oneIn(2):
		return fmt.Sprintf("%%j# = urem $1, %du\n%%p# = access %s, %s, %%j#\n", len(a.fields)+g.IntN(2), a.path, index), a.fields[0]
	case len(a.fields) > 1:
		return fmt.Sprintf("%%p# = access %s, %s, %d\n", a.path, index, field), a.fields[field]
	}
	return fmt.Sprintf("%%p# = access %s, %s\n", a.path, index), a.fields[0]
}

// conversions lead from a word to each type, and back.
var conversions = map[string]string{"u32": "copy", "f32": "bitcast", "u8": "uconvert", "u16": "uconvert"}

func loadOf(typ string) string {
	return "%l# = load %p#\n" + conversions[typ] + " %l#"
}

func (g *generator) loadFrom(a *array, index, inner *node) *node {
	if a.header > 0 && g.oneIn(8) {
		return word("%p# = access "+strings.TrimSuffix(a.path, "1")+"0, $0\nload %p#", word("and $0, 7u", index))
	}
	if g.oneIn(16) { // an index that is in range for any number, but not for what a machine makes of a NaN
		index = word("%f#: f32 = bitcast $0\n%r# = "+pick(g, "fract %f#", "fclamp %f#, 0.0, 1.0", "fabs %f#")+"\n%i#: u32 = ftos %r#\nsmin %i#, 1u", index)
	} else if a.elements <= 70 && g.oneIn(2) {
		index = word(fmt.Sprintf("urem $0, %du", a.elements+g.IntN(2)), index)
	}
	text, typ := g.point(a, "$0")
	return word(text+loadOf(typ), index, inner)
}

// pointAtOwn is like point, for one of the invocation's own elements. It may use the children $0 and $1.
func (g *generator) pointAtOwn(a *array) (text, typ string) {
	slot := fmt.Sprintf("%%i# = iadd %s, %du\n", a.own, g.IntN(a.slots))
	if g.oneIn(4) {
		slot = fmt.Sprintf("%%s# = urem $0, %du\n%%i# = iadd %s, %%s#\n", a.slots, a.own)
	}
	text, typ = g.point(a, "%i#")
	return slot + text, typ
}

func (g *generator) load(s scope, r regularity, depth int) *node {
	index, inner := g.word(s, pick(g, r, g.anyRegularity()), depth), g.word(s, g.anyRegularity(), 0)
	owned := pick(g, g.outputs...)
	switch kind := g.IntN(8); {
	case s.reading && kind < 1:
		return g.loadFrom(&array{path: "@tally", fields: []string{"u32"}, elements: sharedWords}, index, inner)
	case s.reading && kind < 6:
		return g.loadFrom(g.shared, index, inner)
	case kind < 3:
		return g.loadFrom(pick(g, g.inputs[:2]...), index, inner)
	case kind < 5:
		return g.loadFrom(pick(g, g.locals...), index, inner)
	case kind < 6 && g.cooperates:
		owned = g.shared
	}
	text, typ := g.pointAtOwn(owned)
	return word(text+loadOf(typ), index, inner)
}
