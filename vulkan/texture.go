package vulkan

// Images and samplers as Vulkan's objects.
//
// Only a kernel says whether texels are a 1D, 2D or 3D image or a texel buffer, and Vulkan
// wants to know when an image is made. So texels that lie in a buffer, as the host's do,
// are copied into a texture of the right type before each dispatch, and back after it.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/vulkan/internal/vk"
)

// texture is a VkImage, in the general layout.
type texture struct {
	texel.Shape
	image    vk.Image
	kind     vk.ImageType
	features vk.Flags // of its format
	written  bool     // by the step that it was made for
}

type direction bool

const (
	toImage   direction = true
	fromImage direction = false
)

// newTexture makes one for every use that the format allows.
func (g *gpu) newTexture(scope *vk.Scope, shape texel.Shape, kind vk.ImageType) (*texture, error) {
	t := &texture{Shape: shape, kind: kind, features: g.Format(uint32(shape.Format)).OptimalTilingFeatures}
	info := vk.ImageCreateInfo{ImageType: kind, Format: uint32(shape.Format), Extent: extentOf(shape), MipLevels: shape.Levels, ArrayLayers: shape.Layers,
		Samples: shape.Samples, Tiling: vk.ImageTilingOptimal, Usage: vk.ImageUsageTransferSrc | vk.ImageUsageTransferDst}
	if t.features.Has(vk.FormatFeatureSampledImage) {
		info.Usage |= vk.ImageUsageSampled
	}
	if t.features.Has(vk.FormatFeatureStorageImage) {
		info.Usage |= vk.ImageUsageStorage
	}
	if shape.Samples > 1 {
		info.Flags = vk.ImageCreateMutableFormat
	} else if kind == vk.ImageType2D && shape.Width == shape.Height && shape.Layers >= 6 {
		info.Flags = vk.ImageCreateCubeCompatible
	}
	if err := g.checkTexture(t, &info); err != nil {
		return nil, err
	}
	image, needs, err := scope.CreateImage(info)
	if err != nil {
		return nil, err
	}
	memory, err := g.allocate(scope, needs, 0, deviceMemory, 0)
	if err != nil {
		return nil, err
	}
	t.image = image
	return t, g.BindImageMemory(image, memory)
}

func (g *gpu) checkTexture(t *texture, info *vk.ImageCreateInfo) error {
	limits, err := g.ImageLimits(info)
	switch {
	case errors.Is(err, vk.ErrorFormatNotSupported) || !t.features.Has(vk.FormatFeatureTransferSrc|vk.FormatFeatureTransferDst):
		return refuse("%s has no %dD images of the format %s", g.info.Name, t.kind+1, t.Format)
	case err != nil:
		return err
	case t.Samples > 1:
		if err := g.checkMultisample(t, limits); err != nil {
			return err
		}
	}
	dimension := fmt.Sprintf("maxImageDimension%dD", t.kind+1)
	return cmp.Or(
		g.within(uint64(t.Width), "texels in a row", uint64(limits.MaxExtent.Width), dimension),
		g.within(uint64(t.Height), "rows of texels", uint64(limits.MaxExtent.Height), dimension),
		g.within(uint64(t.Depth), "slices of texels", uint64(limits.MaxExtent.Depth), dimension),
		g.within(uint64(t.Layers), "layers", uint64(limits.MaxArrayLayers), "maxImageArrayLayers"),
		g.within(uint64(t.Levels), "levels", uint64(limits.MaxMipLevels), "maxMipLevels"),
		g.within(t.Bytes(), "bytes in an image", limits.MaxResourceSize, "maxResourceSize"))
}

func extentOf(s texel.Shape) vk.Extent3D {
	return vk.Extent3D{Width: s.Width, Height: s.Height, Depth: s.Depth}
}

func (t *texture) whole() vk.ImageSubresourceRange {
	all := vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColor, LevelCount: t.Levels, LayerCount: t.Layers}
	if t.Format.Info().Depth {
		all.AspectMask = vk.ImageAspectDepth
	}
	return all
}

