package vmtest

// Random bytecode. It uses few slots, so that sources overlap their destinations, and
// most results are read; some slots are read before they are written.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/vm"
)

const fewSlots = 12

// Declarations returns a few of each kind. The first attribute is an output.
func (g *Generator) Declarations() vm.Declarations {
	d := vm.Declarations{Name: "random"}
	for i := range 2 + g.IntN(4) {
		d.Attributes = append(d.Attributes, vm.Attribute{Name: fmt.Sprint("a", i), Width: 1 + g.IntN(4), Output: i == 0 || g.IntN(3) > 0})
	}
	for i := range 1 + g.IntN(3) {
		p := vm.Parameter{Name: fmt.Sprint("p", i), Width: 1 + g.IntN(4)}
		copy(p.Default[:], g.floats(p.Width))
		d.Parameters = append(d.Parameters, p)
	}
	tame := Generator{Rand: g.Rand, Tame: true}
	for i := range 1 + g.IntN(2) {
		c := vm.Curve{Name: fmt.Sprint("c", i), Width: 1 + g.IntN(4)}
		times := tame.floats(1 + g.IntN(5))
		slices.Sort(times)
		for _, time := range times {
			key := vm.Key{Time: time}
			copy(key.Value[:], tame.floats(c.Width))
			c.Keys = append(c.Keys, key)
		}
		d.Curves = append(d.Curves, c)
	}
	return d
}

// Program returns valid bytecode with about so many instructions in each function.
func (g *Generator) Program(instructions int) *vm.Program {
	p := &vm.Program{Declarations: g.Declarations(), Constants: g.floats(4 + g.IntN(8))}
	for f := range p.Code {
		for i := range instructions {
			op := g.op()
			switch n := g.IntN(100); {
			case i < 4 || n < 15:
				op = pick(g, []vm.Op{vm.OpLoad, vm.OpLoad, vm.OpBuiltIn, vm.OpParameter, vm.OpRandom, vm.OpConstant})
			case i >= instructions-4 || n < 25:
				op = vm.OpStore
			case n < 27:
				op = vm.OpKill
			case n == 27 && i > instructions*3/4:
				op = vm.OpHalt
			}
			p.Code[f] = append(p.Code[f], g.Instruction(p, op))
		}
	}
	return p
}

// op returns one that computes. Plain arithmetic is the likeliest, as it is in effects.
func (g *Generator) op() vm.Op {
	switch {
	case g.Ops != nil:
		return pick(g, g.Ops)
	case g.IntN(3) == 0:
		return pick(g, []vm.Op{vm.OpMove, vm.OpAdd, vm.OpSub, vm.OpMul})
	case g.IntN(2) == 0:
		return vm.OpNoise + vm.Op(g.IntN(int(vm.OpSin-vm.OpNoise)))
	}
	return vm.OpNoise + vm.Op(g.IntN(int(vm.NumOps-vm.OpNoise)))
}

// Instruction returns one that is valid in a program of this generator.
func (g *Generator) Instruction(p *vm.Program, op vm.Op) vm.Instruction {
	in := vm.Instruction{Op: op, Width: uint8(1 + g.IntN(op.MaxWidth()))}
	if in.Results() > 0 {
		in.Dest = uint16(g.IntN(fewSlots - in.Results() + 1))
	}
	for i, space := range op.Info().Sources {
		index, lanes := g.item(p, space)
		order, style := make([]int, vm.MaxLanes), g.IntN(3)
		for lane := range order {
			order[lane] = [...]int{lane % lanes, g.IntN(lanes), 0}[style]
		}
		if op == vm.OpStore && i == 0 {
			in.Width, order = min(in.Width, uint8(lanes)), g.Perm(lanes)
		}
		in.Sources[i] = vm.Operand{Index: uint16(index), Swizzle: vm.SwizzleOf(order[:in.SourceWidth(i)]...)}
		if space == vm.Slots && g.IntN(6) == 0 {
			in.Sources[i] = vm.LiteralOf(g.Float())
		}
	}
	return in
}

// item picks something in a space, and says how many lanes can be read from there.
func (g *Generator) item(p *vm.Program, space vm.Space) (index, lanes int) {
	switch space {
	case vm.Constants:
		return g.IntN(len(p.Constants) - 3), vm.MaxLanes
	case vm.BuiltIns:
		index = g.IntN(int(vm.NumBuiltIns))
		return index, vm.BuiltIn(index).Info().Width
	case vm.Parameters:
		index = g.IntN(len(p.Parameters))
		return index, p.Parameters[index].Width
	case vm.Attributes:
		index = g.IntN(len(p.Attributes))
		return index, p.Attributes[index].Width
	case vm.Curves:
		index = g.IntN(len(p.Curves))
		return index, p.Curves[index].Width
	}
	return g.IntN(fewSlots - 3), vm.MaxLanes
}
