package weft_test

// Random shaders in which the features meet: numbers of every width, subgroups, arrays of
// descriptors, device addresses, images, overlapping shared blocks and divergent flow.
// None has a race. An invocation reads what nobody writes, or the 16 bytes that are its
// own in each memory; its atomics elsewhere commute; and a barrier guards each exchange.

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const mixedPrologue = `#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = %d, local_size_y = %d) in;
const uint size = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
#define VIEWS(T, n) \
	layout(binding = 0) readonly buffer In##n { T v[]; } in##n[]; \
	layout(binding = 1) buffer Own##n { T v[]; } own##n[2]; \
	layout(binding = 2) buffer Texels##n { T v[]; } texels##n; \
	layout(buffer_reference, buffer_reference_align = n / 8) buffer At##n { T v[]; }; \
	shared Shared##n { T v[size * 128 / n]; } shared##n;
VIEWS(uint8_t, 8) VIEWS(uint16_t, 16) VIEWS(uint, 32) VIEWS(uint64_t, 64)
shared SharedHalves { float16_t v[size * 8]; } sharedHalves;
layout(binding = 1) buffer OwnFloats { float v[]; } ownFloats[2];
layout(binding = 1) buffer OwnHalves { float16_t v[]; } ownHalves[2];
layout(binding = 3, r32ui) uniform uimage2D words;
layout(binding = 4, r32ui) uniform uimage2D wordsAgain[2];
layout(binding = 5) uniform sampler2D textures[];
layout(binding = 6) uniform image2D colours[];
layout(binding = 7, r64ui) uniform u64image1D peaks;
layout(binding = 8) buffer Totals { uint64_t v[]; } totals[];
layout(binding = 9) buffer Results { uint64_t v[]; } results;
layout(binding = 10) uniform usamplerBuffer table;
layout(buffer_reference, buffer_reference_align = 16) buffer Record { uint a; uint16_t s; uint8_t c, d; uint64_t p; };
layout(push_constant) uniform Push { uint64_t inAt, ownAt, totalsAt; uint k; };
uint a, b, id, me; uint64_t p, q; uint16_t s; int8_t c; float x; float16_t h; double d; uint64_t list[3];
uint bits(float f) { return isnan(f) ? 1u : floatBitsToUint(f); }
uint bits(vec4 f) { return bits(f.x) + 3u * bits(f.y) + 5u * bits(f.z) + 7u * bits(f.w); }
uint64_t bits(double f) { return isnan(f) ? 1ul : doubleBitsToUint64(f); }
uint fold(uint64_t n) { return uint(n) ^ uint(n >> 32); }
void main() {
me = gl_LocalInvocationIndex; id = gl_WorkGroupSize.y == 1 ? gl_GlobalInvocationID.x : gl_WorkGroupID.x * size + me;
a = id * 2654435761u >> 7; b = k; p = uint64_t(a) * 0x9e3779b97f4a7c15ul; q = inAt; s = uint16_t(id); c = int8_t(a);
x = float(id) * 0.37; h = float16_t(me); d = double(a); list = uint64_t[](p, q, 3ul);
`

// Its first line keeps glslang from giving the arrays of descriptors a length.
const mixedEpilogue = `if (k == 0u) totals[k].v[0] = in32[k].v[0] + textureSize(textures[k], 0).x + imageSize(colours[k]).x;
results.v[id] = p + 3 * q + 5 * a + (uint64_t(b) << 32) + 7 * s + 11 * uint64_t(c) + bits(x) + 13 * bits(float(h)) + bits(d) +
	list[0] + 3 * list[1] + 5 * list[2];
}
`

