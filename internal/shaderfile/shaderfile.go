// Package shaderfile gets SPIR-V out of a file, and names that file in errors.
package shaderfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/glslang"
)

// IsGLSL reports whether the file's extension is one that glslang gives to GLSL.
func IsGLSL(path string) bool {
	switch filepath.Ext(path) {
	case ".comp", ".glsl", ".vert", ".tesc", ".tese", ".geom", ".frag", ".task", ".mesh",
		".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall":
		return true
	}
	return false
}

// Read returns the file's bytes, or what glslang makes of them. An error begins with the path.
func Read(ctx context.Context, path string) (spirv []byte, err error) {
	if IsGLSL(path) {
		spirv, err = glslang.CompileFile(ctx, path)
	} else {
		spirv, err = os.ReadFile(path)
	}
	return spirv, Blame(path, err)
}

// Blame makes err begin with path, once. It leaves a nil error, and one for an empty path, as it is.
func Blame(path string, err error) error {
	if err == nil || path == "" || strings.HasPrefix(err.Error(), path+":") {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
