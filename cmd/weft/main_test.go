package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/weft/weft/internal/spirv/spirvtest"
)

// saxpy is a whole command line but for its verb, which makes y 12, 24, 36.
const saxpy = " saxpy.spv --size 3 --buffer 0=x.bin --buffer 1=y.bin --set n=3 --set a=2"

// inScratch moves to a folder that has the kernels of testdata and some inputs.
func inScratch(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	write(t, "x.bin", floats(1, 2, 3))
	write(t, "y.bin", floats(10, 20, 30))
}

func floats(values ...float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func writeNPY[T any](t *testing.T, path string, values ...T) {
	t.Helper()
	var file bytes.Buffer
	if err := npy.Write(&file, values); err != nil {
		t.Fatal(err)
	}
	write(t, path, file.Bytes())
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if got := read(t, path); !bytes.Equal(got, want) {
		t.Errorf("%s holds % x, want % x", path, got, want)
	}
}

// command runs a command line. It leaves out of stderr the note that a machine with no back end gives.
func command(ctx context.Context, line string) (status int, stdout, stderr string) {
	var out, log strings.Builder
	status = execute(ctx, strings.Fields(line), &out, &log)
	for text := range strings.Lines(log.String()) {
		if !strings.HasPrefix(text, "weft: using the interpreter") {
			stderr += text
		}
	}
	return status, out.String(), stderr
}

func succeed(t *testing.T, line string) (stdout string) {
	t.Helper()
	status, stdout, stderr := command(t.Context(), line)
	if status != exitOK || stderr != "" {
		t.Fatalf("weft %s: status %d: %s", line, status, stderr)
	}
	return stdout
}

func fail(t *testing.T, line string, wantStatus int, want string) {
	t.Helper()
	status, stdout, stderr := command(t.Context(), line)
	if status != wantStatus || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 || strings.Contains(stderr, "bug") {
		t.Errorf("weft %s: got status %d, %q and %q; want status %d and one line with %q", line, status, stdout, stderr, wantStatus, want)
	}
}

func TestRun(t *testing.T) {
	inScratch(t)
	write(t, "push.bin", slices.Concat([]byte{3, 0, 0, 0}, floats(2)))
	for _, line := range []string{
		saxpy,
		saxpy + " --device interp --threads 2 --entry main --timeout 1m",
		saxpy + " --device cpu --math fast",
		"saxpy.spv --groups 1,1,1 --buffer x=x.bin --buffer Y=y.bin --push push.bin",
		"saxpy.spv --groups 1 --buffer 0.0=x.bin --buffer y=y.bin --push push.bin --set n=0x10",
	} {
		write(t, "out.bin", nil)
		if out := succeed(t, "run "+line+" --save 1=out.bin"); out != "" {
			t.Errorf("it printed %q", out)
		}
		wantFile(t, "out.bin", floats(12, 24, 36))
	}
	succeed(t, "run"+saxpy+" --save Y=y.bin --save x=copy.bin")
	wantFile(t, "y.bin", floats(12, 24, 36))
	wantFile(t, "copy.bin", floats(1, 2, 3))
}

func TestRunWithSetsUniformsAndSpecialization(t *testing.T) {
	inScratch(t)
	succeed(t, "run move.spv --size 1 --spec 0=1 --spec STEPS=2 --spec DRAG=1e0 --spec 7=true --buffer 1.2=zero:64 --buffer unused=x.bin"+
		" --set gravity=1,-2,.5 --set dt[0]=1 --set dt[1]=2 --set params.first=01 --save bodies=out.bin --save unused=copy.bin")
	wantFile(t, "out.bin", floats(0, 0, 0, 0, 0, 0, 0, 0, -4, -8, 2, 0, 3, -6, 1.5, 0))
	wantFile(t, "copy.bin", floats(1, 2, 3))
}

func TestRunWithNPY(t *testing.T) {
	inScratch(t)
	writeNPY[float32](t, "x.npy", 1, 2, 3)
	succeed(t, "run saxpy.spv --size 3 --buffer x=x.npy --buffer y=zero:12 --set n=3 --set a=-2 --save y=out.npy")
	var got []float32
	if err := npy.Read(bytes.NewReader(read(t, "out.npy")), &got); err != nil || !slices.Equal(got, []float32{-2, -4, -6}) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestRunWithPNG(t *testing.T) {
	inScratch(t)
	succeed(t, "run invert.spv --size 3,2 --buffer 0=zero:3x2:rgba8 --save 0=white.png")
	succeed(t, "run invert.spv --size 4 --buffer pixels=white.png --save 0=out.png")
	picture, err := png.Decode(bytes.NewReader(read(t, "out.png")))
	if err != nil {
		t.Fatal(err)
	}
	if picture.Bounds().Size() != image.Pt(3, 2) || picture.At(0, 1) != (color.NRGBA{}) || picture.At(1, 1) != (color.NRGBA{255, 255, 255, 0}) {
		t.Errorf("got %v", picture)
	}
	succeed(t, "run saxpy.spv --size 6 --buffer x=out.png --buffer y=zero:24 --set n=6 --set a=2 --save y=out.bin")
	wantFile(t, "out.bin", floats(0, 0, 0, 0, 2, 2))
}

func TestGLSL(t *testing.T) {
	inScratch(t)
	write(t, "shader.frag.spv", spirvtest.Stage(t, "frag", "#version 450\nvoid main() {}"))
	fail(t, "check shader.frag.spv", exitFailed, `shader.frag.spv: no compute entry point: the module has "main" (fragment)`)
	succeed(t, "run"+strings.Replace(saxpy, ".spv", ".comp", 1)+" --save 1=out.bin")
	wantFile(t, "out.bin", floats(12, 24, 36))
	write(t, "bad.comp", []byte("#version 450\nvoid main() { x; }"))
	fail(t, "run bad.comp --size 1", exitFailed, "weft: bad.comp:2:")
}

func TestBench(t *testing.T) {
	inScratch(t)
	var got struct {
		Compile float64 `json:"compile_ms"`
		Min     float64 `json:"min_ms"`
		Median  float64 `json:"median_ms"`
		Runs    int
		Device  string
	}
	out := succeed(t, "bench"+saxpy+" --repeat 4 --json --device interp --save 1=out.bin")
	if err := json.Unmarshal([]byte(out), &got); err != nil || got.Compile <= 0 || got.Min > got.Median || got.Runs != 4 || got.Device != "interp" {
		t.Errorf("got %s and %v", out, err)
	}
	wantFile(t, "out.bin", floats(12, 24, 36)) // so the buffers were restored
	if out := succeed(t, "bench"+saxpy); !strings.Contains(out, "of 10 runs") {
		t.Errorf("got %q", out)
	}
	if odd, even := median([]time.Duration{9, 1, 2}), median([]time.Duration{9, 1, 4, 2}); odd != 2 || even != 3 {
		t.Errorf("the medians are %d and %d", odd, even)
	}
}

func TestCheck(t *testing.T) {
	inScratch(t)
	const want = "saxpy.spv: main: ok\nmove.spv: main: ok\n"
	if got := succeed(t, "check saxpy.spv move.spv --math fast"); got != want {
		t.Errorf("got %q", got)
	}
	status, stdout, stderr := command(t.Context(), "check x.bin saxpy.spv absent.spv move.spv")
	lines := strings.Split(stderr, "\n")
	if status != exitFailed || stdout != want || len(lines) != 3 ||
		!strings.HasPrefix(lines[0], "weft: x.bin: ") || !strings.HasPrefix(lines[1], "weft: absent.spv: ") {
		t.Errorf("got status %d, %q and %q", status, stdout, stderr)
	}
}

func TestCheckWithSpecialization(t *testing.T) {
	inScratch(t)
	write(t, "tile.spv", spirvtest.Assemble(t, `OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main"
		OpExecutionMode %main LocalSize 1 1 1
		OpName %size "SIZE" OpDecorate %size SpecId 3
		%void = OpTypeVoid %function = OpTypeFunction %void %uint = OpTypeInt 32 0
		%size = OpSpecConstant %uint 0 %array = OpTypeArray %uint %size %zeros = OpConstantNull %array
		%pointer = OpTypePointer Workgroup %array %tile = OpVariable %pointer Workgroup
		%main = OpFunction %void None %function %1 = OpLabel OpStore %tile %zeros OpReturn OpFunctionEnd`))
	fail(t, "check tile.spv", exitFailed, "length")
	for _, spec := range []string{"3=4", "SIZE=0x10"} {
		if got := succeed(t, "check tile.spv --spec "+spec); got != "tile.spv: main: ok\n" {
			t.Errorf("with %s: got %q", spec, got)
		}
	}
	succeed(t, "explain tile.spv --spec SIZE=4")
	for _, verb := range []string{"check", "explain", "run --size 1"} {
		fail(t, verb+" tile.spv --spec SIZE", exitUsage, "ID=VALUE or NAME=VALUE")
		fail(t, verb+" tile.spv --spec 4=1", exitFailed, "no specialization constant has the ID 4: the module has 3 (SIZE)")
		fail(t, verb+" tile.spv --spec 3=-1", exitFailed, "specialization constant 3 (SIZE): ")
		fail(t, verb+" tile.spv --spec 3=1 --spec SIZE=2", exitFailed, "given twice")
	}
}

func TestCheckGoesThroughEveryEntryPoint(t *testing.T) {
	inScratch(t)
	write(t, "three.spv", spirvtest.Assemble(t, `OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %huge "huge"
		OpEntryPoint Vertex %corner "corner"
		OpEntryPoint GLCompute %good "good"
		OpExecutionMode %huge LocalSize 1024 1024 1024
		OpExecutionMode %good LocalSize 1 1 1
		%void = OpTypeVoid
		%function = OpTypeFunction %void
		%huge = OpFunction %void None %function %1 = OpLabel OpReturn OpFunctionEnd
		%corner = OpFunction %void None %function %2 = OpLabel OpReturn OpFunctionEnd
		%good = OpFunction %void None %function %3 = OpLabel OpReturn OpFunctionEnd`))
	status, stdout, stderr := command(t.Context(), "check three.spv")
	if status != exitFailed || stdout != "three.spv: corner: skipped, a vertex shader\nthree.spv: good: ok\n" || !strings.HasPrefix(stderr, "weft: three.spv: huge: ") {
		t.Errorf("got status %d, %q and %q", status, stdout, stderr)
	}
	fail(t, "run three.spv --size 1", exitFailed, "name the entry point")
	succeed(t, "run three.spv --size 1 --entry good")
}

func TestBadUsage(t *testing.T) {
	inScratch(t)
	for line, want := range map[string]string{
		"rn": `unknown command "rn"`, "help rn": `unknown command "rn"`, "run": "name the kernel", "check": "name at least one", "run a b": `"b" is a second`,
		"run saxpy.spv": "--size or --groups", "bench" + saxpy + " --repeat 0": "at least 1",
	} {
		fail(t, line, exitUsage, want)
	}
	for flags, want := range map[string]string{
		"--bogus": "unknown flag", "--save": "needs an argument", "--groups 1": "not both",
		"--size 1,2,3,4": "one to three", "--size 4x4": "one to three", "--size -1": "one to three",
		"--buffer 0": "B=FILE", "--buffer 0=zero:lots": "zero:BYTES", "--buffer 0=zero:1x1:cmyk": `"cmyk" is not an image format`,
		"--save out.bin": "B=FILE", "--set n": "NAME=VALUE", "--set n=three": `"three" is not a number`, "--set n=1,": `"" is not a number`,
		"--spec 0=1,2": "not a number", "--push a --push b": "only once", "--device gpu": "cpu, interp or vulkan",
		"--math quick": "exact or fast", "--threads -1": "at least 0", "--timeout 5": "with its unit",
	} {
		fail(t, "run"+saxpy+" "+flags, exitUsage, want)
	}
	if status, _, stderr := command(t.Context(), ""); status != exitUsage || !strings.Contains(stderr, "bench") {
		t.Errorf("with no command: got status %d and %q", status, stderr)
	}
	if help := succeed(t, "run --help"); !strings.Contains(help, "--buffer B=SOURCE") {
		t.Errorf("the help is %q", help)
	}
}

func TestBadInputTouchesNoOutput(t *testing.T) {
	inScratch(t)
	t.Setenv("PATH", "")
	module := read(t, "saxpy.spv")
	write(t, "cut.spv", module[:len(module)-8])
	write(t, "short.bin", floats(1))
	write(t, "one.bin", floats(1, 0))
	write(t, "old.bin", []byte("kept"))
	writeNPY[float64](t, "double.npy", 1, 2, 3)
	const lacking = "saxpy.spv --size 3 --buffer 1=y.bin"
	for line, want := range map[string]string{
		"absent.spv --size 1": "weft: absent.spv: ", "x.bin --size 1": "weft: x.bin: ", "cut.spv --size 1": "weft: cut.spv: ",
		"saxpy.comp --size 1": "saxpy.comp: compiling GLSL needs glslang",

		lacking:                                        "saxpy.spv: binding 0 (X) is given no buffer; add --buffer 0=FILE",
		lacking + " --buffer 0=absent.bin":             "weft: absent.bin: ",
		lacking + " --buffer 0=.":                      "weft: .: ",
		lacking + " --buffer 0=double.npy":             "double.npy: the array holds float64, and the kernel reads float32",
		lacking + " --buffer 0=zero:9999999999":        "0=zero:9999999999: it is too large",
		lacking + " --buffer 0=x.bin":                  "push constants are not given: they are n uint32 at offset 0, a float32 at offset 4; add --set n=VALUE or --push FILE",
		lacking + " --buffer 0=x.bin --set n=1":        "a, of the push constants, is given no value; add --set a=VALUE",
		lacking + " --buffer 0=x.bin --set n=-1":       "-1 is not a value of type uint32",
		lacking + " --buffer 0=x.bin --push short.bin": "take 8 bytes, and only 4 are given",
		lacking + " --push absent.bin":                 "weft: absent.bin: ",

		saxpy + " --buffer y=y.bin":                           "binding 1 (Y) is given twice",
		saxpy + " --buffer z=y.bin":                           `no binding is named "z"`,
		saxpy + " --set b=1":                                  `is named "b"`,
		saxpy + " --spec 4=1":                                 "no specialization constant has the ID 4",
		saxpy + " --entry other":                              `is named "other"`,
		saxpy + " --size 4294967297":                          "32 bits",
		saxpy + " --device vulkan:absent":                     "no Vulkan device is available",
		saxpy + " --save 2=z.bin":                             "z.bin: cannot save buffer 2 there, since no --buffer gives it",
		saxpy + " --save 1=z.png":                             "z.png: cannot save buffer 1 there: the buffer has no width and height",
		saxpy + " --save 1=absent/z":                          "absent/z: cannot write it",
		saxpy + " --save 0=./old.bin":                         "is the same file",
		"spin.spv --size 1 --timeout 20ms --buffer 0=one.bin": "spin.spv: timed out",
	} {
		for _, verb := range []string{"run", "bench"} {
			fail(t, verb+" --save 0=old.bin --save 0=new.bin "+line, exitFailed, want)
		}
	}
	wantFile(t, "old.bin", []byte("kept"))
	if _, err := os.Stat("new.bin"); err == nil {
		t.Error("new.bin was written")
	}
}

func TestParseScalar(t *testing.T) {
	for text, want := range map[string]any{
		"true": true, "7": uint64(7), "010": uint64(10), "0xFF": uint64(255), "-0x10": int64(-16), "+3": int64(3),
		"18446744073709551615": uint64(1<<64 - 1), "1e3": 1000.0, ".5": 0.5, "0x1p-1": 0.5, "-0": 0.0,
	} {
		if got, err := parseScalar(text); got != want || err != nil {
			t.Errorf("%q: got %T %[2]v and %v", text, got, err)
		}
	}
}
