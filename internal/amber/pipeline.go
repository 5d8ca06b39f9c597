package amber

// A compute pipeline: AmberScript's way to declare one, and running it.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/ir"
)

type pipeline struct {
	shader       *shader
	entry        string
	spec         []constant
	subgroupSize int // that it needs, or 0
	descriptors  []descriptor
	push         *buffer
	kernels      map[string]*weft.Kernel // by entry point
}

// constant is the value of a specialization constant. Amber hands over its bits, whatever type the shader gives it.
type constant struct {
	id   int
	bits uint64
}

// descriptor is one element of a binding.
type descriptor struct {
	set, binding, element int
	buffer                *buffer // nil for a lone sampler
	asImage               bool
	start, size           int // of a buffer; a size of -1 reaches its end
	baseLevel             int
	sampler               *weft.Sampler
}

func (p *parser) newPipeline() *pipeline {
	made := &pipeline{entry: "main"}
	p.pipelines = append(p.pipelines, made)
	return made
}

func (a *amberParser) parsePipeline(derived bool) {
	if !derived && a.choose("the kind of pipeline", "compute", "graphics", "ray_tracing") != 0 {
		a.check(skip("it has a pipeline that is not for compute"))
	}
	p := a.newPipeline()
	declare(&a.scanner, a.named, "pipeline", p)
	if derived {
		a.expect("FROM")
		*p = *lookUp(&a.scanner, a.named, "pipeline")
		p.descriptors = slices.Clone(p.descriptors)
	}
	for a.inBlock("PIPELINE") {
		switch keyword := a.word(""); keyword {
		case "ATTACH":
			a.parseAttach(p)
		case "BIND":
			a.parseBind(p)
		case "SUBGROUP":
			a.parseSubgroup(p)
		case "SHADER_OPTIMIZATION", "COMPILE_OPTIONS":
			// The passes of spirv-opt are left out, since all but this one keep a shader's meaning.
			if clamp := "--graphics-robust-access"; slices.Contains(a.wordsToEnd(keyword), clamp) {
				a.check(skip("it needs spirv-opt to rewrite its shader with %s", clamp))
			}
		default:
			a.fail("%q does not belong in a compute pipeline", keyword)
		}
	}
	if p.shader == nil {
		a.fail("the pipeline has no shader")
	}
}

func (a *amberParser) parseAttach(p *pipeline) {
	s := lookUp(&a.scanner, a.shaders, "shader")
	if s != p.shader {
		p.shader, p.entry, p.spec = s, "main", nil
	}
	if a.accept("TYPE") {
		a.expect("compute")
	}
	if a.accept("ENTRY_POINT") {
		p.entry = a.word("the entry point")
	}
	for a.accept("SPECIALIZE") {
		id := a.count("the constant's id")
		a.expect("AS")
		t := [...]ir.Type{ir.I32, ir.U32, ir.F32}[a.choose("the constant's type", "int32", "uint32", "float")]
		bits, err := parseNumber(t, a.word("the constant's value"))
		a.check(err)
		p.spec = slices.DeleteFunc(slices.Clone(p.spec), func(c constant) bool { return c.id == id })
		p.spec = append(p.spec, constant{id, bits})
	}
}

func (a *amberParser) parseSubgroup(p *pipeline) {
	lookUp(&a.scanner, a.shaders, "shader")
	for a.inBlock("SUBGROUP") {
		switch {
		case a.choose("the setting", "REQUIRED_SIZE", "FULLY_POPULATED", "VARYING_SIZE") != 0:
			a.choose("its value", "on", "off")
		case !a.accept("MIN") && !a.accept("MAX"):
			p.subgroupSize = a.count("the size")
		}
	}
}

func (a *amberParser) parseBind(p *pipeline) {
	isSampler := a.choose("what is bound", "BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY") >= 2
	var list []descriptor
	for a.more() && a.peek() != "AS" && a.peek() != "DESCRIPTOR_SET" {
		d := descriptor{element: len(list), size: -1}
		if isSampler {
			d.sampler = lookUp(&a.scanner, a.samplers, "sampler")
		} else {
			d.buffer = lookUp(&a.scanner, a.buffers, "buffer")
		}
		list = append(list, d)
	}
	if len(list) == 0 {
		a.fail("the name of what is bound is missing")
		return
	}
	var shared descriptor
	if !isSampler {
		if a.expect("AS"); a.accept("push_constant") {
			p.push = list[0].buffer
			return
		}
		shared.asImage = a.choose("the kind of binding", "uniform", "storage", "uniform_dynamic", "storage_dynamic",
			"uniform_texel_buffer", "storage_texel_buffer", "storage_image", "sampled_image", "combined_image_sampler") >= 4
		if a.accept("SAMPLER") {
			shared.sampler = lookUp(&a.scanner, a.samplers, "sampler")
		}
	}
	a.expect("DESCRIPTOR_SET")
	set := a.count("the set")
	a.expect("BINDING")
	binding := a.count("the binding")
	for i := range list {
		d := &list[i]
		if d.set, d.binding, d.asImage = set, binding, shared.asImage; !isSampler {
			d.sampler = shared.sampler
		}
	}
	a.parseRanges(list)
	p.descriptors = slices.DeleteFunc(p.descriptors, func(d descriptor) bool { return d.set == set && d.binding == binding })
	p.descriptors = append(p.descriptors, list...)
}

