package weft

// The devices that every machine has.

import (
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// Device is something that runs kernels. Devices can be compared with ==. Only
// weft's own packages can implement the interface.
type Device interface {
	// String returns a short name, such as "cpu" or "interp".
	String() string
	// Backend is for weft's own use, and what it returns may change.
	Backend() device.Backend
}

var (
	// CPU runs kernels as SIMD machine code. Where weft has no back end for the
	// processor, or the system allows no executable memory, [Interpreter] stands
	// in, and [Kernel.Fallback] says why.
	CPU Device = cpuDevice{}

	// Interpreter runs kernels without optimizing or compiling them. It is slow,
	// works everywhere, and defines the result that CPU has to give.
	Interpreter Device = interpreter{}
)

func init() {
	device.Lent = device.Weft[Kernel, Launch, Arg, Image]{
		Prepare: func(k *Kernel, launch Launch, args []Arg) (device.Call, error) {
			c, err := k.prepare(launch, args)
			if err != nil {
				return nil, err
			}
			return c, nil
		},
		Bind: func(binding int, name string, h *device.Handle) Arg {
			arg := Arg{role: roleSlot, class: classBuffer, binding: binding, name: name, elem: h.Elem, handle: h}
			if name != "" {
				arg.role = roleName
			}
			if h.Elem == nil {
				arg.class = classImage
			}
			return arg
		},
		Texels: (*Image).texels,
		Shape:  (*Image).shape,
	}
}

type interpreter struct{}

func (interpreter) String() string            { return "interp" }
func (i interpreter) Backend() device.Backend { return i }
func (interpreter) SubgroupSize() int         { return launch.SubgroupSize }

func (interpreter) Compile(m *ir.Module, e *ir.EntryPoint, options device.Options) (device.Program, error) {
	program, err := interp.New(m, e)
	if err != nil {
		return nil, device.Refuse(err)
	}
	program.CheckBounds = options.CheckBounds
	return interpreted{program}, nil
}

type interpreted struct{ *interp.Program }

// Close has nothing to free that the collector will not.
func (interpreted) Close() {}
