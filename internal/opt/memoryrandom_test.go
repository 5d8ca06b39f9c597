package opt_test

// Random programs that do little but move words between variables, through
// pointers and calls, give the same result after the passes on memory.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
)

// memoryType is a type of the programs, and the types of its parts.
type memoryType struct {
	parts    []string
	constant string
}

var memoryTypes = map[string]memoryType{
	"u32":           {nil, "7u"},
	"vec2<u32>":     {[]string{"u32", "u32"}, "vec2<u32>(1, 2)"},
	"array<u32, 3>": {[]string{"u32", "u32", "u32"}, "array<u32, 3>(3, 4, 5)"},
	"S":             {[]string{"u32", "array<u32, 3>", "vec2<u32>"}, "S(6, array<u32, 3>(1, 0, 2), vec2<u32>(8, 9))"},
	"array<S, 2>":   {[]string{"S", "S"}, "array<S, 2>(zero)"},
}

var memoryTypeNames = []string{"u32", "u32", "vec2<u32>", "array<u32, 3>", "S", "array<S, 2>"}

type memoryPointer struct{ name, storage, held string }

type memoryProgram struct {
	*rand.Rand
	defined  bool // it relies on nothing that SPIR-V leaves undefined
	text     strings.Builder
	names    int
	block    string
	words    []string
	pointers []memoryPointer
	callees  int
	budget   int
}

func (p *memoryProgram) name(prefix string) string {
	p.names++
	return fmt.Sprint(prefix, p.names)
}

func (p *memoryProgram) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *memoryProgram) value(format string, args ...any) string {
	v := p.name("%v")
	p.line("%s = %s", v, fmt.Sprintf(format, args...))
	return v
}

func (p *memoryProgram) label(name, header string) {
	p.block = name
	p.line("%s: %s", name, header)
}

func (p *memoryProgram) word() string { return p.words[len(p.words)-1-p.IntN(min(len(p.words), 4))] }

func (p *memoryProgram) condition() string {
	return p.value("ult %s, 2u", p.value("urem %s, 5u", p.word()))
}

func (p *memoryProgram) index(n int) string {
	if !p.defined && p.IntN(8) == 0 {
		n++
	}
	if p.IntN(4) == 0 {
		return p.value("urem %s, %du", p.word(), n)
	}
	return fmt.Sprint(p.IntN(n), "u")
}

// pointer returns one to the type, in the storage class unless that is empty.
func (p *memoryProgram) pointer(storage, held string) memoryPointer {
	for {
		at := p.pointers[p.IntN(len(p.pointers))]
		if storage != "" && at.storage != storage {
			continue
		}
		if at.storage == "StorageBuffer" && at.name == "@data" && held == "u32" {
			return memoryPointer{p.value("access @data, 0, %s", p.index(4)), at.storage, held}
		}
		for parts := memoryTypes[at.held].parts; at.held != held && parts != nil; parts = memoryTypes[at.held].parts {
			member := p.IntN(len(parts))
			index := fmt.Sprint(member)
			if at.held != "S" {
				index = p.index(len(parts))
			}
			at.name, at.held = p.value("access %s, %s", at.name, index), parts[member]
		}
		if at.held == held {
			return at
		}
	}
}

func (p *memoryProgram) anyType() string { return memoryTypeNames[p.IntN(len(memoryTypeNames))] }

func (p *memoryProgram) statements(depth int) {
	words, pointers := len(p.words), len(p.pointers)
	for range 1 + p.IntN(8) {
		if p.budget--; p.budget > 0 {
			p.statement(depth)
		}
	}
	p.line("store %s, %s", p.pointer("", "u32").name, p.word())
	p.words, p.pointers = p.words[:words], p.pointers[:pointers]
}

func (p *memoryProgram) statement(depth int) {
	switch held := p.anyType(); p.IntN(14 - 3*min(depth/2, 1)) {
	case 0, 1, 2:
		p.mix(p.value("load %s", p.pointer("", "u32").name))
	case 3, 4:
		p.line("store %s, %s", p.pointer("", "u32").name, p.word())
	case 5:
		p.line("store %s, %s", p.pointer("", held).name, memoryTypes[held].constant)
	case 6:
		p.line("copymemory %s, %s", p.pointer("", held).name, p.pointer("", held).name)
	case 7:
		whole := p.value("load %s", p.pointer("", held).name)
		p.line("store %s, %s", p.pointer("", held).name, whole)
	case 8:
		a := p.pointer("", held)
		if p.IntN(2) == 0 {
			a.name = p.value("select %s, %s, %s", p.condition(), a.name, p.pointer(a.storage, held).name)
		}
		p.pointers = append(p.pointers, a)
	case 9, 10:
		p.call()
	case 11, 12:
		p.selection(depth)
	default:
		p.loop(depth)
	}
}

func (p *memoryProgram) mix(x string) {
	p.words = append(p.words, p.value("iadd %s, %s", p.value("imul %s, 31u", p.words[len(p.words)-1]), x))
}

func (p *memoryProgram) call() {
	if p.callees == 0 {
		return
	}
	args := []string{"%in", "%inout"}
	if p.IntN(2) == 0 {
		p.line("store %%in, %s", p.word())
	} else if !p.defined {
		args = []string{p.pointer("Function", "u32").name, p.pointer("Function", "S").name}
	}
	p.mix(p.value("call @f%d(%s, %s, %s)", p.IntN(p.callees), p.word(), args[0], args[1]))
}

