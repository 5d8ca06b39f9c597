// Package amd64 is the back end for x86-64 with AVX2, FMA and BMI: instruction
// selection, encoding of allocated machine IR, and the call into the result.
//
// R15 holds the context, R14 the frame and R13 the budget. RAX, RCX, RDX and YMM15
// belong to the encoding of single instructions.
package amd64

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// Target is the back end.
type Target struct{}

const (
	contextReg = x86.R15
	frameReg   = x86.R14
	budgetReg  = x86.R13
	spareVec   = x86.Y15
)

var scalarRegs = []x86.Reg{x86.RBX, x86.RSI, x86.RDI, x86.RBP, x86.R8, x86.R9, x86.R10, x86.R11, x86.R12}

// String names the target.
func (Target) String() string { return "AVX2" }

// VectorRegisters is the number of registers that one vector takes.
func (Target) VectorRegisters() int { return 1 }

// Prepare has nothing to change. It lists what the allocator may use.
func (Target) Prepare(*mir.Func) (r regalloc.File) {
	r[mir.Scalar] = regalloc.Registers{Scratch: regalloc.Reg(x86.RAX), Bytes: regalloc.ScalarBytes}
	r[mir.Vector] = regalloc.Registers{Scratch: regalloc.Reg(spareVec), Bytes: mir.VectorBytes}
	for _, reg := range scalarRegs {
		r[mir.Scalar].Free = append(r[mir.Scalar].Free, regalloc.Reg(reg))
	}
	for reg := x86.Y0; reg < spareVec; reg++ {
		r[mir.Vector].Free = append(r[mir.Vector].Free, regalloc.Reg(reg))
	}
	return r
}

// The target's own ops are forms of operands. Aux holds the x86 op, and Imm its immediate.
const (
	unary = mir.FirstTargetOp + iota
	unaryImm
	shiftImm
	toHalves
	binary
	commutative
	binaryImm
	fused    // a, b, c; Aux is the op's 132 form
	loadRows // pointer: 16 bytes from Imm, and 16 from Imm+Aux
	storePiece
	numOps
)

var ops = describeOps()

// Ops describes the common ops and the target's own.
func (Target) Ops() []mir.OpInfo { return ops[:] }

func describeOps() (all [numOps]mir.OpInfo) {
	copy(all[:], mir.CommonOps[:])
	const first, second, third, every = 1, 2, 4, 15
	for op := mir.Add; op <= mir.Index; op++ {
		if all[op].Flexible, all[op].Reuse = every, first; all[op].Commutative {
			all[op].Reuse |= second
		}
	}
	all[mir.Choose].Reuse = third | 8
	for op, flexible := range [...]mir.ArgSet{
		mir.Guard: every, mir.Pause: every, mir.CountBits: first, mir.BitLength: first, mir.Fraction: every, mir.Permute: first,
		mir.Compress: first | second, mir.Branch: every, mir.Store: second, mir.Broadcast: first, mir.FirstLane: first,
		mir.VAnd: first | second, mir.VOr: first | second, mir.VXor: first | second, mir.VAndNot: first, mir.VBlend: second,
		mir.VShuffle: second, mir.Gather: second, mir.EachLane: second,
	} {
		all[op].Flexible |= flexible
	}
	all[mir.Gather].Early = true
	all[unary] = mir.OpInfo{Name: "unary", Flexible: first}
	all[unaryImm] = mir.OpInfo{Name: "unaryimm", Flexible: first}
	all[shiftImm] = mir.OpInfo{Name: "shiftimm"}
	all[toHalves] = mir.OpInfo{Name: "tohalves"}
	all[binary] = mir.OpInfo{Name: "binary", Flexible: second}
	all[commutative] = mir.OpInfo{Name: "commutative", Commutative: true, Flexible: first | second}
	all[binaryImm] = mir.OpInfo{Name: "binaryimm", Flexible: second}
	all[fused] = mir.OpInfo{Name: "fused", Commutative: true, Flexible: first | second | third, Reuse: first | second | third}
	all[loadRows] = mir.OpInfo{Name: "loadrows", Effect: mir.Reading}
	all[storePiece] = mir.OpInfo{Name: "storepiece", Effect: mir.Writing}
	return all
}
