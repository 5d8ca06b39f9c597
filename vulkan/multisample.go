package vulkan

// Vulkan cannot copy between a buffer and a multisample image, so a shader does. It sees
// both as unsigned integers of the texel's size, which keeps every bit.

import (
	"cmp"
	"encoding/binary"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/vulkan/internal/vk"
)

// copier identifies such a shader.
type copier struct {
	format  texel.Format
	samples uint32
	way     direction
}

// rawFormats are by the size of a texel.
var rawFormats = [...]texel.Format{1: texel.R8UI, 2: texel.R16UI, 4: texel.R32UI, 8: texel.RG32UI, 16: texel.RGBA32UI}

func (g *gpu) checkMultisample(t *texture, limits vk.ImageFormatProperties) error {
	const what = "a multisample image"
	err := cmp.Or(g.require("shaderStorageImageMultisample", what), g.require("imageViewFormatReinterpretation", what))
	if t.Layers > 1 {
		err = cmp.Or(err, g.require("multisampleArrayImage", what))
	}
	raw := rawFormats[t.Format.Bytes()]
	switch {
	case err != nil:
		return err
	case !limits.SampleCounts.Has(vk.Flags(t.Samples)):
		return refuse("%s has no images of the format %s with %d samples", g.info.Name, t.Format, t.Samples)
	case raw == 0 || t.Format.Info().Depth || !(t.features & g.Format(uint32(raw)).OptimalTilingFeatures).Has(vk.FormatFeatureStorageImage):
		return refuse("a multisample image is filled as a storage image, and %s has none of the format %s", g.info.Name, t.Format)
	}
	return nil
}

func (s *submission) copySamples(t *texture, at place, way direction) error {
	raw := rawFormats[t.Format.Bytes()]
	p, err := s.gpu.pipelineOf(copier{raw, t.Samples, way})
	if err != nil {
		return err
	}
	all := []descriptor{{binding: &p.bindings[0], image: vk.DescriptorImageInfo{ImageLayout: vk.ImageLayoutGeneral}}, {binding: &p.bindings[1]}}
	view := vk.ImageViewCreateInfo{Image: t.image, ViewType: vk.ImageViewType2DArray, Format: uint32(raw), SubresourceRange: t.whole()}
	if all[0].image.ImageView, err = s.brief.CreateImageView(view); err != nil {
		return err
	}
	if all[1].texels, err = s.texelView(at, raw, true); err != nil {
		return err
	}
	if err := s.bind(p, all, nil); err != nil {
		return err
	}
	s.recorder.Dispatch([3]uint32{t.Width, t.Height, t.Layers})
	return nil
}

// pipelineOf compiles a copier when it is first needed. It lasts as long as the device.
func (g *gpu) pipelineOf(c copier) (_ *pipeline, err error) {
	g.mu.Lock()
	p := g.copiers[c]
	g.mu.Unlock()
	if p == nil {
		if p, err = g.newProgram(c.code()); err != nil {
			return nil, err
		}
		g.mu.Lock()
		g.copiers[c] = p
		g.mu.Unlock()
	}
	return p.pipelineFor(&launch.Dispatch{}, false)
}

