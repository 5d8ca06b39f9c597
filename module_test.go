package weft_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

func TestLoadFileNamesTheFile(t *testing.T) {
	saxpy, err := os.ReadFile("testdata/saxpy.spv")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	for name, content := range map[string][]byte{
		"empty.spv": {}, "text.spv": []byte("#version 450\nvoid main() {}\n"), "cut.spv": saxpy[:len(saxpy)/8*4], "no glslang.comp": {},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := weft.LoadFile(path)
		wantError(t, err, path+": ")
		if strings.Count(fmt.Sprint(err), path) != 1 || strings.Contains(fmt.Sprint(err), "bug") {
			t.Errorf("%s: got %q", name, err)
		}
	}
	if _, err := weft.LoadFile("absent.spv"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "absent.spv: ") {
		t.Errorf("an absent file gives %q", err)
	}
}

func TestLoadFileCompilesGLSL(t *testing.T) {
	spirvtest.GLSL(t, "#version 450\nvoid main() {}") // only to ask for glslang
	m, err := weft.LoadFile("testdata/saxpy.comp")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fixture(t, "saxpy").EntryPoints(), m.EntryPoints(), publicFields); diff != "" {
		t.Error(diff)
	}
	path := filepath.Join(t.TempDir(), "bad.comp")
	if err := os.WriteFile(path, []byte("#version 450\nvoid main() {\nx = 1;\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = weft.LoadFile(path)
	wantError(t, err, path+":3:")
}

func TestReflectsLayouts(t *testing.T) {
	float := &weft.Type{Kind: weft.KindFloat, Size: 4}
	vec3 := &weft.Type{Kind: weft.KindVector, Size: 12, Len: 3, Stride: 4, Elem: float}
	block := func(name string, size int, fields ...weft.Field) *weft.Type {
		return &weft.Type{Kind: weft.KindStruct, Name: name, Size: size, Fields: fields}
	}
	body := block("Body", 28, weft.Field{Name: "position", Type: vec3},
		weft.Field{Name: "mass", Offset: 12, Type: float}, weft.Field{Name: "velocity", Offset: 16, Type: vec3})
	want := []weft.EntryPoint{{
		Name: "main", Stage: weft.Compute, WorkgroupSize: [3]int{4, 1, 1},
		Bindings: []weft.Binding{{
			Block: "World", Kind: weft.UniformBuffer, Count: 1, ReadOnly: true,
			Type: block("World", 20, weft.Field{Name: "gravity", Type: vec3},
				weft.Field{Name: "dt", Offset: 16, Type: &weft.Type{Kind: weft.KindArray, Size: 4, Len: 1, Stride: 16, Elem: float}}),
		}, {
			Set: 1, Binding: 2, Name: "bodies", Block: "Bodies", Kind: weft.StorageBuffer, Count: 1,
			Type: block("Bodies", 0, weft.Field{Name: "all", Type: &weft.Type{Kind: weft.KindArray, Stride: 32, Elem: body}}),
		}},
		Push: block("Params", 4, weft.Field{Name: "first", Type: &weft.Type{Kind: weft.KindInt, Size: 4}}),
	}}
	m := fixture(t, "move")
	k := compile(t, m, weft.Options{})
	for range 2 {
		got := append(m.EntryPoints(), k.EntryPoint())
		if diff := cmp.Diff(append(want, want[0]), got, publicFields); diff != "" {
			t.Fatal(diff)
		}
		for _, e := range got { // which must not show in the next round
			e.Bindings[0].Name, e.Bindings[1].Type.Fields[0].Type.Elem.Size, e.Push.Fields[0].Offset = "changed", 1, 1
		}
	}
}

func TestReflectsAnyStage(t *testing.T) {
	m := load(t, spirvtest.Stage(t, "frag", `#version 450
		layout(binding = 0) uniform sampler2D maps[3];
		layout(binding = 1) uniform texture2D plain;
		layout(binding = 2) uniform sampler filtering;
		layout(binding = 3, rgba8) uniform image2D target;
		layout(binding = 4) uniform samplerBuffer table;
		layout(binding = 5, r32f) readonly uniform imageBuffer texels;
		layout(binding = 6, input_attachment_index = 0) uniform subpassInput below;
		layout(binding = 7) readonly buffer Data { vec4 data; };
		layout(binding = 8) uniform sampler2D unused;
		layout(location = 0) out vec4 colour;
		vec4 helper() { return data + subpassLoad(below); }
		void main() {
			colour = texture(maps[1], vec2(0)) + texture(sampler2D(plain, filtering), vec2(0)) + imageLoad(target, ivec2(0)) +
				texelFetch(table, 0) + imageLoad(texels, 0) + helper();
		}`))
	entry := m.EntryPoints()[0]
	got := []string{fmt.Sprint(entry.Stage, entry.WorkgroupSize)}
	for _, b := range entry.Bindings {
		got = append(got, fmt.Sprintf("%d %s %d %t", b.Binding, b.Kind, b.Count, b.ReadOnly))
	}
	want := []string{"fragment[0 0 0]", "0 combined image sampler 3 true", "1 sampled image 1 true", "2 sampler 1 true",
		"3 storage image 1 false", "4 uniform texel buffer 1 true", "5 storage texel buffer 1 true", "6 input attachment 1 true",
		"7 storage buffer 1 true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	_, err := m.Compile(weft.Options{})
	wantError(t, err, `no compute entry point: the module has "main" (fragment)`)
}

func TestReflectsOldStorageBuffers(t *testing.T) {
	m := load(t, spirvtest.Stage(t, "comp", "#version 450\nlayout(binding = 0) buffer B { uint x; }; void main() { x = 1; }",
		"--target-env", "vulkan1.0"))
	if b := m.EntryPoints()[0].Bindings[0]; b.Kind != weft.StorageBuffer || b.ReadOnly {
		t.Errorf("got %+v", b)
	}
}

func TestReflectsATypeThatDoublesAtEachLevel(t *testing.T) {
	const levels = 70
	var decorations, types strings.Builder
	for i := 1; i <= levels; i++ {
		fmt.Fprintf(&decorations, "OpMemberDecorate %%t%d 0 Offset 0\nOpMemberDecorate %%t%[1]d 1 Offset 4\n", i)
		fmt.Fprintf(&types, "%%t%d = OpTypeStruct %%t%d %%t%[2]d\n", i, i-1)
	}
	m := load(t, spirvtest.Assemble(t, fmt.Sprintf(`OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %%main "main"
		OpExecutionMode %%main LocalSize 1 1 1
		%s %%t0 = OpTypeFloat 32
		%s %%pointer = OpTypePointer StorageBuffer %%t%d
		%%buffer = OpVariable %%pointer StorageBuffer
		%%void = OpTypeVoid
		%%function = OpTypeFunction %%void
		%%main = OpFunction %%void None %%function
		%%entry = OpLabel
		%%use = OpCopyObject %%pointer %%buffer
		OpReturn
		OpFunctionEnd`, &decorations, &types, levels)))
	if got := m.EntryPoints()[0].Bindings[0].Type.Size; got != 4*levels+4 {
		t.Errorf("the size is %d", got)
	}
}

const twoEntries = `OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %idle "idle"
	OpEntryPoint GLCompute %store "store"
	OpExecutionMode %idle LocalSize 1 1 1
	OpExecutionMode %store LocalSize 1 1 1
	OpDecorate %block Block
	OpMemberDecorate %block 0 Offset 0
	OpDecorate %buffer DescriptorSet 0
	OpDecorate %buffer Binding 0
	%void = OpTypeVoid
	%function = OpTypeFunction %void
	%uint = OpTypeInt 32 0
	%block = OpTypeStruct %uint
	%pointer = OpTypePointer StorageBuffer %block
	%buffer = OpVariable %pointer StorageBuffer
	%seven = OpConstant %uint 7
	%value = OpConstantComposite %block %seven
	%idle = OpFunction %void None %function
	%1 = OpLabel
	OpReturn
	OpFunctionEnd
	%store = OpFunction %void None %function
	%2 = OpLabel
	OpStore %buffer %value
	OpReturn
	OpFunctionEnd`

func TestChoosesTheEntryPoint(t *testing.T) {
	m := load(t, spirvtest.Assemble(t, twoEntries))
	_, err := m.Compile(weft.Options{})
	wantError(t, err, `name the entry point to compile: the module has "idle" (compute), "store" (compute)`)
	_, err = m.Compile(weft.Options{Entry: "main"})
	wantError(t, err, `no compute entry point is named "main"`)

	word := []uint32{0}
	idle := compile(t, m, weft.Options{Entry: "idle"})
	run(t, idle, groups(1))
	if run(t, idle, groups(1), weft.Bind(0, word)); word[0] != 0 {
		t.Errorf("idle stored %d", word[0])
	}
	if run(t, compile(t, m, weft.Options{Entry: "store"}), groups(1), weft.Bind(0, word)); word[0] != 7 {
		t.Errorf("store stored %d", word[0])
	}
}

func TestBadOptions(t *testing.T) {
	m := fixture(t, "move")
	for want, spec := range map[string][]weft.SpecValue{
		"no specialization constant has the ID 3: the module has 0, 1 (STEPS), 2 (DRAG), 7 (MIRROR)": {weft.Spec(3, 1)},
		`no specialization constant is named ""`:                                                     {weft.Spec("", 1)},
		"1 (STEPS) is given twice":                                                                   {weft.Spec(1, 1), weft.Spec("STEPS", 1)},
		"1 (STEPS): 1.5 is not a value of type int32":                                                {weft.Spec(1, 1.5)},
		"2147483648 is not a value of type int32":                                                    {weft.Spec(1, uint32(math.MaxInt32+1))},
		"-1 is not a value of type uint32":                                                           {weft.Spec(0, -1)},
		"2 is not a value of type bool":                                                              {weft.Spec(7, 2)},
		"true is not a value of type float32":                                                        {weft.Spec(2, true)},
		"1e+39 is not a value of type float32":                                                       {weft.Spec(2, 1e39)},
		"workgroup":                                                                                  {weft.Spec(0, 0)},
		"length":                                                                                     {weft.Spec(1, 0)},
		"SpecValue is empty: make it with Spec":                                                      {{}},
	} {
		_, err := m.Compile(weft.Options{Spec: spec})
		wantError(t, err, want)
		wantError(t, err, "testdata/move.spv: ")
	}
	_, err := m.Compile(weft.Options{Math: 2})
	wantError(t, err, "neither Exact nor Fast")
	_, err = new(weft.Module).Compile(weft.Options{})
	wantError(t, err, "not loaded")
}

func TestRefusalIsNoFallback(t *testing.T) {
	m := load(t, spirvtest.Stage(t, "comp", `#version 460
		#extension GL_EXT_ray_query : require
		layout(binding = 0) uniform accelerationStructureEXT scene;
		layout(binding = 1) buffer Out { bool hit; };
		void main() {
			rayQueryEXT query;
			rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), 1);
			hit = rayQueryProceedEXT(query);
		}`, "--target-env", "vulkan1.2"))
	if kind := m.EntryPoints()[0].Bindings[0].Kind; kind != "acceleration structure" {
		t.Errorf("the scene is a %q", kind)
	}
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		if _, err := m.Compile(weft.Options{Device: device}); err == nil || strings.Contains(err.Error(), "bug") {
			t.Errorf("got %v, want a refusal", err)
		}
	})
}
