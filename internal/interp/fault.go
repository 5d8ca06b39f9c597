package interp

// Failed checks, and accesses out of bounds where those count as faults.
//
// The workers of a run share its lowest fault so far. Workgroups above it are
// skipped, and those below it still run, as they may hold a lower one.

import (
	"errors"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// graceCost is the work that a workgroup may do once the run has a fault.
const graceCost = 1 << 24

// maxOverdue is how many polls an invocation above a fault may go on for.
const maxOverdue = 16

var errGaveUp = errors.New("a workgroup goes on for long after a fault")

func (d *device) globalID(index int) [3]uint32 {
	d.Index = uint32(index)
	id, _ := d.BuiltIn(spv.BuiltInGlobalInvocationId)
	return [3]uint32(id[:3])
}

// isPastFault reports whether nothing that an invocation does can change the run's fault.
func (d *device) isPastFault(index int) bool {
	lowest := d.run.fault.Load()
	return lowest != nil && !(&launch.Fault{Invocation: d.globalID(index)}).Before(lowest)
}

func (m *machine) report(in *invocation, s *step, kind launch.FaultKind, a, b uint32) {
	if m.device.isPastFault(in.index) {
		return
	}
	at := m.module.Position(s.Pos)
	f := &launch.Fault{Kind: kind, File: at.File, Line: at.Line, Column: at.Column, Word: s.Offset,
		Invocation: m.device.globalID(in.index), A: a, B: b}
	for shared := &m.device.run.fault; ; {
		if lowest := shared.Load(); !f.Before(lowest) || shared.CompareAndSwap(lowest, f) {
			return
		}
	}
}

func (m *machine) check(in *invocation, s *step) {
	if m.scalar(in, s.args[0]).Word == 0 {
		m.report(in, s, launch.FaultKind(s.Imm), uint32(m.scalar(in, s.args[1]).Word), uint32(m.scalar(in, s.args[2]).Word))
	}
}

// abandon keeps a run that has a fault from going on for ever.
func (m *machine) abandon(in *invocation) {
	switch d := m.device; {
	case d == nil || d.run.fault.Load() == nil:
	case !d.run.cooperates && d.isPastFault(in.index):
		if in.overdue++; in.overdue > maxOverdue { // not at once, since it may hold a lock
			in.state = ended
		}
	default:
		if d.grace -= pollCost; d.grace < 0 {
			m.stop(errGaveUp)
		}
	}
}

// Making a pointer out of bounds is no fault, but using it is. So where bounds are
// checked, such a null pointer remembers why: its offset holds the index and the
// kind of fault, and its matrix stride says which of the device's lengths it passed.
const strayKindShift = 32

// tail is the element of a runtime array that follows the last whole one.
type tail struct {
	offset uint64
	kind   launch.FaultKind // 0 until it is reached
	index  uint32
}

// stray returns that pointer if index is outside the t that p points to.
func (m *machine) stray(in *invocation, p pointer, t ir.Type, index ir.Leaf, signed bool) (pointer, bool) {
	if p.region == nullRegion {
		return p, true
	}
	length, bounded := m.length(p, t)
	stride := uint64(m.module.Type(t).Stride)
	if m.module.Kind(t) == ir.KindVector {
		stride = LeafBytes(m.module.Elem(t))
	}
	r := &m.regions[p.region]
	switch {
	case bounded:
	case r.descriptors:
		length = r.count / descriptorsIn(m.module, m.module.Elem(t))
	case r.storage == spv.StorageClassUniformConstant:
		length = m.device.variables[r.variable].handles.count() / descriptorsIn(m.module, m.module.Elem(t))
	case stride != 0:
		length = m.memory.Bytes(m.place(in, p, t)) / stride
	}
	kind, shown, outside := launch.FaultUnsignedIndex, min(index.Word, math.MaxUint32), index.Word >= length
	if signed {
		n := index.Type.SignExtend(index.Word)
		kind, shown, outside = launch.FaultIndex, uint64(uint32(max(math.MinInt32, min(n, math.MaxInt32)))), outside || n < 0
	}
	d, short := m.device, uint32(min(length, math.MaxUint32))
	if !bounded && !r.descriptors && r.explicit && index.Word == length && index.Word == shown { // the buffer may hold the scalars that are used of it
		d.variables[r.variable].tail = tail{p.offset + length*stride, kind, short}
		outside = false
	}
	if !outside {
		return p, false
	}
	which := slices.Index(d.lengths, short)
	if which < 0 {
		which, d.lengths = min(len(d.lengths), maxMatrixStride), append(d.lengths, short)
	}
	return pointer{offset: shown | uint64(kind)<<strayKindShift, matrixStride: uint32(which)}, true
}

// checkUse reports the use of a stray pointer, or of a t that is a scalar and not
// wholly in its buffer. Outside a runtime array, the buffer counts as an array of such scalars.
func (m *machine) checkUse(in *invocation, p pointer, t ir.Type) {
	s := &m.steps[in.pc]
	switch r := &m.regions[p.region]; {
	case p.region == nullRegion && p.offset != 0:
		m.report(in, s, launch.FaultKind(p.offset>>strayKindShift), uint32(p.offset), m.device.lengths[p.matrixStride])
	case m.module.IsComposite(t):
	case p.region == physicalRegion:
		if m.device.span(m.place(in, p, t)) == nil {
			m.report(in, s, launch.FaultAddress, uint32(p.offset), uint32(p.offset>>32))
		}
	case r.explicit:
		v, size := &m.device.variables[r.variable], LeafBytes(t)
		if p.offset+size <= uint64(len(v.bytes)) {
			return
		}
		if v.tail.kind != 0 && p.offset >= v.tail.offset {
			m.report(in, s, v.tail.kind, v.tail.index, v.tail.index)
		} else {
			m.report(in, s, launch.FaultUnsignedIndex, uint32(p.offset/size), uint32(uint64(len(v.bytes))/size))
		}
	}
}
