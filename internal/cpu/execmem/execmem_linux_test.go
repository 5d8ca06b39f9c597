package execmem

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// permissions returns how the kernel lists the mapping around addr, or "" if there is none.
func permissions(t *testing.T, addr uintptr) string {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var mode string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &mode); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if start <= addr && addr < end {
			return mode
		}
	}
	return ""
}

func TestProtection(t *testing.T) {
	const size = 20_000
	r := mustMap(t, make([]byte, size))
	ends := []uintptr{r.Addr(), r.Addr() + size - 1}
	for _, addr := range ends {
		if got := permissions(t, addr); got != "r-xp" {
			t.Errorf("%#x is mapped %q, want r-xp", addr, got)
		}
	}
	r.Free()
	for _, addr := range ends {
		// Go's runtime may have taken the address since, but never for code.
		if got := permissions(t, addr); strings.Contains(got, "x") {
			t.Errorf("%#x is still mapped %q after Free", addr, got)
		}
	}
}
