package collect

import (
	"cmp"
	"slices"
)

// Key orders appended records: a global id, or anything else that rises with it.
type Key struct{ Major, Minor uint64 }

// KeyOf returns the key of a global id.
func KeyOf(x, y, z uint32) Key { return Key{uint64(z), uint64(y)<<32 | uint64(x)} }

// Records holds what one thread has appended, as runs that each have a key. It
// keeps no more than it must to fill a buffer, in whatever order they turn out to be.
type Records struct {
	Count uint64 // with those that were dropped

	size, limit int // in bytes: of a record, and of the room in the buffer
	ascending   bool
	data        []byte
	runs        []run
	spare       []byte
}

type run struct {
	Key
	start, end int
}

func byKey(a, b run) int { return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor)) }

// Reset empties r for records of size bytes that are bound for room, which holds a
// whole number of them. If ascending is set, keys will never go down.
func (r *Records) Reset(size int, room []byte, ascending bool) {
	*r = Records{size: size, limit: len(room), ascending: ascending, data: r.data[:0], runs: r.runs[:0], spare: r.spare}
}

// Extend counts n records, and returns the memory for the first of them: as many as can matter.
func (r *Records) Extend(key Key, n int) []byte {
	r.Count += uint64(n)
	bytes := n * r.size
	if r.ascending {
		bytes = min(bytes, r.limit-len(r.data))
	} else if len(r.data) > 2*r.limit+1<<16 {
		r.prune()
	}
	start := len(r.data)
	r.data = slices.Grow(r.data, max(bytes, min(start, r.limit-start)))[:start+bytes]
	if last := len(r.runs) - 1; last >= 0 && r.runs[last].Key == key {
		r.runs[last].end += bytes
	} else if bytes > 0 {
		r.runs = append(r.runs, run{key, start, start + bytes})
	}
	return r.data[start:]
}

// prune keeps the records with the least keys that fill the room.
func (r *Records) prune() {
	r.sort()
	kept := r.spare[:0]
	for i, next := range r.runs {
		if len(kept) == r.limit {
			r.runs = r.runs[:i]
			break
		}
		start := len(kept)
		kept = append(kept, r.data[next.start:min(next.end, next.start+r.limit-start)]...)
		r.runs[i].start, r.runs[i].end = start, len(kept)
	}
	r.data, r.spare = kept, r.data
}

func (r *Records) sort() {
	if !r.ascending { // by start as well, which keeps each invocation's own order
		slices.SortFunc(r.runs, func(a, b run) int { return cmp.Or(byKey(a, b), cmp.Compare(a.start, b.start)) })
	}
}

// Merge fills room from the records of all threads, in order of their keys, and
// returns how many were appended. No two threads have one key.
func Merge(room []byte, threads []*Records) (count uint64) {
	for _, r := range threads {
		r.sort()
		count += r.Count
	}
	var cursors [16]int
	next := append(cursors[:0], make([]int, len(threads))...)
	for len(room) > 0 {
		least := -1
		for i, r := range threads {
			if next[i] < len(r.runs) && (least < 0 || byKey(r.runs[next[i]], threads[least].runs[next[least]]) < 0) {
				least = i
			}
		}
		if least < 0 {
			break
		}
		from := threads[least].runs[next[least]]
		room = room[copy(room, threads[least].data[from.start:from.end]):]
		next[least]++
	}
	return count
}
