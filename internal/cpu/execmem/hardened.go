package execmem

// The Hardened Runtime of macOS does not refuse to make memory executable. It
// kills the process that then runs it. So weft has to foresee that.
//
// MAP_JIT, which needs only the entitlement allow-jit, is not used. Apple promises
// one such region to a process, and another compiler in the program may need it.

import (
	"bytes"
	"errors"
	"slices"
)

// Flags of a process's code signature, which xnu's cs_blobs.h has as CS_ENFORCEMENT and CS_RUNTIME.
const (
	enforced        = 0x1000
	hardenedRuntime = 0x10000
)

const entitlement = "com.apple.security.cs.allow-unsigned-executable-memory"

// sufficient are the entitlements that let a program with the Hardened Runtime run what it has written.
var sufficient = [...]string{entitlement, "com.apple.security.cs.disable-executable-page-protection"}

var (
	errHardened = errors.New("this program is signed with the Hardened Runtime, and lacks the entitlement " + entitlement)
	errEnforced = errors.New("macOS lets this program run only signed code")
)

// checkSignature says whether a process may run what it has written, given the
// flags of its signature and the property list of its entitlements.
func checkSignature(flags uint32, entitlements []byte) error {
	isGranted := func(name string) bool {
		_, rest, _ := bytes.Cut(entitlements, []byte("<key>"+name+"</key>"))
		return bytes.HasPrefix(bytes.TrimSpace(rest), []byte("<true"))
	}
	switch hardened := flags&hardenedRuntime != 0; {
	case hardened && !slices.ContainsFunc(sufficient[:], isGranted):
		return errHardened
	case !hardened && flags&enforced != 0: // entitlements count only with the Hardened Runtime
		return errEnforced
	}
	return nil
}
