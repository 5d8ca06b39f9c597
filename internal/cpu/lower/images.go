package lower

// An image instruction becomes the steps that package texel defines, for the format
// and the modes of the dispatch. Its texels are a buffer like any other, so rows of
// them become vector accesses. An array of descriptors may hold several formats or
// modes, and each combination then gets its own steps, behind a branch.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

func (l *lowering) useImage(v ir.Value) {
	op, err := imageop.Decode(l.source, v)
	if err != nil {
		l.fail("%v", err)
		return
	}
	args := l.source.Args(v)
	switch h := l.handles[args[0]]; op.Kind {
	case imageop.Combine:
		l.setHandle(v, handle{h.image, l.handles[args[1]].sampler})
	case imageop.Split:
		l.setHandle(v, h)
	case imageop.Pointer: // only using it is a fault, so it is lowered with each atomic
		l.checkElement(h.image)
	default:
		operands := l.imageOperands(v)
		l.leaves[v] = l.eachForm(op, h, l.source.Type(v), func(e *texelEmitter, out []ir.Leaf) {
			op.Run(&e.unit, l.machine(), operands, out)
		})
	}
}

// imageOperands returns the arguments of an image instruction, but for the first.
func (l *lowering) imageOperands(v ir.Value) []ir.Argument {
	args := l.source.Args(v)
	operands := make([]ir.Argument, len(args))
	for i := 1; i < len(args); i++ {
		operands[i] = ir.Argument{Type: l.source.Type(args[i]), Leaves: l.leavesOf(args[i])}
	}
	return operands
}

func (l *lowering) isTexelPointer(v ir.Value) bool {
	return l.source.Module.Type(l.source.Type(v)).Storage == spv.StorageClassImage
}

// texelAtomic is [lowering.atomicAt] for the result of an OpImageTexelPointer.
func (l *lowering) texelAtomic(target ir.Value, atomic ir.Op, values []ir.Leaf) []ir.Leaf {
	f := l.source
	for f.Op(target) == ir.OpCopy {
		target = f.Arg(target, 0)
	}
	if f.Op(target) != ir.OpForeign || f.Module.Foreign(f.Imm(target)).Opcode != spv.OpImageTexelPointer {
		l.fail("a pointer to a texel that is chosen at run time is not supported")
		return nil
	}
	op, _ := imageop.Decode(f, target) // it has been lowered
	operands, t := l.imageOperands(target), f.Module.Elem(f.Type(target))
	return l.eachForm(op, l.handles[f.Arg(target, 0)], t, func(e *texelEmitter, out []ir.Leaf) {
		found := []ir.Leaf{{Type: ir.U32}, {Type: ir.Bool}}
		op.Run(&e.unit, l.machine(), operands, found)
		at := e.place(texel.Place{Index: word(found[0].Word), Valid: word(found[1].Word)}, 0)
		at.Narrow, at.Scale = 0, uint32(t.Bits()/8)
		out[0] = l.atomicAt(at, atomic, t, values...)
	})
}

// eachForm returns the t that emit gives for the forms of a handle, or zero if that has no image or no sampler.
func (l *lowering) eachForm(op *imageop.Instruction, h handle, t ir.Type, emit func(*texelEmitter, []ir.Leaf)) []ir.Leaf {
	result := l.newLeaves(t)
	for i, leaf := range result {
		result[i] = l.machine().Const(leaf.Type, 0)
	}
	if l.err != nil || h.image.global == 0 || op.UsesSampler() && h.sampler.global == 0 {
		return result
	}
	defer l.exactly()()
	e := &texelEmitter{mathEmitter: mathEmitter{l}, image: l.imageOf(h.image, op.View)}
	samplers := []texel.Sampler{{}}
	if op.UsesSampler() {
		e.sampler = l.samplerOf(h.sampler)
		samplers = l.needs.Samplers[e.sampler.number].Forms
	}
	for i, form := range l.needs.Images[e.image.number].Forms {
		for j, modes := range samplers {
			e.unit = texel.Unit{Machine: e, View: op.View, Format: form.Format.Info(), Mipmapped: form.Mipmapped, Sampler: modes}
			if e.chosen = l.hasForm(l.hasForm(0, e.image, i), e.sampler, j); e.chosen == 0 {
				emit(e, result)
			} else if l.NumValues() <= maxInstructions {
				l.replaceWhere(e.chosen, result, func(out []ir.Leaf) { emit(e, out) })
			}
		}
	}
	return result
}

// hasForm adds to a condition, which may be 0, that an element of an array has a form.
func (l *lowering) hasForm(cond ir.Value, d description, form int) ir.Value {
	if d.entry == 0 {
		return cond
	}
	return l.both(cond, l.op(ir.OpIEq, ir.Bool, l.describedWord(d, frame.FormWord, l.word(0)), l.word(uint32(1+form))))
}

// replaceWhere is [lowering.when] for several leaves.
func (l *lowering) replaceWhere(cond ir.Value, leaves []ir.Leaf, compute func(out []ir.Leaf)) {
	computed := slices.Clone(leaves)
	l.when(cond, l.word(0), func() ir.Value {
		compute(computed)
		return l.word(0)
	})
	for i, leaf := range leaves {
		words := wordsOf(leaf)
		for j, w := range wordsOf(computed[i]) {
			words[j] = l.Emit(ir.OpPhi, l.Type(w), words[j], w)
		}
		leaves[i] = leafOf(leaf.Type, words...)
	}
}

