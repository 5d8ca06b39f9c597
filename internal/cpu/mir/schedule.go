package mir

// A chunk's vectors are written statement by statement, so each temporary takes a
// register for every vector. Scheduling puts a short stretch of code in order of
// vectors instead. The processor still overlaps them, since it looks that far ahead.

// Part says which vector of the chunk a value belongs to. It only guides the
// order, so a wrong one costs no more than speed.
type Part uint8

// The parts that are no single vector. Vector k is FirstPart + k.
const (
	sharedPart Part = iota
	mixedPart
	FirstPart
)

// SetPart says that v belongs to one vector. What is computed from it alone does too.
func (f *Func) SetPart(v Value, p Part) {
	if n := &f.nodes[v]; n.block != 0 && n.part == sharedPart {
		n.part = p
	}
}

// Schedule reorders a swept function, in stretches that have no writing instruction
// and at most length instructions for each vector.
func (f *Func) Schedule(vectors, length int) {
	s := scheduler{Func: f, waiting: make([]bool, len(f.nodes))}
	for _, b := range f.Order {
		insts, start := f.blocks[b].Insts, 0
		for i, v := range insts {
			f.inferPart(v)
			if f.Info(v).Effect == Writing {
				s.reorder(insts[start:i], vectors)
				start = i + 1
			} else if i-start == vectors*length {
				s.reorder(insts[start:i], vectors)
				start = i
			}
		}
		s.reorder(insts[start:], vectors)
	}
}

func (f *Func) inferPart(v Value) {
	n := &f.nodes[v]
	if n.part != sharedPart {
		return
	}
	for _, a := range f.Args(v) {
		if p := f.nodes[a].part; n.part == sharedPart {
			n.part = p
		} else if p != sharedPart && p != n.part {
			n.part = mixedPart
		}
	}
}

type scheduler struct {
	*Func
	waiting []bool // by value: it is in the stretch, and not yet placed
	placed  []Value
}

func (s *scheduler) reorder(stretch []Value, vectors int) {
	for _, v := range stretch {
		s.waiting[v] = true
	}
	s.placed = s.placed[:0]
	for part := FirstPart; part < FirstPart+Part(vectors); part++ {
		for _, v := range stretch {
			if s.nodes[v].part == part && s.Op(v) != VLoad { // a load goes just before its first use
				s.place(v)
			}
		}
	}
	for _, v := range stretch {
		s.place(v)
	}
	copy(stretch, s.placed)
}

// place recurses no deeper than a stretch is long.
func (s *scheduler) place(v Value) {
	if !s.waiting[v] {
		return
	}
	s.waiting[v] = false
	for _, a := range s.Args(v) {
		if s.Op(a) != VLoad {
			s.place(a)
		}
	}
	for _, a := range s.Args(v) {
		s.place(a)
	}
	s.placed = append(s.placed, v)
}
