package vk

import "unsafe"

// The structs that describe objects and commands. Each is laid out as the one of
// that name in C; blank fields stand for members that weft has no use for.
//
//nolint:revive // the specification documents each
type (
	MemoryRequirements struct {
		Size, Alignment uint64
		MemoryTypeBits  uint32
	}

	MemoryAllocateInfo struct {
		SType           StructureType
		Next            unsafe.Pointer
		AllocationSize  uint64
		MemoryTypeIndex uint32
	}

	MemoryAllocateFlagsInfo struct {
		SType      StructureType
		Next       unsafe.Pointer
		Flags      Flags
		DeviceMask uint32
	}

	BufferCreateInfo struct {
		SType                              StructureType
		Next                               unsafe.Pointer
		Flags                              Flags
		Size                               uint64
		Usage                              Flags
		SharingMode, QueueFamilyIndexCount uint32
		QueueFamilyIndices                 *uint32
	}

	BufferDeviceAddressInfo struct {
		SType  StructureType
		Next   unsafe.Pointer
		Buffer Buffer
	}

	BufferViewCreateInfo struct {
		SType         StructureType
		Next          unsafe.Pointer
		Flags         Flags
		Buffer        Buffer
		Format        uint32
		Offset, Range uint64
	}

	ImageCreateInfo struct {
		SType                                   StructureType
		Next                                    unsafe.Pointer
		Flags                                   Flags
		ImageType                               ImageType
		Format                                  uint32
		Extent                                  Extent3D
		MipLevels, ArrayLayers, Samples, Tiling uint32
		Usage                                   Flags
		SharingMode, QueueFamilyIndexCount      uint32
		QueueFamilyIndices                      *uint32
		InitialLayout                           uint32
	}

	ImageViewCreateInfo struct {
		SType            StructureType
		Next             unsafe.Pointer
		Flags            Flags
		Image            Image
		ViewType         ImageViewType
		Format           uint32
		Components       [4]uint32
		SubresourceRange ImageSubresourceRange
	}

	ImageSubresourceRange struct {
		AspectMask                 Flags
		BaseMipLevel, LevelCount   uint32
		BaseArrayLayer, LayerCount uint32
	}

	ImageSubresourceLayers struct {
		AspectMask                 Flags
		MipLevel                   uint32
		BaseArrayLayer, LayerCount uint32
	}

	SamplerCreateInfo struct {
		SType                                    StructureType
		Next                                     unsafe.Pointer
		Flags                                    Flags
		MagFilter, MinFilter, MipmapMode         uint32
		AddressModeU, AddressModeV, AddressModeW uint32
		MipLodBias                               float32
		AnisotropyEnable                         uint32
		MaxAnisotropy                            float32
		CompareEnable, CompareOp                 uint32
		MinLod, MaxLod                           float32
		BorderColor                              uint32
		UnnormalizedCoordinates                  uint32
	}

	ShaderModuleCreateInfo struct {
		SType    StructureType
		Next     unsafe.Pointer
		Flags    Flags
		CodeSize uintptr
		Code     *uint32
	}

	DescriptorSetLayoutBinding struct {
		Binding           uint32
		DescriptorType    DescriptorType
		DescriptorCount   uint32
		StageFlags        Flags
		ImmutableSamplers *Sampler
	}

	DescriptorSetLayoutCreateInfo struct {
		SType        StructureType
		Next         unsafe.Pointer
		Flags        Flags
		BindingCount uint32
		Bindings     *DescriptorSetLayoutBinding
	}

	PushConstantRange struct {
		StageFlags   Flags
		Offset, Size uint32
	}

	PipelineLayoutCreateInfo struct {
		SType                  StructureType
		Next                   unsafe.Pointer
		Flags                  Flags
		SetLayoutCount         uint32
		SetLayouts             *DescriptorSetLayout
		PushConstantRangeCount uint32
		PushConstantRanges     *PushConstantRange
	}

	PipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
		SType                StructureType
		Next                 unsafe.Pointer
		RequiredSubgroupSize uint32
	}

	PipelineShaderStageCreateInfo struct {
		SType              StructureType
		Next               unsafe.Pointer
		Flags, Stage       Flags
		Module             ShaderModule
		Name               *byte
		SpecializationInfo unsafe.Pointer
	}

	ComputePipelineCreateInfo struct {
		SType              StructureType
		Next               unsafe.Pointer
		Flags              Flags
		Stage              PipelineShaderStageCreateInfo
		Layout             PipelineLayout
		BasePipelineHandle Pipeline
		BasePipelineIndex  int32
	}

	DescriptorPoolSize struct {
		Type            DescriptorType
		DescriptorCount uint32
	}

	DescriptorPoolCreateInfo struct {
		SType                  StructureType
		Next                   unsafe.Pointer
		Flags                  Flags
		MaxSets, PoolSizeCount uint32
		PoolSizes              *DescriptorPoolSize
	}

	DescriptorSetAllocateInfo struct {
		SType              StructureType
		Next               unsafe.Pointer
		DescriptorPool     DescriptorPool
		DescriptorSetCount uint32
		SetLayouts         *DescriptorSetLayout
	}

	DescriptorBufferInfo struct {
		Buffer        Buffer
		Offset, Range uint64
	}

	DescriptorImageInfo struct {
		Sampler     Sampler
		ImageView   ImageView
		ImageLayout uint32
	}

	WriteDescriptorSet struct {
		SType                                        StructureType
		Next                                         unsafe.Pointer
		DstSet                                       DescriptorSet
		DstBinding, DstArrayElement, DescriptorCount uint32
		DescriptorType                               DescriptorType
		ImageInfo                                    *DescriptorImageInfo
		BufferInfo                                   *DescriptorBufferInfo
		TexelBufferView                              *BufferView
	}

	QueryPoolCreateInfo struct {
		SType                 StructureType
		Next                  unsafe.Pointer
		Flags                 Flags
		QueryType, QueryCount uint32
		PipelineStatistics    Flags
	}

	FenceCreateInfo struct {
		SType StructureType
		Next  unsafe.Pointer
		Flags Flags
	}

	CommandPoolCreateInfo struct {
		SType            StructureType
		Next             unsafe.Pointer
		Flags            Flags
		QueueFamilyIndex uint32
	}

	CommandBufferAllocateInfo struct {
		SType                     StructureType
		Next                      unsafe.Pointer
		CommandPool               CommandPool
		Level, CommandBufferCount uint32
	}

	CommandBufferBeginInfo struct {
		SType           StructureType
		Next            unsafe.Pointer
		Flags           Flags
		InheritanceInfo unsafe.Pointer
	}

	MemoryBarrier struct {
		SType                        StructureType
		Next                         unsafe.Pointer
		SrcAccessMask, DstAccessMask Flags
	}

	ImageMemoryBarrier struct {
		SType                                    StructureType
		Next                                     unsafe.Pointer
		SrcAccessMask, DstAccessMask             Flags
		OldLayout, NewLayout                     uint32
		SrcQueueFamilyIndex, DstQueueFamilyIndex uint32
		Image                                    Image
		SubresourceRange                         ImageSubresourceRange
	}

	BufferCopy struct {
		SrcOffset, DstOffset, Size uint64
	}

	BufferImageCopy struct {
		BufferOffset                       uint64
		BufferRowLength, BufferImageHeight uint32
		ImageSubresource                   ImageSubresourceLayers
		ImageOffset                        [3]int32
		ImageExtent                        Extent3D
	}

	SubmitInfo struct {
		SType                StructureType
		Next                 unsafe.Pointer
		WaitSemaphoreCount   uint32
		WaitSemaphores       unsafe.Pointer
		WaitDstStageMask     *Flags
		CommandBufferCount   uint32
		CommandBuffers       *CommandBuffer
		SignalSemaphoreCount uint32
		SignalSemaphores     unsafe.Pointer
	}
)