// copyTexture records a copy of the first so many levels.
func (s *submission) copyTexture(t *texture, levels uint32, at place, way direction) error {
	if t.Samples > 1 {
		return s.copySamples(t, at, way)
	}
	for level := range levels {
		region := vk.BufferImageCopy{BufferOffset: at.offset + t.LevelOffset(level), ImageExtent: extentOf(t.Level(level)),
			ImageSubresource: vk.ImageSubresourceLayers{AspectMask: t.whole().AspectMask, MipLevel: level, LayerCount: t.Layers}}
		switch {
		case region.BufferOffset%4 != 0 && t.Format.Info().Depth:
			return refuse("level %d of the depth image does not start at a multiple of 4 bytes, which Vulkan needs to copy it", level)
		case way == toImage:
			s.recorder.CopyBufferToImage(at.buffer, t.image, region)
		default:
			s.recorder.CopyImageToBuffer(t.image, at.buffer, region)
		}
	}
	return nil
}

// copyImages fills the textures that were made for a step, or saves those that it wrote.
func (s *submission) copyImages(all []descriptor, way direction) error {
	for i := range all {
		d := &all[i]
		if !d.isCopy || way == fromImage && !d.texture.written {
			continue
		}
		levels := d.texture.Levels
		if way == fromImage {
			levels = 1 // a kernel writes no other, unless through another image
			s.recorder.Barrier()
		}
		if err := s.copyTexture(d.texture, levels, s.placeOf(d), way); err != nil {
			return d.blame(err)
		}
		if way == toImage {
			s.recorder.Barrier()
		}
	}
	return nil
}

func imageTypeOf(view vk.ImageViewType) vk.ImageType {
	switch view {
	case vk.ImageViewType1D, vk.ImageViewType1DArray:
		return vk.ImageType1D
	case vk.ImageViewType3D:
		return vk.ImageType3D
	}
	return vk.ImageType2D
}

// findTexture gives a descriptor its texture. It shares that of an earlier one with the same texels.
func (s *submission) findTexture(d *descriptor, earlier []descriptor) (err error) {
	kind := imageTypeOf(d.view)
	if d.resident != nil && d.resident.texture != nil {
		if d.texture = d.resident.texture; d.texture.kind != kind {
			return refuse("a vulkan.Image that is %s can be bound only as a %dD image", d.shape, d.texture.kind+1)
		}
		return nil
	}
	for i := range earlier {
		if e := &earlier[i]; e.isCopy && e.shape == d.shape && e.texture.kind == kind && s.placeOf(e) == s.placeOf(d) {
			d.texture = e.texture
		}
	}
	if d.isCopy = d.texture == nil; d.isCopy {
		if d.texture, err = s.gpu.newTexture(&s.brief, d.shape, kind); err != nil {
			return err
		}
		s.recorder.PrepareImage(d.texture.image, d.texture.whole())
	}
	d.texture.written = d.texture.written || d.written
	return nil
}

func (s *submission) realizeImage(d *descriptor, earlier []descriptor) (err error) {
	if err := s.findTexture(d, earlier); err != nil {
		return err
	}
	t, needed, use := d.texture, vk.FormatFeatureSampledImage, "sample"
	info := vk.ImageViewCreateInfo{Image: t.image, ViewType: d.view, Format: uint32(t.Format), SubresourceRange: t.whole()}
	switch sampler := d.sampler; {
	case d.isStorage():
		needed, use, info.SubresourceRange.LevelCount = vk.FormatFeatureStorageImage, "have a storage image of", 1
	case sampler == nil:
	default:
		if err := s.gpu.checkSampling(t, sampler, true); err != nil {
			return err
		}
		if sampler.Unnormalized {
			info.SubresourceRange.LevelCount = 1
		}
	}
	if !t.features.Has(needed) {
		return refuse("%s cannot %s the format %s", s.gpu.info.Name, use, t.Format)
	}
	if d.view == vk.ImageViewTypeCube {
		info.SubresourceRange.LayerCount = 6
	} else if d.view < vk.ImageViewTypeCube {
		info.SubresourceRange.LayerCount = 1
	}
	d.image.ImageLayout = vk.ImageLayoutGeneral
	d.image.ImageView, err = s.brief.CreateImageView(info)
	return err
}

