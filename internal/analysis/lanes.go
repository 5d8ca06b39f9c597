// Lane liveness. One backward sweep carries what is read of each result to its
// arguments; what a back edge adds to a value that the sweep has passed goes on a
// worklist. A set only grows, so a value is looked at once for each lane at most.

package analysis

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// LaneSet has bit i set for component i of a vector. Any other value is one lane.
type LaneSet uint16

// MaxLanes is the length of the longest vector whose lanes are told apart.
const MaxLanes = 16

// Width returns the number of lanes that are told apart in a value of type t.
func Width(m *ir.Module, t ir.Type) int {
	if n := m.Lanes(t); n <= MaxLanes {
		return n
	}
	return 1
}

// AllLanes returns the set of the first n lanes.
func AllLanes(n int) LaneSet { return LaneSet(1)<<n - 1 }

// Has reports whether the set contains a lane.
func (s LaneSet) Has(lane int) bool { return s>>lane&1 != 0 }

// Len counts the lanes.
func (s LaneSet) Len() int { return bits.OnesCount16(uint16(s)) }

// All yields the lanes in order.
func (s LaneSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(bits.TrailingZeros16(uint16(rest))); {
			rest &= rest - 1
		}
	}
}

// Lane is one component of a value.
type Lane struct {
	Value ir.Value
	Index uint32
}

// MovesLanes reports whether each lane of v is a copy of a lane of an argument, which [MovedFrom] gives.
func MovesLanes(f *ir.Func, v ir.Value) bool {
	isWide := func(v ir.Value) bool { return Width(f.Module, f.Type(v)) > 1 }
	switch f.Op(v) {
	case ir.OpCopy, ir.OpInsert, ir.OpConstruct:
		return isWide(v)
	case ir.OpExtract:
		return isWide(f.Arg(v, 0))
	case ir.OpShuffle:
		return isWide(v) && isWide(f.Arg(v, 0)) && isWide(f.Arg(v, 1))
	}
	return false
}

// MovedFrom returns the lane of an argument that a lane of v copies. Its value is
// 0 where a shuffle leaves the lane undefined.
func MovedFrom(f *ir.Func, v ir.Value, lane int) Lane {
	args, at := f.Args(v), uint32(lane)
	switch f.Op(v) {
	case ir.OpExtract:
		at = f.Path(v)[0]
	case ir.OpShuffle:
		at = f.Path(v)[lane]
	case ir.OpInsert:
		if f.Path(v)[0] == at {
			return Lane{args[1], 0}
		}
	}
	for _, a := range args {
		n := uint32(f.Module.Lanes(f.Type(a)))
		if at < n {
			return Lane{a, at}
		}
		at -= n
	}
	return Lane{}
}

// IsLanewise reports whether lane i of v needs only lane i of each vector argument.
func IsLanewise(f *ir.Func, v ir.Value) bool {
	m, t := f.Module, f.Type(v)
	if !t.IsScalar() && Width(m, t) == 1 {
		return false
	}
	if op := f.Op(v); op != ir.OpBitcast {
		return op == ir.OpPhi || op.Is(ir.Lanewise)
	}
	from := f.Type(f.Arg(v, 0))
	return m.Lanes(from) == m.Lanes(t) && m.ScalarOf(from).IsScalar()
}

// LiveLanes returns, by value, the lanes on which an effect or a terminator of f
// depends. An instruction that has none is dead. dom is the dominator tree of f.
func LiveLanes(f *ir.Func, dom *cfg.DomTree) []LaneSet {
	l := laneSweep{f: f, live: make([]LaneSet, f.NumValues()), passed: make([]bool, f.NumValues())}
	for _, b := range slices.Backward(dom.ReversePostorder()) {
		info := f.Block(b)
		l.live[info.Term] = 1
		l.pass(info.Term)
		for _, v := range slices.Backward(info.Insts) {
			if !f.Effects(v).Removable() {
				l.live[v] = AllLanes(Width(f.Module, f.Type(v)))
			}
			l.pass(v)
		}
		for _, v := range info.Phis {
			l.pass(v)
		}
	}
	for len(l.work) > 0 {
		v := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.pass(v)
	}
	return l.live
}

type laneSweep struct {
	f      *ir.Func
	live   []LaneSet
	passed []bool // its arguments know of all its live lanes
	work   []ir.Value
}

func (l *laneSweep) pass(v ir.Value) {
	f, live := l.f, l.live[v]
	if l.passed[v] = true; live == 0 {
		return
	}
	if MovesLanes(f, v) {
		for lane := range live.All() {
			from := MovedFrom(f, v, lane)
			l.read(from.Value, 1<<from.Index)
		}
		return
	}
	lanewise := IsLanewise(f, v)
	for _, a := range f.Args(v) {
		if width := Width(f.Module, f.Type(a)); lanewise && width > 1 {
			l.read(a, live)
		} else {
			l.read(a, AllLanes(width))
		}
	}
}

func (l *laneSweep) read(v ir.Value, lanes LaneSet) {
	if lanes&^l.live[v] == 0 {
		return
	}
	if l.live[v] |= lanes; l.passed[v] {
		l.passed[v], l.work = false, append(l.work, v)
	}
}
