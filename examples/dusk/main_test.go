package main

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// The size is no multiple of the workgroup's.
const width, height = 27, 15

func painted(t *testing.T, binary []byte, device weft.Device) *image.RGBA {
	t.Helper()
	module, err := weft.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{Device: device})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	picture, err := paint(kernel, width, height)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestWritesWhatTheInterpreterPaints(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dusk.png")
	if err := run(path, width, height); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	got, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	want := painted(t, shader, weft.Interpreter)
	for y := range height {
		for x := range width {
			if got.At(x, y) != want.At(x, y) || want.RGBAAt(x, y).A != 255 {
				t.Fatalf("pixel (%d, %d) is %v, and %v on the interpreter", x, y, got.At(x, y), want.At(x, y))
			}
		}
	}
	if sun, night := want.RGBAAt(18, 6), want.RGBAAt(0, 0); sun.R < 240 || sun.G < 200 || night.R > 150 {
		t.Errorf("the sun is %v and the top of the sky %v", sun, night)
	}
}

// Versions of glslang differ in their bytes, and may round a folded constant differently.
func TestModuleMatchesItsSource(t *testing.T) {
	source, err := os.ReadFile("dusk.comp")
	if err != nil {
		t.Fatal(err)
	}
	fresh, embedded := painted(t, spirvtest.GLSL(t, string(source)), weft.CPU), painted(t, shader, weft.CPU)
	for i := range fresh.Pix {
		if difference := int(fresh.Pix[i]) - int(embedded.Pix[i]); difference < -1 || difference > 1 {
			t.Fatalf("dusk.spv paints pixel %d unlike dusk.comp: run go generate", i/4)
		}
	}
}
