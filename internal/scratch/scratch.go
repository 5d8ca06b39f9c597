// Package scratch reuses the side tables that a pass needs only while it runs.
// In a short process, a fresh page costs more than the work that is done in it.
package scratch

import "sync"

// Zeroed returns n zeros, in the memory of old if they fit.
func Zeroed[T any](old []T, n int) []T {
	if n > cap(old) {
		old = make([]T, n, max(n, 2*cap(old)))
	}
	old = old[:n]
	clear(old) // also if it is new: a fresh page that is read before it is written faults twice
	return old
}

// Arena hands out tables, and takes them all back at once. The zero value is ready.
type Arena[T any] struct {
	slab []T // its length is what has been handed out
}

// largestSlab keeps a large function from holding on to tables that it has done with.
const largestSlab = 1 << 16

// Make returns n zeros, which are the caller's until [Arena.Reset].
func (a *Arena[T]) Make(n int) []T {
	if n > largestSlab {
		return make([]T, n)
	}
	if len(a.slab)+n > cap(a.slab) {
		a.slab = make([]T, 0, min(max(n, 2*cap(a.slab)), largestSlab))
	}
	used := len(a.slab)
	a.slab = a.slab[:used+n]
	return Zeroed(a.slab[used:used+n:used+n], n)
}

// Reset takes back every table.
func (a *Arena[T]) Reset() { a.slab = a.slab[:0] }

// Pool keeps values that nobody is using, until the collector wants them. The
// zero value is ready, and safe for many goroutines.
type Pool[T any] struct{ idle sync.Pool }

// Get returns a value as it was put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	if x, found := p.idle.Get().(*T); found {
		return x
	}
	return new(T)
}

// Put gives up a value.
func (p *Pool[T]) Put(x *T) { p.idle.Put(x) }
