package arm64

// The splitting of accesses. The low half always goes first, so lanes keep their order.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

// laneWork is the Aux of a gather or an eachLane: a mir.LaneAction, and the first lane.
type laneWork int32

const laneWorkShift = 24

func (w laneWork) action() mir.LaneAction { return mir.LaneAction(w % (1 << laneWorkShift)) }
func (w laneWork) firstLane() int         { return int(w >> laneWorkShift) }

func (s *splitter) access(v mir.Value, in mir.Inst) (result halves) {
	pointer := s.Args(v)[0]
	for h := range result {
		at := func(op mir.Op, step, aux int32) mir.Inst {
			return mir.Inst{Op: op, Class: in.Class, Imm: in.Imm + int32(h)*step, Aux: aux}
		}
		switch first := int32(h * halfLanes); in.Op {
		case mir.VLoad:
			result[h] = s.loadRun(pointer, in, h)
		case mir.VStore:
			s.storeRun(pointer, in, h, s.arg(v, 1)[h])
		case mir.VLoadMasked:
			result[h] = s.emit(at(loadMasked, halfBytes, first), pointer, s.lanesOff(s.Args(v)[1]))
		case mir.VStoreMasked:
			s.emit(at(storeMasked, halfBytes, first), pointer, s.lanesOff(s.Args(v)[1]), s.arg(v, 2)[h])
		case mir.Gather:
			result[h] = s.emit(at(gather, 0, first<<laneWorkShift|int32(mir.LaneLoad)), s.laneArgs(v, h)...)
		case mir.EachLane:
			result[h] = s.emit(at(eachLane, 0, first<<laneWorkShift|in.Aux), s.laneArgs(v, h)...)
		case loadRows:
			result[h] = s.transfer(a64.LoadQ, in.Imm+int32(h)*in.Aux, pointer)
		case storeRows:
			s.transfer(a64.StoreQ, in.Imm+int32(h)*in.Aux, pointer, s.arg(v, 1)[h])
		case structures:
			result[h] = s.loadStructures(pointer, in.Imm+int32(h)*in.Aux*halfBytes, in.Aux)
		case field:
			result[h] = s.parts[pointer][h] + mir.Value(in.Imm)
		case storeFields:
			args := s.appendHalves([]mir.Value{pointer}, s.Args(v)[1:], h)
			s.usesStructures = s.usesStructures || len(args) > 2
			s.emit(at(storeStructures, halfLanes*in.Aux, in.Aux), args...)
		}
	}
	return result
}

// transfer emits a load, or a store if it is given a vector after the pointer.
func (s *splitter) transfer(op a64.Access, offset int32, args ...mir.Value) mir.Value {
	if len(args) > 1 {
		return s.emit(mir.Inst{Op: store, Imm: offset, Aux: int32(op)}, args...)
	}
	return s.emit(mir.Inst{Op: load, Class: mir.Vector, Imm: offset, Aux: int32(op)}, args...)
}

// The accesses to four integers, by the size of a narrow one.
var (
	runLoads  = [...]a64.Access{a64.LoadQ, a64.LoadS, a64.LoadD}
	runStores = [...]a64.Access{a64.StoreQ, a64.StoreS, a64.StoreD}
)

func (s *splitter) loadRun(pointer mir.Value, in mir.Inst, h int) mir.Value {
	op := runLoads[in.Aux]
	x := s.transfer(op, in.Imm+int32(h)*op.Bytes(), pointer)
	if in.Aux == 1 {
		x = s.op1(a64.UxtlH, x)
	}
	if in.Aux != 0 {
		x = s.op1(a64.Uxtl, x)
	}
	return x
}

func (s *splitter) storeRun(pointer mir.Value, in mir.Inst, h int, x mir.Value) {
	if in.Aux != 0 {
		x = s.op1(a64.XtnH, x)
	}
	if in.Aux == 1 {
		x = s.op1(a64.XtnB, x)
	}
	op := runStores[in.Aux]
	s.transfer(op, in.Imm+int32(h)*op.Bytes(), pointer, x)
}

// loadStructures returns the first field. The others are the values after it.
func (s *splitter) loadStructures(pointer mir.Value, offset, words int32) mir.Value {
	s.usesStructures = true
	loaded := s.emit(mir.Inst{Op: loadStructures, Imm: offset, Aux: words}, pointer)
	for i := range words {
		s.emit(mir.Inst{Op: takeStructure, Class: mir.Vector, Imm: i})
	}
	return loaded + 1
}

func (s *splitter) lanesOff(mask mir.Value) mir.Value {
	return s.share(firstLane, s.sumOfBits(a64.VBic, s.halvesOf(mask)))
}

func (s *splitter) appendHalves(to, vectors []mir.Value, h int) []mir.Value {
	for _, x := range vectors {
		to = append(to, s.halvesOf(x)[h])
	}
	return to
}

func (s *splitter) laneArgs(v mir.Value, h int) []mir.Value {
	pointer, mask := s.Args(v)[0], s.Args(v)[1]
	args := s.appendHalves([]mir.Value{pointer}, s.Args(v)[2:], h)
	if c, known := s.SplatOf(mask); known && c == -1 {
		return args
	}
	return append(args, s.lanesOff(mask))
}
