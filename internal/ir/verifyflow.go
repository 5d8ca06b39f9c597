package ir

// The rules for blocks, edges and constructs.

import "slices"

func (v *verifier) hasBlock(b Block) bool { return int(b) < len(v.f.blocks) && v.f.blocks[b] != nil }

// blockError reports a fault at the terminator of b, which is known to exist.
func (v *verifier) blockError(b Block, why fault) error {
	return v.f.Errorf(v.f.blocks[b].Term, "block %d: %s", b, why)
}

// edges checks that the lists of successors and predecessors tell of one graph.
func (v *verifier) edges() error {
	f := v.f
	if !v.hasBlock(Entry) || len(f.blocks[Entry].Preds) != 0 {
		return f.Errorf(0, "it needs an entry block that has no predecessor")
	}
	// The edges into each block are chained, which keeps a large switch linear.
	type link struct {
		from Block
		next uint32
	}
	links := make([]link, 1, 2*len(f.blocks))
	marks := make([]struct{ lastLink, leadsTo uint32 }, len(f.blocks))
	for b, info := range f.Blocks() {
		if info.Term == 0 || int(info.Term) >= len(f.nodes) || int(f.nodes[info.Term].Pos) >= len(v.m.positions.items) {
			return f.Errorf(0, "block %d has no terminator", b)
		}
		for _, s := range info.Succs {
			if !v.hasBlock(s) {
				return v.blockError(b, faultf("it leads to block %d, which does not exist", s))
			}
			if links[marks[s].lastLink].from == b {
				return v.blockError(b, faultf("it has two edges to block %d", s))
			}
			links = append(links, link{b, marks[s].lastLink})
			marks[s].lastLink = uint32(len(links) - 1)
		}
	}
	for b, info := range f.Blocks() {
		count := 0
		for at := marks[b].lastLink; at != 0; at = links[at].next {
			marks[links[at].from].leadsTo = uint32(b)
			count++
		}
		for _, p := range info.Preds {
			if !v.hasBlock(p) || marks[p].leadsTo != uint32(b) {
				return v.blockError(b, faultf("it lists predecessor %d more often than that leads to it", p))
			}
			marks[p].leadsTo = 0
		}
		if count != len(info.Preds) {
			return v.blockError(b, faultf("%d blocks lead to it, but it lists %d predecessors", count, len(info.Preds)))
		}
	}
	return nil
}

func (v *verifier) terminator(b Block) fault {
	info := v.f.blocks[b]
	why, succs := fault(""), 0
	switch v.in.Op {
	case OpJump:
		why, succs = v.takes(), 1
	case OpBranch:
		why, succs = v.takes(Bool), 2
	case OpSwitch:
		why, succs = v.cases(info), max(len(info.Succs), 1)
	case OpReturn:
		if v.f.Result != Void {
			why = v.takes(v.f.Result)
		} else {
			why = v.takes()
		}
	default:
		why = v.takes()
	}
	if why == "" && len(info.Succs) != succs {
		return faultf("it has %d successors, not %d", len(info.Succs), succs)
	}
	return first(why, v.resultIs(Void))
}

func (v *verifier) cases(info *BlockInfo) fault {
	if len(v.args) != 1 || !v.args[0].IsInt() || len(info.Succs) == 0 {
		return "it takes one scalar integer and a default target"
	}
	values, targets := make([]uint64, len(info.Cases)), make([]Block, 0, len(info.Cases)+1)
	for i, c := range info.Cases {
		if c.Value > v.args[0].Mask() {
			return faultf("case %d does not fit in %s", c.Value, v.name(v.args[0]))
		}
		values[i], targets = c.Value, append(targets, c.Target)
	}
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] {
			return faultf("case %d appears twice", values[i])
		}
	}
	targets = append(targets, info.Succs[0])
	slices.Sort(targets)
	if !slices.Equal(slices.Compact(targets), slices.Sorted(slices.Values(info.Succs))) {
		return "its successors are not the targets of its cases"
	}
	return ""
}

// flowMark is what the check of structure notes about a block.
type flowMark struct {
	passed, isMerge, isContinue, hasBackEdge bool
	isArm                                    bool // a selection's header branches to it
}

// flow checks reachability, reducibility and structure.
func (v *verifier) flow() error {
	marks := make([]flowMark, len(v.f.blocks))
	for b := range v.f.Blocks() {
		if !v.dom.Reachable(b) {
			return v.blockError(b, "nothing reaches it")
		}
	}
	for _, b := range v.dom.ReversePostorder() {
		if why := first(v.ending(b, marks), v.header(b, marks)); why != "" {
			return v.blockError(b, why)
		}
	}
	s := v.tree.Compute(v.f, &v.dom)
	for _, b := range v.dom.ReversePostorder() {
		if why := v.branches(s, b, marks); why != "" {
			return v.blockError(b, why)
		}
	}
	return nil
}

