package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExpandWildcards(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("[old]", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.spv", "bb.spv", "c.txt", "-o.txt", "[old]/d.spv"} {
		write(t, name, nil)
	}
	for line, want := range map[string]string{
		"check *.spv":       "check a.spv bb.spv",
		"?.spv -o c.txt":    "a.spv -o c.txt",
		"[old]/*.spv":       filepath.Join("[old]", "d.spv"),
		"*.amber -? -* [ac": "*.amber -? -* [ac",
	} {
		if got := expandWildcards(strings.Fields(line)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}
