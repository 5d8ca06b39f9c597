package spirv

// The one table between the IR's ops and SPIR-V's instructions, for both directions.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// spelling is how SPIR-V says an op: by an opcode, or by a number of GLSL.std.450.
type spelling struct {
	opcode  spv.Op
	logical spv.Op // takes the opcode's place for booleans
	matrix  spv.Op // takes the opcode's place for a matrix
	swapped spv.Op // means the same with its operands exchanged; it is read and never written
	glsl    spv.GLSL
}

var spellings = [ir.NumOps]spelling{
	ir.OpCopy:           {opcode: spv.OpCopyObject},
	ir.OpCopyLogical:    {opcode: spv.OpCopyLogical},
	ir.OpConstruct:      {opcode: spv.OpCompositeConstruct},
	ir.OpExtract:        {opcode: spv.OpCompositeExtract},
	ir.OpInsert:         {opcode: spv.OpCompositeInsert},
	ir.OpShuffle:        {opcode: spv.OpVectorShuffle},
	ir.OpExtractDynamic: {opcode: spv.OpVectorExtractDynamic},
	ir.OpInsertDynamic:  {opcode: spv.OpVectorInsertDynamic},
	ir.OpSelect:         {opcode: spv.OpSelect},
	ir.OpBitcast:        {opcode: spv.OpBitcast},

	ir.OpAccess:                {opcode: spv.OpAccessChain},
	ir.OpLoad:                  {opcode: spv.OpLoad},
	ir.OpStore:                 {opcode: spv.OpStore},
	ir.OpCopyMemory:            {opcode: spv.OpCopyMemory},
	ir.OpArrayLength:           {opcode: spv.OpArrayLength},
	ir.OpBarrier:               {opcode: spv.OpControlBarrier},
	ir.OpMemoryBarrier:         {opcode: spv.OpMemoryBarrier},
	ir.OpAtomicLoad:            {opcode: spv.OpAtomicLoad},
	ir.OpAtomicStore:           {opcode: spv.OpAtomicStore},
	ir.OpAtomicExchange:        {opcode: spv.OpAtomicExchange},
	ir.OpAtomicAdd:             {opcode: spv.OpAtomicIAdd},
	ir.OpAtomicSub:             {opcode: spv.OpAtomicISub},
	ir.OpAtomicSMin:            {opcode: spv.OpAtomicSMin},
	ir.OpAtomicUMin:            {opcode: spv.OpAtomicUMin},
	ir.OpAtomicSMax:            {opcode: spv.OpAtomicSMax},
	ir.OpAtomicUMax:            {opcode: spv.OpAtomicUMax},
	ir.OpAtomicAnd:             {opcode: spv.OpAtomicAnd},
	ir.OpAtomicOr:              {opcode: spv.OpAtomicOr},
	ir.OpAtomicXor:             {opcode: spv.OpAtomicXor},
	ir.OpAtomicCompareExchange: {opcode: spv.OpAtomicCompareExchange},

	ir.OpIAdd:             {opcode: spv.OpIAdd},
	ir.OpISub:             {opcode: spv.OpISub},
	ir.OpIMul:             {opcode: spv.OpIMul},
	ir.OpINeg:             {opcode: spv.OpSNegate},
	ir.OpUDiv:             {opcode: spv.OpUDiv},
	ir.OpSDiv:             {opcode: spv.OpSDiv},
	ir.OpURem:             {opcode: spv.OpUMod},
	ir.OpSRem:             {opcode: spv.OpSRem},
	ir.OpSMod:             {opcode: spv.OpSMod},
	ir.OpAnd:              {opcode: spv.OpBitwiseAnd, logical: spv.OpLogicalAnd},
	ir.OpOr:               {opcode: spv.OpBitwiseOr, logical: spv.OpLogicalOr},
	ir.OpXor:              {opcode: spv.OpBitwiseXor, logical: spv.OpLogicalNotEqual},
	ir.OpNot:              {opcode: spv.OpNot, logical: spv.OpLogicalNot},
	ir.OpShl:              {opcode: spv.OpShiftLeftLogical},
	ir.OpLShr:             {opcode: spv.OpShiftRightLogical},
	ir.OpAShr:             {opcode: spv.OpShiftRightArithmetic},
	ir.OpBitCount:         {opcode: spv.OpBitCount},
	ir.OpBitReverse:       {opcode: spv.OpBitReverse},
	ir.OpBitFieldInsert:   {opcode: spv.OpBitFieldInsert},
	ir.OpBitFieldUExtract: {opcode: spv.OpBitFieldUExtract},
	ir.OpBitFieldSExtract: {opcode: spv.OpBitFieldSExtract},
	ir.OpAddCarry:         {opcode: spv.OpIAddCarry},
	ir.OpSubBorrow:        {opcode: spv.OpISubBorrow},
	ir.OpUMulExtended:     {opcode: spv.OpUMulExtended},
	ir.OpSMulExtended:     {opcode: spv.OpSMulExtended},
	ir.OpIEq:              {opcode: spv.OpIEqual, logical: spv.OpLogicalEqual},
	ir.OpINe:              {opcode: spv.OpINotEqual, logical: spv.OpLogicalNotEqual},
	ir.OpULt:              {opcode: spv.OpULessThan, swapped: spv.OpUGreaterThan},
	ir.OpULe:              {opcode: spv.OpULessThanEqual, swapped: spv.OpUGreaterThanEqual},
	ir.OpSLt:              {opcode: spv.OpSLessThan, swapped: spv.OpSGreaterThan},
	ir.OpSLe:              {opcode: spv.OpSLessThanEqual, swapped: spv.OpSGreaterThanEqual},
	ir.OpAny:              {opcode: spv.OpAny},
	ir.OpAll:              {opcode: spv.OpAll},

	ir.OpFAdd:          {opcode: spv.OpFAdd},
	ir.OpFSub:          {opcode: spv.OpFSub},
	ir.OpFMul:          {opcode: spv.OpFMul},
	ir.OpFDiv:          {opcode: spv.OpFDiv},
	ir.OpFNeg:          {opcode: spv.OpFNegate},
	ir.OpFRem:          {opcode: spv.OpFRem},
	ir.OpFMod:          {opcode: spv.OpFMod},
	ir.OpQuantizeToF16: {opcode: spv.OpQuantizeToF16},
	ir.OpFEq:           {opcode: spv.OpFOrdEqual},
	ir.OpFNe:           {opcode: spv.OpFOrdNotEqual},
	ir.OpFLt:           {opcode: spv.OpFOrdLessThan, swapped: spv.OpFOrdGreaterThan},
	ir.OpFLe:           {opcode: spv.OpFOrdLessThanEqual, swapped: spv.OpFOrdGreaterThanEqual},
	ir.OpFUnordEq:      {opcode: spv.OpFUnordEqual},
	ir.OpFUnordNe:      {opcode: spv.OpFUnordNotEqual},
	ir.OpFUnordLt:      {opcode: spv.OpFUnordLessThan, swapped: spv.OpFUnordGreaterThan},
	ir.OpFUnordLe:      {opcode: spv.OpFUnordLessThanEqual, swapped: spv.OpFUnordGreaterThanEqual},
	ir.OpIsNaN:         {opcode: spv.OpIsNan},
	ir.OpIsInf:         {opcode: spv.OpIsInf},

	ir.OpUConvert: {opcode: spv.OpUConvert},
	ir.OpSConvert: {opcode: spv.OpSConvert},
	ir.OpFConvert: {opcode: spv.OpFConvert},
	ir.OpUToF:     {opcode: spv.OpConvertUToF},
	ir.OpSToF:     {opcode: spv.OpConvertSToF},
	ir.OpFToU:     {opcode: spv.OpConvertFToU},
	ir.OpFToS:     {opcode: spv.OpConvertFToS},

	ir.OpScale:             {opcode: spv.OpVectorTimesScalar, matrix: spv.OpMatrixTimesScalar},
	ir.OpDot:               {opcode: spv.OpDot},
	ir.OpVectorTimesMatrix: {opcode: spv.OpVectorTimesMatrix},
	ir.OpMatrixTimesVector: {opcode: spv.OpMatrixTimesVector},
	ir.OpMatrixTimesMatrix: {opcode: spv.OpMatrixTimesMatrix},
	ir.OpOuterProduct:      {opcode: spv.OpOuterProduct},
	ir.OpTranspose:         {opcode: spv.OpTranspose},

	ir.OpUMin:     {glsl: spv.GLSLUMin},
	ir.OpUMax:     {glsl: spv.GLSLUMax},
	ir.OpSMin:     {glsl: spv.GLSLSMin},
	ir.OpSMax:     {glsl: spv.GLSLSMax},
	ir.OpUClamp:   {glsl: spv.GLSLUClamp},
	ir.OpSClamp:   {glsl: spv.GLSLSClamp},
	ir.OpSAbs:     {glsl: spv.GLSLSAbs},
	ir.OpSSign:    {glsl: spv.GLSLSSign},
	ir.OpFindLSB:  {glsl: spv.GLSLFindILsb},
	ir.OpFindUMSB: {glsl: spv.GLSLFindUMsb},
	ir.OpFindSMSB: {glsl: spv.GLSLFindSMsb},

	ir.OpFma:         {glsl: spv.GLSLFma},
	ir.OpFAbs:        {glsl: spv.GLSLFAbs},
	ir.OpSqrt:        {glsl: spv.GLSLSqrt},
	ir.OpFloor:       {glsl: spv.GLSLFloor},
	ir.OpCeil:        {glsl: spv.GLSLCeil},
	ir.OpTrunc:       {glsl: spv.GLSLTrunc},
	ir.OpRoundEven:   {glsl: spv.GLSLRoundEven},
	ir.OpRound:       {glsl: spv.GLSLRound},
	ir.OpFMin:        {glsl: spv.GLSLFMin},
	ir.OpFMax:        {glsl: spv.GLSLFMax},
	ir.OpFClamp:      {glsl: spv.GLSLFClamp},
	ir.OpNMin:        {glsl: spv.GLSLNMin},
	ir.OpNMax:        {glsl: spv.GLSLNMax},
	ir.OpNClamp:      {glsl: spv.GLSLNClamp},
	ir.OpFract:       {glsl: spv.GLSLFract},
	ir.OpFSign:       {glsl: spv.GLSLFSign},
	ir.OpRadians:     {glsl: spv.GLSLRadians},
	ir.OpDegrees:     {glsl: spv.GLSLDegrees},
	ir.OpInverseSqrt: {glsl: spv.GLSLInverseSqrt},
	ir.OpMix:         {glsl: spv.GLSLFMix},
	ir.OpStep:        {glsl: spv.GLSLStep},
	ir.OpSmoothStep:  {glsl: spv.GLSLSmoothStep},
	ir.OpModf:        {glsl: spv.GLSLModfStruct},
	ir.OpFrexp:       {glsl: spv.GLSLFrexpStruct},
	ir.OpLdexp:       {glsl: spv.GLSLLdexp},
	ir.OpSin:         {glsl: spv.GLSLSin},
	ir.OpCos:         {glsl: spv.GLSLCos},
	ir.OpTan:         {glsl: spv.GLSLTan},
	ir.OpAsin:        {glsl: spv.GLSLAsin},
	ir.OpAcos:        {glsl: spv.GLSLAcos},
	ir.OpAtan:        {glsl: spv.GLSLAtan},
	ir.OpAtan2:       {glsl: spv.GLSLAtan2},
	ir.OpSinh:        {glsl: spv.GLSLSinh},
	ir.OpCosh:        {glsl: spv.GLSLCosh},
	ir.OpTanh:        {glsl: spv.GLSLTanh},
	ir.OpAsinh:       {glsl: spv.GLSLAsinh},
	ir.OpAcosh:       {glsl: spv.GLSLAcosh},
	ir.OpAtanh:       {glsl: spv.GLSLAtanh},
	ir.OpExp:         {glsl: spv.GLSLExp},
	ir.OpExp2:        {glsl: spv.GLSLExp2},
	ir.OpLog:         {glsl: spv.GLSLLog},
	ir.OpLog2:        {glsl: spv.GLSLLog2},
	ir.OpPow:         {glsl: spv.GLSLPow},

	ir.OpPackSnorm4x8:    {glsl: spv.GLSLPackSnorm4x8},
	ir.OpPackUnorm4x8:    {glsl: spv.GLSLPackUnorm4x8},
	ir.OpPackSnorm2x16:   {glsl: spv.GLSLPackSnorm2x16},
	ir.OpPackUnorm2x16:   {glsl: spv.GLSLPackUnorm2x16},
	ir.OpPackHalf2x16:    {glsl: spv.GLSLPackHalf2x16},
	ir.OpUnpackSnorm4x8:  {glsl: spv.GLSLUnpackSnorm4x8},
	ir.OpUnpackUnorm4x8:  {glsl: spv.GLSLUnpackUnorm4x8},
	ir.OpUnpackSnorm2x16: {glsl: spv.GLSLUnpackSnorm2x16},
	ir.OpUnpackUnorm2x16: {glsl: spv.GLSLUnpackUnorm2x16},
	ir.OpUnpackHalf2x16:  {glsl: spv.GLSLUnpackHalf2x16},

	ir.OpLength:        {glsl: spv.GLSLLength},
	ir.OpDistance:      {glsl: spv.GLSLDistance},
	ir.OpNormalize:     {glsl: spv.GLSLNormalize},
	ir.OpCross:         {glsl: spv.GLSLCross},
	ir.OpFaceForward:   {glsl: spv.GLSLFaceForward},
	ir.OpReflect:       {glsl: spv.GLSLReflect},
	ir.OpRefract:       {glsl: spv.GLSLRefract},
	ir.OpDeterminant:   {glsl: spv.GLSLDeterminant},
	ir.OpMatrixInverse: {glsl: spv.GLSLMatrixInverse},
}

