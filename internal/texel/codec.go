// Between the bits of a texel and its colour.

package texel

import (
	"math"
	"sync"

	"github.com/weft/weft/internal/fmath"
)

const (
	floatFraction = 23
	floatBias     = 127
	// The small floats all have the exponent of a binary16.
	smallExponentBits = 5
	smallBias         = 15
	halfFraction      = 10
	// Adding roundingMagic to a float below 2^22 in magnitude rounds it to a whole
	// number, which the low bits of the sum then hold as an integer.
	roundingMagic = 0x1.8p23
	alpha         = 3
)

// SRGBTable gives the bits of the linear float for each sRGB byte.
var SRGBTable = sync.OnceValue(func() *[256]uint32 {
	var table [256]uint32
	for code := range table {
		x := float64(code) / 255
		linear := x / 12.92
		if x > 0.04045 {
			linear = math.Pow((x+0.055)/1.055, 2.4)
		}
		table[code] = math.Float32bits(float32(linear))
	}
	return &table
})

// words counts the loads or the stores of one texel.
func (f *Info) words() int { return (int(f.Bytes) + 3) / 4 }

// channel returns which of red, green, blue and alpha the i-th field of a texel is.
func (f *Info) channel(i int) int {
	if f.Swapped && i%2 == 0 {
		return 2 - i
	}
	return i
}

// one is 1 as the kernel sees it in this format.
func (u *Unit) one() Word {
	if u.Format.Kind.Integer() {
		return u.int(1)
	}
	return u.float(1)
}

// Decode loads a texel. Channels that the format lacks come from (0, 0, 0, 1), also
// where the texel is not valid and the rest are zero.
func (u *Unit) Decode(at Place) Color {
	f, zero := u.Format, u.int(0)
	words := Color{zero, zero, zero, zero}
	for i := range f.words() {
		words[i] = u.Load(at, i)
	}
	if f.Scalar() == LongIntegers {
		return words
	}
	c, start := Color{zero, zero, zero, u.one()}, uint32(0)
	for i, width := range f.Bits[:f.Channels] {
		c[f.channel(i)] = u.decodeChannel(words[start/32], start%32, uint32(width), i)
		start += uint32(width)
	}
	return c
}

func (u *Unit) decodeChannel(word Word, start, width uint32, i int) Word {
	if width == 32 {
		return word
	}
	switch kind := u.Format.Kind; kind {
	case Sint:
		return u.signedField(word, start, width)
	case Snorm:
		return u.Max(u.ratio(u.signedField(word, start, width), 1<<(width-1)-1), u.float(-1))
	case Uint:
		return u.field(word, start, width)
	case Float:
		return u.FromHalf(u.field(word, start, width))
	case Ufloat:
		return u.FromHalf(u.shiftLeft(u.field(word, start, width), halfFraction+smallExponentBits-width))
	case SharedExponent:
		exponent := u.IAdd(u.field(word, 32-smallExponentBits, smallExponentBits), u.Const(floatBias-smallBias-width))
		return u.Mul(u.IntToFloat(u.field(word, start, width)), u.shiftLeft(exponent, floatFraction))
	default:
		if kind == SRGB && i != alpha {
			return u.FromSRGB(u.field(word, start, width))
		}
		return u.ratio(u.field(word, start, width), 1<<width-1)
	}
}

func (u *Unit) field(word Word, start, width uint32) Word {
	if start > 0 {
		word = u.LShr(word, u.Const(start))
	}
	if start+width == 32 {
		return word
	}
	return u.And(word, u.Const(1<<width-1))
}

func (u *Unit) signedField(word Word, start, width uint32) Word {
	return u.AShr(u.shiftLeft(word, 32-start-width), u.Const(32-width))
}

// ratio is n/most, correctly rounded for every n of a format, without a division:
// the reciprocal is split into two floats.
func (u *Unit) ratio(n Word, most uint32) Word {
	reciprocal := 1 / float64(most)
	x, high := u.IntToFloat(n), float32(reciprocal)
	return u.Fma(x, u.float(high), u.Mul(x, u.float(float32(reciprocal-float64(high)))))
}

