package weft

// Go kernels as SPIR-V for Vulkan.

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/vulkanize"
)

// ShaderOptions say which kernel [Module.SPIRV] compiles, and how.
type ShaderOptions struct {
	Entry string // needed only where there are several kernels
	Math  Math
}

// Shader is a Go kernel as SPIR-V for Vulkan 1.1, with what a host has to know to
// run it. Its entry point is named main. It needs an optional feature only if it has
// 64-bit numbers, subgroup operations or images, and declares a capability for each.
//
// Every binding is in set 0. All but images are storage buffers, with a whole number of
// 32-bit words, at least one. Buffers hold their elements as 64-bit Go does. Offsets count bytes.
type Shader struct {
	Binary []byte `json:"-"`

	Kernel        string `json:"kernel"`
	WorkgroupSize [3]int `json:"workgroup_size"`
	// WholeGroups says that all invocations of each workgroup run, since they
	// cooperate. Otherwise those outside the size of the launch do nothing.
	WholeGroups bool          `json:"whole_groups"`
	SharedBytes int           `json:"shared_bytes"`
	Params      []ShaderParam `json:"params"` // in order, without the lane.Thread

	// The arguments are the uniforms, laid out as a Go struct of them, then the size
	// of the launch and the lengths. Up to 128 bytes they are push constants, and
	// ArgumentBinding is -1.
	ArgumentBytes   int `json:"argument_bytes"`
	ArgumentBinding int `json:"argument_binding"`
	SizeOffset      int `json:"size_offset"` // of three uint32: the invocations along x, y and z

	// The status is the last binding, which the host zeroes before a run. Afterwards
	// its first uint32 counts records of faults, of which the first 64 start at
	// FaultsOffset. Each is 8 uint32: the invocation's x, y and z, the kind of fault,
	// an index into Files, the line, and two numbers such as an index and a length.
	// docs/go-kernels.md lists the kinds.
	StatusBinding int      `json:"status_binding"`
	StatusBytes   int      `json:"status_bytes"`
	FaultsOffset  int      `json:"faults_offset"`
	Files         []string `json:"files"`
}

// ShaderParam says where a parameter of a Go kernel goes. A place that it does not have is -1.
type ShaderParam struct {
	Name string `json:"name"`
	Type string `json:"type"` // as Go spells it
	// Binding is that of a slice, an image, an append buffer or a reduction. A reduction is one
	// word, which takes in the value that it held before.
	Binding int `json:"binding"`
	// Kind is set for the binding of an image or a texture, and Format if that takes only one.
	Kind   BindingKind `json:"kind,omitempty"`
	Format string      `json:"format,omitempty"`
	// Offset is the place in the arguments of a uniform, or of the uint32 that is
	// the length of a slice or the capacity of an append buffer, in elements.
	Offset int `json:"offset"`
	// CountOffset is the place in the status of the uint32 that counts appended records, even those that did not fit.
	CountOffset int `json:"count_offset"`
}

// SPIRV compiles a kernel that was written in Go, or assembled by package build, for
// a GPU. Integers keep Go's meaning there, and floats have Vulkan's precision.
// Appended records come in any order, and a sum of floats depends on that order.
func (m *Module) SPIRV(options ShaderOptions) (shader *Shader, err error) {
	if m == nil || m.code == nil {
		return nil, errors.New("the module was not loaded")
	}
	defer catch(m.path, &err)
	if options.Math > Fast {
		return nil, fmt.Errorf("the math mode is %d, which is neither Exact nor Fast", options.Math)
	}
	source := gokernel.Unwrap(m)
	if source == nil {
		return nil, errors.New("the module came from SPIR-V, and has no Go kernel: Optimize rewrites such a one")
	}
	index, err := m.computeEntry(options.Entry)
	if err != nil {
		return nil, err
	}
	binary, layout, err := vulkanize.Kernel(source, index, vulkanize.Options{FastMath: options.Math == Fast})
	if err != nil {
		return nil, err
	}
	return newShader(binary, source.Kernels[index], layout), nil
}

func newShader(binary []byte, k *gokernel.Kernel, l *vulkanize.Layout) *Shader {
	s := &Shader{
		Binary: binary, Kernel: k.Name, WorkgroupSize: [3]int{int(k.Size[0]), int(k.Size[1]), int(k.Size[2])},
		WholeGroups: l.WholeGroups, SharedBytes: l.SharedBytes, Params: make([]ShaderParam, len(k.Params)),
		ArgumentBytes: l.ArgumentBytes, ArgumentBinding: l.ArgumentBinding, SizeOffset: l.SizeOffset,
		StatusBinding: l.StatusBinding, StatusBytes: l.StatusBytes, FaultsOffset: l.FaultsOffset, Files: append([]string{}, l.Files...),
	}
	for i, place := range l.Params {
		p := k.Params[i]
		s.Params[i] = ShaderParam{Name: p.Name, Type: p.String(), Binding: place.Binding, Offset: place.Offset, CountOffset: place.Count}
		if p.Role.IsImage() {
			b := imageBinding(p, place.Binding)
			if s.Params[i].Kind = b.Kind; b.Image.Format != 0 {
				s.Params[i].Format = b.Image.Format.String()
			}
		}
	}
	return s
}
