package spirv_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/spv"
)

// written validates what a module is written as, and returns its text.
func written(t *testing.T, m *ir.Module) string {
	t.Helper()
	module := write(t, m)
	spirvtest.Validate(t, module)
	return spirvtest.Disassemble(t, module)
}

func TestOpsThatSPIRVAllowsOnFewerTypes(t *testing.T) {
	text := `capability Shader
capability Int16
type Pair = struct {i32, u32}
buffer @data: i32
entry @main [LocalSize 1 1 1]
func @main() {
  %p = access @data, 0, 0
  %x = load %p
  %quotient: i32 = udiv %x, 7
  %f: f32 = utof %quotient
  %square: f32 = scale %f, %f
  %whole: i32 = ftou %square
  %short: i16 = uconvert %whole
  %wide: u32 = uconvert %short
  %same: i32 = uconvert %wide
  %field: u32 = bitfielduextract %same, 1, 2
  %length: i32 = arraylength @data, 0
  %sum: Pair = addcarry %field, %length
  %less = slt %x, 0
  %odd = xor %less, true
  %pair = select %odd, %sum, Pair(1, 2)
  %vector = select %odd, vec2<i32>(1, 2), vec2<i32>(3, 4)
  %a = extract %pair, 0
  %b = extract %vector, 1
  %v: ptr<Function, i32> = local %a
  %c = load %v
  %d = iadd %b, %c
  store %p, %d
  return
}`
	old, recent := parse(t, text), parse(t, text)
	recent.Version = 0x10400
	if got := strings.Count(written(t, recent), "OpSelect "); got != 2 {
		t.Errorf("version 1.4 has %d selects, want 2", got)
	}
	mustMatch(t, written(t, old), `OpUDiv %uint %\w+ %uint_7`, "OpLogicalNotEqual")
	for _, x := range []uint32{0, 50, 1<<32 - 50} {
		if got, want := run(t, read(t, write(t, old)), x), run(t, recent, x); !slices.Equal(got, want) {
			t.Errorf("for %d: got %v, want %v", x, got, want)
		}
	}
}

func TestOpThatSPIRVLacks(t *testing.T) {
	_, err := spirv.Write(parse(t, "entry @main [LocalSize 1 1 1]\nfunc @main() {\n%x = umulhi 1u, 2u\nreturn\n}"))
	if want := "function main: SPIR-V has no instruction for umulhi"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestInterfaceFollowsTheVersion(t *testing.T) {
	for version, want := range map[string]string{"1.3": `"main" %id$`, "1.4": `"main" %id %sum$`} {
		mustMatch(t, written(t, parse(t, "version "+version+`
global @id: ptr<Input, u32> [BuiltIn LocalInvocationIndex]
global @sum: ptr<Private, u32>
global @idle: ptr<Private, u32>
entry @main [LocalSize 1 1 1]
func @helper() {
  %x = load @id
  store @sum, %x
  return
}
func @main() {
  call @helper()
  return
}`)), want)
	}
}

func TestSampledImageIsMadeInEachBlockThatUsesIt(t *testing.T) {
	text := written(t, parse(t, `type Image = foreign OpTypeImage(type f32 1 0 0 0 1 0)
type Sampler = foreign OpTypeSampler()
type Both = foreign OpTypeSampledImage(type Image)
global @image: ptr<UniformConstant, Image> [DescriptorSet 0, Binding 0]
global @sampler: ptr<UniformConstant, Sampler> [DescriptorSet 0, Binding 1]
entry @main [LocalSize 1 1 1]
func @main() {
start: selection merge done
  %i = load @image
  %s = load @sampler
  %both: Both = foreign OpSampledImage %i, %s
  branch true, arm, done
arm:
  %a: vec4<f32> = foreign OpImageSampleExplicitLod(_ _ 2 _) %both, vec2<f32>(0), 0.0
  %b: vec4<f32> = foreign OpImageSampleExplicitLod(_ _ 2 _) %both, vec2<f32>(1), 0.0
  jump done
done:
  %c: vec4<f32> = foreign OpImageSampleExplicitLod(_ _ 2 _) %both, vec2<f32>(2), 0.0
  return
}`))
	if got := strings.Count(text, "OpSampledImage"); got != 2 {
		t.Errorf("got %d, want 2:\n%s", got, text)
	}
}

func TestOnlyWhatIsUsedIsDeclaredAndOnlyOnce(t *testing.T) {
	m := read(t, shader(t, `%n = OpSpecConstant %int 2
%idle = OpSpecConstant %float 8
%A = OpTypeArray %int %n
%B = OpTypeArray %int %two
%S = OpTypeStruct %A
%T = OpTypeStruct %B
%toS = OpTypePointer Function %S
%toT = OpTypePointer Function %T`, "%s = OpVariable %toS Function\n%t = OpVariable %toT Function\nOpReturn"))
	mustMatch(t, written(t, m), "OpSpecConstant %float 8")
	m.Freeze(func(c ir.Const) ir.Const { return m.Scalar(m.Const(c).Type, m.Const(c).Bits) })
	text := written(t, m)
	for name, want := range map[string]int{"OpTypeFloat": 0, "OpExtInstImport": 0, "OpConstant %": 1, "OpTypeArray": 1, "OpTypeStruct": 1} {
		if got := strings.Count(text, name); got != want {
			t.Errorf("%s: got %d, want %d:\n%s", name, got, want, text)
		}
	}
}

func TestSharedScalarStartsAsNull(t *testing.T) {
	text := written(t, parse(t, "global @sum: ptr<Workgroup, f32> = 0.0\nentry @main [LocalSize 1 1 1]\nfunc @main() {\nreturn\n}"))
	mustMatch(t, text, "OpConstantNull %float")
}

func TestDebugInformationOutlivesWhatItDescribes(t *testing.T) {
	m := read(t, spirvtest.Stage(t, "comp", "#version 450\nshared int idle;\nvoid main() { int x = 1; }\n", "-gV"))
	for g := range m.Globals() {
		m.RemoveGlobal(g)
	}
	f := m.Func(m.EntryPoints[0].Func)
	for _, v := range f.Block(ir.Entry).Insts {
		if f.Op(v) == ir.OpForeign && spv.Debug(m.Foreign(f.Imm(v)).Number) == spv.DebugDeclare {
			f.SetArg(v, 0, f.Splat(ir.I32, 1))
		}
	}
	text := written(t, m)
	mustMatch(t, text, "DebugInfoNone", "DebugGlobalVariable", "DebugLine")
	if m.DebugInfo = nil; strings.Contains(text, "DebugDeclare") || strings.Contains(written(t, m), "OpExtInst") {
		t.Errorf("stale debug information is left:\n%s\n%s", text, written(t, m))
	}
}
