package vk

// Optional features. A device is opened before any kernel is seen, so it gets
// every one that a compute shader could need.

import (
	"strings"
	"unsafe"
)

// FeatureGroup is a struct of features, or an extension that has none.
type FeatureGroup struct {
	Extension string
	Since     Version // that took the extension in, or 0
	Type      StructureType
	Members   string // in order; a dash stands for one that stays off
}

// FeatureGroups lists what a device is given, if it has it. The first is VkPhysicalDeviceFeatures2.
var FeatureGroups = []FeatureGroup{
	{"", APIVersion11, 1000059000, "robustBufferAccess - imageCubeArray - geometryShader tessellationShader sampleRateShading - - - - - - - - - - - - - - - - - - - - - " +
		"shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample shaderStorageImageReadWithoutFormat " +
		"shaderStorageImageWriteWithoutFormat shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing " +
		"shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance shaderCullDistance " +
		"shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod"},
	{"VK_KHR_16bit_storage", APIVersion11, 1000083000, "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16"},
	{"VK_KHR_variable_pointers", APIVersion11, 1000120000, "variablePointersStorageBuffer variablePointers"},

	{"VK_KHR_8bit_storage", APIVersion12, 1000177000, "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"},
	{"VK_KHR_shader_float16_int8", APIVersion12, 1000082000, "shaderFloat16 shaderInt8"},
	{"VK_KHR_shader_atomic_int64", APIVersion12, 1000180000, "shaderBufferInt64Atomics shaderSharedInt64Atomics"},
	{"VK_EXT_descriptor_indexing", APIVersion12, 1000161001, "- shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing " +
		"shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing " +
		"shaderStorageImageArrayNonUniformIndexing - shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing " +
		"- - - - - - - - - runtimeDescriptorArray"},
	{"VK_EXT_scalar_block_layout", APIVersion12, 1000221000, "scalarBlockLayout"},
	{"VK_KHR_uniform_buffer_standard_layout", APIVersion12, 1000253000, "uniformBufferStandardLayout"},
	{"VK_KHR_shader_subgroup_extended_types", APIVersion12, 1000175000, "shaderSubgroupExtendedTypes"},
	{"VK_KHR_buffer_device_address", APIVersion12, 1000257000, "bufferDeviceAddress"},
	{"VK_KHR_vulkan_memory_model", APIVersion12, 1000211000, "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"},
	{Extension: "VK_KHR_shader_float_controls", Since: APIVersion12},
	{Extension: "VK_KHR_spirv_1_4", Since: APIVersion12},

	{"VK_EXT_subgroup_size_control", APIVersion13, 1000225002, "subgroupSizeControl"},
	{"VK_KHR_zero_initialize_workgroup_memory", APIVersion13, 1000325000, "shaderZeroInitializeWorkgroupMemory"},
	{"VK_KHR_shader_integer_dot_product", APIVersion13, 1000280000, "shaderIntegerDotProduct"},
	{"VK_EXT_image_robustness", APIVersion13, 1000335000, "robustImageAccess"},

	{"VK_EXT_robustness2", 0, 1000286000, "robustBufferAccess2 robustImageAccess2 nullDescriptor"},
	{"VK_EXT_shader_atomic_float", 0, 1000260000, "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd " +
		"shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics shaderImageFloat32AtomicAdd"},
	{"VK_EXT_shader_atomic_float2", 0, 1000273000, "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax " +
		"shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics shaderSharedFloat16AtomicAdd " +
		"shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"},
	{"VK_EXT_shader_image_atomic_int64", 0, 1000234000, "shaderImageInt64Atomics"},
	{"VK_KHR_workgroup_memory_explicit_layout", 0, 1000336000, "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout " +
		"workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"},
	{"VK_KHR_shader_subgroup_uniform_control_flow", 0, 1000323000, "shaderSubgroupUniformControlFlow"},
	{"VK_KHR_shader_clock", 0, 1000181000, "shaderSubgroupClock shaderDeviceClock"},
	{"VK_KHR_shader_maximal_reconvergence", 0, 1000434000, "shaderMaximalReconvergence"},
	{"VK_KHR_shader_subgroup_rotate", 0, 1000416000, "shaderSubgroupRotate shaderSubgroupRotateClustered"},
	{"VK_KHR_shader_expect_assume", 0, 1000544000, "shaderExpectAssume"},
	{"VK_KHR_shader_float_controls2", 0, 1000528000, "shaderFloatControls2"},
	{"VK_KHR_shader_quad_control", 0, 1000235000, "shaderQuadControl"},
	{"VK_EXT_shader_replicated_composites", 0, 1000564000, "shaderReplicatedComposites"},
	{"VK_KHR_compute_shader_derivatives", 0, 1000201000, "computeDerivativeGroupQuads computeDerivativeGroupLinear"},
	{Extension: "VK_EXT_shader_subgroup_ballot"},
	{Extension: "VK_EXT_shader_subgroup_vote"},
	{Extension: "VK_KHR_sampler_mirror_clamp_to_edge"},
	// A device that has this one must be given it.
	{"VK_KHR_portability_subset", 0, 1000163000, "- - imageViewFormatReinterpretation - - multisampleArrayImage mutableComparisonSamplers - samplerMipLodBias"},
}

// features has room for any struct of features.
type features struct {
	sType   StructureType
	next    unsafe.Pointer
	members [55]uint32
}

// chooseFeatures returns the chain and the extensions to open the device with. The set has
// the names of those features and extensions, and of the extensions that its version took in.
func (a *Adapter) chooseFeatures() (chain *features, extensions []string, enabled map[string]bool) {
	enabled = map[string]bool{}
	structs := make([]features, len(FeatureGroups))
	last := &features{}
	for i, g := range FeatureGroups {
		if !a.knows(g.Since, g.Extension) {
			continue
		}
		enabled[g.Extension] = true
		// Some of what a version took in is optional, and only its extension switches it on.
		if g.Since != APIVersion11 && a.knows(0, g.Extension) {
			extensions = append(extensions, g.Extension)
		}
		if g.Type != 0 {
			structs[i].sType, last.next = g.Type, unsafe.Pointer(&structs[i])
			last = &structs[i]
		}
	}
	a.instance.do("vkGetPhysicalDeviceFeatures2", word(a.handle), pointer(&structs[0]))
	for i, g := range FeatureGroups {
		offered, members := structs[i].members, &structs[i].members
		clear(members[:])
		for j, name := range strings.Fields(g.Members) {
			// Without its second member the memory model would forbid the scope of ordinary atomics.
			if name != "-" && offered[j] != 0 && (name != "vulkanMemoryModel" || offered[j+1] != 0) {
				members[j], enabled[name] = 1, true
			}
		}
	}
	return &structs[0], extensions, enabled
}
