package gofront

// Expressions, other than calls and operators.

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func (c *compiler) scalar(e ast.Expr) ir.Value { return c.eval(e)[0] }

// evalAs evaluates e for somewhere of shape s, which gives a nil or a constant its type. s may be nil.
func (c *compiler) evalAs(e ast.Expr, s *shape) value {
	switch known := c.info.Types[e]; {
	case s != nil && known.IsNil():
		return c.zero(s)
	case s != nil && s.kind == scalarShape && known.Value != nil:
		return value{c.constant(known.Value, s, e.Pos())}
	}
	return c.eval(e)
}

func (c *compiler) eval(e ast.Expr) value {
	if known := c.info.Types[e].Value; known != nil {
		return value{c.constant(known, c.shapeOfExpr(e), e.Pos())}
	}
	if results, found := c.recall(e); found {
		return results[0]
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.eval(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return c.load(c.place(e))
	case *ast.CallExpr:
		return c.call(e)[0]
	case *ast.BinaryExpr:
		return value{c.binary(e)}
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.SliceExpr:
		return c.slice(e)
	case *ast.CompositeLit:
		return c.literal(e, c.typeOf(e))
	case *ast.TypeAssertExpr:
		panic(c.refusef(e.Pos(), noInterfaces))
	}
	panic(c.refusef(e.Pos(), noFunctionValues))
}

func (c *compiler) constant(known constant.Value, s *shape, at token.Pos) ir.Value {
	switch s.ir {
	case ir.Bool:
		return c.boolean(constant.BoolVal(known))
	case ir.F32:
		x, _ := constant.Float32Val(constant.ToFloat(known))
		return c.float(float64(x) + 0) // a constant has no negative zero
	case ir.F64:
		x, _ := constant.Float64Val(constant.ToFloat(known))
		return c.Splat(ir.F64, math.Float64bits(x+0))
	case ir.U64:
		n, _ := constant.Uint64Val(constant.ToInt(known))
		return c.Splat(ir.U64, n)
	}
	n, exact := constant.Int64Val(constant.ToInt(known))
	if s.isWide() && (!exact || s.ir == ir.I32 && n != int64(int32(n)) || n > math.MaxUint32) {
		panic(c.refusef(at, "a kernel's %s has 32 bits, too few for %s: use a smaller constant, such as math.MaxInt32, or a sized integer", s.host, known))
	}
	return c.Splat(s.ir, uint64(n))
}

// place evaluates all of e but a load at its end.
func (c *compiler) place(e ast.Expr) *place {
	if c.info.Types[e].Value == nil {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident:
			return c.named(e)
		case *ast.SelectorExpr:
			return c.selector(e)
		case *ast.IndexExpr:
			return c.index(e)
		case *ast.StarExpr:
			return c.indirect(c.place(e.X), e.Pos())
		}
	}
	v := c.eval(e)
	return c.valuePlace(c.typeOf(e), e.Pos(), v)
}

func (c *compiler) named(name *ast.Ident) *place {
	v, isVar := c.info.Uses[name].(*types.Var)
	if !isVar {
		panic(c.refusef(name.Pos(), noFunctionValues))
	}
	p := c.variable(v, name.Pos())
	if p.selector != 0 {
		c.at(name.Pos())
	}
	return p
}

// indirect follows p if it is a pointer.
func (c *compiler) indirect(p *place, at token.Pos) *place {
	if p.kind != pointerShape {
		return p
	}
	return c.dereference(c.load(p), p.goType.Underlying().(*types.Pointer).Elem(), at)
}

func (c *compiler) selector(e *ast.SelectorExpr) *place {
	selection := c.info.Selections[e]
	if selection == nil {
		return c.named(e.Sel)
	}
	if selection.Kind() != types.FieldVal {
		panic(c.refusef(e.Pos(), noFunctionValues))
	}
	p := c.place(e.X)
	for _, i := range selection.Index() {
		p = c.field(c.indirect(p, e.Sel.Pos()), i)
	}
	return p
}

func (c *compiler) index(e *ast.IndexExpr) *place {
	base := c.indirect(c.place(e.X), e.Lbrack)
	if base.kind == arrayShape {
		return c.element(base, c.checkedIndex(e, c.integer(base.length)))
	}
	slice := c.load(base)
	return c.sliceElement(slice, c.typeOf(e), c.checkedIndex(e, slice[lengthLeaf]), e.Pos())
}

func (c *compiler) checkedIndex(e *ast.IndexExpr, length ir.Value) ir.Value {
	index, kind := c.position(e.Index), launch.FaultIndex
	if !c.Type(index).IsSigned() {
		kind = launch.FaultUnsignedIndex
	}
	index = c.resize(index, ir.I32)
	c.at(e.Lbrack)
	c.check(kind, c.test(ir.OpULt, index, length), index, length)
	return index
}

