package main

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/lane"
)

func TestWritesWhatPlainGoRenders(t *testing.T) {
	const width, height = 61, 35 // no multiple of the workgroup
	path := filepath.Join(t.TempDir(), "raymarch.png")
	if err := run(t.Context(), path, width, height); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}

	want, camera := make([]color.RGBA, width*height), newCamera(width, height)
	grid := lane.Grid{Size: lane.ID{X: width, Y: height}}
	if err := lane.Run(t.Context(), grid, func(t lane.Thread) { Render(t, camera, want) }); err != nil {
		t.Fatal(err)
	}
	// Where Go's compiler fuses multiplies and adds, a few pixels may differ.
	differing := 0
	for i := range want {
		if picture.At(i%width, i/width) != want[i] {
			differing++
		}
	}
	if differing > len(want)/50 {
		t.Errorf("%d pixels differ", differing)
	}
	if ball, sky := want[height/2*width+width/2], want[0]; ball.R/2 < ball.B || sky.B < sky.R+40 {
		t.Errorf("the red ball is %v and the sky %v", ball, sky)
	}
}
