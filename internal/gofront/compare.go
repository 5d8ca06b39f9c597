package gofront

// Comparisons.

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weft/weft/internal/ir"
)

func (c *compiler) comparison(e *ast.BinaryExpr) ir.Value {
	typed := e.X // the operand that says what is compared
	if known := c.info.Types[e.X]; known.IsNil() || known.Value != nil {
		typed = e.Y
	}
	t := c.typeOf(typed)
	var x, y value
	var s *shape
	switch {
	case c.info.Types[e.X].IsNil() || c.info.Types[e.Y].IsNil():
		return c.compareWithNil(typed, e)
	case c.isReinterpretedInt(e.X) && c.isReinterpretedInt(e.Y):
		s = c.shapeOf(t, e.Pos())
		x, y = value{c.reinterpretedInt(e.X)}, value{c.reinterpretedInt(e.Y)}
	default:
		s, _ = c.shapes.of(t) // if there is none, evaluating says why
		x, y = c.evalAs(e.X, s), c.evalAs(e.Y, s)
		c.shapeOfExpr(e.Y)
	}
	c.at(e.OpPos)
	switch e.Op {
	case token.EQL:
		return c.equal(s, x, y)
	case token.NEQ:
		return c.op1(ir.OpNot, c.equal(s, x, y))
	case token.GTR, token.GEQ:
		x, y = y, x
	}
	ops := [3]ir.Op{ir.OpFLt, ir.OpSLt, ir.OpULt}
	if e.Op == token.LEQ || e.Op == token.GEQ {
		ops = [3]ir.Op{ir.OpFLe, ir.OpSLe, ir.OpULe}
	}
	if s.ir.IsFloat() {
		return c.exactOp(ops[0], x[0], y[0])
	}
	return c.test(c.bySign(x[0], ops[1], ops[2]), x[0], y[0])
}

func (c *compiler) compareWithNil(operand ast.Expr, e *ast.BinaryExpr) ir.Value {
	v := c.eval(operand)
	if len(v) == sliceLeaves {
		panic(c.refusef(e.OpPos, "a kernel cannot tell a nil slice from an empty one: compare its len with 0"))
	}
	if e.Op == token.EQL {
		return c.test(ir.OpIEq, v[selectorLeaf], c.integer(0))
	}
	return c.test(ir.OpINe, v[selectorLeaf], c.integer(0))
}

// isReinterpretedInt recognizes the operands of uint(i) < uint(n), Go's way to test both ends of a range.
// Ints that fit 32 bits are in the same order as unsigned numbers of 32 bits and of 64.
func (c *compiler) isReinterpretedInt(e ast.Expr) bool {
	s, err := c.shapes.of(c.typeOf(e))
	if err != nil || !s.isWide() || s.ir != ir.U32 {
		return false
	}
	if c.info.Types[e].Value != nil {
		return c.isLowMask(e, c.shapeOf(types.Typ[types.Int], e.Pos()))
	}
	call, isCall := ast.Unparen(e).(*ast.CallExpr)
	if !isCall || !c.info.Types[call.Fun].IsType() {
		return false
	}
	from, err := c.shapes.of(c.typeOf(call.Args[0]))
	return err == nil && from.ir.IsSigned() && from.ir.Bits() <= 32
}

func (c *compiler) reinterpretedInt(e ast.Expr) ir.Value {
	if c.info.Types[e].Value == nil {
		e = ast.Unparen(e).(*ast.CallExpr).Args[0]
	}
	return c.resize(c.scalar(e), ir.U32)
}

func (c *compiler) equal(s *shape, x, y value) ir.Value {
	all := c.boolean(true)
	switch {
	case s.hasPointer:
		panic(c.refusef(c.pos, "a kernel compares pointers only with nil, since two slices may be the same memory: compare indices"))
	case s.kind == structShape:
		for _, f := range s.fields {
			if !f.blank {
				all = c.and(all, c.equal(f.shape, x[f.leaf:], y[f.leaf:]))
			}
		}
	case s.kind == arrayShape:
		for i := range s.length {
			all = c.and(all, c.equal(s.elem, c.unpack(nil, s.elem, c.extract(x[0], i)), c.unpack(nil, s.elem, c.extract(y[0], i))))
		}
	case s.ir.IsFloat():
		all = c.exactOp(ir.OpFEq, x[0], y[0])
	default:
		all = c.test(ir.OpIEq, x[0], y[0])
	}
	return all
}
