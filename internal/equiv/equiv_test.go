package equiv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/equiv"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

var declarations = map[string]string{
	"comp": `
		#extension GL_KHR_shader_subgroup_arithmetic : require
		#extension GL_EXT_buffer_reference : require
		layout(local_size_x = 4) in;
		layout(binding = 0) buffer A { int a[]; };
		layout(binding = 1) buffer B { float b[]; };
		layout(binding = 2) volatile buffer V { int v[]; };
		layout(binding = 3, r32f) uniform image2D picture;
		layout(binding = 4) buffer Many { int n; } many[4];
		layout(buffer_reference) buffer Node { int value; };
		layout(push_constant) uniform P { Node first, second; };
		layout(constant_id = 3) const int K = 0;
		shared int s[4];
		#define i int(gl_LocalInvocationIndex)`,
	"frag": `
		#extension GL_EXT_nonuniform_qualifier : require
		layout(location = 2) flat in int n;
		layout(binding = 2) uniform sampler2D table[];
		layout(location = 0) in float x;
		layout(location = 1) in float y;
		layout(binding = 0) uniform sampler2D one;
		layout(binding = 1) uniform sampler2D two;
		layout(location = 0) out vec4 o;`,
	"geom": `
		layout(points) in;
		layout(points, max_vertices = 4) out;
		layout(location = 0) out float o;`,
	"rgen": `
		#extension GL_EXT_ray_tracing : require
		layout(binding = 0) uniform accelerationStructureEXT scene;
		layout(binding = 1) buffer B { float b[]; };
		layout(location = 0) rayPayloadEXT float payload;
		#define trace() traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0)`,
}

// shaders makes a module of each body. They are compiled together, since glslang is slow to start.
func shaders(t testing.TB, stage string, bodies ...string) []*ir.Module {
	t.Helper()
	source, calls := "#version 460\n"+declarations[stage], ""
	for i, body := range bodies {
		source += fmt.Sprintf("\nvoid body%d() { %s }", i, body)
		calls += fmt.Sprintf("body%d();", i)
	}
	all := read(t, spirvtest.Stage(t, stage, source+"void main() {"+calls+"}", "--target-env", "vulkan1.2"))
	var modules []*ir.Module
	for f := range all.Funcs() {
		if f.Name != "main" {
			m := all.Clone()
			m.EntryPoints[0].Func, modules = f.ID, append(modules, m)
		}
	}
	return modules
}

