package weft_test

// A program that lives long, and compiles all the time.

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu/execmem"
)

var cycles = flag.Int("cycles", 10_000, "how often TestMemoryStaysFlat compiles, runs and frees a kernel")

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // pools keep what they hold through one
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	m, words := fixture(t, "invert"), make([]uint32, 1<<12)
	cycle := func(n int) {
		for range n {
			k, err := m.Compile(weft.Options{})
			if err != nil {
				t.Fatal(err)
			}
			run(t, k, size(len(words)), weft.Bind(0, words))
			k.Close()
		}
	}
	cycle(100)
	heap, code, goroutines := heapInUse(), execmem.Live(), runtime.NumGoroutine()
	cycle(*cycles)
	grown := heapInUse() - heap
	t.Logf("after %d cycles the heap has grown by %d bytes", *cycles, grown)
	if grown > 16*int64(*cycles) || execmem.Live() > code || runtime.NumGoroutine() > goroutines+runtime.GOMAXPROCS(0) {
		t.Errorf("left over are %d bytes of heap, %d of code and %d goroutines", grown, execmem.Live()-code, runtime.NumGoroutine()-goroutines)
	}
}

// BenchmarkCancel reports how long an endless kernel goes on after its context ends.
func BenchmarkCancel(b *testing.B) {
	m, err := weft.LoadFile("testdata/spin.spv")
	if err != nil {
		b.Fatal(err)
	}
	for _, device := range []weft.Device{weft.CPU, weft.Interpreter} {
		b.Run(device.String(), func(b *testing.B) {
			k, err := m.Compile(weft.Options{Device: device})
			if err != nil {
				b.Fatal(err)
			}
			defer k.Close()
			var delays []time.Duration
			for b.Loop() {
				deadline := time.Now().Add(5 * time.Millisecond)
				ctx, cancel := context.WithDeadline(b.Context(), deadline)
				err := k.Run(ctx, groups(1000), weft.Bind(0, []uint32{1, 0}))
				delays = append(delays, time.Since(deadline))
				if cancel(); !errors.Is(err, context.DeadlineExceeded) {
					b.Fatal(err)
				}
			}
			slices.Sort(delays)
			b.ReportMetric(delays[len(delays)/2].Seconds()*1e3, "median-ms")
			b.ReportMetric(delays[len(delays)-1].Seconds()*1e3, "worst-ms")
		})
	}
}
