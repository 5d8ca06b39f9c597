package interp

// A probe runs a few invocations of a shader of any stage. A World supplies its
// memory and the instructions that the interpreter does not know, and is told of
// its effects. A probe also tracks which leaves SPIR-V leaves undefined.

import (
	"context"
	"errors"
	"math"

	"github.com/weft/weft/internal/ir"
)

// ErrBudget is the error of a probe that did not end in the steps it was given.
var ErrBudget = errors.New("it does not end within the budget of steps")

// World is all that a probed shader can see or affect.
type World interface {
	Memory
	// Execute does a foreign instruction, and sets the words of its result.
	Execute(*Event)
	// Observe comes before a barrier, an atomic or a volatile access.
	Observe(*Event)
	// Publish says that an invocation passes a barrier. All that pass it together are named before any runs on.
	Publish(invocation int)
	// Doubt says that an instruction branches on an undefined value, writes through
	// one, or was never to be reached. The run goes on as the reference would.
	Doubt(f *ir.Func, v ir.Value)
}

// Event is one invocation's execution of an instruction. It is good for one call of the World.
type Event struct {
	Func       *ir.Func
	Value      ir.Value
	Invocation int
	Active     uint8 // of a convergent foreign instruction: the lanes that do it together
	Args       []ir.Argument
	Result     []ir.Leaf // with their types set

	machine *machine
	in      *invocation
}

// Place says where a pointer leads, unless that is nowhere or into the invocation itself.
func (e *Event) Place(to ir.Leaf) (at Place, outside bool) {
	p := pointerIn(to)
	return e.machine.place(e.in, p, e.machine.module.Elem(to.Type)), p.region > privateRegion
}

// Load appends what a pointer points to, which must have a fixed size.
func (e *Event) Load(dst []ir.Leaf, from ir.Leaf) []ir.Leaf {
	t, start := e.machine.module.Elem(from.Type), len(dst)
	dst = appendUndefined(dst, e.machine.module, t)
	e.machine.load(e.in, from, t, dst[start:])
	return dst
}

// Store writes through a pointer.
func (e *Event) Store(to ir.Leaf, value []ir.Leaf) {
	e.machine.store(e.in, &e.machine.steps[e.in.pc], to, e.machine.module.Elem(to.Type), value)
}

// Probe is a shader that is ready to run in a World, on one goroutine at a time.
type Probe struct{ machine machine }

// NewProbe prepares an entry point of a verified, specialized module.
func NewProbe(m *ir.Module, e *ir.EntryPoint) (*Probe, error) {
	c, err := decode(m, m.Func(e.Func), true)
	if err != nil {
		return nil, err
	}
	return &Probe{machine{code: c, ctx: context.Background(), evaluator: ir.Evaluator{Module: m, Machine: tracker{}}}}, nil
}

// Globals lists the variables that the shader refers to and that its World holds.
func (p *Probe) Globals() []ir.Global {
	var globals []ir.Global
	for _, r := range p.machine.regions[firstGlobalRegion:] {
		globals = append(globals, r.global)
	}
	return globals
}

// Run runs invocations as one workgroup, for about budget steps at most, and says how many it took.
func (p *Probe) Run(w World, invocations, budget int) (steps int, err error) {
	defer recoverInto(&err)
	m := &p.machine
	m.memory, m.world, m.budget, m.fuel, m.err = w, w, budget, pollCost, nil
	m.runGroup(invocations)
	return budget - m.budget + pollCost - m.fuel, m.err
}

func (m *machine) describe(in *invocation, s *step) *Event {
	m.event = Event{Func: s.fn, Value: s.value, Invocation: in.index, Args: m.gather(in, s), machine: m, in: in}
	m.event.Result = appendUndefined(m.leaves(in, s.out)[:0], m.module, s.out.typ)
	return &m.event
}

func (t *tangle) askWorld() {
	var active uint8
	for _, in := range t.members {
		active |= 1 << in.lane()
	}
	for _, in := range t.members {
		e := t.describe(in, t.step)
		e.Active = active
		t.world.Execute(e)
	}
}

// dependOn notes that what happens from here on depends on a leaf.
func (m *machine) dependOn(s *step, l ir.Leaf) {
	if l.Undefined && m.world != nil {
		m.world.Doubt(s.fn, s.value)
	}
}

// tracker computes as [ir.Direct] does. A result is undefined if an argument that it needs is.
type tracker struct{ ir.Direct }

func (tracker) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	result := ir.Direct{}.Apply(op, t, a, b, c)
	switch result.Undefined = a.Undefined || b.Undefined || c.Undefined; {
	case op == ir.OpSelect && !a.Undefined:
		result.Undefined = a.Word != 0 && b.Undefined || a.Word == 0 && c.Undefined
	case op == ir.OpToHalf, op == ir.OpBitcast && a.Type.IsFloat(): // a NaN may have any sign and payload
		result.Undefined = a.Undefined || math.IsNaN(a.Type.Float(a.Word))
	}
	return result
}

// markOpenLanes marks the results that come from no component of a vector.
func (m *machine) markOpenLanes(in *invocation, s *step) {
	switch out := m.leaves(in, s.out); s.Op {
	case ir.OpShuffle:
		for i, lane := range m.module.Path(s.Imm) {
			out[i].Undefined = out[i].Undefined || lane == ir.NoLane
		}
	case ir.OpExtractDynamic, ir.OpInsertDynamic:
		if m.scalar(in, s.args[len(s.args)-1]).Word >= uint64(s.args[0].size) {
			markUndefined(out)
		}
	}
}
