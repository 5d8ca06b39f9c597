package explain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/vectorize"
	"github.com/weft/weft/internal/glslang"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/testenv"
)

func inputOf(t *testing.T, path string, binary []byte) Input {
	t.Helper()
	module, err := weft.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	code, err := spirv.Read(binary)
	if err != nil {
		t.Fatal(err)
	}
	return Input{path, module, code}
}

func compileGLSL(t *testing.T, source string, flags ...string) Input {
	t.Helper()
	testenv.Tool(t, "glslang")
	binary, err := glslang.CompileWith(t.Context(), "k.comp", source, flags...)
	if err != nil {
		t.Fatal(err)
	}
	return inputOf(t, "k.spv", binary)
}

func explain(t *testing.T, in Input, arch string) *Report {
	t.Helper()
	r, err := Kernel(in, Options{Arch: arch, Passes: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

// everyKind has after each statement the shape of its values, and the kinds of its findings.
const everyKind = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { vec4 b[]; };
layout(binding = 2) buffer C { uint c[]; };
layout(binding = 3) buffer D { float d[]; };
layout(push_constant) uniform P { uint n, m; };
const float table[4] = float[](1.5, 7, 2, 9);
void main() {
	uint i = gl_GlobalInvocationID.x;
	uint half_ = n * m;                   //= uniform
	float x = a[i];                       //= varying, contiguous
	vec4 v = b[i];                        //= varying, transposed
	uint j = c[i];                        //= varying, contiguous
	x += table[j & 3u];                   //= varying, table lookup
	j /= j + 3u;                          //= varying, division
	for (uint k = 0; k < half_; k++) {    //= uniform, uniform branch
		float w = a[k];                   //= uniform, scalar access
		x += w * a[j + k];                //= varying, gathered
	}
	while (x < v.y)                       //= varying, divergent loop
		x = x * v.x + v.z + v.w;
	if (x > 0.5)                          //= varying, divergent branch
		d[j] = x;                         //= varying, lane by lane
	atomicAdd(c[0], j);                   //= varying, combined atomic
}`

func TestEachLineHasItsFindings(t *testing.T) {
	in := compileGLSL(t, everyKind, "-g")
	for _, arch := range []string{"amd64", "arm64"} {
		r := explain(t, in, arch)
		for i, text := range strings.Split(everyKind, "\n") {
			l := r.line(place{r.sources.files[0], uint32(i + 1)})
			got := []string{l.shapeName()}
			for _, f := range l.findings {
				if f.kind != spills {
					got = append(got, kindNames[f.kind])
				}
			}
			if _, want, marked := strings.Cut(text, "//= "); marked && strings.Join(got, ", ") != want || !marked && len(got) > 1 {
				t.Errorf("%s: got %q for %s", arch, got, text)
			}
		}
	}
}

func TestDivisions(t *testing.T) {
	in := compileGLSL(t, `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { uint a[]; };
layout(push_constant) uniform P { uint n, m; };
void main() {
	uint i = gl_GlobalInvocationID.x, x = a[i];
	x ^= a[i / n];
	x ^= a[i % m];
	x ^= n / m;
	x ^= x / n;
	x ^= n % x;
	x ^= x / 7;
	a[i] = x;
}`, "-g")
	for _, arch := range []string{"amd64", "arm64"} {
		r := explain(t, in, arch)
		wantText(t, r.Lines(), "i / n", "- neighbours are taken to have one quotient", "i % m", "- neighbours are taken to have one quotient",
			"n / m", "- the division is one scalar", "x / n", "! integer division by a uniform value", "n % x", "! integer division by a varying value")
		wantText(t, r.Summary(), "scalar division", "k.comp:7, 8, 9")
		if l := r.line(place{r.sources.files[0], 12}); len(l.findings) > 0 {
			t.Errorf("%s: a division by a constant has the findings %v", arch, l.findings)
		}
	}
}

func TestSummaryLeadsWithInnerLoops(t *testing.T) {
	wantText(t, explain(t, compileGLSL(t, everyKind, "-g"), "amd64").Summary(),
		"main in k.spv, for AVX2 with exact math",
		"Slow in the innermost loop at k.comp:21:", "k.comp:21  while (x < v.y)", "lanes leave the loop",
		"Slow in the innermost loop at k.comp:17:", "k.comp:19  x += w * a[j + k];", "the load from a is gathered: its address varies freely",
		"Slow outside all loops:", "the store to d goes lane by lane", "Width: 32 invocations", "all uniform", "k.comp:11, 17, 18", "transposed", "k.comp:13")
}

func TestInstructionsAreBesideTheirLines(t *testing.T) {
	in := compileGLSL(t, everyKind, "-g")
	for _, c := range []struct {
		arch, mnemonic string
		line           uint32
	}{{"amd64", "vgatherdps", 19}, {"amd64", "vcmpps", 21}, {"amd64", "vpermd", 15}, {"arm64", "ld4", 13}, {"arm64", "fmul", 22}} {
		r := explain(t, in, c.arch)
		if !slices.ContainsFunc(r.versions[0].instructions, func(in instruction) bool {
			return in.loop != 0 && in.at.line == c.line && strings.HasPrefix(in.text, c.mnemonic)
		}) {
			t.Errorf("line %d has no %s:\n%s", c.line, c.mnemonic, r.Assembly())
		}
		for _, v := range r.versions {
			for _, in := range v.instructions {
				if strings.HasPrefix(in.text, ".") {
					t.Fatalf("%s: data is listed as code at %#x", c.arch, in.offset)
				}
			}
		}
	}
}

// The report must agree with the code, and the code with that of an ordinary compile.
func TestBenchmarkKernels(t *testing.T) {
	for _, name := range []string{"bitonic", "compact", "insertion", "lookup", "pathtrace", "sobel"} {
		path := "../../bench/varied/" + name + ".comp"
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		in := compileGLSL(t, string(source), "-g")
		for _, arch := range []string{"amd64", "arm64"} {
			t.Run(name+"/"+arch, func(t *testing.T) { checkReport(t, explain(t, in, arch)) })
		}
		if cpu.Supported() == nil {
			checkSameCode(t, path, in.Code)
		}
	}
}

func checkReport(t *testing.T, r *Report) {
	t.Helper()
	f := r.kernel.Func
	for b, info := range f.Blocks() {
		for _, v := range info.Insts {
			if op := f.Op(v); r.choices.Emitted[b] && (op == ir.OpLoadAt || op == ir.OpStoreAt || op == ir.OpAtomicAt) &&
				r.choices.Accesses[v].Way == vectorize.NotEmitted {
				t.Errorf("the vectorizer took no note of the access at %s", r.placeOf(v))
			}
		}
	}
	for _, in := range r.versions[0].instructions {
		if in.loop != 0 && strings.HasPrefix(in.text, "vgather") && !slices.ContainsFunc(r.line(in.at).findings, func(f finding) bool { return f.kind == gathered }) {
			t.Errorf("the gather at %s is not reported", in.at)
		}
	}
	if steps := r.kernel.Notes.Steps; !strings.HasPrefix(r.width, fmt.Sprint(steps[len(steps)-1].Vectors*mir.Lanes, " ")) {
		t.Errorf("the reasons %q do not lead to %s", r.reasons, r.width)
	}
	checkGraph(t, r)
}

func checkSameCode(t *testing.T, path string, m *ir.Module) {
	t.Helper()
	var plain [][]byte
	first, second := m.Clone(), m.Clone()
	kernel, err := cpu.Compile(first, first.EntryPoints[0], cpu.Options{Observe: func(_ frame.Geometry, f *mir.Func, code []byte) {
		if plain = append(plain, code); f.Trace != nil {
			t.Errorf("%s: an ordinary compile keeps a trace", path)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	kernel.Close()
	var h history
	s := newSources(Input{Code: m})
	traced, err := cpu.Inspect(second, second.EntryPoints[0], cpu.Options{Target: cpu.Host(), AfterPass: func(pass string, m *ir.Module) { h.add(pass, m, s) }})
	if err != nil || !slices.EqualFunc(plain, traced, func(code []byte, l cpu.Listing) bool { return bytes.Equal(code, l.Code) }) {
		t.Errorf("%s: looking changes the code (%v)", path, err)
	}
}

// carrying is a kernel whose loop carries n varying values.
func carrying(n int) string {
	var declare, step, sum string
	for i := range n {
		declare += fmt.Sprintf("float x%d = a[i] + %[1]d.5;", i)
		step += fmt.Sprintf("x%d *= x%d;", i, (i+1)%n)
		sum += fmt.Sprintf(" + x%d", i)
	}
	return fmt.Sprintf(`#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { float a[]; };
layout(push_constant) uniform P { uint n; };
void main() { uint i = gl_GlobalInvocationID.x; %s
for (uint k = 0; k < n; k++) { %s }
a[i] = 0.0%s; }`, declare, step, sum)
}

func TestSpillsAreThoseOfTheCode(t *testing.T) {
	for n, spilling := range map[int]bool{2: false, 20: true} {
		r := explain(t, compileGLSL(t, carrying(n), "-g"), "amd64")
		inner, stores, loads := r.deepestLoops()[0], 0, 0
		for _, in := range r.versions[0].instructions { // R14 points to the frame, which here has only slots
			if first, rest, _ := strings.Cut(in.text, ","); in.loop == inner && strings.Contains(first, "[r14") {
				stores++
			} else if in.loop == inner && strings.Contains(rest, "[r14") {
				loads++
			}
		}
		if l := r.loops[inner]; l.spills != stores || l.reloads != loads || (stores > 0) != spilling {
			t.Errorf("%d values: %d spills and %d reloads are reported, and the code has %d and %d", n, l.spills, l.reloads, stores, loads)
		}
		if summary := r.Summary(); spilling {
			wantText(t, summary, "loop at k.comp:6", "spill or reload", "16 because a loop carries 20 varying values")
		} else {
			wantText(t, summary, "Nothing stands out", "Width: 32")
		}
	}
}

func TestCopiesOfALoopAreReportedOnce(t *testing.T) {
	summary := explain(t, compileGLSL(t, `#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer A { uint a[]; };
uint root(uint i) { while (i > 9u) i = a[i]; return i; }
void main() { uint i = gl_GlobalInvocationID.x; a[i] = root(root(i * i) * i); }`, "-g"), "amd64").Summary()
	if wantText(t, summary, "the load from a is gathered: its address varies freely (2 times)"); strings.Count(summary, "Slow in") != 1 {
		t.Error(summary)
	}
}

func TestCauses(t *testing.T) {
	wantText(t, explain(t, compileGLSL(t, `#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uvec2 b[]; };
layout(push_constant) uniform P { uint n; };
void main() { uint i = gl_GlobalInvocationID.x;
	uint x = a[i * n + 3u];
	x += a[i * i];
	x += a[n - i];
	a[n] = x;
	if (x > 7u) b[i] = uvec2(x, n);
}`, "-g"), "amd64").Lines(),
		"k.comp:7", "gathered: lanes are apart by a distance that is known only at run time",
		"k.comp:8", "gathered: its address varies freely",
		"k.comp:9", "gathered: lanes go backwards, 4 bytes apart",
		"k.comp:10", "lane by lane: neighbouring lanes have the same address",
		"k.comp:11", "! the store to b is transposed: lanes are 8 bytes apart; while some lanes are off, it goes lane by lane")
}

func TestSmallWorkgroup(t *testing.T) {
	r := explain(t, compileGLSL(t, `#version 450
layout(local_size_x = 3) in;
layout(binding = 0) buffer A { float a[]; };
shared float s[3];
void main() { s[gl_LocalInvocationIndex] = a[0]; barrier(); a[gl_GlobalInvocationID.x] = s[1]; }`, "-g"), "amd64")
	wantText(t, r.Summary(), "has 3 invocations and takes 8 lanes, so 5 are always idle", "8 because a workgroup has only 3 invocations")
}

func TestWhereTheSourceComesFrom(t *testing.T) {
	const line = "k.comp:19  x += w * a[j + k];"
	long := everyKind + "\n//" + strings.Repeat(" so long that it is continued", 10000) + "\n"
	for name, in := range map[string]Input{
		"OpSource":          compileGLSL(t, everyKind, "-g"),
		"SPIR-V 1.0":        compileGLSL(t, everyKind, "-g", "--target-env", "vulkan1.0"),
		"OpSourceContinued": compileGLSL(t, long, "-g"),
		"DebugSource":       compileGLSL(t, everyKind, "-gVS"),
	} {
		t.Run(name, func(t *testing.T) {
			r := explain(t, in, "")
			wantText(t, r.Summary(), line)
			if lines := r.sources.files[0].lines; name == "OpSourceContinued" && strings.Join(lines, "\n")+"\n" != long {
				t.Error("the text is not whole")
			}
		})
	}
	t.Run("beside the module", func(t *testing.T) {
		in, dir := compileGLSL(t, everyKind, "-gV"), t.TempDir()
		in.Path = filepath.Join(dir, "k.spv")
		wantText(t, explain(t, in, "").Summary(), "The text of k.comp is neither", "k.comp:19\n", "is gathered")
		if err := os.WriteFile(filepath.Join(dir, "k.comp"), []byte(everyKind), 0o600); err != nil {
			t.Fatal(err)
		}
		wantText(t, explain(t, in, "").Summary(), line)
	})
	t.Run("no lines", func(t *testing.T) {
		in := compileGLSL(t, everyKind)
		r := explain(t, in, "")
		wantText(t, r.Summary(), "no line information", "Slow in the innermost loop at ir:", "the load from a is gathered")
		gather := r.findings[slices.IndexFunc(r.findings, func(f finding) bool { return f.kind == gathered })]
		wantText(t, strings.Split(irtext.Print(in.Code), "\n")[gather.at.line-1], gather.at.text())
		wantText(t, gather.at.text(), "f32 = load")
	})
}

// named is a kernel with a gather on line 2 of a file, and with every name that a report shows.
func named(t *testing.T, name, file, source string) Input {
	t.Helper()
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return inputOf(t, name, spirvtest.Assemble(t, fmt.Sprintf(`
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %%main "%[1]s" %%id
OpExecutionMode %%main LocalSize 8 1 1
%%file = OpString "%[2]s"
OpSource GLSL 450 %%file "%[3]s"
OpName %%main "%[1]s"
OpName %%data "%[1]s"
OpDecorate %%id BuiltIn GlobalInvocationId
OpDecorate %%words ArrayStride 4
OpDecorate %%block Block
OpMemberDecorate %%block 0 Offset 0
OpDecorate %%data DescriptorSet 0
OpDecorate %%data Binding 0
%%void = OpTypeVoid
%%func = OpTypeFunction %%void
%%u = OpTypeInt 32 0
%%u3 = OpTypeVector %%u 3
%%words = OpTypeRuntimeArray %%u
%%block = OpTypeStruct %%words
%%pblock = OpTypePointer StorageBuffer %%block
%%pu = OpTypePointer StorageBuffer %%u
%%pu3 = OpTypePointer Input %%u3
%%zero = OpConstant %%u 0
%%id = OpVariable %%pu3 Input
%%data = OpVariable %%pblock StorageBuffer
%%main = OpFunction %%void None %%func
%%entry = OpLabel
OpLine %%file 1 0
%%xyz = OpLoad %%u3 %%id
%%x = OpCompositeExtract %%u %%xyz 0
%%square = OpIMul %%u %%x %%x
OpLine %%file 2 0
%%from = OpAccessChain %%pu %%data %%zero %%square
%%word = OpLoad %%u %%from
OpLine %%file 4000000000 0
%%to = OpAccessChain %%pu %%data %%zero %%x
OpStore %%to %%word
OpReturn
OpFunctionEnd`, quote(name), quote(file), quote(source))))
}

func TestOnlySourceFilesAreRead(t *testing.T) {
	for name, shown := range map[string]bool{"k.comp": true, "notes.txt": false} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte("first\r\nsecond\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if summary := explain(t, named(t, "main", path, ""), "").Summary(); strings.Contains(summary, ":2  second\n") != shown {
			t.Errorf("for %s:\n%s", name, summary)
		}
	}
}

func TestTextCannotSteerATerminal(t *testing.T) {
	const steering = "a\x1b[2J\u009b\u202e\rb"
	r := explain(t, named(t, steering+"\n", steering, steering+"\n"+steering), "")
	for _, text := range []string{r.Summary(), r.Lines(), r.Assembly(), r.LoweredIR()} {
		if strings.ContainsAny(text, "\x1b\u009b\u202e\r") || !strings.Contains(text, "a\ufffd[2J") {
			t.Errorf("got %q", text)
		}
	}
}
