package gofront

// Statements, other than loops and switches.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// target is a statement that break or continue can refer to.
type target struct {
	label       *ast.Ident
	merge, next ir.Block // a switch has no next
}

func (c *compiler) statements(list []ast.Stmt) {
	for _, s := range list {
		c.statement(s)
	}
}

// statement does nothing for nil, or where nothing reaches.
func (c *compiler) statement(s ast.Stmt) {
	if s != nil && !c.dead {
		c.at(s.Pos())
		c.attempt(func() { c.labelled(s, nil) })
	}
}

func (c *compiler) labelled(s ast.Stmt, label *ast.Ident) {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		c.labelled(s.Stmt, s.Label)
	case *ast.BlockStmt:
		c.statements(s.List)
	case *ast.ExprStmt:
		c.hoist(s.X)
		c.tuple(s.X)
	case *ast.DeclStmt:
		c.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			c.assign(s.Lhs, s.Rhs)
		} else {
			c.update(s)
		}
	case *ast.IncDecStmt:
		c.step(s, true)
	case *ast.IfStmt:
		c.ifStatement(s)
	case *ast.ForStmt:
		c.forStatement(s, label)
	case *ast.RangeStmt:
		c.rangeStatement(s, label)
	case *ast.SwitchStmt:
		c.switchStatement(s, label)
	case *ast.BranchStmt:
		c.branch(s)
	case *ast.ReturnStmt:
		c.returnStatement(s)
	case *ast.GoStmt:
		c.errorf(s.Pos(), noGoroutines)
	case *ast.DeferStmt:
		c.errorf(s.Pos(), noDefer)
	case *ast.SendStmt, *ast.SelectStmt:
		c.errorf(s.Pos(), noChannels)
	case *ast.TypeSwitchStmt:
		c.errorf(s.Pos(), noInterfaces)
	}
}

func (c *compiler) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			if names = append(names, name); spec.Values == nil && name.Name != "_" {
				c.attempt(func() { c.declareZero(c.info.Defs[name].(*types.Var)) })
			}
		}
		if spec.Values != nil {
			c.attempt(func() { c.assign(names, spec.Values) })
		}
	}
}

func isBlank(e ast.Expr) bool {
	name, isName := ast.Unparen(e).(*ast.Ident)
	return e == nil || isName && name.Name == "_"
}

func (c *compiler) assign(targets, sources []ast.Expr) {
	shapes := make([]*shape, len(targets))
	for i, e := range targets {
		if !isBlank(e) {
			shapes[i], _ = c.shapes.part(c.typeOf(e)) // what is wrong with the source tells more
		}
	}
	if shapes[0] == nil && c.info.Types[sources[0]].IsNil() {
		c.shapeOfExpr(targets[0])
	}
	c.hoist(targets...)
	c.assignValues(targets, c.operands(sources, shapes))
}

// assignValues finds all the places before it stores to any.
func (c *compiler) assignValues(targets []ast.Expr, values []value) {
	places, positions := make([]*place, len(targets)), make([]token.Pos, len(targets))
	for i, e := range targets {
		if !isBlank(e) && c.defined(e) == nil {
			places[i] = c.place(e)
			positions[i] = c.pos
		}
	}
	for i, e := range targets {
		switch {
		case places[i] != nil:
			c.at(positions[i])
			c.store(places[i], values[i])
		case !isBlank(e):
			c.declareValue(c.defined(e), values[i])
		}
	}
}

// defined returns the variable that e declares, or nil.
func (c *compiler) defined(e ast.Expr) *types.Var {
	name, _ := e.(*ast.Ident)
	v, _ := c.info.Defs[name].(*types.Var)
	return v
}

// update lowers x op= y.
func (c *compiler) update(s *ast.AssignStmt) {
	c.hoist(s.Lhs[0], s.Rhs[0])
	p := c.place(s.Lhs[0])
	op := s.Tok - token.ADD_ASSIGN + token.ADD
	c.store(p, value{c.operate(op, p.shape, c.load(p)[0], s.Rhs[0], s.TokPos)})
}

// step lowers x++ and x--.
func (c *compiler) step(s *ast.IncDecStmt, mayOverflow bool) {
	c.hoist(s.X)
	p := c.place(s.X)
	x, op := c.load(p)[0], token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	one := c.like(x, 1)
	if p.ir.IsFloat() {
		one = c.floatLike(x, 1)
	}
	c.at(s.TokPos)
	c.store(p, value{c.arithmetic(op, mayOverflow && p.isWide(), x, one)})
}

func (c *compiler) ifStatement(s *ast.IfStmt) {
	if c.statement(s.Init); c.dead {
		return
	}
	var otherwise func()
	if s.Else != nil {
		otherwise = func() { c.statement(s.Else) }
	}
	c.choose(c.condition(s.Cond), func() { c.statements(s.Body.List) }, otherwise)
}

func (c *compiler) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		panic(c.refusef(s.Pos(), noGoto))
	}
	for _, t := range slices.Backward(c.targets) {
		switch {
		case s.Label != nil && (t.label == nil || t.label.Name != s.Label.Name):
		case s.Tok == token.BREAK:
			c.leave(t.merge)
			return
		case s.Tok == token.CONTINUE && t.next != 0:
			c.leave(t.next)
			return
		}
	}
}
