package amd64

// The vector instructions.

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

const allLanes = 1<<mir.Lanes - 1

// constantOf returns the word in every lane of a vector, if it is a constant or a copy of one.
func (e *emitter) constantOf(v mir.Value) (word int32, known bool) {
	for e.f.Op(v) == mir.Move {
		v = e.f.Args(v)[0]
	}
	return e.f.SplatOf(v)
}

func (e *emitter) zero(reg x86.Reg) { e.Vec(x86.Vpxor, x86.S128, reg, reg, x86.R(reg)) }

func (e *emitter) moveVector(dst x86.Operand, from mir.Value) {
	word, constant := e.f.SplatOf(from)
	switch {
	case !constant && e.operand(from) == dst:
	case dst.IsMem():
		e.VecStore(x86.Vmovups, x86.S256, dst, e.inVector(from))
	case constant && word == 0:
		e.zero(dst.Reg)
	case constant && word == -1:
		e.Vec(x86.Vpcmpeqd, x86.S256, dst.Reg, dst.Reg, dst)
	default:
		e.Vec2(x86.Vmovups, x86.S256, dst.Reg, e.operand(from))
	}
}

// inVector returns a register that holds v, which is the spare one if v is in memory.
func (e *emitter) inVector(v mir.Value) x86.Reg {
	if e.f.Places[v].Where == regalloc.InReg {
		return e.reg(v)
	}
	e.moveVector(x86.R(spareVec), v)
	return spareVec
}

var bitwise = [...]x86.Op{mir.VAnd: x86.Vpand, mir.VOr: x86.Vpor, mir.VXor: x86.Vpxor}

func (e *emitter) vector(dst x86.Reg, in mir.Inst, args []mir.Value) {
	op, imm := x86.Op(in.Aux), uint8(in.Imm)
	switch in.Op {
	case mir.Broadcast:
		from := e.notConstant(args[0], x86.RAX)
		if !from.IsMem() {
			e.Vec2(x86.Vmovd, x86.S128, dst, from)
			from = x86.R(dst)
		}
		e.Vec2(x86.Vpbroadcastd, x86.S256, dst, from)
	case mir.FirstLane:
		if from := e.operand(args[0]); from.IsMem() {
			e.Op(x86.Mov, x86.S32, x86.R(dst), from)
		} else {
			e.VecStore(x86.Vmovd, x86.S128, x86.R(dst), from.Reg)
		}
	case mir.MaskBits:
		e.Vec2(x86.Vmovmskps, x86.S256, dst, e.operand(args[0]))
	case mir.CountBits:
		e.Op(x86.Popcnt, x86.S32, x86.R(dst), e.notConstant(args[0], x86.RAX))
	case mir.BitLength:
		e.Op(x86.Lzcnt, x86.S32, rax, e.notConstant(args[0], x86.RAX))
		e.MovImm(dst, 32)
		e.Op(x86.Sub, x86.S32, x86.R(dst), rax)
	case mir.Fraction:
		e.fraction(dst, args[0], args[1])
	case mir.Permute:
		e.Vec(x86.Vpermd, x86.S256, dst, e.reg(args[1]), e.operand(args[0]))
	case mir.Compress:
		if e.compressions == 0 {
			e.compressions = e.NewLabel()
		}
		e.Op(x86.Mov, x86.S32, rax, e.notConstant(args[0], x86.RAX))
		e.Op(x86.Lea, x86.S64, rdx, x86.AtLabel(e.compressions))
		e.Vec2(x86.Vpmovzxbd, x86.S256, spareVec, x86.M(x86.Mem{Base: x86.RDX, Index: x86.RAX, Scale: mir.Lanes}))
		e.Vec(x86.Vpermd, x86.S256, dst, spareVec, e.operand(args[1]))
	case mir.VAnd, mir.VOr, mir.VXor:
		op = bitwise[in.Op]
		fallthrough
	case commutative:
		a, b := e.memoryLast(args[0], args[1])
		e.Vec(op, x86.S256, dst, a.Reg, b)
	case mir.VAndNot:
		e.Vec(x86.Vpandn, x86.S256, dst, e.reg(args[1]), e.operand(args[0]))
	case mir.VShuffle:
		e.shuffle(mir.Pattern(in.Aux), dst, e.reg(args[0]), e.operand(args[1]))
	case mir.VBlend:
		e.Blendv(x86.S256, dst, e.reg(args[2]), e.operand(args[1]), e.reg(args[0]))
	case unary:
		e.Vec2(op, x86.S256, dst, e.operand(args[0]))
	case unaryImm, shiftImm:
		e.Vec2Imm(op, x86.S256, dst, e.operand(args[0]), imm)
	case toHalves:
		e.VecExtract(op, x86.S256, x86.R(dst), e.reg(args[0]), 0)
	case binary:
		e.Vec(op, x86.S256, dst, e.reg(args[0]), e.operand(args[1]))
	case binaryImm:
		e.VecImm(op, x86.S256, dst, e.reg(args[0]), e.operand(args[1]), imm)
	case fused:
		e.fused(op, dst, args)
	}
}

var unpacks = [...]x86.Op{mir.LowWords: x86.Vunpcklps, mir.HighWords: x86.Vunpckhps, mir.LowPairs: x86.Vunpcklpd, mir.HighPairs: x86.Vunpckhpd}

func (e *emitter) shuffle(p mir.Pattern, dst, a x86.Reg, b x86.Operand) {
	switch p {
	case mir.EvenWords:
		e.VecImm(x86.Vshufps, x86.S256, dst, a, b, 0b10_00_10_00)
	case mir.OddWords:
		e.VecImm(x86.Vshufps, x86.S256, dst, a, b, 0b11_01_11_01)
	default:
		e.Vec(unpacks[p], x86.S256, dst, a, b)
	}
}

func (e *emitter) memoryLast(a, b mir.Value) (x86.Operand, x86.Operand) {
	if e.operand(a).IsMem() {
		a, b = b, a
	}
	return e.operand(a), e.operand(b)
}

// fused picks the form that overwrites an operand which is already in dst.
func (e *emitter) fused(form132 x86.Op, dst x86.Reg, args []mir.Value) {
	const to213, to231 = x86.Vfmadd213ps - x86.Vfmadd132ps, x86.Vfmadd231ps - x86.Vfmadd132ps
	a, b := e.memoryLast(args[0], args[1])
	c := e.operand(args[2])
	if a.Reg != dst && b.Reg != dst && c.Reg != dst {
		copied := &c
		if b.IsMem() {
			copied = &b
		}
		e.Vec2(x86.Vmovups, x86.S256, dst, *copied)
		*copied = x86.R(dst)
	}
	switch {
	case c.Reg == dst:
		e.Vec(form132+to231, x86.S256, dst, a.Reg, b)
	case b.Reg == dst:
		e.Vec(form132+to213, x86.S256, dst, a.Reg, c)
	case b.IsMem():
		e.Vec(form132, x86.S256, dst, c.Reg, b)
	default:
		e.Vec(form132+to213, x86.S256, dst, b.Reg, c)
	}
}
