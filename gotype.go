package weft

// Whether the bytes of a Go type can stand for a shader's.

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// goTraits is what a walk over a Go type finds.
type goTraits struct {
	flaw       string // why a kernel cannot be given it, or ""
	hasFloat64 bool
}

// knownTraits maps a reflect.Type to its goTraits, so that a run need not walk a struct.
var knownTraits sync.Map

func traitsOf(t reflect.Type) goTraits {
	switch t.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Float32, reflect.Complex64:
		return goTraits{}
	case reflect.Float64, reflect.Complex128:
		return goTraits{hasFloat64: true}
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return goTraits{flaw: "the size of " + t.Kind().String() + " depends on the machine: use int32 or uint32"}
	case reflect.Bool:
		return goTraits{flaw: "a bool has 1 byte in Go and 4 in a shader: use uint32"}
	case reflect.Array:
		return traitsOf(t.Elem())
	case reflect.Struct:
		return structTraits(t)
	}
	return goTraits{flaw: t.String() + " holds a pointer, which a kernel must not see"}
}

func structTraits(t reflect.Type) (traits goTraits) {
	if known, found := knownTraits.Load(t); found {
		return known.(goTraits)
	}
	for i := 0; i < t.NumField() && traits.flaw == ""; i++ {
		field := traitsOf(t.Field(i).Type)
		if field.flaw != "" {
			traits.flaw = "in field " + t.Field(i).Name + ", " + field.flaw
		}
		traits.hasFloat64 = traits.hasFloat64 || field.hasFloat64
	}
	knownTraits.Store(t, traits)
	return traits
}

// checkGoType refuses elements that are unsafe to hand over, or plainly not
// what the block holds. The block may be nil.
func checkGoType(elem reflect.Type, block *Type) error {
	switch traits := traitsOf(elem); {
	case traits.flaw != "":
		return fmt.Errorf("cannot use %s: %s", elem, traits.flaw)
	case block != nil && traits.hasFloat64 && block.holds&(1<<ir.F64) == 0:
		return fmt.Errorf("cannot use %s: the shader has no 64-bit float there, so use float32", elem)
	}
	return nil
}

// checkElements is like checkGoType for the elements of a buffer.
func checkElements(elem reflect.Type, b *Binding) error {
	if err := checkGoType(elem, b.Type); err != nil {
		return err
	}
	field := b.onlyField()
	if field.Type == nil || field.Type.Kind != KindArray || field.Offset != 0 || field.Type.Stride == 0 {
		return nil
	}
	array, size := field.Type, int(elem.Size())
	switch grouped := elem.Kind() == reflect.Struct || elem.Kind() == reflect.Array; {
	case size == array.Stride:
	case !grouped && array.Stride%size == 0: // a flat view
	case grouped && array.Elem.isScalar() && size%array.Stride == 0: // the kernel has the flat view
	case grouped && array.Len > 0 && size == array.Len*array.Stride: // the whole block
	default:
		return fmt.Errorf("%s has %d bytes, but the elements of the shader's %s are %d bytes apart", elem, size, array, array.Stride)
	}
	return nil
}
