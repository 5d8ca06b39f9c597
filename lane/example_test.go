package lane_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/lane"
)

//weft:kernel size=64
func Amplify(t lane.Thread, gain float32, in, out []float32) {
	i := t.Global.X
	out[i] = lane.Clamp(in[i]*gain, -1, 1)
}

func ExampleRun() {
	in, out := []float32{0.125, -0.25, 0.75}, make([]float32, 3)
	grid := lane.Grid{Size: lane.ID{X: len(out)}}
	err := lane.Run(context.Background(), grid, func(t lane.Thread) { Amplify(t, 2, in, out) })
	fmt.Println(out, err)
	// Output: [0.25 -0.5 1] <nil>
}

func ExampleThread_Barrier() {
	data := []int32{1, 2, 3, 4, 5, 6, 7, 8}
	var tile lane.Shared[[4]int32]
	reverseEachGroup := func(t lane.Thread) {
		tile.Value[t.Index] = data[t.Global.X]
		t.Barrier()
		data[t.Global.X] = tile.Value[3-t.Index]
	}
	grid := lane.Grid{Size: lane.ID{X: len(data)}, Group: lane.ID{X: 4}, Barriers: true}
	if err := lane.Run(context.Background(), grid, reverseEachGroup, &tile); err != nil {
		log.Fatal(err)
	}
	fmt.Println(data)
	// Output: [4 3 2 1 8 7 6 5]
}

func ExampleAppend() {
	squares := lane.NewAppend(make([]int, 3))
	oddSquares := func(t lane.Thread) {
		if i := t.Global.X; i%2 == 1 {
			squares.Append(i * i)
		}
	}
	if err := lane.Run(context.Background(), lane.Grid{Size: lane.ID{X: 10}}, oddSquares, squares); err != nil {
		log.Fatal(err)
	}
	fmt.Println(squares.Records(), "of", squares.Needed())
	squares.Reset()
	fmt.Println(squares.Records())
	// Output:
	// [1 9 25] of 5
	// []
}

func ExampleSum() {
	var sum lane.Sum[float32]
	for _, x := range []float32{1e20, 3, -1e20} {
		sum.Add(x)
	}
	fmt.Println(sum.Value())
	// Output: 3
}

func ExampleRand() {
	const darts = 100_000
	var hits lane.Sum[uint32]
	throw := func(t lane.Thread) {
		r := lane.Rand{Seed: 1, Stream: uint32(t.Global.X)}
		if lane.V2(r.Float32(), r.Float32()).Length() < 1 {
			hits.Add(1)
		}
	}
	if err := lane.Run(context.Background(), lane.Grid{Size: lane.ID{X: darts}}, throw, &hits); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("π is about %.1f\n", 4*float64(hits.Value())/darts)
	// Output: π is about 3.1
}

func ExampleMat4() {
	doubleAndMove := lane.Mat4{{X: 2}, {Y: 2}, {Z: 2}, {X: 10, W: 1}}
	p := doubleAndMove.MulVec(lane.V4(1, 2, 3, 1))
	fmt.Println(p.XYZ(), doubleAndMove.Inverse().MulVec(p).XYZ())
	// Output: {12 4 6} {1 2 3}
}

// These values are the same on every CPU.
func ExampleNoise3() {
	p := lane.V3(0.3, 1.7, -4.2)
	fmt.Println(lane.Noise1(p.X), lane.Noise2(p.XY()), lane.Noise3(p))
	// Output: 0.4764992 -0.12646678 -0.16668522
}
