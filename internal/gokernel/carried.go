package gokernel

// The instructions of a kernel that have no op, and that the IR carries as SPIR-V has them.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func argOperands(n int) []ir.Operand { return slices.Repeat([]ir.Operand{{Kind: ir.OperandArg}}, n) }

func carry(b *ir.Builder, foreign ir.Foreign, t ir.Type, args ...ir.Value) ir.Value {
	return b.EmitImm(ir.OpForeign, t, b.Module.AddForeign(foreign), args...)
}

// Subgroup appends a subgroup operation. The arguments are those after the scope.
func Subgroup(b *ir.Builder, opcode spv.Op, t ir.Type, args ...ir.Value) ir.Value {
	args = append([]ir.Value{b.Splat(ir.U32, uint64(spv.ScopeSubgroup))}, args...)
	return carry(b, ir.Foreign{Opcode: opcode, Operands: argOperands(len(args)), Effects: ir.Convergent}, t, args...)
}

// Combine appends a reduction or a scan across a subgroup. It takes the value, and then the size of a cluster if there is one.
func Combine(b *ir.Builder, opcode spv.Op, how spv.GroupOperation, args ...ir.Value) ir.Value {
	args = append([]ir.Value{b.Splat(ir.U32, uint64(spv.ScopeSubgroup))}, args...)
	operands := slices.Insert(argOperands(len(args)), 1, ir.Literal(uint32(how)))
	return carry(b, ir.Foreign{Opcode: opcode, Operands: operands, Effects: ir.Convergent}, b.Type(args[1]), args...)
}

// PackedDot appends an OpSDot, an OpUDot or an OpSUDot of the bytes of two words.
func PackedDot(b *ir.Builder, opcode spv.Op, t ir.Type, x, y ir.Value) ir.Value {
	const packed4x8 = 0
	return carry(b, ir.Foreign{Opcode: opcode, Operands: append(argOperands(2), ir.Literal(packed4x8))}, t, x, y)
}

// IsPackedDot reports whether an opcode is one that [PackedDot] takes.
func IsPackedDot(opcode spv.Op) bool {
	return opcode == spv.OpSDot || opcode == spv.OpUDot || opcode == spv.OpSUDot
}

// FloatAtomic appends the atomic that combines by OpFAdd, OpNMin or OpNMax.
func FloatAtomic(b *ir.Builder, combine ir.Op, pointer, scope, semantics, x ir.Value) ir.Value {
	foreign := ir.Foreign{Opcode: ir.FloatAtomicOpcode(combine), Operands: argOperands(4), Effects: ir.OpAtomicAdd.Info().Effects}
	return carry(b, foreign, b.Type(x), pointer, scope, semantics, x)
}

// IsCarried reports whether the foreign instruction v is of a kind that this file makes.
func IsCarried(f *ir.Func, v ir.Value) bool {
	opcode, args := f.Module.Foreign(f.Imm(v)).Opcode, f.Args(v)
	return f.InvolvesSubgroup(v) || IsPackedDot(opcode) && len(args) == 2 || ir.FloatCombiner(opcode) != ir.OpNone && len(args) == 4
}

// UsesSubgroups reports whether there is a subgroup operation anywhere in the module.
func (m *Module) UsesSubgroups() bool {
	for f := range m.Code.Funcs() {
		for _, block := range f.Blocks() {
			if slices.ContainsFunc(block.Insts, f.InvolvesSubgroup) {
				return true
			}
		}
	}
	return false
}
