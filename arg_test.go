package weft_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
)

type saxpyParams struct {
	n uint32
	a float32
}

type body struct {
	position [3]float32
	mass     float32
	velocity [3]float32
	_        float32
}

func TestWaysToGiveUniforms(t *testing.T) {
	k := compile(t, fixture(t, "saxpy"), weft.Options{})
	two := math.Float32bits(2)
	for name, args := range map[string][]weft.Arg{
		"struct":          {weft.Push(&saxpyParams{2, 2})},
		"array":           {weft.Push(&[2]uint32{2, two})},
		"longer slice":    {weft.Push(&[]uint32{2, two, 9})},
		"unaligned bytes": {weft.Push(new([]byte{9, 2, 0, 0, 0, 0, 0, 0, 0x40}[1:]))},
		"by name":         {weft.Set("a", 2), weft.Set("n", 2.0)},
		"with the block":  {weft.Set("Params.a", float32(2)), weft.Set("n", []uint8{2})},
		"overridden":      {weft.Set("a", 2), weft.Push(&saxpyParams{2, 7})},
	} {
		y := []float32{10, 20, 30}
		run(t, k, size(3), append(args, weft.Bind(0, []float32{1, 2, 3}), weft.Bind("Y", y))...)
		if !slices.Equal(y, []float32{12, 24, 30}) {
			t.Errorf("%s: got %v", name, y)
		}
	}
}

func TestStructsUniformBuffersAndSpecialization(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		m := fixture(t, "move")
		k := compile(t, m, weft.Options{Device: device, Spec: []weft.SpecValue{
			weft.Spec(0, 1), weft.Spec("STEPS", 2), weft.Spec("DRAG", 1), weft.Spec("MIRROR", true)}})
		world := []float32{1, 2, 3, 0, 1, 0, 0, 0, 7}
		for name, args := range map[string][]weft.Arg{
			"whole array": {weft.Set("gravity", [3]float32{1, 2, 3}), weft.Set("dt", []int{1, 2})},
			"elements":    {weft.Set("World.gravity", struct{ X, _, Y, Z float64 }{X: 1, Y: 2, Z: 3}), weft.Set("dt[1]", 2), weft.Set("dt[0]", 1)},
			"overridden":  {weft.Bind(0, world), weft.Set("dt[1]", 2), weft.Bind("unused", []uint32{})},
		} {
			bodies := []body{{mass: 1}, {mass: 2}, {mass: 3}}
			run(t, k, size(1), append(args, weft.Bind("bodies", bodies), weft.Set("params.first", 1))...)
			want := []body{{mass: 1}, {position: [3]float32{-4, 8, 12}, mass: 2, velocity: [3]float32{3, 6, 9}}, {mass: 3}}
			if !slices.Equal(bodies, want) || world[8] != 7 {
				t.Errorf("%s: got %v and %v", name, bodies, world)
			}
		}
		if got := m.EntryPoints()[0].WorkgroupSize[0]; got != 4 {
			t.Errorf("compiling changed the module's workgroup size to %d", got)
		}
	})
}

