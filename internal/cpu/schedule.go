package cpu

// Spreading a dispatch over threads. The grid is cut into units, which are numbered
// along x first. Threads claim runs of units from one counter, long ones at first and
// shorter ones towards the end, so that uneven work evens out at little cost.

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/launch"
)

const (
	// maxCallWidth keeps the distance from a position to the end of its call within a signed word.
	maxCallWidth = 1 << 30
	// claimsPerThread is how many claims each thread would make if they stayed as long as the first.
	claimsPerThread = 16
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
			g.size[axis] *= uint64(p.layout.LocalSize[axis])
		}
	}
	if !p.layout.Cooperates { // the code counts on calls that start at a multiple of the widest chunk
		g.width, g.height = frame.MaxVectors*mir.Lanes, uint64(p.versions[0].Height())
	}
	g.across, g.down = (g.size[0]+g.width-1)/g.width, (g.size[1]+g.height-1)/g.height
	high, plane := bits.Mul64(g.across, g.down)
	over, units := bits.Mul64(plane, g.size[2])
	if g.units = units; g.size[2] > 0 && high|over|units>>63 != 0 {
		return g, errTooLarge
	}
	return g, nil
}

func (p *program) run(ctx context.Context, d *launch.Dispatch) error {
	g, err := p.gridOf(d)
	if err != nil || g.units == 0 {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if threads := min(uint64(d.Threads), g.units); threads > 1 {
		return p.runOnThreads(ctx, *d, g, threads)
	}
	w := p.takeWorker(d)
	defer w.dismiss()
	return w.runUnits(ctx, &g, 0, g.units)
}

func (p *program) runOnThreads(ctx context.Context, d launch.Dispatch, g grid, threads uint64) error {
	var (
		next    atomic.Uint64
		stopped atomic.Bool
		others  sync.WaitGroup
	)
	work := func() {
		w := p.takeWorker(&d)
		defer w.dismiss()
		for {
			claimed := min(next.Load(), g.units)
			count := max(min(g.units/claimsPerThread, (g.units-claimed)/4)/threads, 1)
			first := next.Add(count) - count
			if first >= g.units {
				return
			}
			if w.runUnits(ctx, &g, first, min(first+count, g.units)) != nil {
				stopped.Store(true)
				return
			}
		}
	}
	for range threads - 1 {
		others.Go(work)
	}
	work()
	if others.Wait(); stopped.Load() {
		return ctx.Err()
	}
	return nil
}

// runUnits runs the units from first up to end.
func (w *worker) runUnits(ctx context.Context, g *grid, first, end uint64) error {
	for first < end {
		row, column := first/g.across, first%g.across
		count := min(end-first, g.across-column, maxCallWidth/g.width)
		y := row % g.down * g.height
		s := strip{
			begin: column * g.width, end: min((column+count)*g.width, g.size[0]),
			y: uint32(y), z: uint32(row / g.down), rows: uint32(min(g.height, g.size[1]-y)),
		}
		if err := w.runStrip(ctx, s); err != nil {
			return err
		}
		first += count
	}
	return nil
}
