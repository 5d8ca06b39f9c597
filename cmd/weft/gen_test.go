package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/testenv"
)

func TestGen(t *testing.T) {
	withTwoKernels(t)
	fail(t, "gen -check", exitFailed, "weft_gen.go is missing: run weft gen")
	succeed(t, "gen")
	succeed(t, "gen -check")
	succeed(t, "check k.go")
	if _, err := gosource.LoadFS(os.DirFS("."), "."); err != nil {
		t.Errorf("with its launchers, the package does not load: %v", err)
	}
	first := read(t, "weft_gen.go")

	write(t, "k.go", []byte(strings.Replace(twoKernels, "+ 1", "+ 2", 1)))
	fail(t, "gen . --check", exitFailed, "weft_gen.go is stale")
	write(t, "k.go", []byte(strings.Replace(twoKernels, "+ 1", "+ two", 1)))
	fail(t, "gen", exitFailed, "k.go:6:102: undefined: two")
	wantFile(t, "weft_gen.go", first)

	write(t, "k.go", []byte("package k"))
	fail(t, "gen", exitOK, "removed weft_gen.go, since no function is marked //weft:kernel")
	fail(t, "gen", exitOK, "nothing to do")
	fail(t, "gen k.go", exitFailed, "name its directory")
}

func TestGenTakesPatterns(t *testing.T) {
	testenv.Tool(t, "go")
	t.Chdir(t.TempDir())
	if err := os.Mkdir("k", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, "go.mod", []byte("module example.com/m"))
	write(t, "m.go", []byte("package m"))
	write(t, "k/k.go", []byte(twoKernels))
	succeed(t, "gen ./...")
	if !bytes.Contains(read(t, "k/weft_gen.go"), []byte("var ClearKernel")) {
		t.Error("Clear has no launcher")
	}
	succeed(t, "gen -check example.com/m/k")
	fail(t, "gen ./absent", exitFailed, "./absent matches no Go package")
}
