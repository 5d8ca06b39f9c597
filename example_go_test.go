package weft_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/lane"
)

const brightSource = `package kernels

import (
	"image/color"

	"github.com/weft/weft/lane"
)

//weft:kernel size=64
func Bright(t lane.Thread, least uint8, pixels []color.RGBA, found *lane.Append[int32]) {
	if pixels[t.Global.X].G >= least {
		found.Append(int32(t.Global.X))
	}
}`

func ExampleArgs() {
	module, err := gosource.Load("bright.go", []byte(brightSource))
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}

	img := image.NewRGBA(image.Rect(0, 0, 4, 4))
	img.Set(1, 0, color.White)
	img.Set(2, 3, color.White)
	pixels, err := weft.Pixels[color.RGBA](img)
	if err != nil {
		log.Fatal(err)
	}

	found := lane.NewAppend(make([]int32, 8))
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{len(pixels)}}, weft.Args(128, pixels, found))
	fmt.Println(found.Records(), err)

	found.Reset()
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{len(pixels)}}, weft.Args(0, pixels, found))
	if full, ok := errors.AsType[*weft.FullError](err); ok {
		fmt.Println("it needs room for", full.Needed)
	}

	found.Reset()
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{100}}, weft.Args(128, pixels, found))
	fmt.Println(err)
	// Output:
	// [1 14] <nil>
	// it needs room for 16
	// bright.go:11: index 16 is out of range for length 16, in invocation (16, 0, 0)
}
