package gofront

// The packages that are built in: lane, fx, and the parts of the standard library that a kernel can use.

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/lanehook"
	_ "github.com/weft/weft/lane"        // sets lanehook.Source
	_ "github.com/weft/weft/particle/fx" // and lanehook.EffectSource
)

const lanePath = "github.com/weft/weft/lane"

//go:embed std
var standard embed.FS

var errStandard = errors.New("of the standard library it has only math, math/bits, cmp and the types of image/color")

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// builtInFiles returns nil for any other package.
func builtInFiles(importPath string) []File {
	switch importPath {
	case lanePath:
		return embedded(lanehook.Source, "*.go", "lane")
	case fxPath:
		return append(embedded(lanehook.EffectSource, "*.go", "fx"), embedded(standard, "std/fx.txt", "")...)
	case "math", "math/bits", "cmp", "image/color":
		return embedded(standard, "std/"+path.Base(importPath)+".txt", "")
	}
	return nil
}

// embedded cannot fail, since the files are part of the program.
func embedded(fsys fs.FS, pattern, prefix string) (files []File) {
	names, _ := fs.Glob(fsys, pattern)
	for _, name := range names {
		text, _ := fs.ReadFile(fsys, name)
		files = append(files, File{path.Join(prefix, name), text})
	}
	return files
}

// isLanePrimitive reports whether a file holds functions that are known by name, and whose bodies do not count.
func isLanePrimitive(name string) bool {
	return slices.Contains([]string{"lane/thread.go", "lane/math.go", "lane/atomic.go", "lane/append.go", "lane/reduce.go", "lane/subgroup.go", "lane/dot.go", "lane/image.go"}, name)
}
