package vk

// The enumerants and flags.

// StructureType is the first field of most structs.
type StructureType uint32

// The structure types. Those of features are in [FeatureGroups].
const (
	StructureTypeApplicationInfo                                   StructureType = 0
	StructureTypeInstanceCreateInfo                                StructureType = 1
	StructureTypeDeviceQueueCreateInfo                             StructureType = 2
	StructureTypeDeviceCreateInfo                                  StructureType = 3
	StructureTypeSubmitInfo                                        StructureType = 4
	StructureTypeMemoryAllocateInfo                                StructureType = 5
	StructureTypeFenceCreateInfo                                   StructureType = 8
	StructureTypeQueryPoolCreateInfo                               StructureType = 11
	StructureTypeBufferCreateInfo                                  StructureType = 12
	StructureTypeBufferViewCreateInfo                              StructureType = 13
	StructureTypeImageCreateInfo                                   StructureType = 14
	StructureTypeImageViewCreateInfo                               StructureType = 15
	StructureTypeShaderModuleCreateInfo                            StructureType = 16
	StructureTypePipelineShaderStageCreateInfo                     StructureType = 18
	StructureTypeComputePipelineCreateInfo                         StructureType = 29
	StructureTypePipelineLayoutCreateInfo                          StructureType = 30
	StructureTypeSamplerCreateInfo                                 StructureType = 31
	StructureTypeDescriptorSetLayoutCreateInfo                     StructureType = 32
	StructureTypeDescriptorPoolCreateInfo                          StructureType = 33
	StructureTypeDescriptorSetAllocateInfo                         StructureType = 34
	StructureTypeWriteDescriptorSet                                StructureType = 35
	StructureTypeCommandPoolCreateInfo                             StructureType = 39
	StructureTypeCommandBufferAllocateInfo                         StructureType = 40
	StructureTypeCommandBufferBeginInfo                            StructureType = 42
	StructureTypeImageMemoryBarrier                                StructureType = 45
	StructureTypeMemoryBarrier                                     StructureType = 46
	StructureTypePhysicalDeviceProperties2                         StructureType = 1000059001
	StructureTypeMemoryAllocateFlagsInfo                           StructureType = 1000060000
	StructureTypePhysicalDeviceSubgroupProperties                  StructureType = 1000094000
	StructureTypeDebugUtilsMessengerCreateInfo                     StructureType = 1000128004
	StructureTypePhysicalDeviceMaintenance3Properties              StructureType = 1000168000
	StructureTypePhysicalDeviceDriverProperties                    StructureType = 1000196000
	StructureTypePhysicalDeviceFloatControlsProperties             StructureType = 1000197000
	StructureTypePhysicalDeviceSubgroupSizeControlProperties       StructureType = 1000225000
	StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo StructureType = 1000225001
	StructureTypeBufferDeviceAddressInfo                           StructureType = 1000244001
	StructureTypeValidationFeatures                                StructureType = 1000247000
)

// Version is a version of the API, without its patch number.
type Version uint32

// The versions.
const (
	APIVersion11 Version = 1<<22 | 1<<12
	APIVersion12 Version = 1<<22 | 2<<12
	APIVersion13 Version = 1<<22 | 3<<12
)

// DescriptorType is a VkDescriptorType.
type DescriptorType uint32

// The descriptor types.
const (
	DescriptorTypeSampler DescriptorType = iota
	DescriptorTypeCombinedImageSampler
	DescriptorTypeSampledImage
	DescriptorTypeStorageImage
	DescriptorTypeUniformTexelBuffer
	DescriptorTypeStorageTexelBuffer
	DescriptorTypeUniformBuffer
	DescriptorTypeStorageBuffer
)

// ImageType is a VkImageType.
type ImageType uint32

// The image types.
const (
	ImageType1D ImageType = iota
	ImageType2D
	ImageType3D
)

// ImageViewType is a VkImageViewType.
type ImageViewType uint32

// The view types.
const (
	ImageViewType1D ImageViewType = iota
	ImageViewType2D
	ImageViewType3D
	ImageViewTypeCube
	ImageViewType1DArray
	ImageViewType2DArray
	ImageViewTypeCubeArray
)

// Flags is a VkFlags, of any kind.
type Flags uint32

// Has reports whether all of the bits are set.
func (f Flags) Has(bits Flags) bool { return f&bits == bits }

