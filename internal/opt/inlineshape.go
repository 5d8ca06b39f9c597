// What inlining finds out about a callee once, however often it is copied.

package opt

import "github.com/weft/weft/internal/ir"

// inlineShape is what copying a function needs to know about it.
type inlineShape struct {
	blocks     []ir.Block // dominators first
	inContinue []bool     // by block
	resets     []bool     // by value: a local whose first value may be read
	size       int
	aborts     bool // it can end the invocation
	leaves     bool // some return has to leave a construct, or there are several
}

func (in *inliner) shapeOf(f *ir.Func) *inlineShape {
	c := &in.funcs[f.ID]
	if c.shape != nil {
		return c.shape
	}
	u := &unit{Func: f}
	c.shape = &inlineShape{blocks: u.Dominators().Preorder(), inContinue: inlineContinues(u), resets: inlineResets(u)}
	last := inlineLastBlock(f)
	for b, info := range f.Blocks() {
		c.shape.size += len(info.Phis) + len(info.Insts) + 1
		if f.Op(info.Term) == ir.OpReturn {
			c.shape.leaves = c.shape.leaves || b != last
		} else if len(info.Succs) == 0 {
			c.shape.aborts = true
		}
	}
	return c.shape
}

// inlineLastBlock returns the last block of f that lies outside all constructs, or 0.
func inlineLastBlock(f *ir.Func) ir.Block {
	b := ir.Entry
	for range f.NumBlocks() {
		switch info := f.Block(b); {
		case info == nil:
			return 0
		case info.Construct != ir.NoConstruct:
			b = info.Merge
		case len(info.Succs) == 1:
			b = info.Succs[0]
		default:
			return b
		}
	}
	return 0
}

// inlineContinues marks the blocks of continue constructs, however deep in them.
func inlineContinues(u *unit) []bool {
	inside, structure := make([]bool, u.NumBlocks()), u.Structure(u.Dominators())
	for _, b := range u.Dominators().Preorder() {
		inside[b] = inside[structure.Parent(b)] || structure.InContinueOf(structure.Loop(structure.Parent(b)), b)
	}
	return inside
}

// inlineResets marks the locals that each call has to initialize: all but those
// whose first use is a store that dominates the other uses.
func inlineResets(u *unit) []bool {
	resets, stored := make([]bool, u.NumValues()), make([]ir.Block, u.NumValues())
	dom := u.Dominators()
	for _, b := range dom.Preorder() {
		for v := range u.Block(b).All() {
			for i, arg := range u.Args(v) {
				switch {
				case u.Op(arg) != ir.OpLocal, isDebugUse(u.Func, v):
				case stored[arg] == 0 && u.Op(v) == ir.OpStore && i == 0:
					stored[arg] = b
				case stored[arg] == 0, u.Op(v) == ir.OpPhi, !dom.Dominates(stored[arg], b):
					resets[arg] = true
				}
			}
		}
	}
	return resets
}
