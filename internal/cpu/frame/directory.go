package frame

// The directory lists the memory that a kernel chooses at run time. It is an array
// of words outside the context, since its size depends on the dispatch. It starts
// with a head for each of [Needs.Lists], and goes on with their entries.
//
// Its length is a power of two, and code masks every index into it. So reading it is
// safe anywhere, even for a lane that is off or ahead of the test that guards it.

import (
	"unsafe"

	"github.com/weft/weft/internal/launch"
)

// ListKind says what the entries of a list stand for.
type ListKind uint8

// The kinds.
const (
	// BufferList is an array of descriptors. An empty entry follows the last.
	BufferList ListKind = iota
	// RegionList is an empty region at address 0, and then those of the dispatch.
	RegionList
	// PushedRegion has no entries of its own. Its head leads to the last entry of the
	// RegionList that starts at or before an address in the push constants.
	PushedRegion
	// ImageList is like a BufferList, and each entry goes on with a description.
	ImageList
	// SamplerList has only descriptions, and an empty one after the last.
	SamplerList
)

// List is a part of the directory.
type List struct {
	Kind   ListKind
	Slot   launch.Slot // of the first element of an array of descriptors
	Offset uint32      // of the address of a PushedRegion, or the place among Needs.Images or Needs.Samplers
}

// The words of a list's head.
const (
	HeadFirst = iota // the place of its first entry in the directory
	HeadCount        // of the entries that the dispatch gives
	HeadWords
)

// The words that every entry starts with. A chosen access names an entry by its place in the directory.
const (
	EntryStart = 0 // a [Distance]
	EntryEnd   = 2 // likewise
	EntryWords = 4 // counts the whole words
	EntryBytes = 5 // counts the bytes, up to launch.MaxNarrowBufferBytes
	EntrySize  = 6
)

// The words that follow in the entry of a region.
const (
	RegionLow = EntrySize + iota // of its address
	RegionHigh
	RegionSize
)

// FarBytes is the unit of the first word of a [Distance].
const FarBytes = 1 << 30

// Distance returns two signed words that lead from the context to an address: in
// units of [FarBytes], and then in bytes. Code can load only words from the directory.
func Distance(context *Header, address uintptr) (far, near uint32) {
	bytes := int64(address) - int64(uintptr(unsafe.Pointer(context)))
	return uint32(bytes / FarBytes), uint32(bytes % FarBytes)
}

// Offsets in the context.
const (
	DirectoryAt     = int32(unsafe.Offsetof(Header{}.Directory))
	DirectoryMaskAt = int32(unsafe.Offsetof(Header{}.DirectoryMask))
)
