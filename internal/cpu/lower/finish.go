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
func Finish(f *ir.Func, options Options) {
	for b, info := range f.Blocks() {
		if f.Op(info.Term) == ir.OpSwitch {
			expandSwitch(f, b)
		}
	}
	dom := cfg.Dominators(f)
	for _, b := range dom.ReversePostorder() {
		if latch := slices.IndexFunc(f.Preds(b), func(p ir.Block) bool { return dom.Dominates(b, p) }); latch >= 0 {
			makeLatch(f, b, latch)
			makePreheader(f, b, latch)
		}
	}
	if options.FastMath {
		contract(f)
	}
	for _, info := range f.Blocks() {
		sinkStores(f, info.Insts)
	}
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

// makeLatch gives the back edge, which is the header's predecessor number latch, a block of its own.
func makeLatch(f *ir.Func, header ir.Block, latch int) {
	from := f.Preds(header)[latch]
	if len(f.Succs(from)) == 1 {
		return
	}
	b := ir.Builder{Func: f, At: f.NewBlock()}
	f.Retarget(from, header, b.At)
	f.Preds(header)[latch] = b.At
	f.Block(b.At).Preds, f.Block(b.At).Succs = []ir.Block{from}, []ir.Block{header}
	b.Jump(header)
}

func makePreheader(f *ir.Func, header ir.Block, latch int) {
	info := f.Block(header)
	if len(info.Preds) == 2 && len(f.Succs(info.Preds[1-latch])) == 1 {
		return
	}
	b := ir.Builder{Func: f, At: f.NewBlock()}
	entries := slices.Delete(slices.Clone(info.Preds), latch, latch+1)
	for _, p := range entries {
		f.Retarget(p, header, b.At)
	}
	f.Block(b.At).Preds, info.Preds = entries, []ir.Block{info.Preds[latch]}
	b.Jump(header)
	for _, phi := range info.Phis {
		again, first := f.Arg(phi, latch), slices.Delete(slices.Clone(f.Args(phi)), latch, latch+1)
		if len(first) > 1 {
			first[0] = b.Emit(ir.OpPhi, f.Type(phi), first...)
		}
		f.SetArgs(phi, again, first[0])
	}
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
