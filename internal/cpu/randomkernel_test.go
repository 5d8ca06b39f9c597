package cpu_test

// The declarations of a random kernel. Each buffer has a rule of use
// under which the order of invocations cannot matter.

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/weft/weft/internal/collect"
)

// array is a buffer or a variable whose elements have one or more fields.
type array struct {
	path      string   // what goes before the index in an access
	fields    []string // their types
	nested    bool     // an element is an array, so a computed index can pick the field
	header    int      // bytes before the elements
	stride    int
	alignment int
	elements  int // that the kernel is likely to reach

	// Where each invocation owns elements: the first of them, and how many.
	own   string
	slots int
}

type generator struct {
	*rand.Rand
	size, groups [3]int
	declarations []string
	prologue     []string
	body         *node
	names        int

	// What the kernel may have.
	cooperates bool
	narrow     bool // 8- and 16-bit integers
	exact      bool // it is a Go kernel
	checks     bool
	subgroups  bool
	streams    bool // appends and reductions

	buffers  []*array // by binding
	inputs   []*array // are only read
	outputs  []*array // have an owner for each element; the last two are alike, and may alias
	marks    *array   // are only written, with what follows from the address
	counters *array   // take one atomic op that commutes, whose result is unused
	locks    *array   // each is followed by the sum that it guards
	records  *array   // are appended
	total    *array   // is reduced into
	locals   []*array
	shared   *array // has owners too, but anyone may read it between two barriers

	atomic    string // that op
	record    string // the type of the records
	reduction collect.Reduction
}

const (
	pushWords   = 8
	sharedWords = 21
	// Variables, for each regularity. Those that are uniform are assigned only in lockstep.
	variables = 2
)

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(format string, args ...any) {
	g.declarations = append(g.declarations, fmt.Sprintf(format, args...))
}

func (g *generator) start(format string, args ...any) {
	g.prologue = append(g.prologue, fmt.Sprintf(format, args...))
}

func (g *generator) extent(axis int) int { return g.size[axis] * g.groups[axis] }
func (g *generator) groupSize() int      { return g.size[0] * g.size[1] * g.size[2] }
func (g *generator) invocations() int    { return g.extent(0) * g.extent(1) * g.extent(2) }

func seededGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 1))} }

func newGenerator(seed uint64) *generator {
	g := seededGenerator(seed)
	g.cooperates, g.narrow, g.exact = g.oneIn(3), g.oneIn(3), g.oneIn(3)
	g.checks, g.streams = g.exact && g.oneIn(2), g.exact && g.oneIn(2)
	return g.generate()
}

func (g *generator) generate() *generator {
	g.chooseGrid()
	g.declareBuiltIns()
	g.declareBuffers()
	g.declareStreams()
	g.declareVariables()
	s := scope{lockstep: true, depth: 1 + g.IntN(3)}
	first, most := statement(""), pick(g, 1, 7, 7)
	for range g.IntN(4) {
		first.children = append(first.children, g.probe(s))
	}
	g.body = statement("", first, g.statements(s, most), g.showVariables())
	return g
}

func (g *generator) chooseGrid() {
	g.size = pick(g, [][3]int{
		{1, 1, 1}, {3, 5, 2}, {8, 8, 1}, {16, 16, 1}, {24, 1, 1}, {33, 1, 1}, {64, 1, 1}, {100, 1, 1}, {256, 1, 1},
		{32, 2, 1}, {8, 1, 1}, {4, 4, 4}, {16, 3, 2}, {8, 3, 3}, {2, 4, 3}, {24, 2, 2}, {1, 8, 1}, {48, 2, 1},
	}...)
	width := pick(g, 33, 40, 70, 100, 135, 300)
	g.groups = [3]int{(width + g.size[0] - 1) / g.size[0], pick(g, 1, 1, 2, 5, 9), pick(g, 1, 1, 1, 2)}
	for _, axis := range []int{2, 1, 0} {
		for g.invocations() > 800 && g.groups[axis] > 1 {
			g.groups[axis]--
		}
	}
}

var vectorBuiltIns = []string{"GlobalInvocationId", "LocalInvocationId", "WorkgroupId", "NumWorkgroups"}

var scalarBuiltIns = []string{"LocalInvocationIndex", "SubgroupLocalInvocationId", "SubgroupId", "NumSubgroups", "SubgroupSize"}

var maskBuiltIns = []string{"SubgroupEqMask", "SubgroupGeMask", "SubgroupGtMask", "SubgroupLeMask", "SubgroupLtMask"}

