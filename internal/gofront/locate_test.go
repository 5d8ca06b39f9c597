package gofront_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/testenv"
)

func TestHelperInAnotherModule(t *testing.T) {
	testenv.Tool(t, "go")
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"app/go.mod": {Data: []byte("module example.com/app\ngo 1.24\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n")},
		"app/k.go":   {Data: []byte(header + "import \"example.com/lib\"\n//weft:kernel\nfunc K(t lane.Thread, out []lib.Cell) { out[0].Set() }\n")},
		"lib/go.mod": {Data: []byte("module example.com/lib\ngo 1.24\n")},
		"lib/lib.go": {Data: []byte("package lib\ntype Cell struct{ on bool }\nfunc (c *Cell) Set() { c.on = true }\n")},
	}); err != nil {
		t.Fatal(err)
	}
	compile := func() (*gofront.Program, error) {
		source, err := gofront.FromFile(t.Context(), filepath.Join(dir, "app", "k.go"))
		if err != nil {
			t.Fatal(err)
		}
		return gofront.Compile(source)
	}
	program, err := compile()
	if err != nil {
		t.Fatal(err)
	}
	if got := program.Funcs[0].Signature().Params().At(1).Type().String(); got != "[]example.com/lib.Cell" {
		t.Errorf("the parameter is a %s", got)
	}
	t.Setenv("PATH", "")
	if _, err := compile(); err == nil || !strings.Contains(err.Error(), "there is no go command") {
		t.Errorf("without a toolchain: %v", err)
	}
}

// The type errors of package lane are never shown to users, so it must have none in what they can call.
func TestAllOfLaneCompiles(t *testing.T) {
	names, err := fs.Glob(lanehook.Source, "*.go")
	if err != nil {
		t.Fatal(err)
	}
	needParameters := []string{"append.go", "reduce.go", "image.go"} // other tests call these
	var calls strings.Builder
	for _, name := range names {
		text, err := fs.ReadFile(lanehook.Source, name)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range file.Decls {
			if fn, is := d.(*ast.FuncDecl); is && fn.Name.IsExported() && !slices.Contains(needParameters, name) {
				calls.WriteString(callOf(fn))
			}
		}
	}
	text := strings.Replace(header, "import ", "import . ", 1) + "type T = int32\nfunc some[V any]() (v V) { return }\n//weft:kernel\nfunc K(Thread) {\n" + calls.String() + "}"
	if _, err := compileText(text); err != nil || strings.Count(text, "\n") < 100 {
		t.Errorf("%v in\n%s", err, text)
	}
}

func callOf(fn *ast.FuncDecl) string {
	var args []string
	for _, param := range fn.Type.Params.List {
		for range param.Names {
			arg := fmt.Sprintf("some[%s]()", types.ExprString(param.Type))
			if arg == "some[Op]()" || param.Names[0].Name == "size" {
				arg = "1" // they have to be constants
			}
			args = append(args, arg)
		}
	}
	receiver := ""
	if fn.Recv != nil {
		receiver = fmt.Sprintf("some[%s]().", types.ExprString(fn.Recv.List[0].Type))
	}
	return fmt.Sprintf("%s%s(%s)\n", receiver, fn.Name.Name, strings.Join(args, ", "))
}
