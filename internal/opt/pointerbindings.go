// How the pointers pass builds accesses to descriptors. One that the source does not name may
// be unbound, so none is ever touched, even where the result would be thrown away.
//
// An instruction that takes derivatives cannot go under a branch on which invocations
// disagree. Its shapes that differ only in indices into arrays of descriptors are a family,
// which is one access with a selected index. Between families it branches if the choice is
// uniform. If not, it runs for every family and a select follows, provided that each has
// a descriptor that the source names, to stand in where the family is not chosen.

package opt

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// pointerMaxOrigins bounds the search for what a pointer chooses between.
const pointerMaxOrigins = 1 << 7

// pointerFamily is the shapes that one chain of accesses stands for.
type pointerFamily []pointerShape

// pathTo returns the variable of a shape and then its indices, with 0 for the open ones.
func (s *pointerShapes) pathTo(shape pointerShape) (path []ir.Value) {
	for ; shape != 0; shape = s.steps[shape].from {
		path = append(path, s.steps[shape].value)
	}
	slices.Reverse(path)
	return path
}

// descriptorIndices returns how many indices after a variable pick a descriptor, and its type.
func (s *pointerShapes) descriptorIndices(variable ir.Value) (n int, descriptor ir.Type) {
	m, pointer := s.Module, s.Module.Type(s.Type(variable))
	for descriptor = pointer.Elem; m.Kind(descriptor) == ir.KindArray || m.Kind(descriptor) == ir.KindRuntimeArray; n++ {
		descriptor = m.Elem(descriptor)
	}
	switch info := m.Type(descriptor); pointer.Storage {
	case spv.StorageClassUniformConstant:
		return n, descriptor
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer:
		if info.Has(spv.DecorationBlock) || info.Has(spv.DecorationBufferBlock) {
			return n, descriptor
		}
	}
	return 0, descriptor
}

// families groups the shapes of a pointer. Unless merge is set, each stays alone.
func (s *pointerShapes) families(pointer ir.Value, merge bool) (families []pointerFamily) {
	index := map[string]int{}
	for _, shape := range s.of(pointer) {
		if merge && shape != pointerNull {
			path := s.pathTo(shape)
			n, _ := s.descriptorIndices(path[0])
			clear(path[1:min(n+1, len(path))])
			var key []byte
			for _, step := range path {
				key = binary.LittleEndian.AppendUint32(key, uint32(step))
			}
			if at, found := index[string(key)]; found {
				families[at] = append(families[at], shape)
				continue
			}
			index[string(key)] = len(families)
		}
		families = append(families, pointerFamily{shape})
	}
	return families
}

// origins returns the pointers that are no choice themselves, between which pointer
// chooses. It returns nil if they are too many, or if one is derived from a choice.
func (s *pointerShapes) origins(pointer ir.Value) []ir.Value {
	all := []ir.Value{pointer}
	for i := 0; i < len(all); i++ {
		if !s.isMerged(all[i]) {
			continue
		}
		if len(s.pathOf(all[i])) > 0 {
			return nil
		}
		for _, source := range s.sources(all[i]) {
			if len(all) > pointerMaxOrigins {
				return nil
			}
			if !slices.Contains(all, source) {
				all = append(all, source)
			}
		}
	}
	return slices.DeleteFunc(all, s.isMerged)
}

// soleOrigin returns the one access that pointer is whenever it has the shape, or 0.
func (s *pointerShapes) soleOrigin(pointer ir.Value, shape pointerShape) ir.Value {
	origins := slices.DeleteFunc(s.origins(pointer), func(v ir.Value) bool { return !slices.Contains(s.of(v), shape) })
	if len(origins) != 1 {
		return 0
	}
	return origins[0]
}

// isAtHand reports whether the source has made the access v on every path to here.
func (r *pointerRewriter) isAtHand(v ir.Value) bool {
	return r.home[v] != 0 && r.tree.Dominates(r.home[v], r.block)
}

