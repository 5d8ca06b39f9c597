package gofront

// The float64 expressions that float32 instructions compute exactly, and so package math.
//
// An expression is exact if its value is always that of a float32: a float32 that
// was converted, or the floor of one, say. One sum, difference, product, quotient or
// square root of exact operands may be converted to float32 too. Rounding that to
// float64 first changes nothing, since float64 has more than twice the digits.

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

func isFloat64(t types.Type) bool {
	basic, is := t.Underlying().(*types.Basic)
	return is && (basic.Kind() == types.Float64 || basic.Kind() == types.UntypedFloat)
}

// mathCalled returns the name of the function of package math that is called, or "".
func (c *compiler) mathCalled(call *ast.CallExpr) string {
	name, _ := calleeName(call.Fun)
	if fn, is := c.info.Uses[name].(*types.Func); is && fn.Pkg() != nil && fn.Pkg().Path() == "math" {
		return fn.Name()
	}
	return ""
}

func (c *compiler) float(x float64) ir.Value { return c.Splat(ir.F32, ir.F32.FloatBits(x)) }

// mathCall lowers a call whose result is used as it is.
func (c *compiler) mathCall(name string, e *ast.CallExpr) ir.Value {
	switch name {
	case "Float32bits":
		return c.bitsOf(c.scalar(e.Args[0]))
	case "Float32frombits":
		return c.op(ir.OpBitcast, ir.F32, c.scalar(e.Args[0]))
	case "IsNaN":
		return c.op(ir.OpIsNaN, ir.Bool, c.exact(e.Args[0]))
	case "Signbit":
		return c.test(ir.OpSLt, c.op(ir.OpBitcast, ir.I32, c.exact(e.Args[0])), c.integer(0))
	case "IsInf":
		x, sign := c.exact(c.argumentOf(e, 0)), c.scalar(c.argumentOf(e, 1))
		above := c.and(c.test(ir.OpSLe, c.integer(0), sign), c.test(ir.OpFEq, x, c.float(math.Inf(1))))
		return c.op2(ir.OpOr, above, c.and(c.test(ir.OpSLe, sign, c.integer(0)), c.test(ir.OpFEq, x, c.float(math.Inf(-1)))))
	}
	c.rounded(e) // which knows what to say about most
	panic(c.refusef(e.Pos(), "a kernel has no float64: convert the result at once, as in float32(math.%s(...))", name))
}

func (c *compiler) argumentOf(e *ast.CallExpr, i int) ast.Expr {
	if c.isSpread(e.Args) {
		panic(c.refusef(e.Args[0].Pos(), noFloat64))
	}
	return e.Args[i]
}

// rounded returns float32(e) for a float64 expression.
func (c *compiler) rounded(e ast.Expr) ir.Value {
	if known := c.info.Types[e].Value; known != nil {
		x, _ := constant.Float64Val(known)
		return c.float(x)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		x, y := c.exact(e.X), c.exact(e.Y)
		return c.op2(floatOps[e.Op], x, y)
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return c.op1(ir.OpFNeg, c.rounded(e.X))
		}
	case *ast.CallExpr:
		switch name := c.mathCalled(e); {
		case name == "Sqrt":
			return c.op1(ir.OpSqrt, c.exact(e.Args[0]))
		case name == "Abs":
			return c.op1(ir.OpFAbs, c.rounded(e.Args[0]))
		case c.info.Types[e.Fun].IsType() && !isFloat64(c.typeOf(e.Args[0])):
			return c.convertScalar(c.scalar(e.Args[0]), c.shapeOfExpr(e.Args[0]), c.shapes.scalar(gokernel.Float32))
		}
	}
	return c.exact(e)
}

// exact returns the float32 that a float64 expression equals, or refuses it.
func (c *compiler) exact(e ast.Expr) ir.Value {
	if known := c.info.Types[e].Value; known != nil {
		x, _ := constant.Float64Val(known)
		if float64(float32(x)) != x {
			panic(c.refusef(e.Pos(), "a kernel has no float64, and %v is no float32: compute in float32", x))
		}
		return c.float(x)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return c.op1(ir.OpFNeg, c.exact(e.X))
		}
	case *ast.BinaryExpr:
		c.exact(e.X)
		c.exact(e.Y)
		panic(c.refusef(e.OpPos, "a kernel has no float64, which this result needs: compute in float32"))
	case *ast.CallExpr:
		if name := c.mathCalled(e); name != "" {
			return c.exactCall(name, e)
		}
		if c.info.Types[e.Fun].IsType() {
			return c.widened(e)
		}
	}
	c.eval(e)
	panic(c.refusef(e.Pos(), noFloat64))
}

