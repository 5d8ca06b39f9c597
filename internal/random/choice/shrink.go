package choice

// Shrinking tries edits of each part in turn, outer parts first, and keeps each that
// still fails and leaves a smaller record, until a whole round keeps none.

import (
	"iter"
	"math/bits"
	"slices"
)

// Shrinker cuts down the record of a failure.
type Shrinker[Case any] struct {
	Generate func(*Stream) Case
	// FirstFailure returns the index of the first case that fails, or -1.
	FirstFailure func([]Case) int
	// Batch is how many cases it is given at once, for tests that are cheaper by the dozen.
	Batch int
}

// Shrink returns a record whose case fails, and that no single edit makes smaller.
func (s Shrinker[Case]) Shrink(record *Tree) *Tree {
	for progress := true; progress; {
		progress = false
		for from := 0; ; progress = true {
			smaller, at := s.improve(record, from)
			if smaller == nil {
				break
			}
			record, from = smaller, at
		}
	}
	return record
}

// improve returns the first edit that helps, of the parts from a place in preorder on, and its place.
func (s Shrinker[Case]) improve(record *Tree, from int) (smaller *Tree, at int) {
	var (
		cases   []Case
		records []*Tree
		places  []int
	)
	test := func() bool {
		if i := s.FirstFailure(cases); i >= 0 {
			smaller, at = records[i], places[i]
		}
		cases, records, places = nil, nil, nil
		return smaller != nil
	}
	size := record.size()
	for place, part := range record.appendAll(nil) {
		if place < from {
			continue
		}
		for edited := range part.edits() {
			stream := Replay(record.replace(part, edited))
			if c := s.Generate(stream); stream.Record().size() < size {
				cases, records, places = append(cases, c), append(records, stream.Record()), append(places, place)
			}
			if len(cases) >= max(s.Batch, 1) && test() {
				return smaller, at
			}
		}
	}
	if len(cases) > 0 {
		test()
	}
	return smaller, at
}

// size counts parts before the length of numbers.
func (t *Tree) size() int {
	size := 256
	for _, n := range t.Numbers {
		size += bits.Len64(n)
	}
	for _, part := range t.Parts {
		size += part.size()
	}
	return size
}

func (t *Tree) appendAll(list []*Tree) []*Tree {
	list = append(list, t)
	for _, part := range t.Parts {
		list = part.appendAll(list)
	}
	return list
}

// replace returns a tree that has by in the place of old, and shares the rest with t.
func (t *Tree) replace(old, by *Tree) *Tree {
	if t == old {
		return by
	}
	for i, part := range t.Parts {
		if changed := part.replace(old, by); changed != part {
			return t.splice(i, i+1, changed)
		}
	}
	return t
}

func (t *Tree) splice(from, to int, parts ...*Tree) *Tree {
	return &Tree{t.Kind, t.IsList, t.Numbers, slices.Concat(t.Parts[:from], parts, t.Parts[to:])}
}

// nearest appends the outermost parts inside t that are of a kind, and lists or not.
func (t *Tree) nearest(list []*Tree, kind Kind, isList bool) []*Tree {
	for _, part := range t.Parts {
		if part.Kind == kind && part.IsList == isList {
			list = append(list, part)
		} else {
			list = part.nearest(list, kind, isList)
		}
	}
	return list
}

// edits yields what could stand in the place of t, the boldest first.
func (t *Tree) edits() iter.Seq[*Tree] {
	list := []*Tree{&nothing}
	if t.IsList {
		for i := range slices.Backward(t.Parts) {
			list = append(list, t.splice(i, i+1))
		}
		for i, part := range t.Parts {
			for _, inner := range part.nearest(nil, t.Kind, true) {
				list = append(list, t.splice(i, i+1, inner.Parts...))
			}
		}
	} else {
		list = t.nearest(list, t.Kind, false)
	}
	for i, n := range t.Numbers {
		for _, less := range slices.Compact([]uint64{0, min(n, 1), n >> 32, n & 0xff, n / 2}) {
			if less < n {
				numbers := slices.Clone(t.Numbers)
				numbers[i] = less
				list = append(list, &Tree{t.Kind, t.IsList, numbers, t.Parts})
			}
		}
	}
	return slices.Values(list)
}
