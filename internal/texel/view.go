// What a kernel declares about an image, and which images suit that.

package texel

import (
	"errors"
	"fmt"
)

// Dim is the dimensionality of a view.
type Dim uint8

// The dimensionalities.
const (
	Dim1D Dim = iota
	Dim2D
	Dim3D
	DimCube
	DimBuffer
)

func (d Dim) String() string {
	return [...]string{"1D image", "2D image", "3D image", "cube", "texel buffer"}[d]
}

// Axes counts the coordinates of a texel within its layer.
func (d Dim) Axes() int { return [...]int{1, 2, 3, 2, 1}[d] }

// Scalar is what a kernel takes channels to be.
type Scalar uint8

// The scalars.
const (
	Floats Scalar = iota
	Integers
	LongIntegers // of 64 bits
)

func (s Scalar) String() string { return [...]string{"floats", "integers", "64-bit integers"}[s] }

// Scalar is what a kernel must take the format's channels to be.
func (f *Info) Scalar() Scalar {
	switch {
	case f.Bits[0] == 64:
		return LongIntegers
	case f.Kind.Integer():
		return Integers
	}
	return Floats
}

const (
	// MaxExtent bounds each side and the layers of all but texel buffers, so that floats can count them.
	MaxExtent = 1 << 24
	// MaxLevels follows from that.
	MaxLevels = 25

	cubeFaces = 6
)

// View is the type of an image in a kernel.
type View struct {
	Dim                   Dim
	Arrayed, Multisampled bool
	Scalar                Scalar
	Signed                bool   // its integers are
	Format                Format // 0 if it takes any
}

// layered reports whether a texel's coordinates end with a layer.
func (v View) layered() bool { return v.Arrayed || v.Dim == DimCube }

// TexelCoordinates counts the integers that name a texel, without its level and its sample.
func (v View) TexelCoordinates() int {
	if v.layered() {
		return v.Dim.Axes() + 1
	}
	return v.Dim.Axes()
}

// PointCoordinates counts the floats that name a point to sample, without its layer.
func (v View) PointCoordinates() int {
	if v.Dim == DimCube {
		return 3
	}
	return v.Dim.Axes()
}

// Accepts says why an image of a valid shape does not suit the view, if it does not.
func (v View) Accepts(s Shape) error {
	switch scalar := s.Format.Info().Scalar(); {
	case v.Format != 0 && s.Format != v.Format && (v.Format != RGBA8 || s.Format != BGRA8): // SPIR-V has no name for bgra8
		return fmt.Errorf("the kernel declares the format %v, but the image has %v", v.Format, s.Format)
	case scalar != v.Scalar:
		return fmt.Errorf("the kernel takes texels as %v, but those of the format %v are %v", v.Scalar, s.Format, scalar)
	case v.Format == 0 && v.Signed != (s.Format.Info().Kind == Sint): // a declared format overrules the type
		return fmt.Errorf("the kernel's integers and those of the format %v differ in whether they are signed", s.Format)
	case v.Dim.Axes() < 2 && s.Height > 1, v.Dim.Axes() < 3 && s.Depth > 1:
		return fmt.Errorf("the kernel declares a %v, but the image has %s texels", v.Dim, s.extent())
	case v.Dim == DimBuffer && s.Levels > 1:
		return fmt.Errorf("the kernel declares a texel buffer, but the image has %d levels", s.Levels)
	case v.Dim != DimBuffer && max(s.Width, s.Height, s.Depth, s.Layers) > MaxExtent:
		return fmt.Errorf("a %v has at most %d texels along a side, and as many layers", v.Dim, MaxExtent)
	case !v.layered() && s.Layers > 1:
		return fmt.Errorf("the kernel declares a %v that is no array, but the image has %d layers", v.Dim, s.Layers)
	case v.Dim == DimCube && s.Width != s.Height:
		return fmt.Errorf("the faces of a cube are square, but the image has %s texels", s.extent())
	case v.Dim == DimCube && (s.Layers%cubeFaces != 0 || !v.Arrayed && s.Layers != cubeFaces):
		return fmt.Errorf("a cube has 6 layers, but the image has %d", s.Layers)
	case v.Multisampled && s.Samples == 1:
		return errors.New("the kernel declares a multisample image, but the image has one sample")
	case !v.Multisampled && s.Samples > 1:
		return fmt.Errorf("the image has %d samples, but the kernel declares no multisample image", s.Samples)
	}
	return nil
}
