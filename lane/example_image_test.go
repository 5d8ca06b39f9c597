package lane_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/lane"
)

//weft:kernel size=8x8
func Resize(t lane.Thread, from *lane.Texture[lane.Dim2, lane.Vec4], to *lane.Image[lane.Dim2, lane.Vec4]) {
	size := to.Size()
	at := lane.Dim2{X: (float32(t.Global.X) + 0.5) / float32(size.X), Y: (float32(t.Global.Y) + 0.5) / float32(size.Y)}
	to.Store(t.Global, from.Sample(at, 0))
}

// A launcher from weft gen, or weft.Args, takes the same two arguments.
func ExampleTexture() {
	source, err := weft.ImageFrom(&image.Gray{Pix: []byte{0, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}, weft.RGBA8)
	if err != nil {
		log.Fatal(err)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 4, 1))
	target, err := weft.ImageFrom(picture, weft.RGBA8) // shares its memory
	if err != nil {
		log.Fatal(err)
	}
	from := weft.AsTexture[lane.Dim2, lane.Vec4](source, weft.Sampler{Mag: weft.Linear, Min: weft.Linear, WrapX: weft.ClampToEdge})
	to := weft.AsImage[lane.Dim2, lane.Vec4](target)

	grid := lane.Grid{Size: to.Size(), Group: lane.ID{X: 8, Y: 8}}
	if err := lane.Run(context.Background(), grid, func(t lane.Thread) { Resize(t, from, to) }); err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.At(0, 0), picture.At(1, 0), picture.At(2, 0), picture.At(3, 0))
	// Output: {0 0 0 255} {50 50 50 255} {150 150 150 255} {200 200 200 255}
}

func ExampleTexelPointer() {
	image, err := weft.NewImage(weft.Image{Format: weft.R32UI, Width: 3})
	if err != nil {
		log.Fatal(err)
	}
	counts := weft.AsImage[lane.Dim1, uint32](image)
	err = lane.Run(context.Background(), lane.Grid{Size: lane.ID{X: 10}}, func(t lane.Thread) {
		lane.AtomicAdd(lane.TexelPointer(counts, lane.ID{X: t.Global.X % 3}), 1)
	})
	fmt.Println(counts.Load(lane.ID{X: 0}), counts.Load(lane.ID{X: 1}), err)
	// Output: 4 3 <nil>
}
