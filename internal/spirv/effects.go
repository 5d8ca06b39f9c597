package spirv

// What passes may assume of a foreign instruction. Having no effects allows it
// to run where the source did not, so whatever touches an image counts as a
// read, even a query: its descriptor may be unbound on the other path.

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const pure ir.Effects = 0

// effects judges the current instruction, whose arguments are in r.args and whose result has type t.
func (r *reader) effects(foreign *ir.Foreign, t ir.Type) ir.Effects {
	if foreign.Set != "" {
		return extendedEffects(foreign)
	}
	effects := opcodeEffects(foreign.Opcode)
	switch class := foreign.Opcode.Grammar().Class; {
	case foreign.Opcode == spv.OpImageRead || foreign.Opcode == spv.OpImageSparseRead:
		effects |= r.texelVolatility(foreign.Operands[2:])
	case foreign.Opcode == spv.OpImageWrite:
		effects |= r.texelVolatility(foreign.Operands[3:])
	case class == spv.ClassNonUniform || class == spv.ClassGroup:
		// Demotion and tracing a ray change who takes part, without a branch.
		if r.m.Has(spv.CapabilityDemoteToHelperInvocation) || r.m.Has(spv.CapabilityRayTracingKHR) || r.m.Has(spv.CapabilityRayTracingNV) {
			effects |= ir.Reads
		}
	case r.isCooperative(t) || slices.ContainsFunc(r.argTypes(), r.isCooperative):
		effects |= ir.Convergent
	}
	return effects
}

func (r *reader) isCooperative(t ir.Type) bool {
	opcode := r.m.Type(t).Opcode
	return opcode == spv.OpTypeCooperativeMatrixKHR || opcode == spv.OpTypeCooperativeMatrixNV
}

// texelVolatility is Volatile if other invocations may see, or race with, an access with these image operands.
func (r *reader) texelVolatility(imageOperands []ir.Operand) ir.Effects {
	const shared = spv.ImageOperandsMakeTexelAvailable | spv.ImageOperandsMakeTexelVisible | spv.ImageOperandsVolatileTexel
	if r.coherentImages || len(imageOperands) > 0 && spv.ImageOperands(imageOperands[0].Word)&shared != 0 {
		return ir.Volatile
	}
	return pure
}

func extendedEffects(foreign *ir.Foreign) ir.Effects {
	switch {
	case isNonSemantic(foreign.Set):
		return ir.DebugOnly
	case foreign.Set == "SPV_AMD_shader_trinary_minmax":
		return pure
	case foreign.Set != spv.GLSLSet:
		return ir.Opaque
	}
	switch spv.GLSL(foreign.Number) {
	case spv.GLSLInterpolateAtCentroid, spv.GLSLInterpolateAtSample, spv.GLSLInterpolateAtOffset:
		return ir.Reads | ir.Convergent
	case spv.GLSLModf, spv.GLSLFrexp:
		return ir.Writes
	}
	return pure
}

func opcodeEffects(op spv.Op) ir.Effects {
	switch op {
	case spv.OpSampledImage, spv.OpImage, spv.OpImageSparseTexelsResident, spv.OpImageTexelPointer,
		spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain,
		spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR,
		spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff, spv.OpExpectKHR,
		spv.OpCooperativeMatrixLengthKHR, spv.OpCooperativeMatrixLengthNV, spv.OpConvertUToAccelerationStructureKHR,
		spv.OpFDot2MixAcc32VALVE, spv.OpFDot2MixAcc16VALVE, spv.OpFDot4MixAcc32VALVE:
		return pure
	case spv.OpImageSampleExplicitLod, spv.OpImageSampleDrefExplicitLod,
		spv.OpImageSampleProjExplicitLod, spv.OpImageSampleProjDrefExplicitLod,
		spv.OpImageSparseSampleExplicitLod, spv.OpImageSparseSampleDrefExplicitLod,
		spv.OpImageFetch, spv.OpImageSparseFetch, spv.OpImageRead, spv.OpImageSparseRead,
		spv.OpImageQuerySize, spv.OpImageQuerySizeLod, spv.OpImageQueryLevels, spv.OpImageQuerySamples:
		return ir.Reads
	case spv.OpImageWrite:
		return ir.Writes
	case spv.OpGroupAsyncCopy, spv.OpUntypedGroupAsyncCopyKHR, spv.OpGroupWaitEvents, spv.OpCooperativeMatrixReduceNV,
		spv.OpColorAttachmentReadEXT, spv.OpDepthAttachmentReadEXT, spv.OpStencilAttachmentReadEXT:
		return ir.Opaque
	}
	grammar := op.Grammar()
	switch class := grammar.Class; {
	case !grammar.HasType():
	case class == spv.ClassArithmetic, class == spv.ClassBit, class == spv.ClassComposite,
		class == spv.ClassConversion, class == spv.ClassRelationalAndLogical:
		return pure
	case class == spv.ClassDerivative, class == spv.ClassNonUniform, class == spv.ClassGroup:
		return ir.Convergent
	case class == spv.ClassImage: // an implicit level of detail, which an extension gives to gathers too
		return ir.Reads | ir.Convergent
	case class == spv.ClassAtomic:
		return ir.Reads | ir.Writes | ir.Volatile
	case strings.HasPrefix(grammar.Name, "OpRayQueryGet"):
		return ir.Reads
	}
	return ir.Opaque
}
