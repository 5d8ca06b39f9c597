package weft

// What a module tells about its entry points.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spv"
)

// EntryPoint describes a shader.
type EntryPoint struct {
	Name          string
	Stage         Stage
	WorkgroupSize [3]int    // zero for a stage that has no workgroups
	Bindings      []Binding // those that its code mentions, by set and number
	Push          *Type     // its push constants, a struct; nil if it uses none
	// Params names what [Args] gives to a Go kernel, and is nil for SPIR-V. Each is
	// one of the Bindings or a field of Push, whether or not the code mentions it.
	Params []string
}

// Stage is a kind of shader: [Compute], or "vertex", "tessellation control",
// "tessellation evaluation", "geometry", "fragment", "task", "mesh",
// "ray generation", "intersection", "any hit", "closest hit", "miss" or "callable".
type Stage string

// Compute is the stage that can be compiled to a [Kernel].
const Compute Stage = "compute"

// Binding describes a variable that the host supplies. Several may have the
// same set and number, and are then views of the same memory.
type Binding struct {
	Set, Binding int
	Name         string // of the variable; empty for a GLSL block that has no instance name
	Block        string // of a buffer's block
	Kind         BindingKind
	Count        int // 1, or the length of an array of bindings; 0 if the host chooses it
	ReadOnly     bool
	// Type is the layout of a buffer, a struct, and nil for other kinds. Its Size is the
	// least that holds every field. A shorter buffer is safe, and reads as zero past its end.
	Type *Type
	// Image is the type of an image or a texel buffer, and nil for other kinds.
	Image *ImageType
}

// BindingKind is what Vulkan calls a descriptor type: one of the constants, or
// "input attachment", "acceleration structure" or "other". A Go kernel's slices
// are storage buffers, and it may also have "append buffer", "sum", "min" and "max".
type BindingKind string

// The kinds of binding that take a slice.
const (
	StorageBuffer BindingKind = "storage buffer"
	UniformBuffer BindingKind = "uniform buffer"
)

// The kinds of binding that take an [Image], a [Sampler], or both.
const (
	StorageImage         BindingKind = "storage image"
	SampledImage         BindingKind = "sampled image"
	StorageTexelBuffer   BindingKind = "storage texel buffer"
	UniformTexelBuffer   BindingKind = "uniform texel buffer"
	SeparateSampler      BindingKind = "sampler"
	CombinedImageSampler BindingKind = "combined image sampler"
)

// EntryPoints describes the module's shaders, whether or not they can be
// compiled, with every specialization constant at its default.
func (m *Module) EntryPoints() []EntryPoint {
	code := m.code
	if m.canSpecialize() {
		// Defaults that make no sense leave at zero the sizes that depend on them.
		if frozen := code.Clone(); opt.Specialize(frozen, nil, true) == nil {
			code = frozen
		}
	}
	r := newReflector(code)
	entries := make([]EntryPoint, len(code.EntryPoints))
	for i, e := range code.EntryPoints {
		if m.kernels != nil {
			entries[i], _ = describeGo(m.kernels[i])
		} else {
			entries[i], _, _ = r.entryPoint(e)
		}
	}
	return entries
}

func (m *Module) canSpecialize() bool {
	for c := range ir.Const(m.code.NumConsts()) {
		if kind := m.code.Const(c).Kind; kind == ir.ConstSpec || kind == ir.ConstSpecOp {
			return true
		}
	}
	return false
}

// Binding finds the binding that [Bind] would choose for a name.
func (e EntryPoint) Binding(name string) (b Binding, found bool) {
	match, rival := findBinding(e.Bindings, name)
	if match == nil || rival != nil {
		return Binding{}, false
	}
	return *match, true
}

// findBinding returns the binding that a name fits best, and another slot that it fits as well.
func findBinding(bindings []Binding, name string) (match, rival *Binding) {
	best := 0
	for i := range bindings {
		b := &bindings[i]
		switch fit := b.fit(name); {
		case fit > best:
			best, match, rival = fit, b, nil
		case fit == best && fit > 0 && (b.Set != match.Set || b.Binding != match.Binding):
			rival = b
		}
	}
	return match, rival
}

// fit ranks how well a name fits, from 0 for not at all.
func (b *Binding) fit(name string) int {
	switch name {
	case "":
		return 0
	case b.Name:
		return 3
	case b.Block:
		return 2
	case b.onlyField().Name:
		return 1
	}
	return 0
}

func (b *Binding) onlyField() Field {
	if b.Type == nil || len(b.Type.Fields) != 1 {
		return Field{}
	}
	return b.Type.Fields[0]
}

// label names a binding in a message, such as "1 (Out)" or "2.0".
func (b *Binding) label() string {
	if name := cmp.Or(b.Name, b.Block); name != "" {
		return fmt.Sprintf("%s (%s)", slotText(b.Set, b.Binding), printable(name))
	}
	return slotText(b.Set, b.Binding)
}

func slotText(set, binding int) string {
	if set == 0 {
		return fmt.Sprint(binding)
	}
	return fmt.Sprintf("%d.%d", set, binding)
}

// printable keeps a name from the module from breaking the line that it is shown in.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return quoted[1 : len(quoted)-1]
}

func (e EntryPoint) clone() EntryPoint {
	copies := map[*Type]*Type{}
	e.Push, e.Bindings = e.Push.clone(copies), slices.Clone(e.Bindings)
	e.Params = slices.Clone(e.Params)
	for i := range e.Bindings {
		e.Bindings[i].Type = e.Bindings[i].Type.clone(copies)
	}
	return e
}

func stageOf(model spv.ExecutionModel) Stage {
	switch model {
	case spv.ExecutionModelGLCompute:
		return Compute
	case spv.ExecutionModelVertex:
		return "vertex"
	case spv.ExecutionModelTessellationControl:
		return "tessellation control"
	case spv.ExecutionModelTessellationEvaluation:
		return "tessellation evaluation"
	case spv.ExecutionModelGeometry:
		return "geometry"
	case spv.ExecutionModelFragment:
		return "fragment"
	case spv.ExecutionModelTaskNV, spv.ExecutionModelTaskEXT:
		return "task"
	case spv.ExecutionModelMeshNV, spv.ExecutionModelMeshEXT:
		return "mesh"
	case spv.ExecutionModelRayGenerationKHR:
		return "ray generation"
	case spv.ExecutionModelIntersectionKHR:
		return "intersection"
	case spv.ExecutionModelAnyHitKHR:
		return "any hit"
	case spv.ExecutionModelClosestHitKHR:
		return "closest hit"
	case spv.ExecutionModelMissKHR:
		return "miss"
	case spv.ExecutionModelCallableKHR:
		return "callable"
	}
	return Stage(model.String())
}
