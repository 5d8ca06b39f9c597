package cpu_test

// Subgroup operations against the interpreter: each one on each type, and the ways in which lanes part and meet.

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// subgroupShader has each invocation i write to its own results, and read any words.
func subgroupShader(size, results int, rest string) string {
	var text strings.Builder
	text.WriteString("#version 460\n")
	for _, name := range strings.Fields(`KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_vote
		KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_clustered KHR_shader_subgroup_quad
		KHR_shader_subgroup_rotate NV_shader_subgroup_partitioned ARB_shader_ballot ARB_shader_group_vote AMD_shader_ballot
		EXT_shader_quad_control EXT_control_flow_attributes EXT_shader_explicit_arithmetic_types EXT_shader_subgroup_extended_types_int8
		EXT_shader_subgroup_extended_types_int16 EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16`) {
		fmt.Fprintf(&text, "#extension GL_%s : require\n", name)
	}
	fmt.Fprintf(&text, `layout(local_size_x = %d) in;
		layout(binding = 0) coherent buffer O { uint o[]; };
		layout(binding = 1) readonly buffer W { uint words[]; };
		#define i gl_GlobalInvocationID.x
		#define lane gl_SubgroupInvocationID
		#define result(k) o[%d * i + (k)]
		#define here() subgroupBallot(true).x
		%s`, size, results, rest)
	return text.String()
}

// compareShader runs the variants against the interpreter, and returns what that has left in the first buffer.
func compareShader(t *testing.T, m *ir.Module, d *launch.Dispatch, variants ...cpu.Options) ([]byte, error) {
	t.Helper()
	want, err := interpret(m, *d, cpu.Options{})
	if err != nil {
		return nil, err
	}
	for _, options := range variants {
		kernel, err := compile(m, options)
		if err == nil {
			var got [][]byte
			if got, err = runGuarded(kernel, *d, true); err == nil {
				err = firstDifference(got, want)
			}
			kernel.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", nameOf(options), err)
		}
	}
	return want[0], nil
}

// subgroupType is a type of GLSL. Its make turns the words a and b into x, and its show turns y into a word.
type subgroupType struct {
	name, make, show string
	arithmetic       string
}

const (
	onFloats   = "Add Mul Min Max"
	onBooleans = "And Or Xor"
	onIntegers = onFloats + " " + onBooleans
	showWide   = "uint(y) + 77 * uint(y >> 32)"
)

var subgroupTypes = []subgroupType{
	{"uint", "a", "y", onIntegers},
	{"ivec2", "ivec2(a, b)", "y.x + 77 * y.y", "Add Min Max"},
	{"uint8_t", "a", "y", onIntegers},
	{"int16_t", "a", "y", onIntegers},
	{"bool", "a % 8 < 5", "y", onBooleans},
	{"float", "uintBitsToFloat(a)", "isnan(y) ? 1 : floatBitsToUint(y)", onFloats},
	{"int64_t", "pack64(uvec2(a, b))", showWide, "Add Mul Min Xor"},
	{"float16_t", "uintBitsToFloat(a)", "isnan(y) ? 1 : uint(float16BitsToUint16(y))", onFloats},
	{"double", "double(uintBitsToFloat(a)) / 3", "isnan(y) ? 1 : unpackDouble2x32(y).x + 77 * unpackDouble2x32(y).y", "Add Max"},
}

// subgroupWords has runs of one subgroup: ordinary floats, zeros and NaNs, equal words, and any bits.
func subgroupWords(r *rand.Rand, count int) []byte {
	odd := []uint32{0, 1 << 31, 1 << 31, 0x7fc00000, 0x7fc00000, 0x7f800000}
	words := make([]uint32, count)
	for i := range words {
		switch i / launch.SubgroupSize % 5 {
		case 0, 1:
			words[i] = math.Float32bits(float32(r.NormFloat64()))
		case 2:
			words[i] = odd[r.IntN(len(odd))]
		case 3:
			words[i] = odd[i/launch.SubgroupSize%len(odd)]
		default:
			words[i] = r.Uint32()
		}
	}
	return bytesOf(words...)
}

