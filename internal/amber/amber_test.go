package amber_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/amber"
	"github.com/weft/weft/internal/testenv"
)

func readArchive(t testing.TB, path string) (scripts []txtar.File, files func(string) ([]byte, error)) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		if !strings.Contains(f.Name, ".") {
			scripts = append(scripts, f)
		}
	}
	return scripts, func(name string) ([]byte, error) { return fs.ReadFile(dir, name) }
}

func outcome(ctx context.Context, text string, files func(string) ([]byte, error), device weft.Device) string {
	script, err := amber.Parse(text, files)
	if err == nil {
		err = script.Run(ctx, weft.Options{Device: device})
	}
	if err == nil {
		return string(amber.Judge(err))
	}
	return fmt.Sprint(amber.Judge(err), " ", err)
}

// Each script ends with a comment that says how its outcome starts.
func TestScripts(t *testing.T) {
	testenv.Tool(t, "spirv-as")
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		scripts, files := readArchive(t, path)
		for _, f := range scripts {
			t.Run(f.Name, func(t *testing.T) {
				_, want, found := strings.Cut(string(f.Data), "# gives ")
				if !found {
					t.Fatal("the script does not say what it gives")
				}
				devices := []weft.Device{weft.CPU}
				if strings.HasPrefix(want, "PASS") {
					devices = append(devices, weft.Interpreter)
				}
				for _, device := range devices {
					if got := outcome(t.Context(), string(f.Data), files, device); !strings.HasPrefix(got, strings.TrimSpace(want)) {
						t.Errorf("on %s: got %s\nwant %s", device, got, want)
					}
				}
			})
		}
	}
}

func TestLineEndings(t *testing.T) {
	testenv.Tool(t, "spirv-as")
	scripts, files := readArchive(t, "testdata/passing.txt")
	for _, f := range scripts[:2] {
		for _, ending := range []string{"\r\n", "\r"} {
			text := "\ufeff" + strings.ReplaceAll(string(f.Data), "\n", ending)
			if got := outcome(t.Context(), text, files, weft.Interpreter); got != "PASS" {
				t.Errorf("%s with %q: %s", f.Name, ending, got)
			}
		}
	}
}

// Shaders in text would be fuzzing glslang, so here only binaries get as far as running.
func FuzzScript(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		scripts, _ := readArchive(f, path)
		for _, script := range scripts {
			f.Add(string(script.Data))
		}
	}
	f.Setenv("PATH", "")
	f.Fuzz(func(t *testing.T, text string) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		got := outcome(ctx, text, func(string) ([]byte, error) { return nil, os.ErrNotExist }, weft.CPU)
		if strings.Contains(got, "bug in weft") {
			t.Error(got)
		}
	})
}
