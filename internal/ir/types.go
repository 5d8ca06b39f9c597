package ir

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weft/weft/internal/spv"
)

// Type names a type of a module. Equal types have equal handles, except that
// each struct is a type of its own.
type Type uint32

// The types that every module has. Integer ops take either signedness, as in
// SPIR-V: the op, not the type, says how the bits are read.
const (
	Void Type = iota
	Bool
	U8
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F16
	F32
	F64
	firstModuleType
)

var scalarBits = [firstModuleType]uint8{0, 1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64}

// IsScalar reports whether t is a boolean, an integer or a float.
func (t Type) IsScalar() bool { return t >= Bool && t <= F64 }

// IsInt reports whether t is a scalar integer.
func (t Type) IsInt() bool { return t >= U8 && t <= I64 }

// IsSigned reports whether t is a scalar integer that is declared signed.
func (t Type) IsSigned() bool { return t >= I8 && t <= I64 }

// IsFloat reports whether t is a scalar float.
func (t Type) IsFloat() bool { return t >= F16 && t <= F64 }

// Bits is the width of a scalar type.
func (t Type) Bits() uint { return uint(scalarBits[t]) }

// Mask has every bit of a scalar type set.
func (t Type) Mask() uint64 { return math.MaxUint64 >> (64 - t.Bits()) }

// IntType returns the integer type of 8, 16, 32 or 64 bits.
func IntType(width uint, signed bool) Type {
	t := U8 + Type(bits.TrailingZeros(width)-3)
	if signed {
		t += I8 - U8
	}
	return t
}

// TypeKind is the form of a type.
type TypeKind uint8

// The forms of a type.
const (
	KindVoid TypeKind = iota
	KindScalar
	KindVector
	KindMatrix
	KindArray
	KindRuntimeArray
	KindStruct
	KindPointer
	KindForeign // images, samplers and all else that passes only carry along
)

// TypeInfo describes a type. Only the fields of its kind are set.
type TypeInfo struct {
	Kind     TypeKind
	Elem     Type             // the component, column, element or pointee
	Count    uint32           // the components of a vector or the columns of a matrix
	Length   Const            // of an array; it may be a specialization constant
	Stride   uint32           // the ArrayStride of an array or a pointer, or 0
	Storage  spv.StorageClass // of a pointer
	Members  []Member
	Opcode   spv.Op    // that declares a foreign type
	Operands []Operand // of that declaration
	Annotations

	leaves uint64
}

// Member is a field of a struct. Its layout counts only in memory that the host sees.
type Member struct {
	Type         Type
	HasOffset    bool
	RowMajor     bool
	Offset       uint32
	MatrixStride uint32
	Annotations
}

// Unsized is the leaf count of a type that has no fixed size, or too large a one to count.
const Unsized = math.MaxUint64

// Type describes t. The description is shared, so callers must not change it.
func (m *Module) Type(t Type) *TypeInfo { return m.types[t] }

// NumTypes bounds the handles of the module's types.
func (m *Module) NumTypes() int { return len(m.types) }

// AddType returns the type that info describes.
func (m *Module) AddType(info TypeInfo) Type {
	if info.Kind == KindStruct {
		return m.newType(info)
	}
	var room [64]byte
	key := appendWords(room[:0], uint32(info.Kind), uint32(info.Elem), info.Count, uint32(info.Length),
		info.Stride, uint32(info.Storage), uint32(info.Opcode))
	key = appendDecorations(appendOperands(key, info.Operands), info.Decorations)
	t, found := m.typeIndex[string(key)]
	if !found {
		t = m.newType(info)
		m.typeIndex[string(key)] = t
	}
	return t
}

// ForwardPointer returns a new pointer type whose pointee is given later, by
// [Module.CompletePointer]. Recursive types need it.
func (m *Module) ForwardPointer(storage spv.StorageClass) Type {
	return m.newType(TypeInfo{Kind: KindPointer, Storage: storage})
}

// CompletePointer defines a type that [Module.ForwardPointer] returned.
func (m *Module) CompletePointer(t Type, info TypeInfo) {
	info.leaves = 1
	m.types[t] = &info
}

func (m *Module) newType(info TypeInfo) Type {
	info.leaves = m.countLeaves(&info)
	m.types = append(m.types, &info)
	return Type(len(m.types) - 1)
}

// Vector returns the type of count scalars, which is the scalar itself for a count of 1.
func (m *Module) Vector(scalar Type, count int) Type {
	if count == 1 {
		return scalar
	}
	return m.AddType(TypeInfo{Kind: KindVector, Elem: scalar, Count: uint32(count)})
}

