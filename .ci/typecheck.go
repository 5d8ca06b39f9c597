//go:build ignore

// Typecheck checks every package of the module for each GOOS/GOARCH that it is given.
// It works from source, so it compiles nothing, not even the standard library.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// listed is what go list says of a package. It gives each after those that it imports.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Standard        bool
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func main() {
	log.SetFlags(0)
	for _, platform := range os.Args[1:] {
		if err := check(platform); err != nil {
			log.Fatalf("for %s: %v", platform, err)
		}
	}
}

func check(platform string) error {
	system, arch, _ := strings.Cut(platform, "/")
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Standard", "./...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch), os.Stderr
	out, err := list.Output()
	if err != nil {
		return err
	}
	files, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return err
		}
		if checked[p.ImportPath] != nil {
			continue
		}
		syntax := make([]*ast.File, len(p.GoFiles))
		for i, name := range p.GoFiles {
			if syntax[i], err = parser.ParseFile(files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
		config := types.Config{Sizes: types.SizesFor("gc", arch), IgnoreFuncBodies: p.Standard, Importer: importer(func(path string) (*types.Package, error) {
			return checked[cmp.Or(p.ImportMap[path], path)], nil
		})}
		if checked[p.ImportPath], err = config.Check(p.ImportPath, files, syntax, nil); err != nil {
			return err
		}
	}
	fmt.Printf("%s: %d packages are sound\n", platform, len(checked))
	return nil
}