// In a rule, <name> is a choice among the rules of that name, of which the first few end the
// recursion; <7> is an index below 7, which may stray; and <#7> is one that never does.
// Those of a leading ~ involve floats.
var mixedRules = map[string]struct {
	leaves int
	rules  []string
}{
	"u": {9, []string{"a", "b", "id", "me", "k", "3u", "uint(s)", "uint(c)", "gl_SubgroupInvocationID",
		"(<u> + <u>)", "(<u> * <u>)", "(<u> ^ <u>)", "(<u> >> (<u> & 31u))", "(<u> / (<u> | 1u))", "fold(<w>)", "fold(<w>)", "(<if> ? <u> : <u>)",
		"~bits(<f>)", "~bits(<f>)", "~bits(<v>)", "uint(<s>)", "uint(<s>)",
		"in32[nonuniformEXT(<3>)].v[<16>]", "uint(in8[nonuniformEXT(<3>)].v[<64>])", "in32[<3>].v[id]", "uint(in16[nonuniformEXT(<3>)].v.length())",
		"own32[nonuniformEXT(<2>)].v[4 * id + <#4>]", "texels32.v[4 * id + <#4>]", "uint(texels8.v[16 * id + <#16>])",
		"At32(inAt).v[<16>]", "uint(At8(inAt + <8>).v[<32>])", "At32(<own>).v[4 * id + <#4>]", "(Record(<own>) + id).a", "uint((Record(<own>) + id).d)",
		"shared32.v[4 * me + <#4>]", "uint(shared8.v[16 * me + <#16>])",
		"imageLoad(words, ivec2(<4>, id)).x", "imageLoad(wordsAgain[nonuniformEXT(<2>)], ivec2(<4>, id)).x", "texelFetch(table, int(<5>)).y",
		"uint(textureSize(textures[nonuniformEXT(<3>)], 0).x)",
		"<across>(<u>)", "<across>(<u>)", "subgroupBallot(<if>).x", "<from>(<u>, <#8>)", "subgroupClusteredAdd(<u>, 4)"}},
	"w": {4, []string{"p", "q", "uint64_t(a)", "0xfffffffful",
		"(<w> + <w>)", "(<w> * <w>)", "(<w> - <u>)", "(<w> << (<u> & 63u))", "uint64_t(int64_t(<w>) >> (<u> & 63u))", "(<w> % (<w> | 1ul))", "min(<w>, <w>)",
		"(<if> ? <w> : <w>)", "~bits(<d>)", "list[<3>]", "uint64_t(int16_t(<s>))",
		"in64[nonuniformEXT(<3>)].v[<8>]", "own64[nonuniformEXT(<2>)].v[2 * id + <#2>]", "texels64.v[2 * id + <#2>]", "At64(inAt).v[<8>]",
		"At64(<own>).v[2 * id + <#2>]", "(Record(<own>) + id).p", "shared64.v[2 * me + <#2>]",
		"<across>(<w>)", "uint64_t(<across>(int64_t(<w>)))", "<from>(<w>, <#8>)", "subgroupClusteredMax(<w>, 2)"}},
	"s": {2, []string{"s", "uint16_t(c)", "uint16_t(<u>)", "(<s> * <s>)", "(<s> - <s>)", "uint16_t(int16_t(<s>) >> 3)", "<across>(<s>)", "uint16_t(<across>(int8_t(<s>)))",
		"in16[nonuniformEXT(<3>)].v[<32>]", "own16[nonuniformEXT(<2>)].v[8 * id + <#8>]", "shared16.v[8 * me + <#8>]", "(Record(<own>) + id).s"}},
	"f": {3, []string{"x", "float(h)", "0.25", "(float(<u> % 97u) * 0.031)", "(<f> * <f> + <f>)", "(<f> - <f>)", "float(<h>)", "float(<d>)", "float(<w>)", "<v>.y",
		"<across>(<f>)", "ownFloats[nonuniformEXT(<2>)].v[4 * id + <#4>]"}},
	"h": {1, []string{"h", "float16_t(<f>)", "(<h> * <h>)", "(<h> + <h>)", "float16_t(<s>)", "<across>(<h>)", "<from>(<h>, <#8>)",
		"sharedHalves.v[8 * me + <#8>]", "ownHalves[nonuniformEXT(<2>)].v[8 * id + <#8>]"}},
	"d": {1, []string{"d", "double(<f>)", "(<d> * <d>)", "(<d> + <d>)", "double(<w>)", "<across>(<d>)", "floor(<d>)"}},
	"v": {1, []string{"vec4(x, 0.5, h, 1)", "textureLod(textures[nonuniformEXT(<3>)], vec2(<f>, <f>), <f>)", "textureLod(textures[2], vec2(<f>, x), 0.5)",
		"textureGather(textures[nonuniformEXT(<3>)], vec2(<f>, <f>), 1)", "texelFetch(textures[nonuniformEXT(<3>)], ivec2(<1>, <1>), 0)",
		"imageLoad(colours[nonuniformEXT(<3>)], ivec2(id, <2>))", "<across>(<v>)"}},
	"if": {4, []string{"(a & 4u) == 0u", "b > a", "me < 5u", "k > 2u", "(<u> & 3u) != 0u", "<w> < <w>", "<u> % 3u == 1u", "~<f> < <f>",
		"subgroupElect()", "subgroupAny(<if>)", "subgroupAllEqual(<w>)", "(<if> && <if>)"}},
	"anywhere": {6, []string{"shared32.v[4 * me + <#4>]", "shared64.v[2 * me]", "imageLoad(words, ivec2(<4>, id)).x", "texels16.v[8 * id + <#8>]",
		"own64[nonuniformEXT(<2>)].v[2 * id + 1]", "At32(<own>).v[4 * id + <#4>]"}},
	"own":    {2, []string{"ownAt", "(ownAt + 0x100000000ul)", "(ownAt + (uint64_t(<2>) << 32))"}},
	"across": {7, []string{"subgroupAdd", "subgroupMin", "subgroupMax", "subgroupInclusiveAdd", "subgroupExclusiveMul", "subgroupBroadcastFirst", "subgroupQuadSwapVertical"}},
	"from":   {3, []string{"subgroupShuffle", "subgroupShuffleXor", "subgroupShuffleUp"}},
	"update": {5, []string{"Add", "Min", "Max", "Xor", "Exchange"}},
	"do": {1, []string{"a++", "a += <u>", "b ^= <u>", "p += <w>", "q ^= <w>", "s += <s>", "c -= int8_t(<u>)", "~x = <f>", "~h = <h>", "~d = <d>", "list[<3>] += <w>",
		"own<width>[nonuniformEXT(<2>)].v[<place id>] = <value>", "own<width>[1].v[<place id>] = <value>", "texels<width>.v[<place id>] = <value>",
		"At<width>(<own>).v[<place id>] = <value>", "shared<width>.v[<place me>] = <value>",
		"(Record(<own>) + id).p = <w>", "(Record(<own>) + id).s += <s>",
		"imageStore(words, ivec2(<4>, id), uvec4(<u>))", "imageStore(wordsAgain[nonuniformEXT(<2>)], ivec2(<4>, id), uvec4(<u>))",
		"~imageStore(colours[nonuniformEXT(<3>)], ivec2(id, <2>), vec4(<u> % 300u, <u> % 7u, s, c) / 256.0)",
		"~sharedHalves.v[8 * me + <#8>] = float16_t(<u> % 5000u)",
		"a += imageAtomic<update>(words, ivec2(<4>, id), <u>)", "b += imageAtomic<update>(wordsAgain[nonuniformEXT(<2>)], ivec2(<4>, id), <u>)",
		"p += atomic<update>(own64[nonuniformEXT(<2>)].v[2 * id + <#2>], <w>)", "q += atomic<update>(At64(<own>).v[2 * id + <#2>], <w>)",
		"p ^= atomic<update>(shared64.v[2 * me + <#2>], <w>)", "a ^= atomic<update>(At32(<own>).v[4 * id + <#4>], <u>)",
		"q += atomicCompSwap(At64(<own>).v[2 * id], own64[0].v[2 * id], <w>)",
		"~x = atomicMax(ownFloats[nonuniformEXT(<2>)].v[4 * id + <#4>], float(<u>))", "~h = atomicMin(sharedHalves.v[8 * me + <#8>], float16_t(<s> % 999us))",
		"atomicAdd(totals[nonuniformEXT(<2>)].v[<4>], <w>)", "atomicAdd(At64(totalsAt).v[<4>], <w>)", "imageAtomicMax(peaks, int(<3>), <w>)"}},
}

