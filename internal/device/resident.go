package device

// What package weft lends to a device that has memory of its own.

import (
	"reflect"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
)

// Handle is a buffer or an image in a device's memory.
type Handle struct {
	launch.Resident
	Owner Backend
	Elem  reflect.Type // of a buffer; nil for an image
	Shape texel.Shape  // of an image
}

// Call is a run whose arguments have been checked. It stays valid until it is released.
type Call interface {
	Program() Program
	Dispatch() *launch.Dispatch
	// Conclude turns the device's result into the one for the caller, and hands back the counts of append buffers.
	Conclude(err error) error
	Release()
}

// Weft holds functions of package weft, which fills it in when it is initialized. The
// parameters stand for its types Kernel, Launch, Arg and Image, which cannot be named here.
type Weft[Kernel, Launch, Arg, Image any] struct {
	Prepare func(k *Kernel, launch Launch, args []Arg) (Call, error)
	// Bind makes an argument for a binding of set 0, or for the name if that is not empty.
	Bind   func(binding int, name string, h *Handle) Arg
	Texels func(*Image) (texel.Image, error)
	Shape  func(*Image) (texel.Shape, error)
}

var (
	// Lent is a [Weft].
	Lent any

	// HandleOf opens a resident buffer or image that weft.Args is given. A device sets it.
	HandleOf = func(any) *Handle { return nil }
)
