package irtest

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func TestFiles(t *testing.T) { Run(t, "testdata/**/*.ir", Config{}) }

const increment = `-- input --
buffer @data: u32
entry @main [LocalSize 1 1 1]
func @main() {
  %p = access @data, 0, 1
  %x = load %p
  %y = iadd %x, 1u
  store %p, %y
  return
}
`

// turn is a transformation that makes each sum the op that a directive names.
func turn(m *ir.Module, directives []Directive) error {
	ops := map[string]ir.Op{"isub": ir.OpISub, "fadd": ir.OpFAdd}
	for _, d := range directives {
		if d.Key != "turn" {
			return errors.New("unknown directive")
		}
		for f, v := m.Func(1), ir.Value(0); int(v) < f.NumValues(); v++ {
			if in := f.Inst(v); in.Op == ir.OpIAdd {
				in.Op = ops[d.Value]
				f.SetInst(v, in)
			}
		}
	}
	return nil
}

func TestFailuresAreReported(t *testing.T) {
	idle := Executor{"idle", func(context.Context, *ir.Module, *ir.EntryPoint, *launch.Dispatch) error { return nil }}
	for _, c := range []struct {
		head, tail, want string
		executors        []Executor
	}{
		{want: "no snapshot"},
		{tail: "-- output --\nreturn", want: "not the snapshot"},
		{tail: "-- outptu --", want: "section"},
		{head: "check: store\ncheck: load", want: "check: load: no line"},
		{head: "check-not: iadd", want: "1 lines have it"},
		{head: "count: 2 load", want: "1 lines have it"},
		{head: "chekc: load", want: "unknown directive"},
		{head: "error: anything", want: "want an error"},
		{head: "turn: fadd", want: "fadd: the result is u32"},
		{head: "turn: isub\nexpect: unchanged", want: "the module changed"},
		{head: "turn: isub", tail: "-- run --\nbuffer 0: u32 random 2", want: "interpreter on the output: buffer 0 is not as"},
		{head: "turn: isub", tail: "-- run --\nbuffer 0: u64 0\nwant 0: u32 0", want: "is not as"},
		{tail: "-- run --\nbuffer 0: u32 0 4\nwant 0: u32 0 6", want: "number 1 is 5, want 6"},
		{tail: "-- run --\nbuffer 0: u32 0 4\nwant 0: u32 0 5 0", want: "it holds 2 numbers, want 3"},
		{tail: "-- run --\nbuffer 0: u32 0 4\nfault: index", want: "want a fault"},
		{tail: "-- run --\nbuffer 0: u32 0 4\nholds 0: 1\nappended 0: 2", want: "1 records were appended, want 2"},
		{tail: "-- run --\nbuffer 1: u32 0 4", want: "changes no buffer"},
		{tail: "-- run --\nbuffer 0: u32 0 4", executors: []Executor{idle}, want: "idle on the input"},
	} {
		f, err := parseFile(c.head + "\n" + increment + c.tail)
		if err == nil {
			config := Config{Transform: turn, Executors: c.executors}
			err = config.test(t, f, f.compareSnapshot)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, %q: got %v, want %q", c.head, c.tail, err, c.want)
		}
	}
}

func TestParseErrorsGiveTheLineInTheFile(t *testing.T) {
	f, err := parseFile("One.\nTwo.\n" + strings.Replace(increment, "iadd", "frob", 1))
	if err != nil {
		t.Fatal(err)
	}
	if _, err = f.module(t); err == nil || !strings.HasPrefix(err.Error(), "line 9:") {
		t.Errorf("got %v, want an error in line 9", err)
	}
}
