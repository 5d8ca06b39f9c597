package gofront

// A fingerprint of the source that the kernels reach. Generated files record it, so
// it follows from the user's code alone, and not from how this release compiles that.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"hash"
	"slices"
	"strings"
)

// Reached is a declaration that the kernels use, and the text of its file.
type Reached struct {
	Pos  token.Position
	Text []byte
}

// Digest hashes the kernels' directives, and the tokens, files and lines of each
// declaration that they reach, outside lane and the standard packages. Comments and
// spaces count only where they move a line. It also lists those declarations. It fails as [Compile] does, if it finds no kernel.
func Digest(source *Source) (digest []byte, reached []Reached, err error) {
	texts := map[string][]byte{}
	remember := func(p *Package) {
		for _, f := range p.Files {
			texts[f.Name] = bytes.TrimPrefix(f.Text, []byte("\uFEFF"))
		}
	}
	remember(&source.Package)
	watched := *source
	if source.Import != nil {
		watched.Import = func(path string) (*Package, error) {
			p, err := source.Import(path)
			if err == nil {
				remember(p)
			}
			return p, err
		}
	}
	l := newLoader(&watched)
	kernels := l.loadKernels()
	switch {
	case len(l.errors) > 0:
		return nil, nil, l.errors.sorted()
	case len(kernels) == 0:
		return nil, nil, fmt.Errorf("%s: %w", source.name(), ErrNoKernel)
	}
	sum := sha256.New()
	for _, k := range kernels {
		for _, comment := range k.node.(*ast.FuncDecl).Doc.List {
			if strings.HasPrefix(comment.Text, directive) {
				fmt.Fprintln(sum, strings.Fields(comment.Text))
			}
		}
	}
	for _, d := range l.reached(kernels) {
		file := l.fset.File(d.node.Pos())
		hashTokens(sum, l.fset.Position(d.node.Pos()), texts[file.Name()][file.Offset(d.node.Pos()):file.Offset(d.node.End())])
		reached = append(reached, Reached{l.fset.PositionFor(d.node.Pos(), false), texts[file.Name()]})
	}
	return sum.Sum(nil), reached, nil
}

// reached lists the user's declarations that the kernels use, by file and place.
func (l *loader) reached(kernels []kernelDecl) (list []*decl) {
	seen, methods := map[*decl]bool{}, map[string]bool{}
	add := func(decls ...*decl) {
		for _, d := range decls {
			if d != nil && !seen[d] && !d.file.pkg.builtIn {
				seen[d], list = true, append(list, d)
			}
		}
	}
	for _, k := range kernels {
		add(k.decl)
	}
	for i := 0; i < len(list); i++ { //nolint:intrange // the list grows
		add(list[i].siblings...) // they set the value of iota
		for n := range ast.Preorder(list[i].node) {
			name, _ := n.(*ast.Ident)
			object := l.info.Uses[name]
			if object == nil {
				continue
			}
			add(l.decls[object.Pos()])
			if isAbstractMethod(object) && !methods[object.Name()] {
				methods[object.Name()] = true
				add(l.methodsNamed(object.Name())...)
			}
		}
	}
	slices.SortFunc(list, func(a, b *decl) int {
		x, y := l.fset.PositionFor(a.node.Pos(), false), l.fset.PositionFor(b.node.Pos(), false)
		return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Offset, y.Offset))
	})
	return list
}

// isAbstractMethod reports whether the object is a method of a constraint, which any method of its name may stand for.
func isAbstractMethod(object types.Object) bool {
	method, is := object.(*types.Func)
	return is && method.Signature().Recv() != nil && types.IsInterface(method.Signature().Recv().Type())
}

func (l *loader) methodsNamed(name string) (list []*decl) {
	l.eachUserDecl(func(d *decl) {
		if fn, is := d.node.(*ast.FuncDecl); is && d.kept && fn.Recv != nil && fn.Name.Name == name {
			list = append(list, d)
		}
	})
	return list
}

func hashTokens(sum hash.Hash, start token.Position, text []byte) {
	fmt.Fprintln(sum, start.Filename, start.Line)
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, 0)
	for at, kind, literal := s.Scan(); kind != token.EOF; at, kind, literal = s.Scan() {
		if kind == token.SEMICOLON { // where an automatic one stands depends on comments
			fmt.Fprintln(sum, kind)
		} else {
			fmt.Fprintf(sum, "%d %s %q\n", file.Line(at), kind, literal)
		}
	}
}
