package gofront

// The code around the kernels, indexed for writes.go.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// hostCode is the user's declarations that may run outside a kernel.
type hostCode struct {
	*loader
	parents map[ast.Node]ast.Node
	named   map[string][]*ast.Ident
}

// watchHost has all the user's declarations type-checked, if a kernel may read a package-level variable.
func (l *loader) watchHost() {
	needed := false
	l.eachUserDecl(func(d *decl) { needed = needed || d.kept && d.isVariable() })
	l.eachUserDecl(func(d *decl) { d.watched = needed })
}

func (d *decl) isVariable() bool { return d.group != nil && d.group.Tok == token.VAR }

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

// host starts from the variables and from what no kernel reaches, and takes in the
// helpers that those mention. A kernel that the host calls does what a compiled one does.
func (l *loader) host() *hostCode {
	if l.hostCode != nil {
		return l.hostCode
	}
	h := &hostCode{loader: l, parents: map[ast.Node]ast.Node{}, named: map[string][]*ast.Ident{}}
	l.hostCode = h
	reached, helpers := map[*decl]bool{}, map[string][]*decl{}
	for _, d := range l.reached(l.kernels) {
		fn, isFunc := d.node.(*ast.FuncDecl)
		if reached[d] = isFunc; isFunc && !slices.ContainsFunc(l.kernels, func(k kernelDecl) bool { return k.decl == d }) {
			helpers[fn.Name.Name] = append(helpers[fn.Name.Name], d)
		}
	}
	var work []*decl
	l.eachUserDecl(func(d *decl) {
		if !reached[d] {
			work = append(work, d)
		}
	})
	for ; len(work) > 0; work = work[1:] {
		ast.PreorderStack(work[0].node, nil, func(n ast.Node, outer []ast.Node) bool {
			if len(outer) > 0 {
				h.parents[n] = outer[len(outer)-1]
			}
			if name, is := n.(*ast.Ident); is {
				h.named[name.Name], work = append(h.named[name.Name], name), append(work, helpers[name.Name]...)
				delete(helpers, name.Name)
			}
			return true
		})
	}
	return h
}

// usesOf returns the expressions that may stand for a variable or a function, with their qualifiers or receivers.
func (h *hostCode) usesOf(object types.Object) (uses []ast.Expr) {
	fn, _ := object.(*types.Func)
	isMethod := fn != nil && fn.Signature().Recv() != nil
	for _, name := range h.named[object.Name()] {
		var e ast.Expr = name
		if selector, is := h.parents[name].(*ast.SelectorExpr); is && selector.Sel == name {
			e = selector
		}
		used := h.info.Uses[name]
		_, declares := h.info.Defs[name]
		pair, _ := h.parents[name].(*ast.KeyValueExpr)
		switch {
		case used != nil && used.Pos() == object.Pos():
		case isMethod && e != name && (used == nil || isAbstractMethod(used)):
		case used == nil && !isMethod && !declares && e == name && (pair == nil || pair.Key != name) && isInScope(object, name.Pos()):
		default:
			continue
		}
		uses = append(uses, e)
	}
	return uses
}

// isInScope decides for a name that the type checker gave up before.
func isInScope(object types.Object, at token.Pos) bool {
	scope := object.Parent()
	return scope != nil && (scope == object.Pkg().Scope() || scope.Contains(at))
}

// member looks up a field or a method, exported or not.
func (h *hostCode) member(t types.Type, name *ast.Ident) (found types.Object, path []int, indirect bool) {
	for _, p := range h.loaded {
		if found, path, indirect = types.LookupFieldOrMethod(t, true, p.types, name.Name); found != nil {
			break
		}
	}
	return found, path, indirect
}

func isFunc(object types.Object) bool {
	_, is := object.(*types.Func)
	return is
}

func (h *hostCode) hasPointerMethod(name string) bool {
	return slices.ContainsFunc(h.waiting[name], func(d *decl) bool {
		fn, is := d.node.(*ast.FuncDecl)
		if is = is && receiverName(fn) != ""; is {
			_, is = fn.Recv.List[0].Type.(*ast.StarExpr)
		}
		return is
	})
}

// functionOf returns the declared function that n is directly in, or nil.
func (h *hostCode) functionOf(n ast.Node) types.Object {
	for ; n != nil; n = h.parents[n] {
		switch fn := n.(type) {
		case *ast.FuncLit:
			return nil
		case *ast.FuncDecl:
			return h.info.Defs[fn.Name]
		}
	}
	return nil
}

func namesIn(spec *ast.ValueSpec) (names []ast.Expr) {
	for _, name := range spec.Names {
		names = append(names, name)
	}
	return names
}
