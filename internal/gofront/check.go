package gofront

// Type-checking the declarations that load.go kept, and reporting the errors that matter.

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"sort"
	"strings"
)

// Import makes the loader a types.Importer.
func (l *loader) Import(path string) (*types.Package, error) {
	p := l.packages[path]
	switch {
	case p == nil:
		return nil, errors.New("no kernel needs it")
	case p.checking:
		p.missing = errors.New("it imports itself, by way of other packages")
	case p.missing == nil && p.types == nil:
		l.check(p)
	}
	if p.missing != nil {
		return nil, p.missing
	}
	return p.types, nil
}

func (l *loader) check(p *pkg) {
	l.emptyOversizeTypes(p)
	files := make([]*ast.File, len(p.files))
	for i, f := range p.files {
		files[i] = f.keptPart()
	}

	var last types.Error
	config := types.Config{
		Importer: l, Context: l.context, Sizes: types.SizesFor("gc", "amd64"), DisableUnusedImportCheck: true,
		Error: func(err error) {
			e, _ := errors.AsType[types.Error](err)
			d := p.declAt(e.Pos)
			if !strings.HasPrefix(e.Msg, "\t") {
				last = e
			} else if l.fset.File(e.Pos) == nil || l.fset.File(e.Pos).Name() == l.source.Only {
				return // a file that was named may lie among others that declare the same names
			}
			if d != nil { // a message after a tab adds a place to the one before, such as an earlier declaration
				d.errors = append(d.errors, last)
			}
		},
	}
	p.checking = true
	p.types, _ = config.Check(p.path, l.fset, files, l.info) // each error has gone to its declaration
	p.checking = false
}

func (f *file) keptPart() *ast.File {
	part := *f.File
	part.Decls = nil
	for _, d := range f.Decls {
		if group, is := d.(*ast.GenDecl); is && group.Tok == token.IMPORT {
			part.Decls = append(part.Decls, d)
		}
	}
	for _, d := range f.decls {
		switch node := d.node; {
		case !d.kept && !d.watched:
		case d.group == nil:
			part.Decls = append(part.Decls, node.(ast.Decl))
		case d.siblings == nil:
			part.Decls = append(part.Decls, &ast.GenDecl{Tok: d.group.Tok, TokPos: node.Pos(), Specs: []ast.Spec{node.(ast.Spec)}})
		case d.siblings[0] == d:
			part.Decls = append(part.Decls, d.group)
		}
	}
	return &part
}

func (p *pkg) declAt(at token.Pos) *decl {
	for _, f := range p.files {
		i := sort.Search(len(f.decls), func(i int) bool { return f.decls[i].node.End() >= at })
		if i < len(f.decls) && f.decls[i].node.Pos() <= at {
			return f.decls[i]
		}
	}
	return nil
}

type soundness uint8

const (
	unexamined soundness = iota
	sound
	unsound
)

// isSound reports the errors of d and of all that it uses, and whether there are none.
// It does not look into built-in packages.
func (l *loader) isSound(d *decl) bool {
	if d.state != unexamined || d.file.pkg.builtIn {
		return d.state != unsound
	}
	d.state = sound // for those that refer back to it
	ok := len(d.errors) == 0
	for _, e := range d.errors {
		l.errorf(e.Pos, "%s", strings.Join(strings.Fields(e.Msg), " "))
	}
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return l.builtInCalled(n) != "panic" // whose argument is never computed
		case *ast.Ident:
			ok = l.isSoundUse(n) && ok
		}
		return true
	})
	if !ok {
		d.state = unsound
	}
	return ok
}

func (l *loader) isSoundUse(name *ast.Ident) bool {
	switch object := l.info.Uses[name].(type) {
	case nil:
	case *types.PkgName:
		if p := l.packages[object.Imported().Path()]; p != nil && p.missing != nil {
			l.errorf(name.Pos(), "a kernel cannot use package %s: %v", p.path, p.missing)
			return false
		}
	default:
		if d := l.decls[object.Pos()]; d != nil {
			return l.isSound(d)
		}
	}
	return true
}

// builtInCalled returns the name of the predeclared function that is called, or "".
func (l *loader) builtInCalled(call *ast.CallExpr) string {
	if name, isName := ast.Unparen(call.Fun).(*ast.Ident); isName {
		if builtIn, is := l.info.Uses[name].(*types.Builtin); is {
			return builtIn.Name()
		}
	}
	return ""
}
