package arm64

// Splitting turns each vector of 8 lanes into two of 4, in one walk over a scheduled
// function. Halves that are sure to be equal are one value, so a constant or a uniform
// float takes one register, and what is computed from such takes one instruction.
//
// This is also the first time that uses can be counted, so it is where multiplies
// are fused and take their factors from lanes (factors.go).

import (
	"slices"

	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

// halves are lanes 0 to 3, and 4 to 7.
type halves [2]mir.Value

type splitter struct {
	*mir.Func
	factors
	parts          []halves // by value of the whole function
	constants      map[[halfLanes]int32]mir.Value
	usesStructures bool

	block  mir.Block
	insts  []mir.Value
	shared map[sharedKey]mir.Value // in this block
}

type sharedKey struct {
	mir.Inst
	args [3]mir.Value
}

func split(f *mir.Func) *splitter {
	s := &splitter{Func: f, parts: make([]halves, f.NumValues()), constants: map[[halfLanes]int32]mir.Value{}, shared: map[sharedKey]mir.Value{}}
	s.countFactors()
	differs := s.findDiffering()
	var phis []mir.Value
	for _, b := range f.Order {
		info := f.Block(b)
		s.block, s.insts = b, make([]mir.Value, 0, 2*len(info.Insts))
		phis = append(phis, info.Phis...)
		info.Phis = s.splitPhis(info.Phis, differs)
		for i, v := range info.Insts {
			f.AttributeLike(v)
			s.instruction(v, info.Insts[i:])
		}
		f.AttributeLike(info.Term)
		s.simplifyTest(info.Term)
		info.Insts = s.insts
		clear(s.shared)
		s.forgetWords()
	}
	var args []mir.Value
	for _, phi := range phis {
		for h, part := range s.parts[phi] {
			if args = args[:0]; part != 0 {
				for i := range f.Args(phi) {
					args = append(args, s.arg(phi, i)[h])
				}
				f.SetArgs(part, args)
			}
		}
	}
	f.Sweep()
	return s
}

func isLanewise(op mir.Op) bool {
	return op >= mir.VAnd && op <= mir.VBlend || op >= unary && op <= insert
}

// findDiffering marks the vectors whose halves may differ. It hopes for the best of
// each phi. If that takes more than a few rounds to settle, it returns nil.
func (s *splitter) findDiffering() []bool {
	const rounds = 4
	differs := make([]bool, s.NumValues())
	source := func(a mir.Value) bool {
		if s.Op(a) == mir.VConst {
			words := &s.Vectors[s.Inst(a).Imm]
			return [halfLanes]int32(words[:]) != [halfLanes]int32(words[halfLanes:])
		}
		return differs[a]
	}
	for range rounds {
		changed := false
		for _, b := range s.Order {
			for _, list := range [...][]mir.Value{s.Block(b).Phis, s.Block(b).Insts} {
				for _, v := range list {
					if op := s.Op(v); !differs[v] && s.Class(v) == mir.Vector && op != mir.Broadcast && op != mir.VLoadOne {
						differs[v] = op != mir.Phi && !isLanewise(op) || slices.ContainsFunc(s.Args(v), source)
						changed = changed || differs[v]
					}
				}
			}
		}
		if !changed {
			return differs
		}
	}
	return nil
}

func (s *splitter) splitPhis(phis []mir.Value, differs []bool) (split []mir.Value) {
	for _, phi := range phis {
		if s.Class(phi) != mir.Vector {
			split = append(split, phi)
			continue
		}
		split = append(split, s.New(s.block, s.Inst(phi)))
		if s.parts[phi][0] = split[len(split)-1]; differs == nil || differs[phi] {
			split = append(split, s.New(s.block, s.Inst(phi)))
		}
		s.parts[phi][1] = split[len(split)-1]
	}
	return split
}

func (s *splitter) emit(in mir.Inst, args ...mir.Value) mir.Value {
	v := s.New(s.block, in, args...)
	s.insts = append(s.insts, v)
	return v
}

// share emits a pure instruction, unless the block has it already.
func (s *splitter) share(in mir.Inst, args ...mir.Value) mir.Value {
	key := sharedKey{Inst: in}
	copy(key.args[:], args)
	v, found := s.shared[key]
	if !found {
		v = s.emit(in, args...)
		s.shared[key] = v
	}
	return v
}

func (s *splitter) op1(op a64.Unary, x mir.Value) mir.Value { return s.share(vectorInst(unary, op), x) }

func (s *splitter) op2(op a64.Binary, x, y mir.Value) mir.Value {
	return s.share(vectorInst(binary, op), x, y)
}

// newConstant adds a constant half. It is kept twice over, so that a splat is still known as one.
func (s *splitter) newConstant(words [halfLanes]int32) mir.Value {
	s.Vectors = append(s.Vectors, mir.Words(append(words[:], words[:]...)))
	return s.New(0, mir.Inst{Op: mir.VConst, Class: mir.Vector, Imm: int32(len(s.Vectors) - 1)})
}

func (s *splitter) constant(words [halfLanes]int32) mir.Value {
	v, found := s.constants[words]
	if !found {
		v = s.newConstant(words)
		s.constants[words] = v
	}
	return v
}

func (s *splitter) splat(x int32) mir.Value { return s.constant([halfLanes]int32{x, x, x, x}) }

// halvesOf returns what a whole vector has become.
func (s *splitter) halvesOf(v mir.Value) halves {
	if s.parts[v][0] == 0 && s.Op(v) == mir.VConst {
		words := s.Vectors[s.Inst(v).Imm]
		s.parts[v] = halves{s.constant([halfLanes]int32(words[:])), s.constant([halfLanes]int32(words[halfLanes:]))}
	}
	return s.parts[v]
}

func (s *splitter) arg(v mir.Value, i int) halves { return s.halvesOf(s.Args(v)[i]) }

// both emits an instruction for each half, or one if their arguments are the same.
func (s *splitter) both(in mir.Inst, args ...halves) halves {
	var room [2][3]mir.Value
	for i, a := range args {
		room[0][i], room[1][i] = a[0], a[1]
	}
	low := s.emit(in, room[0][:len(args)]...)
	if room[0] == room[1] {
		return halves{low, low}
	}
	return halves{low, s.emit(in, room[1][:len(args)]...)}
}

// instruction splits the first of the rest of a block.
func (s *splitter) instruction(v mir.Value, rest []mir.Value) {
	in := s.Inst(v)
	if s.Info(v).Effect == mir.Writing {
		s.forgetWords()
	}
	switch in.Op {
	case mir.Broadcast:
		s.parts[v] = s.broadcast(v)
	case mir.VLoadOne:
		s.parts[v] = s.loadWord(v, rest)
	case mir.FirstLane:
		s.Args(v)[0], s.insts = s.arg(v, 0)[0], append(s.insts, v)
	case mir.MaskBits:
		s.maskBits(v)
	case mir.Permute:
		s.parts[v] = s.permute(s.arg(v, 0), s.Args(v)[1])
	case mir.Compress:
		s.parts[v] = s.compress(s.Args(v)[0], s.arg(v, 1))
	case mir.VLoad, mir.VStore, mir.VLoadMasked, mir.VStoreMasked, mir.Gather, mir.EachLane, loadRows, storeRows, structures, field, storeFields:
		s.parts[v] = s.access(v, in)
	default:
		if isLanewise(in.Op) {
			s.parts[v] = s.lanewise(v, in)
			return
		}
		s.simplifyTest(v)
		s.insts = append(s.insts, v)
	}
}

var bitwise = [...]a64.Binary{mir.VAnd: a64.VAnd, mir.VAndNot: a64.VBic, mir.VOr: a64.VOrr, mir.VXor: a64.VEor}

var shuffles = [...]a64.Binary{
	mir.LowWords: a64.Zip1, mir.HighWords: a64.Zip2, mir.LowPairs: a64.Zip1.Double(), mir.HighPairs: a64.Zip2.Double(),
	mir.EvenWords: a64.Uzp1, mir.OddWords: a64.Uzp2,
}

func (s *splitter) lanewise(v mir.Value, in mir.Inst) halves {
	var room [3]mir.Value
	args := room[:copy(room[:], s.Args(v))]
	if in.Op >= mir.VAnd && in.Op <= mir.VXor {
		if c, known := s.SplatOf(args[1]); in.Op == mir.VXor && known && c == -1 {
			return s.both(vectorInst(unary, a64.Not), s.halvesOf(args[0]))
		}
		in = vectorInst(binary, bitwise[in.Op])
	} else if in.Op == mir.VShuffle {
		in = vectorInst(binary, shuffles[in.Aux])
	} else if op, fused := s.fuse(v); op != 0 {
		in, args = vectorInst(accumulate, op), append(args[:0], fused[:]...)
	}
	var parts [3]halves
	if at := s.factorOf(in, args); at >= 0 && s.onlyMultiplies(args[at]) {
		args[0], args[1] = args[1-at], args[at]
		from := s.laneOf(args[1])
		in.Aux, parts[1] = int32(a64.Binary(in.Aux).ByLane(from.lane)), halves{from.vector, from.vector}
	}
	for i, a := range args {
		if parts[i][0] == 0 {
			parts[i] = s.halvesOf(a)
		}
	}
	return s.both(in, parts[:len(args)]...)
}
