package compile

// Ordering for few live slots. Each effect in turn draws in what it needs, the operand
// that needs the most slots first (Sethi and Ullman 1970). That is best for trees; for
// shared values it helps to run at once whatever frees as many slots as it takes. No
// one order wins everywhere, so each is settled and allocated, and the smallest is kept.

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/vm"
)

// dependences are by instruction.
type dependences struct {
	before, after [][]int32
	reads         [][]cell
	maker         []int32   // by cell
	readers       [][]int32 // by cell
	effects       []int32
}

func (l *layout) dependences() *dependences {
	d := &dependences{
		before: make([][]int32, len(l.insts)), after: make([][]int32, len(l.insts)),
		maker: make([]int32, len(l.holds)), readers: make([][]int32, len(l.holds)),
	}
	loads := map[uint16]int32{}
	for i, in := range l.insts {
		for _, c := range in.results.list() {
			d.maker[c] = int32(i)
		}
		if in.Op == vm.OpLoad {
			loads[in.Sources[0].Index] = int32(i)
		} else if in.Results() == 0 {
			d.effects = append(d.effects, int32(i))
		}
	}
	for i := range l.insts {
		d.reads = append(d.reads, l.insts[i].allReads())
		for _, c := range d.reads[i] {
			d.readers[c] = append(d.readers[c], int32(i))
			d.add(d.maker[c], int32(i))
		}
	}
	slices.SortFunc(d.effects, func(a, b int32) int { return int(l.insts[a].position - l.insts[b].position) })
	for i, effect := range d.effects {
		if i > 0 {
			d.add(d.effects[i-1], effect)
		}
		// Every load wants the attribute as it was at the start.
		if load, found := loads[l.insts[effect].Sources[0].Index]; found && l.insts[effect].Op == vm.OpStore {
			d.add(load, effect)
		}
	}
	return d
}

func (d *dependences) add(first, then int32) {
	if !slices.Contains(d.before[then], first) {
		d.before[then], d.after[first] = append(d.before[then], first), append(d.after[first], then)
	}
}

// hasCycle reports whether an instruction needs its own result. It is asked
// of each layout that a search tries, so it does without the dependences.
func (l *layout) hasCycle() bool {
	maker := make([]int32, len(l.holds))
	for i := range l.insts {
		for _, c := range l.insts[i].results.list() {
			maker[c] = int32(i)
		}
	}
	entered, done := make([]bool, len(l.insts)), make([]bool, len(l.insts))
	awaited := func(in *inst) (int32, bool) {
		for source := range in.reads {
			for _, c := range in.reads[source].list() {
				if !done[maker[c]] {
					return maker[c], true
				}
			}
		}
		return 0, false
	}
	var path []int32
	for root := range l.insts {
		for path = append(path, int32(root)); len(path) > 0; {
			top := path[len(path)-1]
			entered[top] = true
			switch next, waits := awaited(&l.insts[top]); {
			case !waits:
				done[top], path = true, path[:len(path)-1]
			case entered[next]:
				return true
			default:
				path = append(path, next)
			}
		}
	}
	return false
}

// allReads lists each cell that the instruction reads, once.
func (in *inst) allReads() []cell {
	all := slices.Concat(in.reads[0].list(), in.reads[1].list(), in.reads[2].list())
	slices.Sort(all)
	return slices.Compact(all)
}

type scheduler struct {
	*layout
	*dependences
	eager   bool
	waiting []int // by instruction: how many must still precede it, or -1 once it is placed
	unread  []int // by cell: its readers that are not placed
	order   []int32
}

// schedule places each root after all that it needs.
func (l *layout) schedule(d *dependences, roots []int32, eager bool) []int32 {
	s := scheduler{layout: l, dependences: d, eager: eager, waiting: make([]int, len(l.insts)), unread: make([]int, len(l.holds))}
	for i, before := range d.before {
		s.waiting[i] = len(before)
	}
	for c, readers := range d.readers {
		s.unread[c] = len(readers)
	}
	stack := slices.Clone(roots)
	for slices.Reverse(stack); len(stack) > 0; {
		top := stack[len(stack)-1]
		if s.waiting[top] > 0 {
			stack = append(stack, d.before[top][slices.IndexFunc(d.before[top], func(i int32) bool { return s.waiting[i] >= 0 })])
			continue
		}
		stack = stack[:len(stack)-1]
		if s.waiting[top] == 0 {
			s.place(top)
		}
	}
	return s.order
}

