package arm64

// The instructions that touch memory.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

// near says that nearReg holds a register plus an offset, if that is not 0.
type near struct {
	base   a64.Reg
	offset int32
}

// reach returns a register and an offset that an access can have, for the same address.
func (e *emitter) reach(op a64.Access, base a64.Reg, offset int32) (a64.Reg, int32) {
	switch distance := offset - e.near.offset; {
	case e.near.offset != 0 && e.near.base == base && op.Reaches(distance) && (!op.Reaches(offset) || a64.Pairs(distance)):
		return nearReg, distance
	case op.Reaches(offset):
		return base, offset
	}
	e.approach(base, offset)
	return nearReg, 0
}

func (e *emitter) approach(base a64.Reg, offset int32) {
	e.AddImm(a64.X, nearReg, base, offset, nearReg)
	e.near = near{base, offset}
}

// approachRun brings the loads or stores that start the rest of a block within reach of pairing, if there are enough to pay.
func (e *emitter) approachRun(rest []mir.Value) {
	const worthwhile = 4
	in, base := e.f.Inst(rest[0]), e.reg(e.f.Args(rest[0])[0])
	if len(rest) < worthwhile || a64.Access(in.Aux).Bytes() != halfBytes || a64.Pairs(in.Imm) || e.near.base == base && a64.Pairs(in.Imm-e.near.offset) {
		return
	}
	next := in
	for _, v := range rest[1:worthwhile] {
		if next.Imm += halfBytes; e.f.Inst(v) != next || e.reg(e.f.Args(v)[0]) != base {
			return
		}
	}
	e.approach(base, in.Imm)
}

func (e *emitter) loadOrStore(op a64.Access, reg, base a64.Reg, offset int32) {
	base, offset = e.reach(op, base, offset)
	e.Access(op, uint8(reg), base, offset)
}

func (e *emitter) loadOrStoreVector(op a64.Access, reg a64.VReg, base a64.Reg, offset int32) {
	e.loadOrStore(op, a64.Reg(reg), base, offset)
}

// address returns a register that holds an address, for an instruction that takes no offset.
func (e *emitter) address(base a64.Reg, offset int32) a64.Reg {
	if offset == 0 {
		return base
	}
	e.advance(addressReg, base, offset)
	return addressReg
}

// The scalar accesses, by the size of a narrow integer.
var (
	scalarLoads  = [...]a64.Access{a64.LoadW, a64.LoadByte, a64.LoadHalf}
	scalarStores = [...]a64.Access{a64.StoreW, a64.StoreByte, a64.StoreHalf}
)

func (e *emitter) access(v mir.Value, in mir.Inst, args []mir.Value) {
	switch in.Op {
	case mir.Load, mir.LoadFixed:
		e.loadOrStore(scalarLoads[in.Aux], e.reg(v), e.reg(args[0]), in.Imm)
	case mir.Store:
		e.loadOrStore(scalarStores[in.Aux], e.orZero(args[1], firstReg), e.reg(args[0]), in.Imm)
	case load:
		e.loadOrStoreVector(a64.Access(in.Aux), e.vreg(v), e.reg(args[0]), in.Imm)
	case store:
		e.loadOrStoreVector(a64.Access(in.Aux), e.vreg(args[1]), e.reg(args[0]), in.Imm)
	case loadMasked:
		e.masked(a64.LoadQ, e.vreg(v), in, args)
	case storeMasked:
		e.masked(a64.StoreQ, e.vreg(args[2]), in, args)
	case takeStructure:
		e.MoveVector(e.vreg(v), structureVec+a64.VReg(in.Imm))
	case storeStructures:
		e.storeStructures(in, e.reg(args[0]), args[1:])
	case gather, eachLane:
		e.eachLane(v, in, args)
	case mir.Prefetch:
		e.loadOrStore(a64.Prefetch, 0, e.reg(args[0]), in.Imm)
	case mir.Clear:
		e.clear(e.reg(args[0]), in.Imm, in.Aux)
	case mir.Fence:
		switch in.Aux {
		case mir.FenceLoads:
			e.LoadFence()
		case mir.FenceAll:
			e.Fence()
		}
	default:
		panic("arm64: cannot encode " + e.f.Describe(v))
	}
}

