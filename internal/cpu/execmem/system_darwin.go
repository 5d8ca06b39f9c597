package execmem

// macOS has no stable system calls, so these go through libSystem, in the way of golang.org/x/sys/unix.

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

//go:cgo_import_dynamic libc_csops csops "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sys_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

// The addresses of stubs that jump to those two.
var csopsStub, invalidateStub uintptr

//go:linkname callSystem syscall.syscall6
func callSystem(function, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err syscall.Errno)

// What csops can be asked for.
const (
	signatureFlags        = 0
	signatureEntitlements = 7
)

// readSignature leaves into as it is if there is no answer.
func readSignature(what uintptr, into []byte) {
	var pinner runtime.Pinner // which also keeps it off a stack that may move
	pinner.Pin(&into[0])
	defer pinner.Unpin()
	_, _, _ = callSystem(csopsStub, uintptr(os.Getpid()), what, address(into), uintptr(len(into)), 0, 0)
}

var permitted = sync.OnceValue(func() error {
	if runtime.GOOS == "ios" {
		return errors.New("iOS runs only signed code")
	}
	var flags uint32
	var entitlements []byte
	if readSignature(signatureFlags, unsafe.Slice((*byte)(unsafe.Pointer(&flags)), 4)); flags&hardenedRuntime != 0 {
		entitlements = make([]byte, 1<<16)
		readSignature(signatureEntitlements, entitlements)
	}
	return checkSignature(flags, entitlements)
})

func synchronize(code []byte) {
	_, _, _ = callSystem(invalidateStub, address(code), uintptr(len(code)), 0, 0, 0, 0)
}