func (g *generator) declareBuiltIns() {
	for i, names := range [][]string{vectorBuiltIns, scalarBuiltIns, maskBuiltIns} {
		for _, name := range names {
			g.declare("global @%s: ptr<Input, %s> [BuiltIn %[1]s]", name, []string{"vec3<u32>", "u32", "vec4<u32>"}[i])
		}
	}
	for _, name := range vectorBuiltIns {
		g.start("%%%s = load @%[1]s", name)
		for axis := range 3 {
			g.start("%%%c%c = extract %%%s, %d", name[0]-'A'+'a', 'x'+axis, name, axis)
		}
	}
	g.start("%%index = load @LocalInvocationIndex")
	g.start("%%plane = imul %%gz, %du\n%%row = iadd %%plane, %%gy", g.extent(1))
	switch kind := g.IntN(8); {
	case kind == 0:
		g.start("%%before = imul %%gx, %du\n%%linear = iadd %%before, %%row", g.extent(1)*g.extent(2))
	case kind == 1:
		g.start("%%w1 = imul %%wz, %%ny\n%%w2 = iadd %%w1, %%wy\n%%w3 = imul %%w2, %%nx\n%%w4 = iadd %%w3, %%wx")
		g.start("%%before = imul %%w4, %du\n%%linear = iadd %%before, %%index", g.groupSize())
	case g.extent(0) == g.invocations():
		g.start("%%linear = copy %%gx")
	case kind < 5:
		g.start("%%before = imul %%row, %du\n%%linear = iadd %%before, %%gx", g.extent(0))
	default:
		g.start("%%width = imul %%nx, %du\n%%before = imul %%row, %%width\n%%linear = iadd %%before, %%gx", g.size[0])
	}
}

var sizes = map[string]int{"u8": 1, "u16": 2, "u32": 4, "f32": 4}

