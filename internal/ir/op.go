package ir

import "github.com/weft/weft/internal/fmath"

// Op is the operation of an instruction. The table in optable.go defines each.
type Op uint8

// Values that lie in no block, and the flow of control.
const (
	OpNone Op = iota // a removed instruction
	OpConst
	OpGlobal
	OpParam
	OpPhi
	OpCall    // arguments
	OpForeign // the arguments that its operands ask for; it may end a block that has no successor
	OpJump
	OpBranch // condition
	OpSwitch // selector
	OpReturn // nothing, or the result
	OpUnreachable

	// Composites. A dynamic index outside the vector extracts zero and inserts nothing.

	OpCopy           // value
	OpCopyLogical    // value, of a type that differs only in layout
	OpConstruct      // parts; those of a vector may be vectors
	OpExtract        // composite
	OpInsert         // composite, part
	OpShuffle        // vector, vector
	OpExtractDynamic // vector, index
	OpInsertDynamic  // vector, component, index
	OpSelect         // condition (one, or one for each lane), yes, no
	OpBitcast

	// Memory. An index is unsigned. Through a pointer with an index outside its
	// array, matrix or vector, and for a scalar that is not wholly inside its
	// buffer, a load or an atomic gives zero and nothing is written.

	OpLocal                 // nothing, or the initial value
	OpAccess                // pointer, indices
	OpLoad                  // pointer
	OpStore                 // pointer, value
	OpCopyMemory            // target, source
	OpArrayLength           // pointer to a struct; the immediate is the member
	OpBarrier               // execution scope, memory scope, semantics
	OpMemoryBarrier         // scope, semantics
	OpAtomicLoad            // pointer, scope, semantics
	OpAtomicStore           // pointer, scope, semantics, value; and so the ones below
	OpAtomicExchange        //
	OpAtomicAdd             //
	OpAtomicSub             //
	OpAtomicSMin            //
	OpAtomicUMin            //
	OpAtomicSMax            //
	OpAtomicUMax            //
	OpAtomicAnd             //
	OpAtomicOr              //
	OpAtomicXor             //
	OpAtomicCompareExchange // pointer, scope, semantics, semantics if unequal, value, comparator

	// What Go kernels add. A buffer here is a pointer to a whole buffer variable, which
	// the kernel uses in no other way. Package collect says how the results are defined.

	OpCheck  // condition, and two 32-bit integers to report if it is false; the immediate is a launch.FaultKind
	OpAppend // buffer that is one runtime array, element
	OpReduce // buffer that is one 32-bit scalar, value; the immediate is a collect.Reduction

	// Integers. The bitwise ops, OpIEq and OpINe take booleans too.

	OpIAdd
	OpISub
	OpIMul
	OpINeg
	OpUMulHi
	OpSMulHi
	OpUDiv
	OpSDiv
	OpURem
	OpSRem // has the sign of the dividend
	OpSMod // has the sign of the divisor
	OpUMin
	OpUMax
	OpSMin
	OpSMax
	OpUClamp
	OpSClamp
	OpSAbs
	OpSSign
	OpAnd
	OpOr
	OpXor
	OpNot
	OpShl
	OpLShr
	OpAShr
	OpBitCount
	OpBitReverse
	OpFindLSB
	OpFindUMSB
	OpFindSMSB
	OpBitFieldInsert   // base, insert, offset, count
	OpBitFieldUExtract // base, offset, count
	OpBitFieldSExtract
	OpAddCarry // these four give a struct of the low and the high part
	OpSubBorrow
	OpUMulExtended
	OpSMulExtended
	OpIEq
	OpINe
	OpULt
	OpULe
	OpSLt
	OpSLe
	OpSAddFits // whether the exact result, signed or unsigned, fits the type
	OpSSubFits
	OpSMulFits
	OpUAddFits
	OpUMulFits
	OpAny
	OpAll

	// Floats. A comparison is false for a NaN unless its name has Unord.

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFma
	OpFNeg
	OpFAbs
	OpSqrt
	OpFloor
	OpCeil
	OpTrunc
	OpRoundEven
	OpRound // halves go to even too
	OpFMin
	OpFMax
	OpFClamp
	OpNMin
	OpNMax
	OpNClamp
	OpFRem
	OpFMod
	OpFract
	OpFSign
	OpRadians
	OpDegrees
	OpInverseSqrt
	OpMix
	OpStep
	OpSmoothStep
	OpQuantizeToF16
	OpModf  // gives a struct of the fraction and the whole part
	OpFrexp // gives a struct of the significand and the exponent
	OpSignificand
	OpExponent
	OpLdexp
	OpFEq
	OpFNe
	OpFLt
	OpFLe
	OpFUnordEq
	OpFUnordNe
	OpFUnordLt
	OpFUnordLe
	OpIsNaN
	OpIsInf
	OpSin
	OpCos
	OpTan
	OpAsin
	OpAcos
	OpAtan
	OpAtan2
	OpSinh
	OpCosh
	OpTanh
	OpAsinh
	OpAcosh
	OpAtanh
	OpExp
	OpExp2
	OpLog
	OpLog2
	OpPow

	// Conversions.

	OpUConvert
	OpSConvert
	OpFConvert
	OpUToF
	OpSToF
	OpFToU
	OpFToS
	OpToHalf   // a float32 as the bits of a float16
	OpFromHalf // and back
	OpPackSnorm4x8
	OpPackUnorm4x8
	OpPackSnorm2x16
	OpPackUnorm2x16
	OpPackHalf2x16
	OpUnpackSnorm4x8
	OpUnpackUnorm4x8
	OpUnpackSnorm2x16
	OpUnpackUnorm2x16
	OpUnpackHalf2x16

	// Vectors and matrices as wholes.

	OpScale // vector or matrix, scalar
	OpDot
	OpLength
	OpDistance
	OpNormalize
	OpCross
	OpFaceForward
	OpReflect
	OpRefract
	OpVectorTimesMatrix
	OpMatrixTimesVector
	OpMatrixTimesMatrix
	OpOuterProduct
	OpTranspose
	OpDeterminant
	OpMatrixInverse

	// A kernel that is lowered for a CPU has flat memory in place of pointers.
	// These accesses happen only where their condition holds, and otherwise give
	// zero. Only the condition and the branches that lead to an access keep it in
	// bounds, so one with effects must never run where it did not before.

	OpLaunch   // a constant that it cannot exceed; the dispatch supplies it, and the immediate says which it is
	OpChunk    // position: starts the next invocations, and tells which lanes have one
	OpLoadAt   // index, condition
	OpStoreAt  // index, condition, value
	OpEmit     // the words of an appended record or the value of a reduction; the immediate says of which
	OpAtomicAt // index, condition, then the values of its atomic op

	OpAtomicHigh // a wide OpAtomicAt just before it, which gives the low word of its result: the high word
	OpNumeric    // words; the immediate is twice a mir.Numeric, plus 1 for its second result

	// The subgroup operations of a lowered kernel. They see only the active lanes,
	// which are those that reach the block in the same round of each loop around it.

	OpBallot       // condition: a bit for each lane in which it holds
	OpReadLane     // word or boolean, lane modulo the size of a subgroup: zero if that one is not active
	OpCombineLanes // word; the immediate is a Combination, whose neutral word it gives where no lane counts

	// NumOps bounds the ops.
	NumOps
)

