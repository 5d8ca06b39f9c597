package lower

// Lowering one instruction may need several blocks, so a block of the source
// becomes a run of them: its phis go in the first and its terminator in the last.

import "github.com/weft/weft/internal/ir"

func (l *lowering) terminator(b ir.Block) {
	f, info := l.source, l.source.Block(b)
	l.origin[l.At] = b
	switch f.Op(info.Term) {
	case ir.OpJump:
		l.Jump(l.first[info.Succs[0]])
	case ir.OpBranch:
		l.Branch(l.scalar(f.Arg(info.Term, 0)), l.first[info.Succs[0]], l.first[info.Succs[1]])
	case ir.OpSwitch:
		cases := make([]ir.Case, len(info.Cases))
		for i, c := range info.Cases {
			cases[i] = ir.Case{Value: c.Value, Target: l.first[c.Target]}
		}
		selector := l.scalar(f.Arg(info.Term, 0))
		if l.err == nil && isWide(f.Type(f.Arg(info.Term, 0))) {
			selector = l.caseNumber(pairOf(l.leavesOf(f.Arg(info.Term, 0))[0]), cases)
		}
		l.Switch(selector, l.first[info.Succs[0]], cases)
	case ir.OpReturn, ir.OpUnreachable:
		l.Jump(l.finish)
	default:
		l.fail("%s is not supported", f.Module.Foreign(f.Imm(info.Term)))
	}
	header := ir.Header{Construct: info.Construct, Merge: l.first[info.Merge], Continue: l.first[info.Continue], Control: info.Control}
	switch info.Construct {
	case ir.Selection:
		l.Block(l.At).Header = header
	case ir.Loop:
		l.Block(l.first[b]).Header = header
		if l.At != l.first[b] && len(info.Succs) > 1 && !leavesLoop(info, info.Succs[0]) && !leavesLoop(info, info.Succs[1]) {
			l.Block(l.At).Construct = ir.Selection // the header's own branch now needs a construct
		}
	}
}

func leavesLoop(header *ir.BlockInfo, target ir.Block) bool {
	return target == header.Merge || target == header.Continue
}

func (l *lowering) connectPhis(order []ir.Block) {
	f := l.source
	place := make([]int, f.NumBlocks()) // among the predecessors of the block in hand
	var args, highs []ir.Value
	for _, b := range order {
		for i, p := range f.Preds(b) {
			place[p] = i
		}
		for _, phi := range f.Block(b).Phis {
			l.current = phi
			for i, leaf := range l.leaves[phi] {
				args, highs = args[:0], highs[:0]
				for _, p := range l.Preds(l.first[b]) {
					from := l.leavesOf(f.Arg(phi, place[l.origin[p]]))
					if l.err != nil {
						return
					}
					args, highs = append(args, pairOf(from[i]).low), append(highs, pairOf(from[i]).high)
				}
				if l.SetArgs(pairOf(leaf).low, args...); isWide(leaf.Type) {
					l.SetArgs(pairOf(leaf).high, highs...)
				}
			}
		}
	}
}

// ownBlock moves on to a new block if this one may head a loop, so that it can head something else.
func (l *lowering) ownBlock() {
	next := l.NewBlock()
	l.Jump(next)
	l.At = next
}

// when emits cond ? compute() : usual, with compute behind a branch.
func (l *lowering) when(cond, usual ir.Value, compute func() ir.Value) ir.Value {
	l.ownBlock()
	then, merge := l.NewBlock(), l.NewBlock()
	l.Block(l.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	l.Branch(cond, then, merge)
	l.At = then
	computed := compute()
	l.Jump(merge)
	l.At = merge
	return l.Emit(ir.OpPhi, l.Type(usual), usual, computed)
}

// repeat emits a loop that runs body for each index below count, which is at least 1.
func (l *lowering) repeat(count uint32, body func(index ir.Value)) {
	l.ownBlock()
	header, after := l.At, l.NewBlock()
	index := l.Emit(ir.OpPhi, ir.U32)
	body(index)
	next := l.Emit(ir.OpIAdd, ir.U32, index, l.word(1))
	l.SetArgs(index, l.word(0), next)
	l.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: after, Continue: header}
	l.Branch(l.Emit(ir.OpULt, ir.Bool, next, l.word(count)), header, after)
	l.At = after
}
