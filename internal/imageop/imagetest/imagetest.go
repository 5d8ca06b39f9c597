// Package imagetest makes shaders that use every image instruction on every kind
// of image, with random images and samplers for them, so that devices can be compared.
//
// Each shader has its image at binding 0, reads [InputWords] floats for each invocation
// from binding 1, and writes four words for each of its results to binding 2.
package imagetest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/weft/weft/internal/texel"
)

// InputWords are a point, two gradients, and then a level of detail, a reference and an offset.
const InputWords = 16

// Shader is GLSL with a workgroup of 8.
type Shader struct {
	Name    string
	View    texel.View
	Shadow  bool
	Results []string // the expressions
	Source  string
}

var suffixes = [...]string{"1D", "2D", "3D", "Cube", "Buffer"}

func typeName(kind string, v texel.View) string {
	name := [...]string{"", "u", "u64"}[v.Scalar] + kind + suffixes[v.Dim]
	if v.Signed {
		name = "i" + name[1:]
	}
	if v.Multisampled {
		name += "MS"
	}
	if v.Arrayed {
		name += "Array"
	}
	return name
}

func first(vector string, n int) string { return vector + "." + "xyzw"[:n] }

func (s Shader) finish(declarations, body string) Shader {
	var results strings.Builder
	for i, r := range s.Results {
		fmt.Fprintf(&results, "\tresults[i * %d + %d] = bits(%s);\n", len(s.Results), i, r)
	}
	s.Source = `#version 460
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
` + declarations + `
layout(binding = 1) buffer Inputs { vec4 inputs[]; };
layout(binding = 2) buffer Results { ivec4 results[]; };
ivec4 bits(vec4 x) { return floatBitsToInt(x); }
ivec4 bits(float x) { return floatBitsToInt(vec4(x)); }
ivec4 bits(ivec4 x) { return x; }
ivec4 bits(uvec4 x) { return ivec4(x); }
ivec4 bits(ivec3 x) { return x.xyzz; }
ivec4 bits(ivec2 x) { return x.xyyy; }
ivec4 bits(int x) { return ivec4(x); }
void main() {
	int i = int(gl_GlobalInvocationID.x);
	vec4 p = inputs[4 * i], dx = inputs[4 * i + 1], dy = inputs[4 * i + 2], more = inputs[4 * i + 3];
	ivec4 at = ivec4(floor(p * 3));
	float lod = more.x, reference = more.y;
	ivec2 offset = ivec2(more.zw);
	const ivec3 fixedOffset = ivec3(-7, 2, 1);
	const ivec2 offsets[4] = { { 0, 1 }, { -8, 3 }, { 7, 7 }, { 2, -1 } };
` + results.String() + body + "}\n"
	return s
}

func views() (all []texel.View) {
	for _, dim := range []texel.Dim{texel.Dim1D, texel.Dim2D, texel.DimCube} {
		all = append(all, texel.View{Dim: dim}, texel.View{Dim: dim, Arrayed: true})
	}
	return append(all, texel.View{Dim: texel.Dim3D})
}

// Sampling lists the shaders whose image is combined with a sampler.
func Sampling() (all []Shader) {
	for _, v := range views() {
		all = append(all, sampling(v))
	}
	return append(all,
		sampling(texel.View{Dim: texel.Dim2D, Scalar: texel.Integers}), sampling(texel.View{Dim: texel.DimCube, Scalar: texel.Integers, Signed: true}),
		shadow(texel.Dim2D, "textureLod(image, vec3(p.xy, reference), lod)", "textureGather(image, p.xy, reference)",
			"textureProjLod(image, vec4(p.xy, reference, 1.5), lod)", "textureGatherOffsets(image, p.xy, reference, offsets)"),
		shadow(texel.DimCube, "textureGrad(image, vec4(p.xyz, reference), dx.xyz, dy.xyz)", "textureGather(image, p.xyz, reference)"))
}

func shadow(dim texel.Dim, results ...string) Shader {
	s := Shader{View: texel.View{Dim: dim}, Shadow: true, Results: results}
	s.Name = typeName("sampler", s.View) + "Shadow"
	return s.finish("layout(binding = 0) uniform "+s.Name+" image;", "")
}

func sampling(v texel.View) Shader {
	s, n := Shader{Name: typeName("sampler", v), View: v}, v.PointCoordinates()
	point := first("p", n)
	if v.Arrayed {
		point = first("p", n+1)
	}
	add := func(format string, args ...any) { s.Results = append(s.Results, fmt.Sprintf(format, args...)) }
	add("textureLod(image, %s, lod)", point)
	add("textureGrad(image, %s, %s, %s)", point, first("dx", n), first("dy", n))
	add("textureSize(image, i %% textureQueryLevels(image))")
	if v.Dim != texel.DimCube {
		add("textureLodOffset(image, %s, lod, %s)", point, first("fixedOffset", n))
		add("texelFetch(image, %s, int(lod))", first("at", v.TexelCoordinates()))
	}
	if v.Dim != texel.DimCube && !v.Arrayed {
		add("textureProjLod(image, vec4(p.xyz, 1.5), lod)")
	}
	if v.Dim.Axes() == 2 {
		add("textureGather(image, %s)", point)
	}
	if v.Dim == texel.Dim2D {
		add("textureGatherOffset(image, %s, offset, 1)", point)
		add("textureGatherOffsets(image, %s, offsets, 3)", point)
	}
	return s.finish("layout(binding = 0) uniform "+s.Name+" image;", "")
}

