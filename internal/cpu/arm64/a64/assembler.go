// Package a64 encodes the AArch64 instructions that the back end uses.
//
// An op is the bits of its instruction with zero in the register fields, and its Go
// type says which fields it has. Nothing here needs a scratch register: where an
// immediate or an offset may not fit, the method reports that and emits nothing.
package a64

import (
	"encoding/binary"
	"slices"
)

// Reg is a general register.
type Reg uint8

// VReg is a vector register.
type VReg uint8

// Zero reads as zero and drops what is written to it. It is not valid as an address,
// or in [Assembler.AddImm], where the same number means the stack pointer.
const Zero Reg = 31

// Cond is a condition on the flags.
type Cond uint32

// The conditions. Each is next to its negation.
const (
	Equal Cond = iota
	NotEqual
	HigherSame
	Lower
	Minus
	Plus
	_
	_
	Higher
	LowerSame
	GreaterEqual
	Less
	Greater
	LessEqual
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Label names a place in the code; 0 is none.
type Label int32

// Test is what a conditional branch looks at.
type Test uint32

const (
	flagsTest Test = 0x54000000
	zeroTest  Test = 0x34000000
	bitTest   Test = 0x36000000
)

// If tests the flags.
func If(c Cond) Test { return flagsTest | Test(c) }

// IfZero tests a register.
func IfZero(size Size, r Reg) Test { return zeroTest | Test(size) | Test(r) }

// IfSet tests one of the low 32 bits of a register. It reaches only 32 KiB.
func IfSet(r Reg, bit int) Test { return bitTest | 1<<24 | Test(bit)<<19 | Test(r) }

// Not returns the opposite test.
func (t Test) Not() Test {
	if t>>24 == flagsTest>>24 {
		return t ^ 1
	}
	return t ^ 1<<24
}

// reach is how an instruction holds the distance to its label.
type reach uint8

const (
	bits14   reach = 14
	bits19   reach = 19
	bits26   reach = 26
	twoMoves reach = 32 // bytes from the instruction before them
)

type fixup struct {
	at    int32
	label Label
	reach reach
}

// Assembler collects instructions. Its zero value is ready.
type Assembler struct {
	// Far makes [Assembler.BranchIf] reach 128 MiB, with two instructions, and not 1 MiB.
	Far bool

	words  []uint32
	places []int32 // by label, less one
	fixups []fixup
	last   lastAccess
}

func (a *Assembler) emit(word uint32) { a.words = append(a.words, word) }

func (a *Assembler) fields(op uint32, d, n, m uint8) {
	a.emit(op | uint32(d) | uint32(n)<<5 | uint32(m)<<16)
}

// Grow makes room for n more instructions.
func (a *Assembler) Grow(n int) { a.words = slices.Grow(a.words, n) }

// Len returns the number of bytes emitted so far.
func (a *Assembler) Len() int { return 4 * len(a.words) }

// NewLabel returns a label to bind later.
func (a *Assembler) NewLabel() Label {
	a.places = append(a.places, -1)
	return Label(len(a.places))
}

// Bind puts a label at the next instruction.
func (a *Assembler) Bind(l Label) {
	a.places[l-1], a.last = int32(len(a.words)), lastAccess{}
}

func (a *Assembler) refer(word uint32, to Label, r reach) {
	a.fixups = append(a.fixups, fixup{int32(len(a.words)), to, r})
	a.emit(word)
}

// Branch jumps, by up to 128 MiB.
func (a *Assembler) Branch(to Label) { a.refer(0x14000000, to, bits26) }

// BranchIf jumps to anywhere in the function if a test holds.
func (a *Assembler) BranchIf(t Test, to Label) {
	if !a.Far {
		a.SkipIf(t, to)
		return
	}
	a.emit(uint32(t.Not()) | 2<<5)
	a.Branch(to)
}

// SkipIf is [Assembler.BranchIf] for a label that is known to be close by.
func (a *Assembler) SkipIf(t Test, to Label) {
	if t&0x7e000000 == bitTest {
		a.refer(uint32(t), to, bits14)
	} else {
		a.refer(uint32(t), to, bits19)
	}
}

// BranchTo jumps to the address in a register.
func (a *Assembler) BranchTo(r Reg) { a.fields(0xd61f0000, 0, uint8(r), 0) }

// Return jumps to the address in X30.
func (a *Assembler) Return() { a.emit(0xd65f03c0) }

// Address takes the address of a label within 1 MiB.
func (a *Assembler) Address(d Reg, of Label) { a.refer(0x10000000|uint32(d), of, bits19) }

// FarAddress takes the address of any later label.
func (a *Assembler) FarAddress(d, spare Reg, of Label) {
	a.emit(0x10000000 | uint32(d))
	a.refer(moveZero|uint32(spare), of, twoMoves)
	a.emit(moveKeep | 1<<21 | uint32(spare))
	a.Op(Add, X, d, d, spare)
}

// Align pads with no-ops to a multiple of some bytes.
func (a *Assembler) Align(bytes int) {
	for 4*len(a.words)%bytes != 0 {
		a.emit(0xd503201f)
	}
}

// Data appends words that are no instructions.
func (a *Assembler) Data(words ...uint32) { a.words = append(a.words, words...) }

// Finish returns the code. It is wrong unless every label was in reach.
func (a *Assembler) Finish() (code []byte, inReach bool) {
	inReach = true
	for _, f := range a.fixups {
		place := a.places[f.label-1]
		if place < 0 {
			panic("a64: a label was never bound")
		}
		distance := place - f.at
		if f.reach == twoMoves {
			bytes := uint32(4 * (distance + 1))
			a.words[f.at] |= bytes & 0xffff << 5
			a.words[f.at+1] |= bytes >> 16 << 5
			continue
		}
		limit, field := int32(1)<<(f.reach-1), uint32(distance)&(1<<f.reach-1)
		if inReach = inReach && -limit <= distance && distance < limit; f.reach != bits26 {
			field <<= 5
		}
		a.words[f.at] |= field
	}
	code = make([]byte, 4*len(a.words))
	for i, word := range a.words {
		binary.LittleEndian.PutUint32(code[4*i:], word)
	}
	return code, inReach
}
