package vm

// The instruction set. The numbers of the ops are stored in files, so new ones go at the end.

import (
	"fmt"

	"github.com/weft/weft/internal/ir"
)

// Op is the operation of an instruction.
type Op uint8

// The ops. The sources are a, b and c.
const (
	OpHalt      Op = iota // nothing after it runs
	OpMove                // a
	OpConstant            // from the constant pool
	OpBuiltIn             // from a [BuiltIn]
	OpParameter           // from a parameter of the particle's emitter
	OpLoad                // from an attribute
	OpStore               // b to the lanes of the attribute a
	OpKill                // sets the particle's flag if a lane of a is not 0, and goes on
	OpRandom              // see [Draw]
	OpNoise               // lane.Noise1, 2 or 3 at the point a
	OpCurve               // the lanes of the curve a, at the time b
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpFma   // a*b+c, rounded once
	OpScale // each lane of a times the one lane of b
	OpNeg
	OpAbs
	OpFloor
	OpCeil
	OpTrunc
	OpRound // halves go to the even neighbour
	OpFract // a - floor(a)
	OpSqrt
	OpMin   // b < a ? b : a
	OpMax   // a < b ? b : a
	OpClamp // min(max(a, b), c)
	OpMix   // a*(1-c) + b*c
	OpStep  // b < a ? 0 : 1
	OpLess  // comparisons give 1 or 0; with a NaN only OpNotEqual holds
	OpLessEqual
	OpEqual
	OpNotEqual
	OpSelect // a != 0 ? b : c
	OpDot    // reductions go from the first lane to the last
	OpLength // sqrt(dot(a, a))
	OpSum
	OpLeast
	OpGreatest
	OpAny // 1 if a lane is not 0
	OpAll
	OpSin
	OpCos
	OpTan
	OpAsin
	OpAcos
	OpAtan
	OpAtan2
	OpSinh
	OpCosh
	OpTanh
	OpAsinh
	OpAcosh
	OpAtanh
	OpExp
	OpExp2
	OpLog
	OpLog2
	OpPow

	// NumOps bounds the ops.
	NumOps
)

// Space is what the index of an [Operand] counts.
type Space uint8

// The spaces. Only a source in Slots may be a literal instead.
const (
	Slots      Space = iota // lane i is the slot index + swizzle[i]
	Constants               // likewise, in the constant pool
	Draws                   // likewise, a draw number
	BuiltIns                // lane i is lane swizzle[i] of the built-in
	Parameters              // likewise, of the parameter
	Attributes              // likewise, of the attribute
	Curves                  // likewise, of the curve
)

// Form is how an op's result relates to its width.
type Form uint8

// The forms.
const (
	Lanewise  Form = iota // lane i of the result comes from lane i of each source
	Reduction             // the result is one lane
	Effect                // there is no result
)

// OpInfo is an op's row in the table.
type OpInfo struct {
	Name    string
	Form    Form
	Sources []Space
	// OneLane marks an op whose last source has one lane, whatever the width.
	OneLane bool
	// IR is the op of the IR that one lane means, or with which a reduction joins its lanes; or OpNone.
	// Where it gives or takes a boolean, the bytecode has 1 or 0.
	IR ir.Op
}

var (
	oneSlot    = []Space{Slots}
	twoSlots   = []Space{Slots, Slots}
	threeSlots = []Space{Slots, Slots, Slots}
)