// Effects are what an instruction does besides giving its result.
type Effects uint8

// The effects.
const (
	Reads      Effects = 1 << iota // its result depends on memory
	Writes                         // it changes memory, or something else that can be seen
	Volatile                       // it happens exactly as often as written, and in order
	Convergent                     // it involves other invocations, so it stays in its control flow
	MayFail                        // it may end the invocation or the run
	Allocates                      // each one gives a new object
	DebugOnly                      // it tells a debugger or a log, and running may skip it

	// Opaque is assumed of an instruction about which nothing is known.
	Opaque = Reads | Writes | Volatile | Convergent | MayFail
)

// Removable reports whether an instruction may go when its result is unused.
func (e Effects) Removable() bool { return e&(Writes|Volatile|MayFail|DebugOnly) == 0 }

// Traits are an op's algebraic properties.
type Traits uint8

// The traits.
const (
	Lanewise    Traits = 1 << iota // lane i of the result needs only lane i of each vector argument
	Commutative                    // in its first two arguments, to the bit, NaN payloads aside
	Terminator
)

// Pattern is what an op asks of the type of its result or of one argument.
// Within an instruction, all patterns that may be vectors have one lane count.
type Pattern uint8

// The patterns.
const (
	SameInt     Pattern = iota + 1 // integers of one width, of either signedness
	SameBits                       // as SameInt, or booleans
	SameFloat                      // floats of one type
	AnyInt                         // integers of any width
	AnyFloat                       // floats of any width
	Bools                          // booleans
	OneInt                         // a scalar integer
	OneBool                        // a scalar boolean
	FloatScalar                    // the scalar of SameFloat
)

// EvalFunc computes one lane. Values are zero-extended bits; from is the type of
// the first argument. Bits of the result beyond the type to are ignored.
type EvalFunc func(to, from Type, a, b, c uint64) uint64

// MathFunc is a float32 function in the terms of package fmath. A function of one argument ignores b.
type MathFunc func(m fmath.Machine, a, b fmath.Word) fmath.Word

// OpInfo is an op's row in the table. An op that computes a value from values
// is either a primitive, with Eval, or defined by primitives, with Lane or Whole.
type OpInfo struct {
	Name      string
	Signature []Pattern // the result, then the arguments; nil where the verifier has a rule of its own
	Imm       ImmKind
	Traits    Traits
	Effects   Effects
	Eval      EvalFunc
	Math      MathFunc // what Eval does on 32 bits, for back ends to inline
	FastMath  MathFunc // a shorter one, for fast math; or nil
	Combine   Op       // of an atomic: the op that makes the new value from the old

	lane  func(e expr, x [4]Leaf) Leaf
	whole func(e expr, c *call)
}

// Info returns the op's row.
func (op Op) Info() *OpInfo { return &opTable[op] }

func (op Op) String() string { return opTable[op].Name }

// Is reports whether the op has the trait.
func (op Op) Is(t Traits) bool { return opTable[op].Traits&t != 0 }

// IsAtomic reports whether the op is an atomic access through a pointer.
func (op Op) IsAtomic() bool { return op >= OpAtomicLoad && op <= OpAtomicCompareExchange }

// Computes reports whether the op makes a value from values, so that an [Evaluator] can run it.
func (op Op) Computes() bool {
	info := &opTable[op]
	return info.Eval != nil || info.lane != nil || info.whole != nil
}

// Eval computes one lane of a primitive op.
func (op Op) Eval(to, from Type, a, b, c uint64) uint64 {
	return opTable[op].Eval(to, from, a, b, c) & to.Mask()
}
