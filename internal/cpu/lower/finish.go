package lower

// The last steps before vectorizing. They ignore the constructs, so the optimizer
// must not run after them.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// Finish brings an optimized kernel to the form that the vectorizer needs: no
// switches, and each loop entered by one jump and repeated by one jump. It also
// puts stores next to each other, and with fast math forms multiply-adds.
// It returns the dominators and loops of the result.
func Finish(f *ir.Func, options Options) (*cfg.DomTree, *cfg.Loops, error) {
	encloseRounds(f)
	for b, info := range f.Blocks() {
		if f.Op(info.Term) == ir.OpSwitch {
			expandSwitch(f, b)
		}
	}
	encloseCriticalSections(f)
	dom, bound := cfg.Dominators(f), f.NumBlocks()
	for _, b := range dom.ReversePostorder() {
		repeats := func(p ir.Block) bool { return int(p) < bound && dom.Dominates(b, p) }
		if slices.ContainsFunc(f.Preds(b), repeats) {
			latch := funnel(f, b, repeats)
			funnel(f, b, func(p ir.Block) bool { return p != latch })
		}
	}
	dom = cfg.Dominators(f)
	loops, err := cfg.FindLoops(f, dom)
	if err != nil {
		return nil, nil, err
	}
	if options.FastMath {
		contract(f, loops)
	}
	for _, info := range f.Blocks() {
		sinkStores(f, info.Insts)
	}
	return dom, loops, nil
}

// expandSwitch tests for one target after another.
func expandSwitch(f *ir.Func, head ir.Block) {
	info := f.Block(head)
	selector, succs, cases := f.Arg(info.Term, 0), info.Succs, info.Cases
	b := ir.Builder{Func: f, At: head, Source: f.Inst(info.Term).Source}
	values := map[ir.Block][]uint64{}
	for _, c := range cases {
		values[c.Target] = append(values[c.Target], c.Value)
	}
	// inherit moves an edge of the switch to the block in hand, keeping its place among the phi arguments.
	inherit := func(target ir.Block) {
		preds := f.Preds(target)
		preds[slices.Index(preds, head)] = b.At
		f.Block(b.At).Succs = []ir.Block{target}
	}
	for _, target := range succs[1:] {
		var taken ir.Value
		for _, value := range values[target] {
			if equal := b.Emit(ir.OpIEq, ir.Bool, selector, f.Splat(ir.U32, value)); taken == 0 {
				taken = equal
			} else {
				taken = b.Emit(ir.OpOr, ir.Bool, taken, equal)
			}
		}
		next := f.NewBlock()
		inherit(target)
		b.Branch(taken, target, next)
		b.At = next
	}
	inherit(succs[0])
	b.Jump(succs[0])
}

// funnel makes the chosen edges into a block arrive by one jump, and returns the block that jumps.
func funnel(f *ir.Func, target ir.Block, chosen func(ir.Block) bool) ir.Block {
	info := f.Block(target)
	preds := info.Preds
	split := func(all []ir.Value) (through, others []ir.Value) {
		for i, p := range preds {
			if chosen(p) {
				through = append(through, all[i])
			} else {
				others = append(others, all[i])
			}
		}
		return through, others
	}
	sources := slices.DeleteFunc(slices.Clone(preds), func(p ir.Block) bool { return !chosen(p) })
	if len(sources) == 1 && len(f.Succs(sources[0])) == 1 {
		return sources[0]
	}
	b := ir.Builder{Func: f, At: f.NewBlock()}
	for _, p := range sources {
		f.Retarget(p, target, b.At)
	}
	f.Block(b.At).Preds, info.Preds = sources, slices.DeleteFunc(slices.Clone(preds), chosen)
	b.Jump(target)
	for _, phi := range info.Phis {
		through, others := split(f.Args(phi))
		if len(through) > 1 {
			through[0] = b.Emit(ir.OpPhi, f.Type(phi), through...)
		}
		f.SetArgs(phi, append(others, through[0])...)
	}
	return b.At
}

// sinkStores moves each store down to the next instruction that has effects. The
// stores that end a kernel then come after all of its checks, and side by side.
func sinkStores(f *ir.Func, insts []ir.Value) {
	var waiting []ir.Value
	out := insts[:0]
	for _, v := range insts {
		switch {
		case f.Op(v) == ir.OpStoreAt:
			waiting = append(waiting, v)
		case f.Effects(v) == 0, f.Op(v) == ir.OpCheck: // after a fault, what the buffers hold is unspecified
			out = append(out, v)
		default:
			out, waiting = append(append(out, waiting...), v), waiting[:0]
		}
	}
	copy(insts[len(out):], waiting)
}
