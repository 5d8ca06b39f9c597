package lower

// Appends and reductions. Each becomes an OpEmit of words to a frame.Stream.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
)

// maxRecordBytes bounds an appended record, each word of which has a column in the worker's memory.
const maxRecordBytes = 1 << 12

// surveyAppends finds the buffers whose records need their invocation's id. A chunk
// makes them in the order of ids only if it gets to one append, once.
func (l *lowering) surveyAppends(order []ir.Block) {
	f := l.source
	var loops *cfg.Loops
	for _, b := range order {
		for _, v := range f.Block(b).Insts {
			if f.Op(v) != ir.OpAppend {
				continue
			}
			if loops == nil {
				l.unordered = map[ir.Value]bool{}
				if loops, l.err = cfg.FindLoops(f, cfg.Dominators(f)); l.err != nil {
					return
				}
			}
			_, again := l.unordered[f.Arg(v, 0)]
			l.unordered[f.Arg(v, 0)] = again || loops.Of(b) != 0 || l.needs.Cooperates
		}
	}
}

func (l *lowering) emit(stream frame.Stream, words ...ir.Value) {
	at := slices.IndexFunc(l.needs.Streams, func(s frame.Stream) bool { return s.Buffer == stream.Buffer })
	if at < 0 {
		at, l.needs.Streams = len(l.needs.Streams), append(l.needs.Streams, stream)
	} else if l.needs.Streams[at] != stream {
		l.fail("one buffer is appended to or reduced in two ways")
	}
	l.EmitImm(ir.OpEmit, ir.Void, ir.Imm(at), words...)
}

// member returns a pointer to the only member of a buffer.
func (l *lowering) member(buffer ir.Value) (p pointer, found bool) {
	if p = l.pointers[buffer]; l.source.GlobalOf(buffer) == 0 || p.space != ir.SpaceBuffer || p.readOnly {
		l.fail("an append or a reduction must name one writable buffer")
		return p, false
	}
	return l.part(p, 0), l.err == nil
}

func (l *lowering) appendRecord(buffer, value ir.Value) {
	array, found := l.member(buffer)
	if !found {
		return
	}
	record, leaves := l.elementOf(array, 0), l.leavesOf(value)
	stream := frame.Stream{Buffer: array.buffer, Offset: uint32(array.offset), Bytes: record.element.stride, Keyed: l.unordered[buffer]}
	if stream.Bytes > maxRecordBytes {
		l.fail("an appended record takes more than %d bytes", maxRecordBytes)
		return
	}
	words := slices.Repeat([]ir.Value{l.word(0)}, int(stream.Bytes+3)/4)
	l.eachScalar(record, func(p pointer) {
		at, size := uint32(p.offset-array.offset), sizeOf(p.pointee)
		if at%size != 0 || at+size > stream.Bytes || p.pointee == ir.Bool {
			l.fail("a field of an appended record has no place in it")
			return
		}
		for i, word := range wordsOf(leaves[0]) {
			into := &words[int(at/4)+i]
			*into = l.op(ir.OpOr, ir.U32, *into, l.withWord(ir.OpShl, l.as(ir.U32, word), at%4*8))
		}
		leaves = leaves[1:]
	})
	if stream.Keyed {
		words = append(words, l.globalID(0), l.globalID(1), l.globalID(2))
	}
	l.emit(stream, words...)
}

func (l *lowering) reduce(reduction collect.Reduction, buffer, value ir.Value) {
	result, found := l.member(buffer)
	if !found {
		return
	}
	stream := frame.Stream{Buffer: result.buffer, Offset: uint32(result.offset), Reduction: reduction, Bytes: 4}
	x := l.scalar(value)
	word := l.as(ir.U32, x)
	if accumulator, floats := stream.Accumulator(); floats { // as frame.OrderedBits, with a NaN that wins
		ordered := l.op(ir.OpXor, ir.U32, word, l.withWord(ir.OpLShr, l.withWord(ir.OpAShr, word, 31), 1))
		nan := l.word(math.MaxInt32)
		if accumulator == collect.SMin {
			nan = l.word(1 << 31)
		}
		l.With |= ir.NoContraction
		word = l.op(ir.OpSelect, ir.U32, l.op(ir.OpFEq, ir.Bool, x, x), ordered, nan)
	}
	l.emit(stream, word)
}
