package amd64

// The instructions that touch memory.

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
)

// The loads, by the size of a narrow integer.
var (
	scalarLoads = [...]x86.Op{x86.Mov, x86.Movzx8, x86.Movzx16}
	vectorLoads = [...]x86.Op{x86.Vmovups, x86.Vpmovzxbd, x86.Vpmovzxwd}
)

func (e *emitter) access(v mir.Value, in mir.Inst, args []mir.Value) {
	at := x86.At(e.reg(args[0]), in.Imm)
	switch in.Op {
	case mir.Load, mir.LoadFixed:
		e.Op(scalarLoads[in.Aux], x86.S32, e.operand(v), at)
	case mir.Store:
		if in.Aux == 0 {
			e.with(x86.Mov, x86.S32, at, args[1])
		} else {
			e.storeScalar(at, e.inRegister(args[1], x86.RAX), in.Aux)
		}
	case mir.VLoad:
		e.Vec2(vectorLoads[in.Aux], x86.S256, e.reg(v), at)
	case mir.VLoadOne:
		e.Vec2(x86.Vbroadcastss, x86.S256, e.reg(v), at)
	case mir.VLoadMasked:
		e.Vec(x86.Vmaskmovps, x86.S256, e.reg(v), e.reg(args[1]), at)
	case mir.VStore:
		e.storeVector(at, e.reg(args[1]), in.Aux)
	case mir.VStoreMasked:
		e.storeMasked(at, e.reg(args[1]), e.reg(args[2]))
	case mir.Gather:
		e.gather(e.reg(v), at.Mem, args[1], e.reg(args[2]), in.Aux != 0)
	case mir.EachLane:
		e.eachLane(v, at.Mem, args[1], args[2:])
	case mir.Prefetch:
		e.Op1(x86.Prefetcht0, x86.S32, at)
	case mir.Clear:
		e.clear(at.Mem.Base, in.Imm, in.Aux)
	case loadRows:
		e.Vec2(x86.Vmovups, x86.S128, e.reg(v), at)
		e.VecImm(x86.Vinsertf128, x86.S256, e.reg(v), e.reg(v), x86.At(at.Mem.Base, in.Imm+in.Aux), 1)
	case storePiece:
		e.storePiece(at, e.reg(args[1]), piece(in.Aux))
	default:
		panic("amd64: cannot encode " + e.f.Describe(v))
	}
}

func (e *emitter) storeScalar(at x86.Operand, from x86.Reg, narrow int32) {
	if narrow == 0 {
		e.Op(x86.Mov, x86.S32, at, x86.R(from))
	} else {
		e.StoreNarrow(at.Mem, from, int(narrow))
	}
}

// storeVector packs narrow integers within each half, and stores the halves.
func (e *emitter) storeVector(at x86.Operand, from x86.Reg, narrow int32) {
	if narrow == 0 {
		e.VecStore(x86.Vmovups, x86.S256, at, from)
		return
	}
	order, half := mir.Words{0x0c080400, 0, 0, 0, 0x0c080400}, firstWord
	if narrow == 2 {
		order, half = mir.Words{0x05040100, 0x0d0c0908, 0, 0, 0x05040100, 0x0d0c0908}, lowPair
	}
	e.Vec(x86.Vpshufb, x86.S256, spareVec, from, e.constant(order))
	e.storePiece(at, spareVec, half)
	e.VecExtract(x86.Vextractf128, x86.S256, x86.R(spareVec), spareVec, 1)
	e.storePiece(x86.At(at.Mem.Base, at.Mem.Disp+4*narrow), spareVec, half)
}

func (e *emitter) storePiece(at x86.Operand, from x86.Reg, p piece) {
	switch p {
	case firstWord:
		e.VecStore(x86.Vmovss, x86.S128, at, from)
	case lowPair:
		e.VecStore(x86.Vmovq, x86.S128, at, from)
	case lowHalf:
		e.VecStore(x86.Vmovups, x86.S128, at, from)
	case highHalf:
		e.VecExtract(x86.Vextractf128, x86.S256, at, from, 1)
	default:
		e.VecExtract(x86.Vpextrd, x86.S128, at, from, uint8(p-firstWord))
	}
}

// storeMasked avoids the masked store, which is microcoded on AMD, when all lanes are on or none is.
func (e *emitter) storeMasked(at x86.Operand, mask, value x86.Reg) {
	e.Vec2(x86.Vmovmskps, x86.S256, x86.RAX, x86.R(mask))
	e.OpImm(x86.Cmp, x86.S32, rax, allLanes)
	e.writer.Unless(x86.NotEqual, func() { e.VecStore(x86.Vmovups, x86.S256, at, value) }, func(back x86.Label) {
		e.Op(x86.Test, x86.S32, rax, rax)
		e.Jcc(x86.Equal, back)
		e.MaskStore(x86.Vmaskmovps, x86.S256, at.Mem, mask, value)
	})
}

func (e *emitter) gather(dst x86.Reg, at x86.Mem, mask mir.Value, indices x86.Reg, likelyConsecutive bool) {
	at.Scale = 4
	general := func() {
		e.moveVector(x86.R(spareVec), mask)
		e.zero(dst)
		at.Index = indices
		e.Gather(x86.Vgatherdps, x86.S256, dst, at, spareVec)
	}
	if !likelyConsecutive {
		general()
		return
	}
	e.Vec2(x86.Vpbroadcastd, x86.S256, dst, x86.R(indices))
	e.Vec(x86.Vpaddd, x86.S256, dst, dst, e.constant(mir.Words{0, 1, 2, 3, 4, 5, 6, 7}))
	e.Vec(x86.Vpcmpeqd, x86.S256, dst, dst, x86.R(indices))
	e.Vec2(x86.Vmovmskps, x86.S256, x86.RAX, x86.R(dst))
	e.OpImm(x86.Cmp, x86.S32, rax, allLanes)
	e.writer.Unless(x86.NotEqual, func() {
		e.VecStore(x86.Vmovd, x86.S128, rax, indices)
		e.Op(x86.Movsxd, x86.S64, rax, rax)
		at.Index = x86.RAX
		e.Vec(x86.Vmaskmovps, x86.S256, dst, e.inVector(mask), x86.M(at))
	}, func(x86.Label) { general() })
}

func (e *emitter) clear(base x86.Reg, offset, bytes int32) {
	const step = 8 * mir.VectorBytes
	stores := func(at x86.Mem, bytes int32) {
		for end := at.Disp + bytes; at.Disp < end; at.Disp += mir.VectorBytes {
			e.VecStore(x86.Vmovups, x86.S256, x86.M(at), spareVec)
		}
	}
	e.zero(spareVec)
	looped := bytes / step * step
	if looped > 0 {
		again := e.NewLabel()
		e.OpImm(x86.Mov, x86.S64, rax, -looped)
		e.Bind(again)
		stores(x86.Mem{Base: base, Index: x86.RAX, Disp: offset + looped}, step)
		e.OpImm(x86.Add, x86.S64, rax, step)
		e.Jcc(x86.NotEqual, again)
	}
	stores(x86.Mem{Base: base, Disp: offset + looped}, bytes-looped)
}
