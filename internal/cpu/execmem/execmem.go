// Package execmem puts machine code into memory from which it can run.
//
// The memory is written first and made executable after, and is never both
// writable and executable. It lies outside Go's heap, and only [Region.Free]
// releases it.
package execmem

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"
)

// Region is executable memory. Its methods may be called concurrently.
type Region struct {
	memory []byte // whole pages
	freed  atomic.Bool
}

var live atomic.Int64

// Map copies code to the start of a new region. Where the instruction cache is
// not coherent with writes, as on arm64, it makes it so.
func Map(code []byte) (*Region, error) {
	if len(code) == 0 {
		return nil, errors.New("mapping executable memory: there is no code")
	}
	page := os.Getpagesize()
	size := (len(code) + page - 1) / page * page
	memory, err := allocate(size)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes for machine code: %w", size, err)
	}
	live.Add(int64(size))
	region := &Region{memory: memory}
	copy(memory, code)
	if err := makeExecutable(memory, len(code)); err != nil {
		region.Free()
		return nil, fmt.Errorf("making machine code executable, which this system's security policy may forbid: %w", err)
	}
	return region, nil
}

// Addr returns the address of the code, which is a multiple of the page size,
// or 0 once the region is freed.
func (r *Region) Addr() uintptr {
	if r.freed.Load() {
		return 0
	}
	return address(r.memory)
}

// Free releases the region, whose code must not be running. Calling it again,
// or on nil, does nothing.
func (r *Region) Free() {
	if r == nil || r.freed.Swap(true) {
		return
	}
	// A caller could do nothing about a failure. The pages then stay mapped,
	// and Live goes on counting them.
	if release(r.memory) == nil {
		live.Add(-int64(len(r.memory)))
	}
}

// Live returns the number of bytes that this process's regions have mapped now.
func Live() int64 { return live.Load() }

func address(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }
