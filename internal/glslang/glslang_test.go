package glslang_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/glslang"
	"github.com/weft/weft/internal/testenv"
)

func need(t *testing.T) {
	t.Helper()
	if _, err := glslang.Find(); err != nil {
		testenv.Missing(t, err.Error())
	}
}

func TestSubgroupOperationsCompileAndTheFileIsNamed(t *testing.T) {
	need(t)
	path := filepath.Join(t.TempDir(), "elect.comp")
	source := "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\nvoid main() { subgroupElect(); }\n"
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	binary, err := glslang.CompileFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(binary, []byte("elect.comp")) {
		t.Error("the module does not name its source file")
	}
}

func TestErrorIsOneLineWithFileAndLine(t *testing.T) {
	need(t)
	_, err := glslang.CompileWith(t.Context(), "bad.comp", "#version 450\nvoid main() {\n missing = 1;\n}\n", "-g")
	if err == nil || !strings.HasPrefix(err.Error(), "bad.comp:3: 'missing'") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
}

func TestMissingTool(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := glslang.CompileWith(t.Context(), "a.comp", ""); !errors.Is(err, glslang.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
