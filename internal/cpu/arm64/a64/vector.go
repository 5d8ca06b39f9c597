package a64

// The Advanced SIMD instructions. They work on four 32-bit lanes unless their name
// ends in B, H or D, for lanes of 8, 16 or 64 bits in the result.

// Binary is an operation on two vectors.
type Binary uint32

// The binary ops.
const (
	VAdd Binary = 0x4ea08400
	VSub Binary = 0x6ea08400
	VMul Binary = 0x4ea09c00
	Umin Binary = 0x6ea06c00
	Umax Binary = 0x6ea06400
	Smin Binary = 0x4ea06c00
	Smax Binary = 0x4ea06400
	Cmeq Binary = 0x6ea08c00
	Cmgt Binary = 0x4ea03400
	Cmge Binary = 0x4ea03c00
	Cmhi Binary = 0x6ea03400
	Cmhs Binary = 0x6ea03c00
	Ushl Binary = 0x6ea04400 // to the right, for a negative count
	Sshl Binary = 0x4ea04400
	VAnd Binary = 0x4e201c00
	VBic Binary = 0x4e601c00
	VOrr Binary = 0x4ea01c00
	VEor Binary = 0x6e201c00

	Fadd    Binary = 0x4e20d400
	Fsub    Binary = 0x4ea0d400
	Fmul    Binary = 0x6e20dc00
	Fdiv    Binary = 0x6e20fc00
	Fmin    Binary = 0x4ea0f400
	Fmax    Binary = 0x4e20f400
	Fminnm  Binary = 0x4ea0c400
	Fmaxnm  Binary = 0x4e20c400
	Fcmeq   Binary = 0x4e20e400
	Fcmge   Binary = 0x6e20e400
	Fcmgt   Binary = 0x6ea0e400
	Fabd    Binary = 0x6ea0d400
	Faddp   Binary = 0x6e20d400
	Frsqrts Binary = 0x4ea0fc00

	UmullD Binary = 0x2ea0c000
	SmullD Binary = 0x0ea0c000
	UmullH Binary = 0x2e20c000
	SmullH Binary = 0x0e20c000
	MulH   Binary = 0x4e609c00
	Addp   Binary = 0x4ea0bc00
	AddhnH Binary = 0x0e604000
	Uzp1   Binary = 0x4e801800
	Uzp2   Binary = 0x4e805800
	Zip1   Binary = 0x4e803800
	Zip2   Binary = 0x4e807800
	Uzp1H  Binary = 0x4e401800
	TblB   Binary = 0x4e000000 // the table comes first; an index past it gives zero

	// These also read their destination.

	Mla  Binary = 0x4ea09400
	Mls  Binary = 0x6ea09400
	Fmla Binary = 0x4e20cc00
	Fmls Binary = 0x4ea0cc00
	Sdot Binary = 0x4e809400 // not in Armv8.0
	Udot Binary = 0x6e809400
	Bsl  Binary = 0x6e601c00 // d ? n : m
	Bit  Binary = 0x6ea01c00 // m ? n : d
	Bif  Binary = 0x6ee01c00 // m ? d : n
)

// Unary is an operation on one vector.
type Unary uint32

// The unary ops.
const (
	Neg     Unary = 0x6ea0b800
	Abs     Unary = 0x4ea0b800
	Not     Unary = 0x6e205800
	Fneg    Unary = 0x6ea0f800
	Fabs    Unary = 0x4ea0f800
	Fsqrt   Unary = 0x6ea1f800
	Frintn  Unary = 0x4e218800
	Frintm  Unary = 0x4e219800
	Frintp  Unary = 0x4ea18800
	Frintz  Unary = 0x4ea19800
	Scvtf   Unary = 0x4e21d800
	Ucvtf   Unary = 0x6e21d800
	Fcvtzs  Unary = 0x4ea1b800
	Fcvtzu  Unary = 0x6ea1b800
	Frsqrte Unary = 0x6ea1d800
	Saddlp  Unary = 0x4e602800
	Uaddlp  Unary = 0x6e602800
	Rev32H  Unary = 0x6e600800

	CmeqZero  Unary = 0x4ea09800
	CmgtZero  Unary = 0x4ea08800
	CmgeZero  Unary = 0x6ea08800
	CmleZero  Unary = 0x6ea09800
	CmltZero  Unary = 0x4ea0a800
	FcmeqZero Unary = 0x4ea0d800
	FcmgtZero Unary = 0x4ea0c800
	FcmgeZero Unary = 0x6ea0c800
	FcmleZero Unary = 0x6ea0d800
	FcmltZero Unary = 0x4ea0e800

	// These narrow into the low half, or widen it.

	XtnB   Unary = 0x0e212800
	XtnH   Unary = 0x0e612800
	UxtlH  Unary = 0x2f08a400
	SxtlH  Unary = 0x0f08a400
	Uxtl   Unary = 0x2f10a400
	UxtlD  Unary = 0x2f20a400
	SxtlD  Unary = 0x0f20a400
	FcvtnH Unary = 0x0e216800
	Fcvtl  Unary = 0x0e217800
	FcvtlD Unary = 0x0e617800

	CntB Unary = 0x0e205800 // of the low half

	// These reduce to the first lane, and clear the rest.

	AddvH Unary = 0x4e71b800
	AddvB Unary = 0x0e31b800 // of the low half
	Uminv Unary = 0x6eb1a800
)

