package images

import (
	"crypto/sha256"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/lane"
)

func TestLaunchersWereNotGeneratedAgain(t *testing.T) {
	text, err := os.ReadFile("launchers.go")
	if err != nil {
		t.Fatal(err)
	}
	const want = "5a1232b5a748942109f678fb8024d64cbc523f2731896f7b9bbffcd53c83218f"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(string(text), "\r", "")))); got != want {
		t.Errorf("launchers.go has changed, and now has the hash %s: restore it", got)
	}
}

type scene struct {
	sky   *lane.Texture[lane.Cube, lane.Vec4]
	depth *lane.Texture[lane.Dim2, float32]
	out   *lane.Image[lane.Dim1Array, lane.Vec4]
	count *lane.Image[lane.TexelBuffer, int32]
}

func newScene(t *testing.T) scene {
	filled := func(shape weft.Image) *weft.Image {
		im, err := weft.NewImage(shape)
		if err != nil {
			t.Fatal(err)
		}
		for i := range im.Data {
			im.Data[i] = byte(i * 37)
		}
		return im
	}
	return scene{
		weft.AsTexture[lane.Cube, lane.Vec4](filled(weft.Image{Format: weft.RGBA8, Width: 2, Height: 2, Layers: 6}), weft.Sampler{Mag: weft.Linear}),
		weft.AsTexture[lane.Dim2, float32](filled(weft.Image{Format: weft.D16, Width: 4, Height: 4, Levels: 2}), weft.Sampler{Compare: weft.CompareLess}),
		weft.AsImage[lane.Dim1Array, lane.Vec4](filled(weft.Image{Format: weft.RGBA16, Width: 7, Layers: 2})),
		weft.AsImage[lane.TexelBuffer, int32](filled(weft.Image{Format: weft.R32I, Width: 2})),
	}
}

func TestShade(t *testing.T) {
	want := newScene(t)
	for i := range 7 {
		Shade(lane.Thread{Global: lane.ID{X: i}}, want.sky, want.depth, want.out, want.count)
	}
	for _, device := range []weft.Device{weft.CPU, weft.Interpreter} {
		got, kernel := newScene(t), ShadeKernel.With(weft.Options{Device: device}, 2)
		if err := kernel.Run(t.Context(), 7, got.sky, got.depth, got.out, got.count); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: got %v and %v, want %v", device, got.out, err, want.out)
		}
		got.depth = weft.AsTexture[lane.Dim2, float32](&weft.Image{Format: weft.R8, Data: []byte{1}}, weft.Sampler{})
		if err := kernel.Run(t.Context(), 0, got.sky, got.depth, got.out, got.count); err == nil || !strings.Contains(err.Error(), "comparison") {
			t.Errorf("%v: got %v for a sampler that does not compare", device, err)
		}
	}
}