func (c *compiler) widened(e *ast.CallExpr) ir.Value {
	if isFloat64(c.typeOf(e.Args[0])) {
		return c.exact(e.Args[0])
	}
	if s := c.shapeOfExpr(e.Args[0]); s.ir != ir.F32 && s.ir.Bits() > 16 {
		panic(c.refusef(e.Pos(), "a kernel has no float64, and a float32 cannot hold every %s: convert it to float32", s.host))
	}
	return c.rounded(e)
}

func (c *compiler) exactCall(name string, e *ast.CallExpr) ir.Value {
	arg := func(i int) ir.Value { return c.exact(c.argumentOf(e, i)) }
	switch name {
	case "Abs", "Floor", "Ceil", "Trunc", "RoundToEven":
		return c.op1(opNamed(laneOps[:], name), arg(0))
	case "Round": // halves go away from zero
		x := arg(0)
		whole := c.op1(ir.OpTrunc, x)
		away := c.test(ir.OpFLe, c.float(0.5), c.op1(ir.OpFAbs, c.op2(ir.OpFSub, x, whole)))
		return c.pick(away, c.op2(ir.OpFAdd, whole, c.copySign(c.float(1), x)), whole)
	case "Copysign":
		return c.copySign(arg(0), arg(1))
	case "Min", "Max": // in which, unlike in min and max, an infinity beats a NaN
		x, y, winner := arg(0), arg(1), c.float(math.Inf(-1))
		if name == "Max" {
			winner = c.float(math.Inf(1))
		}
		wins := c.op2(ir.OpOr, c.test(ir.OpFEq, x, winner), c.test(ir.OpFEq, y, winner))
		return c.pick(wins, winner, c.floatExtreme(name == "Max", x, y))
	case "Inf":
		return c.pick(c.test(ir.OpSLt, c.scalar(e.Args[0]), c.integer(0)), c.float(math.Inf(-1)), c.float(math.Inf(1)))
	case "NaN":
		return c.float(math.NaN())
	}
	panic(c.refusef(e.Pos(), "math.%s computes in float64, which a kernel does not have: use %s", name, inPlaceOfMath(name)))
}

func (c *compiler) copySign(magnitude, sign ir.Value) ir.Value {
	bit := c.op2(ir.OpAnd, c.bitsOf(sign), c.Splat(ir.U32, ir.F32.SignBit()))
	return c.op(ir.OpBitcast, ir.F32, c.op2(ir.OpOr, c.bitsOf(c.op1(ir.OpFAbs, magnitude)), bit))
}

func inPlaceOfMath(name string) string {
	if opNamed(laneOps[:], name) != ir.OpNone {
		return "lane." + name
	}
	for _, row := range mathEquivalents {
		if row[0] == name {
			return row[1]
		}
	}
	return "a float32 function of your own, since package lane has none like it"
}

var mathEquivalents = [...][2]string{
	{"Cbrt", "lane.Pow(x, 1.0/3)"}, {"Dim", "lane.FMax(x-y, 0)"}, {"Expm1", "lane.Exp(x) - 1"}, {"Hypot", "lane.V2(x, y).Length()"},
	{"Ldexp", "x * lane.Exp2(float32(n))"}, {"Log10", "lane.Log(x) * math.Log10E"}, {"Log1p", "lane.Log(1 + x)"},
	{"Logb", "lane.Floor(lane.Log2(lane.Abs(x)))"}, {"Ilogb", "the bits of math.Float32bits"}, {"Frexp", "the bits of math.Float32bits"},
	{"Mod", "lane.Mod, whose result has the sign of y"}, {"Modf", "lane.Trunc"}, {"Pow10", "lane.Pow(10, float32(n))"},
	{"Remainder", "x - y*lane.RoundToEven(x/y)"}, {"Sincos", "lane.Sin and lane.Cos"},
	{"Float64bits", "math.Float32bits"}, {"Float64frombits", "math.Float32frombits"},
	{"Nextafter", "the bits of math.Float32bits"}, {"Nextafter32", "the bits of math.Float32bits"},
}
