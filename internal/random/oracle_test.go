package random_test

// Go's own compiler as a judge: one program holds many kernels, and runs each on the bytes that it is sent.

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

// goResult is the memory of one kernel, as it goes to the oracle and as it comes back.
type goResult struct {
	In, Out, Words, Totals []byte
	Panicked               int // the first invocation that did
}

const noPanic = -1

const oracleMain = `package main

import (
	"context"
	"encoding/gob"
	"os"
	"unsafe"

	"github.com/weft/weft/lane"
)

type memory struct {
	In, Out, Words, Totals []byte
	Panicked               int
}

// view moves the bytes to where they are aligned.
func view[T any](data *[]byte) []T {
	typed := make([]T, len(*data)/int(unsafe.Sizeof(*new(T))))
	old := *data
	*data = unsafe.Slice((*byte)(unsafe.Pointer(&typed[0])), len(old))
	copy(*data, old)
	return typed
}

func run[T, U any](m *memory, kernel func(t lane.Thread, p T, in, out []T, words, twin []uint32, totals []U)) {
	in, out, words, totals := view[T](&m.In), view[T](&m.Out), view[uint32](&m.Words), view[U](&m.Totals)
	defer func() { _ = recover() }()
	for m.Panicked = 0; m.Panicked < len(in); m.Panicked++ {
		kernel(lane.Thread{Global: lane.ID{X: m.Panicked}}, in[0], in, out, words, words, totals)
	}
	m.Panicked = -1
}

func runGroups[T, U, S any](m *memory, size int, kernel func(t lane.Thread, p T, in, out []T, words, twin []uint32, totals []U, tile *lane.Shared[S])) {
	in, out, words, totals := view[T](&m.In), view[T](&m.Out), view[uint32](&m.Words), view[U](&m.Totals)
	grid, tile := lane.Grid{Size: lane.ID{X: len(in)}, Group: lane.ID{X: size}, Barriers: true}, new(lane.Shared[S])
	if err := lane.Run(context.Background(), grid, func(t lane.Thread) { kernel(t, in[0], in, out, words, words, totals, tile) }, tile); err != nil {
		panic(err)
	}
	m.Panicked = -1
}

func main() {
	var all []memory
	if err := gob.NewDecoder(os.Stdin).Decode(&all); err != nil {
		panic(err)
	}
	%s
	if err := gob.NewEncoder(os.Stdout).Encode(all); err != nil {
		panic(err)
	}
}
`

// askGo returns what each kernel leaves when Go compiles it.
func askGo(t *testing.T, cases []goCase) []goResult {
	t.Helper()
	dir := t.TempDir()
	defer func() { _ = os.RemoveAll(dir) }() // shrinking asks often
	var files []string
	write := func(name string, text []byte) {
		files = append(files, filepath.Join(dir, name+".go"))
		if err := os.WriteFile(files[len(files)-1], text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var calls strings.Builder
	var all []goResult
	for i, c := range cases {
		write(fmt.Sprint("kernel", i), c.Source("main", fmt.Sprint("_", i)))
		if c.Cooperates {
			fmt.Fprintf(&calls, "runGroups(&all[%d], %d, Kernel_%[1]d)\n", i, c.GroupSize)
		} else {
			fmt.Fprintf(&calls, "run(&all[%d], Kernel_%[1]d)\n", i)
		}
		a := argumentsOf(c.Kernel)
		all = append(all, goResult{In: bytesOf(a.in), Out: bytesOf(a.out), Words: bytesOf(reflect.ValueOf(a.words)), Totals: bytesOf(a.totals)})
	}
	write("main", fmt.Appendf(nil, oracleMain, &calls))

	// Files that are named on the command line import from the module of the working directory.
	oracle := filepath.Join(dir, "oracle.exe")
	build := exec.Command(testenv.Tool(t, "go"), append([]string{"build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", oracle}, files...)...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(all); err != nil {
		t.Fatal(err)
	}
	run := exec.Command(oracle)
	run.Stdin, run.Stderr = &input, os.Stderr
	output, err := run.Output()
	if all = nil; err == nil {
		err = gob.NewDecoder(bytes.NewReader(output)).Decode(&all)
	}
	if err != nil {
		t.Fatal("the oracle:", err)
	}
	return all
}
