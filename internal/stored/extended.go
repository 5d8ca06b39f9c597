package stored

// The extended instruction set "Weft.Kernel": what a kernel can do and SPIR-V
// cannot say. Every operand is an id.

import (
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spv"
)

// extended gives the op for each number of the set. Numbers are never changed or reused.
var extended = [...]ir.Op{
	1:  ir.OpCheck,  // condition, two integers to report, and a constant launch.FaultKind
	2:  ir.OpAppend, // buffer, record
	3:  ir.OpReduce, // buffer, value, and a constant collect.Reduction
	4:  ir.OpSAddFits,
	5:  ir.OpSSubFits,
	6:  ir.OpSMulFits,
	7:  ir.OpUAddFits,
	8:  ir.OpUMulFits,
	9:  ir.OpUMulHi,
	10: ir.OpSMulHi,
	11: ir.OpSignificand,
	12: ir.OpExponent,
	13: ir.OpToHalf,
	14: ir.OpFromHalf,
}

// instruction returns the immediate of a foreign instruction of the set.
func instruction(m *ir.Module, number, args int) ir.Imm {
	return m.AddForeign(ir.Foreign{
		Opcode: spv.OpExtInst, Set: spirv.KernelSet, Number: uint32(number), Effects: ir.Opaque,
		Operands: slices.Repeat([]ir.Operand{{Kind: ir.OperandArg}}, args),
	})
}

// toExtended turns the ops of the set into foreign instructions, which the writer can carry.
func toExtended(m *ir.Module) {
	for f := range m.Funcs() {
		for _, block := range f.Blocks() {
			for _, v := range block.Insts {
				in := f.Inst(v)
				number := slices.Index(extended[:], in.Op)
				if number <= 0 {
					continue
				}
				if in.Op.Info().Imm == ir.ImmNumber {
					f.SetArgs(v, append(f.Args(v), f.Splat(ir.U32, uint64(in.Imm)))...)
				}
				in.Op, in.Imm = ir.OpForeign, instruction(m, number, len(f.Args(v)))
				f.SetInst(v, in)
			}
		}
	}
}

// fromExtended undoes toExtended. The verifier judges the arguments afterwards.
func fromExtended(m *ir.Module) error {
	for f := range m.Funcs() {
		for _, block := range f.Blocks() {
			for _, v := range block.Insts {
				if f.Op(v) != ir.OpForeign || gokernel.IsCarried(f, v) || gokernel.ImageKind(f, v) != imageop.None {
					continue
				}
				if err := restore(f, v); err != nil {
					return err
				}
			}
		}
		f.Sweep()
	}
	return nil
}

func restore(f *ir.Func, v ir.Value) error {
	in, args := f.Inst(v), f.Args(v)
	foreign := f.Module.Foreign(in.Imm)
	if foreign.Set == spirv.KernelSet && foreign.Number == tableInstruction && len(args) > 0 {
		return joinTable(f, v)
	}
	if foreign.Set != spirv.KernelSet || foreign.Number == 0 || foreign.Number >= uint32(len(extended)) || len(args) == 0 {
		return f.Errorf(v, "%s has no place in a stored kernel", foreign)
	}
	if in.Op, in.Imm = extended[foreign.Number], 0; in.Op.Info().Imm == ir.ImmNumber {
		number, known := f.ScalarBits(args[len(args)-1])
		if !known {
			return f.Errorf(v, "the last operand of %s is no constant", in.Op)
		}
		in.Imm = ir.Imm(number)
		f.SetArgs(v, args[:len(args)-1]...)
	}
	f.SetInst(v, in)
	return nil
}
