package gosource_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
)

func ExampleLoad() {
	module, err := gosource.Load("amplify.go", []byte(`package audio

import "github.com/weft/weft/lane"

//weft:kernel size=64
func Amplify(t lane.Thread, gain float32, in, out []float32) {
	i := t.Global.X
	out[i] = lane.Clamp(in[i]*gain, -1, 1)
}`))
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()

	in, out := []float32{0.125, -0.25, 0.75}, make([]float32, 3)
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{len(out)}}, weft.Args(2, in, out))
	fmt.Println(out, err)
	// Output: [0.25 -0.5 1] <nil>
}

// For hot reload, pass os.DirFS of the module's root, and load again when a file changes.
func ExampleLoadFS() {
	files := fstest.MapFS{
		"go.mod": {Data: []byte("module example.com/game")},
		"curve/curve.go": {Data: []byte(`package curve

func Square(x int32) int32 { return x * x }`)},
		"effects/fade.go": {Data: []byte(`package effects

import (
	"example.com/game/curve"
	"github.com/weft/weft/lane"
)

//weft:kernel size=8x8
func Fade(t lane.Thread, levels []int32) { levels[t.Global.X] = curve.Square(levels[t.Global.X]) }`)},
	}
	module, err := gosource.LoadFS(files, "effects")
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range module.EntryPoints() {
		fmt.Println(e.Name, e.WorkgroupSize, e.Params)
	}
	// Output: Fade [8 8 1] [levels]
}

func ExampleErrorList() {
	_, err := gosource.Load("wave.go", []byte(`package wave

import (
	"math"

	"github.com/weft/weft/lane"
)

//weft:kernel
func Wave(t lane.Thread, out []float32) {
	scratch := make([]float32, 4)
	out[0] = float32(math.Sin(float64(scratch[0])))
}`))
	if list, ok := errors.AsType[gosource.ErrorList](err); ok {
		for _, e := range list {
			fmt.Printf("line %d: %s\n", e.Line, e.Cause)
		}
	}
	// Output:
	// line 11: a kernel cannot allocate with make: declare a variable or an array of fixed size, or pass a slice
	// line 12: math.Sin gives different bits on different machines, so a kernel does not have it: use lane.Sin on a float32
}
