package gokernel

// The Go types that a kernel can share with its host, and their layout.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Kind is the form of a [Type].
type Kind uint8

// The kinds. The numbers are part of stored modules.
const (
	Bool Kind = iota + 1
	Int
	Uint
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Array
	Struct
)

// MaxTypeBytes bounds the size of a type in memory that the host sees.
const MaxTypeBytes = 1 << 30

// Type is a Go type with its layout on a 64-bit machine. [Scalar], [ArrayOf] and
// [StructOf] make one, and it never changes.
type Type struct {
	Kind   Kind
	Name   string // of a struct, for messages; it may be empty
	Size   int    // with the padding at its end; all that are too large have MaxTypeBytes + 1
	Align  int
	Len    int // of an array
	Elem   *Type
	Fields []Field

	holds uint16 // a bit for each kind of scalar in it
}

// Field is a field of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int // StructOf sets it
}

var scalars = [Array]struct {
	Type
	value ir.Type
}{
	Bool:    {Type{Kind: Bool, Name: "bool", Size: 1, Align: 1, holds: 1 << Bool}, ir.Bool},
	Int:     {Type{Kind: Int, Name: "int", Size: 8, Align: 8, holds: 1 << Int}, ir.I32},
	Uint:    {Type{Kind: Uint, Name: "uint", Size: 8, Align: 8, holds: 1 << Uint}, ir.U32},
	Int8:    {Type{Kind: Int8, Name: "int8", Size: 1, Align: 1, holds: 1 << Int8}, ir.I8},
	Int16:   {Type{Kind: Int16, Name: "int16", Size: 2, Align: 2, holds: 1 << Int16}, ir.I16},
	Int32:   {Type{Kind: Int32, Name: "int32", Size: 4, Align: 4, holds: 1 << Int32}, ir.I32},
	Int64:   {Type{Kind: Int64, Name: "int64", Size: 8, Align: 8, holds: 1 << Int64}, ir.I64},
	Uint8:   {Type{Kind: Uint8, Name: "uint8", Size: 1, Align: 1, holds: 1 << Uint8}, ir.U8},
	Uint16:  {Type{Kind: Uint16, Name: "uint16", Size: 2, Align: 2, holds: 1 << Uint16}, ir.U16},
	Uint32:  {Type{Kind: Uint32, Name: "uint32", Size: 4, Align: 4, holds: 1 << Uint32}, ir.U32},
	Uint64:  {Type{Kind: Uint64, Name: "uint64", Size: 8, Align: 8, holds: 1 << Uint64}, ir.U64},
	Float32: {Type{Kind: Float32, Name: "float32", Size: 4, Align: 4, holds: 1 << Float32}, ir.F32},
	Float64: {Type{Kind: Float64, Name: "float64", Size: 8, Align: 8, holds: 1 << Float64}, ir.F64},
}

// Scalar returns the type of a kind below [Array].
func Scalar(kind Kind) *Type { return &scalars[kind].Type }

// ArrayOf returns the type [length]elem.
func ArrayOf(length int, elem *Type) *Type {
	t := &Type{Kind: Array, Align: elem.Align, Len: length, Elem: elem}
	if length > 0 {
		t.Size, t.holds = bounded(int64(bounded(int64(length)))*int64(elem.Size)), elem.holds
	}
	return t
}

// StructOf returns a struct of the fields, whose offsets it works out.
func StructOf(name string, fields ...Field) *Type {
	t := &Type{Kind: Struct, Name: name, Align: 1, Fields: slices.Clone(fields)}
	for i, f := range fields {
		t.Fields[i].Offset = aligned(t.Size, f.Type.Align)
		t.Size = bounded(int64(t.Fields[i].Offset) + int64(f.Type.Size))
		t.Align, t.holds = max(t.Align, f.Type.Align), t.holds|f.Type.holds
	}
	if t.Size > 0 && fields[len(fields)-1].Type.Size == 0 {
		t.Size++ // Go keeps the address of an empty last field inside the struct
	}
	t.Size = aligned(t.Size, t.Align)
	return t
}

func bounded(size int64) int      { return int(min(size, MaxTypeBytes+1)) }
func aligned(size, align int) int { return bounded(int64((size + align - 1) &^ (align - 1))) }

// HasInt reports whether there is an int or a uint in t.
func (t *Type) HasInt() bool { return t.holds&(1<<Int|1<<Uint) != 0 }

// IsPlain reports whether t is the same in memory and as a value: it holds no bool, int or uint.
func (t *Type) IsPlain() bool { return t.holds&(1<<Bool|1<<Int|1<<Uint) == 0 }

// IsFloat16 reports whether t is lane.Float16, which a host sees as one number and a kernel as a struct.
func (t *Type) IsFloat16() bool {
	return t.Name == "Float16" && len(t.Fields) == 1 && t.Fields[0].Name == "Bits" && t.Fields[0].Type.Kind == Uint16
}

// NumParts counts the elements or the fields of t.
func (t *Type) NumParts() int { return t.Len + len(t.Fields) }

// Part returns an element or a field of t, and its offset.
func (t *Type) Part(i int) (part *Type, offset int) {
	if t.Kind == Array {
		return t.Elem, i * t.Elem.Size
	}
	return t.Fields[i].Type, t.Fields[i].Offset
}

// String spells the type as Go does.
func (t *Type) String() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	}
	fields := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		fields[i] = f.Name + " " + f.Type.String()
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}
