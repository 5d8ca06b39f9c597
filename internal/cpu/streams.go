package cpu

// The runtime's side of appends and reductions: emptying what the code has staged,
// and putting the threads' shares together.

import (
	"encoding/binary"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/launch"
)

// share is what one worker has gathered of one stream.
type share struct {
	records collect.Records
	sum     collect.Sum
}

// target returns a stream's buffer, and the part of it that is still to be written.
func (p *program) target(d *launch.Dispatch, s frame.Stream) (buffer *launch.Buffer, room []byte) {
	for i := range d.Buffers {
		if buffer = &d.Buffers[i]; buffer.Slot != p.layout.Buffers[s.Buffer].Slot {
			continue
		}
		room = buffer.Data[min(len(buffer.Data), int(s.Offset)):]
		records := uint64(len(room)) / uint64(s.Bytes)
		return buffer, room[min(buffer.Appended, records)*uint64(s.Bytes) : records*uint64(s.Bytes)]
	}
	return nil, nil
}

func (w *worker) resetStreams(d *launch.Dispatch) {
	for i, s := range w.layout.Streams {
		var start uint32
		switch reduction, _ := s.Accumulator(); {
		case s.Accumulates():
			start = reduction.Identity()
		case reduction == collect.FloatSum:
			w.shares[i].sum = collect.Sum{}
		default:
			_, room := w.target(d, s)
			w.shares[i].records.Reset(int(s.Bytes), room, !s.Keyed)
		}
		state := view[uint32](w, w.layout.Staged[i], mir.Lanes)
		for lane := range state {
			state[lane] = start
		}
	}
}

// drain takes the staged records, which are all from the claim in hand.
func (w *worker) drain() {
	for i, s := range w.layout.Streams {
		count := &view[uint32](w, w.layout.Staged[i], 1)[0]
		if s.Accumulates() || *count == 0 {
			continue
		}
		n := int(*count)
		column := func(c int) []uint32 { return view[uint32](w, w.layout.ColumnAt(i, c), n) }
		switch last := s.Columns() - 1; {
		case s.Reduction == collect.FloatSum:
			w.shares[i].sum.Add(column(0)...)
		case s.Keyed:
			x, y, z := column(last-2), column(last-1), column(last)
			for r := range n {
				w.interleave(w.shares[i].records.Extend(collect.KeyOf(x[r], y[r], z[r]), 1), i, r)
			}
		default:
			w.interleave(w.shares[i].records.Extend(collect.Key{Minor: w.claim}, n), i, 0)
		}
		*count = 0
	}
}

// interleave fills dst with a stream's staged records, from the given one on.
func (w *worker) interleave(dst []byte, stream, first int) {
	size := int(w.layout.Streams[stream].Bytes)
	for offset := 0; offset < size; offset += 4 {
		words := view[uint32](w, w.layout.ColumnAt(stream, offset/4), first+len(dst)/size)[first:]
		switch {
		case size == 4:
			copy(dst, byteview.Of(words))
		case offset+4 <= size:
			for r, word := range words {
				binary.LittleEndian.PutUint32(dst[r*size+offset:], word)
			}
		default:
			for r, word := range words {
				for at := offset; at < size; at++ {
					dst[r*size+at], word = byte(word), word>>8
				}
			}
		}
	}
}

// finishStreams writes the results of all the workers of a run.
func (p *program) finishStreams(d *launch.Dispatch, workers []*worker) {
	for i, s := range p.layout.Streams {
		switch buffer, room := p.target(d, s); {
		case s.Reduction != 0 && len(room) > 0:
			binary.LittleEndian.PutUint32(room, reduce(i, binary.LittleEndian.Uint32(room), workers))
		case s.Reduction == 0 && buffer != nil:
			var few [16]*collect.Records
			threads := few[:0]
			for _, w := range workers {
				threads = append(threads, &w.shares[i].records)
			}
			buffer.Appended += collect.Merge(room, threads)
		}
	}
}

func reduce(stream int, result uint32, workers []*worker) uint32 {
	layout := workers[0].layout
	s := layout.Streams[stream]
	if !s.Accumulates() {
		var sum collect.Sum
		sum.Add(result)
		for _, w := range workers {
			sum.Merge(w.shares[stream].sum)
		}
		return sum.Bits()
	}
	reduction, floats := s.Accumulator()
	joined := reduction.Identity()
	for _, w := range workers {
		for _, lane := range view[uint32](w, layout.Staged[stream], mir.Lanes) {
			joined = reduction.Combine(joined, lane)
		}
	}
	if joined == reduction.Identity() { // as a float it would be a NaN
		return result
	}
	if floats {
		joined = frame.OrderedBits(joined)
	}
	return s.Reduction.Combine(result, joined)
}
