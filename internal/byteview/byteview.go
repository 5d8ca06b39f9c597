// Package byteview shows Go's memory as the bytes that a kernel is given, without copying.
// The types must hold no pointers.
package byteview

import "unsafe"

// Of returns the memory of a slice's elements.
func Of[T any](s []T) []byte {
	first := unsafe.SliceData(s)
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), len(s)*int(unsafe.Sizeof(*first)))
}

// At returns the memory of *p.
func At[T any](p *T) []byte { return Of(unsafe.Slice(p, 1)) }

// Aligned returns size zeroed bytes that start at a multiple of 8, as 64-bit atomics need.
func Aligned(size uint64) []byte { return Of(make([]uint64, (size+7)/8))[:size:size] }
