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
	workerGrowth = 8 << 20
	mostGrowth   = 192 << 20 // however many workers there are
	runtimeFloor = 4 << 20   // the runtime's own, at a percent of 100; it grows with the percent
)

// batchGrowth, if not 0, is how far the heap grows between collections.
var batchGrowth atomic.Uint64

// keepHeapFloor lets the heap reach heapFloor before it is collected, so that a
// small compile is never interrupted. A larger heap is collected as usual. The
// runtime has no such setting, so the percent is chosen anew after each cycle.
func keepHeapFloor() {
	if _, chosen := os.LookupEnv("GOGC"); !chosen {
		pace(0)
	}
}

// paceForBatch suits the collector to workers that each leave much garbage and keep
// little. More room would cost more in fresh pages than it saves in collections.
func paceForBatch(workers int) {
	if _, chosen := os.LookupEnv("GOGC"); !chosen {
		batchGrowth.Store(uint64(min(workers*workerGrowth, mostGrowth)))
		debug.SetGCPercent(gcPercent(0))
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
	if growth := batchGrowth.Load(); growth != 0 {
		return max(int(100*growth/max(liveBytes, runtimeFloor)), 100)
	}
	return min(max(int(100*heapFloor/max(liveBytes, 1<<20))-100, 100), 100*heapFloor/runtimeFloor)
}
