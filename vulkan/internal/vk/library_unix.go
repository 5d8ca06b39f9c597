//go:build (linux || darwin) && (amd64 || arm64) && !android && !ios && !novulkan

package vk

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

func systemLibraries() []string {
	if runtime.GOOS == "darwin" { // where neither of the usual places is searched
		return []string{"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib"}
	}
	return []string{"libvulkan.so.1"}
}

// findSymbol loads a library for good: drivers leave threads and destructors behind in it.
func findSymbol(library, symbol string) (uintptr, error) {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, fmt.Errorf("the Vulkan loader is not installed: %w", err)
	}
	return purego.Dlsym(handle, symbol)
}
