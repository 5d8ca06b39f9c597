package build_test

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/build"
)

// fixture is a builder with one of everything.
type fixture struct {
	*build.Builder
	i, f, yes            build.Value
	v                    build.Var
	in, out, list, total build.Buffer
}

func newFixture() fixture {
	b := build.New("fixture")
	return fixture{b, b.GlobalID(0), b.Uniform("f", build.Float32), b.Const(build.Bool, 1), b.Var(b.GlobalID(0)),
		b.Input("in", build.Int32), b.Output("out", build.Int32), b.List("list", build.Int32), b.Reduction("total", build.Int32, build.Sum)}
}

func TestMisuse(t *testing.T) {
	const outside = "is used outside the branch or loop that made it"
	for _, c := range []struct {
		misuse func(b fixture) // on one line, which the error has to name
		want   string
	}{
		{func(b fixture) { b.Add(b.i, b.f) }, "Add: mismatched types int32 and float32"},
		{func(b fixture) { b.Gt(b.i, b.f) }, "Gt: mismatched types int32 and float32"},
		{func(b fixture) { b.Min(b.f, b.i) }, "Min: mismatched types float32 and int32"},
		{func(b fixture) { b.Select(b.yes, b.i, b.f) }, "Select: mismatched types"},
		{func(b fixture) { b.Select(b.i, b.i, b.i) }, "Select: the condition has type int32, not bool"},
		{func(b fixture) { b.Rem(b.f, b.f) }, "Rem: it is not defined on float32"},
		{func(b fixture) { b.Lt(b.yes, b.yes) }, "Lt: it is not defined on bool"},
		{func(b fixture) { b.Shl(b.i, b.f) }, "Shl: the count has type float32"},
		{func(b fixture) { b.Convert(build.Int32, b.yes) }, "Convert: bool cannot be converted to int32"},
		{func(b fixture) { b.Bitcast(build.Uint8, b.f) }, "Bitcast: uint8 is not a number of the same size as float32"},
		{func(b fixture) { b.Const(build.Uint8, 256) }, "Const: 256 does not fit in uint8"},
		{func(b fixture) { b.Const(build.Bool, 2) }, "Const: 2 does not fit in bool"},
		{func(b fixture) { b.Const(build.Float32, math.MaxFloat64) }, "does not fit in float32"},
		{func(b fixture) { b.Input("x", 99) }, "Input: Type(99) is not a type"},
		{func(b fixture) { b.Call("Sine", b.f) }, `Call: there is no function "Sine"`},
		{func(b fixture) { b.Call("sin", b.f) }, "Call of sin: the name is spelled Sin"},
		{func(b fixture) { b.Call("Pow", b.f) }, "Call of Pow: the number of arguments is 1, not 2"},
		{func(b fixture) { b.Call("Sin", b.i) }, "Call of Sin: it is not defined on int32"},
		{func(b fixture) { b.GlobalID(3) }, "GlobalID: the axis is 3"},

		{func(b fixture) { b.Neg(build.Value{}) }, "Neg: the Value is zero"},
		{func(b fixture) { b.Get(build.Var{}) }, "Get: the Var is zero"},
		{func(b fixture) { b.Len(build.Buffer{}) }, "Len: the Buffer is zero"},
		{func(b fixture) { b.Add(b.i, newFixture().i) }, "Add: the Value belongs to another Builder"},
		{func(b fixture) { b.Set(newFixture().v, b.i) }, "Set: the Var belongs to another Builder"},
		{func(b fixture) { b.Load(newFixture().in, b.i) }, "Load: the Buffer belongs to another Builder"},
		{func(b fixture) { b.If(b.yes, func() { b.i = b.Neg(b.i) }); b.Neg(b.i) }, outside},
		{func(b fixture) { b.IfElse(b.yes, func() { b.i = b.Get(b.v) }, func() { b.Neg(b.i) }) }, outside},
		{func(b fixture) { b.Loop(func() { b.v = b.Var(b.i) }); b.Get(b.v) }, outside},
		{func(b fixture) { b.Range(b.i, func(i build.Value) { b.i = i }); b.Neg(b.i) }, outside},

		{func(b fixture) { b.Set(b.v, b.f) }, "Set: the value has type float32, not int32"},
		{func(b fixture) { b.If(b.i, func() {}) }, "If: the condition has type int32, not bool"},
		{func(b fixture) { b.Range(b.f, func(build.Value) {}) }, "Range: the count has type float32"},
		{func(b fixture) { b.IfElse(b.yes, func() {}, nil) }, "IfElse: the body is nil"},
		{func(b fixture) { b.Break() }, "Break: it is not in a loop"},
		{func(b fixture) { b.Loop(b.Break); b.If(b.yes, func() { b.Continue() }) }, "Continue: it is not in a loop"},
		{func(b fixture) { b.If(b.yes, b.Break) }, "Break: it is not in a loop"},
		{func(b fixture) { b.Return(); b.Add(b.i, b.f) }, "Add: mismatched types"},
		{func(b fixture) { b.Loop(func() { _, _ = b.Module() }) }, "Module: a branch or a loop is still open"},
		{func(b fixture) { _, _ = b.Module(); b.Neg(b.i) }, "Neg: the kernel was already finished"},

		{func(b fixture) { b.Store(b.in, b.i, b.i) }, "Store: in is an input, not an output"},
		{func(b fixture) { b.Store(b.out, b.i, b.f) }, "Store: the value has type float32, not int32"},
		{func(b fixture) { b.Load(b.in, b.f) }, "Load: the index has type float32"},
		{func(b fixture) { b.Load(b.list, b.i) }, "Load: list is a list, not an input or an output"},
		{func(b fixture) { b.Append(b.total, b.i) }, "Append: total is a reduction, not a list"},
		{func(b fixture) { b.Reduce(b.out, b.i) }, "Reduce: out is an output, not a reduction"},
		{func(b fixture) { b.Reduction("r", build.Int8, build.Sum) }, "Reduction: a reduction is of int32, uint32 or float32"},
		{func(b fixture) { b.Reduction("r", build.Int32, 0) }, "Reduction: the combiner is 0"},
		{func(b fixture) { b.Uniform("in", build.Int32) }, "Uniform: in was already declared at "},
		{func(b fixture) { b.Output("a.b", build.Int32) }, `Output: the name "a.b" is not`},
		{func(b fixture) { b.List("", build.Int32) }, "List: the name is empty"},
	} {
		b := newFixture()
		c.misuse(b)
		b.Mul(b.yes, b.yes) // only the first mistake is kept
		entry := reflect.ValueOf(c.misuse).Pointer()
		file, line := runtime.FuncForPC(entry).FileLine(entry)
		place := fmt.Sprintf("%s:%d: ", file, line)
		if m, err := b.Module(); m != nil || err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s%s", err, place, c.want)
		}
	}
}