// element makes up a type for the elements of a.
func (g *generator) element(a *array, plain bool) (typ string) {
	types := []string{"u32", "u32", "u32", "f32"}
	if plain {
		types = types[:1]
	} else if g.narrow {
		types = pick(g, types, []string{"u8"}, []string{"u16"}, []string{"u8", "u16"}, []string{"u8", "u8", "u16", "u32", "f32"})
	}
	count := pick(g, 1, 1, 1, 1+g.IntN(9), 1+g.IntN(9), 2+g.IntN(3))
	if a.nested = count > 1 && g.oneIn(4); a.nested {
		types = types[:1]
	}
	var members []string
	for range count {
		field := pick(g, types...)
		a.stride, a.alignment = roundUp(a.stride, sizes[field]), max(a.alignment, sizes[field])
		a.fields, members = append(a.fields, field), append(members, fmt.Sprintf("%s [offset %d]", field, a.stride))
		a.stride += sizes[field]
	}
	switch a.stride, typ = roundUp(a.stride, a.alignment), g.name("Element"); {
	case a.nested:
		return fmt.Sprintf("array<%s, %d, stride %d>", types[0], count, sizes[types[0]])
	case count == 1:
		return a.fields[0]
	}
	g.declare("type %s = struct {%s}", typ, strings.Join(members, ", "))
	return typ
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// buffer declares one, and returns its type.
func (g *generator) buffer(plain bool) (a *array, typ string) {
	a, typ = &array{header: 4 * pick(g, 0, 0, 1, 3, 8), elements: pick(g, g.invocations(), g.invocations()+40, 3*g.invocations(), 50)}, g.name("Block")
	element, header, length := g.element(a, plain), "", ""
	if a.header > 0 {
		header = fmt.Sprintf("array<u32, %d, stride 4> [offset 0], ", a.header/4)
		a.header, a.alignment = a.header+a.alignment*g.IntN(2), 4
	}
	if g.oneIn(8) {
		length = fmt.Sprint(a.elements, ", ")
	}
	g.declare("type %s = struct {%sarray<%s, %sstride %d> [offset %d]} [Block]", typ, header, element, length, a.stride, a.header)
	g.bind(a, typ)
	return a, typ
}

// declareStreams adds a buffer to append to and one to reduce into.
func (g *generator) declareStreams() {
	g.records = &array{elements: pick(g, 20, 3*g.invocations())}
	g.record = g.element(g.records, false)
	g.declare("type Records = struct {array<%s, stride %d> [offset 0]} [Block]", g.record, g.records.stride)
	g.bind(g.records, "Records")

	g.total, g.reduction = &array{fields: []string{"u32"}, elements: 1, stride: 4, alignment: 4}, collect.Reduction(1+g.IntN(int(collect.FloatMax)))
	if g.reduction >= collect.FloatSum {
		g.total.fields[0] = "f32"
	}
	g.declare("type Total = struct {%s [offset 0]} [Block]", g.total.fields[0])
	g.bind(g.total, "Total")
}

func (g *generator) bind(a *array, typ string) {
	a.path = fmt.Sprintf("@b%d, %d", len(g.buffers), min(a.header, 1))
	g.declare("global @b%d: ptr<StorageBuffer, %s> [DescriptorSet 0, Binding %[1]d]", len(g.buffers), typ)
	g.buffers = append(g.buffers, a)
}

// share gives each of count invocations its own elements, by its number.
func (g *generator) share(a *array, number string, count int) {
	a.own, a.slots = g.name("%own"), pick(g, 1, 1, 1, 2, 3, 4)
	stride, base := a.slots+pick(g, 0, 0, 0, 0, 1, 6), pick(g, 0, 0, 0, 0, 5, -3, -37)
	if a.elements = stride * count; g.oneIn(6) {
		stride, base = -stride, base+a.elements-stride
	} else if g.oneIn(30) {
		stride = 1 << pick(g, 17, 19, 21)
	}
	offset := fmt.Sprintf("%du", uint32(base))
	if g.oneIn(4) {
		offset = "%shift"
	}
	g.start("%sx = imul %s, %du\n%[1]s = iadd %[1]sx, %[4]s", a.own, number, uint32(stride), offset)
}

func (g *generator) declareBuffers() {
	g.declare("type Push = struct {array<u32, %d, stride 4> [offset 0], u32 [offset %d], array<u8, 7, stride 1> [offset %d]} [Block]", pushWords, 4*pushWords, 4*pushWords+5)
	g.declare("global @push: ptr<PushConstant, Push>")
	g.start("%%shiftp = access @push, 1\n%%shift = load %%shiftp")
	for range 2 {
		input, _ := g.buffer(false)
		g.inputs = append(g.inputs, input)
	}
	g.marks, _ = g.buffer(false)
	g.counters, _ = g.buffer(true)
	g.atomic = pick(g, "add", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor")
	for i := range 2 {
		output, typ := g.buffer(false)
		g.share(output, "%linear", g.invocations())
		if g.outputs = append(g.outputs, output); i == 1 {
			twin := *output
			g.bind(&twin, typ)
			g.outputs = append(g.outputs, &twin)
		}
	}
}

func (g *generator) declareVariables() {
	for r := range varying + 1 {
		for i := range variables {
			g.start("%%v%d%d: ptr<Function, u32> = local %s", r, i, g.constant().text)
		}
	}
	g.start("%%real: ptr<Function, f32> = local 0.5\n%%flag: ptr<Function, bool> = local\n%%at: ptr<Function, u32> = local")
	for i, storage := range []string{"Function", "Private"} {
		a := &array{elements: pick(g, 2, 5, 20)}
		typ := fmt.Sprintf("ptr<%s, array<%s, %d>>", storage, g.element(a, false), a.elements)
		if a.path = []string{"%local", "@private"}[i]; i == 0 {
			g.start("%s: %s = local", a.path, typ)
		} else {
			g.declare("global %s: %s", a.path, typ)
		}
		g.locals = append(g.locals, a)
	}
	g.declare("global @flags: ptr<Private, array<bool, 3>> = array<bool, 3>(true, false, true)")
	table := make([]string, pick(g, 3, 16, 70))
	for i := range table {
		table[i] = fmt.Sprint(g.number())
	}
	g.declare("global @table: ptr<Private, array<u32, %d>> = array<u32, %[1]d>(%s)", len(table), strings.Join(table, ", "))
	g.inputs = append(g.inputs, &array{path: "@table", fields: []string{"u32"}, elements: len(table)},
		&array{path: "@push, 0", fields: []string{"u32"}, elements: pushWords})
	if g.narrow {
		g.inputs = append(g.inputs, &array{path: "@push, 2", fields: []string{"u8"}, elements: 7})
	}
	if g.cooperates {
		g.shared = &array{path: "@shared"}
		g.share(g.shared, "%index", g.groupSize())
		g.declare("global @shared: ptr<Workgroup, array<%s, %d>>", g.element(g.shared, false), max(g.shared.elements-pick(g, 0, 0, 3), 1))
		g.declare("global @tally: ptr<Workgroup, array<u32, %d>>", sharedWords)
	}
	g.declare("type Locks = struct {array<vec2<u32>, stride 8> [offset 0]} [Block]")
	g.locks = &array{elements: 4, stride: 8, alignment: 4}
	g.bind(g.locks, "Locks")
	g.buffers = append(g.buffers, &array{elements: g.invocations(), stride: 4, alignment: 4})
	g.declare("buffer @final: u32 [DescriptorSet 0, Binding %d]", len(g.buffers)-1)
}

func (g *generator) text() string {
	var p printer
	p.print(g.body)
	exact := map[bool]string{true: ", exact"}[g.exact]
	return fmt.Sprintf("%s\nentry @main [LocalSize %d %d %d%s]\nfunc @main() {\n%s\n%sreturn\n}\n", strings.Join(g.declarations, "\n"),
		g.size[0], g.size[1], g.size[2], exact, strings.Join(g.prologue, "\n"), p.String())
}
