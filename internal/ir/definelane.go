package ir

// The definitions of the ops that work lane by lane and are no primitives. Each
// follows the formula that Vulkan takes its precision from.

import "math"

type laneFunc = func(e expr, x [4]Leaf) Leaf

func clampWith(lower, raise Op) laneFunc {
	return func(e expr, x [4]Leaf) Leaf { return e.op2(lower, e.op2(raise, x[0], x[1]), x[2]) }
}

func intSign(e expr, x [4]Leaf) Leaf {
	return e.op2(OpSMin, e.op2(OpSMax, x[0], e.integer(x[0], -1)), e.integer(x[0], 1))
}

// lowBits has the low count bits of like's type set; a count past the width sets all.
func lowBits(e expr, like, count Leaf) Leaf {
	all := e.integer(like, -1)
	fits := e.test(OpULt, count, e.integer(count, int64(like.Type.Bits())))
	return e.pick(fits, e.op1(OpNot, e.op2(OpShl, all, count)), all)
}

func bitFieldInsert(e expr, x [4]Leaf) Leaf {
	field := e.op2(OpShl, lowBits(e, x[0], x[3]), x[2])
	return e.op2(OpOr, e.op2(OpAnd, x[0], e.op1(OpNot, field)), e.op2(OpAnd, e.op2(OpShl, x[1], x[2]), field))
}

func bitFieldUExtract(e expr, x [4]Leaf) Leaf {
	return e.op2(OpAnd, e.op2(OpLShr, x[0], x[1]), lowBits(e, x[0], x[2]))
}

func bitFieldSExtract(e expr, x [4]Leaf) Leaf {
	spare := e.op2(OpISub, e.integer(x[2], int64(x[0].Type.Bits())), x[2])
	return e.op2(OpAShr, e.op2(OpShl, bitFieldUExtract(e, x), spare), spare)
}

func round(e expr, x [4]Leaf) Leaf       { return e.op1(OpRoundEven, x[0]) }
func fract(e expr, x [4]Leaf) Leaf       { return e.sub(x[0], e.op1(OpFloor, x[0])) }
func scale(e expr, x [4]Leaf) Leaf       { return e.mul(x[0], x[1]) }
func radians(e expr, x [4]Leaf) Leaf     { return e.mul(x[0], e.float(x[0], math.Pi/180)) }
func degrees(e expr, x [4]Leaf) Leaf     { return e.mul(x[0], e.float(x[0], 180/math.Pi)) }
func inverseSqrt(e expr, x [4]Leaf) Leaf { return e.div(e.float(x[0], 1), e.op1(OpSqrt, x[0])) }
func isNaN(e expr, x [4]Leaf) Leaf       { return e.test(OpFUnordNe, x[0], x[0]) }
func isInf(e expr, x [4]Leaf) Leaf {
	return e.test(OpFEq, e.op1(OpFAbs, x[0]), e.float(x[0], math.Inf(1)))
}
func nanMin(e expr, x [4]Leaf) Leaf   { return e.pick(isNaN(e, x), x[1], e.op2(OpFMin, x[0], x[1])) }
func nanMax(e expr, x [4]Leaf) Leaf   { return e.pick(isNaN(e, x), x[1], e.op2(OpFMax, x[0], x[1])) }
func nanClamp(e expr, x [4]Leaf) Leaf { return nanMin(e, [4]Leaf{nanMax(e, x), x[2]}) }

func remainderWith(toWhole Op) laneFunc {
	return func(e expr, x [4]Leaf) Leaf { return e.sub(x[0], e.mul(x[1], e.op1(toWhole, e.div(x[0], x[1])))) }
}

// floatSign keeps a zero or a NaN as it is.
func floatSign(e expr, x [4]Leaf) Leaf {
	zero := e.float(x[0], 0)
	return e.pick(e.test(OpFLt, zero, x[0]), e.float(zero, 1), e.pick(e.test(OpFLt, x[0], zero), e.float(zero, -1), x[0]))
}

func mix(e expr, x [4]Leaf) Leaf {
	return e.add(e.mul(x[0], e.sub(e.float(x[2], 1), x[2])), e.mul(x[1], x[2]))
}

