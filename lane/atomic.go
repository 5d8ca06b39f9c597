package lane

import (
	"sync/atomic"
	"unsafe"
)

// AtomicLoad returns *p. Like the other atomics, it is indivisible but does not
// order any other access: [Thread.Barrier] does.
func AtomicLoad[T ~int32 | ~uint32](p *T) T { return T(atomic.LoadUint32(wordAt(p))) }

// AtomicStore sets *p to v.
func AtomicStore[T ~int32 | ~uint32](p *T, v T) { atomic.StoreUint32(wordAt(p), uint32(v)) }

// AtomicExchange sets *p to v and returns the old value.
func AtomicExchange[T ~int32 | ~uint32](p *T, v T) T {
	return T(atomic.SwapUint32(wordAt(p), uint32(v)))
}

// AtomicCompareExchange sets *p to v if it equals expected. It returns the old value either way.
func AtomicCompareExchange[T ~int32 | ~uint32](p *T, expected, v T) T {
	return update(p, func(old T) T {
		if old == expected {
			return v
		}
		return old
	})
}

// AtomicAdd adds v to *p and returns the old value, where package sync/atomic returns the new one.
func AtomicAdd[T ~int32 | ~uint32](p *T, v T) T { return T(atomic.AddUint32(wordAt(p), uint32(v))) - v }

// AtomicMin lowers *p to v and returns the old value.
func AtomicMin[T ~int32 | ~uint32](p *T, v T) T {
	return update(p, func(old T) T { return min(old, v) })
}

// AtomicMax raises *p to v and returns the old value.
func AtomicMax[T ~int32 | ~uint32](p *T, v T) T {
	return update(p, func(old T) T { return max(old, v) })
}

// AtomicAnd does *p &= v and returns the old value.
func AtomicAnd[T ~int32 | ~uint32](p *T, v T) T { return T(atomic.AndUint32(wordAt(p), uint32(v))) }

// AtomicOr does *p |= v and returns the old value.
func AtomicOr[T ~int32 | ~uint32](p *T, v T) T { return T(atomic.OrUint32(wordAt(p), uint32(v))) }

// AtomicXor does *p ^= v and returns the old value.
func AtomicXor[T ~int32 | ~uint32](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

func wordAt[T ~int32 | ~uint32](p *T) *uint32 { return (*uint32)(unsafe.Pointer(p)) }

func update[T ~int32 | ~uint32](p *T, next func(old T) T) T {
	for {
		old := AtomicLoad(p)
		if atomic.CompareAndSwapUint32(wordAt(p), uint32(old), uint32(next(old))) {
			return old
		}
	}
}