var mixedHole = regexp.MustCompile(`<(#?[0-9]+|[a-z]+|place [a-z]+)>`)

type mixedWriter struct {
	*rand.Rand
	strings.Builder
	floats, strays bool
	width          int // of the store that is being written
	loops          int
	without        []string // words that no rule may have, since kernels without those are compiled in other ways
}

// mixedShader returns GLSL, and the invocations of its workgroup.
func mixedShader(seed uint64, floats, strays bool) (source string, size int) {
	w := &mixedWriter{Rand: rand.New(rand.NewPCG(seed, 5)), floats: floats, strays: strays}
	shape := [][2]int{{1, 1}, {3, 1}, {8, 1}, {13, 1}, {5, 7}, {64, 1}, {4, 4}, {33, 2}}[w.IntN(8)]
	fmt.Fprintf(w, mixedPrologue, shape[0], shape[1])
	for _, words := range [][]string{{"shared"}, {"subgroup", "Subgroup", "<across>", "<from>"}, {"tomic"}} {
		if w.IntN(2) == 0 {
			w.without = append(w.without, words...)
		}
	}
	w.writeAllowed("shared64.v[2 * me] = p; shared64.v[2 * me + 1] = q;\n")
	for range 1 + w.IntN(3) {
		w.statements(w.IntN(3))
		switch kind := w.IntN(5); {
		case kind < 2 && w.allows("shared"):
			w.exchange("barrier", "size")
		case kind == 2 && w.allows("shared"):
			w.WriteString("for (uint round = 0; round < k; round++) {\n")
			w.statements(1)
			w.exchange("barrier", "size")
			w.WriteString("}\n")
		case kind == 3 && w.allows("subgroup"):
			w.exchange("subgroupBarrier", "8u")
		}
	}
	w.writeAllowed("p += shared64.v[2 * me] + 3 * shared64.v[2 * me + 1];\n")
	w.WriteString(w.fill("if (<if> && <if>) { <do>; return; }\n<do>;\n", 2))
	return w.String() + mixedEpilogue, shape[0] * shape[1]
}

