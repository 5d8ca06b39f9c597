//go:build (amd64 || arm64) && !novulkan

package vk

import (
	"fmt"

	"golang.org/x/sys/windows"
)

func systemLibraries() []string { return []string{"vulkan-1.dll"} }

// findSymbol loads a library for good, from the program's folder or the system's.
func findSymbol(library, symbol string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(library, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("the Vulkan loader is not installed: %s: %w", library, err)
	}
	return windows.GetProcAddress(handle, symbol)
}
