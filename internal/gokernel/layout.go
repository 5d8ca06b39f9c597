package gokernel

// The two IR types of a Go type, in the host's memory and as a value, and the code that converts between them.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// Builder makes a [Module]. It tells Go types apart by their pointers, so use one for each.
type Builder struct {
	Module
	stored, values map[*Type]ir.Type
	builtIns       [numIDs]ir.Global
}

// NewBuilder starts a module that has no kernels yet.
func NewBuilder() *Builder {
	return &Builder{Module: Module{Code: ir.NewModule()}, stored: map[*Type]ir.Type{}, values: map[*Type]ir.Type{}}
}

// StoredType returns the type of a t in a buffer or a uniform. A bool is a U8, an
// int a vector of two I32 and a uint one of two U32. An array of length 0 is an empty struct.
func (m *Builder) StoredType(t *Type) ir.Type {
	switch {
	case t.Kind == Bool:
		return ir.U8
	case t.Kind == Int || t.Kind == Uint:
		return m.Code.Vector(scalars[t.Kind].value, 2)
	case t.Kind < Array:
		return scalars[t.Kind].value
	}
	return m.composite(t, m.stored, m.StoredType, true)
}

// ValueType returns the type of a t everywhere else. A bool is a Bool, an int an
// I32 and a uint a U32. For a plain type it is the stored type.
func (m *Builder) ValueType(t *Type) ir.Type {
	switch {
	case t.Kind < Array:
		return scalars[t.Kind].value
	case t.IsPlain():
		return m.StoredType(t)
	}
	return m.composite(t, m.values, m.ValueType, false)
}

func (m *Builder) composite(t *Type, known map[*Type]ir.Type, part func(*Type) ir.Type, laidOut bool) ir.Type {
	if made, found := known[t]; found {
		return made
	}
	info := ir.TypeInfo{Kind: ir.KindStruct, Annotations: ir.Annotations{Name: t.Name}}
	if t.Len > 0 {
		info = ir.TypeInfo{Kind: ir.KindArray, Elem: part(t.Elem), Length: m.Code.Scalar(ir.U32, uint64(t.Len))}
		if laidOut {
			info.Stride = uint32(t.Elem.Size)
		}
	}
	for _, f := range t.Fields {
		member := ir.Member{Type: part(f.Type), Annotations: ir.Annotations{Name: f.Name}}
		if laidOut {
			member.HasOffset, member.Offset = true, uint32(f.Offset)
		}
		info.Members = append(info.Members, member)
	}
	known[t] = m.Code.AddType(info)
	return known[t]
}

// Encode turns a value of t into its stored form. Its code grows with the scalars in a type that is not plain.
func (m *Builder) Encode(b *ir.Builder, t *Type, value ir.Value) ir.Value {
	stored := m.StoredType(t)
	switch {
	case t.IsPlain():
		return value
	case t.Kind == Bool:
		return b.Emit(ir.OpSelect, stored, value, b.Splat(stored, 1), b.Splat(stored, 0))
	case t.Kind < Array:
		return b.Emit(ir.OpConstruct, stored, value, highWord(b, t, value))
	}
	return rebuild(b, t, stored, value, m.Encode)
}

// Decode undoes Encode for what was loaded from a buffer, and checks that each int and uint fits in 32 bits.
func (m *Builder) Decode(b *ir.Builder, t *Type, stored ir.Value) ir.Value {
	if t.Kind != Int && t.Kind != Uint {
		return m.decode(b, t, stored, m.Decode)
	}
	low := b.Extract(stored, 0)
	Check(b, launch.FaultOverflow, b.Emit(ir.OpIEq, ir.Bool, b.Extract(stored, 1), highWord(b, t, low)), 0, 0)
	return low
}

// DecodeUniform is [Builder.Decode] without the checks, which a launch makes for its uniforms.
func (m *Builder) DecodeUniform(b *ir.Builder, t *Type, stored ir.Value) ir.Value {
	return m.decode(b, t, stored, m.DecodeUniform)
}

type converter func(b *ir.Builder, t *Type, v ir.Value) ir.Value

func (m *Builder) decode(b *ir.Builder, t *Type, stored ir.Value, part converter) ir.Value {
	switch {
	case t.IsPlain():
		return stored
	case t.Kind == Bool:
		return b.Emit(ir.OpINe, ir.Bool, stored, b.Splat(ir.U8, 0))
	case t.Kind < Array:
		return b.Extract(stored, 0)
	}
	return rebuild(b, t, m.ValueType(t), stored, part)
}

func highWord(b *ir.Builder, t *Type, low ir.Value) ir.Value {
	if t.Kind == Uint {
		return b.Splat(ir.U32, 0)
	}
	return b.Emit(ir.OpAShr, ir.I32, low, b.Splat(ir.U32, 31))
}

func rebuild(b *ir.Builder, t *Type, to ir.Type, whole ir.Value, convert converter) ir.Value {
	parts := make([]ir.Value, t.NumParts())
	for i := range parts {
		part, _ := t.Part(i)
		parts[i] = convert(b, part, b.Extract(whole, uint32(i)))
	}
	return b.Emit(ir.OpConstruct, to, parts...)
}

// Check appends a check that reports x and y if ok is false. Either may be 0 for a fault that has no use for it.
func Check(b *ir.Builder, kind launch.FaultKind, ok, x, y ir.Value) {
	if x == 0 {
		x = b.Splat(ir.U32, 0)
	}
	if y == 0 {
		y = b.Splat(ir.U32, 0)
	}
	b.EmitImm(ir.OpCheck, ir.Void, ir.Imm(kind), ok, x, y)
}