func (w *mixedWriter) allows(text string) bool {
	return !slices.ContainsFunc(w.without, func(word string) bool { return strings.Contains(text, word) })
}

func (w *mixedWriter) writeAllowed(text string) {
	if w.allows(text) {
		w.WriteString(text)
	}
}

// exchange lets each invocation read and then write what belongs to another of its workgroup or
// subgroup, by taking over its numbers. No two take the same.
func (w *mixedWriter) exchange(barrier, peers string) {
	fence := "memoryBarrier(); " + barrier + "();\n"
	fmt.Fprintf(w, "{ %sconst uint was = me, first = me / %s * %[2]s; me = first + (me - first + %d) %% min(%[2]s, size - first); id += me - was;\n",
		fence, peers, 1+w.IntN(9))
	w.WriteString(w.fill("p += <anywhere>; <do>;\nid += was - me; me = was; ", 2) + fence + "}\n")
}

func (w *mixedWriter) statements(depth int) {
	for range 1 + w.IntN(3) {
		switch kind := w.IntN(8); {
		case depth > 0 && kind < 2:
			w.WriteString(w.fill("if (<if>) {\n", 2))
			if w.statements(depth - 1); kind == 0 {
				w.WriteString("} else {\n")
				w.statements(depth - 1)
			}
			w.WriteString("}\n")
		case depth > 0 && kind < 4:
			w.loops++
			w.WriteString(strings.ReplaceAll(w.fill("for (uint $ = <#3>; $ < 4u; $++) { b += $;\n", 2), "$", fmt.Sprint("i", w.loops)))
			w.statements(depth - 1)
			w.WriteString(w.fill("if (<if>) { <do>; "+[]string{"break", "continue"}[w.IntN(2)]+"; }\n<do>;\n}\n", 2))
		case depth > 0 && kind == 4:
			w.WriteString(w.fill("switch (<#4>) {\ncase 0u: <do>;\ncase 2u: <do>; break;\ndefault: <do>;\n}\n", 2))
		default:
			w.WriteString(w.fill("<do>;\n", 3))
		}
	}
}

func (w *mixedWriter) fill(rule string, depth int) string {
	return mixedHole.ReplaceAllStringFunc(rule, func(hole string) string {
		name := hole[1 : len(hole)-1]
		if owner, found := strings.CutPrefix(name, "place "); found {
			return w.fill(fmt.Sprintf("%d * %s + <#%[1]d>", 128/w.width, owner), depth)
		}
		if limit, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil {
			return w.index(limit, w.strays && name[0] != '#', depth)
		}
		switch name {
		case "width":
			w.width = 8 << w.IntN(4)
			return fmt.Sprint(w.width)
		case "value":
			return w.fill(fmt.Sprintf("uint%d_t(<w> + <u>)", w.width), depth)
		}
		choices := mixedRules[name].rules
		if depth <= 0 {
			choices = choices[:mixedRules[name].leaves]
		}
		for {
			if choice, float := strings.CutPrefix(choices[w.IntN(len(choices))], "~"); (w.floats || !float) && w.allows(choice) {
				return w.fill(choice, depth-1)
			}
		}
	})
}

func (w *mixedWriter) index(limit int, strays bool, depth int) string {
	switch kind := w.IntN(8); {
	case kind < 2:
		return fmt.Sprintf("%du", w.IntN(limit))
	case strays && kind < 4:
		limit += 1 + limit/2
	}
	return w.fill(fmt.Sprintf("((<u> + a * %du) %% %du)", w.IntN(2), limit), depth-1)
}
