package x86

import "strconv"

// Reg is a general or a vector register. The width at which it is used comes
// from the instruction, so Y3 also stands for XMM3 and RAX for EAX.
type Reg uint8

// NoReg is the absence of a register.
const NoReg Reg = 0

// The general registers and then the vector registers, each in hardware order.
const (
	RAX Reg = 16 + iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	Y0
	Y1
	Y2
	Y3
	Y4
	Y5
	Y6
	Y7
	Y8
	Y9
	Y10
	Y11
	Y12
	Y13
	Y14
	Y15
)

// IsGeneral reports whether r is one of RAX to R15.
func (r Reg) IsGeneral() bool { return RAX <= r && r <= R15 }

// IsVector reports whether r is one of Y0 to Y15.
func (r Reg) IsVector() bool { return Y0 <= r && r <= Y15 }

// number is the register's encoding, and 0 for NoReg.
func (r Reg) number() byte { return byte(r) & 15 }

func (r Reg) String() string {
	switch {
	case r.IsVector():
		return "ymm" + strconv.Itoa(int(r.number()))
	case !r.IsGeneral():
		return "Reg(" + strconv.Itoa(int(r)) + ")"
	case r >= R8:
		return "r" + strconv.Itoa(int(r.number()))
	}
	return [...]string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}[r.number()]
}

// Mem is the address Base + Index*Scale + Disp, or Label + Disp.
type Mem struct {
	Base  Reg   // may be NoReg
	Index Reg   // may be NoReg; never RSP; a vector register in a gather, and only there
	Scale uint8 // 1, 2, 4 or 8; 0 means 1
	Disp  int32
	Label Label // if not 0, the address is RIP-relative, and has no registers
}

// Operand is a register, or the memory at Mem if Reg is NoReg.
type Operand struct {
	Reg Reg
	Mem Mem
}

// R returns a register operand.
func R(r Reg) Operand { return Operand{Reg: r} }

// M returns a memory operand.
func M(m Mem) Operand { return Operand{Mem: m} }

// At returns the operand in memory at base + disp.
func At(base Reg, disp int32) Operand { return M(Mem{Base: base, Disp: disp}) }

// AtLabel returns the operand in memory at a label.
func AtLabel(l Label) Operand { return M(Mem{Label: l}) }

// IsMem reports whether the operand is in memory.
func (o Operand) IsMem() bool { return o.Reg == NoReg }

// Size is the width of an operation. For an instruction whose operands differ
// in width, it is that of the widest register.
type Size uint8

// The widths, in bits.
const (
	S32 Size = 1 << iota
	S64
	S128
	S256
)

// Bits returns the width in bits.
func (s Size) Bits() int { return 32 * int(s) }

// Cond is a condition on the flags.
type Cond uint8

// The conditions, in hardware order. Below and Above compare unsigned numbers,
// Less and Greater signed ones.
const (
	Overflow Cond = iota
	NoOverflow
	Below // the carry flag is set
	AboveEqual
	Equal // the zero flag is set
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

func (c Cond) code() byte {
	if c > Greater {
		panic("x86: no such condition")
	}
	return byte(c)
}

// Predicates, for the immediate of [Vcmpps]. One whose name has Not or Unord in
// it is true when an operand is NaN, and the others are false.
const (
	CmpEqual           = 0x00
	CmpLess            = 0x11
	CmpLessEqual       = 0x12
	CmpUnordered       = 0x03
	CmpNotEqual        = 0x04
	CmpNotLess         = 0x15
	CmpNotLessEqual    = 0x16
	CmpOrdered         = 0x07
	CmpEqualUnordered  = 0x08
	CmpNotGreaterEqual = 0x19
	CmpNotGreater      = 0x1a
	CmpLessOrGreater   = 0x0c
	CmpGreaterEqual    = 0x1d
	CmpGreater         = 0x1e
)

// Rounding modes, for the immediate of [Vroundps], [Vroundpd] and [Vcvtps2ph].
const (
	RoundNearestEven = 8 + iota
	RoundDown
	RoundUp
	RoundToZero
)
