package cpu

// Filling in the directory that package frame describes.

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/launch"
)

// fillDirectory allocates only when a dispatch is the largest that the worker has seen.
func (w *worker) fillDirectory(d *launch.Dispatch) {
	lists := w.layout.Lists
	if len(lists) == 0 {
		return
	}
	w.directory = slices.Grow(w.directory[:0], frame.HeadWords*len(lists))[:frame.HeadWords*len(lists)]
	regions := 0
	for i, list := range lists {
		first, count := len(w.directory), 0
		switch list.Kind {
		case frame.BufferList:
			count = w.listBuffers(d, list.Slot)
		case frame.ImageList:
			count = w.listImages(d, &w.layout.Images[list.Offset])
		case frame.SamplerList:
			count = w.listSamplers(d, &w.layout.Samplers[list.Offset])
		case frame.RegionList:
			regions, count = first, w.listRegions(d)
		case frame.PushedRegion:
			first = regions + frame.RegionSize*pushedRegion(d, list.Offset)
		}
		head := w.directory[frame.HeadWords*i:]
		head[frame.HeadFirst], head[frame.HeadCount] = uint32(first), uint32(count)
	}
	size := 1 << bits.Len(uint(len(w.directory)))
	w.directory = slices.Grow(w.directory, size-len(w.directory))
	w.header.Directory, w.header.DirectoryMask = uintptr(unsafe.Pointer(&w.directory[0])), uint32(size-1)
}

// addEntry appends the words that every entry starts with.
func (w *worker) addEntry(data []byte) {
	w.buffers = append(w.buffers, data)
	start, size := uintptr(unsafe.Pointer(unsafe.SliceData(data))), uint64(len(data))
	var entry [frame.EntrySize]uint32
	entry[frame.EntryStart], entry[frame.EntryStart+1] = frame.Distance(w.header, start)
	entry[frame.EntryEnd], entry[frame.EntryEnd+1] = frame.Distance(w.header, start+uintptr(size))
	entry[frame.EntryWords], entry[frame.EntryBytes] = uint32(size/4), uint32(min(size, launch.MaxNarrowBufferBytes))
	w.directory = append(w.directory, entry[:]...)
}

func (w *worker) listBuffers(d *launch.Dispatch, slot launch.Slot) int {
	elements := d.Elements(slot)
	for i := range elements {
		w.addEntry(elements[i].Data)
	}
	w.addEntry(nil)
	return len(elements)
}

func (w *worker) listRegions(d *launch.Dispatch) int {
	w.addEntry(nil)
	w.directory = append(w.directory, 0, 0)
	for _, region := range d.Regions {
		w.addEntry(region.Data)
		w.directory = append(w.directory, uint32(region.Address), uint32(region.Address>>32))
	}
	return len(d.Regions)
}

// pushedRegion counts the regions that start at or before an address in the push constants.
func pushedRegion(d *launch.Dispatch, offset uint32) int {
	var word [8]byte
	copy(word[:], d.Push[min(uint64(offset), uint64(len(d.Push))):])
	address := binary.LittleEndian.Uint64(word[:])
	return sort.Search(len(d.Regions), func(i int) bool { return d.Regions[i].Address > address })
}
