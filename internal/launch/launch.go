// Package launch says what one run of a kernel is given, in the form that every
// device takes.
package launch

import "github.com/weft/weft/internal/texel"

// SubgroupSize is the same on every CPU target, whatever its vector width.
const SubgroupSize = 8

// The limits of the devices that run on the CPU.
const (
	// MaxBufferBytes keeps the index of every 32-bit word clear of the sign bit,
	// which vector addressing would misread.
	MaxBufferBytes = 8<<30 - 8<<20
	// MaxNarrowBufferBytes does the same for a buffer with 8- or 16-bit accesses.
	MaxNarrowBufferBytes = MaxBufferBytes / 4
	// MaxInvocations bounds a workgroup.
	MaxInvocations = 1 << 14
	// MaxSharedBytes bounds a workgroup's shared variables.
	MaxSharedBytes = 1 << 24
	// MaxPrivateBytes bounds an invocation's local and private variables.
	MaxPrivateBytes = 1 << 20
)

// Slot is where a kernel looks for a buffer, an image or a sampler. Element is
// its place in an array of descriptors, and otherwise 0.
type Slot struct{ Set, Binding, Element uint32 }

// Resident is a buffer or an image that lives in the memory of one device. It is
// given only to that device, in place of data.
type Resident interface {
	// Bytes is the size of the contents.
	Bytes() uint64
}

// Buffer is memory that a kernel uses in place. Its data is aligned for the scalars
// in it, and has at most [MaxBufferBytes].
type Buffer struct {
	Slot
	Data []byte
	// Appended counts the records of an append buffer. A run adds those that its
	// invocations append, also the ones that do not fit, and stores them from the old count on.
	Appended uint64
	Resident Resident
}

// Image is an image or a texel buffer that a kernel uses in place. Its shape is
// valid, suits the variable at the slot, and matches the length of its data.
type Image struct {
	Slot
	texel.Image
	Resident Resident
}

// Sampler is a valid sampler. A combined image sampler has an [Image] in the same slot.
type Sampler struct {
	Slot
	texel.Sampler
}

// Region is memory that a kernel reaches through buffer device addresses.
type Region struct {
	Address  uint64 // of its first byte: a multiple of 16, and not 0
	Data     []byte
	Resident Resident
}

// Dispatch is one run. Along each axis, the global ids fit in 32 bits.
type Dispatch struct {
	Groups  [3]uint32
	Size    [3]uint32 // in invocations, for an exact entry point; Groups just covers it
	Buffers []Buffer  // one that is missing counts as empty
	Push    []byte    // bytes past its end read as zero
	Threads int       // at least 1

	// Each image and sampler that the entry point uses is given. So are the
	// elements of an array of descriptors, from 0 up with no gap: all of them if
	// it has a length. Like Buffers, both are in order of slot.
	Images   []Image
	Samplers []Sampler
	Regions  []Region // in order of address, and not overlapping
}

// Data returns the memory in a slot.
func (d *Dispatch) Data(slot Slot) []byte {
	// Buffers mostly come in order, and a run asks for each several times.
	if at := slot.Binding; uint64(at) < uint64(len(d.Buffers)) && d.Buffers[at].Slot == slot {
		return d.Buffers[at].Data
	}
	for i := range d.Buffers {
		if d.Buffers[i].Slot == slot {
			return d.Buffers[i].Data
		}
	}
	return nil
}
