package weft_test

import (
	"math"
	"syscall"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/launch"
)

func TestABufferThatIsTooLarge(t *testing.T) {
	const tooLarge = min(launch.MaxBufferBytes+1, math.MaxInt)
	if tooLarge == math.MaxInt {
		t.Skip("no slice is that large here")
	}
	addresses, err := syscall.Mmap(-1, 0, tooLarge, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Skip("there is no room for 8 GiB of addresses:", err)
	}
	defer func() { _ = syscall.Munmap(addresses) }()
	k := compile(t, fixture(t, "invert"), weft.Options{})
	wantError(t, k.Run(t.Context(), size(0), weft.Bind(0, addresses)), "8581545984 is the most")
	run(t, k, size(0), weft.Bind(0, addresses[:tooLarge-1]))
}
