package vulkanize

// What needs an optional feature of the device: 64-bit numbers and subgroups. Dot products are spelled out, and need none.

import (
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (t *translator) need(c spv.Capability) {
	if !t.Module.Has(c) {
		t.Module.Capabilities = append(t.Module.Capabilities, c)
	}
}

// declareWidths lets 64-bit integers come with float64, since the optimizer may work on its bits.
func (t *translator) declareWidths() {
	for v := range ir.Value(t.NumValues()) {
		switch t.Type(v) {
		case ir.F64:
			t.need(spv.CapabilityFloat64)
			fallthrough
		case ir.U64:
			t.need(spv.CapabilityInt64)
		}
	}
	if slices.ContainsFunc(t.globals, func(v *variable) bool { return v != nil && v.word == ir.U64 }) {
		t.need(spv.CapabilityInt64)
	}
}

func (e *emitter) joinWords(leaf ir.Type, low, high ir.Value) ir.Value {
	return e.Emit(ir.OpBitcast, widened(leaf), e.Emit(ir.OpConstruct, e.Module.Vector(ir.U32, 2), low, high))
}

// splitWide replaces each 64-bit leaf by its two words.
func (e *emitter) splitWide(leaves []ir.Leaf, offsets []uint32) (split []ir.Leaf, at []uint32) {
	for i, leaf := range leaves {
		if leaf.Type.Bits() < 64 {
			split, at = append(split, leaf), append(at, offsets[i])
			continue
		}
		words := e.Emit(ir.OpBitcast, e.Module.Vector(ir.U32, 2), ir.Value(leaf.Word))
		for half := range uint32(2) {
			split, at = append(split, ir.Leaf{Type: ir.U32, Word: uint64(e.Extract(words, half))}), append(at, offsets[i]+4*half)
		}
	}
	return split, at
}

// carried translates a float atomic or a dot product.
func (t *translator) carried(in ir.Inst, args []ir.Value) []ir.Leaf {
	opcode := t.source.Module.Foreign(in.Imm).Opcode
	if !gokernel.IsPackedDot(opcode) {
		return t.atomicAccess(in, args)
	}
	byteOf := func(word ir.Value, i uint32, signed bool) ir.Value {
		if word = t.op(ir.OpLShr, t.scalar(word), t.word(8*i)); signed {
			return t.extend(ir.I8, word)
		}
		return t.narrow(ir.U8, word)
	}
	var sum ir.Value
	for i := range uint32(4) {
		sum = t.join(ir.OpIAdd, sum, t.op(ir.OpIMul, byteOf(args[0], i, opcode != spv.OpUDot), byteOf(args[1], i, opcode == spv.OpSDot)))
	}
	return []ir.Leaf{{Type: in.Type, Word: uint64(sum)}}
}

// inSubgroup copies an operation on scalars. Only shuffles have narrow ones, whose words move as they are.
func (t *translator) inSubgroup(in ir.Inst, args []ir.Value) []ir.Leaf {
	t.needReconvergence()
	if in.Op == ir.OpBarrier {
		t.barrier(spv.ScopeSubgroup, t.orderedMemory())
		return nil
	}
	foreign := *t.source.Module.Foreign(in.Imm)
	t.need(subgroupCapability(foreign))
	operands := make([]ir.Value, len(args))
	for i, a := range args {
		operands[i] = t.scalar(a)
	}
	leaves := t.newLeaves(in.Type)
	if t.err != nil {
		return nil
	}
	result := t.EmitImm(ir.OpForeign, t.Module.Vector(widened(leaves[0].Type), len(leaves)), t.Module.AddForeign(foreign), operands...)
	for i := range leaves {
		if leaves[i].Word = uint64(result); len(leaves) > 1 {
			leaves[i].Word = uint64(t.Extract(result, uint32(i)))
		}
	}
	return leaves
}

func subgroupCapability(foreign ir.Foreign) spv.Capability {
	switch foreign.Opcode {
	case spv.OpGroupNonUniformElect:
		return spv.CapabilityGroupNonUniform
	case spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny:
		return spv.CapabilityGroupNonUniformVote
	case spv.OpGroupNonUniformBallot, spv.OpGroupNonUniformBroadcastFirst:
		return spv.CapabilityGroupNonUniformBallot
	case spv.OpGroupNonUniformShuffle:
		return spv.CapabilityGroupNonUniformShuffle
	}
	if slices.Contains(foreign.Operands, ir.Literal(uint32(spv.GroupOperationClusteredReduce))) {
		return spv.CapabilityGroupNonUniformClustered
	}
	return spv.CapabilityGroupNonUniformArithmetic
}

// needReconvergence asks for the active lanes that the CPU has. Without it a driver may leave some out after any branch.
func (t *translator) needReconvergence() {
	const extension = "SPV_KHR_maximal_reconvergence"
	if m := t.Module; !slices.Contains(m.Extensions, extension) {
		t.need(spv.CapabilityGroupNonUniform)
		m.Extensions = append(m.Extensions, extension)
		m.EntryPoints[0].Modes = append(m.EntryPoints[0].Modes, ir.Mode{Kind: spv.ExecutionModeMaximallyReconvergesKHR})
	}
}
