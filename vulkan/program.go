package vulkan

// A kernel on a device, and its pipelines.

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/vulkanize"
	"github.com/weft/weft/vulkan/internal/vk"
)

type program struct {
	gpu    *gpu
	owner  *owner
	shader *shader
	inGo   *goKernel // nil for SPIR-V

	mu        sync.Mutex
	folded    *shader
	pipelines []*pipeline
}

// pipeline is a shader with the lengths of its arrays of descriptors settled.
type pipeline struct {
	*shader
	counts      []uint32 // for each binding
	descriptors uint32
	sets        []vk.DescriptorSetLayout
	layout      vk.PipelineLayout
	handle      vk.Pipeline
}

func (g *gpu) Compile(m *ir.Module, e *ir.EntryPoint, options device.Options) (device.Program, error) {
	if options.CheckBounds {
		return nil, refuse("a Vulkan device cannot check the bounds of a SPIR-V kernel: run it on the CPU for that")
	}
	m.EntryPoints = []*ir.EntryPoint{e}
	var code []byte
	var inGo *goKernel
	var err error
	if options.Go == nil {
		code, err = isolate(m, options.FastMath)
	} else {
		inGo = &goKernel{params: options.Go.Params}
		source := &gokernel.Module{Code: m, Kernels: []*gokernel.Kernel{options.Go}}
		code, inGo.layout, err = vulkanize.Kernel(source, 0, vulkanize.Options{FastMath: options.FastMath})
	}
	if err != nil {
		return nil, err
	}
	p, err := g.newProgram(code)
	if err != nil {
		return nil, err
	}
	p.inGo = inGo
	runtime.AddCleanup(p, g.retire, p.owner)
	return p, nil
}

func (g *gpu) newProgram(code []byte) (*program, error) {
	m, err := spirv.Read(code)
	if err != nil {
		return nil, err
	}
	p := &program{gpu: g}
	return p, g.own(func(o *owner) error {
		if err := g.checkNeeds(m, code); err != nil {
			return err
		}
		p.owner = o
		if p.shader, err = describeShader(m, code); err != nil {
			return err
		}
		_, err := p.pipelineFor(&launch.Dispatch{}, false)
		return err
	})
}

func (p *program) Close() { p.gpu.retire(p.owner) }

func (p *program) Run(ctx context.Context, d *launch.Dispatch) error {
	s, err := p.gpu.begin()
	if err != nil {
		return err
	}
	defer s.end()
	s.add(p, d, place{})
	if err := s.run(ctx, false); err != nil {
		return err
	}
	return s.steps[0].outcome()
}

// pipelineFor compiles what a dispatch needs, unless that is done. The caller holds a ticket.
func (p *program) pipelineFor(d *launch.Dispatch, fold bool) (found *pipeline, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.shader
	if fold {
		if p.folded == nil {
			if p.folded, err = s.folded(); err != nil {
				return nil, err
			}
		}
		s = p.folded
	}
	for _, known := range p.pipelines {
		if known.shader == s && known.fits(d) {
			return known, nil
		}
	}
	made := &pipeline{shader: s, counts: make([]uint32, len(s.bindings))}
	for i := range s.bindings {
		made.counts[i] = s.bindings[i].countIn(d)
		made.descriptors += made.counts[i]
	}
	if err := p.gpu.checkLimits(made); err != nil {
		return nil, err
	}
	if err := p.gpu.build(made, &p.owner.Scope); err != nil {
		return nil, err
	}
	p.pipelines = append(p.pipelines, made)
	return made, nil
}

func (p *pipeline) fits(d *launch.Dispatch) bool {
	for i := range p.bindings {
		if p.counts[i] != p.bindings[i].countIn(d) {
			return false
		}
	}
	return true
}

func (b *binding) countIn(d *launch.Dispatch) uint32 {
	count := b.count
	for b.open {
		if buffer, image, sampler := find(d, b.slot(count)); buffer == nil && image == nil && sampler == nil {
			break
		}
		count++
	}
	return count
}

func (b *binding) slot(element uint32) launch.Slot {
	return launch.Slot{Set: b.set, Binding: b.number, Element: element}
}

// find returns what a dispatch has in a slot.
func find(d *launch.Dispatch, slot launch.Slot) (*launch.Buffer, *launch.Image, *launch.Sampler) {
	return findIn(d.Buffers, slot, func(b launch.Buffer) launch.Slot { return b.Slot }),
		findIn(d.Images, slot, func(im launch.Image) launch.Slot { return im.Slot }),
		findIn(d.Samplers, slot, func(s launch.Sampler) launch.Slot { return s.Slot })
}

