package vulkan_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/vulkan"
)

const scaleSource = `package kernels

import "github.com/weft/weft/lane"

//weft:kernel size=64
func Scale(t lane.Thread, gain float32, data []float32) { data[t.Global.X] *= gain }`

// A program can use a GPU where there is one, and the CPU elsewhere.
func Example() {
	device := weft.CPU
	if gpu, err := vulkan.Open(vulkan.Options{}); err == nil {
		defer gpu.Close()
		device = gpu
	} else if !errors.Is(err, vulkan.ErrUnavailable) {
		log.Panic(err)
	}
	module, err := gosource.Load("scale.go", []byte(scaleSource))
	if err != nil {
		log.Panic(err)
	}
	kernel, err := module.Compile(weft.Options{Device: device})
	if err != nil {
		log.Panic(err)
	}
	data := []float32{1, 2, 3}
	if err := kernel.Run(context.Background(), weft.Launch{Size: []int{len(data)}}, weft.Args(10, data)); err != nil {
		log.Panic(err)
	}
	fmt.Println(data)
	// Output: [10 20 30]
}

// A buffer stays on the device while a batch works on it.
func ExampleBatch() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx := context.Background()
	gpu, err := vulkan.Open(vulkan.Options{})
	check(err)
	defer gpu.Close()
	module, err := gosource.Load("scale.go", []byte(scaleSource))
	check(err)
	kernel, err := module.Compile(weft.Options{Device: gpu})
	check(err)

	data := []float32{1, 2, 3}
	buffer, err := vulkan.NewBuffer[float32](gpu, len(data))
	check(err)
	check(buffer.Upload(ctx, 0, data))

	var batch vulkan.Batch
	for _, gain := range []float32{2, 5} {
		check(batch.Add(kernel, weft.Launch{Size: []int{buffer.Len()}}, weft.Args(gain, buffer)))
	}
	check(batch.Run(ctx))
	check(buffer.Download(ctx, 0, data))
	fmt.Println(data, "in", batch.Times())
}
