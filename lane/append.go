package lane

// Append gathers the records that invocations choose to give, without gaps. A
// kernel takes it as a parameter of type *Append[T].
//
// On a CPU the records come in order of global id, x fastest, on any number of
// threads. A launch adds to the records of earlier ones. Two launches must not
// use one Append at the same time.
type Append[T any] struct {
	dst    []T
	needed uint64
	held   *heldRecords[T]
}

// NewAppend returns an empty Append that writes to dst, and never past len(dst).
func NewAppend[T any](dst []T) *Append[T] { return &Append[T]{dst: dst} }

// Append adds a record. One that does not fit is only counted. This is the one
// method that a kernel may call.
func (a *Append[T]) Append(record T) {
	if a.held != nil {
		a.held.add(record)
		return
	}
	if a.needed < uint64(len(a.dst)) {
		a.dst[a.needed] = record
	}
	a.needed++
}

// Records returns the part of the destination that has been filled.
func (a *Append[T]) Records() []T { return a.dst[:min(a.needed, uint64(len(a.dst)))] }

// Needed returns how many records were appended, with those that did not fit.
func (a *Append[T]) Needed() int { return int(min(a.needed, uint64(^uint(0)>>1))) }

// Reset forgets the records, so that the next one goes to the start of the destination.
func (a *Append[T]) Reset() { a.needed = 0 }
