package lower

// Like a pointer, an image or a sampler exists only while lowering: it is a binding,
// and in an array of descriptors the number of an element. The optimizer has already
// turned every choice between variables into a branch.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// maxElement is past the end of every array of descriptors.
const maxElement = 1<<31 - 1

// handleOrigin is where an image or a sampler comes from. The zero value is an undefined one.
type handleOrigin struct {
	global  ir.Global
	element ir.Value // 0 if the variable is no array

	// These are the index into an array whose length the host chooses, and how many descriptors it steps over.
	unsized ir.Value
	kind    launch.FaultKind
	step    uint32
}

// handle is an image, a sampler, both, or a pointer to some.
type handle struct{ image, sampler handleOrigin }

// declareHandles takes a variable in UniformConstant storage.
func (l *lowering) declareHandles(v ir.Value) {
	m, g := l.source.Module, l.source.GlobalOf(v)
	info := m.Global(g)
	if t := imageop.Inner(m, info.Type); !imageop.IsHandle(m, t) {
		l.current = l.firstUse(v)
		l.fail("%s: %s are not supported", info.Mention(), describe(m, t))
	} else if !info.Has(spv.DecorationBinding) {
		l.fail("%s has no binding", info.Mention())
	}
	l.setHandle(v, handle{handleOrigin{global: g}, handleOrigin{global: g}})
}

func (l *lowering) setHandle(v ir.Value, h handle) {
	if l.handles == nil {
		l.handles = map[ir.Value]handle{}
	}
	l.handles[v] = h
}

// imageInstruction lowers whatever makes or uses a handle, and reports whether v does.
func (l *lowering) imageInstruction(v ir.Value, in ir.Inst) bool {
	f, m, args := l.source, l.source.Module, l.source.Args(v)
	if len(args) == 0 {
		return false
	}
	first := f.Type(args[0])
	switch storage := m.Type(first).Storage; {
	case in.Op == ir.OpForeign && imageop.KindOf(m.Foreign(in.Imm).Opcode) != imageop.None:
		l.useImage(v)
	case in.Op == ir.OpCopy && (imageop.IsHandle(m, first) || storage == spv.StorageClassImage):
		l.setHandle(v, l.handles[args[0]])
	case m.Kind(first) != ir.KindPointer || storage != spv.StorageClassUniformConstant:
		return false
	case in.Op == ir.OpAccess, in.Op == ir.OpCopy:
		o := l.followDescriptors(l.handles[args[0]].image, m.Elem(first), args[1:])
		l.setHandle(v, handle{o, o})
	case in.Op == ir.OpLoad && imageop.IsHandle(m, in.Type):
		l.checkElement(l.handles[args[0]].image)
		l.setHandle(v, l.handles[args[0]])
	case in.Op == ir.OpLoad:
		l.fail("an array of images or samplers is copied as a whole, which is not supported")
	default:
		return false
	}
	return true
}

// followDescriptors numbers the elements of arrays of arrays in a row.
func (l *lowering) followDescriptors(o handleOrigin, t ir.Type, indices []ir.Value) handleOrigin {
	m := l.source.Module
	for _, source := range indices {
		index, step := l.index(source), uint32(min(max(m.Leaves(m.Elem(t)), 1), maxElement))
		count, sized := m.NumParts(t)
		if !sized {
			count, o.unsized, o.step, o.kind = maxElement, index, step, launch.FaultUnsignedIndex
			if l.source.Type(source).IsSigned() {
				o.kind = launch.FaultIndex
			}
		}
		inside := l.op(ir.OpULt, ir.Bool, index, l.word(uint32(min(count, uint64(maxElement/step)))))
		index = l.op(ir.OpSelect, ir.U32, inside, l.withWord(ir.OpIMul, index, step), l.word(maxElement))
		if o.element != 0 {
			index = l.withWord(ir.OpUMin, l.add(o.element, index), maxElement)
		}
		o.element, t = index, m.Elem(t)
	}
	return o
}

// checkElement is what [InsertBoundsChecks] cannot do: check an index against a length that the host chooses.
func (l *lowering) checkElement(o handleOrigin) {
	if !l.CheckBounds || o.unsized == 0 || o.global == 0 {
		return
	}
	m, list := l.source.Module, frame.List{}
	if t := imageop.Inner(m, m.Global(o.global).Type); m.Type(t).Opcode == spv.OpTypeSampler {
		list = l.samplerOf(o).list
	} else if view, err := imageop.ViewOf(m, t); err == nil {
		list = l.imageOf(o, view).list
	} else {
		l.fail("%v", err)
	}
	length := l.withWord(ir.OpUDiv, l.listHead(list, frame.HeadCount), o.step)
	l.check(o.kind, l.op(ir.OpULt, ir.Bool, o.unsized, length), o.unsized, length)
}

