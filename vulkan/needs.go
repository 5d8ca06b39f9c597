package vulkan

// What a shader needs of a device, after the appendix "Vulkan Environment for SPIR-V".

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/vulkan/internal/vk"
)

// need gives the features or extensions of which any one allows some capabilities or
// SPIR-V extensions. Both are lists of words. With no feature, Vulkan 1.1 is enough.
type need struct{ declared, features string }

var needs = [...]need{
	{"Matrix Shader InputAttachment Sampled1D Image1D SampledBuffer ImageBuffer ImageQuery DerivativeControl StorageImageExtendedFormats DeviceGroup", ""},
	{"SPV_KHR_variable_pointers SPV_KHR_16bit_storage SPV_KHR_storage_buffer_storage_class SPV_KHR_device_group", ""},

	// A module may declare these for its other stages.
	{"Geometry", "geometryShader"}, {"Tessellation", "tessellationShader"}, {"ClipDistance", "shaderClipDistance"},
	{"CullDistance", "shaderCullDistance"}, {"SampleRateShading InterpolationFunction", "sampleRateShading"},

	{"Float64", "shaderFloat64"}, {"Float16", "shaderFloat16"}, {"Int64", "shaderInt64"}, {"Int16", "shaderInt16"}, {"Int8", "shaderInt8"},
	{"StorageBuffer16BitAccess", "storageBuffer16BitAccess"}, {"UniformAndStorageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"},
	{"StoragePushConstant16", "storagePushConstant16"}, {"StorageInputOutput16", "storageInputOutput16"},
	{"StorageBuffer8BitAccess", "storageBuffer8BitAccess"}, {"UniformAndStorageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess"},
	{"StoragePushConstant8", "storagePushConstant8"}, {"SPV_KHR_8bit_storage", "VK_KHR_8bit_storage"},
	{"DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked SPV_KHR_integer_dot_product", "shaderIntegerDotProduct"},

	{"Int64Atomics", "shaderBufferInt64Atomics shaderSharedInt64Atomics shaderImageInt64Atomics"},
	{"Int64ImageEXT SPV_EXT_shader_image_int64", "shaderImageInt64Atomics"},
	{"AtomicFloat16AddEXT", "shaderBufferFloat16AtomicAdd shaderSharedFloat16AtomicAdd"},
	{"AtomicFloat32AddEXT", "shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd shaderImageFloat32AtomicAdd"},
	{"AtomicFloat64AddEXT", "shaderBufferFloat64AtomicAdd shaderSharedFloat64AtomicAdd"},
	{"AtomicFloat16MinMaxEXT", "shaderBufferFloat16AtomicMinMax shaderSharedFloat16AtomicMinMax"},
	{"AtomicFloat32MinMaxEXT", "shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicMinMax shaderImageFloat32AtomicMinMax"},
	{"AtomicFloat64MinMaxEXT", "shaderBufferFloat64AtomicMinMax shaderSharedFloat64AtomicMinMax"},
	{"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
	{"SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"},

	{"ImageGatherExtended", "shaderImageGatherExtended"}, {"StorageImageMultisample ImageMSArray", "shaderStorageImageMultisample"},
	{"ImageCubeArray SampledCubeArray", "imageCubeArray"}, {"SparseResidency", "shaderResourceResidency"}, {"MinLod", "shaderResourceMinLod"},
	// Vulkan 1.3 allows these two without the features, but only for some formats.
	{"StorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat"},
	{"StorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat"},
	{"ComputeDerivativeGroupQuadsKHR", "computeDerivativeGroupQuads"}, {"ComputeDerivativeGroupLinearKHR", "computeDerivativeGroupLinear"},
	{"SPV_KHR_compute_shader_derivatives", "VK_KHR_compute_shader_derivatives"},

	{"UniformBufferArrayDynamicIndexing", "shaderUniformBufferArrayDynamicIndexing"},
	{"StorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing"},
	{"SampledImageArrayDynamicIndexing", "shaderSampledImageArrayDynamicIndexing"},
	{"StorageImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing"},
	{"UniformTexelBufferArrayDynamicIndexing", "shaderUniformTexelBufferArrayDynamicIndexing"},
	{"StorageTexelBufferArrayDynamicIndexing", "shaderStorageTexelBufferArrayDynamicIndexing"},
	{"UniformBufferArrayNonUniformIndexing", "shaderUniformBufferArrayNonUniformIndexing"},
	{"StorageBufferArrayNonUniformIndexing", "shaderStorageBufferArrayNonUniformIndexing"},
	{"SampledImageArrayNonUniformIndexing", "shaderSampledImageArrayNonUniformIndexing"},
	{"StorageImageArrayNonUniformIndexing", "shaderStorageImageArrayNonUniformIndexing"},
	{"UniformTexelBufferArrayNonUniformIndexing", "shaderUniformTexelBufferArrayNonUniformIndexing"},
	{"StorageTexelBufferArrayNonUniformIndexing", "shaderStorageTexelBufferArrayNonUniformIndexing"},
	{"RuntimeDescriptorArray", "runtimeDescriptorArray"}, {"ShaderNonUniform SPV_EXT_descriptor_indexing", "VK_EXT_descriptor_indexing"},

	{"VariablePointersStorageBuffer", "variablePointersStorageBuffer"}, {"VariablePointers", "variablePointers"},
	{"PhysicalStorageBufferAddresses SPV_KHR_physical_storage_buffer", "bufferDeviceAddress"},
	{"VulkanMemoryModel SPV_KHR_vulkan_memory_model", "vulkanMemoryModel"}, {"VulkanMemoryModelDeviceScope", "vulkanMemoryModelDeviceScope"},
	{"WorkgroupMemoryExplicitLayoutKHR SPV_KHR_workgroup_memory_explicit_layout", "workgroupMemoryExplicitLayout"},
	{"WorkgroupMemoryExplicitLayout8BitAccessKHR", "workgroupMemoryExplicitLayout8BitAccess"},
	{"WorkgroupMemoryExplicitLayout16BitAccessKHR", "workgroupMemoryExplicitLayout16BitAccess"},

	{"GroupNonUniform", "VK_SUBGROUP_FEATURE_BASIC_BIT"}, {"GroupNonUniformVote", "VK_SUBGROUP_FEATURE_VOTE_BIT"},
	{"GroupNonUniformArithmetic", "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"}, {"GroupNonUniformBallot", "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
	{"GroupNonUniformShuffle", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"}, {"GroupNonUniformShuffleRelative", "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"},
	{"GroupNonUniformClustered", "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"}, {"GroupNonUniformQuad", "VK_SUBGROUP_FEATURE_QUAD_BIT"},
	{"GroupNonUniformRotateKHR SPV_KHR_subgroup_rotate", "shaderSubgroupRotate"}, {"QuadControlKHR SPV_KHR_quad_control", "shaderQuadControl"},
	{"SubgroupBallotKHR SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"}, {"SubgroupVoteKHR SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"},
	{"SPV_KHR_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"}, {"SPV_KHR_maximal_reconvergence", "shaderMaximalReconvergence"},

	// The execution modes say for which widths.
	{"DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ SPV_KHR_float_controls", "VK_KHR_shader_float_controls"},
	{"FloatControls2 SPV_KHR_float_controls2", "shaderFloatControls2"},

	{"ShaderClockKHR SPV_KHR_shader_clock", "VK_KHR_shader_clock"}, {"ExpectAssumeKHR SPV_KHR_expect_assume", "shaderExpectAssume"},
	{"ReplicatedCompositesEXT SPV_EXT_replicated_composites", "shaderReplicatedComposites"},
}

// noteProperties adds to the device's features the properties that a shader may need in the same way.
func (g *gpu) noteProperties() {
	for name, bit := range map[string]vk.Flags{
		"BASIC": vk.SubgroupFeatureBasic, "VOTE": vk.SubgroupFeatureVote, "ARITHMETIC": vk.SubgroupFeatureArithmetic,
		"BALLOT": vk.SubgroupFeatureBallot, "SHUFFLE": vk.SubgroupFeatureShuffle, "SHUFFLE_RELATIVE": vk.SubgroupFeatureShuffleRelative,
		"CLUSTERED": vk.SubgroupFeatureClustered, "QUAD": vk.SubgroupFeatureQuad,
	} {
		g.Enabled["VK_SUBGROUP_FEATURE_"+name+"_BIT"] = g.Subgroups.SupportedOperations.Has(bit)
	}
	c := &g.FloatControls
	for mode, widths := range map[spv.ExecutionMode][3]uint32{
		spv.ExecutionModeSignedZeroInfNanPreserve: {c.ShaderSignedZeroInfNanPreserveFloat16, c.ShaderSignedZeroInfNanPreserveFloat32, c.ShaderSignedZeroInfNanPreserveFloat64},
		spv.ExecutionModeDenormPreserve:           {c.ShaderDenormPreserveFloat16, c.ShaderDenormPreserveFloat32, c.ShaderDenormPreserveFloat64},
		spv.ExecutionModeDenormFlushToZero:        {c.ShaderDenormFlushToZeroFloat16, c.ShaderDenormFlushToZeroFloat32, c.ShaderDenormFlushToZeroFloat64},
		spv.ExecutionModeRoundingModeRTE:          {c.ShaderRoundingModeRTEFloat16, c.ShaderRoundingModeRTEFloat32, c.ShaderRoundingModeRTEFloat64},
		spv.ExecutionModeRoundingModeRTZ:          {c.ShaderRoundingModeRTZFloat16, c.ShaderRoundingModeRTZFloat32, c.ShaderRoundingModeRTZFloat64},
	} {
		for i, has := range widths {
			g.Enabled[floatControl(mode, 16<<i)] = has != 0
		}
	}
	if !g.Enabled["VK_KHR_portability_subset"] { // only such a device may lack these
		for _, name := range [...]string{"imageViewFormatReinterpretation", "multisampleArrayImage", "mutableComparisonSamplers", "samplerMipLodBias"} {
			g.Enabled[name] = true
		}
	}
}

func floatControl(mode spv.ExecutionMode, width uint32) string {
	return fmt.Sprintf("shader%sFloat%d", mode, width)
}

// checkNeeds names the first thing that a module of one entry point needs and the device lacks.
func (g *gpu) checkNeeds(m *ir.Module, code []byte) error {
	err := g.checkVersion(m.Version)
	for _, c := range m.Capabilities {
		err = cmp.Or(err, g.checkDeclared("the capability", c.String()))
	}
	for _, name := range m.Extensions {
		err = cmp.Or(err, g.checkDeclared("the extension", name))
	}
	for _, mode := range m.EntryPoints[0].Modes {
		if mode.Kind >= spv.ExecutionModeDenormPreserve && mode.Kind <= spv.ExecutionModeRoundingModeRTZ && len(mode.Operands) == 1 {
			err = cmp.Or(err, g.require(floatControl(mode.Kind, mode.Operands[0].Word), "the execution mode "+mode.Kind.String()))
		}
	}
	for global, info := range m.Globals() {
		if m.Storage(global) == spv.StorageClassWorkgroup && info.Init != 0 {
			err = cmp.Or(err, g.require("shaderZeroInitializeWorkgroupMemory", "a shared variable with an initializer"))
		}
	}
	for _, feature := range instructionFeatures(code) {
		err = cmp.Or(err, g.require(feature, "an atomic or a subgroup operation"))
	}
	return err
}

func (g *gpu) checkVersion(version uint32) error {
	const spirv13, spirv14, spirv15 = 0x10300, 0x10400, 0x10500
	switch {
	case version <= spirv13, version == spirv14 && g.Enabled["VK_KHR_spirv_1_4"],
		version == spirv15 && g.Version >= vk.APIVersion12, g.Version >= vk.APIVersion13:
		return nil
	}
	return refuse("the module is SPIR-V 1.%d, which is too new for %s, with Vulkan %s", version>>8&0xff, g.info.Name, g.info.Version)
}

func (g *gpu) checkDeclared(noun, name string) error {
	for _, n := range needs {
		if !strings.Contains(n.declared, name) || !slices.Contains(strings.Fields(n.declared), name) {
			continue
		}
		features := strings.Fields(n.features)
		if len(features) == 0 || slices.ContainsFunc(features, func(f string) bool { return g.Enabled[f] }) {
			return nil
		}
		return g.require(features[0], noun+" "+name)
	}
	return refuse("%s %q is not supported on a Vulkan device", noun, name)
}

// typeSketch is as much of a type, or of a value's, as decides which features it needs.
type typeSketch struct {
	isFloat bool
	width   uint32           // of the scalars, or of those that it points to
	storage spv.StorageClass // of a pointer
}

// instructionFeatures names what the instructions need beyond what their capabilities stand
// for. It reads the binary, which weft wrote, since the specification's rules go by opcode.
func instructionFeatures(code []byte) (features []string) {
	const headerBytes, boundOffset = 20, 12
	sketches := make([]typeSketch, binary.LittleEndian.Uint32(code[boundOffset:]))
	for code = code[headerBytes:]; len(code) > 0; code = code[4*int(binary.LittleEndian.Uint16(code[2:])):] {
		word := func(i int) uint32 { return binary.LittleEndian.Uint32(code[4*i:]) }
		op, feature := spv.Op(word(0)), ""
		switch name := op.String(); {
		case op == spv.OpTypeInt || op == spv.OpTypeFloat:
			sketches[word(1)] = typeSketch{isFloat: op == spv.OpTypeFloat, width: word(2)}
		case op == spv.OpTypeVector:
			sketches[word(1)] = sketches[word(2)]
		case op == spv.OpTypePointer:
			to := sketches[word(3)]
			sketches[word(1)] = typeSketch{to.isFloat, to.width, spv.StorageClass(word(2))}
		case op == spv.OpAtomicStore:
			feature = atomicFeature(op, sketches[word(1)])
		case strings.HasPrefix(name, "OpAtomic"):
			feature = atomicFeature(op, sketches[word(3)])
		case strings.HasPrefix(name, "OpGroupNonUniform"):
			t := sketches[word(1)]
			if op == spv.OpGroupNonUniformAllEqual {
				t = sketches[word(4)]
			}
			if t.width != 0 && (t.width < 32 || t.width > 32 && !t.isFloat) {
				feature = "shaderSubgroupExtendedTypes"
			}
		}
		if grammar := op.Grammar(); grammar != nil && grammar.HasType() {
			sketches[word(2)] = sketches[word(1)]
		}
		if feature != "" && !slices.Contains(features, feature) {
			features = append(features, feature)
		}
	}
	return features
}

func atomicFeature(op spv.Op, t typeSketch) string {
	where, operation := "Buffer", "Atomics"
	switch t.storage {
	case spv.StorageClassWorkgroup:
		where = "Shared"
	case spv.StorageClassImage:
		where = "Image"
	}
	switch op {
	case spv.OpAtomicFAddEXT:
		operation = "AtomicAdd"
	case spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		operation = "AtomicMinMax"
	}
	switch {
	case t.isFloat:
		return fmt.Sprintf("shader%sFloat%d%s", where, t.width, operation)
	case t.width == 64:
		return "shader" + where + "Int64Atomics"
	}
	return ""
}
