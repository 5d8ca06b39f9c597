package lower

// The vectorizer goes by natural loops: it runs a block that ends in a break once,
// after the loop, with the lanes of all rounds. A subgroup operation there must see
// the lanes of its own round only, and one inside the loop orders what the rounds
// do to memory. So where a loop has any, the blocks of its construct that have
// effects are drawn into it, by edges back that are never taken.
//
// Nothing else can differ from the interpreter: within a round, both run each block
// once, with all the lanes that reach it.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// encloseRounds needs the constructs, so it comes before all else that changes the flow.
func encloseRounds(f *ir.Func) {
	var holds []bool // by block: it has a subgroup operation, or the construct that it heads has
	for b, info := range f.Blocks() {
		if slices.ContainsFunc(info.Insts, f.InvolvesSubgroup) {
			if holds == nil {
				holds = make([]bool, f.NumBlocks())
			}
			holds[b] = true
		}
	}
	if holds == nil {
		return
	}
	dom := cfg.Dominators(f)
	loops, err := cfg.FindLoops(f, dom)
	if err != nil {
		return // Finish reports it
	}
	structure, order := f.Structure(dom), dom.ReversePostorder()
	for _, b := range slices.Backward(order) {
		holds[structure.Parent(b)] = holds[structure.Parent(b)] || holds[b]
	}
	home := make([]ir.Block, f.NumBlocks()) // the innermost such loop around a block, other than one that it heads
	for _, b := range order {
		if home[b] = structure.Parent(b); !holds[home[b]] || !loops.IsHeader(home[b]) {
			home[b] = home[home[b]]
		}
	}
	drawn := make([]bool, f.NumBlocks())
	var ends []ir.Block
	for _, b := range slices.Backward(order) {
		if home[b] == 0 || loops.Contains(loops.Of(home[b]), b) {
			continue
		}
		drawn[b] = slices.ContainsFunc(f.Succs(b), func(s ir.Block) bool { return drawn[s] && home[s] == home[b] })
		hasEffect := func(v ir.Value) bool { return f.Effects(v) != 0 }
		if !drawn[b] && (holds[b] && loops.IsHeader(b) || slices.ContainsFunc(f.Block(b).Insts, hasEffect)) {
			drawn[b], ends = true, append(ends, b)
		}
	}
	for _, b := range ends {
		leadBack(f, home[b], b, len(f.Block(b).Insts))
	}
}
