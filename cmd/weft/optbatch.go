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
	fewFiles = 8                      // so few leave the collector as it is
	windDown = 200 * time.Millisecond // how long an interrupted batch waits for files that are half written
)

// batch is the state that the workers share. Whichever finishes a file reports
// it, so that no other thread has to wake for each.
type batch struct {
	*optimizer
	next atomic.Int64 // the first input that no worker has taken

	mutex    sync.Mutex
	outcomes []*outcome // nil until finished
	reported int
	total    tally
	bar      progress
}

func (o *optimizer) files(ctx context.Context) error {
	b := batch{optimizer: o, outcomes: make([]*outcome, len(o.inputs)), bar: newProgress(o.stderr, len(o.inputs))}
	count := min(cmp.Or(o.threads, runtime.GOMAXPROCS(0)), len(o.inputs))
	if len(o.inputs) > fewFiles {
		paceForBatch(count)
	}
	stopped := make(chan struct{})
	go func() {
		var workers sync.WaitGroup
		for range count {
			workers.Go(func() { b.work(ctx) })
		}
		workers.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-ctx.Done():
		select {
		case <-stopped:
		case <-time.After(windDown): // a read from a pipe, or a pass, cannot be cancelled
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.bar.clear(); ctx.Err() != nil {
		return ctx.Err()
	}
	return o.conclude(b.total)
}

func (b *batch) work(ctx context.Context) {
	for i := int(b.next.Add(1) - 1); i < len(b.inputs) && ctx.Err() == nil; i = int(b.next.Add(1) - 1) {
		b.finish(ctx, i, b.file(ctx, b.inputs[i]))
	}
}

func (b *batch) finish(ctx context.Context, i int, out outcome) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if ctx.Err() != nil {
		return
	}
	for b.outcomes[i] = &out; b.reported < len(b.inputs) && b.outcomes[b.reported] != nil; b.reported++ {
		b.tell(b.bar, inputLabel(b.inputs[b.reported]), b.outcomes[b.reported])
		b.total.add(b.outcomes[b.reported])
	}
	b.bar.step()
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
