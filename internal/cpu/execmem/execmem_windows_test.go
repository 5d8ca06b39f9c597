package execmem

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// protection returns that of the page around addr.
func protection(t *testing.T, addr uintptr) uint32 {
	t.Helper()
	var info windows.MemoryBasicInformation
	if err := windows.VirtualQuery(addr, &info, unsafe.Sizeof(info)); err != nil {
		t.Fatal(err)
	}
	return info.Protect
}

func TestProtection(t *testing.T) {
	const size = 20_000
	r := mustMap(t, make([]byte, size))
	ends := []uintptr{r.Addr(), r.Addr() + size - 1}
	for _, addr := range ends {
		if got := protection(t, addr); got != windows.PAGE_EXECUTE_READ {
			t.Errorf("%#x has the protection %#x, want PAGE_EXECUTE_READ", addr, got)
		}
	}
	r.Free()
	for _, addr := range ends {
		if protection(t, addr) == windows.PAGE_EXECUTE_READ {
			t.Errorf("%#x is still executable after Free", addr)
		}
	}
}
