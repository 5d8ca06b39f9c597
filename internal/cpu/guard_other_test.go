//go:build !unix

package cpu_test

// guarded returns plain memory here.
func guarded(size, _ int, _ bool) (memory []byte, free func(), err error) {
	return make([]byte, size+8)[:size:size], func() {}, nil
}
