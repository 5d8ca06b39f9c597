package gofront

// Shapes: Go types without their names, as the lowering needs them.

import (
	"errors"
	"fmt"
	"go/types"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

type shapeKind uint8

const (
	scalarShape shapeKind = iota
	structShape
	arrayShape
	pointerShape // the Go type says what it points to
	sliceShape
	collectorShape // a lane.Append, a reduction or an image, which is only pointed to
)

// shape describes a type. Types with the same underlying structure share one.
type shape struct {
	kind   shapeKind
	id     int
	ir     ir.Type        // of a whole value, outside buffers and uniforms
	host   *gokernel.Type // nil if the host cannot share it
	leaves []ir.Type      // of the IR values that a value is made of
	nodes  uint32         // itself and all that is nested in it, with one element for an array
	fields []field
	elem   *shape // of an array, or the texel of an image
	length int

	hasArray, hasPointer bool
}

type field struct {
	*shape
	leaf  int    // its first among the leaves of the struct
	node  uint32 // likewise among the nodes
	blank bool   // it is named _, and == ignores it
}

// isWide reports whether s is an int or a uint, which have 64 bits in Go and 32 here.
func (s *shape) isWide() bool {
	return s.kind == scalarShape && (s.host.Kind == gokernel.Int || s.host.Kind == gokernel.Uint)
}

const (
	maxLeaves  = 1 << 12 // of a struct, which is taken apart
	maxScalars = 1 << 24 // of an array
)

type shapes struct {
	module *gokernel.Builder
	byType map[types.Type]*shape
	byKey  map[string]*shape
}

func newShapes(module *gokernel.Builder) *shapes {
	return &shapes{module, map[types.Type]*shape{}, map[string]*shape{}}
}

// of returns the shape of a type that has no type parameters left, or says why a kernel cannot have it.
func (ss *shapes) of(t types.Type) (*shape, error) {
	if s := ss.byType[t]; s != nil {
		return s, nil
	}
	s, err := ss.build(t)
	ss.byType[t] = s
	return s, err
}

func (ss *shapes) build(t types.Type) (*shape, error) {
	switch role := roleOf(t); {
	case role.IsImage():
		return ss.image(t)
	case role.IsBinding():
		return ss.intern("collector", &shape{kind: collectorShape}), nil
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return ss.basic(under)
	case *types.Struct:
		return ss.structure(t, under)
	case *types.Array:
		return ss.array(under.Elem(), under.Len())
	case *types.Pointer:
		return ss.reference("pointer", pointerShape, pointerLeaves), nil
	case *types.Slice:
		return ss.reference("slice", sliceShape, sliceLeaves), nil
	case *types.Map:
		return nil, errors.New(noMaps)
	case *types.Chan:
		return nil, errors.New(noChannels)
	case *types.Signature:
		return nil, errors.New(noFunctionValues)
	}
	return nil, errors.New(noInterfaces)
}

var scalarKinds = [...]gokernel.Kind{
	types.Bool: gokernel.Bool, types.Int: gokernel.Int, types.Uint: gokernel.Uint, types.Float32: gokernel.Float32,
	types.Int8: gokernel.Int8, types.Int16: gokernel.Int16, types.Int32: gokernel.Int32,
	types.Uint8: gokernel.Uint8, types.Uint16: gokernel.Uint16, types.Uint32: gokernel.Uint32,
	types.Int64: gokernel.Int64, types.Uint64: gokernel.Uint64, types.Float64: gokernel.Float64, types.UntypedFloat: gokernel.Float64,
	types.UntypedBool: gokernel.Bool, types.UntypedInt: gokernel.Int, types.UntypedRune: gokernel.Int32, types.UntypedNil: 0,
}

func (ss *shapes) basic(t *types.Basic) (*shape, error) {
	switch info := t.Info(); {
	case scalarKinds[t.Kind()] != 0:
		return ss.scalar(scalarKinds[t.Kind()]), nil
	case info&types.IsString != 0:
		return nil, errors.New(noStrings)
	case info&types.IsComplex != 0:
		return nil, errors.New("a kernel has no complex numbers: use a lane.Vec2")
	}
	return nil, fmt.Errorf("a kernel has no %s: use an index into a slice", t)
}

func (ss *shapes) scalar(kind gokernel.Kind) *shape {
	host := gokernel.Scalar(kind)
	if s := ss.byKey[host.Name]; s != nil {
		return s
	}
	t := ss.module.ValueType(host)
	return ss.intern(host.Name, &shape{ir: t, host: host, leaves: []ir.Type{t}})
}

func (ss *shapes) reference(key string, kind shapeKind, leaves int) *shape {
	if s := ss.byKey[key]; s != nil {
		return s
	}
	s := &shape{kind: kind, hasPointer: true}
	for range leaves {
		s.leaves = append(s.leaves, ir.I32)
	}
	s.ir = ss.structOf(s.leaves)
	return ss.intern(key, s)
}

func (ss *shapes) structOf(parts []ir.Type) ir.Type {
	members := make([]ir.Member, len(parts))
	for i, t := range parts {
		members[i].Type = t
	}
	return ss.module.Code.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members})
}

