package mir

// Op is the operation of an instruction. A target numbers its own from [FirstTargetOp].
type Op uint8

// The ops that every target has. The comments list the arguments. An access to
// memory is at its pointer plus Imm bytes, and is never checked. For Load, Store, VLoad
// and VStore, an Aux of 1 or 2 is the size of each integer in memory.
const (
	None Op = iota // a removed instruction

	// Floating values lie in no block. Each has a home that costs no register: an
	// immediate, a place in memory that does not change, or a reserved register.

	Const        // the 32 bits in Imm
	Fixed        // the 32 bits at Imm in the context
	FixedPointer // the 64 bits at Imm in the context
	VConst       // entry Imm of Func.Vectors
	Context      // points to the worker's memory
	Frame        // points to the part of it that belongs to the running invocations

	Phi
	Move // value; the allocator's copies, spills and reloads

	// Scalars have 32 bits, and mean what the IR's ops of the same names mean.

	Add
	Sub
	Mul
	And
	Or
	Xor
	Shl
	LShr
	AShr
	UMulHi
	SMulHi
	UDiv
	SDiv
	Test      // a, b: all ones if Cond holds, else zero
	Choose    // a, b, yes, no: by Cond; these two may be pointers
	Index     // pointer, scalar: the pointer plus Imm times the sign-extended scalar
	Load      // pointer
	LoadFixed // pointer, to a word that does not change during a call
	Store     // pointer, scalar

	// A mask is a vector in which each lane is all ones or zero.

	Broadcast // scalar
	FirstLane // vector
	MaskBits  // mask: a scalar with one bit for each lane
	CountBits // scalar
	Permute   // vector, the lane to take for each, modulo Lanes
	BitLength // scalar
	Fraction  // a, b: a*2^32 / b, for a below b; anything for others
	Compress  // the bits of a mask, vector: the lanes that are on, first
	VAnd
	VAndNot // a, b: a without the bits of b
	VOr
	VXor
	VShuffle     // a, b: by the Pattern in Aux
	VBlend       // mask, yes, no
	VLoad        // pointer
	VLoadOne     // pointer: one word, in every lane
	VLoadMasked  // pointer, mask: zero in the lanes that are off, which touch nothing
	VStore       // pointer, vector
	VStoreMasked // pointer, mask, vector
	Gather       // pointer, mask, word indices; Aux is 1 if they are likely to be consecutive
	EachLane     // pointer, mask, word indices, then values: a LaneAction (in Aux) for each lane that is on, in order
	Clear        // pointer: zeroes Aux bytes, a whole number of vectors
	Prefetch     // pointer, which need not be valid
	Fence        // orders this thread's accesses before and after it

	// These may leave the running code. See package frame for how.

	Guard   // a, b: unless Cond holds, abandons the chunk
	Poll    // charges Imm to the budget, and pauses if it is spent; registers survive
	Pause   // a, b: pauses if Cond holds; registers survive
	Barrier // lets every other chunk of the workgroup run; no register survives
	Join    // a barrier that waits for all chunks, then zeroes Aux bytes at Imm in the context

	Jump
	Branch // a, b: to the first successor if Cond holds
	Exit

	FirstTargetOp
)

// IsFloating reports whether the op's values lie in no block.
func (op Op) IsFloating() bool { return op >= Const && op <= Frame }

// IsPinned reports whether the op's value is always in a reserved register.
func (op Op) IsPinned() bool { return op == Context || op == Frame }

// Class is the kind of register that holds a result.
type Class uint8

// The classes.
const (
	NoResult Class = iota
	Scalar         // 32-bit integers and 64-bit pointers
	Vector
	// Mask is for a target that has registers for masks, as AVX-512 does. The vectorizer
	// makes masks as vectors; such a target gives them this class before allocation.
	Mask
	NumClasses
)

// Cond compares two scalars.
type Cond uint8

// The conditions. Each is next to its negation.
const (
	Eq Cond = iota
	Ne
	ULt
	UGe
	ULe
	UGt
	SLt
	SGe
	SLe
	SGt
	PointerLe
	PointerGt
)

var condNames = [...]string{"eq", "ne", "ult", "uge", "ule", "ugt", "slt", "sge", "sle", "sgt", "ptrle", "ptrgt"}

func (c Cond) String() string { return condNames[c] }

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Mirrored returns the condition for exchanged operands. Pointers have none.
func (c Cond) Mirrored() Cond { return [...]Cond{Eq, Ne, UGt, ULe, UGe, ULt, SGt, SLe, SGe, SLt}[c] }

// Holds compares two constants. Pointers are never constant.
func (c Cond) Holds(a, b int32) bool {
	even := [...]bool{a == b, uint32(a) < uint32(b), uint32(a) <= uint32(b), a < b, a <= b}
	return even[c/2] == (c%2 == 0)
}

// LaneAction is what [EachLane] does at each address. All but a store give the old word.
type LaneAction int32

