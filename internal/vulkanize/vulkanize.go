// Package vulkanize turns a Go kernel into SPIR-V that any Vulkan 1.1 device
// takes, with no relaxed layout. Only 64-bit numbers and subgroups need a capability beyond Shader.
//
// The kernel is inlined and rid of the checks that cannot fail, and then written
// anew as scalars, by the definitions in the op table. Every integer becomes 32
// or 64 bits wide and every variable an array of words, so Go's layouts need no
// counterpart in std430. Where SPIR-V leaves a result undefined, the new code
// spells out weft's answer. Only then may the optimizer treat it as a shader.
//
// [Layout] says what a host has to bind.
package vulkanize

import (
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
)

// Options steer the compiler.
type Options struct {
	FastMath bool
	Check    bool // verify after each pass
}

// dropChecks follows inlining, while a check is still one instruction.
var dropChecks = []opt.Step{{Pass: opt.Number}, {Pass: opt.Ranges, Then: []opt.Step{{Pass: opt.Simplify}, {Pass: opt.Flow}}}, {Pass: opt.DeadCode}}

// Kernel returns the SPIR-V of one kernel of a module, which it does not change.
// The entry point is named main.
func Kernel(m *gokernel.Module, kernel int, options Options) ([]byte, *Layout, error) {
	code := m.Code.Clone()
	code.EntryPoints = code.EntryPoints[kernel : kernel+1]
	layout := newLayout(m.Kernels[kernel])
	layout.WholeGroups = code.RunsWholeGroups(code.EntryPoints[0])
	// Fast math waits: a GPU's results differ from the CPU's, so they must not decide a check.
	for _, list := range [...][]opt.Step{opt.Legalize, dropChecks} {
		if err := options.optimize(code, list, opt.Options{Target: opt.TargetCPU}); err != nil {
			return nil, nil, err
		}
	}
	shader, err := translate(code.Func(code.EntryPoints[0].Func), m.Kernels[kernel], layout, options.FastMath)
	if err != nil {
		return nil, nil, err
	}
	if err := ir.Verify(shader); err != nil {
		return nil, nil, err
	}
	err = options.optimize(shader, opt.Shader, opt.Options{Target: opt.TargetSPIRV, FastMath: options.FastMath, PreserveBindings: true})
	if err != nil {
		return nil, nil, err
	}
	for f := range shader.Funcs() {
		f.Control = 0 // it was for weft's inliner, and the driver's may do as it likes
		if !options.FastMath {
			forbidContraction(f)
		}
	}
	binary, err := spirv.Write(shader)
	return binary, layout, err
}

func (o Options) optimize(m *ir.Module, list []opt.Step, options opt.Options) error {
	if o.Check {
		options.AfterPass = func(_ string, m *ir.Module) error { return ir.Verify(m) }
	}
	return opt.Run(m, list, options)
}

func forbidContraction(f *ir.Func) {
	for v := range ir.Value(f.NumValues()) {
		switch in := f.Inst(v); in.Op {
		case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFma, ir.OpFNeg:
			in.Flags |= ir.NoContraction
			f.SetInst(v, in)
		}
	}
}