const (
	doubleBit = 1 << 22
	upperBit  = 1 << 30
)

// Double returns a float op, a zip or an unzip for lanes of 64 bits.
func (op Binary) Double() Binary { return op | doubleBit }

// Double returns a float op for lanes of 64 bits, or the conversion from those.
func (op Unary) Double() Unary { return op | doubleBit }

// Upper returns a widening op that takes the upper half.
func (op Binary) Upper() Binary { return op | upperBit }

// Upper returns a widening op that takes the upper half.
func (op Unary) Upper() Unary { return op | upperBit }

// ByLane returns a multiply that takes one lane of its second operand, or 0 if op has no such form.
func (op Binary) ByLane(lane int) Binary {
	index := Binary(lane&1<<21 | lane>>1<<11)
	switch op {
	case Fmul:
		return 0x4f809000 | index
	case Fmla:
		return 0x4f801000 | index
	case Fmls:
		return 0x4f805000 | index
	case VMul:
		return 0x4f808000 | index
	case Mla:
		return 0x6f800000 | index
	case Mls:
		return 0x6f804000 | index
	}
	return 0
}

// Ext returns the op that takes four lanes of its two operands in a row, from the given one on.
func Ext(lane int) Binary { return 0x6e000000 | Binary(4*lane)<<11 }

// Dup returns the op that copies one lane to all.
func Dup(lane int) Unary { return 0x4e040400 | Unary(lane)<<19 }

// Shl returns a shift to the left, by 0 to 31.
func Shl(count int32) Unary { return 0x4f005400 | Unary(32+count)<<16 }

// Ushr returns a logical shift to the right, by 1 to 32.
func Ushr(count int32) Unary { return 0x6f000400 | Unary(64-count)<<16 }

// Sshr returns an arithmetic shift to the right, by 1 to 32.
func Sshr(count int32) Unary { return 0x4f000400 | Unary(64-count)<<16 }

// Sri returns a shift to the right that keeps the destination's bits above the result.
func Sri(count int32) Unary { return 0x6f004400 | Unary(64-count)<<16 }

// Binary emits d = n op m.
func (a *Assembler) Binary(op Binary, d, n, m VReg) {
	a.fields(uint32(op), uint8(d), uint8(n), uint8(m))
}

// Unary emits d = op n.
func (a *Assembler) Unary(op Unary, d, n VReg) { a.fields(uint32(op), uint8(d), uint8(n), 0) }

// MoveVector copies a register, unless it is the same one.
func (a *Assembler) MoveVector(d, n VReg) {
	if d != n {
		a.Binary(VOrr, d, n, n)
	}
}

// Broadcast copies 32 bits to every lane.
func (a *Assembler) Broadcast(d VReg, n Reg) { a.fields(0x4e040c00, uint8(d), uint8(n), 0) }

// Insert copies a general register to a lane of its size.
func (a *Assembler) Insert(size Size, d VReg, lane int, n Reg) {
	a.fields(0x4e001c00|laneField(size, lane), uint8(d), uint8(n), 0)
}

// Extract copies a lane to a general register of its size.
func (a *Assembler) Extract(size Size, d Reg, n VReg, lane int) {
	op := 0x0e003c00 | uint32(size)>>1 | laneField(size, lane)
	if lane == 0 { // fmov, which is quicker on some cores
		op = 0x1e260000 | uint32(size) | uint32(size)>>9
	}
	a.fields(op, uint8(d), uint8(n), 0)
}

func laneField(size Size, lane int) uint32 { return uint32(2*lane+1) << (18 + size>>31) }

// Splat puts a constant in every lane, if one instruction can.
func (a *Assembler) Splat(d VReg, x int32) (fits bool) {
	word, fits := vectorImmediate(uint32(x))
	if fits {
		a.emit(word | uint32(d))
	}
	return fits
}

func vectorImmediate(x uint32) (word uint32, fits bool) {
	encode := func(inverted, mode, imm uint32) (uint32, bool) {
		return 0x4f000400 | inverted<<29 | mode<<12 | imm>>5&7<<16 | imm&31<<5, true
	}
	if x == 0 || ^x == 0 { // the form that cores know to need no execution
		return encode(1, 14, x)
	}
	for inverted, y := range [...]uint32{x, ^x} {
		for shift := uint32(0); shift < 32; shift += 8 {
			if y&^(0xff<<shift) == 0 {
				return encode(uint32(inverted), shift/4, y>>shift)
			}
			if (shift == 8 || shift == 16) && y&^(0xff<<shift) == 1<<shift-1 {
				return encode(uint32(inverted), 11+shift/8, y>>shift)
			}
		}
	}
	if x == x&0xff*0x01010101 {
		return encode(0, 14, x)
	}
	if exponent := x >> 25 & 63; x<<13 == 0 && (exponent == 31 || exponent == 32) {
		return encode(0, 15, x>>31<<7|x>>19&127)
	}
	return 0, false
}
