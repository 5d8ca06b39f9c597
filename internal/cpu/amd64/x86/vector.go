// The forms of the vector instructions. With S128 they clear the upper half of
// a destination register.

package x86

// Vec emits op dst, src1, src2. For a masked load, src1 is the mask.
func (a *Assembler) Vec(op Op, size Size, dst, src1 Reg, src2 Operand) {
	r := op.as(formVec)
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(dst), vvvv: op.vector(src1), rm: src2})
}

// VecImm emits op dst, src1, src2, imm.
func (a *Assembler) VecImm(op Op, size Size, dst, src1 Reg, src2 Operand, imm uint8) {
	r := op.as(formVecImm)
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(dst), vvvv: op.vector(src1), rm: src2, immBytes: 1})
	a.emit(imm)
}

// Vec2 emits op dst, src: a move, a load, an operation on one vector, or a test.
func (a *Assembler) Vec2(op Op, size Size, dst Reg, src Operand) {
	r := op.as(formVec2)
	switch {
	case r.flags&generalReg != 0:
		a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.general(dst), rm: src})
	case r.store != 0 && r.flags&generalRM == 0 && src.Reg >= Y8 && dst < Y8:
		// The two-byte prefix can name an upper register only in ModRM.reg.
		a.VecStore(op, size, R(dst), src.Reg)
	default:
		a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(dst), rm: src})
	}
}

// Vec2Imm emits op dst, src, imm. The source of a shift must be a register.
func (a *Assembler) Vec2Imm(op Op, size Size, dst Reg, src Operand, imm uint8) {
	r := op.as(formVec2Imm)
	in := instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(dst), rm: src, immBytes: 1}
	if r.digit != 0 {
		in.reg, in.vvvv = r.digit, in.reg
	}
	a.encode(in)
	a.emit(imm)
}

// VecStore emits a move out of a vector register: to memory, or for [Vmovd] and
// [Vmovq] also to a general register.
func (a *Assembler) VecStore(op Op, size Size, dst Operand, src Reg) {
	r := op.as(formVecStore)
	a.encode(instruction{op: op, size: size, opcode: r.store, reg: op.vector(src), rm: dst})
}

// VecExtract emits op dst, src, imm, where dst may be in memory.
func (a *Assembler) VecExtract(op Op, size Size, dst Operand, src Reg, imm uint8) {
	r := op.as(formVecExtract)
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(src), rm: dst, immBytes: 1})
	a.emit(imm)
}

// MaskStore stores the lanes of src whose sign bit is set in mask.
func (a *Assembler) MaskStore(op Op, size Size, dst Mem, mask, src Reg) {
	r := op.as(formMaskStore)
	a.encode(instruction{op: op, size: size, opcode: r.store, reg: op.vector(src), vvvv: op.vector(mask), rm: M(dst)})
}

// Blendv sets each lane of dst to that of ifSet where the sign bit of mask is
// set, and to that of ifClear elsewhere.
func (a *Assembler) Blendv(size Size, dst, ifClear Reg, ifSet Operand, mask Reg) {
	const op = vblendvps
	a.encode(instruction{op: op, size: size, opcode: rows[op].opcode, reg: op.vector(dst), vvvv: op.vector(ifClear), rm: ifSet, immBytes: 1})
	a.emit(op.vector(mask) << 4)
}

// Gather loads the lanes of dst whose sign bit is set in mask, and clears mask.
// The index of src is a vector of signed numbers. It, dst and mask must all differ.
func (a *Assembler) Gather(op Op, size Size, dst Reg, src Mem, mask Reg) {
	r := op.as(formGather)
	op.require(dst != mask && dst != src.Index && mask != src.Index, "needs three different registers")
	a.encode(instruction{op: op, size: size, opcode: r.opcode, reg: op.vector(dst), vvvv: op.vector(mask), rm: M(src)})
}
