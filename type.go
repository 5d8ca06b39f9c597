package weft

// The layout of memory that the host and a kernel share.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Type describes a value and how it lies in memory. Types that are equal may be the same pointer.
type Type struct {
	Kind Kind
	// Size is the number of bytes up to the end of the last scalar, so it has no
	// padding at the end. An array of open length adds nothing to it.
	Size int

	// Len counts the components of a vector, the columns of a matrix or the
	// elements of an array. It is 0 for an array that runs to the end of its buffer.
	Len int
	// Stride is the distance in bytes from one of those to the next. In a
	// row-major matrix it is one scalar, and the columns' own Stride is larger.
	Stride int
	Elem   *Type

	Name   string // of a struct; or "int" or "uint" for those of a Go kernel, which take 8 bytes
	Fields []Field

	scalars int     // how many it holds; an open array holds none
	holds   typeSet // the types of those scalars, and of an open array's
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Offset int // in bytes, from the start of the struct
	Type   *Type
}

// Kind is the form of a [Type]. The Size of a number gives its width.
type Kind uint8

// The forms of a type.
const (
	KindOpaque Kind = iota // such as a pointer
	KindBool               // of specialization constants and in Go kernels: in a shader's memory, a boolean is an unsigned integer
	KindInt
	KindUint
	KindFloat
	KindVector
	KindMatrix
	KindArray
	KindStruct
)

// typeSet has a bit for each scalar type of the IR.
type typeSet uint16

// String describes the type briefly: "float32", "vec3<float32>", "[]Particle".
func (t *Type) String() string {
	if t.Name != "" {
		return printable(t.Name)
	}
	switch t.Kind {
	case KindBool:
		return "bool"
	case KindInt:
		return fmt.Sprint("int", 8*t.Size)
	case KindUint:
		return fmt.Sprint("uint", 8*t.Size)
	case KindFloat:
		return fmt.Sprint("float", 8*t.Size)
	case KindVector:
		return fmt.Sprintf("vec%d<%s>", t.Len, t.Elem)
	case KindMatrix:
		return fmt.Sprintf("mat%dx%d<%s>", t.Len, t.Elem.Len, t.Elem.Elem)
	case KindArray:
		if t.Len == 0 {
			return "[]" + t.Elem.String()
		}
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	case KindStruct:
		return "struct"
	}
	return "opaque"
}

func (t *Type) isScalar() bool { return t.Kind < KindVector }

// clone copies each type once, since as a tree it may be exponentially larger.
func (t *Type) clone(copies map[*Type]*Type) *Type {
	if t == nil || copies[t] != nil {
		return copies[t]
	}
	c := *t
	c.Elem, c.Fields = t.Elem.clone(copies), slices.Clone(t.Fields)
	for i := range c.Fields {
		c.Fields[i].Type = c.Fields[i].Type.clone(copies)
	}
	copies[t] = &c
	return &c
}

// find follows a path such as "lights[2].color" from a struct. The part is nil if there is none.
func (t *Type) find(path string) (part *Type, offset int) {
	for t.Kind == KindStruct {
		end := strings.IndexAny(path, ".[")
		if end < 0 {
			end = len(path)
		}
		i := t.fieldIndex(path[:end])
		if i < 0 {
			return nil, 0
		}
		t, offset, path = t.Fields[i].Type, offset+t.Fields[i].Offset, path[end:]
		for strings.HasPrefix(path, "[") {
			digits, rest, closed := strings.Cut(path[1:], "]")
			index, err := strconv.Atoi(digits)
			if !closed || err != nil || t.Kind != KindArray || index < 0 || index >= t.Len {
				return nil, 0
			}
			t, offset, path = t.Elem, offset+index*t.Stride, rest
		}
		if path == "" {
			return t, offset
		}
		var dotted bool
		if path, dotted = strings.CutPrefix(path, "."); !dotted {
			break
		}
	}
	return nil, 0
}

func (t *Type) fieldIndex(name string) int {
	for i := range t.Fields {
		if t.Fields[i].Name == name && name != "" {
			return i
		}
	}
	return -1
}
