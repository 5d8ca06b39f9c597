package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/testenv"
)

func wantNoFile(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s was written", path)
	}
}

func TestOptSpellings(t *testing.T) {
	inScratch(t)
	write(t, "flags.cfg", []byte("# for speed\n-O\n  --compact-ids\n"))
	want := []byte(succeed(t, "opt -O saxpy.spv -o -"))
	if before := read(t, "saxpy.spv"); spirv.CountInstructions(want) >= spirv.CountInstructions(before) {
		t.Fatalf("%d instructions became %d", spirv.CountInstructions(before), spirv.CountInstructions(want))
	}
	for _, line := range []string{
		"-O saxpy.spv -o out.spv",
		"saxpy.spv -oout.spv -O --verify --validate-after-all",
		"-o out.spv -Oconfig=flags.cfg -- saxpy.spv",
		"-O --target-env=vulkan1.1 --skip-validation --scalar-block-layout --max-id-bound=4000000 saxpy.spv -o out.spv",
		"-O --target-env spv1.6 --math=exact --threads 1 saxpy.spv --output=out.spv",
	} {
		_ = os.Remove("out.spv")
		succeed(t, "opt "+line)
		wantFile(t, "out.spv", want)
	}
	succeed(t, "run out.spv --size 3 --buffer 0=x.bin --buffer 1=y.bin --set n=3 --set a=2 --save 1=y.bin")
	wantFile(t, "y.bin", floats(12, 24, 36))

	succeed(t, "opt -O saxpy.spv -o -Os") // a file's name, and no flag
	wantFile(t, "-Os", want)
	if plain := succeed(t, "opt saxpy.spv -o -"); spirv.CountInstructions([]byte(plain)) != spirv.CountInstructions(read(t, "saxpy.spv")) {
		t.Error("passes ran though none was asked for")
	}
	if help := succeed(t, "opt -h"); !strings.Contains(help, "--out-dir") {
		t.Errorf("the help is %q", help)
	}
	if version := succeed(t, "opt --version"); !strings.HasPrefix(version, "weft ") {
		t.Errorf("the version is %q", version)
	}
}

func TestOptReadsStandardInput(t *testing.T) {
	inScratch(t)
	want := succeed(t, "opt -Os saxpy.spv -o -")
	for _, line := range []string{"-Os -o -", "-Os - -o -"} {
		var got bytes.Buffer
		cmd := optCommand()
		cmd.SetArgs(strings.Fields(line))
		cmd.SetIn(bytes.NewReader(read(t, "saxpy.spv")))
		cmd.SetOut(&got)
		if err := cmd.ExecuteContext(t.Context()); err != nil || got.String() != want {
			t.Errorf("%s: %d bytes, and %v", line, got.Len(), err)
		}
	}
}

func TestOptRefuses(t *testing.T) {
	inScratch(t)
	write(t, "nested.cfg", []byte("-Oconfig=nested.cfg"))
	for line, want := range map[string]string{
		"-O saxpy.spv":                                      "say where to write",
		"-O saxpy.spv -o a --out-dir d":                     "not both",
		"-O saxpy.spv move.spv -o a":                        "use --out-dir",
		"-O --out-dir d":                                    "at least one",
		"-O - --out-dir d":                                  "standard input has no name",
		"-O saxpy.spv sub/saxpy.spv --out-dir d":            "would both be written",
		"-O3 saxpy.spv -o a":                                "-O3 is not allowed",
		"-Oconfig=nested.cfg saxpy.spv -o a":                "is not allowed here",
		"-Oconfig=none.cfg saxpy.spv -o a":                  "none.cfg",
		"--loop-fission=3 saxpy.spv -o a":                   "nothing like spirv-opt's --loop-fission",
		"--sparkle saxpy.spv -o a":                          "unknown flag: --sparkle",
		"--ccp=2 saxpy.spv -o a":                            "takes no value",
		"--target-env=opencl2.0 saxpy.spv -o a":             "weft knows vulkan1.0",
		"--set-spec-const-default-value=1=2 saxpy.spv -o a": "ID:VALUE",
		"--math quick saxpy.spv -o a":                       "exact or fast",
		"-O saxpy.spv -o":                                   "needs an argument",
	} {
		fail(t, "opt "+line, exitUsage, want)
	}
	for line, want := range map[string]string{
		"-O none.spv -o a":                      "none.spv: ",
		"-O x.bin -o a":                         "x.bin: not SPIR-V",
		"-O saxpy.spv -o none/a":                "cannot write it",
		"--spec 4=1 saxpy.spv -o a":             "no specialization constant has the ID 4",
		"--target-env=vulkan1.0 saxpy.spv -o a": "the module is SPIR-V 1.3",
	} {
		fail(t, "opt "+line, exitFailed, want)
	}
	wantNoFile(t, "a")
	wantNoFile(t, "d")
}