// texelEmitter is the [texel.Machine] whose words are values of the lowered function.
type texelEmitter struct {
	mathEmitter
	unit           texel.Unit
	image, sampler description
	chosen         ir.Value // that the elements have the unit's forms; 0 if there is no array
}

func (e *texelEmitter) Both(a, b word) word {
	if holds, known := e.l.ScalarBits(ir.Value(a)); known && holds != 0 {
		return b
	}
	return word(e.l.both(ir.Value(a), ir.Value(b)))
}

func (e *texelEmitter) FloatToInt(a word) word { return e.op(ir.OpFToS, ir.U32, ir.F32, a) }
func (e *texelEmitter) Mod(a, b word) word     { return e.integer(ir.OpSMod, a, b) }
func (e *texelEmitter) ToHalf(a word) word     { return e.convertHalf(ir.OpToHalf, ir.U32, ir.F32, a) }
func (e *texelEmitter) FromHalf(a word) word   { return e.convertHalf(ir.OpFromHalf, ir.F32, ir.U32, a) }

func (e *texelEmitter) When(cond word, usual texel.Color, compute func() texel.Color) texel.Color {
	l, leaves := e.l, make([]ir.Leaf, len(usual))
	fill := func(out []ir.Leaf, c texel.Color) {
		for i, w := range c {
			out[i] = leafOf(ir.F32, l.as(ir.F32, ir.Value(w)))
		}
	}
	fill(leaves, usual)
	l.replaceWhere(ir.Value(cond), leaves, func(out []ir.Leaf) { fill(out, compute()) })
	for i, leaf := range leaves {
		usual[i] = word(leaf.Word)
	}
	return usual
}

func (e *texelEmitter) convertHalf(op ir.Op, to, from ir.Type, a word) word {
	return word(e.l.convert(op, to, leafOf(from, e.l.as(from, ir.Value(a)))).Word)
}

func (e *texelEmitter) FromSRGB(code word) word {
	l, table := e.l, texel.SRGBTable()
	if l.srgbEnd == 0 {
		l.needs.Tables = append(l.needs.Tables, table[:]...)
		l.srgbEnd = uint32(len(l.needs.Tables))
	}
	return word(l.tableWord(l.srgbEnd-uint32(len(table)), ir.Value(code)))
}

func (e *texelEmitter) Input(which texel.Input) word {
	d := e.image
	if which >= texel.LODBias {
		d, which = e.sampler, which-texel.LODBias
	}
	return word(e.l.describedWord(d, frame.InputWords+uint32(which), e.l.word(0)))
}

func (e *texelEmitter) LevelStart(level word) word {
	return word(e.l.describedWord(e.image, frame.LevelWords, e.l.as(ir.U32, ir.Value(level))))
}

func (e *texelEmitter) place(t texel.Place, i int) place {
	l, size := e.l, e.unit.Format.Bytes
	at := place{
		Address: ir.Address{Space: ir.SpaceBuffer, Scale: uint32(size), Offset: 4 * uint32(i)},
		index:   l.as(ir.U32, ir.Value(t.Index)), valid: l.both(e.chosen, ir.Value(t.Valid)), entry: e.image.entry,
	}
	if size < 4 {
		at.Narrow = size
	}
	if at.entry == 0 {
		buffer := frame.Buffer{Slot: l.needs.Images[e.image.number].Slot, Texels: true}
		if !slices.Contains(l.needs.Buffers, buffer) {
			l.needs.Buffers = append(l.needs.Buffers, buffer)
		}
		at.Buffer = uint32(slices.Index(l.needs.Buffers, buffer))
	}
	return at
}

func (e *texelEmitter) Load(at texel.Place, i int) word {
	t := ir.U32
	if f := e.unit.Format; f.Kind == texel.Float && f.Bits[0] == 32 {
		t = ir.F32
	}
	return word(e.l.access(ir.OpLoadAt, t, e.place(at, i)))
}

func (e *texelEmitter) Store(at texel.Place, i int, value word) {
	e.l.access(ir.OpStoreAt, ir.Void, e.place(at, i), ir.Value(value))
}

func (e *texelEmitter) Check(coordinate, limit word) {
	if e.l.CheckBounds {
		e.l.check(launch.FaultIndex, ir.Value(e.ULess(coordinate, limit)), ir.Value(coordinate), ir.Value(limit))
	}
}

func (e *texelEmitter) Refuse(why texel.Misuse) {
	e.l.check(launch.FaultImage, e.l.constant(ir.Bool, 0), e.l.word(uint32(why)), e.l.word(0))
}

// keepImageRead stops the optimizer from dropping a read that may be out of bounds.
func keepImageRead(f *ir.Func, v ir.Value) {
	if in, m := f.Inst(v), f.Module; in.Op == ir.OpForeign && imageop.KindOf(m.Foreign(in.Imm).Opcode) == imageop.Read {
		read := *m.Foreign(in.Imm)
		read.Effects |= ir.Volatile
		in.Imm = m.AddForeign(read)
		f.SetInst(v, in)
	}
}
