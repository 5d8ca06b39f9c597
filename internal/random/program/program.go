// Package program makes random compute kernels, with their data, for tests.
//
// Whatever the choices, a program is valid, ends, and gives the same result in any
// order of invocations: each buffer has a rule of use under which the order cannot
// matter, and barriers stand only where a whole workgroup passes. The bits of a NaN
// never reach an integer.
//
// Each program draws only some types and features, so that those meet often. Its
// expressions lean towards what the analyses know about: uniform and strided values,
// clamped indices and counted loops.
package program

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

// Dialect says which promises a program relies on.
type Dialect uint8

// The dialects.
const (
	// Defined programs are valid for Vulkan. They initialize their variables, and keep
	// indices, divisors, shift counts and conversions in range.
	Defined Dialect = iota
	// Loose programs rely on weft's answers where SPIR-V has none.
	Loose
	// Go programs are loose, and have what Go kernels add, which SPIR-V cannot say.
	Go
)

func (d Dialect) String() string { return [...]string{"defined", "loose", "go"}[d] }

// Program is a kernel and one dispatch of it.
type Program struct {
	Module   *ir.Module // it has one entry point, and may have specialization constants
	Dialect  Dialect
	Features Features
	// Dispatch has no buffers. Those are in Buffers, by binding.
	Dispatch launch.Dispatch
	Buffers  []*Buffer
	// Way is a number for a test to choose its options by, so that they shrink with the program.
	Way uint64
}

type generator struct {
	*choice.Stream
	*function
	scope
	Program
	m *ir.Module

	size, groups [3]int
	numbering    numbering
	allowed      Features
	scalars      []ir.Type // to draw from; some are there more than once
	aggregates   []ir.Type
	layouts      map[ir.Type]*layout
	helpers      []*helper
	privates     []*variable
	builtIns     map[spv.BuiltIn]ir.Global
	regions      [numRoles][]*region
	push, sum    ir.Global
	specs, lines uint32
	fuel         int // statements that may still be compound
	nestedValues int
	hasLines     bool
}

// Generate makes a program.
func Generate(s *choice.Stream) *Program {
	g := &generator{Stream: s, m: ir.NewModule(), layouts: map[ir.Type]*layout{}, builtIns: map[spv.BuiltIn]ir.Global{}}
	g.Module, g.Way = g.m, g.Bits()
	g.chooseFeatures()
	g.chooseGrid()
	main := g.main()
	g.declareEntry(main)
	g.makeData()
	return &g.Program
}

func pick[T any](g *generator, list ...T) T { return choice.Pick(g.Stream, list...) }

func (g *generator) loose() bool { return g.Dialect != Defined }

// strays says whether to do something that only a loose program may, one time in n.
func (g *generator) strays(n int) bool { return g.OneIn(n) && g.loose() }

func (g *generator) may(f Features) bool { return g.allowed&f != 0 }
func (g *generator) note(f Features)     { g.Features |= f }

func (g *generator) chooseFeatures() {
	defer g.Leave(g.Enter("features"))
	g.Dialect = Dialect(g.Weighted(5, 4, 1))
	g.m.Version = pick[uint32](g, 0x10300, 0x10400, 0x10500, 0x10600)
	g.hasLines = g.OneIn(6) || g.Dialect == Go
	for _, f := range [...]Features{Calls, Aggregates, Barriers, Subgroups, Atomics, Pointers} {
		if g.OneIn(2) {
			g.allowed |= f
		}
	}
	if g.Dialect == Go {
		g.allowed &^= Subgroups
	}
	g.scalars = []ir.Type{ir.U32, ir.U32}
	g.List("scalar", 0, 3, func() {
		g.scalars = append(g.scalars, pick(g, ir.I32, ir.F32, ir.F32, ir.F32, ir.F32, ir.I32,
			ir.U8, ir.I8, ir.U16, ir.I16, ir.U64, ir.I64, ir.F16, ir.F64, ir.F16, ir.F64))
	})
}

func (g *generator) extent(axis int) int { return g.size[axis] * g.groups[axis] }
func (g *generator) groupSize() int      { return g.size[0] * g.size[1] * g.size[2] }
func (g *generator) invocations() int    { return g.extent(0) * g.extent(1) * g.extent(2) }

var workgroups = [][3]int{
	{1, 1, 1}, {2, 1, 1}, {8, 1, 1}, {8, 1, 1}, {12, 1, 1}, {16, 1, 1}, {24, 1, 1}, {32, 1, 1}, {33, 1, 1}, {40, 1, 1},
	{3, 5, 1}, {2, 4, 3}, {8, 2, 1}, {1, 3, 1}, {4, 2, 2}, {16, 2, 1},
}

var largeWorkgroups = [][3]int{{64, 1, 1}, {8, 8, 1}, {72, 1, 1}, {4, 4, 4}, {32, 2, 1}, {16, 3, 2}, {100, 1, 1}, {24, 2, 2}, {16, 9, 1}}

