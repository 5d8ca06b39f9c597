package gofront

// Parsing, and choosing what to type-check.
//
// A declaration is kept if a kept one mentions its name, starting from the kernels.
// Going by names alone keeps too much, which costs only time: check.go reports the
// errors of a declaration only when a kernel really uses it.

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"
)

type loader struct {
	source   *Source
	fset     *token.FileSet
	info     *types.Info
	context  *types.Context
	packages map[string]*pkg
	decls    map[token.Pos]*decl // by the place of each name that they declare
	names    map[string]bool     // that kept declarations mention
	waiting  map[string][]*decl  // for a name to be mentioned
	queue    []*decl             // kept, but not yet searched for names
	loaded   []*pkg
	kernels  []kernelDecl
	hostCode *hostCode             // see host
	computed map[*types.Var][]byte // see compute
	errors   Errors
}

type pkg struct {
	path     string
	files    []*file
	builtIn  bool  // lane or a standard package, whose lines mean nothing to the user
	missing  error // why there are no files
	types    *types.Package
	checking bool
}

type file struct {
	*ast.File
	pkg        *pkg
	decls      []*decl
	used       bool
	qualifiers map[string]bool
}

// decl is a function, or one line of a group of constants, variables or types.
type decl struct {
	node     ast.Node // an *ast.FuncDecl or an ast.Spec
	group    *ast.GenDecl
	file     *file
	siblings []*decl // constants that count along with it
	kept     bool
	watched  bool // it is type-checked, kept or not, to see what it does with tables
	errors   []types.Error
	state    soundness
}

func newLoader(source *Source) *loader {
	return &loader{
		source: source, fset: token.NewFileSet(), context: types.NewContext(),
		packages: map[string]*pkg{}, decls: map[token.Pos]*decl{}, names: map[string]bool{}, waiting: map[string][]*decl{},
		computed: map[*types.Var][]byte{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
	}
}

func (l *loader) errorf(at token.Pos, format string, args ...any) {
	l.errors = append(l.errors, Error{l.fset.Position(at), fmt.Sprintf(format, args...)})
}

func (l *loader) loadKernels() []kernelDecl { return l.loadFrom(l.findKernels) }

// loadFrom finds the kernels or the effects, and type-checks all that they may need.
func (l *loader) loadFrom(find func(*file) []kernelDecl) []kernelDecl {
	root := &pkg{path: l.source.Path}
	l.packages[root.path] = root
	if l.parse(root, l.source.Files, parser.ParseComments); len(l.errors) > 0 {
		return nil
	}
	var kernels []kernelDecl
	for i, f := range root.files {
		if l.source.Only == "" || l.source.Only == l.source.Files[i].Name {
			kernels = append(kernels, find(f)...)
		}
	}
	for _, k := range kernels {
		l.keep(k.decl)
	}
	for len(l.queue) > 0 {
		d := l.queue[len(l.queue)-1]
		l.queue = l.queue[:len(l.queue)-1]
		l.search(d)
	}
	l.kernels = kernels
	l.watchHost()
	l.check(root)
	return kernels
}

func (l *loader) parse(p *pkg, files []File, mode parser.Mode) {
	l.loaded = append(l.loaded, p)
	for _, source := range files {
		// The mark would count in the columns of the first line.
		text := bytes.TrimPrefix(source.Text, []byte("\uFEFF"))
		syntax, err := parser.ParseFile(l.fset, source.Name, text, mode|parser.SkipObjectResolution)
		if list, failed := errors.AsType[scanner.ErrorList](err); failed {
			for _, e := range list {
				l.errors = append(l.errors, Error{e.Pos, e.Msg})
			}
			p.missing = errors.New("it has syntax errors")
			continue
		}
		if len(p.files) > 0 && syntax.Name.Name != p.files[0].Name.Name {
			l.errorf(syntax.Name.Pos(), "package %s is in one directory with package %s", syntax.Name.Name, p.files[0].Name.Name)
		}
		f := &file{File: syntax, pkg: p}
		p.files = append(p.files, f)
		for _, d := range syntax.Decls {
			l.index(f, d)
		}
	}
}

func (l *loader) index(f *file, syntax ast.Decl) {
	switch syntax := syntax.(type) {
	case *ast.FuncDecl:
		if f.pkg.builtIn && isLanePrimitive(l.fset.File(syntax.Pos()).Name()) {
			syntax.Body = nil
		}
		l.declare(&decl{node: syntax, file: f}, syntax.Name)
	case *ast.GenDecl:
		first := len(f.decls)
		for _, spec := range syntax.Specs {
			switch d := (&decl{node: spec, group: syntax, file: f}); spec := spec.(type) {
			case *ast.TypeSpec:
				l.declare(d, spec.Name)
			case *ast.ValueSpec:
				l.declare(d, spec.Names...)
			}
		}
		if syntax.Tok == token.CONST {
			for _, d := range f.decls[first:] {
				d.siblings = f.decls[first:]
			}
		}
	}
}

func (l *loader) declare(d *decl, names ...*ast.Ident) {
	d.file.decls = append(d.file.decls, d)
	for _, name := range names {
		if l.decls[name.Pos()] = d; name.Name != "_" {
			l.await(name.Name, d)
		}
	}
}

// await keeps d as soon as the name is mentioned. A method then waits for the name of its type.
func (l *loader) await(name string, d *decl) {
	if !l.names[name] {
		l.waiting[name] = append(l.waiting[name], d)
	} else if owner := receiverName(d.node); owner != "" && !l.names[owner] {
		l.await(owner, d)
	} else {
		l.keep(d)
	}
}

func receiverName(node ast.Node) string {
	if fn, isFunc := node.(*ast.FuncDecl); isFunc && fn.Recv != nil {
		for _, field := range fn.Recv.List {
			for part := range ast.Preorder(field.Type) {
				if name, isName := part.(*ast.Ident); isName {
					return name.Name
				}
			}
		}
	}
	return ""
}

func (l *loader) keep(d *decl) {
	if !d.kept {
		d.kept, l.queue = true, append(l.queue, d)
	}
}

func (l *loader) search(d *decl) {
	if len(d.siblings) > 0 && d.siblings[0] != d {
		l.keep(d.siblings[0])
	} else {
		for _, sibling := range d.siblings {
			l.keep(sibling)
		}
	}
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			l.mention(n.Name)
		case *ast.SelectorExpr:
			if qualifier, isName := n.X.(*ast.Ident); isName {
				l.importNamed(d.file, qualifier.Name)
			}
		}
		return true
	})
	if !d.file.used {
		d.file.used = true
		l.importUnguessed(d.file)
	}
}