// The flags.
const (
	AccessIndirectCommandRead Flags = 0x1
	AccessUniformRead         Flags = 0x8
	AccessShaderRead          Flags = 0x20
	AccessShaderWrite         Flags = 0x40
	AccessTransferRead        Flags = 0x800
	AccessTransferWrite       Flags = 0x1000
	AccessHostRead            Flags = 0x2000

	BufferUsageTransferSrc         Flags = 0x1
	BufferUsageTransferDst         Flags = 0x2
	BufferUsageUniformTexelBuffer  Flags = 0x4
	BufferUsageStorageTexelBuffer  Flags = 0x8
	BufferUsageUniformBuffer       Flags = 0x10
	BufferUsageStorageBuffer       Flags = 0x20
	BufferUsageIndirectBuffer      Flags = 0x100
	BufferUsageShaderDeviceAddress Flags = 0x20000

	CommandBufferUsageOneTimeSubmit Flags = 0x1
	CommandPoolCreateTransient      Flags = 0x1

	DebugUtilsMessageSeverityWarning Flags = 0x100
	DebugUtilsMessageSeverityError   Flags = 0x1000
	DebugUtilsMessageTypeValidation  Flags = 0x2
	DebugUtilsMessageTypePerformance Flags = 0x4

	FormatFeatureSampledImage             Flags = 0x1
	FormatFeatureStorageImage             Flags = 0x2
	FormatFeatureStorageImageAtomic       Flags = 0x4
	FormatFeatureUniformTexelBuffer       Flags = 0x8
	FormatFeatureStorageTexelBuffer       Flags = 0x10
	FormatFeatureStorageTexelBufferAtomic Flags = 0x20
	FormatFeatureSampledImageFilterLinear Flags = 0x1000
	FormatFeatureTransferSrc              Flags = 0x4000
	FormatFeatureTransferDst              Flags = 0x8000

	ImageAspectColor Flags = 0x1
	ImageAspectDepth Flags = 0x2

	ImageCreateMutableFormat  Flags = 0x8
	ImageCreateCubeCompatible Flags = 0x10

	ImageUsageTransferSrc Flags = 0x1
	ImageUsageTransferDst Flags = 0x2
	ImageUsageSampled     Flags = 0x4
	ImageUsageStorage     Flags = 0x8

	InstanceCreateEnumeratePortability Flags = 0x1

	MemoryAllocateDeviceAddress Flags = 0x2
	MemoryHeapDeviceLocal       Flags = 0x1

	MemoryPropertyDeviceLocal  Flags = 0x1
	MemoryPropertyHostVisible  Flags = 0x2
	MemoryPropertyHostCoherent Flags = 0x4
	MemoryPropertyHostCached   Flags = 0x8

	PipelineStageDrawIndirect  Flags = 0x2
	PipelineStageComputeShader Flags = 0x800
	PipelineStageTransfer      Flags = 0x1000
	PipelineStageBottomOfPipe  Flags = 0x2000
	PipelineStageHost          Flags = 0x4000

	QueryResult64   Flags = 0x1
	QueryResultWait Flags = 0x2

	QueueGraphics Flags = 0x1
	QueueCompute  Flags = 0x2

	ShaderStageCompute Flags = 0x20

	SubgroupFeatureBasic           Flags = 0x1
	SubgroupFeatureVote            Flags = 0x2
	SubgroupFeatureArithmetic      Flags = 0x4
	SubgroupFeatureBallot          Flags = 0x8
	SubgroupFeatureShuffle         Flags = 0x10
	SubgroupFeatureShuffleRelative Flags = 0x20
	SubgroupFeatureClustered       Flags = 0x40
	SubgroupFeatureQuad            Flags = 0x80
)

// Enumerants of which weft uses one or two.
const (
	ImageLayoutUndefined                             = 0
	ImageLayoutGeneral                               = 1
	ImageTilingOptimal                               = 0
	PhysicalDeviceTypeIntegratedGPU                  = 1
	PhysicalDeviceTypeDiscreteGPU                    = 2
	PhysicalDeviceTypeVirtualGPU                     = 3
	PhysicalDeviceTypeCPU                            = 4
	PipelineBindPointCompute                         = 1
	QueryTypeTimestamp                               = 2
	QueueFamilyIgnored                               = 1<<32 - 1
	ValidationFeatureEnableSynchronizationValidation = 4
)
