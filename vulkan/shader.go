package vulkan

// Making the shader that a driver is given, and reading its interface.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/vulkan/internal/vk"
)

// isolate returns a shader of the module's only entry point. It is not optimized: that is the driver's job.
func isolate(m *ir.Module, fastMath bool) ([]byte, error) {
	// Stripping changes types, which the module shares with the one that the user holds.
	code, err := spirv.Write(m)
	if err == nil {
		m, err = spirv.Read(code)
	}
	if err != nil {
		return nil, err
	}
	opt.StripNonSemantic(m)
	steps := []opt.Step{{Pass: opt.Shake}}
	if opt.MayNeedLegalizing(m) {
		steps = opt.Legalize
	}
	if err := opt.Run(m, steps, opt.Options{Target: opt.TargetSPIRV}); err != nil {
		return nil, err
	}
	m.EntryPoints[0].Name = "main"
	useCoreSpellings(m)
	if !fastMath && !m.Has(spv.CapabilityFloatControls2) { // which says the same in a way of its own
		forbidContraction(m)
	}
	return spirv.Write(m)
}

// useCoreSpellings spares the device features that a specialized module can do without.
func useCoreSpellings(m *ir.Module) {
	e := m.EntryPoints[0]
	size, _ := m.LocalSize(e)
	for i, mode := range e.Modes {
		if mode.Kind == spv.ExecutionModeLocalSizeId {
			e.Modes[i] = ir.Mode{Kind: spv.ExecutionModeLocalSize, Operands: []ir.Operand{ir.Literal(size[0]), ir.Literal(size[1]), ir.Literal(size[2])}}
		}
	}
	for i, name := range m.Extensions {
		if name == "SPV_EXT_physical_storage_buffer" {
			m.Extensions[i] = "SPV_KHR_physical_storage_buffer"
		}
	}
}

func forbidContraction(m *ir.Module) {
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			switch in := f.Inst(v); in.Op {
			case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFNeg, ir.OpFMod, ir.OpFRem, ir.OpFma, ir.OpScale, ir.OpDot,
				ir.OpMatrixTimesVector, ir.OpVectorTimesMatrix, ir.OpMatrixTimesMatrix, ir.OpOuterProduct:
				in.Flags |= ir.NoContraction
				f.SetInst(v, in)
			}
		}
	}
}

// shader is SPIR-V with one entry point, named main, and its interface.
type shader struct {
	code        []byte
	workgroup   [3]uint32
	bindings    []binding // in order of set and number
	pushBytes   uint64    // whole words
	sharedBytes uint64    // at least
	subgroups   bool      // it can tell their size
	lookups     []lookup
}

// binding is the variables at one place of a set.
type binding struct {
	set, number uint32
	name        string
	kind        vk.DescriptorType
	count       uint32 // at least 1
	open        bool   // an array as long as the dispatch makes it
	written     bool
	fixedBytes  uint64           // of a buffer's block
	view        vk.ImageViewType // of an image
	format      texel.Format     // that an image declares, or 0
}

func (b *binding) String() string {
	text := fmt.Sprint("binding ", b.number)
	if b.set != 0 {
		text = fmt.Sprintf("binding %d.%d", b.set, b.number)
	}
	if b.name != "" {
		text += fmt.Sprintf(" (%q)", b.name)
	}
	return text
}

func (b *binding) isBuffer() bool {
	return b.kind == vk.DescriptorTypeUniformBuffer || b.kind == vk.DescriptorTypeStorageBuffer
}

func (b *binding) isTexelBuffer() bool {
	return b.kind == vk.DescriptorTypeUniformTexelBuffer || b.kind == vk.DescriptorTypeStorageTexelBuffer
}

func (b *binding) hasSampler() bool { return b.kind <= vk.DescriptorTypeCombinedImageSampler }

func (b *binding) isStorage() bool {
	return b.kind == vk.DescriptorTypeStorageBuffer || b.kind == vk.DescriptorTypeStorageImage || b.kind == vk.DescriptorTypeStorageTexelBuffer
}

func compareBindings(a, b binding) int {
	return cmp.Or(cmp.Compare(a.set, b.set), cmp.Compare(a.number, b.number))
}