var opTable = [NumOps]OpInfo{
	OpHalt:      {Name: "halt", Form: Effect},
	OpMove:      {Name: "move", Sources: oneSlot},
	OpConstant:  {Name: "constant", Sources: []Space{Constants}},
	OpBuiltIn:   {Name: "builtin", Sources: []Space{BuiltIns}},
	OpParameter: {Name: "parameter", Sources: []Space{Parameters}},
	OpLoad:      {Name: "load", Sources: []Space{Attributes}},
	OpStore:     {Name: "store", Form: Effect, Sources: []Space{Attributes, Slots}},
	OpKill:      {Name: "kill", Form: Effect, Sources: oneSlot},
	OpRandom:    {Name: "random", Sources: []Space{Draws}},
	OpNoise:     {Name: "noise", Form: Reduction, Sources: oneSlot},
	OpCurve:     {Name: "curve", Sources: []Space{Curves, Slots}, OneLane: true},
	OpAdd:       {Name: "add", Sources: twoSlots, IR: ir.OpFAdd},
	OpSub:       {Name: "sub", Sources: twoSlots, IR: ir.OpFSub},
	OpMul:       {Name: "mul", Sources: twoSlots, IR: ir.OpFMul},
	OpDiv:       {Name: "div", Sources: twoSlots, IR: ir.OpFDiv},
	OpFma:       {Name: "fma", Sources: threeSlots, IR: ir.OpFma},
	OpScale:     {Name: "scale", Sources: twoSlots, IR: ir.OpFMul, OneLane: true},
	OpNeg:       {Name: "neg", Sources: oneSlot, IR: ir.OpFNeg},
	OpAbs:       {Name: "abs", Sources: oneSlot, IR: ir.OpFAbs},
	OpFloor:     {Name: "floor", Sources: oneSlot, IR: ir.OpFloor},
	OpCeil:      {Name: "ceil", Sources: oneSlot, IR: ir.OpCeil},
	OpTrunc:     {Name: "trunc", Sources: oneSlot, IR: ir.OpTrunc},
	OpRound:     {Name: "round", Sources: oneSlot, IR: ir.OpRoundEven},
	OpFract:     {Name: "fract", Sources: oneSlot, IR: ir.OpFract},
	OpSqrt:      {Name: "sqrt", Sources: oneSlot, IR: ir.OpSqrt},
	OpMin:       {Name: "min", Sources: twoSlots, IR: ir.OpFMin},
	OpMax:       {Name: "max", Sources: twoSlots, IR: ir.OpFMax},
	OpClamp:     {Name: "clamp", Sources: threeSlots, IR: ir.OpFClamp},
	OpMix:       {Name: "mix", Sources: threeSlots, IR: ir.OpMix},
	OpStep:      {Name: "step", Sources: twoSlots, IR: ir.OpStep},
	OpLess:      {Name: "lt", Sources: twoSlots, IR: ir.OpFLt},
	OpLessEqual: {Name: "le", Sources: twoSlots, IR: ir.OpFLe},
	OpEqual:     {Name: "eq", Sources: twoSlots, IR: ir.OpFEq},
	OpNotEqual:  {Name: "ne", Sources: twoSlots, IR: ir.OpFUnordNe},
	OpSelect:    {Name: "select", Sources: threeSlots, IR: ir.OpSelect},
	OpDot:       {Name: "dot", Form: Reduction, Sources: twoSlots, IR: ir.OpFAdd},
	OpLength:    {Name: "length", Form: Reduction, Sources: oneSlot, IR: ir.OpFAdd},
	OpSum:       {Name: "sum", Form: Reduction, Sources: oneSlot, IR: ir.OpFAdd},
	OpLeast:     {Name: "least", Form: Reduction, Sources: oneSlot, IR: ir.OpFMin},
	OpGreatest:  {Name: "greatest", Form: Reduction, Sources: oneSlot, IR: ir.OpFMax},
	OpAny:       {Name: "any", Form: Reduction, Sources: oneSlot, IR: ir.OpOr},
	OpAll:       {Name: "all", Form: Reduction, Sources: oneSlot, IR: ir.OpAnd},
	OpSin:       {Name: "sin", Sources: oneSlot, IR: ir.OpSin},
	OpCos:       {Name: "cos", Sources: oneSlot, IR: ir.OpCos},
	OpTan:       {Name: "tan", Sources: oneSlot, IR: ir.OpTan},
	OpAsin:      {Name: "asin", Sources: oneSlot, IR: ir.OpAsin},
	OpAcos:      {Name: "acos", Sources: oneSlot, IR: ir.OpAcos},
	OpAtan:      {Name: "atan", Sources: oneSlot, IR: ir.OpAtan},
	OpAtan2:     {Name: "atan2", Sources: twoSlots, IR: ir.OpAtan2},
	OpSinh:      {Name: "sinh", Sources: oneSlot, IR: ir.OpSinh},
	OpCosh:      {Name: "cosh", Sources: oneSlot, IR: ir.OpCosh},
	OpTanh:      {Name: "tanh", Sources: oneSlot, IR: ir.OpTanh},
	OpAsinh:     {Name: "asinh", Sources: oneSlot, IR: ir.OpAsinh},
	OpAcosh:     {Name: "acosh", Sources: oneSlot, IR: ir.OpAcosh},
	OpAtanh:     {Name: "atanh", Sources: oneSlot, IR: ir.OpAtanh},
	OpExp:       {Name: "exp", Sources: oneSlot, IR: ir.OpExp},
	OpExp2:      {Name: "exp2", Sources: oneSlot, IR: ir.OpExp2},
	OpLog:       {Name: "log", Sources: oneSlot, IR: ir.OpLog},
	OpLog2:      {Name: "log2", Sources: oneSlot, IR: ir.OpLog2},
	OpPow:       {Name: "pow", Sources: twoSlots, IR: ir.OpPow},
}

