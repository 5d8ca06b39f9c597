// Chains of inserts, shuffles, constructs and extracts only move lanes about. The
// rule here traces each lane of a vector to where it was computed, and builds the
// vector from those places if one instruction can.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// vectorLane says where a lane can be had: in a vector, as a scalar, or both.
type vectorLane struct {
	vector ir.Value
	index  uint32
	scalar ir.Value
}

const maxRebuiltLanes = 4

// laneSource follows a lane of v one instruction back, to a scalar or to a lane of
// another vector. It returns 0 if v does not merely move lanes.
func (s *simplifier) laneSource(v ir.Value, lane uint32) (source ir.Value, index uint32) {
	switch s.Op(v) {
	case ir.OpInsert:
		if s.Path(v)[0] == lane {
			return s.Arg(v, 1), 0
		}
		return s.Arg(v, 0), lane
	case ir.OpShuffle:
		if lane = s.Path(v)[lane]; lane == ir.NoLane {
			return s.Const(s.Module.Undef(s.Module.Elem(s.Type(v)))), 0
		}
	case ir.OpConstruct:
	default:
		return 0, 0
	}
	for _, source = range s.Args(v) {
		n := uint32(s.Module.Lanes(s.Type(source)))
		if lane < n {
			break
		}
		lane -= n
	}
	return source, lane
}

// traceLane follows a lane of the current vector back through at most reach instructions that build vectors.
func (s *simplifier) traceLane(lane uint32, reach int) vectorLane {
	found := vectorLane{vector: s.v, index: lane}
	for range reach {
		source, index := s.laneSource(found.vector, found.index)
		switch whole := s.inside(source, ir.OpExtract); {
		case source == 0:
			return s.withConstantLane(found)
		case !s.Type(source).IsScalar():
			found.vector, found.index = source, index
		case whole != 0 && s.Module.Kind(s.Type(whole)) == ir.KindVector:
			found = vectorLane{whole, s.Path(source)[0], source}
		default:
			return vectorLane{scalar: source}
		}
	}
	return s.withConstantLane(found)
}

func (s *simplifier) withConstantLane(lane vectorLane) vectorLane {
	if s.isPlainConst(lane.vector) {
		return vectorLane{scalar: s.Const(s.Module.ConstPart(s.ConstOf(lane.vector), lane.index))}
	}
	return lane
}

func (s *simplifier) rebuildVector() bool {
	n := s.Module.Lanes(s.in.Type)
	if n == 1 || n > maxRebuiltLanes {
		return false
	}
	var room [maxRebuiltLanes]vectorLane
	lanes := room[:n]
	for _, reach := range [...]int{8, 2, 1} {
		for i := range lanes {
			lanes[i] = s.traceLane(uint32(i), reach)
		}
		// The forms that need no extract come first. Of those that fit, only the best is tried.
		for _, form := range [...]func(*simplifier, []vectorLane) vectorForm{
			(*simplifier).asWholeParts, (*simplifier).asOneInsert, (*simplifier).asShuffle, (*simplifier).asScalars,
		} {
			if f := form(s, lanes); f.op != ir.OpNone {
				return s.takeForm(f)
			}
		}
	}
	return false
}

// vectorForm is an instruction that gives the current vector. Its op is OpNone if there is none.
type vectorForm struct {
	op    ir.Op
	imm   ir.Imm
	args  [maxRebuiltLanes]ir.Value
	count int
}

func (s *simplifier) takeForm(f vectorForm) bool {
	args := f.args[:f.count]
	if f.op == ir.OpConstruct && f.count == 1 {
		return s.become(args[0])
	}
	return (f.op != s.in.Op || f.imm != s.in.Imm || !slices.Equal(args, s.Args(s.v))) && s.rewriteImm(f.op, f.imm, args...)
}

// wholeVectorAt returns the width of the vector whose lanes, all and in order, begin the list; or 0.
func (s *simplifier) wholeVectorAt(lanes []vectorLane) int {
	vector := lanes[0].vector
	n := s.Module.Lanes(s.Type(vector))
	if vector == 0 || n > len(lanes) {
		return 0
	}
	for i, lane := range lanes[:n] {
		if lane.vector != vector || lane.index != uint32(i) {
			return 0
		}
	}
	return n
}

func (s *simplifier) asWholeParts(lanes []vectorLane) vectorForm { return s.asConstruct(lanes, false) }
func (s *simplifier) asScalars(lanes []vectorLane) vectorForm    { return s.asConstruct(lanes, true) }

func (s *simplifier) asConstruct(lanes []vectorLane, withExtracts bool) vectorForm {
	f := vectorForm{op: ir.OpConstruct}
	for ; len(lanes) > 0; f.count++ {
		switch n := s.wholeVectorAt(lanes); {
		case n > 0:
			f.args[f.count], lanes = lanes[0].vector, lanes[n:]
		case lanes[0].vector == 0 || withExtracts && lanes[0].scalar != 0:
			f.args[f.count], lanes = lanes[0].scalar, lanes[1:]
		default:
			return vectorForm{}
		}
	}
	return f
}

func (s *simplifier) asOneInsert(lanes []vectorLane) vectorForm {
	at := slices.IndexFunc(lanes, func(lane vectorLane) bool { return lane.vector == 0 })
	if at < 0 {
		return vectorForm{}
	}
	base := lanes[(at+1)%len(lanes)].vector
	for i, lane := range lanes {
		if i != at && (lane.vector != base || lane.index != uint32(i) || s.Type(base) != s.in.Type) {
			return vectorForm{}
		}
	}
	return vectorForm{ir.OpInsert, s.Module.AddPath(uint32(at)), [maxRebuiltLanes]ir.Value{base, lanes[at].scalar}, 2}
}

// asShuffle gathers the constant lanes, if there are any, in a vector of their own.
func (s *simplifier) asShuffle(lanes []vectorLane) vectorForm {
	m := s.Module
	var first, second ir.Value
	constants := false
	for _, lane := range lanes {
		switch {
		case lane.vector == 0 && !s.isPlainConst(lane.scalar):
			return vectorForm{}
		case lane.vector == 0:
			constants = true
		case first == 0 || lane.vector == first:
			first = lane.vector
		case second == 0 || lane.vector == second:
			second = lane.vector
		default:
			return vectorForm{}
		}
	}
	if constants && second != 0 {
		return vectorForm{}
	}
	var path [maxRebuiltLanes]uint32
	var parts [maxRebuiltLanes]ir.Const
	width := uint32(m.Lanes(s.Type(first)))
	for i, lane := range lanes {
		switch path[i] = lane.index; {
		case lane.vector == 0:
			path[i], parts[i] = width+uint32(i), s.ConstOf(lane.scalar)
		case lane.vector == second:
			path[i] += width
		case constants:
			parts[i] = m.Zero(m.Elem(s.in.Type))
		}
	}
	if constants {
		second = s.Const(m.Composite(s.in.Type, parts[:len(lanes)]))
	} else if second == 0 {
		second = first
	}
	return vectorForm{ir.OpShuffle, m.AddPath(path[:len(lanes)]...), [maxRebuiltLanes]ir.Value{first, second}, 2}
}
