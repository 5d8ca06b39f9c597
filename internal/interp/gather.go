package interp

// Appends and reductions. Each worker keeps a tally of its own, and the buffers
// change only when the run has ended.

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// gathering says how a buffer is contributed to. At most one field is set.
type gathering struct {
	stride    uint32 // of an append
	reduction collect.Reduction
}

type tally struct {
	gathering
	room    int // for records, in the whole buffer
	records []record
	count   uint64 // of all records, also those that were dropped
	value   uint32
	sum     collect.Sum
}

type record struct {
	invocation [3]uint32
	bytes      []byte
}

func (d *decoder) goKernelOp(s *step) {
	if d.probing {
		d.refuse("%v cannot be probed", s.Op)
	}
	if s.Op == ir.OpCheck || d.err != nil {
		return
	}
	how := gathering{reduction: collect.Reduction(s.Imm)}
	if s.Op == ir.OpAppend {
		how.stride = d.module.Type(d.module.Part(d.module.Elem(s.args[0].typ), 0)).Stride
	}
	r := &d.regions[pointerIn(d.constants[s.args[0].at]).region]
	if r.gathers != (gathering{}) && r.gathers != how {
		d.refuse("%s is reduced in two ways", d.module.Global(r.global).Mention())
	}
	r.gathers = how
}

func newTally(how gathering, bytes int) *tally {
	t := &tally{gathering: how, value: how.reduction.Identity()}
	if how.stride != 0 {
		t.room = int(uint64(bytes) / uint64(how.stride))
	}
	return t
}

func (m *machine) variableOf(in *invocation, s *step) *variable {
	return &m.device.variables[m.regions[pointerIn(m.scalar(in, s.args[0])).region].global]
}

func (m *machine) tallyOf(in *invocation, s *step) *tally { return m.variableOf(in, s).tally }

func (m *machine) append(in *invocation, s *step) {
	v := m.variableOf(in, s)
	t := v.tally
	if t.count++; t.room == 0 {
		return
	}
	// The record stands in for the buffer, and is written as its first element.
	buffer, array := v.bytes, m.part(pointerIn(m.scalar(in, s.args[0])), m.module.Elem(s.args[0].typ), 0)
	v.bytes = make([]byte, t.stride)
	m.transfer(in, array, s.args[1].typ, m.leaves(in, s.args[1]), true)
	t.records, v.bytes = append(t.records, record{m.device.globalID(in.index), v.bytes}), buffer
	if len(t.records)/2 > t.room {
		t.keepLowest()
	}
}

// keepLowest orders the records, and drops those that cannot fit.
func (t *tally) keepLowest() {
	slices.SortStableFunc(t.records, func(a, b record) int {
		x, y := a.invocation, b.invocation
		return cmp.Or(cmp.Compare(x[2], y[2]), cmp.Compare(x[1], y[1]), cmp.Compare(x[0], y[0]))
	})
	t.records = t.records[:min(len(t.records), t.room)]
}

func (t *tally) reduce(value uint32) {
	if t.reduction == collect.FloatSum {
		t.sum.Add(value)
	} else {
		t.value = t.reduction.Combine(t.value, value)
	}
}

// deliver joins the tallies of all workers, and writes them to the buffers.
func (r *run) deliver(devices []*device) {
	for _, region := range r.regions {
		if region.gathers == (gathering{}) || len(devices) == 0 {
			continue
		}
		slot := slotOf(r.module.Global(region.global))
		at := slices.IndexFunc(r.dispatch.Buffers, func(b launch.Buffer) bool { return b.Slot == slot })
		if at < 0 {
			continue
		}
		all := devices[0].variables[region.global].tally
		for _, d := range devices[1:] {
			t := d.variables[region.global].tally
			all.records, all.count = append(all.records, t.records...), all.count+t.count
			all.value = all.reduction.Combine(all.value, t.value)
			all.sum.Merge(t.sum)
		}
		all.writeTo(&r.dispatch.Buffers[at])
	}
}

func (t *tally) writeTo(b *launch.Buffer) {
	switch {
	case t.stride != 0:
		t.keepLowest()
		for i, r := range t.records {
			if at := b.Appended + uint64(i); at < uint64(t.room) {
				copy(b.Data[at*uint64(t.stride):], r.bytes)
			}
		}
		b.Appended += t.count
	case len(b.Data) >= 4:
		if t.reduce(binary.LittleEndian.Uint32(b.Data)); t.reduction == collect.FloatSum {
			t.value = t.sum.Bits()
		}
		binary.LittleEndian.PutUint32(b.Data, t.value)
	}
}
