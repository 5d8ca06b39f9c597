package lane_test

// Every function that GLSL also has gives the bits of the compiler's op table.

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/lane"
)

type (
	v2 = lane.Vec2
	v3 = lane.Vec3
	v4 = lane.Vec4
)

var functionsOfOps = map[ir.Op][]any{
	ir.OpFAbs: {lane.Abs, v2.Abs, v3.Abs, v4.Abs}, ir.OpFloor: {lane.Floor, v2.Floor, v3.Floor, v4.Floor},
	ir.OpCeil: {lane.Ceil}, ir.OpTrunc: {lane.Trunc}, ir.OpRoundEven: {lane.RoundToEven},
	ir.OpSqrt: {lane.Sqrt}, ir.OpInverseSqrt: {lane.InverseSqrt}, ir.OpFma: {lane.FMA},
	ir.OpFMin: {lane.FMin, v2.Min, v3.Min, v4.Min}, ir.OpFMax: {lane.FMax, v2.Max, v3.Max, v4.Max},
	ir.OpSin: {lane.Sin}, ir.OpCos: {lane.Cos}, ir.OpTan: {lane.Tan},
	ir.OpAsin: {lane.Asin}, ir.OpAcos: {lane.Acos}, ir.OpAtan: {lane.Atan}, ir.OpAtan2: {lane.Atan2},
	ir.OpSinh: {lane.Sinh}, ir.OpCosh: {lane.Cosh}, ir.OpTanh: {lane.Tanh},
	ir.OpAsinh: {lane.Asinh}, ir.OpAcosh: {lane.Acosh}, ir.OpAtanh: {lane.Atanh},
	ir.OpExp: {lane.Exp}, ir.OpExp2: {lane.Exp2}, ir.OpLog: {lane.Log}, ir.OpLog2: {lane.Log2}, ir.OpPow: {lane.Pow},
	ir.OpFClamp: {lane.Clamp[float32]}, ir.OpSClamp: {lane.Clamp[int32]}, ir.OpUClamp: {lane.Clamp[uint32]},
	ir.OpStep: {lane.Step}, ir.OpSmoothStep: {lane.SmoothStep}, ir.OpFract: {lane.Fract}, ir.OpFMod: {lane.Mod},
	ir.OpFSign: {lane.Sign}, ir.OpIsNaN: {lane.IsNaN}, ir.OpIsInf: {lane.IsInf},

	ir.OpMix:       {lane.Mix, v2.Mix, v3.Mix, v4.Mix},
	ir.OpFAdd:      {v2.Add, v3.Add, v4.Add},
	ir.OpFSub:      {v2.Sub, v3.Sub, v4.Sub},
	ir.OpFMul:      {v2.Mul, v3.Mul, v4.Mul},
	ir.OpFDiv:      {v2.Div, v3.Div, v4.Div},
	ir.OpFNeg:      {v2.Neg, v3.Neg, v4.Neg},
	ir.OpScale:     {v2.Scale, v3.Scale, v4.Scale},
	ir.OpDot:       {v2.Dot, v3.Dot, v4.Dot},
	ir.OpLength:    {v2.Length, v3.Length, v4.Length},
	ir.OpNormalize: {v2.Normalize, v3.Normalize, v4.Normalize},
	ir.OpReflect:   {v2.Reflect, v3.Reflect},
	ir.OpCross:     {v3.Cross},
	ir.OpConstruct: {lane.V2, lane.V3, lane.V4},

	ir.OpPackUnorm4x8: {lane.PackUnorm4x8}, ir.OpPackSnorm4x8: {lane.PackSnorm4x8}, ir.OpPackHalf2x16: {lane.PackHalf2x16},
	ir.OpPackUnorm2x16: {lane.PackUnorm2x16}, ir.OpPackSnorm2x16: {lane.PackSnorm2x16},
	ir.OpUnpackUnorm4x8: {lane.UnpackUnorm4x8}, ir.OpUnpackSnorm4x8: {lane.UnpackSnorm4x8}, ir.OpUnpackHalf2x16: {lane.UnpackHalf2x16},
	ir.OpUnpackUnorm2x16: {lane.UnpackUnorm2x16}, ir.OpUnpackSnorm2x16: {lane.UnpackSnorm2x16},

	ir.OpMatrixTimesVector: {lane.Mat2.MulVec, lane.Mat3.MulVec, lane.Mat4.MulVec},
	ir.OpMatrixTimesMatrix: {lane.Mat2.Mul, lane.Mat3.Mul, lane.Mat4.Mul},
	ir.OpTranspose:         {lane.Mat2.Transpose, lane.Mat3.Transpose, lane.Mat4.Transpose},
	ir.OpDeterminant:       {lane.Mat2.Determinant, lane.Mat3.Determinant, lane.Mat4.Determinant},
	ir.OpMatrixInverse:     {lane.Mat2.Inverse, lane.Mat3.Inverse, lane.Mat4.Inverse},
}

