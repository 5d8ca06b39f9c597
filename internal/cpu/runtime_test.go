package cpu_test

// Long runs, large buffers and wide grids, and the life of a kernel.

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/guard"
	"github.com/weft/weft/internal/launch"
)

// background is a run that counts in word 0 of its first buffer, and reads word 0 of its second.
type background struct {
	count, signal *atomic.Uint32
	cancel        context.CancelFunc
	result        chan error
}

func startRun(t *testing.T, kernel *cpu.Kernel, groups [3]uint32) *background {
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	count, signal := make([]atomic.Uint32, 64), make([]atomic.Uint32, 64)
	memory := func(words []atomic.Uint32) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words))
	}
	b, d := &background{&count[0], &signal[0], cancel, make(chan error, 1)}, dispatchOf(0, memory(count), memory(signal))
	d.Groups, d.Threads = groups, 2
	go func() { b.result <- kernel.Run(ctx, d) }()
	return b
}

// awaitProgress returns once the count has changed twice.
func (b *background) awaitProgress(t *testing.T) {
	t.Helper()
	for range 2 {
		for seen := b.count.Load(); b.count.Load() == seen; time.Sleep(50 * time.Microsecond) {
			if len(b.result) > 0 {
				t.Fatalf("the run ended too soon, with %v", <-b.result)
			}
		}
	}
}

const increment = "%old = load %a\n%new = iadd %old, 1u\nstore %a, %new\n"

func TestEndlessLoopsRunUntilCancelled(t *testing.T) {
	const loop = "jump head\nhead: loop merge done continue head\n"
	for name, body := range map[string]string{
		"no exit":         "jump head\nhead: loop continue head\n" + increment + "jump head",
		"uniform exit":    "%q = access @b, 0, 0\n%v = load %q\n%stop = ine %v, 0u\n" + loop + increment + "branch %stop, done, head\ndone:\nreturn",
		"divergent exit":  "%stop = ine %x, 0u\n" + loop + increment + "branch %stop, done, head\ndone:\nreturn",
		"barrier":         "jump head\nhead: loop continue head\n" + increment + "barrier 2u, 2u, 0x108u\njump head",
		"one lane enters": "%one = ieq %x, 0u\njump if\nif: selection merge done\nbranch %one, head, done\nhead: loop continue head\n" + increment + "jump head\ndone:\nreturn",
		"nested":          "jump outer\nouter: loop continue done\n%v = load %b\n%stop = ule %v, %x\n" + loop + increment + "branch %stop, done, head\ndone:\njump outer",
	} {
		for _, options := range variants[:3] {
			t.Run(name, func(t *testing.T) {
				b := startRun(t, mustCompile(t, kernelText(40, body), options), [3]uint32{1, 1, 1})
				b.awaitProgress(t)
				if b.cancel(); !errors.Is(<-b.result, context.Canceled) {
					t.Error("the run did not report that it was cancelled")
				}
			})
		}
	}
}

// TestEndlessLoopThatNoLaneEnters ends, since code must not run on behalf of nobody.
func TestEndlessLoopThatNoLaneEnters(t *testing.T) {
	text := kernelText(40, "%v = load %b\n%enters = ieq %v, 1u\njump if\nif: selection merge done\nbranch %enters, head, done\n"+
		"head: loop continue head\njump head\ndone:\n"+increment+"return")
	needBackEnd(t)
	for _, options := range variants {
		if err := compareAll(text, trial{options, []launch.Dispatch{*dispatchOf(2, make([]byte, 320))}}); err != nil {
			t.Errorf("with %s: %v", nameOf(options), err)
		}
	}
}

const countInFirst = "%first = access @a, 0, 0\n%old = atomicadd %first, 1u, 0u, 1u\n"

func TestHugeDispatchIsCancelled(t *testing.T) {
	for _, groups := range [][3]uint32{{math.MaxUint32, 1000, 1}, {1, math.MaxUint32, 1000}} {
		for _, body := range []string{"return", "barrier 2u, 2u, 0x108u\nreturn"} {
			b := startRun(t, mustCompile(t, kernelText(1, countInFirst+body), cpu.Options{}), groups)
			for b.count.Load() == 0 && len(b.result) == 0 {
				time.Sleep(50 * time.Microsecond)
			}
			if b.cancel(); !errors.Is(<-b.result, context.Canceled) {
				t.Errorf("%v workgroups: the run did not report that it was cancelled", groups)
			}
		}
	}
}

// untilSignal counts until it is told to stop.
const untilSignal = `%signal = access @b, 0, 0
jump head
head: loop merge done continue head
` + countInFirst + `%stop = atomicload %signal, 1u, 0u
%stays = ieq %stop, 0u
branch %stays, head, done
done:
return`

func TestRuntimeGoesOnDuringRun(t *testing.T) {
	b := startRun(t, mustCompile(t, kernelText(40, untilSignal), cpu.Options{}), [3]uint32{2, 1, 1})
	defer b.cancel()
	var profile bytes.Buffer
	profiling := pprof.StartCPUProfile(&profile) == nil // it fails under -cpuprofile
	for range 3 {
		b.awaitProgress(t)
		runtime.GC()
		runtime.Stack(make([]byte, 1<<16), true)
	}
	if profiling {
		if pprof.StopCPUProfile(); profile.Len() == 0 {
			t.Error("the profile is empty")
		}
	}
	b.awaitProgress(t)
	b.signal.Store(1)
	if err := <-b.result; err != nil {
		t.Error(err)
	}
}

