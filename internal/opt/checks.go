// The checks of Go kernels. Only the first to fail in an invocation is reported,
// and the invocation goes on, so a check orders nothing but other checks.

package opt

import "github.com/weft/weft/internal/ir"

// cannotFail reports whether v is a check whose condition is true.
func (u *unit) cannotFail(v ir.Value) bool {
	if u.Op(v) != ir.OpCheck {
		return false
	}
	holds, known := u.ScalarBits(u.Arg(v, 0))
	return known && holds != 0
}

// mergeCheck removes a check whose condition a dominating one has checked, whatever each reports.
func (n *numberer) mergeCheck(v ir.Value) {
	cond := n.Arg(v, 0)
	if missing := n.NumValues() - len(n.checkedIn); missing > 0 {
		n.checkedIn = append(n.checkedIn, make([]ir.Block, missing)...)
	}
	if above := n.checkedIn[cond]; n.cannotFail(v) || above != 0 && n.tree.Dominates(above, n.block) {
		n.Remove(v)
		n.changed = changedValues
	} else {
		n.checkedIn[cond] = n.block
	}
}
