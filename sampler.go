package weft

import (
	"errors"

	"github.com/weft/weft/internal/texel"
)

// Sampler says how a kernel samples an image, as a VkSampler does. The zero value
// takes the nearest texel of the nearest level, and repeats the image.
type Sampler struct {
	// Mag filters where the level of detail is at most 0, and Min elsewhere. Mip filters between levels.
	Mag, Min, Mip Filter
	// WrapX, WrapY and WrapZ do not apply to a cube, which has no edges.
	WrapX, WrapY, WrapZ Wrap
	Border              Border
	// Compare must be set for a shadow sampler, and only for one.
	Compare Compare
	// Unnormalized coordinates count texels of level 0, where others go from 0 to 1.
	// Min must then equal Mag, and WrapX and WrapY must clamp.
	Unnormalized bool
	// LODBias is added to the level of detail.
	LODBias float32
	// With ClampLOD, the level of detail then stays between MinLOD and MaxLOD.
	ClampLOD       bool
	MinLOD, MaxLOD float32
}

// Filter says how neighbouring texels or levels are combined.
type Filter uint8

// The filters.
const (
	Nearest = Filter(texel.Nearest)
	Linear  = Filter(texel.Linear)
)

// Wrap is an address mode: it says what lies beyond an edge of an image.
type Wrap uint8

// The address modes.
const (
	Repeat            = Wrap(texel.Repeat)
	MirroredRepeat    = Wrap(texel.MirroredRepeat)
	ClampToEdge       = Wrap(texel.ClampToEdge)
	ClampToBorder     = Wrap(texel.ClampToBorder)
	MirrorClampToEdge = Wrap(texel.MirrorClampToEdge)
)

// Border is the colour beyond an edge for [ClampToBorder].
type Border uint8

// The borders.
const (
	TransparentBlack = Border(texel.TransparentBlack)
	OpaqueBlack      = Border(texel.OpaqueBlack)
	OpaqueWhite      = Border(texel.OpaqueWhite)
)

// Compare is the test of a shadow sampler, with the kernel's reference on the left
// and the texel on the right. The zero value is none.
type Compare uint8

// The comparisons.
const (
	CompareNever          = Compare(texel.Never)
	CompareLess           = Compare(texel.Less)
	CompareEqual          = Compare(texel.Equal)
	CompareLessOrEqual    = Compare(texel.LessOrEqual)
	CompareGreater        = Compare(texel.Greater)
	CompareNotEqual       = Compare(texel.NotEqual)
	CompareGreaterOrEqual = Compare(texel.GreaterOrEqual)
	CompareAlways         = Compare(texel.Always)
)

// state returns the sampler as devices take it, if it is valid.
func (s Sampler) state() (texel.Sampler, error) {
	state := texel.Sampler{
		Mag: texel.Filter(s.Mag), Min: texel.Filter(s.Min), Mip: texel.Filter(s.Mip),
		Wrap:   [3]texel.Wrap{texel.Wrap(s.WrapX), texel.Wrap(s.WrapY), texel.Wrap(s.WrapZ)},
		Border: texel.Border(s.Border), Compare: texel.Compare(s.Compare), Unnormalized: s.Unnormalized,
		LODBias: s.LODBias, MinLOD: s.MinLOD, MaxLOD: s.MaxLOD,
	}
	switch {
	case s.ClampLOD:
	case s.MinLOD != 0 || s.MaxLOD != 0:
		return state, errors.New("the sampler has a MinLOD or a MaxLOD, but ClampLOD is not set")
	case !s.Unnormalized:
		state.MaxLOD = texel.NoMaxLOD
	}
	return state, state.Validate()
}
