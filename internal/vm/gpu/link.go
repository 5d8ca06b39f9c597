package gpu

// A program as the words that the interpreter reads. Package kernel says how they differ from the stored ones.

import (
	"math"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/gpu/kernel"
)

// link returns the words of a valid program, and notes in a pool where their parts are.
func link(p *vm.Program, pool *kernel.Pool) (words []uint32) {
	here := func() uint32 { return uint32(len(words)) }
	add := func(floats ...float32) {
		for _, x := range floats {
			words = append(words, math.Float32bits(x))
		}
	}
	pool.Curves = here()
	curves := make([]int, len(p.Curves))
	for i := range p.Curves {
		c := &p.Curves[i]
		curves[i], words = int(here()-pool.Curves), append(words, uint32(len(c.Keys)))
		for k, key := range c.Keys {
			var record [kernel.KeyWords]float32
			record[kernel.KeyTime] = key.Time
			for lane := range c.Width {
				record[kernel.KeyValues+lane], record[kernel.KeySlopes+lane] = key.Value[lane], c.Slope(k, lane)
			}
			add(record[:]...)
		}
	}
	pool.Constants = here()
	add(p.Constants...)
	for f, code := range p.Code {
		from := here()
		for _, in := range code.Running() {
			linked := linkInstruction(in, &p.Declarations, curves)
			words = append(words, linked[:]...)
		}
		pool.Code[f] = kernel.Range{From: from, To: here()}
	}
	return words
}

// The place of every curve has to fit in the index of an operand.
const _ = uint16(vm.MaxCurves * (1 + vm.MaxKeys*kernel.KeyWords))

func linkInstruction(in vm.Instruction, d *vm.Declarations, curves []int) [4]uint32 {
	spaces := in.Op.Info().Sources
	var elsewhere uint32 // the sources that are not in the slots
	for i := range in.Sources {
		source := &in.Sources[i]
		if i >= len(spaces) || spaces[i] != vm.Slots {
			elsewhere |= 1 << i
		}
		if i >= len(spaces) || source.Literal {
			continue
		}
		source.Index = uint16(linkIndex(spaces[i], int(source.Index), d, curves))
		if only := source.Swizzle.Lane(0); in.SourceWidth(i) == 1 {
			source.Swizzle = vm.SwizzleOf(only, only, only, only)
		}
	}
	words := in.Words()
	words[0] |= elsewhere << vm.LiteralShift
	return words
}

func linkIndex(space vm.Space, index int, d *vm.Declarations, curves []int) int {
	switch builtIn := vm.BuiltIn(index); {
	case space == vm.Attributes:
		return kernel.AttributesColumn + d.Column(index)
	case space == vm.Parameters:
		return d.RowWord(index)
	case space == vm.Curves:
		return curves[index]
	case space != vm.BuiltIns:
		return index
	case builtIn.InRow():
		return kernel.RowIndex + builtIn.Info().Word
	case builtIn.AtBirth():
		return kernel.BirthIndex + builtIn.Info().Word
	case builtIn == vm.Age:
		return kernel.AgeIndex
	}
	return kernel.DeltaTimeIndex
}
