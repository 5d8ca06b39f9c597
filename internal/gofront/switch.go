package gofront

// Switch statements.

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/weft/weft/internal/ir"
)

func (c *compiler) switchStatement(s *ast.SwitchStmt, label *ast.Ident) {
	if c.statement(s.Init); c.dead {
		return
	}
	clauses := make([]*ast.CaseClause, len(s.Body.List))
	for i, clause := range s.Body.List {
		clauses[i] = clause.(*ast.CaseClause)
	}
	var tag *place
	if s.Tag != nil && !c.attempt(func() {
		c.hoist(s.Tag)
		p := c.place(s.Tag)
		tag = c.valuePlace(p.goType, s.Tag.Pos(), c.load(p))
	}) {
		for _, clause := range clauses {
			c.choose(c.unknown(ir.Bool), func() { c.statements(clause.Body) }, nil)
		}
		return
	}
	merge := c.openRegion()
	c.targets = append(c.targets, target{label: label, merge: merge})
	if slices.ContainsFunc(clauses, fallsThrough) {
		c.runInTurn(tag, clauses)
	} else {
		c.dispatch(tag, clauses, func(i int) { c.statements(clauses[i].Body) })
	}
	c.targets = c.targets[:len(c.targets)-1]
	c.flowInto(merge)
}

func fallsThrough(clause *ast.CaseClause) bool {
	for _, s := range slices.Backward(clause.Body) {
		for labelled, is := s.(*ast.LabeledStmt); is; labelled, is = s.(*ast.LabeledStmt) {
			s = labelled.Stmt
		}
		if _, empty := s.(*ast.EmptyStmt); !empty {
			branch, is := s.(*ast.BranchStmt)
			return is && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}

// runInTurn first finds the number of the clause, and then tests it before each body.
func (c *compiler) runInTurn(tag *place, clauses []*ast.CaseClause) {
	chosen := c.register(c.integer(-1))
	c.dispatch(tag, clauses, func(i int) { c.write(chosen, c.integer(i)) })
	for i, clause := range clauses {
		if c.dead {
			return
		}
		c.choose(c.test(ir.OpIEq, c.read(chosen), c.integer(i)), func() {
			if c.statements(clause.Body); !c.dead && fallsThrough(clause) {
				c.write(chosen, c.integer(i+1))
			}
		}, nil)
	}
}

// dispatch calls run for each clause, in the code that runs if that one is chosen. The tag may be nil.
func (c *compiler) dispatch(tag *place, clauses []*ast.CaseClause, run func(clause int)) {
	otherwise := func() {
		if i := slices.IndexFunc(clauses, func(clause *ast.CaseClause) bool { return clause.List == nil }); i >= 0 {
			run(i)
		}
	}
	if c.isTable(tag, clauses) {
		c.jumpTable(tag, clauses, run, otherwise)
		return
	}
	var from func(i int)
	from = func(i int) {
		switch {
		case i == len(clauses):
			otherwise()
		case clauses[i].List == nil:
			from(i + 1)
		default:
			c.choose(c.matches(tag, clauses[i].List), func() { run(i) }, func() { from(i + 1) })
		}
	}
	from(0)
}

// matches evaluates the cases of a clause until one holds.
func (c *compiler) matches(tag *place, cases []ast.Expr) ir.Value {
	holds := func(e ast.Expr) ir.Value {
		if tag == nil {
			return c.condition(e)
		}
		v := c.operands([]ast.Expr{e}, []*shape{tag.shape})[0]
		return c.equal(tag.shape, tag.value, v)
	}
	found := c.register(holds(cases[0]))
	for _, e := range cases[1:] {
		if c.isHarmless(e) {
			c.write(found, c.op2(ir.OpOr, c.read(found), holds(e)))
		} else {
			c.choose(c.op1(ir.OpNot, c.read(found)), func() { c.write(found, holds(e)) }, nil)
		}
	}
	return c.read(found)
}

// isTable reports whether an integer of up to 32 bits that is not known now is compared with constants only.
func (c *compiler) isTable(tag *place, clauses []*ast.CaseClause) bool {
	if tag == nil || !tag.ir.IsInt() || tag.ir.Bits() > 32 || c.ConstOf(tag.value[0]) != 0 {
		return false
	}
	return !slices.ContainsFunc(clauses, func(clause *ast.CaseClause) bool {
		return slices.ContainsFunc(clause.List, func(e ast.Expr) bool { return c.info.Types[e].Value == nil })
	})
}

func (c *compiler) jumpTable(tag *place, clauses []*ast.CaseClause, run func(clause int), otherwise func()) {
	var cases []ir.Case
	arms, seen := make([]ir.Block, len(clauses)), map[uint64]bool{}
	for i, clause := range clauses {
		for _, e := range clause.List {
			// Go lets cases repeat where the tag's type is a parameter.
			if bits, _ := c.ScalarBits(c.resize(c.evalAs(e, tag.shape)[0], ir.I32)); !seen[bits] {
				if seen[bits] = true; arms[i] == 0 {
					arms[i] = c.NewBlock()
				}
				cases = append(cases, ir.Case{Value: bits, Target: arms[i]})
			}
		}
	}
	selector := c.resize(tag.value[0], ir.I32)
	merge, rest := c.openSelection(), c.NewBlock()
	c.Switch(selector, rest, cases)
	for i, arm := range arms {
		if arm != 0 {
			c.start(arm)
			run(i)
			c.leave(merge)
		}
	}
	c.start(rest)
	otherwise()
	c.flowInto(merge)
}
