package interp_test

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"
)

// fold combines the lanes of a mask.
func fold(mask, identity uint32, combine func(sum, lane uint32) uint32) uint32 {
	for lane := range uint32(8) {
		if mask>>lane&1 != 0 {
			identity = combine(identity, lane)
		}
	}
	return identity
}

func sum(mask uint32) uint32 {
	return fold(mask, 0, func(s, lane uint32) uint32 { return s + lane + 1 })
}

func truth(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// TestSubgroupOperations has one whole subgroup and one of 5, with lanes 0 and 5 switched off. x is the lane plus 1.
func TestSubgroupOperations(t *testing.T) {
	from := func(active, lane uint32) uint32 { return (active >> lane & 1) * (lane + 1) }
	count := func(mask uint32) uint32 { return uint32(bits.OnesCount32(mask)) }
	cases := []struct {
		expression string
		want       func(active, lane uint32) uint32
	}{
		{"subgroupElect()", func(_, l uint32) uint32 { return truth(l == 1) }},
		{"subgroupAll(x < 6)", func(a, _ uint32) uint32 { return truth(a < 32) }},
		{"subgroupAny(x > 6)", func(a, _ uint32) uint32 { return truth(a > 32) }},
		{"subgroupAllEqual(vec2(1, x / 6))", func(a, _ uint32) uint32 { return truth(a < 32) }},
		{"subgroupBallot(x % 2 == 0).x + subgroupBallot(true).y", func(a, _ uint32) uint32 { return a & 0xaa }},
		{"subgroupInverseBallot(uvec4(0x0c))", func(_, l uint32) uint32 { return truth(l/2 == 1) }},
		{"subgroupBallotBitExtract(uvec4(0x0c), x)", func(_, l uint32) uint32 { return truth((l+1)/2 == 1) }},
		{"subgroupBallotBitCount(uvec4(0xf07))", func(_, _ uint32) uint32 { return 3 }},
		{"subgroupBallotInclusiveBitCount(subgroupBallot(true))", func(a, l uint32) uint32 { return count(a & (2<<l - 1)) }},
		{"subgroupBallotExclusiveBitCount(subgroupBallot(true))", func(a, l uint32) uint32 { return count(a & (1<<l - 1)) }},
		{"subgroupBallotFindLSB(uvec4(0x128)) + 10 * subgroupBallotFindMSB(uvec4(0x128))", func(_, _ uint32) uint32 { return 53 }},
		{"subgroupBroadcastFirst(x)", func(_, _ uint32) uint32 { return 2 }},
		{"subgroupBroadcast(uvec2(0, x), 6).y", func(a, _ uint32) uint32 { return from(a, 6) }},
		{"subgroupShuffle(x, 8 - x)", func(a, l uint32) uint32 { return from(a, 7-l) }},
		{"subgroupShuffleXor(x, 3)", func(a, l uint32) uint32 { return from(a, l^3) }},
		{"subgroupShuffleUp(x, 2)", func(a, l uint32) uint32 { return from(a, l-2) }},
		{"subgroupShuffleDown(x, 2)", func(a, l uint32) uint32 { return from(a, l+2) }},
		{"subgroupRotate(x, 3)", func(a, l uint32) uint32 { return from(a, (l+3)%8) }},
		{"subgroupClusteredRotate(x, 1, 4)", func(a, l uint32) uint32 { return from(a, l&4|(l+1)%4) }},
		{"subgroupQuadBroadcast(x, 2)", func(a, l uint32) uint32 { return from(a, l&4|2) }},
		{"subgroupQuadSwapHorizontal(x)", func(a, l uint32) uint32 { return from(a, l^1) }},
		{"subgroupQuadSwapVertical(x)", func(a, l uint32) uint32 { return from(a, l^2) }},
		{"subgroupQuadSwapDiagonal(x)", func(a, l uint32) uint32 { return from(a, l^3) }},
		{"subgroupAdd(vec2(0, x)).y", func(a, _ uint32) uint32 { return sum(a) }},
		{"subgroupInclusiveAdd(x)", func(a, l uint32) uint32 { return sum(a & (2<<l - 1)) }},
		{"subgroupClusteredAdd(x, 2)", func(a, l uint32) uint32 { return sum(a & (3 << (l &^ 1))) }},
		{"subgroupExclusiveMul(x)", func(a, l uint32) uint32 {
			return fold(a&(1<<l-1), 1, func(p, lane uint32) uint32 { return p * (lane + 1) })
		}},
		{"subgroupExclusiveMin(int(x) - 4)", func(_, l uint32) uint32 { return [2]uint32{1<<32 - 2, math.MaxInt32}[truth(l == 1)] }},
		{"subgroupMax(x)", func(a, _ uint32) uint32 { return uint32(bits.Len32(a)) }},
		{"subgroupMax(x == 2 ? uintBitsToFloat(0x7fc00000) : float(9 - x))", func(_, _ uint32) uint32 { return 6 }},
		{"floatBitsToUint(subgroupAdd(-0.0))", func(_, _ uint32) uint32 { return 1 << 31 }},
		{"subgroupXor(true)", func(a, _ uint32) uint32 { return count(a) % 2 }},
		{"subgroupAnd(~(1u << x - 1))", func(a, _ uint32) uint32 { return ^a }},
	}
	var body strings.Builder
	var want []uint32
	for k, c := range cases {
		fmt.Fprintf(&body, "o[%d + i] = uint(%s);\n", 13*k, c.expression)
		want = append(want, table(13, func(i uint32) uint32 {
			active := [2]uint32{0xde, 0x1e}[i/8]
			return (active >> (i % 8) & 1) * c.want(active, i%8)
		})...)
	}
	check(t, glsl(t, "layout(local_size_x = 13) in; void main() { uint x = i % 8 + 1; if (x != 1 && x != 6) {"+body.String()+"} }"), oneGroup, want)
}

// TestReconvergence has each lane report who is with it.
func TestReconvergence(t *testing.T) {
	cases := []struct {
		name, body string
		want       []uint32
	}{
		{"arms", "if (i < 3) o[i] = here(); else o[i] = here();", []uint32{7, 7, 7, 0xf8, 0xf8, 0xf8, 0xf8, 0xf8}},
		{"merge", "if (i < 3) here(); if (i == 7) return; o[i] = here();", []uint32{127, 127, 127, 127, 127, 127, 127, 0}},
		{"after a loop", "for (uint k = 0; k < i; k++) here(); o[i] = here();", []uint32{255, 255, 255, 255, 255, 255, 255, 255}},
		{"break block", "for (uint k = 0; ; k++) if (k == i / 2) { o[i] = here(); break; }", []uint32{3, 3, 12, 12, 48, 48, 192, 192}},
		{"return block", "for (uint k = 0; ; k++) if (k == i % 2) { o[i] = here(); return; }", []uint32{85, 170, 85, 170, 85, 170, 85, 170}},
		{"continue block", "for (uint k = 0; k < 2; o[i] += here(), k++) { if (i % 2 == k) continue; here(); }", []uint32{510, 510, 510, 510, 510, 510, 510, 510}},
		{"skipped rounds", "for (uint k = 0; k < 4; k++) { if (k != i % 4) continue; o[i] = here(); }", []uint32{17, 34, 68, 136, 17, 34, 68, 136}},
		{"nested loops", "for (uint a = 0; a < 2; a++) for (uint b = 0; b <= i % 2; b++) if (a == i / 4) o[i] += here();",
			[]uint32{15, 25, 15, 25, 240, 400, 240, 400}},
		{"cases", "switch (i) { case 1: case 2: o[i] = here(); break; case 5: break; default: o[i] = here(); }", []uint32{217, 6, 6, 217, 217, 0, 217, 217}},
		{"after early returns", "o[i] = early(); o[i] += here();", []uint32{255, 255, 507, 507, 507, 507, 507, 507}},
		{"subgroup barrier", "o[i] = i; subgroupBarrier(); uint n = o[7 - i]; subgroupBarrier(); o[i] = n;", []uint32{7, 6, 5, 4, 3, 2, 1, 0}},
	}
	source := `layout(local_size_x = 8) in; layout(push_constant) uniform P { uint which; };
		uint here() { return subgroupBallot(true).x; }
		uint early() { if (i < 2) return 0; return here(); }
		void main() {`
	for k, c := range cases {
		source += fmt.Sprintf("if (which == %d) { %s }\n", k, c.body)
	}
	p := glsl(t, source+"}")
	for k, c := range cases {
		t.Run(c.name, func(t *testing.T) { check(t, p, oneGroup, c.want, bytesOf(uint32(k))) })
	}
}
