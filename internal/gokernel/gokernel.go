// Package gokernel describes the parameters of a kernel that was written in Go or
// assembled by calls, and declares them in a module.
//
// Such a module is ordinary IR, with an exact entry point. Slices, images, appends
// and reductions are the bindings of set 0, in parameter order. The uniforms are the
// members of one push constant block, laid out as a Go struct of them. All of that
// memory has the layout of 64-bit Go, in which a bool is a byte, and an int or a
// uint is two 32-bit words, the low one first.
package gokernel

import (
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/lanehook"
)

// Module is IR with what IR cannot say.
type Module struct {
	Code    *ir.Module
	Kernels []*Kernel // one for each entry point, in their order
}

// Package weft sets these, so that its Module needs no exported constructor.
// The any is a *weft.Module, which this package cannot name.
var (
	// Wrap takes over a verified module.
	Wrap func(*Module) any
	// Unwrap returns what was wrapped, which callers must not change, or nil for SPIR-V.
	Unwrap func(any) *Module
)

// Kernel describes an entry point.
type Kernel struct {
	Name   string
	Size   [3]uint32 // of a workgroup; each is at least 1
	Params []Param   // in order, without the lane.Thread
}

// Param is a parameter of a kernel.
type Param struct {
	Name string
	Role Role
	Type *Type // of an element, a record, a reduced value, a shared variable, a uniform or a texel
	// Copied marks a slice that Go's copy reads or writes. Which way round that has to
	// go depends on where two such slices start, which the kernel cannot see.
	Copied bool

	Shape lanehook.Shape // of an image
	Uses  lanehook.Use
}

// Role says what a parameter is.
type Role uint8

// The roles. The numbers are part of stored modules.
const (
	Uniform Role = 1
	Slice   Role = 2
	Append  Role = 3
	Sum     Role = 4
	Min     Role = 5
	Max     Role = 6
	Shared  Role = 7 // the caller does not pass it
	Image   Role = 8
	Texture Role = 9
)

// IsBinding reports whether a parameter of this role is a buffer or an image.
func (r Role) IsBinding() bool { return r >= Slice && r <= Max || r.IsImage() }

// IsReduction reports whether the role is [Sum], [Min] or [Max].
func (r Role) IsReduction() bool { return r >= Sum && r <= Max }

// Noun names the role in a message.
func (r Role) Noun() string {
	return [...]string{
		Uniform: "a uniform", Slice: "a slice", Append: "a *lane.Append",
		Sum: "a *lane.Sum", Min: "a *lane.Min", Max: "a *lane.Max", Shared: "a *lane.Shared",
		Image: "a *lane.Image", Texture: "a *lane.Texture",
	}[r]
}

// Reduction returns how the parameter combines values, or 0 if it is no reduction of a fitting type.
func (p Param) Reduction() collect.Reduction {
	if !p.Role.IsReduction() {
		return 0
	}
	var byRole [3]collect.Reduction
	switch p.Type.Kind {
	case Int32:
		byRole = [...]collect.Reduction{collect.IntSum, collect.SMin, collect.SMax}
	case Uint32:
		byRole = [...]collect.Reduction{collect.IntSum, collect.UMin, collect.UMax}
	case Float32:
		byRole = [...]collect.Reduction{collect.FloatSum, collect.FloatMin, collect.FloatMax}
	}
	return byRole[p.Role-Sum]
}

// String spells the parameter's type as Go does.
func (p Param) String() string {
	switch p.Role {
	case Uniform:
		return p.Type.String()
	case Slice:
		return "[]" + p.Type.String()
	case Image, Texture:
		return p.imageString()
	}
	name := [...]string{Append: "Append", Sum: "Sum", Min: "Min", Max: "Max", Shared: "Shared"}[p.Role]
	return "*lane." + name + "[" + p.Type.String() + "]"
}

// Uniforms returns the push constant block, a struct that may have no fields.
func (k *Kernel) Uniforms() *Type {
	var fields []Field
	for _, p := range k.Params {
		if p.Role == Uniform {
			fields = append(fields, Field{Name: p.Name, Type: p.Type})
		}
	}
	return StructOf("", fields...)
}
