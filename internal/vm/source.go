package vm

// An effect as IR. What the IR has no op for is a foreign instruction of a set of
// its own, so every pass carries it and respects its effects. Each gives or takes
// single float32 lanes; the compiler finds the vectors again.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Source is an effect as a front end makes it. Its functions have no parameters and no
// result. They may call others, branch, loop, and use local and private variables.
// The module needs no entry points.
type Source struct {
	Declarations
	Module *ir.Module
	Funcs  [NumFunctions]ir.FuncID
}

const intrinsicSet = "weft.effect"

// Intrinsic is one lane of an op that the IR lacks.
type Intrinsic struct {
	Op    Op
	Index int // in the space of the op's first source
	Lane  int
}

// Unnumbered is the index of a random draw that has yet to get its number.
const Unnumbered = MaxDraws

// StartsAsZero reports whether the intrinsic reads something that is zero whenever the function starts.
func (in Intrinsic) StartsAsZero(f Function) bool {
	if f == Spawn {
		return in.Op == OpLoad || in.Op == OpBuiltIn && BuiltIn(in.Index) == Age
	}
	return in.Op == OpBuiltIn && BuiltIn(in.Index).AtBirth()
}

// Emit appends the intrinsic.
func (in Intrinsic) Emit(b *ir.Builder, args ...ir.Value) ir.Value {
	foreign := ir.Foreign{
		Opcode: spv.OpExtInst, Set: intrinsicSet, Number: uint32(in.Op),
		Operands: []ir.Operand{ir.Literal(uint32(in.Index)), ir.Literal(uint32(in.Lane))},
	}
	for range args {
		foreign.Operands = append(foreign.Operands, ir.Operand{Kind: ir.OperandArg})
	}
	result := ir.F32
	switch {
	case in.Op.Info().Form == Effect:
		result, foreign.Effects = ir.Void, ir.Writes|ir.Volatile
	case in.Op == OpLoad:
		foreign.Effects = ir.Reads
	case in.Op == OpRandom && in.Index == Unnumbered:
		foreign.Effects = ir.Volatile
	}
	return b.EmitImm(ir.OpForeign, result, b.Module.AddForeign(foreign), args...)
}

// IntrinsicOf returns the intrinsic that v is, if it is one.
func IntrinsicOf(f *ir.Func, v ir.Value) (in Intrinsic, found bool) {
	if f.Op(v) != ir.OpForeign {
		return in, false
	}
	foreign := f.Module.Foreign(f.Imm(v))
	if foreign.Set != intrinsicSet {
		return in, false
	}
	return Intrinsic{Op(foreign.Number), int(foreign.Operands[0].Word), int(foreign.Operands[1].Word)}, true
}

// Load reads a lane of an attribute. In spawn all start as zero.
func Load(b *ir.Builder, attribute, lane int) ir.Value {
	return Intrinsic{OpLoad, attribute, lane}.Emit(b)
}

// Store writes a lane of an attribute. Writing back what was loaded costs nothing.
func Store(b *ir.Builder, attribute, lane int, value ir.Value) {
	Intrinsic{OpStore, attribute, lane}.Emit(b, value)
}

// LoadBuiltIn reads a lane of a built-in.
func LoadBuiltIn(b *ir.Builder, which BuiltIn, lane int) ir.Value {
	return Intrinsic{OpBuiltIn, int(which), lane}.Emit(b)
}

// LoadParameter reads a lane of a parameter.
func LoadParameter(b *ir.Builder, parameter, lane int) ir.Value {
	return Intrinsic{OpParameter, parameter, lane}.Emit(b)
}

// Random draws a number that is at least 0 and below 1. Once calls are inlined and
// loops unrolled, and before anything is optimized, each copy gets its own draw number.
func Random(b *ir.Builder) ir.Value { return Intrinsic{Op: OpRandom, Index: Unnumbered}.Emit(b) }

// Noise is lane.Noise1, Noise2 or Noise3, by the number of coordinates.
func Noise(b *ir.Builder, coordinates ...ir.Value) ir.Value {
	return Intrinsic{Op: OpNoise}.Emit(b, coordinates...)
}

// Sample gives a lane of a curve at a time.
func Sample(b *ir.Builder, curve, lane int, time ir.Value) ir.Value {
	return Intrinsic{OpCurve, curve, lane}.Emit(b, time)
}

// Kill marks the particle as dead if a boolean holds. The function goes on.
func Kill(b *ir.Builder, condition ir.Value) { Intrinsic{Op: OpKill}.Emit(b, condition) }
