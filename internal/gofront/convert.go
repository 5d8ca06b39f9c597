package gofront

// Conversions.

import (
	"go/ast"
	"go/types"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func (c *compiler) conversion(e *ast.CallExpr) value {
	operand := e.Args[0]
	to, known := c.shapeOfExpr(e), c.info.Types[operand]
	var x ir.Value
	var from *shape
	switch t := c.typeOf(operand); {
	case known.IsNil() || known.Value != nil && to.kind == scalarShape:
		return c.evalAs(operand, to)
	case isFloat64(t) && to.ir == ir.F32:
		return value{c.rounded(operand)}
	case isFloat64(t):
		x, from = c.exact(operand), c.shapes.scalar(gokernel.Float32)
	case to.kind != scalarShape:
		return c.convertComposite(e, c.eval(operand), to)
	case isInteger(t) && to.ir.IsInt() && !to.isWide():
		return value{c.resize(c.wrapped(operand), to.ir)}
	default:
		x, from = c.scalar(operand), c.shapeOfExpr(operand)
	}
	c.at(e.Pos())
	return value{c.convertScalar(x, from, to)}
}

func (c *compiler) convertScalar(x ir.Value, from, to *shape) ir.Value {
	switch {
	case from.ir == to.ir:
		return x
	case to.ir == ir.F32:
		x = c.resize(x, ir.IntType(32, from.ir.IsSigned()))
		return c.op(c.bySign(x, ir.OpSToF, ir.OpUToF), ir.F32, x)
	case from.ir == ir.F32:
		return c.truncate(x, to)
	case to.isWide() && from.ir.IsSigned() != to.ir.IsSigned() && (from.ir.IsSigned() || from.ir.Bits() == 32):
		c.checkFits(c.test(ir.OpSLe, c.integer(0), c.resize(x, ir.I32)))
	}
	return c.resize(x, to.ir)
}

// truncate converts a float. Go does not say what comes of one that a sized integer cannot hold.
func (c *compiler) truncate(x ir.Value, to *shape) ir.Value {
	if to.ir == ir.U32 {
		if to.isWide() {
			c.checkFits(c.and(c.test(ir.OpFLt, c.float(-1), x), c.test(ir.OpFLt, x, c.float(1<<32))))
		}
		return c.op(ir.OpFToU, ir.U32, x)
	}
	if to.isWide() {
		c.checkFits(c.and(c.test(ir.OpFLe, c.float(-1<<31), x), c.test(ir.OpFLt, x, c.float(1<<31))))
	}
	return c.resize(c.op(ir.OpFToS, ir.I32, x), to.ir)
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
