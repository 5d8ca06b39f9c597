package machine

// Where particles have emitters of their own, Go copies what each needs of its emitter's
// row, and the kernel transposes that. It is faster than a gather for each word.

import "unsafe"

const windowWords = 4

// window is some neighbouring words of a row.
type window = [windowWords]float32

// stage gives each particle the windows of its emitter's row that start at the given bytes.
func stage(staged []window, starts []uintptr, rows []float32, rowWords int, emitters []uint32) {
	from := table{unsafe.Pointer(unsafe.SliceData(rows)), uintptr(len(rows) / rowWords), 4 * uintptr(rowWords)}
	staged, stride := staged[:len(emitters)*len(starts)], uintptr(len(starts))*unsafe.Sizeof(window{})
	for i := 0; i < len(starts); i += 3 {
		switch to, rest := unsafe.Pointer(&staged[i]), starts[i:]; len(rest) {
		case 1:
			stageSome[[1]window](to, stride, from, emitters, rest[0], 0, 0)
		case 2:
			stageSome[[2]window](to, stride, from, emitters, rest[0], rest[1], 0)
		default:
			stageSome[[3]window](to, stride, from, emitters, rest[0], rest[1], rest[2])
		}
	}
}

type table struct {
	first          unsafe.Pointer
	rows, rowBytes uintptr
}

// stageSome is compiled once for each number of windows, so its loop has no loop within.
//
//go:noinline
func stageSome[Group [1]window | [2]window | [3]window](to unsafe.Pointer, stride uintptr, from table, emitters []uint32, a, b, c uintptr) {
	const size = unsafe.Sizeof(window{})
	var zeros Group
	offset := uintptr(0)
	for _, emitter := range emitters {
		out := unsafe.Add(to, offset)
		if offset += stride; uintptr(emitter) >= from.rows {
			*(*Group)(out) = zeros
			continue
		}
		row := unsafe.Add(from.first, uintptr(emitter)*from.rowBytes)
		*(*window)(out) = *(*window)(unsafe.Add(row, a))
		if len(zeros) > 1 {
			*(*window)(unsafe.Add(out, size)) = *(*window)(unsafe.Add(row, b))
		}
		if len(zeros) > 2 {
			*(*window)(unsafe.Add(out, 2*size)) = *(*window)(unsafe.Add(row, c))
		}
	}
}
