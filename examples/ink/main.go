// Ink redraws a PNG as a comic would, with a Go kernel that works on the pixels in place.
//
//	go run ./examples/ink [-o ink.png] [PICTURE.png]
//
// Given no picture it paints its own, and shows that above the result.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"os"

	"github.com/weft/weft"
)

//go:generate go run ../../cmd/weft gen

var style = Style{Shades: 6, Edge: 0.06}

func main() {
	log.SetFlags(0)
	output := flag.String("o", "ink.png", "the `file` to write")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: ink [-o FILE] [PICTURE.png]")
	}
	if err := run(context.Background(), flag.Arg(0), *output); err != nil {
		log.Fatal("ink: ", err)
	}
	fmt.Println("wrote", *output)
}

func run(ctx context.Context, input, output string) (err error) {
	var picture *image.RGBA
	if input == "" {
		picture, err = beforeAndAfter(ctx, 720, 360)
	} else {
		picture, err = inkFile(ctx, input)
	}
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(output, file.Bytes(), 0o666)
}

func inkFile(ctx context.Context, path string) (*image.RGBA, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	bounds := decoded.Bounds()
	before, isRGBA := decoded.(*image.RGBA)
	if !isRGBA {
		before = image.NewRGBA(bounds)
		draw.Draw(before, bounds, decoded, bounds.Min, draw.Src)
	}
	after := image.NewRGBA(bounds)

	src, err := weft.Pixels[color.RGBA](before)
	if err != nil {
		return nil, err
	}
	dst, err := weft.Pixels[color.RGBA](after)
	if err != nil {
		return nil, err
	}
	width, height := bounds.Dx(), bounds.Dy()
	return after, InkKernel.Run2D(ctx, width, height, style, width, height, src, dst)
}

// beforeAndAfter paints the top half of a picture, and filters it into the bottom half.
func beforeAndAfter(ctx context.Context, width, height int) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rect(0, 0, width, 2*height))
	pixels, err := weft.Pixels[color.RGBA](picture)
	if err != nil {
		return nil, err
	}
	top, bottom := pixels[:width*height], pixels[width*height:]
	if err := PebblesKernel.Run2D(ctx, width, height, width, top); err != nil {
		return nil, err
	}
	return picture, InkKernel.Run2D(ctx, width, height, style, width, height, top, bottom)
}
