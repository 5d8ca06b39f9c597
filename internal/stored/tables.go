package stored

// One instruction of SPIR-V cannot list 2^16 constants. So a larger table loses its
// initializer, and an extended instruction in the entry block gives it back: its
// operands are the variable, then constant arrays with the bits of its scalars, in order.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

const (
	tableInstruction = 64 // its number in the set
	tablePiece       = 1 << 15
)

func splitTables(f *ir.Func) {
	m, b := f.Module, ir.Builder{Func: f, At: ir.Entry}
	for g, info := range m.Globals() {
		if info.Init == 0 || m.IsZero(info.Init) || m.Leaves(m.Elem(info.Type)) <= tablePiece {
			continue
		}
		args := []ir.Value{f.Global(g)}
		for piece := range slices.Chunk(m.AppendLeaves(nil, info.Init), tablePiece) {
			array := m.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: ir.U64, Length: m.Scalar(ir.U32, uint64(len(piece)))})
			args = append(args, f.Const(m.FromLeaves(array, piece)))
		}
		b.EmitImm(ir.OpForeign, ir.Void, instruction(m, tableInstruction, len(args)), args...)
		info.Init = 0
	}
}

func joinTable(f *ir.Func, v ir.Value) error {
	m, args := f.Module, f.Args(v)
	var leaves []ir.Leaf
	for _, piece := range args[1:] {
		c := f.ConstOf(piece)
		if c == 0 || !m.Const(c).IsPlain() || m.Leaves(f.Type(piece)) > tablePiece {
			return f.Errorf(v, "a piece of a table is no constant of a fitting size")
		}
		leaves = m.AppendLeaves(leaves, c)
	}
	g := f.GlobalOf(args[0])
	if g == 0 || f.Type(v) != ir.Void || m.Leaves(m.Elem(f.Type(args[0]))) != uint64(len(leaves)) {
		return f.Errorf(v, "the pieces of a table do not fit its variable")
	}
	of := m.Elem(f.Type(args[0]))
	if slices.ContainsFunc(m.AppendLeafTypes(nil, of), func(leaf ir.Type) bool { return !leaf.IsScalar() }) {
		return f.Errorf(v, "a table holds more than numbers")
	}
	m.Global(g).Init = m.FromLeaves(of, leaves)
	f.Remove(v)
	return nil
}
