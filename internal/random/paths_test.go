package random_test

// The paths that a program takes through weft.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/arm64"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/random/program"
	"github.com/weft/weft/internal/spirv"
)

// runner runs a kernel that is ready.
type runner func(context.Context, *launch.Dispatch) error

// path is one way to run a module, which must end as the interpreter does.
type path struct {
	name        string
	run         runner
	checkBounds bool // and so does the interpreter that it is compared with
	inexact     bool // it may give other bits, but must stay in bounds
}

// errSame ends a path whose module has the very bytes of one that has passed.
var errSame = errors.New("the module has run before")

// stage is a module that some paths start from. It is made once, and they must not change it.
type stage func() (*ir.Module, error)

// then returns the stage that change makes of a copy of this one.
func (s stage) then(change func(*ir.Module) (*ir.Module, error)) stage {
	return sync.OnceValues(func() (*ir.Module, error) {
		m, err := s()
		if err != nil {
			return nil, err
		}
		return change(m.Clone())
	})
}

func (s stage) specialized() stage {
	return s.then(func(m *ir.Module) (*ir.Module, error) { return m, opt.Specialize(m, nil, true) })
}

func (s stage) optimized(list []opt.Step, options opt.Options, verify bool) stage {
	if verify {
		options.AfterPass = func(_ string, m *ir.Module) error { return ir.Verify(m) }
	}
	return s.then(func(m *ir.Module) (*ir.Module, error) {
		if err := opt.Run(m, list, options); err != nil {
			return nil, err
		}
		return m, ir.Verify(m)
	})
}

// rewritten is the module after it was written as SPIR-V, shown to validate, and read back.
func (s stage) rewritten(validate func(binary []byte) error) stage {
	return s.then(func(m *ir.Module) (*ir.Module, error) {
		binary, err := spirv.Write(m)
		if err == nil && validate != nil {
			err = validate(binary)
		}
		if err != nil {
			return nil, err
		}
		return spirv.Read(binary)
	})
}

func (s stage) interpreted(checkBounds bool) runner {
	return func(ctx context.Context, d *launch.Dispatch) error {
		m, err := s()
		if err != nil {
			return err
		}
		code, err := interp.New(m, m.EntryPoints[0])
		if err != nil {
			return err
		}
		code.CheckBounds, d.Threads = checkBounds, 1
		return code.Run(ctx, d)
	}
}

func (s stage) compiled(options cpu.Options) runner {
	return func(ctx context.Context, d *launch.Dispatch) error {
		m, err := s()
		if err != nil {
			return err
		}
		m = m.Clone()
		kernel, err := cpu.Compile(m, m.EntryPoints[0], options)
		if err != nil {
			return err
		}
		defer kernel.Close()
		return kernel.Run(ctx, d)
	}
}

// plan says which paths a module takes. The costly checks are for a sample of the programs.
type plan struct {
	dialect     program.Dialect
	cooperates  bool
	hasFloats   bool
	turn        uint64 // decides which widths get few registers, and which starts from the unoptimized module
	verify      bool   // after each pass, and the allocation of registers too
	checkBounds bool
	fastMath    bool
	validate    func(binary []byte) error // or nil
}

func planOf(p *program.Program) plan {
	// SPIR-V cannot choose between pointers to locals, so machine code checks the bounds of both.
	mayCheck := p.Dialect == program.Defined || p.Dialect == program.Loose && p.Features&program.Pointers == 0
	return plan{
		dialect: p.Dialect, cooperates: p.Features&program.Barriers != 0, hasFloats: p.Features&program.Floats != 0, turn: p.Way,
		verify: sampled(p, 8, 16), checkBounds: mayCheck && sampled(p, 16, 10), fastMath: sampled(p, 24, 12),
	}
}

// sampled is true of one program in n. Each use takes a byte of its own.
func sampled(p *program.Program, shift, n uint64) bool { return p.Way>>shift&0xff%n == 1 }

// paths returns the reference's stage, and all that is compared with it.
func (p plan) paths(m *ir.Module) (reference stage, paths []path) {
	source := stage(func() (*ir.Module, error) { return m, nil })
	reference = source.specialized()
	forCPU := reference.optimized(opt.BeforeLowering, opt.Options{Target: opt.TargetCPU}, p.verify)
	paths = []path{{name: "the CPU's optimized IR", run: forCPU.interpreted(false)}}
	if cpu.Supported() == nil {
		paths = append(paths, p.machinePaths(reference, forCPU)...)
	}
	if p.dialect == program.Go {
		return reference, paths
	}
	validate := p.validate
	if p.dialect != program.Defined {
		validate = nil
	}
	written := source.rewritten(validate)
	paths = append(paths, path{name: "SPIR-V read back", run: written.specialized().interpreted(false)})
	if p.dialect == program.Defined {
		var last []byte
		isNew := func(binary []byte) error {
			if bytes.Equal(binary, last) {
				return errSame
			} else if last = binary; validate != nil {
				return validate(binary)
			}
			return nil
		}
		for _, goal := range []string{"-O", "-Os"} {
			optimized := written.optimized(opt.Shader, opt.Options{Target: opt.TargetSPIRV, Size: goal == "-Os"}, p.verify)
			paths = append(paths, path{name: goal, run: optimized.rewritten(isNew).specialized().interpreted(false)})
		}
	}
	return reference, paths
}

func (p plan) machinePaths(unoptimized, optimized stage) (paths []path) {
	widths := []int{1, 2, 4}
	if p.cooperates {
		widths = append(widths, 8)
	}
	for i, vectors := range widths {
		from, options := optimized, cpu.Options{Vectors: vectors, Check: p.verify, Target: someTarget(p.turn >> 4)}
		if (p.turn+uint64(i))%2 == 1 {
			options.Registers = 4 + int(p.turn>>3&1)
		}
		if p.turn>>1%uint64(len(widths)) == uint64(i) { // the others save the time of the first passes
			from = unoptimized
		}
		paths = append(paths, path{name: fmt.Sprintf("machine code of %d vectors and %d registers", vectors, options.Registers), run: from.compiled(options)})
	}
	if p.checkBounds {
		paths = append(paths, path{name: "machine code that checks bounds", run: unoptimized.compiled(cpu.Options{CheckBounds: true}), checkBounds: true})
	}
	if p.fastMath {
		paths = append(paths, path{name: "machine code with fast math", run: unoptimized.compiled(cpu.Options{FastMath: true}), inexact: p.hasFloats})
	}
	return paths
}

// someTarget is this processor's, which on arm64 at times keeps to Armv8.0, or branches as a huge kernel must.
func someTarget(turn uint64) cpu.Target {
	if runtime.GOARCH != "arm64" || turn%2 == 0 {
		return nil
	}
	return arm64.Target{Far: turn%4 == 1}
}
