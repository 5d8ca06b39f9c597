package lane

import (
	"sync/atomic"
	"unsafe"
)

// AtomicLoad returns *p. Like the other atomics, it is indivisible but does not
// order any other access: [Thread.Barrier] does.
func AtomicLoad[T wordNumber](p *T) T {
	if unsafe.Sizeof(*p) == 8 {
		return recast[T](atomic.LoadUint64((*uint64)(unsafe.Pointer(p))))
	}
	return recast[T](atomic.LoadUint32((*uint32)(unsafe.Pointer(p))))
}

// AtomicStore sets *p to v.
func AtomicStore[T wordNumber](p *T, v T) { AtomicExchange(p, v) }

// AtomicExchange sets *p to v and returns the old value.
func AtomicExchange[T wordNumber](p *T, v T) T { return update(p, func(T) T { return v }) }

// AtomicCompareExchange sets *p to v if it equals expected. It returns the old value either way.
func AtomicCompareExchange[T wordInteger](p *T, expected, v T) T {
	return update(p, func(old T) T {
		if old == expected {
			return v
		}
		return old
	})
}

// AtomicAdd adds v to *p and returns the old value, where package sync/atomic returns the new one.
// A sum of floats depends on the order of the invocations, as that of a [Sum] does not.
func AtomicAdd[T wordNumber](p *T, v T) T { return update(p, func(old T) T { return old + v }) }

// AtomicMin lowers *p to v and returns the old value. It passes over a NaN in either.
func AtomicMin[T wordNumber](p *T, v T) T { return update(p, func(old T) T { return lesser(old, v) }) }

// AtomicMax raises *p to v and returns the old value. It passes over a NaN in either.
func AtomicMax[T wordNumber](p *T, v T) T { return update(p, func(old T) T { return greater(old, v) }) }

// AtomicAnd does *p &= v and returns the old value.
func AtomicAnd[T wordInteger](p *T, v T) T { return update(p, func(old T) T { return old & v }) }

// AtomicOr does *p |= v and returns the old value.
func AtomicOr[T wordInteger](p *T, v T) T { return update(p, func(old T) T { return old | v }) }

// AtomicXor does *p ^= v and returns the old value.
func AtomicXor[T wordInteger](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

// wordInteger is an integer of 32 or 64 bits, and wordNumber that or a float.
type (
	wordInteger interface {
		~int32 | ~uint32 | ~int64 | ~uint64
	}
	wordNumber interface {
		wordInteger | ~float32 | ~float64
	}
)

func lesser[T wordNumber](a, b T) T {
	if b < a || a != a { //nolint:gocritic // it finds a NaN
		return b
	}
	return a
}

func greater[T wordNumber](a, b T) T {
	if a < b || a != a { //nolint:gocritic // it finds a NaN
		return b
	}
	return a
}

// recast reads the bits of x as another type of the same size.
func recast[To, From wordNumber](x From) To { return *(*To)(unsafe.Pointer(&x)) }

func update[T wordNumber](p *T, next func(old T) T) T {
	for swapped := false; ; {
		old := AtomicLoad(p)
		if unsafe.Sizeof(old) == 8 {
			swapped = atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(p)), recast[uint64](old), recast[uint64](next(old)))
		} else {
			swapped = atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(p)), recast[uint32](old), recast[uint32](next(old)))
		}
		if swapped {
			return old
		}
	}
}
