package ssa

import "math/bits"

// table is a hash table with linear probing, from which nothing is deleted.
// Its keys are not 0, and its zero value is empty.
type table[E any] struct {
	slots []slot[E] // a power of two of them, at most half in use
	used  int
}

type slot[E any] struct {
	key   uint64
	entry E
}

// at returns the entry for key, adding a zero one if there is none. The pointer
// is good until the next call.
func (t *table[E]) at(key uint64) *E {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	s := t.probe(key)
	if s.key == 0 {
		s.key = key
		t.used++
	}
	return &s.entry
}

// probe returns the slot that holds key, or the free one where it belongs.
func (t *table[E]) probe(key uint64) *slot[E] {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	mask := uint64(len(t.slots) - 1)
	hash := key * golden
	hash = (hash ^ hash>>32) * golden
	for i := hash >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

func (t *table[E]) grow() {
	old := t.slots
	t.slots = make([]slot[E], max(2*len(old), 64))
	for _, s := range old {
		if s.key != 0 {
			*t.probe(s.key) = s
		}
	}
}
