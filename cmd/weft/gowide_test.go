package main

import (
	"os"
	"testing"
)

func TestRunSetsWideUniformsAndArraysOfSlices(t *testing.T) {
	inScratch(t)
	const source = `package k
import "github.com/weft/weft/lane"
//weft:kernel
func K(t lane.Thread, big uint64, low int64, x float64, h lane.Float16, v [2][]float32) {
	v[1][0], v[1][1], v[1][2], v[1][3] = float32(big%1000), float32(low%1000), float32((x-1)*0x1p52), h.Float32()*v[0][1]
}`
	if err := os.WriteFile("wide.go", []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	succeed(t, "run wide.go --size 1 --set big=18446744073709551615 --set low=-9007199254740993 --set x=1.0000000000000002 --set h=1.5"+
		" --buffer v[0]=x.bin --buffer v[1]=zero:16 --save v[1]=out.bin")
	wantFile(t, "out.bin", floats(615, -993, 1, 3))
}
