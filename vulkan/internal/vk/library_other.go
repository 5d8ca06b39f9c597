//go:build !(linux || darwin || windows) || !(amd64 || arm64) || android || ios || novulkan

package vk

import "errors"

func systemLibraries() []string { return []string{"vulkan"} }

func findSymbol(string, string) (uintptr, error) {
	return 0, errors.New("this build has no Vulkan loader: that takes Linux, macOS or Windows, on amd64 or arm64, without the tag novulkan")
}

// Without a library there is nothing to call.
func callC(uintptr, []uintptr) uintptr   { panic("no library is loaded") }
func callback(messengerCallback) uintptr { panic("no library is loaded") }
