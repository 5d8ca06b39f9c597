package ir

import "github.com/weft/weft/internal/fmath"

var (
	intUnary     = []Pattern{SameInt, SameInt}
	intBinary    = []Pattern{SameInt, SameInt, SameInt}
	intTernary   = []Pattern{SameInt, SameInt, SameInt, SameInt}
	intCompare   = []Pattern{Bools, SameInt, SameInt}
	intToInt     = []Pattern{AnyInt, AnyInt}
	intToFloat   = []Pattern{AnyFloat, AnyInt}
	shift        = []Pattern{SameInt, SameInt, AnyInt}
	fieldExtract = []Pattern{SameInt, SameInt, OneInt, OneInt}
	bitsBinary   = []Pattern{SameBits, SameBits, SameBits}
	bitsCompare  = []Pattern{Bools, SameBits, SameBits}
	floatUnary   = []Pattern{SameFloat, SameFloat}
	floatBinary  = []Pattern{SameFloat, SameFloat, SameFloat}
	floatTernary = []Pattern{SameFloat, SameFloat, SameFloat, SameFloat}
	floatCompare = []Pattern{Bools, SameFloat, SameFloat}
	floatTest    = []Pattern{Bools, SameFloat}
	floatToInt   = []Pattern{AnyInt, AnyFloat}
	floatReduce  = []Pattern{FloatScalar, SameFloat, SameFloat}
)

const (
	commutes = Lanewise | Commutative
	atomic   = Reads | Writes | Volatile
)

func primitive(name string, signature []Pattern, traits Traits, eval EvalFunc) OpInfo {
	return OpInfo{Name: name, Signature: signature, Traits: traits, Eval: eval}
}

func derived(name string, signature []Pattern, lane func(expr, [4]Leaf) Leaf) OpInfo {
	return OpInfo{Name: name, Signature: signature, Traits: Lanewise, lane: lane}
}

type mathOfOne func(fmath.Machine, fmath.Word) fmath.Word

func (f mathOfOne) ignoringSecond() MathFunc {
	if f == nil {
		return nil
	}
	return func(m fmath.Machine, a, _ fmath.Word) fmath.Word { return f(m, a) }
}

func mathUnary(name string, exact, fast mathOfOne) OpInfo {
	return mathOp(name, floatUnary, exact.ignoringSecond(), fast.ignoringSecond())
}

func mathOp(name string, signature []Pattern, exact, fast MathFunc) OpInfo {
	return OpInfo{Name: name, Signature: signature, Traits: Lanewise, Eval: evalMath(exact), Math: exact, FastMath: fast}
}