// chain returns the variable and the indices of a pointer with these parts, when it has the shape.
func (r *pointerRewriter) chain(p pointerParts, shape pointerShape) []ir.Value {
	path, after := r.shapes.pathTo(shape), 0
	for i, step := range slices.Backward(path) {
		if step == 0 {
			path[i], after = r.index(p, after), after+1
		}
	}
	return path
}

// standIn returns a chain of the family that is safe here even where another family is chosen, or nil.
func (r *pointerRewriter) standIn(pointer ir.Value, family pointerFamily) []ir.Value {
	for _, shape := range family {
		path := r.shapes.pathTo(shape)
		if n, _ := r.shapes.descriptorIndices(path[0]); !slices.Contains(path[:min(n+1, len(path))], 0) {
			return r.chain(pointerParts{}, shape) // zero is in bounds of any other array
		}
	}
	for _, v := range r.shapes.origins(pointer) {
		shapes := r.shapes.of(v)
		if len(shapes) == 1 && slices.Contains(family, shapes[0]) && r.isAtHand(v) {
			return r.chain(r.partsOf(v), shapes[0])
		}
	}
	return nil
}

// familySelector returns the number of the first shape of the family that is chosen.
func (r *pointerRewriter) familySelector(pointer ir.Value, families []pointerFamily) ir.Value {
	selector := r.partsOf(pointer).selector
	for _, family := range families {
		for _, shape := range family[1:] {
			selector = r.Emit(ir.OpSelect, ir.U32, r.hasShape(pointer, shape), r.number(family[0]), selector)
		}
	}
	return selector
}

func (r *pointerRewriter) hasShape(pointer ir.Value, shape pointerShape) ir.Value {
	return r.Emit(ir.OpIEq, ir.Bool, r.partsOf(pointer).selector, r.number(shape))
}

// selectResult runs v for every family, and lets the selector pick a result. It
// returns 0, and emits nothing, if that would touch a descriptor that may be unbound.
func (r *pointerRewriter) selectResult(v ir.Value, list []pointerChoice, next int, families []pointerFamily) (result ir.Value) {
	pointer, standIns := list[next].pointer, make([][]ir.Value, len(families))
	for i, family := range families {
		if family[0] != pointerNull {
			if standIns[i] = r.standIn(pointer, family); standIns[i] == nil {
				return 0
			}
		}
	}
	selector := r.familySelector(pointer, families)
	for i, family := range families {
		if family[0] == pointerNull {
			result = r.Const(r.Module.Zero(r.Type(v)))
			continue
		}
		list[next].is = r.build(pointer, family, standIns[i])
		if one := r.branch(v, list, next+1); result == 0 {
			result = one
		} else {
			result = r.Emit(ir.OpSelect, r.Type(v), r.Emit(ir.OpIEq, ir.Bool, selector, r.number(family[0])), one, result)
		}
	}
	return result
}

// build emits the access that pointer is when it has a shape of the family.
// When it has another, the access is standIn, unless that is nil.
func (r *pointerRewriter) build(pointer ir.Value, family pointerFamily, standIn []ir.Value) ir.Value {
	if family[0] == pointerNull {
		return r.Const(r.Module.Zero(r.Type(pointer)))
	}
	p, args, rest := r.partsOf(pointer), standIn, family
	origin := r.shapes.soleOrigin(pointer, family[0])
	switch {
	case standIn == nil:
		args, rest = r.chain(p, family[0]), family[1:]
	case len(family) == 1 && r.isAtHand(origin) && !r.inLoop[r.home[origin]]:
		args, rest = r.chain(r.partsOf(origin), family[0]), nil // it ran once, so it is what was chosen
	}
	n, _ := r.shapes.descriptorIndices(args[0])
	selected := false
	for _, shape := range rest {
		for i, index := range r.chain(p, shape) {
			if index != args[i] {
				yes, no := r.widen(index, ir.OpUConvert), r.widen(args[i], ir.OpUConvert)
				args[i], selected = r.Emit(ir.OpSelect, r.Type(yes), r.hasShape(pointer, shape), yes, no), selected || i <= n
			}
		}
	}
	dynamic := slices.ContainsFunc(args[1:min(n+1, len(args))], func(index ir.Value) bool { return r.Op(index) != ir.OpConst })
	if dynamic && r.shapes.Target == TargetSPIRV {
		r.declareIndexing(args[0], selected, !r.uniform[pointer] && (selected || origin == 0))
	}
	if len(args) == 1 && r.Type(args[0]) == r.Type(pointer) {
		return args[0]
	}
	return r.Emit(ir.OpAccess, r.Type(pointer), args...)
}