// compareExpressions runs each with every lane on, with most, and with few. The last subgroup of a workgroup has 5 lanes.
func compareExpressions(t *testing.T, typ subgroupType, expressions []string) {
	t.Helper()
	const size, groups = 29, 9
	var body strings.Builder
	for k, e := range expressions {
		fmt.Fprintf(&body, "{ %[1]s y = %[1]s(%s); result(%d) = uint(%s); }\n", typ.name, e, k, typ.show)
	}
	source := subgroupShader(size, len(expressions), fmt.Sprintf(`void main() {
		uint at = 32 * gl_WorkGroupID.x + gl_LocalInvocationIndex, a = words[at], b = words[at + 320], n = b / 16 %% 11;
		%[1]s x = %[1]s(%s);
		if (words[at + 640] * 2654435761u >> 29 >= gl_WorkGroupID.x %% 3 * 3) { %s } }`, typ.name, typ.make, &body))
	m := readShader(t, spirvtest.GLSL(t, source))
	d := dispatchOf(groups, make([]byte, 4*size*groups*len(expressions)), subgroupWords(rand.New(rand.NewPCG(1, 2)), 960))
	some := variants[1:3]
	if thorough() {
		some = variants
	}
	if _, err := compareShader(t, m, d, some...); err != nil {
		t.Errorf("%v, of %d to an invocation:\n%s", err, len(expressions), &body)
	}
}

func TestSubgroupOperationsOnEachType(t *testing.T) {
	for _, typ := range subgroupTypes {
		t.Run(typ.name, func(t *testing.T) {
			expressions := []string{
				"subgroupAllEqual(x)", "subgroupPartitionNV(x).x", "subgroupBroadcastFirst(x)", "subgroupBroadcast(x, 6)", "subgroupShuffle(x, n)",
				"subgroupShuffleXor(x, 5)", "subgroupShuffleUp(x, n)", "subgroupRotate(x, gl_SubgroupID + 7)", "subgroupQuadSwapDiagonal(x)",
			}
			for k, op := range strings.Fields(typ.arithmetic) {
				forms := []string{
					"subgroup%s(x)", "subgroupExclusive%s(x)", "subgroupInclusive%s(x)", "subgroupClustered%s(x, 4)", "subgroupClustered%s(x, 1)",
					"subgroupPartitioned%sNV(x, subgroupPartitionNV(n / 4))", "subgroupPartitionedExclusive%sNV(x, uvec4(b))",
				}
				if !thorough() && typ.name != "uint" && typ.name != "float" {
					forms = []string{forms[k%2], forms[1+k%2], forms[3+k%4]}
				}
				for _, form := range forms {
					expressions = append(expressions, fmt.Sprintf(form, op))
				}
			}
			compareExpressions(t, typ, expressions)
		})
	}
}

func TestVotesBallotsAndExchanges(t *testing.T) {
	compareExpressions(t, subgroupTypes[0], strings.Split(`subgroupElect()
		subgroupAll(n > 0)
		subgroupAny(n > 9)
		subgroupBallot(n > 4).x + subgroupBallot(true).y + subgroupBallot(true).w
		subgroupInverseBallot(uvec4(a))
		subgroupBallotBitExtract(uvec4(a), n)
		subgroupBallotBitExtract(uvec4(~0u), 32 + n % 2)
		subgroupBallotBitCount(uvec4(a))
		subgroupBallotInclusiveBitCount(uvec4(a))
		subgroupBallotExclusiveBitCount(subgroupBallot(n > 2))
		subgroupBallotFindLSB(uvec4(a & b))
		subgroupBallotFindMSB(uvec4(a & b))
		subgroupBallotBitCount(subgroupBallot(true) & gl_SubgroupGtMask)
		subgroupShuffle(x, b)
		subgroupShuffleXor(x, n)
		subgroupShuffleUp(x, 3)
		subgroupShuffleDown(x, 3)
		subgroupShuffleDown(x, b | 0xfffffff8u)
		subgroupClusteredRotate(x, 3, 4)
		subgroupQuadBroadcast(x, 2)
		subgroupQuadSwapHorizontal(x) + 3 * subgroupQuadSwapVertical(x)
		subgroupQuadAll(n > 1)
		subgroupQuadAny(n > 8)
		subgroupClusteredAdd(x, 2) + 3 * subgroupClusteredMax(x, 8)
		subgroupPartitionedInclusiveAddNV(x, subgroupPartitionNV(n / 4))
		subgroupAdd(1) + 16 * subgroupExclusiveAdd(gl_NumWorkGroups.x)
		subgroupBroadcast(gl_WorkGroupID.x + 1, 3)
		words[subgroupBroadcastFirst(n) + lane] + words[subgroupMax(n)]
		ballotARB(n > 4)
		readInvocationARB(x, 2) + 3 * readFirstInvocationARB(x)
		int(anyInvocationARB(n > 9)) + 2 * int(allInvocationsARB(n > 0)) + 4 * int(allInvocationsEqualARB(n > 0))
		addInvocationsNonUniformAMD(x) + 3 * minInvocationsExclusiveScanNonUniformAMD(x)`, "\n"))
}

