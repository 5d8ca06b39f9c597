package gokernel

// The values that a host gives to parameters, and whether they fit.

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/launch"
)

// Argument is the memory of a value for a parameter. Package weft takes a pointer
// to one wherever it takes the value, which spares a launcher all allocation and
// lets the command pass types that it does not know.
type Argument struct {
	Role   Role
	Elem   reflect.Type // what Data is made of; nil vouches that it is what the kernel wants
	Data   []byte
	Needed *uint64 // the count of an append buffer
	// Resident stands in for the Data of a slice that lives on a device.
	Resident launch.Resident
	Image    *lanehook.Image
}

// OpenState opens a pointer to a lane.Append, or to one of lane's reductions. A nil one has no Needed and no Data.
func OpenState(value any) (arg Argument, found bool) {
	if a, found := lanehook.AppendOf(value); found {
		return Argument{Role: Append, Elem: a.Elem, Data: a.Data, Needed: a.Needed}, true
	}
	r, found := lanehook.ReductionOf(value)
	switch arg = (Argument{Role: Sum, Elem: r.Elem}); r.Kind {
	case collect.SMin, collect.UMin, collect.FloatMin:
		arg.Role = Min
	case collect.SMax, collect.UMax, collect.FloatMax:
		arg.Role = Max
	}
	if r.Bits != nil {
		arg.Data = unsafe.Slice((*byte)(unsafe.Pointer(r.Bits)), unsafe.Sizeof(*r.Bits))
	}
	return arg, found
}

// CheckApart says why the memory of two parameters must not be given together, or returns nil.
func CheckApart(p, q *Param, a, b []byte) error {
	startA, startB := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	switch {
	case max(startA, startB) >= min(startA+uintptr(len(a)), startB+uintptr(len(b))):
	case p.Role == Append || q.Role == Append:
		return fmt.Errorf("parameters %s and %s overlap, and an append buffer needs a destination of its own", p.Name, q.Name)
	case p.Copied && q.Copied && (startA != startB || p.Type.Size != q.Type.Size):
		return fmt.Errorf("parameters %s and %s overlap without being the same elements, and the kernel calls copy on both: "+
			"pass one slice, and reslice it in the kernel", p.Name, q.Name)
	}
	return nil
}

// NeedsApart reports whether [CheckApart] can fail on account of p.
func (p Param) NeedsApart() bool { return p.Role == Append || p.Copied }

var hostKinds = [Array]reflect.Kind{
	Bool: reflect.Bool, Int: reflect.Int, Uint: reflect.Uint,
	Int8: reflect.Int8, Int16: reflect.Int16, Int32: reflect.Int32, Int64: reflect.Int64,
	Uint8: reflect.Uint8, Uint16: reflect.Uint16, Uint32: reflect.Uint32, Uint64: reflect.Uint64,
	Float32: reflect.Float32, Float64: reflect.Float64,
}

// IsFloat16 is [Type.IsFloat16] for a type of the host.
func IsFloat16(host reflect.Type) bool {
	return host.Kind() == reflect.Struct && host.Name() == "Float16" && host.NumField() == 1 &&
		host.Field(0).Name == "Bits" && host.Field(0).Type.Kind() == reflect.Uint16
}

// Match says why a type of the host is not t, or returns nil. The names of types
// do not count, and an array may stand for a struct of as many fields. Fields may
// have other names, but not each other's.
func (t *Type) Match(host reflect.Type) error {
	if t.Kind < Array {
		if host.Kind() != hostKinds[t.Kind] {
			return fmt.Errorf("%s is not %s", host, t)
		}
		return nil
	}
	if host.Kind() != reflect.Array && host.Kind() != reflect.Struct || t.IsFloat16() != IsFloat16(host) {
		return fmt.Errorf("%s is not %s", host, t)
	}
	if n := numParts(host); n != t.NumParts() {
		return fmt.Errorf("%s has %d parts, and the kernel's %s has %d", host, n, t, t.NumParts())
	}
	for i := range t.partsToCompare(host) {
		part, _ := t.Part(i)
		field := hostPart(host, i)
		if t.hasFieldElsewhere(field.Name, i) {
			return fmt.Errorf("%s has field %s in another place than the kernel's %s", host, field.Name, t)
		}
		if err := part.Match(field.Type); err != nil && field.Name != "" {
			return fmt.Errorf("in field %s, %w", field.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *Type) hasFieldElsewhere(name string, i int) (found bool) {
	if t.Kind != Struct || name == "" || name == "_" || strings.EqualFold(t.Fields[i].Name, name) {
		return false
	}
	for _, f := range t.Fields {
		found = found || strings.EqualFold(f.Name, name)
	}
	return found
}

// SharesLayout reports whether a type that matches t has the same bytes. On a
// 32-bit machine an int has not, and on a big-endian one no number but a byte.
func (t *Type) SharesLayout(host reflect.Type) bool {
	if int(host.Size()) != t.Size {
		return false
	}
	if t.Kind < Array {
		return t.Size == 1 || binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	}
	for i := range t.partsToCompare(host) {
		part, offset := t.Part(i)
		if field := hostPart(host, i); int(field.Offset) != offset || !part.SharesLayout(field.Type) {
			return false
		}
	}
	return true
}

func (t *Type) partsToCompare(host reflect.Type) int {
	if t.Kind == Array && host.Kind() == reflect.Array {
		return min(t.Len, 1)
	}
	return t.NumParts()
}

func numParts(host reflect.Type) int {
	if host.Kind() == reflect.Array {
		return host.Len()
	}
	return host.NumField()
}

func hostPart(host reflect.Type, i int) reflect.StructField {
	if host.Kind() == reflect.Array {
		return reflect.StructField{Type: host.Elem(), Offset: uintptr(i) * host.Elem().Size()}
	}
	return host.Field(i)
}

// Overflow finds an int or a uint that does not fit in 32 bits, in a t that is
// stored in data. It returns the path to it, such as ".Rows[2]", and its value, or two empty strings.
func (t *Type) Overflow(data []byte) (path, value string) {
	switch {
	case !t.HasInt():
	case t.Kind == Int:
		if n := int64(binary.LittleEndian.Uint64(data)); n != int64(int32(n)) {
			return "", fmt.Sprint(n)
		}
	case t.Kind == Uint:
		if n := binary.LittleEndian.Uint64(data); n > math.MaxUint32 {
			return "", fmt.Sprint(n)
		}
	default:
		for i := range t.NumParts() {
			part, offset := t.Part(i)
			if path, value = part.Overflow(data[offset:]); value != "" && t.Kind == Array {
				return fmt.Sprintf("[%d]%s", i, path), value
			} else if value != "" {
				return "." + t.Fields[i].Name + path, value
			}
		}
	}
	return "", ""
}