var opTable = [NumOps]OpInfo{
	OpNone:        {Name: "none"},
	OpConst:       {Name: "const", Imm: ImmConst},
	OpGlobal:      {Name: "global", Imm: ImmGlobal},
	OpParam:       {Name: "param", Imm: ImmNumber},
	OpPhi:         {Name: "phi"},
	OpCall:        {Name: "call", Imm: ImmFunc, Effects: Opaque},
	OpForeign:     {Name: "foreign", Imm: ImmForeign, Effects: Opaque},
	OpJump:        {Name: "jump", Traits: Terminator},
	OpBranch:      {Name: "branch", Traits: Terminator},
	OpSwitch:      {Name: "switch", Traits: Terminator},
	OpReturn:      {Name: "return", Traits: Terminator},
	OpUnreachable: {Name: "unreachable", Traits: Terminator},

	OpCopy:           {Name: "copy", whole: concatenate},
	OpCopyLogical:    {Name: "copylogical", whole: concatenate},
	OpConstruct:      {Name: "construct", whole: concatenate},
	OpExtract:        {Name: "extract", Imm: ImmPath, whole: extract},
	OpInsert:         {Name: "insert", Imm: ImmPath, whole: insert},
	OpShuffle:        {Name: "shuffle", Imm: ImmPath, whole: shuffle},
	OpExtractDynamic: {Name: "extractdynamic", whole: extractDynamic},
	OpInsertDynamic:  {Name: "insertdynamic", whole: insertDynamic},
	OpSelect:         primitive("select", nil, Lanewise, evalSelect),
	OpBitcast:        {Name: "bitcast", Eval: evalSame, whole: bitcast},

	OpLocal:                 {Name: "local", Effects: Allocates},
	OpAccess:                {Name: "access"},
	OpLoad:                  {Name: "load", Imm: ImmAccess, Effects: Reads},
	OpStore:                 {Name: "store", Imm: ImmAccess, Effects: Writes},
	OpCopyMemory:            {Name: "copymemory", Imm: ImmAccess, Effects: Reads | Writes},
	OpArrayLength:           {Name: "arraylength", Imm: ImmNumber},
	OpBarrier:               {Name: "barrier", Effects: atomic | Convergent},
	OpMemoryBarrier:         {Name: "memorybarrier", Effects: atomic},
	OpAtomicLoad:            {Name: "atomicload", Effects: atomic},
	OpAtomicStore:           {Name: "atomicstore", Effects: atomic},
	OpAtomicExchange:        {Name: "atomicexchange", Effects: atomic},
	OpAtomicAdd:             {Name: "atomicadd", Effects: atomic, Combine: OpIAdd},
	OpAtomicSub:             {Name: "atomicsub", Effects: atomic, Combine: OpISub},
	OpAtomicSMin:            {Name: "atomicsmin", Effects: atomic, Combine: OpSMin},
	OpAtomicUMin:            {Name: "atomicumin", Effects: atomic, Combine: OpUMin},
	OpAtomicSMax:            {Name: "atomicsmax", Effects: atomic, Combine: OpSMax},
	OpAtomicUMax:            {Name: "atomicumax", Effects: atomic, Combine: OpUMax},
	OpAtomicAnd:             {Name: "atomicand", Effects: atomic, Combine: OpAnd},
	OpAtomicOr:              {Name: "atomicor", Effects: atomic, Combine: OpOr},
	OpAtomicXor:             {Name: "atomicxor", Effects: atomic, Combine: OpXor},
	OpAtomicCompareExchange: {Name: "atomiccompareexchange", Effects: atomic},

	OpCheck:  {Name: "check", Imm: ImmNumber, Effects: MayFail},
	OpAppend: {Name: "append", Effects: Writes | Volatile},
	OpReduce: {Name: "reduce", Imm: ImmNumber, Effects: Writes | Volatile},

	OpIAdd:             primitive("iadd", intBinary, commutes, evalIAdd),
	OpISub:             primitive("isub", intBinary, Lanewise, evalISub),
	OpIMul:             primitive("imul", intBinary, commutes, evalIMul),
	OpINeg:             primitive("ineg", intUnary, Lanewise, evalINeg),
	OpUMulHi:           primitive("umulhi", intBinary, commutes, evalUMulHi),
	OpSMulHi:           primitive("smulhi", intBinary, commutes, evalSMulHi),
	OpUDiv:             primitive("udiv", intBinary, Lanewise, evalUDiv),
	OpSDiv:             primitive("sdiv", intBinary, Lanewise, evalSDiv),
	OpURem:             primitive("urem", intBinary, Lanewise, evalURem),
	OpSRem:             primitive("srem", intBinary, Lanewise, evalSRem),
	OpSMod:             primitive("smod", intBinary, Lanewise, evalSMod),
	OpUMin:             primitive("umin", intBinary, commutes, evalUMin),
	OpUMax:             primitive("umax", intBinary, commutes, evalUMax),
	OpSMin:             primitive("smin", intBinary, commutes, evalSMin),
	OpSMax:             primitive("smax", intBinary, commutes, evalSMax),
	OpUClamp:           derived("uclamp", intTernary, clampWith(OpUMin, OpUMax)),
	OpSClamp:           derived("sclamp", intTernary, clampWith(OpSMin, OpSMax)),
	OpSAbs:             primitive("sabs", intUnary, Lanewise, evalSAbs),
	OpSSign:            derived("ssign", intUnary, intSign),
	OpAnd:              primitive("and", bitsBinary, commutes, evalAnd),
	OpOr:               primitive("or", bitsBinary, commutes, evalOr),
	OpXor:              primitive("xor", bitsBinary, commutes, evalXor),
	OpNot:              primitive("not", []Pattern{SameBits, SameBits}, Lanewise, evalNot),
	OpShl:              primitive("shl", shift, Lanewise, evalShl),
	OpLShr:             primitive("lshr", shift, Lanewise, evalLShr),
	OpAShr:             primitive("ashr", shift, Lanewise, evalAShr),
	OpBitCount:         primitive("bitcount", intToInt, Lanewise, evalBitCount),
	OpBitReverse:       primitive("bitreverse", intUnary, Lanewise, evalBitReverse),
	OpFindLSB:          primitive("findlsb", intToInt, Lanewise, evalFindLSB),
	OpFindUMSB:         primitive("findumsb", intToInt, Lanewise, evalFindUMSB),
	OpFindSMSB:         primitive("findsmsb", intToInt, Lanewise, evalFindSMSB),
	OpBitFieldInsert:   derived("bitfieldinsert", []Pattern{SameInt, SameInt, SameInt, OneInt, OneInt}, bitFieldInsert),
	OpBitFieldUExtract: derived("bitfielduextract", fieldExtract, bitFieldUExtract),
	OpBitFieldSExtract: derived("bitfieldsextract", fieldExtract, bitFieldSExtract),
	OpAddCarry:         {Name: "addcarry", whole: pairwise(addCarry)},
	OpSubBorrow:        {Name: "subborrow", whole: pairwise(subBorrow)},
	OpUMulExtended:     {Name: "umulextended", whole: pairwise(mulExtended(OpUMulHi))},
	OpSMulExtended:     {Name: "smulextended", whole: pairwise(mulExtended(OpSMulHi))},
	OpIEq:              primitive("ieq", bitsCompare, commutes, evalIEq),
	OpINe:              primitive("ine", bitsCompare, commutes, evalINe),
	OpULt:              primitive("ult", intCompare, Lanewise, evalULt),
	OpULe:              primitive("ule", intCompare, Lanewise, evalULe),
	OpSLt:              primitive("slt", intCompare, Lanewise, evalSLt),
	OpSLe:              primitive("sle", intCompare, Lanewise, evalSLe),
	OpSAddFits:         primitive("saddfits", intCompare, commutes, evalSAddFits),
	OpSSubFits:         primitive("ssubfits", intCompare, Lanewise, evalSSubFits),
	OpSMulFits:         primitive("smulfits", intCompare, commutes, evalSMulFits),
	OpUAddFits:         primitive("uaddfits", intCompare, commutes, evalUAddFits),
	OpUMulFits:         primitive("umulfits", intCompare, commutes, evalUMulFits),
	OpAny:              {Name: "any", Signature: []Pattern{OneBool, Bools}, whole: reduceWith(OpOr)},
	OpAll:              {Name: "all", Signature: []Pattern{OneBool, Bools}, whole: reduceWith(OpAnd)},

	OpFAdd:          primitive("fadd", floatBinary, commutes, evalFAdd),
	OpFSub:          primitive("fsub", floatBinary, Lanewise, evalFSub),
	OpFMul:          primitive("fmul", floatBinary, commutes, evalFMul),
	OpFDiv:          primitive("fdiv", floatBinary, Lanewise, evalFDiv),
	OpFma:           primitive("fma", floatTernary, commutes, evalFma),
	OpFNeg:          primitive("fneg", floatUnary, Lanewise, evalFNeg),
	OpFAbs:          primitive("fabs", floatUnary, Lanewise, evalFAbs),
	OpSqrt:          primitive("sqrt", floatUnary, Lanewise, evalSqrt),
	OpFloor:         primitive("floor", floatUnary, Lanewise, evalFloor),
	OpCeil:          primitive("ceil", floatUnary, Lanewise, evalCeil),
	OpTrunc:         primitive("trunc", floatUnary, Lanewise, evalTrunc),
	OpRoundEven:     primitive("roundeven", floatUnary, Lanewise, evalRoundEven),
	OpRound:         derived("round", floatUnary, round),
	OpFMin:          primitive("fmin", floatBinary, Lanewise, evalFMin),
	OpFMax:          primitive("fmax", floatBinary, Lanewise, evalFMax),
	OpFClamp:        derived("fclamp", floatTernary, clampWith(OpFMin, OpFMax)),
	OpNMin:          derived("nmin", floatBinary, nanMin),
	OpNMax:          derived("nmax", floatBinary, nanMax),
	OpNClamp:        derived("nclamp", floatTernary, nanClamp),
	OpFRem:          derived("frem", floatBinary, remainderWith(OpTrunc)),
	OpFMod:          derived("fmod", floatBinary, remainderWith(OpFloor)),
	OpFract:         derived("fract", floatUnary, fract),
	OpFSign:         derived("fsign", floatUnary, floatSign),
	OpRadians:       derived("radians", floatUnary, radians),
	OpDegrees:       derived("degrees", floatUnary, degrees),
	OpInverseSqrt:   derived("inversesqrt", floatUnary, inverseSqrt),
	OpMix:           derived("mix", floatTernary, mix),
	OpStep:          derived("step", floatBinary, step),
	OpSmoothStep:    derived("smoothstep", floatTernary, smoothStep),
	OpQuantizeToF16: derived("quantizetof16", floatUnary, quantizeToF16),
	OpModf:          {Name: "modf", whole: pairwise(modf)},
	OpFrexp:         {Name: "frexp", whole: pairwise(frexp)},
	OpSignificand:   {Name: "significand", Signature: floatUnary, Traits: Lanewise, Eval: evalSignificand, Math: significandOf},
	OpExponent:      {Name: "exponent", Signature: floatToInt, Traits: Lanewise, Eval: evalExponent, Math: exponentOf},
	OpLdexp:         {Name: "ldexp", Signature: []Pattern{SameFloat, SameFloat, AnyInt}, Traits: Lanewise, Eval: evalLdexp, Math: fmath.Ldexp, whole: ldexp},
	OpFEq:           primitive("feq", floatCompare, commutes, evalFEq),
	OpFNe:           primitive("fne", floatCompare, commutes, evalFNe),
	OpFLt:           primitive("flt", floatCompare, Lanewise, evalFLt),
	OpFLe:           primitive("fle", floatCompare, Lanewise, evalFLe),
	OpFUnordEq:      primitive("funordeq", floatCompare, commutes, evalFUnordEq),
	OpFUnordNe:      primitive("funordne", floatCompare, commutes, evalFUnordNe),
	OpFUnordLt:      primitive("funordlt", floatCompare, Lanewise, evalFUnordLt),
	OpFUnordLe:      primitive("funordle", floatCompare, Lanewise, evalFUnordLe),
	OpIsNaN:         derived("isnan", floatTest, isNaN),
	OpIsInf:         derived("isinf", floatTest, isInf),
	OpSin:           mathUnary("sin", fmath.Sin, fmath.FastSin),
	OpCos:           mathUnary("cos", fmath.Cos, fmath.FastCos),
	OpTan:           mathUnary("tan", fmath.Tan, nil),
	OpAsin:          mathUnary("asin", fmath.Asin, nil),
	OpAcos:          mathUnary("acos", fmath.Acos, nil),
	OpAtan:          mathUnary("atan", fmath.Atan, nil),
	OpAtan2:         mathOp("atan2", floatBinary, fmath.Atan2, nil),
	OpSinh:          mathUnary("sinh", fmath.Sinh, nil),
	OpCosh:          mathUnary("cosh", fmath.Cosh, nil),
	OpTanh:          mathUnary("tanh", fmath.Tanh, nil),
	OpAsinh:         mathUnary("asinh", fmath.Asinh, nil),
	OpAcosh:         mathUnary("acosh", fmath.Acosh, nil),
	OpAtanh:         mathUnary("atanh", fmath.Atanh, nil),
	OpExp:           mathUnary("exp", fmath.Exp, fmath.FastExp),
	OpExp2:          mathUnary("exp2", fmath.Exp2, fmath.FastExp2),
	OpLog:           mathUnary("log", fmath.Log, fmath.FastLog),
	OpLog2:          mathUnary("log2", fmath.Log2, fmath.FastLog2),
	OpPow:           mathOp("pow", floatBinary, fmath.Pow, fmath.FastPow),

	OpUConvert:        primitive("uconvert", intToInt, Lanewise, evalSame),
	OpSConvert:        primitive("sconvert", intToInt, Lanewise, evalSConvert),
	OpFConvert:        primitive("fconvert", []Pattern{AnyFloat, AnyFloat}, Lanewise, evalFConvert),
	OpUToF:            primitive("utof", intToFloat, Lanewise, evalUToF),
	OpSToF:            primitive("stof", intToFloat, Lanewise, evalSToF),
	OpFToU:            primitive("ftou", floatToInt, Lanewise, evalFToU),
	OpFToS:            primitive("ftos", floatToInt, Lanewise, evalFToS),
	OpToHalf:          {Name: "tohalf", Signature: floatToInt, Traits: Lanewise, Eval: evalToHalf, Math: mathOfOne(fmath.ToHalf).ignoringSecond()},
	OpFromHalf:        {Name: "fromhalf", Signature: intToFloat, Traits: Lanewise, Eval: evalFromHalf, Math: mathOfOne(fmath.FromHalf).ignoringSecond()},
	OpPackSnorm4x8:    {Name: "packsnorm4x8", whole: packWith(packSnorm)},
	OpPackUnorm4x8:    {Name: "packunorm4x8", whole: packWith(packUnorm)},
	OpPackSnorm2x16:   {Name: "packsnorm2x16", whole: packWith(packSnorm)},
	OpPackUnorm2x16:   {Name: "packunorm2x16", whole: packWith(packUnorm)},
	OpPackHalf2x16:    {Name: "packhalf2x16", whole: packWith(packHalf)},
	OpUnpackSnorm4x8:  {Name: "unpacksnorm4x8", whole: unpackWith(unpackSnorm)},
	OpUnpackUnorm4x8:  {Name: "unpackunorm4x8", whole: unpackWith(unpackUnorm)},
	OpUnpackSnorm2x16: {Name: "unpacksnorm2x16", whole: unpackWith(unpackSnorm)},
	OpUnpackUnorm2x16: {Name: "unpackunorm2x16", whole: unpackWith(unpackUnorm)},
	OpUnpackHalf2x16:  {Name: "unpackhalf2x16", whole: unpackWith(unpackHalf)},

	OpScale:             derived("scale", nil, scale),
	OpDot:               {Name: "dot", Signature: floatReduce, Traits: Commutative, whole: dot},
	OpLength:            {Name: "length", Signature: floatReduce[:2], whole: length},
	OpDistance:          {Name: "distance", Signature: floatReduce, Traits: Commutative, whole: distance},
	OpNormalize:         {Name: "normalize", Signature: floatUnary, whole: normalize},
	OpCross:             {Name: "cross", whole: cross},
	OpFaceForward:       {Name: "faceforward", Signature: floatTernary, whole: faceForward},
	OpReflect:           {Name: "reflect", Signature: floatBinary, whole: reflect},
	OpRefract:           {Name: "refract", Signature: []Pattern{SameFloat, SameFloat, SameFloat, FloatScalar}, whole: refract},
	OpVectorTimesMatrix: {Name: "vectortimesmatrix", whole: vectorTimesMatrix},
	OpMatrixTimesVector: {Name: "matrixtimesvector", whole: matrixProduct},
	OpMatrixTimesMatrix: {Name: "matrixtimesmatrix", whole: matrixProduct},
	OpOuterProduct:      {Name: "outerproduct", whole: matrixProduct},
	OpTranspose:         {Name: "transpose", whole: transpose},
	OpDeterminant:       {Name: "determinant", whole: determinant},
	OpMatrixInverse:     {Name: "matrixinverse", whole: matrixInverse},

	OpLaunch:   {Name: "launch", Imm: ImmNumber},
	OpChunk:    {Name: "chunk", Signature: []Pattern{OneBool, OneInt}, Effects: atomic | Convergent},
	OpLoadAt:   {Name: "loadat", Imm: ImmAddress, Effects: Reads},
	OpStoreAt:  {Name: "storeat", Imm: ImmAddress, Effects: Writes},
	OpEmit:     {Name: "emit", Imm: ImmNumber, Effects: Writes | Volatile},
	OpAtomicAt: {Name: "atomicat", Imm: ImmAddress, Effects: atomic},

	OpBallot:       {Name: "ballot", Signature: []Pattern{OneInt, OneBool}, Effects: Convergent},
	OpReadLane:     {Name: "readlane", Signature: []Pattern{SameBits, SameBits, OneInt}, Effects: Convergent},
	OpCombineLanes: {Name: "combinelanes", Signature: intUnary, Imm: ImmNumber, Effects: Convergent},

	OpAtomicHigh: {Name: "atomichigh", Signature: intUnary, Effects: atomic},
	OpNumeric:    {Name: "numeric", Imm: ImmNumber},
}
