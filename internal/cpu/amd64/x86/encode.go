// The layout of an instruction: prefixes, opcode, ModRM, SIB and displacement.

package x86

import (
	"fmt"
	"math/bits"
)

// instruction is everything that is encoded ahead of an immediate.
type instruction struct {
	op       Op
	size     Size
	opcode   byte
	reg      byte // ModRM.reg: a register's number or more of the opcode
	vvvv     byte // the number of VEX's extra register, or 0
	rm       Operand
	immBytes int32 // how many bytes follow; RIP points past them
}

// require panics unless ok.
func (op Op) require(ok bool, problem string) {
	if !ok {
		op.fail(problem)
	}
}

func (op Op) fail(problem string) { panic(fmt.Sprintf("x86: %v %s", op, problem)) }

// as returns the row of op, which must have the given form.
func (op Op) as(f form) *row {
	op.require(op < numOps && rows[op].forms&f != 0, "does not take operands of this form")
	return &rows[op]
}

// general returns the number of r, which must be a general register.
func (op Op) general(r Reg) byte {
	op.require(r.IsGeneral(), "needs a general register")
	return r.number()
}

// vector returns the number of r, which must be a vector register.
func (op Op) vector(r Reg) byte {
	op.require(r.IsVector(), "needs a vector register")
	return r.number()
}

func (in *instruction) check(r *row) {
	op, m := in.op, &in.rm.Mem
	op.require(in.size&r.sizes != 0 && in.size&(in.size-1) == 0, "does not have this size")
	if !in.rm.IsMem() {
		op.require(r.flags&memoryOnly == 0, "needs a memory operand")
		if r.sizes&vectorSizes == 0 || r.flags&generalRM != 0 {
			op.general(in.rm.Reg)
		} else {
			op.vector(in.rm.Reg)
		}
		return
	}
	op.require(r.flags&registerOnly == 0, "takes no memory operand")
	op.require(m.Base != NoReg || m.Index != NoReg || m.Label != 0 || m.Disp != 0, "lacks an operand")
	op.require(m.Label == 0 || m.Base == NoReg && m.Index == NoReg, "has an address with both a label and a register")
	op.require(m.Base == NoReg || m.Base.IsGeneral(), "has a base that is not a general register")
	op.require(m.Scale <= 8 && m.Scale&(m.Scale-1) == 0, "has a scale other than 1, 2, 4 or 8")
	if r.forms == formGather {
		op.vector(m.Index)
	} else {
		op.require(m.Index == NoReg || m.Index.IsGeneral() && m.Index != RSP, "cannot take this register as an index")
	}
}

func (a *Assembler) encode(in instruction) {
	r := &rows[in.op]
	in.check(r)
	// The fourth bits of the register numbers go in the prefix.
	rxb := in.reg>>3<<2 | in.rm.Reg.number()>>3
	if in.rm.IsMem() {
		rxb |= in.rm.Mem.Index.number()>>3<<1 | in.rm.Mem.Base.number()>>3
	}
	wide := r.flags&alwaysW != 0 || in.size == S64 && r.flags&neverW == 0
	if r.flags&vex != 0 || r.sizes&vectorSizes != 0 {
		a.vexPrefix(r, &in, rxb, wide)
	} else {
		a.legacyPrefixes(r, &in, rxb, wide)
	}
	if in.rm.IsMem() {
		a.emit(in.opcode)
		a.address(in.reg, &in.rm.Mem, in.immBytes)
	} else {
		a.emit(in.opcode, pack(modRegister, in.reg, in.rm.Reg.number()))
	}
}

const (
	rex  = 0x40
	rexW = 0x08
)

func (a *Assembler) legacyPrefixes(r *row, in *instruction, rxb byte, wide bool) {
	if r.space.prefix() != 0 {
		a.emit([...]byte{0, 0x66, 0xf3, 0xf2}[r.space.prefix()])
	}
	switch {
	case wide:
		a.emit(rex | rexW | rxb)
	case rxb != 0, r.flags&byteRM != 0 && in.rm.Reg >= RSP, r.flags&byteReg != 0 && in.reg >= RSP.number(): // without REX, bytes 4 to 7 are AH to BH
		a.emit(rex | rxb)
	}
	if r.space.escape() != 0 {
		a.emit(0x0f)
	}
}

func (a *Assembler) vexPrefix(r *row, in *instruction, rxb byte, wide bool) {
	last := (in.vvvv^15)<<3 | r.space.prefix()
	if in.size == S256 {
		last |= 1 << 2
	}
	if !wide && rxb&3 == 0 && r.space.escape() == np0F.escape() {
		a.emit(0xc5, ^rxb>>2<<7|last)
		return
	}
	if wide {
		last |= 1 << 7
	}
	a.emit(0xc4, ^rxb<<5|r.space.escape(), last)
}

// Values of the fields of ModRM and SIB that have special meanings.
const (
	modNoDisp   = 0
	modDisp8    = 1
	modDisp32   = 2
	modRegister = 3
	rmSIB       = 4
	rmRIP       = 5 // with modNoDisp
	noIndex     = 4
	noBase      = 5 // with modNoDisp
)

// pack makes a ModRM or a SIB byte.
func pack(top, middle, bottom byte) byte { return top<<6 | middle&7<<3 | bottom&7 }

// address emits the ModRM byte of a memory operand, and what follows it.
func (a *Assembler) address(reg byte, m *Mem, immBytes int32) {
	if m.Label != 0 {
		a.emit(pack(modNoDisp, reg, rmRIP))
		a.relative(m.Label, m.Disp-immBytes)
		return
	}
	var scale, index byte = 0, noIndex
	if m.Index != NoReg {
		scale, index = byte(bits.TrailingZeros8(max(m.Scale, 1))), m.Index.number()
	}
	if m.Base == NoReg {
		a.emit(pack(modNoDisp, reg, rmSIB), pack(scale, index, noBase))
		a.emit32(m.Disp)
		return
	}
	var mod, base byte = modDisp32, m.Base.number() & 7
	if m.Disp == 0 && base != noBase {
		mod = modNoDisp
	} else if fitsByte(m.Disp) {
		mod = modDisp8
	}
	if m.Index != NoReg || base == rmSIB {
		a.emit(pack(mod, reg, rmSIB), pack(scale, index, base))
	} else {
		a.emit(pack(mod, reg, base))
	}
	switch mod {
	case modDisp8:
		a.emit(byte(m.Disp))
	case modDisp32:
		a.emit32(m.Disp)
	}
}
