// Package gofront compiles kernels that are written in Go.
//
// # Loading
//
// Only the declarations that a kernel can reach are type-checked, so the rest of
// its package may be any Go and import anything. Package lane is read from its own
// source, and the few standard packages that a kernel may use from the folder std.
// No Go toolchain is needed.
//
// # Lowering
//
// Go kernels have no recursion, so every call is expanded where it stands. That
// gives each variable one place, and instantiates generic code on the way. A value
// is a list of IR values: structs are taken apart, and arrays stay whole. Pointers
// and slices are integers, as pointer.go explains, so the IR that comes out has only
// plain chains of accesses from variables.
//
// An int or a uint is computed in 32 bits, and each operation whose result could
// differ from that of 64-bit Go is followed by a check.
package gofront

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

// File is a Go source file.
type File struct {
	Name string // for errors and faults
	Text []byte
}

// Package is the source of a package, without its tests.
type Package struct {
	Path  string // by which it is imported
	Files []File
}

// Source is a package that has kernels, and the way to the packages that it imports.
type Source struct {
	Package
	// Import finds a package other than lane and the standard ones. It may be nil.
	Import func(path string) (*Package, error)
	// Only limits the kernels to those in the file of this name, if it is not empty.
	Only string
}

// Program is the kernels of a package.
type Program struct {
	Module *gokernel.Module
	// Funcs has the Go declaration of each kernel of Module, with the lane.Thread first.
	// Their packages hold only the declarations that the kernels reach.
	Funcs []*types.Func
	Fset  *token.FileSet
}

// ErrNoKernel is wrapped by the error for a package that has no kernel.
var ErrNoKernel = errors.New("no function is marked " + directive)

// Compile makes an entry point of each function that is marked //weft:kernel, in the
// order of the source. If the source is at fault, the error is [Errors].
func Compile(source *Source) (program *Program, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			program, err = nil, fmt.Errorf("%s: this is a bug in weft, please report it: %v", source.name(), cause)
		}
	}()
	return compile(source)
}

func compile(source *Source) (*Program, error) {
	l := newLoader(source)
	kernels := l.loadKernels()
	if len(l.errors) > 0 && len(kernels) == 0 {
		return nil, l.errors.sorted()
	}
	if len(kernels) == 0 {
		return nil, fmt.Errorf("%s: %w", source.name(), ErrNoKernel)
	}
	module := gokernel.NewBuilder()
	program, shapes := &Program{Module: &module.Module, Fset: l.fset}, newShapes(module)
	for _, k := range kernels {
		if l.isSound(k.decl) {
			program.Funcs = append(program.Funcs, compileKernel(l, shapes, k))
		}
	}
	if len(l.errors) > 0 {
		return nil, l.errors.sorted()
	}
	if err := ir.Verify(module.Code); err != nil {
		return nil, fmt.Errorf("this is a bug in weft: %w", err)
	}
	return program, nil
}

func (s *Source) name() string {
	switch {
	case s.Only != "":
		return s.Only
	case len(s.Files) == 1:
		return s.Files[0].Name
	}
	return "package " + s.Path
}
