package frame

// Code is made for the forms of the images and samplers of a dispatch. The rest of
// what it needs to know of each, it reads from a description: in [Needs.Tables] for a
// single one, and for an element of an array in its entry of the directory.

import (
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
)

// The words of a description.
const (
	// FormWord is 1 plus the place among the Forms, and 0 past the end of an array.
	FormWord = 0
	// InputWords are the image's inputs, or the sampler's, in package texel's order.
	InputWords = 1
	// LevelWords count the texels before each level.
	LevelWords   = InputWords + uint32(texel.LODBias)
	ImageWords   = LevelWords + texel.MaxLevels
	SamplerWords = InputWords + uint32(texel.NumInputs-texel.LODBias)
)

// ImageForm is what code depends on of an image.
type ImageForm struct {
	Format    texel.Format
	Mipmapped bool
}

// FormOf returns the form of an image.
func FormOf(s *texel.Shape) ImageForm { return ImageForm{s.Format, s.Levels > 1} }

// Descriptors is a binding of images or of samplers that a kernel uses.
type Descriptors[Form comparable] struct {
	Slot  launch.Slot
	Array bool
	At    uint32 // of the description in the tables, if it is no array
	Forms []Form // that the code can take
}

// Images is a binding of images, as one variable sees it.
type Images struct {
	Descriptors[ImageForm]
	View texel.View
}

// Samplers is a binding of samplers. Its forms are their modes.
type Samplers = Descriptors[texel.Sampler]
