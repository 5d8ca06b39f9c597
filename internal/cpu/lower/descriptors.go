package lower

// Arrays of buffer descriptors. An element with a constant index is a buffer like any
// other. The rest go through the directory, and check each scalar against its entry.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// maxDescriptors is more than an array of them can be given. Their numbers stop there, and so never wrap.
const maxDescriptors = 1 << 26

// descriptorsIn counts the descriptors in a t that has a fixed size.
func descriptorsIn(m *ir.Module, t ir.Type) uint32 {
	count := uint64(1)
	for ; m.Kind(t) == ir.KindArray; t = m.Elem(t) {
		n, _ := m.NumParts(t)
		count = min(count*min(n, maxDescriptors), maxDescriptors)
	}
	return uint32(max(count, 1))
}

// descriptor follows an index into an array of descriptors, or of arrays of them.
func (l *lowering) descriptor(p pointer, index ir.Value, kind launch.FaultKind) pointer {
	m, list := l.source.Module, frame.List{Kind: frame.BufferList, Slot: p.slot}
	each, number := descriptorsIn(m, m.Elem(p.pointee)), index
	if each > 1 {
		number = l.withWord(ir.OpIMul, l.withWord(ir.OpUMin, index, maxDescriptors/each+1), each)
	}
	if p.number != l.word(0) {
		number = l.withWord(ir.OpUMin, l.add(p.number, l.withWord(ir.OpUMin, number, maxDescriptors)), maxDescriptors)
	}
	if count, sized := m.NumParts(p.pointee); sized {
		length := l.word(uint32(min(count, maxUint32)))
		p.number = l.pick(l.test(ir.OpULt, index, length), number, l.word(maxDescriptors))
		l.noteBound(&p, kind, index, length)
	} else if p.number = number; l.CheckBounds {
		l.noteBound(&p, kind, index, l.withWord(ir.OpUDiv, l.listHead(list, frame.HeadCount), each))
	}
	if p.pointee = m.Elem(p.pointee); m.Kind(p.pointee) != ir.KindStruct {
		return p
	}
	p.choosing = false
	if element, known := l.ScalarBits(p.number); known {
		p.buffer = bufferAt(&l.needs.Buffers, launch.Slot{Set: p.slot.Set, Binding: p.slot.Binding, Element: uint32(element)})
	} else {
		p.buffer, p.entry = bufferAt(&l.needs.Arrays, p.slot), l.listEntry(list, p.number, frame.EntrySize)
	}
	return p
}

// bufferAt returns the place of a slot among buffers, to which it adds a new one.
func bufferAt(buffers *[]frame.Buffer, slot launch.Slot) uint32 {
	at := slices.IndexFunc(*buffers, func(b frame.Buffer) bool { return b.Slot == slot })
	if at < 0 {
		at, *buffers = len(*buffers), append(*buffers, frame.Buffer{Slot: slot})
	}
	return uint32(at)
}

// needsOf returns what is asked of the buffer that p points into, or of each that it may.
func (l *lowering) needsOf(p pointer) *frame.Buffer {
	if p.entry != 0 {
		return &l.needs.Arrays[p.buffer]
	}
	return &l.needs.Buffers[p.buffer]
}

// count returns how many whole strides the buffer of p has after an offset.
func (l *lowering) count(p pointer, offset, stride uint32) ir.Value {
	if p.entry == 0 {
		return l.length(frame.Length{Buffer: p.buffer, Offset: offset, Stride: stride})
	}
	word, unit := uint32(frame.EntryWords), uint32(4)
	if (offset|stride)%4 != 0 {
		word, unit, l.needsOf(p).Narrow = frame.EntryBytes, 1, true
	}
	units := l.directoryWord(p.entry, word)
	if offset > 0 {
		units = l.withWord(ir.OpISub, l.withWord(ir.OpUMax, units, offset/unit), offset/unit)
	}
	return l.withWord(ir.OpUDiv, units, stride/unit)
}
