// What ranges know of Go kernels: when arithmetic fits its type, and the limits of a launch.
// A check tells them nothing, since an invocation goes on after one has failed.

package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// fitInts decides a Fits op on integers of type t. Sums, differences and products
// are extreme at the corners of their ranges, so all fit if those do.
func fitInts(op ir.Op, t ir.Type, a, b Int) Int {
	fits := func(x, y uint64) bool { return op.Eval(ir.Bool, t, x&t.Mask(), y&t.Mask(), 0) != 0 }
	if op == ir.OpUAddFits || op == ir.OpUMulFits {
		return verdict(fits(a.UMax, b.UMax), !fits(a.UMin, b.UMin))
	}
	aMin, aMax, bMin, bMax := uint64(a.SMin), uint64(a.SMax), uint64(b.SMin), uint64(b.SMax)
	return verdict(fits(aMin, bMin) && fits(aMin, bMax) && fits(aMax, bMin) && fits(aMax, bMax), false)
}

// goLimit is one more than a Go kernel's ids and lengths can be, or 0 in any other module.
func goLimit(m *ir.Module) uint64 {
	if len(m.EntryPoints) == 0 || slices.ContainsFunc(m.EntryPoints, func(e *ir.EntryPoint) bool { return !e.Exact }) {
		return 0
	}
	return 1 << 31
}
