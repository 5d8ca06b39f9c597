// Typecheck checks every package of the module for each GOOS/GOARCH that it is given.
// It works from source, so it compiles nothing, not even the standard library.
package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	failed := false
	for _, platform := range os.Args[1:] {
		system, arch, _ := strings.Cut(platform, "/")
		config := &packages.Config{Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Env: append(os.Environ(), "GOOS="+system, "GOARCH="+arch)}
		loaded, err := packages.Load(config, "./...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			fmt.Fprintln(os.Stderr, "the module does not build for", platform, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}
