package interp

// Loads, stores and atomics. An invocation's own variables are runs of leaves;
// everything else is taken apart into scalars and handed to a Memory.

import (
	"github.com/weft/weft/internal/ir"
)

// Place is where a leaf lies, outside the invocation that reaches for it.
type Place struct {
	Global     ir.Global // 0 for what a buffer device address leads to
	Type       ir.Type
	Offset     uint64 // in bytes if [HasExplicitLayout], else in leaves; it may be past the end
	Invocation int    // the local index of the one that asks

	variable int // among those of a device
}

// Memory holds every variable that is neither local nor private.
type Memory interface {
	Load(Place) ir.Leaf
	Store(Place, ir.Leaf)
	// Update replaces a scalar by what change makes of it, indivisibly, and returns the old one.
	// With a nil change it only loads.
	Update(at Place, change func(ir.Leaf) ir.Leaf) ir.Leaf
	// Bytes gives the size of the buffer that a place is in, from that place on.
	Bytes(Place) uint64
}

func (m *machine) place(in *invocation, p pointer, t ir.Type) Place {
	return Place{m.regions[p.region].global, t, p.offset, in.index, m.regions[p.region].variable}
}

// cellsAt returns n leaves of an invocation's own memory, or nil if p points to none.
func cellsAt(in *invocation, p pointer, n int) []ir.Leaf {
	if p.region != privateRegion || p.offset+uint64(n) > uint64(len(in.cells)) {
		return nil
	}
	return in.cells[p.offset:][:n]
}

func (m *machine) load(in *invocation, from ir.Leaf, t ir.Type, out []ir.Leaf) {
	if p := m.target(in, from, len(m.steps[in.pc].args)-1); p.region != privateRegion {
		m.transfer(in, p, t, out, false)
	} else if cells := cellsAt(in, p, len(out)); cells != nil {
		copy(out, cells)
	} else {
		appendUndefined(out[:0], m.module, t)
	}
	if from.Undefined {
		markUndefined(out)
	}
}

func markUndefined(leaves []ir.Leaf) {
	for i := range leaves {
		leaves[i].Undefined = true
	}
}

func (m *machine) store(in *invocation, s *step, to ir.Leaf, t ir.Type, value []ir.Leaf) {
	switch p := m.target(in, to, 0); {
	case !m.mayWrite(s, to, p):
	case p.region != privateRegion:
		m.transfer(in, p, t, value, true)
	default:
		copy(cellsAt(in, p, len(value)), value)
	}
}

func (m *machine) mayWrite(s *step, to ir.Leaf, p pointer) bool {
	m.dependOn(s, to)
	r := &m.regions[p.region]
	if r.readOnly {
		m.stop(s.fn.Errorf(s.value, readOnlyFormat, r.storage))
	}
	return !r.readOnly
}

// transfer moves a value of type t between its leaves and the memory at p.
func (m *machine) transfer(in *invocation, p pointer, t ir.Type, leaves []ir.Leaf, storing bool) {
	if m.checksBounds {
		m.checkUse(in, p, t)
	}
	switch {
	case len(leaves) == 0:
	case p.region == nullRegion:
		if !storing {
			appendUndefined(leaves[:0], m.module, t)
		}
	case !t.IsScalar() && m.module.IsComposite(t):
		for i := uint32(0); len(leaves) > 0; i++ {
			part := m.module.Part(t, i)
			n := m.module.Leaves(part)
			m.transfer(in, m.part(p, t, uint64(i)), part, leaves[:n], storing)
			leaves = leaves[n:]
		}
	case storing:
		m.memory.Store(m.place(in, p, t), leaves[0])
	default:
		leaves[0] = m.memory.Load(m.place(in, p, t))
	}
}

func (m *machine) arrayLength(in *invocation, s *step) {
	block := m.module.Elem(s.args[0].typ)
	from := m.scalar(in, s.args[0])
	p := m.part(pointerIn(from), block, uint64(s.Imm))
	length := ir.Leaf{Type: s.Type, Undefined: true}
	if stride := m.module.Type(m.module.Part(block, uint32(s.Imm))).Stride; stride != 0 && p.region > privateRegion {
		length.Word, length.Undefined = m.memory.Bytes(m.place(in, p, s.Type))/uint64(stride)&s.Type.Mask(), from.Undefined
	}
	in.values[s.out.at] = length
}

func (m *machine) atomic(in *invocation, s *step) {
	to, t := m.scalar(in, s.args[0]), s.Type
	if s.Op == ir.OpAtomicStore {
		t = s.args[3].typ
	}
	if m.isTexelPointer(s.args[0].typ) {
		if old := m.texelAtomic(in, s, t); s.out.size != 0 {
			in.values[s.out.at] = old
		}
		return
	}
	p := m.target(in, to, 0)
	if m.checksBounds {
		m.checkUse(in, p, t)
	}
	old := ir.Leaf{Type: t, Undefined: true}
	switch {
	case s.Op != ir.OpAtomicLoad && !m.mayWrite(s, to, p):
	case p.region > privateRegion && s.Op == ir.OpAtomicLoad:
		old = m.memory.Update(m.place(in, p, t), nil)
	case p.region > privateRegion:
		if in.update == nil { // made once, as it escapes
			in.update = func(old ir.Leaf) ir.Leaf { return m.updated(in, &m.steps[in.pc], old) }
		}
		old = m.memory.Update(m.place(in, p, t), in.update)
	default:
		if cell := cellsAt(in, p, 1); cell != nil {
			old, cell[0] = cell[0], m.updated(in, s, cell[0])
		}
	}
	if s.out.size != 0 {
		in.values[s.out.at] = old
	}
}

// updated returns what an atomic leaves in place of old.
func (m *machine) updated(in *invocation, s *step, old ir.Leaf) ir.Leaf {
	last, combine, apply := m.scalar(in, s.args[len(s.args)-1]), s.Op.Info().Combine, m.evaluator.Machine.Apply
	switch s.Op {
	case ir.OpAtomicLoad:
		return old
	case ir.OpAtomicStore, ir.OpAtomicExchange:
		return last
	case ir.OpAtomicCompareExchange:
		return apply(ir.OpSelect, old.Type, apply(ir.OpIEq, ir.Bool, old, last, ir.Leaf{}), m.scalar(in, s.args[4]), old)
	case ir.OpForeign:
		combine = ir.FloatCombiner(s.foreign.Opcode)
	}
	return m.combineLeaves(combine, old, last)
}
