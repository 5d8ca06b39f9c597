package vk

// Recording commands, submitting them and waiting for them.

import "time"

// Recorder is a command buffer with its pool and its fence, for one goroutine at a time.
type Recorder struct {
	device *Device
	pool   CommandPool
	buffer CommandBuffer
	fence  Fence

	// What calls point to lies here, so that recording allocates nothing.
	begin        CommandBufferBeginInfo
	sets         DescriptorSetAllocateInfo
	barrier      MemoryBarrier
	imageBarrier ImageMemoryBarrier
	copy         BufferCopy
	imageCopy    BufferImageCopy
	submit       SubmitInfo
}

// CreateRecorder makes a recorder.
func (s *Scope) CreateRecorder() (r *Recorder, err error) {
	d := s.device
	r = &Recorder{device: d}
	if r.fence, err = create[Fence](s, "vkCreateFence", "vkDestroyFence", &FenceCreateInfo{SType: StructureTypeFenceCreateInfo}); err != nil {
		return nil, err
	}
	pool := &CommandPoolCreateInfo{SType: StructureTypeCommandPoolCreateInfo, Flags: CommandPoolCreateTransient, QueueFamilyIndex: d.Family}
	if r.pool, err = create[CommandPool](s, "vkCreateCommandPool", "vkDestroyCommandPool", pool); err != nil {
		return nil, err
	}
	buffer := &CommandBufferAllocateInfo{SType: StructureTypeCommandBufferAllocateInfo, CommandPool: r.pool, CommandBufferCount: 1}
	return r, d.try("vkAllocateCommandBuffers", d.self(), pointer(buffer), pointer(&r.buffer))
}

// Reset forgets what was recorded, which is not running.
func (r *Recorder) Reset() error {
	d := r.device
	if err := d.try("vkResetFences", d.self(), word(1), pointer(&r.fence)); err != nil {
		return err
	}
	return d.try("vkResetCommandPool", d.self(), word(r.pool), word(0))
}

// Begin starts to record, in a recorder that is new or reset.
func (r *Recorder) Begin() error {
	r.begin = CommandBufferBeginInfo{SType: StructureTypeCommandBufferBeginInfo, Flags: CommandBufferUsageOneTimeSubmit}
	return r.device.try("vkBeginCommandBuffer", word(r.buffer), pointer(&r.begin))
}

// Submit ends the recording and hands it to the queue.
func (r *Recorder) Submit() error {
	d := r.device
	if err := d.try("vkEndCommandBuffer", word(r.buffer)); err != nil {
		return err
	}
	r.submit = SubmitInfo{SType: StructureTypeSubmitInfo, CommandBufferCount: 1, CommandBuffers: &r.buffer}
	d.submitting.Lock()
	defer d.submitting.Unlock()
	return d.try("vkQueueSubmit", word(d.queue), word(1), pointer(&r.submit), word(r.fence))
}

// Wait reports whether what was submitted has run, having waited at most so long for that.
func (r *Recorder) Wait(limit time.Duration) (done bool, err error) {
	result := r.device.result("vkWaitForFences", r.device.self(), word(1), pointer(&r.fence), word(1), word(uint64(limit)))
	if result == Timeout {
		return false, nil
	}
	return result == Success, result.of("vkWaitForFences")
}

// What the commands of a recorder can do, and when.
const (
	allStages = PipelineStageDrawIndirect | PipelineStageComputeShader | PipelineStageTransfer
	allWrites = AccessShaderWrite | AccessTransferWrite
	allAccess = allWrites | AccessIndirectCommandRead | AccessUniformRead | AccessShaderRead | AccessTransferRead
)

// Barrier makes later commands wait for earlier ones, those of earlier submissions too, and see what they wrote.
func (r *Recorder) Barrier() { r.memoryBarrier(allStages, allAccess) }

// HostBarrier lets the host read what earlier commands wrote, once it has waited for them.
func (r *Recorder) HostBarrier() { r.memoryBarrier(PipelineStageHost, AccessHostRead) }

func (r *Recorder) memoryBarrier(stages, access Flags) {
	r.barrier = MemoryBarrier{SType: StructureTypeMemoryBarrier, SrcAccessMask: allWrites, DstAccessMask: access}
	r.device.do("vkCmdPipelineBarrier", word(r.buffer), word(allStages), word(stages), word(0), word(1), pointer(&r.barrier), word(0), null, word(0), null)
}