func findIn[T any](list []T, slot launch.Slot, slotOf func(T) launch.Slot) *T {
	i, found := slices.BinarySearchFunc(list, slot, func(item T, b launch.Slot) int {
		a := slotOf(item)
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding), cmp.Compare(a.Element, b.Element))
	})
	if !found {
		return nil
	}
	return &list[i]
}

func (g *gpu) checkLimits(p *pipeline) (err error) {
	l := &g.Limits
	check := func(amount uint64, what string, limit uint32, name string) {
		err = cmp.Or(err, g.within(amount, what, uint64(limit), name))
	}
	for axis, n := range p.workgroup {
		check(uint64(n), "invocations along "+"xyz"[axis:axis+1]+" of a workgroup", l.MaxComputeWorkGroupSize[axis], "maxComputeWorkGroupSize")
	}
	check(p.invocations(), "invocations in a workgroup", l.MaxComputeWorkGroupInvocations, "maxComputeWorkGroupInvocations")
	check(p.sharedBytes, "bytes of shared memory", l.MaxComputeSharedMemorySize, "maxComputeSharedMemorySize")
	check(p.pushBytes, "bytes of push constants", l.MaxPushConstantsSize, "maxPushConstantsSize")
	var of [vk.DescriptorTypeStorageBuffer + 1]uint64
	var resources uint64
	for i, b := range p.bindings {
		of[b.kind] += uint64(p.counts[i])
		resources += uint64(p.counts[i])
		check(uint64(b.set)+1, "descriptor sets", l.MaxBoundDescriptorSets, "maxBoundDescriptorSets")
		if b.kind == vk.DescriptorTypeUniformBuffer {
			check(b.fixedBytes, "bytes of a uniform block", l.MaxUniformBufferRange, "maxUniformBufferRange")
		}
	}
	combined := of[vk.DescriptorTypeCombinedImageSampler]
	check(of[vk.DescriptorTypeStorageBuffer], "storage buffers", l.MaxPerStageDescriptorStorageBuffers, "maxPerStageDescriptorStorageBuffers")
	check(of[vk.DescriptorTypeUniformBuffer], "uniform buffers", l.MaxPerStageDescriptorUniformBuffers, "maxPerStageDescriptorUniformBuffers")
	check(of[vk.DescriptorTypeSampler]+combined, "samplers", l.MaxPerStageDescriptorSamplers, "maxPerStageDescriptorSamplers")
	check(of[vk.DescriptorTypeSampledImage]+of[vk.DescriptorTypeUniformTexelBuffer]+combined, "sampled images",
		l.MaxPerStageDescriptorSampledImages, "maxPerStageDescriptorSampledImages")
	check(of[vk.DescriptorTypeStorageImage]+of[vk.DescriptorTypeStorageTexelBuffer], "storage images",
		l.MaxPerStageDescriptorStorageImages, "maxPerStageDescriptorStorageImages")
	check(resources-of[vk.DescriptorTypeSampler], "buffers and images", l.MaxPerStageResources, "maxPerStageResources")
	return err
}

func (s *shader) invocations() uint64 {
	return uint64(s.workgroup[0]) * uint64(s.workgroup[1]) * uint64(s.workgroup[2])
}

// requiredSize pins the subgroup size where a shader can tell it, since
// a driver may otherwise choose one that weft did not report.
func (g *gpu) requiredSize(s *shader) (uint32, error) {
	if !s.subgroups || !g.Enabled["subgroupSizeControl"] || !g.SizeControl.RequiredSubgroupSizeStages.Has(vk.ShaderStageCompute) {
		return 0, nil
	}
	size := uint64(g.subgroupSize)
	err := g.within(roundUp(s.invocations(), size)/size, "subgroups in a workgroup", uint64(g.SizeControl.MaxComputeWorkgroupSubgroups), "maxComputeWorkgroupSubgroups")
	if err != nil && !g.sizeRequired {
		return 0, nil
	}
	return uint32(size), err
}

func (g *gpu) build(p *pipeline, scope *vk.Scope) error {
	subgroupSize, err := g.requiredSize(p.shader)
	if err != nil {
		return err
	}
	for i := 0; i < len(p.bindings); {
		var set []vk.DescriptorSetLayoutBinding
		for ; i < len(p.bindings) && int(p.bindings[i].set) == len(p.sets); i++ {
			set = append(set, vk.DescriptorSetLayoutBinding{
				Binding: p.bindings[i].number, DescriptorType: p.bindings[i].kind, DescriptorCount: p.counts[i], StageFlags: vk.ShaderStageCompute})
		}
		layout, err := scope.CreateSetLayout(set)
		if err != nil {
			return err
		}
		p.sets = append(p.sets, layout)
	}
	if p.layout, err = scope.CreatePipelineLayout(p.sets, uint32(p.pushBytes)); err != nil {
		return err
	}
	p.handle, err = scope.CreatePipeline(p.code, p.layout, subgroupSize)
	return err
}
