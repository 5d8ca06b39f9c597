// Package cpu compiles a compute kernel to machine code, and runs it.
//
// The pipeline is all in this file: optimize, lower to scalars and flat memory,
// optimize again, and then for each version of the kernel vectorize, allocate
// registers and encode. Package frame says how the code and its caller meet.
package cpu

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/lower"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
	"github.com/weft/weft/internal/cpu/vectorize"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
)

// ErrNoExecutableMemory means that the system will not run generated code.
var ErrNoExecutableMemory = errors.New("the system refuses executable memory")

// Options steer the compiler.
type Options struct {
	FastMath    bool
	CheckBounds bool // an access that is out of bounds is a fault
	// Target is the instruction set, or nil for this processor's. [Inspect] takes any.
	Target Target
	// AfterPass, if set, sees the module after each pass that changed it, and after [Lowering] and [Finishing].
	AfterPass func(pass string, m *ir.Module)

	// The rest is for tests.

	Registers int  // if not 0, the allocator has only this many of each class; at least 4
	Vectors   int  // if not 0, the vectors in a chunk: 1, 2, 4, or 8 where invocations cooperate
	Check     bool // verify after each pass, and check the allocation
	// Observe, if set, sees each version of the kernel after allocation, and its code.
	Observe func(g frame.Geometry, f *mir.Func, code []byte)
}

// The steps between the optimizer's passes, as [Options.AfterPass] is told them.
const (
	Lowering  = "lower"
	Finishing = "finish"
)

// Compile makes machine code for an entry point of a specialized module, which it takes over.
func Compile(m *ir.Module, entry *ir.EntryPoint, options Options) (*Kernel, error) {
	if options.Target == nil {
		options.Target = host
	}
	if err := canRun(options.Target); err != nil {
		return nil, err
	}
	c, err := newCompiler(m, entry, options)
	if err != nil {
		return nil, err
	}
	usual, err := c.load(nil, false)
	if err != nil {
		return nil, err
	}
	return newKernel(usual, c.load), nil
}

// Listing is one version of a kernel.
type Listing struct {
	frame.Geometry
	Func *mir.Func // after allocation, with its trace
	Code []byte
	*regalloc.Allocation
	Kernel *vectorize.Kernel // with its notes; all versions share it
}

// Inspect compiles as [Compile] does, for the target of the options and on any
// machine. It returns the versions of the kernel, the main one first, and runs nothing.
func Inspect(m *ir.Module, entry *ir.EntryPoint, options Options) ([]Listing, error) {
	if options.Target == nil {
		return nil, errors.New("there is no target to compile for")
	}
	c, err := newCompiler(m, entry, options)
	if err != nil {
		return nil, err
	}
	c.notes = &vectorize.Notes{}
	_, _, err = c.compile(nil, false)
	return c.listings, err
}

// newCompiler does what is the same for every variant.
func newCompiler(m *ir.Module, entry *ir.EntryPoint, options Options) (*compiler, error) {
	strict, err := m.FloatControls(entry)
	if err != nil {
		return nil, err
	}
	c := &compiler{Options: options, module: m, entry: entry}
	c.FastMath = c.FastMath && !strict
	entry.Exact = !m.RunsWholeGroups(entry) // before the optimizer removes what decides it
	m.EntryPoints = []*ir.EntryPoint{entry}
	if c.CheckBounds {
		lower.InsertBoundsChecks(m)
	}
	if err := c.optimize(m, opt.BeforeLowering); err != nil {
		return nil, err
	}
	return c, m.CheckNesting() // inlining adds up the depths
}

type compiler struct {
	Options
	module *ir.Module
	entry  *ir.EntryPoint

	notes    *vectorize.Notes // only for Inspect
	listings []Listing
}

func (c *compiler) show(pass string, m *ir.Module) {
	if c.AfterPass != nil {
		c.AfterPass(pass, m)
	}
}

