package spirv

// Ops that the IR allows on more types than SPIR-V does.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// maxSelectLeaves bounds the composites that are chosen part by part.
const maxSelectLeaves = 1024

// legalized writes v, whose first argument has the type first, if its opcode op alone might not do.
func (w *writer) legalized(v ir.Value, in *ir.Inst, op spv.Op, first ir.Type) bool {
	m := w.m
	switch in.Op {
	case ir.OpUDiv, ir.OpURem:
		w.defineAs(v, w.unsigned(in.Type), op, w.castArgs(v, w.unsigned(in.Type), 2))
	case ir.OpBitReverse, ir.OpBitFieldUExtract, ir.OpBitFieldSExtract:
		w.define(v, op, w.castArgs(v, in.Type, 1)...)
	case ir.OpBitFieldInsert:
		w.define(v, op, w.castArgs(v, in.Type, 2)...)
	case ir.OpAddCarry, ir.OpSubBorrow, ir.OpUMulExtended, ir.OpSMulExtended:
		w.pair(v, in, op)
	case ir.OpFToU:
		w.defineAs(v, w.unsigned(in.Type), op, w.argIDs(v))
	case ir.OpArrayLength:
		w.defineAs(v, w.unsigned(in.Type), op, append(w.argIDs(v), uint32(in.Imm)))
	case ir.OpUConvert, ir.OpSConvert, ir.OpFConvert, ir.OpBitcast, ir.OpCopyLogical:
		w.conversion(v, in, op, first)
	case ir.OpSelect:
		if m.Version >= version1_4 || first != ir.Bool || !m.IsComposite(in.Type) {
			return false
		}
		if m.Leaves(in.Type) > maxSelectLeaves {
			w.fail(v, "a choice between values of %s needs SPIR-V 1.4", m.TypeName(in.Type))
		}
		args := w.argIDs(v)
		op, operands := w.selection(in.Type, args[0], args[1], args[2])
		w.define(v, op, operands...)
	default:
		return w.degenerate(v, in, first)
	}
	return true
}

// degenerate writes an op on vectors or composites that has been left with nothing but a scalar, or a whole.
func (w *writer) degenerate(v ir.Value, in *ir.Inst, first ir.Type) bool {
	switch op := in.Op; {
	case (op == ir.OpScale || op == ir.OpDot) && first.IsScalar():
		w.define(v, spv.OpFMul, w.argIDs(v)...)
	case (op == ir.OpAny || op == ir.OpAll || op == ir.OpConstruct) && first == in.Type,
		(op == ir.OpExtract || op == ir.OpInsert) && len(w.m.Path(in.Imm)) == 0:
		args := w.argIDs(v)
		w.define(v, spv.OpCopyObject, args[len(args)-1])
	default:
		return false
	}
	return true
}

func (w *writer) unsigned(t ir.Type) ir.Type {
	if scalar := w.m.ScalarOf(t); scalar.IsSigned() {
		return w.m.Vector(ir.IntType(scalar.Bits(), false), w.m.Lanes(t))
	}
	return t
}

// castArgs returns the ids of the arguments of v, the first count of them as type t.
func (w *writer) castArgs(v ir.Value, t ir.Type, count int) []uint32 {
	w.words = w.words[:0]
	for i, arg := range w.f.Args(v) {
		var x id
		switch c := w.f.ConstOf(arg); {
		case i >= count || w.f.Type(arg) == t:
			x = w.valueID(arg)
		case c != 0 && w.m.Const(c).IsPlain():
			x = w.constID(w.m.FromLeaves(t, w.m.AppendLeaves(nil, c)))
		default:
			x = w.temporary(t, spv.OpBitcast, w.valueID(arg))
		}
		w.words = append(w.words, x)
	}
	return w.words
}

// defineAs computes v as type t, and casts it if its own type is another.
func (w *writer) defineAs(v ir.Value, t ir.Type, op spv.Op, operands []uint32) {
	if t == w.f.Type(v) {
		w.define(v, op, operands...)
	} else {
		w.define(v, spv.OpBitcast, w.temporary(t, op, operands...))
	}
}

func (w *writer) conversion(v ir.Value, in *ir.Inst, op spv.Op, from ir.Type) {
	switch args := w.argIDs(v); {
	case w.typeID(from) == w.typeID(in.Type):
		w.define(v, spv.OpCopyObject, args...)
	case in.Op == ir.OpCopyLogical:
		if w.m.Version < version1_4 {
			w.fail(v, "%v needs SPIR-V 1.4", op)
		}
		w.define(v, op, args...)
	case w.m.ScalarOf(from).Bits() == w.m.ScalarOf(in.Type).Bits():
		w.define(v, spv.OpBitcast, args...)
	case in.Op == ir.OpUConvert:
		w.defineAs(v, w.unsigned(in.Type), op, args)
	default:
		w.define(v, op, args...)
	}
}

// pair writes an op whose arguments and two results must all have one type, unsigned unless the op is signed.
func (w *writer) pair(v ir.Value, in *ir.Inst, op spv.Op) {
	low, high := w.m.Part(in.Type, 0), w.m.Part(in.Type, 1)
	t := low
	if in.Op != ir.OpSMulExtended {
		t = w.unsigned(low)
	}
	args := w.castArgs(v, t, 2)
	if low == t && high == t {
		w.define(v, op, args...)
		return
	}
	both := w.temporary(w.m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: t}, {Type: t}}}), op, args...)
	var parts [2]uint32
	for i, want := range [...]ir.Type{low, high} {
		if parts[i] = w.temporary(t, spv.OpCompositeExtract, both, uint32(i)); want != t {
			parts[i] = w.temporary(want, spv.OpBitcast, parts[i])
		}
	}
	w.define(v, spv.OpCompositeConstruct, parts[:]...)
}

// selection prepares a choice by one condition as versions before 1.4 say it, and returns its last instruction.
func (w *writer) selection(t ir.Type, cond, yes, no id) (spv.Op, []uint32) {
	if lanes := w.m.Lanes(t); lanes > 1 {
		cond = w.temporary(w.m.Vector(ir.Bool, lanes), spv.OpCompositeConstruct, slices.Repeat([]uint32{cond}, lanes)...)
	} else if count, known := w.m.NumParts(t); known {
		parts := make([]uint32, count)
		for i := range uint32(count) {
			part := w.m.Part(t, i)
			op, operands := w.selection(part, cond, w.temporary(part, spv.OpCompositeExtract, yes, i), w.temporary(part, spv.OpCompositeExtract, no, i))
			parts[i] = w.temporary(part, op, operands...)
		}
		return spv.OpCompositeConstruct, parts
	}
	return spv.OpSelect, []uint32{cond, yes, no}
}
