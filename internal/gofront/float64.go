package gofront

// Package math, and keeping out of float64 where float32 gives the same bits.
//
// float32(math.Sqrt(float64(x))) is how Go takes a root, and should neither halve the
// lanes nor need a GPU that has doubles. So what is exact in both types, such as a floor
// or a comparison, is done before the operands are widened. And one sum, difference,
// product, quotient or square root of widened operands is done in float32 if it is
// rounded to that: float64 has more than twice the digits, so rounding twice changes nothing.
// The float64 instructions that this leaves unused are dead code.

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

func (c *compiler) float(x float64) ir.Value { return c.Splat(ir.F32, ir.F32.FloatBits(x)) }

// floatLike returns a constant of the type of v.
func (c *compiler) floatLike(v ir.Value, x float64) ir.Value {
	return c.Splat(c.Type(v), c.Type(v).FloatBits(x))
}

func (c *compiler) widened(x ir.Value) ir.Value { return c.op(ir.OpFConvert, ir.F64, x) }

// narrowed returns the float32 that a float64 is known to equal.
func (c *compiler) narrowed(x ir.Value) (single ir.Value, found bool) {
	if c.Type(x) != ir.F64 {
		return 0, false
	}
	if bits, known := c.ScalarBits(x); known {
		number := math.Float64frombits(bits)
		return c.float(number), float64(float32(number)) == number || math.IsNaN(number)
	}
	if c.Op(x) == ir.OpFConvert {
		return c.Arg(x, 0), true
	}
	return 0, false
}

func (c *compiler) allNarrowed(operands []ir.Value) (singles []ir.Value, found bool) {
	for _, x := range operands {
		single, found := c.narrowed(x)
		if !found {
			return nil, false
		}
		singles = append(singles, single)
	}
	return singles, true
}

// narrowly computes something that never rounds, in float32 if the operands allow.
func (c *compiler) narrowly(compute func(operands ...ir.Value) ir.Value, operands ...ir.Value) ir.Value {
	singles, found := c.allNarrowed(operands)
	if !found {
		return compute(operands...)
	}
	result := compute(singles...)
	if c.Type(result) == ir.F32 {
		return c.widened(result)
	}
	return result
}

// exactOp is narrowly for one op.
func (c *compiler) exactOp(op ir.Op, operands ...ir.Value) ir.Value {
	return c.narrowly(func(v ...ir.Value) ir.Value {
		if op.Info().Signature[0] == ir.Bools {
			return c.op(op, ir.Bool, v...)
		}
		return c.op(op, c.Type(v[0]), v...)
	}, operands...)
}

// rounded returns float32(x) for a float64.
func (c *compiler) rounded(x ir.Value) ir.Value {
	if single, found := c.narrowed(x); found {
		return single
	}
	switch op := c.Op(x); op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpSqrt:
		if singles, found := c.allNarrowed(c.Args(x)); found {
			return c.op(op, ir.F32, singles...)
		}
	case ir.OpFNeg, ir.OpFAbs:
		return c.op1(op, c.rounded(c.Arg(x, 0)))
	case ir.OpSToF, ir.OpUToF:
		if c.Type(c.Arg(x, 0)).Bits() <= 32 {
			return c.op(op, ir.F32, c.Arg(x, 0))
		}
	}
	return c.op(ir.OpFConvert, ir.F32, x)
}

// mathPrimitives are the functions that std/math.txt leaves to mathCall.
var mathPrimitives = [...]string{
	"Float32bits", "Float32frombits", "Float64bits", "Float64frombits", "Inf", "NaN", "IsInf", "IsNaN", "Signbit",
	"Sqrt", "FMA", "Abs", "Floor", "Ceil", "Trunc", "RoundToEven", "Round", "Copysign", "Min", "Max",
}

