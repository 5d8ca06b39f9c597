package gofront

// Operators, with the checks that make a 32-bit int behave as Go's 64-bit one.

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

var (
	floatOps    = [...]ir.Op{token.ADD: ir.OpFAdd, token.SUB: ir.OpFSub, token.MUL: ir.OpFMul, token.QUO: ir.OpFDiv}
	wrappingOps = [...]ir.Op{
		token.ADD: ir.OpIAdd, token.SUB: ir.OpISub, token.MUL: ir.OpIMul,
		token.AND: ir.OpAnd, token.OR: ir.OpOr, token.XOR: ir.OpXor,
	}
)

func (c *compiler) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		return c.address(e.X)
	case token.ARROW:
		panic(c.refusef(e.Pos(), noChannels))
	}
	x, s := c.scalar(e.X), c.shapeOfExpr(e)
	switch c.at(e.OpPos); {
	case e.Op == token.ADD:
	case e.Op == token.SUB && s.ir.IsFloat():
		x = c.exactOp(ir.OpFNeg, x)
	case e.Op == token.SUB:
		x = c.arithmetic(token.SUB, s.isWide(), c.like(x, 0), x)
	case s.isWide() && s.ir == ir.U32:
		panic(c.refusef(e.Pos(), "^ sets the upper 32 bits of a uint, which a kernel does not have: use &^, or a uint32"))
	default:
		x = c.op1(ir.OpNot, x)
	}
	return value{x}
}

func (c *compiler) binary(e *ast.BinaryExpr) ir.Value {
	switch e.Op {
	case token.LAND, token.LOR:
		if results, found := c.recall(e); found {
			return results[0][0]
		}
		return c.logical(e)
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return c.comparison(e)
	}
	s := c.shapeOfExpr(e)
	if e.Op == token.AND && s.isWide() && c.isLowMask(e.Y, s) {
		return c.op2(ir.OpAnd, c.lowBits(e.X, s), c.evalAs(e.Y, s)[0])
	}
	return c.operate(e.Op, s, c.evalAs(e.X, s)[0], e.Y, e.OpPos)
}

// isLowMask reports whether e is a constant that has no bits beyond those of a 32-bit s.
func (c *compiler) isLowMask(e ast.Expr, s *shape) bool {
	known := c.info.Types[e].Value
	if known == nil {
		return false
	}
	n, exact := constant.Uint64Val(constant.ToInt(known))
	return exact && (n <= math.MaxInt32 || n <= math.MaxUint32 && s.ir == ir.U32)
}

// operate evaluates the right operand, and applies an operator that gives a value of shape s.
func (c *compiler) operate(op token.Token, s *shape, x ir.Value, right ast.Expr, at token.Pos) ir.Value {
	var y ir.Value
	switch {
	case op == token.SHL || op == token.SHR:
		count := c.shiftCount(right, at)
		return c.shift(op, s.isWide(), x, count)
	case (op == token.AND || op == token.AND_NOT) && s.isWide() && s.ir == ir.U32:
		y = c.lowBits(right, s) // the upper bits of x are zero
	default:
		y = c.evalAs(right, s)[0]
	}
	c.at(at)
	return c.arithmetic(op, s.isWide(), x, y)
}

// arithmetic applies an operator other than a shift. If checked is set, a result that wraps is a fault.
func (c *compiler) arithmetic(op token.Token, checked bool, x, y ir.Value) ir.Value {
	switch {
	case c.Type(x).IsFloat():
		return c.op2(floatOps[op], x, y)
	case op == token.QUO || op == token.REM:
		return c.divide(op, checked, x, y)
	case op == token.AND_NOT:
		return c.op2(ir.OpAnd, x, c.op1(ir.OpNot, y))
	case checked:
		c.checkArithmetic(op, x, y)
	}
	return c.op2(wrappingOps[op], x, y)
}

func (c *compiler) checkArithmetic(op token.Token, x, y ir.Value) {
	signed, unsigned := ir.OpSAddFits, ir.OpUAddFits
	switch {
	case c.is(y, 0), op != token.SUB && c.is(x, 0), op == token.MUL && (c.is(x, 1) || c.is(y, 1)):
		return
	case op == token.SUB && !c.Type(x).IsSigned():
		unsigned, x, y = ir.OpULe, y, x
	case op == token.SUB:
		signed = ir.OpSSubFits
	case op == token.MUL:
		signed, unsigned = ir.OpSMulFits, ir.OpUMulFits
	case op != token.ADD:
		return
	}
	c.checkFits(c.test(c.bySign(x, signed, unsigned), x, y))
}

func (c *compiler) bySign(x ir.Value, signed, unsigned ir.Op) ir.Op {
	if c.Type(x).IsSigned() {
		return signed
	}
	return unsigned
}

func (c *compiler) divide(op token.Token, checked bool, x, y ir.Value) ir.Value {
	c.check(launch.FaultDivide, c.test(ir.OpINe, y, c.like(y, 0)), 0, 0)
	if op == token.REM {
		return c.op2(c.bySign(x, ir.OpSRem, ir.OpURem), x, y)
	}
	if checked && c.Type(x).IsSigned() {
		if byMinusOne := c.test(ir.OpIEq, y, c.like(y, -1)); !c.is(byMinusOne, 0) {
			c.checkFits(c.op1(ir.OpNot, c.and(byMinusOne, c.test(ir.OpIEq, x, c.like(x, math.MinInt32)))))
		}
	}
	return c.op2(c.bySign(x, ir.OpSDiv, ir.OpUDiv), x, y)
}

