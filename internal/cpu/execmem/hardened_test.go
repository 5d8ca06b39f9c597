package execmem

import (
	"errors"
	"testing"
)

func TestCheckSignature(t *testing.T) {
	// The flags as the linker leaves them, and after codesign --options runtime.
	const linked, hardened = 0x22020201, 0x22011311
	grant := func(name, value string) string {
		return "\xfa\xde\x71\x71\x00\x00\x01\x00<dict><key>com.apple.security.cs." + name + "</key>\n\t<" + value + "/><key>other</key><true/></dict>\x00"
	}
	for _, c := range []struct {
		flags        uint32
		entitlements string
		want         error
	}{
		{0, "", nil}, // unsigned, as it may be on Intel
		{linked, "", nil},
		{hardened, "", errHardened},
		{hardened &^ enforced, "", errHardened},
		{hardened, grant("allow-jit", "true"), errHardened},
		{hardened, grant("allow-unsigned-executable-memory", "false"), errHardened},
		{hardened, grant("allow-unsigned-executable-memory", "true"), nil},
		{hardened, grant("disable-executable-page-protection", "false"), errHardened},
		{hardened, grant("disable-executable-page-protection", "true"), nil},
		{linked | enforced, "", errEnforced},
		{linked | enforced, grant("allow-unsigned-executable-memory", "true"), errEnforced},
	} {
		if err := checkSignature(c.flags, []byte(c.entitlements)); !errors.Is(err, c.want) {
			t.Errorf("flags %#x with %q: got %v, want %v", c.flags, c.entitlements, err, c.want)
		}
	}
}
