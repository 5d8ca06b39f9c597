package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// heapGap is never touched, and so takes no memory.
var heapGap []byte //nolint:unused // it only has to stay allocated

// warmHeap asks for huge pages under the part of the heap that a batch is about to
// fill. Faulting it in 4 KiB at a time takes a fifth of a small batch's time. The
// advice outlives the slice, whose addresses the collector hands out again.
func warmHeap() {
	// No huge page can go where small ones already are, so the batch starts past them.
	heapGap = make([]byte, hugePage)
	_ = unix.Madvise(make([]byte, heapFloor), unix.MADV_HUGEPAGE) // a kernel without them refuses, which does no harm
	runtime.GC()
}
