// Package spirvas assembles SPIR-V text by running Khronos's spirv-as.
package spirvas

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// ErrNotFound reports that spirv-as is not installed.
var ErrNotFound = errors.New("SPIR-V assembly needs spirv-as, which is not on PATH: install SPIRV-Tools, or pass a .spv file")

// VersionIn returns the target that the header comment of a disassembly names, such as "spv1.3", or "".
func VersionIn(text string) string {
	if match := regexp.MustCompile(`(?m)^\s*; Version: (1\.\d)`).FindStringSubmatch(text); match != nil {
		return "spv" + match[1]
	}
	return ""
}

// Assemble returns the binary for text. The target is one of spirv-as's, such as
// "spv1.3" or "vulkan1.2". An error in the text begins with its line and column.
func Assemble(ctx context.Context, text, target string) ([]byte, error) {
	tool, err := exec.LookPath("spirv-as")
	if err != nil {
		return nil, ErrNotFound
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, "--target-env", target, "-o", "-", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &log
	binary, err := cmd.Output()
	switch cause, _, _ := strings.Cut(log.String(), "\n"); {
	case err == nil:
		return binary, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cause != "":
		return nil, errors.New(strings.TrimPrefix(cause, "error: "))
	}
	return nil, fmt.Errorf("spirv-as failed: %w", err)
}
