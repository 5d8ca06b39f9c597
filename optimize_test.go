package weft_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

func ExampleOptimize() {
	shader, err := os.ReadFile("testdata/saxpy.spv")
	if err != nil {
		log.Fatal(err)
	}
	result, err := weft.Optimize(shader, weft.OptimizeOptions{Goal: weft.ForSize, StripDebug: true, Verify: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("smaller:", len(result.Binary) < len(shader))
	fmt.Println("verified:", result.Skipped == nil && result.Unverified == nil)
	// Output:
	// smaller: true
	// verified: true
}

var goals = map[string]weft.Goal{"speed": weft.ForSpeed, "size": weft.ForSize, "legality": weft.ForLegality}

// optimized returns a result that is valid, verified, and the same the second time.
func optimized(t *testing.T, input []byte, options weft.OptimizeOptions) []byte {
	t.Helper()
	kept := slices.Clone(input)
	first, err := weft.Optimize(input, options)
	if err != nil {
		t.Fatal(err)
	}
	options.Verify = true
	second, err := weft.Optimize(input, options)
	if err != nil || second.Skipped != nil || second.Unverified != nil {
		t.Fatalf("error %v, skipped %v, unverified %v", err, second.Skipped, second.Unverified)
	}
	if !bytes.Equal(first.Binary, second.Binary) || !bytes.Equal(input, kept) {
		t.Fatal("two runs differ, or the input was changed")
	}
	spirvtest.Validate(t, second.Binary)
	return second.Binary
}

// wantText checks the disassembly. A word that begins with ! must be absent.
func wantText(t *testing.T, module []byte, words ...string) {
	t.Helper()
	text := spirvtest.Disassemble(t, module)
	for _, word := range words {
		if rest, absent := strings.CutPrefix(word, "!"); strings.Contains(text, rest) == absent {
			t.Errorf("want %s in:\n%s", word, text)
		}
	}
}

// wantWords runs one invocation on a buffer that starts as in, and compares how it begins afterwards.
func wantWords(t *testing.T, module []byte, in, want []uint32, spec ...weft.SpecValue) {
	t.Helper()
	data := append(slices.Clone(in), make([]uint32, 8)...)
	kernel := compile(t, load(t, module), weft.Options{Device: weft.Interpreter, Spec: spec})
	if err := kernel.Run(t.Context(), weft.Launch{Groups: []int{1}}, weft.Bind(0, data)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(data[:len(want)], want) {
		t.Errorf("got %d, want %d", data[:len(want)], want)
	}
}

const wordsHead = "#version 450\nlayout(binding = 0) buffer B { uint b[]; };\n"

func TestOptimizeKeepsResults(t *testing.T) {
	const minusZero, minusOne = 0x80000000, 0xbf800000
	type words = []uint32
	for _, c := range []struct {
		name, helpers, body string
		in, want            words
	}{
		{"lost copy", "", "uint x = 1, o; do { o = x; x++; } while (x <= b[1]); b[0] = o;", words{0, 4}, words{4}},
		{"swap", "", "uint x = 1, y = 2, k = 0; do { uint t = x; x = y; y = t; k++; } while (k <= b[2]); b[0] = x; b[1] = y;", words{0, 0, 2}, words{2, 1}},
		{"inner reset", "", "uint k = 0, n = 0; do { uint x = 0; do { x++; n++; } while (x <= 1); k++; } while (k <= 2); b[0] = n;", nil, words{6}},
		{"single rounds", "", "for (;;) { b[0]++; break; } for (;;) { b[1]++; break; }", nil, words{1, 1}},
		{"load in a loop", "", "uint k = 0, n = b[1]; do { b[0] = b[0] + 1; k++; } while (k <= n);", words{0, 2}, words{3}},
		{"load before a store", "", "uint x = b[0]; b[0] = 2; b[1] = x;", nil, words{2, 0}},
		{"long count", "", "uint n = 0; for (uint i = 0; i < b[1]; i++) n++; b[0] = n;", words{0, 100000}, words{100000}},
		{"shared case", "", "uint x = 1; switch (b[0]) { case 1: case 2: x = 5; break; default: x = 7; } b[0] = x;", words{2}, words{5}},
		{"fresh local", "uint f(uint k) { uint a[2] = uint[](1, 2); a[k & 1] += 10; return a[0] + a[1]; }",
			"uint s = 0; for (uint i = 0; i < b[0]; i++) s += f(i); b[0] = s;", words{3}, words{39}},
		{"return from a loop", "uint f(uint n) { for (uint i = 0; i < 9; i++) if (i * i > n) return i; return 99; }",
			"b[0] = f(b[0]) + f(b[1]);", words{10, 100}, words{103}},
		{"one of many", "", "uint a[1000]; a[7] = 1; if (b[0] > 2) a[7] = 4; b[0] = a[7];", words{3}, words{4}},
		{"signed zeros", "", "b[0] = floatBitsToUint(uintBitsToFloat(b[0]) + 0.0); b[1] = floatBitsToUint(uintBitsToFloat(b[1]) * 0.0);",
			words{minusZero, minusOne}, words{0, minusZero}},
		{"swizzle onto itself", "", "uvec2 r = uvec2(b[0], b[1]); r = r.yx; r.yx = r + 1; b[0] = r.x; b[1] = r.y;", words{1, 5}, words{2, 6}},
		{"select chain", "", "bool c = b[0] > 0; uint x = b[1], y = b[2]; b[0] = c ? (c ? x : y) + 1 : 9;", words{1, 3, 7}, words{4}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			input := spirvtest.GLSL(t, wordsHead+c.helpers+"\nvoid main() { "+c.body+" }")
			for _, goal := range goals {
				wantWords(t, optimized(t, input, weft.OptimizeOptions{Goal: goal}), c.in, c.want)
			}
		})
	}
}

// Each pass has its own tests. These show that the lists reach it.
func TestOptimizeRunsEveryPass(t *testing.T) {
	for _, c := range []struct {
		name, helpers, body string
		options             weft.OptimizeOptions
		want                string // words with commas between them
	}{
		{name: "variables", helpers: "struct S { uint a[2]; uint c; }; S s; void f() { s.a[1] = b[1]; }", body: "f(); b[0] = s.a[1];",
			want: "!OpFunctionCall,!OpVariable %_ptr_Function,!Private"},
		{name: "forwarding", body: "b[0] = 11; b[0] = 12; b[1] = b[0];", want: "!OpLoad,!%uint_11"},
		{name: "propagation", body: "uint x = 1; for (uint i = 0; i < b[1]; i++) if (x != 1) x = 77; b[0] = x;", want: "!%uint_77,!OpLoopMerge"},
		{name: "loop left idle", helpers: "shared uint s[8]; uint t[8];", body: "for (uint i = 0; i < b[0]; i++) t[i] = s[i]; s[b[1]] = 1; uint u[8] = t; b[0] = 1;",
			want: "!OpLoopMerge"},
		{name: "selects", body: "uint x = b[0]; if (x > b[1]) x *= 3; b[0] = x;", want: "OpSelect ,!OpBranch"},
		{name: "numbering", body: "uint x = b[0], y = b[1]; b[0] = x * y - y * x;", want: "!OpIMul"},
		{name: "unroll", body: "[[unroll]] for (uint i = 0; i < 16; i++) b[i] *= b[i + 1];", want: "!OpLoopMerge"},
		{name: "no unroll for size", body: "[[unroll]] for (uint i = 0; i < 16; i++) b[i] *= b[i + 1];",
			options: weft.OptimizeOptions{Goal: weft.ForSize}, want: "OpLoopMerge"},
		{name: "dont unroll", body: "[[dont_unroll]] for (uint i = 0; i < 2; i++) b[i] = 1;", want: "OpLoopMerge"},
		{name: "lanes", body: "uvec4 v = uvec4(b[0], b[1], b[2], b[3]); b[0] = (v + v.yxwz).w;", want: "!OpIAdd %v4uint"},
		{name: "ranges", body: "b[0] = min(b[0] & 7, 9);", want: "!UMin"},
		{name: "unfused", body: "b[0] = floatBitsToUint(float(b[0] & 255) * 3.0 + uintBitsToFloat(b[1]));", want: "!Fma"},
		{name: "fused", body: "b[0] = floatBitsToUint(float(b[0] & 255) * 3.0 + uintBitsToFloat(b[1]));",
			options: weft.OptimizeOptions{Fuse: true}, want: "Fma"},
		{name: "inexact product", body: "b[0] = floatBitsToUint(uintBitsToFloat(b[0]) * 3.0 + uintBitsToFloat(b[1]));",
			options: weft.OptimizeOptions{Fuse: true}, want: "!Fma"},
		{name: "fast fusing", body: "b[0] = floatBitsToUint(uintBitsToFloat(b[0]) * 3.0 + uintBitsToFloat(b[1]));",
			options: weft.OptimizeOptions{Fuse: true, Math: weft.Fast}, want: "Fma"},
		{name: "precise", body: "precise float x = uintBitsToFloat(b[0]) * 3.0 + uintBitsToFloat(b[1]); b[0] = floatBitsToUint(x);",
			options: weft.OptimizeOptions{Fuse: true, Math: weft.Fast}, want: "!Fma,NoContraction"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			head := strings.Replace(wordsHead, "\n", "\n#extension GL_EXT_control_flow_attributes : require\n", 1)
			input := spirvtest.GLSL(t, head+c.helpers+"\nvoid main() { "+c.body+" }")
			wantText(t, optimized(t, input, c.options), strings.Split(c.want, ",")...)
		})
	}
}

func TestOptimizeHoists(t *testing.T) {
	input := spirvtest.GLSL(t, wordsHead+"void main() { uint x = b[0]; for (uint i = 0; i < b[1]; i++) b[i + 2] = x * x; }")
	text := spirvtest.Disassemble(t, optimized(t, input, weft.OptimizeOptions{}))
	if before, _, _ := strings.Cut(text, "OpLoopMerge"); before == text || !strings.Contains(before, "OpIMul") {
		t.Errorf("the product is not before the loop:\n%s", text)
	}
}

const specSource = wordsHead + `layout(constant_id = 0) const uint N = 2;
layout(constant_id = 1) const uint K = 10;
layout(constant_id = 2) const uint UNUSED = 1;
layout(binding = 1) buffer Spare { uint spare[]; };
void main() { uint a[N]; for (uint i = 0; i < N; i++) a[i] = i * K; b[0] = a[N - 1]; }`

func TestOptimizeSpecializes(t *testing.T) {
	input := spirvtest.GLSL(t, specSource)
	values := func(v ...weft.SpecValue) []weft.SpecValue { return v }

	open := optimized(t, input, weft.OptimizeOptions{})
	wantText(t, open, "SpecId 0", "SpecId 1", "!SpecId 2", "!Binding 1")
	wantWords(t, open, nil, []uint32{40}, weft.Spec(0, 5))
	wantText(t, optimized(t, input, weft.OptimizeOptions{PreserveBindings: true, PreserveSpecConstants: true}), "SpecId 2", "Binding 1")

	some := optimized(t, input, weft.OptimizeOptions{Spec: values(weft.Spec("N", 4)), SpecDefaults: values(weft.Spec(1, 7), weft.Spec(9, 1))})
	wantText(t, some, "!SpecId 0", "SpecId 1")
	wantWords(t, some, nil, []uint32{21})

	all := optimized(t, input, weft.OptimizeOptions{FreezeSpec: true, SpecDefaults: values(weft.Spec(0, 3))})
	wantText(t, all, "!SpecId")
	wantWords(t, all, nil, []uint32{20})

	for want, options := range map[string]weft.OptimizeOptions{
		"no specialization constant has the ID 9": {Spec: values(weft.Spec(9, 1))},
		"-1 is not a value":                       {SpecDefaults: values(weft.Spec(0, -1))},
		"the length of an array 0":                {Spec: values(weft.Spec(0, 0))},
		"a SpecValue is empty":                    {SpecDefaults: make([]weft.SpecValue, 1)},
		"neither Exact nor Fast":                  {Math: 9},
	} {
		if result, err := weft.Optimize(input, options); err == nil || !strings.Contains(err.Error(), want) || result.Binary != nil {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOptimizeKeepsAndStripsNotes(t *testing.T) {
	const source = `#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_debug_printf : require
layout(binding = 0) uniform sampler2D pictures[];
layout(location = 0) in vec2 place;
layout(location = 1) flat in int which;
layout(location = 2) in float idle;
layout(location = 0) out vec4 colour;
vec4 look(int i) { return texture(pictures[nonuniformEXT(i)], place); }
void main() { mediump vec4 c = look(which); c *= c; debugPrintfEXT("at %d", which * 77); colour = c; }`
	lines, full := spirvtest.Stage(t, "frag", source, "-g"), spirvtest.Stage(t, "frag", source, "-gVS")
	wantText(t, optimized(t, lines, weft.OptimizeOptions{}), "OpLine", `OpName %colour "colour"`, " NonUniform", "RelaxedPrecision", "%int_77", "!Location 2")
	wantText(t, optimized(t, lines, weft.OptimizeOptions{PreserveInterface: true}), "Location 2")
	wantText(t, optimized(t, lines, weft.OptimizeOptions{StripDebug: true}), "!OpLine", "!OpName", "!OpSource", `"at %d"`)
	wantText(t, optimized(t, lines, weft.OptimizeOptions{StripNonSemantic: true}), "OpLine", "!OpExtInst ", "!non_semantic")
	wantText(t, optimized(t, full, weft.OptimizeOptions{}), "DebugLine", "DebugInlinedAt")
	wantText(t, optimized(t, full, weft.OptimizeOptions{StripDebug: true}), "!DebugInfo", "!OpName", `"at %d"`)
	wantText(t, optimized(t, full, weft.OptimizeOptions{StripNonSemantic: true}), "!NonSemantic", "OpName")

	hlsl := spirvtest.HLSL(t, "frag", "float4 main(float4 c : COLOR) : SV_Target { return c; }", "-fhlsl_functionality1")
	wantText(t, optimized(t, hlsl, weft.OptimizeOptions{}), "UserSemantic")
	wantText(t, optimized(t, hlsl, weft.OptimizeOptions{StripNonSemantic: true}), "!UserSemantic", "!GOOGLE")
}

const pointerModule = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block Block
OpDecorate %b DescriptorSet 0
OpDecorate %b Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%pblock = OpTypePointer StorageBuffer %block
%p = OpTypePointer StorageBuffer %uint
%pp = OpTypePointer Function %p
%b = OpVariable %pblock StorageBuffer
%action = OpTypeFunction %void
%chooser = OpTypeFunction %p %p %p %bool
%choose = OpFunction %p None %chooser
%yes = OpFunctionParameter %p
%no = OpFunctionParameter %p
%cond = OpFunctionParameter %bool
%top = OpLabel
OpSelectionMerge %else None
OpBranchConditional %cond %then %else
%then = OpLabel
OpReturnValue %yes
%else = OpLabel
OpReturnValue %no
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%held = OpVariable %pp Function
%b0 = OpAccessChain %p %b %u0 %u0
%b1 = OpAccessChain %p %b %u0 %u1
%b2 = OpAccessChain %p %b %u0 %u2
%x = OpLoad %uint %b0
%c = OpIEqual %bool %x %u1
%chosen = OpFunctionCall %p %choose %b1 %b2 %c
OpStore %held %chosen
%back = OpLoad %p %held
OpStore %back %u2
OpReturn
OpFunctionEnd`

func TestOptimizeLegalizes(t *testing.T) {
	pointers := spirvtest.Assemble(t, pointerModule)
	textures := spirvtest.HLSL(t, "frag", `Texture2D a, b; SamplerState s;
struct Layer { Texture2D picture; SamplerState how; float gain; };
Layer make(Texture2D t, float gain) { Layer l; l.picture = t; l.how = s; l.gain = gain; return l; }
float4 look(Layer l, float2 at) { return l.picture.Sample(l.how, at) * l.gain; }
float4 main(float2 at : TEXCOORD) : SV_Target { return look(make(a, 2), at) + look(make(b, 3), at); }`, "--auto-map-bindings")
	if spirvtest.Check(t, pointers) == nil || spirvtest.Check(t, textures) == nil {
		t.Fatal("an input is legal already")
	}
	for _, goal := range goals {
		legal := optimized(t, pointers, weft.OptimizeOptions{Goal: goal})
		wantWords(t, legal, []uint32{1}, []uint32{1, 2, 0})
		wantWords(t, legal, []uint32{7}, []uint32{7, 0, 2})
		optimized(t, textures, weft.OptimizeOptions{Goal: goal})
	}
}

func TestForSizeNeverGrows(t *testing.T) {
	// The folded vector and its four new scalars take more bytes than the product did.
	input := spirvtest.Assemble(t, `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %first %second
OpDecorate %first Location 0
OpDecorate %second Location 1
%void = OpTypeVoid
%float = OpTypeFloat 32
%vec = OpTypeVector %float 4
%pointer = OpTypePointer Output %vec
%first = OpVariable %pointer Output
%second = OpVariable %pointer Output
%a = OpConstant %float 2
%b = OpConstant %float 3
%c = OpConstant %float 5
%d = OpConstant %float 7
%all = OpConstantComposite %vec %a %b %c %d
%action = OpTypeFunction %void
%main = OpFunction %void None %action
%entry = OpLabel
%scaled = OpVectorTimesScalar %vec %all %d
OpStore %first %all
OpStore %second %scaled
OpReturn
OpFunctionEnd`)
	if len(optimized(t, input, weft.OptimizeOptions{})) <= len(input) {
		t.Fatal("the passes no longer make this input larger")
	}
	for _, strip := range []bool{false, true} {
		if got := len(optimized(t, input, weft.OptimizeOptions{Goal: weft.ForSize, StripDebug: strip})); got > len(input) {
			t.Errorf("%d bytes became %d", len(input), got)
		}
	}
}

func TestOptimizePassesTheUnknownThrough(t *testing.T) {
	input, err := os.ReadFile("testdata/saxpy.spv")
	if err != nil {
		t.Fatal(err)
	}
	input = binary.LittleEndian.AppendUint32(input, 1<<16|0xfff0)
	result, err := weft.Optimize(input, weft.OptimizeOptions{Verify: true})
	if err != nil || !bytes.Equal(result.Binary, input) || result.Skipped == nil || !strings.Contains(result.Skipped.Error(), "opcode 65520") {
		t.Errorf("error %v, skipped %v", err, result.Skipped)
	}
	if _, err := weft.Optimize(input, weft.OptimizeOptions{Spec: []weft.SpecValue{weft.Spec(0, 1)}}); err == nil {
		t.Error("a value for a specialization constant was dropped in silence")
	}
	if _, err := weft.Optimize(input, weft.OptimizeOptions{FreezeSpec: true}); err == nil {
		t.Error("specialization constants were left open in silence")
	}
}

func BenchmarkOptimize(b *testing.B) {
	input, err := os.ReadFile("examples/dusk/dusk.spv")
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := weft.Optimize(input, weft.OptimizeOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}