func (v *verifier) ending(b Block, marks []flowMark) fault {
	info := v.f.blocks[b]
	switch op := v.f.Op(info.Term); {
	case op >= NumOps || !op.Is(Terminator) && op != OpForeign:
		return "its last instruction is no terminator"
	case op == OpForeign && len(info.Succs) != 0:
		return "a foreign instruction ends it, so it can have no successor"
	case op != OpSwitch && len(info.Cases) != 0:
		return "only a switch has cases"
	case op == OpSwitch && info.Construct != Selection:
		return "a switch must head a selection"
	}
	marks[b].passed = true
	for _, s := range info.Succs {
		if marks[s].passed && !v.dom.Dominates(s, b) {
			return faultf("the flow is irreducible: the cycle through block %d has two entries", s)
		}
		marks[s].isArm = marks[s].isArm || info.Construct == Selection
	}
	return ""
}

func (v *verifier) header(b Block, marks []flowMark) fault {
	h := &v.f.blocks[b].Header
	switch {
	case h.Construct > Loop:
		return "it heads an unknown kind of construct"
	case h.Construct == NoConstruct && h.Merge != 0:
		return "it has a merge but heads no construct"
	case h.Construct != Loop && h.Continue != 0:
		return "it has a continue block but heads no loop"
	}
	if h.Merge != 0 {
		switch {
		case !v.hasBlock(h.Merge) || h.Merge == b || !v.dom.Dominates(b, h.Merge):
			return faultf("it does not strictly dominate its merge, block %d", h.Merge)
		case marks[h.Merge].isMerge:
			return faultf("its merge, block %d, is the merge of another header too", h.Merge)
		}
		marks[h.Merge].isMerge = true
	}
	if h.Continue != 0 && h.Continue != b {
		switch {
		case !v.hasBlock(h.Continue) || !v.dom.Dominates(b, h.Continue):
			return faultf("it does not dominate its continue block, %d", h.Continue)
		case h.Continue == h.Merge:
			return "its merge is its continue block too"
		case marks[h.Continue].isContinue:
			return faultf("its continue block, %d, is that of another loop too", h.Continue)
		}
		marks[h.Continue].isContinue = true
	}
	return ""
}

func (v *verifier) branches(s *Structure, b Block, marks []flowMark) fault {
	if header, loop := s.MergeOf(b), s.ContinueOf(b); header != 0 && loop != 0 && s.Parent(header) != loop {
		return faultf("it continues loop %d and merges construct %d, which is not directly inside that loop", loop, header)
	}
	info, onward := v.f.blocks[b], 0
	for _, to := range info.Succs {
		var why fault
		switch {
		case v.dom.Dominates(to, b):
			why = v.backEdge(s, b, to, &marks[to])
		case s.ContinueOf(to) != 0:
			why = exitEdge(s, b, to, s.ContinueOf(to))
		case s.MergeOf(to) != 0:
			why = exitEdge(s, b, to, s.MergeOf(to))
		case s.Parent(to) != s.Enclosing(b):
			why = faultf("its edge to block %d leaves a construct by neither a merge nor a continue block", to)
		case s.InContinue(b) && !s.InContinueOf(s.Loop(b), to):
			why = faultf("its edge to block %d leaves a continue construct for the body of the loop", to)
		case !marks[to].isArm: // otherwise a case falls through
			onward++
		}
		if why != "" {
			return why
		}
	}
	if onward > 1 {
		return "it branches two ways, neither of them an exit, without heading a selection"
	}
	return ""
}

func exitEdge(s *Structure, from, to, header Block) fault {
	if !s.Contains(header, from) {
		return faultf("its edge to block %d comes from outside the construct of block %d", to, header)
	}
	return ""
}

func (v *verifier) backEdge(s *Structure, from, to Block, mark *flowMark) fault {
	h := &v.f.blocks[to].Header
	switch {
	case h.Construct != Loop:
		return faultf("it branches back to block %d, which heads no loop", to)
	case !s.Contains(to, from) || h.Continue != to && !s.InContinueOf(to, from):
		return faultf("it branches back to block %d from outside that loop's continue construct", to)
	case mark.hasBackEdge:
		return faultf("it is the second to branch back to block %d", to)
	}
	mark.hasBackEdge = true
	return ""
}
