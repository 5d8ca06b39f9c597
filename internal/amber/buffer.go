package amber

// Buffers and images, and AmberScript's ways to declare and fill them.

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"strings"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/ir"
)

// maxBytes bounds all the buffers of a script together.
const maxBytes = 1 << 29

type buffer struct {
	layout
	name string
	data []byte
	// Those of an image, and otherwise 0.
	width, height, depth, levels, samples int
}

// grow makes a buffer at least size bytes long, aligned for any number.
func (s *Script) grow(b *buffer, size float64) error {
	if size <= float64(len(b.data)) {
		return nil
	}
	if size+float64(s.bytes) > maxBytes {
		return fmt.Errorf("the script's buffers take more than %d bytes", maxBytes)
	}
	data := byteview.Aligned(uint64(size))
	s.bytes += len(data)
	copy(data, b.data)
	b.data = data
	return nil
}

func (p *parser) fill(b *buffer, data []byte) {
	if p.check(p.grow(b, float64(len(data)))); p.err == nil {
		copy(b.data, data)
	}
}

// parseBuffer reads the rest of a BUFFER or an IMAGE.
func (a *amberParser) parseBuffer() {
	b := &buffer{}
	b.name = declare(&a.scanner, a.buffers, "buffer", b)
	a.choose("what follows the name", "DATA_TYPE", "FORMAT")
	name, isArray := strings.CutSuffix(a.word("the type"), "[]")
	var err error
	if b.layout, err = parseAmberType(name); err != nil {
		a.check(err)
		return
	}
	elements := a.parseExtent(b, isArray)
	a.check(a.grow(b, elements*float64(b.bytes())))
	if a.more() {
		a.parseContents(b)
	}
}

// parseExtent returns the number of elements, or 0 if the contents decide it.
func (a *amberParser) parseExtent(b *buffer, isArray bool) (elements float64) {
	counts := map[string]*int{"WIDTH": &b.width, "HEIGHT": &b.height, "DEPTH": &b.depth, "MIP_LEVELS": &b.levels, "SAMPLES": &b.samples}
	for {
		switch word := a.peek(); {
		case a.accept("STD140"):
			b.layout = b.std140(isArray)
		case a.accept("STD430"), a.accept("DIM_1D"), a.accept("DIM_2D"), a.accept("DIM_3D"): // the shader says which
		case a.accept("SIZE"):
			elements = float64(a.count(word))
		case counts[word] != nil && a.accept(word):
			*counts[word] = a.count(word)
		case b.width > 0:
			return b.texels()
		default:
			return elements
		}
	}
}

// texels counts those of every level.
func (b *buffer) texels() (n float64) {
	for level := range min(max(b.levels, 1), 32) {
		n += float64(max(b.width>>level, 1)) * float64(max(b.height>>level, 1)) * float64(max(b.depth>>level, 1))
	}
	return n * float64(max(b.samples, 1))
}

func (a *amberParser) parseContents(b *buffer) {
	const data, fill, series, file = 0, 1, 2, 3
	switch a.choose("the initializer", "DATA", "FILL", "SERIES_FROM", "FILE") {
	case data:
		a.fillWithWords(b, a.wordsToEnd("DATA"))
	case fill:
		a.fillWithSeries(b, a.word("the value"), "0")
	case series:
		start := a.word("the start")
		a.expect("INC_BY")
		a.fillWithSeries(b, start, a.word("the increment"))
	case file:
		a.fillWithFile(b)
	}
}

func (p *parser) fillWithWords(b *buffer, words []string) {
	data, err := b.encode(words)
	p.check(err)
	p.fill(b, data)
}

func (p *parser) fillWithSeries(b *buffer, start, increment string) {
	n := len(b.data) / b.bytes() * b.numbers()
	if b.scalar.IsFloat() {
		x, err := parseFloat(start)
		p.check(err)
		step, err := parseFloat(increment)
		p.check(err)
		for i := range n {
			if b.store(b.data, i, floatBits(b.scalar, x)); step != 0 { // -0 has to keep its sign
				x += step
			}
		}
		return
	}
	x, err := parseNumber(ir.U64, start)
	p.check(err)
	step, err := parseNumber(ir.U64, increment)
	p.check(err)
	for i := range n {
		b.store(b.data, i, x+uint64(i)*step)
	}
}

func (p *parser) fillWithFile(b *buffer) {
	const binary, text, picture = 0, 1, 2
	kind := p.choose("the kind of file", "BINARY", "TEXT", "PNG")
	name := p.word("the file's name")
	switch data := p.file(name); {
	case p.err != nil:
	case kind == binary:
		p.fill(b, data)
	case kind == text:
		var words []string
		for s := (scanner{rest: string(data)}); s.next(); {
			words = append(words, s.remaining()...)
		}
		p.fillWithWords(b, words)
	case kind == picture:
		if err := p.fillWithPNG(b, data); err != nil {
			p.fail("%s: %w", name, err)
		}
	}
}

func (p *parser) fillWithPNG(b *buffer, data []byte) error {
	if b.bytes() != 4 || b.rows != 4 {
		return fmt.Errorf("a PNG has four channels of 8 bits, and %s does not", b.name)
	}
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	b.width, b.height = size.Width, size.Height
	if err := p.grow(b, 4*b.texels()); err != nil {
		return err
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if straight, is := picture.(*image.NRGBA); is { // drawing would round it through premultiplied colours
		copy(b.data, straight.Pix)
	} else if err == nil {
		draw.Draw(&image.NRGBA{Pix: b.data, Stride: 4 * b.width, Rect: picture.Bounds()}, picture.Bounds(), picture, image.Point{}, draw.Src)
	}
	return err
}
