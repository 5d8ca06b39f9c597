package weft_test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/internal/testenv"
)

func TestTheSystemRefusesExecutableMemory(t *testing.T) {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	if !testenv.WithoutExecutableMemory(t) {
		return
	}
	k := compile(t, fixture(t, "invert"), weft.Options{})
	if wantError(t, k.Fallback(), "the system refuses executable memory"); k.Device() != weft.Interpreter || execmem.Live() != 0 {
		t.Errorf("the device is %v, and %d bytes are left mapped", k.Device(), execmem.Live())
	}
	words := []uint32{0x0f0f0f0f}
	if run(t, k, size(1), weft.Bind(0, words)); words[0] != 0x0ff0f0f0 {
		t.Errorf("the result is %#x", words[0])
	}
}
