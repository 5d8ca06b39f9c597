package compile

// The variables that promotion has left, which are mostly arrays with a computed index.
// Flattening keeps their contents, and a pointer is all the places that it may name.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

type memory struct {
	cells    []ir.Leaf
	pointers [][]target // by the word of a leaf; the first names nothing
}

// target is a place that a pointer names if cond holds. At most one of a pointer's does.
type target struct {
	cond ir.Value
	cell int
}

func (f *flattener) pointer(t ir.Type, targets []target) ir.Leaf {
	targets = slices.DeleteFunc(targets, func(t target) bool { return t.cond == f.truth(false) })
	if f.work += len(targets); len(targets) > maxLeaves {
		f.fail("a pointer in an effect may name at most %d places", maxLeaves)
		targets = nil
	}
	f.pointers = append(f.pointers, targets)
	return ir.Leaf{Type: t, Word: uint64(len(f.pointers) - 1)}
}

func (f *flattener) pickPointer(cond ir.Value, yes, no ir.Leaf) ir.Leaf {
	if yes == no {
		return yes
	}
	var targets []target
	for _, t := range f.pointers[yes.Word] {
		targets = append(targets, target{f.and(cond, t.cond), t.cell})
	}
	for _, t := range f.pointers[no.Word] {
		targets = append(targets, target{f.and(f.not(cond), t.cond), t.cell})
	}
	return f.pointer(yes.Type, targets)
}

// constant returns the leaves of c, or the zeros of type t if c is 0.
func (f *flattener) constant(t ir.Type, c ir.Const) []ir.Leaf {
	m := f.source.Module
	if m.Leaves(t) > maxLeaves {
		f.fail("a value or a variable in an effect has at most %d scalars", maxLeaves)
		return nil
	}
	if c == 0 {
		c = m.Zero(t)
	}
	if !m.Const(c).IsPlain() {
		f.fail("a constant whose value is not known is used")
		return nil
	}
	leaves := m.AppendLeaves(nil, c)
	for i, leaf := range leaves {
		leaves[i] = f.Const(leaf.Type, leaf.Word)
	}
	return leaves
}

// outsideValue returns a constant, or the pointer to a global.
func (f *flattener) outsideValue(v ir.Value) []ir.Leaf {
	m, t := f.source.Module, f.source.Type(v)
	if c := f.source.ConstOf(v); c != 0 {
		return f.constant(t, c)
	}
	g := f.source.GlobalOf(v)
	if g == 0 || m.Storage(g) != spv.StorageClassPrivate {
		f.fail("an effect has no buffers, uniforms, ids or shared memory")
		return nil
	}
	return f.variable(t, f.constant(m.Elem(t), m.Global(g).Init))
}

func (f *flattener) variable(pointer ir.Type, contents []ir.Leaf) []ir.Leaf {
	f.cells, f.work = append(f.cells, contents...), f.work+len(contents)
	return []ir.Leaf{f.pointer(pointer, []target{{f.truth(true), len(f.cells) - len(contents)}})}
}

func (f *flattener) access(in ir.Inst, args []ir.Argument) []ir.Leaf {
	switch in.Op {
	case ir.OpLocal:
		if len(args) > 0 {
			return f.variable(in.Type, args[0].Leaves)
		}
		return f.variable(in.Type, f.constant(f.source.Module.Elem(in.Type), 0))
	case ir.OpAccess:
		return []ir.Leaf{f.index(in.Type, args[0], args[1:])}
	case ir.OpLoad:
		return f.load(args[0])
	case ir.OpStore:
		f.store(args[0], args[1].Leaves)
	default:
		f.store(args[0], f.load(args[1]))
	}
	return nil
}

func (f *flattener) index(result ir.Type, base ir.Argument, indices []ir.Argument) ir.Leaf {
	m := f.source.Module
	t, p := m.Elem(base.Type), base.Leaves[0]
	for _, index := range indices {
		first, part := uint64(0), m.Part(t, 0)
		end, _ := m.NumParts(t)
		if bits, known := f.ScalarBits(valueOf(index)); known {
			if first, end = min(bits, end), min(bits+1, end); first < end {
				part = m.Part(t, uint32(first))
			}
		}
		var targets []target
		for i := first; i < end && i <= index.Type.Mask() && len(targets) <= maxLeaves; i++ {
			offset, _ := m.LeafOffset(t, uint32(i))
			chosen := f.op(ir.OpIEq, ir.Bool, valueOf(index), f.Splat(index.Type, i))
			for _, from := range f.pointers[p.Word] {
				targets = append(targets, target{f.and(from.cond, chosen), from.cell + int(offset)})
			}
		}
		t, p = part, f.pointer(result, targets)
	}
	return p
}

func (f *flattener) load(p ir.Argument) []ir.Leaf {
	value := f.constant(f.source.Module.Elem(p.Type), 0)
	for _, t := range f.pointers[p.Leaves[0].Word] {
		value = f.pickAll(t.cond, f.cells[t.cell:][:len(value)], value)
	}
	return value
}

func (f *flattener) store(p ir.Argument, value []ir.Leaf) {
	for _, t := range f.pointers[p.Leaves[0].Word] {
		cells := f.cells[t.cell:][:len(value)]
		copy(cells, f.pickAll(f.and(f.condition(f.at, nil), t.cond), value, cells))
	}
}
