package cpu_test

// The numbers in a random kernel, and its dispatches.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/launch"
)

// number is likely to matter as an index or a bound, or to wrap in the grid.
func (g *generator) number() uint32 {
	near := uint32(g.IntN(g.extent(0) + 2))
	switch g.IntN(16) {
	case 0:
		return -near
	case 1:
		return 1<<31 - near
	case 2:
		return pick(g, g.Uint32(), 1<<31, 1<<31-1, math.MaxUint32, 1<<30, 1<<30-near, 1<<20, 1<<24)
	case 3, 4:
		return 1<<g.IntN(10) - uint32(g.IntN(2))
	case 5:
		return uint32(pick(g, g.extent(0), g.extent(1), g.invocations(), 257, 300, 1000) - g.IntN(2))
	case 6:
		return uint32(g.IntN(g.invocations()))
	case 7, 8, 9:
		return near
	case 10:
		return 8 * uint32(g.IntN(12))
	}
	return uint32(g.IntN(8))
}

// dispatch makes up the data. Unless ragged is set, each buffer ends with a whole element.
func (g *generator) dispatch(ragged bool) launch.Dispatch {
	words := func(n int) []byte {
		list := make([]uint32, n)
		for i := range list {
			if list[i] = g.number(); i%5 == 4 {
				list[i] = pick(g, list[i], math.Float32bits(float32(g.IntN(100))/8-3))
			}
		}
		return bytesOf(list...)
	}
	var buffers [][]byte
	for _, a := range g.buffers {
		elements := a.elements
		if g.oneIn(5) {
			elements = pick(g, 0, 1, g.IntN(elements), max(elements-1, 0))
		}
		// An address that is no more aligned than it need be tells runGuarded so.
		size := a.header + elements*a.stride
		data := words(size/4 + 2)[a.alignment:][:size]
		if ragged && g.oneIn(2) {
			data = data[:max(len(data)-pick(g, 1, 2, 4, 8, 14, 36), 0)]
		}
		if a == g.locks {
			clear(data)
		}
		buffers = append(buffers, data)
	}
	if twin := slices.Index(g.buffers, g.outputs[2]); g.oneIn(2) {
		buffers[twin] = buffers[twin-1]
	}
	d := dispatchOf(0, buffers...)
	d.Push = append(words(pushWords), bytesOf(pick(g, 0, 0, 1, 13, -uint32(g.IntN(50)), g.number()), g.Uint32(), g.Uint32(), g.Uint32())...)
	if g.oneIn(10) {
		d.Push = d.Push[:4*g.IntN(pushWords)]
	}
	d.Groups, d.Threads = [3]uint32{uint32(g.groups[0]), uint32(g.groups[1]), uint32(g.groups[2])}, 1+g.IntN(2)
	for axis := range d.Size {
		d.Size[axis] = uint32(g.extent(axis) - pick(g, 0, g.IntN(g.size[axis])))
	}
	d.Buffers[slices.Index(g.buffers, g.records)].Appended = pick[uint64](g, 0, 0, 3, 25)
	return *d
}
