package emit

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

const pointerBytes = 8

// Saved says where a pause keeps what is in registers: all that the allocator could
// use, in any class, and then the frame's address. Each is aligned to its size.
type Saved struct {
	registers regalloc.File
	start     int32
}

// SavedBytes is the room that a pause needs.
func SavedBytes(registers regalloc.File) int32 { return Saved{registers, 0}.FrameAt() + pointerBytes }

// Each gives every register, with its offset in the context.
func (s Saved) Each(visit func(class mir.Class, reg regalloc.Reg, offset int32)) {
	offset := s.start
	for _, class := range s.registers.Classes() {
		for _, reg := range s.registers[class].Free {
			visit(class, reg, offset)
			offset += s.registers[class].Bytes
		}
	}
}

// FrameAt is the offset in the context of the frame's address.
func (s Saved) FrameAt() int32 {
	offset := s.start
	for _, class := range s.registers {
		offset += int32(len(class.Free)) * class.Bytes
	}
	return offset
}
