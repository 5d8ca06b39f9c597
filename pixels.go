package weft

import (
	"errors"
	"fmt"
	"image"
	"unsafe"
)

// Pixels returns the pixels of an image as a slice, row by row, without copying
// them. T is color.RGBA or the like, a uint32 with red in its low byte, or a
// uint8, of which each pixel has four.
//
// It is an error if there are gaps between the rows, as in a sub-image that is
// narrower than its parent. Copy such an image, or give the kernel its Pix and Stride.
func Pixels[T ~uint8 | ~uint32 | ~[4]uint8 | ~struct{ R, G, B, A uint8 }](img *image.RGBA) ([]T, error) {
	if img == nil {
		return nil, errors.New("the image is nil")
	}
	var pixel T
	width, height := img.Rect.Dx(), img.Rect.Dy()
	switch {
	case img.Rect.Empty():
		return nil, nil
	case width < 0 || height < 0 || width > len(img.Pix)/4/height:
		return nil, fmt.Errorf("the image has %d bytes, too few for its bounds %v", len(img.Pix), img.Rect)
	case height > 1 && img.Stride != 4*width:
		return nil, fmt.Errorf("the image's rows have %d bytes, but are %d apart: copy it to an image of its own", 4*width, img.Stride)
	case uintptr(unsafe.Pointer(&img.Pix[0]))%unsafe.Alignof(pixel) != 0:
		return nil, errors.New("the image's pixels do not start at a multiple of 4 bytes")
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&img.Pix[0])), 4*width*height/int(unsafe.Sizeof(pixel))), nil
}
