package build

// The math functions, which go by their names in package lane.

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

type function struct {
	name  string
	op    ir.Op
	arity int
}

var functions = []function{
	{"Abs", ir.OpFAbs, 1},
	{"Acos", ir.OpAcos, 1},
	{"Acosh", ir.OpAcosh, 1},
	{"Asin", ir.OpAsin, 1},
	{"Asinh", ir.OpAsinh, 1},
	{"Atan", ir.OpAtan, 1},
	{"Atan2", ir.OpAtan2, 2},
	{"Atanh", ir.OpAtanh, 1},
	{"Ceil", ir.OpCeil, 1},
	{"Clamp", ir.OpFClamp, 3},
	{"Cos", ir.OpCos, 1},
	{"Cosh", ir.OpCosh, 1},
	{"Exp", ir.OpExp, 1},
	{"Exp2", ir.OpExp2, 1},
	{"FMA", ir.OpFma, 3},
	{"FMax", ir.OpFMax, 2},
	{"FMin", ir.OpFMin, 2},
	{"Floor", ir.OpFloor, 1},
	{"Fract", ir.OpFract, 1},
	{"InverseSqrt", ir.OpInverseSqrt, 1},
	{"IsInf", ir.OpIsInf, 1},
	{"IsNaN", ir.OpIsNaN, 1},
	{"Log", ir.OpLog, 1},
	{"Log2", ir.OpLog2, 1},
	{"Mix", ir.OpMix, 3},
	{"Mod", ir.OpFMod, 2},
	{"Pow", ir.OpPow, 2},
	{"RoundToEven", ir.OpRoundEven, 1},
	{"Sign", ir.OpFSign, 1},
	{"Sin", ir.OpSin, 1},
	{"Sinh", ir.OpSinh, 1},
	{"SmoothStep", ir.OpSmoothStep, 3},
	{"Sqrt", ir.OpSqrt, 1},
	{"Step", ir.OpStep, 2},
	{"Tan", ir.OpTan, 1},
	{"Tanh", ir.OpTanh, 1},
	{"Trunc", ir.OpTrunc, 1},
}

// Call returns what the function of that name in package lane returns, to the bit.
// The arguments are of type Float32, except that Clamp takes numbers of any one type.
// All but the exponentials, logarithms and trigonometric and hyperbolic functions take Float64 too.
// Given vectors, a function that returns a number works on each component.
//
//   - Of one argument: Abs, Sign, Floor, Ceil, Trunc, RoundToEven, Fract, Sqrt,
//     InverseSqrt, Exp, Exp2, Log, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
//     Tanh, Asinh, Acosh and Atanh; and IsNaN and IsInf, which return a Bool.
//   - Of two: Pow, Atan2, Mod, Step, FMin and FMax.
//   - Of three: FMA, Clamp, Mix and SmoothStep.
func (b *Builder) Call(name string, args ...Value) Value {
	if !b.begin("Call", args...) {
		return Value{}
	}
	at := slices.IndexFunc(functions, func(f function) bool { return strings.EqualFold(f.name, name) })
	if at < 0 {
		b.fail("there is no function %q", name)
		return Value{}
	}
	f := functions[at]
	b.method = "Call of " + name
	switch {
	case f.name != name:
		b.fail("the name is spelled %s", f.name)
	case len(args) != f.arity:
		b.fail("the number of arguments is %d, not %d", len(args), f.arity)
	case args[0].typ == Float64 && f.op.Info().Math != nil:
		b.fail("it is not defined on float64: convert to float32")
	case f.op == ir.OpFClamp:
		return b.apply(true, variants{signed: ir.OpSClamp, unsigned: ir.OpUClamp, float: f.op}, args...)
	case f.op == ir.OpIsNaN || f.op == ir.OpIsInf:
		if b.checkOperands(floats, args...) {
			return b.emit(f.op, Bool, args...)
		}
	case b.checkOperands(floats|vectors, args...):
		return b.emit(f.op, args[0].typ, args...)
	}
	return Value{}
}
