// Package blockorder decides, for any target, in which order the blocks of an
// allocated function are encoded, and which need no code at all.
package blockorder

import (
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// LayOut orders the blocks, cold ones last, and returns a label for each block.
// One that only jumps is left out, and takes its target's label.
func LayOut[Label comparable](f *mir.Func, places []regalloc.Place, newLabel func() Label) (order []mir.Block, labels []Label) {
	var cold []mir.Block
	labels = make([]Label, f.NumBlocks())
	for _, b := range f.Order {
		switch {
		case onlyJumps(f, places, b):
			continue
		case f.Block(b).Cold:
			cold = append(cold, b)
		default:
			order = append(order, b)
		}
		labels[b] = newLabel()
	}
	var none Label
	for _, b := range slices.Backward(f.Order) { // a loop's header polls, so it has a label by now
		if labels[b] == none {
			labels[b] = labels[f.Succs(b)[0]]
		}
	}
	return append(order, cold...), labels
}

func onlyJumps(f *mir.Func, places []regalloc.Place, b mir.Block) bool {
	info := f.Block(b)
	return b != f.Order[0] && f.Op(info.Term) == mir.Jump && !slices.ContainsFunc(info.Insts, func(v mir.Value) bool {
		return f.Op(v) != mir.Move || places[v] != places[f.Args(v)[0]]
	})
}

// IsLoopHeader reports whether a loop starts at b.
func IsLoopHeader(f *mir.Func, b mir.Block) bool {
	return slices.ContainsFunc(f.Block(b).Insts, func(v mir.Value) bool { return f.Op(v) == mir.Poll })
}