func TestSetFollowsTheLayout(t *testing.T) {
	k := compile(t, glsl(t, `
		struct Light { float power; ivec2 cell; };
		layout(push_constant) uniform P { mat2x3 columns; layout(row_major) mat2x3 rows; Light lights[2]; bool on; };
		layout(binding = 0) buffer Out { float o[]; };
		void main() {
			for (int i = 0; i < 6; i++) { o[i] = columns[i / 3][i % 3]; o[6 + i] = rows[i / 3][i % 3]; }
			o[12] = lights[0].power; o[13] = lights[0].cell.y; o[14] = lights[1].power; o[15] = lights[1].cell.x; o[16] = float(on);
		}`), weft.Options{})
	got := make([]float32, 17)
	args := []weft.Arg{weft.Bind(0, got), weft.Set("columns", [2][3]int{{1, 2, 3}, {4, 5, 6}}), weft.Set("rows", []int{7, 8, 9, 10, 11, 12}),
		weft.Set("lights[0]", []any{0.5, 0, math.MinInt32}), weft.Set("lights[1].power", math.Inf(-1)), weft.Set("on", true)}
	wantError(t, k.Run(t.Context(), size(1), args...), "lights[1].cell, of the push constants, is given no value")
	run(t, k, size(1), append(args, weft.Set("lights[1].cell", [2]int8{-3, 0}))...)
	if want := []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0.5, math.MinInt32, float32(math.Inf(-1)), -3, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSetConvertsToEveryWidth(t *testing.T) {
	k := compile(t, glsl(t, `#extension GL_EXT_shader_explicit_arithmetic_types : require
		struct All { uint64_t big; double fine; float16_t small; int16_t negative; uint8_t tiny; };
		layout(push_constant) uniform P { uint64_t big; double fine; float16_t small; int16_t negative; uint8_t tiny; };
		layout(binding = 0) buffer Out { All o; };
		void main() { o.big = big; o.fine = fine; o.small = small; o.negative = negative; o.tiny = tiny; }`), weft.Options{Device: weft.Interpreter})
	got := make([]uint64, 3)
	args := []weft.Arg{weft.Bind(0, got), weft.Set("big", uint64(math.MaxUint64)), weft.Set("fine", 0.1), weft.Set("negative", -2), weft.Set("tiny", 255)}
	wantError(t, k.Run(t.Context(), size(1), append(args, weft.Set("small", 65520))...), "65520 is not a value of type float16")
	run(t, k, size(1), append(args, weft.Set("small", 1.5))...)
	if want := []uint64{math.MaxUint64, math.Float64bits(0.1), 0xff_fffe_3e00}; !slices.Equal(got, want) {
		t.Errorf("got %#x", got)
	}
}

func TestBadArguments(t *testing.T) {
	k := compile(t, fixture(t, "move"), weft.Options{})
	bodies := []body{{mass: 1}}
	b, world, first := weft.Bind(2, bodies).InSet(1), weft.Bind(0, []float32{1, 1, 1, 1, 1}), weft.Set("first", 0)
	cyclic := []any{nil}
	cyclic[0] = cyclic
	for want, args := range map[string][]weft.Arg{
		"binding 1.2 (bodies) is given no buffer":                          {world, first},
		"binding 0 (World) is given no buffer":                             {b, first},
		"dt, of binding 0 (World), is given no value":                      {b, first, weft.Set("gravity", [3]int{})},
		"the push constants are not given: they are first int32 at offset": {b, world},
		"binding 1.2 (bodies) is given twice":                              {b, world, first, weft.Bind("Bodies", bodies)},
		"there is no binding 2: the kernel uses 0 (World), 1.2 (bodies)":   {b, world, first, weft.Bind(2, bodies)},
		"there is no binding -1":                                           {b, world, first, weft.Bind(-1, bodies)},
		`no binding is named "gravity"`:                                    {b, first, weft.Bind("gravity", bodies)},
		`no binding is named ""`:                                           {b, first, weft.Bind("", bodies)},
		"args[1] is empty":                                                 {b, {}},

		"does not start at a multiple of 4 bytes":                       {weft.Bind(2, make([]byte, 64)[1:]).InSet(1)},
		"[7]float32 has 28 bytes, but the elements of the shader's []B": {weft.Bind(2, [][7]float32{}).InSet(1)},
		"are 32 bytes apart":                    {weft.Bind(2, []struct{ a, b body }{}).InSet(1)},
		"has 0 bytes":                           {weft.Bind(2, []struct{}{}).InSet(1)},
		"string holds a pointer":                {weft.Bind(2, []string{}).InSet(1)},
		"in field p, *int holds a pointer":      {weft.Bind(2, [][4]struct{ p *int }{}).InSet(1)},
		"use int32 or uint32":                   {weft.Bind(2, []int{}).InSet(1)},
		"a bool has 1 byte":                     {weft.Bind(2, []bool{}).InSet(1)},
		"no 64-bit float there, so use float32": {weft.Bind(2, []float64{}).InSet(1)},

		"take 4 bytes, and only 2 are given":      {b, world, weft.Push(new(uint16))},
		"take 4 bytes, and only 0 are given":      {b, world, weft.Push[int32](nil)},
		"the push constants are given twice":      {b, world, weft.Push(new(int32)), weft.Push(new(int32))},
		"the push constants: cannot use int":      {b, world, weft.Push(new(0))},
		"the push constants: cannot use []uint32": {b, world, weft.Push(&[][]uint32{{0}})},

		`is named "last": the kernel has gravity, dt, first`: {b, world, weft.Set("last", 0)},
		`is named "dt[1]"`:                        {weft.Set("dt[1]", 0)},
		`is named "dt[0"`:                         {weft.Set("dt[0", 0)},
		`is named "first."`:                       {weft.Set("first.", 0)},
		`"params.first" is set twice`:             {b, world, first, weft.Set("params.first", 0)},
		"takes 3 numbers, not 1":                  {weft.Set("gravity", 1)},
		"takes 1 number, not 0":                   {weft.Set("first", []int{})},
		"takes 20 bytes, and only 4 are given":    {weft.Bind(0, []float32{1}), weft.Set("dt", 1)},
		"NaN is not a value of type int32":        {weft.Set("first", math.NaN())},
		"-2147483649 is not a value of type int3": {weft.Set("first", int64(math.MinInt32-1))},
		`"first": the value is no number`:         {weft.Set("first", "1")},
		`"dt": the value is no number`:            {weft.Set("dt", cyclic)},
	} {
		err := k.Run(t.Context(), size(1), args...)
		wantError(t, err, want)
		wantError(t, err, "testdata/move.spv: ")
	}
	if bodies[0] != (body{mass: 1}) {
		t.Errorf("a run that was refused made %v", bodies)
	}
	err := compile(t, fixture(t, "invert"), weft.Options{}).Run(t.Context(), size(1), weft.Bind(0, []uint32{0}), weft.Push(new(int32)))
	wantError(t, err, "the module has none")
}

func TestElementsThatFit(t *testing.T) {
	type pixel struct{ R, G, B, A uint8 }
	invert, move := compile(t, fixture(t, "invert"), weft.Options{}), compile(t, fixture(t, "move"), weft.Options{})
	for _, arg := range []weft.Arg{weft.Bind(0, []pixel{}), weft.Bind(0, [][3]uint32{}), weft.Bind(0, []uint16{}), weft.Bind[byte](0, nil)} {
		run(t, invert, size(1), arg)
	}
	wantError(t, invert.Run(t.Context(), size(1), weft.Bind(0, []int64{})), "int64 has 8 bytes")
	run(t, move, size(1), weft.Bind("all", [][8]float32{}), weft.Bind(0, []byte{}), weft.Set("first", 0), weft.Bind(5, []uint32{}))
}

func TestViewsOfOneBindingAndSharedNames(t *testing.T) {
	k := compile(t, glsl(t, `
		layout(binding = 0) buffer Wide { uvec4 wide[]; };
		layout(binding = 0) buffer Pairs { uvec2 pairs[]; };
		layout(binding = 1) buffer A { uint data[]; } a;
		layout(binding = 2) buffer B { uint data[]; } b;
		layout(binding = 3) uniform U { uint n; } u;
		layout(push_constant) uniform P { uint n; } p;
		void main() { pairs[2].y = wide[0].w + a.data[0] + b.data[0] + u.n + p.n; }`), weft.Options{})
	pairs := [][2]uint32{{}, {0, 1}, {}}
	args := []weft.Arg{weft.Bind("wide", pairs), weft.Bind("a", []uint32{10}), weft.Bind("B", []uint32{100})}
	wantError(t, k.Run(t.Context(), size(1), weft.Bind("data", pairs)), "fits both binding 1 (a) and binding 2 (b)")
	wantError(t, k.Run(t.Context(), size(1), weft.Set("n", 1)), `is in both binding 3 (u) and the push constants: write it as "P.n"`)
	wantError(t, k.Run(t.Context(), size(1), append(args, weft.Bind("pairs", pairs))...), "given twice")
	if run(t, k, size(1), append(args, weft.Set("u.n", 1000), weft.Set("P.n", 10000))...); pairs[2][1] != 11111 {
		t.Errorf("got %v", pairs)
	}
}
