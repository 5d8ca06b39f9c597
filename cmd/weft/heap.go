package main

// Keeping the garbage collector out of small jobs.

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	heapFloor    = 32 << 20
	workerFloor  = 16 << 20
	batchFloor   = 192 << 20 // however many workers there are
	runtimeFloor = 4 << 20   // the runtime's own, at a percent of 100; it grows with the percent
)

// floor, if it is higher, takes the place of heapFloor.
var floor atomic.Uint64

// keepHeapFloor lets the heap reach heapFloor before it is collected, so that a
// small compile is never interrupted. A larger heap is collected as usual. The
// runtime has no such setting, so the percent is chosen anew after each cycle.
func keepHeapFloor() {
	if _, chosen := os.LookupEnv("GOGC"); !chosen {
		pace(0)
	}
}

// raiseHeapFloor suits the heap to a batch, whose workers each leave much garbage and keep little.
func raiseHeapFloor(workers int) {
	if _, chosen := os.LookupEnv("GOGC"); !chosen {
		floor.Store(uint64(min(max(workers*workerFloor, heapFloor), batchFloor)))
		warmHeap()
	}
}

func pace(liveBytes uint64) {
	debug.SetGCPercent(gcPercent(liveBytes))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(live[0].Value.Uint64())
	}, struct{}{})
}

// gcPercent returns the growth that takes a heap to the floor, and at least Go's default.
func gcPercent(liveBytes uint64) int {
	goal := max(floor.Load(), heapFloor)
	return min(max(int(100*goal/max(liveBytes, 1<<20))-100, 100), int(100*goal/runtimeFloor))
}
