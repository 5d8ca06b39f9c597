// Package glslang compiles GLSL to SPIR-V by running Khronos's glslang.
package glslang

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotFound reports that no glslang is installed.
var ErrNotFound = errors.New("compiling GLSL needs glslang, and neither glslang nor glslangValidator is on PATH: install it, or pass a .spv file")

// Find returns the path of glslang, or [ErrNotFound].
func Find() (string, error) {
	for _, name := range []string{"glslang", "glslangValidator"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// CompileFile compiles a shader whose extension, such as .comp, gives its stage.
// The module is for Vulkan 1.1, which has subgroup operations, and has line
// information. An error is one line that begins with the file's name.
func CompileFile(ctx context.Context, path string, flags ...string) ([]byte, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return compile(ctx, "", path, append(flags, "-g"))
}

// CompileWith compiles text that stands for the file name with glslang's own
// flags. The target is Vulkan 1.1 unless they have a --target-env.
func CompileWith(ctx context.Context, name, source string, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "weft-glsl-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	name = filepath.Base(name)
	if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
		return nil, err
	}
	return compile(ctx, dir, name, flags)
}

// compile runs glslang in dir, so that the module names the file as path does.
func compile(ctx context.Context, dir, path string, flags []string) ([]byte, error) {
	tool, err := Find()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	scratch, err := os.MkdirTemp("", "weft-spv-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "out.spv")
	args := append([]string{"-V", "-o", output}, flags...)
	if !slices.Contains(flags, "--target-env") {
		args = append(args, "--target-env", "vulkan1.1")
	}
	if strings.HasPrefix(path, "-") {
		path = "." + string(filepath.Separator) + path
	}
	cmd := exec.CommandContext(ctx, tool, append(args, path)...)
	cmd.Dir = dir
	if log, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, firstError(path, log, err)
	}
	binary, err := os.ReadFile(output)
	if err != nil {
		return nil, fmt.Errorf("%s: glslang wrote no module", path)
	}
	return binary, nil
}

// firstError picks from glslang's log the line that says what is wrong.
func firstError(path string, log []byte, exit error) error {
	cause := ""
	for line := range bytes.Lines(log) {
		text := strings.Join(strings.Fields(string(line)), " ")
		if message, found := strings.CutPrefix(text, "ERROR: "); found {
			cause = strings.Replace(message, " '' : ", " ", 1)
			break
		}
		if cause == "" && text != path {
			cause = text
		}
	}
	switch {
	case cause == "":
		return fmt.Errorf("%s: glslang failed: %w", path, exit)
	case strings.HasPrefix(cause, path+":"):
		return errors.New(cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}
