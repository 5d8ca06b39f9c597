package bufferfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/launch"
)

var (
	floatArray = Declared{[]Number{float32s}, 4}
	vec4Array  = Declared{[]Number{float32s}, 16}
	uintArray  = Declared{[]Number{uint32s}, 4}
)

func read(t *testing.T, name string, content []byte, declared Declared) (*Buffer, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, declared)
}

func encode(b *Buffer, name string, declared Declared) ([]byte, error) {
	encoder, err := b.Encoder(name, declared)
	if err != nil {
		return nil, err
	}
	return encoder()
}

func pack[T any](order binary.ByteOrder, values ...T) []byte {
	data, err := binary.Append([]byte{}, order, values)
	if err != nil {
		panic(err)
	}
	return data
}

func floats(values ...float32) []byte { return pack(binary.LittleEndian, values...) }

func npyFile(version byte, descr, fortran, shape string, body []byte) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }   \n", descr, fortran, shape)
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))[:min(2*version, 4)]
	return slices.Concat([]byte(npyMagic), []byte{version, 0}, length, []byte(header), body)
}

func pngFile(t *testing.T, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestReadsRawBytesOfAnyLength(t *testing.T) {
	for _, size := range []int{0, 3, 4095, 4096, 10001} {
		content := bytes.Repeat([]byte("abcdefg"), size)[:size]
		if b, err := read(t, "x.bin", content, floatArray); err != nil || !bytes.Equal(b.Data, content) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
	if want := fmt.Sprint(uint64(launch.MaxBufferBytes)>>20, " MiB"); !strings.Contains(errTooLarge.Error(), want) {
		t.Errorf("%q does not say %s", errTooLarge, want)
	}
}

func TestReadsEveryFormOfNPY(t *testing.T) {
	values := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	want := &Buffer{floats(values...), float32s, []int{2, 3, 2}}
	for name, file := range map[string][]byte{
		"version 1":  npyFile(1, "'<f4'", "False", "(2, 3, 2)", want.Data),
		"version 2":  npyFile(2, "'<f4'", "False", "(2, 3, 2)", want.Data),
		"version 3":  npyFile(3, "'<f4'", "False", "(2, 3, 2)", want.Data),
		"big-endian": npyFile(1, "'>f4'", "False", "(2, 3, 2)", pack(binary.BigEndian, values...)),
		"Fortran":    npyFile(1, "'<f4'", "True", "(2, 3, 2)", floats(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11)),
	} {
		if got, err := read(t, "x.NPY", file, floatArray); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
}

func TestRefusesBadNPY(t *testing.T) {
	good := npyFile(1, "'<f4'", "False", "(1,)", floats(1))
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"not a .npy file", floats(1, 2, 3, 4)},
		{"holds float64, and the kernel reads float32", npyFile(1, "'<f8'", "False", "(1,)", floats(1, 2))},
		{"holds int32", npyFile(1, "'<i4'", "False", "(1,)", floats(1))},
		{"not integers or floats", npyFile(1, "[('a', '<f4')]", "False", "(1,)", floats(1))},
		{"not integers or floats", npyFile(1, "'|O'", "False", "(1,)", floats(1))},
		{"float32 of shape (2,), but 4 bytes", npyFile(1, "'<f4'", "False", "(2,)", floats(1))},
		{"shape (), but 8 bytes", npyFile(1, "'<f4'", "False", "()", floats(1, 2))},
		{"shape (-1, -1)", npyFile(1, "'<f4'", "False", "(-1, -1)", floats(1))},
		{"shape (0, -1)", npyFile(1, "'<f4'", "False", "(0, -1)", nil)},
		{"header", npyFile(1, "'<f4'", "False", "(4611686018427387904, 4)", nil)},
		{"damaged", []byte(npyMagic + "\x02\x00\xff\xff\xff\xff{}")},
		{"damaged", bytes.Replace(good, []byte("\n"), []byte(" "), 1)},
	} {
		_, err := read(t, "x.npy", c.file, floatArray)
		wantError(t, err, c.want)
	}
	for size := range good {
		if _, err := decodeNPY(good[:size], floatArray); err == nil {
			t.Errorf("the first %d bytes pass for a file", size)
		}
	}
	if _, err := decodeNPY(good, uintArray); err != nil {
		t.Errorf("floats as words: %v", err)
	}
}

func TestWritesNPY(t *testing.T) {
	for want, b := range map[string]*Buffer{
		"{'<f4' false [2]}":     {Data: floats(1, 2)},
		"{'|u1' false [3]}":     {Data: []byte{1, 2, 3}},
		"{'<i4' false [2 1 1]}": {floats(1, 2), int32s, []int{2, 1, 1}},
		"{'<f4' false []}":      {floats(1), float32s, []int{}},
	} {
		file, err := encode(b, "x.npy", floatArray)
		if err != nil {
			t.Fatal(err)
		}
		reader, err := npy.NewReader(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(reader.Header.Descr); got != want || !bytes.HasSuffix(file, b.Data) || (len(file)-len(b.Data))%64 != 0 {
			t.Errorf("got %s in %q, want %s", got, file, want)
		}
	}
}

func TestReadsEveryFormOfPNG(t *testing.T) {
	two := image.Rect(0, 0, 2, 1)
	grey := &image.Gray{Pix: []byte{51, 255}, Stride: 2, Rect: two}
	colour := &image.NRGBA{Pix: []byte{255, 51, 0, 0, 1, 2, 3, 4}, Stride: 8, Rect: two}
	deep := &image.Gray16{Pix: []byte{0x01, 0x00, 0xff, 0xff}, Stride: 4, Rect: two}
	palette := &image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: two, Palette: color.Palette{color.NRGBA{1, 2, 3, 4}, color.White}}
	for name, c := range map[string]struct {
		picture  image.Image
		declared Declared
		want     []byte
	}{
		"grey":             {grey, uintArray, []byte{51, 51, 51, 255, 255, 255, 255, 255}},
		"transparent":      {colour, uintArray, colour.Pix},
		"palette":          {palette, uintArray, []byte{255, 255, 255, 255, 1, 2, 3, 4}},
		"16 bits":          {deep, uintArray, []byte{1, 1, 1, 255, 255, 255, 255, 255}},
		"grey as float":    {grey, floatArray, floats(0.2, 1)},
		"16 bits as float": {deep, floatArray, floats(256.0/65535, 1)},
		"as vec4":          {colour, vec4Array, floats(1, 0.2, 0, 0, 1.0/255, 2.0/255, 3.0/255, 4.0/255)},
	} {
		if b, err := read(t, "x.png", pngFile(t, c.picture), c.declared); err != nil || !bytes.Equal(b.Data, c.want) || b.Shape[1] != 2 {
			t.Errorf("%s: got %v and %v", name, b, err)
		}
	}
	_, err := read(t, "x.png", pngFile(t, colour), floatArray)
	wantError(t, err, "pixel (0, 0) has colour")
	_, err = read(t, "x.png", pngFile(t, colour), Declared{[]Number{float32s}, 8})
	wantError(t, err, "a picture needs an array of uint")
	_, err = read(t, "x.png", []byte("GIF89a, and more"), uintArray)
	wantError(t, err, "not a PNG file")
	_, err = read(t, "x.png", pngFile(t, colour)[:50], uintArray)
	wantError(t, err, "png: ")
}

func TestWritesPNG(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		buffer Buffer
		last   color.Color
	}{
		{Buffer{[]byte{0, 7}, uint8s, []int{2, 1}}, color.Gray{7}},
		{Buffer{[]byte{0, 0, 0, 1, 2, 3}, uint8s, []int{2, 1, 3}}, color.RGBA{1, 2, 3, 255}},
		{Buffer{[]byte{0, 0, 0, 0, 9, 8, 7, 6}, uint8s, []int{2, 1, 4}}, color.NRGBA{9, 8, 7, 6}},
		{Buffer{[]byte{0, 0, 1, 2}, uint16s, []int{2, 1}}, color.Gray16{0x201}},
		{Buffer{[]byte{6: 1, 0, 2, 0, 3, 0}, uint16s, []int{2, 1, 3}}, color.RGBA64{1, 2, 3, 0xffff}},
		{Buffer{floats(0, 0.5), float32s, []int{2, 1}}, color.Gray{128}},
		{Buffer{floats(0, 0, 0, 0, nan, -1, 9, 0.2), float32s, []int{2, 1, 4}}, color.NRGBA{0, 0, 255, 51}},
	} {
		file, err := encode(&c.buffer, "x.png", Declared{})
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil || picture.Bounds().Size() != image.Pt(1, 2) || picture.At(0, 1) != c.last {
			t.Errorf("%v: got %v and %v", c.buffer, picture, err)
		}
	}
}

func TestZeros(t *testing.T) {
	for text, want := range map[string]*Buffer{
		"0": {Data: []byte{}}, "5": {Data: make([]byte, 5)},
		"3x2:rgba8": {make([]byte, 24), uint8s, []int{2, 3, 4}}, "3x2:r32i": {make([]byte, 24), int32s, []int{2, 3}},
	} {
		zeros, err := ParseZeros(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := zeros.Buffer(); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %v and %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "1k", "3x2", "0x2:r8", "3x2x1x1:r8", "3x2:rgb9"} {
		if _, err := ParseZeros(text); err == nil {
			t.Errorf("%q passes", text)
		}
	}
	for text, want := range map[string]string{
		"2147483647x2147483647:rgba32f": "too large", "8": "no width and height", "1x1:rg32f": "has 2", "1x1:u32": "cannot hold uint32",
	} {
		zeros, _ := ParseZeros(text)
		b, err := zeros.Buffer()
		if err == nil {
			_, err = encode(b, "x.png", Declared{})
		}
		wantError(t, err, want)
	}
}
