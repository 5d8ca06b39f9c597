package launchgen

// Spelling types, and choosing names that hide nothing.

import (
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	weftPath     = "github.com/weft/weft"
	lanePath     = weftPath + "/lane"
	launcherPath = weftPath + "/launcher"
)

// scope is a set of names that are taken.
type scope map[string]bool

// take returns the name, with a number if it needs one.
func (s scope) take(name string) string {
	free := name
	for n := 2; s[free]; n++ {
		free = fmt.Sprint(name, n)
	}
	s[free] = true
	return free
}

// speller writes types as the generated file has to, and collects its imports.
type speller struct {
	home    *types.Package
	taken   scope             // in the package and the file
	imports map[string]string // names by path
}

func (s *speller) use(importPath, name string) string {
	if s.imports[importPath] == "" {
		s.imports[importPath] = s.taken.take(name)
	}
	return s.imports[importPath]
}

func (s *speller) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == s.home {
			return ""
		}
		return s.use(p.Path(), p.Name())
	})
}

// importLines lists the standard packages, then the others.
func (s *speller) importLines() string {
	var groups [2]string
	for _, importPath := range slices.Sorted(maps.Keys(s.imports)) {
		line := fmt.Sprintf("%q\n", importPath)
		if name := s.imports[importPath]; name != path.Base(importPath) {
			line = name + " " + line
		}
		if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
			groups[1] += line
		} else {
			groups[0] += line
		}
	}
	return groups[0] + "\n" + groups[1]
}

// canSpell reports whether the package can write the type.
func (s *speller) canSpell(t types.Type) bool {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		return s.canSee(t.Obj()) && !slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return !s.canSpell(arg) })
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool {
			return f.Pkg() != s.home && !f.Exported() || !s.canSpell(f.Type())
		})
	case interface{ Elem() types.Type }:
		return s.canSpell(t.Elem())
	}
	return true
}

func (s *speller) canSee(name *types.TypeName) bool {
	if name.Pkg() == nil || name.Pkg() == s.home {
		return true
	}
	importPath := name.Pkg().Path() + "/"
	internal := strings.LastIndex(importPath, "/internal/")
	return name.Exported() && (internal < 0 || strings.HasPrefix(s.home.Path()+"/", importPath[:internal+1]))
}

// pins are expressions that compile only while the named types in parameters stay what they were.
type pins struct {
	*speller
	seen  scope
	Lines []string
}

func (p *pins) add(t types.Type) {
	switch t := t.(type) {
	case interface {
		types.Type
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if pkg := t.Obj().Pkg(); pkg == nil || pkg.Path() == lanePath { // whose types never change
			for arg := range t.TypeArgs().Types() {
				p.add(arg)
			}
		} else if key := t.String(); !p.seen[key] {
			p.seen[key] = true
			p.pin(t)
		}
	case *types.Struct:
		for f := range t.Fields() {
			p.add(f.Type())
		}
	case interface{ Elem() types.Type }:
		p.add(t.Elem())
	}
}

// pin relies on a pointer's converting only to one whose base has the same underlying
// type. Where another package hides that, it settles for the size, and a launch checks the rest.
func (p *pins) pin(t types.Type) {
	definition := t.Underlying()
	if alias, is := t.(*types.Alias); is {
		definition = alias.Rhs()
	}
	size := types.SizesFor("gc", "amd64").Sizeof(t)
	switch _, isStruct := t.Underlying().(*types.Struct); {
	case !p.canSpell(t):
	case p.canSpell(definition):
		p.Lines = append(p.Lines, fmt.Sprintf("(*%s)((*%s)(nil))", p.spell(definition), p.spell(t)))
	case isStruct && size == types.SizesFor("gc", "386").Sizeof(t):
		p.Lines = append(p.Lines, fmt.Sprintf("(*[%d]byte)((*[%s.Sizeof(%s{})]byte)(nil))", size, p.use("unsafe", "unsafe"), p.spell(t)))
	}
	p.add(definition)
}
