package main

// From a syntax tree to a kernel. As in SQL, narrow integers are widened, and an
// integer that meets a float becomes one. Package build finds the type errors.

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
)

type translator struct {
	*build.Builder
	row     build.Value
	columns map[string]build.Buffer
	err     error
}

// translate returns a kernel that stores the expression's value for each row in
// "result", whose type it returns too, and sums them in "total". True counts as 1.
func translate(source string, input table) (*weft.Module, build.Type, error) {
	tree, err := parser.ParseExpr(source)
	if err != nil {
		return nil, 0, err
	}
	b := build.New("expression")
	t := translator{Builder: b, row: b.GlobalID(0), columns: map[string]build.Buffer{}}
	for _, c := range input.columns {
		t.columns[c.name] = b.Input(c.name, c.typ)
	}
	result := t.value(tree)
	if t.err != nil {
		return nil, 0, t.err
	}
	b.Store(b.Output("result", result.Type()), t.row, result)
	term := result
	if result.Type() == build.Bool {
		term = b.Select(result, b.Const(build.Int32, 1), b.Const(build.Int32, 0))
	}
	b.Reduce(b.Reduction("total", build.Float32, build.Sum), b.Convert(build.Float32, term))
	module, err := b.Module()
	return module, result.Type(), err
}

// value translates a node, and blames it for the builder's first mistake.
func (t *translator) value(node ast.Expr) build.Value {
	sound := t.Err() == nil
	x := t.translate(node)
	if err := t.Err(); err != nil && sound {
		return t.fail(node, "%w", errors.Unwrap(err))
	}
	return x
}

func (t *translator) fail(node ast.Expr, format string, args ...any) build.Value {
	if t.err == nil {
		t.err = fmt.Errorf("at byte %d: %w", node.Pos(), fmt.Errorf(format, args...))
	}
	return build.Value{}
}

func (t *translator) translate(node ast.Expr) build.Value {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return t.value(node.X)
	case *ast.BasicLit:
		return t.literal(node)
	case *ast.Ident:
		return t.column(node)
	case *ast.UnaryExpr:
		return t.unary(node)
	case *ast.BinaryExpr:
		return t.binary(node)
	case *ast.CallExpr:
		return t.call(node)
	}
	return t.fail(node, "there can only be columns, numbers, operators and calls")
}

func (t *translator) literal(node *ast.BasicLit) build.Value {
	if n, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
		return t.Const(build.Int32, float64(n))
	}
	if x, err := strconv.ParseFloat(node.Value, 64); err == nil {
		return t.Const(build.Float32, x)
	}
	return t.fail(node, "%s is not a number that fits", node.Value)
}

func (t *translator) column(node *ast.Ident) build.Value {
	buf, found := t.columns[node.Name]
	if !found {
		return t.fail(node, "there is no column %s", node.Name)
	}
	x := t.Load(buf, t.row)
	if x.Type() == build.Bool || x.Type() == build.Float32 {
		return x
	}
	return t.Convert(build.Int32, x)
}

func (t *translator) unary(node *ast.UnaryExpr) build.Value {
	switch x := t.value(node.X); {
	case node.Op == token.SUB:
		return t.Neg(x)
	case node.Op == token.NOT && x.Type() == build.Bool:
		return t.Not(x)
	default:
		return t.fail(node, "there is no operator %v for %v", node.Op, x.Type())
	}
}

var operators = map[token.Token]func(b *build.Builder, x, y build.Value) build.Value{
	token.ADD: (*build.Builder).Add, token.SUB: (*build.Builder).Sub,
	token.MUL: (*build.Builder).Mul, token.QUO: (*build.Builder).Div, token.REM: (*build.Builder).Rem,
	token.EQL: (*build.Builder).Eq, token.LSS: (*build.Builder).Lt, token.LEQ: (*build.Builder).Le,
	token.NEQ: (*build.Builder).Ne, token.GTR: (*build.Builder).Gt, token.GEQ: (*build.Builder).Ge,
}

func (t *translator) binary(node *ast.BinaryExpr) build.Value {
	if node.Op == token.LAND || node.Op == token.LOR {
		return t.shortCircuit(node)
	}
	operator, found := operators[node.Op]
	if !found {
		return t.fail(node, "there is no operator %v", node.Op)
	}
	x, y := t.value(node.X), t.value(node.Y)
	if x.Type() == build.Float32 || y.Type() == build.Float32 {
		x, y = t.float(x), t.float(y)
	}
	return operator(t.Builder, x, y)
}

// shortCircuit uses a branch, so that the left side can guard a division on the right.
func (t *translator) shortCircuit(node *ast.BinaryExpr) build.Value {
	undecided := t.value(node.X)
	result := t.Var(undecided)
	if node.Op == token.LOR {
		undecided = t.Not(undecided)
	}
	t.If(undecided, func() { t.Set(result, t.value(node.Y)) })
	return t.Get(result)
}

func (t *translator) call(node *ast.CallExpr) build.Value {
	name, isName := node.Fun.(*ast.Ident)
	if !isName {
		return t.fail(node, "only a name can be called")
	}
	args := make([]build.Value, len(node.Args))
	for i, arg := range node.Args {
		args[i] = t.float(t.value(arg))
	}
	return t.Call(name.Name, args...)
}

func (t *translator) float(x build.Value) build.Value {
	if x.Type() == build.Int32 {
		return t.Convert(build.Float32, x)
	}
	return x
}
