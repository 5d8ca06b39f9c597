package interp

// The order in which a workgroup's invocations run.
//
// Each runs alone until it meets a subgroup operation. When all of a subgroup
// wait, those that are furthest behind do theirs together and go on. Steps lie in
// structured order, so "behind" compares the calls and loop rounds that two are
// in, from the outside, and then their steps. An invocation that is ahead can
// never come back to where another waits. So invocations meet again at every merge
// and continue block, and a block that ends in a break belongs to its round.

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// runGroup runs a workgroup of count invocations to its end, or until m.err is set.
func (m *machine) runGroup(count int) {
	m.waiting = m.waiting[:0]
	for first := 0; first < count && m.err == nil; first += launch.SubgroupSize {
		kept := len(m.waiting)
		for index := first; index < min(first+launch.SubgroupSize, count); index++ {
			if m.device == nil || m.device.isLaunched(index) {
				m.waiting = append(m.waiting, m.start(index))
			}
		}
		m.runSubgroup(m.waiting[kept:])
		m.retire(kept)
	}
	for len(m.waiting) > 0 && m.err == nil {
		m.release(m.waiting)
		for rest := m.waiting; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].index/launch.SubgroupSize == rest[0].index/launch.SubgroupSize {
				n++
			}
			m.runSubgroup(rest[:n])
			rest = rest[n:]
		}
		m.retire(0)
	}
}

func (m *machine) start(index int) *invocation {
	if len(m.spare) == 0 {
		m.spare = append(m.spare, &invocation{values: make([]ir.Leaf, m.numValues), cells: make([]ir.Leaf, m.numCells)})
	}
	in := m.spare[len(m.spare)-1]
	m.spare = m.spare[:len(m.spare)-1]
	in.index, in.state, in.pc, in.overdue, in.scopes = index, running, 0, 0, in.scopes[:0]
	for _, initial := range m.privates {
		m.fuel -= copy(in.cells[initial.to:], m.leaves(in, initial.from)) / 4
	}

	return in
}

// retire frees the waiting invocations, from one on, that have ended.
func (m *machine) retire(from int) {
	kept := m.waiting[:from]
	for _, in := range m.waiting[from:] {
		if in.state == ended {
			m.spare = append(m.spare, in)
		} else {
			kept = append(kept, in)
		}
	}
	m.waiting = kept
}

// release lets invocations pass the barrier at which they wait.
func (m *machine) release(group []*invocation) {
	for _, in := range group {
		in.state, in.pc = running, in.pc+1
		if m.world != nil {
			m.world.Publish(in.index)
		}
	}
}

// runSubgroup runs invocations until each has ended or waits for the whole workgroup.
func (m *machine) runSubgroup(subgroup []*invocation) {
	for {
		members := m.tangle.members[:0]
		for _, in := range subgroup {
			if m.resume(in); in.state != inSubgroup {
				continue
			}
			if len(members) == 0 || compareProgress(in, members[0]) == 0 {
				members = append(members, in)
			} else if compareProgress(in, members[0]) < 0 {
				members = append(members[:0], in)
			}
		}
		if len(members) == 0 || m.err != nil {
			return
		}
		m.tangle = tangle{m, &m.steps[members[0].pc], members}
		if m.tangle.step.Op == ir.OpBarrier {
			m.release(members)
			continue
		}
		m.tangle.step.combine(&m.tangle)
		for _, in := range members {
			in.state, in.pc = running, in.pc+1
		}
	}
}

// compareProgress is negative if a is behind b.
func compareProgress(a, b *invocation) int {
	shared := min(len(a.scopes), len(b.scopes))
	order := slices.CompareFunc(a.scopes[:shared], b.scopes[:shared], func(x, y scope) int {
		return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.round, y.round))
	})
	return cmp.Or(order, cmp.Compare(a.positionAt(shared), b.positionAt(shared)))
}

// positionAt returns the step at which an invocation stands within so many of its scopes.
func (in *invocation) positionAt(depth int) int {
	if depth < len(in.scopes) {
		return in.scopes[depth].start
	}
	return in.pc
}
