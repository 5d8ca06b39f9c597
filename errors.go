package weft

// The errors of a run that a program may want to act on.

import (
	"fmt"

	"github.com/weft/weft/internal/launch"
)

// FaultError says that a kernel did what would make Go panic, or let an int or a
// uint outgrow 32 bits. It is the first fault of the lowest invocation that had
// one, by global id with x fastest, on any number of threads. Nothing was written
// outside the buffers, but what they hold is unspecified.
type FaultError struct {
	// Kind is "index", "slice" (a bound of a slice expression), "divide", "overflow", "shift",
	// "address" (a buffer device address that leads nowhere, which the message gives), "image" (an image
	// or a sampler does not allow what the kernel does with it) or "panic".
	Kind       string
	File       string
	Line       int      // 0 in SPIR-V that has no line information
	Invocation [3]int64 // the global id
	// Index and Length are set for "index". For "slice" they are the bound and its limit.
	Index, Length int64

	cause error
}

func newFaultError(f *launch.Fault, cause error) *FaultError {
	e := &FaultError{Kind: "panic", File: f.File, Line: clamped(f.Line), cause: cause}
	e.Invocation = [3]int64{int64(f.Invocation[0]), int64(f.Invocation[1]), int64(f.Invocation[2])}
	switch f.Kind {
	case launch.FaultIndex:
		e.Kind, e.Index, e.Length = "index", int64(int32(f.A)), int64(f.B)
	case launch.FaultUnsignedIndex:
		e.Kind, e.Index, e.Length = "index", int64(f.A), int64(f.B)
	case launch.FaultSlice:
		e.Kind, e.Index, e.Length = "slice", int64(int32(f.A)), int64(int32(f.B))
	case launch.FaultDivide:
		e.Kind = "divide"
	case launch.FaultOverflow:
		e.Kind = "overflow"
	case launch.FaultImage:
		e.Kind = "image"
	case launch.FaultShift:
		e.Kind = "shift"
	case launch.FaultAddress:
		e.Kind = "address"
	}
	return e
}

func init() {
	launch.PublicFault = func(f *launch.Fault, cause error) error { return newFaultError(f, cause) }
}

func (e *FaultError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("%s:%d: a fault of kind %q", e.File, e.Line, e.Kind)
	}
	return e.cause.Error()
}

// FullError says that an append buffer had too little room. The run went to its
// end all the same: the buffer holds the first records, and all other results are whole.
type FullError struct {
	Param        string // the first such buffer
	Needed, Room int64  // in records
}

func (e *FullError) Error() string {
	return fmt.Sprintf("the append buffer %s is full: it has room for %d records, and needs it for %d", printable(e.Param), e.Room, e.Needed)
}
