package texel

import (
	"errors"
	"fmt"
	"math"
)

// Filter says how neighbouring texels or levels are combined. Its numbers are those of VkFilter.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Wrap says what lies beyond an edge. Its numbers are those of VkSamplerAddressMode.
type Wrap uint8

// The address modes.
const (
	Repeat Wrap = iota
	MirroredRepeat
	ClampToEdge
	ClampToBorder
	MirrorClampToEdge
)

// Border is the colour beyond an edge for [ClampToBorder], as floats or as integers to suit the image.
type Border uint8

// The borders.
const (
	TransparentBlack Border = iota
	OpaqueBlack
	OpaqueWhite
)

// Compare tests a reference against a texel. Its numbers are one more than those of VkCompareOp.
type Compare uint8

// The comparisons.
const (
	NoCompare Compare = iota
	Never
	Less
	Equal
	LessOrEqual
	Greater
	NotEqual
	GreaterOrEqual
	Always
)

// Sampler is the state of a VkSampler.
type Sampler struct {
	Mag, Min, Mip           Filter
	Wrap                    [3]Wrap
	Border                  Border
	Compare                 Compare
	Unnormalized            bool // coordinates count texels
	LODBias, MinLOD, MaxLOD float32
}

// NoMaxLOD is the MaxLOD that clamps nothing, VK_LOD_CLAMP_NONE.
const NoMaxLOD = 1000

// Validate says what is wrong with a sampler, if anything, by the rules of vkCreateSampler.
func (s Sampler) Validate() error {
	switch {
	case max(s.Mag, s.Min, s.Mip) > Linear:
		return fmt.Errorf("the sampler has the unknown filter %d", max(s.Mag, s.Min, s.Mip))
	case max(s.Wrap[0], s.Wrap[1], s.Wrap[2]) > MirrorClampToEdge:
		return fmt.Errorf("the sampler has the unknown address mode %d", max(s.Wrap[0], s.Wrap[1], s.Wrap[2]))
	case s.Border > OpaqueWhite:
		return fmt.Errorf("the sampler has the unknown border %d", s.Border)
	case s.Compare > Always:
		return fmt.Errorf("the sampler has the unknown comparison %d", s.Compare)
	case !(math.Abs(float64(s.LODBias)) <= math.MaxFloat32):
		return fmt.Errorf("the sampler's LOD bias is %v", s.LODBias)
	case !(s.MinLOD <= s.MaxLOD):
		return fmt.Errorf("the sampler clamps the LOD to an empty range, from %v to %v", s.MinLOD, s.MaxLOD)
	case !s.Unnormalized:
		return nil
	case s.Min != s.Mag || s.Mip != Nearest || s.MinLOD != 0 || s.MaxLOD != 0:
		return errors.New("a sampler with unnormalized coordinates reads level 0 with one filter: Min must equal Mag, Mip be nearest, and the LOD range be 0")
	case s.Compare != NoCompare:
		return errors.New("a sampler with unnormalized coordinates cannot compare")
	}
	for _, wrap := range s.Wrap[:2] {
		if wrap != ClampToEdge && wrap != ClampToBorder {
			return errors.New("a sampler with unnormalized coordinates must clamp to the edge or the border along x and y")
		}
	}
	return nil
}