// TestWhoIsActive has each lane report who is with it. Every subgroup of the workgroup must give the same.
func TestWhoIsActive(t *testing.T) {
	const size = 40
	cases := map[string]struct {
		body string
		want [launch.SubgroupSize]uint32
	}{
		"cheap arms":     {"r = lane < 3 ? here() : here() + 256;", [...]uint32{7, 7, 7, 504, 504, 504, 504, 504}},
		"equal arms":     {"if (lane < 3) r = here(); else r = here();", [...]uint32{7, 7, 7, 248, 248, 248, 248, 248}},
		"under itself":   {"r = here(); if (lane < 2) r -= here();", [...]uint32{252, 252, 255, 255, 255, 255, 255, 255}},
		"after a return": {"if (lane == 7) return; r = here();", [...]uint32{127, 127, 127, 127, 127, 127, 127, 0}},
		"invariant":      {"for (uint k = 0; k < lane; k++) r = subgroupAdd(1);", [...]uint32{0, 7, 6, 5, 4, 3, 2, 1}},
		"after a loop":   {"for (uint k = 0; k < lane; k++) r += here(); r = here();", [...]uint32{255, 255, 255, 255, 255, 255, 255, 255}},
		"break block":    {"for (uint k = 0; ; k++) if (k == lane / 2) { r = here(); break; }", [...]uint32{3, 3, 12, 12, 48, 48, 192, 192}},
		"unrolled":       {"for (uint k = 0; k < 3; k++) if (k == lane / 2) { r = here(); break; }", [...]uint32{3, 3, 12, 12, 48, 48, 0, 0}},
		"return block":   {"for (uint k = 0; ; k++) if (k == lane % 2) { result(0) = here(); return; }", [...]uint32{85, 170, 85, 170, 85, 170, 85, 170}},
		"inlined return": {"r = inRound(lane % 2) + here();", [...]uint32{340, 425, 340, 425, 340, 425, 340, 425}},
		"loop in a break block": {"for (uint k = 0; ; k++) if (k == lane / 4) { for (uint j = 0; j <= lane % 2; j++) r += here(); break; }",
			[...]uint32{15, 25, 15, 25, 240, 400, 240, 400}},
		"continue block": {"for (uint k = 0; k < 2; r += here(), k++) { if (lane % 2 == k) continue; r += 0; }", [...]uint32{510, 510, 510, 510, 510, 510, 510, 510}},
		"fall-through":   {"switch (lane) { case 1: r = here(); case 2: r += here(); break; case 5: break; default: r = here(); }", [...]uint32{217, 8, 6, 217, 217, 0, 217, 217}},
		"one value at a time": {"for (;;) if (subgroupBroadcastFirst(lane % 3) == lane % 3) { r = subgroupAdd(lane); break; }",
			[...]uint32{9, 12, 7, 9, 12, 7, 9, 12}},
		"one lane at a time": {"for (;;) if (subgroupElect()) { r = s[gl_SubgroupID]++; break; }", [...]uint32{0, 1, 2, 3, 4, 5, 6, 7}},
		"subgroup barrier":   {"s[i] = lane; subgroupBarrier(); r = s[i ^ 7];", [...]uint32{7, 6, 5, 4, 3, 2, 1, 0}},
		"barriers in some subgroups": {"for (uint k = 0; k < gl_SubgroupID; k++) subgroupBarrier(); s[i] = lane; barrier(); r = s[39 - i];",
			[...]uint32{7, 6, 5, 4, 3, 2, 1, 0}},
		"a lock for each subgroup": {`if (subgroupElect()) while (atomicCompSwap(s[0], 0, 1) != 0) {}
			subgroupBarrier(); s[1 + lane] += lane; subgroupBarrier();
			if (subgroupElect()) atomicExchange(s[0], 0);
			barrier(); r = s[1 + lane];`, [...]uint32{0, 5, 10, 15, 20, 25, 30, 35}},
		"lock": {"for (;;) { r |= here(); if (atomicCompSwap(s[0], 0, 1) == 0) { s[1]++; s[0] = 0; break; } } barrier(); r += s[1];",
			[...]uint32{295, 295, 295, 295, 295, 295, 295, 295}},
	}
	names, body := slices.Sorted(maps.Keys(cases)), ""
	for k, name := range names {
		body += fmt.Sprintf("if (which == %d) { %s }\n", k, cases[name].body)
	}
	binary := spirvtest.GLSL(t, subgroupShader(size, 1, `layout(constant_id = 0) const uint which = 0;
		shared uint s[40];
		uint inRound(uint round) { for (uint k = 0; ; k++) if (k == round) return here(); }
		void main() { uint r = 0; `+body+" result(0) = r; }"))
	for k, name := range names {
		t.Run(name, func(t *testing.T) {
			needBackEnd(t)
			m, err := spirv.Read(binary)
			if err == nil {
				err = opt.Specialize(m, map[uint32]uint64{0: uint64(k)}, true)
			}
			if err != nil {
				t.Fatal(err)
			}
			got, err := compareShader(t, m, dispatchOf(1, make([]byte, 4*size), nil), variants[:4]...)
			if err != nil {
				t.Fatal(err)
			}
			for i := range size {
				if want := cases[name].want[i%launch.SubgroupSize]; wordAt(got, i) != want {
					t.Fatalf("invocation %d has %d, not %d", i, wordAt(got, i), want)
				}
			}
		})
	}
}

