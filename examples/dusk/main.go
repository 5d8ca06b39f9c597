// Dusk paints mountains over a lake with a compute shader, and writes the picture as a PNG.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"time"

	"github.com/weft/weft"
)

//go:generate glslang -V --quiet --target-env vulkan1.1 -o dusk.spv dusk.comp
//go:embed dusk.spv
var shader []byte

func main() {
	log.SetFlags(0)
	output := flag.String("o", "dusk.png", "the `file` to write")
	flag.Parse()
	if err := run(*output, 1280, 720); err != nil {
		log.Fatal("dusk: ", err)
	}
}

func run(output string, width, height int) error {
	start := time.Now()
	module, err := weft.Load(shader)
	if err != nil {
		return err
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		return err
	}
	defer kernel.Close()
	if why := kernel.Fallback(); why != nil {
		log.Print("painting a small picture, since the interpreter is slow: ", why)
		width, height = min(width, 256), min(height, 144)
	}
	compiled := time.Now()

	picture, err := paint(kernel, width, height)
	if err != nil {
		return err
	}
	painted := time.Now()

	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	if err := os.WriteFile(output, file.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Printf("wrote %s: compiled in %.1f ms, painted %dx%d on %s in %.1f ms\n", output,
		1000*compiled.Sub(start).Seconds(), width, height, kernel.Device(), 1000*painted.Sub(compiled).Seconds())
	return nil
}

// paint has the kernel write straight into the pixels of a new image.
func paint(kernel *weft.Kernel, width, height int) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	err := kernel.Run(context.Background(), weft.Launch{Size: []int{width, height}},
		weft.Bind("pixels", picture.Pix), weft.Set("width", width), weft.Set("height", height))
	return picture, err
}