// masked makes a plain access if all four lanes are on, and otherwise goes lane by lane.
func (e *emitter) masked(op a64.Access, reg a64.VReg, in mir.Inst, args []mir.Value) {
	pointer, off, lanes := e.reg(args[0]), e.reg(args[1]), int32(1<<halfLanes-1)<<in.Aux
	base, offset := e.reach(op, pointer, in.Imm)
	whole, known := func() { e.Access(op, uint8(reg), base, offset) }, e.near
	e.writer.Unless(a64.IfZero(a64.W, off).Not(), whole, func(back a64.Label) {
		some := e.NewLabel()
		e.OpImm(a64.Ands, a64.W, a64.Zero, off, lanes)
		e.SkipIf(a64.If(a64.NotEqual), some)
		whole()
		e.Branch(back)
		if e.Bind(some); op == a64.LoadQ {
			e.Splat(reg, 0)
		}
		e.Op(a64.Orn, a64.W, firstReg, a64.Zero, off)
		e.OpImm(a64.Ands, a64.W, a64.Zero, firstReg, lanes)
		e.BranchIf(a64.If(a64.Equal), back)
		for lane := range halfLanes {
			skip, one := e.NewLabel(), a64.StoreLane(1, lane)
			if e.SkipIf(a64.IfSet(off, int(in.Aux)+lane), skip); op == a64.LoadQ {
				one = one.Load()
			}
			e.Structures(one, reg, e.address(pointer, in.Imm+4*int32(lane)))
			e.Bind(skip)
		}
	})
	e.near = known // neither way changes it
}

// consecutive reports whether some vectors are in registers that follow each other.
func (e *emitter) consecutive(vectors []mir.Value) bool {
	for i, v := range vectors {
		if !e.isIn(v, e.vreg(vectors[0])+a64.VReg(i)) {
			return false
		}
	}
	return true
}

// loadStructures goes straight to the registers of the fields if it can, and then returns their number.
func (e *emitter) loadStructures(in mir.Inst, pointer mir.Value, rest []mir.Value) (taken int) {
	words, first := int(in.Aux), structureVec
	for taken < len(rest) && e.f.Inst(rest[taken]) == (mir.Inst{Op: takeStructure, Class: mir.Vector, Imm: int32(taken)}) {
		taken++
	}
	if taken == words && e.consecutive(rest[:words]) {
		first = e.vreg(rest[0])
	} else {
		taken = 0
	}
	e.Structures(a64.StoreStructures(words).Load(), first, e.address(e.reg(pointer), in.Imm))
	return taken
}

func (e *emitter) storeStructures(in mir.Inst, pointer a64.Reg, fields []mir.Value) {
	first, words := e.vreg(fields[0]), len(fields)
	if !e.consecutive(fields) {
		first = structureVec
		for i, x := range fields {
			e.copyVector(first+a64.VReg(i), x)
		}
	}
	if words > 1 && in.Aux == 4*int32(words) {
		e.Structures(a64.StoreStructures(words), first, e.address(pointer, in.Imm))
		return
	}
	e.advance(addressReg, pointer, in.Imm)
	e.MoveImm(firstReg, in.Aux)
	for lane := range halfLanes {
		e.Structures(a64.StoreLane(words, lane).Advancing(firstReg), first, addressReg)
	}
}

func (e *emitter) clear(base a64.Reg, offset, bytes int32) {
	const step = 8 * mir.VectorBytes
	stores := func(bytes int32) {
		for at := int32(0); at < bytes; at += halfBytes {
			e.Access(a64.StoreQ, uint8(spareVec), addressReg, at)
		}
	}
	e.Splat(spareVec, 0)
	e.advance(addressReg, base, offset)
	if bytes >= step {
		again := e.NewLabel()
		e.MoveImm(firstReg, bytes/step)
		e.Bind(again)
		stores(step)
		e.advance(addressReg, addressReg, step)
		e.OpImm(a64.Subs, a64.W, firstReg, firstReg, 1)
		e.SkipIf(a64.If(a64.NotEqual), again)
	}
	stores(bytes % step)
}