func (ss *shapes) intern(key string, s *shape) *shape {
	if known := ss.byKey[key]; known != nil {
		return known
	}
	s.id, ss.byKey[key] = len(ss.byKey), s
	s.nodes++
	return s
}

// part returns the shape of what lies inside another type, or in a variable.
func (ss *shapes) part(t types.Type) (*shape, error) {
	s, err := ss.of(t)
	if err == nil && s.kind == collectorShape {
		return nil, fmt.Errorf("a kernel cannot make or copy a %s: take a pointer to one as a parameter", typeName(t))
	}
	return s, err
}

func (ss *shapes) array(elemType types.Type, length int64) (*shape, error) {
	elem, err := ss.part(elemType)
	switch {
	case err != nil:
		return nil, err
	case length < 1:
		return nil, errors.New("a kernel has no arrays of length 0: leave it out, or use struct{}")
	case length > maxScalars || uint64(length)*ss.module.Code.Leaves(elem.ir) > maxScalars:
		return nil, fmt.Errorf("an array in a kernel holds at most %d numbers: pass a slice", maxScalars)
	}
	key := fmt.Sprintf("[%d]%d", length, elem.id)
	if s := ss.byKey[key]; s != nil {
		return s, nil
	}
	s := &shape{kind: arrayShape, elem: elem, length: int(length), nodes: elem.nodes, hasArray: true, hasPointer: elem.hasPointer}
	if code := ss.module.Code; elem.host == nil {
		s.ir = code.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: elem.ir, Length: code.Scalar(ir.U32, uint64(length))})
	} else {
		s.host = gokernel.ArrayOf(s.length, elem.host)
		s.ir = ss.module.ValueType(s.host)
	}
	s.leaves = []ir.Type{s.ir}
	return ss.intern(key, s), nil
}

func (ss *shapes) structure(t types.Type, under *types.Struct) (*shape, error) {
	s, key := &shape{kind: structShape}, []byte("{")
	if named, is := types.Unalias(t).(*types.Named); is && named.Obj().Name() == "Float16" {
		key = append(key, "half "...) // the host tells it from other structs by its name
	}
	var parts []ir.Type
	var hostFields []gokernel.Field
	for v := range under.Fields() {
		hidden := !v.Exported() && v.Pkg().Path() == lanePath // it serves uncompiled runs
		fieldType := v.Type()
		if hidden {
			fieldType = types.NewStruct(nil, nil)
		}
		f, err := ss.part(fieldType)
		if err != nil {
			return nil, fmt.Errorf("field %s of %s: %w", v.Name(), typeName(t), err)
		}
		s.fields = append(s.fields, field{f, len(s.leaves), s.nodes + 1, v.Name() == "_"})
		s.leaves, s.nodes, parts = append(s.leaves, f.leaves...), s.nodes+f.nodes, append(parts, f.ir)
		s.hasArray, s.hasPointer = s.hasArray || f.hasArray, s.hasPointer || f.hasPointer
		if key = fmt.Appendf(key, "%s %d;", v.Name(), f.id); f.host != nil && !hidden {
			hostFields = append(hostFields, gokernel.Field{Name: v.Name(), Type: f.host})
		}
		if max(len(s.leaves), int(s.nodes)) > maxLeaves {
			return nil, fmt.Errorf("%s has more than %d fields in all: use arrays", typeName(t), maxLeaves)
		}
	}
	switch known := ss.byKey[string(key)]; {
	case known != nil:
		return known, nil
	case len(hostFields) < len(parts):
		s.ir = ss.structOf(parts)
	default:
		name := ""
		if named, isNamed := types.Unalias(t).(*types.Named); isNamed {
			name = named.Obj().Name()
		}
		s.host = gokernel.StructOf(name, hostFields...)
		s.ir = ss.module.ValueType(s.host)
	}
	return ss.intern(string(key), s), nil
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// laneName returns the name of a type of package lane, and otherwise "".
func laneName(t types.Type) string { return nameIn(lanePath, t) }

func nameIn(path string, t types.Type) string {
	if named, is := types.Unalias(t).(*types.Named); is && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path {
		return named.Obj().Name()
	}
	return ""
}

// roleOf returns the role of a parameter that points to a t, or 0 if there is none.
func roleOf(t types.Type) gokernel.Role {
	switch laneName(t) {
	case "Shared":
		return gokernel.Shared
	case "Append":
		return gokernel.Append
	case "Sum":
		return gokernel.Sum
	case "Min":
		return gokernel.Min
	case "Max":
		return gokernel.Max
	case "Image":
		return gokernel.Image
	case "Texture":
		return gokernel.Texture
	}
	return 0
}
