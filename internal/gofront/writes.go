package gofront

// Finding where the host changes a package-level variable, which a kernel would not see.
//
// Assignments are found anywhere. In init and main, where tables are filled and flags
// are bound, handing on a pointer or a slice of the variable counts too.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// suspect is a name that may be that of a package-level variable which is written.
type suspect struct {
	name   *ast.Ident
	handed ast.Expr // the argument or the method that may write, or nil for an assignment
}

// keepWriters keeps the functions that seem to write to a variable which a kernel may
// read, so that they are type-checked. What else those functions need does not matter.
func (l *loader) keepWriters() (suspects []suspect) {
	variables := map[string]bool{}
	l.eachUserDecl(func(d *decl) {
		if spec, is := d.node.(*ast.ValueSpec); is && d.kept && d.group.Tok == token.VAR {
			for _, name := range spec.Names {
				variables[name.Name] = name.Name != "_"
			}
		}
	})
	if len(variables) == 0 {
		return nil
	}
	l.eachUserDecl(func(d *decl) {
		note := func(target, handed ast.Expr) {
			for _, name := range namesOnPath(target) {
				if variables[name.Name] {
					d.kept, suspects = true, append(suspects, suspect{name, handed})
				}
			}
		}
		for n := range ast.Preorder(d.node) {
			for _, target := range targetsOf(n) {
				note(target, nil)
			}
			if call, isCall := n.(*ast.CallExpr); isCall && d.runsAtStart() {
				for _, arg := range handedBy(call) {
					note(arg, arg)
				}
				if method, is := call.Fun.(*ast.SelectorExpr); is {
					note(method.X, method)
				}
			}
		}
	})
	return suspects
}

func (d *decl) runsAtStart() bool {
	fn, isFunc := d.node.(*ast.FuncDecl)
	return isFunc && fn.Recv == nil && (fn.Name.Name == "init" || fn.Name.Name == "main")
}

// handedBy returns the arguments that a call may write through.
func handedBy(call *ast.CallExpr) []ast.Expr {
	if name, isName := call.Fun.(*ast.Ident); isName && (name.Name == "len" || name.Name == "cap" || name.Name == "copy") {
		return nil
	}
	return call.Args
}

func (l *loader) eachUserDecl(visit func(*decl)) {
	for _, p := range l.loaded {
		for _, f := range p.files {
			for _, d := range f.decls {
				if !p.builtIn {
					visit(d)
				}
			}
		}
	}
}

// targetsOf returns what a statement or a call plainly writes to.
func targetsOf(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	case *ast.CallExpr:
		if name, isName := n.Fun.(*ast.Ident); isName && (name.Name == "copy" || name.Name == "clear") {
			return n.Args[:min(1, len(n.Args))]
		}
	}
	return nil
}

// namesOnPath returns c, b and a for a.b[i].c: syntax does not tell which of them is the variable.
func namesOnPath(e ast.Expr) (names []*ast.Ident) {
	for {
		switch part := ast.Unparen(e).(type) {
		case *ast.Ident:
			names = append(names, part)
			return names
		case *ast.SelectorExpr:
			e, names = part.X, append(names, part.Sel)
		case *ast.IndexExpr:
			e = part.X
		case *ast.SliceExpr:
			e = part.X
		case *ast.StarExpr:
			e = part.X
		case *ast.UnaryExpr:
			e = part.X
		default:
			return nil
		}
	}
}

// findWrites notes the first write to each package-level variable.
func (l *loader) findWrites(suspects []suspect) {
	l.writes = map[*types.Var]token.Pos{}
	for _, s := range suspects {
		if v, is := l.info.Uses[s.name].(*types.Var); is && v.Kind() == types.PackageVar && l.writes[v] == 0 && l.canWrite(s.handed) {
			l.writes[v] = s.name.Pos()
		}
	}
}

func (l *loader) canWrite(handed ast.Expr) bool {
	if t := l.info.TypeOf(handed); handed == nil || isPointer(t) || underlyingIs[*types.Slice](t) {
		return true
	}
	method, isSelector := handed.(*ast.SelectorExpr)
	if !isSelector || l.info.Selections[method] != nil && l.info.Selections[method].Kind() == types.FieldVal {
		return false
	}
	// Only the methods that a kernel may call were type-checked, so the receiver is looked up by name.
	owner := l.info.TypeOf(method.X)
	if pointer, is := owner.(*types.Pointer); is {
		owner = pointer.Elem()
	}
	named, isNamed := types.Unalias(owner).(*types.Named)
	found := false
	l.eachUserDecl(func(d *decl) {
		if fn, is := d.node.(*ast.FuncDecl); is && isNamed && fn.Name.Name == method.Sel.Name && receiverName(fn) == named.Obj().Name() {
			_, byPointer := fn.Recv.List[0].Type.(*ast.StarExpr)
			found = found || byPointer
		}
	})
	return found
}
