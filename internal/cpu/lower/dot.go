package lower

// Integer dot products. The products and their sum wrap; only the addition of an accumulator saturates.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// numberInstruction lowers a dot product, a float atomic or what has a formula, and reports whether v is such.
func (l *lowering) numberInstruction(v ir.Value, in ir.Inst) bool {
	switch args, opcode := l.source.Args(v), l.source.Module.Foreign(in.Imm).Opcode; opcode {
	case spv.OpSDot, spv.OpSDotAccSat:
		l.leaves[v] = l.integerDot(mir.SDotBytes, in, args)
	case spv.OpUDot, spv.OpUDotAccSat:
		l.leaves[v] = l.integerDot(mir.UDotBytes, in, args)
	case spv.OpSUDot, spv.OpSUDotAccSat:
		l.leaves[v] = l.integerDot(mir.SUDotBytes, in, args)
	case spv.OpAtomicFAddEXT, spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		l.leaves[v] = l.floatAtomic(ir.FloatCombiner(opcode), in, args)
	default:
		return l.byFormula(v, in)
	}
	return true
}

func (l *lowering) byFormula(v ir.Value, in ir.Inst) bool {
	formula := l.source.Formula(v)
	if formula == nil {
		return false
	}
	var args []ir.Argument
	for _, a := range l.source.Args(v) {
		args = append(args, ir.Argument{Type: l.source.Type(a), Leaves: l.leavesOf(a)})
	}
	if l.leaves[v] = make([]ir.Leaf, l.source.Module.Leaves(in.Type)); l.err == nil {
		formula(l.machine(), args, l.leaves[v])
	}
	return true
}

// isDot checks the types of a dot product, which the verifier does not know.
func (l *lowering) isDot(t ir.Type, args []ir.Value) bool {
	f, m := l.source, l.source.Module
	if len(args) < 2 || !t.IsInt() || len(args) > 2 && f.Type(args[2]) != t {
		return false
	}
	a, b := f.Type(args[0]), f.Type(args[1])
	return m.ScalarOf(a).IsInt() && m.ScalarOf(b).IsInt() && m.Leaves(a) == m.Leaves(b)
}

// integerDot takes vectors, or four bytes packed in each of two scalars. The kind tells which are signed.
func (l *lowering) integerDot(kind mir.Numeric, in ir.Inst, args []ir.Value) []ir.Leaf {
	t, signed := in.Type, kind != mir.UDotBytes
	if !l.isDot(t, args) {
		l.fail("%s has operands of the wrong types", l.source.Module.Foreign(in.Imm))
		return nil
	}
	a, b, last := l.leavesOf(args[0]), l.leavesOf(args[1]), l.leavesOf(args[len(args)-1])
	if l.err != nil {
		return nil
	}
	extend := map[bool]ir.Op{false: ir.OpUConvert, true: ir.OpSConvert}
	sum := l.machine().Const(t, 0)
	if len(a) == 1 {
		sum = l.truncate(t, l.extend(l.numeric(kind, ir.U32, ir.Value(a[0].Word), ir.Value(b[0].Word)), signed))
	} else {
		for i := range a {
			x, y := l.convert(extend[signed], t, a[i]), l.convert(extend[kind == mir.SDotBytes], t, b[i])
			sum = l.combine(ir.OpIAdd, sum, l.combine(ir.OpIMul, x, y))
		}
	}
	if len(args) > 2 {
		sum = l.addSaturating(sum, last[0], signed)
	}
	return []ir.Leaf{sum}
}

// combine applies a binary op, primitive or not, whose result has the type of its first argument.
func (l *lowering) combine(op ir.Op, a, b ir.Leaf) ir.Leaf {
	args := []ir.Argument{{Type: a.Type, Leaves: []ir.Leaf{a}}, {Type: b.Type, Leaves: []ir.Leaf{b}}}
	return l.evaluator.Run(nil, ir.Inst{Op: op, Type: a.Type}, args)[0]
}

func (l *lowering) addSaturating(a, b ir.Leaf, signed bool) ir.Leaf {
	m, t := l.machine(), a.Type
	fits, limit := ir.OpUAddFits, m.Const(t, t.Mask())
	if signed {
		fits, limit = ir.OpSAddFits, l.combine(ir.OpXor, l.combine(ir.OpAShr, a, m.Const(ir.U32, uint64(t.Bits()-1))), m.Const(t, t.SignBit()-1))
	}
	return m.Apply(ir.OpSelect, t, m.Apply(fits, ir.Bool, a, b, ir.Leaf{}), l.combine(ir.OpIAdd, a, b), limit)
}
