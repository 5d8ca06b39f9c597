package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/lane"
)

func TestDrawsALineOnAnEdge(t *testing.T) {
	const width, height = 19, 5
	step := image.NewGray(image.Rect(0, 0, width, height))
	for i := range step.Pix {
		step.Pix[i] = []uint8{70, 240}[i%width/10]
	}
	var file bytes.Buffer
	if err := png.Encode(&file, step); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "step.png")
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), path, path); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := png.Decode(bytes.NewReader(written))
	if err != nil {
		t.Fatal(err)
	}
	for x, grey := range map[int]uint8{0: 85, 8: 85, 9: 9, 10: 26, 11: 255, 18: 255} {
		if c := got.At(x, height-1).(color.RGBA); max(c.G, grey)-min(c.G, grey) > 1 || c.A != 255 {
			t.Errorf("column %d is %v, not %d", x, c, grey)
		}
	}
}

func TestOwnPictureIsWhatPlainGoPaints(t *testing.T) {
	const width, height = 75, 37
	picture, err := beforeAndAfter(t.Context(), width, height)
	if err != nil {
		t.Fatal(err)
	}
	want := make([]color.RGBA, 2*width*height)
	for _, kernel := range []func(lane.Thread){
		func(t lane.Thread) { Pebbles(t, width, want) },
		func(t lane.Thread) { Ink(t, style, width, height, want, want[width*height:]) },
	} {
		if err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: width, Y: height}}, kernel); err != nil {
			t.Fatal(err)
		}
	}
	// Where Go's compiler fuses multiplies and adds, a few pixels may differ.
	differing := 0
	for i := range want {
		if picture.RGBAAt(i%width, i/width) != want[i] {
			differing++
		}
	}
	if differing > len(want)/100 {
		t.Errorf("%d pixels differ", differing)
	}
}

func TestRefusesWhatIsNoPNG(t *testing.T) {
	err := run(t.Context(), "main.go", filepath.Join(t.TempDir(), "ink.png"))
	if err == nil || !strings.HasPrefix(err.Error(), "main.go: png: ") {
		t.Errorf("got %v", err)
	}
}
