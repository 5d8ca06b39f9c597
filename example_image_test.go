package weft_test

//go:generate glslang -V --quiet --target-env vulkan1.1 -o testdata/resize.spv testdata/resize.comp

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/weft/weft"
)

// The shader samples source for each texel of target.
func ExampleImageFrom() {
	module, err := weft.LoadFile("testdata/resize.spv")
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}

	source, err := weft.ImageFrom(&image.Gray{Pix: []byte{0, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}, weft.RGBA8)
	if err != nil {
		log.Fatal(err)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 4, 1))
	target, err := weft.ImageFrom(picture, weft.RGBA8) // shares its memory
	if err != nil {
		log.Fatal(err)
	}
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{target.Width, target.Height}},
		weft.BindImage("source", source),
		weft.BindSampler("source", weft.Sampler{Mag: weft.Linear, Min: weft.Linear, WrapX: weft.ClampToEdge}),
		weft.BindImage("target", target))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.At(0, 0), picture.At(1, 0), picture.At(2, 0), picture.At(3, 0))
	// Output: {0 0 0 255} {50 50 50 255} {150 150 150 255} {200 200 200 255}
}

func ExampleImage_Mipmapped() {
	im, err := weft.NewImage(weft.Image{Format: weft.R32F, Width: 4, Height: 4})
	if err != nil {
		log.Fatal(err)
	}
	if err := im.SetTexel(weft.Position{X: 3, Y: 1}, [4]float64{32}); err != nil {
		log.Fatal(err)
	}
	if im, err = im.Mipmapped(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(im.Texel(weft.Position{X: 1, Level: 1}))
	fmt.Println(im.Texel(weft.Position{Level: 2}))
	// Output:
	// [8 0 0 1] <nil>
	// [2 0 0 1] <nil>
}
