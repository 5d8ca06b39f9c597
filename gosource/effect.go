package gosource

import (
	"io/fs"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/particle"
)

// LoadEffect compiles the particle effect in the text of one file, with exact math. The file has
// one variable of type fx.Effect besides those of sub-emitters. Mistakes in the Go come as an [ErrorList].
// What only the bytecode cannot do, such as a loop without a fixed count, is a single error, also with its line.
func LoadEffect(name string, text []byte) (*particle.Effect, error) {
	return compileEffect(&gofront.Source{Package: gofront.Package{Path: "main", Files: []gofront.File{{Name: name, Text: text}}}}, "")
}

// LoadEffectFS is like [LoadEffect] for the effect of a name in a package, which it finds as [LoadFS] does.
func LoadEffectFS(fsys fs.FS, dir, effect string) (*particle.Effect, error) {
	source, err := gofront.FromFS(fsys, dir)
	if err != nil {
		return nil, err
	}
	return compileEffect(source, effect)
}

func compileEffect(source *gofront.Source, name string) (*particle.Effect, error) {
	sources, err := gofront.CompileEffect(source, name)
	if err != nil {
		return nil, exported(err)
	}
	file, err := fxfile.Compile(sources, fxfile.Options{})
	if err != nil {
		return nil, err
	}
	return particle.Load(file)
}
