package imageop

// Package texel has only 32-bit words, so operands and results of other widths are converted here.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/texel"
)

// call is one run of an instruction. The two machines take each other's words.
type call struct {
	*Instruction
	unit    *texel.Unit
	machine ir.Machine
	args    []ir.Argument
}

// Run does an instruction other than Combine and Split, and ignores its first
// argument. It fills in out, whose types are set. For a Pointer, those are a U32
// and a Bool, for the fields of a [texel.Place].
func (in *Instruction) Run(unit *texel.Unit, machine ir.Machine, args []ir.Argument, out []ir.Leaf) {
	c := call{in, unit, machine, args}
	switch in.Kind {
	case Pointer:
		at := unit.LocateScalar(c.texel(), in.atomicBits)
		out[0].Word, out[1].Word = uint64(at.Index), uint64(at.Valid)
	case Write:
		unit.Encode(unit.Locate(c.texel()), c.color())
	case Read, Sample:
		var color texel.Color
		if in.Kind == Read {
			color = unit.Decode(unit.Locate(c.texel()))
		} else {
			color = unit.Sample(c.lookup())
		}
		for i := range out {
			out[i] = c.channel(out[i].Type, color, i)
		}
	case Gather:
		texels := unit.Gather(c.lookup())
		for i := range out {
			out[i] = c.channel(out[i].Type, texels[i], in.component)
		}
	default:
		numbers := c.query()
		for i := range out {
			out[i] = c.result(out[i].Type, numbers[i])
		}
	}
}

func (c *call) query() [4]texel.Word {
	switch {
	case c.Kind == Levels:
		return [4]texel.Word{c.unit.Input(texel.Levels)}
	case c.Kind == Samples:
		return [4]texel.Word{c.unit.Input(texel.Samples)}
	case c.lod != 0:
		return c.unit.Size(c.word(c.lod, 0))
	}
	return c.unit.Size(c.unit.Const(0))
}

func (c *call) convert(op ir.Op, t ir.Type, x ir.Leaf) ir.Leaf {
	return c.machine.Apply(op, t, x, ir.Leaf{}, ir.Leaf{})
}

func (c *call) apply(op ir.Op, a, b ir.Leaf) ir.Leaf {
	return c.machine.Apply(op, a.Type, a, b, ir.Leaf{})
}

// word returns a scalar of an argument as a float32, or as the nearest int32.
func (c *call) word(arg, lane int) texel.Word {
	x := c.args[arg].Leaves[lane]
	switch {
	case x.Type.Bits() == 32:
	case x.Type.IsFloat():
		x = c.convert(ir.OpFConvert, ir.F32, x)
	case x.Type.Bits() == 64:
		x = c.apply(ir.OpSMin, x, c.machine.Const(x.Type, ir.I32.SignBit()-1))
		x = c.convert(ir.OpSConvert, ir.U32, c.apply(ir.OpSMax, x, c.machine.Const(x.Type, -ir.I32.SignBit())))
	case x.Type.IsSigned():
		x = c.convert(ir.OpSConvert, ir.U32, x)
	default:
		x = c.convert(ir.OpUConvert, ir.U32, x)
	}
	return texel.Word(x.Word)
}

// words fills dst from an argument, if there is one.
func (c *call) words(dst []texel.Word, arg int) {
	for i := 0; arg != 0 && i < min(len(dst), len(c.args[arg].Leaves)); i++ {
		dst[i] = c.word(arg, i)
	}
}

func (c *call) optional(arg int) texel.Word {
	if arg == 0 {
		return 0
	}
	return c.word(arg, 0)
}

func (c *call) texel() texel.Texel {
	t := texel.Texel{Sample: c.optional(c.sample), Level: c.optional(c.lod), HasLevel: c.lod != 0}
	c.words(t.At[:], c.coordinate)
	for axis := 0; c.offsets != 0 && axis < c.View.Dim.Axes(); axis++ {
		t.At[axis] = c.unit.IAdd(t.At[axis], c.word(c.offsets, axis))
	}
	return t
}

func (c *call) lookup() *texel.Lookup {
	l := &texel.Lookup{
		LOD: c.optional(c.lod), MinLOD: c.optional(c.minLOD), Reference: c.optional(c.reference),
		Projective: c.projective, HasGradients: c.gradients != 0, HasMinLOD: c.minLOD != 0, Shadow: c.reference != 0,
	}
	if c.words(l.At[:], c.coordinate); l.HasGradients {
		c.words(l.Gradients[0][:], c.gradients)
		c.words(l.Gradients[1][:], c.gradients+1)
	}
	switch {
	case c.offsets == 0:
	case c.Kind == Gather && len(c.args[c.offsets].Leaves) == 2*len(l.Offsets):
		for l.NumOffsets = 0; l.NumOffsets < len(l.Offsets); l.NumOffsets++ {
			l.Offsets[l.NumOffsets] = [3]texel.Word{c.word(c.offsets, 2*l.NumOffsets), c.word(c.offsets, 2*l.NumOffsets+1)}
		}
	default:
		c.words(l.Offsets[0][:], c.offsets)
		l.NumOffsets = 1
	}
	return l
}

// color is the texel to write. Channels that the instruction lacks are zero.
func (c *call) color() texel.Color {
	zero := c.unit.Const(0)
	color := texel.Color{zero, zero, zero, zero}
	if c.View.Scalar != texel.LongIntegers {
		c.words(color[:], c.value)
		return color
	}
	x := c.args[c.value].Leaves[0]
	color[0] = texel.Word(c.convert(ir.OpUConvert, ir.U32, x).Word)
	color[1] = texel.Word(c.convert(ir.OpUConvert, ir.U32, c.apply(ir.OpLShr, x, c.machine.Const(x.Type, 32))).Word)
	return color
}

// channel returns one of red, green, blue and alpha as a t.
func (c *call) channel(t ir.Type, color texel.Color, i int) ir.Leaf {
	switch {
	case c.View.Scalar != texel.LongIntegers:
		return c.result(t, color[i])
	case i == 0:
		return c.apply(ir.OpOr, c.result(t, color[0]), c.apply(ir.OpShl, c.result(t, color[1]), c.machine.Const(t, 32)))
	case i == len(color)-1:
		return c.machine.Const(t, 1)
	}
	return c.machine.Const(t, 0)
}

// result converts a word to a t. The word has no type of its own, and a bitcast gives it one.
func (c *call) result(t ir.Type, w texel.Word) ir.Leaf {
	from, to, resize := ir.F32, ir.U32, ir.OpUConvert
	if t.IsFloat() {
		from, to, resize = ir.U32, ir.F32, ir.OpFConvert
	}
	x := c.convert(ir.OpBitcast, to, ir.Leaf{Type: from, Word: uint64(w)})
	if t.Bits() == 32 {
		return ir.Leaf{Type: t, Word: x.Word}
	}
	return c.convert(resize, t, x)
}
