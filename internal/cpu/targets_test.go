package cpu_test

// What differs between targets: the reach of branches and offsets, the layouts that
// have instructions of their own, and what NEON code must and must not contain.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64"
	"github.com/weft/weft/internal/cpu/arm64"
	"github.com/weft/weft/internal/cpu/arm64/disasm"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/random/program"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// wordShader is a shader on the arrays a and b, in which i is the invocation.
func wordShader(t *testing.T, declarations, body string) *ir.Module {
	t.Helper()
	return readShader(t, spirvtest.GLSL(t, `#version 450
		#extension GL_KHR_memory_scope_semantics : require
		#extension GL_KHR_shader_subgroup_shuffle : require
		#extension GL_EXT_shader_8bit_storage : require
		layout(local_size_x = 128) in;
		layout(binding = 0) buffer A { uint a[]; };
		layout(binding = 1) buffer B { uint b[]; };
		`+declarations+"\nvoid main() { uint i = gl_GlobalInvocationID.x;\n"+body+"}"))
}

func noiseBytes(words int) []byte {
	data := make([]byte, 4*words)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestStructsOfEachSize(t *testing.T) {
	needBackEnd(t)
	var body strings.Builder
	for words := 2; words <= 5; words++ {
		for stored := 1; stored <= words; stored++ { // the loads go on into the next struct
			fmt.Fprintf(&body, "{ uint at = %d * i, w[4] = {b[at], b[at + 1], b[at + 2], b[at + 3]};\n", words)
			for field := range stored {
				fmt.Fprintf(&body, "a[at + %d] = w[%d] * 3 + w[%d];\n", 700*(5*words+stored)+field, field%4, 3-field%4)
			}
			body.WriteString("}\n")
		}
	}
	d := dispatchOf(1, make([]byte, 4*700*31), noiseBytes(5*128))
	if _, err := compareShader(t, wordShader(t, "", body.String()), d, variants[:2]...); err != nil {
		t.Error(err)
	}
}

// TestHalvesOfVectors has what takes a way of its own where a vector is split in two.
func TestHalvesOfVectors(t *testing.T) {
	needBackEnd(t)
	const views = "layout(binding = 1) buffer V { vec4 v[]; }; layout(binding = 1) buffer Bytes { uint8_t bytes[]; };"
	words := func(order string) string {
		return "a[i] = floatBitsToUint(float(i) * v[1]." + strings.Join(strings.Split(order, ""), " - float(i + 7) * v[1].") + ");"
	}
	data := noiseBytes(128)
	copy(data[16:], bytesOf(math.Float32bits(-3), math.Float32bits(-50), math.Float32bits(-700), math.Float32bits(-9000)))
	for name, body := range map[string]string{
		"uniform words, upwards":   words("yzw"),
		"uniform words, downwards": words("wzy"),
		"uniform words, outwards":  words("yzx"),
		"a run of bytes":           "a[i] = uint(bytes[i + 1]);",
		"lanes from both halves":   "a[i] = subgroupShuffle(b[i], (gl_SubgroupInvocationID * 3 + 1) & 7);",
		"halves that differ at last": `uint c0 = b[i], c1 = 1, c2 = 2, c3 = 3, c4 = 4, c5 = 5, c6 = 6;
			for (uint n = b[0] % 2 + 7; n > 0; n--) c6 = c5, c5 = c4, c4 = c3, c3 = c2, c2 = c1, c1 = c0, c0 *= 3;
			a[i] = c6;`,
	} {
		d := dispatchOf(1, make([]byte, 4*128), data)
		if _, err := compareShader(t, wordShader(t, views, body), d, variants[0]); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFarOffsets(t *testing.T) {
	needBackEnd(t)
	m := wordShader(t, "shared uint gap[20001], near[131];", `
		uint own[2100], k = gl_LocalInvocationID.x;
		own[b[i] % 2100] = b[i + 16385], own[2099] += b[1000003];
		gap[20000 - k] = i, near[k + 3] = b[i + 1000003];
		barrier();
		if (b[i] % 5 != 0) a[i + 70001] = b[i + 70001] + near[k + 1] + gap[19873 + k];
		a[4 * i + 16381] = own[b[i + 1] % 2100] + own[2099] + b[3 * i + 999999] + b[b[i] % 99 + 70001];`)
	d := dispatchOf(1, make([]byte, 4*70200), noiseBytes(1000500))
	if _, err := compareShader(t, m, d, variants[0], variants[3]); err != nil {
		t.Error(err)
	}
}

// TestFarBranches has a loop that is longer than a conditional branch of arm64 reaches.
func TestFarBranches(t *testing.T) {
	needBackEnd(t)
	m := wordShader(t, "", "uint x = b[i], k = i * 3 % 128; for (uint n = b[0] % 2 + 9; n > 0; n--) { if (x % 3 != 0) {\n"+
		strings.Repeat("x += atomicMax(a[k], x);\n", 420)+"} barrier(); x += n; }")
	size := 0
	options := cpu.Options{Vectors: 8, Observe: func(_ frame.Geometry, _ *mir.Func, code []byte) { size = len(code) }}
	if runtime.GOARCH == "arm64" {
		options.Target = arm64.Target{}
	}
	if _, err := compareShader(t, m, dispatchOf(1, noiseBytes(128), noiseBytes(128)), options); err != nil {
		t.Error(err)
	}
	if runtime.GOARCH == "arm64" && size < 1<<20 {
		t.Errorf("the code has only %d bytes", size)
	}
}

func TestForeignCodeIsNotRun(t *testing.T) {
	var foreign cpu.Target = arm64.Target{}
	if runtime.GOARCH == "arm64" {
		foreign = amd64.Target{}
	}
	m := parse(t, kernelText(8, increment+"return"))
	if _, err := compile(m, cpu.Options{Target: foreign}); err == nil || !strings.Contains(err.Error(), foreign.String()+" code does not run on") {
		t.Errorf("got the error %v", err)
	}
	if versions, err := cpu.Inspect(m, m.EntryPoints[0], cpu.Options{Target: foreign}); err != nil || len(versions) != 2 || len(versions[0].Code) == 0 {
		t.Errorf("got %d versions and the error %v", len(versions), err)
	}
}

// neonListings returns the instructions of each version of a kernel, without the constants after them.
func neonListings(t *testing.T, m *ir.Module, options cpu.Options) (listings []string) {
	t.Helper()
	versions, err := cpu.Inspect(m, m.EntryPoints[0], options)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range versions {
		text := disasm.Disassemble(v.Code)
		_, afterExits, _ := strings.Cut(text[strings.LastIndex(text, "  ret\n"):], "  br x17\n")
		listings = append(listings, strings.TrimSuffix(text, afterExits))
	}
	return listings
}

func TestNEONLeavesReservedRegistersAlone(t *testing.T) {
	forbidden := regexp.MustCompile(`.*(\b[wx](18|28|29|30)\b|\bw?sp\b|\.word|\bblr?\b|msr).*`)
	for seed := range uint64(30) {
		m := program.Generate(choice.New(seed)).Module
		if err := opt.Specialize(m, nil, true); err != nil {
			t.Fatal(err)
		}
		options := cpu.Options{Check: true, Target: arm64.Target{LSE: seed%2 == 0}}
		for _, listing := range neonListings(t, m, options) {
			if line := forbidden.FindString(listing); line != "" {
				t.Errorf("random kernel %d has %s", seed, line)
			}
		}
	}
}

// TestNEONShapes pins, among others, the orders of memory that an emulator on x86 keeps by itself.
func TestNEONShapes(t *testing.T) {
	const (
		flag   = "(b[i], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire)"
		floats = "layout(binding = 2) buffer F { float f[]; }; layout(binding = 3) buffer V { vec4 v[]; }; shared uint s[128];"
	)
	for _, c := range []struct {
		body, has, lacks string
		target           arm64.Target
	}{
		{body: "a[i] = 1; memoryBarrierBuffer(); b[i] = 1;", has: `(?s)st[rp] q.*dmb ish\n.*st[rp] q`},
		{body: "s[i] = a[i]; memoryBarrierShared(); groupMemoryBarrier(); barrier(); a[i] = s[127 - i];", has: "br x", lacks: "dmb"},
		{body: "if (atomicLoad" + flag + " != 0) a[i]++;", has: "dmb ishld"},
		{body: "atomicStore(b[i], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);", has: "stlr w"},
		{body: "atomicAdd(a[b[i]], 1);", has: `ldaxr .*\n.*add .*\n.*stlxr .*\n.*cbnz`, lacks: "ldadd"},
		{body: "atomicAdd(a[b[i]], 1);", has: "ldaddal", lacks: "ldaxr", target: arm64.Target{LSE: true}},
		{body: "atomicAdd(s[b[i]], 1); barrier(); a[i] = s[i];", has: "add w", lacks: "ldadd|ldaxr|stlr", target: arm64.Target{LSE: true}},
		{body: "v[i] = v[i].wzyx * 1.1;", has: `(?s)ld4 .*fmul .*\.s\[0\].*st4 `, lacks: "zip"},
		{body: "a[i] = b[3 * i] + b[3 * i + 1] * b[3 * i + 2];", has: `(?s)ld3 .*mla `},
		{body: "f[i] = dot(v[i + 1], v[0]);", has: `fmul .*\.s\[3\]`, lacks: "dup"},
		{body: "f[i] = f[i] < 1.1 ? 2.2 : f[i] * f[i];", has: `bsl|bit|bif`},
	} {
		usual, _, _ := strings.Cut(neonListings(t, wordShader(t, floats, c.body), cpu.Options{Target: c.target})[0], "  ret\n")
		if !regexp.MustCompile(c.has).MatchString(usual) || c.lacks != "" && regexp.MustCompile(c.lacks).MatchString(usual) {
			t.Errorf("%s should have %q and lack %q, but is\n%s", c.body, c.has, c.lacks, usual)
		}
	}
}