// code has a workgroup for each texel, and an invocation for each of its samples.
// Binding 0 is the image, and binding 1 the buffer.
func (c copier) code() []byte {
	const ( // the ids
		_ = iota
		main
		void
		function
		scalar
		vec3
		vec4
		imageType
		bufferType
		inputPointer
		imagePointer
		bufferPointer
		groupID
		groupCount
		localID
		imageVariable
		bufferVariable
		samples
		firstResult
	)
	words, next := []uint32{spv.Magic, 0x10300, 0, 0, 0}, uint32(firstResult)
	emit := func(op spv.Op, operands ...uint32) {
		words = append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	}
	compute := func(op spv.Op, t uint32, operands ...uint32) uint32 {
		next++
		emit(op, append([]uint32{t, next - 1}, operands...)...)
		return next - 1
	}
	for _, capability := range [...]spv.Capability{spv.CapabilityShader, spv.CapabilityImageBuffer,
		spv.CapabilityStorageImageMultisample, spv.CapabilityImageMSArray, spv.CapabilityStorageImageExtendedFormats} {
		emit(spv.OpCapability, uint32(capability))
	}
	emit(spv.OpMemoryModel, uint32(spv.AddressingModelLogical), uint32(spv.MemoryModelGLSL450))
	emit(spv.OpEntryPoint, uint32(spv.ExecutionModelGLCompute), main, binary.LittleEndian.Uint32([]byte("main")), 0, groupID, groupCount, localID)
	emit(spv.OpExecutionMode, main, uint32(spv.ExecutionModeLocalSize), c.samples, 1, 1)
	emit(spv.OpDecorate, groupID, uint32(spv.DecorationBuiltIn), uint32(spv.BuiltInWorkgroupId))
	emit(spv.OpDecorate, groupCount, uint32(spv.DecorationBuiltIn), uint32(spv.BuiltInNumWorkgroups))
	emit(spv.OpDecorate, localID, uint32(spv.DecorationBuiltIn), uint32(spv.BuiltInLocalInvocationId))
	for number, variable := range [...]uint32{imageVariable, bufferVariable} {
		emit(spv.OpDecorate, variable, uint32(spv.DecorationDescriptorSet), 0)
		emit(spv.OpDecorate, variable, uint32(spv.DecorationBinding), uint32(number))
	}

	const input, opaque, forStorage = uint32(spv.StorageClassInput), uint32(spv.StorageClassUniformConstant), 2
	format := uint32(c.format.Info().SPIRV)
	emit(spv.OpTypeVoid, void)
	emit(spv.OpTypeFunction, function, void)
	emit(spv.OpTypeInt, scalar, 32, 0)
	emit(spv.OpTypeVector, vec3, scalar, 3)
	emit(spv.OpTypeVector, vec4, scalar, 4)
	emit(spv.OpTypeImage, imageType, scalar, uint32(spv.Dim2D), 0, 1, 1, forStorage, format)
	emit(spv.OpTypeImage, bufferType, scalar, uint32(spv.DimBuffer), 0, 0, 0, forStorage, format)
	emit(spv.OpTypePointer, inputPointer, input, vec3)
	emit(spv.OpTypePointer, imagePointer, opaque, imageType)
	emit(spv.OpTypePointer, bufferPointer, opaque, bufferType)
	for _, variable := range [...]uint32{groupID, groupCount, localID} {
		emit(spv.OpVariable, inputPointer, variable, input)
	}
	emit(spv.OpVariable, imagePointer, imageVariable, opaque)
	emit(spv.OpVariable, bufferPointer, bufferVariable, opaque)
	emit(spv.OpConstant, scalar, samples, c.samples)

	emit(spv.OpFunction, void, main, 0, function)
	emit(spv.OpLabel, next)
	next++
	at, size := compute(spv.OpLoad, vec3, groupID), compute(spv.OpLoad, vec3, groupCount)
	part := func(vector, i uint32) uint32 { return compute(spv.OpCompositeExtract, scalar, vector, i) }
	nest := func(outer, count, inner uint32) uint32 {
		return compute(spv.OpIAdd, scalar, compute(spv.OpIMul, scalar, outer, count), inner)
	}
	sample := part(compute(spv.OpLoad, vec3, localID), 0)
	index := nest(nest(nest(part(at, 2), part(size, 1), part(at, 1)), part(size, 0), part(at, 0)), samples, sample)
	image, buffer := compute(spv.OpLoad, imageType, imageVariable), compute(spv.OpLoad, bufferType, bufferVariable)
	if c.way == toImage {
		emit(spv.OpImageWrite, image, at, compute(spv.OpImageRead, vec4, buffer, index), uint32(spv.ImageOperandsSample), sample)
	} else {
		emit(spv.OpImageWrite, buffer, index, compute(spv.OpImageRead, vec4, image, at, uint32(spv.ImageOperandsSample), sample))
	}
	emit(spv.OpReturn)
	emit(spv.OpFunctionEnd)

	const boundWord = 3
	words[boundWord] = next
	code := make([]byte, 4*len(words))
	for i, word := range words {
		putWord(code, 4*i, word)
	}
	return code
}
