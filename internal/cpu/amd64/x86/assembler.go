// Package x86 encodes x86-64 instructions: the integer ones, BMI, AVX2, FMA and
// F16C, as far as the back end needs them.
//
// Each [Op] is a row of a table, and each method of [Assembler] encodes one
// form of operands. They come in Intel's order, the destination first.
// Encoding an instruction allocates nothing beyond the growth of the buffer.
//
// An instruction that does not exist, such as an op with the wrong size, form
// or class of register, is a bug in the caller, and panics.
package x86

import (
	"encoding/binary"
	"fmt"
)

// Label names a position in the code. 0 is no label.
type Label uint32

// Assembler accumulates machine code. The zero value is ready to use.
type Assembler struct {
	code   []byte
	labels []int32 // the position of label l is at l-1
	fixups []fixup
}

const unbound = -1

// fixup is a 32-bit field to which the position of a label is yet to be added.
type fixup struct {
	at    int32
	label Label
}

// Reset empties the assembler. It reuses the memory that Finish returned.
func (a *Assembler) Reset() {
	a.code, a.labels, a.fixups = a.code[:0], a.labels[:0], a.fixups[:0]
}

// Len returns the number of bytes emitted so far.
func (a *Assembler) Len() int { return len(a.code) }

// NewLabel returns a label that is not bound yet.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, unbound)
	return Label(len(a.labels))
}

// Bind places l at the current position.
func (a *Assembler) Bind(l Label) {
	if a.labels[l-1] != unbound {
		panic(fmt.Sprintf("x86: label %d is bound twice", l))
	}
	a.labels[l-1] = int32(len(a.code))
}

// Offset returns the position of a bound label. Code never moves once emitted.
func (a *Assembler) Offset(l Label) int {
	if a.labels[l-1] == unbound {
		panic(fmt.Sprintf("x86: label %d is not bound", l))
	}
	return int(a.labels[l-1])
}

// Finish fills in the references to labels and returns the code, which can run
// at any address.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		field := a.code[f.at:]
		binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)+uint32(a.Offset(f.label)))
	}
	a.fixups = a.fixups[:0]
	return a.code
}

// Data emits raw bytes.
func (a *Assembler) Data(data []byte) { a.emit(data...) }

// nops holds the no-op of each length that Intel and AMD both recommend.
var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Align emits as few no-ops as bring the position to a multiple of n.
func (a *Assembler) Align(n int) {
	if n <= 0 {
		panic(fmt.Sprintf("x86: alignment to %d bytes", n))
	}
	for gap := (n - len(a.code)%n) % n; gap > 0; {
		nop := nops[min(gap, len(nops)-1)]
		a.code = append(a.code, nop...)
		gap -= len(nop)
	}
}

// Jmp jumps to l.
func (a *Assembler) Jmp(l Label) {
	if !a.shortJump(0xeb, l) {
		a.emit(0xe9)
		a.relative(l, 0)
	}
}

// Jcc jumps to l if c holds.
func (a *Assembler) Jcc(c Cond, l Label) {
	if !a.shortJump(0x70|c.code(), l) {
		a.emit(0x0f, 0x80|c.code())
		a.relative(l, 0)
	}
}

// JmpIndirect jumps to the address held in target.
func (a *Assembler) JmpIndirect(target Operand) { a.Op1(jmp, S64, target) }

// Ret returns from a call.
func (a *Assembler) Ret() { a.emit(0xc3) }

// shortJump emits a two-byte jump if l is known to be near, which only a label
// that lies behind can be.
func (a *Assembler) shortJump(opcode byte, l Label) bool {
	distance := a.labels[l-1] - int32(len(a.code)+2)
	if a.labels[l-1] == unbound || !fitsByte(distance) {
		return false
	}
	a.emit(opcode, byte(distance))
	return true
}

// relative emits the distance from the end of its own four bytes to l + addend.
func (a *Assembler) relative(l Label, addend int32) {
	at := int32(len(a.code))
	a.fixups = append(a.fixups, fixup{at, l})
	a.emit32(addend - (at + 4))
}

func (a *Assembler) emit(bytes ...byte) { a.code = append(a.code, bytes...) }

func (a *Assembler) emit32(v int32) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(v)) }

func fitsByte(v int32) bool { return v == int32(int8(v)) }
