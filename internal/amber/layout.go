package amber

// The types of a buffer's elements, and where their numbers lie.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// layout is a scalar, a vector, a matrix or a texel. A packed texel is one integer.
type layout struct {
	scalar        ir.Type
	rows, columns int
	padded        bool   // each column takes the room of four numbers
	format        string // the name of an image format, in Amber's spelling, or ""
}

func vectorOf(scalar ir.Type, rows, columns int) layout {
	return layout{scalar: scalar, rows: rows, columns: columns, padded: rows == 3}
}

func (l layout) scalarBytes() int { return int(l.scalar.Bits() / 8) }

func (l layout) numbers() int { return l.rows * l.columns }

func (l layout) columnBytes() int {
	if l.padded {
		return 4 * l.scalarBytes()
	}
	return l.rows * l.scalarBytes()
}

func (l layout) bytes() int { return l.columns * l.columnBytes() }

// offset returns where number i of an array of elements lies.
func (l layout) offset(i int) int { return i/l.rows*l.columnBytes() + i%l.rows*l.scalarBytes() }

// bytesFor returns the size of the whole elements that hold n numbers.
func (l layout) bytesFor(n int) int { return (n + l.numbers() - 1) / l.numbers() * l.bytes() }

func (l layout) load(data []byte, i int) (bits uint64) {
	for k, b := range data[l.offset(i):][:l.scalarBytes()] {
		bits |= uint64(b) << (8 * k)
	}
	return bits
}

func (l layout) store(data []byte, i int, bits uint64) {
	for k := range l.scalarBytes() {
		data[l.offset(i)+k] = byte(bits >> (8 * k))
	}
}

// encode lays out a list of numbers.
func (l layout) encode(words []string) ([]byte, error) {
	data := make([]byte, l.bytesFor(len(words)))
	for i, word := range words {
		bits, err := parseNumber(l.scalar, word)
		if err != nil {
			return nil, err
		}
		l.store(data, i, bits)
	}
	return data, nil
}

// std140 pads the columns of a matrix, and the elements of an array.
func (l layout) std140(isArray bool) layout {
	l.padded = l.padded || isArray || l.columns > 1
	return l
}

func digit(text string, otherwise int) int {
	if text == "" {
		return otherwise
	}
	return int(text[0] - '0')
}

// parseAmberType reads a type such as uint32, vec3<float>, mat2x4<double> or R8G8_UNORM.
func parseAmberType(name string) (layout, error) {
	scalars := map[string]ir.Type{
		"int8": ir.I8, "int16": ir.I16, "int32": ir.I32, "int64": ir.I64, "uint8": ir.U8, "uint16": ir.U16,
		"uint32": ir.U32, "uint64": ir.U64, "float16": ir.F16, "float": ir.F32, "double": ir.F64,
	}
	if scalar, found := scalars[name]; found {
		return vectorOf(scalar, 1, 1), nil
	}
	m := regexp.MustCompile(`^(?:vec|mat([2-4])x)([2-4])<(\w+)>$`).FindStringSubmatch(name)
	if m != nil && scalars[m[3]] != ir.Void {
		return vectorOf(scalars[m[3]], digit(m[2], 1), digit(m[1], 1)), nil
	}
	return parseFormat(name)
}

// parseGLSLType reads a type such as uint, int16_t, u8vec3 or dmat2x4.
func parseGLSLType(name string) (layout, error) {
	scalars := map[string]ir.Type{
		"int8_t": ir.I8, "int16_t": ir.I16, "int": ir.I32, "int64_t": ir.I64, "uint8_t": ir.U8, "uint16_t": ir.U16,
		"uint": ir.U32, "uint64_t": ir.U64, "float16_t": ir.F16, "float": ir.F32, "double": ir.F64,
	}
	if scalar, found := scalars[name]; found {
		return vectorOf(scalar, 1, 1), nil
	}
	prefixes := map[string]ir.Type{
		"i8": ir.I8, "i16": ir.I16, "i": ir.I32, "i64": ir.I64, "u8": ir.U8, "u16": ir.U16,
		"u": ir.U32, "u64": ir.U64, "f16": ir.F16, "": ir.F32, "d": ir.F64,
	}
	m := regexp.MustCompile(`^(\w*)(?:vec([2-4])|mat([2-4])(?:x([2-4]))?)$`).FindStringSubmatch(name)
	if m == nil || prefixes[m[1]] == ir.Void {
		return layout{}, fmt.Errorf("%q is not a type", name)
	}
	columns := digit(m[3], 1)
	return vectorOf(prefixes[m[1]], digit(m[2]+m[4], columns), columns), nil
}

// parseFormat reads the name of a VkFormat, without its prefix.
func parseFormat(name string) (layout, error) {
	m := regexp.MustCompile(`^(?:[RGBADSXE](\d+))+_(UNORM|SNORM|UINT|SINT|SFLOAT|UFLOAT|SRGB|USCALED|SSCALED)(?:_PACK(8|16|32))?$`).FindStringSubmatch(name)
	switch {
	case m == nil && strings.Contains(name, "S8_UINT"), m == nil && strings.HasPrefix(name, "X8_"):
		return layout{}, skip("it uses the format %s", name)
	case m == nil:
		return layout{}, fmt.Errorf("%q is not a type or a format", name)
	}
	l, mode := layout{rows: 1, columns: 1, format: name}, m[2]
	if packed, _ := strconv.Atoi(m[3]); packed != 0 {
		l.scalar = ir.IntType(uint(packed), false)
		return l, nil
	}
	l.rows = len(channelsOf(name))
	switch width, _ := strconv.Atoi(m[1]); {
	case width != 8 && width != 16 && width != 32 && width != 64, width == 8 && mode == "SFLOAT", l.rows > 4:
		return layout{}, fmt.Errorf("%q is not a format", name)
	case mode == "SFLOAT":
		l.scalar = map[int]ir.Type{16: ir.F16, 32: ir.F32, 64: ir.F64}[width]
	default:
		l.scalar = ir.IntType(uint(width), mode[0] == 'S' && mode != "SRGB")
	}
	return l, nil
}

// channelsOf gives "BGRA" for B8G8R8A8_UNORM.
func channelsOf(format string) string {
	channels, _, _ := strings.Cut(format, "_")
	return strings.Map(func(r rune) rune {
		if r <= '9' {
			return -1
		}
		return r
	}, channels)
}