// meaning is what an opcode is read as.
type meaning struct {
	op      ir.Op
	swapped bool
}

var coreMeanings, glslMeanings = invertSpellings()

// invertSpellings lets the later op win where two share an opcode.
func invertSpellings() (core [spv.OpCopyLogical + 1]meaning, glsl [spv.GLSLNClamp + 1]ir.Op) {
	for op := range ir.NumOps {
		s := &spellings[op]
		core[s.opcode].op, core[s.logical].op, core[s.matrix].op = op, op, op
		core[s.swapped], glsl[s.glsl] = meaning{op, true}, op
	}
	core[spv.OpNop], glsl[0] = meaning{}, ir.OpNone
	core[spv.OpCompositeInsert].swapped = true // the part comes before the composite
	core[spv.OpInBoundsAccessChain].op = ir.OpAccess
	core[spv.OpAtomicCompareExchangeWeak].op = ir.OpAtomicCompareExchange
	core[spv.OpAtomicIIncrement].op, core[spv.OpAtomicIDecrement].op = ir.OpAtomicAdd, ir.OpAtomicSub
	glsl[spv.GLSLPackDouble2x32], glsl[spv.GLSLUnpackDouble2x32] = ir.OpBitcast, ir.OpBitcast
	return core, glsl
}

func meaningOf(opcode spv.Op) meaning {
	if int(opcode) < len(coreMeanings) {
		return coreMeanings[opcode]
	}
	return meaning{}
}

// opcodeFor returns the opcode of op for a first argument of type t, or 0.
func opcodeFor(m *ir.Module, op ir.Op, t ir.Type) spv.Op {
	switch s := &spellings[op]; {
	case s.logical != 0 && m.ScalarOf(t) == ir.Bool:
		return s.logical
	case s.matrix != 0 && m.Kind(t) == ir.KindMatrix:
		return s.matrix
	default:
		return s.opcode
	}
}

// flagDecorations are the decorations that an instruction holds as flags.
var flagDecorations = [...]struct {
	flag       ir.Flags
	decoration spv.Decoration
}{
	{ir.NoContraction, spv.DecorationNoContraction},
	{ir.Relaxed, spv.DecorationRelaxedPrecision},
	{ir.NonUniform, spv.DecorationNonUniform},
	{ir.NoSignedWrap, spv.DecorationNoSignedWrap},
	{ir.NoUnsignedWrap, spv.DecorationNoUnsignedWrap},
}
