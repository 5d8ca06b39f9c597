package arm64

// The splitting of what crosses lanes: the bits of masks, and permutations.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

var firstLane = mir.Inst{Op: mir.FirstLane, Class: mir.Scalar}

// sumOfBits gives each lane a bit, keeps it where the mask is on (with VAnd) or off (with VBic), and adds them up.
func (s *splitter) sumOfBits(keep a64.Binary, mask halves) mir.Value {
	weights := s.constant([halfLanes]int32{1 | 2<<16, 4 | 8<<16, 16 | 32<<16, 64 | 128<<16})
	return s.op1(a64.AddvH, s.op2(keep, weights, s.op2(a64.Uzp1H, mask[0], mask[1])))
}

// maskBits has no instruction, but most uses only ask whether any lane is on, or all
// are. So it leaves in parts a scalar for each question, and what is not used is swept.
func (s *splitter) maskBits(v mir.Value) {
	mask := s.arg(v, 0)
	some := s.emit(mir.Inst{Op: firstPair, Class: mir.Scalar}, s.op2(a64.AddhnH, mask[0], mask[1]))
	all := s.emit(firstLane, s.op1(a64.Uminv, s.op2(a64.VAnd, mask[0], mask[1])))
	sum := s.sumOfBits(a64.VAnd, mask)
	s.SetInst(v, firstLane)
	s.Args(v)[0], s.insts, s.parts[v] = sum, append(s.insts, v), halves{some, all}
}

// simplifyTest makes a comparison of a mask's bits ask one of those questions.
func (s *splitter) simplifyTest(v mir.Value) {
	in := s.Inst(v)
	switch in.Op {
	case mir.Test, mir.Choose, mir.Guard, mir.Pause, mir.Branch:
	default:
		return
	}
	some, all := s.parts[s.Args(v)[0]][0], s.parts[s.Args(v)[0]][1]
	switch c, known := s.ConstOf(s.Args(v)[1]); {
	case some == 0 || !known || in.Cond > mir.Ne:
	case c == 0: // it has 64 bits, like a pointer
		in.Cond, s.Args(v)[0] = mir.PointerLe+in.Cond, some
	case c == 1<<mir.Lanes-1:
		zero := s.New(0, mir.Inst{Op: mir.Const, Class: mir.Scalar})
		in.Cond, s.Args(v)[0], s.Args(v)[1] = in.Cond.Not(), all, zero
	}
	s.SetInst(v, in)
}

func (s *splitter) permute(x halves, order mir.Value) (result halves) {
	for h, lanes := range s.halvesOf(order) {
		if s.Op(lanes) == mir.VConst {
			result[h] = s.shuffle(x, [halfLanes]int32(s.Vectors[s.Inst(lanes).Imm][:]))
		} else {
			result[h] = s.lookUp(x, s.op2(a64.VAnd, lanes, s.splat(mir.Lanes-1)))
		}
	}
	return result
}

// shuffle takes four constant lanes.
func (s *splitter) shuffle(x halves, lanes [halfLanes]int32) mir.Value {
	first := lanes[0] & (mir.Lanes - 1)
	from, other := x[first/halfLanes], x[1-first/halfLanes]
	same, consecutive, oneHalf := true, true, true
	var bytes [2][halfLanes]int32
	for i, l := range lanes {
		l &= mir.Lanes - 1
		same, consecutive = same && l == first, consecutive && l == (first+int32(i))%mir.Lanes
		oneHalf = oneHalf && l/halfLanes == first/halfLanes
		bytes[0][i], bytes[1][i] = bytesOfLane(l^first&halfLanes), bytesOfLane(l^first&halfLanes^halfLanes)
	}
	switch {
	case same:
		return s.op1(a64.Dup(int(first%halfLanes)), from)
	case consecutive && oneHalf:
		return from
	case consecutive:
		return s.op2(a64.Ext(int(first%halfLanes)), from, other)
	case oneHalf:
		return s.op2(a64.TblB, from, s.constant(bytes[0]))
	}
	return s.op2(a64.VOrr, s.op2(a64.TblB, from, s.constant(bytes[0])), s.op2(a64.TblB, other, s.constant(bytes[1])))
}

// lookUp takes four lanes whose numbers are below 8. A lookup gives zero for those of the other half.
func (s *splitter) lookUp(x halves, lanes mir.Value) mir.Value {
	bytes := s.share(vectorInst(accumulate, a64.Mla), lanes, s.splat(bytesOfLane(1)-bytesOfLane(0)), s.splat(bytesOfLane(0)))
	upper := s.op2(a64.VEor, bytes, s.splat(halfBytes*0x01010101))
	return s.op2(a64.VOrr, s.op2(a64.TblB, x[0], bytes), s.op2(a64.TblB, x[1], upper))
}

func (s *splitter) compress(bits mir.Value, x halves) halves {
	order := s.op1(a64.UxtlH, s.share(mir.Inst{Op: laneOrder, Class: mir.Vector}, bits))
	return halves{s.lookUp(x, s.op1(a64.Uxtl, order)), s.lookUp(x, s.op1(a64.Uxtl.Upper(), order))}
}
