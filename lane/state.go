package lane

// The insides of shared memory, append buffers and reductions, as the uncompiled
// runner and the devices need them.

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/lanehook"
)

// State is an argument of a kernel that [Run] looks after: a pointer to a
// [Shared], an [Append], a [Sum], a [Min] or a [Max].
type State interface{ join(r *runner) }

func (s *Shared[T]) join(r *runner) {
	r.beforeGroup = append(r.beforeGroup, func() { *s = Shared[T]{} })
}

// heldRecords keeps records back while invocations run out of order.
type heldRecords[T any] struct {
	current *ID
	records []heldRecord[T]
}

type heldRecord[T any] struct {
	from   ID
	record T
}

func (h *heldRecords[T]) add(record T) {
	h.records = append(h.records, heldRecord[T]{*h.current, record})
}

func compareIDs(a, b ID) int { return cmp.Or(a.Z-b.Z, a.Y-b.Y, a.X-b.X) }

func (a *Append[T]) join(r *runner) {
	r.beforeDisorder = append(r.beforeDisorder, func() { a.held = &heldRecords[T]{current: &r.current} })
	r.afterRun = append(r.afterRun, a.release)
}

func (a *Append[T]) release() {
	if a.held == nil {
		return
	}
	records := a.held.records
	a.held = nil
	slices.SortStableFunc(records, func(p, q heldRecord[T]) int { return compareIDs(p.from, q.from) })
	for _, held := range records {
		a.Append(held.record)
	}
}

func (a *Append[T]) openAppend() lanehook.Append {
	inside := lanehook.Append{Elem: reflect.TypeFor[T]()}
	if a != nil {
		start := (*byte)(unsafe.Pointer(unsafe.SliceData(a.dst)))
		inside.Data, inside.Needed = unsafe.Slice(start, uintptr(len(a.dst))*inside.Elem.Size()), &a.needed
	}
	return inside
}

// reduction is a value so far. Its zero value stands for the identity of any kind.
type reduction struct {
	bits    uint32
	started bool
	exact   *collect.Sum // the floats that have not been rounded into bits yet
}

func (r *reduction) add(kind collect.Reduction, bits uint32) {
	if kind != collect.FloatSum {
		r.bits, r.started = kind.Combine(r.value(kind), bits), true
		return
	}
	if r.exact == nil {
		r.exact = new(collect.Sum)
	}
	r.exact.Add(bits)
}

func (r *reduction) value(kind collect.Reduction) uint32 {
	if r.exact != nil {
		sum := *r.exact
		sum.Add(r.bits)
		return sum.Bits()
	}
	if !r.started {
		return kind.Identity()
	}
	return r.bits
}

// settle brings the whole value into bits.
func (r *reduction) settle(kind collect.Reduction) *uint32 {
	*r = reduction{bits: r.value(kind), started: true}
	return &r.bits
}

// A compiled launch starts from a rounded sum and leaves one.
func (s *Sum[T]) join(r *runner) {
	s.sum.settle(sumKind[T]())
	r.afterRun = append(r.afterRun, func() { s.sum.settle(sumKind[T]()) })
}

func (*Min[T]) join(*runner) {}
func (*Max[T]) join(*runner) {}

func (s *Sum[T]) openReduction() lanehook.Reduction {
	inside := lanehook.Reduction{Kind: sumKind[T](), Elem: reflect.TypeFor[T]()}
	if s != nil {
		inside.Bits = s.sum.settle(inside.Kind)
	}
	return inside
}

func (m *Min[T]) openReduction() lanehook.Reduction {
	inside := lanehook.Reduction{Kind: minKind[T](), Elem: reflect.TypeFor[T]()}
	if m != nil {
		inside.Bits = m.least.settle(inside.Kind)
	}
	return inside
}

func (m *Max[T]) openReduction() lanehook.Reduction {
	inside := lanehook.Reduction{Kind: maxKind[T](), Elem: reflect.TypeFor[T]()}
	if m != nil {
		inside.Bits = m.greatest.settle(inside.Kind)
	}
	return inside
}

type reducible interface{ int32 | uint32 | float32 }

func sumKind[T reducible]() collect.Reduction {
	return kindFor[T](collect.IntSum, collect.IntSum, collect.FloatSum)
}

func minKind[T reducible]() collect.Reduction {
	return kindFor[T](collect.SMin, collect.UMin, collect.FloatMin)
}

func maxKind[T reducible]() collect.Reduction {
	return kindFor[T](collect.SMax, collect.UMax, collect.FloatMax)
}

func kindFor[T reducible](signed, unsigned, float collect.Reduction) collect.Reduction {
	switch any(T(0)).(type) {
	case int32:
		return signed
	case uint32:
		return unsigned
	}
	return float
}

func bitsOf[T reducible](v T) uint32      { return *(*uint32)(unsafe.Pointer(&v)) }
func fromBits[T reducible](bits uint32) T { return *(*T)(unsafe.Pointer(&bits)) }
