package lower

// Reading the directory of package frame, which lists the memory that is chosen at run time.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
)

// directoryWord loads the word that is add words past a place. Any place is safe.
func (l *lowering) directoryWord(place ir.Value, add uint32) ir.Value {
	address := ir.Address{Space: ir.SpaceConstant, Buffer: frame.DirectoryPart, Scale: 4, Offset: 4 * add}
	return l.EmitImm(ir.OpLoadAt, ir.U32, l.Module.AddAddress(address), place, l.constant(ir.Bool, 1))
}

// listHead loads a word of the head of a list, which it asks the runtime for.
func (l *lowering) listHead(list frame.List, word uint32) ir.Value {
	at := slices.Index(l.needs.Lists, list)
	if at < 0 {
		at, l.needs.Lists = len(l.needs.Lists), append(l.needs.Lists, list)
	}
	return l.directoryWord(l.word(0), uint32(at)*frame.HeadWords+word)
}

// listEntry returns the place of an element of an array of descriptors, whose entries
// have size words. An index past the last element gives the empty entry.
func (l *lowering) listEntry(list frame.List, index ir.Value, size uint32) ir.Value {
	index = l.op(ir.OpUMin, ir.U32, index, l.listHead(list, frame.HeadCount))
	return l.add(l.listHead(list, frame.HeadFirst), l.withWord(ir.OpIMul, index, size))
}
