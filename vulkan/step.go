package vulkan

// One dispatch of a submission. It is planned first, since where the host's memory
// goes depends on all the dispatches, and recorded afterwards.

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/internal/vulkanize"
	"github.com/weft/weft/vulkan/internal/vk"
)

type step struct {
	*launch.Dispatch
	program *program
	counts  place // of workgroups, for an indirect dispatch

	pipeline    *pipeline
	grid        [3]uint32
	first, last int // its descriptors

	arguments []byte // the push constants, or a Go kernel's buffer of them
	status    []byte
	unfolded  [16]byte // the launch, for a folded shader
}

func (st *step) isIndirect() bool { return st.counts.buffer != 0 }
func (st *step) hasWork() bool    { return min(st.Groups[0], st.Groups[1], st.Groups[2]) > 0 }

// outcome is the fault of a step that has run, if it had one.
func (st *step) outcome() error {
	if st.program.inGo == nil || !st.hasWork() {
		return nil
	}
	return st.program.inGo.conclude(st)
}

// descriptor is what one element of a binding is given.
type descriptor struct {
	*binding
	element  uint32
	loan     int // or noLoan, for a sampler and for what is resident
	resident *resident
	shape    texel.Shape
	sampler  *texel.Sampler

	texture *texture // that an image is found in
	isCopy  bool     // the texture was made for this step, and this is its first descriptor

	buffer vk.DescriptorBufferInfo
	image  vk.DescriptorImageInfo
	texels vk.BufferView
}

const noLoan = -1

func (d *descriptor) blame(err error) error {
	switch {
	case err == nil:
		return nil
	case d.count > 1 || d.open:
		return fmt.Errorf("element %d of %s: %w", d.element, d.binding, err)
	}
	return fmt.Errorf("%s: %w", d.binding, err)
}

// placeOf returns where the bytes of a descriptor are, unless they are in a texture.
func (s *submission) placeOf(d *descriptor) place {
	if d.loan == noLoan {
		return d.resident.place
	}
	return s.loans[d.loan].place
}

func (s *submission) plan(st *step) error {
	p := st.program
	switch {
	case p.owner.closed.Load():
		return errors.New("the kernel is closed")
	case len(st.Regions) > 0:
		return refuse("a Vulkan device chooses the addresses of its buffers: use the Address of a vulkan.Buffer in place of BindAt")
	}
	fold, err := st.chooseGrid(s.gpu)
	if err != nil {
		return err
	}
	if st.pipeline, err = p.pipelineFor(st.Dispatch, fold); err != nil || !st.hasWork() {
		return err
	}
	if p.inGo != nil {
		p.inGo.prepare(st)
	} else {
		st.arguments = zeroed(st.arguments, int(st.pipeline.pushBytes))
		copy(st.arguments, st.Push)
	}
	st.first = len(s.descriptors)
	for i, count := range st.pipeline.counts {
		for element := range count {
			d := descriptor{binding: &st.pipeline.bindings[i], element: element, loan: noLoan}
			if err := s.planDescriptor(st, &d); err != nil {
				return d.blame(err)
			}
			s.descriptors = append(s.descriptors, d)
		}
	}
	st.last = len(s.descriptors)
	return nil
}

func (st *step) chooseGrid(g *gpu) (fold bool, err error) {
	limits, total := g.Limits.MaxComputeWorkGroupCount, uint64(1)
	for axis, n := range st.Groups {
		fold, total = fold || n > limits[axis], total*uint64(n)
	}
	if st.grid = st.Groups; !fold || total == 0 {
		return false, nil
	}
	if total > maxFoldedGroups {
		return false, refuse("the launch has %d workgroups: %s allows %d by %d by %d (maxComputeWorkGroupCount), and weft rearranges at most %d",
			total, g.info.Name, limits[0], limits[1], limits[2], uint64(maxFoldedGroups))
	}
	st.grid = foldGrid(total, limits)
	for i, word := range [...]uint32{st.Groups[0], st.Groups[1], st.Groups[2], uint32(total)} {
		putWord(st.unfolded[:], 4*i, word)
	}
	return true, nil
}

