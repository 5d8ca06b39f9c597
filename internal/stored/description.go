package stored

// The description of a kernel's parameters. In version 1 it is:
//
//	string    the kernel's name
//	number×3  the size of a workgroup
//	number    how many types follow; each is named by its place among them, from 0
//	type...   a gokernel.Kind, and then
//	            for an array: its length, and its element's type
//	            for a struct: its name, how many fields it has, and each one's name and type
//	number    how many parameters follow
//	param...  its name, its gokernel.Role, plus 64 if it is Copied, and its type, and then
//	            for an image or a texture: its lanehook.Shape and its lanehook.Use
//
// A type's parts come before it. Offsets and sizes follow from Go's rules for 64-bit machines.

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/launch"
)

const copiedFlag = 64

func appendNumber(data []byte, n int) []byte { return binary.AppendUvarint(data, uint64(n)) }

func appendString(data []byte, s string) []byte { return append(appendNumber(data, len(s)), s...) }

func appendKernel(data []byte, k *gokernel.Kernel) []byte {
	data = appendString(data, k.Name)
	for _, n := range k.Size {
		data = appendNumber(data, int(n))
	}
	types := typeTable{places: map[*gokernel.Type]int{}}
	params := appendNumber(nil, len(k.Params))
	for _, p := range k.Params {
		role := int(p.Role)
		if p.Copied {
			role |= copiedFlag
		}
		params = appendNumber(appendNumber(appendString(params, p.Name), role), types.add(p.Type))
		if p.Role.IsImage() {
			params = appendNumber(appendNumber(params, int(p.Shape)), int(p.Uses))
		}
	}
	return append(append(appendNumber(data, len(types.places)), types.data...), params...)
}

type typeTable struct {
	places map[*gokernel.Type]int
	data   []byte
}

// add lists a type after its parts, and returns its place.
func (table *typeTable) add(t *gokernel.Type) int {
	if place, found := table.places[t]; found {
		return place
	}
	entry := appendNumber(nil, int(t.Kind))
	switch t.Kind {
	case gokernel.Array:
		entry = appendNumber(appendNumber(entry, t.Len), table.add(t.Elem))
	case gokernel.Struct:
		entry = appendNumber(appendString(entry, t.Name), len(t.Fields))
		for _, f := range t.Fields {
			entry = appendNumber(appendString(entry, f.Name), table.add(f.Type))
		}
	}
	place := len(table.places)
	table.places[t], table.data = place, append(table.data, entry...)
	return place
}

// reader takes a body apart. After its first error it has nothing left, and gives harmless values.
type reader struct {
	rest  []byte
	types []*gokernel.Type
	err   error
}

func (r *reader) fail(why error) {
	if r.err == nil {
		r.err, r.rest = why, nil
	}
}

func (r *reader) number(most uint64) uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > most {
		r.fail(errors.New("a number in it is missing or too large"))
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// count reads how many things follow, each of which takes a byte at least.
func (r *reader) count() int {
	n := int(r.number(math.MaxInt32))
	if n > len(r.rest) {
		r.fail(errors.New("it ends too early"))
		return 0
	}
	return n
}

func (r *reader) string() string {
	n := r.count()
	s := string(r.rest[:n])
	r.rest = r.rest[n:]
	return s
}

func (r *reader) kernel() *gokernel.Kernel {
	k := &gokernel.Kernel{Name: r.string()}
	for axis := range k.Size {
		if k.Size[axis] = uint32(r.number(launch.MaxInvocations)); k.Size[axis] == 0 {
			r.fail(errors.New("its workgroup is empty"))
		}
	}
	for range r.count() {
		r.types = append(r.types, r.newType())
	}
	for range r.count() {
		p := gokernel.Param{Name: r.string(), Role: gokernel.Role(r.number(math.MaxUint8)), Type: r.knownType()}
		p.Role, p.Copied = p.Role&^copiedFlag, p.Role&copiedFlag != 0
		if p.Role.IsImage() {
			p.Shape, p.Uses = lanehook.Shape(r.number(math.MaxUint8)), lanehook.Use(r.number(math.MaxUint8))
		}
		if err := p.Validate(); err != nil {
			r.fail(err)
		}
		k.Params = append(k.Params, p)
	}
	return k
}

func (r *reader) knownType() *gokernel.Type {
	place := r.number(math.MaxUint32)
	if place >= uint64(len(r.types)) {
		r.fail(errors.New("it names a type that it has not listed"))
		return gokernel.Scalar(gokernel.Bool)
	}
	return r.types[place]
}

func (r *reader) newType() *gokernel.Type {
	switch kind := gokernel.Kind(r.number(uint64(gokernel.Struct))); kind {
	case 0:
		r.fail(errors.New("a type in it has no kind"))
		return gokernel.Scalar(gokernel.Bool)
	case gokernel.Array:
		return gokernel.ArrayOf(int(r.number(math.MaxInt32)), r.knownType())
	case gokernel.Struct:
		name, fields := r.string(), make([]gokernel.Field, r.count())
		for i := range fields {
			fields[i] = gokernel.Field{Name: r.string(), Type: r.knownType()}
		}
		return gokernel.StructOf(name, fields...)
	default:
		return gokernel.Scalar(kind)
	}
}
