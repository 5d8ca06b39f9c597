// Package gocode writes random Go kernels, for tests that hold weft to Go's own compiler.
//
// Whatever the choices, a kernel compiles, ends, has no race, and relies on nothing that
// Go leaves open or that weft does otherwise: an int stays small, each float result is
// rounded by a conversion, a float that becomes an integer is in range, and a call
// that has an effect is a statement of its own. Some kernels may panic.
package gocode

import (
	"fmt"
	"go/format"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/random/choice"
)

// OwnWords is how many words each invocation has to itself.
const OwnWords = 4

// Kernel is the source of a function, and of what it needs:
//
//	func Kernel(t lane.Thread, p Item, in, out []Item, words, twin []uint32, totals []Totals)
//
// An invocation reads any of in. It writes its own element of out, and its own
// words of the next two, which may be the same memory. All update the totals, with atomics.
// A kernel that cooperates has barriers, and a last parameter that is shared memory.
type Kernel struct {
	Item, Totals reflect.Type // have the fields of the source's
	Invocations  int          // whole workgroups, if it cooperates
	GroupSize    int
	Cooperates   bool
	HasFloats    bool
	Seed         uint64 // for the data
	text         string
}

// suffixMark ends each name at package level, so that one package can hold many kernels.
const suffixMark = "§"

// Source returns a file of a package. Its kernel and that one's type are called Kernel and Item, and then the suffix.
func (k *Kernel) Source(pkg, suffix string) []byte {
	header := "package " + pkg + "\n\nimport (\n"
	for _, imported := range [...]string{"math", "math/bits", "github.com/weft/weft/lane"} {
		if strings.Contains(k.text, path.Base(imported)+".") {
			header += fmt.Sprintf("%q\n", imported)
		}
	}
	return []byte(header + ")\n\n" + strings.ReplaceAll(k.text, suffixMark, suffix))
}

// String returns the source, formatted.
func (k *Kernel) String() string {
	source := k.Source("kernels", "")
	if formatted, err := format.Source(source); err == nil {
		return string(formatted)
	}
	return string(source)
}

type generator struct {
	*choice.Stream
	scope
	body         *strings.Builder // of the function in hand
	outside      strings.Builder  // types, tables and finished functions
	declared     map[string]bool
	scalars      []*typ
	types        []*typ
	item, totals *typ
	cell         *typ               // what each invocation has of shared memory
	isSummed     [len(atomics)]bool // what the atomics on a field return goes into the checksum
	tables       []variable
	helpers      []*helper
	names        int
	fuel         int // statements that may still be compound
	nested       int // expressions that are open
	mayPanic     bool
}

func pick[T any](g *generator, list ...T) T { return choice.Pick(g.Stream, list...) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g.body, format+"\n", args...) }

// declare adds something at package level, unless it is there, and returns its name.
func (g *generator) declare(name, format string) string {
	if name += suffixMark; !g.declared[name] {
		g.declared[name] = true
		g.outside.WriteString("\n" + strings.Replace(format, "NAME", name, 1) + "\n")
	}
	return name
}

// risks says whether to do something that may panic.
func (g *generator) risks() bool { return g.OneIn(6) && g.mayPanic }

// Generate makes a kernel.
func Generate(s *choice.Stream) *Kernel {
	g := &generator{Stream: s, body: &strings.Builder{}, declared: map[string]bool{}, scalars: []*typ{uint32Type}}
	k := &Kernel{Seed: g.Bits(), Invocations: pick(g, 1, 3, 9, 35, 35, 40, 70), GroupSize: pick(g, 64, 1, 8, 24), Cooperates: g.OneIn(3)}
	// Which invocation of a workgroup with barriers panics first is not defined.
	g.mayPanic, g.fuel = g.OneIn(5) && !k.Cooperates, pick(g, 4, 4, 8, 8, 20)
	g.List("scalar", 1, 4, func() { g.scalars = append(g.scalars, pick(g, scalarTypes...)) })
	item := g.newStruct("Item", 2)
	g.item, k.HasFloats = item, slices.ContainsFunc(g.scalars, (*typ).isFloat)
	g.declareTotals()
	k.Item, k.Totals = item.reflect(), g.totals.reflect()
	g.List("table", 0, 1, g.declareTable)
	tile := ""
	if k.Cooperates {
		k.GroupSize = pick(g, 1, 3, 8, 24, 40, 64)
		k.Invocations, tile = k.GroupSize*pick(g, 1, 2, 3), g.declareTile(k.GroupSize)
	}

	g.line("//weft:kernel size=%d", k.GroupSize)
	g.line("func Kernel§(t lane.Thread, p Item§, in, out []Item§, words, twin []uint32, totals []Totals§%s) {", tile)
	g.line("i := t.Global.X\nsum := uint32(i) * 0x9e3779b1")
	g.line("own, same := words[%d*i:%[1]d*i+%[1]d], twin[%[1]d*i:][:%[1]d]\n_ = same", OwnWords)
	g.scope = scope{depth: 3, weight: 1, leave: func() { g.line("own[0] += sum\nreturn") }, updatable: []string{"totals"}, ownsWords: true}
	g.variables = append([]variable{
		{text: "p", typ: item}, {text: "in", typ: sliceOf(item), fixed: true}, {text: "out[i]", typ: item},
		{text: "own", typ: sliceOf(uint32Type)}, {text: "same", typ: sliceOf(uint32Type)},
		{text: "i", typ: intType, fixed: true}, {text: "sum", typ: uint32Type},
	}, g.tables...)
	g.block(func() {
		g.List(statementKind, 1, 3, g.declareVariable)
		if k.Cooperates {
			g.cooperate()
			g.List(statementKind, 0, 2, g.statement)
		} else {
			g.List(statementKind, 2, 7, g.statement)
		}
	})
	g.line("own[0] += sum\n}")
	k.text = g.body.String() + g.outside.String()
	return k
}

func (g *generator) declareTable() {
	t := arrayOf(g.anyType(1), pick(g, 2, 3, 8))
	g.tables = append(g.tables, variable{text: g.declare(g.name("table"), "var NAME = "+g.constant(t)), typ: t, fixed: true})
}
