package lane

// A workgroup with barriers is a team of coroutines, one for each invocation. They
// take turns, each running to its next barrier, and are reused for every workgroup.

import (
	"fmt"
	"iter"
	"slices"

	"github.com/weft/weft/internal/launch"
)

// roundsAfterFault bounds how long a workgroup goes on without an invocation that
// has panicked. A lower one may yet fault, but the rest may also wait for ever.
const roundsAfterFault = 1 << 10

type team struct {
	runner  *runner
	members []member
}

type member struct {
	thread Thread
	resume func() (atBarrier, ok bool)
	stop   func()
	busy   bool     // in the kernel
	meets  *meeting // if it waits for its subgroup
}

// abandoned is the panic that unwinds an invocation whose barrier will never open.
type abandoned struct{}

func newTeam(r *runner) *team {
	return &team{r, make([]member, r.Group.X*r.Group.Y*r.Group.Z)}
}

func (m *member) serve(r *runner, yield func(atBarrier bool) bool) {
	wait := func(at *meeting) {
		if m.meets = at; !yield(true) {
			panic(abandoned{})
		}
	}
	for more := true; more; more = yield(false) {
		m.thread.wait = wait
		r.invoke(m.thread)
	}
}

func (r *runner) invoke(t Thread) {
	defer r.catch()
	r.kernel(t)
}

// run runs the workgroup whose first invocation is origin.
func (t *team) run(origin ID) {
	r := t.runner
	for local := range positions(r.Group) {
		thread := r.thread(ID{origin.X + local.X, origin.Y + local.Y, origin.Z + local.Z})
		m := &t.members[thread.Index]
		m.thread, m.busy = thread, true
		if m.resume == nil {
			m.resume, m.stop = iter.Pull(func(yield func(bool) bool) { m.serve(r, yield) })
		}
	}
	for patience := roundsAfterFault; patience > 0 && !r.stopped(); {
		waiting, returned := t.round()
		switch {
		case waiting == nil || r.err != nil:
			return
		case r.fault != nil:
			patience--
		case returned != nil:
			r.err = fmt.Errorf("invocation %s waits at a barrier that invocation %s returned without reaching",
				spell(waiting.thread.Global), spell(returned.thread.Global))
		}
	}
	t.stop()
}

// round gives each invocation a turn. It returns one that now waits and one that has returned, if there are any.
func (t *team) round() (waiting, returned *member) {
	for subgroup := range slices.Chunk(t.members, launch.SubgroupSize) {
		t.runner.runSubgroup(subgroup)
	}
	for i := range t.members {
		m := &t.members[i]
		if m.busy && waiting == nil {
			waiting = m
		} else if !m.busy && returned == nil {
			returned = m
		}
	}
	return waiting, returned
}

func (t *team) stop() { stopAll(t.members) }

func stopAll(members []member) {
	for i := range members {
		if m := &members[i]; m.stop != nil {
			m.stop()
			*m = member{}
		}
	}
}
