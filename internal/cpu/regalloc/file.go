// What a target offers the allocator.

package regalloc

import (
	"fmt"
	"math/bits"

	"github.com/weft/weft/internal/cpu/mir"
)

// Reg is a target's number for a register, below 64.
type Reg uint8

// ScalarBytes is the size of a scalar register, and the least of any.
const ScalarBytes = 8

const (
	maxRegisters = 64
	maxBytes     = 64
)

// Registers are what a target offers in one class.
type Registers struct {
	Free []Reg // in order of preference
	// Scratch is never given to a value. It breaks cycles of copies between
	// registers, and the target may overwrite it in any other instruction, and in a
	// move between two slots or from a home to a slot.
	Scratch Reg
	// Bytes is the size of each, and of a slot for it: a power of two from 8 to 64. None exceeds a vector's.
	Bytes int32
}

// File has the registers of each class. That of masks may be empty.
type File [mir.NumClasses]Registers

var (
	withoutMasks = []mir.Class{mir.Vector, mir.Scalar}
	withMasks    = []mir.Class{mir.Vector, mir.Mask, mir.Scalar}
)

// Classes lists those that have registers, the largest registers first.
func (f *File) Classes() []mir.Class {
	if len(f[mir.Mask].Free) == 0 {
		return withoutMasks
	}
	return withMasks
}

// wholeVectors rounds a size of slots up.
func (f *File) wholeVectors(bytes int32) int32 {
	return (bytes + f[mir.Vector].Bytes - 1) &^ (f[mir.Vector].Bytes - 1)
}

func (f *File) validate() error {
	for _, class := range f.Classes() {
		switch count, size := len(f[class].Free), f[class].Bytes; {
		case count == 0 || count >= maxRegisters:
			return fmt.Errorf("a class has %d registers, not 1 to %d", count, maxRegisters-1)
		case size < ScalarBytes || size > min(f[mir.Vector].Bytes, maxBytes) || bits.OnesCount32(uint32(size)) != 1:
			return fmt.Errorf("a class has registers of %d bytes", size)
		}
	}
	return nil
}
