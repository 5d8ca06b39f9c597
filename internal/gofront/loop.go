package gofront

// Every form of for.

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weft/weft/internal/ir"
)

// loop is a node in the tree of loops, of which nil is the top.
type loop struct {
	outer  *loop
	header ir.Block
}

func (l *loop) contains(inner *loop) bool {
	for inner != l && inner != nil {
		inner = inner.outer
	}
	return inner == l
}

// repeat lowers a loop. The condition and the step after each round may be nil.
func (c *compiler) repeat(label *ast.Ident, cond func() ir.Value, body, post func()) *loop {
	l, merge, next := &loop{c.loop, c.NewBlock()}, c.NewBlock(), c.NewBlock()
	if c.dead { // after a call that never returns
		return l
	}
	statement := c.pos
	c.Jump(l.header)
	c.At, c.loop = l.header, l
	c.Block(l.header).Header = ir.Header{Construct: ir.Loop, Merge: merge, Continue: next}
	c.flowInto(c.NewBlock()) // the condition may head constructs of its own
	if cond != nil {
		if holds := cond(); !c.is(holds, 1) {
			first := c.NewBlock()
			c.Branch(holds, first, merge)
			c.start(first)
		}
	}
	c.targets = append(c.targets, target{label, merge, next})
	body()
	c.targets = c.targets[:len(c.targets)-1]
	c.flowInto(next)
	if c.at(statement); !c.dead && post != nil { // the step is on the loop's line, not on the last of its body
		post()
	}
	c.leave(l.header)
	c.ssa.Seal(l.header)
	c.loop = l.outer
	c.start(merge)
	return l
}

// count runs body for each integer from 0 up to n.
func (c *compiler) count(n ir.Value, label *ast.Ident, body func(i ir.Value)) {
	counter := c.register(c.like(n, 0))
	var i ir.Value
	c.repeat(label, func() ir.Value {
		i = c.read(counter)
		return c.test(c.bySign(n, ir.OpSLt, ir.OpULt), i, n)
	}, func() { body(i) }, func() { c.write(counter, c.add(i, c.like(i, 1))) })
}

func (c *compiler) forStatement(s *ast.ForStmt, label *ast.Ident) {
	c.statement(s.Init)
	var cond func() ir.Value
	if s.Cond != nil {
		cond = func() ir.Value { return c.condition(s.Cond) }
	}
	l := c.repeat(label, cond, func() { c.statements(s.Body.List) }, func() {
		if step, is := s.Post.(*ast.IncDecStmt); is && c.isBoundedStep(step, s.Cond) {
			c.step(step, false)
		} else {
			c.statement(s.Post)
		}
	})
	// Each round has its own copy of what the loop declares, which only a pointer can tell.
	if init, is := s.Init.(*ast.AssignStmt); is {
		for _, e := range init.Lhs {
			if v := c.defined(e); c.usage[v].addressed && c.variables[v] != nil {
				node, _ := c.ScalarBits(c.variables[v].selector)
				c.rootOf(uint32(node)).loop = l
			}
		}
	}
}

// isBoundedStep recognizes i++ after i < n, and i-- after i > n, where nothing else changes i.
func (c *compiler) isBoundedStep(step *ast.IncDecStmt, cond ast.Expr) bool {
	test, isBinary := cond.(*ast.BinaryExpr)
	name, isName := step.X.(*ast.Ident)
	if !isBinary || !isName || (step.Tok != token.INC || test.Op != token.LSS) && (step.Tok != token.DEC || test.Op != token.GTR) {
		return false
	}
	tested, _ := test.X.(*ast.Ident)
	v, _ := c.info.Uses[name].(*types.Var)
	return c.info.Uses[tested] == v && c.usage[v] == usage{assigned: 1}
}

func (c *compiler) rangeStatement(s *ast.RangeStmt, label *ast.Ident) {
	var n ir.Value
	var element func(ir.Value) *place
	ok := c.attempt(func() { n, element = c.rangeOperand(s) })
	if !ok {
		n = c.unknown(ir.I32)
	}
	c.count(n, label, func(i ir.Value) {
		if ok {
			c.attempt(func() {
				values := []value{{i}, nil}
				if !isBlank(s.Value) {
					values[1] = c.load(element(i))
				}
				c.hoist(s.Key, s.Value)
				c.assignValues([]ast.Expr{s.Key, s.Value}, values)
			})
		}
		c.statements(s.Body.List)
	})
}

// rangeOperand returns how many rounds there are, and how to find the element for one.
func (c *compiler) rangeOperand(s *ast.RangeStmt) (n ir.Value, element func(i ir.Value) *place) {
	c.hoist(s.X)
	t := c.typeOf(s.X)
	if length, isArray := arrayLength(t); isArray {
		if isBlank(s.Value) {
			return c.integer(length), nil
		}
		array := c.place(s.X)
		if array.kind == pointerShape {
			array = c.indirect(array, s.X.Pos())
		} else {
			array = c.copyOf(array)
		}
		return c.integer(length), func(i ir.Value) *place { return c.element(array, i) }
	}
	if underlyingIs[*types.Signature](t) {
		panic(c.refusef(s.X.Pos(), "a kernel cannot range over a function: range over an int, an array or a slice"))
	}
	if !underlyingIs[*types.Slice](t) {
		var counted *shape
		if !isBlank(s.Key) {
			counted, _ = c.shapes.of(c.typeOf(s.Key))
		}
		return c.evalAs(s.X, counted)[0], nil
	}
	slice, elem := c.sliceOperand(s.X)
	return slice[lengthLeaf], func(i ir.Value) *place { return c.sliceElement(slice, elem, i, s.X.Pos()) }
}
