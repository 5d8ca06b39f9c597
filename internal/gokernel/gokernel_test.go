package gokernel_test

import (
	"encoding/binary"
	"image/color"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func describe(t reflect.Type) *gokernel.Type {
	switch t.Kind() {
	case reflect.Array:
		return gokernel.ArrayOf(t.Len(), describe(t.Elem()))
	case reflect.Struct:
		var fields []gokernel.Field
		for f := range t.Fields() {
			fields = append(fields, gokernel.Field{Name: f.Name, Type: describe(f.Type)})
		}
		return gokernel.StructOf(t.Name(), fields...)
	}
	kind := gokernel.Bool
	for gokernel.Scalar(kind).Name != t.Kind().String() {
		kind++
	}
	return gokernel.Scalar(kind)
}

func typeOf[T any]() *gokernel.Type { return describe(reflect.TypeFor[T]()) }

type record struct {
	On    bool
	Count [2]int
	Size  uint
}

func TestLayoutIsGos(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("Go has another layout here")
	}
	for _, value := range []any{
		record{}, [3]record{}, struct{}{}, [0]int{},
		struct {
			A uint8
			B int16
			C [3]int8
			D float32
			E bool
		}{},
		struct {
			A int32
			B struct{}
		}{},
		struct {
			A uint8
			B [0]float64
			C uint16
		}{},
	} {
		host := reflect.TypeOf(value)
		if got := describe(host); got.Match(host) != nil || !got.SharesLayout(host) || got.Align != host.Align() {
			t.Errorf("%s: got %+v", host, got)
		}
	}
}

func TestMatch(t *testing.T) {
	pixel := typeOf[color.RGBA]()
	for host, want := range map[reflect.Type]string{
		reflect.TypeFor[[4]uint8]():                         "",
		reflect.TypeFor[struct{ W, X, Y, Z uint8 }]():       "",
		reflect.TypeFor[struct{ B, G, R, A uint8 }]():       "field B in another place",
		reflect.TypeFor[struct{ R, G, B, A int8 }]():        "in field R, int8 is not uint8",
		reflect.TypeFor[struct{ Red, Green, Blue uint8 }](): "has 3 parts",
		reflect.TypeFor[uint32]():                           "uint32 is not RGBA",
	} {
		if err := pixel.Match(host); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", host, err, want)
		}
	}
}

func TestDeclareRefuses(t *testing.T) {
	huge := gokernel.ArrayOf(1<<30, gokernel.ArrayOf(1<<30, typeOf[int]()))
	for want, p := range map[string]gokernel.Param{
		"not of int":             {Role: gokernel.Sum, Type: typeOf[int]()},
		"has no bytes":           {Role: gokernel.Slice, Type: typeOf[struct{}]()},
		"has more than":          {Role: gokernel.Shared, Type: huge},
		"the uniforms have more": {Role: gokernel.Uniform, Type: typeOf[[1 << 20]int]()},
	} {
		if _, err := gokernel.NewBuilder().Declare("k", [3]uint32{1, 1, 1}, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := gokernel.NewBuilder().Declare("k", [3]uint32{1 << 31, 2, 1}); err == nil {
		t.Error("a workgroup of 2^32 invocations was declared")
	}
}

func words(values ...int64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// The kernel appends in[id+offset], by way of its value type, and gets its last uniform after it has code.
func TestAKernelRuns(t *testing.T) {
	m, elem := gokernel.NewBuilder(), typeOf[record]()
	e, err := m.Declare("k", [3]uint32{4, 1, 1},
		gokernel.Param{Name: "flag", Role: gokernel.Uniform, Type: typeOf[bool]()},
		gokernel.Param{Name: "in", Role: gokernel.Slice, Type: elem},
		gokernel.Param{Name: "out", Role: gokernel.Append, Type: elem})
	if err != nil {
		t.Fatal(err)
	}
	b := &ir.Builder{Func: e.Func, At: ir.Entry}
	flag := m.DecodeUniform(b, typeOf[bool](), b.Load(e.Uniform(b, 0)))
	last, err := e.Add(gokernel.Param{Name: "offset", Role: gokernel.Uniform, Type: typeOf[int]()})
	if err != nil {
		t.Fatal(err)
	}
	gokernel.Check(b, launch.FaultPanic, flag, 0, 0)
	i := b.Emit(ir.OpIAdd, ir.I32, e.ID(b, gokernel.GlobalID, 0), m.DecodeUniform(b, typeOf[int](), b.Load(e.Uniform(b, last))))
	gokernel.CheckIndex(b, i, e.Length(b, 1))
	e.Append(b, 2, m.Encode(b, elem, m.Decode(b, elem, b.Load(e.Element(b, 1, i)))))
	b.Return()
	e.Finish()
	if err := ir.Verify(m.Code); err != nil {
		t.Fatal(err)
	}
	p, err := interp.New(m.Code, m.Code.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	in := words(1, -1<<31, 1<<31-1, 1<<32-1, 0, 1<<31, 0, 0, 0, 0, 0, 1<<32)
	for offset, want := range map[int64]string{0: "", 1: "does not fit", 2: "does not fit", 3: "index 3 is out of range for length 3", -1: "index -1"} {
		out := make([]byte, elem.Size)
		err := p.Run(t.Context(), &launch.Dispatch{Groups: [3]uint32{1, 1, 1}, Size: [3]uint32{1, 1, 1}, Push: words(1, offset),
			Buffers: []launch.Buffer{{Data: in}, {Slot: launch.Slot{Binding: 1}, Data: out}}})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) || err == nil && !slices.Equal(out, in[:elem.Size]) {
			t.Errorf("element %d: got %v and %v, want %q", offset, out, err, want)
		}
	}
}

func TestUniformsAreDeclaredOnce(t *testing.T) {
	m := gokernel.NewBuilder()
	e, err := m.Declare("k", [3]uint32{1, 1, 1})
	if err != nil {
		t.Fatal(err)
	}
	before := m.Code.NumTypes()
	for range 1000 {
		if _, err := e.Add(gokernel.Param{Role: gokernel.Uniform, Type: typeOf[int32]()}); err != nil {
			t.Fatal(err)
		}
	}
	e.Finish()
	if made := m.Code.NumTypes() - before; made > 10 {
		t.Errorf("1000 uniforms made %d types", made)
	}
}
