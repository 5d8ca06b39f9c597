package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/weft/weft/internal/spirv/spirvtest"
)

func writePNG(t *testing.T, path string, picture image.Image) {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	write(t, path, file.Bytes())
}

func TestRunWithImages(t *testing.T) {
	inScratch(t)
	write(t, "sample.spv", spirvtest.GLSL(t, `#version 450
		layout(local_size_x = 1) in;
		layout(binding = 0) uniform sampler2D source;
		layout(binding = 1, rgba8) uniform image2D picture;
		layout(set = 1, binding = 0, r32f) uniform image2DArray layers[2];
		layout(push_constant) uniform P { float lod; };
		void main() {
			vec4 c = textureLod(source, vec2(0.375, 0.5), lod);
			imageStore(picture, ivec2(1, 0), c);
			imageStore(layers[1], ivec3(0, 0, 2), c + imageLoad(layers[0], ivec3(0)));
		}`))
	two := image.Rect(0, 0, 2, 1)
	writePNG(t, "grey.png", &image.Gray{Pix: []byte{0, 204}, Stride: 2, Rect: two})
	writePNG(t, "deep.png", &image.Gray16{Pix: []byte{0, 0, 204, 204}, Stride: 4, Rect: two})
	writePNG(t, "palette.png", &image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: two, Palette: color.Palette{color.Gray{204}, color.Black}})
	const rest = " --buffer picture=zero:2x1:rgba8 --buffer layers[0]=zero:1x1:f32 --buffer 1.0[1]=zero:1x1x3:r32f"
	const run = "run sample.spv --size 1 --save picture=out.png --save layers[1]=out.npy" + rest
	for flags, want := range map[string]uint8{
		" --set lod=0 --buffer source=grey.png --sampler source=linear,clamp":   51,
		" --set lod=0 --buffer source=deep.png --sampler 0=linear":              51,
		" --set lod=0 --buffer source=palette.png --sampler 0=linear":           51,
		" --set lod=0 --buffer source=grey.png --sampler 0=nearest":             0,
		" --set lod=1 --buffer source=grey.png --sampler 0=nearest --mipmaps 0": 102,
	} {
		succeed(t, run+flags)
		picture, err := png.Decode(bytes.NewReader(read(t, "out.png")))
		if err != nil || picture.At(1, 0) != (color.NRGBA{want, want, want, 255}) {
			t.Errorf("%s: got %v and %v, want a grey of %d", flags, picture, err, want)
		}
	}
	if saved := read(t, "out.npy"); !bytes.Contains(saved, []byte("'<f4', 'fortran_order': False, 'shape': (3, 1, 1)")) {
		t.Errorf("the layers are saved as %q", saved)
	}
	const given = "run sample.spv --size 1 --set lod=0 --buffer 0=grey.png --sampler 0=linear --buffer 1.0[0]=out.npy"
	succeed(t, given+" --buffer 1.0[1]=out.npy --buffer 1=grey.png")
	fail(t, given+" --buffer 1=grey.png", exitFailed, "element 1 of binding 1.0 (layers) is given no image; add --buffer 1.0[1]=FILE")
	fail(t, given+" --buffer 1=out.npy", exitFailed, "each texel has 1 of float32, and the kernel's rgba8 has 4 of uint8")
	fail(t, given+" --buffer 1=x.bin", exitFailed, "raw bytes do not say the image's size")
	fail(t, given+" --buffer 1=zero:16", exitFailed, "an image needs a size and a format")
	fail(t, given+" --buffer 1=zero:2x2x2:rgba8", exitFailed, "it has 3 axes, and the kernel's image has 2")
	fail(t, run+" --set lod=0 --buffer 0=grey.png", exitFailed, "is given no sampler; add --sampler 0=")
	fail(t, run+" --sampler 0=repeat,clamp", exitUsage, `"repeat" and "clamp" both set the address mode`)
	fail(t, run+" --sampler 0=smooth", exitUsage, `"smooth" is not nearest or linear`)
}

func TestRunWithAddresses(t *testing.T) {
	inScratch(t)
	write(t, "pointer.spv", spirvtest.GLSL(t, `#version 450
		#extension GL_EXT_buffer_reference : require
		#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
		layout(local_size_x = 3) in;
		layout(buffer_reference) buffer Floats { float at[]; };
		layout(push_constant) uniform P { uint64_t address; };
		void main() { Floats(address).at[gl_LocalInvocationIndex] *= 2; }`))
	succeed(t, "run pointer.spv --size 3 --set address=0x700000010 --buffer @0x700000010=x.bin --save @0x700000010=out.bin")
	wantFile(t, "out.bin", floats(2, 4, 6))
	fail(t, "run pointer.spv --size 3 --set address=0 --buffer @16=zero:32 --buffer @32=x.bin", exitFailed, "0x10 and 0x20 overlap")
}

func TestAmber(t *testing.T) {
	inScratch(t)
	const script = "#!amber\nSHADER compute s SPIRV-BIN FILE invert.spv\nBUFFER b DATA_TYPE uint32 DATA 0 END\n" +
		"PIPELINE compute p\nATTACH s\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\nEXPECT b IDX 0 "
	write(t, "good.amber", []byte(script+"NE 0"))
	write(t, "bad.amber", []byte(script+"EQ 0"))
	write(t, "draws.vkscript", []byte("[vertex shader passthrough]"))
	const others = "PASS good.amber\nSKIP draws.vkscript: line 1: it has a [vertex shader passthrough]\n"
	if got := succeed(t, "test good.amber draws.vkscript"); got != others {
		t.Errorf("got %q", got)
	}
	status, got, _ := command(t.Context(), "test --device interp bad.amber good.amber draws.vkscript")
	if want := "FAIL bad.amber: line 9: b at byte 0 is 16777215, expected == 0\n" + others; status != exitFailed || got != want {
		t.Errorf("got status %d and %q, want %q", status, got, want)
	}
}
