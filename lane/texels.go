package lane

// Images in an uncompiled run. Package texel computes, so the bits are those of compiled code.

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
)

type imageState lanehook.Image

func (im *Image[S, T]) openImage() (inside *lanehook.Image, view texel.View, isTexture bool) {
	if im != nil {
		inside = (*lanehook.Image)(&im.image)
	}
	return inside, viewOf[S, T](), false
}

func (t *Texture[S, T]) openImage() (inside *lanehook.Image, view texel.View, isTexture bool) {
	if t != nil {
		inside = (*lanehook.Image)(&t.texture)
	}
	return inside, viewOf[S, T](), true
}

func init() {
	lanehook.ImageOf = func(v any) (inside *lanehook.Image, view texel.View, isTexture, found bool) {
		im, found := v.(interface {
			openImage() (*lanehook.Image, texel.View, bool)
		})
		if found {
			inside, view, isTexture = im.openImage()
		}
		return inside, view, isTexture, found
	}
}

func viewOf[S Shape, T Texel]() texel.View {
	view := lanehook.ShapeNamed(reflect.TypeFor[S]().Name()).View()
	switch any((*T)(nil)).(type) {
	case *int32, *[4]int32:
		view.Scalar, view.Signed = texel.Integers, true
	case *uint32, *[4]uint32:
		view.Scalar = texel.Integers
	}
	return view
}

// partsOf returns the numbers of a texel or a point, which all have 32 bits.
func partsOf[T any](v *T) []uint32 {
	if unsafe.Sizeof(*v) == 0 {
		return nil
	}
	return unsafe.Slice((*uint32)(unsafe.Pointer(v)), unsafe.Sizeof(*v)/4)
}

func wordsOf[T any](v T) (words [4]texel.Word) {
	for i, part := range partsOf(&v) {
		words[i] = texel.Word(part)
	}
	return words
}

func colorOf[T Texel](v T, one texel.Word) texel.Color {
	color := wordsOf(v)
	if len(partsOf(&v)) == 1 {
		color[3] = one
	}
	return color
}

func texelOf[T Texel](color texel.Color) (v T) {
	parts := partsOf(&v)
	for i := range parts {
		parts[i] = uint32(color[i])
	}
	return v
}

func texelsOf[T Texel](colors [4]texel.Color) (texels [4]T) {
	for i, color := range colors {
		texels[i] = texelOf[T](color)
	}
	return texels
}

// outOfRange is what an access outside an image panics with.
type outOfRange struct{ fault launch.Fault }

func (e *outOfRange) Error() string { return e.fault.Cause() }

// checkIndex returns an index that is in range. One that needs more than 32 bits is reported as the nearest that does not.
func checkIndex(index int, length uint32) texel.Word {
	if uint(index) >= uint(length) {
		panic(&outOfRange{launch.Fault{Kind: launch.FaultIndex, A: uint32(Clamp(index, math.MinInt32, math.MaxInt32)), B: length}})
	}
	return texel.Word(index)
}

func (s *imageState) valid() *imageState {
	if err := (*lanehook.Image)(s).Check(); err != nil {
		panic(fmt.Errorf("the image cannot be used: %w", err))
	}
	return s
}

// unit returns what does one operation. Each has its own, so that goroutines can share an image.
func (s *imageState) unit(use lanehook.Use) *texel.Unit {
	err := use.CheckView(s.valid().View)
	if err == nil {
		err = use.CheckImage(s.View, s.Format, s.Sampler)
	}
	if err != nil {
		panic(err)
	}
	return new((&texel.Direct{Image: s.Image, Sampler: s.Sampler}).Unit(s.View))
}

func (s *imageState) one() texel.Word {
	if s.View.Scalar == texel.Floats {
		return floatWord(1)
	}
	return 1
}

func floatWord(x float32) texel.Word { return texel.Word(math.Float32bits(x)) }

func (s *imageState) size(level int) ID {
	l := s.Level(uint32(checkIndex(level, s.valid().Levels)))
	size := [...]int{int(l.Width), int(l.Height), int(l.Depth)}
	if axes := s.View.Dim.Axes(); axes < s.View.TexelCoordinates() {
		size[axes] = int(l.Layers)
	}
	return ID{size[0], size[1], size[2]}
}

// locate checks the level, then from the layer down to x, and then the sample, as compiled code does.
func (s *imageState) locate(u *texel.Unit, at ID, level, sample int) texel.Place {
	size, t := s.size(level), texel.Texel{Level: texel.Word(level), HasLevel: true}
	for axis := s.View.TexelCoordinates() - 1; axis >= 0; axis-- {
		t.At[axis] = checkIndex([...]int{at.X, at.Y, at.Z}[axis], uint32([...]int{size.X, size.Y, size.Z}[axis]))
	}
	t.Sample = checkIndex(sample, s.Samples)
	return u.Locate(t)
}

func (s *imageState) load(at ID, sample int) texel.Color {
	u := s.unit(0)
	return u.Decode(s.locate(u, at, 0, sample))
}

func (s *imageState) fetch(at ID, n int) texel.Color {
	u := s.unit(lanehook.Fetched)
	if s.View.Multisampled {
		return u.Decode(s.locate(u, at, 0, n))
	}
	return u.Decode(s.locate(u, at, n, 0))
}

func (s *imageState) store(at ID, sample int, color texel.Color) {
	u := s.unit(lanehook.Written)
	u.Encode(s.locate(u, at, 0, sample), color)
}

func (s *imageState) pointer(at ID) unsafe.Pointer {
	return unsafe.Pointer(&s.Data[4*s.locate(s.unit(lanehook.Pointed), at, 0, 0).Index])
}

// lookupAt takes a reference only for a comparison.
func lookupAt(at [4]texel.Word, reference *float32) (*texel.Lookup, lanehook.Use) {
	if reference == nil {
		return &texel.Lookup{At: at}, lanehook.Sampled
	}
	return &texel.Lookup{At: at, Reference: floatWord(*reference), Shadow: true}, lanehook.Compared
}

func (s *imageState) sample(at [4]texel.Word, lod float32, reference *float32) texel.Color {
	lookup, use := lookupAt(at, reference)
	lookup.LOD = floatWord(lod)
	return s.unit(use).Sample(lookup)
}

func (s *imageState) gather(at [4]texel.Word, reference *float32) [4]texel.Color {
	lookup, use := lookupAt(at, reference)
	return s.unit(use | lanehook.Gathered).Gather(lookup)
}
