// The forms of the instructions on general registers.

package x86

import "math"

// Op0 emits an instruction that has no operands.
func (a *Assembler) Op0(op Op) { a.code = append(a.code, op.as(formOp0).bytes...) }

// Op1 emits an instruction that names one operand.
func (a *Assembler) Op1(op Op, size Size, operand Operand) {
	r := op.as(formOp1)
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: r.digit, rm: operand})
}

// Op emits op dst, src. At most one of the two may be in memory.
func (a *Assembler) Op(op Op, size Size, dst, src Operand) {
	r := op.as(formOp)
	if r.flags&symmetric != 0 && src.IsMem() {
		dst, src = src, dst
	}
	if r.flags&vex != 0 {
		a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: r.digit, vvvv: op.general(dst.Reg), rm: src})
		return
	}
	if !dst.IsMem() && r.opcode != 0 {
		a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.general(dst.Reg), rm: src})
		return
	}
	op.require(r.store != 0, "cannot write to memory")
	a.encode(instruction{op: op, size: size, opcode: r.store, reg: op.general(src.Reg), rm: dst})
}

// Locked emits op dst, src with the lock prefix, which makes it atomic.
func (a *Assembler) Locked(op Op, size Size, dst Mem, src Reg) {
	op.require(op.as(formOp).flags&lockable != 0, "cannot be locked")
	a.emit(0xf0)
	a.Op(op, size, M(dst), R(src))
}

// LockedCmpxchg16 emits an atomic compare and exchange of two bytes with AX.
func (a *Assembler) LockedCmpxchg16(dst Mem, src Reg) {
	a.emit(0x66)
	a.Locked(Cmpxchg, S32, dst, src)
}

// OpImm emits op dst, imm. With S64 the immediate is sign-extended. The count
// of a shift or the number of a bit must be less than the size.
func (a *Assembler) OpImm(op Op, size Size, dst Operand, imm int32) {
	r := op.as(formOpImm)
	if op == Mov && !dst.IsMem() && (size == S32 || size == S64 && imm >= 0) {
		a.opcodeWithRegister(0, 0xb8, op.general(dst.Reg))
		a.emit32(imm)
		return
	}
	op.require(r.imm32 != 0 || 0 <= imm && int(imm) < size.Bits(), "has a count out of range")
	a.withImmediate(instruction{op: op, size: size, reg: r.digit, rm: dst}, imm)
}

// MovImm sets all 64 bits of dst, by the shortest move. It leaves the flags alone.
func (a *Assembler) MovImm(dst Reg, value uint64) {
	switch low := int32(value); {
	case value <= math.MaxUint32:
		a.OpImm(Mov, S32, R(dst), low)
	case value == uint64(low):
		a.OpImm(Mov, S64, R(dst), low)
	default:
		a.opcodeWithRegister(rexW, 0xb8, Mov.general(dst))
		a.emit32(low)
		a.emit32(int32(value >> 32))
	}
}

// ImulImm sets dst to src * imm.
func (a *Assembler) ImulImm(size Size, dst Reg, src Operand, imm int32) {
	a.withImmediate(instruction{op: imulImm, size: size, reg: imulImm.general(dst), rm: src}, imm)
}

// Op3 emits a BMI instruction with two sources. [Andn] may have its second in
// memory, and a shift its first.
func (a *Assembler) Op3(op Op, size Size, dst Reg, src1, src2 Operand) {
	r := op.as(formOp3)
	if r.flags&rmFirst != 0 {
		src1, src2 = src2, src1
	}
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.general(dst), vvvv: op.general(src1.Reg), rm: src2})
}

// Cmov moves src to dst if c holds. It reads src, and with S32 clears the upper
// half of dst, either way.
func (a *Assembler) Cmov(c Cond, size Size, dst Reg, src Operand) {
	a.encode(instruction{op: cmov, size: size, opcode: rows[cmov].opcode | c.code(), reg: cmov.general(dst), rm: src})
}

// Set sets the low byte of dst to 1 if c holds, and otherwise to 0.
func (a *Assembler) Set(c Cond, dst Operand) {
	a.encode(instruction{op: set, size: S32, opcode: rows[set].opcode | c.code(), rm: dst})
}

// StoreNarrow stores the low 1 or 2 bytes of src.
func (a *Assembler) StoreNarrow(dst Mem, src Reg, bytes int) {
	op := store8
	if bytes == 2 {
		op = store16
	}
	a.encode(instruction{op: op, size: S32, opcode: rows[op].opcode, reg: op.general(src), rm: M(dst)})
}

// Push pushes a general register on the stack.
func (a *Assembler) Push(r Reg) { a.opcodeWithRegister(0, rows[push].opcode, push.general(r)) }

// Pop pops a general register off the stack.
func (a *Assembler) Pop(r Reg) { a.opcodeWithRegister(0, rows[pop].opcode, pop.general(r)) }

// withImmediate emits in with the shortest immediate that its op has for imm.
func (a *Assembler) withImmediate(in instruction, imm int32) {
	r := &rows[in.op]
	if r.imm8 != 0 && fitsByte(imm) {
		in.opcode, in.immBytes = r.imm8, 1
		a.encode(in)
		a.emit(byte(imm))
		return
	}
	in.opcode, in.immBytes = r.imm32, 4
	a.encode(in)
	a.emit32(imm)
}

// opcodeWithRegister emits an opcode whose low bits are a register's number.
func (a *Assembler) opcodeWithRegister(w, opcode, number byte) {
	if extra := w | number>>3; extra != 0 {
		a.emit(rex | extra)
	}
	a.emit(opcode | number&7)
}
