package bufferfile

// NumPy's .npy format. A kernel gets the array in C order and little-endian.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

const npyMagic = "\x93NUMPY"

func decodeNPY(file []byte, declared Declared) (*Buffer, error) {
	header, body, err := npyHeader(file)
	if err != nil {
		return nil, err
	}
	number, bigEndian, err := npyNumber(header.Descr.Type)
	if err != nil {
		return nil, err
	}
	if !declared.accepts(number) {
		return nil, fmt.Errorf("the array holds %s, and the kernel reads %s: convert it with astype, or pass its bytes with view('uint8')",
			number, strings.Trim(fmt.Sprint(declared.Numbers), "[]"))
	}
	shape := append([]int{}, header.Descr.Shape...)
	if size, err := byteCount(number.Size, shape...); err != nil || size != uint64(len(body)) {
		return nil, fmt.Errorf("the header promises %s of shape %s, but %d bytes follow it", number, npyShape(shape), len(body))
	}
	data, err := allocate(number.Size, shape...)
	if err != nil {
		return nil, err
	}
	if header.Descr.Fortran {
		fromFortranOrder(data, body, number.Size, shape)
	} else {
		copy(data, body)
	}
	for at := 0; bigEndian && at < len(data); at += number.Size {
		slices.Reverse(data[at : at+number.Size])
	}
	return &Buffer{data, number, shape}, nil
}

// npyHeader splits a file. It may change the version in it.
func npyHeader(file []byte) (header npy.Header, body []byte, err error) {
	const version, length = len(npyMagic), len(npyMagic) + 2
	if len(file) < length+4 || string(file[:version]) != npyMagic {
		return header, nil, errors.New("it is not a .npy file: raw bytes need another extension")
	}
	if file[version] == 3 {
		file[version] = 2 // npyio knows no version 3, which differs only in allowing UTF-8 names
	}
	// npyio allocates whatever length the file claims, and panics on a header that NumPy would not write.
	damaged := errors.New("its .npy header is damaged")
	if file[version] == 2 && uint64(binary.LittleEndian.Uint32(file[length:])) > uint64(len(file)) {
		return header, nil, damaged
	}
	defer func() {
		if recover() != nil {
			err = damaged
		}
	}()
	rest := bytes.NewReader(file)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return header, nil, fmt.Errorf("%w: %w", damaged, err)
	}
	return reader.Header, file[len(file)-rest.Len():], nil
}

// npyNumber reads a type such as '<f4'.
func npyNumber(descr string) (n Number, bigEndian bool, err error) {
	code := strings.Trim(descr, `'"`)
	switch name := strings.TrimLeft(code, "<>|="); name {
	case "b1":
		return uint8s, false, nil
	case "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
		return Number{Class(name[0]), int(name[1] - '0')}, code[0] == '>', nil
	}
	return n, false, fmt.Errorf("its elements are %.60q, not integers or floats: pass its bytes with view('uint8')", code)
}

// accepts reports whether an array of n can be meant for the buffer. NumPy makes
// 64-bit arrays unless told otherwise, and a kernel would read them as noise.
func (d Declared) accepts(n Number) bool {
	return len(d.Numbers) == 0 || n == uint8s || slices.ContainsFunc(d.Numbers, func(read Number) bool {
		packs := read == uint32s && n.Size <= 4 // shaders keep whatever they unpack themselves in words
		return packs || read.Size == n.Size && (read.Class == Float) == (n.Class == Float)
	})
}

// fromFortranOrder copies an array whose first index runs fastest to one whose last does.
func fromFortranOrder(dst, src []byte, size int, shape []int) {
	index, strides := make([]int, len(shape)), make([]int, len(shape))
	for axis, stride := 0, size; axis < len(shape); axis++ {
		strides[axis], stride = stride, stride*shape[axis]
	}
	for to, from := 0, 0; to < len(dst); to += size {
		copy(dst[to:to+size], src[from:])
		for axis := range slices.Backward(shape) {
			from += strides[axis]
			if index[axis]++; index[axis] < shape[axis] {
				break
			}
			index[axis], from = 0, from-shape[axis]*strides[axis]
		}
	}
}

// npyEncoder writes the header itself, since npyio takes an array's shape from a Go type.
func (b *Buffer) npyEncoder(declared Declared) (func() ([]byte, error), error) {
	number, shape := b.Number, b.Shape
	if number == (Number{}) {
		if number = declared.only(); number == (Number{}) || len(b.Data)%number.Size != 0 {
			number = uint8s
		}
		shape = []int{len(b.Data) / number.Size}
	}
	order := '<'
	if number.Size == 1 {
		order = '|'
	}
	const prefix, alignment = len(npyMagic) + 4, 64
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }", order, number.Class, number.Size, npyShape(shape))
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	if len(text) >= 1<<16 {
		return nil, fmt.Errorf("an array of %d dimensions cannot be saved", len(shape))
	}
	start := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text)))
	return func() ([]byte, error) { return slices.Concat(start, []byte(text), b.Data), nil }, nil
}

func npyShape(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	lengths := make([]string, len(shape))
	for i, n := range shape {
		lengths[i] = strconv.Itoa(n)
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}
