package execmem

// macOS has no stable system calls, so these go through libSystem, in the way of golang.org/x/sys/unix.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:cgo_import_dynamic libc_csops csops "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sys_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

// The addresses of stubs that jump to those two.
var csopsStub, invalidateStub uintptr

//go:linkname callSystem syscall.syscall6
func callSystem(function, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err syscall.Errno)

// What csops can be asked for, which xnu's codesign.h has as CS_OPS_STATUS and CS_OPS_ENTITLEMENTS_BLOB.
const (
	signatureFlags        = 0
	signatureEntitlements = 7 // as XML after a header, or nothing if there are none
)

func readSignature(what uintptr, into []byte) error {
	var pinner runtime.Pinner // which also keeps it off a stack that may move
	pinner.Pin(&into[0])
	defer pinner.Unpin()
	if _, _, errno := callSystem(csopsStub, uintptr(os.Getpid()), what, address(into), uintptr(len(into)), 0, 0); errno != 0 {
		return fmt.Errorf("reading this program's code signature: %w", errno)
	}
	return nil
}

// permitted refuses where it cannot tell, since a wrong guess would kill the process.
var permitted = sync.OnceValue(func() error {
	if runtime.GOOS == "ios" {
		return errors.New("iOS runs only signed code")
	}
	status := make([]byte, 4)
	if err := readSignature(signatureFlags, status); err != nil {
		return err
	}
	flags := binary.NativeEndian.Uint32(status)
	var entitlements []byte
	if flags&hardenedRuntime != 0 {
		entitlements = make([]byte, 1<<16)
		if err := readSignature(signatureEntitlements, entitlements); err != nil {
			return err
		}
	}
	return checkSignature(flags, entitlements)
})

func synchronize(code []byte) {
	_, _, _ = callSystem(invalidateStub, address(code), uintptr(len(code)), 0, 0, 0, 0)
}
