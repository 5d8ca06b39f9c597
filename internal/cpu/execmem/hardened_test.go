package execmem

import "testing"

func TestCheckSignature(t *testing.T) {
	const key, signed = "<key>" + entitlement + "</key>\n\t", 0x22020201
	for _, c := range []struct {
		flags        uint32
		entitlements string
		allowed      bool
	}{
		{signed, "", true},
		{signed | hardenedRuntime, "", false},
		{signed | hardenedRuntime, "<dict><key>com.apple.security.cs.allow-jit</key><true/></dict>", false},
		{signed | hardenedRuntime, "<dict>" + key + "<false/><key>other</key><true/></dict>", false},
		{signed | hardenedRuntime, "<dict>" + key + "<true/></dict>", true},
	} {
		if err := checkSignature(c.flags, []byte(c.entitlements)); (err == nil) != c.allowed {
			t.Errorf("flags %#x with %q: got %v", c.flags, c.entitlements, err)
		}
	}
}
