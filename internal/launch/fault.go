package launch

import (
	"fmt"

	"github.com/weft/weft/internal/texel"
)

// FaultKind says which rule a kernel broke. The numbers are part of stored modules.
type FaultKind uint32

// The kinds, with the two numbers that each reports.
const (
	FaultIndex         FaultKind = 1 // the index, as a signed number, and the length
	FaultUnsignedIndex FaultKind = 2 // likewise, unsigned
	FaultSlice         FaultKind = 3 // a bound of a slice expression, and the one that it may not pass
	FaultDivide        FaultKind = 4 // nothing
	FaultOverflow      FaultKind = 5 // nothing
	FaultShift         FaultKind = 6 // the negative count
	FaultPanic         FaultKind = 7 // nothing
	FaultAddress       FaultKind = 8 // the low and the high word of a buffer device address
	FaultImage         FaultKind = 9 // a texel.Misuse
)

// Fault is the error of a run in which a check failed: the first to fail in the
// lowest invocation that had one, by global id with x fastest.
//
// A failed check does not stop its invocation, whose accesses stay in bounds as
// ever. What the buffers hold afterwards is unspecified. A device may skip
// invocations above one that has faulted, and gives up on those that go on for
// long after a fault, since they may never end.
type Fault struct {
	Kind         FaultKind
	File         string
	Line, Column uint32
	Word         uint32 // the place in SPIR-V that has no line information
	Invocation   [3]uint32
	A, B         uint32
}

// PublicFault makes the error that users see of one that is or wraps f. Package weft sets it.
var PublicFault func(f *Fault, cause error) error

// Before reports whether f is of a lower invocation than other, which may be nil.
func (f *Fault) Before(other *Fault) bool {
	if other == nil {
		return true
	}
	for axis := 2; axis >= 0; axis-- {
		if f.Invocation[axis] != other.Invocation[axis] {
			return f.Invocation[axis] < other.Invocation[axis]
		}
	}
	return false
}

func (f *Fault) Error() string {
	place := fmt.Sprintf("%s:%d", f.File, f.Line)
	if f.Line == 0 {
		place = fmt.Sprintf("word %d", f.Word)
	}
	id := f.Invocation
	return fmt.Sprintf("%s: %s, in invocation (%d, %d, %d)", place, f.Cause(), id[0], id[1], id[2])
}

// Cause says what happened, without where.
func (f *Fault) Cause() string {
	switch f.Kind {
	case FaultIndex:
		return fmt.Sprintf("index %d is out of range for length %d", int32(f.A), f.B)
	case FaultUnsignedIndex:
		return fmt.Sprintf("index %d is out of range for length %d", f.A, f.B)
	case FaultSlice:
		return fmt.Sprintf("slice bound %d is outside 0 to %d", int32(f.A), int32(f.B))
	case FaultDivide:
		return "integer division by zero"
	case FaultOverflow:
		return "an int or a uint does not fit in 32 bits"
	case FaultAddress:
		return fmt.Sprintf("address %#x is misaligned, or outside the memory that was given", uint64(f.B)<<32|uint64(f.A))
	case FaultImage:
		return texel.Misuse(f.A).String()
	case FaultShift:
		return fmt.Sprintf("negative shift count %d", int32(f.A))
	}
	return "the kernel panicked"
}