// describeShader reads the interface of m, which is code as IR.
func describeShader(m *ir.Module, code []byte) (*shader, error) {
	s := &shader{code: code, subgroups: slices.ContainsFunc(m.Capabilities, func(c spv.Capability) bool {
		return c >= spv.CapabilityGroupNonUniform && c <= spv.CapabilityGroupNonUniformQuad || c == spv.CapabilitySubgroupBallotKHR || c == spv.CapabilitySubgroupVoteKHR
	})}
	s.workgroup, _ = m.LocalSize(m.EntryPoints[0])
	mentioned, mayWrite := surveyGlobals(m)
	lookups, writtenImages := surveyImages(m)
	s.lookups = lookups
	var all []binding
	for g, info := range m.Globals() {
		switch storage, t := m.Storage(g), m.Elem(info.Type); {
		case !mentioned[g]:
		case storage == spv.StorageClassPushConstant:
			s.pushBytes = max(s.pushBytes, roundUp(sizeOf(m, t, ir.Member{}), 4))
		case storage == spv.StorageClassWorkgroup && m.Type(t).Has(spv.DecorationBlock): // such blocks overlap
			s.sharedBytes = max(s.sharedBytes, sizeOf(m, t, ir.Member{}))
		case storage == spv.StorageClassWorkgroup:
			s.sharedBytes += sizeOf(m, t, ir.Member{})
		case storage == spv.StorageClassStorageBuffer || storage == spv.StorageClassUniform || storage == spv.StorageClassUniformConstant:
			if storage == spv.StorageClassUniformConstant {
				mayWrite[g] = writtenImages[g] || writtenImages[0]
			}
			b, err := describeBinding(m, g, mayWrite[g])
			if err != nil {
				return nil, err
			}
			all = append(all, b)
		}
	}
	slices.SortStableFunc(all, compareBindings)
	for _, b := range all {
		if last := len(s.bindings) - 1; last < 0 || compareBindings(s.bindings[last], b) != 0 {
			s.bindings = append(s.bindings, b)
		} else if err := s.bindings[last].merge(b); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// merge takes in another variable at the same place.
func (b *binding) merge(other binding) error {
	if b.kind == vk.DescriptorTypeSampler {
		b.view = other.view
	}
	switch {
	case b.view != other.view && other.kind != vk.DescriptorTypeSampler,
		b.kind != other.kind && max(b.kind, other.kind) > vk.DescriptorTypeSampledImage:
		return refuse("%s has variables of different kinds, and a Vulkan descriptor has one", b)
	case b.kind != other.kind:
		b.kind = vk.DescriptorTypeCombinedImageSampler
	}
	b.count, b.fixedBytes = max(b.count, other.count), max(b.fixedBytes, other.fixedBytes)
	b.format = cmp.Or(b.format, other.format)
	b.open, b.written = b.open || other.open, b.written || other.written
	return nil
}

func describeBinding(m *ir.Module, g ir.Global, mayWrite bool) (b binding, err error) {
	variable := m.Global(g)
	slot := slotOf(m, g)
	b.set, b.number = slot.Set, slot.Binding
	t := m.Elem(variable.Type)
	if b.count = 1; m.Kind(t) == ir.KindArray || m.Kind(t) == ir.KindRuntimeArray {
		length, known := m.NumParts(t)
		b.count, b.open, t = uint32(min(max(length, 1), math.MaxUint32)), !known, m.Elem(t)
	}
	info := m.Type(t)
	b.name = cmp.Or(variable.Name, info.Name)
	switch {
	case info.Kind == ir.KindStruct && m.Storage(g) != spv.StorageClassUniformConstant:
		b.kind, b.fixedBytes = vk.DescriptorTypeStorageBuffer, sizeOf(m, t, ir.Member{})
		if m.Storage(g) == spv.StorageClassUniform && !info.Has(spv.DecorationBufferBlock) {
			b.kind = vk.DescriptorTypeUniformBuffer
		}
		mayWrite = mayWrite && slices.ContainsFunc(info.Members, func(member ir.Member) bool { return !member.Has(spv.DecorationNonWritable) })
	case info.Opcode == spv.OpTypeSampler:
		b.kind = vk.DescriptorTypeSampler
	case info.Opcode == spv.OpTypeImage:
		err = b.describeImage(info, vk.DescriptorTypeSampledImage)
	case info.Opcode == spv.OpTypeSampledImage:
		err = b.describeImage(m.Type(ir.Type(info.Operands[0].Word)), vk.DescriptorTypeCombinedImageSampler)
	default:
		err = refuse("%s is no buffer, image or sampler, nor one array of those", &b)
	}
	b.written = mayWrite && b.isStorage() && !variable.Has(spv.DecorationNonWritable)
	return b, err
}

func (b *binding) describeImage(image *ir.TypeInfo, ifSampled vk.DescriptorType) error {
	const dimOperand, arrayedOperand, sampledOperand, formatOperand, forStorage = 1, 3, 5, 6, 2
	if len(image.Operands) <= formatOperand {
		return fmt.Errorf("%s has no valid image type", b)
	}
	b.format = texel.FromSPIRV(image.Operands[formatOperand].Word)
	dim, storage := spv.Dim(image.Operands[dimOperand].Word), image.Operands[sampledOperand].Word == forStorage
	views := [...][2]vk.ImageViewType{
		spv.Dim1D: {vk.ImageViewType1D, vk.ImageViewType1DArray}, spv.Dim2D: {vk.ImageViewType2D, vk.ImageViewType2DArray},
		spv.Dim3D: {vk.ImageViewType3D, vk.ImageViewType3D}, spv.DimCube: {vk.ImageViewTypeCube, vk.ImageViewTypeCubeArray},
	}
	switch b.kind = ifSampled; {
	case dim == spv.DimBuffer && storage:
		b.kind = vk.DescriptorTypeStorageTexelBuffer
	case dim == spv.DimBuffer:
		b.kind = vk.DescriptorTypeUniformTexelBuffer
	case dim > spv.DimCube:
		return refuse("%s is an image of the dimension %s, which Vulkan's compute shaders do not have", b, dim)
	default:
		if b.view = views[dim][min(image.Operands[arrayedOperand].Word, 1)]; storage {
			b.kind = vk.DescriptorTypeStorageImage
		}
	}
	return nil
}

// surveyGlobals finds the variables that the code mentions, and those whose
// address serves for more than loading. Only these have to be copied back.
func surveyGlobals(m *ir.Module) (mentioned, mayWrite []bool) {
	mentioned, mayWrite = make([]bool, m.NumGlobals()), make([]bool, m.NumGlobals())
	for f := range m.Funcs() {
		for _, block := range f.Blocks() {
			for v := range block.All() {
				op := f.Op(v)
				reads := op == ir.OpLoad || op == ir.OpAccess || op == ir.OpCopy || op == ir.OpArrayLength || op == ir.OpAtomicLoad
				for _, arg := range f.Args(v) {
					g := rootOf(f, arg)
					mentioned[g], mayWrite[g] = true, mayWrite[g] || !reads
				}
			}
		}
	}
	return mentioned, mayWrite
}

// rootOf returns the global that v points into, or 0.
func rootOf(f *ir.Func, v ir.Value) ir.Global {
	for f.Op(v) == ir.OpAccess || f.Op(v) == ir.OpCopy {
		v = f.Arg(v, 0)
	}
	return f.GlobalOf(v)
}

// sizeOf counts the bytes up to the end of a value, without padding where it has no layout.
// The member is the one that holds it. It recurs no deeper than the verifier lets types nest.
func sizeOf(m *ir.Module, t ir.Type, in ir.Member) (size uint64) {
	const tooLarge = 1 << 31 // more than any limit, and safe to multiply
	info := m.Type(t)
	count, _ := m.NumParts(t)
	switch count = min(count, tooLarge); {
	case t == ir.Bool:
		size = 4
	case t.IsScalar():
		size = uint64(t.Bits() / 8)
	case info.Kind == ir.KindPointer:
		size = 8
	case info.Kind == ir.KindStruct:
		for _, member := range info.Members {
			if part := sizeOf(m, member.Type, member); member.HasOffset {
				size = max(size, uint64(member.Offset)+part)
			} else {
				size += part
			}
		}
	case info.Kind == ir.KindMatrix && in.RowMajor:
		size = uint64(m.Lanes(info.Elem)-1)*uint64(in.MatrixStride) + count*sizeOf(m, m.ScalarOf(t), in)
	case count > 0:
		elem, stride := sizeOf(m, info.Elem, in), info.Stride
		if info.Kind == ir.KindMatrix {
			stride = in.MatrixStride
		}
		size = (count-1)*cmp.Or(uint64(stride), elem) + elem
	}
	return min(size, tooLarge)
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }
