package compile

// Allocation gives each bundle the lowest slots that are free while its cells live. Each
// cell has a life of its own, so a slot is free again as soon as its one lane is dead.

import (
	"slices"

	"github.com/weft/weft/internal/vm"
)

type allocation struct {
	order []int32
	slots []int // by cell
	size  int
}

// life is from the instruction that writes a cell to the last that reads it, which may already write the slot again.
type life struct{ from, to int }

// allocate tries several times. After each, the bundles that ended up highest go first.
func (l *layout) allocate(order []int32, tries int) (best allocation) {
	lives := make([]life, len(l.holds))
	var bundles []*bundle // in order of their first results
	seen := make([]bool, len(l.bundles))
	for time, i := range order {
		in := &l.insts[i]
		for source := range in.reads {
			for _, c := range in.reads[source].list() {
				lives[c].to = time
			}
		}
		for _, c := range in.results.list() {
			if lives[c] = (life{time, time + 1}); !seen[l.bundleOf[c]] {
				seen[l.bundleOf[c]], bundles = true, append(bundles, &l.bundles[l.bundleOf[c]])
			}
		}
	}
	for try := range tries {
		a := place(bundles, lives)
		if a.order = order; try == 0 || a.size < best.size {
			best = a
		}
		low := func(b *bundle) int { return min(a.size-a.slots[b.cells[b.size-1]]-1, 1) }
		slices.SortStableFunc(bundles, func(x, y *bundle) int { return low(x) - low(y) })
	}
	return best
}

func place(bundles []*bundle, lives []life) allocation {
	a := allocation{slots: make([]int, len(lives))}
	var taken [][]life // by slot
	fits := func(b *bundle, start int) bool {
		for i, c := range b.cells.list() {
			if start+i < len(taken) && overlaps(taken[start+i], lives[c]) {
				return false
			}
		}
		return true
	}
	for _, b := range bundles {
		start := 0
		for !fits(b, start) {
			start++
		}
		taken = append(taken, make([][]life, max(start+b.size-len(taken), 0))...)
		for i, c := range b.cells.list() {
			a.slots[c], taken[start+i] = start+i, append(taken[start+i], lives[c])
		}
	}
	a.size = len(taken)
	return a
}

func overlaps(taken []life, wanted life) bool {
	for _, other := range slices.Backward(taken) {
		if other.from < wanted.to && wanted.from < other.to {
			return true
		}
	}
	return false
}

// encode returns the code, and appends its constants to the pool of p.
func (l *layout) encode(a allocation, p *vm.Program) (code vm.Code) {
	for _, i := range a.order {
		in := &l.insts[i]
		out := in.Instruction
		out.Dest = uint16(a.slots[in.results[0]])
		for source := range in.reads {
			if reads := in.reads[source].list(); len(reads) > 0 {
				out.Sources[source] = a.operand(reads)
			}
		}
		if out.Op == vm.OpConstant {
			out.Sources[0] = vm.Operand{Index: uint16(len(p.Constants)), Swizzle: vm.SwizzleOf([]int{0, 1, 2, 3}[:out.Width]...)}
			p.Constants = append(p.Constants, in.constants...)
		}
		code = append(code, out)
	}
	return code
}

func (a allocation) operand(reads []cell) vm.Operand {
	slots := make([]int, len(reads))
	for i, c := range reads {
		slots[i] = a.slots[c]
	}
	low := slices.Min(slots)
	for i := range slots {
		slots[i] -= low
	}
	return vm.Operand{Index: uint16(low), Swizzle: vm.SwizzleOf(slots...)}
}