// place appends an instruction that is ready, and then, if eager, those that this makes free of cost.
func (s *scheduler) place(first int32) {
	for work := []int32{first}; len(work) > 0; {
		i := work[len(work)-1]
		if work = work[:len(work)-1]; s.waiting[i] != 0 || i != first && !s.costsNothing(i) {
			continue
		}
		s.order, s.waiting[i] = append(s.order, i), -1
		for _, c := range s.reads[i] {
			if s.unread[c]--; s.eager && s.unread[c] == 1 {
				work = append(work, s.readers[c]...)
			}
		}
		for _, next := range s.after[i] {
			if s.waiting[next]--; s.eager {
				work = append(work, next)
			}
		}
	}
}

func (s *scheduler) costsNothing(i int32) bool {
	growth := s.insts[i].Results()
	for _, c := range s.reads[i] {
		if s.unread[c] == 1 {
			growth--
		}
	}
	return growth <= 0
}

// sourceOrder lists the instructions as the source has them, without loads, literals and copies, which wait for a use.
func (l *layout) sourceOrder() (roots []int32) {
	for i, in := range l.insts {
		if in.position != 0 && len(l.nodes[in.position].args) > 0 {
			roots = append(roots, int32(i))
		}
	}
	slices.SortFunc(roots, func(a, b int32) int { return int(l.insts[a].position - l.insts[b].position) })
	return roots
}

// sortByNeed puts first, among what precedes each instruction, what needs the most slots beyond its result.
func (l *layout) sortByNeed(d *dependences, order []int32) {
	need := make([]int, len(l.insts))
	for _, i := range order {
		beyond := func(i int32) int { return need[i] - l.insts[i].Results() }
		slices.SortStableFunc(d.before[i], func(a, b int32) int { return beyond(b) - beyond(a) })
		held := 0
		for _, before := range d.before[i] {
			need[i], held = max(need[i], held+need[before]), held+l.insts[before].Results()
		}
		need[i] = max(need[i], l.insts[i].Results())
	}
}

// settle moves one instruction at a time to where the lives of its cells are shortest together.
func (l *layout) settle(d *dependences, order []int32) []int32 {
	const rounds, reach = 3, 64
	order = slices.Clone(order)
	at := make([]int, len(order))
	for time, i := range order {
		at[i] = time
	}
	for range rounds {
		for _, i := range slices.Backward(slices.Clone(order)) {
			first, last := max(at[i]-reach, 0), min(at[i]+reach, len(order)-1)
			for _, before := range d.before[i] {
				first = max(first, at[before]+1)
			}
			for _, after := range d.after[i] {
				last = min(last, at[after]-1)
			}
			for to := l.bestTime(d, order, at, i, first, last); at[i] != to; {
				next := at[i] + cmp.Compare(to, at[i])
				other := order[next]
				order[at[i]], order[next], at[other], at[i] = other, i, at[i], next
			}
		}
	}
	return order
}

// bestTime weighs each exchange with a neighbour: of two instructions, the one that adds fewer live cells should be first.
func (l *layout) bestTime(d *dependences, order []int32, at []int, i int32, first, last int) int {
	// growth is that of x, if it came at a time and y came after it.
	growth := func(x int32, time int, y int32) int {
		n := l.insts[x].Results()
		for _, c := range d.reads[x] {
			if !slices.ContainsFunc(d.readers[c], func(r int32) bool { return r != x && (r == y || r != i && at[r] > time) }) {
				n--
			}
		}
		return n
	}
	best, most := at[i], 0
	for _, step := range [...]int{1, -1} {
		for time, gain := at[i]+step, 0; first <= time && time <= last; time += step {
			if gain += step * (growth(i, time, order[time]) - growth(order[time], time, i)); gain > most {
				best, most = time, gain
			}
		}
	}
	return best
}

func (l *layout) bestAllocation() allocation {
	d, source := l.dependences(), l.sourceOrder()
	plain := l.schedule(d, source, false)
	if l.Direct {
		return l.allocate(plain, 1)
	}
	l.sortByNeed(d, plain)
	tries := min(max(searchBudget/8/(len(l.insts)+1)/8, 1), 12)
	best := l.allocate(plain, tries)
	for _, order := range [][]int32{l.schedule(d, source, true), l.schedule(d, d.effects, false), l.schedule(d, d.effects, true)} {
		if tried := l.allocate(l.settle(d, order), tries); tried.size < best.size {
			best = tried
		}
	}
	return best
}