func TestOptBatch(t *testing.T) {
	inScratch(t)
	newer := binary.LittleEndian.AppendUint32(read(t, "saxpy.spv"), 1<<16|0xfff0)
	write(t, "newer.spv", newer)
	status, _, log := command(t.Context(), "opt -Os --verify --stats --out-dir out/small move.spv x.bin newer.spv spin.spv saxpy.spv")
	want := regexp.MustCompile(`^move.spv: \d+ -> \d+ instructions, \d+ -> \d+ bytes
weft: x.bin: not SPIR-V.*
weft: newer.spv: warning: written unchanged: .*opcode 65520
newer.spv: .*
(?:weft: spin.spv: warning.*\n)?spin.spv: .*
saxpy.spv: .*
all 4: .*
verified: [23] of 5
weft: 1 of 5 files failed
$`)
	if status != exitFailed || !want.MatchString(log) {
		t.Errorf("status %d:\n%s", status, log)
	}
	wantFile(t, "out/small/newer.spv", newer)
	wantFile(t, "out/small/saxpy.spv", []byte(succeed(t, "opt -Os saxpy.spv -o -")))
	wantNoFile(t, "out/small/x.bin")
}

func TestOptSpecializes(t *testing.T) {
	inScratch(t)
	write(t, "k.spv", spirvtest.GLSL(t, `#version 450
layout(binding = 0) buffer B { float b[]; };
layout(constant_id = 1) const int A = 1;
layout(constant_id = 2) const float F = 1;
layout(constant_id = 3) const bool C = false;
void main() { b[0] = A; b[1] = F; b[2] = C ? 5 : 6; }`))
	args := []string{"opt", "--set-spec-const-default-value", " 1:-3  0x2:0.5 8:1", "--spec", "C=true", "-O", "--verify", "k.spv", "-o", "k.spv"}
	var log strings.Builder
	if status := execute(t.Context(), args, &log, &log); status != exitOK || log.Len() > 0 {
		t.Fatal(log.String())
	}
	succeed(t, "run k.spv --groups 1 --device interp --spec 1=4 --buffer 0=zero:12 --save 0=b.bin")
	wantFile(t, "b.bin", floats(4, 0.5, 5))
	succeed(t, "opt --freeze-spec-const --fold-spec-const-op-composite k.spv -o k.spv")
	fail(t, "run k.spv --groups 1 --spec 1=4 --buffer 0=zero:12", exitFailed, "the module has none")
	succeed(t, "run k.spv --groups 1 --device interp --buffer 0=zero:12 --save 0=b.bin")
	wantFile(t, "b.bin", floats(-3, 0.5, 5))
}

const busyShader = `#version 450
layout(binding = 0) buffer B { uint b[]; };
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
uint calls = 0;
float shade(float x) { calls++; return x < 0.5 ? x + 0.0 : x * x; }
void main() {
	atomicAdd(b[0], 1);
	atomicExchange(b[1], 2);
	uint sum = 0;
	for (uint i = 0; i < (b[2] & 7); i++) sum += b[3] - i;
	colour = texture(picture, place) * shade(place.x);
	colour.a = place.y + 0.0;
	b[4] = sum + calls;
}`

