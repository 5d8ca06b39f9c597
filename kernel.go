package weft

// Compiling an entry point, and running it.

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/opt"
)

// Math says how freely floating-point code may be rewritten.
type Math uint8

const (
	// Exact math computes what the kernel says, bit for bit.
	Exact Math = iota
	// Fast math allows what Vulkan allows: fused multiply-adds, reassociation and
	// approximate reciprocals. It leaves alone what GLSL marks as precise.
	Fast
)

// Options say what to compile and how. The zero value compiles the only compute
// entry point for [CPU], with exact math.
type Options struct {
	Entry  string // needed only where there are several compute entry points
	Device Device
	Math   Math
	Spec   []SpecValue // specialization constants that are not listed keep their defaults
	// CheckBounds makes a SPIR-V kernel's run return a [FaultError] for an access
	// out of bounds, which otherwise reads zero or is dropped. Go kernels always do.
	CheckBounds bool
}

// Kernel is a compiled entry point. Many goroutines may run it at once.
type Kernel struct {
	path      string
	entry     EntryPoint
	signature signature
	grid      grid
	device    Device
	fallback  error
	program   device.Program
	closed    atomic.Bool
}

// Compile makes a kernel of a compute entry point. If the entry point uses
// something that the device cannot do, the error names it and its place, and
// matches [errors.ErrUnsupported].
func (m *Module) Compile(options Options) (k *Kernel, err error) {
	if m == nil || m.code == nil {
		return nil, errors.New("the module was not loaded")
	}
	defer catch(m.path, &err)
	if options.Math > Fast {
		return nil, fmt.Errorf("the math mode is %d, which is neither Exact nor Fast", options.Math)
	}
	if options.Device == nil {
		options.Device = CPU
	}
	k, err = m.compile(options)
	if unavailable, ok := errors.AsType[*device.UnavailableError](err); ok {
		options.Device = Interpreter
		if k, err = m.compile(options); err == nil {
			k.fallback = unavailable.Reason
		}
	}
	return k, err
}

func (m *Module) compile(options Options) (*Kernel, error) {
	index, err := m.computeEntry(options.Entry)
	if err != nil {
		return nil, err
	}
	values, err := m.specBits(options.Spec)
	if err != nil {
		return nil, err
	}
	code := m.code.Clone()
	if err := opt.Specialize(code, values, true); err != nil {
		return nil, err
	}
	entry := code.EntryPoints[index]
	k := &Kernel{path: m.path, device: options.Device}
	if m.kernels != nil {
		k.entry, k.signature = describeGo(m.kernels[index])
	} else {
		var used, unused resources
		k.entry, used, unused = newReflector(code).entryPoint(entry)
		k.signature = newSignature(used, unused)
	}
	if size := k.entry.WorkgroupSize; min(size[0], size[1], size[2]) < 1 {
		return nil, fmt.Errorf("entry point %q: its workgroup size is %s, and each must be at least 1", entry.Name, sizeText(size))
	}
	k.signature.backend = k.device.Backend()
	k.grid = grid{workgroup: k.entry.WorkgroupSize, signedIDs: entry.Exact, wholeGroups: code.RunsWholeGroups(entry)}
	settings := device.Options{FastMath: options.Math == Fast, CheckBounds: options.CheckBounds && !entry.Exact}
	if m.kernels != nil {
		settings.Go = m.kernels[index]
	}
	if k.program, err = k.device.Backend().Compile(code, entry, settings); err != nil {
		return nil, err
	}
	return k, nil
}

// EntryPoint describes the kernel, with the values that its specialization constants were given.
func (k *Kernel) EntryPoint() EntryPoint { return k.entry.clone() }

// Device returns the device that really runs the kernel.
func (k *Kernel) Device() Device { return k.device }

// Fallback says why the kernel runs on [Interpreter] though it was compiled for
// [CPU]. It is nil if the kernel runs on the device that was asked for.
func (k *Kernel) Fallback() error { return k.fallback }

// SubgroupSize returns the number of invocations in a subgroup.
func (k *Kernel) SubgroupSize() int { return k.device.Backend().SubgroupSize() }

// Run runs the kernel and waits for it. The arguments give every buffer and
// uniform that the entry point uses, in any order. Those that the module
// declares and the entry point does not use may be given too. A Go kernel
// needs all its parameters.
//
// If the launch or an argument is wrong, nothing runs. If ctx ends first, Run
// stops the kernel, even in an endless loop, and returns an error that wraps
// ctx.Err(); the buffers then hold a part of the result. A run may also
// end in a [*FaultError] or a [*FullError].
func (k *Kernel) Run(ctx context.Context, launch Launch, args ...Arg) (err error) {
	c, err := k.prepare(launch, args)
	if err != nil {
		return err
	}
	defer catch(k.path, &err)
	defer c.Release()
	if ctx == nil {
		return errors.New("the context is nil")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.conclude(k.program.Run(ctx, &c.dispatch))
}

// prepare checks a launch and its arguments.
func (k *Kernel) prepare(launch Launch, args []Arg) (c *call, err error) {
	if k == nil || k.program == nil {
		return nil, errors.New("the kernel was not compiled")
	}
	defer catch(k.path, &err)
	if k.closed.Load() {
		return nil, errors.New("the kernel is closed")
	}
	c = newCall(k)
	if err = launch.fill(&c.dispatch, &k.grid); err == nil {
		err = c.take(args)
	}
	if err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

// Close frees the kernel's code, once the runs in progress have ended. Later
// runs fail. Closing twice does no harm, and a kernel that is never closed is
// freed by the garbage collector.
func (k *Kernel) Close() {
	if k != nil && k.program != nil && !k.closed.Swap(true) {
		k.program.Close()
	}
}
