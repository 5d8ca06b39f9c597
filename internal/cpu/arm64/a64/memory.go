package a64

// Loads, stores and atomics.

import "math/bits"

// Access is a load or a store of one register.
type Access uint32

// The accesses. Loads fill the rest of the register with zeros.
const (
	StoreByte Access = 0x38000000
	StoreHalf Access = 0x78000000
	StoreW    Access = 0xb8000000
	StoreX    Access = 0xf8000000
	LoadByte         = StoreByte | loads
	LoadHalf         = StoreHalf | loads
	LoadW            = StoreW | loads
	LoadX            = StoreX | loads
	Prefetch  Access = 0xf8800000 // for reading, if the register is 0

	// These are for vector registers: 4, 8 and 16 bytes.

	StoreS Access = 0xbc000000
	StoreD Access = 0xfc000000
	StoreQ Access = 0x3c800000
	LoadS         = StoreS | loads
	LoadD         = StoreD | loads
	LoadQ         = StoreQ | loads

	loads Access = 1 << 22
)

// Bytes is the size of the access.
func (op Access) Bytes() int32 {
	if op&^loads == StoreQ {
		return 16
	}
	return 1 << (op >> 30)
}

// Reaches reports whether the access can have an offset.
func (op Access) Reaches(offset int32) bool {
	return op.scales(offset) || -256 <= offset && offset < 256
}

func (op Access) scales(offset int32) bool {
	return offset >= 0 && offset%op.Bytes() == 0 && offset/op.Bytes() < 1<<12
}

// lastAccess is an access that the next instruction may pair up with.
type lastAccess struct {
	end    int // in the code
	op     Access
	t      uint8
	base   Reg
	offset int32
}

// Access emits a load or a store of register t, of either kind, at an offset that it
// reaches. Two in a row of neighbouring vectors become one instruction.
func (a *Assembler) Access(op Access, t uint8, base Reg, offset int32) {
	this := lastAccess{len(a.words) + 1, op, t, base, offset}
	switch {
	case a.pair(a.last, this):
		this = lastAccess{}
	case op.scales(offset):
		a.fields(uint32(op)|1<<24|uint32(offset/op.Bytes())<<10, t, uint8(base), 0)
	case op.Reaches(offset):
		a.fields(uint32(op)|uint32(offset)&511<<12, t, uint8(base), 0)
	default:
		panic("a64: an offset is out of reach")
	}
	a.last = this
}

// Pairs reports whether an access to a vector at this offset can become one with the next.
func Pairs(offset int32) bool { return offset%16 == 0 && -256 <= offset && offset < 1024 }

func (a *Assembler) pair(low, high lastAccess) bool {
	if low.end != len(a.words) || low.op != high.op || low.op.Bytes() != 16 || low.base != high.base || low.op == LoadQ && low.t == high.t {
		return false
	}
	if low.offset > high.offset {
		low, high = high, low
	}
	if high.offset != low.offset+16 || !Pairs(low.offset) {
		return false
	}
	a.words = a.words[:len(a.words)-1]
	a.fields(0xad000000|uint32(low.op&loads)|uint32(low.offset/16)&127<<15|uint32(high.t)<<10, low.t, uint8(low.base), 0)
	return true
}

// AccessElement emits a load or a store of an element of the array at base, by an unsigned index.
func (a *Assembler) AccessElement(op Access, t uint8, base, index Reg) {
	if op.Bytes() > 1 {
		op |= 1 << 12
	}
	a.fields(uint32(op)|0x00200800|uint32(Unsigned), t, uint8(base), uint8(index))
}

// Structures is a load or a store that interleaves the words of consecutive vector registers.
type Structures uint32

// StoreStructures returns the store of four structures, of two to four words each.
func StoreStructures(words int) Structures {
	return 0x4c000800 | Structures(4-words)<<14
}

// StoreLane returns the store of one structure, of one to four words, from a lane.
func StoreLane(words, lane int) Structures {
	return 0x0d008000 | Structures((words-1)&1<<21|(words-1)>>1<<13|lane>>1<<30|lane&1<<12)
}

// Load returns the load that undoes a store.
func (op Structures) Load() Structures { return op | Structures(loads) }

// Advancing returns the access that then adds a register to its address.
func (op Structures) Advancing(by Reg) Structures { return op | 1<<23 | Structures(by)<<16 }

// Structures emits an access to the registers from first on.
func (a *Assembler) Structures(op Structures, first VReg, address Reg) {
	a.fields(uint32(op), uint8(first), uint8(address), 0)
}

// Atomic is an access that orders others: a load acquires, and a store releases.
type Atomic uint32

// The atomics, with what they do to the registers s and t. Only the first four are in Armv8.0.
const (
	LoadAcquire    Atomic = 0x88dffc00 // into t
	StoreRelease   Atomic = 0x889ffc00 // from t
	LoadExclusive  Atomic = 0x885ffc00 // into t
	StoreExclusive Atomic = 0x8800fc00 // from t; s becomes 0 if it took place

	// These combine s with memory, and give the old value in t.

	AtomicAdd   Atomic = 0xb8e00000
	AtomicClear Atomic = 0xb8e01000
	AtomicXor   Atomic = 0xb8e02000
	AtomicOr    Atomic = 0xb8e03000
	AtomicSMax  Atomic = 0xb8e04000
	AtomicSMin  Atomic = 0xb8e05000
	AtomicUMax  Atomic = 0xb8e06000
	AtomicUMin  Atomic = 0xb8e07000
	AtomicSwap  Atomic = 0xb8e08000

	CompareAndSwap Atomic = 0x88e0fc00 // stores t if memory equals s, and gives the old value in s
)

// Atomic emits an atomic access of 1, 2, 4 or 8 bytes. One that has no s ignores it.
func (a *Assembler) Atomic(op Atomic, bytes int32, s, t, address Reg) {
	a.fields(uint32(op)&^(3<<30)|uint32(bits.TrailingZeros32(uint32(bytes)))<<30, uint8(t), uint8(address), uint8(s))
}

// Fence orders all accesses before it with all after it, for the other cores.
func (a *Assembler) Fence() { a.emit(0xd5033bbf) }

// LoadFence orders the loads before it with all accesses after it.
func (a *Assembler) LoadFence() { a.emit(0xd50339bf) }