// chooseGrid mostly gives just enough invocations for a whole chunk and a ragged one, since each costs the interpreter time.
func (g *generator) chooseGrid() {
	defer g.Leave(g.Enter("grid"))
	most := 40
	g.numbering = numbering(g.Weighted(6, 1, 1))
	if g.size = pick(g, workgroups...); g.OneIn(20) {
		g.size, most = pick(g, largeWorkgroups...), 150
	}
	width := pick(g, 1, 2, 5, 9, 11, 17, 33, 33, 35, 70)
	g.groups = [3]int{(width + g.size[0] - 1) / g.size[0], pick(g, 1, 1, 1, 2, 3), pick(g, 1, 1, 1, 1, 2)}
	if g.OneIn(16) {
		most += 100
	}
	for _, axis := range []int{2, 1, 0} {
		for g.invocations() > most && g.groups[axis] > 1 {
			g.groups[axis]--
		}
	}
}

// sizes count what an entry point has at its top level, and the compound statements in all.
var sizes = [...]struct{ variables, least, most, depth, compound int }{
	{2, 1, 2, 2, 3}, {3, 2, 3, 3, 4}, {4, 2, 6, 3, 9}, {5, 3, 9, 4, 20}, {6, 4, 12, 5, 60},
}

func (g *generator) main() *ir.Func {
	// Sizes have a long tail.
	size := sizes[g.Weighted(120, 60, 16, 3, 1)]
	g.fuel = size.compound
	g.sum = g.addGlobal("sum", spv.StorageClassPrivate, ir.U32, g.m.Zero(ir.U32))
	g.List("private", 0, 1, g.declarePrivate)
	g.scope = scope{depth: size.depth, weight: 1, lockstep: true}
	g.beginFunction("main", ir.Void)
	g.exits = []exit{{lockstep: g.may(Barriers), ends: true}}
	g.declareShared()
	g.List("variable", 1, size.variables, g.declareVariable)
	// Code may guess until its first effect, so some statements without one come first.
	g.List("probe", 0, 1, g.probe)
	g.List(statementKind, size.least, size.most, g.statement)
	g.showVariables()
	g.leaveBy(g.exits[0])
	return g.endFunction()
}

func (g *generator) addGlobal(name string, storage spv.StorageClass, t ir.Type, init ir.Const, decorations ...ir.Decoration) ir.Global {
	return g.m.AddGlobal(ir.GlobalInfo{Type: g.m.Pointer(storage, t), Init: init, Annotations: ir.Annotations{Name: name, Decorations: decorations}})
}

func (g *generator) need(c spv.Capability, extensions ...string) {
	if !g.m.Has(c) {
		g.m.Capabilities = append(g.m.Capabilities, c)
	}
	for _, e := range extensions {
		if !slices.Contains(g.m.Extensions, e) {
			g.m.Extensions = append(g.m.Extensions, e)
		}
	}
}

func (g *generator) declareEntry(main *ir.Func) {
	size := ir.Mode{Kind: spv.ExecutionModeLocalSize}
	for _, n := range g.size {
		size.Operands = append(size.Operands, ir.Literal(uint32(n)))
	}
	entry := &ir.EntryPoint{Name: "main", Model: spv.ExecutionModelGLCompute, Func: main.ID, Modes: []ir.Mode{size}, Exact: g.Dialect == Go}
	for global := range g.m.Globals() {
		if g.m.Version >= 0x10400 || g.m.Storage(global) == spv.StorageClassInput {
			entry.Interface = append(entry.Interface, global)
		}
	}
	g.m.EntryPoints = []*ir.EntryPoint{entry}
	g.need(spv.CapabilityShader)
	for t := range ir.Type(g.m.NumTypes()) {
		g.declareScalar(g.m.Elem(t))
		for _, member := range g.m.Type(t).Members {
			g.declareScalar(member.Type)
		}
	}
	for f := range g.m.Funcs() {
		g.declareScalar(f.Result)
		for v := range ir.Value(f.NumValues()) {
			g.declareScalar(f.Type(v))
		}
	}
}

// declareScalar notes that the program has a type, if that is a scalar, and declares what it takes.
func (g *generator) declareScalar(t ir.Type) {
	feature := scalarFeature(t)
	if feature&^g.Features == 0 {
		return
	}
	switch g.note(feature); feature {
	case Int8:
		g.need(spv.CapabilityInt8)
		g.need(spv.CapabilityStorageBuffer8BitAccess, "SPV_KHR_8bit_storage")
	case Int16:
		g.need(spv.CapabilityInt16)
		g.need(spv.CapabilityStorageBuffer16BitAccess)
	case Int64:
		g.need(spv.CapabilityInt64)
	case Float16:
		g.need(spv.CapabilityFloat16)
		g.need(spv.CapabilityStorageBuffer16BitAccess)
	case Float64:
		g.need(spv.CapabilityFloat64)
	}
}
