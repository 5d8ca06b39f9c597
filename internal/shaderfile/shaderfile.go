// Package shaderfile gets SPIR-V out of a file, and names that file in errors.
package shaderfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/glslang"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirvas"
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

// Read returns the file's bytes, or what glslang or spirv-as makes of them. An error begins with the path.
func Read(ctx context.Context, path string) ([]byte, error) {
	return ReadInto(ctx, path, new(bytes.Buffer))
}

// ReadInto is like [Read], and the result may lie in buffer.
func ReadInto(ctx context.Context, path string, buffer *bytes.Buffer) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Blame(path, err)
	}
	defer func() { _ = file.Close() }()
	binary, err := ReadFrom(ctx, path, file, buffer)
	return binary, Blame(path, err)
}

// ReadFrom is like [ReadInto] for a file that is open. Its contents count for more than its name.
func ReadFrom(ctx context.Context, path string, file io.Reader, buffer *bytes.Buffer) ([]byte, error) {
	const usualSize = 1 << 16 // to read most files at once, without asking for their size
	buffer.Reset()
	buffer.Grow(usualSize)
	if _, err := buffer.ReadFrom(io.LimitReader(file, spirv.MaxBytes+1)); err != nil {
		return nil, err
	}
	data := buffer.Bytes()
	switch kind := spirv.Identify(data); {
	case kind == spirv.Binary:
	case len(data) > spirv.MaxBytes:
		return nil, spirv.ErrTooLarge
	case kind == spirv.Assembly:
		text := strings.TrimPrefix(string(data), "\ufeff")
		return spirvas.Assemble(ctx, text, cmp.Or(spirvas.VersionIn(text), "spv1.3"))
	case IsGLSL(path) && (filepath.Ext(path) != ".glsl" || kind != spirv.ComputeGLSL):
		return glslang.CompileFile(ctx, path)
	case kind == spirv.ComputeGLSL && path != "":
		return glslang.CompileFile(ctx, path, "-S", "comp")
	}
	return data, nil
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
