package cpu

// Spreading a dispatch over threads. The grid is cut into units, which are numbered
// along x first. Threads claim runs of units from one counter, long ones at first and
// shorter ones towards the end, so that uneven work evens out at little cost.

import (
	"context"
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/launch"
)

const (
	// maxCallWidth keeps the distance from a position to the end of its call within a signed word.
	maxCallWidth = 1 << 30
	// claimsPerThread is how many claims each thread would make if they stayed as long as the first.
	claimsPerThread = 16
	maxSpin         = 200 * time.Microsecond
	// Costs are roughly in instructions.
	leastClaimCost = 1 << 12    // hides the cost of claiming
	worthThreads   = 2 * budget // is a run that gains from waking other threads at once
)

var errTooLarge = errors.New("the dispatch has more than 2^63 units of work")

// grid is the positions of a dispatch: workgroups if invocations cooperate, else invocations.
type grid struct {
	size          [3]uint64
	width, height uint64 // of a unit
	across, down  uint64 // units
	units         uint64
}

func (p *program) gridOf(d *launch.Dispatch) (grid, error) {
	g := grid{width: 1, height: 1}
	for axis, groups := range d.Groups {
		if g.size[axis] = uint64(groups); !p.layout.Cooperates {
			if g.size[axis] *= uint64(p.layout.LocalSize[axis]); p.layout.Exact {
				g.size[axis] = uint64(d.Size[axis])
			}
		}
	}
	if !p.layout.Cooperates { // the code counts on calls that start at a multiple of the widest chunk
		g.width, g.height = frame.MaxRowVectors*mir.Lanes, uint64(p.versions[0].Height())
	}
	g.across, g.down = (g.size[0]+g.width-1)/g.width, (g.size[1]+g.height-1)/g.height
	high, plane := bits.Mul64(g.across, g.down)
	over, units := bits.Mul64(plane, g.size[2])
	if g.units = units; g.size[2] > 0 && high|over|units>>63 != 0 {
		return g, errTooLarge
	}
	return g, nil
}

// team is the workers of one run. It lives in the first of them, so that a run on one thread allocates nothing.
type team struct {
	grid
	ctx      context.Context
	dispatch *launch.Dispatch
	threads  uint64
	least    uint64 // units in a claim
	workers  []*worker
	helping  sync.WaitGroup
	busy     atomic.Int32 // helpers

	next      atomic.Uint64 // the first unit that is not claimed
	cancelled atomic.Bool
	fault     atomic.Pointer[launch.Fault]
}

func (p *program) run(ctx context.Context, d *launch.Dispatch, own *worker) error {
	g, err := p.gridOf(d)
	if err != nil || g.units == 0 {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	first := p.takeWorker(d, own)
	t := &first.ownTeam
	t.grid, t.ctx, t.dispatch, t.threads, t.least = g, ctx, d, min(uint64(max(d.Threads, 1)), g.units), 1
	first.team, t.workers = t, append(t.workers, first)
	defer t.disband()
	if !p.loops {
		t.least = max(leastClaimCost/p.unitCost, 1)
	}
	if g.units > worthThreads/p.unitCost {
		t.recruit()
	}
	first.work()
	if len(t.workers) > 1 {
		t.await()
	}
	switch fault := t.fault.Load(); {
	case t.cancelled.Load():
		return ctx.Err()
	case fault != nil:
		return fault
	}
	p.finishStreams(d, t.workers)
	return nil
}

// recruit starts the other threads. A run that may be short leaves that until it has used up a budget.
func (t *team) recruit() {
	before := len(t.workers)
	for uint64(len(t.workers)) < t.threads && t.next.Load() < t.units {
		w := t.workers[0].takeWorker(t.dispatch, nil)
		w.team, t.workers = t, append(t.workers, w)
		t.busy.Add(1)
		t.helping.Go(func() {
			w.work()
			t.busy.Add(-1)
		})
	}
	if len(t.workers) > before {
		// Another thread would nap before it took the newest goroutine, but takes this one at once.
		runtime.Gosched()
	}
}

// await waits for the other threads. Their last claims are short, and waking from
// sleep takes longer than one, so it spins first.
func (t *team) await() {
	for start := time.Now(); t.busy.Load() > 0 && time.Since(start) < maxSpin; {
		runtime.Gosched() // a helper that has not started yet may be queued behind this goroutine
	}
	t.helping.Wait()
}

func (t *team) disband() {
	first := t.workers[0]
	for _, w := range t.workers[1:] {
		w.dismiss()
	}
	clear(t.workers)
	*t = team{workers: t.workers[:0]}
	first.dismiss()
}

// work claims and runs units until there are none.
func (w *worker) work() {
	for t := w.team; ; {
		count := t.units
		if t.threads > 1 {
			left := t.units - min(t.next.Load(), t.units)
			count = max(min(t.units/claimsPerThread, left/4)/t.threads, t.least)
		}
		if w.claim = t.next.Add(count) - count; w.claim >= t.units {
			return
		}
		err := w.runUnits(w.claim, min(w.claim+count, t.units))
		if w.drain(); err != nil {
			if !errors.Is(err, errMoot) {
				t.cancelled.Store(true)
			}
			return
		}
		if w.claim+count >= t.units {
			return
		}
	}
}

// runUnits runs the units from first up to end.
func (w *worker) runUnits(first, end uint64) error {
	for g := &w.team.grid; first < end; {
		row, column := first/g.across, first%g.across
		count := min(end-first, g.across-column, maxCallWidth/g.width)
		y := row % g.down * g.height
		w.strip = strip{
			begin: column * g.width, end: min((column+count)*g.width, g.size[0]),
			y: uint32(y), z: uint32(row / g.down), rows: uint32(min(g.height, g.size[1]-y)),
		}
		if err := w.runStrip(w.strip); err != nil {
			return err
		}
		first += count
	}
	return nil
}
