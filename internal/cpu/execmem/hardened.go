package execmem

// The Hardened Runtime of macOS does not refuse to make memory executable. It
// kills the process that then runs it. So weft has to foresee that.

import (
	"bytes"
	"errors"
)

const (
	hardenedRuntime = 0x10000 // a flag of a process's code signature
	entitlement     = "com.apple.security.cs.allow-unsigned-executable-memory"
)

var errHardened = errors.New("this program is signed with the Hardened Runtime, and lacks the entitlement " + entitlement)

// checkSignature says whether a process may run what it has written, given the
// flags of its signature and the property list of its entitlements.
func checkSignature(flags uint32, entitlements []byte) error {
	_, rest, _ := bytes.Cut(entitlements, []byte("<key>"+entitlement+"</key>"))
	if flags&hardenedRuntime != 0 && !bytes.HasPrefix(bytes.TrimSpace(rest), []byte("<true")) {
		return errHardened
	}
	return nil
}
