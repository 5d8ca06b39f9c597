// Package api_test holds the exported Go API to go.txt. The command's own tests hold its flags to command.txt.
package api_test

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/apirecord"
)

func TestExportedAPI(t *testing.T) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName, Dir: ".."}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	var public []string
	for _, p := range all {
		if p.Name != "main" && p.Name != "api" && !strings.Contains(p.PkgPath, "/internal/") {
			public = append(public, p.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: ".."}, public...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal(err)
	}
	var lines []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object)...)
			}
		}
	}
	apirecord.Check(t, "go.txt", lines)
}

// describe gives a line for the object, and one for each exported field and method.
func describe(object types.Object) (lines []string) {
	short := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return p.Name()
	}
	add := func(format string, args ...any) {
		lines = append(lines, object.Pkg().Name()+": "+fmt.Sprintf(format, args...))
	}
	named, isNamed := object.Type().(*types.Named)
	if constant, is := object.(*types.Const); is {
		add("%s = %s", types.ObjectString(object, short), constant.Val().ExactString())
		return lines
	}
	if name, is := object.(*types.TypeName); !is || !isNamed || name.IsAlias() {
		add("%s", types.ObjectString(object, short))
		return lines
	}
	if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
		add("type %s struct", types.TypeString(named, short))
		for field := range fields.Fields() {
			if field.Exported() {
				add("field %s.%s %s", object.Name(), field.Name(), types.TypeString(field.Type(), short))
			}
		}
	} else {
		add("%s", types.ObjectString(object, short))
	}
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method.Obj().Exported() {
			add("method %s.%s%s", object.Name(), method.Obj().Name(), strings.TrimPrefix(types.TypeString(method.Type(), short), "func"))
		}
	}
	return lines
}
