// The memory of side tables, which one pass hands on to the next, and one module to the next.

package opt

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/ssa"
)

// workspace is the running pass's until it returns. An arena frees nothing before
// that, so it is only for tables that a pass makes a bounded number of times.
type workspace struct {
	bools     scratch.Arena[bool]
	words     scratch.Arena[uint32]
	values    scratch.Arena[ir.Value]
	blocks    scratch.Arena[ir.Block]
	regions   scratch.Arena[analysis.Regions]
	roles     scratch.Arena[flowRole]
	variables scratch.Arena[ssa.Var]

	// A pass may still read a dominator tree that it has retired, so that is spare only for the next.
	retired, spare []*cfg.DomTree

	flowStructure, loopStructure ir.Structure

	// What these passes had when they last ran.
	ranges     analysis.ValueRanges
	memory     analysis.Memory
	numberer   numberer
	propagator propagator
	forwarder  forwarder
	lanes      laneRewriter
	simplifier simplifier
}

var workspaces scratch.Pool[workspace]

func (w *workspace) reset() {
	w.bools.Reset()
	w.words.Reset()
	w.values.Reset()
	w.blocks.Reset()
	w.regions.Reset()
	w.roles.Reset()
	w.variables.Reset()
	w.spare, w.retired = append(w.spare, w.retired...), w.retired[:0]
}

func (w *workspace) retire(tree *cfg.DomTree) {
	const mostTrees = 4
	if tree != nil && len(w.retired)+len(w.spare) < mostTrees {
		w.retired = append(w.retired, tree)
	}
}

func (w *workspace) spareTree() *cfg.DomTree {
	last := len(w.spare) - 1
	if last < 0 {
		return new(cfg.DomTree)
	}
	tree := w.spare[last]
	w.spare = w.spare[:last]
	return tree
}

// work returns the runner's workspace, or a new one for a unit that a pass has made.
func (u *unit) work() *workspace {
	if u.workspace == nil {
		u.workspace = new(workspace)
	}
	return u.workspace
}