func read(t testing.TB, binary []byte) *ir.Module {
	t.Helper()
	m, err := spirv.Read(binary)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// rewrite is what a pass might make of a shader. Reason is empty if that is right.
type rewrite struct{ name, stage, before, after, reason string }

var rewrites = []rewrite{
	{"commuted operands", "comp", "b[i] = b[4] * b[5];", "b[i] = b[5] * b[4];", ""},
	{"dead store", "comp", "a[i] = 1; a[i] = 2;", "a[i] = 2;", ""},
	{"store of what is there", "comp", "a[i] = a[i]; barrier(); b[i] = 1;", "barrier(); b[i] = 1;", ""},
	{"forwarded load", "comp", "a[0] = i; subgroupAdd(i); b[i] = a[0];", "a[0] = i; b[i] = i;", ""},
	{"shared variable that nothing reads", "comp", "s[i] = 1; barrier(); a[i] = 2;", "barrier(); a[i] = 2;", ""},
	{"undefined lane", "frag", "vec4 c; c.x = x; o = c * 2;", "o = vec4(x * 2);", ""},
	{"undefined arm", "frag", "float u; if (x < y) u = x; o = vec4(u);", "o = vec4(x);", ""},
	{"index outside a local", "comp", "int l[1] = {7}; b[i] = l[a[i]];", "b[i] = 7;", ""},
	{"signedness of an index", "frag", "o = texture(table[nonuniformEXT(uint(n))], vec2(x));", "o = texture(table[nonuniformEXT(n)], vec2(x));", ""},
	{"NaN of another sign", "comp", "b[i] = b[4] * -1.0;", "b[i] = -b[4];", ""},
	{"unused derivative and input", "frag", "dFdx(y); texture(two, vec2(y)); o = vec4(dFdx(x));", "o = vec4(dFdx(x));", ""},
	{"output before a kill", "frag", "o = vec4(y); if (x < y) discard;", "if (x < y) discard; o = vec4(y);", ""},
	{"explicit level sunk", "frag", "vec4 c = textureLod(one, vec2(x), 0); o = vec4(0); if (x < y) o = c;",
		"o = vec4(0); if (x < y) o = textureLod(one, vec2(x), 0);", ""},
	{"long loop", "comp", "int n = 0; for (int k = 0; k < 20000; k++) n++; a[i] = n;", "a[i] = 20000;", ""},

	{"swapped operands", "comp", "a[i] = a[4] - a[5];", "a[i] = a[5] - a[4];", "at binding 0.0"},
	{"changed constant", "frag", "o = vec4(x * 0.3);", "o = vec4(x * 0.30000004);", "variable o at location 0"},
	{"changed bound", "comp", "b[i] = a[i] < 777 ? 1 : 0;", "b[i] = a[i] <= 777 ? 1 : 0;", "binding 0.1"},
	{"x+0 folded", "frag", "o = vec4(x + 0.0);", "o = vec4(x);", "was 0, and is -0"},
	{"dropped store", "comp", "a[i] = 1; b[i] = 2;", "a[i] = 1;", "binding 0.1"},
	{"dropped output", "frag", "o = vec4(0);", "", "variable o"},
	{"added store", "comp", "a[i] = 1;", "a[i] = 1; b[i] = 2;", "binding 0.1"},
	{"reordered stores", "comp", "int p = a[20], q = a[21]; b[p] = 1; b[q] = 2;", "int p = a[20], q = a[21]; b[q] = 2; b[p] = 1;", "was 2, and is 1"},
	{"store moved over a barrier", "comp", "a[i] = 99; barrier();", "barrier(); a[i] = 99;", "comes to barrier"},
	{"shared store moved over a barrier", "comp", "s[i] = 99; barrier(); a[i] = s[i];", "barrier(); s[i] = 99; a[i] = s[i];", "variable s"},
	{"load moved over a barrier", "comp", "s[i] = 99; barrier(); a[i] = s[3-i];", "s[i] = 99; int l = s[3-i]; barrier(); a[i] = l;", "was 99"},
	{"dropped barrier", "comp", "barrier();", "", "now comes to the end"},
	{"dropped atomic", "comp", "atomicAdd(a[0], 0);", "", "atomicadd"},
	{"reordered atomics", "comp", "atomicOr(a[0], 1); atomicOr(a[1], 1);", "atomicOr(a[1], 1); atomicOr(a[0], 1);", "operands of atomicor"},
	{"merged volatile loads", "comp", "a[i] = v[0] + v[0];", "a[i] = 2 * v[0];", "volatile"},
	{"sunk derivative", "frag", "float d = dFdx(x); o = vec4(0); if (x < y) o = vec4(d);", "o = vec4(0); if (x < y) o = vec4(dFdx(x));", "variable o"},
	{"sunk subgroup sum", "comp", "int n = subgroupAdd(i); if (i > 1) a[i] = n;", "if (i > 1) a[i] = subgroupAdd(i);", "was 6, and is 5"},
	{"another texture", "frag", "o = texture(one, vec2(x));", "o = texture(two, vec2(x));", "variable o"},
	{"another coordinate", "frag", "o = texture(one, vec2(x, y));", "o = texture(one, vec2(y, x));", "variable o"},
	{"another descriptor", "comp", "a[i] = many[1].n;", "a[i] = many[2].n;", "binding 0.0"},
	{"another address", "comp", "first.value = 99;", "second.value = 99;", "device address"},
	{"image read moved over a write", "comp", "imageStore(picture, ivec2(i), vec4(1)); b[i] = imageLoad(picture, ivec2(i)).x;",
		"b[i] = imageLoad(picture, ivec2(i)).x; imageStore(picture, ivec2(i), vec4(1));", "binding 0.1"},
	{"dropped kill", "frag", "if (x < y) discard;", "", "OpKill"},
	{"store dropped after an emit", "geom", "o = 1; EmitVertex(); o = 1; EmitVertex();", "o = 1; EmitVertex(); EmitVertex();", "OpEmitVertex"},
	{"payload forwarded over a trace", "rgen", "payload = 3; trace(); b[0] = payload;", "payload = 3; trace(); b[0] = 3;", "binding 0.1"},
	{"default taken for granted", "comp", "a[i] = K; b[i] = K;", "a[i] = K; b[i] = 0;", "with the specialization constants 3="},
	{"loop that no longer ends", "comp", "for (int k = 0; k < 2; k++) {}", "for (int k = 0; k < 2;) {}", "runs on"},
}

func TestRewrites(t *testing.T) {
	firsts, seconds := map[string][]string{}, map[string][]string{}
	for _, r := range rewrites {
		firsts[r.stage], seconds[r.stage] = append(firsts[r.stage], r.before), append(seconds[r.stage], r.after)
	}
	befores, afters := map[string][]*ir.Module{}, map[string][]*ir.Module{}
	for stage := range firsts {
		slices.Reverse(seconds[stage]) // so that the handles differ
		befores[stage], afters[stage] = shaders(t, stage, firsts[stage]...), shaders(t, stage, seconds[stage]...)
		slices.Reverse(afters[stage])
	}
	for _, r := range rewrites {
		before, after := befores[r.stage][0], afters[r.stage][0]
		befores[r.stage], afters[r.stage] = befores[r.stage][1:], afters[r.stage][1:]
		t.Run(r.name, func(t *testing.T) {
			want := equiv.Different
			if r.reason == "" {
				want = equiv.Same
			}
			if got := equiv.Compare(before, after, 1); got.Verdict != want || !strings.Contains(got.Reason, r.reason) {
				t.Errorf("got %v; want %v, with %q", got, want, r.reason)
			}
			if got := equiv.Compare(before, before, 2); got.Verdict != equiv.Same {
				t.Errorf("against itself: %v", got)
			}
		})
	}
}

func TestWrongPhi(t *testing.T) {
	before := shaders(t, "frag", "o = vec4(x > 0.5 && sin(y) > 0.5);")[0]
	after := before.Clone()
	for f := range after.Funcs() {
		for _, b := range f.Blocks() {
			for _, phi := range b.Phis {
				f.SetArg(phi, 1, f.Arg(phi, 0))
			}
		}
	}
	if got := equiv.Compare(before, after, 1); got.Verdict != equiv.Different || got.Entry != "main" {
		t.Errorf("got %v, want a difference in main", got)
	}
}

func TestUnjudged(t *testing.T) {
	for _, r := range []rewrite{
		{"endless", "comp", "for (;;) a[i]++;", "for (;;) a[i]--;", "budget"},
		{"branch on an undefined value", "comp", "bool u; if (u) a[i] = 1; else a[i] = 2;", "a[i] = 1;", "undefined"},
	} {
		m := shaders(t, r.stage, r.before, r.after)
		got := equiv.Compare(m[0], m[1], 1)
		if got.Verdict != equiv.Unjudged || !strings.Contains(got.Reason, r.reason) {
			t.Errorf("%s: got %v, want no judgment because of %q", r.name, got, r.reason)
		}
	}
}

func TestEntryPointsAndSizes(t *testing.T) {
	before := shaders(t, "comp", "a[i] = 1;")[0]
	renamed, resized := before.Clone(), before.Clone()
	renamed.EntryPoints[0].Name = "other"
	size := resized.Vector(ir.U32, 3)
	resized.WorkgroupSize = resized.Splat(size, 4)
	for _, after := range []*ir.Module{renamed, resized} {
		if got := equiv.Compare(before, after, 1); got.Verdict != equiv.Different {
			t.Errorf("got %v, want a difference", got)
		}
	}
}

func TestTolerance(t *testing.T) {
	m := shaders(t, "frag", "o = texture(one, vec2(x / 3 + y / 3));",
		"o = texture(one, vec2((x + y) * (1.0 / 3)));", "o = texture(one, vec2((x + y) * 0.4));")
	before, near, far := m[0], m[1], m[2]
	fast := equiv.Options{Tolerance: equiv.FastMathTolerance}
	if got := equiv.Compare(before, near, 1); got.Verdict != equiv.Different {
		t.Errorf("exact, reassociated: %v", got)
	}
	if got := fast.Compare(before, near, 1); got.Verdict != equiv.Same {
		t.Errorf("fast, reassociated: %v", got)
	}
	if got := fast.Compare(before, far, 1); got.Verdict != equiv.Different {
		t.Errorf("fast, another factor: %v", got)
	}
}

func TestTexturesInStructs(t *testing.T) {
	const head = `Texture2D a : register(t0); Texture2D b : register(t1); SamplerState s : register(s2);
		struct Pair { Texture2D t; SamplerState s; };
		float4 fetch(Pair p, float2 uv) { return p.t.Sample(p.s, uv); }
		float4 main(float2 uv : TEXCOORD) : SV_Target {`
	hlsl := func(body string) *ir.Module { return read(t, spirvtest.HLSL(t, "frag", head+body+"}")) }
	illegal := hlsl("Pair p; p.t = a; p.s = s; return fetch(p, uv);")
	if got := equiv.Compare(illegal, hlsl("return a.Sample(s, uv);"), 1); got.Verdict != equiv.Same {
		t.Errorf("legalized: %v", got)
	}
	if got := equiv.Compare(illegal, hlsl("return b.Sample(s, uv);"), 1); got.Verdict != equiv.Different {
		t.Errorf("legalized to another texture: %v", got)
	}
}
