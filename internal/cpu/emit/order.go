package emit

// The order in which blocks are encoded, and which need no code at all.

import (
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// layOut orders the blocks, cold ones last, and gives each a label.
// One that only jumps is left out, and takes its target's label.
func (w *Writer[Label, Test]) layOut() (order []mir.Block) {
	var cold []mir.Block
	w.labels = make([]Label, w.f.NumBlocks())
	for _, b := range w.f.Order {
		switch {
		case w.f.onlyJumps(b):
			continue
		case w.f.Block(b).Cold:
			cold = append(cold, b)
		default:
			order = append(order, b)
		}
		w.labels[b] = w.m.NewLabel()
	}
	var none Label
	for _, b := range slices.Backward(w.f.Order) { // a loop's header polls, so it has a label by now
		if w.labels[b] == none {
			w.labels[b] = w.labels[w.f.Succs(b)[0]]
		}
	}
	return append(order, cold...)
}

func (f *Function) onlyJumps(b mir.Block) bool {
	info := f.Block(b)
	return b != f.Order[0] && f.Op(info.Term) == mir.Jump && !slices.ContainsFunc(info.Insts, func(v mir.Value) bool {
		return f.Op(v) != mir.Move || f.Places[v] != f.Places[f.Args(v)[0]]
	})
}

func isLoopHeader(f *mir.Func, b mir.Block) bool {
	return slices.ContainsFunc(f.Block(b).Insts, func(v mir.Value) bool { return f.Op(v) == mir.Poll })
}
