//go:build windows

package execmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

func allocate(size int) ([]byte, error) {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The address is outside Go's heap, so it is safe to read as a pointer.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size), nil
}

func makeExecutable(memory []byte, used int) error {
	addr, size := address(memory), uintptr(len(memory))
	var previous uint32
	if err := windows.VirtualProtect(addr, size, windows.PAGE_EXECUTE_READ, &previous); err != nil {
		return err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), addr, uintptr(used)); ok == 0 {
		return err
	}
	return nil
}

func release(memory []byte) error {
	return windows.VirtualFree(address(memory), 0, windows.MEM_RELEASE)
}
