package vk

// A device, and the objects that are made on it.

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The handles.
//
//nolint:revive // the specification documents each
type (
	Buffer              uintptr
	BufferView          uintptr
	CommandBuffer       uintptr
	CommandPool         uintptr
	DescriptorPool      uintptr
	DescriptorSet       uintptr
	DescriptorSetLayout uintptr
	DeviceMemory        uintptr
	Fence               uintptr
	Image               uintptr
	ImageView           uintptr
	Pipeline            uintptr
	PipelineLayout      uintptr
	QueryPool           uintptr
	Sampler             uintptr
	ShaderModule        uintptr
)

// Device is a VkDevice with one queue.
type Device struct {
	commands
	*Adapter
	Enabled map[string]bool // features and extensions, by their names in the specification
	Family  uint32          // of the queue

	queue       uintptr
	submitting  sync.Mutex
	allocations atomic.Int64
}

func (d *Device) self() argument { return word(d.commands.handle) }

// Open makes a device with a queue of that family.
func (a *Adapter) Open(family uint32) (*Device, error) {
	chain, extensions, enabled := a.chooseFeatures()
	d := &Device{Adapter: a, Enabled: enabled, Family: family}
	info := &DeviceCreateInfo{SType: StructureTypeDeviceCreateInfo, Next: unsafe.Pointer(chain), QueueCreateInfoCount: 1,
		QueueCreateInfos: &DeviceQueueCreateInfo{SType: StructureTypeDeviceQueueCreateInfo, QueueFamilyIndex: family, QueueCount: 1, QueuePriorities: new(float32(1))}}
	info.EnabledExtensionCount, info.EnabledExtensionNames = cStrings(extensions)
	if err := a.instance.try("vkCreateDevice", word(a.handle), pointer(info), null, pointer(&d.commands.handle)); err != nil {
		return nil, err
	}
	d.lookUp = a.instance.address("vkGetDeviceProcAddr")
	d.do("vkGetDeviceQueue", d.self(), word(family), word(0), pointer(&d.queue))
	return d, nil
}

// Destroy ends an idle device that has no objects left.
func (d *Device) Destroy() { d.do("vkDestroyDevice", d.self(), null) }

// Scope makes objects, and destroys them together. It is for one goroutine at a time.
type Scope struct {
	device  *Device
	objects []object
}

type object struct {
	destroyer string
	handle    uintptr
}

// NewScope returns a scope with no objects.
func (d *Device) NewScope() Scope { return Scope{device: d} }

// Clear destroys the objects, the youngest first. The device must have done with them.
func (s *Scope) Clear() {
	for _, o := range slices.Backward(s.objects) {
		s.device.do(o.destroyer, s.device.self(), word(o.handle), null)
		if o.destroyer == "vkFreeMemory" {
			s.device.allocations.Add(-1)
		}
	}
	s.objects = s.objects[:0]
}

func create[H ~uintptr, I any](s *Scope, creator, destroyer string, info *I) (handle H, err error) {
	if err = s.device.try(creator, s.device.self(), pointer(info), null, pointer(&handle)); err == nil {
		s.objects = append(s.objects, object{destroyer, uintptr(handle)})
	}
	return handle, err
}

// Allocate allocates memory of one type.
func (s *Scope) Allocate(size uint64, memoryType uint32, flags Flags) (memory DeviceMemory, err error) {
	info := &MemoryAllocateInfo{SType: StructureTypeMemoryAllocateInfo, AllocationSize: size, MemoryTypeIndex: memoryType}
	if flags != 0 {
		info.Next = unsafe.Pointer(&MemoryAllocateFlagsInfo{SType: StructureTypeMemoryAllocateFlagsInfo, Flags: flags})
	}
	if s.device.allocations.Add(1) > int64(s.device.Limits.MaxMemoryAllocationCount) {
		err = ErrorTooManyObjects.of("maxMemoryAllocationCount")
	} else {
		memory, err = create[DeviceMemory](s, "vkAllocateMemory", "vkFreeMemory", info)
	}
	if err != nil {
		s.device.allocations.Add(-1)
	}
	return memory, err
}

