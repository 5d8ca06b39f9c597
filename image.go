package weft

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft/weft/internal/texel"
)

// Image is a storage image, a texture or a texel buffer. Which of them, and
// whether it is 1D, 2D, 3D, a cube or an array, is for the kernel to say. A cube
// has six layers, in the order +X, -X, +Y, -Y, +Z, -Z, and a texel buffer only a width.
//
// A count of 0 means 1.
type Image struct {
	Format               Format
	Width, Height, Depth int
	Layers               int
	Levels               int // each half the size of the one before, rounded down
	Samples              int // for each texel of a multisample image
	// Data has no gaps. From the outside in, its order is level, layer, z, y, x
	// and sample. Kernels use it in place.
	Data []byte
}

// shape returns the image's valid shape.
func (im *Image) shape() (texel.Shape, error) {
	if im == nil {
		return texel.Shape{}, errors.New("the image is nil")
	}
	names := [...]string{"Width", "Height", "Depth", "Layers", "Levels", "Samples"}
	var counts [len(names)]uint32
	for i, count := range [...]int{im.Width, im.Height, im.Depth, im.Layers, im.Levels, im.Samples} {
		if count < 0 || count > math.MaxInt32 {
			return texel.Shape{}, fmt.Errorf("the image's %s is %d", names[i], count)
		}
		counts[i] = uint32(max(count, 1))
	}
	s := texel.Shape{
		Format: texel.Format(im.Format),
		Width:  counts[0], Height: counts[1], Depth: counts[2],
		Layers: counts[3], Levels: counts[4], Samples: counts[5],
	}
	return s, s.Validate()
}

// texels returns the image as devices take it, if it is valid.
func (im *Image) texels() (texel.Image, error) {
	s, err := im.shape()
	if err != nil {
		return texel.Image{}, err
	}
	texels := texel.Image{Shape: s, Data: im.Data}
	return texels, texels.Validate()
}

// imageOf is the inverse of texels.
func imageOf(t texel.Image) *Image {
	return &Image{
		Format: Format(t.Format),
		Width:  int(t.Width), Height: int(t.Height), Depth: int(t.Depth),
		Layers: int(t.Layers), Levels: int(t.Levels), Samples: int(t.Samples),
		Data: t.Data,
	}
}

// NewImage returns an image with the format and the counts of shape, and new data
// that is all zero.
func NewImage(shape Image) (*Image, error) {
	s, err := shape.shape()
	if err != nil {
		return nil, err
	}
	return imageOf(texel.Allocate(s)), nil
}
