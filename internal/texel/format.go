// The table of formats.

package texel

import (
	"fmt"
	"strings"
)

// Format is how a texel lies in memory. Its numbers are those of VkFormat, so 0 is none.
type Format uint32

// The formats.
const (
	R8           Format = 9
	R8Snorm      Format = 10
	R8UI         Format = 13
	R8I          Format = 14
	R8SRGB       Format = 15
	RG8          Format = 16
	RG8Snorm     Format = 17
	RG8UI        Format = 20
	RG8I         Format = 21
	RGBA8        Format = 37
	RGBA8Snorm   Format = 38
	RGBA8UI      Format = 41
	RGBA8I       Format = 42
	RGBA8SRGB    Format = 43
	BGRA8        Format = 44
	BGRA8SRGB    Format = 50
	RGB10A2      Format = 64
	RGB10A2UI    Format = 68
	R16          Format = 70
	R16Snorm     Format = 71
	R16UI        Format = 74
	R16I         Format = 75
	R16F         Format = 76
	RG16         Format = 77
	RG16Snorm    Format = 78
	RG16UI       Format = 81
	RG16I        Format = 82
	RG16F        Format = 83
	RGBA16       Format = 91
	RGBA16Snorm  Format = 92
	RGBA16UI     Format = 95
	RGBA16I      Format = 96
	RGBA16F      Format = 97
	R32UI        Format = 98
	R32I         Format = 99
	R32F         Format = 100
	RG32UI       Format = 101
	RG32I        Format = 102
	RG32F        Format = 103
	RGB32UI      Format = 104
	RGB32I       Format = 105
	RGB32F       Format = 106
	RGBA32UI     Format = 107
	RGBA32I      Format = 108
	RGBA32F      Format = 109
	R64UI        Format = 110
	R64I         Format = 111
	R11FG11FB10F Format = 122
	RGB9E5       Format = 123
	D16          Format = 124
	D32F         Format = 126
)

// Kind is what the bits of a channel mean.
type Kind uint8

// The kinds.
const (
	Unorm Kind = iota + 1 // 0 to 1
	Snorm                 // -1 to 1
	Uint
	Sint
	Float
	SRGB           // like Unorm, with all but alpha on the sRGB curve
	Ufloat         // a binary16 with no sign and a shorter fraction
	SharedExponent // fractions, then one exponent of 5 bits
)

// Integer reports whether a kernel sees such channels as integers.
func (k Kind) Integer() bool { return k == Uint || k == Sint }

// Info describes a format. A texel is little-endian, and its channels go from the low bits up.
type Info struct {
	Format   Format
	Name     string // as in GLSL, where that has the format
	Kind     Kind
	Bytes    uint8
	Channels uint8
	Bits     [4]uint8 // of each channel
	SPIRV    uint8    // its Image Format, or 0 for Unknown
	Swapped  bool     // blue comes first and red third
	Depth    bool
}