// flatten gives a Go value's type and leaves in the IR.
func flatten(m *ir.Module, v reflect.Value) ir.Argument {
	scalar := func(t ir.Type, bits uint32) ir.Argument {
		return ir.Argument{Type: t, Leaves: []ir.Leaf{{Type: t, Word: uint64(bits)}}}
	}
	var whole ir.Argument
	switch x := v.Interface().(type) {
	case float32:
		return scalar(ir.F32, math.Float32bits(x))
	case int32:
		return scalar(ir.I32, uint32(x))
	case uint32:
		return scalar(ir.U32, x)
	case bool:
		return scalar(ir.Bool, map[bool]uint32{true: 1}[x])
	case v2, v3, v4:
		whole.Type = m.Vector(ir.F32, v.NumField())
		for _, field := range v.Fields() {
			whole.Leaves = append(whole.Leaves, flatten(m, field).Leaves...)
		}
	default:
		for i := range v.Len() {
			column := flatten(m, v.Index(i))
			whole.Type = m.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: column.Type, Count: uint32(v.Len())})
			whole.Leaves = append(whole.Leaves, column.Leaves...)
		}
	}
	return whole
}

// randomize fills v with tame numbers, whose sums show their order, or with wild ones.
func randomize(v reflect.Value, random *rand.Rand, wild bool) {
	switch v.Kind() {
	case reflect.Float32:
		if v.SetFloat(2 * random.NormFloat64()); wild {
			v.SetFloat(ir.F32.Float(irtest.RandomBits(random, ir.F32)))
		}
	case reflect.Int32:
		v.SetInt(int64(int32(random.Uint32())))
	case reflect.Uint32:
		v.SetUint(uint64(random.Uint32()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			randomize(field, random, wild)
		}
	default:
		for i := range v.Len() {
			randomize(v.Index(i), random, wild)
		}
	}
}

func TestSameBitsAsTheOpTable(t *testing.T) {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(1, 2))
	ev := ir.Evaluator{Module: m, Machine: ir.Direct{}}
	for op, functions := range functionsOfOps {
		for _, function := range functions {
			f := reflect.ValueOf(function)
			for trial := range 1000 {
				var inputs []reflect.Value
				var args []ir.Argument
				for param := range f.Type().Ins() {
					v := reflect.New(param).Elem()
					randomize(v, random, trial%2 == 0)
					inputs, args = append(inputs, v), append(args, flatten(m, v))
				}
				for op == ir.OpMix && len(args[2].Leaves) < len(args[0].Leaves) {
					args[2] = ir.Argument{Type: args[0].Type, Leaves: append(args[2].Leaves, args[2].Leaves[0])}
				}
				got := flatten(m, f.Call(inputs)[0])
				for i, want := range ev.Run(nil, ir.Inst{Op: op, Type: got.Type}, args) {
					isNaN := func(l ir.Leaf) bool { return l.Type == ir.F32 && math.IsNaN(ir.F32.Float(l.Word)) }
					if g := got.Leaves[i]; g.Word != want.Word && (!isNaN(g) || !isNaN(want)) {
						t.Fatalf("%v as %T of %v: part %d is %#x, not %#x", op, function, inputs, i, g.Word, want.Word)
					}
				}
			}
		}
	}
}
