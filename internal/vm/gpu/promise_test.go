package gpu

// What docs/particles.md promises of one instruction.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/vm"
)

// tolerance is absolute up to 1, and relative from there on.
const tolerance = 1.0 / 1024

const leastNormal = 0x1p-126

func magnitude(x float32) float64 { return math.Abs(float64(x)) }

func finite(x float32) bool { return magnitude(x) <= math.MaxFloat32 }

func difference(want, got float32) float64 {
	if !finite(want) || want == got { // Vulkan promises nothing of the first
		return 0
	}
	if !finite(got) {
		return math.Inf(1)
	}
	return math.Abs(float64(want)-float64(got)) / max(magnitude(want), 1)
}

func near(want, got float32) bool { return difference(want, got) <= tolerance }

// equal leaves out the sign of zero and denormals, as Vulkan does.
func equal(want, got float32) bool { return difference(want, got) < leastNormal }

// exactOps are those that Vulkan rounds correctly, or that are made of such.
var exactOps = []vm.Op{
	vm.OpMove, vm.OpNoise, vm.OpCurve, vm.OpAdd, vm.OpSub, vm.OpMul, vm.OpScale, vm.OpNeg, vm.OpAbs, vm.OpFloor, vm.OpCeil, vm.OpTrunc, vm.OpRound,
	vm.OpFract, vm.OpMin, vm.OpMax, vm.OpClamp, vm.OpMix, vm.OpStep, vm.OpLess, vm.OpLessEqual, vm.OpEqual, vm.OpNotEqual, vm.OpSelect,
	vm.OpDot, vm.OpSum, vm.OpLeast, vm.OpGreatest, vm.OpAny, vm.OpAll,
}

func isExact(op vm.Op) bool { return op < vm.OpNoise || slices.Contains(exactOps, op) }

// isPromised reports whether anything is promised of a lane, given the CPU's result.
// Vulkan defines the ops below by formulas, which overflow or magnify an error beyond these bounds.
func isPromised(op vm.Op, operands []float32, want float32) bool {
	if !finite(want) || slices.ContainsFunc(operands, func(x float32) bool { return !finite(x) || x != 0 && magnitude(x) < leastNormal }) {
		return false
	}
	const widestAngle = 400_000
	switch op {
	case vm.OpSin, vm.OpCos:
		return magnitude(operands[0]) <= widestAngle
	case vm.OpTan:
		return magnitude(operands[0]) <= widestAngle && magnitude(want) <= 1000
	case vm.OpSinh, vm.OpCosh:
		return magnitude(operands[0]) <= 88
	case vm.OpAsinh, vm.OpAcosh:
		return magnitude(operands[0]) <= 1e19
	case vm.OpPow:
		return magnitude(operands[1]) <= 1000
	}
	return true
}

func keepsPromise(op vm.Op, operands []float32, want, got float32) bool {
	switch {
	case op == vm.OpFma:
		return equal(want, got) || equal(float32(operands[0]*operands[1])+operands[2], got)
	case isExact(op):
		return equal(want, got)
	}
	return near(want, got)
}
