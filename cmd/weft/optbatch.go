package main

// Optimizing many files at once. Messages come in the order of the inputs, however the work is shared.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	fewFiles = 8                      // too few to repay preparing the heap
	windDown = 200 * time.Millisecond // how long an interrupted batch waits for files that are half written
)

func (o *optimizer) batch(ctx context.Context) error {
	outcomes := make([]outcome, len(o.inputs))
	finished, stopped := o.startWorkers(ctx, outcomes)
	bar := newProgress(o.stderr, len(o.inputs))
	defer bar.clear()
	var total tally
	isFinished, reported := make([]bool, len(o.inputs)), 0
	for reported < len(o.inputs) {
		select {
		case i := <-finished:
			isFinished[i] = true
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			select {
			case <-stopped:
			case <-time.After(windDown): // a read from a pipe, or a pass, cannot be cancelled
			}
			return ctx.Err()
		}
		for ; reported < len(o.inputs) && isFinished[reported]; reported++ {
			o.tell(bar, inputLabel(o.inputs[reported]), &outcomes[reported])
			total.add(&outcomes[reported])
		}
		bar.step()
	}
	bar.clear()
	return o.conclude(total)
}

// startWorkers fills in the outcomes, and sends the index of each. The second channel is closed after the last.
func (o *optimizer) startWorkers(ctx context.Context, outcomes []outcome) (<-chan int, <-chan struct{}) {
	finished, stopped := make(chan int, len(outcomes)), make(chan struct{})
	var next atomic.Int64
	var workers sync.WaitGroup
	count := min(cmp.Or(o.threads, runtime.GOMAXPROCS(0)), len(outcomes))
	if len(outcomes) > fewFiles {
		raiseHeapFloor(count)
	}
	for range count {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < len(outcomes) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				outcomes[i] = o.file(ctx, o.inputs[i])
				finished <- i
			}
		})
	}
	go func() {
		workers.Wait()
		close(stopped)
	}()
	return finished, stopped
}

func (o *optimizer) tell(bar progress, input string, out *outcome) {
	if out.err == nil && out.skipped == nil && out.unverified == nil && !o.stats {
		return
	}
	switch bar.clear(); {
	case out.err != nil:
		report(o.stderr, out.err)
		return
	case out.skipped != nil:
		report(o.stderr, fmt.Errorf("%s: warning: written unchanged: %w", input, out.skipped))
	case out.unverified != nil:
		report(o.stderr, fmt.Errorf("%s: warning: --verify could not judge it: %w", input, out.unverified))
	}
	if o.stats {
		printSizes(o.stderr, input, out.before, out.after)
	}
}

func printSizes(w io.Writer, label string, before, after moduleSize) {
	fmt.Fprintf(w, "%s: %d -> %d instructions, %d -> %d bytes\n", oneLine(label), before.instructions, after.instructions, before.bytes, after.bytes)
}

// tally sums outcomes.
type tally struct {
	written, failed, skipped, unverified int
	before, after                        moduleSize
}

func (t *tally) add(out *outcome) {
	switch {
	case out.err != nil:
		t.failed++
		return
	case out.skipped != nil:
		t.skipped++
	case out.unverified != nil:
		t.unverified++
	}
	t.written++
	t.before = moduleSize{t.before.instructions + out.before.instructions, t.before.bytes + out.before.bytes}
	t.after = moduleSize{t.after.instructions + out.after.instructions, t.after.bytes + out.after.bytes}
}

func (o *optimizer) conclude(total tally) error {
	if o.stats && len(o.inputs) > 1 {
		printSizes(o.stderr, fmt.Sprintf("all %d", total.written), total.before, total.after)
		if o.Verify {
			fmt.Fprintf(o.stderr, "verified: %d of %d\n", total.written-total.skipped-total.unverified, len(o.inputs))
		}
	}
	switch {
	case total.failed == 0:
		return nil
	case len(o.inputs) == 1:
		return errReported
	}
	return fmt.Errorf("%d of %d files failed", total.failed, len(o.inputs))
}

// progress is a bar, or nothing where there is one file or no terminal.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(w io.Writer, files int) progress {
	if file, ok := w.(*os.File); !ok || files < 2 || !term.IsTerminal(int(file.Fd())) {
		return progress{}
	}
	return progress{progressbar.NewOptions(files, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("optimizing"), progressbar.OptionThrottle(time.Second/10), progressbar.OptionClearOnFinish())}
}

func (p progress) step() {
	if p.bar != nil {
		_ = p.bar.Add(1) // a bar that cannot be drawn is no reason to stop
	}
}

func (p progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
