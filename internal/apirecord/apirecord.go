// Package apirecord compares what weft promises to keep with the files under api/.
package apirecord

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var add = flag.Bool("record", false, "add what is new to the files under api/")

// Check fails if a line of the file is not among the lines, since that breaks
// someone's program, or the other way round. -record mends only the second.
func Check(t *testing.T, path string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			t.Errorf("this was released, and has to stay: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(recorded, line) {
			if recorded = append(recorded, line); !*add {
				t.Errorf("this is new; if it is to be kept for ever, run the test with -record: %s", line)
			}
		}
	}
	if slices.Sort(recorded); *add {
		if err := os.WriteFile(path, []byte(strings.Join(recorded, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