// ownBuffer returns the memory for a binding that weft added to the shader, or nil.
func (st *step) ownBuffer(b *binding) []byte {
	switch k := st.program.inGo; {
	case b.set != 0:
	case st.pipeline.shader != st.program.shader && b.number == st.program.shader.gridBinding():
		return st.unfolded[:]
	case k == nil:
	case int(b.number) == k.layout.StatusBinding:
		return st.status
	case k.layout.ArgumentBinding != vulkanize.None && int(b.number) == k.layout.ArgumentBinding:
		return st.arguments
	}
	return nil
}

func (s *submission) planDescriptor(st *step, d *descriptor) error {
	buffer, image, sampler := find(st.Dispatch, d.slot(d.element))
	if d.hasSampler() {
		if sampler == nil {
			return errors.New("it is given no sampler")
		}
		if d.sampler = &sampler.Sampler; d.kind == vk.DescriptorTypeSampler {
			return nil
		}
	}
	l := loan{binding: d.binding, data: st.ownBuffer(d.binding), written: d.written}
	var held launch.Resident
	switch {
	case l.data != nil, d.isBuffer() && buffer == nil:
	case d.isBuffer():
		l.data, held = buffer.Data, buffer.Resident
		l.appended = st.program.inGo != nil && st.program.inGo.appendsTo(d.number)
	case image == nil:
		return errors.New("it is given no image")
	default:
		l.data, held, d.shape = image.Data, image.Resident, image.Shape
	}
	if d.format != 0 && d.format != d.shape.Format {
		return refuse("the kernel declares the format %s, and on a Vulkan device an image of %s cannot stand for that", d.format, d.shape.Format)
	}
	size := uint64(len(l.data))
	if held == nil {
		l.alignment = s.gpu.alignmentOf(d)
		d.loan = s.lend(l)
	} else if d.resident, size = held.(*resident), held.Bytes(); d.resident.owner.closed.Load() {
		return errResidentClosed
	}
	if d.kind == vk.DescriptorTypeStorageBuffer {
		return s.gpu.within(size, "bytes in a storage buffer", uint64(s.gpu.Limits.MaxStorageBufferRange), "maxStorageBufferRange")
	}
	return nil
}

func (g *gpu) alignmentOf(d *descriptor) uint64 {
	switch {
	case d.kind == vk.DescriptorTypeStorageBuffer:
		return max(g.Limits.MinStorageBufferOffsetAlignment, 4)
	case d.kind == vk.DescriptorTypeUniformBuffer:
		return g.Limits.MinUniformBufferOffsetAlignment
	case d.isTexelBuffer() || d.shape.Samples > 1:
		return g.Limits.MinTexelBufferOffsetAlignment
	}
	return max(uint64(d.shape.Format.Bytes()), 4)
}

func (s *submission) record(st *step) error {
	r := s.recorder
	if !st.hasWork() {
		s.clock.tick(r)
		s.clock.tick(r)
		return nil
	}
	all := s.descriptors[st.first:st.last]
	for i := range all {
		if err := s.realize(st, all, i); err != nil {
			return all[i].blame(err)
		}
	}
	if err := cmp.Or(s.gpu.checkLookups(st.pipeline.lookups, all), s.checkApart(all)); err != nil {
		return err
	}
	if err := s.copyImages(all, toImage); err != nil {
		return err
	}
	if err := s.bind(st.pipeline, all, st.arguments[:st.pipeline.pushBytes]); err != nil {
		return err
	}
	s.clock.tick(r)
	if st.isIndirect() {
		r.DispatchIndirect(st.counts.buffer, st.counts.offset)
	} else {
		r.Dispatch(st.grid)
	}
	s.clock.tick(r)
	return s.copyImages(all, fromImage)
}