// Formats lists every format.
var Formats = [...]Info{
	{Format: R8, Name: "r8", Kind: Unorm, Bytes: 1, Channels: 1, Bits: [4]uint8{8}, SPIRV: 15},
	{Format: R8Snorm, Name: "r8_snorm", Kind: Snorm, Bytes: 1, Channels: 1, Bits: [4]uint8{8}, SPIRV: 20},
	{Format: R8UI, Name: "r8ui", Kind: Uint, Bytes: 1, Channels: 1, Bits: [4]uint8{8}, SPIRV: 39},
	{Format: R8I, Name: "r8i", Kind: Sint, Bytes: 1, Channels: 1, Bits: [4]uint8{8}, SPIRV: 29},
	{Format: R8SRGB, Name: "r8_srgb", Kind: SRGB, Bytes: 1, Channels: 1, Bits: [4]uint8{8}},
	{Format: RG8, Name: "rg8", Kind: Unorm, Bytes: 2, Channels: 2, Bits: [4]uint8{8, 8}, SPIRV: 13},
	{Format: RG8Snorm, Name: "rg8_snorm", Kind: Snorm, Bytes: 2, Channels: 2, Bits: [4]uint8{8, 8}, SPIRV: 18},
	{Format: RG8UI, Name: "rg8ui", Kind: Uint, Bytes: 2, Channels: 2, Bits: [4]uint8{8, 8}, SPIRV: 37},
	{Format: RG8I, Name: "rg8i", Kind: Sint, Bytes: 2, Channels: 2, Bits: [4]uint8{8, 8}, SPIRV: 27},
	{Format: RGBA8, Name: "rgba8", Kind: Unorm, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, SPIRV: 4},
	{Format: RGBA8Snorm, Name: "rgba8_snorm", Kind: Snorm, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, SPIRV: 5},
	{Format: RGBA8UI, Name: "rgba8ui", Kind: Uint, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, SPIRV: 32},
	{Format: RGBA8I, Name: "rgba8i", Kind: Sint, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, SPIRV: 23},
	{Format: RGBA8SRGB, Name: "rgba8_srgb", Kind: SRGB, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}},
	{Format: BGRA8, Name: "bgra8", Kind: Unorm, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, Swapped: true},
	{Format: BGRA8SRGB, Name: "bgra8_srgb", Kind: SRGB, Bytes: 4, Channels: 4, Bits: [4]uint8{8, 8, 8, 8}, Swapped: true},
	{Format: RGB10A2, Name: "rgb10_a2", Kind: Unorm, Bytes: 4, Channels: 4, Bits: [4]uint8{10, 10, 10, 2}, SPIRV: 11},
	{Format: RGB10A2UI, Name: "rgb10_a2ui", Kind: Uint, Bytes: 4, Channels: 4, Bits: [4]uint8{10, 10, 10, 2}, SPIRV: 34},
	{Format: R16, Name: "r16", Kind: Unorm, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, SPIRV: 14},
	{Format: R16Snorm, Name: "r16_snorm", Kind: Snorm, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, SPIRV: 19},
	{Format: R16UI, Name: "r16ui", Kind: Uint, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, SPIRV: 38},
	{Format: R16I, Name: "r16i", Kind: Sint, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, SPIRV: 28},
	{Format: R16F, Name: "r16f", Kind: Float, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, SPIRV: 9},
	{Format: RG16, Name: "rg16", Kind: Unorm, Bytes: 4, Channels: 2, Bits: [4]uint8{16, 16}, SPIRV: 12},
	{Format: RG16Snorm, Name: "rg16_snorm", Kind: Snorm, Bytes: 4, Channels: 2, Bits: [4]uint8{16, 16}, SPIRV: 17},
	{Format: RG16UI, Name: "rg16ui", Kind: Uint, Bytes: 4, Channels: 2, Bits: [4]uint8{16, 16}, SPIRV: 36},
	{Format: RG16I, Name: "rg16i", Kind: Sint, Bytes: 4, Channels: 2, Bits: [4]uint8{16, 16}, SPIRV: 26},
	{Format: RG16F, Name: "rg16f", Kind: Float, Bytes: 4, Channels: 2, Bits: [4]uint8{16, 16}, SPIRV: 7},
	{Format: RGBA16, Name: "rgba16", Kind: Unorm, Bytes: 8, Channels: 4, Bits: [4]uint8{16, 16, 16, 16}, SPIRV: 10},
	{Format: RGBA16Snorm, Name: "rgba16_snorm", Kind: Snorm, Bytes: 8, Channels: 4, Bits: [4]uint8{16, 16, 16, 16}, SPIRV: 16},
	{Format: RGBA16UI, Name: "rgba16ui", Kind: Uint, Bytes: 8, Channels: 4, Bits: [4]uint8{16, 16, 16, 16}, SPIRV: 31},
	{Format: RGBA16I, Name: "rgba16i", Kind: Sint, Bytes: 8, Channels: 4, Bits: [4]uint8{16, 16, 16, 16}, SPIRV: 22},
	{Format: RGBA16F, Name: "rgba16f", Kind: Float, Bytes: 8, Channels: 4, Bits: [4]uint8{16, 16, 16, 16}, SPIRV: 2},
	{Format: R32UI, Name: "r32ui", Kind: Uint, Bytes: 4, Channels: 1, Bits: [4]uint8{32}, SPIRV: 33},
	{Format: R32I, Name: "r32i", Kind: Sint, Bytes: 4, Channels: 1, Bits: [4]uint8{32}, SPIRV: 24},
	{Format: R32F, Name: "r32f", Kind: Float, Bytes: 4, Channels: 1, Bits: [4]uint8{32}, SPIRV: 3},
	{Format: RG32UI, Name: "rg32ui", Kind: Uint, Bytes: 8, Channels: 2, Bits: [4]uint8{32, 32}, SPIRV: 35},
	{Format: RG32I, Name: "rg32i", Kind: Sint, Bytes: 8, Channels: 2, Bits: [4]uint8{32, 32}, SPIRV: 25},
	{Format: RG32F, Name: "rg32f", Kind: Float, Bytes: 8, Channels: 2, Bits: [4]uint8{32, 32}, SPIRV: 6},
	{Format: RGB32UI, Name: "rgb32ui", Kind: Uint, Bytes: 12, Channels: 3, Bits: [4]uint8{32, 32, 32}},
	{Format: RGB32I, Name: "rgb32i", Kind: Sint, Bytes: 12, Channels: 3, Bits: [4]uint8{32, 32, 32}},
	{Format: RGB32F, Name: "rgb32f", Kind: Float, Bytes: 12, Channels: 3, Bits: [4]uint8{32, 32, 32}},
	{Format: RGBA32UI, Name: "rgba32ui", Kind: Uint, Bytes: 16, Channels: 4, Bits: [4]uint8{32, 32, 32, 32}, SPIRV: 30},
	{Format: RGBA32I, Name: "rgba32i", Kind: Sint, Bytes: 16, Channels: 4, Bits: [4]uint8{32, 32, 32, 32}, SPIRV: 21},
	{Format: RGBA32F, Name: "rgba32f", Kind: Float, Bytes: 16, Channels: 4, Bits: [4]uint8{32, 32, 32, 32}, SPIRV: 1},
	{Format: R64UI, Name: "r64ui", Kind: Uint, Bytes: 8, Channels: 1, Bits: [4]uint8{64}, SPIRV: 40},
	{Format: R64I, Name: "r64i", Kind: Sint, Bytes: 8, Channels: 1, Bits: [4]uint8{64}, SPIRV: 41},
	{Format: R11FG11FB10F, Name: "r11f_g11f_b10f", Kind: Ufloat, Bytes: 4, Channels: 3, Bits: [4]uint8{11, 11, 10}, SPIRV: 8},
	{Format: RGB9E5, Name: "rgb9_e5", Kind: SharedExponent, Bytes: 4, Channels: 3, Bits: [4]uint8{9, 9, 9}},
	{Format: D16, Name: "d16", Kind: Unorm, Bytes: 2, Channels: 1, Bits: [4]uint8{16}, Depth: true},
	{Format: D32F, Name: "d32f", Kind: Float, Bytes: 4, Channels: 1, Bits: [4]uint8{32}, Depth: true},
}

