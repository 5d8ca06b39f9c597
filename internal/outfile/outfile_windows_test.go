package outfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachKindOfPath(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	drive := filepath.VolumeName(here)
	if len(drive) != len("C:") {
		t.Skipf("%s is on no drive", here)
	}
	for _, dir := range []string{"", `.\`, "./", `absent\..\`, drive, here + `\`, here[len(drive):] + `\`, `\\?\` + here + `\`} {
		set, err := Plan(dir + "out")
		if err == nil {
			err = set.Write(t.Context(), []byte(dir))
		}
		if got, _ := os.ReadFile("out"); err != nil || string(got) != dir {
			t.Errorf("%sout holds %q, and the error is %v", dir, got, err)
		}
	}
	if files, err := os.ReadDir("."); err != nil || len(files) != 1 {
		t.Errorf("the files are %v, and the error is %v", files, err)
	}
}

func TestNamesThatDifferInCase(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Plan("out", "OUT"); err == nil || !strings.Contains(err.Error(), "is the same file") {
		t.Errorf("got %v", err)
	}
}
