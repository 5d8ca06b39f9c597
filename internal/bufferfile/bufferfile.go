// Package bufferfile reads and writes the contents of a kernel's buffers: as
// raw bytes, or by the file's extension as a NumPy array or a PNG picture.
package bufferfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/launch"
)

// Buffer is memory for a kernel, with what is known of its form.
type Buffer struct {
	Data   []byte // aligned for any number
	Number Number // what it is an array of; the zero Number for plain bytes
	Shape  []int  // outermost first, so height, width and channels for a picture; nil for plain bytes
}

// Number is a type of number.
type Number struct {
	Class Class
	Size  int // in bytes
}

// Class is a kind of number, by NumPy's letter for it.
type Class byte

// The classes.
const (
	Int   Class = 'i'
	Uint  Class = 'u'
	Float Class = 'f'
)

var (
	uint8s   = Number{Uint, 1}
	uint16s  = Number{Uint, 2}
	uint32s  = Number{Uint, 4}
	int32s   = Number{Int, 4}
	float32s = Number{Float, 4}
)

// String returns the name that NumPy and Go share.
func (n Number) String() string {
	switch n.Class {
	case Int:
		return fmt.Sprint("int", 8*n.Size)
	case Uint:
		return fmt.Sprint("uint", 8*n.Size)
	}
	return fmt.Sprint("float", 8*n.Size)
}

// Declared is what a kernel says that a buffer holds. The zero value says nothing.
type Declared struct {
	Numbers []Number // each type that occurs in it, once
	Stride  int      // if it is just an array, the bytes of each element
}

// only returns the one type of number in the buffer, or the zero Number.
func (d Declared) only() Number {
	if len(d.Numbers) != 1 {
		return Number{}
	}
	return d.Numbers[0]
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Read loads a file for a buffer of a kernel.
func Read(path string, declared Declared) (*Buffer, error) {
	data, err := ReadRaw(path)
	if err != nil {
		return nil, err
	}
	switch extension(path) {
	case ".npy":
		return decodeNPY(data, declared)
	case ".png":
		return decodePNG(data, declared)
	}
	return &Buffer{Data: data}, nil
}

// ReadRaw returns the bytes of a file or a pipe, aligned for any number.
func ReadRaw(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// One byte to spare shows where a file of known size ends, without a second copy.
	var data []byte
	for room := uint64(max(info.Size()+1, 4096)); ; room = min(2*room, launch.MaxBufferBytes+1) {
		if max(room-1, uint64(len(data))) > launch.MaxBufferBytes {
			return nil, errTooLarge
		}
		larger, err := allocateAny(room)
		if err != nil {
			return nil, err
		}
		n, err := io.ReadFull(file, larger[copy(larger, data):])
		if data = larger[:len(data)+n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// Encoder returns a function that gives the contents of the file at path for
// the data that the buffer then holds. It fails at once if the format cannot hold the buffer.
func (b *Buffer) Encoder(path string, declared Declared) (func() ([]byte, error), error) {
	switch extension(path) {
	case ".npy":
		return b.npyEncoder(declared)
	case ".png":
		return b.pngEncoder()
	}
	return func() ([]byte, error) { return b.Data, nil }, nil
}

// Snapshot returns a copy of the data.
func (b *Buffer) Snapshot() ([]byte, error) {
	data, err := allocate(1, len(b.Data))
	copy(data, b.Data)
	return data, err
}

var errTooLarge = errors.New("it is too large: a buffer holds at most 8184 MiB")

// byteCount returns the bytes of an array, or errTooLarge.
func byteCount(elemSize int, shape ...int) (uint64, error) {
	total := uint64(elemSize)
	for _, n := range shape {
		if n < 0 || n > 0 && total > launch.MaxBufferBytes/uint64(n) {
			return 0, errTooLarge
		}
		total *= uint64(n)
	}
	return total, nil
}

// allocate returns zeroed memory for an array.
func allocate(elemSize int, shape ...int) ([]byte, error) {
	size, err := byteCount(elemSize, shape...)
	if err != nil {
		return nil, err
	}
	return allocateAny(size)
}

func allocateAny(size uint64) ([]byte, error) {
	if !canAllocate(size) {
		return nil, fmt.Errorf("there is not enough memory for %d bytes", size)
	}
	return byteview.Aligned(size), nil
}
