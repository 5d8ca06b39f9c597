package interp

// Subgroup operations. Reading from an invocation that is not there gives zero,
// and arithmetic combines in order of lane, from the lowest.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// tangle is the invocations of a subgroup that do one step together, in order.
type tangle struct {
	*machine
	step    *step
	members []*invocation
}

func (in *invocation) lane() uint64 { return uint64(in.index % launch.SubgroupSize) }

// arg returns argument i of the step. Argument 0 is the scope.
func (t *tangle) arg(in *invocation, i int) []ir.Leaf { return t.leaves(in, t.step.args[i]) }

// give sets an invocation's result to a number, with zero in any further components.
func (t *tangle) give(in *invocation, word uint64, undefined bool) {
	scalar, out := t.module.ScalarOf(t.step.Type), t.leaves(in, t.step.out)
	for i := range out {
		out[i], word = ir.Leaf{Type: scalar, Undefined: undefined, Word: word & scalar.Mask()}, 0
	}
}

// subgroupInstruction returns what runs a subgroup operation, or nil if s is none or has the wrong types.
func subgroupInstruction(s *step, args []ir.Type) func(*tangle) {
	m, opcode := s.fn.Module, s.foreign.Opcode
	if len(args) == 0 || !m.ScalarOf(s.Type).IsScalar() ||
		slices.ContainsFunc(args, func(t ir.Type) bool { return !m.ScalarOf(t).IsScalar() }) {
		return nil
	}
	if scope, _ := s.fn.ScalarBits(s.fn.Arg(s.value, 0)); spv.Scope(scope) != spv.ScopeSubgroup {
		return nil
	}
	keepsType := len(args) >= 2 && args[1] == s.Type
	var run func(*tangle)
	fits := len(args) == 2
	switch opcode {
	case spv.OpGroupNonUniformElect:
		run, fits = (*tangle).elect, true
	case spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny, spv.OpGroupNonUniformBallot:
		run = (*tangle).vote
	case spv.OpGroupNonUniformAllEqual:
		run = (*tangle).allEqual
	case spv.OpGroupNonUniformInverseBallot, spv.OpGroupNonUniformBallotBitCount,
		spv.OpGroupNonUniformBallotFindLSB, spv.OpGroupNonUniformBallotFindMSB:
		run = (*tangle).readBallot
	case spv.OpGroupNonUniformBallotBitExtract:
		run, fits = (*tangle).readBallot, len(args) == 3
	case spv.OpGroupNonUniformBroadcastFirst:
		run, fits = (*tangle).exchange, keepsType
	case spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformShuffleXor,
		spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown, spv.OpGroupNonUniformRotateKHR,
		spv.OpGroupNonUniformQuadBroadcast, spv.OpGroupNonUniformQuadSwap:
		run, fits = (*tangle).exchange, keepsType && len(args) >= 3
	default:
		op, _ := arithmetic(opcode, ir.F32)
		isFloatOp := op != ir.OpNone && op.Info().Signature[0] == ir.SameFloat
		operation := groupOperation(s.foreign)
		run = (*tangle).reduce
		fits = op != ir.OpNone && keepsType && isFloatOp == m.ScalarOf(s.Type).IsFloat() &&
			(operation <= spv.GroupOperationExclusiveScan || operation == spv.GroupOperationClusteredReduce && len(args) == 3)
	}
	if !fits {
		return nil
	}
	return run
}

func groupOperation(f *ir.Foreign) spv.GroupOperation {
	for _, o := range f.Operands {
		if o.Kind == ir.OperandLiteral {
			return spv.GroupOperation(o.Word)
		}
	}
	return spv.GroupOperationReduce
}

func (t *tangle) elect() {
	for i, in := range t.members {
		t.give(in, truth(i == 0), false)
	}
}

func (t *tangle) vote() {
	var result uint64
	undefined := false
	for _, in := range t.members {
		vote := t.arg(in, 1)[0]
		result, undefined = result|vote.Word<<in.lane(), undefined || vote.Undefined
	}
	switch t.step.foreign.Opcode {
	case spv.OpGroupNonUniformAll:
		result = truth(bits.OnesCount64(result) == len(t.members))
	case spv.OpGroupNonUniformAny:
		result = truth(result != 0)
	}
	for _, in := range t.members {
		t.give(in, result, undefined)
	}
}

func (t *tangle) allEqual() {
	first, equal, undefined := t.arg(t.members[0], 1), uint64(1), false
	for _, in := range t.members {
		for i, l := range t.arg(in, 1) {
			op := ir.OpIEq
			if l.Type.IsFloat() {
				op = ir.OpFEq
			}
			equal, undefined = equal&op.Eval(ir.Bool, l.Type, l.Word, first[i].Word, 0), undefined || l.Undefined
		}
	}
	for _, in := range t.members {
		t.give(in, equal, undefined)
	}
}

