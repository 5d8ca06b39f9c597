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
	for _, b := range loops.Order() {
		if loops.Parent(loops.Of(b)) == 0 { // that is the loop over chunks
			continue
		}
		for _, take := range f.Block(b).Insts {
			if f.Op(take) != ir.OpAtomicAt {
				continue
			}
			if release := lastRelease(f, dom, loops, take); release != 0 {
				at := f.BlockOf(release)
				leadBack(f, loops.Header(loops.Of(b)), at, slices.Index(f.Block(at).Insts, release)+1)
				return true
			}
		}
	}
	return false
}

// lastRelease returns the last write that may undo take, between the end of its
// loop and the next place where invocations meet or spin; or 0. A lock that
// is taken before that write must be released in the wider loop too, so its writes count as well.
func lastRelease(f *ir.Func, dom *cfg.DomTree, loops *cfg.Loops, take ir.Value) (release ir.Value) {
	spin := loops.Of(f.BlockOf(take))
	header, outer := loops.Header(spin), loops.Parent(spin)
	takes, enclosed := []ir.Value{take}, 1
	for _, b := range loops.Order()[loops.Index(header):] {
		if !dom.Dominates(header, b) || !loops.Contains(outer, b) {
			break
		}
		for _, v := range f.Block(b).Insts {
			switch inSpin := loops.Contains(spin, b); {
			case inSpin && f.InvolvesSubgroup(v):
			case f.Effects(v)&ir.Convergent != 0, !inSpin && loops.Of(b) != outer && f.Op(v) == ir.OpAtomicAt && mayRelease(f, take, v):
				return release
			case !inSpin && loops.Of(b) != outer && f.Op(v) == ir.OpAtomicAt:
				takes = append(takes, v)
			case loops.Of(b) == outer && slices.ContainsFunc(takes[:enclosed], func(take ir.Value) bool { return mayRelease(f, take, v) }):
				release, enclosed = v, len(takes)
			}
		}
	}
	return release
}

// mayRelease is sure of a write to the very word. It takes any write to the same
// memory if take uses a constant, as a lock does and a loop that accumulates does not.
func mayRelease(f *ir.Func, take, v ir.Value) bool {
	if f.Op(v) != ir.OpStoreAt && (f.Op(v) != ir.OpAtomicAt || f.Address(v).Atomic == ir.OpAtomicLoad) {
		return false
	}
	lock, written := f.Address(take), f.Address(v)
	switch written.Atomic = lock.Atomic; lock.Atomic {
	case ir.OpAtomicCompareExchange, ir.OpAtomicExchange, ir.OpAtomicOr:
		if operands := f.Args(take); f.Op(operands[len(operands)-1]) == ir.OpConst {
			return written.Space == lock.Space && written.Buffer == lock.Buffer
		}
	}
	return written == lock && f.Arg(take, 0) == f.Arg(v, 0)
}

// leadBack ends a block after so many instructions, with a branch that seems to lead to a header.
func leadBack(f *ir.Func, header, at ir.Block, end int) {
	tail := f.NewBlock()
	info, rest := f.Block(at), f.Block(tail)
	if end < len(info.Insts) && f.Op(info.Insts[end]) == ir.OpAtomicHigh { // it is a half of the instruction before it
		end++
	}
	rest.Insts, rest.Term, rest.Succs, rest.Preds = slices.Clone(info.Insts[end:]), info.Term, info.Succs, []ir.Block{at}
	rest.Cases = info.Cases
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