// Storage lists the shaders that read their image, and write one like it at binding 3.
func Storage() (all []Shader) {
	for _, v := range append(views(), texel.View{Dim: texel.DimBuffer}, texel.View{Dim: texel.Dim2D, Arrayed: true, Multisampled: true},
		texel.View{Dim: texel.Dim2D, Scalar: texel.Integers}, texel.View{Dim: texel.Dim2D, Scalar: texel.Integers, Signed: true},
		texel.View{Dim: texel.Dim2D, Scalar: texel.LongIntegers, Signed: true}) {
		all = append(all, storage(v))
	}
	return all
}

func storage(v texel.View) Shader {
	s, n := Shader{Name: typeName("image", v), View: v}, v.TexelCoordinates()
	anywhere, own := first("at", n), first("ivec3(i % 16 - 1, i / 16 % 4, i / 64)", n)
	if v.Multisampled {
		anywhere, own = anywhere+", at.w", own+", i % 5"
	}
	load, value := "imageLoad(image, %s)", "p"
	switch v.Scalar {
	case texel.Integers:
		if value = "ivec4(p * p * p * 300)"; !v.Signed {
			value = "uvec4(" + value + ")"
		}
	case texel.LongIntegers:
		load, value = "unpackInt2x32(imageLoad(image, %s).x + 1)", "i64vec4(p * 1e12)"
	}
	s.Results = []string{fmt.Sprintf(load, anywhere), fmt.Sprintf(load, own), "imageSize(image)"}
	if v.Multisampled {
		s.Results = append(s.Results, "imageSamples(image)")
	}
	return s.finish(fmt.Sprintf("layout(binding = 0) uniform readonly %s image;\nlayout(binding = 3) uniform writeonly %[1]s target;", s.Name),
		fmt.Sprintf("\tif (i < %d) imageStore(target, %s, %s);\n", [...]int{1: 16, 2: 64, 3: 1 << 20}[n], own, value))
}

// Formats lists those that a view takes.
func Formats(v texel.View) (all []texel.Format) {
	for i := range texel.Formats {
		if info := &texel.Formats[i]; info.Scalar() == v.Scalar && (info.Kind == texel.Sint) == v.Signed {
			all = append(all, info.Format)
		}
	}
	return all
}

// Image returns a small image of random texels that suits a view. Floats are between -1 and 1.
func Image(random *rand.Rand, v texel.View, format texel.Format, mipmapped bool) texel.Image {
	extent := [3]uint32{1, 1, 1}
	for axis := range v.Dim.Axes() {
		extent[axis] = 1 + random.Uint32N(13)
	}
	s := texel.Shape{Format: format, Width: extent[0], Height: extent[1], Depth: extent[2], Layers: 1, Levels: 1, Samples: 1}
	if v.Arrayed {
		s.Layers += random.Uint32N(3)
	}
	if v.Dim == texel.DimCube {
		s.Height, s.Layers = s.Width, 6*s.Layers
	}
	if v.Multisampled {
		s.Samples = 4
	} else if mipmapped {
		s.Levels = s.MaxLevels()
	}
	im, info := texel.Allocate(s), format.Info()
	for i := range im.Data {
		im.Data[i] = byte(random.Uint32())
	}
	if info.Kind == texel.Float || info.Kind == texel.Ufloat || info.Kind == texel.SharedExponent {
		cursor := texel.NewCursor(im)
		for i := range uint32(s.LevelStart(s.Levels)) {
			var color [4]float64
			for channel := range color {
				if color[channel] = random.Float64(); !info.Depth {
					color[channel] = 2*color[channel] - 1
				}
			}
			cursor.Set(i, color)
		}
	}
	return im
}

// Sampler returns a random one that the shader may use.
func (s Shader) Sampler(random *rand.Rand) texel.Sampler {
	state := texel.Sampler{Border: texel.Border(random.IntN(3)), MaxLOD: texel.NoMaxLOD}
	if s.View.Scalar == texel.Floats {
		state.Mag, state.Min, state.Mip = texel.Filter(random.IntN(2)), texel.Filter(random.IntN(2)), texel.Filter(random.IntN(2))
	}
	for axis := range state.Wrap {
		state.Wrap[axis] = texel.Wrap(random.IntN(5))
	}
	if s.Shadow {
		state.Compare = texel.Never + texel.Compare(random.IntN(8))
	}
	if random.IntN(2) == 0 {
		state.LODBias, state.MinLOD, state.MaxLOD = random.Float32()-0.5, random.Float32()-0.7, 1+2*random.Float32()
	}
	return state
}

// Inputs returns those of some invocations. Points reach well beyond the edges.
func Inputs(random *rand.Rand, invocations int) []float32 {
	inputs := make([]float32, invocations*InputWords)
	for i := range inputs {
		switch x := 2*random.Float32() - 1; {
		case i%InputWords < 4:
			inputs[i] = 0.5 + 2*x
		case i%InputWords < 12:
			inputs[i] = x * x * x / 2
		case i%InputWords == 12:
			inputs[i] = 1 + 2*x
		case i%InputWords == 13:
			inputs[i] = 0.5 + x
		default:
			inputs[i] = 7 * x
		}
	}
	return inputs
}
