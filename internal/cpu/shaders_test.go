package cpu_test

// Shaders as glslang makes them, against the interpreter.

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

const shaderHead = "layout(local_size_x = 8) in;\nlayout(binding = 0) coherent buffer O { uint o[]; };\n"

func readShader(t *testing.T, binary []byte) *ir.Module {
	t.Helper()
	needBackEnd(t)
	m, err := spirv.Read(binary)
	if err == nil {
		err = opt.Specialize(m, nil, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func glslKernel(t *testing.T, rest string) *ir.Module {
	t.Helper()
	return readShader(t, spirvtest.GLSL(t, "#version 450\n"+shaderHead+rest))
}

// runOnWords runs one workgroup on 16 words that start with the given ones.
func runOnWords(t *testing.T, m *ir.Module, options cpu.Options, words ...uint32) ([]byte, error) {
	t.Helper()
	kernel, err := compile(m.Clone(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only so that a hang is reported
	defer cancel()
	data := append(bytesOf(words...), make([]byte, 64-4*len(words))...)
	return data, kernel.Run(ctx, dispatchOf(1, data))
}

func TestBoundsFaultsSurviveTheOptimizer(t *testing.T) {
	for body, want := range map[string]string{
		"float k[3]; for (int i = 0; i < 3; i++) k[i] = o[i]; float s = 0; for (int i = 0; i <= 3; i++) s += k[i]; o[0] = uint(s);": "index 3 is out of range for length 3, in invocation (0, 0, 0)",
		"uvec4 v = uvec4(o[1]); o[0] = v[gl_LocalInvocationIndex];":                                                                 "index 4 is out of range for length 4, in invocation (4, 0, 0)",
		"uint unused = o[100]; o[0] = 1;":               "index 100 is out of range for length 16, in invocation (0, 0, 0)",
		"unread[int(gl_LocalInvocationIndex) - 1] = 1;": "index -1 is out of range for length 8, in invocation (0, 0, 0)",
	} {
		m := glslKernel(t, "shared uint unread[8];\nvoid main() { "+body+" }")
		_, err := runOnWords(t, m, cpu.Options{CheckBounds: true, Check: true})
		if got := fmt.Sprint(err); len(got) < len(want) || got[len(got)-len(want):] != want {
			t.Errorf("%s\ngave %s", body, got)
		}
	}
}

func TestLocksAreReleased(t *testing.T) {
	for _, lock := range [][2]string{
		{"atomicCompSwap(o[0], 0, 1) == 0", "o[0] = 0"},
		{"atomicCompSwap(o[o[5]], 0, 1) == 0", "atomicExchange(o[o[5]], 0)"},
		{"atomicOr(word, 1) == 0", "word = 0"},
		{"atomicAdd(o[0], 0) == gl_LocalInvocationIndex", "atomicAdd(o[0], 1)"},
	} {
		m := glslKernel(t, fmt.Sprintf("shared uint word;\nvoid main() { for (;;) if (%s) { o[1]++; memoryBarrier(); %s; break; } }", lock[0], lock[1]))
		if data, err := runOnWords(t, m, cpu.Options{Check: true}); err != nil || wordAt(data, 1) != 8 {
			t.Errorf("%s: counted %d of 8, with the error %v", lock[0], wordAt(data, 1), err)
		}
	}
}

func TestFastPowerOfNegative(t *testing.T) {
	m := glslKernel(t, "void main() { o[1] = floatBitsToUint(pow(uintBitsToFloat(o[0]), 3.0)); }")
	data, err := runOnWords(t, m, cpu.Options{FastMath: true}, math.Float32bits(-2))
	if got := math.Float32frombits(wordAt(data, 1)); err != nil || got != -8 {
		t.Errorf("pow(-2, 3) is %g, with the error %v", got, err)
	}
}

func TestDialects(t *testing.T) {
	const body = "uint triple(uint x) { return 3 * x; }\nvoid main() { o[gl_LocalInvocationIndex + 1] = triple(o[0]) + gl_LocalInvocationIndex; }"
	for name, binary := range map[string][]byte{
		"full debug information":  spirvtest.Stage(t, "comp", "#version 450\n"+shaderHead+body, "-gVS"),
		"the Vulkan memory model": spirvtest.GLSL(t, "#version 450\n#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"+shaderHead+body),
		"HLSL": spirvtest.HLSL(t, "comp", `RWStructuredBuffer<uint> o : register(u0);
[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) { o[i + 1] = 3 * o[0] + i; }`),
	} {
		if data, err := runOnWords(t, readShader(t, binary), cpu.Options{Check: true}, 5); err != nil || wordAt(data, 8) != 22 {
			t.Errorf("%s: got %d, not 22, with the error %v", name, wordAt(data, 8), err)
		}
	}
}
