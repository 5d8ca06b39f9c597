// Package testenv finds the outside tools that tests check weft against.
package testenv

import (
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Tool returns the path of the named program on PATH. If there is none it
// skips the test, or fails it when the environment variable CI is set, so that
// a build machine cannot pass by checking nothing.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH: install "+provider(name))
	}
	return path
}

// Missing ends a test that lacks something it needs: it skips it, or fails it
// when the environment variable CI is set.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	} else {
		t.Skip(reason)
	}
}

// NeedSteadyPools skips a test that counts allocations, if the race detector is on.
func NeedSteadyPools(t testing.TB) {
	t.Helper()
	if info, _ := debug.ReadBuildInfo(); info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
}

// provider names the software that a tool comes with.
func provider(tool string) string {
	switch {
	case strings.HasSuffix(tool, "objdump"):
		return "GNU binutils"
	case strings.HasPrefix(tool, "spirv-"):
		return "SPIRV-Tools"
	case strings.HasPrefix(tool, "glslang"):
		return "glslang"
	case strings.HasPrefix(tool, "qemu-"):
		return "QEMU's user-mode emulators"
	}
	return tool
}
