// The part of the flow pass that turns a return out of an inlined loop into a break. SPIR-V
// cannot leave a loop and the region around it at once, so the writer would need a flag and
// a test after the loop. If nothing follows the loop, it can have the region's merge instead.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// endRegionsWithLoops leaves the old merges unreachable.
func (r *flowRound) endRegionsWithLoops() (changed bool) {
	if r.Target != TargetSPIRV {
		return false
	}
	var s *ir.Structure
	var loops []ir.Block
	for loop, info := range r.Blocks() {
		if info.Construct != ir.Loop || !r.onlyLeavesRegion(info.Merge) {
			continue
		}
		if s == nil {
			s = r.findStructure()
		}
		if r.canEndRegion(s, loop) {
			loops = append(loops, loop)
		}
	}
	for _, loop := range loops {
		r.endRegionWith(loop)
	}
	return len(loops) > 0
}

// onlyLeavesRegion reports whether b does nothing but jump to the merge of a region.
func (r *flowRound) onlyLeavesRegion(b ir.Block) bool {
	if b == 0 || r.ending(b) != ir.OpJump || len(r.Block(b).Insts) > 0 || r.Block(b).Construct != ir.NoConstruct || r.roles[b].continueOf != 0 {
		return false
	}
	role := r.roles[r.Succs(b)[0]]
	return role.mergeOf != 0 && role.continueOf == 0 && r.Block(role.mergeOf).Construct == ir.Selection && r.ending(role.mergeOf) == ir.OpJump
}

// canEndRegion reports whether every other way out of the region starts in the body of the loop.
func (r *flowRound) canEndRegion(s *ir.Structure, loop ir.Block) bool {
	const mostBreaks = 16 // a phi is copied whenever it grows
	own := r.Block(loop).Merge
	merge := r.Succs(own)[0]
	if s.Parent(loop) != r.roles[merge].mergeOf || len(r.Preds(merge)) < 2 || len(r.Preds(own)) > mostBreaks || r.Block(merge).Construct == ir.Loop {
		return false
	}
	return !slices.ContainsFunc(r.Preds(merge), func(p ir.Block) bool {
		return p != own && (s.Loop(p) != loop || s.InContinue(p) || slices.Contains(r.Succs(p), own))
	})
}

func (r *flowRound) endRegionWith(loop ir.Block) {
	own := r.Block(loop).Merge
	merge := r.Succs(own)[0]
	info, slot := r.Block(merge), r.slot(own, merge)
	for i, p := range slices.Backward(r.Preds(own)) {
		r.Retarget(p, own, merge)
		info.Preds = append(info.Preds, p)
		for _, phi := range info.Phis {
			arg := r.Arg(phi, slot)
			if r.BlockOf(arg) == own {
				arg = r.Arg(arg, i)
			}
			r.SetArgs(phi, append(slices.Clone(r.Args(phi)), arg)...)
		}
		r.dropPred(own, i)
	}
	r.dissolve(r.roles[merge].mergeOf)
	r.Block(loop).Merge, r.roles[merge].mergeOf = merge, loop
}
