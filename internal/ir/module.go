package ir

import (
	"iter"
	"maps"
	"slices"

	"github.com/weft/weft/internal/spv"
)

// Module is a set of functions and all that they refer to. Reading one from
// many goroutines is safe; methods that return a type or a constant may add it,
// and so are writes.
type Module struct {
	Version       uint32 // as in a SPIR-V header: 0x10300 is 1.3
	Capabilities  []spv.Capability
	Extensions    []string
	Addressing    spv.AddressingModel
	MemoryModel   spv.MemoryModel
	EntryPoints   []*EntryPoint
	WorkgroupSize Const     // the constant decorated as that built-in, which overrides every entry point's mode
	Preamble      []Foreign // OpSource and its kind
	DebugInfo     []Const   // the module-level non-semantic instructions, in order
	DebugImport   string    // the revision of spv.DebugSet that the module imports, if it is another
	Kept          []Const   // specialization constants that are written even if nothing uses them

	types       []*TypeInfo
	typeIndex   map[string]Type
	consts      []ConstInfo
	scalarIndex map[scalarKey]Const
	constIndex  map[string]Const
	globals     []*GlobalInfo
	funcs       []*Func
	notes       []Annotations
	positions   pool[Position, Position]
	paths       pool[string, []uint32]
	shortPaths  [16]Imm // those of one small index, which most are; 0 until it is in paths
	accesses    pool[Access, Access]
	foreigns    pool[string, Foreign]
	addresses   pool[Address, Address]
}

// EntryPoint is a function that the host can launch.
type EntryPoint struct {
	Name      string
	Model     spv.ExecutionModel
	Func      FuncID
	Interface []Global
	Modes     []Mode
	// Exact marks a Go kernel. Unless it has barriers or shared memory, it runs only
	// the invocations of launch.Dispatch.Size, not whole workgroups.
	Exact bool
}

// Mode is an execution mode. Its operands are literals or constants.
type Mode struct {
	Kind     spv.ExecutionMode
	Operands []Operand
}

// Global names a variable outside all functions.
type Global uint32

// GlobalInfo describes a global. Its binding or built-in is among its decorations.
type GlobalInfo struct {
	Type Type  // a pointer, which gives the storage class
	Init Const // or 0
	Annotations
}

// Mention is how a message refers to the global.
func (g *GlobalInfo) Mention() string {
	if g.Name == "" {
		return "a variable"
	}
	return "variable " + g.Name
}

// FuncID names a function of a module.
type FuncID uint32

var (
	voidInfo   = TypeInfo{Kind: KindVoid}
	scalarInfo = TypeInfo{Kind: KindScalar, leaves: 1}
)

// NewModule returns an empty module for Vulkan 1.1.
func NewModule() *Module {
	m := &Module{
		Version:     0x10300,
		MemoryModel: spv.MemoryModelGLSL450,
		types:       append(make([]*TypeInfo, 0, 48), &voidInfo),
		typeIndex:   map[string]Type{},
		consts:      make([]ConstInfo, 1, 32),
		scalarIndex: map[scalarKey]Const{},
		constIndex:  map[string]Const{},
		globals:     make([]*GlobalInfo, 1),
		funcs:       make([]*Func, 1),
		notes:       make([]Annotations, 1),
		positions:   newPool[Position, Position](),
		paths:       newPool[string, []uint32](),
		accesses:    newPool[Access, Access](),
		foreigns:    newPool[string, Foreign](),
		addresses:   newPool[Address, Address](),
	}
	for range firstModuleType - Bool {
		m.types = append(m.types, &scalarInfo)
	}
	return m
}