// Pointer returns the type of a pointer to elem.
func (m *Module) Pointer(storage spv.StorageClass, elem Type) Type {
	return m.AddType(TypeInfo{Kind: KindPointer, Storage: storage, Elem: elem})
}

// Kind returns the form of t.
func (m *Module) Kind(t Type) TypeKind { return m.types[t].Kind }

// Elem returns the component, column, element or pointee type of t.
func (m *Module) Elem(t Type) Type { return m.types[t].Elem }

// ScalarOf returns the scalar in a vector or a matrix, and any other type itself.
func (m *Module) ScalarOf(t Type) Type {
	for m.Kind(t) == KindVector || m.Kind(t) == KindMatrix {
		t = m.Elem(t)
	}
	return t
}

// Lanes returns the components of a vector, and 1 for any other type.
func (m *Module) Lanes(t Type) int {
	if info := m.types[t]; info.Kind == KindVector {
		return int(info.Count)
	}
	return 1
}

// IsComposite reports whether t has parts that [Module.Part] can name.
func (m *Module) IsComposite(t Type) bool { return m.Kind(t) >= KindVector && m.Kind(t) <= KindStruct }

// Innermost strips the arrays from t.
func (m *Module) Innermost(t Type) Type {
	for m.Kind(t) == KindArray || m.Kind(t) == KindRuntimeArray {
		t = m.Elem(t)
	}
	return t
}

// NumParts returns the components, columns, elements or members of t. It fails
// where t is no composite, or its length is not yet known.
func (m *Module) NumParts(t Type) (n uint64, known bool) { return m.numParts(m.types[t]) }

func (m *Module) numParts(info *TypeInfo) (n uint64, known bool) {
	switch info.Kind {
	case KindVector, KindMatrix:
		return uint64(info.Count), true
	case KindStruct:
		return uint64(len(info.Members)), true
	case KindArray:
		return m.ScalarBits(info.Length)
	}
	return 0, false
}

// Part returns the type of part i of a composite.
func (m *Module) Part(t Type, i uint32) Type {
	if info := m.types[t]; info.Kind == KindStruct {
		return info.Members[i].Type
	}
	return m.Elem(t)
}

// Leaves counts the values that are no composites in a value of type t, or is [Unsized].
func (m *Module) Leaves(t Type) uint64 { return m.types[t].leaves }

// LeafOffset counts the leaves of t before the part that path leads to, and gives that part's type.
func (m *Module) LeafOffset(t Type, path ...uint32) (offset uint64, part Type) {
	for _, i := range path {
		if info := m.types[t]; info.Kind == KindStruct {
			for _, before := range info.Members[:i] {
				offset += m.Leaves(before.Type)
			}
		} else {
			offset += uint64(i) * m.Leaves(info.Elem)
		}
		t = m.Part(t, i)
	}
	return offset, t
}

// AppendLeafTypes appends the type of each leaf of t, which must not be unsized.
func (m *Module) AppendLeafTypes(dst []Type, t Type) []Type {
	if m.Leaves(t) == 0 {
		return dst
	}
	if !m.IsComposite(t) {
		return append(dst, t)
	}
	n, _ := m.NumParts(t)
	for i := range uint32(n) {
		dst = m.AppendLeafTypes(dst, m.Part(t, i))
	}
	return dst
}

func (m *Module) countLeaves(info *TypeInfo) uint64 {
	switch info.Kind {
	case KindVoid:
		return 0
	case KindScalar, KindPointer, KindForeign:
		return 1
	case KindStruct:
		var sum, carry uint64
		for _, member := range info.Members {
			if sum, carry = bits.Add64(sum, m.Leaves(member.Type), 0); carry != 0 {
				return Unsized
			}
		}
		return sum
	}
	n, known := m.numParts(info)
	if high, low := bits.Mul64(n, m.Leaves(info.Elem)); known && high == 0 {
		return low
	}
	return Unsized
}

// recountLeaves follows a change of array lengths. A type's parts precede it.
func (m *Module) recountLeaves() {
	for t, info := range m.types {
		if leaves := m.countLeaves(info); leaves != info.leaves {
			changed := *info // clones of the module share the old one
			changed.leaves = leaves
			m.types[t] = &changed
		}
	}
}

func appendWords[W ~uint32](key []byte, words ...W) []byte {
	for _, w := range words {
		key = binary.LittleEndian.AppendUint32(key, uint32(w))
	}
	return key
}
