package vulkan

// Device memory, and the copies of the host's memory that a submission works on.

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/weft/weft/vulkan/internal/vk"
)

// The kinds of memory.
const (
	deviceMemory = vk.MemoryPropertyDeviceLocal
	hostMemory   = vk.MemoryPropertyHostVisible | vk.MemoryPropertyHostCoherent
	cachedMemory = hostMemory | vk.MemoryPropertyHostCached // which the host reads many times as fast
	sharedMemory = deviceMemory | cachedMemory
)

// memoryType returns the first allowed type of the first kind that has one. Vulkan lists the plainest first.
func (g *gpu) memoryType(allowed uint32, kinds ...vk.Flags) (index uint32, found bool) {
	for _, kind := range kinds {
		for i, t := range g.Memory.MemoryTypes[:g.Memory.MemoryTypeCount] {
			if allowed>>i&1 != 0 && t.PropertyFlags.Has(kind) {
				return uint32(i), true
			}
		}
	}
	return 0, false
}

func (g *gpu) checkAllocation(size uint64) error {
	return g.within(size, "bytes in one piece", g.Allocations.MaxMemoryAllocationSize, "maxMemoryAllocationSize")
}

func (g *gpu) allocate(scope *vk.Scope, needs vk.MemoryRequirements, flags vk.Flags, kinds ...vk.Flags) (vk.DeviceMemory, error) {
	index, found := g.memoryType(needs.MemoryTypeBits, kinds...)
	if !found {
		return 0, refuse("%s has no fitting type of memory", g.info.Name)
	}
	heap := g.Memory.MemoryHeaps[g.Memory.MemoryTypes[index].HeapIndex]
	if err := cmp.Or(g.checkAllocation(needs.Size), g.within(needs.Size, "bytes", heap.Size, "the size of its heap")); err != nil {
		return 0, err
	}
	memory, err := scope.Allocate(needs.Size, index, flags)
	if err != nil {
		return 0, fmt.Errorf("allocating %d bytes on %s: %w", needs.Size, g.info.Name, err)
	}
	return memory, nil
}

// newBuffer makes a buffer for any use, with memory of its own.
func (g *gpu) newBuffer(scope *vk.Scope, size uint64, addressed bool, kinds ...vk.Flags) (vk.Buffer, vk.DeviceMemory, error) {
	if err := g.checkAllocation(size); err != nil {
		return 0, 0, err
	}
	usage := vk.BufferUsageTransferSrc | vk.BufferUsageTransferDst | vk.BufferUsageUniformTexelBuffer | vk.BufferUsageStorageTexelBuffer |
		vk.BufferUsageUniformBuffer | vk.BufferUsageStorageBuffer | vk.BufferUsageIndirectBuffer
	var flags vk.Flags
	if addressed {
		usage, flags = usage|vk.BufferUsageShaderDeviceAddress, vk.MemoryAllocateDeviceAddress
	}
	buffer, needs, err := scope.CreateBuffer(size, usage)
	if err != nil {
		return 0, 0, err
	}
	memory, err := g.allocate(scope, needs, flags, kinds...)
	if err != nil {
		return 0, 0, err
	}
	return buffer, memory, g.BindBufferMemory(buffer, memory)
}

// place is bytes of a buffer on the device.
type place struct {
	buffer       vk.Buffer
	offset, size uint64
}

const (
	// padding is the most that a robust access may round the end of a buffer up to.
	padding = 256
	// granule is a multiple of every alignment that a device may ask for, and of every texel's size.
	granule = 3 * 256

	minBlockBytes  = 1 << 20
	keptBlockBytes = 256 << 20 // for each idle submission
)

// block is room for copies. The host fills the staging buffer, and kernels use the
// working one. On a device with unified memory they are the same.
type block struct {
	scope            vk.Scope
	staging, working vk.Buffer
	mapped           []byte
	used             uint64
}

func (g *gpu) newBlock(size uint64) (b *block, err error) {
	b = &block{scope: g.NewScope()}
	kinds := []vk.Flags{sharedMemory, cachedMemory, hostMemory}
	if !g.unified {
		kinds = kinds[1:]
	}
	var memory vk.DeviceMemory
	if b.staging, memory, err = g.newBuffer(&b.scope, size, false, kinds...); err == nil {
		b.mapped, err = g.Map(memory, size)
	}
	if b.working = b.staging; err == nil && !g.unified {
		b.working, _, err = g.newBuffer(&b.scope, size, false, deviceMemory, 0)
	}
	if err != nil {
		b.scope.Clear()
	}
	return b, err
}

// area is the copy of some of the host's memory.
type area struct {
	*block
	offset, size uint64
	written      bool
}

