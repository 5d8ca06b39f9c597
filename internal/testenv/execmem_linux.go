package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// WithoutExecutableMemory gives that up as a hardened service does. There is no way back, so it
// runs the test again in a process of its own, and reports whether this is that process.
func WithoutExecutableMemory(t *testing.T) bool {
	t.Helper()
	const inChild = "WEFT_TEST_WITHOUT_EXECUTABLE_MEMORY"
	if _, err := unix.PrctlRetInt(unix.PR_GET_MDWE, 0, 0, 0, 0); err != nil {
		t.Skipf("this kernel or emulator cannot be asked to refuse executable memory: %v", err)
	}
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v\n%s", err, out)
		}
		return false
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	return true
}
