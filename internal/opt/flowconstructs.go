// The part of the flow pass that reduces constructs: switches that have two outcomes,
// loops that never come round, and regions that nothing leaves early, or that an if inside can stand for.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// flowNesting bounds each walk from a block out through the constructs around it.
const flowNesting = 16

// reduceSwitches turns a switch on a select between two constants into an if.
func (r *flowRound) reduceSwitches() (reduced bool) {
	var s *ir.Structure
	for b, info := range r.Blocks() {
		if r.ending(b) != ir.OpSwitch || r.Op(r.Arg(info.Term, 0)) != ir.OpSelect {
			continue
		}
		choice := r.Args(r.Arg(info.Term, 0))
		yes, knownYes := r.ScalarBits(choice[1])
		no, knownNo := r.ScalarBits(choice[2])
		fallsThrough := func(arm ir.Block) bool { return !r.isExit(arm) && !r.isPlain(arm) }
		if !knownYes || !knownNo || slices.ContainsFunc(info.Succs, fallsThrough) {
			continue
		}
		if s == nil {
			s = r.findStructure()
		}
		breaksFromInside := func(p ir.Block) bool { return s.Enclosing(p) != b }
		if r.Target == TargetSPIRV && slices.ContainsFunc(r.Preds(info.Merge), breaksFromInside) {
			continue
		}
		builder := ir.Builder{Func: r.Func, At: b, Source: r.Inst(info.Term).Source}
		builder.Branch(choice[0], r.succTaken(info, yes), r.succTaken(info, no))
		reduced = true
	}
	return reduced
}

// reduceLoops turns each loop that never comes round into a region.
func (r *flowRound) reduceLoops() (reduced bool) {
	var s *ir.Structure
	var loops []ir.Block
	for header, info := range r.Blocks() {
		if info.Construct != ir.Loop {
			continue
		}
		if latch := r.latch(header); latch != 0 {
			if taken := r.onlySuccTaken(r.Block(latch)); taken == 0 || taken == header {
				continue
			}
		}
		if s == nil {
			s = r.findStructure()
		}
		if r.canBeRegion(s, header) {
			loops = append(loops, header)
		}
	}
	for _, header := range loops {
		if latch := r.latch(header); latch != 0 {
			r.dropPred(header, r.slot(latch, header))
			r.jump(latch, r.otherSucc(latch, header))
		}
	}
	for _, header := range loops {
		r.loopToRegion(header)
	}
	return len(loops) > 0
}

// latch returns the block that branches back to a loop's header, or 0.
func (r *flowRound) latch(header ir.Block) ir.Block {
	for _, p := range r.Preds(header) {
		if r.tree.Dominates(header, p) {
			return p
		}
	}
	return 0
}

func (r *flowRound) canBeRegion(s *ir.Structure, loop ir.Block) bool {
	info := r.Block(loop)
	if latch := r.latch(loop); latch != 0 && r.ending(latch) != ir.OpBranch {
		return false
	}
	if c := info.Continue; c != 0 && c != loop && r.roles[c].mergeOf == 0 {
		if preds := r.Preds(c); len(preds) != 1 || s.Enclosing(preds[0]) != loop || !r.needsNoExit(preds[0], c) {
			return false
		}
	} else if c != 0 && c != loop && slices.ContainsFunc(r.Preds(c), func(p ir.Block) bool { return !s.Contains(r.roles[c].mergeOf, p) }) {
		return false
	}
	if r.Target != TargetSPIRV || info.Merge == 0 {
		return true
	}
	// SPIR-V can leave a loop from inside a switch, but not a region.
	return !slices.ContainsFunc(r.Preds(info.Merge), func(p ir.Block) bool { return !r.onlyIfsBetween(s, p, loop) })
}

// onlyIfsBetween reports whether each construct around b and inside outer is an if.
func (r *flowRound) onlyIfsBetween(s *ir.Structure, b, outer ir.Block) bool {
	header := s.Enclosing(b)
	for range flowNesting {
		if header == outer || header == 0 || r.Block(header).Construct == ir.Loop || r.isSwitchLike(header) {
			break
		}
		header = s.Parent(header)
	}
	return header == outer
}

// needsNoExit reports whether an edge is still allowed when its target is no exit any more.
func (r *flowRound) needsNoExit(from, to ir.Block) bool {
	return r.ending(from) == ir.OpJump || r.ending(from) == ir.OpBranch && r.isExit(r.otherSucc(from, to))
}

