package cpu

// The life of compiled code.

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/launch"
)

// ErrClosed is the result of running a kernel that was closed.
var ErrClosed = errors.New("the kernel is closed")

// Kernel is compiled code. It is safe to run from many goroutines.
type Kernel struct {
	*programs
	closed  atomic.Bool
	cleanup runtime.Cleanup
}

// programs is apart from the kernel, so that it can be freed once that is garbage.
type programs struct {
	holders atomic.Int64 // the kernel until it is closed, and each run
	usual   *program
	others  variants
}

// program is a kernel compiled for one way of checking bounds, and for some forms of images and samplers.
type program struct {
	ragged   bool
	layout   *frame.Layout
	versions []version // the last never guesses
	sites    map[uint32]launch.Fault
	unitCost uint64 // roughly the instructions of a unit of work, if each loop runs once
	loops    bool   // it has some
	spins    bool   // it has checks, and may take a lock
	code     *execmem.Region
	workers  sync.Pool
}

type version struct {
	frame.Geometry
	frames frame.Frames
	entry  uintptr // in the program's code
}

func newKernel(usual *program, compile func(d *launch.Dispatch, ragged bool) (*program, error)) *Kernel {
	k := &Kernel{programs: &programs{usual: usual, others: variants{compile: compile}}}
	k.holders.Store(1)
	k.cleanup = runtime.AddCleanup(k, (*programs).release, k.programs)
	return k
}

// Close frees the code, as soon as the runs under way have ended.
func (k *Kernel) Close() {
	if !k.closed.Swap(true) {
		k.cleanup.Stop()
		k.release()
	}
	runtime.KeepAlive(k)
}

// hold fails once the code is freed.
func (p *programs) hold() bool {
	for n := p.holders.Load(); n > 0; n = p.holders.Load() {
		if p.holders.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (p *programs) release() {
	if p.holders.Add(-1) > 0 {
		return
	}
	p.usual.code.Free()
	p.others.free()
}

// Run runs a dispatch. If ctx ends first, it returns ctx's error, and the buffers hold a partial result.
func (k *Kernel) Run(ctx context.Context, d *launch.Dispatch) error { return k.run(ctx, d, nil) }

// NewRunner returns a function like [Kernel.Run], for one goroutine at a time. It has
// a worker of its own, whereas Run allocates one if a collection has emptied the pool.
func (k *Kernel) NewRunner() func(context.Context, *launch.Dispatch) error {
	own := k.usual.newWorker()
	own.private = true
	return func(ctx context.Context, d *launch.Dispatch) error { return k.run(ctx, d, own) }
}

func (k *Kernel) run(ctx context.Context, d *launch.Dispatch, own *worker) error {
	held := !k.closed.Load() && k.hold()
	if runtime.KeepAlive(k); !held {
		return ErrClosed
	}
	defer k.release()
	p := k.usual
	if err := p.checkMemory(d); err != nil {
		return err
	}
	if err := p.checkImages(d); err != nil {
		return err
	}
	if ragged := !p.suits(d); ragged || !p.takesForms(d) {
		var err error
		if p, err = k.others.get(d, ragged); err != nil {
			return fmt.Errorf("compiling for the formats, the samplers and the buffer sizes of this run failed: %w", err)
		}
	}
	defer runtime.KeepAlive(p)
	return p.run(ctx, d, own)
}

// checkMemory refuses memory that the code could not reach all of, or not atomically.
func (p *program) checkMemory(d *launch.Dispatch) error {
	for _, buffer := range p.layout.Buffers {
		if err := checkBuffer(buffer, d.Data(buffer.Slot)); err != nil {
			return err
		}
	}
	for _, array := range p.layout.Arrays {
		for _, element := range d.Elements(array.Slot) {
			if err := checkBuffer(array, element.Data); err != nil {
				return err
			}
		}
	}
	needs, limit := p.layout.Regions, uint64(launch.MaxBufferBytes)
	if needs.Narrow {
		limit = launch.MaxNarrowBufferBytes
	}
	for _, region := range d.Regions {
		if uint64(len(region.Data)) > limit {
			return fmt.Errorf("the memory at address %#x may have at most %d bytes for this kernel", region.Address, limit)
		}
		if needs.Alignment != 0 && isMisaligned(region.Data, needs.Alignment) {
			return fmt.Errorf("the kernel has %d-bit atomics, so the slice at address %#x must start at a multiple of %d bytes",
				8*needs.Alignment, region.Address, needs.Alignment)
		}
	}
	return nil
}

func checkBuffer(buffer frame.Buffer, data []byte) error {
	if buffer.Narrow && uint64(len(data)) > launch.MaxNarrowBufferBytes {
		return fmt.Errorf("the buffer at binding %d of set %d has 8- or 16-bit values, so it may have at most %d bytes",
			buffer.Slot.Binding, buffer.Slot.Set, launch.MaxNarrowBufferBytes)
	}
	if buffer.WideAtomics && isMisaligned(data, 8) {
		return fmt.Errorf("the buffer at binding %d of set %d has 64-bit atomics, so it must start at a multiple of 8 bytes, as a []uint64 does",
			buffer.Slot.Binding, buffer.Slot.Set)
	}
	return nil
}

// isMisaligned reports whether data holds scalars of a size, and does not start at a multiple of it.
func isMisaligned(data []byte, size uint32) bool {
	return len(data) >= int(size) && uintptr(unsafe.Pointer(&data[0]))%uintptr(size) != 0
}

// suits reports whether the buffers are as code that is not ragged assumes.
func (p *program) suits(d *launch.Dispatch) bool {
	size := func(buffer uint32) uint64 { return uint64(len(d.Data(p.layout.Buffers[buffer].Slot))) }
	for i, buffer := range p.layout.Buffers {
		if size(uint32(i)) < buffer.MinBytes {
			return false
		}
	}
	for _, of := range p.layout.Lengths {
		if bytes := size(of.Buffer); bytes > uint64(of.Offset) && (bytes-uint64(of.Offset))%uint64(of.Stride) != 0 {
			return false
		}
	}
	return true
}
