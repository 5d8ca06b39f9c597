//go:build unix

package execmem

import "golang.org/x/sys/unix"

func allocate(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func makeExecutable(memory []byte, used int) error {
	if err := permitted(); err != nil {
		return err
	}
	synchronize(memory[:used])
	return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC)
}

func release(memory []byte) error { return unix.Munmap(memory) }
