package texel

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/internal/fmath"
)

// Direct is the machine that computes, on a valid image.
type Direct struct {
	fmath.Direct
	Image   Image
	Sampler Sampler

	// These record the first Check that failed and the last Refuse. Limit is 0 until one fails.
	Coordinate, Limit uint32
	Misuse            Misuse
}

// Unit returns the unit that works on the machine's image.
func (d *Direct) Unit(view View) Unit {
	return Unit{Machine: d, View: view, Format: d.Image.Format.Info(), Mipmapped: d.Image.Levels > 1, Sampler: d.Sampler}
}

// Both returns a && b.
func (*Direct) Both(a, b Word) Word { return a & b }

// FloatToInt converts a whole float.
func (*Direct) FloatToInt(a Word) Word { return Word(uint32(int32(math.Float32frombits(uint32(a))))) }

// Mod returns a modulo b.
func (*Direct) Mod(a, b Word) Word { return Word((int64(int32(a))%int64(b) + int64(b)) % int64(b)) }

// When returns cond ? compute() : usual.
func (*Direct) When(cond Word, usual Color, compute func() Color) Color {
	if cond != 0 {
		return compute()
	}
	return usual
}

// ToHalf rounds a float to binary16.
func (d *Direct) ToHalf(a Word) Word { return fmath.ToHalf(d.Direct, a) }

// FromHalf widens a binary16.
func (d *Direct) FromHalf(bits Word) Word { return fmath.FromHalf(d.Direct, bits) }

// FromSRGB decodes a byte.
func (*Direct) FromSRGB(code Word) Word { return Word(SRGBTable()[code]) }

// Input returns a number of the image or the sampler.
func (d *Direct) Input(which Input) Word {
	if which >= LODBias {
		return Word(d.Sampler.Input(which))
	}
	return Word(d.Image.Input(which))
}

// LevelStart counts the texels before a level.
func (d *Direct) LevelStart(level Word) Word { return Word(d.Image.LevelStart(uint32(level))) }

// word returns the bytes that a load or a store touches.
func (d *Direct) word(at Place, i int) []byte {
	if at.Valid == 0 {
		return nil
	}
	size := d.Image.Format.Bytes()
	return d.Image.Data[int(at.Index)*size+4*i:][:min(size, 4)]
}

// Load reads a word of a texel.
func (d *Direct) Load(at Place, i int) Word {
	var word [4]byte
	copy(word[:], d.word(at, i))
	return Word(binary.LittleEndian.Uint32(word[:]))
}

// Store writes a word of a texel.
func (d *Direct) Store(at Place, i int, value Word) {
	var word [4]byte
	binary.LittleEndian.PutUint32(word[:], uint32(value))
	copy(d.word(at, i), word[:])
}

// Check records a coordinate that is out of bounds.
func (d *Direct) Check(coordinate, limit Word) {
	if coordinate >= limit && d.Limit == 0 {
		d.Coordinate, d.Limit = uint32(coordinate), uint32(limit)
	}
}

// Refuse records a misuse.
func (d *Direct) Refuse(why Misuse) { d.Misuse = why }
