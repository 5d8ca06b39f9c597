package weft

import "github.com/weft/weft/internal/texel"

// Format is how a texel lies in memory: little-endian, with the first channel of
// its name in the lowest bits. Its numbers are those of VkFormat.
type Format uint32

// The formats. With no suffix a channel goes from 0 to 1, and with Snorm from -1
// to 1. F is a float, I a signed and UI an unsigned integer. SRGB colours are
// linear to a kernel. D is depth, and RGB9E5 has one exponent for three channels.
const (
	R8           = Format(texel.R8)
	R8Snorm      = Format(texel.R8Snorm)
	R8UI         = Format(texel.R8UI)
	R8I          = Format(texel.R8I)
	R8SRGB       = Format(texel.R8SRGB)
	RG8          = Format(texel.RG8)
	RG8Snorm     = Format(texel.RG8Snorm)
	RG8UI        = Format(texel.RG8UI)
	RG8I         = Format(texel.RG8I)
	RGBA8        = Format(texel.RGBA8)
	RGBA8Snorm   = Format(texel.RGBA8Snorm)
	RGBA8UI      = Format(texel.RGBA8UI)
	RGBA8I       = Format(texel.RGBA8I)
	RGBA8SRGB    = Format(texel.RGBA8SRGB)
	BGRA8        = Format(texel.BGRA8)
	BGRA8SRGB    = Format(texel.BGRA8SRGB)
	RGB10A2      = Format(texel.RGB10A2)
	RGB10A2UI    = Format(texel.RGB10A2UI)
	R16          = Format(texel.R16)
	R16Snorm     = Format(texel.R16Snorm)
	R16UI        = Format(texel.R16UI)
	R16I         = Format(texel.R16I)
	R16F         = Format(texel.R16F)
	RG16         = Format(texel.RG16)
	RG16Snorm    = Format(texel.RG16Snorm)
	RG16UI       = Format(texel.RG16UI)
	RG16I        = Format(texel.RG16I)
	RG16F        = Format(texel.RG16F)
	RGBA16       = Format(texel.RGBA16)
	RGBA16Snorm  = Format(texel.RGBA16Snorm)
	RGBA16UI     = Format(texel.RGBA16UI)
	RGBA16I      = Format(texel.RGBA16I)
	RGBA16F      = Format(texel.RGBA16F)
	R32UI        = Format(texel.R32UI)
	R32I         = Format(texel.R32I)
	R32F         = Format(texel.R32F)
	RG32UI       = Format(texel.RG32UI)
	RG32I        = Format(texel.RG32I)
	RG32F        = Format(texel.RG32F)
	RGB32UI      = Format(texel.RGB32UI)
	RGB32I       = Format(texel.RGB32I)
	RGB32F       = Format(texel.RGB32F)
	RGBA32UI     = Format(texel.RGBA32UI)
	RGBA32I      = Format(texel.RGBA32I)
	RGBA32F      = Format(texel.RGBA32F)
	R64UI        = Format(texel.R64UI)
	R64I         = Format(texel.R64I)
	R11FG11FB10F = Format(texel.R11FG11FB10F)
	RGB9E5       = Format(texel.RGB9E5)
	D16          = Format(texel.D16)
	D32F         = Format(texel.D32F)
)

// ParseFormat finds a format by its name in GLSL, such as "rgba8", "r32f" or
// "rg16ui", or by the name of its constant.
func ParseFormat(name string) (Format, error) {
	f, err := texel.ParseFormat(name)
	return Format(f), err
}

// String returns a name that [ParseFormat] takes.
func (f Format) String() string { return texel.Format(f).String() }

// Bytes returns the size of a texel, and 0 if f is not a format.
func (f Format) Bytes() int { return texel.Format(f).Bytes() }
