package arm64

// A multiply can take one of its factors from any lane of a register. So constants
// and uniform values that are only ever factors go four to a register, and adjacent
// uniform words come in one load.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/mir"
)

// lane is where a uniform word is.
type lane struct {
	vector mir.Value
	lane   int
}

// word is a place in memory.
type word struct {
	pointer mir.Value
	offset  int32
}

type factors struct {
	asFactor []int32 // by value: how many of its uses could take it from a lane
	lanes    map[mir.Value]lane
	pack     lane // the last constant that was given one
	context  mir.Value
	// words has those that the block wants before it next writes, and where each is once it is loaded.
	words map[word]lane
}

func (s *splitter) countFactors() {
	s.asFactor, s.lanes, s.words = make([]int32, s.NumValues()), map[mir.Value]lane{}, map[word]lane{}
	s.context = s.New(0, mir.Inst{Op: mir.Context, Class: mir.Scalar})
	for _, b := range s.Order {
		for _, v := range s.Block(b).Insts {
			if at := s.factorOf(s.Inst(v), s.Args(v)); at >= 0 {
				s.asFactor[s.Args(v)[at]]++
			}
		}
	}
}

// factorOf returns the argument of a multiply that could come from a lane, or -1.
func (s *splitter) factorOf(in mir.Inst, args []mir.Value) int {
	if in.Op != commutative && in.Op != accumulate || a64.Binary(in.Aux).ByLane(0) == 0 {
		return -1
	}
	for at := 1; at >= 0; at-- {
		_, splat := s.SplatOf(args[at])
		if op := s.Op(args[at]); splat || op == mir.VLoadOne || op == mir.Broadcast && s.Op(s.Args(args[at])[0]) == mir.Fixed {
			return at
		}
	}
	return -1
}

// onlyMultiplies reports whether v needs no register of its own.
func (s *splitter) onlyMultiplies(v mir.Value) bool { return int(s.asFactor[v]) == s.Uses(v) }

// laneOf returns where a factor is. Constants are packed in the order of their first uses.
func (s *splitter) laneOf(v mir.Value) lane {
	if found, known := s.lanes[v]; known {
		return found
	}
	c, _ := s.SplatOf(v)
	if s.pack.lane++; s.pack.vector == 0 || s.pack.lane == halfLanes {
		s.pack = lane{vector: s.newConstant([halfLanes]int32{c, c, c, c})}
	}
	words := &s.Vectors[s.Inst(s.pack.vector).Imm]
	words[s.pack.lane], words[halfLanes+s.pack.lane], s.lanes[v] = c, c, s.pack
	return s.pack
}

// fuse returns the instruction and arguments for an integer sum that can take in a product, or 0.
func (s *splitter) fuse(v mir.Value) (op a64.Binary, args [3]mir.Value) {
	adds := is(s.Func, v, a64.VAdd)
	if !adds && !is(s.Func, v, a64.VSub) {
		return 0, args
	}
	for at, product := range s.Args(v) {
		if (adds || at == 1) && is(s.Func, product, a64.VMul) && s.Uses(product) == 1 && s.BlockOf(product) == s.block {
			if op = a64.Mls; adds {
				op = a64.Mla
			}
			return op, [3]mir.Value{s.Args(product)[0], s.Args(product)[1], s.Args(v)[1-at]}
		}
	}
	return 0, args
}

// spread records that v is a lane, and copies that to all four for the uses that need it so.
func (s *splitter) spread(v mir.Value, from lane) halves {
	s.lanes[v] = from
	all := s.emit(vectorInst(unary, a64.Dup(from.lane)), from.vector)
	return halves{all, all}
}

func (s *splitter) broadcast(v mir.Value) halves {
	scalar := s.Args(v)[0]
	if s.Op(scalar) != mir.Fixed {
		return s.both(s.Inst(v), halves{scalar, scalar})
	}
	offset, in := s.Inst(scalar).Imm, vectorInst(load, a64.LoadQ)
	in.Imm = offset &^ (halfBytes - 1)
	return s.spread(v, lane{s.share(in, s.context), int(offset % halfBytes / 4)})
}

// loadWord loads, with the word that v wants, those beside it that are wanted before anything is written.
func (s *splitter) loadWord(v mir.Value, rest []mir.Value) halves {
	wordOf := func(v mir.Value) word { return word{s.Args(v)[0], s.Inst(v).Imm} }
	if len(s.words) == 0 {
		for i := 0; i < len(rest) && s.Info(rest[i]).Effect != mir.Writing; i++ {
			if s.Op(rest[i]) == mir.VLoadOne {
				s.words[wordOf(rest[i])] = lane{}
			}
		}
	}
	first := wordOf(v)
	if s.words[first].vector == 0 {
		s.loadWords(first)
	}
	return s.spread(v, s.words[first])
}

// wordLoads are the loads of one, two and four words into a vector.
var wordLoads = [...]a64.Access{1: a64.LoadS, 2: a64.LoadD, 4: a64.LoadQ}

func (s *splitter) loadWords(around word) {
	at := func(i int32) word { return word{around.pointer, around.offset + 4*i} }
	wanted := func(i int32) bool {
		from, found := s.words[at(i)]
		return found && from.vector == 0
	}
	first, end := int32(0), int32(1)
	for end-first < halfLanes && wanted(end) {
		end++
	}
	for end-first < halfLanes && wanted(first-1) {
		first--
	}
	if end-first == 3 && end > 2 { // no load has that size
		end--
	} else if end-first == 3 {
		first++
	}
	in := vectorInst(load, wordLoads[end-first])
	in.Imm = at(first).offset
	vector := s.emit(in, around.pointer)
	for i := first; i < end; i++ {
		s.words[at(i)] = lane{vector, int(i - first)}
	}
}

func (s *splitter) forgetWords() {
	if len(s.words) > 0 {
		s.words = map[word]lane{}
	}
}
