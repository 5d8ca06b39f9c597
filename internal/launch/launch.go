// Package launch says what one run of a kernel is given, in the form that every
// device takes.
package launch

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

// Slot is where a kernel looks for a buffer.
type Slot struct{ Set, Binding uint32 }

// Buffer is memory that a kernel uses in place. Its data is aligned for the scalars
// in it, and has at most [MaxBufferBytes].
type Buffer struct {
	Slot
	Data []byte
	// Appended counts the records of an append buffer. A run adds those that its
	// invocations append, also the ones that do not fit, and stores them from the old count on.
	Appended uint64
}

// Dispatch is one run. Along each axis, the global ids fit in 32 bits.
type Dispatch struct {
	Groups  [3]uint32
	Size    [3]uint32 // in invocations, for an exact entry point; Groups just covers it
	Buffers []Buffer  // one that is missing counts as empty
	Push    []byte    // bytes past its end read as zero
	Threads int       // at least 1
}

// Data returns the memory in a slot.
func (d *Dispatch) Data(slot Slot) []byte {
	for i := range d.Buffers {
		if d.Buffers[i].Slot == slot {
			return d.Buffers[i].Data
		}
	}
	return nil
}
