//go:build unix

package bufferfile

import (
	"math"
	"syscall"
)

// canAllocate asks the system first, because the Go runtime ends the process
// when it is refused memory.
func canAllocate(size uint64) bool {
	const arena = 64 << 20 // the runtime asks for multiples of this
	if size < arena {
		return true
	}
	if size > math.MaxInt-2*arena {
		return false
	}
	probe, err := syscall.Mmap(-1, 0, int(size)+2*arena, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(probe) == nil
}
