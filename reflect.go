package weft

// Reading bindings and layouts off the IR.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// reflector describes the parts of a module, and changes nothing in it.
type reflector struct {
	*ir.Module
	types map[placedType]*Type
}

// placedType is a type with what the struct around it says about its matrices.
type placedType struct {
	ir.Type
	matrixStride uint32
	rowMajor     bool
}

// resources are variables that the host supplies.
type resources struct {
	bindings     []Binding // in order of slot
	push         *Type
	pushVariable string
}

func newReflector(m *ir.Module) *reflector { return &reflector{m, map[placedType]*Type{}} }

// entryPoint describes e, and sorts what the module declares by whether e uses it.
func (r *reflector) entryPoint(e *ir.EntryPoint) (entry EntryPoint, used, unused resources) {
	mentioned := r.globalsOf(e)
	for g := range r.Globals() {
		if mentioned[g] {
			r.add(&used, g)
		} else {
			r.add(&unused, g)
		}
	}
	slices.SortStableFunc(used.bindings, compareSlots)
	slices.SortStableFunc(unused.bindings, compareSlots)
	entry = EntryPoint{Name: e.Name, Stage: stageOf(e.Model), Bindings: used.bindings, Push: used.push}
	if size, known := r.LocalSize(e); known && (entry.Stage == Compute || entry.Stage == "task" || entry.Stage == "mesh") {
		entry.WorkgroupSize = [3]int{clamped(size[0]), clamped(size[1]), clamped(size[2])}
	}
	return entry, used, unused
}

func compareSlots(a, b Binding) int {
	return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
}

// globalsOf marks the globals that e or a function that it calls mentions.
func (r *reflector) globalsOf(e *ir.EntryPoint) []bool {
	mentioned, reached := make([]bool, r.NumGlobals()), make([]bool, r.NumFuncs())
	reached[e.Func] = true
	for work := []ir.FuncID{e.Func}; len(work) > 0; {
		f := r.Func(work[len(work)-1])
		work = work[:len(work)-1]
		for _, block := range f.Blocks() {
			for v := range block.All() {
				if f.Op(v) == ir.OpForeign && f.Effects(v)&ir.DebugOnly != 0 {
					continue
				}
				for _, arg := range f.Args(v) {
					mentioned[f.GlobalOf(arg)] = true
				}
				if f.Op(v) == ir.OpCall && !reached[f.Callee(v).ID] {
					reached[f.Callee(v).ID] = true
					work = append(work, f.Callee(v).ID)
				}
			}
		}
	}
	return mentioned
}

func (r *reflector) add(to *resources, g ir.Global) {
	switch r.Storage(g) {
	case spv.StorageClassPushConstant:
		if t := r.layout(placedType{Type: r.Elem(r.Global(g).Type)}); to.push == nil || t.Size > to.push.Size {
			to.push, to.pushVariable = t, r.Global(g).Name
		}
	case spv.StorageClassStorageBuffer, spv.StorageClassUniform, spv.StorageClassUniformConstant:
		to.bindings = append(to.bindings, r.binding(g))
	}
}

func (r *reflector) binding(g ir.Global) Binding {
	variable := r.Global(g)
	set, _ := variable.Word(spv.DecorationDescriptorSet)
	number, _ := variable.Word(spv.DecorationBinding)
	b := Binding{Set: clamped(set), Binding: clamped(number), Name: variable.Name, Count: 1}
	t := r.Elem(variable.Type)
	for ; r.Kind(t) == ir.KindArray || r.Kind(t) == ir.KindRuntimeArray; t = r.Elem(t) {
		length, _ := r.NumParts(t)
		b.Count = extent(b.Count, clamped(length), 0)
	}
	info := r.Type(t)
	switch storage := r.Storage(g); {
	case storage == spv.StorageClassUniformConstant:
		b.Kind, b.ReadOnly = r.opaqueKind(info)
		b.Image = imageTypeOf(r.Module, t)
	case storage == spv.StorageClassUniform && !info.Has(spv.DecorationBufferBlock):
		b.Kind, b.ReadOnly = UniformBuffer, true
	default:
		b.Kind = StorageBuffer
		b.ReadOnly = len(info.Members) > 0 && !slices.ContainsFunc(info.Members, func(m ir.Member) bool {
			return !m.Has(spv.DecorationNonWritable)
		})
	}
	b.ReadOnly = b.ReadOnly || variable.Has(spv.DecorationNonWritable)
	if b.Kind == StorageBuffer || b.Kind == UniformBuffer {
		b.Block, b.Type = info.Name, r.layout(placedType{Type: t})
	}
	return b
}

