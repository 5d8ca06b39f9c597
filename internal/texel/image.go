// Package texel says what images and samplers are, and what reading, writing and
// sampling them means. It imports none of the compiler.
package texel

import (
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/weft/weft/internal/byteview"
)

// The limits of an image.
const (
	// MaxBytes keeps the index of every 32-bit word clear of the sign bit. Texels of
	// 1 or 2 bytes are indexed by the byte, so such an image has a quarter of it.
	MaxBytes = 8<<30 - 8<<20
	// MaxSamples is the most that Vulkan has a name for.
	MaxSamples = 64
)

// Shape is the format and the extent of an image. Each count is at least 1. Whether
// the image is a cube, an array or a texel buffer is for the kernel to say: a cube
// has six layers, and a texel buffer only a width.
type Shape struct {
	Format                  Format
	Width, Height, Depth    uint32
	Layers, Levels, Samples uint32
}

// Image is texels in memory, with no gaps. From the outside in, the order is
// level, layer, z, y, x and sample.
type Image struct {
	Shape
	Data []byte
}

// Validate says what is wrong with a shape, if anything.
func (s Shape) Validate() error {
	switch {
	case s.Format == 0:
		return errors.New("the image has no format")
	case !s.Format.Valid():
		return fmt.Errorf("the image has the unknown format %d", uint32(s.Format))
	case min(s.Width, s.Height, s.Depth, s.Layers, s.Levels, s.Samples) == 0:
		return errors.New("the image is empty: it needs at least one texel, layer, level and sample")
	case s.Depth > 1 && s.Layers > 1:
		return fmt.Errorf("the image has both a depth of %d and %d layers, but there are no arrays of 3D images", s.Depth, s.Layers)
	case s.Levels > s.MaxLevels():
		return fmt.Errorf("the image has %d levels, but one of %s texels has at most %d", s.Levels, s.extent(), s.MaxLevels())
	case s.Samples > MaxSamples || s.Samples&(s.Samples-1) != 0:
		return fmt.Errorf("the image has %d samples, which is not a power of two up to %d", s.Samples, MaxSamples)
	case s.Samples > 1 && (s.Levels > 1 || s.Depth > 1):
		return errors.New("an image with several samples has one level and a depth of 1")
	}
	limit := uint64(MaxBytes)
	if s.Format.Bytes() < 4 {
		limit /= 4
	}
	// The first test is in floats, which cannot wrap, and makes the second safe.
	if float64(s.Width)*float64(s.Height)*float64(s.Depth)*float64(s.Layers) > MaxBytes || s.Bytes() > limit {
		return fmt.Errorf("the image is too large: one of format %v has at most %d MiB", s.Format, limit>>20)
	}
	return nil
}

// MaxLevels is the length of a whole chain of mip levels.
func (s Shape) MaxLevels() uint32 { return uint32(bits.Len32(max(s.Width, s.Height, s.Depth))) }

// Level returns the shape of one mip level alone.
func (s Shape) Level(level uint32) Shape {
	s.Width, s.Height, s.Depth, s.Levels = max(s.Width>>level, 1), max(s.Height>>level, 1), max(s.Depth>>level, 1), 1
	return s
}

// LevelOffset is the number of bytes before a level.
func (s Shape) LevelOffset(level uint32) uint64 {
	return s.LevelStart(level) * uint64(s.Format.Bytes())
}

// LevelStart is the number of texels before a level. Each sample counts as one.
func (s Shape) LevelStart(level uint32) uint64 {
	var texels uint64
	for i := range level {
		l := s.Level(i)
		texels += uint64(l.Width) * uint64(l.Height) * uint64(l.Depth)
	}
	return texels * uint64(s.Layers) * uint64(s.Samples)
}

// Bytes is the size of all levels.
func (s Shape) Bytes() uint64 { return s.LevelOffset(s.Levels) }

func (s Shape) extent() string {
	if s.Depth > 1 {
		return fmt.Sprintf("%dx%dx%d", s.Width, s.Height, s.Depth)
	}
	return fmt.Sprintf("%dx%d", s.Width, s.Height)
}

// String is such as "640x480 rgba8 with 3 levels".
func (s Shape) String() string {
	text, joint := s.extent()+" "+s.Format.String(), " with "
	for _, part := range []struct {
		count uint32
		name  string
	}{{s.Layers, "layers"}, {s.Levels, "levels"}, {s.Samples, "samples"}} {
		if part.count > 1 {
			text, joint = fmt.Sprintf("%s%s%d %s", text, joint, part.count, part.name), " and "
		}
	}
	return text
}

// Validate says what is wrong with an image's shape or its data, if anything.
func (im Image) Validate() error {
	if err := im.Shape.Validate(); err != nil {
		return err
	}
	if uint64(len(im.Data)) != im.Bytes() {
		return fmt.Errorf("the image has %d bytes of data, but %v needs %d", len(im.Data), im.Shape, im.Bytes())
	}
	if alignment := im.Format.Alignment(); uintptr(unsafe.Pointer(&im.Data[0]))%uintptr(alignment) != 0 {
		return fmt.Errorf("the image's data does not start at a multiple of %d bytes", alignment)
	}
	return nil
}

// Allocate returns a zeroed image of a valid shape.
func Allocate(s Shape) Image {
	return Image{s, byteview.Aligned(s.Bytes())}
}
