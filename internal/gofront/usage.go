package gofront

// A look at a function before it is lowered, which decides where each variable lives.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// usage is what a function does with a variable after declaring it.
type usage struct {
	assigned  int
	addressed bool // a pointer or a slice leads into it, or an element of it is assigned
	indexed   bool // by what is no constant
}

func (u usage) isFixed() bool { return u.assigned == 0 && !u.addressed }

// survey fills in the usage of the current frame, and reports whether the function can end before its last statement.
func (c *compiler) survey(body *ast.BlockStmt) (leavesEarly bool) {
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			leavesEarly = leavesEarly || n != body.List[len(body.List)-1]
		case *ast.AssignStmt:
			c.noteAssigned(n.Lhs...)
		case *ast.IncDecStmt:
			c.noteAssigned(n.X)
		case *ast.RangeStmt:
			c.noteAssigned(n.Key, n.Value)
			if n.Value != nil {
				c.noteOnArray(n.X, func(u *usage) { u.indexed = true })
			}
		case *ast.IndexExpr:
			if c.info.Types[n.Index].Value == nil {
				c.noteOnArray(n.X, func(u *usage) { u.indexed = true })
			}
		case *ast.SliceExpr:
			c.noteOnArray(n.X, markAddressed)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				c.note(n.X, markAddressed)
			}
		case *ast.SelectorExpr:
			if c.takesAddress(n) {
				c.note(n.X, markAddressed)
			}
		case *ast.CallExpr:
			leavesEarly = leavesEarly || c.loader.builtInCalled(n) == "panic"
		}
	}
	return leavesEarly
}

func markAddressed(u *usage) { u.addressed = true }

// takesAddress reports whether e is a method whose receiver points into e.X.
func (c *compiler) takesAddress(e *ast.SelectorExpr) bool {
	selection := c.info.Selections[e]
	if selection == nil || selection.Kind() != types.MethodVal || isPointer(c.typeOf(e.X)) {
		return false
	}
	return isPointer(selection.Obj().(*types.Func).Signature().Recv().Type())
}

func (c *compiler) noteAssigned(targets ...ast.Expr) {
	for _, e := range targets {
		if v, inArray := c.holder(e); v != nil {
			u := c.usage[v]
			u.assigned, u.addressed = u.assigned+1, u.addressed || inArray
			c.usage[v] = u
		}
	}
}

func (c *compiler) noteOnArray(e ast.Expr, change func(*usage)) {
	if isArray(c.typeOf(e)) {
		c.note(e, change)
	}
}

func (c *compiler) note(e ast.Expr, change func(*usage)) {
	if v, _ := c.holder(e); v != nil {
		u := c.usage[v]
		change(&u)
		c.usage[v] = u
	}
}

// holder returns the variable that e is part of, or nil, and whether e is inside an array.
func (c *compiler) holder(e ast.Expr) (v *types.Var, inArray bool) {
	for {
		switch part := ast.Unparen(e).(type) {
		case *ast.Ident:
			v, _ = c.info.Uses[part].(*types.Var)
			return v, inArray
		case *ast.SelectorExpr:
			if selection := c.info.Selections[part]; selection == nil || selection.Indirect() {
				return nil, false
			}
			e = part.X
		case *ast.IndexExpr:
			if e, inArray = part.X, true; !isArray(c.typeOf(e)) {
				return nil, false
			}
		default:
			return nil, false
		}
	}
}

func isArray(t types.Type) bool   { return underlyingIs[*types.Array](t) }
func isPointer(t types.Type) bool { return underlyingIs[*types.Pointer](t) }

func underlyingIs[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, is := t.Underlying().(T)
	return is
}

// declare brings a variable to life with the value of a place.
func (c *compiler) declare(v *types.Var, from *place) {
	t, u := c.of(v.Type()), c.usage[v]
	p := &place{shape: c.shapeOf(t, v.Pos()), goType: t}
	switch {
	case u.isFixed() && from.stable:
		p.selector, p.indices, p.stable = from.selector, from.indices, true
	case u.isFixed() && u.indexed:
		p = c.copyOf(from)
		p = &place{shape: p.shape, goType: t, selector: p.selector, indices: p.indices, stable: true}
	case u.addressed || u.indexed:
		initial := c.load(from)
		c.at(v.Pos())
		p = c.local(v.Name(), t, p.shape, initial)
	case u.isFixed():
		p.value = c.load(from)
	default:
		for _, leaf := range c.load(from) {
			p.registers = append(p.registers, c.register(leaf))
		}
	}
	c.variables[v] = p
}

func (c *compiler) declareValue(v *types.Var, initial value) {
	c.declare(v, c.valuePlace(c.of(v.Type()), v.Pos(), initial))
}

func (c *compiler) declareZero(v *types.Var) {
	c.declareValue(v, c.zero(c.shapeOf(c.of(v.Type()), v.Pos())))
}

func (c *compiler) variable(v *types.Var, at token.Pos) *place {
	if v.Kind() == types.PackageVar {
		return c.table(v, at)
	}
	if c.variables[v] == nil { // its declaration was refused, but what is done with it may be wrong too
		if _, err := c.shapes.part(c.of(v.Type())); err != nil && c.failed {
			panic(refusal{})
		}
		c.variables[v] = c.local(v.Name(), c.of(v.Type()), c.shapeOf(c.of(v.Type()), at), nil)
	}
	return c.variables[v]
}
