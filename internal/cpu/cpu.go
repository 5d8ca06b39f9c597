// Package cpu compiles a compute kernel to machine code, and runs it.
//
// The pipeline is all in this file: optimize, lower to scalars and flat memory,
// optimize again, and then for each version of the kernel vectorize, allocate
// registers and encode. Package frame says how the code and its caller meet.
package cpu

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/lower"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
	"github.com/weft/weft/internal/cpu/vectorize"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
)

// target is what differs between instruction sets.
type target interface {
	vectorize.Target
	Supported() error
	Registers() [mir.NumClasses]regalloc.Registers
	Encode(f *mir.Func, places []regalloc.Place, frames frame.Frames) []byte
	Call(code uintptr, context *frame.Header) frame.Status
}

// ErrNoExecutableMemory means that the system will not run generated code.
var ErrNoExecutableMemory = errors.New("the system refuses executable memory")

// Supported reports why this machine has no back end, if it has none.
func Supported() error {
	if host == nil {
		return fmt.Errorf("there is no machine-code back end for %s", runtime.GOARCH)
	}
	return host.Supported()
}

// Options steer the compiler.
type Options struct {
	FastMath    bool
	CheckBounds bool // an access that is out of bounds is a fault

	// The rest is for tests.

	Registers int  // if not 0, the allocator has only this many of each class; at least 4
	Vectors   int  // if not 0, the vectors in a chunk: 1, 2, 4, or 8 where invocations cooperate
	Check     bool // verify after each pass, and check the allocation
	// Observe, if set, sees each version of the kernel after allocation, and its code.
	Observe func(g frame.Geometry, f *mir.Func, code []byte)
}

// Compile makes machine code for an entry point of a specialized module, which it takes over.
func Compile(m *ir.Module, entry *ir.EntryPoint, options Options) (*Kernel, error) {
	if err := Supported(); err != nil {
		return nil, err
	}
	strict, err := m.FloatControls(entry)
	if err != nil {
		return nil, err
	}
	c := &compiler{options, m, entry}
	c.FastMath = c.FastMath && !strict
	entry.Exact = !m.RunsWholeGroups(entry) // before the optimizer removes what decides it
	m.EntryPoints = []*ir.EntryPoint{entry}
	if c.CheckBounds {
		lower.InsertBoundsChecks(m)
	}
	if err := c.optimize(m, opt.BeforeLowering); err != nil {
		return nil, err
	}
	usual, err := c.compile(false)
	if err != nil {
		return nil, err
	}
	return newKernel(usual, func() (*program, error) { return c.compile(true) }), nil
}

type compiler struct {
	Options
	module *ir.Module
	entry  *ir.EntryPoint
}

func (c *compiler) optimize(m *ir.Module, list []opt.Step) error {
	options := opt.Options{Target: opt.TargetCPU, FastMath: c.FastMath}
	if c.Check {
		options.AfterPass = func(_ string, m *ir.Module) error { return ir.Verify(m) }
		if err := ir.Verify(m); err != nil {
			return err
		}
	}
	return opt.Run(m, list, options)
}

// compile makes the code for ordinary buffers, or for ragged ones.
func (c *compiler) compile(ragged bool) (*program, error) {
	options := lower.Options{FastMath: c.FastMath, CheckBounds: c.CheckBounds, Ragged: ragged}
	f, needs, err := lower.Kernel(c.module, c.entry, options)
	if err != nil {
		return nil, err
	}
	if err := c.optimize(f.Module, opt.AfterLowering); err != nil {
		return nil, err
	}
	dom, loops, err := lower.Finish(f, options)
	if err != nil {
		return nil, err
	}
	p := &program{layout: frame.NewLayout(needs)}
	kernel := &vectorize.Kernel{Func: f, Layout: p.layout, FastMath: c.FastMath, Dom: dom, Loops: loops}
	if needs.Checks {
		p.sites = sitesOf(f)
	}
	plan := kernel.Plan(c.Vectors)
	p.unitCost, p.loops = kernel.UnitCost(plan[0]), loops.Len() > 2 // one is over chunks
	var code []byte
	for _, g := range plan {
		v := version{Geometry: g, entry: uintptr(len(code))}
		if code, v.frames, err = c.encode(code, kernel, g); err != nil {
			return nil, err
		}
		p.versions = append(p.versions, v)
	}
	if p.code, err = execmem.Map(code); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoExecutableMemory, err)
	}
	return p, nil
}

// encode appends the code of one version.
func (c *compiler) encode(code []byte, kernel *vectorize.Kernel, g frame.Geometry) ([]byte, frame.Frames, error) {
	f, registers := kernel.Vectorize(host, g), host.Registers()
	for class := range registers {
		if free := &registers[class].Free; c.Registers > 0 {
			*free = (*free)[:min(len(*free), c.Registers)]
		}
	}
	allocation, err := regalloc.Allocate(f, registers, c.Check)
	if err != nil {
		return nil, frame.Frames{}, err
	}
	frames, fits := kernel.Layout.PlaceFrames(g, allocation.SlotBytes)
	if !fits {
		return nil, frames, kernel.Func.Errorf(0, "the variables of one workgroup take more than %d bytes", frame.MaxWorkerBytes)
	}
	encoded := host.Encode(f, allocation.Places, frames)
	if c.Observe != nil {
		c.Observe(g, f, encoded)
	}
	code = append(code, encoded...)
	return append(code, make([]byte, -len(code)&(frame.Alignment-1))...), frames, nil
}