func (c *compiler) mathCall(name string, args []*place) value {
	v := make([]ir.Value, len(args))
	for i, arg := range args {
		v[i] = arg.value[0]
	}
	switch name {
	case "Float32bits", "Float64bits":
		return value{c.bitsOf(v[0])}
	case "Float32frombits":
		return value{c.op(ir.OpBitcast, ir.F32, v[0])}
	case "Float64frombits":
		return value{c.op(ir.OpBitcast, ir.F64, v[0])}
	case "NaN":
		return value{c.Splat(ir.F64, math.Float64bits(math.NaN()))}
	case "Inf":
		return value{c.widened(c.pick(c.test(ir.OpSLt, v[0], c.integer(0)), c.float(math.Inf(-1)), c.float(math.Inf(1))))}
	case "IsInf":
		above := c.and(c.test(ir.OpSLe, c.integer(0), v[1]), c.exactOp(ir.OpFEq, v[0], c.floatLike(v[0], math.Inf(1))))
		below := c.and(c.test(ir.OpSLe, v[1], c.integer(0)), c.exactOp(ir.OpFEq, v[0], c.floatLike(v[0], math.Inf(-1))))
		return value{c.op2(ir.OpOr, above, below)}
	case "Sqrt", "FMA":
		return value{c.op(opNamed(laneOps[:], name), ir.F64, v...)}
	}
	return value{c.narrowly(func(v ...ir.Value) ir.Value { return c.exactCall(name, v) }, v...)}
}

// exactCall emits a function that never rounds, on floats of either width.
func (c *compiler) exactCall(name string, v []ir.Value) ir.Value {
	switch x := v[0]; name {
	case "IsNaN":
		return c.op(ir.OpIsNaN, ir.Bool, x)
	case "Signbit":
		bits := c.bitsOf(x)
		return c.test(ir.OpSLt, bits, c.like(bits, 0))
	case "Round": // halves go away from zero
		whole := c.op1(ir.OpTrunc, x)
		away := c.test(ir.OpFLe, c.floatLike(x, 0.5), c.op1(ir.OpFAbs, c.op2(ir.OpFSub, x, whole)))
		return c.pick(away, c.op2(ir.OpFAdd, whole, c.copySign(c.floatLike(x, 1), x)), whole)
	case "Copysign":
		return c.copySign(x, v[1])
	case "Min", "Max": // in which, unlike in min and max, an infinity beats a NaN
		winner := c.floatLike(x, math.Inf(-1))
		if name == "Max" {
			winner = c.floatLike(x, math.Inf(1))
		}
		wins := c.op2(ir.OpOr, c.test(ir.OpFEq, x, winner), c.test(ir.OpFEq, v[1], winner))
		return c.pick(wins, winner, c.floatExtreme(name == "Max", x, v[1]))
	default:
		return c.op1(opNamed(laneOps[:], name), x)
	}
}

func (c *compiler) copySign(magnitude, sign ir.Value) ir.Value {
	t, bits := c.Type(sign), c.bitsOf(sign)
	bit := c.op2(ir.OpAnd, bits, c.Splat(c.Type(bits), t.SignBit()))
	return c.op(ir.OpBitcast, t, c.op2(ir.OpOr, c.bitsOf(c.op1(ir.OpFAbs, magnitude)), bit))
}

func inPlaceOfMath(name string) string {
	if opNamed(laneOps[:], name) != ir.OpNone {
		return "lane." + name + " on a float32"
	}
	for _, row := range mathEquivalents {
		if row[0] == name {
			return row[1]
		}
	}
	return "a function of your own, since package lane has none like it"
}

var mathEquivalents = [...][2]string{
	{"Cbrt", "lane.Pow(x, 1.0/3)"}, {"Expm1", "lane.Exp(x) - 1"}, {"Hypot", "lane.V2(x, y).Length()"},
	{"Log10", "lane.Log(x) * math.Log10E"}, {"Log1p", "lane.Log(1 + x)"},
	{"Pow10", "a table, or lane.Pow(10, float32(n))"}, {"Sincos", "lane.Sin and lane.Cos"},
}
