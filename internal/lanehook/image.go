package lanehook

// The images of Go kernels. Their rules are here so that the compiler, a launch
// and an uncompiled run all refuse the same things in the same words.

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/texel"
)

// Image is the inside of a *lane.Image or a *lane.Texture.
type Image struct {
	texel.Image
	Sampler texel.Sampler
	View    texel.View
	Err     error // why the image or the sampler is not valid, or does not suit the view
}

// Check says why the image cannot be used at all, or returns nil.
func (im *Image) Check() error {
	if im == nil || im.Err == nil && im.Data == nil {
		return errors.New("it has no texels: make it with weft.AsImage or weft.AsTexture")
	}
	return im.Err
}

// ImageOf opens a *lane.Image or a *lane.Texture without allocating, and gives the
// view that its type stands for. A nil pointer has no inside.
var ImageOf = func(any) (inside *Image, view texel.View, isTexture, found bool) { return }

// Shape is one of the types of the constraint lane.Shape. The numbers are part of stored modules.
type Shape uint8

var shapes = [...]struct {
	name string
	view texel.View
}{
	1:  {"Dim1", texel.View{Dim: texel.Dim1D}},
	2:  {"Dim2", texel.View{Dim: texel.Dim2D}},
	3:  {"Dim3", texel.View{Dim: texel.Dim3D}},
	4:  {"Cube", texel.View{Dim: texel.DimCube}},
	5:  {"Dim1Array", texel.View{Dim: texel.Dim1D, Arrayed: true}},
	6:  {"Dim2Array", texel.View{Dim: texel.Dim2D, Arrayed: true}},
	7:  {"CubeArray", texel.View{Dim: texel.DimCube, Arrayed: true}},
	8:  {"Multisample", texel.View{Dim: texel.Dim2D, Multisampled: true}},
	9:  {"MultisampleArray", texel.View{Dim: texel.Dim2D, Multisampled: true, Arrayed: true}},
	10: {"TexelBuffer", texel.View{Dim: texel.DimBuffer}},
}

// ShapeNamed returns 0 for any other name.
func ShapeNamed(name string) Shape {
	for i := range shapes {
		if shapes[i].name == name {
			return Shape(i)
		}
	}
	return 0
}

// Valid reports whether there is such a shape.
func (s Shape) Valid() bool { return s > 0 && int(s) < len(shapes) }

func (s Shape) String() string { return shapes[s].name }

// View returns the view of a shape, with floats for texels.
func (s Shape) View() texel.View { return shapes[s].view }

// CanSample reports whether a texture has a sampler and levels.
func CanSample(view texel.View) bool { return view.Dim != texel.DimBuffer && !view.Multisampled }

// Use is a set of things that a kernel does with an image. The numbers are part of stored modules.
type Use uint8

// The uses. A lookup is either Sampled or Compared, and may be Gathered too.
const (
	Written Use = 1 << iota
	Pointed     // to, by lane.TexelPointer
	Fetched
	Sampled
	Compared
	Gathered

	AllUses = Gathered<<1 - 1
)

// CheckView says why SPIR-V has no such operation on a view, or returns nil.
func (u Use) CheckView(view texel.View) error {
	switch {
	case u&(Sampled|Compared) != 0 && !CanSample(view):
		return errors.New("a texel buffer or a multisample texture has no points between its texels: use Fetch")
	case u&Fetched != 0 && view.Dim == texel.DimCube:
		return errors.New("a cube texture has only directions: use Sample, or take it as a lane.Dim2Array")
	case u&Gathered != 0 && view.Dim.Axes() != 2:
		return fmt.Errorf("only a 2D texture or a cube has four texels around a point, and this is a %v: use Fetch", view.Dim)
	case u&Compared != 0 && (view.Scalar != texel.Floats || view.Dim == texel.Dim3D):
		return errors.New("a texture of integers or of three dimensions holds no depths to compare: use Sample")
	}
	return nil
}

// Format returns the one format that allows the uses of a view, or 0 if many do.
func (u Use) Format(view texel.View) texel.Format {
	switch {
	case u&Pointed == 0:
		return 0
	case view.Signed:
		return texel.R32I
	}
	return texel.R32UI
}

// CheckImage says why a format or a sampler does not allow the uses, or returns nil. Vulkan leaves these undefined.
func (u Use) CheckImage(view texel.View, format texel.Format, s texel.Sampler) error {
	switch needed := u.Format(view); {
	case needed != 0 && format != needed:
		return fmt.Errorf("lane.TexelPointer needs the format %v, and the image has %v", needed, format)
	case u&Compared != 0 && s.Compare == texel.NoCompare:
		return errors.New(texel.NothingToCompare.String())
	case u&Sampled != 0 && s.Compare != texel.NoCompare:
		return errors.New("a sampler that has a comparison is not for Sample or Gather: give those a texture of their own")
	case u&Sampled != 0 && view.Scalar != texel.Floats && max(s.Mag, s.Min, s.Mip) == texel.Linear:
		return errors.New(texel.FilteredIntegers.String())
	}
	return nil
}
