// Package device is the seam between package weft and whatever runs kernels.
// weft.Device mentions these types, so only this module can implement it.
package device

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// Backend compiles kernels for one device.
type Backend interface {
	// Compile takes over a module that is verified and specialized.
	Compile(m *ir.Module, e *ir.EntryPoint, options Options) (Program, error)
	SubgroupSize() int
}

// Options are what every back end is told.
type Options struct {
	FastMath    bool
	CheckBounds bool // an access that is out of bounds is a [launch.Fault]
	// Go describes the parameters of a Go kernel, and is nil for SPIR-V.
	Go *gokernel.Kernel
}

// Program is a compiled kernel. Its methods may be called concurrently, and Close more than once.
type Program interface {
	// Run keeps nothing of d once it returns. Whatever a device compiles only on
	// seeing the buffers, it compiles even for a dispatch that has no workgroups.
	Run(ctx context.Context, d *launch.Dispatch) error
	Close()
}

// UnavailableError says that a back end can run no kernel at all on this
// machine, and that the interpreter should stand in for it.
type UnavailableError struct{ Reason error }

func (e *UnavailableError) Error() string { return e.Reason.Error() }

// Refuse marks err as the refusal of something that is valid, but that the device
// cannot do. The result matches [errors.ErrUnsupported], and has the text of err.
func Refuse(err error) error { return refusal{err} }

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, errors.ErrUnsupported} }

// MissingError says that a run lacks an argument. It has a type so that the
// command can name the flag that would supply it.
type MissingError struct {
	Message string
	Slot    *launch.Slot // where a buffer would do, or nil for push constants
	Sampler bool         // a sampler would do there instead
	Field   string       // the uniform that has no value, if one can be set by name
}

func (e *MissingError) Error() string { return e.Message }
