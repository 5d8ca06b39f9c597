package opt_test

import (
	"testing"

	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// A shared block that nothing mentions still zeroes those that it overlaps.
func TestShakeKeepsAnInitializedSharedBlock(t *testing.T) {
	m, err := spirv.Read(spirvtest.AssembleFor(t, "spv1.4", `
		OpCapability Shader
		OpCapability WorkgroupMemoryExplicitLayoutKHR
		OpExtension "SPV_KHR_workgroup_memory_explicit_layout"
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main" %zeroed %spare
		OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %block Block
		OpMemberDecorate %block 0 Offset 0
		OpDecorate %zeroed Aliased
		OpDecorate %spare Aliased
		%void = OpTypeVoid
		%function = OpTypeFunction %void
		%uint = OpTypeInt 32 0
		%block = OpTypeStruct %uint
		%pointer = OpTypePointer Workgroup %block
		%null = OpConstantNull %block
		%zeroed = OpVariable %pointer Workgroup %null
		%spare = OpVariable %pointer Workgroup
		%main = OpFunction %void None %function
		%entry = OpLabel
		OpReturn
		OpFunctionEnd`))
	if err == nil {
		err = opt.Run(m, []opt.Step{{Pass: opt.Shake}}, opt.Options{Target: opt.TargetSPIRV})
	}
	if err != nil {
		t.Fatal(err)
	}
	if left := m.EntryPoints[0].Interface; len(left) != 1 || m.Global(left[0]).Init == 0 {
		t.Errorf("the interface is %v, and should be just the initialized block", left)
	}
}
