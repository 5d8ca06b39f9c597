package ir

// Arithmetic from extensions of SPIR-V. The IR carries these instructions as foreign
// ones, and whatever runs a kernel takes their meaning from here.

import (
	"slices"

	"github.com/weft/weft/internal/spv"
)

// Formula computes the leaves of a result on a machine.
type Formula func(m Machine, args []Argument, out []Leaf)

// Formula returns the meaning of a foreign instruction. It is nil if there is none, or the types do not fit.
func (f *Func) Formula(v Value) Formula {
	m, t := f.Module, f.Type(v)
	var args []Type
	for _, a := range f.Args(v) {
		args = append(args, f.Type(a))
	}
	switch foreign := m.Foreign(f.Imm(v)); foreign.Opcode {
	case spv.OpAssumeTrueKHR:
		if t == Void {
			return func(Machine, []Argument, []Leaf) {}
		}
	case spv.OpExpectKHR:
		if slices.Equal(args, []Type{t, t}) && m.ScalarOf(t).IsScalar() {
			return func(_ Machine, args []Argument, out []Leaf) { copy(out, args[0].Leaves) }
		}
	case spv.OpFmaKHR:
		if slices.Equal(args, []Type{t, t, t}) && m.ScalarOf(t).IsFloat() {
			return fusedMultiplyAdd
		}
	case spv.OpFDot2MixAcc32VALVE, spv.OpFDot2MixAcc16VALVE:
		if len(args) == 3 && args[0] == args[1] && m.ScalarOf(args[0]) == F16 && args[2] == t && (t == F16 || t == F32) {
			return mixedDot
		}
	case spv.OpExtInst:
		if n := foreign.Number - 1; foreign.Set == "SPV_AMD_shader_trinary_minmax" && n < 9 && slices.Equal(args, []Type{t, t, t}) &&
			(n%3 == 0 && m.ScalarOf(t).IsFloat() || n%3 != 0 && m.ScalarOf(t).IsInt()) {
			return ofThree(n/3, [...]Op{OpFMin, OpUMin, OpSMin}[n%3], [...]Op{OpFMax, OpUMax, OpSMax}[n%3])
		}
	}
	return nil
}

func fusedMultiplyAdd(m Machine, args []Argument, out []Leaf) {
	for i, x := range args[0].Leaves {
		out[i] = m.Apply(OpFma, x.Type, x, args[1].Leaves[i], args[2].Leaves[i])
	}
}

// mixedDot adds each product of float16s to the accumulator, in float32.
func mixedDot(m Machine, args []Argument, out []Leaf) {
	e := expr{m}
	single := func(x Leaf) Leaf { return e.convert(OpFConvert, F32, x) }
	sum := single(args[2].Leaves[0])
	for i, x := range args[0].Leaves {
		sum = e.Apply(OpFma, F32, single(x), single(args[1].Leaves[i]), sum)
	}
	out[0] = e.convert(OpFConvert, args[2].Type, sum)
}

// ofThree gives the least (0), the greatest (1) or the middle one (2).
func ofThree(which uint32, lower, raise Op) Formula {
	return func(m Machine, args []Argument, out []Leaf) {
		e := expr{m}
		for i := range out {
			switch a, b, c := args[0].Leaves[i], args[1].Leaves[i], args[2].Leaves[i]; which {
			case 0:
				out[i] = e.op2(lower, e.op2(lower, a, b), c)
			case 1:
				out[i] = e.op2(raise, e.op2(raise, a, b), c)
			default:
				out[i] = e.op2(raise, e.op2(lower, a, b), e.op2(lower, e.op2(raise, a, b), c))
			}
		}
	}
}
