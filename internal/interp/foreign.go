package interp

// The instructions that the IR only carries, and that the interpreter knows by opcode.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (d *decoder) foreign(s *step) {
	s.foreign = d.module.Foreign(s.Imm)
	args := s.fn.Args(s.value)
	types := make([]ir.Type, len(args))
	for i, arg := range args {
		types[i] = s.fn.Type(arg)
	}
	if s.compute = d.imageInstruction(s); s.compute != nil {
		return
	}
	if s.compute = d.ownInstruction(s, types); s.compute != nil {
		return
	}
	if s.combine = subgroupInstruction(s); s.combine != nil {
		return
	}
	d.needWorld(s.foreign.String())
	if s.effects&ir.Convergent != 0 && !s.endsInvocation() {
		s.combine = (*tangle).askWorld
	}
}

func (s *step) endsInvocation() bool { return s.fn.Block(s.fn.BlockOf(s.value)).Term == s.value }

// ownInstruction returns what runs an instruction that involves no other
// invocation, or nil. The verifier knows nothing of these, so it checks the types.
func (d *decoder) ownInstruction(s *step, args []ir.Type) func(*machine, *invocation, *step) {
	m, opcode := d.module, s.foreign.Opcode
	isPointer := func(t ir.Type) bool { return m.Kind(t) == ir.KindPointer }
	switch opcode {
	case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		if len(args) >= 2 && isPointer(args[0]) && args[1].IsInt() && isPointer(s.Type) && d.isChain(s, args) {
			return (*machine).stepPointer
		}
	case spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff:
		if len(args) == 2 && isPointer(args[0]) && isPointer(args[1]) && s.Type.IsScalar() {
			return (*machine).comparePointers
		}
	case spv.OpConvertPtrToU, spv.OpConvertUToPtr, spv.OpBitcast:
		if len(args) == 1 && (isPointer(args[0]) || isPointer(s.Type)) && (d.probing || m.IsAddressConversion(args[0], s.Type)) {
			return (*machine).convertPointer
		}
	case spv.OpAtomicFAddEXT, spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		if len(args) == 4 && isPointer(args[0]) && s.Type.IsFloat() && m.Elem(args[0]) == s.Type && args[3] == s.Type {
			return (*machine).atomic
		}
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot, spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		if len(args) >= 2 && s.Type.IsInt() && m.Leaves(args[0]) == m.Leaves(args[1]) &&
			!slices.ContainsFunc(args, func(t ir.Type) bool { return !m.ScalarOf(t).IsInt() }) {
			return (*machine).integerDot
		}
	}
	if formula := s.fn.Formula(s.value); formula != nil && !d.probing { // a probe must not assume one order of rounding
		return func(m *machine, in *invocation, s *step) {
			formula(m.evaluator.Machine, m.gather(in, s), m.leaves(in, s.out))
		}
	}
	return nil
}

// isChain reports whether the indices of an OpPtrAccessChain lead to what its result points to.
func (d *decoder) isChain(s *step, args []ir.Type) bool {
	m := d.module
	element, fixed := s.fn.ScalarBits(s.fn.Arg(s.value, 1))
	if base := m.Type(args[0]); HasExplicitLayout(base.Storage) && base.Stride == 0 && (!fixed || element != 0) {
		return false
	}
	t := m.Elem(args[0])
	for i := 2; i < len(args); i++ {
		member, known := s.fn.ScalarBits(s.fn.Arg(s.value, i))
		if !m.IsComposite(t) || !args[i].IsInt() || m.Kind(t) == ir.KindStruct && (!known || member >= uint64(len(m.Type(t).Members))) {
			return false
		}
		t = m.Part(t, uint32(member))
	}
	return t == m.Elem(s.Type)
}

func (m *machine) executeForeign(in *invocation, s *step) {
	if s.combine != nil {
		in.state = inSubgroup
		return
	}
	if m.world.Execute(m.describe(in, s)); s.endsInvocation() {
		in.state = ended
	}
}

// integerDot takes vectors, or four bytes packed in each of two scalars. The
// products and their sum wrap; only the addition of an accumulator saturates.
func (m *machine) integerDot(in *invocation, s *step) {
	opcode := s.foreign.Opcode
	firstSigned := opcode != spv.OpUDot && opcode != spv.OpUDotAccSat
	secondSigned := opcode == spv.OpSDot || opcode == spv.OpSDotAccSat
	a, b := m.leaves(in, s.args[0]), m.leaves(in, s.args[1])
	lanes := len(a)
	if lanes == 1 {
		lanes = 4
	}
	result := ir.Leaf{Type: s.Type, Undefined: anyUndefined(a) || anyUndefined(b)}
	for i := range lanes {
		result.Word += dotFactor(a, i, firstSigned) * dotFactor(b, i, secondSigned)
	}
	if result.Word &= s.Type.Mask(); len(s.args) > 2 {
		accumulator := m.scalar(in, s.args[2])
		result.Word = addSaturating(s.Type, result.Word, accumulator.Word, firstSigned)
		result.Undefined = result.Undefined || accumulator.Undefined
	}
	in.values[s.out.at] = result
}

func dotFactor(vector []ir.Leaf, lane int, signed bool) uint64 {
	l := ir.Leaf{Type: ir.U8, Word: vector[0].Word >> (8 * lane) & ir.U8.Mask()}
	if len(vector) > 1 {
		l = vector[lane]
	}
	if signed {
		return uint64(l.Type.SignExtend(l.Word))
	}
	return l.Word
}

func addSaturating(t ir.Type, a, b uint64, signed bool) uint64 {
	switch sum := (a + b) & t.Mask(); {
	case !signed && sum < a:
		return t.Mask()
	case signed && (a^sum)&(b^sum)&t.SignBit() != 0:
		return t.SignBit() - truth(a&t.SignBit() == 0)
	default:
		return sum
	}
}

func anyUndefined(leaves []ir.Leaf) bool {
	return slices.ContainsFunc(leaves, func(l ir.Leaf) bool { return l.Undefined })
}
