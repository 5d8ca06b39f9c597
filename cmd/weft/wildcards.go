package main

// The shells of Windows leave wildcards to the program.

import (
	"path/filepath"
	"strings"
)

// expandWildcards replaces each argument that has * or ? with the files that it matches, if there
// are any. No file on Windows has either in its name, so quoting need not be told apart.
func expandWildcards(args []string) (expanded []string) {
	for _, arg := range args {
		var files []string
		volume := filepath.VolumeName(arg) // which may begin with \\?\
		if rest := arg[len(volume):]; strings.ContainsAny(rest, "*?") && !strings.HasPrefix(arg, "-") {
			files, _ = filepath.Glob(volume + strings.ReplaceAll(rest, "[", "[[]")) // a bracket is no wildcard there
		}
		if len(files) == 0 {
			files = []string{arg}
		}
		expanded = append(expanded, files...)
	}
	return expanded
}
