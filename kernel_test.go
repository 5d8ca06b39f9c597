package weft_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
)

func TestLaunchCounts(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		invert := compile(t, fixture(t, "invert"), weft.Options{Device: device})
		saxpy := compile(t, fixture(t, "saxpy"), weft.Options{Device: device})
		for _, c := range []struct {
			launch        weft.Launch
			pixels, lanes int // how many each kernel changes; saxpy's workgroups have 64 along x
		}{
			{size(5), 5, 64}, {size(64), 64, 64}, {size(65), 65, 128}, {groups(3), 3, 192}, {groups(3, 2), 6, -1}, {size(3, 2, 4), 24, -1},
			{size(0), 0, 0}, {groups(0), 0, 0}, {size(5, 0), 0, 0}, {groups(5, 1, 0), 0, 0},
			{weft.Launch{Groups: []int{4}, Threads: math.MaxInt}, 4, 256},
		} {
			pixels, y := make([]uint32, 300), make([]float32, 300)
			if run(t, invert, c.launch, weft.Bind(0, pixels)); slices.Index(pixels, 0) != c.pixels {
				t.Errorf("%v ran %d invocations of invert", c.launch, slices.Index(pixels, 0))
			}
			if c.lanes < 0 {
				continue
			}
			run(t, saxpy, c.launch, weft.Bind(0, slices.Repeat([]float32{1}, 300)), weft.Bind(1, y), weft.Push(&saxpyParams{300, 1}))
			if slices.Index(y, 0) != c.lanes {
				t.Errorf("%v ran %d invocations of saxpy", c.launch, slices.Index(y, 0))
			}
		}
	})
}

func TestBadLaunches(t *testing.T) {
	k := compile(t, fixture(t, "spin"), weft.Options{})
	buffer := weft.Bind(0, []uint32{0})
	for want, launch := range map[string]weft.Launch{
		"neither Size nor Groups":   {},
		"both Size and Groups":      {Size: []int{1}, Groups: []int{1}},
		"4 axes":                    size(1, 1, 1, 1),
		"-1 invocations along y":    size(0, -1),
		"-2 threads":                {Size: []int{1}, Threads: -2},
		"would not fit in 32 bits":  groups(1<<29 + 1),
		"more than 2^62 workgroups": groups(1<<29, 1<<30, 1<<30),
	} {
		wantError(t, k.Run(t.Context(), launch, buffer), want)
	}
	run(t, k, groups(1<<29, 0), buffer) // its last id would just fit
	if strconv.IntSize == 64 {
		wantError(t, k.Run(t.Context(), size(math.MaxInt), buffer), "invocations along x, so an invocation's id would not fit")
	}
	var none context.Context
	wantError(t, k.Run(none, size(1), buffer), "context is nil")
	wantError(t, new(weft.Kernel).Run(t.Context(), size(1)), "not compiled")
	k.Close()
	k.Close()
	wantError(t, k.Run(t.Context(), size(1), buffer), "the kernel is closed")
}

func TestAccessesStayInsideTheSlices(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		memory := []float32{1, 1, 1, 1, 1, 1, 1, 1}
		run(t, compile(t, fixture(t, "saxpy"), weft.Options{Device: device}), size(1000),
			weft.Bind(0, memory[:2]), weft.Bind(1, memory[3:6]), weft.Push(&saxpyParams{1000, 2}))
		if want := []float32{1, 1, 1, 3, 3, 1, 1, 1}; !slices.Equal(memory, want) {
			t.Errorf("got %v", memory)
		}
	})
}

func TestCancelsAnEndlessKernel(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k := compile(t, fixture(t, "spin"), weft.Options{Device: device})
		for threads := 1; threads <= 2; threads++ {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			err := k.Run(ctx, weft.Launch{Groups: []int{1000}, Threads: threads}, weft.Bind(0, []uint32{1, 0}))
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("on %d threads: got %v", threads, err)
			}
			words := []uint32{1, 0}
			if err := k.Run(ctx, groups(1), weft.Bind(0, words)); err == nil || words[1] != 0 {
				t.Errorf("a context that had ended gave %v and %v", err, words)
			}
		}
		run(t, k, groups(1), weft.Bind(0, []uint32{0, 0}))
	})
}

func TestManyGoroutinesOnOneModuleAndKernel(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		m := fixture(t, "saxpy")
		shared := compile(t, m, weft.Options{Device: device})
		x := weft.Bind(0, slices.Repeat([]float32{1}, 200))
		var all sync.WaitGroup
		for a := range 16 {
			all.Go(func() {
				own, err := m.Compile(weft.Options{Entry: m.EntryPoints()[0].Name, Device: device})
				if err != nil {
					t.Error(err)
					return
				}
				defer own.Close()
				y := make([]float32, 200)
				for _, k := range append(slices.Repeat([]*weft.Kernel{shared}, 19), own) {
					err = errors.Join(err, k.Run(t.Context(), size(len(y)), x, weft.Bind(1, y), weft.Set("n", len(y)), weft.Set("a", a)))
				}
				if err != nil || !slices.Equal(y, slices.Repeat([]float32{float32(20 * a)}, 200)) {
					t.Errorf("goroutine %d got %v and %v", a, y, err)
				}
			})
		}
		all.Wait()
	})
}

func TestCloseDuringRuns(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k := compile(t, fixture(t, "invert"), weft.Options{Device: device})
		var all sync.WaitGroup
		var runs atomic.Int32
		for range 4 {
			all.Go(func() {
				for {
					pixels := make([]uint32, 100)
					if err := k.Run(t.Context(), size(len(pixels)), weft.Bind(0, pixels)); err != nil {
						wantError(t, err, "closed")
						return
					}
					if slices.Contains(pixels, 0) {
						t.Error("a run that succeeded was cut short")
					}
					if runs.Add(1) == 50 {
						k.Close()
					}
				}
			})
		}
		all.Wait()
	})
}

func BenchmarkLaunch(b *testing.B) {
	k := compile(b, fixture(b, "saxpy"), weft.Options{})
	x, y, params := make([]float32, 64), make([]float32, 64), saxpyParams{64, 2}
	b.Run("Push", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := k.Run(b.Context(), size(len(y)), weft.Bind(0, x), weft.Bind(1, y), weft.Push(&params)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Set", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := k.Run(b.Context(), size(len(y)), weft.Bind("x", x), weft.Bind("y", y), weft.Set("n", 64), weft.Set("a", 2)); err != nil {
				b.Fatal(err)
			}
		}
	})
}
