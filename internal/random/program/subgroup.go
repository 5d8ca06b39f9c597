package program

// Subgroup operations. They stand in every kind of block, and steer branches, loops and addresses.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

// noOperation is for the instructions that name no group operation.
const noOperation spv.GroupOperation = 1<<32 - 1

func (g *generator) needSubgroups(c spv.Capability) {
	g.note(Subgroups)
	g.need(spv.CapabilityGroupNonUniform)
	g.need(c)
}

func (g *generator) together(c spv.Capability, opcode spv.Op, operation spv.GroupOperation, t ir.Type, args ...ir.Value) ir.Value {
	g.needSubgroups(c)
	operands := []ir.Operand{{Kind: ir.OperandArg}}
	if operation != noOperation {
		operands = append(operands, ir.Literal(uint32(operation)))
	}
	for range args {
		operands = append(operands, ir.Operand{Kind: ir.OperandArg})
	}
	imm := g.m.AddForeign(ir.Foreign{Opcode: opcode, Operands: operands, Effects: ir.Convergent})
	return g.EmitImm(ir.OpForeign, t, imm, append([]ir.Value{g.word(int(spv.ScopeSubgroup))}, args...)...)
}

func (g *generator) ballot(cond ir.Value) ir.Value {
	return g.together(spv.CapabilityGroupNonUniformBallot, spv.OpGroupNonUniformBallot, noOperation, g.m.Vector(ir.U32, 4), cond)
}

// showActive makes it count who is here.
func (g *generator) showActive() { g.mix(g.Extract(g.ballot(g.Splat(ir.Bool, 1)), 0)) }

func (g *generator) acrossSubgroup(t ir.Type, depth int) ir.Value {
	switch g.Weighted(4, 4, 3, 1+choice.If(t == ir.Bool, 8), 1) {
	case 0:
		return g.combine(g.value(t, g.anyRegularity(), depth))
	case 1:
		return g.exchange(g.value(t, g.anyRegularity(), depth))
	case 2:
		return g.coerce(g.fromBallot(g.ballot(g.value(ir.Bool, g.anyRegularity(), 1))), t)
	case 3:
		return g.coerce(g.vote(depth), t)
	}
	g.needSubgroups(spv.CapabilityGroupNonUniformBallot)
	return g.coerce(g.id(pick(g, spv.BuiltInSubgroupLocalInvocationId, spv.BuiltInSubgroupId, spv.BuiltInNumSubgroups, spv.BuiltInSubgroupSize,
		spv.BuiltInSubgroupEqMask, spv.BuiltInSubgroupGeMask, spv.BuiltInSubgroupGtMask, spv.BuiltInSubgroupLeMask, spv.BuiltInSubgroupLtMask), 0), t)
}

func (g *generator) someScan() spv.GroupOperation {
	return pick(g, spv.GroupOperationReduce, spv.GroupOperationReduce, spv.GroupOperationInclusiveScan, spv.GroupOperationExclusiveScan)
}

func (g *generator) combine(x ir.Value) ir.Value {
	t := g.Type(x)
	opcodes := []spv.Op{
		spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformUMin,
		spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformBitwiseOr, spv.OpGroupNonUniformBitwiseXor,
	}
	if scalar := g.m.ScalarOf(t); scalar == ir.Bool {
		opcodes = []spv.Op{spv.OpGroupNonUniformLogicalAnd, spv.OpGroupNonUniformLogicalOr, spv.OpGroupNonUniformLogicalXor}
	} else if scalar.IsFloat() {
		opcodes = []spv.Op{spv.OpGroupNonUniformFAdd, spv.OpGroupNonUniformFMul, spv.OpGroupNonUniformFMin, spv.OpGroupNonUniformFMax}
	}
	opcode := pick(g, opcodes...)
	if g.need(spv.CapabilityGroupNonUniformArithmetic); g.OneIn(4) {
		return g.together(spv.CapabilityGroupNonUniformClustered, opcode, spv.GroupOperationClusteredReduce, t, x, g.word(pick(g, 2, 4, 1, 8)))
	}
	return g.together(spv.CapabilityGroupNonUniformArithmetic, opcode, g.someScan(), t, x)
}

// exchange may read a lane that is not active. SPIR-V leaves that open, but no optimizer can tell.
func (g *generator) exchange(x ir.Value) ir.Value {
	t := g.Type(x)
	switch g.Weighted(2, 3, 2, 1, 1, 1) {
	case 0:
		return g.together(spv.CapabilityGroupNonUniformBallot, spv.OpGroupNonUniformBroadcastFirst, noOperation, t, x)
	case 1:
		return g.together(spv.CapabilityGroupNonUniformShuffle, pick(g, spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformShuffleXor), noOperation, t, x, g.lane())
	case 2:
		return g.together(spv.CapabilityGroupNonUniformShuffleRelative, pick(g, spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown), noOperation, t, x, g.lane())
	case 3:
		g.need(spv.CapabilityGroupNonUniformRotateKHR, "SPV_KHR_subgroup_rotate")
		return g.together(spv.CapabilityGroupNonUniformRotateKHR, spv.OpGroupNonUniformRotateKHR, noOperation, t, x, g.lane())
	case 4:
		return g.together(spv.CapabilityGroupNonUniformQuad, pick(g, spv.OpGroupNonUniformQuadSwap, spv.OpGroupNonUniformQuadBroadcast), noOperation, t, x, g.word(g.Below(3)))
	}
	return g.together(spv.CapabilityGroupNonUniformBallot, spv.OpGroupNonUniformBroadcast, noOperation, t, x, g.word(g.Below(8)))
}

func (g *generator) lane() ir.Value {
	return g.Emit(ir.OpURem, ir.U32, g.value(ir.U32, g.anyRegularity(), 0), g.word(8+choice.If(g.loose(), 1)))
}

func (g *generator) fromBallot(ballot ir.Value) ir.Value {
	const c = spv.CapabilityGroupNonUniformBallot
	switch g.Weighted(4, 2, 1, 1, 1) {
	case 1:
		return g.together(c, spv.OpGroupNonUniformBallotBitCount, g.someScan(), ir.U32, ballot)
	case 2:
		return g.together(c, pick(g, spv.OpGroupNonUniformBallotFindLSB, spv.OpGroupNonUniformBallotFindMSB), noOperation, ir.U32, ballot)
	case 3:
		return g.together(c, spv.OpGroupNonUniformBallotBitExtract, noOperation, ir.Bool, ballot, g.lane())
	case 4:
		return g.together(c, spv.OpGroupNonUniformInverseBallot, noOperation, ir.Bool, ballot)
	}
	return g.Extract(ballot, 0)
}

func (g *generator) vote(depth int) ir.Value {
	const c = spv.CapabilityGroupNonUniformVote
	switch g.Weighted(1, 3, 1) {
	case 0:
		return g.together(c, spv.OpGroupNonUniformElect, noOperation, ir.Bool)
	case 1:
		return g.together(c, pick(g, spv.OpGroupNonUniformAny, spv.OpGroupNonUniformAll), noOperation, ir.Bool, g.value(ir.Bool, g.anyRegularity(), 1))
	}
	return g.together(c, spv.OpGroupNonUniformAllEqual, noOperation, ir.Bool, g.value(g.m.Vector(g.scalarType(), pick(g, 1, 1, 2)), g.anyRegularity(), depth))
}
