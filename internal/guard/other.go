//go:build !unix

package guard

func alloc(size, _ int, _ bool) (memory []byte, free func(), err error) {
	return make([]byte, size+8)[:size:size], func() {}, nil
}
