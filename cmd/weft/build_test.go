package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

const twoKernels = `package k

import "github.com/weft/weft/lane"

//weft:kernel size=64
func Scale(t lane.Thread, gain float32, data []float32) { data[t.Global.X] = data[t.Global.X]*gain + 1 }

//weft:kernel size=8x8
func Clear(t lane.Thread, data []uint8) { data[t.Global.X] = 0 }
`

func withTwoKernels(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.go", []byte(twoKernels))
}

func TestBuild(t *testing.T) {
	withTwoKernels(t)
	var layout weft.Shader
	if err := json.Unmarshal([]byte(succeed(t, "build k.go --entry Scale -o exact.spv --layout")), &layout); err != nil {
		t.Fatal(err)
	}
	if layout.Kernel != "Scale" || layout.ArgumentBytes != 20 || layout.StatusBinding != 1 || layout.Params[1].Offset != 16 {
		t.Errorf("the layout is %+v", layout)
	}
	push, _ := binary.Append(floats(2), binary.LittleEndian, []uint32{2, 1, 1, 3})
	write(t, "push.bin", push)
	write(t, "data.bin", floats(1, 2, 3))
	succeed(t, "run exact.spv --groups 1 --push push.bin --buffer data=data.bin --buffer 1=zero:2056 --save data=out.bin")
	wantFile(t, "out.bin", floats(3, 5, 3))

	if out := succeed(t, "build k.go --entry Scale --math fast -o fast.spv"); out != "" || bytes.Equal(read(t, "fast.spv"), read(t, "exact.spv")) {
		t.Errorf("fast math changes nothing, or prints %q", out)
	}
	spirvtest.Validate(t, read(t, "exact.spv"))
}

func TestBuildRefuses(t *testing.T) {
	withTwoKernels(t)
	fail(t, "build -o out.spv", exitUsage, "name one .go file")
	fail(t, "build k.go", exitUsage, "name the output")
	fail(t, "build k.go -o k.go", exitUsage, "cannot be a .go file")
	fail(t, "build k.spv -o out.spv", exitUsage, "use weft opt")
	fail(t, "build k.go -o out.spv --math loose", exitUsage, "exact or fast")
	fail(t, "build absent.go -o out.spv", exitFailed, "absent.go")
	fail(t, "build k.go -o out.spv", exitFailed, `k.go: name the entry point to compile: the module has "Scale"`)
	fail(t, "build k.go -o absent/out.spv --entry Clear", exitFailed, "absent")
	write(t, "k.go", []byte(twoKernels+"//weft:kernel\nfunc Bad(lane.Thread) { missing() }"))
	fail(t, "build k.go -o out.spv --entry Bad", exitFailed, "weft: k.go:11:25: undefined: missing")
	if _, err := os.Stat("out.spv"); err == nil {
		t.Error("a failure left an output")
	}
}
