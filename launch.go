package weft

// The grid of a run.

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"runtime"

	"github.com/weft/weft/internal/launch"
)

// Launch says how many invocations to run. Give either Size or Groups, as one
// to three counts for x, y and z. An axis that is left out counts as 1, and a
// count of 0 along any axis means that there is no work.
type Launch struct {
	// Size counts invocations. A Go kernel runs just those, unless it has barriers
	// or shared memory. For any other it is rounded up to whole workgroups, so the
	// kernel has to check its id where the extra invocations would do harm.
	Size []int
	// Groups counts workgroups.
	Groups []int
	// Threads is the most threads to use; 0 means runtime.GOMAXPROCS.
	Threads int
}

// maxThreads keeps a careless count from starting a thread for every workgroup.
const maxThreads = 1024

// grid is how a kernel divides a launch.
type grid struct {
	workgroup   [3]int
	signedIDs   bool
	wholeGroups bool
}

// fill sets the grid and the threads of a dispatch.
func (l *Launch) fill(d *launch.Dispatch, g *grid) error {
	counts, unit := l.Groups, "workgroups"
	if len(l.Size) > 0 {
		counts, unit = l.Size, "invocations"
	}
	switch {
	case len(l.Size) > 0 && len(l.Groups) > 0:
		return errors.New("the launch has both Size and Groups: give one")
	case len(counts) == 0:
		return errors.New("the launch has neither Size nor Groups: give one")
	case len(counts) > 3:
		return fmt.Errorf("the launch has %d axes, and 3 is the most", len(counts))
	case l.Threads < 0:
		return fmt.Errorf("the launch asks for %d threads", l.Threads)
	}
	d.Groups = [3]uint32{1, 1, 1}
	if d.Size = [3]uint32{1, 1, 1}; g.wholeGroups || len(l.Size) == 0 {
		d.Size = [3]uint32{uint32(g.workgroup[0]), uint32(g.workgroup[1]), uint32(g.workgroup[2])}
	}
	for axis, count := range counts {
		if count < 0 {
			return fmt.Errorf("the launch asks for %d %s along %c", count, unit, "xyz"[axis])
		}
		groups, each := uint64(count), uint64(g.workgroup[axis])
		if len(l.Size) > 0 {
			groups = (groups + each - 1) / each
		}
		if groups > math.MaxUint32 || groups*each > math.MaxUint32+1 || g.signedIDs && (groups*each > math.MaxInt32+1 || uint64(count) > math.MaxInt32) {
			return fmt.Errorf("the launch asks for %d %s along %c, so an invocation's id would not fit in 32 bits", count, unit, "xyz"[axis])
		}
		if d.Groups[axis], d.Size[axis] = uint32(groups), uint32(groups*each); !g.wholeGroups && len(l.Size) > 0 {
			d.Size[axis] = uint32(count)
		}
	}
	if high, low := bits.Mul64(uint64(d.Groups[0])*uint64(d.Groups[1]), uint64(d.Groups[2])); high != 0 || low > 1<<62 {
		return errors.New("the launch has more than 2^62 workgroups")
	}
	if d.Threads = min(l.Threads, maxThreads); d.Threads == 0 {
		d.Threads = runtime.GOMAXPROCS(0)
	}
	return nil
}

func sizeText(size [3]int) string { return fmt.Sprintf("%dx%dx%d", size[0], size[1], size[2]) }
