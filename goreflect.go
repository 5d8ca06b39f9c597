package weft

// Describing a Go kernel, from its parameters and not from its IR.

import (
	"sync/atomic"

	"github.com/weft/weft/internal/gokernel"
)

// goSignature is what a Go kernel's signature has besides a shader's.
type goSignature struct {
	name      string
	passed    []goParam // in order
	hasArrays bool      // of slices, whose elements are parameters of their own
	uniforms  goParam   // all of them as one struct
}

// goParam is a parameter that the caller passes.
type goParam struct {
	gokernel.Param
	index   int          // among the signature's params
	offset  int          // of a uniform, in the push constants
	layout  *Type        // of a uniform
	matched atomic.Value // the reflect.Type that last had the same layout, so that a run need not walk it
}

func describeGo(k *gokernel.Kernel) (EntryPoint, signature) {
	entry := EntryPoint{Name: k.Name, Stage: Compute, WorkgroupSize: [3]int{int(k.Size[0]), int(k.Size[1]), int(k.Size[2])}, Params: []string{}}
	layouts, uniforms := goLayouts{}, k.Uniforms()
	g := &goSignature{name: k.Name, passed: make([]goParam, 0, len(k.Params))}
	fields := uniforms.Fields
	for _, p := range k.Params {
		switch p.Role {
		case gokernel.Shared:
			continue
		case gokernel.Uniform:
			g.passed, fields = append(g.passed, goParam{Param: p, offset: fields[0].Offset, layout: layouts.of(p.Type)}), fields[1:]
		default:
			g.passed = append(g.passed, goParam{Param: p, index: len(entry.Bindings)})
			entry.Bindings = append(entry.Bindings, layouts.binding(p, len(entry.Bindings)))
		}
		entry.Params, g.hasArrays = append(entry.Params, p.Name), g.hasArrays || p.IsElement()
	}
	if g.uniforms.Param = (gokernel.Param{Role: gokernel.Uniform, Type: uniforms}); len(uniforms.Fields) > 0 {
		entry.Push = layouts.of(uniforms)
		entry.Push.Size = uniforms.Size // so that a copy has room for the blank fields too
	}
	s := newSignature(resources{bindings: entry.Bindings, push: entry.Push}, resources{})
	for i := range g.passed {
		if p := &g.passed[i]; p.Role == gokernel.Uniform {
			p.index = s.push()
		} else {
			s.params[p.index].inGo = p
		}
	}
	s.inGo = g
	return entry, s
}

type goLayouts map[*gokernel.Type]*Type

func (known goLayouts) binding(p gokernel.Param, number int) Binding {
	if p.Role.IsImage() {
		return imageBinding(p, number)
	}
	held := known.of(p.Type)
	if !p.Role.IsReduction() {
		held = sequence(KindArray, held, 0, p.Type.Size)
	}
	kinds := [...]BindingKind{
		gokernel.Slice: StorageBuffer, gokernel.Append: "append buffer", gokernel.Sum: "sum", gokernel.Min: "min", gokernel.Max: "max",
	}
	block := &Type{Kind: KindStruct, Size: held.Size, Fields: []Field{{Type: held}}, scalars: held.scalars}
	return Binding{Binding: number, Name: p.Name, Kind: kinds[p.Role], Count: 1, Type: block}
}

func (known goLayouts) of(from *gokernel.Type) *Type {
	if known[from] != nil {
		return known[from]
	}
	t := &Type{Size: from.Size, scalars: 1}
	switch kind := from.Kind; {
	case from.IsFloat16():
		t.Kind = KindFloat
	case kind == gokernel.Struct, kind == gokernel.Array && from.Len == 0:
		t = known.structure(from)
	case kind == gokernel.Array:
		t = sequence(KindArray, known.of(from.Elem), from.Len, from.Elem.Size)
	case kind == gokernel.Bool:
		t.Kind = KindBool
	case kind == gokernel.Int:
		t.Kind, t.Name = KindInt, from.Name
	case kind == gokernel.Uint:
		t.Kind, t.Name = KindUint, from.Name
	case kind <= gokernel.Int64:
		t.Kind = KindInt
	case kind <= gokernel.Uint64:
		t.Kind = KindUint
	default:
		t.Kind = KindFloat
	}
	known[from] = t
	return t
}

func (known goLayouts) structure(from *gokernel.Type) *Type {
	t := &Type{Kind: KindStruct, Name: from.Name}
	for _, f := range from.Fields {
		if f.Name != "_" {
			part := known.of(f.Type)
			t.Fields = append(t.Fields, Field{Name: f.Name, Offset: f.Offset, Type: part})
			t.Size, t.scalars = f.Offset+part.Size, extent(1, t.scalars, part.scalars)
		}
	}
	return t
}
