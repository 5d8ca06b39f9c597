package lower

// The lanes that leave a loop wait for the rest. One that has taken a spin lock would
// wait with the lock in hand, and the rest would spin for ever. So the code up to the
// release is made part of the loop, by an edge back from there that is never taken.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

func encloseCriticalSections(f *ir.Func) {
	again := false
	for _, info := range f.Blocks() {
		again = again || slices.ContainsFunc(info.Insts, func(v ir.Value) bool { return f.Op(v) == ir.OpAtomicAt })
	}
	for again {
		dom := cfg.Dominators(f)
		loops, err := cfg.FindLoops(f, dom)
		again = err == nil && encloseOne(f, dom, loops)
	}
}

// encloseOne widens one loop that takes a lock, and reports whether there was one.
func encloseOne(f *ir.Func, dom *cfg.DomTree, loops *cfg.Loops) bool {
	var atomics []ir.Value
	for _, b := range loops.Order() {
		for _, v := range f.Block(b).Insts {
			if f.Op(v) == ir.OpAtomicAt && f.Address(v).Atomic != ir.OpAtomicLoad {
				atomics = append(atomics, v)
			}
		}
	}
	for i, take := range atomics {
		spin := loops.Of(f.BlockOf(take))
		if loops.Parent(spin) == 0 { // that is the loop over chunks
			continue
		}
		for _, release := range atomics[i+1:] {
			at := f.BlockOf(release)
			if loops.Of(at) == loops.Parent(spin) && sameWord(f, take, release) && dom.Dominates(loops.Header(spin), at) &&
				!meetsOnTheWay(f, loops, spin, release) {
				leadBack(f, loops.Header(spin), release)
				return true
			}
		}
	}
	return false
}

func sameWord(f *ir.Func, a, b ir.Value) bool {
	x, y := f.Address(a), f.Address(b)
	x.Atomic = y.Atomic
	return x == y && f.Arg(a, 0) == f.Arg(b, 0)
}

// meetsOnTheWay reports whether invocations may have to meet between the start of a loop and v.
func meetsOnTheWay(f *ir.Func, loops *cfg.Loops, l cfg.Loop, v ir.Value) bool {
	for _, b := range loops.Order()[loops.Index(loops.Header(l)):] {
		for _, x := range f.Block(b).Insts {
			if x == v || f.Effects(x)&ir.Convergent != 0 {
				return x != v
			}
		}
	}
	return false
}

// leadBack ends a block after v, with a branch that seems to lead to a header.
func leadBack(f *ir.Func, header ir.Block, v ir.Value) {
	at, tail := f.BlockOf(v), f.NewBlock()
	info, rest := f.Block(at), f.Block(tail)
	end := slices.Index(info.Insts, v) + 1
	rest.Insts, rest.Term, rest.Succs, rest.Preds = slices.Clone(info.Insts[end:]), info.Term, info.Succs, []ir.Block{at}
	for x := range rest.All() {
		f.SetBlockOf(x, tail)
	}
	for _, s := range rest.Succs {
		f.Preds(s)[slices.Index(f.Preds(s), at)] = tail
	}
	info.Insts, info.Term, info.Succs = info.Insts[:end], 0, []ir.Block{tail}
	b := ir.Builder{Func: f, At: at}
	b.Branch(f.Splat(ir.Bool, 0), header, tail)
	for _, phi := range f.Block(header).Phis {
		f.SetArgs(phi, append(slices.Clone(f.Args(phi)), phi)...)
	}
}
