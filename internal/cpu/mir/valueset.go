package mir

import (
	"math/bits"
	"slices"
)

// valueSet finds an instruction by its content. It is an open-addressing table.
type valueSet struct {
	slots []Value
	used  int
}

func (s *valueSet) reset(size int) {
	s.slots, s.used = make([]Value, 1<<bits.Len(uint(size+64))), 0
}

// find returns the slot of an equal instruction, or the empty one where it belongs.
func (s *valueSet) find(f *Func, in Inst, args []Value) *Value {
	const multiplier = 0x9e3779b97f4a7c15
	hash := (uint64(in.Op) | uint64(in.Cond)<<8 | uint64(uint32(in.Imm))<<16 ^ uint64(in.Aux)<<48) * multiplier
	for _, a := range args {
		hash = (bits.RotateLeft64(hash, 23) ^ uint64(a)) * multiplier
	}
	for at := hash >> 32; ; at++ {
		slot := &s.slots[at&uint64(len(s.slots)-1)]
		if *slot == 0 || f.Inst(*slot) == in && slices.Equal(f.Args(*slot), args) {
			return slot
		}
	}
}

// set fills the slot that find has just returned.
func (s *valueSet) set(f *Func, slot *Value, v Value) {
	if *slot == 0 {
		s.used++
	}
	if *slot = v; 3*s.used < 2*len(s.slots) {
		return
	}
	old, used := s.slots, s.used
	s.reset(len(old))
	s.used = used
	for _, v := range old {
		if v != 0 {
			*s.find(f, f.Inst(v), f.Args(v)) = v
		}
	}
}
