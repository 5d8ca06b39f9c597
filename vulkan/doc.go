// Package vulkan runs kernels on a GPU, through Vulkan 1.1 or later and without cgo.
//
// A [Device] is a [weft.Device]: give it to [weft.Module.Compile], or to a generated
// launcher, and run the kernel with the same arguments as on the CPU. Slices and images
// are then copied to the device for each run, and back if the kernel may write them.
// A [Buffer] or an [Image] stays on the device instead, and a [Batch] submits
// several dispatches at once and times them.
//
// What a device cannot do is refused with an error that names the feature or the
// limit, and matches [errors.ErrUnsupported]. docs/vulkan.md lists how a GPU's
// results may differ from the CPU's.
//
// Importing this package makes a program dynamically linked. The build tag
// novulkan undoes that, and [Open] then fails.
package vulkan

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/device"
)

var (
	// ErrUnavailable is matched by the error of [Open] or [Devices] on a machine
	// that has no Vulkan loader, no driver, or no such device.
	ErrUnavailable = errors.New("no Vulkan device is available")

	// ErrLost is matched by every error once the driver has given a device up, as it
	// does after a crash or a kernel that runs too long. The device's memory is
	// gone with it: close it, and open another.
	ErrLost = errors.New("the Vulkan device is lost, and has to be opened again")

	errClosed     = errors.New("the Vulkan device is closed")
	errNotOpened  = errors.New("the Vulkan device was not opened")
	errNilContext = errors.New("the context is nil")
)

func refuse(format string, args ...any) error { return device.Refuse(fmt.Errorf(format, args...)) }