// Clone returns a copy that can be changed on its own, and in which every handle means the same.
func (m *Module) Clone() *Module {
	c := *m
	c.Capabilities, c.Extensions = slices.Clone(m.Capabilities), slices.Clone(m.Extensions)
	c.Preamble, c.DebugInfo = slices.Clone(m.Preamble), slices.Clone(m.DebugInfo)
	c.Kept = slices.Clone(m.Kept)
	c.types, c.typeIndex = slices.Clone(m.types), maps.Clone(m.typeIndex)
	c.consts, c.scalarIndex, c.constIndex = slices.Clone(m.consts), maps.Clone(m.scalarIndex), maps.Clone(m.constIndex)
	c.notes, c.positions, c.paths = slices.Clone(m.notes), m.positions.clone(), m.paths.clone()
	c.accesses, c.foreigns, c.addresses = m.accesses.clone(), m.foreigns.clone(), m.addresses.clone()
	c.EntryPoints = make([]*EntryPoint, len(m.EntryPoints))
	for i, e := range m.EntryPoints {
		c.EntryPoints[i] = &EntryPoint{e.Name, e.Model, e.Func, slices.Clone(e.Interface), slices.Clone(e.Modes), e.Exact}
	}
	c.globals = make([]*GlobalInfo, len(m.globals))
	for g, info := range m.Globals() {
		c.globals[g] = &GlobalInfo{info.Type, info.Init, Annotations{info.Name, slices.Clone(info.Decorations)}}
	}
	c.funcs = make([]*Func, len(m.funcs))
	for f := range m.Funcs() {
		c.funcs[f.ID] = f.clone(&c)
	}
	return &c
}

// AddGlobal adds a variable.
func (m *Module) AddGlobal(info GlobalInfo) Global {
	m.globals = append(m.globals, &info)
	return Global(len(m.globals) - 1)
}

// Global describes g, or is nil if g was removed.
func (m *Module) Global(g Global) *GlobalInfo { return m.globals[g] }

// NumGlobals bounds the handles of the module's globals.
func (m *Module) NumGlobals() int { return len(m.globals) }

// Storage returns the storage class of a global.
func (m *Module) Storage(g Global) spv.StorageClass { return m.Type(m.globals[g].Type).Storage }

// RemoveGlobal drops a variable that nothing refers to.
func (m *Module) RemoveGlobal(g Global) { m.globals[g] = nil }

// Globals yields the variables in order.
func (m *Module) Globals() iter.Seq2[Global, *GlobalInfo] {
	return func(yield func(Global, *GlobalInfo) bool) {
		for g, info := range m.globals {
			if info != nil && !yield(Global(g), info) {
				return
			}
		}
	}
}

// Func returns a function, or nil if it was removed.
func (m *Module) Func(id FuncID) *Func { return m.funcs[id] }

// NumFuncs bounds the handles of the module's functions.
func (m *Module) NumFuncs() int { return len(m.funcs) }

// RemoveFunc drops a function that nothing refers to.
func (m *Module) RemoveFunc(id FuncID) { m.funcs[id] = nil }

// Funcs yields the functions in order.
func (m *Module) Funcs() iter.Seq[*Func] {
	return func(yield func(*Func) bool) {
		for _, f := range m.funcs {
			if f != nil && !yield(f) {
				return
			}
		}
	}
}

// Has reports whether the module declares a capability.
func (m *Module) Has(c spv.Capability) bool { return slices.Contains(m.Capabilities, c) }

// LocalSize returns the workgroup size of an entry point. It fails if the
// module gives none, or one that specialization can still change.
func (m *Module) LocalSize(e *EntryPoint) (size [3]uint32, known bool) {
	if m.WorkgroupSize != 0 {
		if info := m.Const(m.WorkgroupSize); !info.IsPlain() || m.Leaves(info.Type) != 3 {
			return size, false
		}
		for i, leaf := range m.AppendLeaves(nil, m.WorkgroupSize) {
			size[i] = uint32(leaf.Word)
		}
		return size, true
	}
	for _, mode := range e.Modes {
		if mode.Kind != spv.ExecutionModeLocalSize && mode.Kind != spv.ExecutionModeLocalSizeId || len(mode.Operands) != 3 {
			continue
		}
		for i, o := range mode.Operands {
			size[i] = o.Word
			if o.Kind == OperandConst {
				bits, known := m.ScalarBits(Const(o.Word))
				if !known {
					return size, false
				}
				size[i] = uint32(bits)
			}
		}
		return size, true
	}
	return size, false
}

// Sibling returns an empty module in which the source positions of m mean the same.
func (m *Module) Sibling() *Module {
	s := NewModule()
	s.positions = m.positions.clone()
	return s
}
