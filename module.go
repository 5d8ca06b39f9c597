package weft

// Loading a module, and choosing one of its entry points.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/shaderfile"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spv"
)

// Module is a set of shaders that has been read and checked. It never changes.
type Module struct {
	path string // for errors; empty if it came from no file
	code *ir.Module
	// kernels describes each entry point of a module that was written in Go, and is nil for SPIR-V.
	kernels []*gokernel.Kernel
}

func init() {
	gokernel.Wrap = func(m *gokernel.Module) any { return &Module{code: m.Code, kernels: m.Kernels} }
	gokernel.Unwrap = func(wrapped any) *gokernel.Module {
		if m := wrapped.(*Module); m.kernels != nil {
			return &gokernel.Module{Code: m.code, Kernels: m.kernels}
		}
		return nil
	}
}

// Load reads a SPIR-V module of any stage. It does not keep the bytes.
func Load(binary []byte) (m *Module, err error) {
	defer catch("", &err)
	code, err := spirv.Read(binary)
	if err != nil {
		return nil, err
	}
	return &Module{code: code}, nil
}

// LoadFile is like [Load] for a file. GLSL source, which is told by an extension
// such as .comp, is compiled by glslang, which has to be on PATH. Errors from
// the module and from its kernels name the file.
func LoadFile(path string) (*Module, error) {
	binary, err := shaderfile.Read(context.Background(), path)
	if err != nil {
		return nil, err
	}
	m, err := Load(binary)
	if err != nil {
		return nil, shaderfile.Blame(path, err)
	}
	m.path = path
	return m, nil
}

// computeEntry returns the index of the compute entry point of that name, or of the only one.
func (m *Module) computeEntry(name string) (int, error) {
	found, matches := 0, 0
	for i, e := range m.code.EntryPoints {
		if e.Model == spv.ExecutionModelGLCompute && (name == "" || e.Name == name) {
			found = i
			matches++
		}
	}
	switch {
	case matches == 1:
		return found, nil
	case len(m.code.EntryPoints) == 0:
		return 0, errors.New("the module has no entry point")
	case matches > 1:
		return 0, fmt.Errorf("name the entry point to compile: the module has %s", m.entryList())
	case name == "":
		return 0, fmt.Errorf("no compute entry point: the module has %s", m.entryList())
	}
	return 0, fmt.Errorf("no compute entry point is named %q: the module has %s", name, m.entryList())
}

func (m *Module) entryList() string {
	var names []string
	for _, e := range m.code.EntryPoints {
		names = append(names, fmt.Sprintf("%q (%s)", e.Name, stageOf(e.Model)))
	}
	return listOf(names)
}

// listOf joins names for a message, and cuts a long list short.
func listOf(names []string) string {
	const most = 12
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
