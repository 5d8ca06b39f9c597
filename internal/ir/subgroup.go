package ir

// Subgroup operations are carried as foreign instructions, under some eighty
// opcodes. This file sorts them into the few kinds that a device has to know.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// SubgroupKind is what a subgroup operation does.
type SubgroupKind uint8

// The kinds. The comments list the arguments.
const (
	SubgroupElect     SubgroupKind = iota + 1
	SubgroupBallot                 // condition
	SubgroupAllEqual               // value
	SubgroupPartition              // value: a ballot of the lanes that have an equal one
	SubgroupCombine                // value, then a ballot if it is partitioned

	// These look at a ballot, and involve no other invocation.

	SubgroupInverseBallot // ballot
	SubgroupBitExtract    // ballot, lane
	SubgroupBitCount      // ballot
	SubgroupFindLSB       // ballot
	SubgroupFindMSB       // ballot

	// These give the value that another lane has.

	SubgroupReadFirst     // value
	SubgroupShuffle       // value, lane
	SubgroupShuffleXor    // value, mask
	SubgroupShuffleUp     // value, distance
	SubgroupShuffleDown   // value, distance
	SubgroupRotate        // value, distance
	SubgroupQuadBroadcast // value, lane of the quad
	SubgroupQuadSwap      // value, direction: 0 is horizontal, 1 vertical and 2 diagonal
)

// Scan says which lanes of its cluster count towards a lane's result.
type Scan uint8

// The scans, in the order of SPIR-V's group operations.
const (
	NoScan        Scan = iota // all of them
	InclusiveScan             // those up to its own
	ExclusiveScan             // those below its own
)

// Combination is a reduction or a scan. Lanes combine as a tree: neighbours, then
// pairs, then halves, with the lower one on the left. Those that do not count are left out.
type Combination struct {
	Op      Op
	Scan    Scan
	Cluster uint8 // a power of two, up to the size of the subgroup
}

// Imm returns the immediate of an [OpCombineLanes].
func (c Combination) Imm() Imm { return Imm(c.Op) | Imm(c.Scan)<<8 | Imm(c.Cluster)<<16 }

// CombinationOf undoes [Combination.Imm].
func CombinationOf(imm Imm) Combination {
	return Combination{Op(imm), Scan(imm >> 8), uint8(imm >> 16)}
}

// OnFloats reports whether the op takes floats.
func (c Combination) OnFloats() bool { return c.Op.Info().Signature[0] == SameFloat }

// Identity returns the result, of type t, where no lane counts.
func (c Combination) Identity(t Type) uint64 {
	switch c.Op {
	case OpIMul:
		return 1
	case OpFMul:
		return t.FloatBits(1)
	case OpSMin:
		return t.SignBit() - 1
	case OpSMax:
		return t.SignBit()
	case OpUMin, OpAnd:
		return t.Mask()
	case OpNMin:
		return t.FloatBits(math.Inf(1))
	case OpNMax:
		return t.FloatBits(math.Inf(-1))
	}
	return 0
}

// Neutral returns what can stand for a lane that is left out. SPIR-V's identities
// cannot: 0 + -0 is not -0, and the least of infinity and a NaN is no NaN.
func (c Combination) Neutral(t Type) uint64 {
	switch c.Op {
	case OpFAdd:
		return t.SignBit()
	case OpNMin, OpNMax:
		return t.FloatBits(math.NaN())
	}
	return c.Identity(t)
}

// Subgroup describes a subgroup operation.
type Subgroup struct {
	Kind SubgroupKind
	// Combination has no Op unless the kind is SubgroupCombine. A bit count has a Scan, and a rotation a Cluster.
	Combination
	Partitioned bool
	First       int // the place of the first argument that the kind lists: 1 after a scope, or else 0
}

// SubgroupOf describes v, if it is a well-formed subgroup operation. The verifier
// knows nothing of foreign instructions, so the types are checked here.
func (f *Func) SubgroupOf(v Value) (s Subgroup, found bool) {
	if f.Op(v) != OpForeign {
		return s, false
	}
	foreign, args := f.Module.Foreign(f.Imm(v)), f.Args(v)
	s = Subgroup{Combination: Combination{Op: combinedBy(foreign.Opcode), Cluster: launch.SubgroupSize}}
	if s.Kind = subgroupKind(foreign.Opcode); s.Op != OpNone {
		s.Kind = SubgroupCombine
	}
	if s.Kind == 0 {
		return s, false
	}
	if hasScope(foreign.Opcode) {
		if len(args) == 0 {
			return s, false
		}
		if scope, known := f.ScalarBits(args[0]); !known || spv.Scope(scope) != spv.ScopeSubgroup {
			return s, false
		}
		s.First, args = 1, args[1:]
	}
	args, found = s.readLanes(f, foreign, args)
	return s, found && s.fits(f, f.Type(v), args)
}

