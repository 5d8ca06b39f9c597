package weft

// Between an Image and the pictures of package image. Neither direction multiplies
// or divides by alpha, or changes the colour space, since either would lose bits.

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"reflect"

	"github.com/weft/weft/internal/texel"
)

// ImageFrom returns the pixels of a picture as a 2D image, whose texel (0, 0) is
// the top left corner of the bounds. A format of 0 chooses one that keeps every bit:
//
//	Gray, Gray16                           R8, R16
//	NRGBA, YCbCr, NYCbCrA, CMYK, Paletted  RGBA8
//	RGBA, Alpha                            RGBA8, premultiplied
//	NRGBA64                                RGBA16
//	RGBA64, and all others                 RGBA16, premultiplied
//
// A palette counts among the others unless its colours are all exact as NRGBA.
//
// Any other format gets the nearest values, from 0 to 1, with grey in red, green
// and blue. An sRGB format takes them as already on its curve, and one of 8-, 10- or
// 16-bit unsigned integers as fractions of its greatest. Other integers are an error.
//
// The image shares the memory of a Gray, an RGBA or an NRGBA whose bytes are what
// the format needs, unless there are gaps between the rows, as in a narrow sub-image.
func ImageFrom(picture image.Image, format Format) (*Image, error) {
	if v := reflect.ValueOf(picture); picture == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, errors.New("the picture is nil")
	}
	if picture.Bounds().Empty() {
		return nil, errors.New("the picture is empty")
	}
	im, err := exactImage(picture)
	if err != nil || format == 0 {
		return im, err
	}
	plain, err := plainFormat(format)
	if err == nil && plain != im.Format {
		im, err = im.converted(plain)
	}
	if err != nil {
		return nil, err
	}
	im.Format = format
	return im, nil
}

// plainFormat returns the format whose values are what a picture means by the bits of f.
func plainFormat(f Format) (Format, error) {
	info := texel.Format(f).Info()
	if info.Kind != texel.SRGB && !info.Kind.Integer() {
		return f, nil
	}
	for i := range texel.Formats {
		if plain := &texel.Formats[i]; info.Kind != texel.Sint && plain.Kind == texel.Unorm && plain.Bits == info.Bits && plain.Swapped == info.Swapped {
			return Format(plain.Format), nil
		}
	}
	return 0, fmt.Errorf("the integers of the format %v are not the colours of a picture", f)
}

// converted copies a valid image of one level. One channel alone is grey.
func (im *Image) converted(format Format) (*Image, error) {
	shape := *im
	shape.Format = format
	result, err := NewImage(shape)
	if err != nil {
		return nil, err
	}
	source, _ := im.texels()
	target, _ := result.texels()
	from, to, grey := texel.NewCursor(source), texel.NewCursor(target), source.Format.Info().Channels == 1
	for i := range uint32(source.LevelStart(1)) {
		c := from.Get(i)
		if grey {
			c[1], c[2] = c[0], c[0]
		}
		to.Set(i, c)
	}
	return result, nil
}

func exactImage(picture image.Image) (*Image, error) {
	size := picture.Bounds().Size()
	shape := func(format Format, premultiplied bool) Image {
		return Image{Format: format, Width: size.X, Height: size.Y, Premultiplied: premultiplied}
	}
	switch p := picture.(type) {
	case *image.Gray:
		return fromRows(shape(R8, false), p.Pix, p.Stride)
	case *image.Gray16:
		return fromRows(shape(R16, false), p.Pix, p.Stride)
	case *image.NRGBA:
		return fromRows(shape(RGBA8, false), p.Pix, p.Stride)
	case *image.RGBA:
		return fromRows(shape(RGBA8, true), p.Pix, p.Stride)
	case *image.NRGBA64:
		return fromRows(shape(RGBA16, false), p.Pix, p.Stride)
	case *image.RGBA64:
		return fromRows(shape(RGBA16, true), p.Pix, p.Stride)
	case *image.YCbCr, *image.NYCbCrA, *image.CMYK:
		return fromColors(shape(RGBA8, false), picture)
	case *image.Alpha:
		return fromColors(shape(RGBA8, true), picture)
	case *image.Paletted:
		if err := checkIndices(p); err != nil {
			return nil, err
		}
		if isStraight(p.Palette) {
			return fromColors(shape(RGBA8, false), picture)
		}
	}
	return fromColors(shape(RGBA16, true), picture)
}

// checkIndices finds what would make At panic. Decoders let such pixels through.
func checkIndices(p *image.Paletted) error {
	for y := p.Rect.Min.Y; y < p.Rect.Max.Y; y++ {
		for x := p.Rect.Min.X; x < p.Rect.Max.X; x++ {
			if i := int(p.ColorIndexAt(x, y)); i >= len(p.Palette) {
				return fmt.Errorf("the pixel at (%d, %d) has colour %d of a palette of %d", x, y, i, len(p.Palette))
			}
		}
	}
	return nil
}

