package kernel

// One lane of each op that works on slots alone.

import (
	"math"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
)

// Compute returns a lane of an op. A reduction joins it to the result so far, unless it is the first.
func Compute(op vm.Op, a, b, c, soFar float32, first bool) float32 {
	switch op {
	case vm.OpMove, vm.OpNoise:
		return a
	case vm.OpAdd:
		return a + b
	case vm.OpSub:
		return a - b
	case vm.OpMul, vm.OpScale:
		return a * b
	case vm.OpDiv:
		return a / b
	case vm.OpFma:
		return lane.FMA(a, b, c)
	case vm.OpNeg:
		return -a
	case vm.OpAbs:
		return lane.Abs(a)
	case vm.OpFloor:
		return lane.Floor(a)
	case vm.OpCeil:
		return lane.Ceil(a)
	case vm.OpTrunc:
		return lane.Trunc(a)
	case vm.OpRound:
		return lane.RoundToEven(a)
	case vm.OpFract:
		return a - lane.Floor(a)
	case vm.OpSqrt:
		return lane.Sqrt(a)
	case vm.OpMin:
		return lane.FMin(a, b)
	case vm.OpMax:
		return lane.FMax(a, b)
	case vm.OpClamp:
		return lane.FMin(lane.FMax(a, b), c)
	case vm.OpMix:
		return lane.Mix(a, b, c)
	case vm.OpStep:
		return number(!(b < a))
	case vm.OpLess:
		return number(a < b)
	case vm.OpLessEqual:
		return number(a <= b)
	case vm.OpEqual:
		return number(a == b)
	case vm.OpNotEqual:
		return number(a != b)
	case vm.OpSelect:
		return choose(a != 0, b, c)
	case vm.OpDot:
		return choose(first, a*b, soFar+float32(a*b))
	case vm.OpLength:
		return choose(first, a*a, soFar+float32(a*a))
	case vm.OpSum:
		return choose(first, a, soFar+a)
	case vm.OpLeast:
		return choose(first, a, lane.FMin(soFar, a))
	case vm.OpGreatest:
		return choose(first, a, lane.FMax(soFar, a))
	case vm.OpAny:
		return number(a != 0 || !first && soFar != 0)
	case vm.OpAll:
		return number(a != 0 && (first || soFar != 0))
	}
	return transcendental(op, a, b)
}

func transcendental(op vm.Op, a, b float32) float32 {
	switch op {
	case vm.OpSin:
		return lane.Sin(withinHalfTurn(a))
	case vm.OpCos:
		return lane.Cos(withinHalfTurn(a))
	case vm.OpTan:
		return lane.Tan(withinHalfTurn(a))
	case vm.OpAsin:
		return lane.Asin(a)
	case vm.OpAcos:
		return lane.Acos(a)
	case vm.OpAtan:
		return lane.Atan(a)
	case vm.OpAtan2:
		return lane.Atan2(a, b)
	case vm.OpSinh:
		return lane.Sinh(a)
	case vm.OpCosh:
		return lane.Cosh(a)
	case vm.OpTanh:
		return lane.Tanh(a)
	case vm.OpAsinh:
		return lane.Asinh(a)
	case vm.OpAcosh:
		return lane.Acosh(a)
	case vm.OpAtanh:
		return lane.Atanh(a)
	case vm.OpExp:
		return lane.Exp(a)
	case vm.OpExp2:
		return lane.Exp2(a)
	case vm.OpLog:
		return lane.Log(a)
	case vm.OpLog2:
		return lane.Log2(a)
	case vm.OpPow:
		return lane.Pow(a, b)
	}
	panic("the op has no case")
}

// withinHalfTurn takes whole turns off an angle, since Vulkan promises nothing of a sine beyond ±π,
// and an emitter's time grows without end. The first two parts of a turn are so short that
// their products are exact for 65,536 turns (Cody and Waite).
func withinHalfTurn(angle float32) float32 {
	const coarse, fine = 201.0 / 32, 253.0 / (1 << 17)
	turns := lane.RoundToEven(angle * (1 / (2 * math.Pi)))
	return angle - float32(turns*coarse) - float32(turns*fine) - float32(turns*(2*math.Pi-coarse-fine))
}

func number(holds bool) float32 { return choose(holds, 1, 0) }

func choose(first bool, a, b float32) float32 {
	if first {
		return a
	}
	return b
}
