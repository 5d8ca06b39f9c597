package ir

// The atomics on floats are foreign instructions, with the operands of [OpAtomicAdd].

import "github.com/weft/weft/internal/spv"

var floatAtomics = [...]struct {
	opcode  spv.Op
	combine Op
}{{spv.OpAtomicFAddEXT, OpFAdd}, {spv.OpAtomicFMinEXT, OpNMin}, {spv.OpAtomicFMaxEXT, OpNMax}}

// FloatCombiner returns the op by which an atomic on floats combines, and OpNone for any other opcode.
func FloatCombiner(opcode spv.Op) Op {
	for _, a := range floatAtomics {
		if a.opcode == opcode {
			return a.combine
		}
	}
	return OpNone
}

// FloatAtomicOpcode is the inverse of [FloatCombiner].
func FloatAtomicOpcode(combine Op) spv.Op {
	for _, a := range floatAtomics {
		if a.combine == combine {
			return a.opcode
		}
	}
	return spv.OpNop
}
