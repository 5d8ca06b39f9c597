// Package choice supplies a generator's random choices, records them, and shrinks the record.
//
// A generator that is valid for every sequence of choices needs no shrinker of its
// own: any edit of the record gives another valid result. The record is a tree that
// follows the generator's recursion, so an edit to one part leaves the others as they
// were. A choice that the record lacks is 0, which should be the simplest.
package choice

import "math/rand/v2"

// Kind says what a part of the record made. Shrinking puts a part in the place of another of its kind.
type Kind string

// Tree is the record of one part: its own choices, and the parts inside it.
type Tree struct {
	Kind    Kind
	IsList  bool // of any number of parts of that kind
	Numbers []uint64
	Parts   []*Tree
}

// Stream makes choices.
type Stream struct {
	random *rand.Rand // nil in a replay
	at     Position
}

// Position is the part that a stream is in.
type Position struct{ made, from *Tree }

// New returns the stream of a seed.
func New(seed uint64) *Stream {
	return &Stream{random: rand.New(rand.NewPCG(seed, 0x77656674)), at: Position{made: &Tree{}}}
}

// Replay returns a stream that follows a record as far as that goes.
func Replay(record *Tree) *Stream { return &Stream{at: Position{&Tree{}, record}} }

// Record returns the choices of a generator that has finished.
func (s *Stream) Record() *Tree { return s.at.made }

// choose records a number up to most: fresh, unless this is a replay.
func (s *Stream) choose(most uint64, fresh func() uint64) (n uint64) {
	if next := len(s.at.made.Numbers); s.random != nil {
		n = fresh()
	} else if next < len(s.at.from.Numbers) {
		n = min(s.at.from.Numbers[next], most)
	}
	s.at.made.Numbers = append(s.at.made.Numbers, n)
	return n
}

// Bits chooses any number.
func (s *Stream) Bits() uint64 {
	return s.choose(1<<64-1, func() uint64 { return s.random.Uint64() })
}

// Below chooses from 0 to n-1.
func (s *Stream) Below(n int) int {
	return int(s.choose(uint64(n-1), func() uint64 { return s.random.Uint64N(uint64(n)) }))
}

// OneIn is true one time in n, and shrinks to false.
func (s *Stream) OneIn(n int) bool {
	return s.choose(1, func() uint64 { return 1 - min(s.random.Uint64N(uint64(n)), 1) }) == 1
}

// Weighted chooses an index, as often as its weight says. The first weight must not be 0.
func (s *Stream) Weighted(weights ...int) int {
	i := s.choose(uint64(len(weights)-1), func() (i uint64) {
		total := 0
		for _, w := range weights {
			total += w
		}
		for left := s.random.IntN(total); left >= weights[i]; i++ {
			left -= weights[i]
		}
		return i
	})
	if weights[i] == 0 { // it was possible where it was recorded
		return 0
	}
	return int(i)
}

// If returns a weight for [Stream.Weighted], or 0 if its choice is not possible.
func If(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}

// Pick chooses from a list, and shrinks to its first.
func Pick[T any](s *Stream, list ...T) T { return list[s.Below(len(list))] }

var nothing Tree

// Enter starts a part, and returns what [Stream.Leave] takes to end it.
func (s *Stream) Enter(kind Kind) (outer Position) {
	outer, s.at = s.at, Position{&Tree{Kind: kind}, &nothing}
	if next := len(outer.made.Parts); s.random == nil && next < len(outer.from.Parts) {
		s.at.from = outer.from.Parts[next]
	}
	outer.made.Parts = append(outer.made.Parts, s.at.made)
	return outer
}

// Leave ends a part.
func (s *Stream) Leave(outer Position) { s.at = outer }

// List makes from least to most parts by calling item. Shrinking may leave any number, or none.
func (s *Stream) List(kind Kind, least, most int, item func()) {
	defer s.Leave(s.Enter(kind))
	s.at.made.IsList = true
	count := len(s.at.from.Parts)
	if s.random != nil {
		count = least + s.random.IntN(most-least+1)
	}
	for range count {
		outer := s.Enter(kind)
		item()
		s.Leave(outer)
	}
}
