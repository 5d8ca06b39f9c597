package lane_test

import (
	"os"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
)

// BenchmarkResize compares the kernel of the example with the same one in GLSL.
func BenchmarkResize(b *testing.B) {
	from := must(weft.NewImage(weft.Image{Format: weft.RGBA8, Width: 700, Height: 700}))
	to := must(weft.NewImage(weft.Image{Format: weft.RGBA8, Width: 1024, Height: 1024}))
	for _, c := range []struct {
		name   string
		module *weft.Module
	}{
		{"Go", must(gosource.Load("resize.go", must(os.ReadFile("example_image_test.go"))))},
		{"GLSL", must(weft.LoadFile("../testdata/resize.spv"))},
	} {
		b.Run(c.name, func(b *testing.B) {
			kernel := must(c.module.Compile(weft.Options{}))
			defer kernel.Close()
			launch := weft.Launch{Size: []int{to.Width, to.Height}, Threads: 1}
			args := []weft.Arg{weft.BindImage(0, from), weft.BindSampler(0, weft.Sampler{Mag: weft.Linear, Min: weft.Linear}), weft.BindImage(1, to)}
			b.ReportAllocs()
			for b.Loop() {
				if err := kernel.Run(b.Context(), launch, args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