// InvolvesSubgroup reports whether the invocations of a subgroup meet at v, and no others do.
func (f *Func) InvolvesSubgroup(v Value) bool {
	switch f.Op(v) {
	case OpBallot, OpReadLane, OpCombineLanes:
		return true
	case OpBarrier:
		scope, _ := f.ScalarBits(f.Arg(v, 0))
		return spv.Scope(scope) == spv.ScopeSubgroup
	case OpForeign:
		_, found := f.SubgroupOf(v)
		return found
	}
	return false
}

// readLanes notes which lanes work together, and returns the arguments without a cluster size.
func (s *Subgroup) readLanes(f *Func, foreign *Foreign, args []Value) (rest []Value, valid bool) {
	clustered := s.Kind == SubgroupRotate && len(args) == 3
	if at := slices.IndexFunc(foreign.Operands, func(o Operand) bool { return o.Kind == OperandLiteral }); at >= 0 {
		switch operation := spv.GroupOperation(foreign.Operands[at].Word); operation {
		case spv.GroupOperationReduce, spv.GroupOperationInclusiveScan, spv.GroupOperationExclusiveScan:
			s.Scan = Scan(operation)
		case spv.GroupOperationClusteredReduce:
			clustered = true
		case spv.GroupOperationPartitionedReduceEXT, spv.GroupOperationPartitionedInclusiveScanEXT, spv.GroupOperationPartitionedExclusiveScanEXT:
			s.Scan, s.Partitioned = Scan(operation-spv.GroupOperationPartitionedReduceEXT), true
		default:
			return nil, false
		}
	}
	if foreign.Opcode == spv.OpGroupNonUniformQuadAllKHR || foreign.Opcode == spv.OpGroupNonUniformQuadAnyKHR {
		s.Cluster = 4
	}
	if !clustered || len(args) == 0 {
		return args, !clustered
	}
	size, known := f.ScalarBits(args[len(args)-1])
	s.Cluster = uint8(min(size, launch.SubgroupSize))
	return args[:len(args)-1], known && bits.OnesCount64(size) == 1
}

func (s *Subgroup) fits(f *Func, result Type, args []Value) bool {
	m := f.Module
	isBool := func(t Type) bool { return t == Bool }
	isValue := func(t Type) bool { return t.IsScalar() || m.Kind(t) == KindVector && m.Elem(t).IsScalar() }
	isResult := func(t Type) bool { return t == result && isValue(t) }
	isBallot := func(t Type) bool { return m.Kind(t) == KindVector && (m.Elem(t) == U32 || m.Elem(t) == I32) }
	takes := func(tests ...func(Type) bool) bool {
		return slices.EqualFunc(args, tests, func(a Value, test func(Type) bool) bool { return test(f.Type(a)) })
	}
	switch s.Kind {
	case SubgroupElect:
		return isBool(result) && takes()
	case SubgroupBallot:
		return isBallot(result) && takes(isBool)
	case SubgroupAllEqual:
		return isBool(result) && takes(isValue)
	case SubgroupPartition:
		return isBallot(result) && takes(isValue)
	case SubgroupCombine:
		scalar := m.ScalarOf(result)
		return s.OnFloats() == scalar.IsFloat() && (scalar != Bool || s.Op.Info().Signature[0] == SameBits) &&
			(s.Partitioned && takes(isResult, isBallot) || !s.Partitioned && takes(isResult))
	case SubgroupInverseBallot:
		return isBool(result) && takes(isBallot)
	case SubgroupBitExtract:
		return isBool(result) && takes(isBallot, Type.IsInt)
	case SubgroupBitCount, SubgroupFindLSB, SubgroupFindMSB:
		return result.IsInt() && !s.Partitioned && takes(isBallot)
	case SubgroupReadFirst:
		return takes(isResult)
	}
	return takes(isResult, Type.IsInt)
}

