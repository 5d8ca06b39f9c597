package vulkan_test

// weft's own subgroup operations against a driver's, where Vulkan fixes the answer.

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/vulkantest"
)

// compareSubgroups runs statements that set r, with every lane on, with most, and with few.
func compareSubgroups(t *testing.T, statements []string) {
	t.Helper()
	const size, groups, invocations = 29, 6, 29 * 6
	var source strings.Builder
	source.WriteString("#version 460\n#extension GL_ARB_shader_ballot : require\n#extension GL_ARB_shader_group_vote : require\n" +
		"#extension GL_ARB_gpu_shader_int64 : require\n")
	for _, name := range strings.Fields("arithmetic ballot vote shuffle shuffle_relative clustered quad") {
		fmt.Fprintf(&source, "#extension GL_KHR_shader_subgroup_%s : require\n", name)
	}
	fmt.Fprintf(&source, `layout(local_size_x = %d) in;
		layout(binding = 0) buffer O { uint o[]; };
		layout(binding = 1) readonly buffer W { uint words[]; };
		#define lane gl_SubgroupInvocationID
		#define here() subgroupBallot(true).x
		#define ifActive(source, value) (uint(((source) < 8) && (on >> (source) & 1) != 0) * (value))
		uint inRound(uint round) { for (uint k = 0; ; k++) if (k == round) return here(); }
		void main() {
			uint i = gl_GlobalInvocationID.x, x = words[i], n = x / 16 %% 11;
			if (x >> 29 < gl_WorkGroupID.x %% 3 * 3) return;
			uint on = here();`, size)
	for k, statement := range statements {
		fmt.Fprintf(&source, "{ uint r = 0; %s; o[%d + i] = r; }\n", statement, k*invocations)
	}
	m, err := weft.Load(spirvtest.GLSL(t, source.String()+"}"))
	if err != nil {
		t.Fatal(err)
	}
	words, random := make([]uint32, invocations), rand.New(rand.NewPCG(3, 4))
	for i := range words {
		words[i] = random.Uint32()
	}
	run := func(device weft.Device) []uint32 {
		kernel, err := m.Compile(weft.Options{Device: device})
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		if kernel.SubgroupSize() != 8 {
			t.Skipf("%v has subgroups of %d", device, kernel.SubgroupSize())
		}
		out := make([]uint32, invocations*len(statements))
		if err := kernel.Run(t.Context(), weft.Launch{Groups: []int{groups}}, weft.Bind(0, out), weft.Bind(1, words)); err != nil {
			t.Fatal(err)
		}
		return out
	}
	want := run(vulkantest.Open(t))
	for name, device := range map[string]weft.Device{"the interpreter": weft.Interpreter, "the default device": nil} {
		for at, got := range run(device) {
			if got != want[at] {
				t.Fatalf("%s: in invocation %d, %s has %#x and the driver %#x", statements[at/invocations], at%invocations, name, got, want[at])
			}
		}
	}
}

func TestSubgroupOperationsAgreeWithTheDriver(t *testing.T) {
	expressions := strings.Split(`subgroupElect()
		subgroupAll(n > 0)
		subgroupAny(n > 9)
		subgroupAllEqual(n / 9)
		subgroupBallot(n > 4).x
		subgroupInverseBallot(uvec4(words[0]))
		subgroupBallotBitExtract(uvec4(x), n % 8)
		subgroupBallotBitCount(uvec4(x))
		subgroupBallotInclusiveBitCount(uvec4(x)) + 16 * subgroupBallotExclusiveBitCount(uvec4(x))
		subgroupBallotFindLSB(uvec4(x | 64)) + 16 * subgroupBallotFindMSB(uvec4(x | 2))
		subgroupBroadcastFirst(x) + 3 * readFirstInvocationARB(n)
		ballotARB(n > 4)
		int(anyInvocationARB(n > 9)) + 2 * int(allInvocationsARB(n > 0)) + 4 * int(allInvocationsEqualARB(n > 0))
		ifActive(6, subgroupBroadcast(x, 6))
		ifActive(2, readInvocationARB(x, 2))
		ifActive(n % 8, subgroupShuffle(x, n % 8))
		ifActive(lane ^ 5, subgroupShuffleXor(x, 5))
		ifActive(lane - 2, subgroupShuffleUp(x, 2))
		ifActive(lane + 3, subgroupShuffleDown(x, 3))
		ifActive(lane & 4 | 2, subgroupQuadBroadcast(x, 2))
		ifActive(lane ^ 1, subgroupQuadSwapHorizontal(x))
		ifActive(lane ^ 2, subgroupQuadSwapVertical(x))
		ifActive(lane ^ 3, subgroupQuadSwapDiagonal(x))`, "\n")
	for _, call := range strings.Fields("Add(x Mul(x Min(x Max(int(x) And(x Or(x Xor(n>4") {
		for _, form := range []string{"subgroup%s)", "subgroupInclusive%s)", "subgroupExclusive%s)", "subgroupClustered%s, 4)"} {
			expressions = append(expressions, fmt.Sprintf(form, call))
		}
	}
	for _, op := range strings.Fields("Add Min Max ExclusiveAdd ExclusiveMin ExclusiveMax") { // small whole numbers sum alike in any order
		expressions = append(expressions, "floatBitsToUint(subgroup"+op+"(float(n + 1)))")
	}
	for i, e := range expressions {
		expressions[i] = "r = uint(" + strings.TrimSpace(e) + ")"
	}
	compareSubgroups(t, expressions)
}

// TestReconvergenceAgreesWithTheDriver has the cases that maximal reconvergence settles.
func TestReconvergenceAgreesWithTheDriver(t *testing.T) {
	compareSubgroups(t, []string{
		"if (n < 3) r = here(); else r = here() + 256",
		"for (uint k = 0; k < n; k++) r = 3 * r + here(); r += here()",
		"for (uint k = 0; ; k++) if (k == n / 3) { r = here(); break; }",
		"for (uint k = 0; k < 2; r += here(), k++) { if (n % 2 == k) continue; r += 3 * here(); }",
		"for (uint k = 0; ; k++) if (k == n / 4) { for (uint j = 0; j <= n % 2; j++) r += here(); break; }",
		"for (;;) if (subgroupBroadcastFirst(n % 3) == n % 3) { r = subgroupAdd(x); break; }",
		"r = inRound(n % 3) + 256 * here()",
	})
}