// PrepareImage gives a new image the general layout, which it then keeps.
func (r *Recorder) PrepareImage(im Image, whole ImageSubresourceRange) {
	r.imageBarrier = ImageMemoryBarrier{SType: StructureTypeImageMemoryBarrier, DstAccessMask: allAccess,
		OldLayout: ImageLayoutUndefined, NewLayout: ImageLayoutGeneral,
		SrcQueueFamilyIndex: QueueFamilyIgnored, DstQueueFamilyIndex: QueueFamilyIgnored, Image: im, SubresourceRange: whole}
	r.device.do("vkCmdPipelineBarrier", word(r.buffer), word(allStages), word(allStages), word(0), word(0), null, word(0), null, word(1), pointer(&r.imageBarrier))
}

// CopyBuffer copies at least one byte.
func (r *Recorder) CopyBuffer(from, to Buffer, region BufferCopy) {
	r.copy = region
	r.device.do("vkCmdCopyBuffer", word(r.buffer), word(from), word(to), word(1), pointer(&r.copy))
}

// ZeroBuffer clears whole words, at least one.
func (r *Recorder) ZeroBuffer(b Buffer, offset, size uint64) {
	r.device.do("vkCmdFillBuffer", word(r.buffer), word(b), word(offset), word(size), word(0))
}

// CopyBufferToImage fills one level.
func (r *Recorder) CopyBufferToImage(from Buffer, to Image, region BufferImageCopy) {
	r.imageCopy = region
	r.device.do("vkCmdCopyBufferToImage", word(r.buffer), word(from), word(to), word(ImageLayoutGeneral), word(1), pointer(&r.imageCopy))
}

// CopyImageToBuffer reads one level.
func (r *Recorder) CopyImageToBuffer(from Image, to Buffer, region BufferImageCopy) {
	r.imageCopy = region
	r.device.do("vkCmdCopyImageToBuffer", word(r.buffer), word(from), word(ImageLayoutGeneral), word(to), word(1), pointer(&r.imageCopy))
}

// AllocateSets fills sets with one for each layout. There is at least one.
func (r *Recorder) AllocateSets(pool DescriptorPool, layouts []DescriptorSetLayout, sets []DescriptorSet) error {
	r.sets = DescriptorSetAllocateInfo{SType: StructureTypeDescriptorSetAllocateInfo, DescriptorPool: pool, DescriptorSetCount: uint32(len(sets)), SetLayouts: first(layouts)}
	return r.device.try("vkAllocateDescriptorSets", r.device.self(), pointer(&r.sets), pointer(first(sets)))
}

// Bind chooses a compute pipeline, its sets from 0 up, and its push constants, which are whole words.
func (r *Recorder) Bind(p Pipeline, layout PipelineLayout, sets []DescriptorSet, push []byte) {
	d := r.device
	d.do("vkCmdBindPipeline", word(r.buffer), word(PipelineBindPointCompute), word(p))
	if len(sets) > 0 {
		d.do("vkCmdBindDescriptorSets", word(r.buffer), word(PipelineBindPointCompute), word(layout), word(0), word(len(sets)), pointer(&sets[0]), word(0), null)
	}
	if len(push) > 0 {
		d.do("vkCmdPushConstants", word(r.buffer), word(layout), word(ShaderStageCompute), word(0), word(len(push)), pointer(&push[0]))
	}
}

// Dispatch runs workgroups.
func (r *Recorder) Dispatch(groups [3]uint32) {
	r.device.do("vkCmdDispatch", word(r.buffer), word(groups[0]), word(groups[1]), word(groups[2]))
}

// DispatchIndirect runs as many workgroups as three words of a buffer say.
func (r *Recorder) DispatchIndirect(counts Buffer, offset uint64) {
	r.device.do("vkCmdDispatchIndirect", word(r.buffer), word(counts), word(offset))
}

// ResetTimestamps readies the first timestamps of a pool to be written.
func (r *Recorder) ResetTimestamps(pool QueryPool, count uint32) {
	r.device.do("vkCmdResetQueryPool", word(r.buffer), word(pool), word(0), word(count))
}

// WriteTimestamp notes when all earlier commands have ended.
func (r *Recorder) WriteTimestamp(pool QueryPool, index uint32) {
	r.device.do("vkCmdWriteTimestamp", word(r.buffer), word(PipelineStageBottomOfPipe), word(pool), word(index))
}