// Map returns the first bytes of memory that the host can see, until it is freed.
func (d *Device) Map(memory DeviceMemory, size uint64) ([]byte, error) {
	var start *byte
	if err := d.try("vkMapMemory", d.self(), word(memory), word(0), word(size), word(0), pointer(&start)); err != nil {
		return nil, err
	}
	return unsafe.Slice(start, size), nil
}

// CreateBuffer makes a buffer that has no memory yet, and says what it needs.
func (s *Scope) CreateBuffer(size uint64, usage Flags) (b Buffer, needs MemoryRequirements, err error) {
	b, err = create[Buffer](s, "vkCreateBuffer", "vkDestroyBuffer", &BufferCreateInfo{SType: StructureTypeBufferCreateInfo, Size: size, Usage: usage})
	if err == nil {
		s.device.do("vkGetBufferMemoryRequirements", s.device.self(), word(b), pointer(&needs))
	}
	return b, needs, err
}

// BindBufferMemory gives a buffer the start of some memory.
func (d *Device) BindBufferMemory(b Buffer, memory DeviceMemory) error {
	return d.try("vkBindBufferMemory", d.self(), word(b), word(memory), word(0))
}

// BufferAddress needs the feature bufferDeviceAddress.
func (d *Device) BufferAddress(b Buffer) uint64 {
	info := pointer(&BufferDeviceAddressInfo{SType: StructureTypeBufferDeviceAddressInfo, Buffer: b})
	if d.Version < APIVersion12 {
		return uint64(d.do("vkGetBufferDeviceAddressKHR", d.self(), info))
	}
	return uint64(d.do("vkGetBufferDeviceAddress", d.self(), info))
}

// CreateBufferView makes a texel buffer.
func (s *Scope) CreateBufferView(info BufferViewCreateInfo) (BufferView, error) {
	info.SType = StructureTypeBufferViewCreateInfo
	return create[BufferView](s, "vkCreateBufferView", "vkDestroyBufferView", &info)
}

// CreateImage makes an image that has no memory yet, and says what it needs.
func (s *Scope) CreateImage(info ImageCreateInfo) (im Image, needs MemoryRequirements, err error) {
	info.SType = StructureTypeImageCreateInfo
	if im, err = create[Image](s, "vkCreateImage", "vkDestroyImage", &info); err == nil {
		s.device.do("vkGetImageMemoryRequirements", s.device.self(), word(im), pointer(&needs))
	}
	return im, needs, err
}

// BindImageMemory gives an image the start of some memory.
func (d *Device) BindImageMemory(im Image, memory DeviceMemory) error {
	return d.try("vkBindImageMemory", d.self(), word(im), word(memory), word(0))
}

// CreateImageView makes a view.
func (s *Scope) CreateImageView(info ImageViewCreateInfo) (ImageView, error) {
	info.SType = StructureTypeImageViewCreateInfo
	return create[ImageView](s, "vkCreateImageView", "vkDestroyImageView", &info)
}

// CreateSampler makes a sampler.
func (s *Scope) CreateSampler(info SamplerCreateInfo) (Sampler, error) {
	info.SType = StructureTypeSamplerCreateInfo
	return create[Sampler](s, "vkCreateSampler", "vkDestroySampler", &info)
}

// CreateSetLayout makes the layout of a descriptor set.
func (s *Scope) CreateSetLayout(bindings []DescriptorSetLayoutBinding) (DescriptorSetLayout, error) {
	return create[DescriptorSetLayout](s, "vkCreateDescriptorSetLayout", "vkDestroyDescriptorSetLayout",
		&DescriptorSetLayoutCreateInfo{SType: StructureTypeDescriptorSetLayoutCreateInfo, BindingCount: uint32(len(bindings)), Bindings: first(bindings)})
}

