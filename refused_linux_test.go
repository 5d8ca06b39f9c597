package weft_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/execmem"
)

// TestTheSystemRefusesExecutableMemory gives that up as a hardened service does.
// There is no way back, so it runs itself again in a process of its own.
func TestTheSystemRefusesExecutableMemory(t *testing.T) {
	const inChild = "WEFT_TEST_WITHOUT_EXECUTABLE_MEMORY"
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	if _, err := unix.PrctlRetInt(unix.PR_GET_MDWE, 0, 0, 0, 0); err != nil {
		t.Skipf("this %s kernel or emulator cannot be asked to refuse: %v", runtime.GOARCH, err)
	}
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Fatal(err)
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
