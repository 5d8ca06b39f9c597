package a64

// The instructions on general registers.

import "math/bits"

// Size is the width of a scalar operation. Writing 32 bits clears the upper half.
type Size uint32

// The sizes.
const (
	W Size = 0
	X Size = 1 << 31
)

// Bits is the width as a number.
func (s Size) Bits() int { return 32 << (s >> 31) }

// Op is an operation on two general registers.
type Op uint32

// The ops. A shift count is taken modulo the width, and a division by zero gives zero.
const (
	Add  Op = 0x0b000000
	Sub  Op = 0x4b000000
	Subs Op = 0x6b000000 // sets the flags
	And  Op = 0x0a000000
	Ands Op = 0x6a000000 // sets the flags
	Orr  Op = 0x2a000000
	Orn  Op = 0x2a200000
	Eor  Op = 0x4a000000
	Mul  Op = 0x1b007c00
	Udiv Op = 0x1ac00800
	Sdiv Op = 0x1ac00c00
	Lsl  Op = 0x1ac02000
	Lsr  Op = 0x1ac02400
	Asr  Op = 0x1ac02800

	// These multiply 32 bits to 64, whatever the size.

	Umull Op = 0x9ba07c00
	Smull Op = 0x9b207c00
)

// Select returns the op that gives its first operand if c holds, and otherwise its second.
func Select(c Cond) Op { return 0x1a800000 | Op(c)<<12 }

// SelectInverted is like [Select], but complements the second operand.
func SelectInverted(c Cond) Op { return 0x5a800000 | Op(c)<<12 }

// Extend says how an index of 32 bits is widened.
type Extend uint32

// The extensions.
const (
	Unsigned Extend = 2 << 13
	Signed   Extend = 6 << 13
)

// AddIndex returns the op that adds an index, shifted left by at most 4, to a pointer.
func AddIndex(extend Extend, shift int) Op { return 0x8b200000 | Op(extend) | Op(shift)<<10 }

// AddProduct returns the op that adds the signed product of its 32-bit operands to a pointer.
func AddProduct(pointer Reg) Op { return 0x9b200000 | Op(pointer)<<10 }

// Op emits d = n op m.
func (a *Assembler) Op(op Op, size Size, d, n, m Reg) {
	a.fields(uint32(op)|uint32(size), uint8(d), uint8(n), uint8(m))
}

// Move copies all 64 bits.
func (a *Assembler) Move(d, n Reg) { a.Op(Orr, X, d, Zero, n) }

// LeadingZeros counts those of 32 bits.
func (a *Assembler) LeadingZeros(d, n Reg) { a.fields(0x5ac01000, uint8(d), uint8(n), 0) }

// OpImm emits d = n op imm, if one instruction can. Logical ops must have 32 bits.
// After Subs the flags are as they would be with imm in a register.
func (a *Assembler) OpImm(op Op, size Size, d, n Reg, imm int32) (fits bool) {
	var word uint32
	switch op {
	case Add, Sub, Subs:
		word, fits = arithmeticImmediate(op, int64(imm))
	case And, Ands, Orr, Eor:
		word, fits = logicalImmediate(uint32(imm))
		word, fits = word|uint32(op)&0x60000000|0x12000000, fits && size == W
	case Lsl, Lsr, Asr:
		word, fits = shiftImmediate(op, size, uint32(imm)), true
	}
	if fits {
		a.fields(word|uint32(size), uint8(d), uint8(n), 0)
	}
	return fits
}

// AddImm emits d = n + imm for any imm. It may overwrite spare, which must not be n.
func (a *Assembler) AddImm(size Size, d, n Reg, imm int32, spare Reg) {
	switch low := imm % (1 << 12); {
	case a.OpImm(Add, size, d, n, imm):
	case a.OpImm(Add, size, d, n, imm-low):
		a.OpImm(Add, size, d, d, low)
	case size == X:
		a.MoveImm(spare, imm)
		a.Op(AddIndex(Signed, 0), X, d, n, spare)
	default:
		a.MoveImm(spare, imm)
		a.Op(Add, W, d, n, spare)
	}
}

func arithmeticImmediate(op Op, imm int64) (word uint32, fits bool) {
	if word = uint32(op)&0x60000000 | 0x11000000; imm < 0 {
		word, imm = word^1<<30, -imm
	}
	if imm >= 1<<12 && imm%(1<<12) == 0 {
		word, imm = word|1<<22, imm>>12
	}
	return word | uint32(imm)<<10, imm < 1<<12
}

// logicalImmediate encodes a word that repeats one rotated run of ones.
func logicalImmediate(x uint32) (word uint32, fits bool) {
	if x == 0 || ^x == 0 {
		return 0, false
	}
	start := bits.TrailingZeros32(x &^ bits.RotateLeft32(x, 1))
	x = bits.RotateLeft32(x, -start)
	ones := bits.TrailingZeros32(^x)
	period := ones + bits.LeadingZeros32(x)
	if bits.RotateLeft32(x, period) != x || period&(period-1) != 0 {
		return 0, false
	}
	return uint32(-start&(period-1))<<16 | uint32(-2*period&63|(ones-1))<<10, true
}

func shiftImmediate(op Op, size Size, count uint32) uint32 {
	word, last := 0x53000000|uint32(size)>>9, uint32(size.Bits()-1)
	switch count &= last; op {
	case Lsl:
		return word | -count&last<<16 | (last-count)<<10
	case Asr:
		word &^= 1 << 30
	}
	return word | count<<16 | last<<10
}

const (
	moveNot  = 0x12800000
	moveZero = 0x52800000
	moveKeep = 0x72800000
)

// MoveImm puts 32 bits in a register, and leaves the flags alone.
func (a *Assembler) MoveImm(d Reg, imm int32) {
	half := func(op, x, upper uint32) { a.emit(op | upper<<21 | x&0xffff<<5 | uint32(d)) }
	switch x := uint32(imm); {
	case x>>16 == 0:
		half(moveZero, x, 0)
	case x<<16 == 0:
		half(moveZero, x>>16, 1)
	case ^x>>16 == 0:
		half(moveNot, ^x, 0)
	case ^x<<16 == 0:
		half(moveNot, ^x>>16, 1)
	case a.OpImm(Orr, W, d, Zero, imm):
	default:
		half(moveZero, x, 0)
		half(moveKeep, x>>16, 1)
	}
}
