package gofront

// Conversions.

import (
	"go/ast"
	"go/types"
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func (c *compiler) conversion(e *ast.CallExpr) value {
	operand := e.Args[0]
	to, known := c.shapeOfExpr(e), c.info.Types[operand]
	switch t := c.typeOf(operand); {
	case known.IsNil() || known.Value != nil && to.kind == scalarShape:
		return c.evalAs(operand, to)
	case to.kind != scalarShape:
		return c.convertComposite(e, c.eval(operand), to)
	case isInteger(t) && to.ir.IsInt() && !to.isWide() && to.ir.Bits() <= 32:
		return value{c.resize(c.wrapped(operand), to.ir)}
	}
	x := c.scalar(operand)
	c.at(e.Pos())
	return value{c.convertScalar(x, to)}
}

func (c *compiler) convertScalar(x ir.Value, to *shape) ir.Value {
	switch from := c.Type(x); {
	case from == to.ir:
		return x
	case from == ir.F64 && to.ir == ir.F32:
		return c.rounded(x)
	case from == ir.F32 && to.ir == ir.F64:
		return c.widened(x)
	case from.IsFloat():
		return c.truncate(x, to)
	case to.ir == ir.F64 && from.Bits() <= 16:
		return c.widened(c.toFloat(x, ir.F32))
	case to.ir.IsFloat():
		return c.toFloat(x, to.ir)
	case to.isWide() && from.Bits() == 64:
		c.checkFits(c.test(ir.OpIEq, c.resize(c.resize(x, to.ir), from), x))
	case to.isWide() && from.IsSigned() != to.ir.IsSigned() && (from.IsSigned() || from.Bits() == 32):
		c.checkFits(c.test(ir.OpSLe, c.integer(0), c.resize(x, ir.I32)))
	}
	return c.resize(x, to.ir)
}

func (c *compiler) toFloat(x ir.Value, to ir.Type) ir.Value {
	x = c.resize(x, ir.IntType(max(c.Type(x).Bits(), 32), c.Type(x).IsSigned()))
	return c.op(c.bySign(x, ir.OpSToF, ir.OpUToF), to, x)
}

// truncate converts a float. Go does not say what comes of one that a sized integer cannot hold.
func (c *compiler) truncate(x ir.Value, to *shape) ir.Value {
	if single, found := c.narrowed(x); found {
		x = single
	}
	op, through, low, high := ir.OpFToS, ir.IntType(max(to.ir.Bits(), 32), true), -1<<31-1.0, 1<<31+0.0
	switch {
	case to.ir == ir.U32 || to.ir == ir.U64:
		op, through, low, high = ir.OpFToU, to.ir, -1, 1<<32
	case c.Type(x) == ir.F32:
		low = float64(math.Nextafter32(-1<<31, -1<<32))
	}
	if to.isWide() {
		c.checkFits(c.and(c.test(ir.OpFLt, c.floatLike(x, low), x), c.test(ir.OpFLt, x, c.floatLike(x, high))))
	}
	return c.resize(c.op(op, through, x), to.ir)
}

// saturated brings a 64-bit index or count to the nearest of 32 bits, which is just as far out of range.
func (c *compiler) saturated(x ir.Value) ir.Value {
	switch c.Type(x) {
	case ir.I64:
		return c.resize(c.op2(ir.OpSMin, c.op2(ir.OpSMax, x, c.like(x, math.MinInt32)), c.like(x, math.MaxInt32)), ir.I32)
	case ir.U64:
		return c.resize(c.op2(ir.OpUMin, x, c.like(x, math.MaxUint32)), ir.U32)
	}
	return x
}

// convertComposite changes nothing, unless it makes an array of a slice.
func (c *compiler) convertComposite(e *ast.CallExpr, v value, to *shape) value {
	slice, fromSlice := c.typeOf(e.Args[0]).Underlying().(*types.Slice)
	switch {
	case !fromSlice || to.kind == sliceShape:
		return v
	case to.kind == pointerShape:
		panic(c.refusef(e.Pos(), "a kernel cannot make a pointer to an array from a slice: keep the slice, or convert it to an array"))
	}
	c.at(e.Pos())
	c.checkCopy(&place{shape: to, goType: c.typeOf(e)})
	length := c.integer(to.length)
	c.check(launch.FaultSlice, c.test(ir.OpULe, length, v[lengthLeaf]), length, v[lengthLeaf])
	elements := make([]value, to.length)
	for i := range elements {
		elements[i] = c.load(c.sliceElement(v, slice.Elem(), c.integer(i), e.Pos()))
	}
	return c.arrayOf(to, elements)
}