func TestEachPassFlagAlone(t *testing.T) {
	inScratch(t)
	write(t, "k.spv", spirvtest.Stage(t, "frag", busyShader))
	for _, row := range passFlags {
		name := strings.Fields(row.names)[0]
		if strings.HasSuffix(name, "=") {
			name += "100"
		}
		spirvtest.Validate(t, []byte(succeed(t, "opt --verify --validate-after-all k.spv -o - --"+name)))
	}
	inlined := succeed(t, "opt --inline-entry-points-exhaustive k.spv -o -")
	if text := spirvtest.Disassemble(t, []byte(inlined)); strings.Contains(text, "OpFunctionCall") || !strings.Contains(text, "%sum = OpVariable") {
		t.Errorf("want the call inlined, and no more:\n%s", text)
	}
}

func TestEveryFlagOfSpirvOptIsKnown(t *testing.T) {
	help, err := exec.CommandContext(t.Context(), testenv.Tool(t, "spirv-opt"), "--help").Output()
	names := regexp.MustCompile(`(?m)^  --([a-z0-9-]+)`).FindAllStringSubmatch(string(help), -1)
	if err != nil || len(names) < 50 {
		t.Fatalf("%d flags, and %v", len(names), err)
	}
	for _, name := range names {
		if _, _, log := command(t.Context(), "opt --"+name[1]); strings.Contains(log, "unknown flag") {
			t.Errorf("--%s is neither mapped nor refused by name", name[1])
		}
	}
}

// eachOp calls visit on each instruction with an op.
func eachOp(m *ir.Module, op ir.Op, visit func(f *ir.Func, v ir.Value)) {
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v) == op {
				visit(f, v)
			}
		}
		f.Sweep()
	}
}

func becomes(op ir.Op) func(*ir.Func, ir.Value) {
	return func(f *ir.Func, v ir.Value) {
		in := f.Inst(v)
		in.Op = op
		f.SetInst(v, in)
	}
}

func TestVerifyCatchesBrokenPasses(t *testing.T) {
	inScratch(t)
	write(t, "k.spv", spirvtest.Stage(t, "frag", busyShader))
	for name, broken := range map[string]struct {
		op    ir.Op
		spoil func(*ir.Func, ir.Value)
	}{
		"harmless":         {ir.OpIMul, nil},
		"one round more":   {ir.OpULt, becomes(ir.OpULe)},
		"adds for sub":     {ir.OpISub, becomes(ir.OpIAdd)},
		"folds x+0":        {ir.OpFAdd, func(f *ir.Func, v ir.Value) { f.Replace(v, f.Arg(v, 0)) }},
		"drops stores":     {ir.OpStore, (*ir.Func).Remove},
		"samples anywhere": {ir.OpForeign, func(f *ir.Func, v ir.Value) { f.SetArg(v, 1, f.Const(f.Module.Zero(f.Type(f.Arg(v, 1))))) }},
		"reorders atomics": {ir.OpAtomicAdd, func(f *ir.Func, v ir.Value) {
			info := f.Block(f.BlockOf(v))
			info.Insts = append(slices.DeleteFunc(info.Insts, func(other ir.Value) bool { return other == v }), v)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			pass := opt.NewPass(name, func(m *ir.Module) { eachOp(m, broken.op, broken.spoil) })
			known := passFlags
			passFlags = append(slices.Clone(known), passFlag{"broken", []*opt.Pass{pass}})
			t.Cleanup(func() { passFlags = known })

			if broken.spoil == nil {
				succeed(t, "opt -O --broken --verify k.spv -o -")
				return
			}
			spirvtest.Validate(t, []byte(succeed(t, "opt -O --broken k.spv -o -")))
			fail(t, "opt -O --broken --verify k.spv -o out.spv", exitFailed, "k.spv: the optimized module differs, in entry point main")
			wantNoFile(t, "out.spv")
		})
	}
}

func TestVerifySaysWhenItCannotJudge(t *testing.T) {
	inScratch(t)
	write(t, "k.spv", spirvtest.GLSL(t, "#version 450\nlayout(binding = 0) buffer B { uint b; };\nvoid main() { for (;;) b++; }"))
	fail(t, "opt -O --verify k.spv -o out.spv", exitOK, "k.spv: warning: --verify could not judge it: entry point main: it does not end")
	spirvtest.Validate(t, read(t, "out.spv"))
}