// Encode stores a texel. A channel is rounded to the nearest value that the format has.
func (u *Unit) Encode(at Place, c Color) {
	f, words := u.Format, c
	switch {
	case f.Bits[0] >= 32:
	case f.Kind == SharedExponent:
		words[0] = u.shareExponent(c)
	default:
		start := uint32(0)
		for i, width := range f.Bits[:f.Channels] {
			bits := u.encodeChannel(c[f.channel(i)], uint32(width), i)
			if start%32 != 0 {
				bits = u.Or(words[start/32], u.shiftLeft(bits, start%32))
			}
			words[start/32] = bits
			start += uint32(width)
		}
	}
	for i := range f.words() {
		u.Store(at, i, words[i])
	}
}

func (u *Unit) encodeChannel(x Word, width uint32, i int) Word {
	most := int32(1<<width - 1)
	round := func(x Word, scale int32) Word {
		return u.And(u.Fma(x, u.float(float32(scale)), u.float(roundingMagic)), u.int(most))
	}
	switch kind := u.Format.Kind; kind {
	case Sint:
		return u.And(u.clampInt(x, u.int(-most/2-1), u.int(most/2)), u.int(most))
	case Snorm:
		return round(u.Select(u.Eq(x, x), u.clamp(x, u.float(-1), u.float(1)), u.float(0)), most/2)
	case Uint:
		return u.Select(u.ULess(x, u.int(most)), x, u.int(most))
	case Float:
		return u.ToHalf(x)
	case Ufloat:
		return u.toUfloat(x, width-smallExponentBits)
	default:
		if x = u.clamp(x, u.float(0), u.float(1)); kind == SRGB && i != alpha {
			power := fmath.Exp2(u.Machine, u.Mul(fmath.Log2(u.Machine, x), u.float(1/2.4)))
			x = u.Select(u.LessEq(x, u.float(0.0031308)), u.Mul(x, u.float(12.92)), u.Fma(power, u.float(1.055), u.float(-0.055)))
		}
		return round(x, most)
	}
}

// toUfloat rounds to an unsigned float with so many bits of fraction. What is finite stays so.
func (u *Unit) toUfloat(x Word, fraction uint32) Word {
	infinity, dropped := uint32(1<<smallExponentBits-1)<<fraction, floatFraction-fraction
	magnitude := u.Max(u.float(0), x)
	odd := u.And(u.LShr(magnitude, u.Const(dropped)), u.int(1))
	rounded := u.IAdd(u.IAdd(magnitude, odd), u.int(1<<(dropped-1)-1-(floatBias-smallBias)<<floatFraction))
	normal := u.SMin(u.LShr(rounded, u.Const(dropped)), u.Const(infinity-1))
	// Floats just above this power of two are as far apart as the denormals.
	magic := u.Const((floatBias + 1 - smallBias + dropped) << floatFraction)
	bits := u.Select(u.Less(magnitude, u.float(0x1p-14)), u.ISub(u.Add(magnitude, magic), magic), normal)
	bits = u.Select(u.Less(u.float(math.MaxFloat32), x), u.Const(infinity), bits)
	return u.Select(u.Eq(x, x), bits, u.Const(infinity|1<<(fraction-1)))
}

// shareExponent takes the least exponent at which the greatest channel still fits once it is rounded.
func (u *Unit) shareExponent(c Color) Word {
	const width, most = 9, 511 << 7
	greatest := u.float(0)
	for i := range alpha {
		c[i] = u.clamp(c[i], u.float(0), u.float(most))
		greatest = u.Max(greatest, c[i])
	}
	rounded := u.IAdd(greatest, u.Const(1<<(floatFraction-width)))
	exponent := u.SMax(u.ISub(u.LShr(rounded, u.Const(floatFraction)), u.Const(floatBias-smallBias-1)), u.int(0))
	scale := u.shiftLeft(u.ISub(u.Const(floatBias+smallBias+width), exponent), floatFraction)
	word := u.shiftLeft(exponent, alpha*width)
	for i, x := range c[:alpha] {
		word = u.Or(word, u.shiftLeft(u.FloatToInt(u.Floor(u.Fma(x, scale, u.float(0.5)))), uint32(i)*width))
	}
	return word
}