// Info returns the op's row.
func (op Op) Info() *OpInfo { return &opTable[op] }

func (op Op) String() string {
	if op >= NumOps {
		return fmt.Sprintf("op %d", uint8(op))
	}
	return opTable[op].Name
}

// MaxWidth is the most lanes that the op works on.
func (op Op) MaxWidth() int {
	switch op {
	case OpHalt:
		return 1
	case OpNoise:
		return 3
	}
	return MaxLanes
}

// BuiltIn is a value that the host supplies. Its number is stored in files.
type BuiltIn uint8

// The built-ins.
const (
	DeltaTime BuiltIn = iota // the seconds of this step
	Age                      // 0 in spawn; in update it includes this step

	// From the emitter's row.

	EmitterPosition
	EmitterOrientation // a unit quaternion, the real part last
	EmitterVelocity
	EmitterTime

	// From [Job.Birth] in spawn, and zero in update.

	ShapePoint
	ShapeDirection
	Inherited // what the particle that started a sub-emitter hands on

	// NumBuiltIns bounds the built-ins.
	NumBuiltIns
)

// The words that the built-ins take.
const (
	RowBuiltInWords = 11 // at the start of each emitter's row
	BirthWords      = 10 // the columns of [Job.Birth]
)

// BuiltInInfo describes a built-in.
type BuiltInInfo struct {
	Name  string
	Width int
	Word  int // where it starts in an emitter's row, or in [Job.Birth]
}

var builtInTable = [NumBuiltIns]BuiltInInfo{
	DeltaTime:          {"dt", 1, 0},
	Age:                {"age", 1, 0},
	EmitterPosition:    {"emitter_position", 3, 0},
	EmitterOrientation: {"emitter_orientation", 4, 3},
	EmitterVelocity:    {"emitter_velocity", 3, 7},
	EmitterTime:        {"emitter_time", 1, 10},
	ShapePoint:         {"shape_point", 3, 0},
	ShapeDirection:     {"shape_direction", 3, 3},
	Inherited:          {"inherited", 4, 6},
}

// Info describes the built-in.
func (b BuiltIn) Info() BuiltInInfo { return builtInTable[b] }

// InRow reports whether the built-in comes from the emitter's row.
func (b BuiltIn) InRow() bool { return b >= EmitterPosition && b <= EmitterTime }

// AtBirth reports whether the built-in comes from [Job.Birth].
func (b BuiltIn) AtBirth() bool { return b >= ShapePoint && b <= Inherited }
