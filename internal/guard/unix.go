//go:build unix

package guard

import (
	"os"

	"golang.org/x/sys/unix"
)

func alloc(size, alignment int, atEnd bool) (memory []byte, free func(), err error) {
	page := os.Getpagesize()
	guard, usable := 64*page, (size+page-1)/page*page
	all, err := unix.Mmap(-1, 0, usable+2*guard, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	free, memory = func() { _ = unix.Munmap(all) }, all[guard:guard+usable]
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		free()
		return nil, nil, err
	}
	if atEnd {
		memory = memory[(usable-size)&-alignment:]
	}
	return memory[:size:size], free, nil
}
