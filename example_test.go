package weft_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft"
)

// The kernel is this GLSL, compiled by glslang:
//
//	layout(local_size_x = 64) in;
//	layout(binding = 0) readonly buffer X { float x[]; };
//	layout(binding = 1) buffer Y { float y[]; };
//	layout(push_constant) uniform Params { uint n; float a; };
//
//	void main() {
//	    uint i = gl_GlobalInvocationID.x;
//	    if (i < n) y[i] = a * x[i] + y[i];
//	}
func Example() {
	module, err := weft.LoadFile("testdata/saxpy.spv")
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()

	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{len(y)}},
		weft.Bind(0, x), weft.Bind(1, y), weft.Set("n", len(y)), weft.Set("a", 0.5))
	fmt.Println(y, err)
	// Output: [10.5 21 31.5] <nil>
}

func ExamplePush() {
	module, err := weft.LoadFile("testdata/saxpy.spv")
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{Math: weft.Fast})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()

	params := struct {
		N uint32
		A float32
	}{N: 2, A: -1}
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	err = kernel.Run(context.Background(), weft.Launch{Groups: []int{1}},
		weft.Bind("x", x), weft.Bind("y", y), weft.Push(&params))
	fmt.Println(y, err)
	// Output: [9 18 30] <nil>
}

func ExampleModule_EntryPoints() {
	module, err := weft.LoadFile("testdata/move.spv")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range module.EntryPoints() {
		fmt.Println(entry.Name, entry.Stage, entry.WorkgroupSize)
		for _, b := range entry.Bindings {
			fmt.Printf("%d.%d: %s %s\n", b.Set, b.Binding, b.Kind, b.Block)
			for _, field := range b.Type.Fields {
				fmt.Println("  ", field.Offset, field.Name, field.Type)
			}
		}
	}
	// Output:
	// main compute [4 1 1]
	// 0.0: uniform buffer World
	//    0 gravity vec3<float32>
	//    16 dt [1]float32
	// 1.2: storage buffer Bodies
	//    0 all []Body
}

func ExampleSpec() {
	module, err := weft.LoadFile("testdata/move.spv")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range module.SpecConstants() {
		fmt.Printf("%d %q %s %v\n", c.ID, c.Name, c.Type, c.Default)
	}
	kernel, err := module.Compile(weft.Options{Spec: []weft.SpecValue{weft.Spec("STEPS", 3), weft.Spec(0, 32)}})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()
	entry := kernel.EntryPoint()
	world, _ := entry.Binding("World")
	fmt.Println(entry.WorkgroupSize, world.Type.Fields[1].Type)
	// Output:
	// 0 "" uint32 4
	// 1 "STEPS" int32 1
	// 2 "DRAG" float32 0.5
	// 7 "MIRROR" bool false
	// [32 1 1] [3]float32
}