// position evaluates an index or a bound. A constant one is an int, whatever it looks like.
func (c *compiler) position(e ast.Expr) ir.Value {
	if c.info.Types[e].Value != nil {
		return c.evalAs(e, c.shapeOf(types.Typ[types.Int], e.Pos()))[0]
	}
	return c.saturated(c.scalar(e))
}

func (c *compiler) slice(e *ast.SliceExpr) value {
	var slice value
	if base := c.indirect(c.place(e.X), e.Lbrack); base.kind == arrayShape {
		slice = c.sliceOf(c.inMemory(base))
	} else {
		slice = slices.Clone(c.load(base))
	}
	bounds := [...]ir.Value{c.integer(0), slice[lengthLeaf], slice[capacityLeaf], slice[capacityLeaf]}
	given := [...]ast.Expr{e.Low, e.High, e.Max}
	for i, bound := range given {
		if bound != nil {
			bounds[i] = c.resize(c.position(bound), ir.I32)
		}
	}
	c.at(e.Lbrack)
	for i, bound := range slices.Backward(given[:]) {
		if bound != nil && !c.is(bounds[i], 0) && bounds[i] != bounds[i+1] {
			c.check(launch.FaultSlice, c.test(ir.OpULe, bounds[i], bounds[i+1]), bounds[i], bounds[i+1])
		}
	}
	low := bounds[0]
	slice[offsetLeaf], slice[lengthLeaf], slice[capacityLeaf] = c.add(slice[offsetLeaf], low), c.subtract(bounds[1], low), c.subtract(bounds[2], low)
	return slice
}

// address lowers &e.
func (c *compiler) address(e ast.Expr) value {
	if _, isLiteral := ast.Unparen(e).(*ast.CompositeLit); isLiteral {
		return c.addressOf(c.backing(c.typeOf(e), c.eval(e), e.Pos()))
	}
	return c.addressOf(c.place(e))
}

// backing makes the memory for a literal that is pointed to or sliced.
func (c *compiler) backing(t types.Type, v value, at token.Pos) *place {
	s := c.shapeOf(t, at)
	if name := c.tableName(); name != "" || c.isCurveLiteral(t) {
		if whole := c.pack(s, v); c.ConstOf(whole) != 0 {
			return c.constantRoot(name, t, s, whole)
		}
	}
	c.at(at)
	return c.local("", t, s, v)
}

func (c *compiler) literal(e *ast.CompositeLit, t types.Type) value {
	s := c.shapeOf(t, e.Pos())
	switch under := t.Underlying().(type) {
	case *types.Pointer: // the & of an element may be left out
		return c.addressOf(c.backing(under.Elem(), c.literal(e, under.Elem()), e.Pos()))
	case *types.Array:
		return c.arrayOf(s, c.elements(e, s.elem))
	case *types.Slice:
		return c.sliceLiteral(under.Elem(), c.elements(e, c.shapeOf(under.Elem(), e.Pos())), e.Pos())
	}
	v, fields := c.zero(s), slices.Collect(t.Underlying().(*types.Struct).Fields())
	for i, element := range e.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			i = slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == pair.Key.(*ast.Ident).Name })
			element = pair.Value
		}
		if part := c.evalAs(element, s.fields[i].shape); fields[i].Name() != "_" {
			copy(v[s.fields[i].leaf:], part)
		}
	}
	return v
}

// elements evaluates an array or a slice literal. Those that it leaves out are nil.
func (c *compiler) elements(e *ast.CompositeLit, elem *shape) (values []value) {
	next := 0
	for _, element := range e.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			key, _ := constant.Int64Val(constant.ToInt(c.info.Types[pair.Key].Value))
			if key >= maxScalars {
				panic(c.refusef(pair.Pos(), "an array in a kernel holds at most %d numbers: pass a slice", maxScalars))
			}
			next, element = int(key), pair.Value
		}
		values = append(values, make([]value, max(next+1-len(values), 0))...)
		values[next] = c.evalAs(element, elem)
		next++
	}
	return values
}

func (c *compiler) arrayOf(s *shape, elements []value) value {
	if len(elements) == 0 {
		return c.zero(s)
	}
	parts := slices.Repeat([]ir.Value{c.Const(c.Module.Zero(s.elem.ir))}, s.length)
	for i, v := range elements {
		if v != nil {
			parts[i] = c.pack(s.elem, v)
		}
	}
	return value{c.construct(s, parts)}
}

func (c *compiler) sliceLiteral(elem types.Type, elements []value, at token.Pos) value {
	if len(elements) == 0 {
		return c.zero(c.shapeOf(types.NewSlice(elem), at))
	}
	t := types.NewArray(elem, int64(len(elements)))
	return c.sliceOf(c.backing(t, c.arrayOf(c.shapeOf(t, at), elements), at))
}
