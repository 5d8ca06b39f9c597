package gosource_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
)

const scale = `package k

import "github.com/weft/weft/lane"

//weft:kernel size=32
func Scale(t lane.Thread, gain int32, values []int32) {
	values[t.Global.X] = lane.Clamp(values[t.Global.X]*gain, 0, 10)
}
`

// run launches the only kernel of a module on 1, 2 and 4, with a gain of 3.
func run(t *testing.T, module *weft.Module, invocations int) ([]int32, error) {
	t.Helper()
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	values := []int32{1, 2, 4}
	return values, kernel.Run(t.Context(), weft.Launch{Size: []int{invocations}}, weft.Args(3, values))
}

func TestSpellingsOfOneSource(t *testing.T) {
	t.Setenv("PATH", "") // there is no toolchain
	for name, text := range map[string]string{
		"plain":           scale,
		"CRLF":            strings.ReplaceAll(scale, "\n", "\r\n"),
		"byte-order mark": "\uFEFF" + strings.ReplaceAll(scale, "\n", "\r\n"),
		"no last newline": strings.TrimSpace(scale),
		"renamed import":  strings.NewReplacer("import ", "import l ", "lane.", "l.").Replace(scale),
		"dot import":      strings.NewReplacer("import ", "import . ", "lane.", "").Replace(scale),
		"raw import":      strings.ReplaceAll(scale, `"`, "`"),
		"non-ASCII names": strings.NewReplacer("Scale", "Größe", "gain", "増幅", "values", "τιμές", "import ", "import λ ", "lane.", "λ.").Replace(scale),
		"other Go":        strings.Replace(scale, "\nimport", `import "net/http"; import "example.com/x/v2"`+"\nimport", 1) + "func main() { go http.Get(x.URL) }\n",
	} {
		t.Run(name, func(t *testing.T) {
			fromText, err := gosource.Load("k.go", []byte(text))
			fromFS, errFS := gosource.LoadFS(fstest.MapFS{"k.go": {Data: []byte(text)}}, ".")
			if err := errors.Join(err, errFS); err != nil {
				t.Fatal(err)
			}
			for _, module := range []*weft.Module{fromText, fromFS} {
				if got, err := run(t, module, 3); err != nil || !slices.Equal(got, []int32{3, 6, 10}) || module.EntryPoints()[0].WorkgroupSize[0] != 32 {
					t.Errorf("got %v, %v, from %+v", got, err, module.EntryPoints())
				}
				if _, err := run(t, module, 4); err == nil || !strings.HasPrefix(err.Error(), "k.go:7: index 3") {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestLoadEffectFSPicksByName(t *testing.T) {
	fsys := files("go.mod", "module a.b/c", "e/e.go", `package e
import "github.com/weft/weft/particle/fx"
type dot struct{ Size float32 }
func grow(c *fx.Context, p *dot, in struct{}) { p.Size += c.DeltaTime }
var Dim = fx.Effect[dot, struct{}]{Update: grow, View: fx.View{Glow: 0.25}}
var Bright = fx.Effect[dot, struct{}]{Update: grow, View: fx.View{Glow: 1}}`)
	for name, glow := range map[string]float32{"Dim": 0.25, "Bright": 1} {
		effect, err := gosource.LoadEffectFS(fsys, "e", name)
		if err != nil {
			t.Fatal(err)
		}
		if got := effect.View().Glow; got != glow {
			t.Errorf("%s has the glow %v, want %v", name, got, glow)
		}
	}
	if _, err := gosource.LoadEffectFS(fsys, "e", "Dark"); err == nil || !strings.Contains(err.Error(), "Dark") {
		t.Errorf("an effect that is not there gives %v", err)
	}
}

func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func usingHelper(importPath string) string {
	return strings.NewReplacer("\nimport", `import "`+importPath+"\"\nimport", "*gain", "*gain+helper.One()").Replace(scale)
}

func TestPackagesOfAModule(t *testing.T) {
	const one = "package helper\nfunc One() int32 { return 1 }"
	for name, fsys := range map[string]fstest.MapFS{
		"below the top": files("m/go.mod", "\uFEFF// a game\r\nmodule \"game\" // short\r\n", "m/k/k.go", usingHelper("game/helper"), "m/helper/h.go", one),
		"at its root":   files("m/go.mod", "module a.b/helper", "m/k/k.go", usingHelper("a.b/helper"), "m/h.go", one),
		"vendored":      files("go.mod", "module a.b/c", "m/k/k.go", usingHelper("d.e/go-helper/v2"), "vendor/d.e/go-helper/v2/h.go", one),
		"files left out": files("go.mod", "module a.b/c", "m/k/k.go", usingHelper("a.b/c/helper"), "helper/h.go", one,
			"helper/h_test.go", one, "helper/_old.go", one, "helper/gen.go", "//go:build ignore\n\npackage main", "helper/notes.txt", "?"),
	} {
		module, err := gosource.LoadFS(fsys, "m/k")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, err := run(t, module, 3); err != nil || !slices.Equal(got, []int32{4, 7, 10}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestFaultyPackages(t *testing.T) {
	kernel, goMod := usingHelper("a.b/c/helper"), "module a.b/c"
	for want, fsys := range map[string]fstest.MapFS{
		"k/k.go:7:58: a kernel cannot use package a.b/c/helper: there is no go.mod": files("k/k.go", kernel),
		"it is neither in module a.b/c nor in its vendor directory":                 files("go.mod", goMod, "k/k.go", kernel),
		"helper/h.go:2:27: cannot use":                                              files("go.mod", goMod, "k/k.go", kernel, "helper/h.go", "package helper\nfunc One() int32 { return 1.5 }"),
		"helper/h.go:2:1: expected declaration":                                     files("go.mod", goMod, "k/k.go", kernel, "helper/h.go", "package helper\n1"),
		"it imports itself": files("go.mod", goMod, "k/k.go", kernel, "k/two.go", "package k\nconst Two = 2",
			"helper/h.go", "package helper\nimport \"a.b/c/k\"\nfunc One() int32 { return k.Two }"),
		"k/z.go:1:9: package z is in one directory with package k": files("k/k.go", scale, "k/z.go", "package z"),
		"k has no Go files":                   files("k/k_test.go", scale),
		"k.go:1:1: expected 'package'":        files("k/k.go", ""),
		"no function is marked //weft:kernel": files("k/k.go", "package k"),
		"k/z.go:2:6: Scale redeclared":        files("k/k.go", scale, "k/z.go", "package k\nfunc Scale() {}"),
	} {
		if _, err := gosource.LoadFS(fsys, "k"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := gosource.LoadFS(files(), "k"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing directory gives %v", err)
	}
}
