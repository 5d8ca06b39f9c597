package ir

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/spv"
)

// Imm is the part of an instruction that is fixed at compile time. The op table
// says which [ImmKind] it is. Equal immediates have equal handles.
type Imm uint32

// ImmKind says what an op's immediate names.
type ImmKind uint8

// The kinds of immediate.
const (
	ImmNone    ImmKind = iota
	ImmConst           // a [Const]
	ImmGlobal          // a [Global]
	ImmFunc            // a [FuncID]
	ImmNumber          // itself
	ImmPath            // a list of indices: see [Module.AddPath]
	ImmAccess          // an [Access]
	ImmForeign         // a [Foreign]
	ImmAddress         // an [Address]
)

// pool gives each distinct item a dense index. Index 0 is the zero item.
type pool[K comparable, T any] struct {
	items []T
	index map[K]uint32
}

func newPool[K comparable, T any]() pool[K, T] {
	return pool[K, T]{items: make([]T, 1)}
}

func (p *pool[K, T]) intern(key K, item T) uint32 {
	var zero K
	if key == zero {
		return 0
	}
	at, found := p.index[key]
	if !found {
		if p.index == nil { // most modules leave most pools empty
			p.index = map[K]uint32{}
		}
		at = uint32(len(p.items))
		p.items, p.index[key] = append(p.items, item), at
	}
	return at
}

func (p *pool[K, T]) clone() pool[K, T] {
	return pool[K, T]{slices.Clone(p.items), maps.Clone(p.index)}
}

// NoLane asks for an undefined component, in the path of a shuffle.
const NoLane = 1<<32 - 1

// AddPath returns the immediate for the indices of an extract, an insert or a shuffle.
func (m *Module) AddPath(indices ...uint32) Imm {
	if len(indices) != 1 || indices[0] >= uint32(len(m.shortPaths)) {
		return m.internPath(indices)
	}
	known := &m.shortPaths[indices[0]]
	if *known == 0 {
		*known = m.internPath(indices)
	}
	return *known
}

func (m *Module) internPath(indices []uint32) Imm {
	var room [32]byte
	key := appendWords(room[:0], indices...)
	if at, found := m.paths.index[string(key)]; found {
		return Imm(at)
	}
	return Imm(m.paths.intern(string(key), slices.Clone(indices)))
}

// Path returns the indices that imm names, which callers must not change.
func (m *Module) Path(imm Imm) []uint32 { return m.paths.items[imm] }

// MemoryOperands are SPIR-V's, for one pointer.
type MemoryOperands struct {
	Mask               spv.MemoryAccess
	Align              uint32
	Available, Visible Const // scopes
}

// Access holds the memory operands of a load, a store or a copy. Most have none, which is immediate 0.
type Access struct {
	MemoryOperands                // of the only pointer, or of a copy's target
	Source         MemoryOperands // of a copy's source
	HasSource      bool           // otherwise a copy's first operands hold for both pointers
}

// AddAccess returns the immediate for memory operands.
func (m *Module) AddAccess(a Access) Imm { return Imm(m.accesses.intern(a, a)) }

// Access returns the memory operands that imm names.
func (m *Module) Access(imm Imm) Access { return m.accesses.items[imm] }

// Foreign is a SPIR-V instruction that the IR has no op for.
type Foreign struct {
	Opcode   spv.Op
	Set      string    // for an extended instruction, the name of its set
	Number   uint32    // and its number there
	Operands []Operand // after the result, or after the number of an extended instruction
	Effects  Effects
}

func (f *Foreign) String() string {
	switch f.Set {
	case "":
		return f.Opcode.String()
	case spv.GLSLSet:
		return f.Set + " " + spv.GLSL(f.Number).String()
	case spv.DebugSet:
		return spv.Debug(f.Number).String()
	}
	return "an instruction of " + f.Set
}

// AddForeign returns the immediate for a foreign instruction.
func (m *Module) AddForeign(f Foreign) Imm {
	var room [96]byte
	key := appendOperands(appendWords(room[:0], uint32(f.Opcode), f.Number, uint32(f.Effects)), f.Operands)
	return Imm(m.foreigns.intern(string(append(key, f.Set...)), f))
}

// Foreign returns the instruction that imm names, which callers must not change.
func (m *Module) Foreign(imm Imm) *Foreign { return &m.foreigns.items[imm] }

// Space is a kind of flat memory, in a kernel that is lowered for a CPU.
type Space uint8

// The spaces.
const (
	SpaceBuffer   Space = iota // a bound buffer
	SpaceConstant              // push constants, tables and whatever else stays fixed during a run
	SpaceShared                // one copy for the workgroup
	SpacePrivate               // one copy for each invocation
)

// Address is the fixed part of a flat access, which touches the bytes from
// index*Scale + Offset of its space.
type Address struct {
	Space  Space
	Atomic Op     // for OpAtomicAt, the atomic op that it performs, or OpFAdd
	Narrow uint8  // the bytes of an integer of 1 or 2, which loads with zeros above it; 0 for a word
	Wide   bool   // an atomic is on this word and the next, and each of its values is a low and a high word
	Chosen bool   // the access has one more argument, the last, which says which buffer it is in
	Buffer uint32 // which one, in SpaceBuffer
	Scale  uint32
	Offset uint32
}

// AddAddress returns the immediate for a flat access.
func (m *Module) AddAddress(a Address) Imm { return Imm(m.addresses.intern(a, a)) }

// Address returns the flat access that imm names.
func (m *Module) Address(imm Imm) Address { return m.addresses.items[imm] }

// ChosenBuffer returns the argument that names the buffer of a flat access, or 0 if that is fixed.
func (f *Func) ChosenBuffer(v Value) Value {
	if args := f.Args(v); f.Address(v).Chosen {
		return args[len(args)-1]
	}
	return 0
}

// Bytes is the size of the scalar that is accessed.
func (a Address) Bytes() uint32 {
	if a.Narrow != 0 {
		return uint32(a.Narrow)
	}
	return 4
}
