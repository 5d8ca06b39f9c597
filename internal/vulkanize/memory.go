package vulkanize

// Pointers, and the accesses through them. An access happens only where all its
// indices are in range, so its byte offset fits in a word, as a buffer's size does.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// maxUnrolledClear bounds the words that are zeroed one by one.
const maxUnrolledClear = 32

// pointer is the place 4*words + bytes + offset in a variable. A value that is 0 is absent.
type pointer struct {
	variable     *variable
	to           ir.Type // of the source
	words, bytes ir.Value
	offset       uint32
	stride       uint32 // if it points to an element, the room that the element has with its padding
	bounds       []bound
}

// bound says that an index has to be below a length.
type bound struct{ index, length ir.Value }

func (t *translator) pointerOf(v ir.Value) pointer {
	if g := t.source.GlobalOf(v); g != 0 {
		return pointer{variable: t.globals[g], to: t.source.Module.Elem(t.source.Type(v))}
	}
	return t.pointers[v]
}

func (t *translator) makePointer(v ir.Value) pointer {
	f, args := t.source, t.source.Args(v)
	switch f.Op(v) {
	case ir.OpLocal:
		p := pointer{to: f.Module.Elem(f.Type(v))}
		p.variable = t.newLocal(t.newArray(spv.StorageClassFunction, p.to))
		if len(args) > 0 && !f.Module.IsZero(f.ConstOf(args[0])) {
			t.storeValue(p, args[0])
		}
		return p
	case ir.OpAccess, ir.OpCopy:
		p := t.pointerOf(args[0])
		for _, index := range args[1:] {
			p = t.part(p, t.scalar(index))
		}
		return p
	}
	t.fail("a pointer that comes from %s has no translation for a GPU", f.Op(v))
	return pointer{}
}

// part returns a pointer to a member or an element.
func (t *translator) part(p pointer, index ir.Value) pointer {
	m := t.source.Module
	constant, isConstant := t.ScalarBits(index)
	if m.Kind(p.to) == ir.KindStruct {
		p.offset += t.offsetOf(p.variable, p.to, uint32(constant))
		p.to, p.stride = m.Part(p.to, uint32(constant)), 0
		return p
	}
	count, isFixed := m.NumParts(p.to)
	p.to, p.stride = m.Elem(p.to), t.offsetOf(p.variable, p.to, 1)
	if isFixed && isConstant && constant < count {
		p.offset += uint32(constant) * p.stride
		return p
	}
	length := t.word(uint32(count))
	if !isFixed {
		length = t.length(p.variable)
	}
	p.bounds = append(p.bounds[:len(p.bounds):len(p.bounds)], bound{index, length})
	if p.stride%4 == 0 {
		p.words = t.join(ir.OpIAdd, p.words, t.op(ir.OpIMul, index, t.word(p.stride/4)))
	} else {
		p.bytes = t.join(ir.OpIAdd, p.bytes, t.op(ir.OpIMul, index, t.word(p.stride)))
	}
	return p
}

// offsetOf returns where part i of a composite lies, in a variable.
func (t *translator) offsetOf(v *variable, composite ir.Type, i uint32) uint32 {
	m := t.source.Module
	switch info := m.Type(composite); {
	case !v.isPacked():
		leaves, _ := m.LeafOffset(composite, i)
		return 4 * uint32(leaves)
	case info.Kind == ir.KindStruct:
		return info.Members[i].Offset
	case info.Kind == ir.KindVector:
		return i * uint32(info.Elem.Bits()) / 8
	default:
		return i * info.Stride
	}
}

// inside returns the condition that a pointer is in bounds, or 0 if checks have seen to that.
func (t *translator) inside(p pointer) (cond ir.Value) {
	for _, b := range p.bounds {
		if !t.isChecked(b) {
			cond = t.join(ir.OpAnd, cond, t.test(ir.OpULt, b.index, b.length))
		}
	}
	return cond
}

// leafOffsets appends the offset of each leaf of a type that lies at an offset.
func (t *translator) leafOffsets(list []uint32, v *variable, of ir.Type, offset uint32) []uint32 {
	m := t.source.Module
	if m.Leaves(of) == 0 {
		return list
	}
	if !m.IsComposite(of) {
		return append(list, offset)
	}
	count, _ := m.NumParts(of)
	for i := range uint32(count) {
		list = t.leafOffsets(list, v, m.Part(of, i), offset+t.offsetOf(v, of, i))
	}
	return list
}