// CreatePipelineLayout makes a layout for a compute shader. It may have no push constants.
func (s *Scope) CreatePipelineLayout(sets []DescriptorSetLayout, pushBytes uint32) (PipelineLayout, error) {
	return create[PipelineLayout](s, "vkCreatePipelineLayout", "vkDestroyPipelineLayout",
		&PipelineLayoutCreateInfo{SType: StructureTypePipelineLayoutCreateInfo, SetLayoutCount: uint32(len(sets)), SetLayouts: first(sets),
			PushConstantRangeCount: min(pushBytes, 1), PushConstantRanges: &PushConstantRange{StageFlags: ShaderStageCompute, Size: pushBytes}})
}

// CreatePipeline compiles the entry point named main. A subgroup size of 0 leaves it to the driver.
func (s *Scope) CreatePipeline(spirv []byte, layout PipelineLayout, subgroupSize uint32) (p Pipeline, err error) {
	code := make([]uint32, len(spirv)/4)
	for i := range code {
		code[i] = binary.LittleEndian.Uint32(spirv[4*i:])
	}
	d, briefly := s.device, s.device.NewScope()
	defer briefly.Clear()
	module, err := create[ShaderModule](&briefly, "vkCreateShaderModule", "vkDestroyShaderModule",
		&ShaderModuleCreateInfo{SType: StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(spirv)), Code: first(code)})
	if err != nil {
		return 0, err
	}
	info := &ComputePipelineCreateInfo{SType: StructureTypeComputePipelineCreateInfo, Layout: layout, BasePipelineIndex: -1,
		Stage: PipelineShaderStageCreateInfo{SType: StructureTypePipelineShaderStageCreateInfo, Stage: ShaderStageCompute, Module: module, Name: cString("main")}}
	if subgroupSize != 0 {
		info.Stage.Next = unsafe.Pointer(&PipelineShaderStageRequiredSubgroupSizeCreateInfo{
			SType: StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo, RequiredSubgroupSize: subgroupSize})
	}
	if err = d.try("vkCreateComputePipelines", d.self(), null, word(1), pointer(info), null, pointer(&p)); err == nil {
		s.objects = append(s.objects, object{"vkDestroyPipeline", uintptr(p)})
	}
	return p, err
}

// CreateDescriptorPool makes a pool.
func (s *Scope) CreateDescriptorPool(sets uint32, sizes []DescriptorPoolSize) (DescriptorPool, error) {
	return create[DescriptorPool](s, "vkCreateDescriptorPool", "vkDestroyDescriptorPool",
		&DescriptorPoolCreateInfo{SType: StructureTypeDescriptorPoolCreateInfo, MaxSets: sets, PoolSizeCount: uint32(len(sizes)), PoolSizes: first(sizes)})
}

// ResetDescriptorPool takes back all the sets of a pool.
func (d *Device) ResetDescriptorPool(pool DescriptorPool) error {
	return d.try("vkResetDescriptorPool", d.self(), word(pool), word(0))
}

// UpdateDescriptorSets takes writes whose SType is set.
func (d *Device) UpdateDescriptorSets(writes []WriteDescriptorSet) {
	d.do("vkUpdateDescriptorSets", d.self(), word(len(writes)), pointer(first(writes)), word(0), null)
}

// CreateTimestampPool makes a pool of so many timestamps.
func (s *Scope) CreateTimestampPool(count uint32) (QueryPool, error) {
	return create[QueryPool](s, "vkCreateQueryPool", "vkDestroyQueryPool",
		&QueryPoolCreateInfo{SType: StructureTypeQueryPoolCreateInfo, QueryType: QueryTypeTimestamp, QueryCount: count})
}

// Timestamps reads the first timestamps of a pool, which have been written.
func (d *Device) Timestamps(pool QueryPool, ticks []uint64) error {
	return d.try("vkGetQueryPoolResults", d.self(), word(pool), word(0), word(len(ticks)),
		word(8*len(ticks)), pointer(first(ticks)), word(8), word(QueryResult64|QueryResultWait))
}
