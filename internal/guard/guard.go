// Package guard gives tests memory in which a stray access faults.
package guard

// Alloc returns zeroed memory between pages that fault, or on other systems than Unix
// plain memory. It starts at a multiple of alignment, as close to the page before it
// or to the one after it as that allows. Untouched pages cost nothing.
func Alloc(size, alignment int, atEnd bool) (memory []byte, free func(), err error) {
	return alloc(size, alignment, atEnd)
}
