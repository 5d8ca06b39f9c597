package bufferfile

// Buffers that start as zeros.

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// pixelTypes has GLSL's names for image formats, and short ones for plain numbers.
var pixelTypes = [...]struct {
	name     string
	number   Number
	channels int
}{
	{"r8", uint8s, 1}, {"rgba8", uint8s, 4}, {"r16", uint16s, 1}, {"rgba16", uint16s, 4},
	{"r32f", float32s, 1}, {"rg32f", float32s, 2}, {"rgba32f", float32s, 4}, {"r32ui", uint32s, 1}, {"r32i", int32s, 1},
	{"f32", float32s, 1}, {"u32", uint32s, 1}, {"i32", int32s, 1},
}

// Zeros describes a buffer of zeros.
type Zeros struct {
	number Number // the zero Number for plain bytes
	shape  []int
}

// ParseZeros reads "BYTES" or "WxH:TYPE".
func ParseZeros(text string) (Zeros, error) {
	size, typeName, typed := strings.Cut(text, ":")
	across, down, flat := strings.Cut(size, "x")
	width, widthErr := strconv.Atoi(across)
	height, heightErr := strconv.Atoi(down)
	switch {
	case !typed && !flat && widthErr == nil && width >= 0:
		return Zeros{shape: []int{width}}, nil
	case !typed || widthErr != nil || heightErr != nil || width < 1 || height < 1:
		return Zeros{}, errors.New("write zero:BYTES or zero:WxH:TYPE, such as zero:1024 or zero:640x480:rgba8")
	}
	var names []string
	for _, t := range pixelTypes {
		switch {
		case t.name != typeName:
			names = append(names, t.name)
		case t.channels == 1:
			return Zeros{t.number, []int{height, width}}, nil
		default:
			return Zeros{t.number, []int{height, width, t.channels}}, nil
		}
	}
	return Zeros{}, fmt.Errorf("the type %q is not one of %s", typeName, strings.Join(names, ", "))
}

// Buffer allocates the buffer.
func (z Zeros) Buffer() (*Buffer, error) {
	data, err := allocate(max(z.number.Size, 1), z.shape...)
	if z.number == (Number{}) {
		return &Buffer{Data: data}, err
	}
	return &Buffer{data, z.number, z.shape}, err
}