// declareIndexing gives the module, and the use at hand, what an index into an array of descriptors needs.
func (r *pointerRewriter) declareIndexing(variable ir.Value, selected, diverges bool) {
	m := r.Module
	declare := func(c spv.Capability) {
		if !m.Has(c) {
			m.Capabilities = append(m.Capabilities, c)
		}
		const extension, coreSince = "SPV_EXT_descriptor_indexing", 0x10500
		if c >= spv.CapabilityShaderNonUniform && m.Version < coreSince && !slices.Contains(m.Extensions, extension) {
			m.Extensions = append(m.Extensions, extension)
		}
	}
	_, descriptor := r.shapes.descriptorIndices(variable)
	dynamic, nonUniform := indexingCapabilities(m, m.Type(r.Type(variable)).Storage, descriptor)
	if selected {
		declare(dynamic)
	}
	if diverges {
		declare(spv.CapabilityShaderNonUniform)
		declare(nonUniform)
		r.With |= ir.NonUniform
	}
}

// indexingCapabilities returns what a dynamic index into an array of descriptors needs, and one that is not uniform.
func indexingCapabilities(m *ir.Module, storage spv.StorageClass, descriptor ir.Type) (dynamic, nonUniform spv.Capability) {
	info := m.Type(descriptor)
	if info.Opcode == spv.OpTypeSampledImage {
		info = m.Type(ir.Type(info.Operands[0].Word))
	}
	const dimOperand, sampledOperand, forStorage = 1, 5, 2
	var dim spv.Dim
	isStorage := false
	if info.Opcode == spv.OpTypeImage && len(info.Operands) > sampledOperand {
		dim, isStorage = spv.Dim(info.Operands[dimOperand].Word), info.Operands[sampledOperand].Word == forStorage
	}
	switch {
	case storage == spv.StorageClassStorageBuffer || info.Has(spv.DecorationBufferBlock):
		return spv.CapabilityStorageBufferArrayDynamicIndexing, spv.CapabilityStorageBufferArrayNonUniformIndexing
	case storage == spv.StorageClassUniform:
		return spv.CapabilityUniformBufferArrayDynamicIndexing, spv.CapabilityUniformBufferArrayNonUniformIndexing
	case info.Opcode != spv.OpTypeImage && info.Opcode != spv.OpTypeSampler:
		return spv.CapabilityShader, spv.CapabilityShaderNonUniform
	case dim == spv.DimSubpassData:
		return spv.CapabilityInputAttachmentArrayDynamicIndexing, spv.CapabilityInputAttachmentArrayNonUniformIndexing
	case dim == spv.DimBuffer && isStorage:
		return spv.CapabilityStorageTexelBufferArrayDynamicIndexing, spv.CapabilityStorageTexelBufferArrayNonUniformIndexing
	case dim == spv.DimBuffer:
		return spv.CapabilityUniformTexelBufferArrayDynamicIndexing, spv.CapabilityUniformTexelBufferArrayNonUniformIndexing
	case isStorage:
		return spv.CapabilityStorageImageArrayDynamicIndexing, spv.CapabilityStorageImageArrayNonUniformIndexing
	}
	return spv.CapabilitySampledImageArrayDynamicIndexing, spv.CapabilitySampledImageArrayNonUniformIndexing
}