// realize finds or makes the objects of descriptor i of a step.
func (s *submission) realize(st *step, all []descriptor, i int) (err error) {
	d := &all[i]
	switch {
	case d.isBuffer():
		d.buffer = s.gpu.bufferInfo(d, s.placeOf(d), st.program.inGo != nil)
	case d.isTexelBuffer():
		if d.resident != nil && d.resident.texture != nil {
			return errors.New("a texel buffer has only a width")
		}
		d.texels, err = s.texelView(s.placeOf(d), d.shape.Format, d.isStorage())
	case d.kind != vk.DescriptorTypeSampler:
		err = s.realizeImage(d, all[:i])
	}
	if err == nil && d.hasSampler() {
		d.image.Sampler, err = s.samplerFor(d, all)
	}
	return err
}

func (g *gpu) bufferInfo(d *descriptor, at place, wholeWords bool) vk.DescriptorBufferInfo {
	switch {
	case at.size == 0 && g.Enabled["nullDescriptor"]:
		return vk.DescriptorBufferInfo{Range: 1<<64 - 1}
	case at.size == 0: // a range cannot be empty, and one byte holds no word
		at.size = 1
	case d.kind == vk.DescriptorTypeUniformBuffer: // the block fits, so the rest is never read
		at.size = min(at.size, uint64(g.Limits.MaxUniformBufferRange))
	case wholeWords:
		at.size = roundUp(at.size, 4)
	}
	return vk.DescriptorBufferInfo{Buffer: at.buffer, Offset: at.offset, Range: at.size}
}

// setWriter has the pools of a submission's descriptor sets, and room to write them.
type setWriter struct {
	pools  []descriptorPool
	sets   []vk.DescriptorSet
	writes []vk.WriteDescriptorSet
}

// descriptorPool has room for so many sets, and as many descriptors of each type.
type descriptorPool struct {
	handle     vk.DescriptorPool
	size, used uint32
}

const minPoolSize = 256

func (w *setWriter) reset(g *gpu) error {
	for i := range w.pools {
		w.pools[i].used = 0
		if err := g.ResetDescriptorPool(w.pools[i].handle); err != nil {
			return err
		}
	}
	return nil
}

func (w *setWriter) poolFor(need uint32, scope *vk.Scope) (vk.DescriptorPool, error) {
	for i := range w.pools {
		if pool := &w.pools[i]; need <= pool.size-pool.used {
			pool.used += need
			return pool.handle, nil
		}
	}
	size := max(need, minPoolSize<<min(len(w.pools), 8))
	var sizes []vk.DescriptorPoolSize
	for kind := range vk.DescriptorTypeStorageBuffer + 1 {
		sizes = append(sizes, vk.DescriptorPoolSize{Type: kind, DescriptorCount: size})
	}
	handle, err := scope.CreateDescriptorPool(size, sizes)
	if err == nil {
		w.pools = append(w.pools, descriptorPool{handle, size, need})
	}
	return handle, err
}

// bind records all that a dispatch of the pipeline needs.
func (s *submission) bind(p *pipeline, all []descriptor, push []byte) error {
	w := &s.sets
	if w.sets, w.writes = zeroed(w.sets, len(p.sets)), zeroed(w.writes, len(all)); len(all) > 0 {
		pool, err := w.poolFor(max(p.descriptors, uint32(len(p.sets))), &s.lasting)
		if err != nil {
			return err
		}
		if err := s.recorder.AllocateSets(pool, p.sets, w.sets); err != nil {
			return err
		}
		for i := range all {
			d := &all[i] // Vulkan reads only the one of the three that suits the type
			w.writes[i] = vk.WriteDescriptorSet{SType: vk.StructureTypeWriteDescriptorSet, DstSet: w.sets[d.set], DstBinding: d.number,
				DstArrayElement: d.element, DescriptorCount: 1, DescriptorType: d.kind, BufferInfo: &d.buffer, ImageInfo: &d.image, TexelBufferView: &d.texels}
		}
		s.gpu.UpdateDescriptorSets(w.writes)
	}
	s.recorder.Bind(p.handle, p.layout, w.sets, push)
	return nil
}
