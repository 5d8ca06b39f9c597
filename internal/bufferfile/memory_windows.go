package bufferfile

import (
	"math"

	"golang.org/x/sys/windows"
)

// canAllocate asks the system first, because the Go runtime ends the process when it is refused memory.
func canAllocate(size uint64) bool {
	const arena = 4 << 20 // the runtime asks for multiples of this
	if size < arena {
		return true
	}
	if size > math.MaxInt-2*arena {
		return false
	}
	probe, err := windows.VirtualAlloc(0, uintptr(size)+2*arena, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err == nil && windows.VirtualFree(probe, 0, windows.MEM_RELEASE) == nil
}
