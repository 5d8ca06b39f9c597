package weft_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft"
)

func imageFrom(t testing.TB, picture image.Image, format weft.Format) *weft.Image {
	t.Helper()
	im, err := weft.ImageFrom(picture, format)
	if err != nil {
		t.Fatal(err)
	}
	return im
}

func newImage(t testing.TB, shape weft.Image) *weft.Image {
	t.Helper()
	im, err := weft.NewImage(shape)
	if err != nil {
		t.Fatal(err)
	}
	return im
}

func TestPicturesComeBackAsTheyWere(t *testing.T) {
	bounds, part := image.Rect(-2, 3, 5, 8), image.Rect(-1, 4, 3, 7)
	faint := append(color.Palette{color.NRGBA{200, 100, 50, 3}}, palette.WebSafe...)
	for format, pictures := range map[weft.Format][]draw.Image{
		weft.R8:     {image.NewGray(bounds)},
		weft.R16:    {image.NewGray16(bounds)},
		weft.RGBA8:  {image.NewRGBA(bounds), image.NewNRGBA(bounds), image.NewAlpha(bounds), image.NewPaletted(bounds, faint)},
		weft.RGBA16: {image.NewRGBA64(bounds), image.NewNRGBA64(bounds), image.NewAlpha16(bounds), image.NewPaletted(bounds, color.Palette{color.Gray16{1}})},
	} {
		for _, whole := range pictures {
			for i := range bounds.Dx() * bounds.Dy() {
				n := uint16(i)
				whole.Set(bounds.Min.X+i%bounds.Dx(), bounds.Min.Y+i/bounds.Dx(), color.NRGBA64{n * 7919, n * 331, ^n, n * 1801})
			}
			sub := reflect.ValueOf(whole).MethodByName("SubImage").Call([]reflect.Value{reflect.ValueOf(part)})[0].Interface().(image.Image)
			for _, picture := range []image.Image{whole, sub} {
				im, corner := imageFrom(t, picture, 0), picture.Bounds().Min
				back, err := im.Picture()
				if err != nil || im.Format != format || back.Bounds() != picture.Bounds().Sub(corner) {
					t.Fatalf("%T: %v as %v", picture, err, im.Format)
				}
				for i := range im.Width * im.Height {
					x, y := i%im.Width, i/im.Width
					if got, want := back.At(x, y), picture.At(corner.X+x, corner.Y+y); color.RGBA64Model.Convert(got) != color.RGBA64Model.Convert(want) {
						t.Fatalf("%T at (%d, %d): got %v, want %v", picture, x, y, got, want)
					}
				}
			}
		}
	}
}