func (s *submission) texelView(at place, format texel.Format, storage bool) (vk.BufferView, error) {
	g, needed, kind := s.gpu, vk.FormatFeatureUniformTexelBuffer, "uniform"
	if storage {
		needed, kind = vk.FormatFeatureStorageTexelBuffer, "storage"
	}
	if !g.Format(uint32(format)).BufferFeatures.Has(needed) {
		return 0, refuse("%s has no %s texel buffers of the format %s", g.info.Name, kind, format)
	}
	if err := g.within(at.size/uint64(format.Bytes()), "texels in a buffer", uint64(g.Limits.MaxTexelBufferElements), "maxTexelBufferElements"); err != nil {
		return 0, err
	}
	return s.brief.CreateBufferView(vk.BufferViewCreateInfo{Buffer: at.buffer, Format: uint32(format), Offset: at.offset, Range: at.size})
}

// samplerState is all that a VkSampler depends on.
type samplerState struct {
	texel.Sampler
	integerBorder bool
}

func (s *submission) samplerFor(d *descriptor, all []descriptor) (sampler vk.Sampler, err error) {
	state := samplerState{Sampler: *d.sampler}
	if slices.Contains(state.Wrap[:], texel.ClampToBorder) {
		if state.integerBorder, err = hasIntegerBorder(d, all); err != nil {
			return 0, err
		}
	}
	if known, found := s.samplers[state]; found {
		return known, nil
	}
	g := s.gpu
	if err := cmp.Or(g.checkSampler(d.sampler), g.within(uint64(len(s.samplers)+1), "samplers", uint64(g.Limits.MaxSamplerAllocationCount), "maxSamplerAllocationCount")); err != nil {
		return 0, err
	}
	if sampler, err = s.brief.CreateSampler(state.info()); err == nil {
		s.samplers[state] = sampler
	}
	return sampler, err
}

// hasIntegerBorder goes by the image of a combined sampler, and by all the textures for a separate one.
func hasIntegerBorder(d *descriptor, all []descriptor) (bool, error) {
	if d.kind != vk.DescriptorTypeSampler {
		return d.shape.Format.Info().Kind.Integer(), nil
	}
	var integers, floats bool
	for i := range all {
		if e := &all[i]; e.kind == vk.DescriptorTypeSampledImage {
			integer := e.shape.Format.Info().Kind.Integer()
			integers, floats = integers || integer, floats || !integer
		}
	}
	if integers && floats && d.sampler.Border != texel.TransparentBlack {
		return false, refuse("a Vulkan sampler's opaque border is for integers or for floats, and the kernel has textures of both")
	}
	return !floats, nil
}

func (g *gpu) checkSampler(s *texel.Sampler) (err error) {
	if slices.Contains(s.Wrap[:], texel.MirrorClampToEdge) {
		err = g.require("VK_KHR_sampler_mirror_clamp_to_edge", "the address mode MirrorClampToEdge")
	}
	if s.Compare != texel.NoCompare {
		err = cmp.Or(err, g.require("mutableComparisonSamplers", "a sampler that compares"))
	}
	if s.LODBias != 0 {
		err = cmp.Or(err, g.require("samplerMipLodBias", "a sampler with a bias"))
	}
	if limit := g.Limits.MaxSamplerLodBias; max(s.LODBias, -s.LODBias) > limit {
		return refuse("a bias of %g is beyond the %g that %s allows (maxSamplerLodBias)", s.LODBias, limit, g.info.Name)
	}
	return err
}

func (s samplerState) info() vk.SamplerCreateInfo {
	info := vk.SamplerCreateInfo{
		MagFilter: uint32(s.Mag), MinFilter: uint32(s.Min), MipmapMode: uint32(s.Mip),
		AddressModeU: uint32(s.Wrap[0]), AddressModeV: uint32(s.Wrap[1]), AddressModeW: uint32(s.Wrap[2]),
		MipLodBias: s.LODBias, MinLod: s.MinLOD, MaxLod: s.MaxLOD,
		BorderColor: 2 * uint32(s.Border), // VkBorderColor has each as floats and then as integers
	}
	if s.integerBorder {
		info.BorderColor++
	}
	if s.Compare != texel.NoCompare {
		info.CompareEnable, info.CompareOp = 1, uint32(s.Compare)-1
	}
	if s.Unnormalized {
		info.UnnormalizedCoordinates, info.MipmapMode, info.MinLod, info.MaxLod = 1, uint32(texel.Nearest), 0, 0
	}
	return info
}
