package irtext

import "github.com/weft/weft/internal/ir"

// infer returns the result type that an instruction's arguments imply. A value that is defined later is still void.
func infer(f *ir.Func, in ir.Inst, args []ir.Value) (t ir.Type, known bool) {
	if in.Op == ir.OpCall {
		return f.Module.Func(ir.FuncID(in.Imm)).Result, true
	}
	if len(args) > 0 && in.Op != ir.OpAtomicStore {
		t = resultOf(f, in, args)
	}
	return t, t != ir.Void
}

func resultOf(f *ir.Func, in ir.Inst, args []ir.Value) ir.Type {
	m, first := f.Module, f.Type(args[0])
	if signature := in.Op.Info().Signature; signature != nil {
		return fromPattern(m, signature[0], first)
	}
	switch in.Op {
	case ir.OpPhi:
		for _, arg := range args {
			if f.Type(arg) != ir.Void {
				return f.Type(arg)
			}
		}
	case ir.OpCopy, ir.OpInsert, ir.OpInsertDynamic, ir.OpScale, ir.OpCross, ir.OpMatrixInverse, ir.OpLaunch:
		return first
	case ir.OpSelect:
		return f.Type(args[len(args)-1])
	case ir.OpLoad, ir.OpExtractDynamic, ir.OpMatrixTimesVector:
		return m.Elem(first)
	case ir.OpDeterminant:
		return m.ScalarOf(first)
	case ir.OpArrayLength:
		return ir.U32
	case ir.OpShuffle:
		return m.Vector(m.Elem(first), len(m.Path(in.Imm)))
	case ir.OpExtract:
		for _, i := range m.Path(in.Imm) {
			first = partOf(m, first, uint64(i))
		}
		return first
	case ir.OpAccess:
		return accessed(f, first, args[1:])
	}
	if in.Op.IsAtomic() {
		return m.Elem(first)
	}
	return ir.Void
}

func fromPattern(m *ir.Module, result ir.Pattern, first ir.Type) ir.Type {
	switch {
	case result == ir.AnyInt || result == ir.AnyFloat || first == ir.Void:
		return ir.Void
	case result == ir.Bools:
		return m.Vector(ir.Bool, m.Lanes(first))
	case result == ir.OneBool || result == ir.FloatScalar:
		return m.ScalarOf(first)
	}
	return first
}

func partOf(m *ir.Module, t ir.Type, i uint64) ir.Type {
	if !m.IsComposite(t) || m.Kind(t) == ir.KindStruct && i >= uint64(len(m.Type(t).Members)) {
		return ir.Void
	}
	return m.Part(t, uint32(i))
}

func accessed(f *ir.Func, pointer ir.Type, indices []ir.Value) ir.Type {
	m := f.Module
	t := m.Elem(pointer)
	for _, index := range indices {
		i, _ := f.ScalarBits(index)
		t = partOf(m, t, i)
	}
	if t == ir.Void || m.Kind(pointer) != ir.KindPointer {
		return ir.Void
	}
	return m.Pointer(m.Type(pointer).Storage, t)
}
