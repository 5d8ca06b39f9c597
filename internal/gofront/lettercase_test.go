package gofront_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/gofront"
)

func TestFileNamedInAnotherCase(t *testing.T) {
	dir := t.TempDir()
	write := func(name, kernel string) {
		text := header + "//weft:kernel\nfunc " + kernel + "(t lane.Thread) {}\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("k.go", "Lower")
	want := "Lower"
	if _, err := os.Stat(filepath.Join(dir, "K.go")); err != nil { // this file system tells the two apart
		want = "Upper"
		write("K.go", want)
	}
	for name, want := range map[string]string{"k.go": "Lower", "K.go": want} {
		source, err := gofront.FromFile(t.Context(), filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		program, err := gofront.Compile(source)
		if err != nil || len(program.Funcs) != 1 || program.Funcs[0].Name() != want {
			t.Errorf("%s: want only the kernel %s; the error is %v", name, want, err)
		}
	}
}
