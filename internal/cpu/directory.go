package cpu

// Filling in the directory that package frame describes.

import (
	"encoding/binary"
	"fmt"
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

// checkLists refuses memory that the accesses through the directory could not reach all of, or not atomically.
func (p *program) checkLists(d *launch.Dispatch) error {
	for _, list := range p.layout.NarrowLists {
		for _, b := range d.Elements(list) {
			if uint64(len(b.Data)) > launch.MaxNarrowBufferBytes {
				return fmt.Errorf("element %d at binding %d of set %d has 8- or 16-bit values, so it may have at most %d bytes",
					b.Element, b.Binding, b.Set, launch.MaxNarrowBufferBytes)
			}
		}
	}
	needs := p.layout.Regions
	for _, r := range d.Regions {
		if needs.MaxBytes != 0 && uint64(len(r.Data)) > needs.MaxBytes {
			return fmt.Errorf("the memory at address %#x may have at most %d bytes for this kernel", r.Address, needs.MaxBytes)
		}
		if needs.Alignment != 0 && len(r.Data) > 0 && uintptr(unsafe.Pointer(&r.Data[0]))%uintptr(needs.Alignment) != 0 {
			return fmt.Errorf("the kernel has atomics, so the slice at address %#x must start at a multiple of %d bytes", r.Address, needs.Alignment)
		}
	}
	return nil
}
