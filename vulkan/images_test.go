package vulkan_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/vulkan"
)

// numbered returns an image whose words count up, as floats if it holds those.
func numbered(shape weft.Image) *weft.Image {
	im := must(weft.NewImage(shape))
	for i := range len(im.Data) / 4 {
		word := uint32(i)
		switch im.Format {
		case weft.R32F, weft.RGBA32F:
			word = math.Float32bits(float32(i))
		case weft.D32F:
			word = math.Float32bits(float32(i) / 16)
		}
		binary.LittleEndian.PutUint32(im.Data[4*i:], word)
	}
	return im
}

func TestStorageImages(t *testing.T) {
	m := glsl(t, `layout(binding = 0, r32ui) uniform uimage1D a;
		layout(binding = 1, r32ui) uniform uimage1DArray b;
		layout(binding = 2, r32ui) uniform uimage2D c;
		layout(binding = 3, r32ui) uniform uimage2DArray d;
		layout(binding = 4, r32ui) uniform uimage3D e;
		layout(binding = 5, r32ui) uniform uimageCube f;
		layout(binding = 6, r32ui) uniform uimageCubeArray g;
		layout(binding = 7, r32ui) uniform uimageBuffer h;
		layout(binding = 8, r32ui) uniform uimage2DMS i;
		layout(binding = 9, rgba8ui) uniform uimage2DMSArray j;
		#define BUMP(image, at) imageStore(image, at, imageLoad(image, at) + 100);
		void main() {
			BUMP(a, 2) BUMP(b, ivec2(2, 1)) BUMP(c, ivec2(1, 1)) BUMP(d, ivec3(1, 0, 1)) BUMP(e, ivec3(2, 1, 1))
			BUMP(f, ivec3(1, 0, 4)) BUMP(g, ivec3(0, 1, 7))
			imageAtomicAdd(h, 3, 100u);
			imageStore(i, ivec2(2, 1), 3, imageLoad(i, ivec2(2, 1), 3) + 100);
			imageStore(j, ivec3(1, 1, 1), 2, imageLoad(j, ivec3(1, 1, 1), 2) + uvec4(100, 0, 0, 0));
		}`)
	cases := []struct {
		shape  weft.Image
		bumped int
	}{
		{weft.Image{Width: 3}, 2}, {weft.Image{Width: 3, Layers: 2}, 5}, {weft.Image{Width: 3, Height: 2, Levels: 2}, 4},
		{weft.Image{Width: 3, Height: 2, Layers: 2}, 7}, {weft.Image{Width: 3, Height: 2, Depth: 2}, 11},
		{weft.Image{Width: 2, Height: 2, Layers: 6}, 17}, {weft.Image{Width: 2, Height: 2, Layers: 12}, 30}, {weft.Image{Width: 5}, 3},
		{weft.Image{Width: 3, Height: 2, Samples: 4}, 23}, {weft.Image{Format: weft.RGBA8UI, Width: 3, Height: 2, Layers: 2, Samples: 4}, 42},
	}
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		var host, copies []*weft.Image
		var residents []*vulkan.Image
		var hostArgs, residentArgs []weft.Arg
		for i, c := range cases {
			if c.shape.Format == 0 {
				c.shape.Format = weft.R32UI
			}
			host, copies, residents = append(host, numbered(c.shape)), append(copies, numbered(c.shape)), append(residents, must(vulkan.NewImage(gpu, c.shape)))
			hostArgs, residentArgs = append(hostArgs, weft.BindImage(i, host[i])), append(residentArgs, vulkan.BindImage(i, residents[i]))
			check(t, residents[i].Download(t.Context(), copies[i]))
			wantEqual(t, slices.Max(copies[i].Data), 0)
			check(t, residents[i].Upload(t.Context(), host[i]))
		}
		k := compile(t, m, gpu)
		var batch vulkan.Batch
		for _, args := range [][]weft.Arg{hostArgs, residentArgs, hostArgs, residentArgs} {
			check(t, batch.Add(k, groups(1), args...))
		}
		check(t, batch.Run(t.Context()))
		for i, c := range cases {
			want := numbered(*host[i])
			want.Data[4*c.bumped] += 200
			check(t, residents[i].Download(t.Context(), copies[i]))
			if !bytes.Equal(host[i].Data, want.Data) || !bytes.Equal(copies[i].Data, want.Data) {
				t.Errorf("binding %d:\n   host %v\n device %v\n   want %v", i, host[i].Data, copies[i].Data, want.Data)
			}
		}
	})
}

