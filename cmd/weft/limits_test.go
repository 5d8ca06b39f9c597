//go:build linux && !race

package main

// Modules past each stated limit, in a process that may use 1 GB.

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weft/weft/internal/spirv/spirvtest"
)

// assemble makes a kernel that has a buffer of words, a pointer %p to one of them, and its index %x.
func assemble(t *testing.T, declarations, variables, body, functions string) []byte {
	t.Helper()
	return spirvtest.Assemble(t, `OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main" %index
		OpExecutionMode %main LocalSize 64 1 1
		OpDecorate %index BuiltIn LocalInvocationIndex
		OpDecorate %block BufferBlock
		OpMemberDecorate %block 0 Offset 0
		OpDecorate %words ArrayStride 4
		OpDecorate %buffer DescriptorSet 0
		OpDecorate %buffer Binding 0
		%void = OpTypeVoid
		%fn = OpTypeFunction %void
		%bool = OpTypeBool
		%uint = OpTypeInt 32 0
		%zero = OpConstant %uint 0
		%words = OpTypeRuntimeArray %uint
		%block = OpTypeStruct %words
		%toBlock = OpTypePointer Uniform %block
		%toWord = OpTypePointer Uniform %uint
		%toInput = OpTypePointer Input %uint
		%index = OpVariable %toInput Input
		%buffer = OpVariable %toBlock Uniform
		`+declarations+`
		%main = OpFunction %void None %fn
		%entry = OpLabel
		`+variables+`
		%x = OpLoad %uint %index
		%p = OpAccessChain %toWord %buffer %zero %x
		`+body+`
		OpReturn
		OpFunctionEnd
		`+functions)
}

// repeated has a copy of text for each i below n, with i for # and i+1 for $.
func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "$", fmt.Sprint(i+1)).Replace(text) + "\n")
	}
	return all.String()
}

func callTree(t *testing.T, depth int) []byte {
	t.Helper()
	const start = " = OpFunction %void None %fn\n%in# = OpLabel\n"
	leaf := strings.ReplaceAll("%f#"+start+"%q = OpAccessChain %toWord %buffer %zero %zero\n%v = OpLoad %uint %q\n"+
		"%w = OpIMul %uint %v %v\nOpStore %q %w\nOpReturn\nOpFunctionEnd", "#", fmt.Sprint(depth))
	return assemble(t, "", "", "%call = OpFunctionCall %void %f0",
		repeated(depth, "%f#"+start+"%a# = OpFunctionCall %void %f$\n%b# = OpFunctionCall %void %f$\nOpReturn\nOpFunctionEnd")+leaf)
}

func hugeArray(t *testing.T, storage string) []byte {
	t.Helper()
	types := fmt.Sprintf("%%n = OpConstant %%uint %d\n%%array = OpTypeArray %%uint %%n\n"+
		"%%toArray = OpTypePointer %s %%array\n%%toElement = OpTypePointer %[2]s %%uint\n", 1<<30, storage)
	variable := "%a = OpVariable %toArray " + storage
	body := "%i = OpLoad %uint %p\n%to = OpAccessChain %toElement %a %i\nOpStore %to %x\n" +
		"%from = OpAccessChain %toElement %a %x\n%v = OpLoad %uint %from\nOpStore %p %v"
	if storage == "Function" {
		return assemble(t, types, variable, body, "")
	}
	return assemble(t, types+variable, "", body, "")
}

func nested(t *testing.T, depth int) []byte {
	t.Helper()
	return assemble(t, "", "", repeated(depth, "%v# = OpLoad %uint %p\n%c# = OpULessThan %bool %v# %x\nOpSelectionMerge %end# None\n"+
		"OpBranchConditional %c# %then# %end#\n%then# = OpLabel\nOpStore %p %x")+fmt.Sprintf("OpBranch %%end%d\n", depth-1)+
		repeated(depth-1, "%end$ = OpLabel\nOpBranch %end#")+"%end0 = OpLabel", "")
}

func TestLimitsUnderAMemoryCap(t *testing.T) {
	inScratch(t)
	small := assemble(t, "", "", "OpStore %p %x", "")
	write(t, "large.spv", append(small, make([]byte, 32<<20)...))
	binary.LittleEndian.PutUint32(small[12:], 1<<32-1)
	write(t, "bound.spv", small)
	write(t, "calls.spv", callTree(t, 40))
	write(t, "deep.spv", nested(t, 1023))
	write(t, "deeper.spv", nested(t, 1024))
	for _, storage := range []string{"Function", "Private", "Workgroup"} {
		write(t, storage+".spv", hugeArray(t, storage))
	}
	for name, declarations := range map[string]string{
		"types": "func f0() { var s S0; use(s == S0{}) }\ntype S40 struct{ v uint32 }\n" + repeated(40, "type S# struct{ a, b S$ }"),
		"calls": "func f40() {}\n" + repeated(40, "func f#() { f$(); f$() }"),
		"chain": "func f300() {}\n" + repeated(300, "func f#() { f$() }"),
		"array": "func f0() { var a [1 << 30]uint32; use(a[1] == 0) }",
	} {
		if err := os.Mkdir(name, 0o700); err != nil {
			t.Fatal(err)
		}
		write(t, name+"/k.go", []byte("package k\nimport \"github.com/weft/weft/lane\"\nfunc use(bool) {}\n"+
			"//weft:kernel size=1\nfunc K(t lane.Thread) { f0() }\n"+declarations))
	}
	for line, want := range map[string]string{
		"check types/k.go":                    "more than 16384 fields",
		"check calls/k.go":                    "too large once all its calls are expanded",
		"check chain/k.go":                    "nested more than 256 deep",
		"check array/k.go":                    "16777216",
		"check large.spv":                     "larger than 32 MiB",
		"check /dev/zero":                     "larger than 32 MiB",
		"opt -O /dev/zero -o out.spv":         "larger than 32 MiB",
		"check bound.spv":                     "the bound of the module's ids is 4294967295, and 16777216 is the most",
		"opt -O bound.spv -o out.spv":         "16777216 is the most",
		"check calls.spv":                     "inlining its calls would add more than",
		"opt -O calls.spv -o out.spv":         "",
		"check deep.spv":                      "",
		"check deeper.spv":                    "nested more than 1023 deep",
		"check Function.spv":                  "more than 1048576 bytes",
		"check Private.spv":                   "more than 1048576 bytes",
		"check Workgroup.spv":                 "more than 16777216 bytes",
		"check --device interp Function.spv":  "limit of 1048576 bytes",
		"check --device interp Workgroup.spv": "limit of 16777216 bytes",
		"opt -O Function.spv -o out.spv":      "",
		"run calls.spv --device interp --size 1 --buffer 0=zero:4 --timeout 50ms": "timed out",
		"run saxpy.spv --size 1 --buffer 0=zero:4000000000":                       "not enough memory",
	} {
		cmd, stderr := process(t, line)
		shell, err := exec.LookPath("sh")
		if err != nil {
			t.Skip(err)
		}
		cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh"}, cmd.Args...)
		err = cmd.Run()
		if want == "" && err == nil {
			continue
		}
		mostLines := 1
		if strings.HasSuffix(line, ".go") { // each mistake in Go source has a line
			mostLines = 4
		}
		if want == "" || cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(stderr.String(), want) || strings.Count(stderr.String(), "\n") > mostLines {
			t.Errorf("weft %s: got %v and %.300q, want %q", line, err, stderr, want)
		}
	}
	if _, err := os.Stat("out.spv"); err != nil {
		t.Error(err)
	}
}
