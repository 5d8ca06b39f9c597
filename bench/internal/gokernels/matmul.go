package gokernels

import "github.com/weft/weft/lane"

// Tile is the part of a matrix that a workgroup holds at one time.
type Tile [16][16]float32

// MatMul is the tiled product that GPUs are given, for n a multiple of 16: shared
// memory and barriers inside a loop.
//
//weft:kernel size=16,16
func MatMul(t lane.Thread, n int, a, b, c []float32, tileA, tileB *lane.Shared[Tile]) {
	g, l := t.Global, t.Local
	var sum float32
	for base := 0; base < n; base += 16 {
		tileA.Value[l.Y][l.X] = a[g.Y*n+base+l.X]
		tileB.Value[l.Y][l.X] = b[(base+l.Y)*n+g.X]
		t.Barrier()
		for k := range 16 {
			sum += float32(tileA.Value[l.Y][k] * tileB.Value[k][l.X])
		}
		t.Barrier()
	}
	c[g.Y*n+g.X] = sum
}
