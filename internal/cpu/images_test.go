package cpu_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/guard"
	"github.com/weft/weft/internal/imageop/imagetest"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/texel"
)

var imageRounds = flag.Int("image-rounds", 0, "if not 0, run every generated image shader, on so many images")

// someOf keeps the named shaders unless all are asked for, since glslang is slow.
func someOf(all []imagetest.Shader, names ...string) []imagetest.Shader {
	return slices.DeleteFunc(all, func(s imagetest.Shader) bool { return *imageRounds == 0 && !slices.Contains(names, s.Name) })
}

func imageModule(t testing.TB, code []byte) *ir.Module {
	t.Helper()
	needBackEnd(t)
	m, err := spirv.Read(code)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func imageKernel(t testing.TB, m *ir.Module, options cpu.Options) *cpu.Kernel {
	t.Helper()
	k, err := compile(m, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}

// runOnImages is runGuarded with the images between guard pages too. They end the results.
func runOnImages(kernel runner, d launch.Dispatch, atEnd bool) ([][]byte, error) {
	d.Images = slices.Clone(d.Images)
	for i := range d.Images {
		image := &d.Images[i]
		memory, free, err := guard.Alloc(len(image.Data), image.Format.Alignment(), atEnd)
		if err != nil {
			return nil, err
		}
		defer free()
		image.Data = memory[:copy(memory, image.Data)]
	}
	results, err := runGuarded(kernel, d, atEnd)
	for _, image := range d.Images {
		results = append(results, slices.Clone(image.Data))
	}
	return results, err
}

// sameOnImages compares a kernel with the interpreter, and returns the fault that both end with.
func sameOnImages(t *testing.T, m *ir.Module, k *cpu.Kernel, d *launch.Dispatch, checkBounds bool) *launch.Fault {
	t.Helper()
	program, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	program.CheckBounds = checkBounds
	want, wantErr := runOnImages(program, *d, true)
	var fault *launch.Fault
	if wantErr != nil && !errors.As(wantErr, &fault) {
		t.Fatal(wantErr)
	}
	for _, atEnd := range []bool{true, false} {
		got, err := runOnImages(k, *d, atEnd)
		if !reflect.DeepEqual(err, wantErr) {
			t.Fatalf("got the error %v, and the interpreter has %v", err, wantErr)
		}
		if err == nil {
			if err := firstDifference(withOneNaN(got), withOneNaN(want)); err != nil {
				t.Fatalf("%v, for %v and %+v", err, d.Images[0].Shape, d.Samplers)
			}
		}
	}
	return fault
}

func sameWithoutFault(t *testing.T, m *ir.Module, k *cpu.Kernel, d *launch.Dispatch) {
	t.Helper()
	if fault := sameOnImages(t, m, k, d, false); fault != nil {
		t.Fatal(fault)
	}
}

// withOneNaN drops the signs of the quiet NaNs that arithmetic makes.
func withOneNaN(results [][]byte) [][]byte {
	for _, data := range results {
		for i := range len(data) / 4 {
			if wordAt(data, i) == 0xffc00000 {
				data[4*i+3] = 0x7f
			}
		}
	}
	return results
}

// imageDispatch has inputs of which some are huge, infinite or NaN.
func imageDispatch(random *rand.Rand, results int) *launch.Dispatch {
	const groups = 19
	odd := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e38, -3e38, 1 << 31, -1 << 31, -1e-10, 0, 1, -1, 0.5}
	var words []uint32
	for _, x := range imagetest.Inputs(random, 8*groups) {
		if random.IntN(12) == 0 {
			x = odd[random.IntN(len(odd))]
		}
		words = append(words, math.Float32bits(x))
	}
	return dispatchOf(groups, nil, bytesOf(words...), make([]byte, 16*results*8*groups))
}

func TestSamplingIsTheInterpreters(t *testing.T) {
	for i, shader := range someOf(imagetest.Sampling(), "sampler2DArray", "sampler3D", "samplerCubeArray", "sampler2DShadow") {
		t.Run(shader.Name, func(t *testing.T) {
			random, m := rand.New(rand.NewPCG(uint64(i), 1)), imageModule(t, spirvtest.GLSL(t, shader.Source))
			options := variants[i%3]
			options.FastMath = i%2 == 0 && shader.View.Dim == texel.DimCube // which must leave sampling alone
			k, formats := imageKernel(t, m, options), imagetest.Formats(shader.View)
			for round := range max(*imageRounds, 6) {
				d := imageDispatch(random, len(shader.Results))
				d.Images = []launch.Image{{Image: imagetest.Image(random, shader.View, formats[random.IntN(len(formats))], round%3 > 0)}}
				d.Samplers = []launch.Sampler{{Sampler: shader.Sampler(random)}}
				d.Samplers[0].Unnormalized = round%6 == 0 && i%2 == 1
				sameWithoutFault(t, m, k, d)
			}
		})
	}
}

func TestStorageImagesAreTheInterpreters(t *testing.T) {
	for i, shader := range someOf(imagetest.Storage(), "image2D", "image2DMSArray", "iimage2D", "i64image2D") {
		t.Run(shader.Name, func(t *testing.T) {
			random, m := rand.New(rand.NewPCG(uint64(i), 2)), imageModule(t, spirvtest.GLSL(t, shader.Source))
			k, formats := imageKernel(t, m, variants[i%3]), imagetest.Formats(shader.View)
			if !strings.HasSuffix(shader.Name, "2D") {
				random.Shuffle(len(formats), reflect.Swapper(formats))
				formats = formats[:min(max(*imageRounds, 3), len(formats))]
			}
			var d *launch.Dispatch
			for _, format := range formats {
				d = imageDispatch(random, len(shader.Results))
				for _, binding := range []uint32{0, 3} {
					d.Images = append(d.Images, launch.Image{Slot: launch.Slot{Binding: binding}, Image: imagetest.Image(random, shader.View, format, false)})
				}
				sameWithoutFault(t, m, k, d)
			}
			if fault := sameOnImages(t, m, imageKernel(t, m, cpu.Options{CheckBounds: true}), d, true); fault == nil {
				t.Error("no coordinate is reported as out of bounds")
			}
		})
	}
}

const imageHeader = `#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
layout(binding = 1) buffer Inputs { vec4 inputs[]; };
layout(binding = 2) buffer Results { vec4 results[]; };
#define i int(gl_GlobalInvocationID.x)
#define p inputs[4 * i]
`

var plane = texel.View{Dim: texel.Dim2D}

// bindImages adds an image of each format at a binding.
func bindImages(d *launch.Dispatch, random *rand.Rand, binding uint32, formats ...texel.Format) {
	for i, format := range formats {
		slot := launch.Slot{Binding: binding, Element: uint32(i)}
		d.Images = append(d.Images, launch.Image{Slot: slot, Image: imagetest.Image(random, plane, format, i%2 == 1)})
	}
}

func bindSamplers(d *launch.Dispatch, random *rand.Rand, binding uint32, count uint32) {
	for i := range count {
		slot := launch.Slot{Binding: binding, Element: i}
		d.Samplers = append(d.Samplers, launch.Sampler{Slot: slot, Sampler: imagetest.Shader{}.Sampler(random)})
	}
}

func TestArraysOfImagesAndSamplers(t *testing.T) {
	m := imageModule(t, spirvtest.GLSL(t, imageHeader+`
layout(binding = 0) uniform texture2D textures[];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4) uniform sampler2D combined[2][2];
layout(binding = 5) uniform image2D targets[3];
vec4 look(texture2D t, sampler s) { return textureLod(sampler2D(t, s), p.xy, p.z); }
void main() {
	results[4 * i] = look(textures[nonuniformEXT(i % 7 - (i == 40 ? 9 : 0))], samplers[nonuniformEXT(i / 3 % 3)]);
	results[4 * i + 1] = vec4(textureSize(textures[gl_NumWorkGroups.y], 0), textureQueryLevels(textures[i / 8]), 0);
	results[4 * i + 2] = texelFetch(combined[i % 3][i / 16 % 3], ivec2(i % 2), 0);
	results[4 * i + 3] = textureLod(combined[1][0], p.xy, 0);
	imageStore(targets[nonuniformEXT(i % 4)], ivec2(i / 4 % 8, i / 32), p);
}`))
	random := rand.New(rand.NewPCG(3, 3))
	for _, options := range []cpu.Options{variants[0], variants[3], {CheckBounds: true}} {
		d := imageDispatch(random, 4)
		bindImages(d, random, 0, texel.RGBA8, texel.R16F, texel.RGBA8, texel.R16F, texel.RG32F)
		bindSamplers(d, random, 3, 2)
		bindImages(d, random, 4, texel.R8, texel.R8, texel.R8, texel.R8)
		bindSamplers(d, random, 4, 4)
		bindImages(d, random, 5, texel.RGBA32F, texel.RG8, texel.RGBA8)
		if fault := sameOnImages(t, m, imageKernel(t, m, options), d, options.CheckBounds); (fault != nil) != options.CheckBounds {
			t.Errorf("the fault is %v", fault)
		}
	}
}

func TestHandlesChosenInFunctions(t *testing.T) {
	m := imageModule(t, spirvtest.HLSL(t, "comp", `
[[vk::binding(0)]] Texture2D<float4> first;
[[vk::binding(2)]] RWStructuredBuffer<float4> results;
[[vk::binding(3)]] Texture2D<float4> second;
[[vk::binding(4)]] SamplerState state;
struct Pair { Texture2D<float4> image; SamplerState state; };
Pair choose(uint i) { Pair p; p.state = state; p.image = first; if (i % 3 == 0) p.image = second; return p; }
[numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
	Pair p = choose(id.x);
	results[id.x] = p.image.SampleLevel(p.state, float2(id.x, 3) / 17.0, 0);
}`, "-Od"))
	random := rand.New(rand.NewPCG(4, 4))
	d := imageDispatch(random, 1)
	bindImages(d, random, 0, texel.RGBA8)
	bindImages(d, random, 3, texel.RG16F)
	bindSamplers(d, random, 4, 1)
	sameWithoutFault(t, m, imageKernel(t, m, variants[0]), d)
}

func TestAtomicsOnTexels(t *testing.T) {
	m := imageModule(t, spirvtest.GLSL(t, imageHeader+`
layout(binding = 0, r32ui) uniform uimage2D counts;
layout(binding = 3, r32i) uniform iimage2D least[2];
layout(binding = 4, r64ui) uniform u64image2D wide;
layout(binding = 5, r32f) uniform image2D sums;
void main() {
	ivec2 at = ivec2(p.xy * 3);
	imageAtomicAdd(counts, at, i);
	imageAtomicMin(least[i % 3], at.yx, -i << 24);
	imageAtomicAdd(wide, at, 0xffffffffUL * i);
	imageAtomicAdd(sums, at, 0x40000);
	if (i < 16) results[i].x = imageAtomicCompSwap(least[1], ivec2(i, 12), 0, 1) == 0 ? 1 : 2;
}`))
	random := rand.New(rand.NewPCG(5, 5))
	for _, options := range []cpu.Options{variants[0], variants[1], {CheckBounds: true}} {
		d := imageDispatch(random, 1)
		bindImages(d, random, 0, texel.R32UI)
		bindImages(d, random, 3, texel.R32I, texel.R32I)
		bindImages(d, random, 4, texel.R64UI)
		bindImages(d, random, 5, texel.R32F)
		clear(d.Images[4].Data) // so that the order of the sums does not matter
		if fault := sameOnImages(t, m, imageKernel(t, m, options), d, options.CheckBounds); (fault != nil) != options.CheckBounds {
			t.Errorf("the fault is %v", fault)
		}
	}
}

func TestTwoBindingsOfOneImage(t *testing.T) {
	m := imageModule(t, spirvtest.GLSL(t, imageHeader+`
layout(binding = 0, r32f) uniform image2D a;
layout(binding = 3, r32f) uniform image2D b;
void main() {
	ivec2 at = ivec2(i, 0);
	float before = imageLoad(a, at).x;
	imageStore(b, at, vec4(before + 1));
	float between = imageLoad(a, at).x;
	results[i].x = 5;
	imageStore(b, at, vec4(between + imageLoad(a, at).x));
}`))
	image := texel.Allocate(texel.Shape{Format: texel.R32F, Width: 4 * 64, Height: 1, Depth: 1, Layers: 1, Levels: 1, Samples: 1})
	d := dispatchOf(8, nil, nil, make([]byte, 16*64))
	d.Images = []launch.Image{{Image: image}, {Slot: launch.Slot{Binding: 3}, Image: image}}
	if err := imageKernel(t, m, variants[0]).Run(context.Background(), d); err != nil {
		t.Fatal(err)
	}
	if got := texel.NewCursor(image).Get(63)[0]; got != 2 {
		t.Errorf("got %v, want 2", got)
	}
}

func TestMisusesAreFaults(t *testing.T) {
	m := imageModule(t, spirvtest.GLSL(t, imageHeader+`
layout(binding = 0) uniform sampler2DShadow depths;
layout(binding = 3) uniform usampler2D integers;
void main() { if (i >= 5) results[i] = vec4(textureLod(depths, p.xyz, 0), textureLod(integers, p.xy, 0).xyz); }`))
	random, k := rand.New(rand.NewPCG(6, 6)), imageKernel(t, m, variants[0])
	d := imageDispatch(random, 1)
	bindImages(d, random, 0, texel.D16)
	bindImages(d, random, 3, texel.R8UI)
	for want, samplers := range map[texel.Misuse][2]texel.Sampler{
		texel.NothingToCompare: {}, texel.FilteredIntegers: {{Compare: texel.Less}, {Mip: texel.Linear}},
	} {
		d.Samplers = []launch.Sampler{{Sampler: samplers[0]}, {Slot: launch.Slot{Binding: 3}, Sampler: samplers[1]}}
		if fault := sameOnImages(t, m, k, d, false); fault == nil || fault.Cause() != want.String() || fault.Invocation[0] != 5 {
			t.Errorf("got %v, want %q in invocation 5", fault, want)
		}
	}
}

func TestImageInstructionsThatAreRefused(t *testing.T) {
	const extensions = "#version 460\n#extension GL_ARB_sparse_texture2 : require\n#extension GL_AMD_texture_gather_bias_lod : require\n"
	for want, use := range map[string]string{
		"OpImageSparseFetch is not supported":    "sparseTexelFetchARB(s, ivec2(0), 0, result)",
		"the image operand Lod is not supported": "result = textureGatherLodAMD(s, vec2(0), 1)",
	} {
		m := imageModule(t, spirvtest.GLSL(t, extensions+
			"layout(binding = 0) uniform sampler2D s; layout(binding = 1) buffer B { vec4 result; }; void main() { "+use+"; }"))
		_, compiling := compile(m, cpu.Options{})
		_, interpreting := interp.New(m, m.EntryPoints[0])
		for _, err := range []error{compiling, interpreting} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

const invertPixels = `#version 460
#extension GL_EXT_shader_image_load_formatted : require
layout(local_size_x = %d, local_size_y = %d) in;
layout(binding = 0) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	imageStore(target, at, 1 - imageLoad(source, at));
}`

func TestRowsOfTexelsAreVectorAccesses(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {8, 8}} {
		var listing string
		seen := map[mir.Op]bool{}
		options := cpu.Options{Observe: func(g frame.Geometry, f *mir.Func, _ []byte) {
			for v := mir.Value(1); g.Guessing && int(v) < f.NumValues(); v++ {
				seen[f.Op(v)] = true
			}
			listing += f.String()
		}}
		imageKernel(t, imageModule(t, spirvtest.GLSL(t, fmt.Sprintf(invertPixels, size[0], size[1]))), options)
		for op, wanted := range map[mir.Op]bool{mir.VStore: true, mir.Gather: false, mir.EachLane: false, mir.VStoreMasked: false, mir.VLoadMasked: false} {
			if seen[op] != wanted {
				t.Fatalf("with a workgroup of %v, %v is there: %v\n%s", size, op, !wanted, listing)
			}
		}
	}
}

func TestVariantsAreKeptAndBounded(t *testing.T) {
	compiled := 0
	options := cpu.Options{Observe: func(g frame.Geometry, _ *mir.Func, _ []byte) {
		if !g.Guessing {
			compiled++
		}
	}}
	k := imageKernel(t, imageModule(t, spirvtest.GLSL(t, fmt.Sprintf(invertPixels, 8, 8))), options)
	random := rand.New(rand.NewPCG(7, 7))
	var all []*launch.Dispatch
	for _, format := range imagetest.Formats(plane) {
		for _, mipmapped := range []bool{false, true} {
			d, source := dispatchOf(1), texel.Shape{Format: format, Width: 4, Height: 4, Depth: 1, Layers: 1, Levels: 1, Samples: 1}
			if mipmapped {
				source.Levels = 2
			}
			d.Images = []launch.Image{{Image: texel.Allocate(source)}}
			bindImages(d, random, 1, texel.RGBA8)
			all = append(all, d)
		}
	}
	run := func(d *launch.Dispatch) {
		if err := k.Run(context.Background(), d); err != nil || d.Images[1].Data[0] != 255 {
			t.Errorf("%v: %v, and red is %d", d.Images[0].Shape, err, d.Images[1].Data[0])
		}
	}
	run(all[0])
	var runs sync.WaitGroup
	for _, d := range all[1:40] {
		runs.Go(func() { run(d) })
	}
	runs.Wait()
	before := compiled
	if run(all[0]); compiled != before+1 {
		t.Errorf("the oldest variant is compiled %d times after 39 others, want once", compiled-before)
	}
	allocations := math.Inf(1)
	for range 20 { // a pool may drop what it holds
		allocations = min(allocations, testing.AllocsPerRun(1, func() { run(all[0]) }))
	}
	if compiled != before+1 || allocations > 0 {
		t.Errorf("a warm run allocates %v times, and compiles %d", allocations, compiled-before-1)
	}
}

// The operands that the generated shaders lack, in a workgroup that cooperates.
func TestRarerImageOperands(t *testing.T) {
	m := imageModule(t, spirvtest.GLSL(t, strings.Replace(imageHeader, "layout(", `#extension GL_AMD_gpu_shader_half_float : require
#extension GL_AMD_gpu_shader_half_float_fetch : require
#extension GL_AMD_shader_image_load_store_lod : require
#extension GL_ARB_sparse_texture_clamp : require
layout(`, 1)+`
layout(binding = 0) uniform sampler2D plane;
layout(binding = 3) uniform f16sampler2D halves;
layout(binding = 4, rg16f) uniform f16image2D target;
layout(binding = 5) uniform samplerBuffer row;
layout(binding = 6) uniform image2D chain[2];
shared vec4 passed[8];
void main() {
	passed[i % 8] = texelFetchOffset(plane, ivec2(i % 8, i / 8), 0, ivec2(-2, 1));
	barrier();
	results[6 * i] = passed[7 - i % 8];
	results[6 * i + 1] = textureGradOffset(plane, p.xy, p.zw, p.wz, ivec2(3, -4));
	results[6 * i + 2] = textureGradClampARB(plane, p.xy, vec2(0), p.zw / 9, p.w);
	results[6 * i + 3] = vec4(textureLod(halves, f16vec2(p.xy), float16_t(p.z)));
	results[6 * i + 4] = texelFetch(row, i - 3) + textureSize(row);
	results[6 * i + 5] = imageLoadLodAMD(chain[1], ivec2(i % 3), i % 5);
	imageStore(target, ivec2(i % 8, i / 8), f16vec4(p));
}`))
	random := rand.New(rand.NewPCG(8, 8))
	for _, options := range variants[:5] {
		d := imageDispatch(random, 6)
		d.Images = []launch.Image{{Image: imagetest.Image(random, plane, texel.RGBA8SRGB, true)}}
		bindSamplers(d, random, 0, 1)
		bindImages(d, random, 3, texel.RGBA16)
		bindSamplers(d, random, 3, 1)
		bindImages(d, random, 4, texel.RG16F)
		d.Images = append(d.Images, launch.Image{Slot: launch.Slot{Binding: 5}, Image: imagetest.Image(random, texel.View{Dim: texel.DimBuffer}, texel.RGB32F, false)})
		bindImages(d, random, 6, texel.R8, texel.R8)
		sameWithoutFault(t, m, imageKernel(t, m, options), d)
	}
}
