// Every operation on an image is written once, against a Machine. The interpreter
// runs it on one that computes, and lowering on one that emits instructions.

package texel

import (
	"math"

	"github.com/weft/weft/internal/fmath"
)

// Word is 32 bits or a condition, or a machine's handle for one.
type Word = fmath.Word

// Color is red, green, blue and alpha, as floats or as integers to suit the format.
// Of a 64-bit format it is the low and the high word.
type Color [4]Word

// Machine is the arithmetic of package fmath, and one image with its sampler.
type Machine interface {
	fmath.Machine
	// Both holds where two conditions do.
	Both(a, b Word) Word
	// FloatToInt converts a whole float that fits a signed integer.
	FloatToInt(a Word) Word
	// Mod is the integer a modulo a positive b, and is never negative.
	Mod(a, b Word) Word
	// When is Rare for a whole colour.
	When(cond Word, usual Color, compute func() Color) Color
	ToHalf(a Word) Word
	FromHalf(bits Word) Word
	// FromSRGB is an element of [SRGBTable].
	FromSRGB(code Word) Word

	Input(which Input) Word
	// LevelStart counts the texels before a level that the image has.
	LevelStart(level Word) Word
	// Load reads word i of a texel, or all of a smaller one. Where it is not valid, that is zero.
	Load(at Place, i int) Word
	// Store is the inverse of Load, and does nothing where the texel is not valid.
	Store(at Place, i int, value Word)

	// Check is told each coordinate that the kernel is to keep below a limit.
	Check(coordinate, limit Word)
	// Refuse reports a fault. The operation goes on, with some result.
	Refuse(why Misuse)
}

// Place is a texel, counted from the start of the data, and whether there is one.
type Place struct{ Index, Valid Word }

// Input is a number that may change from run to run of the same code.
type Input uint8

// The inputs. The last three are the sampler's, and floats.
const (
	Width Input = iota
	Height
	Depth
	Layers
	Levels
	Samples
	LODBias
	MinLOD
	MaxLOD
	NumInputs = iota
)

// Input returns one of the inputs up to [Samples].
func (s *Shape) Input(which Input) uint32 {
	return [...]uint32{s.Width, s.Height, s.Depth, s.Layers, s.Levels, s.Samples}[which]
}

// Input returns one of the inputs from [LODBias] on.
func (s *Sampler) Input(which Input) uint32 {
	return math.Float32bits([...]float32{s.LODBias, s.MinLOD, s.MaxLOD}[which-LODBias])
}

// Modes is the sampler without its inputs.
func (s Sampler) Modes() Sampler {
	s.LODBias, s.MinLOD, s.MaxLOD = 0, 0, 0
	return s
}

// Misuse is an operation that its image or its sampler does not allow. Vulkan leaves the result undefined.
type Misuse uint32

// The misuses.
const (
	NothingToCompare Misuse = iota + 1
	FilteredIntegers
	AtomicFormat
)

func (m Misuse) String() string {
	switch m {
	case NothingToCompare:
		return "a shadow lookup needs a sampler that has a comparison"
	case FilteredIntegers:
		return "an image of integers needs a sampler whose filters are all nearest"
	}
	return "an atomic needs an image with one channel, as wide as its operand"
}

// Unit does the operations of one instruction. Its fields decide which steps they take.
type Unit struct {
	Machine
	View      View
	Format    *Info
	Mipmapped bool    // the image has more than one level
	Sampler   Sampler // only its modes count
}

func (u *Unit) float(x float32) Word { return u.Const(math.Float32bits(x)) }
func (u *Unit) int(x int32) Word     { return u.Const(uint32(x)) }
func (u *Unit) always() Word         { return u.IEq(u.int(0), u.int(0)) }

// clamp takes a NaN to low.
func (u *Unit) clamp(x, low, high Word) Word { return u.Min(u.Max(low, x), high) }

func (u *Unit) clampInt(x, low, high Word) Word { return u.SMin(u.SMax(x, low), high) }

func (u *Unit) shiftLeft(x Word, count uint32) Word {
	if count == 0 {
		return x
	}
	return u.Shl(x, u.Const(count))
}