func (t *tangle) readBallot() {
	for _, in := range t.members {
		ballot := t.arg(in, 1)[0]
		set, undefined := ballot.Word&(1<<launch.SubgroupSize-1), ballot.Undefined
		var result uint64
		switch t.step.foreign.Opcode {
		case spv.OpGroupNonUniformInverseBallot:
			result = set >> in.lane() & 1
		case spv.OpGroupNonUniformBallotBitExtract:
			index := t.arg(in, 2)[0]
			result, undefined = set>>index.Word&1, undefined || index.Undefined
		case spv.OpGroupNonUniformBallotFindLSB:
			result = uint64(bits.Len64(set&-set) - 1)
		case spv.OpGroupNonUniformBallotFindMSB:
			result = uint64(bits.Len64(set) - 1)
		default:
			from, to := t.lanesFor(in)
			result = uint64(bits.OnesCount64(set & (1<<to - 1<<from)))
		}
		t.give(in, result, undefined)
	}
}

// lanesFor returns the range of lanes that count towards an invocation's result.
func (t *tangle) lanesFor(in *invocation) (from, to uint64) {
	switch groupOperation(t.step.foreign) {
	case spv.GroupOperationInclusiveScan:
		return 0, in.lane() + 1
	case spv.GroupOperationExclusiveScan:
		return 0, in.lane()
	case spv.GroupOperationClusteredReduce:
		size := t.clusterSize(in, 2)
		return in.lane() / size * size, in.lane()/size*size + size
	}
	return 0, launch.SubgroupSize
}

// clusterSize reads an argument that may be left out.
func (t *tangle) clusterSize(in *invocation, arg int) uint64 {
	if arg >= len(t.step.args) {
		return launch.SubgroupSize
	}
	return min(max(t.arg(in, arg)[0].Word, 1), launch.SubgroupSize)
}

// exchange gives each invocation the value of another. It stays defined where that
// one is not there: no pass can know that, so none can choose another value.
func (t *tangle) exchange() {
	for _, in := range t.members {
		source, undefined := t.sourceLane(in)
		t.give(in, 0, false)
		for _, other := range t.members {
			if other.lane() == source {
				copy(t.leaves(in, t.step.out), t.arg(other, 1))
			}
		}
		if undefined {
			markUndefined(t.leaves(in, t.step.out))
		}
	}
}

func (t *tangle) sourceLane(in *invocation) (source uint64, undefined bool) {
	opcode, lane := t.step.foreign.Opcode, in.lane()
	if opcode == spv.OpGroupNonUniformBroadcastFirst {
		return t.members[0].lane(), false
	}
	operand := t.arg(in, 2)[0]
	switch source = min(operand.Word, launch.SubgroupSize); opcode {
	case spv.OpGroupNonUniformShuffleXor:
		source ^= lane
	case spv.OpGroupNonUniformShuffleUp:
		source = lane - source
	case spv.OpGroupNonUniformShuffleDown:
		source += lane
	case spv.OpGroupNonUniformRotateKHR:
		size := t.clusterSize(in, 3)
		source = lane/size*size + (lane+operand.Word)%size
	case spv.OpGroupNonUniformQuadBroadcast:
		if source += lane &^ 3; operand.Word > 3 {
			source = launch.SubgroupSize
		}
	case spv.OpGroupNonUniformQuadSwap: // 0 is horizontal, 1 vertical and 2 diagonal
		source = lane ^ (source + 1)
	}
	return source, operand.Undefined
}

func (t *tangle) reduce() {
	scalar := t.module.ScalarOf(t.step.Type)
	op, identity := arithmetic(t.step.foreign.Opcode, scalar)
	for _, in := range t.members {
		from, to := t.lanesFor(in)
		out, empty := t.leaves(in, t.step.out), true
		for i := range out {
			out[i] = ir.Leaf{Type: scalar, Word: identity}
		}
		for _, other := range t.members {
			if other.lane() < from || other.lane() >= to {
				continue
			}
			for i, l := range t.arg(other, 1) {
				if !empty { // 0 + -0 is not -0, so the identity takes no part
					l = t.combineLeaves(op, out[i], l)
				}
				out[i] = l
			}
			empty = false
		}
	}
}

// arithmetic returns the op of a reduction and its identity in type t, or OpNone.
func arithmetic(opcode spv.Op, t ir.Type) (op ir.Op, identity uint64) {
	switch opcode {
	case spv.OpGroupNonUniformIAdd:
		return ir.OpIAdd, 0
	case spv.OpGroupNonUniformFAdd:
		return ir.OpFAdd, 0
	case spv.OpGroupNonUniformIMul:
		return ir.OpIMul, 1
	case spv.OpGroupNonUniformFMul:
		return ir.OpFMul, t.FloatBits(1)
	case spv.OpGroupNonUniformSMin:
		return ir.OpSMin, t.SignBit() - 1
	case spv.OpGroupNonUniformUMin:
		return ir.OpUMin, t.Mask()
	case spv.OpGroupNonUniformFMin:
		return ir.OpNMin, t.FloatBits(math.Inf(1))
	case spv.OpGroupNonUniformSMax:
		return ir.OpSMax, t.SignBit()
	case spv.OpGroupNonUniformUMax:
		return ir.OpUMax, 0
	case spv.OpGroupNonUniformFMax:
		return ir.OpNMax, t.FloatBits(math.Inf(-1))
	case spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformLogicalAnd:
		return ir.OpAnd, t.Mask()
	case spv.OpGroupNonUniformBitwiseOr, spv.OpGroupNonUniformLogicalOr:
		return ir.OpOr, 0
	case spv.OpGroupNonUniformBitwiseXor, spv.OpGroupNonUniformLogicalXor:
		return ir.OpXor, 0
	}
	return ir.OpNone, 0
}