// description is where code finds the words that describe an image or a sampler.
type description struct {
	number int // among those of its kind in the needs
	list   frame.List
	entry  ir.Value // in the directory, or 0 for the tables
	at     uint32   // in the entry or the tables
}

// describedWord loads the word that is index words past a fixed one.
func (l *lowering) describedWord(d description, word uint32, index ir.Value) ir.Value {
	if d.entry == 0 {
		return l.tableWord(d.at+word, index)
	}
	return l.directoryWord(l.add(d.entry, index), d.at+word)
}

func (l *lowering) tableWord(first uint32, index ir.Value) ir.Value {
	address := ir.Address{Space: ir.SpaceConstant, Buffer: frame.TablePart, Scale: 4, Offset: 4 * first}
	return l.EmitImm(ir.OpLoadAt, ir.U32, l.Module.AddAddress(address), index, l.constant(ir.Bool, 1))
}

// newDescriptors starts a binding that has no forms yet, and makes room for its description.
func newDescriptors[Form comparable](l *lowering, o handleOrigin, words uint32) frame.Descriptors[Form] {
	d := frame.Descriptors[Form]{Slot: l.slotOfHandle(o), Array: o.element != 0, At: uint32(len(l.needs.Tables))}
	if !d.Array {
		l.needs.Tables = append(l.needs.Tables, make([]uint32, words)...)
	}
	return d
}

func addForm[Form comparable](d *frame.Descriptors[Form], form Form) {
	if (d.Array || len(d.Forms) == 0) && !slices.Contains(d.Forms, form) {
		d.Forms = append(d.Forms, form)
	}
}

func (l *lowering) slotOfHandle(o handleOrigin) launch.Slot {
	info := l.source.Module.Global(o.global)
	set, _ := info.Word(spv.DecorationDescriptorSet)
	binding, _ := info.Word(spv.DecorationBinding)
	return launch.Slot{Set: set, Binding: binding}
}

// usualFormat stands in until a dispatch tells.
func usualFormat(view texel.View) texel.Format {
	switch {
	case view.Format != 0:
		return view.Format
	case view.Signed:
		return [...]texel.Format{texel.Integers: texel.R32I, texel.LongIntegers: texel.R64I}[view.Scalar]
	}
	return [...]texel.Format{texel.Floats: texel.RGBA8, texel.Integers: texel.R32UI, texel.LongIntegers: texel.R64UI}[view.Scalar]
}

func (l *lowering) imageOf(o handleOrigin, view texel.View) description {
	slot := l.slotOfHandle(o)
	number := slices.IndexFunc(l.needs.Images, func(b frame.Images) bool {
		return b.Slot == slot && b.View == view && b.Array == (o.element != 0)
	})
	if number < 0 {
		b := frame.Images{Descriptors: newDescriptors[frame.ImageForm](l, o, frame.ImageWords), View: view}
		if l.Dispatch != nil {
			images, _ := l.Dispatch.ImagesAt(slot)
			for i := range images {
				addForm(&b.Descriptors, frame.FormOf(&images[i].Shape))
			}
		}
		if len(b.Forms) == 0 {
			b.Forms = []frame.ImageForm{{Format: usualFormat(view)}}
		}
		number, l.needs.Images = len(l.needs.Images), append(l.needs.Images, b)
	}
	d := description{number: number, list: frame.List{Kind: frame.ImageList, Offset: uint32(number)}, at: l.needs.Images[number].At}
	if o.element != 0 {
		d.entry, d.at = l.listEntry(d.list, o.element, frame.EntrySize+frame.ImageWords), frame.EntrySize
	}
	return d
}

func (l *lowering) samplerOf(o handleOrigin) description {
	slot := l.slotOfHandle(o)
	number := slices.IndexFunc(l.needs.Samplers, func(b frame.Samplers) bool { return b.Slot == slot && b.Array == (o.element != 0) })
	if number < 0 {
		b := newDescriptors[texel.Sampler](l, o, frame.SamplerWords)
		if l.Dispatch != nil {
			samplers, _ := l.Dispatch.SamplersAt(slot)
			for i := range samplers {
				addForm(&b, samplers[i].Modes())
			}
		}
		if len(b.Forms) == 0 {
			b.Forms = []texel.Sampler{{}}
		}
		number, l.needs.Samplers = len(l.needs.Samplers), append(l.needs.Samplers, b)
	}
	d := description{number: number, list: frame.List{Kind: frame.SamplerList, Offset: uint32(number)}, at: l.needs.Samplers[number].At}
	if o.element != 0 {
		d.entry, d.at = l.listEntry(d.list, o.element, frame.SamplerWords), 0
	}
	return d
}
