// The checker. It runs the allocated function on symbols, as the checker of regalloc2
// does: each register and slot holds the set of original values that it is known to
// equal, and a join keeps what is true on every edge. Every argument must find the
// value that the original instruction named. Two live values in one register, or in
// overlapping slots, show up as a value that is missing.

package regalloc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// cell numbers the registers of each class, and then every 8 bytes of the slots.
type cell int32

const firstSlotCell = cell(mir.NumClasses) * maxRegisters

// fact says that a cell holds an original value. A slot is known by its first cell.
type fact struct {
	cell  cell
	value mir.Value
}

func compareFacts(x, y fact) int {
	return cmp.Or(cmp.Compare(x.cell, y.cell), cmp.Compare(x.value, y.value))
}

type checker struct {
	*original
	f         *mir.Func
	registers File
	*Allocation

	atStart [][]fact // by block, sorted; nil until the block is reached
	pending []bool   // by block
	holds   [][]mir.Value
	written []cell // those that may hold something
}

// check proves that f, with its places, computes what the original did.
func (o *original) check(f *mir.Func, registers File, result *Allocation) error {
	c := checker{original: o, f: f, registers: registers, Allocation: result}
	if len(result.Places) != f.NumValues() || result.SlotBytes < 0 || result.SlotBytes%registers[mir.Vector].Bytes != 0 {
		return errors.New("the table of places or the size of the slots is wrong")
	}
	if err := c.checkShape(); err != nil {
		return err
	}
	c.atStart, c.pending = make([][]fact, f.NumBlocks()), make([]bool, f.NumBlocks())
	c.holds = make([][]mir.Value, firstSlotCell+cell(result.SlotBytes/ScalarBytes))
	c.atStart[f.Order[0]], c.pending[f.Order[0]] = []fact{}, true
	// Facts are only ever lost, so a failure on the way is a failure at the fixed point.
	for again := true; again; {
		again = false
		for _, b := range f.Order {
			if c.pending[b] {
				again, c.pending[b] = true, false
				if err := c.run(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *checker) run(b mir.Block) error {
	for _, known := range c.atStart[b] {
		c.written = append(c.written, known.cell)
		c.holds[known.cell] = append(c.holds[known.cell], known.value)
	}
	info := c.f.Block(b)
	for _, list := range [...][]mir.Value{info.Insts, {info.Term}} {
		for _, v := range list {
			if err := c.execute(v); err != nil {
				return fmt.Errorf("b%d: %s: %w", b, c.f.Describe(v), err)
			}
		}
	}
	var facts []fact
	for _, at := range c.written {
		for _, v := range c.holds[at] {
			facts = append(facts, fact{at, v})
		}
		c.holds[at] = c.holds[at][:0]
	}
	c.written = c.written[:0]
	for _, to := range info.Succs {
		c.meet(to, c.definePhis(facts, b, to))
	}
	return nil
}

// definePhis returns the facts, sorted, once an edge has been taken: a phi is wherever its argument was.
func (c *checker) definePhis(facts []fact, from, to mir.Block) []fact {
	after := make([]fact, 0, len(facts))
	var renames []rename
	if int(to) < len(c.blocks) {
		for _, phi := range c.blocks[to].Phis {
			renames = append(renames, rename{c.args[phi][c.predIndex[[2]mir.Block{from, to}]], phi})
		}
		slices.SortFunc(renames, func(x, y rename) int { return cmp.Compare(x.arg, y.arg) })
	}
	for _, known := range facts {
		if c.insts[known.value].Op != mir.Phi || c.f.BlockOf(known.value) != to {
			after = append(after, known)
		}
		i, _ := slices.BinarySearchFunc(renames, known.value, func(r rename, v mir.Value) int { return cmp.Compare(r.arg, v) })
		for ; i < len(renames) && renames[i].arg == known.value; i++ {
			after = append(after, fact{known.cell, renames[i].phi})
		}
	}
	slices.SortFunc(after, compareFacts)
	return after
}

type rename struct{ arg, phi mir.Value }

// meet drops from the start of b what is not among facts. That also drops whatever
// a loop defines from its header, so no fact outlives the iteration it is about.
func (c *checker) meet(b mir.Block, facts []fact) {
	old := c.atStart[b]
	if old != nil {
		facts = slices.DeleteFunc(facts, func(known fact) bool {
			_, found := slices.BinarySearchFunc(old, known, compareFacts)
			return !found
		})
	}
	if old == nil || len(facts) < len(old) {
		c.atStart[b], c.pending[b] = facts, true
	}
}

func (c *checker) cellOf(v mir.Value) cell {
	p := c.Places[v]
	if p.Where == InSlot {
		return firstSlotCell + cell(p.Offset/ScalarBytes)
	}
	return cell(c.f.Class(v))*maxRegisters + cell(p.Reg)
}

// read returns the values that the place of v holds.
func (c *checker) read(v mir.Value) []mir.Value {
	if c.Places[v].Where == Home {
		return []mir.Value{v}
	}
	if held := c.holds[c.cellOf(v)]; len(held) > 0 && c.f.Class(held[0]) == c.f.Class(v) {
		return held
	}
	return nil
}

// write makes the place of v hold values, and whatever overlaps it nothing.
func (c *checker) write(v mir.Value, values ...mir.Value) {
	at := c.cellOf(v)
	if at >= firstSlotCell {
		cells := func(class mir.Class) cell { return cell(c.registers[class].Bytes / ScalarBytes) }
		for other := at &^ (cells(mir.Vector) - 1); other < at+cells(c.f.Class(v)); other++ {
			if held := c.holds[other]; other != at && len(held) > 0 && other+cells(c.f.Class(held[0])) > at {
				c.holds[other] = held[:0]
			}
		}
	}
	c.holds[at] = append(c.holds[at][:0], values...)
	c.written = append(c.written, at)
}

func (c *checker) clobberScratch() {
	for _, class := range c.registers.Classes() {
		c.holds[cell(class)*maxRegisters+cell(c.registers[class].Scratch)] = nil
	}
}

func (c *checker) execute(v mir.Value) error {
	args := c.f.Args(v)
	if int(v) >= len(c.insts) {
		if c.f.Op(v) == mir.Move {
			values := c.read(args[0])
			if c.Places[v].Where == InSlot && c.Places[args[0]].Where != InReg {
				c.clobberScratch()
			}
			c.write(v, values...)
		} else {
			c.clobberScratch()
		}
		return nil
	}
	for i, arg := range args {
		if want := c.args[v][i]; !slices.Contains(c.read(arg), want) {
			return fmt.Errorf("argument %d should be value %d, but its place holds %v", i, want, c.read(arg))
		}
	}
	c.clobberScratch()
	if op := c.f.Op(v); op == mir.Barrier || op == mir.Join {
		clear(c.holds[:firstSlotCell])
	}
	if c.f.Class(v) != mir.NoResult {
		c.write(v, v)
	}
	return nil
}
