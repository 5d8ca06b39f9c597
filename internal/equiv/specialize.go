package equiv

// Specialization constants take their defaults, and made-up values too where both
// modules still let the user choose. This does not use the optimizer's own
// specializer, which is among the things under test.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// madeUpVariants is how many sets of values are tried besides the defaults.
const madeUpVariants = 2

// variant is both modules with the same values for their specialization constants.
type variant struct {
	before, after *ir.Module
	label         string // names the values, at the end of a message
	err           error  // why the values cannot be used
}

// specializations returns the variants to try, that of the defaults first.
func specializations(before, after *ir.Module, seed uint64) []variant {
	variants := []variant{newVariant(before, after, nil)}
	open, stillOpen := specializable(before), specializable(after)
	maps.DeleteFunc(open, func(id uint32, _ ir.Type) bool { return stillOpen[id] == ir.Void })
	if len(open) == 0 {
		return variants
	}
	for i := range uint64(madeUpVariants) {
		values, label := map[uint32]uint64{}, ", with the specialization constants"
		for _, id := range slices.Sorted(maps.Keys(open)) {
			t, random := open[id], mix(seed, uint64(id))
			switch {
			case t == ir.Bool: // each way once
				values[id] = (random + i) % 2
			case t.IsFloat():
				values[id] = t.FloatBits(4 * fraction(mix(random, i)))
			default: // not 0, which suits no length
				values[id] = 1 + mix(random, i)%(4<<i)
			}
			label += fmt.Sprintf(" %d=%s", id, show(ir.Leaf{Type: t, Word: values[id]}))
		}
		v := newVariant(before, after, values)
		v.label = label
		variants = append(variants, v)
	}
	return variants
}

// specializable returns the type of each SpecId.
func specializable(m *ir.Module) map[uint32]ir.Type {
	types := map[uint32]ir.Type{}
	for c := range ir.Const(m.NumConsts()) {
		if info := m.Const(c); info.Kind == ir.ConstSpec {
			if id, found := m.Note(info.Note).Word(spv.DecorationSpecId); found {
				types[id] = info.Type
			}
		}
	}
	return types
}

func newVariant(before, after *ir.Module, values map[uint32]uint64) (v variant) {
	if v.before, v.err = specialize(before, values); v.err == nil {
		if v.after, v.err = specialize(after, values); v.err != nil {
			v.err = fmt.Errorf("in the second module: %w", v.err)
		}
	}
	return v
}

// specialize returns m, or a copy, in which no constant is left to choose.
func specialize(m *ir.Module, values map[uint32]uint64) (*ir.Module, error) {
	open := false
	for c := range ir.Const(m.NumConsts()) {
		open = open || m.Const(c).Kind == ir.ConstSpec || m.Const(c).Kind == ir.ConstSpecOp
	}
	if !open {
		return m, nil
	}
	m = m.Clone()
	m.Freeze(func(c ir.Const) ir.Const {
		info := *m.Const(c)
		if info.Kind == ir.ConstSpecOp {
			return evaluate(m, info)
		}
		if id, numbered := m.Note(info.Note).Word(spv.DecorationSpecId); numbered {
			if bits, chosen := values[id]; chosen {
				info.Bits = bits
			}
		}
		return m.Scalar(info.Type, info.Bits)
	})
	for f := range m.Funcs() {
		f.Sweep()
	}
	return m, ir.Verify(m) // an array may have become too short for its uses
}

// evaluate returns the value of an operation on frozen constants, or 0 if it has none.
func evaluate(m *ir.Module, info ir.ConstInfo) ir.Const {
	switch info.Op {
	case ir.OpConstruct:
		if !m.IsComposite(info.Type) {
			return 0
		}
	case ir.OpExtract, ir.OpInsert:
		t := m.Const(info.Parts[0]).Type
		for _, i := range m.Path(info.Imm) {
			if n, known := m.NumParts(t); !known || uint64(i) >= n {
				return 0
			}
			t = m.Part(t, i)
		}
	}
	return m.Fold(ir.Inst{Op: info.Op, Type: info.Type, Imm: info.Imm}, info.Parts)
}
