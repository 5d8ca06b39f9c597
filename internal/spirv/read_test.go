package spirv_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/spv"
)

// shader assembles a module with these declarations, and this body for main.
func shader(t testing.TB, declarations, body string) []byte {
	t.Helper()
	return spirvtest.Assemble(t, `OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%toFloat = OpTypePointer Function %float
%one = OpConstant %int 1
%two = OpConstant %int 2
%half = OpConstant %float 0.5
`+declarations+"\n%main = OpFunction %void None %signature\n%start = OpLabel\n"+body+"\nOpFunctionEnd\n")
}

func withWord(module []byte, at int, value uint32) []byte {
	changed := slices.Clone(module)
	binary.LittleEndian.PutUint32(changed[4*at:], value)
	return changed
}

func find(module []byte, op spv.Op) int {
	at, ops := offsets(module)
	return at[slices.Index(ops, op)]
}

func TestInstructionsAreNormalized(t *testing.T) {
	m := read(t, shader(t, "", `%whole = OpVariable %toFloat Function
%greater = OpSGreaterThan %bool %one %two
%both = OpLogicalAnd %bool %greater %greater
%fraction = OpExtInst %float %glsl Modf %half %whole
%twice = OpFAdd %float %fraction %half
OpReturn`))
	mustMatch(t, irtext.Print(m), `slt 2, 1`, `= and `, `= modf 0.5 .*\n.* extract %\w+, 1 .*\n +store .*\n.* extract %\w+, 0 .*\n.* fadd `)
	spirvtest.Validate(t, write(t, m))
}

func TestOffsetsAreRecorded(t *testing.T) {
	module := shader(t, "", "%sum = OpIAdd %int %one %two\nOpReturn")
	f := read(t, module).Func(1)
	if got, want := f.Inst(f.Block(ir.Entry).Insts[0]).Offset, find(module, spv.OpIAdd); int(got) != want {
		t.Errorf("got word %d, want %d", got, want)
	}
}

