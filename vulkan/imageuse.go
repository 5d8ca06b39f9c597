package vulkan

// What a shader does with its images, and the arguments with which Vulkan leaves the
// result of that undefined. Drivers report none of those, and some even give what the CPU does.

import (
	"slices"

	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/vulkan/internal/vk"
)

// lookup is a way in which a shader samples an image, or gathers from it.
type lookup struct {
	image, sampler  launch.Slot
	shadow, filters bool
}

// surveyImages lists the lookups whose variables it can tell, and the images that may be
// written. Global 0 stands for one that it cannot tell, such as a function's parameter.
func surveyImages(m *ir.Module) (lookups []lookup, written []bool) {
	written = make([]bool, max(m.NumGlobals(), 1))
	for f := range m.Funcs() {
		for _, block := range f.Blocks() {
			for _, v := range block.Insts {
				switch kind := imageKindOf(f, v); kind {
				case imageop.Write, imageop.Pointer:
					image, _ := variablesOf(f, f.Arg(v, 0))
					written[image] = true
				case imageop.Sample, imageop.Gather:
					image, sampler := variablesOf(f, f.Arg(v, 0))
					if image == 0 || sampler == 0 {
						continue
					}
					opcode := m.Foreign(f.Imm(v)).Opcode
					shadow := opcode == spv.OpImageSampleDrefExplicitLod || opcode == spv.OpImageSampleProjDrefExplicitLod || opcode == spv.OpImageDrefGather
					if l := (lookup{slotOf(m, image), slotOf(m, sampler), shadow, kind == imageop.Sample}); !slices.Contains(lookups, l) {
						lookups = append(lookups, l)
					}
				default:
				}
			}
		}
	}
	return lookups, written
}

func imageKindOf(f *ir.Func, v ir.Value) imageop.Kind {
	if f.Op(v) != ir.OpForeign || len(f.Args(v)) == 0 {
		return imageop.None
	}
	return imageop.KindOf(f.Module.Foreign(f.Imm(v)).Opcode)
}

// variablesOf takes a handle, or a pointer to one.
func variablesOf(f *ir.Func, v ir.Value) (image, sampler ir.Global) {
	loadedFrom := func(v ir.Value) ir.Global {
		for f.Op(v) == ir.OpCopy {
			v = f.Arg(v, 0)
		}
		if f.Op(v) == ir.OpLoad {
			v = f.Arg(v, 0)
		}
		if g := rootOf(f, v); g != 0 && f.Module.Storage(g) == spv.StorageClassUniformConstant {
			return g
		}
		return 0
	}
	if imageKindOf(f, v) == imageop.Combine && len(f.Args(v)) == 2 {
		return loadedFrom(f.Arg(v, 0)), loadedFrom(f.Arg(v, 1))
	}
	return loadedFrom(v), loadedFrom(v)
}

func slotOf(m *ir.Module, g ir.Global) (slot launch.Slot) {
	slot.Set, _ = m.Global(g).Word(spv.DecorationDescriptorSet)
	slot.Binding, _ = m.Global(g).Word(spv.DecorationBinding)
	return slot
}

// checkLookups passes over arrays of descriptors, since only the run shows which of their elements meet.
func (g *gpu) checkLookups(lookups []lookup, all []descriptor) error {
	single := func(slot launch.Slot) int {
		return slices.IndexFunc(all, func(d descriptor) bool { return d.slot(0) == slot && d.count == 1 && !d.open })
	}
	for _, l := range lookups {
		i, j := single(l.image), single(l.sampler)
		if i < 0 || j < 0 || all[i].texture == nil || all[j].sampler == nil {
			continue
		}
		if err := g.checkLookup(l, &all[i], all[j].sampler); err != nil {
			return all[i].blame(err)
		}
	}
	return nil
}

func (g *gpu) checkLookup(l lookup, d *descriptor, sampler *texel.Sampler) error {
	switch compares := sampler.Compare != texel.NoCompare; {
	case l.shadow && !compares:
		return refuse("a shadow lookup needs a sampler that compares")
	case !l.shadow && compares:
		return refuse("on a Vulkan device, a sampler that compares is only for shadow lookups")
	case sampler.Unnormalized && (d.view > vk.ImageViewType2D || d.sampler == nil && d.shape.Levels > 1):
		return refuse("on a Vulkan device, unnormalized coordinates are for a 1D or 2D image that is no array, and with a separate sampler for one without levels")
	}
	return g.checkSampling(d.texture, sampler, l.filters)
}

// checkSampling refuses a sampler that does not go with the format of a texture.
func (g *gpu) checkSampling(t *texture, sampler *texel.Sampler, filters bool) error {
	switch compares := sampler.Compare != texel.NoCompare; {
	case compares && !t.Format.Info().Depth:
		return refuse("a sampler that compares needs a depth format on a Vulkan device, and the image is %s", t.Format)
	case !compares && filters && max(sampler.Mag, sampler.Min, sampler.Mip) == texel.Linear && !t.features.Has(vk.FormatFeatureSampledImageFilterLinear):
		return refuse("%s cannot filter the format %s", g.info.Name, t.Format)
	}
	return nil
}

// checkApart refuses a step that writes some bytes through a texture and also in another
// way. The texture is a copy, so saving it would undo the other writes.
func (s *submission) checkApart(all []descriptor) error {
	for i := range all {
		d := &all[i]
		if !d.isCopy || !d.texture.written {
			continue
		}
		at := s.writablePlace(d)
		for j := range all {
			if e := &all[j]; e.written && e.texture != d.texture && at.overlaps(s.writablePlace(e)) {
				return d.blame(refuse("it shares memory with %s, and both are written: on a Vulkan device they have to be the same image", e.binding))
			}
		}
	}
	return nil
}

// writablePlace leaves out the levels that a storage image does not reach.
func (s *submission) writablePlace(d *descriptor) place {
	at := s.placeOf(d)
	if d.texture != nil {
		at.size = d.shape.LevelOffset(1)
	}
	return at
}

func (p place) overlaps(q place) bool {
	return p.buffer == q.buffer && max(p.offset, q.offset) < min(p.offset+p.size, q.offset+q.size)
}
