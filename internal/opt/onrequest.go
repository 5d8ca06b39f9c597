// Passes that are in no list, and that a flag of spirv-opt asks for alone.

package opt

import "github.com/weft/weft/internal/ir"

var (
	// DeadFuncs is the part of [Shake] that removes functions.
	DeadFuncs = &Pass{Name: "deadfuncs", module: deadFuncs}
	// FoldSpec evaluates the operations on specialization constants whose operands are all known.
	FoldSpec = &Pass{Name: "foldspec", module: foldSpec}
)

func deadFuncs(_ *Options, m *ir.Module) (change, error) {
	if !shakeFuncs(m) {
		return unchanged, nil
	}
	forgetRemoved(m)
	return changedValues, nil
}

func foldSpec(_ *Options, m *ir.Module) (change, error) {
	return changedValues, Specialize(m, nil, false)
}

// NewPass makes a pass of a function that may change anything. The tests of what
// checks the optimizer's results make broken passes with it.
func NewPass(name string, apply func(*ir.Module)) *Pass {
	return &Pass{Name: name, module: func(_ *Options, m *ir.Module) (change, error) {
		apply(m)
		return changedFlow, nil
	}}
}