func TestEffectsOfForeignInstructions(t *testing.T) {
	got := map[spv.Op]ir.Effects{}
	for _, name := range []string{"images.frag", "cooperative.comp", "cull.task"} {
		module, _ := sample(t, name)
		m := read(t, module)
		for f := range m.Funcs() {
			for v := range ir.Value(f.NumValues()) {
				if f.Op(v) == ir.OpForeign {
					got[m.Foreign(f.Imm(v)).Opcode] = f.Effects(v)
				}
			}
		}
	}
	for op, want := range map[spv.Op]ir.Effects{
		spv.OpSampledImage:           0,
		spv.OpFConvert:               0, // of bfloat16
		spv.OpDPdx:                   ir.Convergent,
		spv.OpFAdd:                   ir.Convergent, // of cooperative matrices
		spv.OpImageSampleImplicitLod: ir.Reads | ir.Convergent,
		spv.OpImageRead:              ir.Reads | ir.Volatile, // of a coherent image
		spv.OpExtInst:                ir.DebugOnly,
		spv.OpKill:                   ir.Opaque,
	} {
		if effects, found := got[op]; !found || effects != want {
			t.Errorf("%v: got effects %b (foreign: %v), want %b", op, effects, found, want)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	good := shader(t, "", "%sum = OpIAdd %int %one %two\nOpReturn")
	add, model := find(good, spv.OpIAdd), find(good, spv.OpMemoryModel)
	nested := "%t0 = OpTypeStruct %int\n"
	for i := range 300 {
		nested += fmt.Sprintf("%%t%d = OpTypeStruct %%t%d\n", i+1, i)
	}
	for pattern, module := range map[string][]byte{
		"the file is empty":                             {},
		"looks like GLSL":                               []byte("#version 450\nvoid main() {}\n"),
		"looks like SPIR-V assembly":                    []byte("OpCapability Shader\n"),
		"does not begin with the magic number":          []byte("\x00\x01\x02\x03"),
		"word 2: the module is truncated":               good[:10],
		"OpIAdd: the module is truncated":               good[:4*add+8],
		"OpFunction: the function has no OpFunctionEnd": good[:len(good)-4],
		"without an OpMemoryModel":                      slices.Concat(good[:4*model], good[4*model+12:]),
		"OpIAdd: its word count is 0":                   withWord(good, add, uint32(spv.OpIAdd)),
		"OpIAdd: %999 is not defined":                   withWord(good, add+3, 999),
		`OpIAdd: %\d+ is already defined at word \d+`:   withWord(good, add+2, word(good, add+3)),
		`OpIAdd: %\d+ is a type, not a value`:           withWord(good, add+3, word(good, add+1)),
		"not between 0 and the module's bound":          withWord(good, 3, 2),
		"OpFunctionEnd: .* has no terminator":           shader(t, "", ""),
		"OpBranch: it branches to the function's first": shader(t, "", "OpBranch %start"),
		"is not a value that is defined before this":    shader(t, "", "%a = OpIAdd %int %a %one\nOpReturn"),
		"OpTypeStruct: types nest more than 255 deep":   shader(t, nested, "OpReturn"),
		`word \d+: iadd: argument 1 is f32`:             shader(t, "", "%a = OpIAdd %int %one %half\nOpReturn"),
	} {
		_, err := spirv.Read(module)
		if unknown := new(spirv.UnknownError); err == nil || errors.As(err, &unknown) || strings.Contains(err.Error(), "\n") {
			t.Errorf("for %q: got %v", pattern, err)
			continue
		}
		mustMatch(t, err.Error(), pattern)
	}
}

func TestNameCannotBreakTheErrorLine(t *testing.T) {
	_, err := spirv.Read(shader(t, "OpName %main \"two\nlines\"", "%a = OpIAdd %int %one %half\nOpReturn"))
	if err == nil || !strings.HasPrefix(err.Error(), "function two lines, word") {
		t.Errorf("got %q", err)
	}
}

func TestNewerThanTheGrammar(t *testing.T) {
	good := shader(t, "", "%sum = OpIAdd %int %one %two\nOpReturn")
	add := find(good, spv.OpIAdd)
	for want, module := range map[spirv.UnknownError][]byte{
		{Offset: uint32(add), What: "opcode 65000"}:             withWord(good, add, 5<<16|65000),
		{Offset: 5, What: "Capability 999999, in OpCapability"}: withWord(good, 6, 999999),
		{Offset: 1, What: "SPIR-V 1.7"}:                         withWord(good, 1, 0x10700),
	} {
		_, err := spirv.Read(module)
		if got := new(spirv.UnknownError); !errors.As(err, &got) || *got != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
}

func TestVariableOfVoidIsNoFault(t *testing.T) {
	_, err := spirv.Read(shader(t, "%toVoid = OpTypePointer Function %void", "%nothing = OpVariable %toVoid Function\nOpReturn"))
	if unknown := new(spirv.UnknownError); !errors.As(err, &unknown) {
		t.Errorf("got %v, and spirv-val accepts the module", err)
	}
}

func TestHugeIDsCostNoMemory(t *testing.T) {
	module := shader(t, "", "%sum = OpIAdd %int %one %two\nOpReturn")
	module = withWord(withWord(module, 3, spirv.MaxBound), find(module, spv.OpIAdd)+2, spirv.MaxBound-1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := read(t, module)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("reading took %d bytes", used)
	}
	mustMatch(t, irtext.Print(m), "iadd 1, 2")
}

// checkDamaged requires an error of one line, or a module that still verifies after it is written.
func checkDamaged(t *testing.T, module []byte) (accepted bool) {
	m, err := spirv.Read(module)
	if err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %q", err)
		}
		return false
	}
	if _, err := spirv.Write(m); err == nil {
		if err := ir.Verify(m); err != nil {
			t.Errorf("writing broke the module: %v", err)
		}
	}
	return true
}

func TestEveryTruncationAndCorruption(t *testing.T) {
	for _, name := range []string{"oddities.spvasm", "list.comp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			module, _ := sample(t, name)
			for length := range module {
				// Only a cut between two functions can leave a whole module.
				if checkDamaged(t, module[:length]) && spv.Op(word(module, length/4)) != spv.OpFunction {
					t.Errorf("the first %d bytes were accepted", length)
				}
			}
			for at := range len(module) / 4 {
				w := word(module, at)
				for _, value := range []uint32{0, w + 1, w - 1<<16, 1<<32 - 1} {
					checkDamaged(t, withWord(module, at, value))
				}
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"oddities.spvasm", "flow.comp", "images.frag", "list.comp", "cooperative.comp"} {
		module, _ := sample(f, name)
		f.Add(module)
	}
	f.Fuzz(func(t *testing.T, module []byte) { checkDamaged(t, module) })
}
