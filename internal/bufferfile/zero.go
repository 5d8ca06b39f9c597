package bufferfile

// Buffers that start as zeros.

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/texel"
)

// Zeros describes a buffer of zeros.
type Zeros struct {
	Format texel.Format // 0 for plain bytes
	Counts []int        // the width first
}

// ParseZeros reads "BYTES", or "WxH:TYPE" with one to three counts.
func ParseZeros(text string) (z Zeros, err error) {
	size, typeName, typed := strings.Cut(text, ":")
	for part := range strings.SplitSeq(size, "x") {
		count, err := strconv.Atoi(part)
		if err != nil || count < 0 || typed && count == 0 || len(z.Counts) == 3 || !typed && len(z.Counts) == 1 {
			return z, errors.New("write zero:BYTES or zero:WxH:TYPE, such as zero:1024 or zero:640x480:rgba8")
		}
		z.Counts = append(z.Counts, count)
	}
	if typed {
		plain := map[string]string{"f32": "r32f", "u32": "r32ui", "i32": "r32i"}
		z.Format, err = texel.ParseFormat(cmp.Or(plain[typeName], typeName))
	}
	return z, err
}

// Buffer allocates the buffer.
func (z Zeros) Buffer() (*Buffer, error) {
	if z.Format == 0 {
		data, err := allocate(1, z.Counts...)
		return &Buffer{Data: data}, err
	}
	data, err := allocate(z.Format.Bytes(), z.Counts...)
	return OfTexels(data, z.Format, z.Counts...), err
}

// OfTexels describes texels as an array of numbers. The width is the first count.
func OfTexels(data []byte, format texel.Format, counts ...int) *Buffer {
	number, channels := NumbersOf(format)
	shape := slices.Clone(counts)
	if slices.Reverse(shape); channels > 1 {
		shape = append(shape, channels)
	}
	return &Buffer{data, number, shape}
}

// NumbersOf says what a texel is made of. A packed one is one integer.
func NumbersOf(format texel.Format) (number Number, channels int) {
	info := format.Info()
	size := int(info.Bits[0] / 8)
	switch {
	case info.Bits[0]%8 != 0:
		return Number{Uint, int(info.Bytes)}, 1
	case info.Kind == texel.Float:
		return Number{Float, size}, int(info.Channels)
	case info.Kind == texel.Sint, info.Kind == texel.Snorm:
		return Number{Int, size}, int(info.Channels)
	}
	return Number{Uint, size}, int(info.Channels)
}
