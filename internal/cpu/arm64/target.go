// Package arm64 is the back end for Armv8.0 with NEON: instruction selection,
// encoding of allocated machine IR, and the call into the result.
//
// A vector of the machine IR has 8 lanes, and a register has 4. Selection works on
// whole vectors. Then each is split into two values (split.go), which the allocator
// places on their own, and which are one where both halves are equal.
//
// X18, X28, X29, X30, SP and FPCR belong to the system and to Go, and are never
// written. X13 to X17, X27 and V31 belong to the encoding of single instructions,
// and so do V28 to V30 in a function that loads or stores structures.
package arm64

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// Target is the back end. Its zero value makes code for any arm64 processor.
type Target struct {
	LSE        bool // use the atomic instructions of Armv8.1
	DotProduct bool // and the dot products of Armv8.2
	Far        bool // for tests: branch as in a function that is too large for short branches
}

const (
	halfLanes = mir.Lanes / 2
	halfBytes = mir.VectorBytes / 2
)

const (
	statusReg  a64.Reg = 13
	thirdReg   a64.Reg = 14
	secondReg  a64.Reg = 15
	addressReg a64.Reg = 16
	firstReg   a64.Reg = 17
	slotsReg   a64.Reg = 22 // in the frame
	poolReg    a64.Reg = 23
	budgetReg  a64.Reg = 24
	frameReg   a64.Reg = 25
	contextReg a64.Reg = 26
	nearReg    a64.Reg = 27 // close to an offset that is out of reach

	structureVec a64.VReg = 28
	spareVec     a64.VReg = 31
)

var scalarRegs = [...]a64.Reg{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 19, 20, 21}

// String names the target.
func (Target) String() string { return "NEON" }

// VectorRegisters is the number of registers that one vector takes.
func (Target) VectorRegisters() int { return 2 }

// Prepare splits the vectors of a function, and returns the registers that it may use.
func (Target) Prepare(f *mir.Func) (r regalloc.File) {
	end := spareVec
	if split(f).usesStructures {
		end = structureVec
	}
	r[mir.Scalar] = regalloc.Registers{Scratch: regalloc.Reg(firstReg), Bytes: regalloc.ScalarBytes}
	r[mir.Vector] = regalloc.Registers{Scratch: regalloc.Reg(spareVec), Bytes: halfBytes}
	for _, reg := range scalarRegs {
		r[mir.Scalar].Free = append(r[mir.Scalar].Free, regalloc.Reg(reg))
	}
	for reg := range end {
		r[mir.Vector].Free = append(r[mir.Vector].Free, regalloc.Reg(reg))
	}
	return r
}

// The target's own ops. Aux holds the a64 op, where there is a choice.
const (
	// These do the same in each half, so they serve before the split and after it.

	unary = mir.FirstTargetOp + iota // Imm is the count of a shift
	binary
	commutative
	accumulate // a, b, and what their product goes into
	insert     // a, and what it is shifted into

	// These are on whole vectors.

	loadRows    // pointer: 16 bytes from Imm, and 16 from Imm+Aux
	storeRows   // pointer, vector: likewise
	structures  // pointer: eight adjacent ones of Aux words, for field to take apart
	field       // structures: word Imm of each
	storeFields // pointer, one to four vectors: a structure for each lane, Aux bytes apart

	// These are on halves. "Off" is a scalar with a bit for each of the 8 lanes that is off.

	load            // pointer
	store           // pointer, vector
	loadMasked      // pointer, off; Aux is the first lane
	storeMasked     // pointer, off, vector
	loadStructures  // pointer: four of Aux words, into the registers from structureVec on
	takeStructure   // register Imm of those, right after that load
	storeStructures // as storeFields
	gather          // pointer, indices, and off if there is a mask; Aux is a laneWork
	eachLane        // as gather, with the values after the indices
	firstPair       // vector: its low 64 bits as a scalar
	laneOrder       // the bits of a mask: its row of mir.Compressions
	numOps
)

var ops = describeOps()

// Ops describes the common ops and the target's own.
func (Target) Ops() []mir.OpInfo { return ops[:] }

// describeOps makes scalars flexible so that constants can be immediates. A flexible
// vector is one that the instruction overwrites, so it can be loaded in place of a copy.
func describeOps() (all [numOps]mir.OpInfo) {
	copy(all[:], mir.CommonOps[:])
	const first, second, third, every = 1, 2, 4, 15
	for op := mir.Add; op <= mir.Index; op++ {
		all[op].Flexible = every
	}
	for _, op := range [...]mir.Op{mir.Guard, mir.Pause, mir.Branch, mir.Fraction} {
		all[op].Flexible = every
	}
	all[mir.Store].Flexible = second
	all[mir.VBlend].Flexible, all[mir.VBlend].Reuse = second|third, first|second|third
	all[unary] = mir.OpInfo{Name: "unary"}
	all[binary] = mir.OpInfo{Name: "binary"}
	all[commutative] = mir.OpInfo{Name: "commutative", Commutative: true}
	all[accumulate] = mir.OpInfo{Name: "accumulate", Commutative: true, Flexible: third, Reuse: third}
	all[insert] = mir.OpInfo{Name: "insert", Flexible: second, Reuse: second}
	all[loadRows] = mir.OpInfo{Name: "loadrows", Effect: mir.Reading}
	all[storeRows] = mir.OpInfo{Name: "storerows", Effect: mir.Writing}
	all[structures] = mir.OpInfo{Name: "structures", Effect: mir.Reading}
	all[field] = mir.OpInfo{Name: "field"}
	all[storeFields] = mir.OpInfo{Name: "storefields", Effect: mir.Writing}
	all[load] = mir.OpInfo{Name: "loadhalf", Effect: mir.Reading}
	all[store] = mir.OpInfo{Name: "storehalf", Effect: mir.Writing}
	all[loadMasked] = mir.OpInfo{Name: "loadmasked", Effect: mir.Reading}
	all[storeMasked] = mir.OpInfo{Name: "storemasked", Effect: mir.Writing}
	all[loadStructures] = mir.OpInfo{Name: "loadstructures", Effect: mir.Writing}
	all[takeStructure] = mir.OpInfo{Name: "takestructure", Effect: mir.Reading}
	all[storeStructures] = mir.OpInfo{Name: "storestructures", Effect: mir.Writing}
	all[gather] = mir.OpInfo{Name: "gatherhalf", Effect: mir.Reading, Early: true}
	all[eachLane] = mir.OpInfo{Name: "eachlanehalf", Effect: mir.Writing, Early: true}
	all[firstPair] = mir.OpInfo{Name: "firstpair"}
	all[laneOrder] = mir.OpInfo{Name: "laneorder"}
	return all
}
