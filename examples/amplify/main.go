// Amplify is the smallest whole program with a Go kernel. The README shows it.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/lane"
)

//go:generate go run ../../cmd/weft gen

// Amplify scales one sample, and clips it.
//
//weft:kernel size=64
func Amplify(t lane.Thread, gain float32, in, out []float32) {
	i := t.Global.X
	out[i] = lane.Clamp(in[i]*gain, -1, 1)
}

func main() {
	ctx := context.Background()
	in, out := []float32{0.125, -0.25, 0.75}, make([]float32, 3)
	if err := AmplifyKernel.Run(ctx, len(out), 2, in, out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out) // [0.25 -0.5 1]
}
