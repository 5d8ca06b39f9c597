// The Invariant decoration promises that two shaders which compute a value alike get the same
// bits. Fast math would break that, since what it rewrites depends on the code around.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// HasInvariant reports whether a variable or a member is Invariant. [Run] then ignores [Options.FastMath].
func HasInvariant(m *ir.Module) bool {
	for _, info := range m.Globals() {
		if info.Has(spv.DecorationInvariant) {
			return true
		}
	}
	for t := range ir.Type(m.NumTypes()) {
		if slices.ContainsFunc(m.Type(t).Members, func(member ir.Member) bool { return member.Has(spv.DecorationInvariant) }) {
			return true
		}
	}
	return false
}
