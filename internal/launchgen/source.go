package launchgen

// Reading the package, under file names that are the same on every machine.

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/gofront"
)

type goPackage struct {
	dir, output string
	exists      bool   // there is an earlier output
	old         []byte // its text

	source *gofront.Source
	paths  map[string]string // where the user finds each file of source

	constraint string // the //go:build line of the kernels, once they are compiled
}

func open(ctx context.Context, dir string) (*goPackage, error) {
	p := &goPackage{dir: dir, output: filepath.Join(dir, FileName), paths: map[string]string{}}
	var err error
	if p.source, err = gofront.FromDir(ctx, dir); err != nil {
		return nil, err
	}
	p.rename(&p.source.Package, "")
	find := p.source.Import
	p.source.Import = func(importPath string) (*gofront.Package, error) {
		imported, err := find(importPath)
		if err == nil {
			p.rename(imported, importPath)
		}
		return imported, err
	}
	return p, p.readOld()
}

// rename puts a package's files under a prefix, and leaves out its launchers, which no kernel can use.
func (p *goPackage) rename(pkg *gofront.Package, prefix string) {
	pkg.Files = slices.DeleteFunc(pkg.Files, func(f gofront.File) bool { return filepath.Base(f.Name) == FileName })
	for i, f := range pkg.Files {
		pkg.Files[i].Name = path.Join(prefix, filepath.Base(f.Name))
		p.paths[pkg.Files[i].Name] = f.Name
	}
}

// withPaths gives errors in the source the paths of their files back.
func (p *goPackage) withPaths(err error) error {
	list, _ := errors.AsType[gofront.Errors](err)
	for i, e := range list {
		if found, known := p.paths[e.Pos.Filename]; known {
			list[i].Pos.Filename = found
		}
	}
	return err
}

// declaredNames finds the package-level names of the package, in its tests and for every platform too.
func (p *goPackage) declaredNames(packageName string) (map[string]token.Position, error) {
	entries, err := os.ReadDir(p.dir)
	if err != nil {
		return nil, err
	}
	names, fset := map[string]token.Position{}, token.NewFileSet()
	for _, entry := range entries {
		name := entry.Name()
		if name == FileName || filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' {
			continue
		}
		file, _ := parser.ParseFile(fset, filepath.Join(p.dir, name), nil, parser.SkipObjectResolution) // what could be parsed will do
		if file == nil || file.Name.Name != packageName {
			continue
		}
		for _, d := range file.Decls {
			for _, name := range namesOf(d) {
				names[name.Name] = fset.Position(name.Pos())
			}
		}
	}
	return names, nil
}

func namesOf(d ast.Decl) (names []*ast.Ident) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			names = append(names, d.Name)
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// buildLine returns the //go:build line, if any, that the kernels' files share. One output can serve no more.
func (p *goPackage) buildLine(program *gofront.Program) (string, error) {
	var shared string
	for i, fn := range program.Funcs {
		at := program.Fset.PositionFor(fn.Pos(), false)
		line := buildLineOf(p.source.Files[slices.IndexFunc(p.source.Files, func(f gofront.File) bool { return f.Name == at.Filename })])
		switch {
		case isForOnePlatform(at.Filename):
			return "", gofront.Errors{{Pos: at, Cause: "the name of this file limits it to some platforms, and launchers are for all: rename it"}}
		case i > 0 && line != shared:
			return "", gofront.Errors{{Pos: at, Cause: fmt.Sprintf(
				"%s and %s have different build constraints, and share one file of launchers: give them a package each", program.Funcs[0].Name(), fn.Name())}}
		}
		shared = line
	}
	return shared, nil
}

func buildLineOf(f gofront.File) string {
	file, _ := parser.ParseFile(token.NewFileSet(), f.Name, f.Text, parser.PackageClauseOnly|parser.ParseComments) // it has compiled
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				return strings.TrimSpace(comment.Text)
			}
		}
	}
	return ""
}

func isForOnePlatform(name string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", name)
	return !matches
}
