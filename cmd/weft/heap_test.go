package main

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestHeapFloor(t *testing.T) {
	t.Setenv("GOGC", "") // so that it is restored: the command leaves one that is set alone
	if err := os.Unsetenv("GOGC"); err != nil {
		t.Fatal(err)
	}
	wantGoal := func(least, most uint64) {
		t.Helper()
		goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		for range 1000 { // the percent is set by a cleanup, some time after a cycle
			runtime.GC()
			time.Sleep(time.Millisecond)
			if metrics.Read(goal); goal[0].Value.Uint64() >= least && goal[0].Value.Uint64() <= most {
				return
			}
		}
		t.Fatalf("the heap may grow to %d bytes, want %d to %d", goal[0].Value.Uint64(), least, most)
	}
	keepHeapFloor()
	wantGoal(heapFloor*9/10, heapFloor*3/2)
	large := make([]byte, 2*heapFloor)
	wantGoal(4*heapFloor, 5*heapFloor)
	runtime.KeepAlive(large)
	wantGoal(heapFloor*9/10, heapFloor*3/2)
}