var noFormat Info

var byNumber = func() (table [D32F + 1]*Info) {
	for i := range Formats {
		table[Formats[i].Format] = &Formats[i]
	}
	return table
}()

// Info describes the format. It is all zero for a number that is none.
func (f Format) Info() *Info {
	if f >= Format(len(byNumber)) || byNumber[f] == nil {
		return &noFormat
	}
	return byNumber[f]
}

// Valid reports whether f is in the table.
func (f Format) Valid() bool { return f.Info().Bytes != 0 }

// Bytes is the size of a texel.
func (f Format) Bytes() int { return int(f.Info().Bytes) }

// Alignment is what the address of an image's data must be a multiple of.
func (f Format) Alignment() int {
	if f.Info().Bits[0] == 64 {
		return 8
	}
	return min(f.Bytes(), 4)
}

func (f Format) String() string {
	if !f.Valid() {
		return fmt.Sprintf("Format(%d)", uint32(f))
	}
	return f.Info().Name
}

// ParseFormat finds a format by its name, in any case, with or without underscores.
func ParseFormat(name string) (Format, error) {
	for i := range Formats {
		if strings.EqualFold(strings.ReplaceAll(Formats[i].Name, "_", ""), strings.ReplaceAll(name, "_", "")) {
			return Formats[i].Format, nil
		}
	}
	return 0, fmt.Errorf("%q is not an image format: the names are those of GLSL, such as rgba8, r32f and rg16ui", name)
}

// FromSPIRV returns the format for an Image Format of SPIR-V, and 0 for Unknown.
func FromSPIRV(imageFormat uint32) Format {
	for i := range Formats {
		if imageFormat != 0 && uint32(Formats[i].SPIRV) == imageFormat {
			return Formats[i].Format
		}
	}
	return 0
}
