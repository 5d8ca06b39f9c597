package ir

// The definitions of the ops that move leaves about, or pack them.

func concatenate(_ expr, c *call) {
	out := c.out
	for _, arg := range c.args {
		out = out[copy(out, arg.Leaves):]
	}
}

func extract(_ expr, c *call) {
	at, _ := c.module.LeafOffset(c.args[0].Type, c.module.Path(c.imm)...)
	copy(c.out, c.args[0].Leaves[at:])
}

func insert(_ expr, c *call) {
	at, _ := c.module.LeafOffset(c.args[0].Type, c.module.Path(c.imm)...)
	copy(c.out, c.args[0].Leaves)
	copy(c.out[at:], c.args[1].Leaves)
}

func shuffle(e expr, c *call) {
	first, second := c.args[0].Leaves, c.args[1].Leaves
	for i, lane := range c.module.Path(c.imm) {
		switch {
		case lane == NoLane:
			c.out[i] = e.Const(c.out[i].Type, 0)
		case int(lane) < len(first):
			c.out[i] = first[lane]
		default:
			c.out[i] = second[int(lane)-len(first)]
		}
	}
}

func extractDynamic(e expr, c *call) {
	index, result := c.args[1].Leaves[0], e.Const(c.out[0].Type, 0)
	for i, lane := range c.args[0].Leaves {
		result = e.pick(e.test(OpIEq, index, e.integer(index, int64(i))), lane, result)
	}
	c.out[0] = result
}

func insertDynamic(e expr, c *call) {
	index := c.args[2].Leaves[0]
	for i, lane := range c.args[0].Leaves {
		c.out[i] = e.pick(e.test(OpIEq, index, e.integer(index, int64(i))), c.args[1].Leaves[0], lane)
	}
}

// bitcast puts the first of several narrow lanes in the low bits of a wide one.
func bitcast(e expr, c *call) {
	in := c.args[0].Leaves
	from, to := in[0].Type.Bits(), c.out[0].Type.Bits()
	source, target := IntType(from, false), IntType(to, false)
	for i := range c.out {
		var bits Leaf
		switch {
		case from == to:
			bits = in[i]
		case from > to:
			wide := e.as(source, in[uint(i)*to/from])
			bits = e.as(target, e.op2(OpLShr, wide, e.Const(U32, uint64(uint(i)*to%from))))
		default:
			bits = e.Const(target, 0)
			for j := range to / from {
				narrow := e.as(target, e.as(source, in[uint(i)*to/from+j]))
				bits = e.op2(OpOr, bits, e.op2(OpShl, narrow, e.Const(U32, uint64(j*from))))
			}
		}
		c.out[i] = e.as(c.out[i].Type, bits)
	}
}

func reduceWith(op Op) func(expr, *call) {
	return func(e expr, c *call) {
		c.out[0] = c.args[0].Leaves[0]
		for _, lane := range c.args[0].Leaves[1:] {
			c.out[0] = e.op2(op, c.out[0], lane)
		}
	}
}

// fieldFunc converts between a float32 and a field that has only its low width bits set.
type fieldFunc func(e expr, x Leaf, width int) Leaf

func packWith(toField fieldFunc) func(expr, *call) {
	return func(e expr, c *call) {
		width, packed := 32/len(c.args[0].Leaves), e.Const(U32, 0)
		for i, x := range c.args[0].Leaves {
			packed = e.op2(OpOr, packed, e.op2(OpShl, toField(e, x, width), e.integer(packed, int64(i*width))))
		}
		c.out[0] = e.as(c.out[0].Type, packed)
	}
}

func unpackWith(fromField fieldFunc) func(expr, *call) {
	return func(e expr, c *call) {
		width, packed := 32/len(c.out), e.as(U32, c.args[0].Leaves[0])
		for i := range c.out {
			field := e.op2(OpAnd, e.op2(OpLShr, packed, e.integer(packed, int64(i*width))), e.integer(packed, 1<<width-1))
			c.out[i] = fromField(e, field, width)
		}
	}
}

func normalized(e expr, x Leaf, low float64, steps int) Leaf {
	return e.convert(OpFToS, U32, e.op1(OpRoundEven, e.mul(clampTo(e, x, low, 1), e.float(x, float64(steps)))))
}

func packUnorm(e expr, x Leaf, width int) Leaf { return normalized(e, x, 0, 1<<width-1) }
func packHalf(e expr, x Leaf, _ int) Leaf      { return e.convert(OpToHalf, U32, x) }
func unpackHalf(e expr, x Leaf, _ int) Leaf    { return e.convert(OpFromHalf, F32, x) }

func packSnorm(e expr, x Leaf, width int) Leaf {
	return e.op2(OpAnd, normalized(e, x, -1, 1<<(width-1)-1), e.Const(U32, 1<<width-1))
}

func unpackUnorm(e expr, field Leaf, width int) Leaf {
	x := e.convert(OpSToF, F32, field)
	return e.div(x, e.float(x, float64(int(1)<<width-1)))
}

func unpackSnorm(e expr, field Leaf, width int) Leaf {
	spare := e.integer(field, int64(32-width))
	x := unpackUnorm(e, e.op2(OpAShr, e.op2(OpShl, field, spare), spare), width-1)
	return e.op2(OpFMax, x, e.float(x, -1))
}
