// Raymarch renders a scene with a Go kernel, and writes the picture as a PNG.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lane"
)

//go:generate go run ../../cmd/weft gen

func main() {
	log.SetFlags(0)
	output := flag.String("o", "raymarch.png", "the `file` to write")
	flag.Parse()
	if err := run(context.Background(), *output, 1280, 720); err != nil {
		log.Fatal("raymarch: ", err)
	}
}

func run(ctx context.Context, output string, width, height int) error {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	pixels, err := weft.Pixels[color.RGBA](picture)
	if err != nil {
		return err
	}
	start := time.Now()
	if err := RenderKernel.Run2D(ctx, width, height, newCamera(width, height), pixels); err != nil {
		return err
	}
	took := time.Since(start)

	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	if err := os.WriteFile(output, file.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Printf("wrote %s: compiled and rendered %dx%d in %v\n", output, width, height, took.Round(time.Millisecond))
	return nil
}

// newCamera uses package lane outside a kernel, as the ordinary Go that it is.
func newCamera(width, height int) Camera {
	eye, target := lane.V3(0.6, 1.9, -5.2), lane.V3(0, 1, 0)
	forward := target.Sub(eye).Normalize()
	right := lane.V3(0, 1, 0).Cross(forward).Normalize()
	return Camera{eye, lane.Mat3{right, forward.Cross(right), forward}, width, height}
}