func (l *loader) mention(name string) {
	if !l.names[name] {
		l.names[name] = true
		for _, d := range l.waiting[name] {
			l.await(name, d)
		}
	}
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return unquoted
}

// importName guesses that a package is named as its directory is.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(strings.Trim(spec.Path.Value, "\"`"))
}

func (l *loader) importNamed(f *file, name string) {
	for _, spec := range f.Imports {
		if importName(spec) == name {
			l.load(importPath(spec))
		}
	}
}

// importUnguessed loads the dot imports of f, and those whose names must have been
// guessed wrong: Go demands that each import is used.
func (l *loader) importUnguessed(f *file) {
	for _, spec := range f.Imports {
		switch name := importName(spec); {
		case l.packages[importPath(spec)] != nil:
		case name == ".", spec.Name == nil && !f.hasQualifier(name):
			l.load(importPath(spec))
		}
	}
}

func (f *file) hasQualifier(name string) bool {
	if f.qualifiers == nil {
		f.qualifiers = map[string]bool{}
		for n := range ast.Preorder(f.File) {
			if selector, is := n.(*ast.SelectorExpr); is {
				if qualifier, isName := selector.X.(*ast.Ident); isName {
					f.qualifiers[qualifier.Name] = true
				}
			}
		}
	}
	return f.qualifiers[name]
}

func (l *loader) load(path string) {
	if l.packages[path] != nil {
		return
	}
	p := &pkg{path: path}
	l.packages[path] = p
	files, err := l.find(p)
	if p.missing = err; err == nil {
		l.parse(p, files, 0)
	}
}

func (l *loader) find(p *pkg) ([]File, error) {
	if files := builtInFiles(p.path); files != nil {
		p.builtIn = true
		return files, nil
	}
	err := errors.New("only the file itself was given, so put the helper there, or compile the package's directory")
	if l.source.Import != nil {
		var found *Package
		if found, err = l.source.Import(p.path); err == nil {
			return found.Files, nil
		}
	}
	if isStandard(p.path) {
		return nil, errStandard
	}
	return nil, err
}
