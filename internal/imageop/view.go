// Package imageop reads SPIR-V's image types and instructions, which the IR only
// carries, and runs them through package texel. The interpreter and lowering both
// use it, so they refuse the same things and compute the same bits.
package imageop

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// The operands of OpTypeImage.
const (
	sampledTypeAt = iota
	dimAt
	_ // depth, which Vulkan ignores
	arrayedAt
	multisampledAt
	_ // whether it is sampled
	formatAt
)

// Inner strips the pointers and the arrays from a type.
func Inner(m *ir.Module, t ir.Type) ir.Type {
	if m.Kind(t) == ir.KindPointer {
		t = m.Elem(t)
	}
	return m.Innermost(t)
}

// IsHandle reports whether t is an image, a sampler, or the two combined.
func IsHandle(m *ir.Module, t ir.Type) bool {
	opcode := m.Type(t).Opcode
	return opcode == spv.OpTypeImage || opcode == spv.OpTypeSampler || opcode == spv.OpTypeSampledImage
}

// ViewOf describes an image type, which may be combined with a sampler, in arrays, and behind a pointer.
func ViewOf(m *ir.Module, t ir.Type) (texel.View, error) {
	info := m.Type(Inner(m, t))
	if info.Opcode == spv.OpTypeSampledImage && len(info.Operands) > 0 && info.Operands[0].Kind == ir.OperandType {
		info = m.Type(ir.Type(info.Operands[0].Word))
	}
	operands := info.Operands
	if info.Opcode != spv.OpTypeImage || len(operands) <= formatAt || operands[sampledTypeAt].Kind != ir.OperandType {
		return texel.View{}, errors.New("an image is needed")
	}
	view := texel.View{
		Arrayed: operands[arrayedAt].Word != 0, Multisampled: operands[multisampledAt].Word != 0,
		Format: texel.FromSPIRV(operands[formatAt].Word),
	}
	switch dim := spv.Dim(operands[dimAt].Word); dim {
	case spv.Dim1D, spv.Dim2D, spv.Dim3D, spv.DimCube:
		view.Dim = texel.Dim(dim)
	case spv.DimBuffer:
		view.Dim = texel.DimBuffer
	default:
		return view, fmt.Errorf("an image whose Dim is %v is not supported", dim)
	}
	scalar := ir.Type(operands[sampledTypeAt].Word)
	view.Signed = scalar.IsSigned()
	var known bool
	switch view.Scalar, known = scalarOf(scalar); {
	case !known:
		return view, fmt.Errorf("an image of %s is not supported", m.TypeName(scalar))
	case view.Arrayed && (view.Dim == texel.Dim3D || view.Dim == texel.DimBuffer):
		return view, fmt.Errorf("a %v with layers is not supported", view.Dim)
	case view.Multisampled && view.Dim != texel.Dim2D:
		return view, fmt.Errorf("a %v with several samples is not supported", view.Dim)
	case view.Format != 0 && view.Format.Info().Scalar() != view.Scalar:
		return view, fmt.Errorf("an image of %v has the format %v", view.Scalar, view.Format)
	}
	return view, nil
}

func scalarOf(t ir.Type) (s texel.Scalar, known bool) {
	switch {
	case t.IsInt() && t.Bits() == 64:
		return texel.LongIntegers, true
	case t.IsInt():
		return texel.Integers, true
	}
	return texel.Floats, t == ir.F32 || t == ir.F16
}