func (p *memoryProgram) selection(depth int) {
	held := p.anyType()
	head, arm, merge := p.name("b"), p.name("b"), p.name("b")
	before, cond := p.pointer("", held), p.condition()
	p.line("jump %s", head)
	p.label(head, "selection merge "+merge)
	p.line("branch %s, %s, %s", cond, arm, merge)
	p.label(arm, "")
	p.statements(depth + 1)
	if p.callees < 2 && p.IntN(3) == 0 {
		p.line("return %s", p.word())
		p.label(merge, "")
		return
	}
	after, last := p.pointer(before.storage, held), p.block
	p.line("jump %s", merge)
	if p.label(merge, ""); p.IntN(3) == 0 {
		p.pointers = append(p.pointers, memoryPointer{p.value("phi %s: %s, %s: %s", head, before.name, last, after.name), before.storage, held})
	}
}

func (p *memoryProgram) loop(depth int) {
	head, body, latch, merge, next := p.name("b"), p.name("b"), p.name("b"), p.name("b"), p.name("%v")
	from := p.block
	p.line("jump %s", head)
	p.label(head, fmt.Sprintf("loop merge %s continue %s", merge, latch))
	i := p.value("phi %s: 0u, %s: %s", from, latch, next)
	p.mix(i)
	p.call()
	p.line("branch %s, %s, %s", p.value("ult %s, 2u", i), body, merge)
	p.label(body, "")
	p.statements(depth + 1)
	p.line("jump %s", latch)
	p.label(latch, "")
	p.call()
	p.words = p.words[:len(p.words)-min(p.callees, 1)]
	p.line("%s = iadd %s, 1u\njump %s", next, i, head)
	p.label(merge, "")
}

func (p *memoryProgram) function(signature string, params ...memoryPointer) {
	p.line("func %s {", signature)
	p.label("start", "")
	p.words, p.budget = []string{"%seed"}, 30
	p.pointers = slices.Concat(params, []memoryPointer{
		{"@data", "StorageBuffer", ""}, {"@private", "Private", "array<S, 2>"}, {"@table", "Private", "array<u32, 3>"},
	})
	for _, local := range []memoryPointer{{name: "%in", held: "u32"}, {name: "%inout", held: "S"}, {name: "%a", held: p.anyType()},
		{name: "%b", held: p.anyType()}, {name: "%c", held: "array<u32, 3>"}, {name: "%d", held: "array<S, 2>"}} {
		initial := ""
		if p.defined || p.IntN(2) == 0 {
			initial = memoryTypes[local.held].constant
		}
		p.line("%s: ptr<Function, %s> = local %s", local.name, local.held, initial)
		if local.storage = "Function"; local.name != "%in" {
			p.pointers = append(p.pointers, local)
		}
	}
	if len(params) == 0 {
		p.line("%%seed = load %s", p.value("access @data, 0, 0"))
	}
	for range 12 {
		p.statement(0)
	}
	for range 6 {
		p.mix(p.value("load %s", p.pointer("", "u32").name))
	}
}

func memoryRandomText(seed uint64, defined bool) string {
	p := memoryProgram{Rand: rand.New(rand.NewPCG(seed, 0)), defined: defined}
	p.line("%stype S = struct {u32, array<u32, 3>, vec2<u32>}", memoryHead)
	p.line("global @private: ptr<Private, array<S, 2>> = array<S, 2>(zero)")
	p.line("global @table: ptr<Private, array<u32, 3>> = array<u32, 3>(9, 8, 7)")
	for ; p.callees < 2; p.callees++ {
		p.function(fmt.Sprintf("@f%d(%%seed: u32, %%p: ptr<Function, u32>, %%q: ptr<Function, S>) -> u32", p.callees),
			memoryPointer{"%p", "Function", "u32"}, memoryPointer{"%q", "Function", "S"})
		p.line("return %s\n}", p.words[len(p.words)-1])
	}
	p.function("@main()")
	p.line("store %s, %s\nreturn\n}", p.value("access @data, 0, 0"), p.words[len(p.words)-1])
	return p.text.String()
}

func memoryResult(t *testing.T, m *ir.Module, seed uint64) []byte {
	t.Helper()
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(seed), 11, 12, 13})
	program, err := interp.New(m, m.EntryPoints[0])
	if err == nil {
		err = program.Run(t.Context(), &launch.Dispatch{Groups: [3]uint32{1, 1, 1}, Buffers: []launch.Buffer{{Data: data}}, Threads: 1})
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func memoryCheckRandom(t *testing.T, seed uint64) {
	options := []opt.Options{{}, {Target: opt.TargetSPIRV}, {}, {Target: opt.TargetSPIRV, Size: true}}[seed%4]
	text := memoryRandomText(seed, options.Target == opt.TargetSPIRV)
	m := memoryModule(t, text)
	want := memoryResult(t, m, seed)
	options.AfterPass = func(_ string, m *ir.Module) error { return ir.Verify(m) }
	steps := memoryPasses
	if seed%3 == 0 { // while there is still much memory, and calls
		steps = slices.Concat(memorySteps(opt.Forward, opt.Tables, opt.Pointers, opt.Promote), steps)
	}
	if err := opt.Run(m, steps, options); err != nil {
		t.Fatalf("seed %d: %v in\n%s", seed, err, text)
	}
	if got := memoryResult(t, m, seed); !bytes.Equal(got, want) {
		t.Fatalf("seed %d: got %x, want %x, from\n%s\nwhich became\n%s", seed, got, want, text, irtext.Print(m))
	}
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if op := f.Op(v); (op == ir.OpPhi || op == ir.OpSelect) && m.Kind(f.Type(v)) == ir.KindPointer {
				t.Fatalf("seed %d: a %v of pointers is left in\n%s", seed, op, irtext.Print(m))
			}
		}
	}
}

func FuzzMemoryPasses(f *testing.F) {
	for seed := range uint64(24) {
		f.Add(seed)
	}
	f.Fuzz(memoryCheckRandom)
}
