package bufferfile

// PNG pictures. Rows run from the top, alpha is not multiplied in, and no gamma is applied.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
)

// IsPicture reports whether the path is that of a PNG.
func IsPicture(path string) bool { return extension(path) == ".png" }

// ReadPicture decodes a PNG, if there is the memory for it.
func ReadPicture(path string) (image.Image, error) {
	file, err := ReadRaw(path)
	if err != nil {
		return nil, err
	}
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	const mostBytes = 8 + 16 // for each pixel, as it is decoded and as it is converted
	if !canAllocate(mostBytes * min(uint64(config.Width)*uint64(config.Height), 1<<50)) {
		return nil, fmt.Errorf("there is not enough memory for %dx%d pixels", config.Width, config.Height)
	}
	return png.Decode(bytes.NewReader(file))
}

// decodePNG gives every kind of PNG the form that the kernel declares: a vec4
// or a float for each pixel, and otherwise four bytes.
func decodePNG(file []byte, declared Declared) (*Buffer, error) {
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	b := &Buffer{Number: uint8s, Shape: []int{config.Height, config.Width, 4}}
	switch only := declared.only(); {
	case only == float32s && declared.Stride == 16:
		b.Number = float32s
	case only == float32s && declared.Stride == 4:
		b.Number, b.Shape = float32s, b.Shape[:2]
	case only.Class == Float:
		return nil, errors.New("a picture needs an array of uint (packed as rgba8), of vec4 or of float, and the kernel declares another")
	}
	if b.Data, err = allocate(b.Number.Size, b.Shape...); err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return b, b.fill(picture)
}

func (b *Buffer) fill(picture image.Image) error {
	data, grey := b.Data[:0], len(b.Shape) == 2
	for y := range b.Shape[0] {
		for x := range b.Shape[1] {
			c := straight(picture.At(x, y))
			channels := []uint16{c.R, c.G, c.B, c.A}
			if grey {
				if c.R != c.G || c.G != c.B {
					return fmt.Errorf("pixel (%d, %d) has colour, and the kernel reads one float for each: use a grey picture, or an array of vec4", x, y)
				}
				channels = channels[:1]
			}
			for _, level := range channels {
				if b.Number == uint8s {
					data = append(data, uint8((uint32(level)+128)/257))
				} else {
					data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(level)/math.MaxUint16))
				}
			}
		}
	}
	return nil
}

// straight widens a colour. The standard conversion multiplies by alpha and
// divides again, which loses the colour of a transparent pixel.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: 257 * uint16(c.R), G: 257 * uint16(c.G), B: 257 * uint16(c.B), A: 257 * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

func (b *Buffer) pngEncoder() (func() ([]byte, error), error) {
	channels := 1
	if len(b.Shape) == 3 {
		channels = b.Shape[2]
	}
	switch {
	case len(b.Shape) != 2 && len(b.Shape) != 3 || len(b.Data) == 0:
		return nil, errors.New("the buffer has no width and height: give it as zero:WxH:TYPE, a .png, or a .npy of two or three dimensions")
	case channels != 1 && channels != 3 && channels != 4:
		return nil, fmt.Errorf("a picture has 1, 3 or 4 channels, and the buffer has %d: save it as .npy", channels)
	case b.Number != uint8s && b.Number != uint16s && b.Number != float32s:
		return nil, fmt.Errorf("a picture cannot hold %s: give the buffer as zero:WxH:rgba8, or save it as .npy", b.Number)
	}
	return func() ([]byte, error) {
		var file bytes.Buffer
		err := png.Encode(&file, b.picture(channels))
		return file.Bytes(), err
	}, nil
}

// picture has 16 bits to a channel if the buffer does, and otherwise 8.
func (b *Buffer) picture(channels int) image.Image {
	width, bounds := b.Shape[1], image.Rect(0, 0, b.Shape[1], b.Shape[0])
	pixels := b.Data
	if b.Number != uint8s || channels == 3 {
		pixels = b.samples(channels)
	}
	switch deep := b.Number == uint16s; {
	case deep && channels == 1:
		return &image.Gray16{Pix: pixels, Stride: 2 * width, Rect: bounds}
	case deep:
		return &image.NRGBA64{Pix: pixels, Stride: 8 * width, Rect: bounds}
	case channels == 1:
		return &image.Gray{Pix: pixels, Stride: width, Rect: bounds}
	}
	return &image.NRGBA{Pix: pixels, Stride: 4 * width, Rect: bounds}
}

// samples returns the data as package image keeps it: big-endian, and with alpha after three colours.
func (b *Buffer) samples(channels int) (pixels []byte) {
	for i := range len(b.Data) / b.Number.Size {
		sample, opaque := b.Data[i*b.Number.Size:], "\xff"
		switch b.Number {
		case uint16s:
			pixels, opaque = append(pixels, sample[1], sample[0]), "\xff\xff"
		case float32s:
			pixels = append(pixels, toLevel(math.Float32frombits(binary.LittleEndian.Uint32(sample))))
		default:
			pixels = append(pixels, sample[0])
		}
		if channels == 3 && i%3 == 2 {
			pixels = append(pixels, opaque...)
		}
	}
	return pixels
}

// toLevel maps 0 to 1 onto a byte, and NaN to 0.
func toLevel(x float32) uint8 {
	if x > 0 {
		return uint8(math.Round(255 * float64(min(x, 1))))
	}
	return 0
}
