package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skip(args ...any)  { r.outcome = "skip: " + fmt.Sprint(args...) }
func (r *recorder) Fatal(args ...any) { r.outcome = "fail: " + fmt.Sprint(args...) }

func TestMissingTool(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for ci, want := range map[string]string{
		"":     "skip: spirv-val is not on PATH: install SPIRV-Tools",
		"true": "fail: spirv-val is not on PATH: install SPIRV-Tools",
	} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		Tool(r, "spirv-val")
		if r.outcome != want {
			t.Errorf("CI=%q: got %q, want %q", ci, r.outcome, want)
		}
	}
}

func TestPresentTool(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(self))
	r := &recorder{TB: t}
	if got := Tool(r, filepath.Base(self)); got != self || r.outcome != "" {
		t.Errorf("got %q and outcome %q, want %q", got, r.outcome, self)
	}
}
