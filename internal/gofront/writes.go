package gofront

// Finding where the host may change a package-level variable, which a kernel would not see.
//
// Each use of the variable is followed outwards through its expression. A pointer or a
// slice that leads into it is followed on through variables, parameters and results,
// without regard to order. Where it goes anywhere else, it counts as written through.
// Code that only kernels reach is left out: lowering refuses its writes exactly.
//
// The host's imports are not loaded, so its code is only partly typed. That is why
// the types along the way are derived from the variable's own.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// change is a place where a variable is written, or where it escapes and so may be.
type change struct {
	at      token.Pos
	escapes bool
}

// alias is an expression that is part of a table, or may lead into one.
type alias struct {
	ast.Expr
	t      types.Type
	inside bool // it is the table's own memory
}

// maxAliasTypes bounds the types that one variable is followed with, since faulty code can make them grow for ever.
const maxAliasTypes = 16

type writeFinder struct {
	*hostCode
	followed map[holding][]types.Type
	work     []alias
	found    change
}

// holding is a variable, or one result of a function.
type holding struct {
	object types.Object
	result int
}

// findChange returns a place where the host may change v, which is zero if there is none.
func (h *hostCode) findChange(v *types.Var) change {
	w := &writeFinder{hostCode: h, followed: map[holding][]types.Type{}}
	for _, e := range h.usesOf(v) {
		w.work = append(w.work, alias{e, v.Type(), true})
	}
	for ; len(w.work) > 0 && w.found.at == 0; w.work = w.work[1:] {
		w.follow(w.work[0])
	}
	return w.found
}

func (w *writeFinder) escape(a alias) { w.found = change{a.Pos(), true} }

func (w *writeFinder) follow(a alias) {
	for {
		outer, t, inside := w.widen(a)
		if outer == nil {
			break
		}
		if a = (alias{outer, t, inside}); t == nil {
			w.escape(a)
			return
		}
	}
	switch selector, isMethod := w.parents[a.Expr].(*ast.SelectorExpr); {
	case slices.Contains(targetsOf(w.parents[a.Expr]), a.Expr):
		if a.inside {
			w.found = change{at: a.Pos()}
		}
	case isMethod:
		w.callMethod(a, selector)
	case holdsPointer(a.t):
		w.handOn(a)
	}
}

// widen returns the expression around a that is a part of it or leads into it, or nil. Its type is nil if it is unknown.
func (w *writeFinder) widen(a alias) (outer ast.Expr, t types.Type, inside bool) {
	switch e := w.parents[a.Expr].(type) {
	case *ast.ParenExpr:
		return e, a.t, a.inside
	case *ast.StarExpr:
		return e, elementOf(a.t), true
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return e, types.NewPointer(a.t), false
		}
	case *ast.IndexExpr:
		if e.X == a.Expr {
			return e, elementOf(pointee(a.t)), a.inside || !isArray(a.t)
		}
	case *ast.SliceExpr:
		if elem := elementOf(pointee(a.t)); e.X == a.Expr && elem != nil && !underlyingIs[*types.Slice](a.t) {
			return e, types.NewSlice(elem), false
		} else if e.X == a.Expr {
			return e, a.t, false
		}
	case *ast.SelectorExpr:
		if field, _, indirect := w.member(a.t, e.Sel); field != nil && !isFunc(field) {
			return e, field.Type(), a.inside || indirect
		}
	}
	return nil, nil, false
}

func targetsOf(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	}
	return nil
}

func (w *writeFinder) callMethod(a alias, selector *ast.SelectorExpr) {
	method, path, _ := w.member(a.t, selector.Sel)
	if method == nil { // built-in packages are only partly checked
		if holdsPointer(a.t) || w.hasPointerMethod(selector.Sel.Name) {
			w.escape(a)
		}
		return
	}
	receiver := method.(*types.Func).Signature().Recv().Type()
	switch {
	case !holdsPointer(receiver), fxName(receiver) != "": // a curve is only read
	case len(path) == 1 && types.IsInterface(receiver):
		w.escape(a)
	default:
		w.pass(alias{Expr: a.Expr, t: receiver}, method, func(s *types.Signature) *types.Var { return s.Recv() })
	}
}

