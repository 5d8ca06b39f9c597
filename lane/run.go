package lane

// The runner takes invocations in order of global id where it can. Shared memory
// and barriers make it go a workgroup at a time, and then it sorts appended records
// and faults back into that order.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"reflect"

	"github.com/weft/weft/internal/launch"
)

// Grid says which invocations [Run] makes.
type Grid struct {
	// Size counts the invocations along each axis. A Y or Z of 0 means 1. For a
	// kernel with barriers or shared memory it is rounded up to whole workgroups.
	Size ID
	// Group is the size of a workgroup, as in the kernel's //weft:kernel line. A 0 means 1.
	Group ID
	// Barriers says that the kernel calls [Thread.Barrier], or has subgroup operations.
	Barriers bool
}

// Run executes a kernel as plain Go, one invocation at a time. The function calls
// the kernel with its arguments. Those that are a [State] must be listed after it
// too, so that Run can zero shared memory, order records and round sums.
//
// A panic in the kernel is returned as an error with its file and line, for the
// lowest invocation that had one. What the buffers hold is then unspecified.
// A full append buffer is no error here: see [Append.Needed]. Run looks at ctx
// between invocations and at barriers.
//
// Plain Go cannot see where invocations that took different ways come together again.
// So Run needs the invocations of a subgroup to reach the same subgroup operations,
// in the same rounds of loops. It returns an error if they come to different calls,
// and cannot tell one round from another. Compiled kernels have no such limit.
func Run(ctx context.Context, grid Grid, kernel func(Thread), state ...State) error {
	if err := grid.complete(); err != nil {
		return err
	}
	r := &runner{Grid: grid, ctx: ctx, done: ctx.Done(), kernel: kernel}
	for i, s := range state {
		if s == nil || reflect.ValueOf(s).IsZero() {
			return fmt.Errorf("lane.Run: state %d is nil", i)
		}
		s.join(r)
	}
	if !r.Barriers && len(r.beforeGroup) == 0 {
		r.runBox(ID{}, r.Size)
	} else {
		callAll(r.beforeDisorder)
		r.runGroups()
	}
	callAll(r.afterRun)
	if r.fault != nil {
		return r.fault
	}
	return r.err
}

// complete fills in the defaults and applies the limits of a compiled launch.
func (g *Grid) complete() error {
	for _, n := range []*int{&g.Size.Y, &g.Size.Z, &g.Group.X, &g.Group.Y, &g.Group.Z} {
		if *n == 0 {
			*n = 1
		}
	}
	if min(g.Size.X, g.Size.Y, g.Size.Z) < 0 || max(g.Size.X, g.Size.Y, g.Size.Z) > math.MaxInt32 {
		return fmt.Errorf("lane.Run: the size is %v; each axis takes 0 to %d", g.Size, math.MaxInt32)
	}
	invocations := float64(g.Group.X) * float64(g.Group.Y) * float64(g.Group.Z)
	if min(g.Group.X, g.Group.Y, g.Group.Z) < 0 || invocations > launch.MaxInvocations {
		return fmt.Errorf("lane.Run: the workgroup is %v; it takes 1 to %d invocations", g.Group, launch.MaxInvocations)
	}
	return nil
}

type runner struct {
	Grid
	ctx    context.Context
	done   <-chan struct{}
	polls  uint8 // looks at done; it wraps
	kernel func(Thread)

	beforeDisorder, beforeGroup, afterRun []func()

	current ID // the invocation that is running
	fault   *fault
	err     error
}

func callAll(hooks []func()) {
	for _, hook := range hooks {
		hook()
	}
}

func (r *runner) stopped() bool {
	if r.done != nil {
		if r.polls++; r.polls == 0 {
			launch.LetTimersRun()
		}
		select {
		case <-r.done:
			r.err = r.ctx.Err()
		default:
		}
	}
	return r.err != nil
}

// positions yields the ids below size, x fastest.
func positions(size ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for z := range size.Z {
			for y := range size.Y {
				for x := range size.X {
					if !yield(ID{x, y, z}) {
						return
					}
				}
			}
		}
	}
}

func (r *runner) thread(global ID) Thread {
	size := r.Group
	local := ID{global.X % size.X, global.Y % size.Y, global.Z % size.Z}
	group := ID{global.X / size.X, global.Y / size.Y, global.Z / size.Z}
	subgroups := (size.X*size.Y*size.Z + launch.SubgroupSize - 1) / launch.SubgroupSize
	return Thread{Global: global, Local: local, Group: group, Index: (local.Z*size.Y+local.Y)*size.X + local.X, subgroups: subgroups}
}

// runBox runs a box of invocations that do not wait for each other, up to the first fault.
func (r *runner) runBox(origin, size ID) {
	if size.X == 0 {
		return
	}
	defer r.catch()
	for row := range positions(ID{1, size.Y, size.Z}) {
		t := r.thread(ID{origin.X, origin.Y + row.Y, origin.Z + row.Z})
		for range size.X {
			if r.stopped() {
				return
			}
			r.current = t.Global
			r.kernel(t)
			t.Global.X, t.Local.X, t.Index = t.Global.X+1, t.Local.X+1, t.Index+1
			if t.Local.X == r.Group.X {
				t.Group.X, t.Local.X, t.Index = t.Group.X+1, 0, t.Index-r.Group.X
			}
		}
	}
}

func (r *runner) runGroups() {
	if r.Size.X == 0 {
		return
	}
	var members *team
	if r.Barriers {
		members = newTeam(r)
		defer members.stop()
	}
	last := r.thread(ID{r.Size.X - 1, r.Size.Y - 1, r.Size.Z - 1}).Group
	for group := range positions(ID{last.X + 1, last.Y + 1, last.Z + 1}) {
		origin := ID{group.X * r.Group.X, group.Y * r.Group.Y, group.Z * r.Group.Z}
		if r.stopped() || r.fault != nil && compareIDs(origin, r.fault.invocation) > 0 {
			return
		}
		callAll(r.beforeGroup)
		if r.Barriers {
			members.run(origin)
		} else {
			r.runBox(origin, r.Group)
		}
	}
}