func (r *flowRound) loopToRegion(header ir.Block) {
	info := r.Block(header)
	if r.ending(header) != ir.OpJump {
		rest := r.NewBlock()
		r.moveEnding(header, rest)
		r.Terminate(header, r.New(ir.Inst{Op: ir.OpJump, Source: r.Inst(r.Block(rest).Term).Source}), rest)
	}
	info.Header = ir.Header{Construct: ir.Selection, Merge: info.Merge}
}

// flowRegions is the tree of constructs, less the regions that have been dissolved.
type flowRegions struct {
	*flowRound
	structure *ir.Structure
	gone      []bool     // by header
	outer     []ir.Block // of a header that is gone, a construct around it
}

// reduceRegions works from the inside out.
func (r *flowRound) reduceRegions() {
	regions := flowRegions{flowRound: r}
	for _, b := range slices.Backward(r.tree.ReversePostorder()) {
		if r.Block(b).Construct != ir.Selection || r.ending(b) != ir.OpJump {
			continue
		}
		if regions.structure == nil {
			regions.structure = r.findStructure()
			regions.gone, regions.outer = r.work().bools.Make(r.NumBlocks()), r.work().blocks.Make(r.NumBlocks())
		}
		regions.reduce(b)
	}
}

// standing returns the innermost construct, of header and those around it, that is not gone.
func (r *flowRegions) standing(header ir.Block) ir.Block {
	found := header
	for r.gone[found] {
		found = r.outer[found]
	}
	for header != found {
		header, r.outer[header] = r.outer[header], found
	}
	return found
}

func (r *flowRegions) enclosing(b ir.Block) ir.Block { return r.standing(r.structure.Enclosing(b)) }

func (r *flowRegions) reduce(region ir.Block) {
	merge := r.Block(region).Merge
	if merge == 0 || r.hasOneWayOut(region, merge) && r.needsNoExit(r.Preds(merge)[0], merge) {
		r.dissolve(region)
		r.gone[region], r.outer[region], r.changed = true, r.structure.Parent(region), true
		return
	}
	if r.roles[merge].continueOf != 0 {
		return
	}
	if heir := r.heir(region, merge); heir != 0 {
		info := r.Block(heir)
		r.roles[info.Merge].mergeOf = 0
		r.dissolve(region)
		info.Construct, info.Merge = max(info.Construct, ir.Selection), merge
		r.roles[merge].mergeOf, r.changed = heir, true
	}
}

// hasOneWayOut reports whether only one block leads to the merge, from no construct further in.
func (r *flowRegions) hasOneWayOut(header, merge ir.Block) bool {
	preds := r.Preds(merge)
	return len(preds) == 1 && r.enclosing(preds[0]) == header
}

// heir returns a block directly inside the region that can take over its merge, or 0.
// It is where the ways to the merge part, or the construct around that place.
func (r *flowRegions) heir(region, merge ir.Block) ir.Block {
	heir := r.tree.Idom(merge)
	for i := 0; heir != region; i++ {
		outer := r.standing(r.structure.Parent(heir))
		if outer == region {
			break
		}
		if heir = outer; i == flowNesting || heir == 0 {
			return 0
		}
	}
	info := r.Block(heir)
	if heir == region || info.Construct == ir.NoConstruct && (r.ending(heir) != ir.OpBranch || r.enclosing(heir) != region) {
		return 0
	}
	// A selection can let go of a merge at which nothing meets.
	if own := info.Merge; own != 0 {
		if info.Construct == ir.Loop || r.ending(heir) != ir.OpBranch || r.roles[own].continueOf != 0 || !r.hasOneWayOut(heir, own) {
			return 0
		}
		if from := r.Preds(own)[0]; from != heir && !r.needsNoExit(from, own) {
			return 0
		}
	}
	if info.Construct == ir.Loop && !r.leavesOnlyFromBody(heir, merge) {
		return 0
	}
	// Only an if cannot be left from a construct inside it.
	if r.Target == TargetSPIRV && info.Construct != ir.Loop && r.ending(heir) == ir.OpBranch {
		for _, p := range r.Preds(merge) {
			if around := r.enclosing(p); around != region && around != heir {
				return 0
			}
		}
	}
	return heir
}

func (r *flowRegions) leavesOnlyFromBody(loop, merge ir.Block) bool {
	return !slices.ContainsFunc(r.Preds(merge), func(p ir.Block) bool { return r.structure.InContinueOf(loop, p) })
}