// shiftCount returns a U32.
func (c *compiler) shiftCount(e ast.Expr, at token.Pos) ir.Value {
	if known := c.info.Types[e].Value; known != nil {
		n, exact := constant.Uint64Val(constant.ToInt(known))
		if c.at(at); !exact || n > 64 {
			n = 64
		}
		return c.Splat(ir.U32, n)
	}
	count := c.saturated(c.scalar(e))
	if c.at(at); c.Type(count).IsSigned() {
		count = c.resize(count, ir.I32)
		c.check(launch.FaultShift, c.test(ir.OpSLe, c.integer(0), count), count, 0)
	}
	return c.resize(count, ir.U32)
}

// shift never gives the IR a count of the width or more, for which Go and SPIR-V disagree.
func (c *compiler) shift(op token.Token, checked bool, x, count ir.Value) ir.Value {
	width := int64(c.Type(x).Bits())
	limited := c.op2(ir.OpUMin, count, c.like(count, width-1))
	right := c.bySign(x, ir.OpAShr, ir.OpLShr)
	if op == token.SHR && right == ir.OpAShr {
		return c.op2(right, x, limited)
	}
	within := c.test(ir.OpULt, count, c.like(count, width))
	if op == token.SHR {
		return c.pick(within, c.op2(right, x, limited), c.like(x, 0))
	}
	shifted := c.pick(within, c.op2(ir.OpShl, x, limited), c.like(x, 0))
	switch n, known := c.ScalarBits(count); {
	case checked && known && n < 31:
		c.checkArithmetic(token.MUL, x, c.like(x, 1<<n))
	case checked:
		c.checkFits(c.test(ir.OpIEq, c.op2(right, shifted, limited), x))
	}
	return shifted
}

// lowBits returns the low 32 bits of an int or a uint of shape s. Those of a sum, a product
// and the like depend only on the low bits of the operands, so nothing has to fit.
func (c *compiler) lowBits(e ast.Expr, s *shape) ir.Value {
	if known := c.info.Types[e].Value; known != nil {
		low, _ := constant.Uint64Val(constant.BinaryOp(constant.ToInt(known), token.AND, constant.MakeUint64(math.MaxUint32)))
		return c.Splat(s.ir, low)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		switch e.Op {
		case token.SHL:
			x := c.lowBits(e.X, s)
			return c.shift(e.Op, false, x, c.shiftCount(e.Y, e.OpPos))
		case token.ADD, token.SUB, token.MUL, token.AND, token.OR, token.XOR, token.AND_NOT:
			x, y := c.lowBits(e.X, s), c.lowBits(e.Y, s)
			c.at(e.OpPos)
			return c.arithmetic(e.Op, false, x, y)
		}
	case *ast.UnaryExpr:
		switch e.Op {
		case token.SUB:
			return c.op1(ir.OpINeg, c.lowBits(e.X, s))
		case token.XOR:
			return c.op1(ir.OpNot, c.lowBits(e.X, s))
		}
	case *ast.CallExpr:
		if c.info.Types[e.Fun].IsType() && isInteger(c.typeOf(e.Args[0])) {
			return c.resize(c.wrapped(e.Args[0]), s.ir)
		}
	}
	return c.scalar(e)
}

// wrapped evaluates an integer of which no more than 32 bits are wanted.
func (c *compiler) wrapped(e ast.Expr) ir.Value {
	if s, err := c.shapes.of(c.typeOf(e)); err == nil && s.isWide() {
		return c.lowBits(e, s)
	}
	return c.scalar(e)
}

func isInteger(t types.Type) bool {
	basic, is := t.Underlying().(*types.Basic)
	return is && basic.Info()&types.IsInteger != 0
}

// logical lowers && and ||.
func (c *compiler) logical(e *ast.BinaryExpr) ir.Value {
	x := c.condition(e.X)
	if c.isHarmless(e.Y) {
		if e.Op == token.LAND {
			return c.and(x, c.scalar(e.Y))
		}
		return c.op2(ir.OpOr, x, c.scalar(e.Y))
	}
	result, undecided := c.register(x), x
	if e.Op == token.LOR {
		undecided = c.op1(ir.OpNot, x)
	}
	c.choose(undecided, func() { c.write(result, c.condition(e.Y)) }, nil)
	return c.read(result)
}

// isHarmless reports whether e is cheap, cannot fault and touches no memory, so that it needs no branch.
func (c *compiler) isHarmless(e ast.Expr) bool {
	if c.info.Types[e].Value != nil {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := c.info.Uses[e].(*types.Var)
		return c.variables[v] != nil && c.variables[v].selector == 0
	case *ast.SelectorExpr:
		selection := c.info.Selections[e]
		return selection != nil && !selection.Indirect() && c.isHarmless(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.NOT && c.isHarmless(e.X)
	case *ast.BinaryExpr:
		cannotFault := e.Op.Precedence() <= token.EQL.Precedence() || !isInteger(c.typeOf(e))
		return cannotFault && c.isHarmless(e.X) && c.isHarmless(e.Y)
	case *ast.CallExpr:
		return c.loader.builtInCalled(e) == "len" && c.isHarmless(e.Args[0])
	}
	return false
}

// condition evaluates a boolean on its own. If that is refused, the code that depends on it is still looked at.
func (c *compiler) condition(e ast.Expr) (cond ir.Value) {
	if !c.attempt(func() { cond = c.operands([]ast.Expr{e}, []*shape{nil})[0][0] }) {
		return c.unknown(ir.Bool)
	}
	return cond
}

// unknown stands in for what was refused.
func (c *compiler) unknown(t ir.Type) ir.Value { return c.Emit(ir.OpCopy, t, c.Splat(t, 0)) }
