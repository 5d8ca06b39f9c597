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
	// Premultiplied says that red, green and blue have been multiplied by alpha.
	// Only [Image.Picture] heeds it: a kernel sees the channels as they are.
	Premultiplied bool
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
	if s.Bytes() > math.MaxInt {
		return nil, fmt.Errorf("an image of %v is too large for this platform", s)
	}
	im := imageOf(texel.Allocate(s))
	im.Premultiplied = shape.Premultiplied
	return im, nil
}

// Layer returns one layer of one level as an image that shares its data.
func (im *Image) Layer(level, layer int) (*Image, error) {
	t, err := im.texels()
	if err != nil {
		return nil, err
	}
	if level < 0 || level >= int(t.Levels) || layer < 0 || layer >= int(t.Layers) {
		return nil, fmt.Errorf("an image of %v has no layer %d of level %d", t.Shape, layer, level)
	}
	part := imageOf(t.Layer(uint32(level), uint32(layer)))
	part.Premultiplied = im.Premultiplied
	return part, nil
}

// Position names a texel.
type Position struct{ X, Y, Z, Layer, Level, Sample int }

// locate returns the layer that holds a texel, and its place there.
func (im *Image) locate(p Position) (texel.Image, uint32, error) {
	layer, err := im.Layer(p.Level, p.Layer)
	if err != nil {
		return texel.Image{}, 0, err
	}
	if min(p.X, p.Y, p.Z, p.Sample) < 0 || p.X >= layer.Width || p.Y >= layer.Height || p.Z >= layer.Depth || p.Sample >= layer.Samples {
		s, _ := im.shape()
		return texel.Image{}, 0, fmt.Errorf("an image of %v has no texel %+v", s, p)
	}
	t, err := layer.texels()
	return t, uint32(((p.Z*layer.Height+p.Y)*layer.Width+p.X)*layer.Samples + p.Sample), err
}

// Texel returns the red, green, blue and alpha that a kernel would read. Only a
// 64-bit integer may be rounded; its bits are in Data.
func (im *Image) Texel(p Position) ([4]float64, error) {
	t, index, err := im.locate(p)
	if err != nil {
		return [4]float64{}, err
	}
	return texel.NewCursor(t).Get(index), nil
}

// SetTexel writes a texel as a kernel would: each channel becomes the nearest value that the format has.
func (im *Image) SetTexel(p Position, color [4]float64) error {
	t, index, err := im.locate(p)
	if err == nil {
		texel.NewCursor(t).Set(index, color)
	}
	return err
}

// Mipmapped returns a copy of level 0 with a whole chain of levels. Each texel is
// the mean of the area that it covers in the level before, channel by channel, and
// for sRGB in linear light. Integers and samples have no mean, and are an error.
func (im *Image) Mipmapped() (*Image, error) {
	t, err := im.texels()
	if err != nil {
		return nil, err
	}
	if t.Format.Info().Kind.Integer() || t.Samples > 1 {
		return nil, fmt.Errorf("an image of %v cannot be filtered, so it has no mip levels to compute", t.Shape)
	}
	shape := *im
	shape.Levels = int(t.MaxLevels())
	chain, err := NewImage(shape)
	if err != nil {
		return nil, err
	}
	copy(chain.Data, t.Data[:t.LevelOffset(1)])
	if t, err = chain.texels(); err != nil {
		return nil, err
	}
	t.ComputeLevels()
	return chain, nil
}
