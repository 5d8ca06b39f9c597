package vulkan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/device"
)

// Batch gathers dispatches and submits them at once. They run in order, and each
// sees what the earlier ones wrote. The zero value is an empty batch. It is for one
// goroutine at a time, and one that is used again with buffers allocates nothing.
type Batch struct {
	gpu   *gpu
	calls []batchCall
	times []time.Duration

	// Copies of what Add is given, so that the caller's can stay on its stack.
	args   []weft.Arg
	launch weft.Launch
}

type batchCall struct {
	device.Call
	counts *resident // of an indirect dispatch
	offset uint64
}

// Add appends a run of a kernel, with the arguments of [weft.Kernel.Run]. All the
// kernels of a batch are for the same [Device]. If Add fails, the batch stays as it was.
//
// Push constants and uniforms are read now. Slices and images of the host are copied in
// before the first dispatch and back after the last, so leave them alone until then.
// A lane.Append may be given to only one dispatch.
func (b *Batch) Add(k *weft.Kernel, launch weft.Launch, args ...weft.Arg) error {
	return b.add(k, launch, args, batchCall{})
}

// AddIndirect is like [Batch.Add], but the workgroups along x, y and z are the three elements
// of counts from start on, as they are when the dispatch begins. A Go kernel runs
// all their invocations. Nothing checks the counts: keep each within 65,535, which every device allows.
func (b *Batch) AddIndirect(k *weft.Kernel, counts *Buffer[uint32], start int, args ...weft.Arg) error {
	if start < 0 || start > counts.Len()-3 {
		return fmt.Errorf("3 counts from %d on are not within the buffer's %d elements", start, counts.Len())
	}
	return b.add(k, weft.Launch{Groups: []int{1}}, args, batchCall{counts: counts.resident, offset: 4 * uint64(start)})
}

func (b *Batch) add(k *weft.Kernel, launch weft.Launch, args []weft.Arg, c batchCall) (err error) {
	b.args = append(b.args[:0], args...)
	b.launch = weft.Launch{Size: append(b.launch.Size[:0], launch.Size...), Groups: append(b.launch.Groups[:0], launch.Groups...), Threads: launch.Threads}
	c.Call, err = lent.Prepare(k, b.launch, b.args)
	if clear(b.args); err != nil {
		return err
	}
	p, isOurs := c.Program().(*program)
	switch {
	case !isOurs:
		err = fmt.Errorf("a batch is for a Vulkan device, and the kernel was compiled for %s", k.Device())
	case len(b.calls) > 0 && p.gpu != b.gpu:
		err = errors.New("the kernel was compiled for another device than the batch's first")
	case c.counts != nil && c.counts.gpu != p.gpu:
		err = errors.New("the counts are on another device than the one that the kernel was compiled for")
	default:
		b.gpu, b.calls = p.gpu, append(b.calls, c)
		return nil
	}
	c.Release()
	return err
}

// Run submits the dispatches, waits for them, and leaves the batch empty. A fault or a
// full append buffer does not stop the later ones, and the error is that of the first.
//
// If ctx ends first, Run returns its error and the host's memory is as it was. The device goes on.
func (b *Batch) Run(ctx context.Context) error {
	defer b.Reset()
	switch b.times = b.times[:0]; {
	case ctx == nil:
		return errNilContext
	case len(b.calls) == 0:
		return nil
	}
	s, err := b.gpu.begin()
	if err != nil {
		return err
	}
	defer s.end()
	for i, c := range b.calls {
		var counts place
		if c.counts != nil {
			if counts = (place{buffer: c.counts.buffer, offset: c.offset}); c.counts.owner.closed.Load() {
				return b.blame(i, errResidentClosed)
			}
		}
		s.add(c.Program().(*program), c.Dispatch(), counts)
	}
	if err := s.run(ctx, true); err != nil && s.failed >= 0 {
		return b.blame(s.failed, err)
	} else if err != nil {
		return err
	}
	b.times, err = s.clock.appendTimes(b.gpu, b.times)
	for i := range b.calls {
		err = cmp.Or(err, b.blame(i, s.steps[i].outcome()))
	}
	return err
}

// blame concludes dispatch i.
func (b *Batch) blame(i int, err error) error {
	if err = b.calls[i].Conclude(err); err != nil && len(b.calls) > 1 {
		return fmt.Errorf("dispatch %d of the batch: %w", i, err)
	}
	return err
}

// Reset drops the dispatches that have not been run.
func (b *Batch) Reset() {
	for _, c := range b.calls {
		c.Release()
	}
	clear(b.calls)
	b.gpu, b.calls = nil, b.calls[:0]
}

// Times returns how long the device took for each dispatch of the last Run, by its own clock
// and without any copying. It is empty if the device has no clock, and valid until the next Run.
func (b *Batch) Times() []time.Duration { return b.times }