func TestSampling(t *testing.T) {
	m := glsl(t, `layout(binding = 0) buffer Out { float r[]; };
		layout(binding = 1) uniform sampler2D a[2];
		layout(binding = 2) uniform texture2D b;
		layout(binding = 3) uniform sampler s;
		layout(binding = 4) uniform usampler1D c;
		layout(binding = 5) uniform sampler2DShadow d;
		layout(binding = 6) uniform samplerBuffer e;
		layout(binding = 7) uniform samplerCube f;
		layout(binding = 8) uniform sampler2DMS g;
		layout(binding = 9) uniform sampler3D h;
		void main() {
			r[0] = textureLod(a[0], vec2(0.5, 0.125), 0).r;
			r[1] = textureLod(a[0], vec2(0.75, 0.25), 1).r;
			r[2] = textureLod(a[1], vec2(2.5, 1.5), 0).r;
			r[3] = textureLod(sampler2D(b, s), vec2(1.375, -1), 0).r;
			r[4] = textureLod(c, -1, 0).r;
			r[5] = textureLod(d, vec3(0.9, 0.9, 0.1), 0) + 10 * textureLod(d, vec3(0.1, 0.1, 0.1), 0);
			r[6] = texelFetch(e, 1).z;
			r[7] = textureLod(f, vec3(0, -1, 0), 0).r;
			r[8] = texelFetch(g, ivec2(1, 0), 2).r;
			r[9] = textureLod(h, vec3(0.9, 0.9, 0.5), 0).r;
		}`)
	gpu, got := vulkantest.Open(t), make([]float32, 10)
	levels, flat := numbered(weft.Image{Format: weft.R32F, Width: 4, Height: 4, Levels: 3}), numbered(weft.Image{Format: weft.R32F, Width: 4, Height: 4})
	args := []weft.Arg{
		weft.BindImage(9, flat), weft.BindSampler(9, weft.Sampler{}),
		weft.BindSampler(1, weft.Sampler{Mag: weft.Linear, Min: weft.Linear}), weft.BindImage(1, levels),
		weft.BindImage(5, numbered(weft.Image{Format: weft.D32F, Width: 2, Height: 2})), weft.BindSampler(5, weft.Sampler{Compare: weft.CompareLess}),
		weft.Bind(0, got),
		weft.BindImage(1, flat).Element(1), weft.BindSampler(1, weft.Sampler{Unnormalized: true, WrapX: weft.ClampToEdge, WrapY: weft.ClampToEdge}).Element(1),
		weft.BindImage(2, levels), weft.BindSampler(3, weft.Sampler{WrapX: weft.MirroredRepeat, WrapY: weft.ClampToEdge}),
		weft.BindImage(4, numbered(weft.Image{Format: weft.R32UI, Width: 2})), weft.BindSampler(4, weft.Sampler{WrapX: weft.ClampToBorder, Border: weft.OpaqueWhite}),
		weft.BindImage(6, numbered(weft.Image{Format: weft.RGBA32F, Width: 2})),
		weft.BindImage(7, numbered(weft.Image{Format: weft.R32F, Layers: 6})), weft.BindSampler(7, weft.Sampler{}),
		weft.BindImage(8, numbered(weft.Image{Format: weft.R32F, Width: 2, Samples: 4})), weft.BindSampler(8, weft.Sampler{}),
	}
	k := compile(t, m, gpu)
	check(t, k.Run(t.Context(), groups(1), args...))
	wantEqual(t, got, []float32{1.5, 17, 6, 2, 1, 1, 6, 3, 6, 15})

	with := func(i int, arg weft.Arg) error {
		return k.Run(t.Context(), groups(1), slices.Replace(slices.Clone(args), i, i+1, arg)...)
	}
	wantRefusal(t, with(0, vulkan.BindImage(9, must(vulkan.NewImage(gpu, *flat)))), "can be bound only as a 2D image")
	wantRefusal(t, with(2, weft.BindSampler(1, weft.Sampler{LODBias: 1000})), `element 0 of binding 1 ("a"): a bias of 1000`)
	wantRefusal(t, with(3, weft.BindImage(1, numbered(weft.Image{Format: weft.R32F, Width: 1 << 17}))), "maxImageDimension2D")
	wantRefusal(t, with(4, weft.BindImage(5, flat)), "needs a depth format")
	wantRefusal(t, errorOf(vulkan.NewImage(gpu, weft.Image{Format: weft.R32F, Height: 2, Samples: 64})), "with 64 samples")
	wantError(t, must(vulkan.NewImage(gpu, *flat)).Upload(t.Context(), levels), nil, "and the other is")
}

