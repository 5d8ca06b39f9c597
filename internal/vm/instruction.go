package vm

// An instruction, and its four words:
//
//	word 0     bits 0-7 op, 8-9 width-1, 10-12 which sources are literals, 16-31 destination
//	word 1-3   a source: the bits of a literal, or bits 0-15 index, 16-23 swizzle
//
// All other bits are zero, so that each instruction has one encoding.

import (
	"errors"
	"math"
)

// Instruction reads all its sources, and then writes the slots from Dest on.
type Instruction struct {
	Op      Op
	Width   uint8 // from 1 to 4
	Dest    uint16
	Sources [3]Operand // those that the op lacks are zero
}

// Operand is a literal, which serves every lane, or an index and a swizzle in the [Space] that the op gives.
type Operand struct {
	Literal bool
	Swizzle Swizzle
	Index   uint16
	Bits    uint32 // of a literal
}

// Swizzle has two bits for each lane, the first lane lowest.
type Swizzle uint8

// SwizzleOf returns the swizzle that picks the given lanes.
func SwizzleOf(lanes ...int) (s Swizzle) {
	for i, lane := range lanes {
		s |= Swizzle(lane) << (2 * i)
	}
	return s
}

// Lane returns what lane i picks.
func (s Swizzle) Lane(i int) int { return int(s >> (2 * i) & 3) }

// LiteralOf returns the operand that is x in every lane.
func LiteralOf(x float32) Operand { return Operand{Literal: true, Bits: math.Float32bits(x)} }

// At returns the slot, the place in the constant pool or the draw number of lane i.
func (o Operand) At(i int) int { return int(o.Index) + o.Swizzle.Lane(i) }

// Results counts the slots that the instruction writes.
func (in Instruction) Results() int {
	switch in.Op.Info().Form {
	case Lanewise:
		return int(in.Width)
	case Reduction:
		return 1
	}
	return 0
}

// SourceWidth counts the lanes of a source.
func (in Instruction) SourceWidth(source int) int {
	if info := in.Op.Info(); info.OneLane && source == len(info.Sources)-1 {
		return 1
	}
	return int(in.Width)
}

// Where the fields lie in an instruction's words.
const (
	WidthShift   = 8
	LiteralShift = 10
	DestShift    = 16
	SwizzleShift = 16
)

// Words encodes a valid instruction.
func (in Instruction) Words() [4]uint32 {
	words := [4]uint32{uint32(in.Op) | uint32(in.Width-1)<<WidthShift | uint32(in.Dest)<<DestShift}
	for i, source := range in.Sources {
		if source.Literal {
			words[0] |= 1 << (LiteralShift + i)
			words[1+i] = source.Bits
		} else {
			words[1+i] = uint32(source.Index) | uint32(source.Swizzle)<<SwizzleShift
		}
	}
	return words
}

// instructionOf decodes an instruction, which has yet to be validated.
func instructionOf(words [4]uint32) (Instruction, error) {
	in := Instruction{Op: Op(words[0]), Width: uint8(words[0]>>WidthShift&3) + 1, Dest: uint16(words[0] >> DestShift)}
	for i, word := range words[1:] {
		if words[0]>>(LiteralShift+i)&1 != 0 {
			in.Sources[i] = Operand{Literal: true, Bits: word}
		} else {
			in.Sources[i] = Operand{Index: uint16(word), Swizzle: Swizzle(word >> SwizzleShift)}
		}
	}
	if in.Words() != words {
		return in, errors.New("reserved bits are set")
	}
	return in, nil
}