// locate returns a pointer to the word that holds the byte at an offset, and the place of that byte's bits in it.
func (t *translator) locate(p pointer, offset uint32) (word, shift ir.Value) {
	index, shift := t.word(offset/4), t.word(offset%4*8)
	if p.bytes != 0 {
		at := t.op(ir.OpIAdd, p.bytes, t.word(offset))
		index, shift = t.op(ir.OpLShr, at, t.word(2)), t.op(ir.OpShl, t.op(ir.OpAnd, at, t.word(3)), t.word(3))
	}
	index = t.join(ir.OpIAdd, p.words, index)
	if p.variable.storage == spv.StorageClassPushConstant && t.Op(index) != ir.OpConst {
		return t.wordAt(t.indexableUniforms(), index), shift
	}
	return t.wordAt(p.variable, index), shift
}

func (t *translator) load(p pointer) []ir.Leaf {
	leaves := t.newLeaves(p.to)
	if t.err != nil {
		return nil
	}
	values := t.when(t.inside(p), func() (values []ir.Value) {
		for i, offset := range t.leafOffsets(nil, p.variable, p.to, p.offset) {
			values = append(values, t.loadLeaf(p, offset, leaves[i].Type))
		}
		return values
	})
	for i, v := range values {
		leaves[i].Word = uint64(v)
	}
	return leaves
}

func (t *translator) loadLeaf(p pointer, offset uint32, leaf ir.Type) ir.Value {
	word, shift := t.locate(p, offset)
	switch {
	case leaf == ir.Bool:
		return t.test(ir.OpINe, t.as(ir.U32, t.Load(word)), t.word(0))
	case leaf.Bits() == 64 && p.variable.isPacked():
		return t.joinWords(leaf, t.loadLeaf(p, offset, ir.U32), t.loadLeaf(p, offset+4, ir.U32))
	case !isNarrow(leaf) || !p.variable.isPacked():
		return t.as(widened(leaf), t.Load(word))
	case p.variable.written: // another invocation may be changing the rest of the word
		return t.narrow(leaf, t.op(ir.OpLShr, t.atomic(ir.OpAtomicLoad, word), shift))
	}
	return t.narrow(leaf, t.op(ir.OpLShr, t.Load(word), shift))
}

// storeValue stores a value of the source. A large zero takes a loop.
func (t *translator) storeValue(p pointer, value ir.Value) {
	m := t.source.Module
	if !m.IsZero(t.source.ConstOf(value)) || p.variable.isPacked() || m.Leaves(p.to) <= maxUnrolledClear {
		t.store(p, t.leavesOf(value))
		return
	}
	t.onlyIf(t.inside(p), func() {
		t.each(t.word(p.offset/4), p.offset/4+uint32(m.Leaves(p.to)), 1, func(i ir.Value) {
			t.Store(t.wordAt(p.variable, t.join(ir.OpIAdd, p.words, i)), t.Splat(p.variable.word, 0))
		})
	})
}

func (t *translator) store(p pointer, leaves []ir.Leaf) {
	if t.err != nil || len(leaves) == 0 {
		return
	}
	offsets := t.leafOffsets(nil, p.variable, p.to, p.offset)
	if p.variable.isPacked() {
		leaves, offsets = t.splitWide(leaves, offsets)
	}
	last := len(leaves) - 1
	end := max(p.offset+p.stride, offsets[last]+uint32(leaves[last].Type.Bits())/8)
	t.onlyIf(t.inside(p), func() {
		for len(leaves) > 0 {
			n := 1 // the leaves that are known to share a word
			for p.bytes == 0 && n < len(leaves) && offsets[n]/4 == offsets[0]/4 {
				n++
			}
			start := offsets[0] &^ 3
			isWhole := !p.variable.isPacked() || p.bytes == 0 && start >= p.offset && start+4 <= end
			t.storeWord(p, offsets[:n], leaves[:n], isWhole)
			leaves, offsets = leaves[n:], offsets[n:]
		}
	})
}

// storeWord stores leaves that lie in one word. Unless all of it is theirs or
// padding, atomics keep the rest, which may belong to another invocation.
func (t *translator) storeWord(p pointer, offsets []uint32, leaves []ir.Leaf, isWhole bool) {
	var word, bits, mask ir.Value
	for i, leaf := range leaves {
		var shift ir.Value
		word, shift = t.locate(p, offsets[i])
		value := ir.Value(leaf.Word)
		if leaf.Type == ir.Bool {
			value = t.pick(value, t.word(1), t.word(0))
		} else if isNarrow(leaf.Type) {
			value = t.op(ir.OpShl, value, shift)
			mask = t.join(ir.OpOr, mask, t.op(ir.OpShl, t.word(uint32(leaf.Type.Mask())), shift))
		}
		bits = t.join(ir.OpOr, bits, value)
	}
	if isWhole {
		t.Store(word, t.as(p.variable.word, bits))
		return
	}
	t.atomic(ir.OpAtomicAnd, word, t.op(ir.OpNot, mask))
	t.atomic(ir.OpAtomicOr, word, bits)
}