func TestPicturesInOtherFormats(t *testing.T) {
	faint := &image.NRGBA{Pix: []byte{255, 51, 0, 1}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
	video := image.NewNYCbCrA(faint.Rect, image.YCbCrSubsampleRatio420)
	video.Y[0], video.Cb[0], video.Cr[0], video.A[0] = 77, 128, 128, 0
	for _, c := range []struct {
		picture image.Image
		format  weft.Format
		want    []byte
	}{
		{faint, weft.RGBA8SRGB, []byte{255, 51, 0, 1}},
		{faint, weft.BGRA8SRGB, []byte{0, 51, 255, 1}},
		{faint, weft.RG16UI, []byte{255, 255, 51, 51}},
		{faint, weft.R32F, []byte{0, 0, 0x80, 0x3f}},
		{&image.Gray{Pix: []byte{9}, Stride: 1, Rect: faint.Rect}, weft.RGBA8, []byte{9, 9, 9, 255}},
		{video, 0, []byte{77, 77, 77, 0}},
		{&image.CMYK{Pix: []byte{255, 0, 0, 0}, Stride: 4, Rect: faint.Rect}, 0, []byte{0, 255, 255, 255}},
	} {
		if got := imageFrom(t, c.picture, c.format).Data; !bytes.Equal(got, c.want) {
			t.Errorf("%T as %v is %v, want %v", c.picture, c.format, got, c.want)
		}
	}
	layers := newImage(t, weft.Image{Format: weft.RG32F, Width: 2, Layers: 3, Levels: 2})
	if err := layers.SetTexel(weft.Position{X: 1, Layer: 2}, [4]float64{7, 0.2}); err != nil {
		t.Fatal(err)
	}
	if p, err := layers.Picture(); err != nil || p.Bounds().Max != image.Pt(2, 3) || p.At(1, 2) != (color.NRGBA64{0xffff, 0x3333, 0, 0xffff}) {
		t.Errorf("got %v and %v", p, err)
	}
}

func TestPicturesShareMemoryWhereTheyCan(t *testing.T) {
	whole := image.NewRGBA(image.Rect(0, 0, 4, 4))
	rows, narrow := imageFrom(t, whole.SubImage(image.Rect(0, 1, 4, 3)), 0), imageFrom(t, whole.SubImage(image.Rect(0, 1, 2, 3)), 0)
	back, err := rows.Picture()
	if whole.Set(0, 1, color.White); err != nil || rows.Data[0] != 255 || narrow.Data[0] != 0 || back.At(0, 0) != whole.At(0, 1) {
		t.Errorf("whole rows have %d, narrow ones %d, and the picture %v (%v)", rows.Data[0], narrow.Data[0], back.At(0, 0), err)
	}
}

func second[T any](_ T, err error) error { return err }

func TestImagesThatAreRefused(t *testing.T) {
	one := image.Rect(0, 0, 1, 1)
	integers := newImage(t, weft.Image{Format: weft.R32I, Width: 2})
	for want, err := range map[string]error{
		"picture is nil":      second(weft.ImageFrom((*image.RGBA)(nil), 0)),
		"picture is empty":    second(weft.ImageFrom(&image.Gray{}, 0)),
		"too large":           second(weft.ImageFrom(image.White, 0)),
		"cannot hold 1x1":     second(weft.ImageFrom(&image.RGBA{Rect: one}, 0)),
		"palette of 0":        second(weft.ImageFrom(image.NewPaletted(one, nil), 0)),
		"unknown format 1":    second(weft.ImageFrom(image.NewGray(one), 1)),
		"are not the colours": second(integers.Picture()),
		"cannot be filtered":  second(integers.Mipmapped()),
		"has no texel":        second(integers.Texel(weft.Position{X: 2})),
		"has no layer 1":      integers.SetTexel(weft.Position{Layer: 1}, [4]float64{}),
		"Height is -1":        second(weft.NewImage(weft.Image{Format: weft.R8, Height: -1})),
		"image is nil":        second((*weft.Image)(nil).Picture()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestImagesMustSuitTheirVariables(t *testing.T) {
	m := glsl(t, `layout(binding = 0, rgba8) uniform image2D plane;
layout(binding = 1) uniform isamplerCube sky;
void main() { imageStore(plane, ivec2(0), textureLod(sky, vec3(1), 0)); }`)
	if got := m.EntryPoints()[0].Bindings[1].Image; got == nil || !got.Cube || !got.Signed || got.Dimensions != 2 || got.Format != 0 {
		t.Errorf("the cube is described as %+v", got)
	}
	plane, cube := weft.Image{Format: weft.BGRA8}, weft.Image{Format: weft.R8I, Layers: 6}
	for _, device := range []weft.Device{weft.CPU, weft.Interpreter} {
		k := compile(t, m, weft.Options{Device: device})
		try := func(plane, cube weft.Image, s weft.Sampler) error {
			return k.Run(t.Context(), weft.Launch{Groups: []int{1}},
				weft.BindImage(0, newImage(t, plane)), weft.BindImage(1, newImage(t, cube)), weft.BindSampler(1, s))
		}
		if err := try(plane, cube, weft.Sampler{}); err != nil {
			t.Error(err)
		}
		var fault *weft.FaultError
		if err := try(plane, cube, weft.Sampler{Mag: weft.Linear}); !errors.As(err, &fault) || fault.Kind != "image" {
			t.Errorf("filtering integers gives %v", err)
		}
		for want, err := range map[string]error{
			"declares the format rgba8": try(weft.Image{Format: weft.R32F}, cube, weft.Sampler{}),
			"has 1x1x2 texels":          try(weft.Image{Format: weft.RGBA8, Depth: 2}, cube, weft.Sampler{}),
			"has 2 layers":              try(weft.Image{Format: weft.RGBA8, Layers: 2}, cube, weft.Sampler{}),
			"has 4 samples":             try(weft.Image{Format: weft.RGBA8, Samples: 4}, cube, weft.Sampler{}),
			"are floats":                try(plane, weft.Image{Format: weft.R8, Layers: 6}, weft.Sampler{}),
			"whether they are signed":   try(plane, weft.Image{Format: weft.R8UI, Layers: 6}, weft.Sampler{}),
			"are square":                try(plane, weft.Image{Format: weft.R8I, Width: 2, Layers: 6}, weft.Sampler{}),
			"has 6 layers":              try(plane, weft.Image{Format: weft.R8I, Layers: 12}, weft.Sampler{}),
			"ClampLOD is not set":       try(plane, cube, weft.Sampler{MaxLOD: 1}),
			"empty range":               try(plane, cube, weft.Sampler{ClampLOD: true, MinLOD: 1}),
			"must clamp":                try(plane, cube, weft.Sampler{Unnormalized: true}),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: got %v, want %q", device, err, want)
			}
		}
	}
}

func BenchmarkImages(b *testing.B) {
	const side = 1024
	linear := weft.Sampler{Mag: weft.Linear, Min: weft.Linear, Mip: weft.Linear}
	for _, c := range []struct {
		name, color string
		source      weft.Image
	}{
		{"fetch", "1 - texelFetch(source, at, 0)", weft.Image{Format: weft.RGBA8}},
		{"fetch-rgba32f", "1 - texelFetch(source, at, 0)", weft.Image{Format: weft.RGBA32F}},
		{"bilinear", "textureLod(source, vec2(at) * 0.0009, 0)", weft.Image{Format: weft.RGBA8}},
		{"whole-level", "textureLod(source, vec2(at) * 0.0009, 0)", weft.Image{Format: weft.RGBA8, Levels: 11}},
		{"trilinear", "textureLod(source, vec2(at) * 0.0009, at.x * 0.002)", weft.Image{Format: weft.RGBA8, Levels: 11}},
	} {
		b.Run(c.name, func(b *testing.B) {
			k := compile(b, glsl(b, `layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(target, at, `+c.color+`); }`), weft.Options{})
			c.source.Width, c.source.Height = side, side
			args := []weft.Arg{
				weft.BindImage(0, newImage(b, c.source)), weft.BindSampler(0, linear),
				weft.BindImage(1, newImage(b, weft.Image{Format: weft.RGBA8, Width: side, Height: side})),
			}
			launch := weft.Launch{Size: []int{side, side}, Threads: 1}
			run(b, k, launch, args...)
			for b.Loop() {
				run(b, k, launch, args...)
			}
		})
	}
}
