package gokernel

// Image parameters. Each is a variable of an image type, with a sampler if it is a
// texture that can have one, and its instructions are SPIR-V's. They check nothing:
// the front end compares each integer with the size first.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// IsImage reports whether the role is [Image] or [Texture].
func (r Role) IsImage() bool { return r == Image || r == Texture }

// Channel returns the type of one channel of an image's texels.
func (p Param) Channel() ir.Type {
	t := p.Type
	if t.NumParts() > 0 {
		t, _ = t.Part(0)
	}
	if t.Kind >= Array {
		return ir.Void
	}
	return scalars[t.Kind].value
}

// View returns the type of an image, which leaves the format open.
func (p Param) View() texel.View {
	view := p.Shape.View()
	if channel := p.Channel(); channel != ir.F32 {
		view.Scalar, view.Signed = texel.Integers, channel.IsSigned()
	}
	return view
}

// HasSampler reports whether the parameter is an image with a sampler and levels.
func (p Param) HasSampler() bool { return p.Role == Texture && lanehook.CanSample(p.Shape.View()) }

func (p Param) validateImage() error {
	switch channel := p.Channel(); {
	case !p.Shape.Valid() || p.Uses > lanehook.AllUses:
		return errors.New("the image has an unknown shape or use")
	case channel != ir.F32 && channel != ir.I32 && channel != ir.U32:
		return fmt.Errorf("%s is no texel", p.Type)
	}
	return nil
}

func (p Param) imageString() string {
	name, held := "Image", p.Type.String()
	if p.Role == Texture {
		name = "Texture"
	}
	if p.Type.Kind == Struct {
		held = "lane.Vec4"
	}
	return fmt.Sprintf("*lane.%s[lane.%s, %s]", name, p.Shape, held)
}

// OpenImage opens a *lane.Image or a *lane.Texture.
func OpenImage(value any) (arg Argument, found bool) {
	inside, _, isTexture, found := lanehook.ImageOf(value)
	if arg = (Argument{Role: Image, Image: inside}); isTexture {
		arg.Role = Texture
	}
	if inside != nil {
		arg.Data = inside.Data
	}
	return arg, found
}

// CheckImage says why a valid image and sampler do not suit the parameter, or returns nil.
func (p Param) CheckImage(shape texel.Shape, sampler texel.Sampler) error {
	if err := p.View().Accepts(shape); err != nil {
		return err
	}
	return p.Uses.CheckImage(p.View(), shape.Format, sampler)
}

func flag(set bool) ir.Operand {
	if set {
		return ir.Literal(1)
	}
	return ir.Literal(0)
}

// DeclareImage adds the variable of an image. Its type tells of the uses that are known by now.
func DeclareImage(m *ir.Module, p Param, binding int) ir.Global {
	view, sampled := p.View(), uint32(1)
	dim := spv.Dim(view.Dim)
	if view.Dim == texel.DimBuffer {
		dim = spv.DimBuffer
	}
	if p.Role == Image {
		sampled = 2
	}
	t := m.AddType(ir.TypeInfo{Kind: ir.KindForeign, Opcode: spv.OpTypeImage, Operands: []ir.Operand{
		{Kind: ir.OperandType, Word: uint32(p.Channel())}, ir.Literal(uint32(dim)), flag(p.Uses&lanehook.Compared != 0),
		flag(view.Arrayed), flag(view.Multisampled), ir.Literal(sampled), ir.Literal(uint32(p.Uses.Format(view).Info().SPIRV)),
	}})
	if p.HasSampler() {
		t = m.AddType(ir.TypeInfo{Kind: ir.KindForeign, Opcode: spv.OpTypeSampledImage, Operands: []ir.Operand{{Kind: ir.OperandType, Word: uint32(t)}}})
	}
	return m.AddGlobal(ir.GlobalInfo{Type: m.Pointer(spv.StorageClassUniformConstant, t), Annotations: ir.Annotations{Name: p.Name,
		Decorations: []ir.Decoration{ir.Decorate(spv.DecorationDescriptorSet, 0), ir.Decorate(spv.DecorationBinding, uint32(binding))}}})
}

// ImageKind says what v does with an image, if it is such an instruction.
func ImageKind(f *ir.Func, v ir.Value) imageop.Kind {
	if f.Op(v) != ir.OpForeign {
		return imageop.None
	}
	return imageop.KindOf(f.Module.Foreign(f.Imm(v)).Opcode)
}

// ImageOperand returns the first argument of an instruction on the image in a variable.
func ImageOperand(b *ir.Builder, variable ir.Value, kind imageop.Kind) ir.Value {
	if kind == imageop.Pointer {
		return variable
	}
	image := b.Load(variable)
	if info := b.Module.Type(b.Type(image)); info.Opcode == spv.OpTypeSampledImage && kind != imageop.Sample && kind != imageop.Gather {
		split := ir.Foreign{Opcode: spv.OpImage, Operands: []ir.Operand{{Kind: ir.OperandArg}}}
		return b.EmitImm(ir.OpForeign, ir.Type(info.Operands[0].Word), b.Module.AddForeign(split), image)
	}
	return image
}

// ImageInstruction is an instruction on an image, without that image.
type ImageInstruction struct {
	Opcode spv.Op
	Result ir.Type
	Args   []ir.Value
	// With a Lod or a Sample, the last argument is that.
	Optional spv.ImageOperands
}

// Emit appends the instruction, for the image in a variable.
func (in ImageInstruction) Emit(b *ir.Builder, variable ir.Value) ir.Value {
	kind := imageop.KindOf(in.Opcode)
	args := append([]ir.Value{ImageOperand(b, variable, kind)}, in.Args...)
	foreign := ir.Foreign{Opcode: in.Opcode, Operands: slices.Repeat([]ir.Operand{{Kind: ir.OperandArg}}, len(args)), Effects: ir.Reads}
	if in.Optional != 0 {
		foreign.Operands = slices.Insert(foreign.Operands, len(args)-1, ir.Literal(uint32(in.Optional)))
	}
	switch kind {
	case imageop.Write:
		foreign.Effects = ir.Writes
	case imageop.Pointer:
		foreign.Effects = 0
	}
	return b.EmitImm(ir.OpForeign, in.Result, b.Module.AddForeign(foreign), args...)
}