func TestCloseDuringRun(t *testing.T) {
	kernel := mustCompile(t, kernelText(40, untilSignal), cpu.Options{})
	b := startRun(t, kernel, [3]uint32{2, 1, 1})
	defer b.cancel()
	b.awaitProgress(t)
	kernel.Close()
	kernel.Close()
	if err := kernel.Run(t.Context(), dispatchOf(1)); !errors.Is(err, cpu.ErrClosed) {
		t.Errorf("a run after Close gives %v", err)
	}
	runtime.GC()
	b.awaitProgress(t)
	b.signal.Store(1)
	if err := <-b.result; err != nil {
		t.Error(err)
	}
}

// TestRunsAtOnce also reuses workers, and compiles for ragged buffers in the midst of runs.
func TestRunsAtOnce(t *testing.T) {
	kernel := mustCompile(t, kernelText(64, `%i = and %x, 63u
%mine = access @shared, %i
%v = load %a
%r = atomicadd %mine, 2u, 0u, %v
barrier 2u, 2u, 0x108u
%j = xor %i, 63u
%theirs = access @shared, %j
%w = load %theirs
store %a, %w
return`), cpu.Options{})
	var all sync.WaitGroup
	for n := range uint32(8) {
		all.Go(func() {
			for range 20 {
				want := bytesOf(slices.Repeat([]uint32{n}, 640)...)
				data := append(slices.Clone(want), make([]byte, n%2)...)
				d := dispatchOf(10, data)
				d.Threads = 2
				if err := kernel.Run(t.Context(), d); err != nil || !bytes.HasPrefix(data, want) {
					t.Errorf("goroutine %d has another's data, or the error %v", n, err)
				}
			}
		})
	}
	all.Wait()
}

func TestIndicesPast2GiB(t *testing.T) {
	size := uint64(launch.MaxBufferBytes)
	if needBackEnd(t); runtime.GOOS != "linux" {
		t.Skip("memory may not be sparse here")
	}
	huge, free, err := guard.Alloc(int(size), 4, true)
	if err != nil {
		t.Skipf("there is no room for the largest buffer: %v", err)
	}
	defer free()
	const lanes = 40
	for _, way := range []struct {
		text  string
		index func(x uint32) uint32
	}{
		{"iadd %x, 0u", func(x uint32) uint32 { return x }},
		{"imul %x, 3u", func(x uint32) uint32 { return 3 * x }},
		{"xor %x, 5u", func(x uint32) uint32 { return x ^ 5 }},
		{"lshr %x, 3u", func(x uint32) uint32 { return x >> 3 }},
		{"isub %x, 1000000u", func(x uint32) uint32 { return x - 1000000 }},
	} {
		kernel := mustCompile(t, kernelText(lanes, "%q = access @b, 0, 0\n%base = load %q\n%step = "+way.text+`
%i = iadd %base, %step
%p = access @a, 0, %i
%v = load %p
store %c, %v
%after = iadd %i, 200u
%target = access @a, 0, %after
store %target, %i
return`), cpu.Options{Check: true})
		for _, first := range []uint32{1<<29 - 7, 1<<30 - 7, uint32(size/4) - 220, uint32(size/4) - 20, 1<<31 - 7} {
			at := func(x, plus uint32) []byte { // empty if out of bounds
				offset := min(4*uint64(first+way.index(x)-way.index(0)+plus), size)
				return huge[offset:min(offset+4, size)]
			}
			for x := range uint32(lanes) {
				copy(at(x, 0), bytesOf(^way.index(x)))
				clear(at(x, 200))
			}
			loaded := make([]byte, 4*lanes)
			if err := kernel.Run(t.Context(), dispatchOf(1, huge, bytesOf(first-way.index(0)), loaded)); err != nil {
				t.Fatal(err)
			}
			for x := range uint32(lanes) {
				index, stored := first+way.index(x)-way.index(0), at(x, 200)
				if wordAt(loaded, int(x)) != wordAt(at(x, 0), 0) || len(stored) > 0 && binary.LittleEndian.Uint32(stored) != index {
					t.Fatalf("%s: at index %#x, it loaded %#x and stored %x", way.text, index, wordAt(loaded, int(x)), stored)
				}
			}
		}
	}
}

// TestWidestGrid has ids up to the last that 32 bits hold.
func TestWidestGrid(t *testing.T) {
	if !thorough() {
		t.Skip("it takes some seconds; ask for more than 1000 kernels")
	}
	kernel := mustCompile(t, kernelText(3, `%shifted = iadd %x, 40u
%i = and %shifted, 0x7fffffffu
%p = access @a, 0, %i
%near = ult %i, 80u
jump if
if: selection merge done
branch %near, count, done
count:
%r = atomicadd %p, 1u, 0u, 1u
jump done
done:
return`), cpu.Options{Check: true, Vectors: 4})
	d := dispatchOf(math.MaxUint32/3, make([]byte, 4*80))
	d.Threads = 2
	want := slices.Repeat([]uint32{2}, 80)
	want[39] = 1
	if err := kernel.Run(t.Context(), d); err != nil || !bytes.Equal(d.Buffers[0].Data, bytesOf(want...)) {
		t.Errorf("got %x, %v", d.Buffers[0].Data, err)
	}
}
