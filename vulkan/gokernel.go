package vulkan

// The host's side of a Go kernel's shader, as package vulkanize lays it out.

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/vulkanize"
)

type goKernel struct {
	params []gokernel.Param
	layout *vulkanize.Layout
}

func putWord(data []byte, offset int, word uint32) {
	binary.LittleEndian.PutUint32(data[offset:], word)
}
func wordAt(data []byte, offset int) uint32 { return binary.LittleEndian.Uint32(data[offset:]) }

// bufferOf returns the buffer of parameter i with its length in elements, or nil if it has no length.
func (k *goKernel) bufferOf(d *launch.Dispatch, i int) (*launch.Buffer, uint64) {
	at := k.layout.Params[i]
	if at.Binding == vulkanize.None || at.Offset == vulkanize.None {
		return nil, 0
	}
	b, _, _ := find(d, launch.Slot{Binding: uint32(at.Binding)})
	switch size := uint64(max(k.params[i].Type.Size, 1)); {
	case b == nil:
		return nil, 0
	case b.Resident != nil:
		return b, b.Resident.Bytes() / size
	default:
		return b, uint64(len(b.Data)) / size
	}
}

// prepare fills in the arguments and the status of a step.
func (k *goKernel) prepare(st *step) {
	l := k.layout
	st.arguments, st.status = zeroed(st.arguments, l.ArgumentBytes), zeroed(st.status, l.StatusBytes)
	copy(st.arguments[:l.SizeOffset], st.Push)
	for axis, size := range st.Size {
		if st.isIndirect() {
			size = math.MaxInt32
		}
		putWord(st.arguments, l.SizeOffset+4*axis, size)
	}
	for i, at := range l.Params {
		if b, length := k.bufferOf(st.Dispatch, i); b != nil {
			putWord(st.arguments, at.Offset, uint32(length))
			if at.Count != vulkanize.None {
				putWord(st.status, at.Count, uint32(min(b.Appended, length)))
			}
		}
	}
}

func (k *goKernel) appendsTo(binding uint32) bool {
	for _, at := range k.layout.Params {
		if at.Binding == int(binding) {
			return at.Count != vulkanize.None
		}
	}
	return false
}

// conclude counts what a step that has run appended, and returns its lowest fault.
func (k *goKernel) conclude(st *step) error {
	l := k.layout
	for i, at := range l.Params {
		if at.Count == vulkanize.None {
			continue
		}
		if b, room := k.bufferOf(st.Dispatch, i); b != nil {
			b.Appended += uint64(wordAt(st.status, at.Count)) - min(b.Appended, room)
		}
	}
	var lowest *launch.Fault
	for i := range int(min(wordAt(st.status, 0), vulkanize.MaxFaults)) {
		word := func(n int) uint32 { return wordAt(st.status, l.FaultsOffset+4*(vulkanize.FaultWords*i+n)) }
		f := &launch.Fault{Invocation: [3]uint32{word(0), word(1), word(2)}, Kind: launch.FaultKind(word(3)), Line: word(5), A: word(6), B: word(7)}
		if file := word(4); uint64(file) < uint64(len(l.Files)) {
			f.File = l.Files[file]
		}
		if f.Before(lowest) {
			lowest = f
		}
	}
	if lowest != nil {
		return lowest
	}
	return nil
}

func zeroed[T any](room []T, length int) []T {
	room = slices.Grow(room[:0], length)[:length]
	clear(room)
	return room
}
