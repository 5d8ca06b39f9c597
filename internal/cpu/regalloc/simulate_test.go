package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
)

// machine runs a function in which every result is a hash of the instruction and its
// arguments. Without an allocation it follows SSA; with one it knows only places.
type machine struct {
	f         *mir.Func
	offered   File
	places    []Place
	original  int // how many values the function had before allocation
	values    []uint64
	registers [mir.NumClasses][maxRegisters]uint64
	slots     []uint64
	trace     []uint64 // the hash of each original instruction that ran
}

const garbage = 0xdead

func mix(x, y uint64) uint64 {
	x = (x ^ y) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

func (m *machine) words(v mir.Value) []uint64 {
	p, class := m.places[v], m.f.Class(v)
	if p.Where == InReg {
		return m.registers[class][p.Reg:][:1]
	}
	return m.slots[p.Offset/8:][:m.offered[class].Bytes/8]
}

func (m *machine) get(v mir.Value) uint64 {
	if m.f.Op(v).IsFloating() {
		return mix(1, uint64(v))
	}
	if m.places == nil {
		return m.values[v]
	}
	if words := m.words(v); slices.Min(words) == slices.Max(words) {
		return words[0]
	}
	return garbage
}

func (m *machine) set(v mir.Value, to uint64) {
	if m.places == nil {
		m.values[v] = to
		return
	}
	words := m.words(v)
	for i := range words {
		words[i] = to
	}
}

func (m *machine) clobberScratch() {
	for _, class := range m.offered.Classes() {
		m.registers[class][m.offered[class].Scratch] = garbage
	}
}

func (m *machine) execute(v mir.Value) uint64 {
	args := m.f.Args(v)
	if int(v) >= m.original {
		if m.f.Op(v) == mir.Move {
			moved := m.get(args[0])
			if m.places[v].Where == InSlot && m.places[args[0]].Where != InReg {
				m.clobberScratch()
			}
			m.set(v, moved)
		}
		return 0
	}
	m.clobberScratch()
	if m.f.Info(v).Early && m.places != nil {
		m.set(v, garbage)
	}
	hash := mix(uint64(v)<<32, uint64(len(m.trace)))
	for _, arg := range args {
		hash = mix(hash, m.get(arg))
	}
	if isBarrier(m.f.Op(v)) {
		clear(m.registers[:])
	}
	if m.f.Class(v) != mir.NoResult {
		m.set(v, hash)
	}
	m.trace = append(m.trace, hash)
	return hash
}

// run returns the trace of up to limit instructions.
func (m *machine) run(limit int) []uint64 {
	m.values = make([]uint64, m.f.NumValues())
	for at := m.f.Order[0]; ; {
		b := m.f.Block(at)
		for _, v := range b.Insts {
			m.execute(v)
		}
		hash := m.execute(b.Term)
		if len(b.Succs) == 0 || len(m.trace) > limit {
			return m.trace
		}
		next := b.Succs[hash>>8%uint64(len(b.Succs))]
		if m.places == nil {
			m.definePhis(at, m.f.Block(next))
		}
		at = next
	}
}

func (m *machine) definePhis(from mir.Block, to *mir.BlockInfo) {
	var incoming []uint64
	for _, phi := range to.Phis {
		incoming = append(incoming, m.get(m.f.Args(phi)[slices.Index(to.Preds, from)]))
	}
	for i, phi := range to.Phis {
		m.set(phi, incoming[i])
	}
}