// The actions. Locked may be added to any.
const (
	LaneStore LaneAction = iota
	LaneLoad
	LaneExchange
	LaneCompareExchange // the values are the new word and the comparator
	LaneAdd
	LaneAnd
	LaneOr
	LaneXor
	LaneSMin
	LaneSMax
	LaneUMin
	LaneUMax
	LaneFAdd

	Locked LaneAction = 1 << 8 // other threads may touch the word
	// OnBytes or OnHalves may be added to a load or a store, and OnHalves to
	// LaneCompareExchange. The indices then count those.
	OnBytes  LaneAction = 1 << 9
	OnHalves LaneAction = 2 << 9
	// Unmasked may be added if the mask is known to be full.
	Unmasked LaneAction = 1 << 11
	// OnPairs may be added to any action on words. It is then on 64 bits from the word
	// that an index names, which are aligned if it is Locked. The arguments and the result
	// are the low words; the high ones are in the context, at frame.HighsAt.
	OnPairs LaneAction = 1 << 12
)

// Plain returns the action without what was added to it.
func (a LaneAction) Plain() LaneAction { return a % Locked }

// Narrow is 1 or 2 for an action on bytes or halves, and otherwise 0.
func (a LaneAction) Narrow() int32 { return int32(a % Unmasked / OnBytes) }

// Effect says how freely an instruction may be moved, shared or dropped.
type Effect uint8

// The effects.
const (
	Pure    Effect = iota
	Reading        // stays in place, but may be dropped
	Writing        // stays
)

// ArgSet has bit i set for argument i.
type ArgSet uint8

// Has reports whether argument i is in the set.
func (s ArgSet) Has(i int) bool { return s>>i&1 != 0 }

// OpInfo describes an op. The target fills in what the allocator needs.
type OpInfo struct {
	Name        string
	Effect      Effect
	Commutative bool // in the first two arguments

	// Flexible arguments may stay in a spill slot or in a floating value's home:
	// any number of the scalar ones, and one of the others.
	Flexible ArgSet
	// Reuse lists the arguments whose register is the best one for the result.
	Reuse ArgSet
	// Early means that the result must not share a register with any argument.
	Early bool
}

// CommonOps describes the ops that every target has. A target copies it.
var CommonOps = [FirstTargetOp]OpInfo{
	None: {Name: "none"}, Const: {Name: "const"}, Fixed: {Name: "fixed"}, FixedPointer: {Name: "fixedpointer"},
	VConst: {Name: "vconst"}, Context: {Name: "context"}, Frame: {Name: "frame"},
	Phi:  {Name: "phi", Effect: Reading},
	Move: {Name: "move", Effect: Reading, Flexible: 1, Reuse: 1},

	Add: {Name: "add", Commutative: true}, Sub: {Name: "sub"}, Mul: {Name: "mul", Commutative: true},
	And: {Name: "and", Commutative: true}, Or: {Name: "or", Commutative: true}, Xor: {Name: "xor", Commutative: true},
	Shl: {Name: "shl"}, LShr: {Name: "lshr"}, AShr: {Name: "ashr"},
	UMulHi: {Name: "umulhi", Commutative: true}, SMulHi: {Name: "smulhi", Commutative: true},
	UDiv: {Name: "udiv"}, SDiv: {Name: "sdiv"},
	Test: {Name: "test"}, Choose: {Name: "choose"}, Index: {Name: "index"},
	Load: {Name: "load", Effect: Reading}, LoadFixed: {Name: "loadfixed"}, Store: {Name: "store", Effect: Writing},

	Broadcast: {Name: "broadcast"}, FirstLane: {Name: "firstlane"}, MaskBits: {Name: "maskbits"},
	CountBits: {Name: "countbits"}, Compress: {Name: "compress"}, Permute: {Name: "permute"},
	BitLength: {Name: "bitlength"}, Fraction: {Name: "fraction"},
	VAnd: {Name: "vand", Commutative: true}, VAndNot: {Name: "vandnot"},
	VOr: {Name: "vor", Commutative: true}, VXor: {Name: "vxor", Commutative: true},
	VShuffle: {Name: "vshuffle"}, VBlend: {Name: "vblend"},
	VLoad: {Name: "vload", Effect: Reading}, VLoadOne: {Name: "vloadone", Effect: Reading},
	VLoadMasked: {Name: "vloadmasked", Effect: Reading}, Gather: {Name: "gather", Effect: Reading},
	VStore: {Name: "vstore", Effect: Writing}, VStoreMasked: {Name: "vstoremasked", Effect: Writing},
	EachLane: {Name: "eachlane", Effect: Writing}, Clear: {Name: "clear", Effect: Writing}, Fence: {Name: "fence", Effect: Writing},
	Prefetch: {Name: "prefetch", Effect: Writing},

	Guard: {Name: "guard", Effect: Writing}, Poll: {Name: "poll", Effect: Writing}, Pause: {Name: "pause", Effect: Writing},
	Barrier: {Name: "barrier", Effect: Writing}, Join: {Name: "join", Effect: Writing},
	Jump: {Name: "jump", Effect: Writing}, Branch: {Name: "branch", Effect: Writing}, Exit: {Name: "exit", Effect: Writing},
}