func TestMalformedSubgroupOperationsAreRefused(t *testing.T) {
	needBackEnd(t)
	for _, instruction := range []string{
		"u32 = foreign OpGroupNonUniformIAdd(_ 0 _) 2u, %x", // of the workgroup
		"u32 = foreign OpGroupNonUniformIAdd(_ 3 _ _) 3u, %x, %x",
		"u32 = foreign OpGroupNonUniformIAdd(_ 3 _ _) 3u, %x, 3u",
		"u32 = foreign OpGroupNonUniformIAdd(_ 3 _) 3u, %x",
		"u32 = foreign OpGroupNonUniformIAdd(_ 6 _) 3u, %x",
		"u32 = foreign OpGroupNonUniformFAdd(_ 0 _) 3u, %x",
		"u32 = foreign OpGroupNonUniformShuffle 3u, %x",
		"u32 = foreign OpGroupNonUniformShuffle 3u, 1.0, %x",
		"u32 = foreign OpGroupNonUniformBallot 3u, true",
		"u32 = foreign OpGroupNonUniformBallotFindLSB 3u, %x",
		"u32 = foreign OpGroupNonUniformElect 3u",
	} {
		m, name := parse(t, moduleText("", alone, "%r: "+instruction+" [effects convergent]")), strings.Fields(instruction)[3]
		name, _, _ = strings.Cut(name, "(")
		_, compiling := compile(m, cpu.Options{})
		_, interpreting := interpret(m, *dispatchOf(1), cpu.Options{})
		for _, err := range []error{compiling, interpreting} {
			if !strings.Contains(fmt.Sprint(err), name+" is not supported") {
				t.Errorf("%s: the error is %v", instruction, err)
			}
		}
	}
}

// TestSumsArePairwise has terms that a sum from the first to the last would lose.
func TestSumsArePairwise(t *testing.T) {
	m := readShader(t, spirvtest.GLSL(t, subgroupShader(8, 2,
		"void main() { float x = lane == 0 ? 16777216 : 1; result(0) = uint(subgroupAdd(x)); result(1) = uint(subgroupInclusiveAdd(x)); }")))
	got, err := compareShader(t, m, dispatchOf(1, make([]byte, 64), nil), variants[0])
	if err != nil {
		t.Fatal(err)
	}
	for lane, want := range []uint32{0, 0, 0, 2, 4, 4, 4, 6} {
		if sum, scan := wordAt(got, 2*lane)-1<<24, wordAt(got, 2*lane+1)-1<<24; sum != 6 || scan != want {
			t.Errorf("lane %d has 2^24 plus %d and %d, not 6 and %d", lane, sum, scan, want)
		}
	}
}
