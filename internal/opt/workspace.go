// The memory of side tables, which one pass hands on to the next, and one module to the next.

package opt

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// workspace is the running pass's until it returns. An arena frees nothing before
// that, so it is only for tables that a pass makes a bounded number of times.
type workspace struct {
	bools   scratch.Arena[bool]
	words   scratch.Arena[uint32]
	values  scratch.Arena[ir.Value]
	blocks  scratch.Arena[ir.Block]
	regions scratch.Arena[analysis.Regions]
	roles   scratch.Arena[flowRole]

	// What these passes had when they last ran.
	ranges     analysis.ValueRanges
	memory     analysis.Memory
	numberer   numberer
	propagator propagator
	forwarder  forwarder
	lanes      laneRewriter
}

var workspaces scratch.Pool[workspace]

func (w *workspace) reset() {
	w.bools.Reset()
	w.words.Reset()
	w.values.Reset()
	w.blocks.Reset()
	w.regions.Reset()
	w.roles.Reset()
}

// work returns the runner's workspace, or a new one for a unit that a pass has made.
func (u *unit) work() *workspace {
	if u.workspace == nil {
		u.workspace = new(workspace)
	}
	return u.workspace
}
