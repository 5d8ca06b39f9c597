package vulkanize

// Images. Their instructions are copied, with the vectors put together again. The
// checks before each keep it in bounds, so no robust access is needed.

import (
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

func (t *translator) declareImage(p gokernel.Param, binding int) *variable {
	v := &variable{storage: spv.StorageClassUniformConstant, global: gokernel.DeclareImage(t.Module, p, binding)}
	view, storage := p.View(), p.Role == gokernel.Image
	needEither := func(ifSampled, ifStorage spv.Capability) {
		if t.need(ifSampled); storage {
			t.need(ifStorage)
		}
	}
	switch {
	case view.Dim == texel.Dim1D:
		needEither(spv.CapabilitySampled1D, spv.CapabilityImage1D)
	case view.Dim == texel.DimBuffer:
		needEither(spv.CapabilitySampledBuffer, spv.CapabilityImageBuffer)
	case view.Dim == texel.DimCube && view.Arrayed:
		needEither(spv.CapabilitySampledCubeArray, spv.CapabilityImageCubeArray)
	case view.Multisampled && storage:
		if t.need(spv.CapabilityStorageImageMultisample); view.Arrayed {
			t.need(spv.CapabilityImageMSArray)
		}
	}
	switch info := t.Module.Global(v.global); {
	case !storage:
	case p.Uses&lanehook.Written == 0:
		info.Decorations = append(info.Decorations, ir.Decorate(spv.DecorationNonWritable))
	default:
		v.written = true
	}
	return v
}

// orderedMemory is what the kernel's own barriers order.
func (t *translator) orderedMemory() spv.MemorySemantics {
	memory := spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsUniformMemory
	if slices.ContainsFunc(t.kernel.Params, func(p gokernel.Param) bool { return p.Uses&lanehook.Written != 0 }) {
		memory |= spv.MemorySemanticsImageMemory
	}
	return memory
}

// image translates whatever makes or uses an image or a pointer to a texel, and reports whether v does.
func (t *translator) image(v ir.Value) bool {
	f, m := t.source, t.source.Module
	switch kind := gokernel.ImageKind(f, v); {
	case imageop.IsHandle(m, f.Type(v)), kind == imageop.Pointer: // each use makes its own
	case kind != imageop.None:
		t.leaves[v] = t.unlessFaulted(v, func() ir.Value { return t.copyImageInstruction(v) })
	case f.Op(v).IsAtomic() && gokernel.ImageKind(f, f.Arg(v, 0)) == imageop.Pointer:
		t.leaves[v] = t.unlessFaulted(v, func() ir.Value {
			args := []ir.Value{t.copyImageInstruction(f.Arg(v, 0))}
			for _, a := range f.Args(v)[1:] {
				args = append(args, t.whole(a))
			}
			return t.Emit(f.Op(v), f.Type(v), args...)
		})
	default:
		return false
	}
	return true
}

// unlessFaulted returns the leaves of what emit makes for v. An invocation that goes on after a fault gets zeros.
func (t *translator) unlessFaulted(v ir.Value, emit func() ir.Value) []ir.Leaf {
	var sound ir.Value
	if t.faulted != 0 {
		sound = t.op(ir.OpNot, t.Load(t.faulted))
	}
	leaves := t.newLeaves(t.source.Type(v))
	for i, word := range t.when(sound, func() (words []ir.Value) {
		result := emit()
		for i, leaf := range leaves {
			part := result
			if len(leaves) > 1 {
				part = t.Extract(result, uint32(i))
			}
			words = append(words, t.as(widened(leaf.Type), part))
		}
		return words
	}) {
		leaves[i].Word = uint64(word)
	}
	return leaves
}

// whole returns a scalar or a vector of the source, with the type that it has there.
func (t *translator) whole(v ir.Value) ir.Value {
	var parts []ir.Value
	for _, leaf := range t.leavesOf(v) {
		parts = append(parts, t.as(leaf.Type, ir.Value(leaf.Word)))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return t.Emit(ir.OpConstruct, t.sameType(t.source.Type(v)), parts...)
}

// sameType returns a type of the source that is void, a scalar, a vector, or a pointer to a texel.
func (t *translator) sameType(of ir.Type) ir.Type {
	switch m := t.source.Module; m.Kind(of) {
	case ir.KindPointer:
		return t.Module.Pointer(spv.StorageClassImage, m.Elem(of))
	case ir.KindVector:
		return t.Module.Vector(m.Elem(of), m.Lanes(of))
	}
	return of
}

func (t *translator) copyImageInstruction(v ir.Value) ir.Value {
	f := t.source
	root := f.Arg(v, 0)
	for f.Op(root) == ir.OpLoad || f.Op(root) == ir.OpCopy || gokernel.ImageKind(f, root) == imageop.Split {
		root = f.Arg(root, 0)
	}
	result := t.sameType(f.Type(v))
	if f.GlobalOf(root) == 0 {
		t.fail("an image that comes from %s has no translation for a GPU", f.Op(root))
		return t.Emit(ir.OpCopy, result, t.word(0))
	}
	variable, foreign := t.Global(t.globals[f.GlobalOf(root)].global), *f.Module.Foreign(f.Imm(v))
	view, _ := imageop.ViewOf(t.Module, t.Type(variable))
	switch kind := gokernel.ImageKind(f, v); {
	case kind == imageop.Size || kind == imageop.Levels || kind == imageop.Samples:
		t.need(spv.CapabilityImageQuery)
	case view.Format == 0 && foreign.Opcode == spv.OpImageRead:
		t.need(spv.CapabilityStorageImageReadWithoutFormat)
	case view.Format == 0 && foreign.Opcode == spv.OpImageWrite:
		t.need(spv.CapabilityStorageImageWriteWithoutFormat)
	}
	args := []ir.Value{gokernel.ImageOperand(&t.Builder, variable, gokernel.ImageKind(f, v))}
	for _, a := range f.Args(v)[1:] {
		args = append(args, t.whole(a))
	}
	return t.EmitImm(ir.OpForeign, result, t.Module.AddForeign(foreign), args...)
}