func TestOneImageAtTwoBindings(t *testing.T) {
	m := glsl(t, `layout(binding = 0, r32ui) uniform uimage2D a; layout(binding = 1, r32ui) uniform uimage2D b;
		void main() { imageAtomicAdd(a, ivec2(0, 1), 10u); imageAtomicAdd(b, ivec2(0, 1), 100u); }`)
	im := numbered(weft.Image{Format: weft.R32UI, Height: 2})
	check(t, compile(t, m, vulkantest.Open(t)).Run(t.Context(), groups(1), weft.BindImage(0, im), weft.BindImage(1, im)))
	wantEqual(t, im.Data[4], 111)
}

func TestImagesThatShareMemory(t *testing.T) {
	m := glsl(t, `layout(binding = 0, r32ui) uniform uimage2D coarse; layout(binding = 1, r32ui) uniform uimage2D fine;
		layout(binding = 2, r32ui) uniform uimage2D source; layout(binding = 3) buffer Words { uint words[]; };
		void main() { imageStore(coarse, ivec2(0), imageLoad(source, ivec2(1)) + 100); imageStore(fine, ivec2(0), uvec4(200)); words[1] = 300; }`)
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		k, chain := compile(t, m, gpu), numbered(weft.Image{Format: weft.R32UI, Width: 8, Height: 8, Levels: 2})
		level0, level1 := must(chain.Layer(0, 0)), must(chain.Layer(1, 0))
		run := func(coarse *weft.Image, words []byte) error {
			return k.Run(t.Context(), groups(1), weft.BindImage(0, coarse), weft.BindImage(1, chain), weft.BindImage(2, level0), weft.Bind(3, words))
		}
		check(t, run(level1, make([]byte, 8)))
		wantEqual(t, []byte{chain.Data[0], level1.Data[0]}, []byte{200, 109})
		wantRefusal(t, run(level1, chain.Data), `binding 0 ("coarse"): it shares memory with binding 3`)
		wantRefusal(t, run(level0, make([]byte, 8)), `binding 0 ("coarse"): it shares memory with binding 1`)
	})
}

func TestLookupsThatVulkanLeavesUndefined(t *testing.T) {
	k := compile(t, glsl(t, `layout(binding = 0, rgba8) uniform image2D result;
		layout(binding = 1) uniform texture2D colour; layout(binding = 2) uniform sampler plain;
		layout(binding = 3) uniform texture2D depth; layout(binding = 4) uniform samplerShadow shadow;
		layout(binding = 5) uniform utexture3D counts; layout(binding = 6) uniform sampler nearest;
		void main() {
			imageStore(result, ivec2(0), textureLod(sampler2D(colour, plain), vec2(0), 0) +
				textureLod(sampler2DShadow(depth, shadow), vec3(0), 0) + textureLod(usampler3D(counts, nearest), vec3(0), 0));
		}`), vulkantest.Open(t))
	image := func(format weft.Format) *weft.Image {
		return must(weft.NewImage(weft.Image{Format: format, Width: 2, Levels: 2}))
	}
	args := []weft.Arg{
		weft.BindImage(0, image(weft.RGBA8)), weft.BindImage(1, image(weft.RGBA8)), weft.BindSampler(2, weft.Sampler{Mag: weft.Linear}),
		weft.BindImage(3, image(weft.D32F)), weft.BindSampler(4, weft.Sampler{Compare: weft.CompareLess}),
		weft.BindImage(5, image(weft.R32UI)), weft.BindSampler(6, weft.Sampler{}),
	}
	check(t, k.Run(t.Context(), groups(1), args...))
	with := func(i int, arg weft.Arg) error {
		return k.Run(t.Context(), groups(1), slices.Replace(slices.Clone(args), i, i+1, arg)...)
	}
	unnormalized := weft.Sampler{Unnormalized: true, WrapX: weft.ClampToEdge, WrapY: weft.ClampToEdge}
	wantRefusal(t, with(0, weft.BindImage(0, image(weft.BGRA8))), "an image of bgra8 cannot stand for that")
	wantRefusal(t, with(2, weft.BindSampler(2, weft.Sampler{Compare: weft.CompareLess})), "only for shadow lookups")
	wantRefusal(t, with(2, weft.BindSampler(2, unnormalized)), `binding 1 ("colour"): on a Vulkan device, unnormalized`)
	wantRefusal(t, with(3, weft.BindImage(3, image(weft.R32F))), "needs a depth format")
	wantRefusal(t, with(4, weft.BindSampler(4, weft.Sampler{})), "needs a sampler that compares")
	wantRefusal(t, with(6, weft.BindSampler(6, weft.Sampler{Min: weft.Linear})), "cannot filter the format r32ui")
	wantRefusal(t, with(6, weft.BindSampler(6, unnormalized)), `binding 5 ("counts"): on a Vulkan device, unnormalized`)
}