// parseRanges reads which part of each buffer or image is bound.
func (a *amberParser) parseRanges(list []descriptor) {
	const level, size = 0, 1
	for a.more() {
		option := a.choose("the option", "BASE_MIP_LEVEL", "DESCRIPTOR_RANGE", "DESCRIPTOR_OFFSET", "OFFSET")
		for i := range list {
			switch d := &list[i]; {
			case option == level && i > 0:
				d.baseLevel = list[0].baseLevel
			case option == level:
				d.baseLevel = a.count("the level")
			case option != size:
				d.start = min(d.start+min(a.count("an offset"), maxBytes), maxBytes)
			case !a.accept("-1"):
				d.size = a.count("a range")
			}
		}
	}
}

// addRun reads the numbers of workgroups.
func (p *parser) addRun(on *pipeline) {
	launch := weft.Launch{Groups: []int{p.count("x"), p.count("y"), p.count("z")}}
	entry := on.entry // a VkScript may change it for later runs
	p.add(func(r *runner) error {
		kernel, err := on.kernel(r, entry)
		if err != nil {
			return fmt.Errorf("shader %s: %w", on.shader.name, err)
		}
		if on.subgroupSize != 0 && on.subgroupSize != kernel.SubgroupSize() {
			return skip("it needs subgroups of %d, and the device has %d", on.subgroupSize, kernel.SubgroupSize())
		}
		args, err := on.arguments(kernel.EntryPoint())
		if err != nil {
			return err
		}
		return kernel.Run(r.ctx, launch, args...)
	})
}

func (p *pipeline) kernel(r *runner, entry string) (*weft.Kernel, error) {
	if k := p.kernels[entry]; k != nil {
		return k, nil
	}
	module, err := p.shader.load(r, entry)
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Entry, options.Spec = entry, p.specValues(module)
	k, err := module.Compile(options)
	if err != nil {
		return nil, err
	}
	if p.kernels == nil {
		p.kernels = map[string]*weft.Kernel{}
	}
	p.kernels[entry] = k
	if r.script.OnKernel != nil {
		r.script.OnKernel(k)
	}
	return k, nil
}

func (p *pipeline) specValues(module *weft.Module) (values []weft.SpecValue) {
	declared := module.SpecConstants()
	for _, c := range p.spec {
		i := slices.IndexFunc(declared, func(d weft.SpecConstant) bool { return d.ID == c.id })
		if i < 0 { // Vulkan ignores it too
			continue
		}
		switch declared[i].Type.Kind {
		case weft.KindBool:
			values = append(values, weft.Spec(c.id, c.bits != 0))
		case weft.KindFloat:
			values = append(values, weft.Spec(c.id, ir.F32.Float(c.bits)))
		case weft.KindInt:
			values = append(values, weft.Spec(c.id, int32(c.bits)))
		default:
			values = append(values, weft.Spec(c.id, c.bits))
		}
	}
	return values
}

func (p *pipeline) close() {
	for _, k := range p.kernels {
		k.Close()
	}
}

// arguments leaves out what the entry point does not use, which Vulkan allows a pipeline to have.
func (p *pipeline) arguments(entry weft.EntryPoint) (args []weft.Arg, err error) {
	for _, d := range p.descriptors {
		if !slices.ContainsFunc(entry.Bindings, d.serves) {
			continue
		}
		place := func(arg weft.Arg) { args = append(args, arg.InSet(d.set).Element(d.element)) }
		if d.sampler != nil {
			place(weft.BindSampler(d.binding, *d.sampler))
		}
		switch {
		case d.buffer == nil:
		case d.asImage:
			image, err := d.buffer.image(d.baseLevel)
			if err != nil {
				return nil, err
			}
			place(weft.BindImage(d.binding, image))
		case d.start > len(d.buffer.data) || d.size > len(d.buffer.data)-d.start:
			return nil, fmt.Errorf("the range that is bound does not lie inside %s", d.buffer.name)
		case d.size < 0:
			place(weft.Bind(d.binding, d.buffer.data[d.start:]))
		default:
			place(weft.Bind(d.binding, d.buffer.data[d.start:][:d.size]))
		}
	}
	if entry.Push != nil && p.push != nil {
		if entry.Push.Size > maxBytes {
			return nil, errors.New("the push constants are too large")
		}
		data := make([]byte, entry.Push.Size) // a script may set only those that the shader reads
		copy(data, p.push.data)
		args = append(args, weft.Push(&data))
	}
	return args, nil
}

func (d descriptor) serves(b weft.Binding) bool {
	return b.Set == d.set && b.Binding == d.binding && (b.Count == 0 || d.element < b.Count)
}
