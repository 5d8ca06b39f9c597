package imageop

// The verifier knows nothing of these instructions, so their types are checked here.

import (
	"fmt"
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// Kind is what an instruction does.
type Kind uint8

// The kinds. The first argument of each is its image, or for Pointer a pointer to that.
const (
	None    Kind = iota
	Combine      // with the sampler that is its second argument
	Split        // the image from its sampler
	Pointer      // to a texel, for atomics
	Read
	Write
	Sample
	Gather
	Size
	Levels
	Samples
)

// KindOf is None for an opcode that is not about images, or not supported.
func KindOf(opcode spv.Op) Kind {
	switch opcode {
	case spv.OpSampledImage:
		return Combine
	case spv.OpImage:
		return Split
	case spv.OpImageTexelPointer:
		return Pointer
	case spv.OpImageRead, spv.OpImageFetch:
		return Read
	case spv.OpImageWrite:
		return Write
	case spv.OpImageSampleExplicitLod, spv.OpImageSampleDrefExplicitLod,
		spv.OpImageSampleProjExplicitLod, spv.OpImageSampleProjDrefExplicitLod:
		return Sample
	case spv.OpImageGather, spv.OpImageDrefGather:
		return Gather
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return Size
	case spv.OpImageQueryLevels:
		return Levels
	case spv.OpImageQuerySamples:
		return Samples
	}
	return None
}

// Instruction is an image instruction whose types are right.
type Instruction struct {
	Kind Kind
	View texel.View

	// These say which argument is what, and are 0 where there is none.
	coordinate, value, reference, lod, gradients, offsets, sample, minLOD int

	projective bool
	component  int   // of a gather
	atomicBits uint8 // of a pointer
}

// UsesSampler reports whether the first argument is an image with a sampler.
func (in *Instruction) UsesSampler() bool { return in.Kind == Sample || in.Kind == Gather }

type decoder struct {
	Instruction
	f        *ir.Func
	opcode   spv.Op
	args     []ir.Value
	operands []ir.Operand // those that are left
	next     int          // argument
	err      error
}

// Decode reads a foreign instruction whose kind is not None.
func Decode(f *ir.Func, v ir.Value) (*Instruction, error) {
	foreign := f.Module.Foreign(f.Imm(v))
	d := &decoder{f: f, opcode: foreign.Opcode, args: f.Args(v), operands: foreign.Operands}
	d.Kind = KindOf(d.opcode)
	if d.take(); d.err != nil {
		return nil, d.err
	}
	var err error
	if d.View, err = ViewOf(f.Module, f.Type(d.args[0])); err != nil {
		return nil, fmt.Errorf("%v: %w", d.opcode, err)
	}
	d.checkImage(f.Type(d.args[0]))
	if d.readOperands(); d.err == nil {
		d.checkOperands()
		d.checkResult(f.Type(v))
	}
	return &d.Instruction, d.err
}

func (d *decoder) require(holds bool, format string, args ...any) {
	if !holds && d.err == nil {
		d.err = fmt.Errorf("%v: %s", d.opcode, fmt.Sprintf(format, args...))
	}
}

// take consumes an operand that is an argument, and returns which.
func (d *decoder) take() int {
	if len(d.operands) == 0 || d.operands[0].Kind != ir.OperandArg || d.next == len(d.args) {
		d.require(false, "an operand is missing, or is no value")
		return 0
	}
	d.operands, d.next = d.operands[1:], d.next+1
	return d.next - 1
}

func (d *decoder) checkImage(t ir.Type) {
	m, want := d.f.Module, spv.OpTypeImage
	if d.UsesSampler() || d.Kind == Split {
		want = spv.OpTypeSampledImage
	}
	if d.Kind == Pointer {
		d.require(m.Kind(t) == ir.KindPointer, "its first operand is no pointer")
		t = m.Elem(t)
	}
	d.require(m.Type(t).Opcode == want, "its image is no %v", want)
	d.require(!d.UsesSampler() || d.View.Dim != texel.DimBuffer && !d.View.Multisampled, "texel buffers and multisample images cannot be sampled")
}

func (d *decoder) readOperands() {
	switch d.Kind {
	case Combine:
		sampler := d.take()
		d.require(d.f.Module.Type(d.f.Type(d.args[sampler])).Opcode == spv.OpTypeSampler, "its second operand is no sampler")
	case Pointer, Read, Write, Sample, Gather:
		d.coordinate = d.take()
	}
	d.projective = d.opcode == spv.OpImageSampleProjExplicitLod || d.opcode == spv.OpImageSampleProjDrefExplicitLod
	switch d.opcode {
	case spv.OpImageTexelPointer:
		d.sample = d.take()
	case spv.OpImageWrite:
		d.value = d.take()
	case spv.OpImageSampleDrefExplicitLod, spv.OpImageSampleProjDrefExplicitLod, spv.OpImageDrefGather:
		d.reference = d.take()
	case spv.OpImageQuerySizeLod:
		d.lod = d.take()
	case spv.OpImageGather:
		component, known := d.f.ScalarBits(d.args[d.take()])
		d.require(known && component < 4, "its component is no constant from 0 to 3")
		d.component = int(component % 4)
	}
	if len(d.operands) == 0 {
		return
	}
	mask := d.operands[0].Word
	for d.operands = d.operands[1:]; mask != 0; mask &= mask - 1 {
		d.readOptional(spv.ImageOperands(1) << bits.TrailingZeros32(mask))
	}
}

func (d *decoder) readOptional(which spv.ImageOperands) {
	direct, fits := d.Kind == Read || d.Kind == Write, true
	switch which {
	case spv.ImageOperandsLod:
		d.lod, fits = d.take(), direct || d.Kind == Sample
	case spv.ImageOperandsGrad:
		d.gradients, fits = d.take(), d.Kind == Sample && d.lod == 0
		d.take()
	case spv.ImageOperandsConstOffset, spv.ImageOperandsOffset:
		d.offsets, fits = d.take(), d.offsets == 0 && d.View.Dim != texel.DimCube
		d.check(d.offsets, "offset", ir.Type.IsInt, d.View.Dim.Axes())
	case spv.ImageOperandsConstOffsets, spv.ImageOperandsOffsets:
		d.offsets, fits = d.take(), d.offsets == 0 && d.Kind == Gather && d.View.Dim == texel.Dim2D
		m, t := d.f.Module, d.f.Type(d.args[d.offsets])
		d.require(m.Kind(t) == ir.KindArray && m.Leaves(t) == 8 && d.isVector(m.Elem(t), ir.Type.IsInt, 2), "its offsets are not four pairs of integers")
	case spv.ImageOperandsSample:
		d.sample, fits = d.take(), direct && d.View.Multisampled
	case spv.ImageOperandsMinLod:
		d.minLOD, fits = d.take(), d.Kind == Sample
	case spv.ImageOperandsMakeTexelAvailable, spv.ImageOperandsMakeTexelVisible: // all memory is coherent
		d.take()
	case spv.ImageOperandsNonPrivateTexel, spv.ImageOperandsVolatileTexel, spv.ImageOperandsNontemporal:
	case spv.ImageOperandsSignExtend, spv.ImageOperandsZeroExtend: // they must agree with the format
	default:
		fits = false
	}
	d.require(fits, "the image operand %v is not supported here", which)
}

// isVector reports whether t has at least so many scalars of a class.
func (d *decoder) isVector(t ir.Type, class func(ir.Type) bool, lanes int) bool {
	m := d.f.Module
	if m.Kind(t) == ir.KindVector {
		return class(m.Elem(t)) && m.Lanes(t) >= lanes
	}
	return class(t) && lanes == 1
}

func (d *decoder) check(arg int, name string, class func(ir.Type) bool, lanes int) {
	if t := d.f.Type(d.args[arg]); arg != 0 && !d.isVector(t, class, lanes) {
		d.require(false, "a %s of type %s does not suit its image", name, d.f.Module.TypeName(t))
	}
}

func (d *decoder) isChannel(t ir.Type) bool {
	scalar, known := scalarOf(t)
	return known && scalar == d.View.Scalar
}

func (d *decoder) checkOperands() {
	view := d.View
	if !d.UsesSampler() {
		d.check(d.coordinate, "coordinate", ir.Type.IsInt, view.TexelCoordinates())
		d.check(d.lod, "level", ir.Type.IsInt, 1)
		d.check(d.sample, "sample", ir.Type.IsInt, 1)
		d.check(d.value, "texel", d.isChannel, 1)
		d.require(d.coordinate == 0 || d.sample != 0 || !view.Multisampled, "it names no sample of its multisample image")
		return
	}
	lanes := view.PointCoordinates()
	if view.Arrayed || d.projective {
		lanes++
	}
	d.check(d.coordinate, "coordinate", ir.Type.IsFloat, lanes)
	d.check(d.lod, "level of detail", ir.Type.IsFloat, 1)
	d.check(d.minLOD, "least level of detail", ir.Type.IsFloat, 1)
	d.check(d.reference, "reference", ir.Type.IsFloat, 1)
	if d.gradients != 0 {
		d.check(d.gradients, "gradient", ir.Type.IsFloat, view.PointCoordinates())
		d.check(d.gradients+1, "gradient", ir.Type.IsFloat, view.PointCoordinates())
	}
	d.require(d.reference == 0 || view.Scalar == texel.Floats, "integers cannot be compared")
	d.require(!d.projective || !view.Arrayed && view.Dim != texel.DimCube, "arrays and cubes cannot be projected")
	d.require(d.Kind != Sample || d.lod != 0 || d.gradients != 0, "it has neither a level of detail nor gradients")
	d.require(d.Kind != Gather || view.Dim.Axes() == 2, "only 2D images and cubes can be gathered from")
}

func (d *decoder) checkResult(t ir.Type) {
	m, fits := d.f.Module, false
	switch lanes := m.Lanes(t); d.Kind {
	case Combine, Split:
		view, err := ViewOf(m, t)
		fits = err == nil && view == d.View && IsHandle(m, t) && (m.Type(t).Opcode == spv.OpTypeImage) == (d.Kind == Split)
	case Pointer:
		if fits = m.Type(t).Storage == spv.StorageClassImage && d.isChannel(m.Elem(t)) && m.Elem(t).Bits() >= 32; fits {
			d.atomicBits = uint8(m.Elem(t).Bits())
		}
	case Write:
		fits = t == ir.Void
	case Read, Sample, Gather:
		fits = d.isVector(t, d.isChannel, 1) && lanes <= 4
	case Size:
		want := d.View.Dim.Axes()
		if d.View.Arrayed {
			want++
		}
		fits = d.isVector(t, ir.Type.IsInt, 1) && lanes == want
	default:
		fits = t.IsInt()
	}
	if !fits {
		d.require(false, "a result of type %s does not suit its image", m.TypeName(t))
	}
}
