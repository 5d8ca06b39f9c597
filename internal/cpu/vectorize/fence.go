package vectorize

// What other threads must see in order. A workgroup stays on one thread, so most barriers ask nothing of the processor.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// fence emits the memory side of a barrier.
func (v *vectorizer) fence(x ir.Value) {
	args, in := v.f.Args(x), mir.Inst{Op: mir.Fence}
	if scope, _ := v.f.ScalarBits(args[len(args)-2]); spv.Scope(scope) == spv.ScopeDevice {
		in.Aux = mir.FenceAll
	}
	v.Emit(in)
}

// acquire follows an atomic. One that only loads is a plain gather, which later accesses could overtake.
func (v *vectorizer) acquire(x ir.Value) {
	if at := v.f.Address(x); at.Atomic == ir.OpAtomicLoad && at.Space != ir.SpaceShared && at.Space != ir.SpacePrivate {
		v.Emit(mir.Inst{Op: mir.Fence, Aux: mir.FenceLoads})
	}
}
