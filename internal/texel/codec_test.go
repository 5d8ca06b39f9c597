package texel

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/spv"
)

func shapeOf(f Format, width, height uint32) Shape { return Shape{f, width, height, 1, 1, 1, 1} }

func oneTexel(f Format) (*Cursor, []byte) {
	im := Allocate(shapeOf(f, 1, 1))
	return NewCursor(im), im.Data
}

func TestTheTableAgreesWithSPIRV(t *testing.T) {
	for number := uint32(1); spv.KindImageFormat.Enumerant(number) != nil; number++ {
		name := spv.KindImageFormat.Enumerant(number).Name
		if f, err := ParseFormat(name); err != nil || f != FromSPIRV(number) {
			t.Errorf("%s is %v by name (%v), and %v by number", name, f, err, FromSPIRV(number))
		}
	}
	if _, err := ParseFormat("rgb8"); err == nil || FromSPIRV(0) != 0 || Format(1000).Valid() {
		t.Error("a format was made up")
	}
}

func TestKnownTexels(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		format        Format
		written, read [4]float64
		bytes         string
	}{
		{RGBA8, [4]float64{0.5, 2, -1, nan}, [4]float64{128. / 255, 1, 0, 0}, "80ff0000"},
		{BGRA8, [4]float64{1, 0.2, 0, 0.4}, [4]float64{1, 0.2, 0, 0.4}, "0033ff66"},
		{RGBA8Snorm, [4]float64{-2, 0.5, nan, 1}, [4]float64{-1, 64. / 127, 0, 1}, "8140007f"},
		{RGBA8SRGB, [4]float64{0.5, 0.001, 1, 0.5}, [4]float64{0.5028865, 0.00091058, 1, 128. / 255}, "bc03ff80"},
		{RG8I, [4]float64{-200, 5, 9, 9}, [4]float64{-128, 5, 0, 1}, "8005"},
		{R16UI, [4]float64{70000}, [4]float64{65535, 0, 0, 1}, "ffff"},
		{RG16F, [4]float64{-2, 1e6}, [4]float64{-2, inf, 0, 1}, "00c0007c"},
		{RGB10A2, [4]float64{1, 0, 0, 1. / 3}, [4]float64{1, 0, 0, 1. / 3}, "ff030040"},
		{RGB10A2UI, [4]float64{1, 2, 3, 7}, [4]float64{1, 2, 3, 3}, "010830c0"},
		{R11FG11FB10F, [4]float64{1, -1, 1e9}, [4]float64{1, 0, 64512, 1}, "c003c0f7"},
		{R11FG11FB10F, [4]float64{inf, 0x1p-20, 0x1p-20}, [4]float64{inf, 0x1p-20, 0, 1}, "c00f0000"},
		{RGB9E5, [4]float64{1, 0.5, -3}, [4]float64{1, 0.5, 0, 1}, "00010180"},
		{RGB9E5, [4]float64{0.9999, nan, 0}, [4]float64{1, 0, 0, 1}, "00010080"},
		{RGB9E5, [4]float64{inf, 0, 1}, [4]float64{65408, 0, 0, 1}, "ff0100f8"},
		{RGB32I, [4]float64{-1, 2, 3e10}, [4]float64{-1, 2, math.MaxInt32, 1}, "ffffffff02000000ffffff7f"},
		{R64I, [4]float64{-0x1p40}, [4]float64{-0x1p40, 0, 0, 1}, "0000000000ffffff"},
		{D16, [4]float64{0.25, 1}, [4]float64{16384. / 65535, 0, 0, 1}, "0040"},
	} {
		cursor, data := oneTexel(c.format)
		if cursor.Set(0, c.written); hex.EncodeToString(data) != c.bytes {
			t.Errorf("%v of %v is %x, want %s", c.format, c.written, data, c.bytes)
		}
		for i, got := range cursor.Get(0) {
			if want := c.read[i]; got != want && !(math.Abs(got-want) < 1e-7) {
				t.Errorf("channel %d of %v %x is %v, want %v", i, c.format, data, got, want)
			}
		}
	}
}

func TestFractionsAreCorrectlyRounded(t *testing.T) {
	for f, most := range map[Format]int{R8: 255, R16: 65535, RGB10A2: 1023, R8Snorm: 127, R16Snorm: 32767} {
		cursor, data := oneTexel(f)
		for n := range most + 1 {
			copy(data, binary.LittleEndian.AppendUint32(nil, uint32(n)))
			if got, want := float32(cursor.Get(0)[0]), float32(n)/float32(most); got != want {
				t.Fatalf("%d in %v is %v, want %v", n, f, got, want)
			}
		}
	}
}

// Several patterns may mean one colour, so it is the colour that has to come back.
func TestWritingWhatWasReadChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, info := range Formats {
		cursor, data := oneTexel(info.Format)
		for range 3000 {
			for i := range data {
				data[i] = byte(random.Uint32())
			}
			before, first := bytes.Clone(data), cursor.Get(0)
			cursor.Set(0, first)
			for i, second := range cursor.Get(0) {
				if second != first[i] && !(math.IsNaN(second) && math.IsNaN(first[i])) {
					t.Fatalf("%s %x is %v, which is written as %x", info.Name, before, first, data)
				}
			}
		}
	}
}

func TestShapesThatAreRefused(t *testing.T) {
	for want, s := range map[string]Shape{
		"no format":      {0, 1, 1, 1, 1, 1, 1},
		"unknown format": {3, 1, 1, 1, 1, 1, 1},
		"empty":          {R8, 1, 0, 1, 1, 1, 1},
		"arrays of 3D":   {R8, 1, 1, 2, 2, 1, 1},
		"at most 3":      {R8, 7, 2, 1, 1, 4, 1},
		"power of two":   {R8, 1, 1, 1, 1, 1, 3},
		"one level":      {R8, 2, 2, 1, 1, 2, 4},
		"2046 MiB":       {R8, 1 << 16, 1 << 15, 1, 1, 1, 1},
		"8184 MiB":       {R32F, 1 << 31, 1 << 31, 1 << 2, 1, 1, 1},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
	if s := (Shape{RG8, 5, 3, 1, 2, 3, 1}); s.Validate() != nil || s.Bytes() != 2*2*(15+2+1) || s.LevelOffset(2) != 2*2*17 {
		t.Errorf("%v: %v, %d bytes", s, s.Validate(), s.Bytes())
	}
}
