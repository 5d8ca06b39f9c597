package weft_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

func TestAddressesAndElements(t *testing.T) {
	m := load(t, spirvtest.Stage(t, "comp", `#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint x[]; };
layout(binding = 0) buffer Target { Words to; };
layout(set = 1, binding = 0) buffer Source { uint x[]; } from[];
void main() { uint i = gl_GlobalInvocationID.x; to.x[i] = from[nonuniformEXT(i % 2)].x[i / 2]; }`, "--target-env", "vulkan1.2"))
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		const address = 5 << 32
		out := []uint32{0, 0, 0, 9}
		args := []weft.Arg{weft.Bind(0, []uint64{address}), weft.BindAt(address, out[:3]),
			weft.Bind(0, []uint32{1, 3}).InSet(1), weft.Bind(0, []uint32{2, 4}).InSet(1).Element(1)}
		if run(t, compile(t, m, weft.Options{Device: device}), groups(1), args...); !slices.Equal(out, []uint32{1, 2, 3, 9}) {
			t.Errorf("the words are %d", out)
		}
		err := compile(t, m, weft.Options{Device: device, CheckBounds: true}).Run(t.Context(), groups(1), args...)
		wantError(t, err, "address 0x50000000c")
		if fault, found := errors.AsType[*weft.FaultError](err); !found || fault.Kind != "address" || fault.Invocation[0] != 3 {
			t.Errorf("the fault is %+v", fault)
		}
	})
}

func TestOpaqueTypesAreRefusedByName(t *testing.T) {
	const shader = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %v
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %v DescriptorSet 0
OpDecorate %v Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%word = OpTypeInt 32 0
%zero = OpConstant %word 0
%three = OpConstant %word 3
%Block = OpTypeStruct %word
`
	const begin, end = "\n%main = OpFunction %void None %signature\n%start = OpLabel\n", "\nOpReturn\nOpFunctionEnd"
	const buffer = "\n%toBlock = OpTypePointer StorageBuffer %Block\n%toWord = OpTypePointer StorageBuffer %word\n%v = OpVariable %toBlock StorageBuffer"
	const keep = "\n%p = OpAccessChain %toWord %v %zero\nOpStore %p %x"
	for want, text := range map[string]string{
		"OpTypeUntypedPointerKHR": "%to = OpTypeUntypedPointerKHR StorageBuffer\n%v = OpUntypedVariableKHR %to StorageBuffer %Block" + begin + "OpStore %v %three",
		"OpTypeCooperativeMatrixKHR": "%Matrix = OpTypeCooperativeMatrixKHR %word %three %three %three %zero" + buffer + begin +
			"%m = OpCompositeConstruct %Matrix %three\n%x = OpCompositeExtract %word %m 0" + keep,
		"CooperativeMatrix": "%Matrix = OpTypeCooperativeMatrixKHR %word %three %three %three %zero\n%m = OpConstantComposite %Matrix %three" + buffer +
			"\n%toMatrix = OpTypePointer Function %Matrix\n%toPart = OpTypePointer Function %word" + begin +
			"%local = OpVariable %toMatrix Function\nOpStore %local %m\n%part = OpAccessChain %toPart %local %zero\n%x = OpLoad %word %part" + keep,
		"BFloat16KHR": "%brain = OpTypeFloat 16 BFloat16KHR\n%pair = OpTypeVector %brain 2" + buffer + begin +
			"%y = OpBitcast %pair %three\n%x = OpBitcast %word %y" + keep,
		"OpTypeVector with 8 parts": "%long = OpTypeVector %word 8" + buffer + begin +
			"%y = OpCompositeConstruct %long %zero %zero %zero %zero %zero %zero %zero %three\n%x = OpCompositeExtract %word %y 7" + keep,
		"RayQuery": "%Query = OpTypeRayQueryKHR\n%toQuery = OpTypePointer Private %Query\n%q = OpVariable %toQuery Private" + buffer + begin +
			"%x = OpRayQueryGetRayFlagsKHR %word %q" + keep,
	} {
		m := load(t, spirvtest.AssembleFor(t, "vulkan1.2", shader+text+end))
		onEachDevice(t, func(t *testing.T, device weft.Device) {
			_, err := m.Compile(weft.Options{Device: device})
			wantError(t, err, want)
		})
	}
}
