package interp

// The loop that runs one invocation until it ends or has to wait for others.

import (
	"context"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// pollCost is the work between two looks at the context: well under a millisecond.
const pollCost = 1 << 12

// machine runs workgroups on one goroutine.
type machine struct {
	*code
	ctx       context.Context
	memory    Memory
	world     World   // nil unless it probes
	device    *device // nil if it does
	evaluator ir.Evaluator
	fuel      int   // until the next poll
	budget    int   // of a probe, after that
	err       error // why it stopped

	checksBounds bool
	stepped      arrayTable

	spare, waiting []*invocation
	arguments      []ir.Argument
	scratch        []ir.Leaf
	pair           [2]ir.Leaf
	tangle         tangle
	event          Event
}

type state uint8

const (
	running state = iota
	atBarrier
	inSubgroup // it waits for others of its subgroup
	ended
)

type invocation struct {
	index   int
	state   state
	pc      int     // the next step, or the one at which it waits
	overdue int     // the polls that it has run into since it ceased to matter
	scopes  []scope // the calls and loops that it is in, outermost first
	values  []ir.Leaf
	cells   []ir.Leaf
	update  func(ir.Leaf) ir.Leaf // does the atomic at pc
}

// scope is a call, or a round of a loop.
type scope struct {
	start, end int // the steps of a loop; or the call, and 0
	round      uint64
}

func (m *machine) leaves(in *invocation, o operand) []ir.Leaf {
	if o.constant {
		return m.constants[o.at : o.at+o.size]
	}
	return in.values[o.at : o.at+o.size]
}

func (m *machine) scalar(in *invocation, o operand) ir.Leaf {
	if o.constant {
		return m.constants[o.at]
	}
	return in.values[o.at]
}

func (m *machine) stop(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) poll() {
	launch.LetTimersRun()
	m.stop(m.ctx.Err())
	if m.world != nil {
		if m.budget -= pollCost - m.fuel; m.budget < 0 {
			m.stop(ErrBudget)
		}
	}
	m.fuel = pollCost
}

func (m *machine) resume(in *invocation) {
	for in.state == running && m.err == nil {
		s := &m.steps[in.pc]
		if m.fuel -= s.cost; m.fuel < 0 {
			m.poll()
			if m.abandon(in); in.state == ended {
				return
			}
		}
		switch s.Op {
		case ir.OpJump:
			m.follow(in, &s.edges[0])
		case ir.OpBranch, ir.OpSwitch:
			m.follow(in, &s.edges[m.choose(in, s)])
		case ir.OpCall:
			in.scopes = append(in.scopes, scope{start: in.pc})
			m.follow(in, &s.edges[0])
		case ir.OpReturn:
			m.leave(in, s)
		case ir.OpUnreachable:
			m.dependOn(s, ir.Leaf{Undefined: true})
			in.state = ended
		default:
			if m.world != nil && s.effects&ir.Volatile != 0 && (s.Op != ir.OpForeign || s.compute != nil) {
				m.world.Observe(m.describe(in, s))
			}
			if m.execute(in, s); in.state == running {
				in.pc++
			}
		}
	}
}

func (m *machine) execute(in *invocation, s *step) {
	out := m.leaves(in, s.out)
	switch s.Op {
	case ir.OpLocal:
		copy(in.cells[s.cell:], m.leaves(in, s.args[0]))
		out[0] = pointer{region: privateRegion, offset: uint64(s.cell)}.leaf(s.Type)
	case ir.OpAccess:
		m.access(in, s)
	case ir.OpLoad:
		m.load(in, m.scalar(in, s.args[0]), s.Type, out)
	case ir.OpStore:
		m.store(in, s, m.scalar(in, s.args[0]), s.args[1].typ, m.leaves(in, s.args[1]))
	case ir.OpCopyMemory:
		m.load(in, m.scalar(in, s.args[1]), s.out.typ, out)
		m.store(in, s, m.scalar(in, s.args[0]), m.module.Elem(s.args[0].typ), out)
	case ir.OpArrayLength:
		m.arrayLength(in, s)
	case ir.OpCheck:
		m.check(in, s)
	case ir.OpAppend:
		m.append(in, s)
	case ir.OpReduce:
		m.tallyOf(in, s).reduce(uint32(m.scalar(in, s.args[1]).Word))
	case ir.OpMemoryBarrier: // atomics already order all memory
	case ir.OpBarrier:
		if in.state = atBarrier; spv.Scope(m.scalar(in, s.args[0]).Word) == spv.ScopeSubgroup {
			in.state = inSubgroup
		}
	default:
		switch {
		case s.compute != nil:
			s.compute(m, in, s)
		case s.Op.IsAtomic():
			m.atomic(in, s)
		case s.Op == ir.OpForeign:
			m.executeForeign(in, s)
		default:
			m.evaluator.Run(out[:0], s.Inst, m.gather(in, s))
			if m.world != nil {
				m.markOpenLanes(in, s)
			}
		}
	}
}

// gather returns the arguments of a step, which are good until the next call.
func (m *machine) gather(in *invocation, s *step) []ir.Argument {
	m.arguments = m.arguments[:0]
	for _, o := range s.args {
		m.arguments = append(m.arguments, ir.Argument{Type: o.typ, Leaves: m.leaves(in, o)})
	}
	return m.arguments
}

// combineLeaves applies a binary op whose result has the type of its arguments.
func (m *machine) combineLeaves(op ir.Op, a, b ir.Leaf) ir.Leaf {
	m.pair = [2]ir.Leaf{a, b}
	m.arguments = append(m.arguments[:0], ir.Argument{Type: a.Type, Leaves: m.pair[:1]}, ir.Argument{Type: a.Type, Leaves: m.pair[1:]})
	m.scratch = m.evaluator.Run(m.scratch[:0], ir.Inst{Op: op, Type: a.Type}, m.arguments)
	return m.scratch[0]
}

// choose returns the edge that a branch or a switch takes.
func (m *machine) choose(in *invocation, s *step) int {
	selector := m.scalar(in, s.args[0])
	if m.dependOn(s, selector); s.Op == ir.OpBranch {
		return int(1 - selector.Word)
	}
	for _, c := range s.cases {
		if c.value == selector.Word {
			return c.edge
		}
	}
	return 0
}

func (m *machine) follow(in *invocation, e *edge) {
	if len(e.moves) != 0 { // all are read before any is written, as one phi may feed another
		m.scratch = m.scratch[:0]
		for _, mv := range e.moves {
			m.scratch = append(m.scratch, m.leaves(in, mv.from)...)
		}
		rest := m.scratch
		for _, mv := range e.moves {
			rest = rest[copy(in.values[mv.to:], rest[:mv.from.size]):]
		}
	}
	in.pc = e.target
	for len(in.scopes) > 0 {
		top := &in.scopes[len(in.scopes)-1]
		if top.end != 0 && top.start == in.pc {
			top.round++
			return
		}
		if top.end == 0 || top.start < in.pc && in.pc < top.end {
			break
		}
		in.scopes = in.scopes[:len(in.scopes)-1]
	}
	if e.loopEnd != 0 {
		in.scopes = append(in.scopes, scope{start: in.pc, end: e.loopEnd})
	}
}

// leave returns from a function.
func (m *machine) leave(in *invocation, s *step) {
	for len(in.scopes) > 0 {
		top := in.scopes[len(in.scopes)-1]
		if in.scopes = in.scopes[:len(in.scopes)-1]; top.end == 0 {
			if in.pc = top.start + 1; len(s.args) != 0 {
				copy(m.leaves(in, m.steps[top.start].out), m.leaves(in, s.args[0]))
			}
			return
		}
	}
	in.state = ended
}
