// Package spirvtest makes and checks SPIR-V for tests, with Khronos's tools.
// Where a tool is missing the test is skipped, or fails in CI.
package spirvtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os/exec"
	"slices"
	"testing"

	"github.com/weft/weft/internal/glslang"
	"github.com/weft/weft/internal/testenv"
)

// GLSL compiles a compute shader for Vulkan 1.1, without optimization or line information.
func GLSL(t testing.TB, source string) []byte {
	t.Helper()
	return Stage(t, "comp", source)
}

// Stage compiles a shader of the stage that glslang calls "vert", "frag", "rgen"
// and so on. The flags are glslang's, such as "-g", or "--target-env", "vulkan1.3".
func Stage(t testing.TB, stage, source string, flags ...string) []byte {
	t.Helper()
	module, err := glslang.CompileWith(t.Context(), "shader."+stage, source, flags...)
	if errors.Is(err, glslang.ErrNotFound) {
		testenv.Missing(t, "glslang is not on PATH: install glslang")
	} else if err != nil {
		t.Fatal(err)
	}
	return module
}

// HLSL compiles an HLSL shader whose entry point is main, and does not legalize it.
func HLSL(t testing.TB, stage, source string, flags ...string) []byte {
	t.Helper()
	return Stage(t, stage, source, append([]string{"-D", "-Od", "-e", "main"}, flags...)...)
}

// Assemble assembles text for Vulkan 1.1, which is SPIR-V 1.3.
func Assemble(t testing.TB, text string) []byte {
	t.Helper()
	return AssembleFor(t, "vulkan1.1", text)
}

// AssembleFor assembles text for a target such as "vulkan1.3" or "spv1.0".
func AssembleFor(t testing.TB, target, text string) []byte {
	t.Helper()
	module, err := run(t, "spirv-as", []byte(text), "--target-env", target, "-o", "-")
	if err != nil {
		t.Fatalf("spirv-as: %v", err)
	}
	return module
}

// Disassemble returns the text of a module.
func Disassemble(t testing.TB, module []byte) string {
	t.Helper()
	text, err := run(t, "spirv-dis", module, "--no-header", "--no-indent")
	if err != nil {
		t.Fatalf("spirv-dis: %v", err)
	}
	return string(text)
}

// Validate fails the test unless spirv-val accepts the module, for the oldest
// Vulkan that takes its version. The flags are spirv-val's.
func Validate(t testing.TB, module []byte, flags ...string) {
	t.Helper()
	if err := Check(t, module, flags...); err != nil {
		text, _ := run(t, "spirv-dis", module, "--no-header") // it may be too broken to show
		t.Fatalf("spirv-val: %v\n%s", err, text)
	}
}

// Check is like [Validate], but returns what spirv-val objects to.
func Check(t testing.TB, module []byte, flags ...string) error {
	t.Helper()
	if !slices.Contains(flags, "--target-env") {
		flags = append([]string{"--target-env", oldestVulkan(module)}, flags...)
	}
	_, err := run(t, "spirv-val", module, flags...)
	return err
}

func oldestVulkan(module []byte) string {
	if len(module) < 8 {
		return "vulkan1.0"
	}
	switch version := binary.LittleEndian.Uint32(module[4:]); {
	case version <= 0x10000:
		return "vulkan1.0"
	case version <= 0x10300:
		return "vulkan1.1"
	case version <= 0x10500:
		return "vulkan1.2"
	}
	return "vulkan1.3"
}

func run(t testing.TB, tool string, input []byte, args ...string) ([]byte, error) {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, tool), append(args, "-")...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	output, err := cmd.Output()
	if err != nil && log.Len() > 0 {
		err = errors.New(log.String())
	}
	return output, err
}
