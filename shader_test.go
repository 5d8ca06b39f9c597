package weft_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
)

func ExampleModule_SPIRV() {
	module, err := gosource.Load("scale.go", []byte(`package kernels

import "github.com/weft/weft/lane"

//weft:kernel size=64
func Scale(t lane.Thread, gain float32, in, out []float32) {
	out[t.Global.X] = gain * in[t.Global.X]
}`))
	if err != nil {
		log.Fatal(err)
	}
	shader, err := module.SPIRV(weft.ShaderOptions{})
	if err != nil {
		log.Fatal(err)
	}
	// shader.Binary goes to vkCreateShaderModule.
	for _, p := range shader.Params {
		fmt.Printf("%s %s: binding %d, offset %d\n", p.Name, p.Type, p.Binding, p.Offset)
	}
	fmt.Printf("size: offset %d\nstatus: binding %d\n", shader.SizeOffset, shader.StatusBinding)
	// Output:
	// gain float32: binding -1, offset 0
	// in []float32: binding 0, offset 16
	// out []float32: binding 1, offset 20
	// size: offset 4
	// status: binding 2
}

func TestSPIRVIsOnlyForGoKernels(t *testing.T) {
	loaded, err := weft.LoadFile("testdata/saxpy.spv")
	if err != nil {
		t.Fatal(err)
	}
	for module, want := range map[*weft.Module]string{nil: "was not loaded", loaded: "has no Go kernel"} {
		if _, err := module.SPIRV(weft.ShaderOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
