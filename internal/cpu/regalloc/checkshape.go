// The checks that need no dataflow: the allocator has added only moves and blocks on
// edges, and each instruction has places that the target can encode.

package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// original is a function as it was before allocation.
type original struct {
	order  []mir.Block
	blocks []mir.BlockInfo // by block
	insts  []mir.Inst      // by value
	args   [][]mir.Value   // by value
	// predIndex says, for each edge of the allocated function into an original block, which argument its phis take.
	predIndex map[[2]mir.Block]int
}

func snapshot(f *mir.Func) *original {
	o := &original{
		order:  slices.Clone(f.Order),
		blocks: make([]mir.BlockInfo, f.NumBlocks()),
		insts:  make([]mir.Inst, f.NumValues()),
		args:   make([][]mir.Value, f.NumValues()),
	}
	var lists arena[mir.Value]
	for v := range mir.Value(f.NumValues()) {
		o.insts[v], o.args[v] = f.Inst(v), lists.clone(f.Args(v))
	}
	for _, id := range f.Order {
		b := f.Block(id)
		o.blocks[id] = mir.BlockInfo{
			Phis: lists.clone(b.Phis), Insts: lists.clone(b.Insts), Term: b.Term,
			Preds: slices.Clone(b.Preds), Succs: slices.Clone(b.Succs),
		}
	}
	return o
}

func (c *checker) isNewBlock(b mir.Block) bool { return int(b) >= len(c.blocks) }
func (c *checker) isNewValue(v mir.Value) bool { return int(v) >= len(c.insts) }

func (c *checker) checkShape() error {
	if !slices.Equal(slices.DeleteFunc(slices.Clone(c.f.Order), c.isNewBlock), c.order) || c.isNewBlock(c.f.Order[0]) {
		return errors.New("the order of blocks has changed")
	}
	listed := make([]bool, c.f.NumBlocks())
	for _, b := range c.f.Order {
		listed[b] = true
	}
	c.predIndex = make(map[[2]mir.Block]int)
	for _, b := range c.f.Order {
		info := c.f.Block(b)
		if slices.ContainsFunc(info.Succs, func(to mir.Block) bool { return !listed[to] }) {
			return fmt.Errorf("b%d: a successor is not in the order", b)
		}
		if err := c.checkBlock(b); err != nil {
			return fmt.Errorf("b%d: %w", b, err)
		}
		for _, list := range [...][]mir.Value{info.Insts, {info.Term}} {
			for _, v := range list {
				if err := c.checkPlaces(v); err != nil {
					return fmt.Errorf("b%d: %s: %w", b, c.f.Describe(v), err)
				}
			}
		}
	}
	return nil
}

func (c *checker) checkBlock(b mir.Block) error {
	now := c.f.Block(b)
	kept := slices.DeleteFunc(slices.Clone(now.Insts), func(v mir.Value) bool { return c.isNewValue(v) && c.f.Op(v) == mir.Move })
	if c.isNewBlock(b) {
		if len(kept) != 0 || !c.isNewValue(now.Term) || c.f.Op(now.Term) != mir.Jump || len(now.Preds) != 1 || len(now.Succs) != 1 {
			return errors.New("a new block is more than moves on an edge")
		}
		return nil
	}
	was := &c.blocks[b]
	if !slices.Equal(kept, was.Insts) || now.Term != was.Term {
		return errors.New("the instructions have changed")
	}
	leadsTo := func(next func(mir.Block) []mir.Block) func(now, was mir.Block) bool {
		return func(now, was mir.Block) bool {
			return now == was || c.isNewBlock(now) && slices.Equal(next(now), []mir.Block{was})
		}
	}
	if !slices.EqualFunc(now.Succs, was.Succs, leadsTo(c.f.Succs)) || !slices.EqualFunc(now.Preds, was.Preds, leadsTo(c.f.Preds)) {
		return errors.New("the edges have changed")
	}
	for i, pred := range now.Preds {
		if !slices.Contains(c.f.Succs(pred), b) {
			return fmt.Errorf("b%d does not lead here", pred)
		}
		c.predIndex[[2]mir.Block{pred, b}] = i
	}
	return nil
}

func (c *checker) checkPlaces(v mir.Value) error {
	args, class := c.f.Args(v), c.f.Class(v)
	added := c.isNewValue(v)
	for _, arg := range args {
		if err := c.checkPlace(arg, added); err != nil {
			return err
		}
	}
	if class != mir.NoResult {
		if err := c.checkPlace(v, added); err != nil {
			return err
		}
	}
	switch {
	case !added:
		return c.checkConstraints(v)
	case c.f.Op(v) == mir.Move && (len(args) != 1 || c.f.Class(args[0]) != class):
		return errors.New("a move does not copy one value of its class")
	}
	return nil
}

func (c *checker) checkPlace(v mir.Value, mayBeScratch bool) error {
	p, registers := c.Places[v], &c.registers[c.f.Class(v)]
	switch size := registers.Bytes; {
	case c.f.Op(v).IsFloating() != (p.Where == Home):
		return fmt.Errorf("value %d: floating values, and no others, must be at home", v)
	case p.Where == InReg && !slices.Contains(registers.Free, p.Reg) && (!mayBeScratch || p.Reg != registers.Scratch):
		return fmt.Errorf("value %d: register %d is not free", v, p.Reg)
	case p.Where == InSlot && (p.Offset < 0 || p.Offset%size != 0 || p.Offset+size > c.SlotBytes):
		return fmt.Errorf("value %d: the slot at %d is misaligned or out of range", v, p.Offset)
	}
	return nil
}

func (c *checker) checkConstraints(v mir.Value) error {
	args, info, class := c.f.Args(v), c.f.Info(v), c.f.Class(v)
	if c.f.Inst(v) != c.insts[v] || len(args) != len(c.args[v]) {
		return errors.New("the instruction has changed")
	}
	if class != mir.NoResult && c.Places[v].Where != InReg {
		return errors.New("the result is in no register")
	}
	vectorsInMemory := 0
	for i, arg := range args {
		was, inRegister := c.insts[c.args[v][i]], c.Places[arg].Where == InReg
		switch {
		case was.Op.IsPinned() || was.Op == mir.Const && info.Flexible.Has(i):
			if arg != c.args[v][i] {
				return fmt.Errorf("argument %d must stay at home", i)
			}
		case !inRegister && !info.Flexible.Has(i):
			return fmt.Errorf("argument %d needs a register", i)
		case !inRegister && was.Class != mir.Scalar:
			vectorsInMemory++
		case inRegister && info.Early && was.Class == class && c.Places[arg].Reg == c.Places[v].Reg:
			return fmt.Errorf("the early result shares a register with argument %d", i)
		}
	}
	if vectorsInMemory > 1 {
		return errors.New("more than one vector or mask is read from memory")
	}
	return nil
}