func step(e expr, x [4]Leaf) Leaf {
	return e.pick(e.test(OpFLt, x[1], x[0]), e.float(x[0], 0), e.float(x[0], 1))
}

func clampTo(e expr, x Leaf, low, high float64) Leaf {
	return e.op2(OpFMin, e.op2(OpFMax, x, e.float(x, low)), e.float(x, high))
}

func smoothStep(e expr, x [4]Leaf) Leaf {
	t := clampTo(e, e.div(e.sub(x[2], x[0]), e.sub(x[1], x[0])), 0, 1)
	return e.mul(e.mul(t, t), e.sub(e.float(t, 3), e.mul(e.float(t, 2), t)))
}

// quantizeToF16 flushes what would be a denormal float16, as SPIR-V demands.
func quantizeToF16(e expr, x [4]Leaf) Leaf {
	rounded := e.convert(OpFromHalf, x[0].Type, e.convert(OpToHalf, U32, x[0]))
	tiny := e.test(OpFLt, e.op1(OpFAbs, rounded), e.float(rounded, 0x1p-14))
	return e.pick(tiny, copySign(e, e.float(rounded, 0), rounded), rounded)
}

// copySign gives a magnitude, whose sign bit is clear, the sign of another float.
func copySign(e expr, magnitude, sign Leaf) Leaf {
	word := IntType(sign.Type.Bits(), false)
	bit := e.op2(OpAnd, e.as(word, sign), e.Const(word, word.SignBit()))
	return e.as(sign.Type, e.op2(OpOr, e.as(word, magnitude), bit))
}

// pairFunc defines a lane of an op that gives a struct of two.
type pairFunc func(e expr, a, b Leaf) (first, second Leaf)

func pairwise(f pairFunc) func(expr, *call) {
	return func(e expr, c *call) {
		n := len(c.out) / 2
		for i := range n {
			first, second := f(e, c.args[0].Leaves[i], c.args[len(c.args)-1].Leaves[i])
			if to := c.out[n+i].Type; to.Bits() != second.Type.Bits() {
				second = e.convert(OpSConvert, to, second) // only an exponent has a width of its own
			}
			c.out[i], c.out[n+i] = e.as(c.out[i].Type, first), e.as(c.out[n+i].Type, second)
		}
	}
}

func addCarry(e expr, a, b Leaf) (sum, carry Leaf) {
	sum = e.op2(OpIAdd, a, b)
	return sum, e.pick(e.test(OpULt, sum, a), e.integer(a, 1), e.integer(a, 0))
}

func subBorrow(e expr, a, b Leaf) (difference, borrow Leaf) {
	return e.op2(OpISub, a, b), e.pick(e.test(OpULt, a, b), e.integer(a, 1), e.integer(a, 0))
}

func mulExtended(high Op) pairFunc {
	return func(e expr, a, b Leaf) (Leaf, Leaf) { return e.op2(OpIMul, a, b), e.op2(high, a, b) }
}

func modf(e expr, x, _ Leaf) (fraction, whole Leaf) {
	whole = e.op1(OpTrunc, x)
	magnitude := e.pick(isInf(e, [4]Leaf{x}), e.float(x, 0), e.op1(OpFAbs, e.sub(x, whole)))
	return copySign(e, magnitude, x), whole
}

func frexp(e expr, x, _ Leaf) (significand, exponent Leaf) {
	return e.op1(OpSignificand, x), e.convert(OpExponent, I32, x)
}

// ldexp brings each exponent to the 32 bits that the primitive takes.
func ldexp(e expr, c *call) {
	for i, n := range c.args[1].Leaves {
		if n.Type.Bits() > 32 {
			n = e.op2(OpSMin, e.op2(OpSMax, n, e.integer(n, math.MinInt32)), e.integer(n, math.MaxInt32))
		}
		if n.Type.Bits() != 32 {
			n = e.convert(OpSConvert, I32, n)
		}
		c.out[i] = e.op2(OpLdexp, c.args[0].Leaves[i], n)
	}
}