// reserve adds an area, whose padding is zero.
func (s *submission) reserve(size uint64, written bool) (area, error) {
	padded := roundUp(max(size, 1), granule)
	i := slices.IndexFunc(s.blocks, func(b *block) bool { return padded <= uint64(len(b.mapped))-b.used })
	if i < 0 {
		b, err := s.gpu.newBlock(max(padded, minBlockBytes))
		if err != nil {
			return area{}, err
		}
		i, s.blocks = len(s.blocks), append(s.blocks, b)
	}
	a := area{s.blocks[i], s.blocks[i].used, padded, written}
	a.used += padded
	clear(a.mapped[a.offset+size : a.used])
	s.areas = append(s.areas, a)
	return a, nil
}

// trimBlocks empties the blocks, and keeps the youngest of them for the next run.
func (s *submission) trimBlocks() {
	total := 0
	for i, b := range slices.Backward(s.blocks) {
		if b.used = 0; total+len(b.mapped) <= keptBlockBytes {
			total += len(b.mapped)
		} else {
			b.scope.Clear()
			s.blocks = slices.Delete(s.blocks, i, i+1)
		}
	}
}

// loan is memory of the host that the device works on.
type loan struct {
	binding   *binding // nil for a transfer
	data      []byte
	alignment uint64
	written   bool
	appended  bool
	replaced  bool // wholly, so that it need not be copied in

	place
	staged []byte
}

func (l *loan) start() uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(l.data)))) }
func (l *loan) end() uint64   { return l.start() + uint64(len(l.data)) }

// lend returns the index of a new loan.
func (s *submission) lend(l loan) int {
	if len(l.data) == 0 {
		l.data = nil // which overlaps nothing
	}
	s.loans, s.byAddress = append(s.loans, l), append(s.byAddress, len(s.loans))
	return len(s.loans) - 1
}

// stage copies the loans in. Those that overlap on the host do so on the device.
func (s *submission) stage() error {
	slices.SortFunc(s.byAddress, func(a, b int) int { return cmp.Compare(s.loans[a].start(), s.loans[b].start()) })
	for rest := s.byAddress; len(rest) > 0; {
		n, end := 1, s.loans[rest[0]].end()
		for ; n < len(rest) && s.loans[rest[n]].start() < end; n++ {
			end = max(end, s.loans[rest[n]].end())
		}
		if err := s.stageOverlapping(rest[:n], end); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

func (s *submission) stageOverlapping(group []int, end uint64) error {
	first := &s.loans[group[0]]
	var written, appended bool
	var misaligned *loan
	for _, i := range group {
		l := &s.loans[i]
		if l.appended && appended {
			return refuse("%s: only one dispatch of a batch may append to a buffer", l.binding)
		}
		written, appended = written || l.written, appended || l.appended
		if (l.start()-first.start())%l.alignment != 0 {
			misaligned = l
		}
	}
	switch {
	case misaligned == nil:
		return s.stageTogether(group, end, written)
	case written:
		return refuse("%s starts %d bytes into the memory of %s, and on %s memory that is written can be shared only at multiples of %d",
			misaligned.binding, misaligned.start()-first.start(), first.binding, s.gpu.info.Name, misaligned.alignment)
	}
	for n, i := range group {
		if err := s.stageTogether(group[n:n+1], s.loans[i].end(), false); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) stageTogether(group []int, end uint64, written bool) error {
	start := s.loans[group[0]].start()
	a, err := s.reserve(end-start, written)
	if err != nil {
		return err
	}
	copied := start
	for _, i := range group {
		l := &s.loans[i]
		l.place = place{a.working, a.offset + l.start() - start, uint64(len(l.data))}
		l.staged = a.mapped[l.offset:][:l.size]
		if skip := copied - l.start(); !l.replaced && skip < l.size {
			copy(l.staged[skip:], l.data[skip:])
			copied = l.end()
		}
	}
	return nil
}

// moveAreas records the copies to the working buffers, or those back from them.
func (s *submission) moveAreas(back bool) {
	for _, a := range s.areas {
		region := vk.BufferCopy{SrcOffset: a.offset, DstOffset: a.offset, Size: a.size}
		switch {
		case a.working == a.staging:
		case !back:
			s.recorder.CopyBuffer(a.staging, a.working, region)
		case a.written:
			s.recorder.CopyBuffer(a.working, a.staging, region)
		}
	}
}

// repay copies back what the device may have written.
func (s *submission) repay() {
	for i := range s.loans {
		if l := &s.loans[i]; l.written {
			copy(l.data, l.staged)
		}
	}
}
