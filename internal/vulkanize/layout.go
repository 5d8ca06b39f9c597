package vulkanize

// What a host has to bind. Users build on this, so it never changes.

import (
	"github.com/weft/weft/internal/gokernel"
)

const (
	// MaxPushBytes is the least that a device may offer for push constants.
	MaxPushBytes = 128
	// MaxFaults is how many records of faults the status buffer holds.
	MaxFaults = 64
	// FaultWords is the size of such a record: the invocation's x, y and z, a
	// launch.FaultKind, an index into Layout.Files, the line, and the kind's two numbers.
	FaultWords = 8
	// None stands for a binding or an offset that does not exist.
	None = -1
)

// The first words of the status buffer. The counts of appends follow, then the records of faults.
const (
	faultCountWord  = 0 // how many records were claimed, which may pass MaxFaults
	lowestFaultWord = 1 // the complement of the lowest linear id that has faulted
	firstCountWord  = 2
)

// Layout is the interface of a kernel's SPIR-V. Offsets are in bytes, and every
// binding is a storage buffer or an image of set 0.
//
// The arguments are one block: the uniforms as a Go struct of them, padded to a
// whole word, then three words for the size of the launch, then a word for the
// length of each slice and the capacity of each append buffer.
type Layout struct {
	Params []Place // one for each of the kernel's

	ArgumentBytes   int
	ArgumentBinding int // None if the arguments are push constants
	SizeOffset      int

	StatusBinding int // the host zeroes it before a run
	StatusBytes   int
	FaultsOffset  int
	Files         []string

	WholeGroups bool // the size of the launch is ignored
	SharedBytes int
}

// Place says where the parts of a parameter go. Those that it lacks are None.
type Place struct {
	Binding int
	Offset  int // in the arguments: of a uniform, a slice's length, or an append buffer's capacity
	Count   int // in the status buffer: of the number of records that were appended
}

func newLayout(k *gokernel.Kernel) *Layout {
	uniforms := k.Uniforms()
	l := &Layout{SizeOffset: (uniforms.Size + 3) &^ 3, ArgumentBinding: None, FaultsOffset: 4 * firstCountWord}
	l.ArgumentBytes = l.SizeOffset + 3*4
	take := func(next *int, size int) int {
		*next += size
		return *next - size
	}
	var bindings, fields int
	for _, p := range k.Params {
		place := Place{None, None, None}
		if p.Role.IsBinding() {
			place.Binding = take(&bindings, 1)
		}
		switch p.Role {
		case gokernel.Uniform:
			place.Offset = uniforms.Fields[take(&fields, 1)].Offset
		case gokernel.Slice:
			place.Offset = take(&l.ArgumentBytes, 4)
		case gokernel.Append:
			place.Offset, place.Count = take(&l.ArgumentBytes, 4), take(&l.FaultsOffset, 4)
		}
		l.Params = append(l.Params, place)
	}
	if l.ArgumentBytes > MaxPushBytes {
		l.ArgumentBinding = take(&bindings, 1)
	}
	l.StatusBinding, l.StatusBytes = bindings, l.FaultsOffset+4*FaultWords*MaxFaults
	return l
}