func (c *compiler) optimize(m *ir.Module, list []opt.Step) error {
	options := opt.Options{Target: opt.TargetCPU, FastMath: c.FastMath}
	if c.Check || c.AfterPass != nil {
		options.AfterPass = func(pass string, m *ir.Module) error {
			if c.show(pass, m); c.Check {
				return ir.Verify(m)
			}
			return nil
		}
	}
	if c.Check {
		if err := ir.Verify(m); err != nil {
			return err
		}
	}
	return opt.Run(m, list, options)
}

// load compiles, and puts the code where it can run.
func (c *compiler) load(d *launch.Dispatch, ragged bool) (*program, error) {
	p, code, err := c.compile(d, ragged)
	if err != nil {
		return nil, err
	}
	if p.code, err = execmem.Map(code); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoExecutableMemory, err)
	}
	return p, nil
}

// compile makes the code for ordinary buffers or for ragged ones, and for the images and samplers of d, which may be nil.
func (c *compiler) compile(d *launch.Dispatch, ragged bool) (*program, []byte, error) {
	options := lower.Options{FastMath: c.FastMath, CheckBounds: c.CheckBounds, Ragged: ragged, Dispatch: d}
	f, needs, err := lower.Kernel(c.module, c.entry, options)
	if err != nil {
		return nil, nil, err
	}
	c.show(Lowering, f.Module)
	if err := c.optimize(f.Module, opt.AfterLowering); err != nil {
		return nil, nil, err
	}
	dom, loops, err := lower.Finish(f, options)
	if err != nil {
		return nil, nil, err
	}
	c.show(Finishing, f.Module)
	p := &program{ragged: ragged, layout: frame.NewLayout(needs)}
	kernel := &vectorize.Kernel{Func: f, Layout: p.layout, FastMath: c.FastMath, Dom: dom, Loops: loops, Notes: c.notes}
	if needs.Checks {
		p.sites, p.spins = sitesOf(f), maySpin(f, loops)
	}
	plan := kernel.Plan(c.Target, c.Vectors)
	p.unitCost, p.loops = kernel.UnitCost(plan[0]), loops.Len() > 2 // one is over chunks
	var code []byte
	for _, g := range plan {
		v := version{Geometry: g, entry: uintptr(len(code))}
		if code, v.frames, err = c.encode(code, kernel, g); err != nil {
			return nil, nil, err
		}
		p.versions = append(p.versions, v)
	}
	return p, code, nil
}

// encode appends the code of one version.
func (c *compiler) encode(code []byte, kernel *vectorize.Kernel, g frame.Geometry) ([]byte, frame.Frames, error) {
	f := kernel.Vectorize(c.Target, g)
	registers := c.Target.Prepare(f)
	for class := range registers {
		if free := &registers[class].Free; c.Registers > 0 {
			*free = (*free)[:min(len(*free), c.Registers)]
		}
	}
	f.Attribute(0)
	allocation, err := regalloc.Allocate(f, registers, c.Check)
	if err != nil {
		return nil, frame.Frames{}, err
	}
	frames, fits := kernel.Layout.PlaceFrames(g, allocation.SlotBytes, emit.SavedBytes(registers))
	if !fits {
		return nil, frames, kernel.Func.Errorf(0, "the variables of one workgroup take more than %d bytes", frame.MaxWorkerBytes)
	}
	encoded, err := c.Target.Encode(emit.Function{Func: f, Places: allocation.Places, Registers: registers, Frames: frames})
	if err != nil {
		return nil, frames, kernel.Func.Errorf(0, "%v", err)
	}
	if c.Observe != nil {
		c.Observe(g, f, encoded)
	}
	if c.notes != nil {
		c.listings = append(c.listings, Listing{g, f, encoded, allocation, kernel})
	}
	code = append(code, encoded...)
	return append(code, make([]byte, -len(code)&(frame.Alignment-1))...), frames, nil
}
