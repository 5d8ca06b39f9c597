package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
)

func Example() {
	main()
	// Output: [0.25 -0.5 1]
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func goBlocks(page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestREADMEOpensWithThisProgram(t *testing.T) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	program := squeeze(read(t, "main.go"))
	for _, block := range goBlocks(read(t, "../../README.md"))[:2] {
		if !strings.Contains(program, squeeze(block)) {
			t.Errorf("main.go does not have this:\n%s", block)
		}
	}
}

func TestKernelsOfTheManualCompile(t *testing.T) {
	source := "package manual\nimport \"github.com/weft/weft/lane\"\n"
	for _, block := range goBlocks(read(t, "../../docs/go-kernels.md")) {
		if strings.Contains(block, "//weft:kernel") {
			source += block
		}
	}
	module, err := gosource.Load("manual.go", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range module.EntryPoints() {
		kernel, err := module.Compile(weft.Options{Entry: entry.Name})
		if err != nil {
			t.Fatal(err)
		}
		kernel.Close()
	}
}
