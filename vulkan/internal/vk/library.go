//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios && !novulkan

package vk

import "github.com/ebitengine/purego"

func callC(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

func callback(function messengerCallback) uintptr { return purego.NewCallback(function) }
