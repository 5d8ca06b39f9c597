package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

const stretchSource = `package p

import "github.com/weft/weft/lane"

//weft:kernel
func Stretch(t lane.Thread, from [2]*lane.Texture[lane.Dim2, lane.Vec4], to *lane.Image[lane.Dim2, lane.Vec4], count *lane.Image[lane.TexelBuffer, uint32]) {
	c := from[0].Sample(lane.Dim2{X: (float32(t.Global.X) + 0.5) / 4}, 0)
	c.Y = from[1].Fetch(lane.ID{}, 1).X
	to.Store(t.Global, c)
	lane.AtomicAdd(lane.TexelPointer(count, lane.ID{}), 2)
}
`

func TestImagesOfAGoKernel(t *testing.T) {
	inScratch(t)
	write(t, "stretch.go", []byte(stretchSource))
	var file bytes.Buffer
	if err := png.Encode(&file, &image.Gray{Pix: []byte{0, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}); err != nil {
		t.Fatal(err)
	}
	write(t, "in.png", file.Bytes())
	const line = "run stretch.go --size 4 --buffer from[0]=in.png --buffer from[1]=in.png --mipmaps from[1] --buffer to=zero:4x1:rgba8 --buffer count=zero:1x1:r32ui"
	succeed(t, line+" --sampler from[0]=linear,clamp --save to=out.png --save count=count.bin")
	got, err := png.Decode(bytes.NewReader(read(t, "out.png")))
	if want := (color.RGBA{150, 100, 150, 255}); err != nil || color.RGBAModel.Convert(got.At(2, 0)) != want {
		t.Errorf("got %v and %v, want %v at (2, 0)", got, err, want)
	}
	wantFile(t, "count.bin", []byte{8, 0, 0, 0})
	fail(t, line, exitFailed, "is given no sampler; add --sampler 0=")
	fail(t, line+" --sampler 0=linear --size 5", exitFailed, "stretch.go:9: index 4 is out of range for length 4")
}

func TestLayoutOfImages(t *testing.T) {
	inScratch(t)
	write(t, "stretch.go", []byte(stretchSource))
	var layout weft.Shader
	if err := json.Unmarshal([]byte(succeed(t, "build stretch.go -o stretch.spv --layout")), &layout); err != nil {
		t.Fatal(err)
	}
	want := []weft.ShaderParam{
		{Name: "to", Type: "*lane.Image[lane.Dim2, lane.Vec4]", Binding: 2, Kind: weft.StorageImage, Offset: -1, CountOffset: -1},
		{Name: "count", Type: "*lane.Image[lane.TexelBuffer, uint32]", Binding: 3, Kind: weft.StorageTexelBuffer, Format: "r32ui", Offset: -1, CountOffset: -1},
	}
	if !slices.Equal(layout.Params[2:], want) || layout.Params[1].Kind != weft.CombinedImageSampler || layout.StatusBinding != 4 {
		t.Errorf("got %+v", layout)
	}
	spirvtest.Validate(t, read(t, "stretch.spv"))
}