func isStraight(palette color.Palette) bool {
	for _, c := range palette {
		if color.RGBA64Model.Convert(color.NRGBAModel.Convert(c)) != color.RGBA64Model.Convert(c) {
			return false
		}
	}
	return true
}

// fromRows takes pixels that lie as the format has them, but for the order of the bytes in a 16-bit channel.
func fromRows(shape Image, pix []byte, stride int) (*Image, error) {
	s, err := shape.shape()
	if err != nil {
		return nil, err
	}
	row, wide := shape.Width*shape.Format.Bytes(), s.Format.Info().Bits[0] == 16
	if len(pix) < row || shape.Height > 1 && (stride < row || (len(pix)-row)/stride < shape.Height-1) {
		return nil, fmt.Errorf("the picture has %d bytes and a stride of %d, which cannot hold %dx%d pixels", len(pix), stride, shape.Width, shape.Height)
	}
	if !wide && (stride == row || shape.Height == 1) {
		if shared := (texel.Image{Shape: s, Data: pix[:s.Bytes():s.Bytes()]}); shared.Validate() == nil {
			im := imageOf(shared)
			im.Premultiplied = shape.Premultiplied
			return im, nil
		}
	}
	im, err := NewImage(shape)
	if err != nil {
		return nil, err
	}
	for y := range im.Height {
		copy(im.Data[y*row:][:row], pix[y*stride:])
	}
	if wide {
		swapPairs(im.Data, im.Data)
	}
	return im, nil
}

func swapPairs(to, from []byte) []byte {
	for i := 0; i < len(from); i += 2 {
		to[i], to[i+1] = from[i+1], from[i]
	}
	return to
}

func fromColors(shape Image, picture image.Image) (*Image, error) {
	im, err := NewImage(shape)
	if err != nil {
		return nil, err
	}
	corner, data := picture.Bounds().Min, im.Data[:0]
	for y := range im.Height {
		for x := range im.Width {
			c := picture.At(corner.X+x, corner.Y+y)
			switch r, g, b, a := c.RGBA(); {
			case im.Format == RGBA16:
				data = append(data, byte(r), byte(r>>8), byte(g), byte(g>>8), byte(b), byte(b>>8), byte(a), byte(a>>8))
			case im.Premultiplied:
				data = append(data, byte(r>>8), byte(g>>8), byte(b>>8), byte(a>>8))
			default:
				n := straight(c)
				data = append(data, n.R, n.G, n.B, n.A)
			}
		}
	}
	return im, nil
}

// straight is color.NRGBAModel, but does not go by way of premultiplied channels where it need not.
func straight(c color.Color) color.NRGBA {
	if c, is := c.(color.NYCbCrA); is {
		r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
		return color.NRGBA{r, g, b, c.A}
	}
	n, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
	return n
}

// Picture returns level 0 as a picture, with its slices or its layers one below
// the other. It takes the formats that [ImageFrom] does, and means the same by them.
//
// One channel gives an *image.Gray, and more give an *image.NRGBA, or an
// *image.RGBA if the image is premultiplied. Unless the channels are 8 bits and
// unsigned, it is the 16-bit type, with values clamped to between 0 and 1. The
// picture shares the image's memory if its bytes are the same.
func (im *Image) Picture() (image.Image, error) {
	t, err := im.texels()
	if err != nil {
		return nil, err
	}
	if t.Samples > 1 {
		return nil, fmt.Errorf("an image of %v is no picture, since a pixel has one sample", t.Shape)
	}
	plain, err := plainFormat(im.Format)
	if err != nil {
		return nil, err
	}
	info, size := texel.Format(plain).Info(), t.LevelOffset(1)
	flat := &Image{Format: plain, Width: int(t.Width), Height: int(t.Height) * int(t.Depth) * int(t.Layers), Data: t.Data[:size:size]}
	wide, format := info.Kind != texel.Unorm || info.Bits[0] != 8, RGBA8
	switch {
	case info.Channels == 1 && wide:
		format = R16
	case info.Channels == 1:
		format = R8
	case wide:
		format = RGBA16
	}
	if format != plain {
		if flat, err = flat.converted(format); err != nil {
			return nil, err
		}
	}
	pix, stride, bounds := flat.Data, flat.Width*format.Bytes(), image.Rect(0, 0, flat.Width, flat.Height)
	if wide {
		pix = swapPairs(make([]byte, len(pix)), pix)
	}
	switch {
	case format == R8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	case format == R16:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, nil
	case wide && im.Premultiplied:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	case wide:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	case im.Premultiplied:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
}
