package vk

import "unsafe"

// The structs that describe an instance and its devices. Each is laid out as the one of
// that name in C; blank fields stand for members that weft has no use for.
//
//nolint:revive // the specification documents each
type (
	ApplicationInfo struct {
		SType              StructureType
		Next               unsafe.Pointer
		ApplicationName    *byte
		ApplicationVersion uint32
		EngineName         *byte
		EngineVersion      uint32
		APIVersion         Version
	}

	InstanceCreateInfo struct {
		SType                 StructureType
		Next                  unsafe.Pointer
		Flags                 Flags
		ApplicationInfo       *ApplicationInfo
		EnabledLayerCount     uint32
		EnabledLayerNames     **byte
		EnabledExtensionCount uint32
		EnabledExtensionNames **byte
	}

	ValidationFeatures struct {
		SType                          StructureType
		Next                           unsafe.Pointer
		EnabledValidationFeatureCount  uint32
		EnabledValidationFeatures      *uint32
		DisabledValidationFeatureCount uint32
		DisabledValidationFeatures     *uint32
	}

	DebugUtilsMessengerCreateInfo struct {
		SType                               StructureType
		Next                                unsafe.Pointer
		Flags, MessageSeverity, MessageType Flags
		UserCallback, UserData              uintptr
	}

	DebugUtilsMessengerCallbackData struct {
		SType           StructureType
		Next            unsafe.Pointer
		Flags           Flags
		MessageIDName   *byte
		MessageIDNumber int32
		Message         *byte
		_               [6]uintptr
	}

	ExtensionProperties struct {
		ExtensionName Name
		SpecVersion   uint32
	}

	LayerProperties struct {
		LayerName                          Name
		SpecVersion, ImplementationVersion uint32
		Description                        Name
	}

	PhysicalDeviceProperties2 struct {
		SType      StructureType
		Next       unsafe.Pointer
		Properties PhysicalDeviceProperties
	}

	PhysicalDeviceProperties struct {
		APIVersion                                    Version
		DriverVersion, VendorID, DeviceID, DeviceType uint32
		DeviceName                                    Name
		PipelineCacheUUID                             [16]byte
		Limits                                        PhysicalDeviceLimits
		_                                             [5]uint32
	}

	PhysicalDeviceLimits struct {
		_                                   [5]uint32
		MaxTexelBufferElements              uint32
		MaxUniformBufferRange               uint32
		MaxStorageBufferRange               uint32
		MaxPushConstantsSize                uint32
		MaxMemoryAllocationCount            uint32
		MaxSamplerAllocationCount           uint32
		_                                   [2]uint64
		MaxBoundDescriptorSets              uint32
		MaxPerStageDescriptorSamplers       uint32
		MaxPerStageDescriptorUniformBuffers uint32
		MaxPerStageDescriptorStorageBuffers uint32
		MaxPerStageDescriptorSampledImages  uint32
		MaxPerStageDescriptorStorageImages  uint32
		_                                   uint32
		MaxPerStageResources                uint32
		_                                   [30]uint32
		MaxComputeSharedMemorySize          uint32
		MaxComputeWorkGroupCount            [3]uint32
		MaxComputeWorkGroupInvocations      uint32
		MaxComputeWorkGroupSize             [3]uint32
		_                                   [5]uint32
		MaxSamplerLodBias                   float32
		_                                   [7]uint32
		_                                   uint64
		MinTexelBufferOffsetAlignment       uint64
		MinUniformBufferOffsetAlignment     uint64
		MinStorageBufferOffsetAlignment     uint64
		_                                   [22]uint32
		TimestampPeriod                     float32
		_                                   [12]uint32
		_                                   [3]uint64
	}

	PhysicalDeviceSubgroupProperties struct {
		SType                                StructureType
		Next                                 unsafe.Pointer
		SubgroupSize                         uint32
		SupportedStages, SupportedOperations Flags
		QuadOperationsInAllStages            uint32
	}

	PhysicalDeviceSubgroupSizeControlProperties struct {
		SType                            StructureType
		Next                             unsafe.Pointer
		MinSubgroupSize, MaxSubgroupSize uint32
		MaxComputeWorkgroupSubgroups     uint32
		RequiredSubgroupSizeStages       Flags
	}

	PhysicalDeviceDriverProperties struct {
		SType                  StructureType
		Next                   unsafe.Pointer
		DriverID               uint32
		DriverName, DriverInfo Name
		ConformanceVersion     [4]byte
	}

	PhysicalDeviceMaintenance3Properties struct {
		SType                   StructureType
		Next                    unsafe.Pointer
		MaxPerSetDescriptors    uint32
		MaxMemoryAllocationSize uint64
	}

	PhysicalDeviceFloatControlsProperties struct {
		SType                                 StructureType
		Next                                  unsafe.Pointer
		_                                     [2]uint32
		ShaderSignedZeroInfNanPreserveFloat16 uint32
		ShaderSignedZeroInfNanPreserveFloat32 uint32
		ShaderSignedZeroInfNanPreserveFloat64 uint32
		ShaderDenormPreserveFloat16           uint32
		ShaderDenormPreserveFloat32           uint32
		ShaderDenormPreserveFloat64           uint32
		ShaderDenormFlushToZeroFloat16        uint32
		ShaderDenormFlushToZeroFloat32        uint32
		ShaderDenormFlushToZeroFloat64        uint32
		ShaderRoundingModeRTEFloat16          uint32
		ShaderRoundingModeRTEFloat32          uint32
		ShaderRoundingModeRTEFloat64          uint32
		ShaderRoundingModeRTZFloat16          uint32
		ShaderRoundingModeRTZFloat32          uint32
		ShaderRoundingModeRTZFloat64          uint32
	}

	PhysicalDeviceMemoryProperties struct {
		MemoryTypeCount uint32
		MemoryTypes     [32]MemoryType
		MemoryHeapCount uint32
		MemoryHeaps     [16]MemoryHeap
	}

	MemoryType struct {
		PropertyFlags Flags
		HeapIndex     uint32
	}

	MemoryHeap struct {
		Size  uint64
		Flags Flags
	}

	QueueFamilyProperties struct {
		QueueFlags                     Flags
		QueueCount, TimestampValidBits uint32
		MinImageTransferGranularity    Extent3D
	}

	FormatProperties struct {
		LinearTilingFeatures, OptimalTilingFeatures, BufferFeatures Flags
	}

	ImageFormatProperties struct {
		MaxExtent                    Extent3D
		MaxMipLevels, MaxArrayLayers uint32
		SampleCounts                 Flags
		MaxResourceSize              uint64
	}

	Extent3D struct {
		Width, Height, Depth uint32
	}

	DeviceQueueCreateInfo struct {
		SType                        StructureType
		Next                         unsafe.Pointer
		Flags                        Flags
		QueueFamilyIndex, QueueCount uint32
		QueuePriorities              *float32
	}

	DeviceCreateInfo struct {
		SType                 StructureType
		Next                  unsafe.Pointer
		Flags                 Flags
		QueueCreateInfoCount  uint32
		QueueCreateInfos      *DeviceQueueCreateInfo
		EnabledLayerCount     uint32
		EnabledLayerNames     **byte
		EnabledExtensionCount uint32
		EnabledExtensionNames **byte
		EnabledFeatures       unsafe.Pointer
	}
)
