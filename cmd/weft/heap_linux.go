package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// warmHeap asks for huge pages under the part of the heap that a batch is about to
// fill. Faulting it in 4 KiB at a time takes a fifth of a small batch's time. The
// advice outlives the slice, whose addresses the collector hands out again.
func warmHeap() {
	_ = unix.Madvise(make([]byte, heapFloor), unix.MADV_HUGEPAGE) // a kernel without them refuses, which does no harm
	runtime.GC()
}
