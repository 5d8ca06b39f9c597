package interp

// Images and samplers in a dispatch. A handle's word has the number of its image in
// the low half and that of its sampler in the high half, each counted from 1 through
// the dispatch. A pointer to a texel has the number of its image in the high half, and
// the texel in the low one. In both, 0 stands for none.

import (
	"slices"

	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// strayTexel marks a pointer to a texel that is out of bounds, where that is a fault.
// It holds the coordinate, and above that which of the device's lengths it passed.
const strayTexel = 1 << 61

// imageInstruction returns what runs an instruction about images, or nil.
func (d *decoder) imageInstruction(s *step) func(*machine, *invocation, *step) {
	if d.probing || imageop.KindOf(s.foreign.Opcode) == imageop.None {
		return nil
	}
	op, err := imageop.Decode(s.fn, s.value)
	if err != nil {
		d.refuse("%v", err)
	}
	return func(m *machine, in *invocation, s *step) { m.useImage(in, s, op) }
}

// isTexelPointer reports whether the leaves of type t hold such a pointer.
func (m *machine) isTexelPointer(t ir.Type) bool {
	return m.device != nil && m.module.Type(t).Storage == spv.StorageClassImage
}

// checkTexelPointers refuses all uses of a pointer to a texel but atomics, and those that pass it on.
func (d *decoder) checkTexelPointers(s *step) {
	for _, arg := range s.args {
		if d.probing || d.module.Type(arg.typ).Storage != spv.StorageClassImage {
			continue
		}
		if s.Op == ir.OpLoad || s.Op == ir.OpStore || s.Op == ir.OpCopyMemory || s.Op == ir.OpForeign && ir.FloatCombiner(s.foreign.Opcode) == ir.OpNone {
			d.refuse("a pointer to a texel is for atomics only")
		}
	}
}

// handles is the images and the samplers of a variable.
type handles struct{ images, firstImage, samplers, firstSampler uint64 }

func (h handles) count() uint64 { return max(h.images, h.samplers) }

// at returns the word of an element.
func (h handles) at(element uint64) (word uint64) {
	if element < h.images {
		word = 1 + h.firstImage + element
	}
	if element < h.samplers {
		word |= (1 + h.firstSampler + element) << 32
	}
	return word
}

// bindHandles finds those of a variable, and makes each image a variable too, for atomics.
func (d *device) bindHandles(g ir.Global) {
	dispatch, slot := d.run.dispatch, slotOf(d.run.module.Global(g))
	images, firstImage := dispatch.ImagesAt(slot)
	samplers, firstSampler := dispatch.SamplersAt(slot)
	d.variables[g].handles = handles{uint64(len(images)), uint64(firstImage), uint64(len(samplers)), uint64(firstSampler)}
	if d.texels == nil {
		d.texels = make([]Place, len(dispatch.Images))
	}
	for i, image := range images {
		d.texels[firstImage+i] = Place{Global: g, variable: len(d.variables)}
		d.variables = append(d.variables, variable{storage: spv.StorageClassImage, bytes: image.Data})
	}
}

func (m *machine) useImage(in *invocation, s *step, op *imageop.Instruction) {
	out, handle := m.leaves(in, s.out), m.scalar(in, s.args[0])
	for i := range out {
		out[i] = ir.Leaf{Type: m.module.ScalarOf(s.Type)}
	}
	switch op.Kind {
	case imageop.Combine:
		out[0].Word = handle.Word&ir.U32.Mask() | m.scalar(in, s.args[1]).Word&^ir.U32.Mask()
		return
	case imageop.Split:
		out[0].Word = handle.Word
		return
	case imageop.Pointer:
		m.transfer(in, m.target(in, handle, 0), m.module.Elem(s.args[0].typ), out, false)
		handle, out[0] = out[0], ir.Leaf{Type: s.Type}
	}
	dispatch, image, sampler := m.device.run.dispatch, handle.Word&ir.U32.Mask(), handle.Word>>32
	if image == 0 || sampler == 0 && op.UsesSampler() {
		return
	}
	direct := &m.device.direct
	if *direct = (texel.Direct{Image: dispatch.Images[image-1].Image}); sampler != 0 {
		direct.Sampler = dispatch.Samplers[sampler-1].Sampler
	}
	unit := direct.Unit(op.View)
	if op.Kind == imageop.Pointer {
		m.pair = [2]ir.Leaf{{Type: ir.U32}, {Type: ir.Bool}}
		op.Run(&unit, ir.Direct{}, m.gather(in, s), m.pair[:])
		out[0].Word = m.texelPointer(image, m.pair[0].Word, m.pair[1].Word != 0)
	} else if op.Run(&unit, ir.Direct{}, m.gather(in, s), out); m.checksBounds && direct.Limit != 0 {
		m.report(in, s, launch.FaultIndex, direct.Coordinate, direct.Limit)
	}
	if direct.Misuse != 0 {
		m.report(in, s, launch.FaultImage, uint32(direct.Misuse), 0)
	}
}

func (m *machine) texelPointer(image, index uint64, valid bool) uint64 {
	d := m.device
	if valid {
		return image<<32 | index
	}
	if !m.checksBounds || d.direct.Limit == 0 {
		return 0
	}
	if !slices.Contains(d.lengths, d.direct.Limit) {
		d.lengths = append(d.lengths, d.direct.Limit)
	}
	return strayTexel | uint64(slices.Index(d.lengths, d.direct.Limit))<<32 | uint64(d.direct.Coordinate)
}

// texelAtomic returns what the texel, a t, held before.
func (m *machine) texelAtomic(in *invocation, s *step, t ir.Type) ir.Leaf {
	word := m.scalar(in, s.args[0]).Word
	switch high := word &^ strayTexel >> 32; {
	case word&strayTexel != 0:
		m.report(in, s, launch.FaultIndex, uint32(word), m.device.lengths[high])
	case high != 0:
		at := m.device.texels[high-1]
		at.Type, at.Offset = t, word&ir.U32.Mask()*LeafBytes(t)
		if s.Op == ir.OpAtomicLoad {
			return m.device.Update(at, nil)
		}
		return m.device.Update(at, func(old ir.Leaf) ir.Leaf { return m.updated(in, s, old) })
	}
	return ir.Leaf{Type: t}
}