func hasScope(opcode spv.Op) bool {
	switch opcode {
	case spv.OpSubgroupBallotKHR, spv.OpSubgroupFirstInvocationKHR, spv.OpSubgroupReadInvocationKHR,
		spv.OpSubgroupAllKHR, spv.OpSubgroupAnyKHR, spv.OpSubgroupAllEqualKHR,
		spv.OpGroupNonUniformQuadAllKHR, spv.OpGroupNonUniformQuadAnyKHR, spv.OpGroupNonUniformPartitionEXT:
		return false
	}
	return true
}

// subgroupKind is 0 for what is no subgroup operation, or one that combines.
func subgroupKind(opcode spv.Op) SubgroupKind {
	switch opcode {
	case spv.OpGroupNonUniformElect:
		return SubgroupElect
	case spv.OpGroupNonUniformBallot, spv.OpSubgroupBallotKHR:
		return SubgroupBallot
	case spv.OpGroupNonUniformAllEqual, spv.OpSubgroupAllEqualKHR:
		return SubgroupAllEqual
	case spv.OpGroupNonUniformPartitionEXT:
		return SubgroupPartition
	case spv.OpGroupNonUniformInverseBallot:
		return SubgroupInverseBallot
	case spv.OpGroupNonUniformBallotBitExtract:
		return SubgroupBitExtract
	case spv.OpGroupNonUniformBallotBitCount:
		return SubgroupBitCount
	case spv.OpGroupNonUniformBallotFindLSB:
		return SubgroupFindLSB
	case spv.OpGroupNonUniformBallotFindMSB:
		return SubgroupFindMSB
	case spv.OpGroupNonUniformBroadcastFirst, spv.OpSubgroupFirstInvocationKHR:
		return SubgroupReadFirst
	case spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformBroadcast, spv.OpSubgroupReadInvocationKHR, spv.OpGroupBroadcast:
		return SubgroupShuffle
	case spv.OpGroupNonUniformShuffleXor:
		return SubgroupShuffleXor
	case spv.OpGroupNonUniformShuffleUp:
		return SubgroupShuffleUp
	case spv.OpGroupNonUniformShuffleDown:
		return SubgroupShuffleDown
	case spv.OpGroupNonUniformRotateKHR:
		return SubgroupRotate
	case spv.OpGroupNonUniformQuadBroadcast:
		return SubgroupQuadBroadcast
	case spv.OpGroupNonUniformQuadSwap:
		return SubgroupQuadSwap
	}
	return 0
}

// combinedBy returns the op of a reduction, a scan or a vote, or OpNone.
func combinedBy(opcode spv.Op) Op {
	switch opcode {
	case spv.OpGroupNonUniformIAdd, spv.OpGroupIAdd, spv.OpGroupIAddNonUniformAMD:
		return OpIAdd
	case spv.OpGroupNonUniformFAdd, spv.OpGroupFAdd, spv.OpGroupFAddNonUniformAMD:
		return OpFAdd
	case spv.OpGroupNonUniformIMul:
		return OpIMul
	case spv.OpGroupNonUniformFMul:
		return OpFMul
	case spv.OpGroupNonUniformSMin, spv.OpGroupSMin, spv.OpGroupSMinNonUniformAMD:
		return OpSMin
	case spv.OpGroupNonUniformUMin, spv.OpGroupUMin, spv.OpGroupUMinNonUniformAMD:
		return OpUMin
	case spv.OpGroupNonUniformFMin, spv.OpGroupFMin, spv.OpGroupFMinNonUniformAMD:
		return OpNMin
	case spv.OpGroupNonUniformSMax, spv.OpGroupSMax, spv.OpGroupSMaxNonUniformAMD:
		return OpSMax
	case spv.OpGroupNonUniformUMax, spv.OpGroupUMax, spv.OpGroupUMaxNonUniformAMD:
		return OpUMax
	case spv.OpGroupNonUniformFMax, spv.OpGroupFMax, spv.OpGroupFMaxNonUniformAMD:
		return OpNMax
	case spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformLogicalAnd,
		spv.OpGroupNonUniformAll, spv.OpSubgroupAllKHR, spv.OpGroupAll, spv.OpGroupNonUniformQuadAllKHR:
		return OpAnd
	case spv.OpGroupNonUniformBitwiseOr, spv.OpGroupNonUniformLogicalOr,
		spv.OpGroupNonUniformAny, spv.OpSubgroupAnyKHR, spv.OpGroupAny, spv.OpGroupNonUniformQuadAnyKHR:
		return OpOr
	case spv.OpGroupNonUniformBitwiseXor, spv.OpGroupNonUniformLogicalXor:
		return OpXor
	}
	return OpNone
}
