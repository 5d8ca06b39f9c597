package amber

// Images and samplers, and expectations about colours.

import (
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/texel"
)

// imageFormat returns the format of the buffer's elements as texels.
func (b *buffer) imageFormat() (weft.Format, error) {
	name := map[string]string{
		"A2B10G10R10_UNORM_PACK32": "rgb10_a2", "A2B10G10R10_UINT_PACK32": "rgb10_a2ui",
		"B10G11R11_UFLOAT_PACK32": "r11f_g11f_b10f", "E5B9G9R9_UFLOAT_PACK32": "rgb9_e5",
	}[b.format]
	switch _, mode, _ := strings.Cut(b.format, "_"); {
	case name != "":
	case b.format != "":
		suffix, known := map[string]string{"UNORM": "", "SNORM": "_snorm", "UINT": "ui", "SINT": "i", "SFLOAT": "f", "SRGB": "_srgb"}[mode]
		if known {
			name = fmt.Sprint(channelsOf(b.format), b.scalar.Bits(), suffix)
		}
	case b.columns == 1:
		suffix := "ui"
		if b.scalar.IsFloat() {
			suffix = "f"
		} else if b.scalar.IsSigned() {
			suffix = "i"
		}
		name = fmt.Sprint("rgba"[:b.bytes()/b.scalarBytes()], b.scalar.Bits(), suffix)
	}
	format, err := weft.ParseFormat(name)
	if err != nil {
		return 0, skip("weft has no image format for the elements of %s", b.name)
	}
	return format, nil
}

// image views the buffer from a level on. A buffer with no width is one row.
func (b *buffer) image(level int) (*weft.Image, error) {
	format, err := b.imageFormat()
	if err != nil {
		return nil, err
	}
	if level >= min(max(b.levels, 1), 32) {
		return nil, fmt.Errorf("%s has no level %d", b.name, level)
	}
	if b.width == 0 {
		return &weft.Image{Format: format, Width: len(b.data) / b.bytes(), Data: b.data}, nil
	}
	skipped := *b
	skipped.levels = level
	start := 0
	if level > 0 {
		start = int(skipped.texels()) * b.bytes()
	}
	return &weft.Image{
		Format: format, Width: max(b.width>>level, 1), Height: max(b.height>>level, 1), Depth: max(b.depth>>level, 1),
		Levels: max(b.levels, 1) - level, Samples: b.samples, Data: b.data[start:],
	}, nil
}

func (a *amberParser) parseSampler() {
	s := &weft.Sampler{ClampLOD: true, MaxLOD: 1}
	declare(&a.scanner, a.samplers, "sampler", s)
	filters := map[string]*weft.Filter{"MAG_FILTER": &s.Mag, "MIN_FILTER": &s.Min}
	wraps := map[string]*weft.Wrap{"ADDRESS_MODE_U": &s.WrapX, "ADDRESS_MODE_V": &s.WrapY, "ADDRESS_MODE_W": &s.WrapZ}
	levels := map[string]*float32{"MIN_LOD": &s.MinLOD, "MAX_LOD": &s.MaxLOD}
	compares, compare := false, weft.CompareNever
	for a.more() {
		switch word := a.word(""); {
		case filters[word] != nil:
			*filters[word] = weft.Filter(a.choose(word, "nearest", "linear"))
		case wraps[word] != nil:
			*wraps[word] = weft.Wrap(a.choose(word, "repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirrored_clamp_to_edge"))
		case levels[word] != nil:
			*levels[word] = float32(a.float(word))
		case word == "BORDER_COLOR":
			s.Border = weft.Border(a.choose(word, "float_transparent_black", "int_transparent_black",
				"float_opaque_black", "int_opaque_black", "float_opaque_white", "int_opaque_white") / 2)
		case word == "NORMALIZED_COORDS", word == "UNNORMALIZED_COORDS":
			s.Unnormalized = word[0] == 'U'
		case word == "COMPARE":
			compares = a.choose(word, "off", "on") == 1
		case word == "COMPARE_OP":
			compare += weft.Compare(a.choose(word, "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"))
		default:
			a.fail("%q is no setting of a sampler", word)
		}
	}
	if compares {
		s.Compare = compare
	}
	if s.Unnormalized {
		s.MinLOD, s.MaxLOD = 0, 0
	}
}

// parseExpectColour reads an expectation about a rectangle of an image, from its y on.
func (a *amberParser) parseExpectColour(b *buffer, left int) {
	top := a.count("y")
	a.expect("SIZE")
	width, height := a.count("the width"), a.count("the height")
	want := make([]float64, 3+a.choose("the comparison", "EQ_RGB", "EQ_RGBA"))
	for i := range want {
		want[i] = a.float("a channel") / 255
	}
	c := probe{tolerances: []tolerance{{amount: 0.002}}, as: layout{rows: len(want)}}
	if a.accept("TOLERANCE") {
		c.tolerances = a.tolerances()
	}
	a.add(func(*runner) error {
		if width > b.width-left || height > max(b.height, 1)-top {
			return fmt.Errorf("the rectangle does not lie inside %s, which is %dx%d", b.name, b.width, b.height)
		}
		for i := range width * height {
			x, y := left+i%width, top+i/width
			got, err := b.colour((y*b.width + x) * max(b.samples, 1))
			if err != nil {
				return err
			}
			for k := range want {
				if !c.toleranceOf(k).allows(got[k], want[k]) {
					return fmt.Errorf("%s at (%d, %d) has %g in its %c channel, expected %g",
						b.name, x, y, math.Round(got[k]*255e3)/1e3, "RGBA"[k], math.Round(want[k]*255))
				}
			}
		}
		return nil
	})
}

// colour returns the channels of texel i, as a shader would see them.
func (b *buffer) colour(i int) (colour [4]float64, err error) {
	format, err := b.imageFormat()
	if err != nil {
		return colour, err
	}
	info := texel.Format(format).Info()
	if int(info.Bits[0]) != int(b.scalar.Bits()) {
		return colour, skip("colours of the packed format %s cannot be compared", b.format)
	}
	colour[3] = 1
	for k := range b.rows {
		switch colour[k] = valueOf(b.scalar, b.load(b.data, i*b.rows+k)); info.Kind {
		case texel.Unorm, texel.SRGB:
			colour[k] /= float64(b.scalar.Mask())
		case texel.Snorm:
			colour[k] = max(colour[k]/float64(b.scalar.Mask()>>1), -1)
		default:
		}
	}
	if info.Swapped {
		colour[0], colour[2] = colour[2], colour[0]
	}
	return colour, nil
}