func TestWrongWorkgroups(t *testing.T) {
	for _, size := range [][]int{{0}, {-1}, {1, 1, 1, 1}, {math.MaxInt}, {1000, 1000, 1000}} {
		want := nextLine() + ": New: a workgroup has"
		if _, err := build.New("k", size...).Module(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", size, err, want)
		}
	}
}

func TestNoMethodPanicsOnZeroArguments(t *testing.T) {
	methods := reflect.TypeFor[*build.Builder]()
	for i := range methods.NumMethod() {
		method := methods.Method(i)
		for _, b := range []*build.Builder{nil, {}, build.New(""), build.New("k")} {
			args := []reflect.Value{reflect.ValueOf(b)}
			for j := 1; j < method.Type.NumIn(); j++ {
				args = append(args, reflect.Zero(method.Type.In(j)))
			}
			if method.Type.IsVariadic() {
				args = args[:len(args)-1]
			}
			method.Func.Call(args)
			if _, err := b.Module(); err == nil && len(args) > 1 && !strings.HasSuffix(method.Name, "ID") {
				t.Errorf("%s takes zero arguments without complaint", method.Name)
			}
		}
	}
}

func TestBodiesAreCalledAfterAMistake(t *testing.T) {
	b, calls := newFixture(), 0
	count := func() { calls++ }
	b.IfElse(b.i, count, count)
	b.Loop(count)
	b.Range(b.i, func(build.Value) { count() })
	if calls != 4 {
		t.Errorf("%d of 4 bodies were called", calls)
	}
}

func TestModuleTwice(t *testing.T) {
	b := newFixture()
	first, _ := b.Module()
	if second, err := b.Module(); err != nil || second != first {
		t.Errorf("the second call gives %p and %v, the first gave %p", second, err, first)
	}
}