// handOn follows a value that holds a pointer to where it goes.
func (w *writeFinder) handOn(a alias) {
	switch n := w.parents[a.Expr].(type) {
	case *ast.BinaryExpr, *ast.ExprStmt, *ast.IndexExpr, *ast.SliceExpr, *ast.UnaryExpr, *ast.SwitchStmt, *ast.CaseClause:
	case *ast.AssignStmt:
		w.assign(a, n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		w.assign(a, namesIn(n), n.Values)
	case *ast.RangeStmt:
		if elem := elementOf(pointee(a.t)); elem == nil {
			w.escape(a)
		} else if n.Value != nil && holdsPointer(elem) {
			w.bind(alias{Expr: a.Expr, t: elem}, n.Value)
		}
	case *ast.KeyValueExpr:
		w.enclose(a, w.parents[n].(ast.Expr))
	case *ast.CompositeLit:
		w.enclose(a, n)
	case *ast.CallExpr:
		w.argument(a, n)
	case *ast.ReturnStmt:
		w.result(a, n)
	default:
		w.escape(a)
	}
}

// enclose goes on with a literal or a conversion that a is in.
func (w *writeFinder) enclose(a alias, outer ast.Expr) {
	if t := w.info.TypeOf(outer); t == nil || types.IsInterface(t) || underlyingIs[*types.Basic](t) {
		w.escape(a)
	} else {
		w.work = append(w.work, alias{Expr: outer, t: t})
	}
}

func (w *writeFinder) assign(a alias, targets, sources []ast.Expr) {
	if i := slices.Index(sources, a.Expr); i >= 0 && len(targets) == len(sources) {
		w.bind(a, targets[i])
	} else {
		w.escape(a)
	}
}

func (w *writeFinder) bind(a alias, target ast.Expr) {
	if name, _ := target.(*ast.Ident); !isBlank(target) {
		v, _ := w.info.ObjectOf(name).(*types.Var)
		w.hold(a, v)
	}
}

// hold goes on with the uses of a variable that a is assigned to, which is nil for anything but a variable.
func (w *writeFinder) hold(a alias, v *types.Var) {
	if v == nil || v.Kind() == types.ResultVar {
		w.escape(a)
	} else if w.isNew(a, holding{object: v}) {
		for _, e := range w.usesOf(v) {
			w.work = append(w.work, alias{Expr: e, t: a.t})
		}
	}
}

func (w *writeFinder) isNew(a alias, h holding) bool {
	switch known := w.followed[h]; {
	case slices.ContainsFunc(known, func(t types.Type) bool { return types.Identical(t, a.t) }):
	case len(known) == maxAliasTypes:
		w.escape(a)
	default:
		w.followed[h] = append(known, a.t)
		return true
	}
	return false
}

func (w *writeFinder) argument(a alias, call *ast.CallExpr) {
	i, elem := slices.Index(call.Args, a.Expr), elementOf(a.t)
	plain := elem != nil && !holdsPointer(elem)
	name, selector := calleeName(call.Fun)
	switch builtIn := w.builtInCalled(call); {
	case builtIn == "len", builtIn == "cap", plain && i == 1 && (builtIn == "copy" || builtIn == "append" && call.Ellipsis.IsValid()):
	case i == 0 && (builtIn == "copy" || builtIn == "clear"):
		w.found = change{at: a.Pos()}
	case w.info.Types[call.Fun].IsType():
		w.enclose(a, call)
	case plain && w.onlyReads(selector):
	case w.info.Selections[selector] != nil && w.info.Selections[selector].Kind() != types.MethodVal:
		w.escape(a)
	default:
		w.pass(a, w.info.Uses[name], func(s *types.Signature) *types.Var {
			if last := s.Params().Len() - 1; i < 0 || i > last || i == last && s.Variadic() && !call.Ellipsis.IsValid() {
				return nil
			}
			return s.Params().At(i)
		})
	}
}

// onlyReads knows the standard functions that a host commonly shows, copies or searches a table with.
func (w *writeFinder) onlyReads(selector *ast.SelectorExpr) bool {
	if selector == nil {
		return false
	}
	qualifier, _ := selector.X.(*ast.Ident)
	imported, is := w.info.Uses[qualifier].(*types.PkgName)
	if !is {
		return false
	}
	switch name := selector.Sel.Name; imported.Imported().Path() {
	case "fmt", "log":
		return strings.Contains(strings.ToLower(name), "print") || strings.HasPrefix(name, "Fatal") || name == "Errorf"
	case "slices", "bytes":
		return slices.Contains([]string{"BinarySearch", "Clone", "Compare", "Contains", "Equal", "Index", "Max", "Min"}, name)
	}
	return false
}

// pass goes on with a parameter, if the callee is a function of the user's.
func (w *writeFinder) pass(a alias, callee types.Object, param func(*types.Signature) *types.Var) {
	var v *types.Var
	if fn, is := callee.(*types.Func); is {
		if d := w.decls[fn.Pos()]; d != nil && !d.file.pkg.builtIn && d.node.(*ast.FuncDecl).Body != nil {
			v = param(fn.Origin().Signature())
		}
	}
	w.hold(a, v)
}

// result goes on with the calls of the function that returns a.
func (w *writeFinder) result(a alias, statement *ast.ReturnStmt) {
	fn, i := w.functionOf(statement), slices.Index(statement.Results, a.Expr)
	if fn == nil {
		w.escape(a)
		return
	}
	if !w.isNew(a, holding{fn, i}) {
		return
	}
	for _, use := range w.usesOf(fn) {
		call, _ := w.parents[use].(*ast.CallExpr)
		returned := alias{Expr: call, t: a.t}
		switch assignment, isAssigned := w.parents[call].(*ast.AssignStmt); {
		case call == nil || call.Fun != use:
			w.escape(a)
		case len(statement.Results) == 1:
			w.work = append(w.work, returned)
		case isAssigned && len(assignment.Lhs) == len(statement.Results):
			w.bind(returned, assignment.Lhs[i])
		default:
			w.escape(returned)
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, is := t.Underlying().(*types.Pointer); is {
		return pointer.Elem()
	}
	return t
}

// elementOf returns nil for a type that has no elements.
func elementOf(t types.Type) types.Type {
	if container, is := t.Underlying().(interface{ Elem() types.Type }); is {
		return container.Elem()
	}
	return nil
}

// holdsPointer reports whether a copy of a t may lead to other memory.
func holdsPointer(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid || t.Kind() == types.UnsafePointer
	case *types.Array:
		return holdsPointer(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return holdsPointer(f.Type()) })
	}
	return true
}