func (r *reflector) opaqueKind(info *ir.TypeInfo) (kind BindingKind, readOnly bool) {
	switch info.Opcode {
	case spv.OpTypeSampler:
		return SeparateSampler, true
	case spv.OpTypeAccelerationStructureKHR:
		return "acceleration structure", true
	case spv.OpTypeImage:
		return imageKind(info)
	case spv.OpTypeSampledImage:
		if len(info.Operands) > 0 && info.Operands[0].Kind == ir.OperandType {
			if kind, _ := imageKind(r.Type(ir.Type(info.Operands[0].Word))); kind == UniformTexelBuffer {
				return kind, true
			}
		}
		return CombinedImageSampler, true
	}
	return "other", false
}

func imageKind(info *ir.TypeInfo) (kind BindingKind, readOnly bool) {
	const dimOperand, sampledOperand, forStorage = 1, 5, 2
	if len(info.Operands) <= sampledOperand {
		return "other", false
	}
	dim, storage := spv.Dim(info.Operands[dimOperand].Word), info.Operands[sampledOperand].Word == forStorage
	switch {
	case dim == spv.DimSubpassData:
		return "input attachment", true
	case dim == spv.DimBuffer && storage:
		return StorageTexelBuffer, false
	case dim == spv.DimBuffer:
		return UniformTexelBuffer, true
	case storage:
		return StorageImage, false
	}
	return SampledImage, true
}

// layout recurs no deeper than the verifier lets types nest.
func (r *reflector) layout(at placedType) *Type {
	info := r.Type(at.Type)
	if info.Kind == ir.KindStruct || info.Kind == ir.KindScalar {
		at = placedType{Type: at.Type}
	}
	if t := r.types[at]; t != nil {
		return t
	}
	t := &Type{}
	switch info.Kind {
	case ir.KindScalar:
		t = scalarType(at.Type)
	case ir.KindPointer:
		t = &Type{Size: 8, scalars: 1}
	case ir.KindVector:
		elem := r.layout(placedType{Type: info.Elem})
		t = sequence(KindVector, elem, int(info.Count), elem.Size)
	case ir.KindMatrix:
		t = r.matrix(info, at)
	case ir.KindArray, ir.KindRuntimeArray:
		length, _ := r.NumParts(at.Type)
		t = sequence(KindArray, r.layout(placedType{info.Elem, at.matrixStride, at.rowMajor}), clamped(length), clamped(info.Stride))
	case ir.KindStruct:
		t = r.structure(info)
	}
	r.types[at] = t
	return t
}

func (r *reflector) matrix(info *ir.TypeInfo, at placedType) *Type {
	column := r.layout(placedType{Type: info.Elem})
	if !at.rowMajor {
		return sequence(KindMatrix, column, int(info.Count), clamped(at.matrixStride))
	}
	spread := sequence(KindVector, column.Elem, column.Len, clamped(at.matrixStride))
	return sequence(KindMatrix, spread, int(info.Count), column.Elem.Size)
}

func (r *reflector) structure(info *ir.TypeInfo) *Type {
	t := &Type{Kind: KindStruct, Name: info.Name, Fields: make([]Field, len(info.Members))}
	for i, member := range info.Members {
		part, offset := r.layout(placedType{member.Type, member.MatrixStride, member.RowMajor}), clamped(member.Offset)
		t.Fields[i] = Field{Name: member.Name, Offset: offset, Type: part}
		t.Size, t.scalars = max(t.Size, extent(1, offset, part.Size)), extent(1, t.scalars, part.scalars)
		t.holds |= part.holds
	}
	return t
}

func sequence(kind Kind, elem *Type, length, stride int) *Type {
	t := &Type{Kind: kind, Len: length, Stride: stride, Elem: elem, scalars: extent(length, elem.scalars, 0), holds: elem.holds}
	if length > 0 {
		t.Size = extent(length-1, stride, elem.Size)
	}
	return t
}

func scalarType(scalar ir.Type) *Type {
	t := &Type{Kind: KindUint, Size: int(scalar.Bits() / 8), scalars: 1, holds: 1 << scalar}
	switch {
	case scalar == ir.Bool:
		t.Kind, t.Size = KindBool, 4
	case scalar.IsSigned():
		t.Kind = KindInt
	case scalar.IsFloat():
		t.Kind = KindFloat
	}
	return t
}

// extent returns count*each + rest, or the largest int if that is more.
func extent(count, each, rest int) int {
	high, low := bits.Mul64(uint64(count), uint64(each))
	if high != 0 || low > math.MaxInt {
		return math.MaxInt
	}
	return clamped(low + uint64(rest))
}

func clamped[T uint32 | uint64](n T) int { return int(min(uint64(n), math.MaxInt)) }
